---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes
options: {}
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/acl:Acl::api-allow-list
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::platform
inputs:
  clusterIdentifier: '[known after up]'
  enableConfigMapMutable: 'true'
  enableSecretMutable: 'true'
  kubeconfig: '[secret]'
secrets:
  kubeconfig: '[known after up]'
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/acl:Acl::api-allow-list
options: {}
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
inputs:
  aclRules:
  - ip: 203.0.113.0/24
  - scalewayRanges: true
  clusterId: '[known after up]'
  region: fr-par
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
options:
  importId: fr-par/22222222-2222-2222-2222-222222222222
  ignoreChanges:
  - podCidr
  - serviceCidr
  - serviceDnsIp
  - description
  - admissionPlugins
  - apiserverCertSans
  - featureGates
  - openIdConnectConfig
  additionalSecretOutputs:
  - kubeconfigs
  aliases:
  - spec:
      type: scaleway:index/kubernetesCluster:KubernetesCluster
      parentUrn: ''
  customTimeouts:
    update: 2h
dependencies:
- foxhunt:index:Cluster$scaleway:network/privateNetwork:PrivateNetwork::network
inputs:
  autoUpgrade:
    enable: false
    maintenanceWindowDay: monday
    maintenanceWindowStartHour: 5
  autoscalerConfig:
    balanceSimilarNodeGroups: true
    disableScaleDown: true
    expander: priority
    expendablePodsPriorityCutoff: -5
    ignoreDaemonsetsUtilization: false
    maxGracefulTerminationSec: 900
    scaleDownDelayAfterAdd: 5m
    scaleDownUnneededTime: 20m
    scaleDownUtilizationThreshold: 0.3
  cni: calico
  deleteAdditionalResources: false
  name: hunting-ground
  privateNetworkId: '[known after up]'
  projectId: 11111111-1111-1111-1111-111111111111
  region: fr-par
  tags:
  - ml
  type: kapsule-dedicated-4
  upgradePools: false
  version: "1.36.5"
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-compile
options:
  protect: true
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - size
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
inputs:
  autohealing: true
  autoscaling: true
  clusterId: '[known after up]'
  labels:
    topology.csi.scaleway.com/zone: fr-par-2
  maxSize: 2
  minSize: 0
  name: ci-compile
  nodeType: POP2-HC-32C-64G
  region: fr-par
  rootVolumeSizeInGb: 100
  rootVolumeType: sbs_5k
  size: 0
  version: ''
  waitForPoolReady: false
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training
options:
  protect: true
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - size
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
inputs:
  autohealing: true
  autoscaling: true
  clusterId: '[known after up]'
  labels:
    topology.csi.scaleway.com/zone: fr-par-2
  maxSize: 1
  minSize: 0
  name: ci-training
  nodeType: L40S-1-48G
  region: fr-par
  rootVolumeSizeInGb: 200
  rootVolumeType: sbs_5k
  size: 0
  version: ''
  waitForPoolReady: false
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-training-l40s
options:
  protect: true
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - size
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
inputs:
  autohealing: true
  autoscaling: true
  clusterId: '[known after up]'
  labels:
    topology.csi.scaleway.com/zone: fr-par-2
  maxSize: 2
  minSize: 0
  name: ci-training-l40s
  nodeType: L40S-1-48G
  region: fr-par
  rootVolumeSizeInGb: 200
  rootVolumeType: sbs_5k
  size: 0
  taints:
  - effect: NoSchedule
    key: nvidia.com/gpu
    value: 'true'
  version: ''
  waitForPoolReady: false
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
options:
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - waitForPoolReady
  - labels["topology.csi.scaleway.com/zone"]
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
inputs:
  autohealing: false
  autoscaling: false
  clusterId: '[known after up]'
  kubeletArgs:
    maxPods: "60"
  labels:
    team: ci
  maxSize: 1
  minSize: 1
  name: gitlab
  nodeType: PRO2-S
  publicIpDisabled: true
  region: fr-par
  rootVolumeSizeInGb: 50
  rootVolumeType: sbs_15k
  size: 1
  tags:
  - ci
  taints:
  - effect: NoExecute
    key: gitlab
    value: 'true'
  version: "1.35.4"
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::parked
options:
  protect: true
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - maxSize
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
inputs:
  autohealing: true
  autoscaling: false
  clusterId: '[known after up]'
  labels:
    topology.csi.scaleway.com/zone: fr-par-1
  maxSize: 1
  minSize: 0
  name: parked
  nodeType: PRO2-XS
  region: fr-par
  rootVolumeSizeInGb: 100
  rootVolumeType: sbs_5k
  size: 0
  version: ''
  waitForPoolReady: false
  zone: fr-par-1
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::platform
options:
  protect: true
  importId: fr-par/44444444-4444-4444-4444-444444444444
  ignoreChanges:
  - containerRuntime
  - placementGroupId
  - privateNetworkId
  - userData
  - securityGroupId
  - startupTaints
  - upgradePolicy
  - labels["topology.csi.scaleway.com/zone"]
  aliases:
  - spec:
      type: scaleway:index/kubernetesNodePool:KubernetesNodePool
      parentUrn: ''
dependencies:
- foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
- foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::gitlab
inputs:
  autohealing: true
  autoscaling: true
  clusterId: '[known after up]'
  labels: {}
  maxSize: 2
  minSize: 1
  name: platform
  nodeType: PRO2-S
  region: fr-par
  rootVolumeSizeInGb: 100
  rootVolumeType: sbs_5k
  size: 1
  version: ''
  waitForPoolReady: false
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:network/privateNetwork:PrivateNetwork::network
options:
  protect: true
  importId: fr-par/33333333-3333-3333-3333-333333333333
  ignoreChanges:
  - vpcId
  - ipv4Subnet
  - ipv6Subnets
  - enableDefaultRoutePropagation
  aliases:
  - spec:
      type: scaleway:index/vpcPrivateNetwork:VpcPrivateNetwork
      parentUrn: ''
dependencies: []
inputs:
  name: private
  projectId: 11111111-1111-1111-1111-111111111111
  region: fr-par
  tags:
  - ml
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster::cluster
options: {}
dependencies: []
inputs: {}
