# The account on the day of the incident. A pool that names no zone is in Scaleway's default one.
cluster: {name: foxhunt, version: 1.35.9, cni: cilium}
pools:
  - {name: platform, nodeType: PRO2-XS, zone: &data fr-par-2, size: 1, minSize: 1, maxSize: 2, autoscaling: true}
  - name: gitlab
    nodeType: PRO2-S
    size: 1
    taints: [{key: gitlab, value: "true", effect: NoSchedule}]
  - {name: ci-compile, nodeType: POP2-HC-32C-64G, size: 0, minSize: 0, maxSize: 2, autoscaling: true}
  - {name: ci-compile-hm, nodeType: POP2-HM-16C-128G, size: 1, tags: [made-by-hand]}
  - &gpu-pool
    name: ci-training
    nodeType: L40S-1-48G
    zone: *data
    size: 0
    minSize: 0
    maxSize: 1
    autoscaling: true
    rootVolumeSizeInGb: 100
    taints: [{key: nvidia.com/gpu, value: "true", effect: NoSchedule}]
  - {<<: *gpu-pool, name: ci-training-l40s, maxSize: 2}
objects: {foxhunt-binaries: 3, foxhunt-models: 12, foxhunt-training-data: 5} # In MinIO.
claims:
  minio-data-new: 150Gi
  training-data-pvc: 500Gi
  training-data-l4-pvc: 100Gi
  bin-cache: 20Gi
  cargo-target-cuda-test: 100Gi
  sccache-main: 50Gi
  sccache-l4-pvc: 50Gi
