---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:core/v1:Secret::foxhunt/own-registry
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies:
- foxhunt:index:Registry$scaleway:iam/apiKey:ApiKey::puller
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: own-registry
    namespace: foxhunt
  stringData:
    .dockerconfigjson: '[secret]'
  type: kubernetes.io/dockerconfigjson
secrets:
  stringData..dockerconfigjson: '[known after up]'
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$scaleway:iam/apiKey:ApiKey::puller
options:
  additionalSecretOutputs:
  - secretKey
  aliases:
  - spec:
      type: scaleway:index/iamApiKey:IamApiKey
      parentUrn: ''
dependencies:
- foxhunt:index:Registry$scaleway:iam/application:Application::puller
- foxhunt:index:Registry$scaleway:registry/namespace:Namespace::images
inputs:
  applicationId: '[known after up]'
  defaultProjectId: 11111111-1111-1111-1111-111111111111
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$scaleway:iam/application:Application::puller
options:
  aliases:
  - spec:
      type: scaleway:index/iamApplication:IamApplication
      parentUrn: ''
dependencies: []
inputs:
  name: hunting-images-image-puller
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$scaleway:iam/policy:Policy::puller
options:
  aliases:
  - spec:
      type: scaleway:index/iamPolicy:IamPolicy
      parentUrn: ''
dependencies:
- foxhunt:index:Registry$scaleway:iam/application:Application::puller
- foxhunt:index:Registry$scaleway:registry/namespace:Namespace::images
inputs:
  applicationId: '[known after up]'
  name: hunting-images-image-puller
  rules:
  - permissionSetNames:
    - ContainerRegistryReadOnly
    projectIds:
    - 11111111-1111-1111-1111-111111111111
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$scaleway:registry/namespace:Namespace::images
options:
  protect: true
  aliases:
  - spec:
      type: scaleway:index/registryNamespace:RegistryNamespace
      parentUrn: ''
dependencies: []
inputs:
  isPublic: false
  name: hunting-images
  projectId: 11111111-1111-1111-1111-111111111111
  region: fr-par
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry::registry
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
