---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.capacity
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-1
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolume
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: disk-55555555-5555-5555-5555-555555555555
  spec:
    accessModes:
    - ReadWriteOnce
    capacity:
      storage: 150Gi
    claimRef:
      name: objects
      namespace: foxhunt
    csi:
      driver: csi.scaleway.com
      fsType: ext4
      volumeHandle: fr-par-2/55555555-5555-5555-5555-555555555555
    nodeAffinity:
      required:
        nodeSelectorTerms:
        - matchExpressions:
          - key: topology.csi.scaleway.com/zone
            operator: In
            values:
            - fr-par-2
    persistentVolumeReclaimPolicy: Retain
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/archive
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
    name: archive
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 100Gi
    storageClassName: foxhunt-bssd-fr-par-1
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/cargo-target-cuda
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: cargo-target-cuda
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 100Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/cargo-target-cuda-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: cargo-target-cuda-test
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 100Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
  aliases:
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Chart$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Namespace$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    name: notebooks
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 5Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/objects
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  replaceOnChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
    name: objects
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 150Gi
    storageClassName: foxhunt-bssd-fr-par-2
    volumeName: disk-55555555-5555-5555-5555-555555555555
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/sccache-main
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: sccache-main
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOncePod
    resources:
      requests:
        storage: 50Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/test-data-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      owner: research
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
      tier: test
    name: test-data-pvc
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 50Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/training-data-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  importId: foxhunt/training-data-pvc
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
    name: training-data-pvc
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 500Gi
    storageClassName: scw-bssd-retain
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-1
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  replaceOnChanges:
  - reclaimPolicy
  - volumeBindingMode
dependencies: []
inputs:
  allowVolumeExpansion: true
  allowedTopologies:
  - matchLabelExpressions:
    - key: topology.csi.scaleway.com/zone
      values:
      - fr-par-1
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-bssd-fr-par-1
  parameters:
    type: b_ssd
  provisioner: csi.scaleway.com
  reclaimPolicy: Retain
  volumeBindingMode: WaitForFirstConsumer
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  replaceOnChanges:
  - reclaimPolicy
  - volumeBindingMode
dependencies: []
inputs:
  allowVolumeExpansion: true
  allowedTopologies:
  - matchLabelExpressions:
    - key: topology.csi.scaleway.com/zone
      values:
      - fr-par-2
  apiVersion: storage.k8s.io/v1
  kind: StorageClass
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-bssd-fr-par-2
  parameters:
    type: b_ssd
  provisioner: csi.scaleway.com
  reclaimPolicy: Retain
  volumeBindingMode: WaitForFirstConsumer
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage::storage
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
