---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests::team-workloads
options:
  providers:
    kubernetes: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-compile
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-compile-hm
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training-l40s
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::platform
- foxhunt:index:Cluster$scaleway:network/privateNetwork:PrivateNetwork::network
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:CronWorkflow::foxhunt/nccl-test-scheduled
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/ensure-binary
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/gds-benchmark
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/load-data
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nsys-test
- foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/train-multi-seed
- foxhunt:index:Workflows$kubernetes:batch/v1:CronJob::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs: {}
