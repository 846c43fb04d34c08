---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:core/v1:ServiceAccount::foxhunt/argo-workflow
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: v1
  imagePullSecrets:
  - name: mirror
  - name: own-registry
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: argo-workflow
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:helm.sh/v3:Release::foxhunt/argo-workflows
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Argo$kubernetes:core/v1:ServiceAccount::foxhunt/argo-workflow
- foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/argo-workflow-results
- foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/argo-workflow-results
inputs:
  chart: oci://registry.example.org/charts/argo-workflows
  compat: 'true'
  maxHistory: 5
  name: argo-workflows
  namespace: foxhunt
  skipAwait: false
  timeout: 600
  values:
    artifactRepository:
      archiveLogs: true
      s3:
        accessKeySecret:
          key: access-key
          name: minio-credentials
        bucket: argo-logs
        endpoint: minio.foxhunt.svc.cluster.local:9000
        insecure: true
        keyFormat: '{{workflow.name}}/{{pod.name}}'
        secretKeySecret:
          key: secret-key
          name: minio-credentials
    controller:
      clusterWorkflowTemplates:
        enabled: true
      failedPodRestart:
        enabled: true
      metricsConfig:
        enabled: true
        port: 9090
        secure: false
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      parallelism: 5
      podAnnotations:
        prometheus.io/path: /metrics
        prometheus.io/port: "9090"
        prometheus.io/scrape: 'true'
      resources:
        limits:
          memory: 1Gi
        requests:
          cpu: 100m
          memory: 256Mi
      workflowDefaults:
        spec:
          serviceAccountName: argo-workflow
          ttlStrategy:
            secondsAfterCompletion: 259200
      workflowNamespaces:
      - foxhunt
    crds:
      full: true
      keep: true
      upgradeJob:
        nodeSelector:
          k8s.scaleway.com/pool-name: platform
          topology.kubernetes.io/zone: fr-par-2
    createAggregateRoles: false
    executor:
      resources:
        requests:
          cpu: 100m
          memory: 128Mi
    images:
      pullPolicy: IfNotPresent
      pullSecrets:
      - name: mirror
      - name: own-registry
      tag: v4.0.10
    server:
      authModes:
      - client
      clusterWorkflowTemplates:
        enabled: true
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      resources:
        limits:
          memory: 512Mi
        requests:
          cpu: 100m
          memory: 256Mi
    singleNamespace: false
    workflow:
      rbac:
        create: false
      serviceAccount:
        create: false
  version: "1.0.18"
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/argo-workflow-results
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: argo-workflow-results
    namespace: foxhunt
  rules:
  - apiGroups:
    - argoproj.io
    resources:
    - workflowtaskresults
    verbs:
    - create
    - patch
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/argo-workflow-results
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: argo-workflow-results
    namespace: foxhunt
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: argo-workflow-results
  subjects:
  - kind: ServiceAccount
    name: argo-workflow
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo::argo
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
