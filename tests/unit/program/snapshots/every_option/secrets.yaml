---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:core/v1:Secret::foxhunt/mirror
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
    name: mirror
    namespace: foxhunt
  stringData:
    .dockerconfigjson: '[secret]'
  type: kubernetes.io/dockerconfigjson
secrets:
  stringData..dockerconfigjson: '{"auths": {"registry.example.org": {"auth": "Ym90OnN0YW5kLWluLWZvci1taXJyb3JUb2tlbg=="}}}'
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:core/v1:Secret::foxhunt/wandb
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
    name: wandb
    namespace: foxhunt
  stringData:
    api-key: '[secret]'
  type: Opaque
secrets:
  stringData.api-key: stand-in-for-wandbKey
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets::secrets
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
- foxhunt:index:TeamManifests$kubernetes:core/v1:ConfigMap::foxhunt/team-settings
inputs: {}
