---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets::secrets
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
- foxhunt:index:Namespace$kubernetes:core/v1:Namespace::foxhunt
inputs: {}
