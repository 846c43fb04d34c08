# The prod stack as it ships. The tests read this copy, so that a team can edit its own stack and add secrets to it.
config:
  foxhunt:zone: fr-par-2
  foxhunt:cluster:
    version: "1.36"
  foxhunt:pools:
    platform: {nodeType: PRO2-XS, min: 1, max: 2}
    gitlab: {nodeType: PRO2-S, min: 1, max: 1, taints: {gitlab: "true"}}
    ci-compile: {nodeType: POP2-HC-32C-64G, min: 0, max: 2}
    ci-compile-hm: {nodeType: POP2-HM-16C-128G, min: 0, max: 1}
    ci-training: {nodeType: L40S-1-48G, min: 0, max: 1}
    ci-training-l40s: {nodeType: L40S-1-48G, min: 0, max: 2}
  foxhunt:volumes:
    minio-data-new: {size: 150Gi}
    training-data-pvc: {size: 500Gi}
    training-data-l4-pvc: {size: 100Gi}
    test-data-pvc: {size: 50Gi}
    feature-cache-pvc: {size: 100Gi, disposable: true}
    bin-cache: {size: 20Gi, disposable: true}
    cargo-target-cuda: {size: 100Gi, disposable: true}
    cargo-target-cuda-test: {size: 100Gi, disposable: true}
    sccache-main: {size: 50Gi, disposable: true}
    sccache-l4-pvc: {size: 50Gi, disposable: true}
  foxhunt:minio:
    buckets:
      foxhunt-models: {versioning: true, expireVersionsAfterDays: 90}
      argo-logs: {expireAfterDays: 90}
      foxhunt-sccache: {expireAfterDays: 30, quota: 30Gi}
  foxhunt:runners:
    main:
      enabled: true
      pool: ci-compile
      cpu: {request: "8", limit: "15"}
      memory: {request: 16Gi, limit: 28Gi}
      volumes:
        sccache-main: {path: /mnt/sccache}
    rl:
      enabled: true
      pool: ci-training
      otherPools: [ci-training-l40s]
      cpu: {request: "2", limit: "8"}
      memory: {request: 4Gi, limit: 48Gi}
      volumes:
        training-data-l4-pvc: {path: /mnt/training-data, readOnly: true}
        sccache-l4-pvc: {path: /mnt/sccache}
  foxhunt:workflows:
    git:
      knownHosts: []
    data:
      source: claim
    loadData:
      claims: [training-data-pvc, test-data-pvc]
    trainMultiSeed:
      command: ["{binary}", "--seed={seed}", "--fold={fold}", "--data-dir={data}", "--output-dir={models}"]
  foxhunt:benchmarks:
    nccl:
      enabled: true
      scheduled: false
    gds:
      enabled: true
      gds: false
  foxhunt:pullSecrets: [scw-registry, gitlab-registry]
  foxhunt:external:
    secrets:
      - scw-registry
      - gitlab-registry
      - {name: argo-git-ssh-key, keys: [ssh-privatekey]}
    serviceAccounts: [gitlab-runner]
