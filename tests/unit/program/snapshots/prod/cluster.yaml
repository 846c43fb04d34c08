---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes
options: {}
dependencies:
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
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/cluster:Cluster::cluster
options:
  protect: true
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
    enable: true
    maintenanceWindowDay: sunday
    maintenanceWindowStartHour: 3
  autoscalerConfig:
    balanceSimilarNodeGroups: false
    disableScaleDown: false
    expander: least_waste
    expendablePodsPriorityCutoff: -10
    ignoreDaemonsetsUtilization: true
    maxGracefulTerminationSec: 600
    scaleDownDelayAfterAdd: 10m
    scaleDownUnneededTime: 10m
    scaleDownUtilizationThreshold: 0.5
  cni: cilium
  deleteAdditionalResources: false
  name: foxhunt
  privateNetworkId: '[known after up]'
  region: fr-par
  type: kapsule
  upgradePools: true
  version: "1.36"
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
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::ci-compile-hm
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
  name: ci-compile-hm
  nodeType: POP2-HM-16C-128G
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
  taints:
  - effect: NoSchedule
    key: nvidia.com/gpu
    value: 'true'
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
  protect: true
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
  autohealing: true
  autoscaling: false
  clusterId: '[known after up]'
  labels: {}
  maxSize: 1
  minSize: 1
  name: gitlab
  nodeType: PRO2-S
  region: fr-par
  rootVolumeSizeInGb: 100
  rootVolumeType: sbs_5k
  size: 1
  taints:
  - effect: NoSchedule
    key: gitlab
    value: 'true'
  version: ''
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:kubernetes/pool:Pool::platform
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
  - waitForPoolReady
  - size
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
  nodeType: PRO2-XS
  region: fr-par
  rootVolumeSizeInGb: 100
  rootVolumeType: sbs_5k
  size: 1
  version: ''
  zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$scaleway:network/privateNetwork:PrivateNetwork::network
options:
  protect: true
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
  name: foxhunt
  region: fr-par
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster::cluster
options: {}
dependencies: []
inputs: {}
