---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests$kubernetes:apps/v1:Deployment::foxhunt/notebook
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  aliases:
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Chart$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Namespace$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:apps/v1:Deployment::foxhunt/notebook
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:apps/v1:Deployment::foxhunt/notebook
dependencies: []
inputs:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    name: notebook
    namespace: foxhunt
  spec:
    selector:
      matchLabels:
        app: notebook
    strategy:
      type: Recreate
    template:
      metadata:
        labels:
          app: notebook
      spec:
        containers:
        - image: busybox:1.37
          name: main
          volumeMounts:
          - mountPath: /home
            name: home
        nodeSelector:
          k8s.scaleway.com/pool-name: platform
          topology.kubernetes.io/zone: fr-par-2
        volumes:
        - name: home
          persistentVolumeClaim:
            claimName: notebooks
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests::team-workloads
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
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:CronWorkflow::foxhunt/nccl-test-scheduled
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/ensure-binary
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/gds-benchmark
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/load-data
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nsys-test
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/train-multi-seed
- foxhunt:index:Workflows$kubernetes:batch/v1:CronJob::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ClusterQueue::foxhunt-gpus
- foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:LocalQueue::foxhunt/foxhunt-gpus
- foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-ci-training
- foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-ci-training-l40s
- foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-platform
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs: {}
