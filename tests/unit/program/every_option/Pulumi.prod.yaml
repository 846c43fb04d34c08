# Each setting that changes a resource has another value here than its default.
config:
  foxhunt:zone: fr-par-2
  foxhunt:projectId: 11111111-1111-1111-1111-111111111111
  foxhunt:gitSshKey: {secure: stand-in}

  foxhunt:cluster:
    name: hunting-ground
    version: "1.36.5"
    maintenanceDay: monday
    maintenanceHour: 5
    type: kapsule-dedicated-4
    cni: calico
    allowedIps: [203.0.113.0/24]
    tags: [ml]
    protect: false
    importId: fr-par/22222222-2222-2222-2222-222222222222
    network: {name: private, tags: [ml], importId: fr-par/33333333-3333-3333-3333-333333333333}
    autoscaler:
      scaleDownUnneededTime: 20m
      scaleDownDelayAfterAdd: 5m
      scaleDownUtilizationThreshold: 0.3
      expander: priority
      maxGracefulTerminationSec: 900
      expendablePodsPriorityCutoff: -5
      ignoreDaemonsetsUtilization: false
      balanceSimilarNodeGroups: true
      disableScaleDown: true

  foxhunt:namespace: {importId: foxhunt, protect: false}

  foxhunt:pools:
    platform: {nodeType: PRO2-S, min: 1, max: 2, importId: fr-par/44444444-4444-4444-4444-444444444444}
    gitlab:
      nodeType: PRO2-S
      min: 1
      max: 1
      taints: {gitlab: "true:NoExecute"}
      labels: {team: ci}
      rootVolumeGb: 50
      rootVolumeType: sbs_15k
      autohealing: false
      publicIp: false
      kubeletArgs: {maxPods: "60"}
      version: "1.35.4"
      tags: [ci]
      protect: false
    parked: {nodeType: PRO2-XS, zone: fr-par-1, min: 0, max: 1, autoscaling: false}
    ci-compile: {nodeType: POP2-HC-32C-64G, min: 0, max: 2}
    ci-training: {nodeType: L40S-1-48G, min: 0, max: 1, gpuTaint: false}
    ci-training-l40s: {nodeType: L40S-1-48G, min: 0, max: 2}

  foxhunt:gpuQuota: {L40S-1-48G: 3}
  foxhunt:nodeTypes:
    L40S-1-48G: {allocatableCpu: 7500m, allocatableMemory: 90Gi}

  foxhunt:volumes:
    objects: {size: 150Gi, disk: fr-par-2/55555555-5555-5555-5555-555555555555}
    training-data-pvc: {size: 500Gi, importId: foxhunt/training-data-pvc, storageClass: scw-bssd-retain}
    test-data-pvc: {size: 50Gi, protect: false, labels: {tier: test}, annotations: {owner: research}}
    archive: {size: 100Gi, zone: fr-par-1}
    cargo-target-cuda: {size: 100Gi, disposable: true}
    cargo-target-cuda-test: {size: 100Gi, disposable: true, protect: true}
    sccache-main: {size: 50Gi, disposable: true, accessMode: ReadWriteOncePod}

  foxhunt:minio:
    volume: objects
    image: registry.example.org/mirror/silo:1
    rootUser: admin
    cpu: "1"
    memory: 2Gi
    clients: [{app: notebook}]
    workflowsUseRootKey: true
    buckets:
      foxhunt-models: {versioning: true, expireVersionsAfterDays: 90}
      scratch: {versioning: false, expireAfterDays: 3, quota: 5Gi, workflows: read, runners: write, engineers: read}
    backup:
      endpoint: https://s3.example.org
      bucket: second-copy
      secret: backup-key
      buckets: [foxhunt-models]
      schedule: 0 4 * * 1

  foxhunt:backup:
    enabled: true
    schedule: 30 2 * * *
    drillSchedule: 0 9 * * 6
    deadlineHours: 6
    keep: {daily: 3, weekly: 2, monthly: 1}
    exclude: [scratch, test-data-pvc]
    pool: gitlab
    bucket: hunting-backup
    folder: prod/restic
    region: pl-waw
    keepVersionsDays: 60
    admins: ["user_id:66666666-6666-6666-6666-666666666666"]
    projectId: 77777777-7777-7777-7777-777777777777
    importId: pl-waw/hunting-backup
    protect: false
    resticImage: registry.example.org/mirror/restic:1
    rcloneImage: registry.example.org/mirror/rclone:1

  foxhunt:runners:
    main:
      gitlabUrl: https://gitlab.example.org
      pool: ci-compile
      image: rust:1.90
      maxJobs: 1
      secrets: [wandb]
      startTimeoutMinutes: 45
      longestJobHours: 6
      volumes:
        sccache-main: {path: /mnt/sccache, readOnly: true}
      release: ci
      chart: {repository: "https://charts.example.org", name: runner, version: 0.93.0}
      extraValues: {logLevel: debug}
    rl: {pool: ci-training, otherPools: [ci-training-l40s], gpus: 1, runtimeClass: nvidia}
    adopted:
      pool: ci-compile
      importId: foxhunt/gitlab-runner-adopted
      values: {gitlabUrl: "https://gitlab.example.org", rbac: {create: true}}

  foxhunt:argo:
    keepWorkflowsDays: 3
    chart: {path: "oci://registry.example.org/charts/argo-workflows"}
    extraValues: {controller: {parallelism: 5}}

  foxhunt:workflows:
    git: {url: "ssh://git@git.example.org/team/project.git", keySecret: git-key, knownHosts: [git.example.org ssh-ed25519 AAAA]}
    images: {builder: "registry.example.org/builder:1", runtime: "registry.example.org/runtime:1"}
    build: {package: core, example: train, hook: [], env: {RUSTFLAGS: -Copt-level=2}, cpu: "6", timeoutMinutes: 30}
    data: {source: bucket, directories: {DATA: futures}, stagedSize: 20Gi}
    nsysTest: {test: smoke, requireKernels: false, env: {RUST_LOG: debug}}
    trainMultiSeed: {secrets: [wandb], captureRange: none, timeoutMinutes: 60, deadlineHours: 12}
    loadData: {claims: [training-data-pvc, test-data-pvc]}
    lockTeamTemplates: true
    engineers: {groups: [research], users: [intern]}

  foxhunt:benchmarks:
    nccl: {enabled: true, scheduled: true, schedule: 0 6 * * 1, minBusBandwidth: 0.5, env: {NCCL_ALGO: Ring}, kueue: {enabled: true}}
    gds: {enabled: true, scaleFactor: 100, coordinator: {properties: {query.max-memory: 2TB}}}

  foxhunt:registry: {enabled: true, name: hunting-images, pullSecret: own-registry}
  foxhunt:secrets:
    mirror: {registry: {server: registry.example.org, username: bot, password: mirrorToken}}
    wandb: {keys: {api-key: wandbKey}}
  foxhunt:pullSecrets: [mirror]
  foxhunt:monitoring:
    enabled: true
    troubleshootingUrl: https://git.example.org/infra/docs/operate/troubleshooting.md
    trainingPort: 8000
    pendingMinutes: 40
    idleMinutes: 90
    fullPercent: 80
  foxhunt:prometheus: {namespace: monitoring, labels: {app: prometheus}}
  foxhunt:imports: [ConfigMap/team-settings, Service/minio]
  foxhunt:external:
    secrets: [backup-key]
    namespaces: [monitoring]
