---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/bin-cache
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: bin-cache
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 20Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/cargo-target-cuda
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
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
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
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
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/feature-cache-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: feature-cache-pvc
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 100Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/minio-data-new
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
    name: minio-data-new
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 150Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/sccache-l4-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: cache
    name: sccache-l4-pvc
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 50Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/sccache-main
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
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
    - ReadWriteOnce
    resources:
      requests:
        storage: 50Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/test-data-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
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
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/training-data-l4-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
      pulumi.com/skipAwait: 'true'
    labels:
      app.kubernetes.io/part-of: foxhunt
      foxhunt.io/content: data
    name: training-data-l4-pvc
    namespace: foxhunt
  spec:
    accessModes:
    - ReadWriteOnce
    resources:
      requests:
        storage: 100Gi
    storageClassName: foxhunt-bssd-fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/training-data-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  protect: true
  ignoreChanges:
  - spec.volumeName
dependencies:
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
inputs:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata:
    annotations:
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
    storageClassName: foxhunt-bssd-fr-par-2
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
