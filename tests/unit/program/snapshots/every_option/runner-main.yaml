---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:core/v1:Secret::foxhunt/gitlab-runner-main-token
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: gitlab-runner-main-token
    namespace: foxhunt
  stringData:
    runner-registration-token: '[secret]'
    runner-token: '[secret]'
  type: Opaque
secrets:
  stringData.runner-registration-token: ''
  stringData.runner-token: stand-in-for-mainRunnerToken
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:core/v1:ServiceAccount::foxhunt/gitlab-runner-main-jobs
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: v1
  automountServiceAccountToken: false
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: gitlab-runner-main-jobs
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:helm.sh/v3:Release::foxhunt/ci
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Runner$kubernetes:core/v1:Secret::foxhunt/gitlab-runner-main-token
- foxhunt:index:Runner$kubernetes:core/v1:ServiceAccount::foxhunt/gitlab-runner-main-jobs
- foxhunt:index:Runner$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/gitlab-runner-main-jobs
inputs:
  chart: runner
  compat: 'true'
  maxHistory: 5
  name: ci
  namespace: foxhunt
  repositoryOpts:
    repo: https://charts.example.org
  skipAwait: true
  timeout: 600
  values:
    concurrent: 1
    gitlabUrl: https://gitlab.example.org
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    logLevel: debug
    metrics:
      enabled: true
    nodeSelector:
      k8s.scaleway.com/pool-name: gitlab
      topology.kubernetes.io/zone: fr-par-2
    podAnnotations:
      foxhunt.io/password-fingerprint: '[secret]'
      foxhunt.io/token-fingerprint: '[secret]'
    podLabels:
      app.kubernetes.io/part-of: foxhunt
    rbac:
      create: true
      rules:
      - apiGroups:
        - ''
        resources:
        - events
        verbs:
        - list
        - watch
      - apiGroups:
        - ''
        resources:
        - pods
        verbs:
        - create
        - delete
        - get
        - list
        - watch
      - apiGroups:
        - ''
        resources:
        - pods/attach
        verbs:
        - create
        - delete
        - get
        - patch
      - apiGroups:
        - ''
        resources:
        - pods/exec
        verbs:
        - create
        - delete
        - get
        - patch
      - apiGroups:
        - ''
        resources:
        - pods/log
        verbs:
        - get
        - list
      - apiGroups:
        - ''
        resources:
        - secrets
        verbs:
        - create
        - delete
        - get
        - update
      - apiGroups:
        - ''
        resources:
        - serviceaccounts
        verbs:
        - get
      - apiGroups:
        - ''
        resources:
        - services
        verbs:
        - create
        - get
    replicas: 1
    resources:
      limits:
        memory: 512Mi
      requests:
        cpu: 100m
        memory: 128Mi
    runners:
      cache:
        secretName: minio-runners
      config: |
        [[runners]]
        clone_url = "https://gitlab.example.org"

        [runners.cache]
        Type = "s3"
        Path = "gitlab-runner"
        Shared = true

        [runners.cache.s3]
        ServerAddress = "minio.foxhunt.svc.cluster.local:9000"
        BucketName = "foxhunt-sccache"
        BucketLocation = "us-east-1"
        Insecure = true
        AuthenticationType = "access-key"

        [runners.kubernetes]
        namespace = "foxhunt"
        service_account = "gitlab-runner-main-jobs"
        automount_service_account_token = false
        privileged = false
        image = "rust:1.90"
        image_pull_secrets = [
            "mirror",
            "own-registry",
        ]
        poll_timeout = 2700
        pod_annotations_overwrite_allowed = "^prometheus\\.io/(scrape|port|path)=.+$"
        cpu_request = "1"
        cpu_request_overwrite_max_allowed = "2000m"
        cpu_limit = "2"
        cpu_limit_overwrite_max_allowed = "2"
        memory_request = "2Gi"
        memory_request_overwrite_max_allowed = "4096Mi"
        memory_limit = "4Gi"
        memory_limit_overwrite_max_allowed = "4Gi"
        helper_cpu_request = "100m"
        helper_cpu_limit = "500m"
        helper_memory_request = "128Mi"
        helper_memory_limit = "512Mi"
        node_selector_overwrite_allowed = "^k8s\\.scaleway\\.com/pool-name=(ci-compile)$"

        [runners.kubernetes.pod_labels]
        "app.kubernetes.io/part-of" = "foxhunt-ci"
        "foxhunt.io/runner" = "main"

        [runners.kubernetes.pod_annotations]
        "cluster-autoscaler.kubernetes.io/safe-to-evict" = "false"

        [runners.kubernetes.volumes]
        pvc = [
            { name = "sccache-main", mount_path = "/mnt/sccache", read_only = true },
        ]
        secret = [
            { name = "wandb", mount_path = "/secrets/wandb", read_only = true },
        ]

        [runners.kubernetes.node_selector]
        "k8s.scaleway.com/pool-name" = "ci-compile"
        "topology.kubernetes.io/zone" = "fr-par-2"

        [runners.kubernetes.node_tolerations]
        "node.cilium.io/agent-not-ready" = "NoSchedule"

        [[runners.kubernetes.affinity.node_affinity.required_during_scheduling_ignored_during_execution.node_selector_terms]]

        [[runners.kubernetes.affinity.node_affinity.required_during_scheduling_ignored_during_execution.node_selector_terms.match_expressions]]
        key = "topology.kubernetes.io/zone"
        operator = "In"
        values = [
            "fr-par-2",
        ]

        [[runners.kubernetes.affinity.pod_affinity.required_during_scheduling_ignored_during_execution]]
        topology_key = "kubernetes.io/hostname"

        [runners.kubernetes.affinity.pod_affinity.required_during_scheduling_ignored_during_execution.label_selector.match_labels]
        "foxhunt.io/runner" = "main"
      jobNamespace: foxhunt
      secret: gitlab-runner-main-token
    serviceAccount:
      create: true
    terminationGracePeriodSeconds: 21600
    tolerations:
    - effect: NoExecute
      key: gitlab
      operator: Exists
    unregisterRunners: false
  version: "0.93.0"
secrets:
  values.podAnnotations.foxhunt.io/password-fingerprint: ca573d1dec936e07e5eaf7c53a443751d9249f25
  values.podAnnotations.foxhunt.io/token-fingerprint: 9ec6009f1d579c62fbbbf820d8019cd01f073743
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/gitlab-runner-main-jobs
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: gitlab-runner-main-jobs
    namespace: foxhunt
  spec:
    ingress:
    - from:
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: monitoring
        podSelector:
          matchLabels:
            app: prometheus
    podSelector:
      matchLabels:
        foxhunt.io/runner: main
    policyTypes:
    - Ingress
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner::runner-main
options:
  providers:
    kubernetes: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes
- foxhunt:index:Cluster$scaleway:kubernetes/acl:Acl::api-allow-list
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-compile
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training-l40s
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::parked
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::platform
- foxhunt:index:Cluster$scaleway:network/privateNetwork:PrivateNetwork::network
- foxhunt:index:Minio$kubernetes:apps/v1:Deployment::foxhunt/minio
- foxhunt:index:Minio$kubernetes:batch/v1:CronJob::foxhunt/minio-backup
- foxhunt:index:Minio$kubernetes:batch/v1:Job::foxhunt/minio-init-buckets
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
- foxhunt:index:Minio$kubernetes:core/v1:Service::foxhunt/minio
- foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
inputs: {}
