---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:apps/v1:Deployment::foxhunt/minio
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
- foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
inputs:
  apiVersion: apps/v1
  kind: Deployment
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio
    namespace: foxhunt
  spec:
    replicas: 1
    selector:
      matchLabels:
        app.kubernetes.io/name: minio
    strategy:
      type: Recreate
    template:
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
          foxhunt.io/password-fingerprint: '[secret]'
          foxhunt.io/root-user: admin
          prometheus.io/path: /minio/v2/metrics/cluster
          prometheus.io/port: "9000"
          prometheus.io/scrape: 'true'
        labels:
          app.kubernetes.io/name: minio
          app.kubernetes.io/part-of: foxhunt
      spec:
        automountServiceAccountToken: false
        containers:
        - args:
          - server
          - /data
          - --console-address
          - 127.0.0.1:9001
          env:
          - name: HOME
            value: /tmp
          - name: MINIO_ROOT_USER
            valueFrom:
              secretKeyRef:
                key: root-user
                name: minio-credentials
          - name: MINIO_ROOT_PASSWORD
            valueFrom:
              secretKeyRef:
                key: root-password
                name: minio-credentials
          - name: MINIO_PROMETHEUS_AUTH_TYPE
            value: public
          image: registry.example.org/mirror/silo:1
          livenessProbe:
            failureThreshold: 5
            httpGet:
              path: /minio/health/live
              port: 9000
            periodSeconds: 15
            timeoutSeconds: 5
          name: minio
          ports:
          - containerPort: 9000
            name: api
          readinessProbe:
            httpGet:
              path: /minio/health/cluster
              port: 9000
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            limits:
              memory: 2Gi
            requests:
              cpu: "1"
              memory: 2Gi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          startupProbe:
            failureThreshold: 120
            httpGet:
              path: /minio/health/cluster
              port: 9000
            periodSeconds: 5
            timeoutSeconds: 5
          volumeMounts:
          - mountPath: /data
            name: data
          - mountPath: /tmp
            name: home
        - command:
          - /bin/sh
          - -c
          - |
            #!/bin/sh
            # Runs the bucket Job's script beside the server, which may have started on a new disk. Buckets and keys live there.
            # It never exits by itself: a container that did would take the pod, and so MinIO, out of the Service.
            trap 'exit 0' TERM

            until sh -c "$SETUP"; do
              sleep 10 &
              wait $!
            done
            echo "The buckets and keys are in place."
            while true; do
              sleep 86400 &
              wait $!
            done
          env:
          - name: HOME
            value: /tmp
          - name: MINIO_ROOT_USER
            valueFrom:
              secretKeyRef:
                key: root-user
                name: minio-credentials
          - name: MINIO_ROOT_PASSWORD
            valueFrom:
              secretKeyRef:
                key: root-password
                name: minio-credentials
          - name: MINIO_URL
            value: http://localhost:9000
          - name: MINIO_WAIT_SECONDS
            value: "120"
          - name: MC_CONFIG_DIR
            value: /tmp/mc
          envFrom:
          - secretRef:
              name: minio-setup
          image: registry.example.org/mirror/silo:1
          name: buckets
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /tmp
            name: home
        enableServiceLinks: false
        imagePullSecrets:
        - name: mirror
        - name: own-registry
        initContainers:
        - command:
          - /bin/sh
          - -c
          - |
            #!/bin/sh
            # Hands a volume that root wrote to the server's user: own-volume.sh DIRECTORY UID
            #
            # fsGroup is not enough, since MinIO can read only files that it owns. On a half-changed volume it reports healthy and
            # lists buckets as empty, so the top directory changes last: its owner marks the work as done.
            set -eu
            volume=$1
            owner=$2

            if [ "$(stat -c %u "$volume")" = "$owner" ]; then
              exit 0
            fi
            echo "Changing the owner of $volume to $owner. If this is interrupted, the next start resumes it."
            for entry in "$volume"/* "$volume"/.[!.]* "$volume"/..?*; do
              if [ -e "$entry" ] || [ -L "$entry" ]; then
                chown -R -h "$owner:$owner" "$entry"
              fi
            done
            sync
            chown "$owner:$owner" "$volume"
          - own-volume
          - /data
          - "1000"
          image: registry.example.org/mirror/silo:1
          name: own-volume
          resources:
            requests:
              cpu: 100m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
              - CHOWN
              - DAC_OVERRIDE
              drop:
              - ALL
            readOnlyRootFilesystem: true
            runAsNonRoot: false
            runAsUser: 0
          volumeMounts:
          - mountPath: /data
            name: data
        nodeSelector:
          k8s.scaleway.com/pool-name: platform
          topology.kubernetes.io/zone: fr-par-2
        securityContext:
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - emptyDir: {}
          name: home
        - name: data
          persistentVolumeClaim:
            claimName: objects
secrets:
  spec.template.metadata.annotations.foxhunt.io/password-fingerprint: ca573d1dec936e07e5eaf7c53a443751d9249f25
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:batch/v1:CronJob::foxhunt/minio-backup
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
- foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: minio-backup
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    jobTemplate:
      spec:
        activeDeadlineSeconds: 43200
        backoffLimit: 3
        podFailurePolicy:
          rules:
          - action: FailJob
            onExitCodes:
              operator: In
              values:
              - 3
        template:
          metadata:
            labels:
              app.kubernetes.io/name: minio-backup
              app.kubernetes.io/part-of: foxhunt
          spec:
            automountServiceAccountToken: false
            containers:
            - command:
              - /bin/sh
              - -c
              - |
                #!/bin/sh
                # Copies the buckets named in the arguments to BACKUP_BUCKET. Deletions are not copied.
                # The start of each script that uses mc.
                set -eu

                # connect ALIAS URL ACCESS_KEY SECRET_KEY
                # Keys go through stdin: as arguments they show in the process list, and one that starts with a hyphen is a flag.
                connect() {
                  printf '%s\n%s\n' "$3" "$4" | mc alias set --api s3v4 "$1" "$2" >/dev/null
                }

                # Exit status 3 ends the Job at once, since no retry can fix a wrong password.
                connect_as_root() {
                  connect store "$MINIO_URL" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD"
                  if ! timeout "$MINIO_WAIT_SECONDS" mc ready store >/dev/null; then
                    echo "MinIO at $MINIO_URL was not ready within $MINIO_WAIT_SECONDS seconds." >&2
                    exit 1
                  fi
                  if ! refusal=$(mc ls --json store); then
                    echo "$refusal" >&2
                    case $refusal in
                    *SignatureDoesNotMatch* | *InvalidAccessKeyId*)
                      echo "MinIO refused the root user or password in the Secret minio-credentials." >&2
                      exit 3
                      ;;
                    esac
                    exit 1
                  fi
                }

                connect_as_root
                connect backup "$BACKUP_URL" "$BACKUP_ACCESS_KEY" "$BACKUP_SECRET_KEY"

                # `mc mirror` can exit 0 after an error, so the target is probed first and the output is read.
                date -u | mc pipe "backup/$BACKUP_BUCKET/last-attempt" >/dev/null
                status=0
                for bucket in "$@"; do
                  report=$(mc mirror --json --overwrite "store/$bucket" "backup/$BACKUP_BUCKET/$bucket" 2>&1) || report="$report"'"status":"error"'
                  case $report in
                  *'"status":"error"'*)
                    printf '%s was not copied whole:\n%s\n' "$bucket" "$report" >&2
                    status=1
                    ;;
                  *) echo "Copied $bucket." ;;
                  esac
                done
                exit "$status"
              - backup
              - foxhunt-models
              env:
              - name: HOME
                value: /tmp
              - name: MINIO_ROOT_USER
                valueFrom:
                  secretKeyRef:
                    key: root-user
                    name: minio-credentials
              - name: MINIO_ROOT_PASSWORD
                valueFrom:
                  secretKeyRef:
                    key: root-password
                    name: minio-credentials
              - name: MINIO_URL
                value: http://minio.foxhunt.svc.cluster.local:9000
              - name: MINIO_WAIT_SECONDS
                value: "120"
              - name: MC_CONFIG_DIR
                value: /tmp/mc
              - name: BACKUP_URL
                value: https://s3.example.org
              - name: BACKUP_BUCKET
                value: second-copy
              - name: BACKUP_ACCESS_KEY
                valueFrom:
                  secretKeyRef:
                    key: access-key
                    name: backup-key
              - name: BACKUP_SECRET_KEY
                valueFrom:
                  secretKeyRef:
                    key: secret-key
                    name: backup-key
              image: registry.example.org/mirror/silo:1
              name: mc
              resources:
                limits:
                  memory: 1Gi
                requests:
                  cpu: 100m
                  memory: 256Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              volumeMounts:
              - mountPath: /tmp
                name: home
            enableServiceLinks: false
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            nodeSelector:
              k8s.scaleway.com/pool-name: platform
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              runAsGroup: 1000
              runAsNonRoot: true
              runAsUser: 1000
              seccompProfile:
                type: RuntimeDefault
            volumes:
            - emptyDir: {}
              name: home
    schedule: 0 4 * * 1
    timeZone: Etc/UTC
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:batch/v1:Job::foxhunt/minio-init-buckets
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  replaceOnChanges:
  - spec.podFailurePolicy
dependencies:
- foxhunt:index:Minio$kubernetes:apps/v1:Deployment::foxhunt/minio
- foxhunt:index:Minio$kubernetes:batch/v1:CronJob::foxhunt/minio-backup
- foxhunt:index:Minio$kubernetes:core/v1:Service::foxhunt/minio
inputs:
  apiVersion: batch/v1
  kind: Job
  metadata:
    annotations:
      foxhunt.io/days-kept: '{"argo-logs": {}, "foxhunt-binaries": {}, "foxhunt-models": {"old versions": 90}, "foxhunt-sccache":
        {}, "foxhunt-training-artifacts": {}, "foxhunt-training-data": {}, "foxhunt-training-results": {}, "scratch": {"objects":
        3}}'
      pulumi.com/replaceUnready: 'true'
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-init-buckets-7e3bc4ed
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 540
    backoffLimit: 3
    podFailurePolicy:
      rules:
      - action: FailJob
        onExitCodes:
          operator: In
          values:
          - 3
    template:
      metadata:
        annotations:
          foxhunt.io/password-fingerprint: '[secret]'
        labels:
          app.kubernetes.io/name: minio-init
          app.kubernetes.io/part-of: foxhunt
      spec:
        automountServiceAccountToken: false
        containers:
        - command:
          - /bin/sh
          - -c
          - |-
            #!/bin/sh
            # The steps of the bucket Job. The stack appends one call for each. All can be repeated, and none deletes a bucket.
            # The start of each script that uses mc.
            set -eu

            # connect ALIAS URL ACCESS_KEY SECRET_KEY
            # Keys go through stdin: as arguments they show in the process list, and one that starts with a hyphen is a flag.
            connect() {
              printf '%s\n%s\n' "$3" "$4" | mc alias set --api s3v4 "$1" "$2" >/dev/null
            }

            # Exit status 3 ends the Job at once, since no retry can fix a wrong password.
            connect_as_root() {
              connect store "$MINIO_URL" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD"
              if ! timeout "$MINIO_WAIT_SECONDS" mc ready store >/dev/null; then
                echo "MinIO at $MINIO_URL was not ready within $MINIO_WAIT_SECONDS seconds." >&2
                exit 1
              fi
              if ! refusal=$(mc ls --json store); then
                echo "$refusal" >&2
                case $refusal in
                *SignatureDoesNotMatch* | *InvalidAccessKeyId*)
                  echo "MinIO refused the root user or password in the Secret minio-credentials." >&2
                  exit 3
                  ;;
                esac
                exit 1
              fi
            }

            bucket() {
              mc mb --ignore-existing "store/$1"
            }

            # versioning BUCKET enable|suspend
            versioning() {
              mc version "$2" "store/$1"
            }

            # expiry BUCKET [RULES]. Importing replaces the rules, where adding would repeat them on each run.
            # With none given only ours are removed: an adopted bucket keeps those that it came with.
            expiry() {
              if [ $# -gt 1 ]; then
                printf '%s' "$2" | mc ilm rule import "store/$1"
                return
              fi
              for rule in expire-objects expire-versions; do
                case $(mc ilm rule export "store/$1" 2>/dev/null) in
                *"\"$rule\""*) mc ilm rule rm --id "$rule" "store/$1" ;;
                esac
              done
            }

            # quota BUCKET [BYTES]
            quota() {
              if [ $# -gt 1 ]; then
                mc quota set "store/$1" --size "$2"
              else
                mc quota clear "store/$1" >/dev/null
              fi
            }

            # user NAME SECRET_KEY POLICY
            user() {
              printf '%s' "$3" >"$MC_CONFIG_DIR/policy.json"
              mc admin policy create store "$1" "$MC_CONFIG_DIR/policy.json"
              printf '%s\n%s\n' "$1" "$2" | mc admin user add store
              mc admin policy attach store "$1" --user "$1"
            }

            connect_as_root

            bucket argo-logs
            expiry argo-logs
            quota argo-logs
            bucket foxhunt-binaries
            expiry foxhunt-binaries
            quota foxhunt-binaries
            bucket foxhunt-models
            versioning foxhunt-models enable
            expiry foxhunt-models '{"Rules": [{"ID": "expire-versions", "Status": "Enabled", "NoncurrentVersionExpiration": {"NoncurrentDays": 90}, "Expiration": {"ExpiredObjectDeleteMarker": true}}]}'
            quota foxhunt-models
            bucket foxhunt-sccache
            expiry foxhunt-sccache
            quota foxhunt-sccache
            bucket foxhunt-training-artifacts
            expiry foxhunt-training-artifacts
            quota foxhunt-training-artifacts
            bucket foxhunt-training-data
            expiry foxhunt-training-data
            quota foxhunt-training-data
            bucket foxhunt-training-results
            expiry foxhunt-training-results
            quota foxhunt-training-results
            bucket scratch
            versioning scratch suspend
            expiry scratch '{"Rules": [{"ID": "expire-objects", "Status": "Enabled", "Expiration": {"Days": 3}}]}'
            quota scratch 5368709120
            user foxhunt-runners "$RUNNERS_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketMultipartUploads"], "Resource": ["arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"], "Resource": ["arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::scratch/*"]}]}'
            user foxhunt-engineers "$ENGINEERS_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
            user foxhunt-backup-reader "$BACKUP_READER_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-binaries", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-data", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-binaries/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-data/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
            user foxhunt-backup-writer "$BACKUP_WRITER_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketMultipartUploads"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-binaries", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-data", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-binaries/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-data/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
          env:
          - name: HOME
            value: /tmp
          - name: MINIO_ROOT_USER
            valueFrom:
              secretKeyRef:
                key: root-user
                name: minio-credentials
          - name: MINIO_ROOT_PASSWORD
            valueFrom:
              secretKeyRef:
                key: root-password
                name: minio-credentials
          - name: MINIO_URL
            value: http://minio.foxhunt.svc.cluster.local:9000
          - name: MINIO_WAIT_SECONDS
            value: "120"
          - name: MC_CONFIG_DIR
            value: /tmp/mc
          - name: RUNNERS_KEY
            valueFrom:
              secretKeyRef:
                key: secretkey
                name: minio-runners
          - name: ENGINEERS_KEY
            valueFrom:
              secretKeyRef:
                key: secret-key
                name: minio-reader
          - name: BACKUP_READER_KEY
            valueFrom:
              secretKeyRef:
                key: secret-key
                name: minio-backup-reader
          - name: BACKUP_WRITER_KEY
            valueFrom:
              secretKeyRef:
                key: secret-key
                name: minio-backup-writer
          image: registry.example.org/mirror/silo:1
          name: mc
          resources:
            limits:
              memory: 1Gi
            requests:
              cpu: 100m
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop:
              - ALL
            readOnlyRootFilesystem: true
          volumeMounts:
          - mountPath: /tmp
            name: home
        enableServiceLinks: false
        imagePullSecrets:
        - name: mirror
        - name: own-registry
        nodeSelector:
          k8s.scaleway.com/pool-name: platform
          topology.kubernetes.io/zone: fr-par-2
        restartPolicy: Never
        securityContext:
          runAsGroup: 1000
          runAsNonRoot: true
          runAsUser: 1000
          seccompProfile:
            type: RuntimeDefault
        volumes:
        - emptyDir: {}
          name: home
secrets:
  spec.template.metadata.annotations.foxhunt.io/password-fingerprint: ca573d1dec936e07e5eaf7c53a443751d9249f25
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-backup-reader
    namespace: foxhunt
  stringData:
    access-key: '[secret]'
    secret-key: '[secret]'
  type: Opaque
secrets:
  stringData.access-key: foxhunt-backup-reader
  stringData.secret-key: f696fc6a4ca82a2e142811c79e5c9a84f81c1501
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-backup-writer
    namespace: foxhunt
  stringData:
    access-key: '[secret]'
    secret-key: '[secret]'
  type: Opaque
secrets:
  stringData.access-key: foxhunt-backup-writer
  stringData.secret-key: e9c39fb87aee6507c5e303da580f1ad6890a1131
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-credentials
    namespace: foxhunt
  stringData:
    access-key: '[secret]'
    root-password: '[secret]'
    root-user: '[secret]'
    secret-key: '[secret]'
  type: Opaque
secrets:
  stringData.access-key: admin
  stringData.root-password: stand-in-for-minioRootPassword
  stringData.root-user: admin
  stringData.secret-key: stand-in-for-minioRootPassword
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-reader
    namespace: foxhunt
  stringData:
    access-key: '[secret]'
    secret-key: '[secret]'
  type: Opaque
secrets:
  stringData.access-key: foxhunt-engineers
  stringData.secret-key: 74edf8649ee45034cd99e35905116fbfe89ce63c
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio-runners
    namespace: foxhunt
  stringData:
    accesskey: '[secret]'
    secretkey: '[secret]'
  type: Opaque
secrets:
  stringData.accesskey: foxhunt-runners
  stringData.secretkey: b38101ccfc765e384c2da3370a74226279120c0f
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  additionalSecretOutputs:
  - data
  - stringData
dependencies: []
inputs:
  apiVersion: v1
  kind: Secret
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: minio-setup
    namespace: foxhunt
  stringData:
    BACKUP_READER_KEY: '[secret]'
    BACKUP_WRITER_KEY: '[secret]'
    ENGINEERS_KEY: '[secret]'
    RUNNERS_KEY: '[secret]'
    SETUP: '[secret]'
  type: Opaque
secrets:
  stringData.BACKUP_READER_KEY: f696fc6a4ca82a2e142811c79e5c9a84f81c1501
  stringData.BACKUP_WRITER_KEY: e9c39fb87aee6507c5e303da580f1ad6890a1131
  stringData.ENGINEERS_KEY: 74edf8649ee45034cd99e35905116fbfe89ce63c
  stringData.RUNNERS_KEY: b38101ccfc765e384c2da3370a74226279120c0f
  stringData.SETUP: |-
    #!/bin/sh
    # The steps of the bucket Job. The stack appends one call for each. All can be repeated, and none deletes a bucket.
    # The start of each script that uses mc.
    set -eu

    # connect ALIAS URL ACCESS_KEY SECRET_KEY
    # Keys go through stdin: as arguments they show in the process list, and one that starts with a hyphen is a flag.
    connect() {
      printf '%s\n%s\n' "$3" "$4" | mc alias set --api s3v4 "$1" "$2" >/dev/null
    }

    # Exit status 3 ends the Job at once, since no retry can fix a wrong password.
    connect_as_root() {
      connect store "$MINIO_URL" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD"
      if ! timeout "$MINIO_WAIT_SECONDS" mc ready store >/dev/null; then
        echo "MinIO at $MINIO_URL was not ready within $MINIO_WAIT_SECONDS seconds." >&2
        exit 1
      fi
      if ! refusal=$(mc ls --json store); then
        echo "$refusal" >&2
        case $refusal in
        *SignatureDoesNotMatch* | *InvalidAccessKeyId*)
          echo "MinIO refused the root user or password in the Secret minio-credentials." >&2
          exit 3
          ;;
        esac
        exit 1
      fi
    }

    bucket() {
      mc mb --ignore-existing "store/$1"
    }

    # versioning BUCKET enable|suspend
    versioning() {
      mc version "$2" "store/$1"
    }

    # expiry BUCKET [RULES]. Importing replaces the rules, where adding would repeat them on each run.
    # With none given only ours are removed: an adopted bucket keeps those that it came with.
    expiry() {
      if [ $# -gt 1 ]; then
        printf '%s' "$2" | mc ilm rule import "store/$1"
        return
      fi
      for rule in expire-objects expire-versions; do
        case $(mc ilm rule export "store/$1" 2>/dev/null) in
        *"\"$rule\""*) mc ilm rule rm --id "$rule" "store/$1" ;;
        esac
      done
    }

    # quota BUCKET [BYTES]
    quota() {
      if [ $# -gt 1 ]; then
        mc quota set "store/$1" --size "$2"
      else
        mc quota clear "store/$1" >/dev/null
      fi
    }

    # user NAME SECRET_KEY POLICY
    user() {
      printf '%s' "$3" >"$MC_CONFIG_DIR/policy.json"
      mc admin policy create store "$1" "$MC_CONFIG_DIR/policy.json"
      printf '%s\n%s\n' "$1" "$2" | mc admin user add store
      mc admin policy attach store "$1" --user "$1"
    }

    connect_as_root

    bucket argo-logs
    expiry argo-logs
    quota argo-logs
    bucket foxhunt-binaries
    expiry foxhunt-binaries
    quota foxhunt-binaries
    bucket foxhunt-models
    versioning foxhunt-models enable
    expiry foxhunt-models '{"Rules": [{"ID": "expire-versions", "Status": "Enabled", "NoncurrentVersionExpiration": {"NoncurrentDays": 90}, "Expiration": {"ExpiredObjectDeleteMarker": true}}]}'
    quota foxhunt-models
    bucket foxhunt-sccache
    expiry foxhunt-sccache
    quota foxhunt-sccache
    bucket foxhunt-training-artifacts
    expiry foxhunt-training-artifacts
    quota foxhunt-training-artifacts
    bucket foxhunt-training-data
    expiry foxhunt-training-data
    quota foxhunt-training-data
    bucket foxhunt-training-results
    expiry foxhunt-training-results
    quota foxhunt-training-results
    bucket scratch
    versioning scratch suspend
    expiry scratch '{"Rules": [{"ID": "expire-objects", "Status": "Enabled", "Expiration": {"Days": 3}}]}'
    quota scratch 5368709120
    user foxhunt-runners "$RUNNERS_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketMultipartUploads"], "Resource": ["arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"], "Resource": ["arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::scratch/*"]}]}'
    user foxhunt-engineers "$ENGINEERS_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
    user foxhunt-backup-reader "$BACKUP_READER_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-binaries", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-data", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-binaries/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-data/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
    user foxhunt-backup-writer "$BACKUP_WRITER_KEY" '{"Version": "2012-10-17", "Statement": [{"Effect": "Deny", "Action": ["s3:DeleteObjectVersion"], "Resource": ["arn:aws:s3:::*"]}, {"Effect": "Allow", "Action": ["s3:GetBucketLocation", "s3:ListBucket", "s3:ListBucketMultipartUploads"], "Resource": ["arn:aws:s3:::argo-logs", "arn:aws:s3:::foxhunt-binaries", "arn:aws:s3:::foxhunt-models", "arn:aws:s3:::foxhunt-sccache", "arn:aws:s3:::foxhunt-training-artifacts", "arn:aws:s3:::foxhunt-training-data", "arn:aws:s3:::foxhunt-training-results", "arn:aws:s3:::scratch"]}, {"Effect": "Allow", "Action": ["s3:GetObject", "s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"], "Resource": ["arn:aws:s3:::argo-logs/*", "arn:aws:s3:::foxhunt-binaries/*", "arn:aws:s3:::foxhunt-models/*", "arn:aws:s3:::foxhunt-sccache/*", "arn:aws:s3:::foxhunt-training-artifacts/*", "arn:aws:s3:::foxhunt-training-data/*", "arn:aws:s3:::foxhunt-training-results/*", "arn:aws:s3:::scratch/*"]}]}'
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:Service::foxhunt/minio
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  importId: foxhunt/minio
  ignoreChanges:
  - spec.clusterIP
  - spec.clusterIPs
dependencies:
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-backup-writer
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-credentials
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-reader
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-runners
- foxhunt:index:Minio$kubernetes:core/v1:Secret::foxhunt/minio-setup
- foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
inputs:
  apiVersion: v1
  kind: Service
  metadata:
    annotations:
      pulumi.com/patchForce: 'true'
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio
    namespace: foxhunt
  spec:
    ports:
    - name: api
      port: 9000
      targetPort: 9000
    selector:
      app.kubernetes.io/name: minio
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:networking.k8s.io/v1:NetworkPolicy::foxhunt/minio
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: networking.k8s.io/v1
  kind: NetworkPolicy
  metadata:
    labels:
      app.kubernetes.io/name: minio
      app.kubernetes.io/part-of: foxhunt
    name: minio
    namespace: foxhunt
  spec:
    ingress:
    - from:
      - podSelector:
          matchExpressions:
          - key: workflows.argoproj.io/workflow
            operator: Exists
      - podSelector:
          matchLabels:
            app.kubernetes.io/part-of: foxhunt
      - podSelector:
          matchLabels:
            app.kubernetes.io/part-of: foxhunt-ci
      - podSelector:
          matchLabels:
            app.kubernetes.io/part-of: argo-workflows
      - podSelector:
          matchLabels:
            app: notebook
      - namespaceSelector:
          matchLabels:
            kubernetes.io/metadata.name: monitoring
        podSelector:
          matchLabels:
            app: prometheus
      ports:
      - port: 9000
        protocol: TCP
    podSelector:
      matchLabels:
        app.kubernetes.io/name: minio
    policyTypes:
    - Ingress
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio::minio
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
- foxhunt:index:Registry$kubernetes:core/v1:Secret::foxhunt/own-registry
- foxhunt:index:Registry$scaleway:iam/apiKey:ApiKey::puller
- foxhunt:index:Registry$scaleway:iam/application:Application::puller
- foxhunt:index:Registry$scaleway:iam/policy:Policy::puller
- foxhunt:index:Registry$scaleway:registry/namespace:Namespace::images
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolume::disk-55555555-5555-5555-5555-555555555555
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/archive
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/cargo-target-cuda
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/cargo-target-cuda-test
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/notebooks
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/objects
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/sccache-main
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/test-data-pvc
- foxhunt:index:Storage$kubernetes:core/v1:PersistentVolumeClaim::foxhunt/training-data-pvc
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-1
- foxhunt:index:Storage$kubernetes:storage.k8s.io/v1:StorageClass::foxhunt-bssd-fr-par-2
- foxhunt:index:TeamSecrets$kubernetes:core/v1:Secret::foxhunt/mirror
- foxhunt:index:TeamSecrets$kubernetes:core/v1:Secret::foxhunt/wandb
inputs: {}
