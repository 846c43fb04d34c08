# yaml-language-server: $schema=docs/stack.schema.json
# Every setting is in docs/settings.md. Secrets are added with `pulumi config set --secret`.
#
# These are assumptions, to be checked against the live cluster (`foxctl adopt` reads it): the node counts, the CPU node
# types, every size but MinIO's, the main runner's allowances, and the lines marked "assumed".
config:
  foxhunt:zone: fr-par-2

  foxhunt:cluster:
    version: "1.36"

  foxhunt:pools:
    platform: {nodeType: PRO2-XS, min: 1, max: 2}
    gitlab: {nodeType: PRO2-S, min: 1, max: 1, taints: {gitlab: "true"}}
    ci-compile: {nodeType: POP2-HC-32C-64G, min: 0, max: 2} # name assumed
    ci-compile-hm: {nodeType: POP2-HM-16C-128G, min: 0, max: 1} # name assumed
    ci-training: {nodeType: L40S-1-48G, min: 0, max: 1} # A GPU type gets the nvidia.com/gpu taint.
    ci-training-l40s: {nodeType: L40S-1-48G, min: 0, max: 2}

  foxhunt:volumes:
    minio-data-new: {size: 150Gi}
    training-data-pvc: {size: 500Gi}
    training-data-l4-pvc: {size: 100Gi}
    test-data-pvc: {size: 50Gi}
    feature-cache-pvc: {size: 100Gi, disposable: true}
    bin-cache: {size: 20Gi, disposable: true}
    cargo-target-cuda: {size: 100Gi, disposable: true} # name assumed
    cargo-target-cuda-test: {size: 100Gi, disposable: true}
    sccache-main: {size: 50Gi, disposable: true} # name assumed
    sccache-l4-pvc: {size: 50Gi, disposable: true}

  foxhunt:minio:
    buckets:
      foxhunt-models: {versioning: true, expireVersionsAfterDays: 90}
      argo-logs: {expireAfterDays: 90, quota: 10Gi}
      foxhunt-sccache: {expireAfterDays: 30, quota: 30Gi}

  # A runner's tags are set in GitLab, when its token is made. The RL runner's are `kapsule` and `gpu`.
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
      knownHosts: [] # The lines that ssh-keyscan prints for the git server.
    data:
      source: claim # With `bucket`, training runs fan out over the pool.
    loadData:
      claims: [training-data-pvc, test-data-pvc]
    trainMultiSeed:
      command: ["{binary}", "--seed={seed}", "--fold={fold}", "--data-dir={data}", "--output-dir={models}"] # assumed

  foxhunt:pullSecrets: [scw-registry, gitlab-registry]

  foxhunt:external:
    secrets:
      - scw-registry
      - gitlab-registry
      - {name: argo-git-ssh-key, keys: [ssh-privatekey]} # Or set the secret gitSshKey, and the stack creates it.
    serviceAccounts: [gitlab-runner]
