---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-buckets
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Backup$kubernetes:core/v1:Secret::foxhunt/backup
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup-buckets
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels:
          app.kubernetes.io/name: backup
          foxhunt.io/backup: backup-buckets
      spec:
        activeDeadlineSeconds: 21600
        backoffLimit: 2
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              containerName: restic
              operator: In
              values:
              - 3
              - 4
        template:
          metadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
            labels:
              app.kubernetes.io/name: backup
              app.kubernetes.io/part-of: foxhunt
          spec:
            automountServiceAccountToken: false
            containers:
            - args:
              - bucket/argo-logs
              - bucket/foxhunt-binaries
              - bucket/foxhunt-models
              - bucket/foxhunt-training-artifacts
              - bucket/foxhunt-training-data
              - bucket/foxhunt-training-results
              command:
              - /bin/sh
              - -c
              - sha256:a28d67bf2b044717
              - backup
              env:
              - name: HOME
                value: /home
              - name: TOOLS
                value: /tools
              - name: SCRATCH
                value: /scratch
              - name: BACKUP_ENDPOINT
                value: https://s3.pl-waw.scw.cloud
              - name: BACKUP_BUCKET
                value: hunting-backup
              - name: BACKUP_FOLDER
                value: prod/restic
              - name: AWS_DEFAULT_REGION
                value: pl-waw
              - name: LOCK_WAIT_SECONDS
                value: "2400"
              - name: MINIO_URL
                value: http://minio.foxhunt.svc.cluster.local:9000
              - name: RESTIC_PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: backup
              - name: AWS_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: backup
              - name: AWS_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: backup
              - name: RCLONE_CONFIG_STORE_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: minio-backup-reader
              - name: RCLONE_CONFIG_STORE_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: minio-backup-reader
              image: registry.example.org/mirror/restic:1
              name: restic
              resources:
                limits:
                  memory: 4Gi
                requests:
                  cpu: 250m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /home
                name: home
              - mountPath: /tools
                name: tools
              - mountPath: /scratch
                name: scratch
            enableServiceLinks: false
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            initContainers:
            - command:
              - /bin/sh
              - -c
              - cp "$(command -v rclone)" "$TOOLS"
              env:
              - name: TOOLS
                value: /tools
              image: registry.example.org/mirror/rclone:1
              name: rclone
              resources:
                requests:
                  cpu: 100m
                  memory: 64Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /tools
                name: tools
            nodeSelector:
              k8s.scaleway.com/pool-name: gitlab
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              fsGroup: 1000
              runAsNonRoot: true
              runAsUser: 1000
              seccompProfile:
                type: RuntimeDefault
            tolerations:
            - effect: NoExecute
              key: gitlab
              operator: Exists
            volumes:
            - emptyDir: {}
              name: home
            - emptyDir: {}
              name: tools
            - ephemeral:
                volumeClaimTemplate:
                  metadata:
                    labels:
                      foxhunt.io/content: cache
                  spec:
                    accessModes:
                    - ReadWriteOnce
                    resources:
                      requests:
                        storage: 150Gi
                    storageClassName: foxhunt-backup-scratch-fr-par-2
              name: scratch
        ttlSecondsAfterFinished: 259200
    schedule: 30 2 * * *
    successfulJobsHistoryLimit: 0
    timeZone: Etc/UTC
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-claim-notebooks
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Backup$kubernetes:core/v1:Secret::foxhunt/backup
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup-claim-notebooks
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels:
          app.kubernetes.io/name: backup
          foxhunt.io/backup: backup-claim-notebooks
      spec:
        activeDeadlineSeconds: 21600
        backoffLimit: 2
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              containerName: restic
              operator: In
              values:
              - 3
              - 4
        template:
          metadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
            labels:
              app.kubernetes.io/name: backup
              app.kubernetes.io/part-of: foxhunt
              foxhunt.io/takes-turns: 'true'
          spec:
            affinity:
              podAffinity:
                requiredDuringSchedulingIgnoredDuringExecution:
                - labelSelector:
                    matchLabels:
                      app: notebook
                  topologyKey: kubernetes.io/hostname
            automountServiceAccountToken: false
            containers:
            - args:
              - claim/notebooks
              command:
              - /bin/sh
              - -c
              - sha256:a28d67bf2b044717
              - backup
              env:
              - name: HOME
                value: /home
              - name: TOOLS
                value: /tools
              - name: DATA
                value: /data
              - name: BACKUP_ENDPOINT
                value: https://s3.pl-waw.scw.cloud
              - name: BACKUP_BUCKET
                value: hunting-backup
              - name: BACKUP_FOLDER
                value: prod/restic
              - name: AWS_DEFAULT_REGION
                value: pl-waw
              - name: LOCK_WAIT_SECONDS
                value: "2400"
              - name: RESTIC_PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: backup
              - name: AWS_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: backup
              - name: AWS_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: backup
              image: registry.example.org/mirror/restic:1
              name: restic
              resources:
                limits:
                  memory: 4Gi
                requests:
                  cpu: 250m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                  - DAC_OVERRIDE
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /home
                name: home
              - mountPath: /tools
                name: tools
              - mountPath: /data
                name: data
                readOnly: true
            enableServiceLinks: false
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            initContainers:
            - command:
              - /bin/sh
              - -c
              - cp "$(command -v rclone)" "$TOOLS"
              env:
              - name: TOOLS
                value: /tools
              image: registry.example.org/mirror/rclone:1
              name: rclone
              resources:
                requests:
                  cpu: 100m
                  memory: 64Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /tools
                name: tools
            nodeSelector:
              k8s.scaleway.com/pool-name: platform
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              runAsUser: 0
              seccompProfile:
                type: RuntimeDefault
            volumes:
            - emptyDir: {}
              name: home
            - emptyDir: {}
              name: tools
            - name: data
              persistentVolumeClaim:
                claimName: notebooks
        ttlSecondsAfterFinished: 259200
    schedule: 30 2 * * *
    successfulJobsHistoryLimit: 0
    timeZone: Etc/UTC
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-claim-training-data-pvc
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Backup$kubernetes:core/v1:Secret::foxhunt/backup
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup-claim-training-data-pvc
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels:
          app.kubernetes.io/name: backup
          foxhunt.io/backup: backup-claim-training-data-pvc
      spec:
        activeDeadlineSeconds: 21600
        backoffLimit: 2
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              containerName: restic
              operator: In
              values:
              - 3
              - 4
        template:
          metadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
            labels:
              app.kubernetes.io/name: backup
              app.kubernetes.io/part-of: foxhunt
              foxhunt.io/takes-turns: 'true'
          spec:
            automountServiceAccountToken: false
            containers:
            - args:
              - claim/training-data-pvc
              command:
              - /bin/sh
              - -c
              - sha256:a28d67bf2b044717
              - backup
              env:
              - name: HOME
                value: /home
              - name: TOOLS
                value: /tools
              - name: DATA
                value: /data
              - name: BACKUP_ENDPOINT
                value: https://s3.pl-waw.scw.cloud
              - name: BACKUP_BUCKET
                value: hunting-backup
              - name: BACKUP_FOLDER
                value: prod/restic
              - name: AWS_DEFAULT_REGION
                value: pl-waw
              - name: LOCK_WAIT_SECONDS
                value: "2400"
              - name: RESTIC_PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: backup
              - name: AWS_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: backup
              - name: AWS_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: backup
              image: registry.example.org/mirror/restic:1
              name: restic
              resources:
                limits:
                  memory: 4Gi
                requests:
                  cpu: 250m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                  - DAC_OVERRIDE
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /home
                name: home
              - mountPath: /tools
                name: tools
              - mountPath: /data
                name: data
                readOnly: true
            enableServiceLinks: false
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            initContainers:
            - command:
              - /bin/sh
              - -c
              - cp "$(command -v rclone)" "$TOOLS"
              env:
              - name: TOOLS
                value: /tools
              image: registry.example.org/mirror/rclone:1
              name: rclone
              resources:
                requests:
                  cpu: 100m
                  memory: 64Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /tools
                name: tools
            nodeSelector:
              k8s.scaleway.com/pool-name: gitlab
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              runAsUser: 0
              seccompProfile:
                type: RuntimeDefault
            tolerations:
            - effect: NoExecute
              key: gitlab
              operator: Exists
            volumes:
            - emptyDir: {}
              name: home
            - emptyDir: {}
              name: tools
            - name: data
              persistentVolumeClaim:
                claimName: training-data-pvc
        ttlSecondsAfterFinished: 259200
    schedule: 30 2 * * *
    successfulJobsHistoryLimit: 0
    timeZone: Etc/UTC
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-drill
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Backup$kubernetes:core/v1:Secret::foxhunt/backup
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup-drill
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    failedJobsHistoryLimit: 1
    jobTemplate:
      metadata:
        labels:
          app.kubernetes.io/name: backup
          foxhunt.io/backup: backup-drill
      spec:
        activeDeadlineSeconds: 21600
        backoffLimit: 2
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              containerName: restic
              operator: In
              values:
              - 3
              - 4
        template:
          metadata:
            annotations:
              cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
            labels:
              app.kubernetes.io/name: backup
              app.kubernetes.io/part-of: foxhunt
          spec:
            automountServiceAccountToken: false
            containers:
            - args:
              - bucket/argo-logs
              - bucket/foxhunt-binaries
              - bucket/foxhunt-models
              - bucket/foxhunt-training-artifacts
              - bucket/foxhunt-training-data
              - bucket/foxhunt-training-results
              - claim/notebooks
              - claim/training-data-pvc
              command:
              - /bin/sh
              - -c
              - sha256:7f17e988ac5e0433
              - backup
              env:
              - name: HOME
                value: /home
              - name: TOOLS
                value: /tools
              - name: SCRATCH
                value: /scratch
              - name: KEEP_DAILY
                value: "3"
              - name: KEEP_WEEKLY
                value: "2"
              - name: KEEP_MONTHLY
                value: "1"
              - name: BACKUP_ENDPOINT
                value: https://s3.pl-waw.scw.cloud
              - name: BACKUP_BUCKET
                value: hunting-backup
              - name: BACKUP_FOLDER
                value: prod/restic
              - name: AWS_DEFAULT_REGION
                value: pl-waw
              - name: LOCK_WAIT_SECONDS
                value: "2400"
              - name: RESTIC_PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: password
                    name: backup
              - name: AWS_ACCESS_KEY_ID
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: backup
              - name: AWS_SECRET_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: backup
              image: registry.example.org/mirror/restic:1
              name: restic
              resources:
                limits:
                  memory: 4Gi
                requests:
                  cpu: 250m
                  memory: 512Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  add:
                  - CHOWN
                  - DAC_OVERRIDE
                  - FOWNER
                  - FSETID
                  - MKNOD
                  - SETFCAP
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /home
                name: home
              - mountPath: /tools
                name: tools
              - mountPath: /scratch
                name: scratch
            enableServiceLinks: false
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            initContainers:
            - command:
              - /bin/sh
              - -c
              - cp "$(command -v rclone)" "$TOOLS"
              env:
              - name: TOOLS
                value: /tools
              image: registry.example.org/mirror/rclone:1
              name: rclone
              resources:
                requests:
                  cpu: 100m
                  memory: 64Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /tools
                name: tools
            nodeSelector:
              k8s.scaleway.com/pool-name: gitlab
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              runAsUser: 0
              seccompProfile:
                type: RuntimeDefault
            tolerations:
            - effect: NoExecute
              key: gitlab
              operator: Exists
            volumes:
            - emptyDir: {}
              name: home
            - emptyDir: {}
              name: tools
            - ephemeral:
                volumeClaimTemplate:
                  metadata:
                    labels:
                      foxhunt.io/content: cache
                  spec:
                    accessModes:
                    - ReadWriteOnce
                    resources:
                      requests:
                        storage: 500Gi
                    storageClassName: foxhunt-backup-scratch-fr-par-2
              name: scratch
        ttlSecondsAfterFinished: 259200
    schedule: 0 9 * * 6
    successfulJobsHistoryLimit: 0
    timeZone: Etc/UTC
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:batch/v1:Job::foxhunt/backup-init
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  replaceOnChanges:
  - spec.podFailurePolicy
dependencies:
- foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-buckets
- foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-claim-notebooks
- foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-claim-training-data-pvc
- foxhunt:index:Backup$kubernetes:batch/v1:CronJob::foxhunt/backup-drill
inputs:
  apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      pulumi.com/replaceUnready: 'true'
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup-init-4e055908
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 540
    backoffLimit: 2
    podFailurePolicy:
      rules:
      - action: FailJob
        onExitCodes:
          containerName: restic
          operator: In
          values:
          - 3
          - 4
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
          foxhunt.io/password-fingerprint: '[secret]'
        labels:
          app.kubernetes.io/name: backup
          app.kubernetes.io/part-of: foxhunt
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - /bin/sh
          - -c
          - sha256:2e8ed7e04b0dfa1f
          - backup
          env:
          - name: HOME
            value: /home
          - name: TOOLS
            value: /tools
          - name: BACKUP_ENDPOINT
            value: https://s3.pl-waw.scw.cloud
          - name: BACKUP_BUCKET
            value: hunting-backup
          - name: BACKUP_FOLDER
            value: prod/restic
          - name: AWS_DEFAULT_REGION
            value: pl-waw
          - name: LOCK_WAIT_SECONDS
            value: "2400"
          - name: RESTIC_PASSWORD
            valueFrom:
              secretKeyRef:
                key: password
                name: backup
          - name: AWS_ACCESS_KEY_ID
            valueFrom:
              secretKeyRef:
                key: access-key
                name: backup
          - name: AWS_SECRET_ACCESS_KEY
            valueFrom:
              secretKeyRef:
                key: secret-key
                name: backup
          image: registry.example.org/mirror/restic:1
          name: restic
          resources:
            limits:
              memory: 4Gi
            requests:
              cpu: 250m
              memory: 512Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /home
            name: home
          - mountPath: /tools
            name: tools
        enableServiceLinks: false
        imagePullSecrets:
        - name: mirror
        - name: own-registry
        initContainers:
        - command:
          - /bin/sh
          - -c
          - cp "$(command -v rclone)" "$TOOLS"
          env:
          - name: TOOLS
            value: /tools
          image: registry.example.org/mirror/rclone:1
          name: rclone
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /tools
            name: tools
        nodeSelector:
          k8s.scaleway.com/pool-name: gitlab
          topology.kubernetes.io/zone: fr-par-2
        restartPolicy: Never
        securityContext:
          fsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
          seccompProfile:
            type: RuntimeDefault
        tolerations:
        - effect: NoExecute
          key: gitlab
          operator: Exists
        volumes:
        - emptyDir: {}
          name: home
        - emptyDir: {}
          name: tools
secrets:
  spec.template.metadata.annotations.foxhunt.io/password-fingerprint: e2fc67244ad713b7d4676d1459c265e0e84af656
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:core/v1:Secret::foxhunt/backup
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies:
- foxhunt:index:Backup$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-backup-scratch-fr-par-2
- foxhunt:index:Backup$scaleway:iam/apiKey:ApiKey::backup
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: backup
      app.kubernetes.io/part-of: foxhunt
    name: backup
    namespace: foxhunt
  stringData:
    access-key: '[secret]'
    password: '[secret]'
    secret-key: '[secret]'
  type: Opaque
secrets:
  stringData.access-key: '[known after up]'
  stringData.password: stand-in-for-backupPassword
  stringData.secret-key: '[known after up]'
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-backup-scratch-fr-par-2
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  replaceOnChanges:
  - reclaimPolicy
  - volumeBindingMode
dependencies: []
inputs:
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
    name: foxhunt-backup-scratch-fr-par-2
  parameters:
    type: b_ssd
  provisioner: csi.scaleway.com
  reclaimPolicy: Delete
  volumeBindingMode: WaitForFirstConsumer
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$scaleway:iam/apiKey:ApiKey::backup
options:
  additionalSecretOutputs:
  - secretKey
  aliases:
  - spec:
      type: scaleway:index/iamApiKey:IamApiKey
      parentUrn: ''
dependencies:
- foxhunt:index:Backup$scaleway:iam/application:Application::backup
- foxhunt:index:Backup$scaleway:iam/policy:Policy::backup
- foxhunt:index:Backup$scaleway:object/bucketPolicy:BucketPolicy::backup
inputs:
  applicationId: '[known after up]'
  defaultProjectId: 77777777-7777-7777-7777-777777777777
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$scaleway:iam/application:Application::backup
options:
  aliases:
  - spec:
      type: scaleway:index/iamApplication:IamApplication
      parentUrn: ''
dependencies: []
inputs:
  description: The backup Jobs that write to hunting-backup
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$scaleway:iam/policy:Policy::backup
options:
  aliases:
  - spec:
      type: scaleway:index/iamPolicy:IamPolicy
      parentUrn: ''
dependencies:
- foxhunt:index:Backup$scaleway:iam/application:Application::backup
inputs:
  applicationId: '[known after up]'
  rules:
  - permissionSetNames:
    - ObjectStorageBucketsRead
    - ObjectStorageObjectsRead
    - ObjectStorageObjectsWrite
    - ObjectStorageObjectsDelete
    projectIds:
    - 77777777-7777-7777-7777-777777777777
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$scaleway:object/bucket:Bucket::backup
options:
  importId: pl-waw/hunting-backup@77777777-7777-7777-7777-777777777777
  aliases:
  - spec:
      type: scaleway:index/objectBucket:ObjectBucket
      parentUrn: ''
  retainOnDelete: true
dependencies: []
inputs:
  lifecycleRules:
  - abortIncompleteMultipartUploadDays: 7
    enabled: true
    id: expire-old-versions
    noncurrentVersionExpiration:
      noncurrentDays: 60
  name: hunting-backup
  projectId: 77777777-7777-7777-7777-777777777777
  region: pl-waw
  versioning:
    enabled: true
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$scaleway:object/bucketPolicy:BucketPolicy::backup
options:
  aliases:
  - spec:
      type: scaleway:index/objectBucketPolicy:ObjectBucketPolicy
      parentUrn: ''
dependencies:
- foxhunt:index:Backup$scaleway:iam/application:Application::backup
- foxhunt:index:Backup$scaleway:object/bucket:Bucket::backup
inputs:
  bucket: hunting-backup
  policy: '[known after up]'
  projectId: 77777777-7777-7777-7777-777777777777
  region: pl-waw
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup::backup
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
- foxhunt:index:Minio$kubernetes:apps/v1:Deployment::foxhunt/minio
- foxhunt:index:Minio$kubernetes:batch/v1:CronJob::foxhunt/minio-backup
- foxhunt:index:Minio$kubernetes:batch/v1:Job::foxhunt/minio-init-buckets
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
- foxhunt:index:Minio$kubernetes:core/v1:Service::foxhunt/minio
- foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
inputs: {}
