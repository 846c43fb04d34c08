---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:helm.sh/v3:Release::foxhunt/gitlab-runner-adopted
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  importId: foxhunt/gitlab-runner-adopted
  ignoreChanges:
  - maxHistory
  additionalSecretOutputs:
  - values
dependencies: []
inputs:
  chart: gitlab-runner
  compat: 'true'
  maxHistory: 5
  name: gitlab-runner-adopted
  namespace: foxhunt
  repositoryOpts:
    repo: https://charts.gitlab.io
  skipAwait: true
  timeout: 600
  values:
    gitlabUrl: https://gitlab.example.org
    rbac:
      create: true
    runnerToken: '[secret]'
  version: "0.92.0"
secrets:
  values.runnerToken: stand-in-for-adoptedRunnerToken
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner::runner-adopted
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
