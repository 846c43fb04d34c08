# Helm releases by name. A runner is given its token with --set, so the token stays in Helm's record.
argo-workflows:
  chart: argo-workflows
  values:
    singleNamespace: true
    controller: {nodeSelector: {k8s.scaleway.com/pool-name: platform}}
    server: {nodeSelector: {k8s.scaleway.com/pool-name: platform}}

gitlab-runner:
  chart: gitlab-runner
  runner: main
  values:
    <<: &manager
      gitlabUrl: http://gitlab-webservice-default.foxhunt.svc.cluster.local:8181
      nodeSelector: {k8s.scaleway.com/pool-name: gitlab}
      tolerations: [{key: gitlab, operator: Equal, value: "true", effect: NoSchedule}]
    concurrent: 1
    serviceAccount: {create: true}
    rbac:
      create: true
      rules: [{apiGroups: [""], resources: [pods, secrets, configmaps], verbs: ["*"]}]
    runners:
      config: |
        [[runners]]
        [runners.kubernetes]
        namespace = "foxhunt"
        image = "rust:1.89-slim"
        node_selector = { "k8s.scaleway.com/pool-name" = "ci-compile" }
        volumes.pvc = [{ name = "sccache-main", mount_path = "/mnt/sccache" }]

gitlab-runner-rl:
  chart: gitlab-runner
  runner: rl
  values:
    <<: *manager
    concurrent: 2
    serviceAccount: {create: false, name: gitlab-runner}
    runners:
      config: |
        [[runners]]
        [runners.kubernetes]
        namespace = "foxhunt"
        image = "rust:1.89-slim"
        image_pull_secrets = ["scw-registry", "gitlab-registry"]
        service_account = "gitlab-runner"
        node_selector = { "k8s.scaleway.com/pool-name" = "ci-training" }
        node_selector_overwrite_allowed = ".*"
        node_tolerations = { "nvidia.com/gpu" = "NoSchedule" }
        volumes.pvc = [
          { name = "training-data-l4-pvc", mount_path = "/mnt/training-data", read_only = true },
          { name = "sccache-l4-pvc", mount_path = "/mnt/sccache" },
        ]
