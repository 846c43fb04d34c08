---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  importId: foxhunt/team-settings
  aliases:
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Chart$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Namespace$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
dependencies: []
inputs:
  apiVersion: v1
  data:
    mode: fast
  kind: ConfigMap
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
    name: team-settings
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests::team-prerequisites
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
- foxhunt:index:Namespace$kubernetes:core/v1:Namespace::foxhunt
inputs: {}
