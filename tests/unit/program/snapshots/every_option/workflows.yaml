---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  aliases:
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Chart$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Namespace$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:argoproj.io/v1alpha1:ClusterWorkflowTemplate::tidy
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: ClusterWorkflowTemplate
  metadata:
    name: tidy
  spec:
    entrypoint: tidy
    templates:
    - container:
        command:
        - ls
        image: busybox:1.37
        volumeMounts:
        - mountPath: /data
          name: data
      name: tidy
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      synchronization:
        mutexes:
        - name: claim-test-data-pvc
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: test-data-pvc
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:CronWorkflow::foxhunt/nccl-test-scheduled
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: CronWorkflow
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: nccl-test-scheduled
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    schedules:
    - 0 6 * * 1
    suspend: false
    timezone: Etc/UTC
    workflowSpec:
      workflowTemplateRef:
        name: nccl-test
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/ensure-binary
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/parameter-patterns: '{"commit-ref": "[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*", "features": "([A-Za-z0-9_][A-Za-z0-9_/,.+-]*)?"}'
      workflows.argoproj.io/description: Builds the training binary of a commit, unless it is kept already.
    labels:
      app.kubernetes.io/name: ensure-binary
      app.kubernetes.io/part-of: foxhunt
    name: ensure-binary
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 21600
    archiveLogs: true
    arguments:
      parameters:
      - description: A branch, tag or commit, such as main, v1.2 or 737c2c1.
        name: commit-ref
        value: HEAD
      - description: 'The GPU pool: ci-training-l40s, ci-training.'
        enum:
        - ci-training-l40s
        - ci-training
        name: gpu-pool
        value: ci-training-l40s
      - description: Cargo features, separated by commas.
        name: features
        value: ''
    entrypoint: ensure-binary
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: ensure-binary
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - name: ensure-binary
      steps:
      - - name: resolve
          template: resolve
      - - arguments:
            parameters:
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: look-up
          template: look-up
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: compile
          template: compile
          when: '{{steps.look-up.outputs.parameters.kept}} != true'
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:b41d57bb74f1399d
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: COMMIT_REF
          value: '{{workflow.parameters.commit-ref}}'
        - name: FEATURES
          value: '{{workflow.parameters.features}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: PARAMETER_RULES
          value: "COMMIT_REF\tcommit-ref\t[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*\tA branch, tag or commit, such as main, v1.2
            or 737c2c1.\nGPU_POOL\tgpu-pool\tci-training-l40s|ci-training\tThe GPU pool: ci-training-l40s, ci-training.\nFEATURES\tfeatures\t([A-Za-z0-9_][A-Za-z0-9_/,.+-]*)?\tCargo
            features, separated by commas."
        - name: POOL_CAPABILITIES
          value: ci-training-l40s=89 ci-training=89
        - name: RECIPE
          value: 24f6f32e187825c012ff225ca8b6887992898b2c8dd3abe9c9b19ecbc74594a1
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /out
          name: out
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: resolve
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - globalName: commit
          name: commit
          valueFrom:
            default: unresolved
            path: /out/commit
        - name: short-commit
          valueFrom:
            default: unresolved
            path: /out/short-commit
        - name: compute-cap
          valueFrom:
            default: unresolved
            path: /out/compute-cap
        - name: bundle-key
          valueFrom:
            default: unresolved
            path: /out/bundle-key
        - globalName: binary
          name: binary
          valueFrom:
            default: unresolved
            path: /out/binary
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:216448b977fb522a
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: BUNDLE_KEY
          value: '{{inputs.parameters.bundle-key}}'
        - name: OUT
          value: /out
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      inputs:
        parameters:
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: look-up
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - name: kept
          valueFrom:
            default: 'false'
            path: /out/kept
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 1800
      container:
        args:
        - sha256:d3f729cf6b50babe
        command:
        - bash
        - -c
        env:
        - name: BUILD_COMMAND
          value: |-
            cargo
            build
            --release
        - name: CARGO_HOME
          value: /cargo-target/cargo-home
        - name: CARGO_TARGET_DIR
          value: /cargo-target
        - name: CARGO_TERM_COLOR
          value: always
        - name: CUDA_COMPUTE_CAP
          value: '{{inputs.parameters.compute-cap}}'
        - name: EXAMPLE
          value: train
        - name: FEATURES
          value: '{{workflow.parameters.features}}'
        - name: HOOK
          value: ''
        - name: KEEP
          value: .ptx_cache
        - name: LD_LIBRARY_PATH
          value: /usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: RUSTFLAGS
          value: -Copt-level=2
        - name: SOURCE_DIR
          value: /workspace/src
        - name: SQLX_OFFLINE
          value: 'true'
        - name: TEST_COMMAND
          value: ''
        image: registry.example.org/builder:1
        resources:
          requests:
            cpu: "6"
            memory: 16Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /workspace
          name: workspace
        - mountPath: /cargo-target
          name: cargo-target
        - mountPath: /out
          name: out
      initContainers:
      - args:
        - sha256:b0b26e16bede75bd
        command:
        - sh
        - -c
        env:
        - name: COMMIT
          value: '{{inputs.parameters.commit}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        - name: SOURCE_DIR
          value: /workspace/src
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        name: checkout
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /workspace
          name: workspace
      inputs:
        parameters:
        - name: commit
        - name: compute-cap
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: compile
      nodeSelector:
        k8s.scaleway.com/pool-name: ci-compile
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: bundle
          optional: true
          path: /out/bundle.tar.gz
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: bundle-checksum
          optional: true
          path: /out/bundle.sha256
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}.sha256'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      synchronization:
        mutexes:
        - name: claim-cargo-target-cuda
      tolerations:
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: workspace
      - name: cargo-target
        persistentVolumeClaim:
          claimName: cargo-target-cuda
      - emptyDir: {}
        name: out
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
    - name: build
      outputs:
        artifacts:
        - from: '{{steps.keep.outputs.artifacts.binary}}'
          name: binary
        parameters:
        - name: commit
          valueFrom:
            parameter: '{{steps.resolve.outputs.parameters.commit}}'
        - name: short-commit
          valueFrom:
            parameter: '{{steps.resolve.outputs.parameters.short-commit}}'
      steps:
      - - name: resolve
          template: resolve
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: short-commit
              value: '{{steps.resolve.outputs.parameters.short-commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: keep
          template: keep
    - inputs:
        artifacts:
        - name: binary
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        parameters:
        - name: commit
        - name: short-commit
        - name: compute-cap
        - name: bundle-key
      name: keep
      outputs:
        artifacts:
        - from: '{{inputs.artifacts.binary}}'
          name: binary
      steps:
      - - arguments:
            parameters:
            - name: bundle-key
              value: '{{inputs.parameters.bundle-key}}'
          name: look-up
          template: look-up
      - - arguments:
            parameters:
            - name: commit
              value: '{{inputs.parameters.commit}}'
            - name: compute-cap
              value: '{{inputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{inputs.parameters.bundle-key}}'
          name: compile
          template: compile
          when: '{{steps.look-up.outputs.parameters.kept}} != true'
    - activeDeadlineSeconds: 3600
      container:
        args:
        - |
          # Argo brings the files and stores them. This only refuses to call it a success when there are none.
          set -eu

          fail() {
            printf 'error: %s\n' "$*" >&2
            exit 1
          }

          [ -n "$(ls -A "$RESULTS")" ] || fail "There is nothing to upload: the artifact is empty."
          echo "Storing the results in $ADDRESS."
        command:
        - sh
        - -c
        env:
        - name: ADDRESS
          value: s3://foxhunt-training-results/runs/{{inputs.parameters.commit}}/{{workflow.name}}/{{inputs.parameters.as}}
        - name: RESULTS
          value: /out/results
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      inputs:
        artifacts:
        - name: results
          path: /out/results
        parameters:
        - name: commit
        - default: results
          name: as
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: upload
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: results
          optional: true
          path: /out/results
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: runs/{{inputs.parameters.commit}}/{{workflow.name}}/{{inputs.parameters.as}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - emptyDir: {}
        name: out
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/gds-benchmark
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/env-file-parameters: '["worker-env"]'
      foxhunt.io/parameter-patterns: '{"queries": "[A-Za-z0-9_, ]+", "scale-factor": "[1-9][0-9]{0,5}", "iterations": "[1-9][0-9]?"}'
      workflows.argoproj.io/description: Times TPC-H queries on Presto's GPU workers, with GPUDirect Storage or without.
    labels:
      app.kubernetes.io/name: gds-benchmark
      app.kubernetes.io/part-of: foxhunt
    name: gds-benchmark
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 97200
    archiveLogs: true
    arguments:
      parameters:
      - description: 'The GPU pool: ci-training-l40s, ci-training.'
        enum:
        - ci-training-l40s
        - ci-training
        name: gpu-pool
        value: ci-training-l40s
      - description: true for GPUDirect Storage, false for POSIX.
        enum:
        - 'false'
        - 'true'
        name: gds
        value: 'true'
      - description: true stores an nsys report for each query.
        enum:
        - 'false'
        - 'true'
        name: profile
        value: 'false'
      - description: 'The worker to profile: 0.'
        enum:
        - "0"
        name: nsys-worker-id
        value: "0"
      - description: true stores the coordinator's statistics of each query.
        enum:
        - 'false'
        - 'true'
        name: metrics
        value: 'false'
      - description: all, or names between commas, such as 1,6 or Q1,Q6.
        name: queries
        value: all
      - description: The N of the tables' folder sfN.
        name: scale-factor
        value: "100"
      - description: How often each query is timed, 1 to 99.
        name: iterations
        value: "3"
      - description: 'The workers'' environment: NAME=value lines.'
        name: worker-env
        value: |-
          KVIKIO_NTHREADS=16
          KVIKIO_TASK_SIZE=16777216
    entrypoint: measure
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: gds-benchmark
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - name: measure
      steps:
      - - name: check
          template: check
      - - arguments:
            parameters:
            - name: worker-env
              value: '{{steps.check.outputs.parameters.worker-env}}'
          name: benchmark
          template: benchmark
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:01baf5e197522968
        command:
        - python3
        - -c
        env:
        - name: CLAIM
          value: test-data-pvc
        - name: DATA_DIR
          value: /data
        - name: DIRECTORY
          value: tpch
        - name: GDS
          value: '{{workflow.parameters.gds}}'
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: ITERATIONS
          value: '{{workflow.parameters.iterations}}'
        - name: METRICS
          value: '{{workflow.parameters.metrics}}'
        - name: NSYS_WORKER_ID
          value: '{{workflow.parameters.nsys-worker-id}}'
        - name: OUT
          value: /out
        - name: PARAMETER_RULES
          value: "GPU_POOL\tgpu-pool\tci-training-l40s|ci-training\tThe GPU pool: ci-training-l40s, ci-training.\nGDS\tgds\tfalse|true\ttrue
            for GPUDirect Storage, false for POSIX.\nPROFILE\tprofile\tfalse|true\ttrue stores an nsys report for each query.\nNSYS_WORKER_ID\tnsys-worker-id\t0\tThe
            worker to profile: 0.\nMETRICS\tmetrics\tfalse|true\ttrue stores the coordinator's statistics of each query.\nQUERIES\tqueries\t[A-Za-z0-9_,
            ]+\tall, or names between commas, such as 1,6 or Q1,Q6.\nSCALE_FACTOR\tscale-factor\t[1-9][0-9]{0,5}\tThe N of
            the tables' folder sfN.\nITERATIONS\titerations\t[1-9][0-9]?\tHow often each query is timed, 1 to 99."
        - name: PROFILE
          value: '{{workflow.parameters.profile}}'
        - name: QUERIES
          value: '{{workflow.parameters.queries}}'
        - name: SCALE_FACTOR
          value: '{{workflow.parameters.scale-factor}}'
        - name: SQL_DIR
          value: /sql
        - name: WORKER_ENV
          value: '{{workflow.parameters.worker-env}}'
        image: docker.io/library/python:3.13-alpine3.22@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /sql
          name: sql
          readOnly: true
        - mountPath: /data
          name: data
          readOnly: true
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: check
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - name: worker-env
          valueFrom:
            default: ''
            path: /out/worker-env
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      synchronization:
        mutexes:
        - name: claim-test-data-pvc
      volumes:
      - emptyDir: {}
        name: out
      - configMap:
          name: gds-benchmark-sql
        name: sql
      - name: data
        persistentVolumeClaim:
          claimName: test-data-pvc
    - activeDeadlineSeconds: 10800
      container:
        args:
        - sha256:b6aca7951c09be9f
        command:
        - python3
        - -c
        env:
        - name: CONTROL_DIR
          value: /control
        - name: COORDINATOR_URL
          value: http://127.0.0.1:8080
        - name: DATA_DIR
          value: /data
        - name: DIRECTORY
          value: tpch
        - name: FLUSH_SECONDS
          value: "600"
        - name: GDS
          value: '{{workflow.parameters.gds}}'
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: ITERATIONS
          value: '{{workflow.parameters.iterations}}'
        - name: METRICS
          value: '{{workflow.parameters.metrics}}'
        - name: NSYS_WORKER_ID
          value: '{{workflow.parameters.nsys-worker-id}}'
        - name: OUT
          value: /out
        - name: PROFILE
          value: '{{workflow.parameters.profile}}'
        - name: QUERIES
          value: '{{workflow.parameters.queries}}'
        - name: SCALE_FACTOR
          value: '{{workflow.parameters.scale-factor}}'
        - name: SERVERS
          value: coordinator worker-0
        - name: SQL_DIR
          value: /sql
        - name: START_SECONDS
          value: "600"
        - name: TIMEOUT_SECONDS
          value: "7200"
        - name: WORKER_ENV
          value: '{{inputs.parameters.worker-env}}'
        - name: WORKFLOW
          value: '{{workflow.name}}'
        - name: NODE
          valueFrom:
            fieldRef:
              fieldPath: spec.nodeName
        image: docker.io/library/python:3.13-alpine3.22@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /control
          name: control
        - mountPath: /sql
          name: sql
          readOnly: true
        - mountPath: /data
          name: data
          readOnly: true
      inputs:
        parameters:
        - name: worker-env
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
          workflows.argoproj.io/kill-cmd-main: '["sh", "-c", "kill -%d 1; sleep 120"]'
        labels:
          foxhunt.io/node-wait: limited
      name: benchmark
      nodeSelector:
        k8s.scaleway.com/pool-name: '{{workflow.parameters.gpu-pool}}'
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: results
          optional: true
          path: /out
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: benchmarks/gds-benchmark/{{workflow.name}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      podSpecPatch: '{"terminationGracePeriodSeconds": 300, "containers": [{"name": "wait", "lifecycle": {"preStop": {"sleep":
        {"seconds": 120}}}}]}'
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      sidecars:
      - args:
        - sha256:2ff84858f4aa4361
        command:
        - bash
        - -c
        env:
        - name: COMMAND
          value: |-
            /opt/presto-server/bin/launcher
            run
            --etc-dir={etc}
            --data-dir={state}
        - name: CONFIG_PROPERTIES
          value: |-
            coordinator=true
            discovery-server.enabled=true
            native-execution-enabled=true
            node-scheduler.include-coordinator=false
            optimizer.optimize-hash-generation=false
            presto.version=benchmark
            query-manager.required-workers=1
            query.max-memory=2TB
            regex-library=RE2J
            single-node-execution-enabled=true
            use-alternative-function-signatures=true
        - name: CONTROL_DIR
          value: /control
        - name: COORDINATOR_URL
          value: http://127.0.0.1:8080
        - name: HIVE_PROPERTIES
          value: |-
            connector.name=hive-hadoop2
            hive.file-splittable=false
            hive.metastore=file
            hive.metastore.catalog.dir=file:{state}/metastore
        - name: JVM_CONFIG
          value: sha256:dfe1856dd30f3d68
        - name: OUT
          value: /out
        - name: PORT
          value: "8080"
        - name: SERVER
          value: coordinator
        - name: STATE_DIR
          value: /state
        - name: STOP_SECONDS
          value: "120"
        image: rg.fr-par.scw.cloud/hunting-images/presto-coordinator:cuda12.9-1
        name: coordinator
        resources:
          limits:
            memory: 8Gi
          requests:
            cpu: "1"
            memory: 8Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /control
          name: control
        - mountPath: /state
          name: state
        - mountPath: /data
          name: data
          readOnly: true
      - args:
        - sha256:a2436e58d6bd8fc0
        command:
        - bash
        - -c
        env:
        - name: COMMAND
          value: |-
            presto_server
            --etc-dir={etc}
            --logtostderr=1
        - name: CONFIG_PROPERTIES
          value: |-
            async-data-cache-enabled=false
            coordinator=false
            cudf.enabled=true
            cudf.jit_expression_enabled=false
            cudf.memory_resource=async
            http-server.bind-to-node-internal-address-only-enabled=true
            presto.version=benchmark
            query-memory-gb=51
            query.max-memory-per-node=51GB
            runtime-metrics-collection-enabled=true
            single-node-execution-enabled=true
            system-memory-gb=57
        - name: CONTROL_DIR
          value: /control
        - name: COORDINATOR_URL
          value: http://127.0.0.1:8080
        - name: DATA_DIR
          value: /data
        - name: GDS
          value: '{{workflow.parameters.gds}}'
        - name: HIVE_PROPERTIES
          value: |-
            connector.name=hive-hadoop2
            cudf.hive.use-buffered-input=false
            hive.file-splittable=false
        - name: NSYS_WORKER_ID
          value: '{{workflow.parameters.nsys-worker-id}}'
        - name: NVIDIA_GDS
          value: enabled
        - name: OUT
          value: /out
        - name: PORT
          value: "8090"
        - name: PROFILE
          value: '{{workflow.parameters.profile}}'
        - name: SERVER
          value: worker-0
        - name: STATE_DIR
          value: /state
        - name: STOP_SECONDS
          value: "120"
        - name: WORKER_ENV
          value: '{{inputs.parameters.worker-env}}'
        image: rg.fr-par.scw.cloud/hunting-images/presto-worker:cuda12.9-1
        name: worker-0
        resources:
          limits:
            memory: 64Gi
            nvidia.com/gpu: "1"
          requests:
            cpu: "5"
            memory: 64Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /control
          name: control
        - mountPath: /state
          name: state
        - mountPath: /data
          name: data
          readOnly: true
      synchronization:
        mutexes:
        - name: claim-test-data-pvc
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: out
      - emptyDir: {}
        name: control
      - configMap:
          name: gds-benchmark-sql
        name: sql
      - name: data
        persistentVolumeClaim:
          claimName: test-data-pvc
      - emptyDir: {}
        name: state
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/load-data
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/parameter-patterns: '{"prefix": "([A-Za-z0-9_][A-Za-z0-9_.=-]*(/[A-Za-z0-9_][A-Za-z0-9_.=-]*)*/?)?"}'
      workflows.argoproj.io/description: Copies training data from its bucket to a volume.
    labels:
      app.kubernetes.io/name: load-data
      app.kubernetes.io/part-of: foxhunt
    name: load-data
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 86400
    archiveLogs: true
    arguments:
      parameters:
      - description: 'The volume to fill: training-data-pvc, test-data-pvc.'
        enum:
        - training-data-pvc
        - test-data-pvc
        name: claim
        value: training-data-pvc
      - description: The directory of foxhunt-training-data to copy, to the same path in the volume; empty for the whole bucket.
        name: prefix
        value: ''
    entrypoint: load-data
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: load-data
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - activeDeadlineSeconds: 21600
      container:
        args:
        - sha256:43653d868eee5114
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-training-data
        - name: CLAIM
          value: '{{workflow.parameters.claim}}'
        - name: CLAIMS
          value: training-data-pvc test-data-pvc
        - name: DATA_DIR
          value: /data
        - name: PREFIX
          value: '{{workflow.parameters.prefix}}'
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 500m
            memory: 512Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /data
          name: data
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: load-data
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      synchronization:
        mutexes:
        - name: claim-{{workflow.parameters.claim}}
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: '{{workflow.parameters.claim}}'
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nccl-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/parameter-patterns: '{"image": "[A-Za-z0-9][A-Za-z0-9_.:/@-]*", "gpu-pool": "ci-training-l40s|ci-training",
        "nodes": "[1-9][0-9]{0,5}", "gpus-per-node": "[1-9][0-9]{0,5}", "min-bytes": "[1-9][0-9]{0,11}[KMG]?", "max-bytes":
        "[1-9][0-9]{0,11}[KMG]?", "iterations": "[1-9][0-9]{0,5}", "min-bus-bandwidth": "[0-9]+(\\.[0-9]+)?", "admission-seconds":
        "[1-9][0-9]{0,5}"}'
      foxhunt.io/requires: '[{"api_version": "kubeflow.org/v2beta1", "kind": "MPIJob", "remedy": "Install the MPI operator
        with the setting charts.mpi-operator.recipe: mpi-operator (docs/operate/benchmarks.md), or run on one node with -p
        nodes=1.", "unless": {"nodes": "1"}}, {"api_version": "kueue.x-k8s.io/v1beta2", "kind": "LocalQueue", "remedy": "Install
        Kueue with the setting charts.kueue.recipe: kueue (docs/operate/benchmarks.md), or set benchmarks.nccl.kueue.enabled
        to false.", "unless": {"nodes": "1"}}]'
      workflows.argoproj.io/description: Measures the bandwidth of NCCL's collectives between GPUs.
    labels:
      app.kubernetes.io/name: nccl-test
      app.kubernetes.io/part-of: foxhunt
    name: nccl-test
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 14400
    archiveLogs: true
    arguments:
      parameters:
      - description: An image with sshd, Open MPI and nccl-tests.
        name: image
        value: rg.fr-par.scw.cloud/hunting-images/nccl-tests:cuda12.9-1
      - description: 'The GPU pool: ci-training-l40s, ci-training.'
        name: gpu-pool
        value: ci-training-l40s
      - description: How many nodes. One needs no MPI operator.
        name: nodes
        value: "2"
      - description: How many GPUs of each node.
        name: gpus-per-node
        value: "1"
      - description: The smallest message, in bytes, or with K, M or G for powers of 1024.
        name: min-bytes
        value: 1K
      - description: The largest message, in bytes, or with K, M or G for powers of 1024.
        name: max-bytes
        value: 256M
      - description: How often each size is timed.
        name: iterations
        value: "20"
      - description: The GB/s that each collective must reach with its largest message, such as 0.25; 0 for no floor.
        name: min-bus-bandwidth
        value: "0.5"
      - description: How many seconds to wait in Kueue.
        name: admission-seconds
        value: "3600"
    entrypoint: measure
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    onExit: clean-up
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: nccl-test
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - name: measure
      steps:
      - - name: check
          template: check
      - - name: submit
          template: submit
          when: '''{{workflow.parameters.nodes}}'' != ''1'''
      - - name: follow
          template: follow
          when: '''{{workflow.parameters.nodes}}'' != ''1'''
      - - name: one-node
          template: one-node
          when: '''{{workflow.parameters.nodes}}'' == ''1'''
      - - name: report
          template: report
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:c309c16bb6938037
        command:
        - bash
        - -c
        env:
        - name: ADMISSION_SECONDS
          value: '{{workflow.parameters.admission-seconds}}'
        - name: GPUS_PER_NODE
          value: '{{workflow.parameters.gpus-per-node}}'
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: IMAGE
          value: '{{workflow.parameters.image}}'
        - name: ITERATIONS
          value: '{{workflow.parameters.iterations}}'
        - name: JOB
          value: nccl-{{workflow.uid}}
        - name: MAX_BYTES
          value: '{{workflow.parameters.max-bytes}}'
        - name: MIN_BUS_BANDWIDTH
          value: '{{workflow.parameters.min-bus-bandwidth}}'
        - name: MIN_BYTES
          value: '{{workflow.parameters.min-bytes}}'
        - name: MOST_ADMISSION_SECONDS
          value: "3600"
        - name: NAMESPACE
          value: foxhunt
        - name: NODES
          value: '{{workflow.parameters.nodes}}'
        - name: NO_KUEUE
          value: 'Install Kueue with the setting charts.kueue.recipe: kueue (docs/operate/benchmarks.md), or set benchmarks.nccl.kueue.enabled
            to false.'
        - name: NO_OPERATOR
          value: 'Install the MPI operator with the setting charts.mpi-operator.recipe: mpi-operator (docs/operate/benchmarks.md),
            or run on one node with -p nodes=1.'
        - name: PARAMETER_RULES
          value: "IMAGE\timage\t[A-Za-z0-9][A-Za-z0-9_.:/@-]*\tAn image with sshd, Open MPI and nccl-tests.\nGPU_POOL\tgpu-pool\tci-training-l40s|ci-training\tThe
            GPU pool: ci-training-l40s, ci-training.\nNODES\tnodes\t[1-9][0-9]{0,5}\tHow many nodes. One needs no MPI operator.\nGPUS_PER_NODE\tgpus-per-node\t[1-9][0-9]{0,5}\tHow
            many GPUs of each node.\nMIN_BYTES\tmin-bytes\t[1-9][0-9]{0,11}[KMG]?\tThe smallest message, in bytes, or with
            K, M or G for powers of 1024.\nMAX_BYTES\tmax-bytes\t[1-9][0-9]{0,11}[KMG]?\tThe largest message, in bytes, or
            with K, M or G for powers of 1024.\nITERATIONS\titerations\t[1-9][0-9]{0,5}\tHow often each size is timed.\nMIN_BUS_BANDWIDTH\tmin-bus-bandwidth\t[0-9]+(\\.[0-9]+)?\tThe
            GB/s that each collective must reach with its largest message, such as 0.25; 0 for no floor.\nADMISSION_SECONDS\tadmission-seconds\t[1-9][0-9]{0,5}\tHow
            many seconds to wait in Kueue."
        - name: POOLS
          value: |-
            ci-training-l40s 2 1
            ci-training 1 1
        - name: QUEUE
          value: foxhunt-gpus
        image: docker.io/alpine/k8s:1.36.2@sha256:44ef4942e171939b9c665a4a84beb80e2dcdb9a24330d4651cfdfd2e9deecc47
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: check
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      serviceAccountName: nccl-test
    - activeDeadlineSeconds: 300
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
      name: submit
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      resource:
        action: create
        manifest: sha256:f392c70dbe98c923
        setOwnerReference: true
      serviceAccountName: nccl-test
    - activeDeadlineSeconds: 10200
      container:
        args:
        - sha256:a9b54b24653332da
        command:
        - bash
        - -c
        env:
        - name: ADMISSION_SECONDS
          value: '{{workflow.parameters.admission-seconds}}'
        - name: JOB
          value: nccl-{{workflow.uid}}
        - name: NAMESPACE
          value: foxhunt
        - name: OPERATOR_SECONDS
          value: "120"
        - name: OUT
          value: /out
        - name: POLL_SECONDS
          value: "5"
        - name: QUEUE
          value: foxhunt-gpus
        - name: RUN_SECONDS
          value: "6000"
        - name: START_SECONDS
          value: "1800"
        image: docker.io/alpine/k8s:1.36.2@sha256:44ef4942e171939b9c665a4a84beb80e2dcdb9a24330d4651cfdfd2e9deecc47
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: follow
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: results
          optional: true
          path: /out
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: benchmarks/nccl-test/{{workflow.name}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      serviceAccountName: nccl-test
      volumes:
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 6000
      container:
        args:
        - sha256:ac28227a2de3d466
        command:
        - bash
        - -c
        env:
        - name: COLLECTIVES
          value: all_gather all_reduce broadcast reduce_scatter
        - name: GPUS_PER_NODE
          value: '{{workflow.parameters.gpus-per-node}}'
        - name: ITERATIONS
          value: '{{workflow.parameters.iterations}}'
        - name: MAX_BYTES
          value: '{{workflow.parameters.max-bytes}}'
        - name: MIN_BYTES
          value: '{{workflow.parameters.min-bytes}}'
        - name: NODES
          value: '{{workflow.parameters.nodes}}'
        - name: OUT
          value: /out
        - name: RANK_ENV
          value: |-
            NCCL_ALGO=Ring
            NCCL_DEBUG=WARN
        - name: TIMEOUT_SECONDS
          value: "900"
        image: '{{workflow.parameters.image}}'
        resources:
          requests:
            cpu: "4"
            memory: 16Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /dev/shm
          name: shm
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: one-node
      nodeSelector:
        k8s.scaleway.com/pool-name: '{{workflow.parameters.gpu-pool}}'
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: results
          optional: true
          path: /out
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: benchmarks/nccl-test/{{workflow.name}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      podSpecPatch: '{"containers": [{"name": "main", "resources": {"limits": {"nvidia.com/gpu": "{{workflow.parameters.gpus-per-node}}"}}}]}'
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: out
      - emptyDir:
          medium: Memory
        name: shm
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:127ec236beb05d69
        command:
        - python3
        - -c
        env:
        - name: ADMISSION_SECONDS
          value: '{{workflow.parameters.admission-seconds}}'
        - name: COLLECTIVES
          value: all_gather all_reduce broadcast reduce_scatter
        - name: GPUS_PER_NODE
          value: '{{workflow.parameters.gpus-per-node}}'
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: IMAGE
          value: '{{workflow.parameters.image}}'
        - name: ITERATIONS
          value: '{{workflow.parameters.iterations}}'
        - name: LOG
          value: /in/launcher.log
        - name: MAX_BYTES
          value: '{{workflow.parameters.max-bytes}}'
        - name: MIN_BUS_BANDWIDTH
          value: '{{workflow.parameters.min-bus-bandwidth}}'
        - name: MIN_BYTES
          value: '{{workflow.parameters.min-bytes}}'
        - name: NODES
          value: '{{workflow.parameters.nodes}}'
        - name: OUT
          value: /out
        - name: WORKFLOW
          value: '{{workflow.name}}'
        image: docker.io/library/python:3.13-alpine3.22@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
        - mountPath: /in
          name: in
      inputs:
        artifacts:
        - archive:
            none: {}
          name: log
          path: /in/launcher.log
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: benchmarks/nccl-test/{{workflow.name}}/launcher.log
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: report
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: results
          optional: true
          path: /out
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: benchmarks/nccl-test/{{workflow.name}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - emptyDir: {}
        name: out
      - emptyDir: {}
        name: in
    - name: clean-up
      steps:
      - - name: delete-job
          template: delete-job
          when: '''{{workflow.parameters.nodes}}'' != ''1'''
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:97649bac4a915d51
        command:
        - bash
        - -c
        env:
        - name: JOB
          value: nccl-{{workflow.uid}}
        - name: NAMESPACE
          value: foxhunt
        - name: QUEUE
          value: foxhunt-gpus
        image: docker.io/alpine/k8s:1.36.2@sha256:44ef4942e171939b9c665a4a84beb80e2dcdb9a24330d4651cfdfd2e9deecc47
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: delete-job
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      serviceAccountName: nccl-test
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/nsys-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/parameter-patterns: '{"commit-ref": "[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*", "test-name": "[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*",
        "nsys-extra-args": " *(--(backtrace|cpuctxsw|cuda-graph-trace|cuda-memory-usage|cuda-um-cpu-page-faults|cuda-um-gpu-page-faults|cudabacktrace|delay|gpu-metrics-devices|gpu-metrics-frequency|gpu-metrics-set|gpuctxsw|osrt-threshold|sample|sampling-period|trace)=[A-Za-z0-9_,:.-]+
        *)*"}'
      workflows.argoproj.io/description: Profiles one test of a commit with Nsight Systems.
    labels:
      app.kubernetes.io/name: nsys-test
      app.kubernetes.io/part-of: foxhunt
    name: nsys-test
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 86400
    archiveLogs: true
    arguments:
      parameters:
      - description: A branch, tag or commit, such as main, v1.2 or 737c2c1.
        name: commit-ref
        value: HEAD
      - description: 'The GPU pool: ci-training-l40s, ci-training.'
        enum:
        - ci-training-l40s
        - ci-training
        name: gpu-pool
        value: ci-training-l40s
      - description: Follows from gpu-pool, so leave it as it is. A value that contradicts the pool is refused.
        enum:
        - "89"
        name: cuda-compute-cap
        value: "89"
      - description: One test, by its full name or by the last parts of it, such as performance::one_epoch.
        name: test-name
        value: smoke
      - description: 'Options for nsys, each as --name=value, from: backtrace, cpuctxsw, cuda-graph-trace, cuda-memory-usage,
          cuda-um-cpu-page-faults, cuda-um-gpu-page-faults, cudabacktrace, delay, gpu-metrics-devices, gpu-metrics-frequency,
          gpu-metrics-set, gpuctxsw, osrt-threshold, sample, sampling-period, trace. CUDA and NVTX are always traced. The
          pod is unprivileged, so the gpu-metrics options work only if the node''s driver lets every user profile.'
        name: nsys-extra-args
        value: --trace=cuda,nvtx,osrt
    entrypoint: nsys-run
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: nsys-test
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - name: nsys-run
      steps:
      - - name: resolve
          template: resolve
      - - name: check-data
          template: check-data
      - - arguments:
            parameters:
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: look-up
          template: look-up
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: compile
          template: compile
          when: '{{steps.look-up.outputs.parameters.kept}} != true'
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: short-commit
              value: '{{steps.resolve.outputs.parameters.short-commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: profile
          template: profile
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:b41d57bb74f1399d
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: COMMIT_REF
          value: '{{workflow.parameters.commit-ref}}'
        - name: CUDA_COMPUTE_CAP
          value: '{{workflow.parameters.cuda-compute-cap}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: NSYS_EXTRA_ARGS
          value: '{{workflow.parameters.nsys-extra-args}}'
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: PARAMETER_RULES
          value: "COMMIT_REF\tcommit-ref\t[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*\tA branch, tag or commit, such as main, v1.2
            or 737c2c1.\nGPU_POOL\tgpu-pool\tci-training-l40s|ci-training\tThe GPU pool: ci-training-l40s, ci-training.\nCUDA_COMPUTE_CAP\tcuda-compute-cap\t89\tFollows
            from gpu-pool, so leave it as it is. A value that contradicts the pool is refused.\nTEST_NAME\ttest-name\t[A-Za-z0-9_]+(::[A-Za-z0-9_]+)*\tOne
            test, by its full name or by the last parts of it, such as performance::one_epoch.\nNSYS_EXTRA_ARGS\tnsys-extra-args\t
            *(--(backtrace|cpuctxsw|cuda-graph-trace|cuda-memory-usage|cuda-um-cpu-page-faults|cuda-um-gpu-page-faults|cudabacktrace|delay|gpu-metrics-devices|gpu-metrics-frequency|gpu-metrics-set|gpuctxsw|osrt-threshold|sample|sampling-period|trace)=[A-Za-z0-9_,:.-]+
            *)*\tOptions for nsys, each as --name=value, from: backtrace, cpuctxsw, cuda-graph-trace, cuda-memory-usage, cuda-um-cpu-page-faults,
            cuda-um-gpu-page-faults, cudabacktrace, delay, gpu-metrics-devices, gpu-metrics-frequency, gpu-metrics-set, gpuctxsw,
            osrt-threshold, sample, sampling-period, trace. CUDA and NVTX are always traced. The pod is unprivileged, so the
            gpu-metrics options work only if the node's driver lets every user profile."
        - name: POOL_CAPABILITIES
          value: ci-training-l40s=89 ci-training=89
        - name: RECIPE
          value: 6d21d7357653455f2f3d56424da66a7c34a6f6c9f6decbf7cf174322634cd7e2
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        - name: TEST_NAME
          value: '{{workflow.parameters.test-name}}'
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /out
          name: out
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: resolve
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - globalName: commit
          name: commit
          valueFrom:
            default: unresolved
            path: /out/commit
        - name: short-commit
          valueFrom:
            default: unresolved
            path: /out/short-commit
        - name: compute-cap
          valueFrom:
            default: unresolved
            path: /out/compute-cap
        - name: bundle-key
          valueFrom:
            default: unresolved
            path: /out/bundle-key
        - globalName: binary
          name: binary
          valueFrom:
            default: unresolved
            path: /out/binary
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:216448b977fb522a
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: BUNDLE_KEY
          value: '{{inputs.parameters.bundle-key}}'
        - name: OUT
          value: /out
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      inputs:
        parameters:
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: look-up
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - name: kept
          valueFrom:
            default: 'false'
            path: /out/kept
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 1800
      container:
        args:
        - sha256:d3f729cf6b50babe
        command:
        - bash
        - -c
        env:
        - name: BUILD_COMMAND
          value: |-
            cargo
            build
            --release
        - name: CARGO_HOME
          value: /cargo-target/cargo-home
        - name: CARGO_TARGET_DIR
          value: /cargo-target
        - name: CARGO_TERM_COLOR
          value: always
        - name: CUDA_COMPUTE_CAP
          value: '{{inputs.parameters.compute-cap}}'
        - name: EXAMPLE
          value: train
        - name: FEATURES
          value: ''
        - name: HOOK
          value: ''
        - name: KEEP
          value: .ptx_cache
        - name: LD_LIBRARY_PATH
          value: /usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: RUSTFLAGS
          value: -Copt-level=2
        - name: SOURCE_DIR
          value: /workspace/src
        - name: SQLX_OFFLINE
          value: 'true'
        - name: TEST_COMMAND
          value: |-
            cargo
            test
            --release
            --lib
            --no-run
        image: registry.example.org/builder:1
        resources:
          requests:
            cpu: "6"
            memory: 16Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /workspace
          name: workspace
        - mountPath: /cargo-target
          name: cargo-target
        - mountPath: /out
          name: out
      initContainers:
      - args:
        - sha256:b0b26e16bede75bd
        command:
        - sh
        - -c
        env:
        - name: COMMIT
          value: '{{inputs.parameters.commit}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        - name: SOURCE_DIR
          value: /workspace/src
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        name: checkout
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /workspace
          name: workspace
      inputs:
        parameters:
        - name: commit
        - name: compute-cap
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: compile
      nodeSelector:
        k8s.scaleway.com/pool-name: ci-compile
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: bundle
          optional: true
          path: /out/bundle.tar.gz
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: bundle-checksum
          optional: true
          path: /out/bundle.sha256
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}.sha256'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      synchronization:
        mutexes:
        - name: claim-cargo-target-cuda-test
      tolerations:
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: workspace
      - name: cargo-target
        persistentVolumeClaim:
          claimName: cargo-target-cuda-test
      - emptyDir: {}
        name: out
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:78bbbd3dbc5cd306
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-training-data
        - name: DIRECTORIES
          value: futures
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: check-data
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
    - activeDeadlineSeconds: 10800
      container:
        args:
        - sha256:e322ac64019b1a3a
        command:
        - bash
        - -c
        env:
        - name: BUNDLE
          value: /workspace/bundle.tar.gz
        - name: CARGO_HOME
          value: /cargo-target/cargo-home
        - name: CARGO_TARGET_DIR
          value: /cargo-target
        - name: CARGO_TERM_COLOR
          value: always
        - name: COMMIT
          value: '{{inputs.parameters.commit}}'
        - name: CUBLAS_WORKSPACE_CONFIG
          value: :4096:8
        - name: CUDA_COMPUTE_CAP
          value: '{{inputs.parameters.compute-cap}}'
        - name: CUDA_VISIBLE_DEVICES
          value: "0"
        - name: DATA
          value: /data/futures
        - name: DATA_DIR
          value: /data
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: LD_LIBRARY_PATH
          value: /usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64
        - name: NSYS_EXTRA_ARGS
          value: '{{workflow.parameters.nsys-extra-args}}'
        - name: OUT
          value: /out
        - name: REQUIRE_KERNELS
          value: 'false'
        - name: RUST_LOG
          value: debug
        - name: SOURCE_DIR
          value: /workspace/src
        - name: SQLX_OFFLINE
          value: 'true'
        - name: TEST_NAME
          value: '{{workflow.parameters.test-name}}'
        - name: TIMEOUT_SECONDS
          value: "3600"
        - name: WORKFLOW
          value: '{{workflow.name}}'
        image: registry.example.org/runtime:1
        resources:
          limits:
            memory: 65536Mi
            nvidia.com/gpu: "1"
          requests:
            cpu: "4"
            ephemeral-storage: 20Gi
            memory: 32Gi
            nvidia.com/gpu: "1"
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /workspace
          name: workspace
        - mountPath: /cargo-target
          name: cargo-target
        - mountPath: /data
          name: data
        - mountPath: /out
          name: out
      inputs:
        artifacts:
        - archive:
            none: {}
          name: bundle
          path: /workspace/bundle.tar.gz
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: data-0
          path: /data/futures
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-data
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: futures
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        parameters:
        - name: commit
        - name: short-commit
        - name: compute-cap
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
          workflows.argoproj.io/kill-cmd-main: '["sh", "-c", "kill -%d 1; sleep 120"]'
        labels:
          foxhunt.io/node-wait: limited
      name: profile
      nodeSelector:
        k8s.scaleway.com/pool-name: '{{workflow.parameters.gpu-pool}}'
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: profile
          optional: true
          path: /out/profile.nsys-rep
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/smoke/{{inputs.parameters.short-commit}}/profile-{{workflow.name}}.nsys-rep
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: kernel-summary
          optional: true
          path: /out/profile_cuda_gpu_kern_sum.csv
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/smoke/{{inputs.parameters.short-commit}}/profile-{{workflow.name}}_cuda_gpu_kern_sum.csv
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: profile-facts
          optional: true
          path: /out/profile.json
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/smoke/{{inputs.parameters.short-commit}}/profile-{{workflow.name}}.json
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      podSpecPatch: '{"terminationGracePeriodSeconds": 300, "containers": [{"name": "wait", "lifecycle": {"preStop": {"sleep":
        {"seconds": 120}}}}]}'
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: workspace
      - emptyDir: {}
        name: cargo-target
      - emptyDir: {}
        name: data
      - emptyDir: {}
        name: out
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:argoproj.io/v1alpha1:WorkflowTemplate::foxhunt/train-multi-seed
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: argoproj.io/v1alpha1
  kind: WorkflowTemplate
  metadata:
    annotations:
      foxhunt.io/parameter-patterns: '{"commit-ref": "[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*", "seeds": "[1-9][0-9]?", "first-seed":
        "0|[1-9][0-9]{0,8}", "folds": "[1-9][0-9]?", "features": "([A-Za-z0-9_][A-Za-z0-9_/,.+-]*)?", "extra-args": "[A-Za-z0-9_
        ,:./=+@-]*"}'
      workflows.argoproj.io/description: Trains a commit once for each seed and fold.
    labels:
      app.kubernetes.io/name: train-multi-seed
      app.kubernetes.io/part-of: foxhunt
    name: train-multi-seed
    namespace: foxhunt
  spec:
    activeDeadlineSeconds: 43200
    archiveLogs: true
    arguments:
      parameters:
      - description: A branch, tag or commit, such as main, v1.2 or 737c2c1.
        name: commit-ref
        value: HEAD
      - description: 'The GPU pool: ci-training-l40s, ci-training.'
        enum:
        - ci-training-l40s
        - ci-training
        name: gpu-pool
        value: ci-training-l40s
      - description: How many seeds, from 1 to 99.
        name: seeds
        value: "3"
      - description: The first seed; the others count up from it.
        name: first-seed
        value: "0"
      - description: How many folds, from 1 to 99. They count up from 0.
        name: folds
        value: "1"
      - description: 'Whether to profile each run with nsys: true or false.'
        enum:
        - 'false'
        - 'true'
        name: profile
        value: 'false'
      - description: Cargo features, separated by commas.
        name: features
        value: ''
      - description: More arguments for the training binary, separated by spaces, without quotes.
        name: extra-args
        value: ''
    entrypoint: train-multi-seed
    imagePullSecrets:
    - name: mirror
    - name: own-registry
    parallelism: 2
    podGC:
      deleteDelayDuration: 2m
      strategy: OnPodCompletion
    podMetadata:
      labels:
        app.kubernetes.io/component: train-multi-seed
        app.kubernetes.io/part-of: foxhunt
    serviceAccountName: argo-workflow
    templates:
    - name: train-multi-seed
      steps:
      - - name: resolve
          template: resolve
      - - name: check-data
          template: check-data
      - - arguments:
            parameters:
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: look-up
          template: look-up
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: compile
          template: compile
          when: '{{steps.look-up.outputs.parameters.kept}} != true'
      - - arguments:
            parameters:
            - name: commit
              value: '{{steps.resolve.outputs.parameters.commit}}'
            - name: short-commit
              value: '{{steps.resolve.outputs.parameters.short-commit}}'
            - name: compute-cap
              value: '{{steps.resolve.outputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{steps.resolve.outputs.parameters.bundle-key}}'
          name: all-seeds
          template: all-seeds
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:b41d57bb74f1399d
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: COMMIT_REF
          value: '{{workflow.parameters.commit-ref}}'
        - name: EXTRA_ARGS
          value: '{{workflow.parameters.extra-args}}'
        - name: FEATURES
          value: '{{workflow.parameters.features}}'
        - name: FIRST_SEED
          value: '{{workflow.parameters.first-seed}}'
        - name: FOLDS
          value: '{{workflow.parameters.folds}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: PARAMETER_RULES
          value: "COMMIT_REF\tcommit-ref\t[A-Za-z0-9_][A-Za-z0-9_./@+~^#=,-]*\tA branch, tag or commit, such as main, v1.2
            or 737c2c1.\nGPU_POOL\tgpu-pool\tci-training-l40s|ci-training\tThe GPU pool: ci-training-l40s, ci-training.\nSEEDS\tseeds\t[1-9][0-9]?\tHow
            many seeds, from 1 to 99.\nFIRST_SEED\tfirst-seed\t0|[1-9][0-9]{0,8}\tThe first seed; the others count up from
            it.\nFOLDS\tfolds\t[1-9][0-9]?\tHow many folds, from 1 to 99. They count up from 0.\nPROFILE\tprofile\tfalse|true\tWhether
            to profile each run with nsys: true or false.\nFEATURES\tfeatures\t([A-Za-z0-9_][A-Za-z0-9_/,.+-]*)?\tCargo features,
            separated by commas.\nEXTRA_ARGS\textra-args\t[A-Za-z0-9_ ,:./=+@-]*\tMore arguments for the training binary,
            separated by spaces, without quotes."
        - name: POOL_CAPABILITIES
          value: ci-training-l40s=89 ci-training=89
        - name: PROFILE
          value: '{{workflow.parameters.profile}}'
        - name: RECIPE
          value: 24f6f32e187825c012ff225ca8b6887992898b2c8dd3abe9c9b19ecbc74594a1
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        - name: SEEDS
          value: '{{workflow.parameters.seeds}}'
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /out
          name: out
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: resolve
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - globalName: commit
          name: commit
          valueFrom:
            default: unresolved
            path: /out/commit
        - name: short-commit
          valueFrom:
            default: unresolved
            path: /out/short-commit
        - name: compute-cap
          valueFrom:
            default: unresolved
            path: /out/compute-cap
        - name: bundle-key
          valueFrom:
            default: unresolved
            path: /out/bundle-key
        - globalName: binary
          name: binary
          valueFrom:
            default: unresolved
            path: /out/binary
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:216448b977fb522a
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-binaries
        - name: BUNDLE_KEY
          value: '{{inputs.parameters.bundle-key}}'
        - name: OUT
          value: /out
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /out
          name: out
      inputs:
        parameters:
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: look-up
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        parameters:
        - name: kept
          valueFrom:
            default: 'false'
            path: /out/kept
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      volumes:
      - emptyDir: {}
        name: out
    - activeDeadlineSeconds: 1800
      container:
        args:
        - sha256:d3f729cf6b50babe
        command:
        - bash
        - -c
        env:
        - name: BUILD_COMMAND
          value: |-
            cargo
            build
            --release
        - name: CARGO_HOME
          value: /cargo-target/cargo-home
        - name: CARGO_TARGET_DIR
          value: /cargo-target
        - name: CARGO_TERM_COLOR
          value: always
        - name: CUDA_COMPUTE_CAP
          value: '{{inputs.parameters.compute-cap}}'
        - name: EXAMPLE
          value: train
        - name: FEATURES
          value: '{{workflow.parameters.features}}'
        - name: HOOK
          value: ''
        - name: KEEP
          value: .ptx_cache
        - name: LD_LIBRARY_PATH
          value: /usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64
        - name: OUT
          value: /out
        - name: PACKAGE
          value: core
        - name: RUSTFLAGS
          value: -Copt-level=2
        - name: SOURCE_DIR
          value: /workspace/src
        - name: SQLX_OFFLINE
          value: 'true'
        - name: TEST_COMMAND
          value: ''
        image: registry.example.org/builder:1
        resources:
          requests:
            cpu: "6"
            memory: 16Gi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /workspace
          name: workspace
        - mountPath: /cargo-target
          name: cargo-target
        - mountPath: /out
          name: out
      initContainers:
      - args:
        - sha256:b0b26e16bede75bd
        command:
        - sh
        - -c
        env:
        - name: COMMIT
          value: '{{inputs.parameters.commit}}'
        - name: GIT_KEY_DIR
          value: /etc/git-ssh
        - name: KNOWN_HOSTS
          value: git.example.org ssh-ed25519 AAAA
        - name: REPOSITORY
          value: ssh://git@git.example.org/team/project.git
        - name: SOURCE_DIR
          value: /workspace/src
        image: docker.io/alpine/git:v2.49.1@sha256:c0280cf9572316299b08544065d3bf35db65043d5e3963982ec50647d2746e26
        name: checkout
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /etc/git-ssh
          name: git-key
          readOnly: true
        - mountPath: /workspace
          name: workspace
      inputs:
        parameters:
        - name: commit
        - name: compute-cap
        - name: bundle-key
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: compile
      nodeSelector:
        k8s.scaleway.com/pool-name: ci-compile
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: bundle
          optional: true
          path: /out/bundle.tar.gz
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: bundle-checksum
          optional: true
          path: /out/bundle.sha256
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}.sha256'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      synchronization:
        mutexes:
        - name: claim-cargo-target-cuda
      tolerations:
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: workspace
      - name: cargo-target
        persistentVolumeClaim:
          claimName: cargo-target-cuda
      - emptyDir: {}
        name: out
      - name: git-key
        secret:
          defaultMode: 256
          secretName: git-key
    - activeDeadlineSeconds: 600
      container:
        args:
        - sha256:78bbbd3dbc5cd306
        command:
        - sh
        - -c
        env:
        - name: BUCKET
          value: foxhunt-training-data
        - name: DIRECTORIES
          value: futures
        - name: STORE_URL
          value: http://minio.foxhunt.svc.cluster.local:9000
        - name: STORE_ACCESS_KEY
          valueFrom:
            secretKeyRef:
              key: access-key
              name: minio-credentials
        - name: STORE_SECRET_KEY
          valueFrom:
            secretKeyRef:
              key: secret-key
              name: minio-credentials
        image: registry.example.org/mirror/silo:1
        resources:
          requests:
            cpu: 100m
            memory: 256Mi
        terminationMessagePolicy: FallbackToLogsOnError
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
        labels:
          foxhunt.io/node-wait: limited
      name: check-data
      nodeSelector:
        k8s.scaleway.com/pool-name: platform
        topology.kubernetes.io/zone: fr-par-2
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
    - inputs:
        parameters:
        - name: commit
        - name: short-commit
        - name: compute-cap
        - name: bundle-key
      name: all-seeds
      steps:
      - - arguments:
            parameters:
            - name: commit
              value: '{{inputs.parameters.commit}}'
            - name: short-commit
              value: '{{inputs.parameters.short-commit}}'
            - name: compute-cap
              value: '{{inputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{inputs.parameters.bundle-key}}'
            - name: seed
              value: '{{item}}'
          name: seed
          template: seed
          withSequence:
            count: '{{workflow.parameters.seeds}}'
            start: '{{workflow.parameters.first-seed}}'
    - inputs:
        parameters:
        - name: commit
        - name: short-commit
        - name: compute-cap
        - name: bundle-key
        - name: seed
      name: seed
      steps:
      - - arguments:
            parameters:
            - name: commit
              value: '{{inputs.parameters.commit}}'
            - name: short-commit
              value: '{{inputs.parameters.short-commit}}'
            - name: compute-cap
              value: '{{inputs.parameters.compute-cap}}'
            - name: bundle-key
              value: '{{inputs.parameters.bundle-key}}'
            - name: seed
              value: '{{inputs.parameters.seed}}'
            - name: fold
              value: '{{item}}'
          name: train
          template: train
          withSequence:
            count: '{{workflow.parameters.folds}}'
    - activeDeadlineSeconds: 10800
      container:
        args:
        - sha256:449e178a24fddd43
        command:
        - bash
        - -c
        env:
        - name: BUNDLE
          value: /workspace/bundle.tar.gz
        - name: CAPTURE_RANGE
          value: none
        - name: CARGO_HOME
          value: /cargo-target/cargo-home
        - name: CARGO_TARGET_DIR
          value: /cargo-target
        - name: CARGO_TERM_COLOR
          value: always
        - name: COMMIT
          value: '{{inputs.parameters.commit}}'
        - name: CUBLAS_WORKSPACE_CONFIG
          value: :4096:8
        - name: CUDA_COMPUTE_CAP
          value: '{{inputs.parameters.compute-cap}}'
        - name: CUDA_VISIBLE_DEVICES
          value: "0"
        - name: DATA
          value: /data/futures
        - name: DATA_DIR
          value: /data
        - name: EXTRA_ARGS
          value: '{{workflow.parameters.extra-args}}'
        - name: FOLD
          value: '{{inputs.parameters.fold}}'
        - name: GPU_POOL
          value: '{{workflow.parameters.gpu-pool}}'
        - name: LD_LIBRARY_PATH
          value: /usr/local/nvidia/lib64:/usr/local/cuda/lib64:/usr/local/cuda/extras/CUPTI/lib64
        - name: METRICS_PORT
          value: "8000"
        - name: OUT
          value: /out
        - name: PROFILE
          value: '{{workflow.parameters.profile}}'
        - name: REQUIRE_KERNELS
          value: 'true'
        - name: RUST_LOG
          value: info
        - name: SEED
          value: '{{inputs.parameters.seed}}'
        - name: SOURCE_DIR
          value: /workspace/src
        - name: SQLX_OFFLINE
          value: 'true'
        - name: TIMEOUT_SECONDS
          value: "3600"
        - name: TRAIN_COMMAND
          value: |-
            {binary}
            --seed={seed}
            --fold={fold}
            --data-dir={data}
            --output-dir={models}
        - name: WORKFLOW
          value: '{{workflow.name}}'
        image: registry.example.org/runtime:1
        resources:
          limits:
            memory: 65536Mi
            nvidia.com/gpu: "1"
          requests:
            cpu: "4"
            ephemeral-storage: 20Gi
            memory: 32Gi
            nvidia.com/gpu: "1"
        terminationMessagePolicy: FallbackToLogsOnError
        volumeMounts:
        - mountPath: /workspace
          name: workspace
        - mountPath: /cargo-target
          name: cargo-target
        - mountPath: /data
          name: data
        - mountPath: /out
          name: out
        - mountPath: /secrets/wandb
          name: secret-0
          readOnly: true
      inputs:
        artifacts:
        - archive:
            none: {}
          name: bundle
          path: /workspace/bundle.tar.gz
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-binaries
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: '{{inputs.parameters.bundle-key}}'
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: data-0
          path: /data/futures
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-data
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: futures
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        parameters:
        - name: commit
        - name: short-commit
        - name: compute-cap
        - name: bundle-key
        - name: seed
        - name: fold
      metadata:
        annotations:
          cluster-autoscaler.kubernetes.io/safe-to-evict: 'false'
          prometheus.io/path: /metrics
          prometheus.io/port: "8000"
          prometheus.io/scrape: 'true'
          workflows.argoproj.io/kill-cmd-main: '["sh", "-c", "kill -%d 1; sleep 120"]'
        labels:
          foxhunt.io/node-wait: limited
      name: train
      nodeSelector:
        k8s.scaleway.com/pool-name: '{{workflow.parameters.gpu-pool}}'
        topology.kubernetes.io/zone: fr-par-2
      outputs:
        artifacts:
        - archive:
            none: {}
          name: models
          optional: true
          path: /out/models
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-models
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: runs/{{inputs.parameters.short-commit}}/{{workflow.name}}/seed{{inputs.parameters.seed}}-fold{{inputs.parameters.fold}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: results
          optional: true
          path: /out/results
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-results
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: runs/{{inputs.parameters.short-commit}}/{{workflow.name}}/seed{{inputs.parameters.seed}}-fold{{inputs.parameters.fold}}
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: profile
          optional: true
          path: /out/profile.nsys-rep
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-artifacts
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/{{inputs.parameters.short-commit}}/profile-seed{{inputs.parameters.seed}}-fold{{inputs.parameters.fold}}-{{workflow.name}}.nsys-rep
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: kernel-summary
          optional: true
          path: /out/profile_cuda_gpu_kern_sum.csv
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-artifacts
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/{{inputs.parameters.short-commit}}/profile-seed{{inputs.parameters.seed}}-fold{{inputs.parameters.fold}}-{{workflow.name}}_cuda_gpu_kern_sum.csv
            secretKeySecret:
              key: secret-key
              name: minio-credentials
        - archive:
            none: {}
          name: profile-facts
          optional: true
          path: /out/profile.json
          s3:
            accessKeySecret:
              key: access-key
              name: minio-credentials
            bucket: foxhunt-training-artifacts
            endpoint: minio.foxhunt.svc.cluster.local:9000
            insecure: true
            key: profiles/{{inputs.parameters.short-commit}}/profile-seed{{inputs.parameters.seed}}-fold{{inputs.parameters.fold}}-{{workflow.name}}.json
            secretKeySecret:
              key: secret-key
              name: minio-credentials
      podSpecPatch: '{"terminationGracePeriodSeconds": 300, "containers": [{"name": "wait", "lifecycle": {"preStop": {"sleep":
        {"seconds": 120}}}}]}'
      retryStrategy:
        expression: 'lastRetry.message matches ''^(pod deleted|Pod was terminated in response to imminent node shutdown|Pod
          was rejected|pod failed: neither main nor wait container|[a-z-]+: ContainerStatusUnknown|[a-z-]+: Error [(]exit
          code 143[)])'''
        limit: "2"
        retryPolicy: Always
      tolerations:
      - effect: NoSchedule
        key: nvidia.com/gpu
        operator: Exists
      - effect: NoSchedule
        key: node.cilium.io/agent-not-ready
        operator: Exists
      volumes:
      - emptyDir: {}
        name: workspace
      - emptyDir: {}
        name: cargo-target
      - emptyDir: {}
        name: data
      - emptyDir: {}
        name: out
      - name: secret-0
        secret:
          secretName: wandb
    ttlStrategy:
      secondsAfterCompletion: 259200
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:batch/v1:CronJob::foxhunt/node-wait
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: batch/v1
  kind: CronJob
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: node-wait
    namespace: foxhunt
  spec:
    concurrencyPolicy: Forbid
    failedJobsHistoryLimit: 1
    jobTemplate:
      spec:
        activeDeadlineSeconds: 300
        backoffLimit: 0
        template:
          metadata:
            labels:
              app.kubernetes.io/component: node-wait
              app.kubernetes.io/part-of: foxhunt
          spec:
            containers:
            - args:
              - |
                """Fails each step that has waited too long for a node, and stops its run unless another step is still working.

                Argo cannot: a template's `timeout` also counts the wait for a lock, cuts a running pod short, and is ignored under a
                `retryStrategy` or a full `parallelism`. A step that waits for a lock has no pod, so this never sees it.
                """

                import json
                import os
                import ssl
                from collections.abc import Callable, Iterator
                from datetime import UTC, datetime
                from pathlib import Path
                from typing import Any
                from urllib.error import HTTPError
                from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

                """What the templates, foxctl and give_up.py agree on."""

                LIMITED = {"foxhunt.io/node-wait": "limited"}
                """The label of a pod that may wait for a node only so long."""
                GAVE_UP = "foxhunt.io/gave-up"
                """On a run that was stopped for want of a node: why."""
                STOP = {"shutdown": "Stop", "activeDeadlineSeconds": 1, "suspend": None}
                """Before Argo 4.0.10, a step that waits for a lock heeds only the deadline. The exit handler heeds neither."""

                RUN = "workflows.argoproj.io/workflow"

                Json = dict[str, Any]
                Patch = Callable[[str, str, Json], bool]
                """Merges into the status of one of the "pods", or into one of the "workflows". False if it has changed or gone."""


                def give_up(pods: list[Json], limit_seconds: int, now: datetime, patch: Patch) -> Iterator[str]:
                    """`pods` are of one namespace. Yields a line for each that it fails."""
                    for pod in pods:
                        metadata = pod["metadata"]
                        if not _waits(pod):
                            continue
                        run = metadata["labels"][RUN]
                        of_run = [each for each in pods if each["metadata"].get("labels", {}).get(RUN) == run]
                        # While the run gets ahead on the same pool, a step only waits for its turn.
                        alike = [each for each in of_run if each["spec"].get("nodeSelector") == pod["spec"].get("nodeSelector")]
                        since = max(_last_progress(each) or now for each in alike)
                        if (now - since).total_seconds() < limit_seconds:
                            continue
                        why = _why(pod, limit_seconds)
                        # The version keeps a pod that has got a node this very moment.
                        version = {"resourceVersion": metadata["resourceVersion"]}
                        failed = {"metadata": version, "status": {"phase": "Failed", "reason": "NoNode", "message": why}}
                        if patch("pods", metadata["name"], failed):
                            if all(map(_last_progress, of_run)):  # Or each of a hundred seeds would wait as long, holding the lock.
                                patch("workflows", run, {"metadata": {"annotations": {GAVE_UP: why}}, "spec": STOP})
                            yield f"{metadata['name']}: {why}"


                def _waits(pod: Json) -> bool:
                    """A pod with a gate is in a queue, such as Kueue's, which is a kind of lock."""
                    spec, labels = pod["spec"], pod["metadata"].get("labels", {})
                    is_held = spec.get("nodeName") or spec.get("schedulingGates")
                    return pod["status"]["phase"] == "Pending" and not is_held and RUN in labels and LIMITED.items() <= labels.items()


                def _last_progress(pod: Json) -> datetime | None:
                    """When it ended, or else was created. None while it works on a node."""
                    if pod["spec"].get("nodeName") and pod["status"]["phase"] not in ("Succeeded", "Failed"):
                        return None
                    states = (each["state"] for each in pod["status"].get("containerStatuses", []))
                    times = [pod["metadata"]["creationTimestamp"], *(each.get("terminated", {}).get("finishedAt") for each in states)]
                    return max(datetime.fromisoformat(time) for time in times if time)


                def _why(pod: Json, limit_seconds: int) -> str:
                    why = f"A step got no node in {limit_seconds / 60:.4g} minute{'s' * (limit_seconds != 60)}."
                    if selector := pod["spec"].get("nodeSelector"):
                        why += f" Its pool ({', '.join(selector.values())}) may be out of stock, out of quota or full."
                    for condition in pod["status"].get("conditions", []):
                        if condition["type"] == "PodScheduled" and condition.get("message"):
                            why += f" The scheduler says: {condition['message'].partition(' preemption: ')[0]}"
                    return why


                def main() -> None:
                    account, host = Path(os.environ["ACCOUNT_DIR"]), os.environ["KUBERNETES_SERVICE_HOST"]
                    server = f"https://{f'[{host}]' if ':' in host else host}:{os.environ['KUBERNETES_SERVICE_PORT']}"
                    trust = ssl.create_default_context(cafile=account / "ca.crt")
                    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 wants extensions that a cluster's CA may lack.
                    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=trust))
                    token = (account / "token").read_text().strip()
                    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
                    namespace = os.environ["NAMESPACE"]
                    all_pods = f"{server}/api/v1/namespaces/{namespace}/pods"
                    workflows = f"{server}/apis/argoproj.io/v1alpha1/namespaces/{namespace}/workflows"

                    def patch(kind: str, name: str, body: Json) -> bool:
                        url = f"{all_pods}/{name}/status" if kind == "pods" else f"{workflows}/{name}"
                        try:
                            opener.open(Request(url, json.dumps(body).encode(), headers, method="PATCH"), timeout=30).close()
                        except HTTPError as error:
                            if error.code not in (404, 409):
                                raise
                            return False
                        return True

                    with opener.open(Request(f"{all_pods}?labelSelector={RUN}", headers=headers), timeout=30) as response:
                        pods = json.load(response)["items"]
                    for line in give_up(pods, int(os.environ["LIMIT_SECONDS"]), datetime.now(UTC), patch):
                        print(line, flush=True)


                if __name__ == "__main__":
                    main()
              command:
              - python3
              - -c
              env:
              - name: ACCOUNT_DIR
                value: /var/run/secrets/kubernetes.io/serviceaccount
              - name: LIMIT_SECONDS
                value: "3600"
              - name: NAMESPACE
                value: foxhunt
              image: docker.io/library/python:3.13-alpine3.22@sha256:e81548ac35b07a3bd4805f275107592ef458b1e893c0e04d45aedaa19416cca5
              name: main
              resources:
                requests:
                  cpu: 20m
                  memory: 64Mi
              securityContext:
                allowPrivilegeEscalation: false
                capabilities:
                  drop:
                  - ALL
                readOnlyRootFilesystem: true
              terminationMessagePolicy: FallbackToLogsOnError
            imagePullSecrets:
            - name: mirror
            - name: own-registry
            nodeSelector:
              k8s.scaleway.com/pool-name: platform
              topology.kubernetes.io/zone: fr-par-2
            restartPolicy: Never
            securityContext:
              runAsNonRoot: true
              runAsUser: 65534
              seccompProfile:
                type: RuntimeDefault
            serviceAccountName: node-wait
    schedule: '*/5 * * * *'
    successfulJobsHistoryLimit: 0
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: v1
  data:
    Q1.sql: |
      SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), sum(l_extendedprice * (1 - l_discount)),
        sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)), avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
      FROM lineitem
      WHERE l_shipdate <= DATE '1998-09-02'
      GROUP BY 1, 2 ORDER BY 1, 2
    Q10.sql: |
      SELECT c_custkey, c_name, sum(l_extendedprice * (1 - l_discount)), c_acctbal, n_name, c_address, c_phone, c_comment
      FROM lineitem
      JOIN orders ON o_orderkey = l_orderkey
      JOIN customer ON c_custkey = o_custkey
      JOIN nation ON n_nationkey = c_nationkey
      WHERE l_returnflag = 'R' AND o_orderdate BETWEEN DATE '1993-10-01' AND DATE '1993-12-31'
      GROUP BY 1, 2, 4, 5, 6, 7, 8 ORDER BY 3 DESC LIMIT 20
    Q11.sql: |
      WITH stock AS (
        SELECT ps_partkey, ps_supplycost * ps_availqty AS worth
        FROM partsupp JOIN supplier ON s_suppkey = ps_suppkey JOIN nation ON n_nationkey = s_nationkey
        WHERE n_name = 'GERMANY')
      SELECT ps_partkey, sum(worth)
      FROM stock
      GROUP BY 1 HAVING sum(worth) > (SELECT sum(worth) * 0.0001 / {scale_factor} FROM stock)
      ORDER BY 2 DESC
    Q12.sql: |
      SELECT l_shipmode,
        sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 1 ELSE 0 END),
        sum(CASE WHEN o_orderpriority IN ('1-URGENT', '2-HIGH') THEN 0 ELSE 1 END)
      FROM orders JOIN lineitem ON l_orderkey = o_orderkey
      WHERE l_shipmode IN ('MAIL', 'SHIP') AND l_shipdate < l_commitdate AND l_commitdate < l_receiptdate
        AND l_receiptdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
      GROUP BY 1 ORDER BY 1
    Q13.sql: |
      WITH customers AS (
        SELECT count(o_orderkey) AS placed
        FROM customer LEFT JOIN orders ON o_custkey = c_custkey AND o_comment NOT LIKE '%special%requests%'
        GROUP BY c_custkey)
      SELECT placed, count(*) FROM customers GROUP BY 1 ORDER BY 2 DESC, 1 DESC
    Q14.sql: |
      SELECT 100.00 * sum(CASE WHEN p_type LIKE 'PROMO%' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
        / sum(l_extendedprice * (1 - l_discount))
      FROM lineitem JOIN part ON p_partkey = l_partkey
      WHERE l_shipdate BETWEEN DATE '1995-09-01' AND DATE '1995-09-30'
    Q15.sql: |
      WITH sales AS (
        SELECT l_suppkey, sum(l_extendedprice * (1 - l_discount)) AS revenue
        FROM lineitem
        WHERE l_shipdate BETWEEN DATE '1996-01-01' AND DATE '1996-03-31'
        GROUP BY 1)
      SELECT s_suppkey, s_name, s_address, s_phone, revenue
      FROM supplier JOIN sales ON l_suppkey = s_suppkey
      WHERE revenue = (SELECT max(revenue) FROM sales)
      ORDER BY 1
    Q16.sql: |
      SELECT p_brand, p_type, p_size, count(DISTINCT ps_suppkey)
      FROM partsupp JOIN part ON p_partkey = ps_partkey
      WHERE p_brand <> 'Brand#45' AND p_type NOT LIKE 'MEDIUM POLISHED%' AND p_size IN (3, 9, 14, 19, 23, 36, 45, 49)
        AND ps_suppkey NOT IN (SELECT s_suppkey FROM supplier WHERE s_comment LIKE '%Customer%Complaints%')
      GROUP BY 1, 2, 3 ORDER BY 4 DESC, 1, 2, 3
    Q17.sql: |
      SELECT sum(l_extendedprice) / 7.0
      FROM lineitem JOIN part ON p_partkey = l_partkey
      WHERE p_brand = 'Brand#23' AND p_container = 'MED BOX'
        AND l_quantity < (SELECT 0.2 * avg(other.l_quantity) FROM lineitem other WHERE other.l_partkey = p_partkey)
    Q18.sql: |
      SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
      FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
      WHERE o_orderkey IN (SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
      GROUP BY 1, 2, 3, 4, 5 ORDER BY 5 DESC, 4 LIMIT 100
    Q19.sql: |
      SELECT sum(l_extendedprice * (1 - l_discount))
      FROM lineitem JOIN part ON p_partkey = l_partkey
      WHERE l_shipmode IN ('AIR', 'AIR REG') AND l_shipinstruct = 'DELIVER IN PERSON' AND (
        p_brand = 'Brand#12' AND p_size BETWEEN 1 AND 5 AND l_quantity BETWEEN 1 AND 11
          AND p_container IN ('SM CASE', 'SM BOX', 'SM PACK', 'SM PKG')
        OR p_brand = 'Brand#23' AND p_size BETWEEN 1 AND 10 AND l_quantity BETWEEN 10 AND 20
          AND p_container IN ('MED BAG', 'MED BOX', 'MED PKG', 'MED PACK')
        OR p_brand = 'Brand#34' AND p_size BETWEEN 1 AND 15 AND l_quantity BETWEEN 20 AND 30
          AND p_container IN ('LG CASE', 'LG BOX', 'LG PACK', 'LG PKG'))
    Q2.sql: |
      WITH offers AS (
        SELECT * FROM partsupp
        JOIN supplier ON s_suppkey = ps_suppkey
        JOIN nation ON n_nationkey = s_nationkey
        JOIN region ON r_regionkey = n_regionkey
        WHERE r_name = 'EUROPE')
      SELECT s_acctbal, s_name, n_name, p_partkey, p_mfgr, s_address, s_phone, s_comment
      FROM offers JOIN part ON p_partkey = ps_partkey
      WHERE p_size = 15 AND p_type LIKE '%BRASS'
        AND ps_supplycost = (SELECT min(other.ps_supplycost) FROM offers other WHERE other.ps_partkey = p_partkey)
      ORDER BY 1 DESC, 3, 2, 4 LIMIT 100
    Q20.sql: |
      SELECT s_name, s_address
      FROM supplier JOIN nation ON n_nationkey = s_nationkey
      WHERE n_name = 'CANADA' AND s_suppkey IN (
        SELECT ps_suppkey FROM partsupp
        WHERE ps_partkey IN (SELECT p_partkey FROM part WHERE p_name LIKE 'forest%')
          AND ps_availqty > (
            SELECT 0.5 * sum(l_quantity) FROM lineitem
            WHERE l_partkey = ps_partkey AND l_suppkey = ps_suppkey
              AND l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'))
      ORDER BY 1
    Q21.sql: |
      SELECT s_name, count(*)
      FROM lineitem late
      JOIN supplier ON s_suppkey = late.l_suppkey
      JOIN orders ON o_orderkey = late.l_orderkey
      JOIN nation ON n_nationkey = s_nationkey
      WHERE n_name = 'SAUDI ARABIA' AND o_orderstatus = 'F' AND late.l_receiptdate > late.l_commitdate
        AND EXISTS (
          SELECT 1 FROM lineitem other WHERE other.l_orderkey = late.l_orderkey AND other.l_suppkey <> late.l_suppkey)
        AND NOT EXISTS (
          SELECT 1 FROM lineitem other WHERE other.l_orderkey = late.l_orderkey AND other.l_suppkey <> late.l_suppkey
            AND other.l_receiptdate > other.l_commitdate)
      GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 100
    Q22.sql: |
      WITH abroad AS (
        SELECT substr(c_phone, 1, 2) AS country, c_custkey, c_acctbal
        FROM customer
        WHERE substr(c_phone, 1, 2) IN ('13', '17', '18', '23', '29', '30', '31'))
      SELECT country, count(*), sum(c_acctbal)
      FROM abroad
      WHERE c_acctbal > (SELECT avg(c_acctbal) FROM abroad WHERE c_acctbal > 0)
        AND NOT EXISTS (SELECT 1 FROM orders WHERE o_custkey = c_custkey)
      GROUP BY 1 ORDER BY 1
    Q3.sql: |
      SELECT l_orderkey, sum(l_extendedprice * (1 - l_discount)), o_orderdate, o_shippriority
      FROM lineitem JOIN orders ON o_orderkey = l_orderkey JOIN customer ON c_custkey = o_custkey
      WHERE c_mktsegment = 'BUILDING' AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
      GROUP BY 1, 3, 4 ORDER BY 2 DESC, 3 LIMIT 10
    Q4.sql: |
      SELECT o_orderpriority, count(*)
      FROM orders
      WHERE o_orderdate BETWEEN DATE '1993-07-01' AND DATE '1993-09-30'
        AND EXISTS (SELECT 1 FROM lineitem WHERE l_orderkey = o_orderkey AND l_commitdate < l_receiptdate)
      GROUP BY 1 ORDER BY 1
    Q5.sql: |
      SELECT n_name, sum(l_extendedprice * (1 - l_discount))
      FROM lineitem
      JOIN orders ON o_orderkey = l_orderkey
      JOIN customer ON c_custkey = o_custkey
      JOIN supplier ON s_suppkey = l_suppkey AND s_nationkey = c_nationkey
      JOIN nation ON n_nationkey = s_nationkey
      JOIN region ON r_regionkey = n_regionkey
      WHERE r_name = 'ASIA' AND o_orderdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
      GROUP BY 1 ORDER BY 2 DESC
    Q6.sql: |
      SELECT sum(l_extendedprice * l_discount)
      FROM lineitem
      WHERE l_shipdate BETWEEN DATE '1994-01-01' AND DATE '1994-12-31'
        AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24
    Q7.sql: |
      SELECT seller.n_name, buyer.n_name, year(l_shipdate), sum(l_extendedprice * (1 - l_discount))
      FROM lineitem
      JOIN supplier ON s_suppkey = l_suppkey
      JOIN orders ON o_orderkey = l_orderkey
      JOIN customer ON c_custkey = o_custkey
      JOIN nation seller ON seller.n_nationkey = s_nationkey
      JOIN nation buyer ON buyer.n_nationkey = c_nationkey
      WHERE l_shipdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
        AND (seller.n_name = 'FRANCE' AND buyer.n_name = 'GERMANY' OR seller.n_name = 'GERMANY' AND buyer.n_name = 'FRANCE')
      GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    Q8.sql: |
      SELECT year(o_orderdate),
        sum(CASE WHEN seller.n_name = 'BRAZIL' THEN l_extendedprice * (1 - l_discount) ELSE 0 END)
          / sum(l_extendedprice * (1 - l_discount))
      FROM lineitem
      JOIN part ON p_partkey = l_partkey
      JOIN supplier ON s_suppkey = l_suppkey
      JOIN orders ON o_orderkey = l_orderkey
      JOIN customer ON c_custkey = o_custkey
      JOIN nation seller ON seller.n_nationkey = s_nationkey
      JOIN nation buyer ON buyer.n_nationkey = c_nationkey
      JOIN region ON r_regionkey = buyer.n_regionkey
      WHERE r_name = 'AMERICA' AND p_type = 'ECONOMY ANODIZED STEEL'
        AND o_orderdate BETWEEN DATE '1995-01-01' AND DATE '1996-12-31'
      GROUP BY 1 ORDER BY 1
    Q9.sql: |
      SELECT n_name, year(o_orderdate), sum(l_extendedprice * (1 - l_discount) - ps_supplycost * l_quantity)
      FROM lineitem
      JOIN part ON p_partkey = l_partkey
      JOIN partsupp ON ps_partkey = l_partkey AND ps_suppkey = l_suppkey
      JOIN supplier ON s_suppkey = l_suppkey
      JOIN orders ON o_orderkey = l_orderkey
      JOIN nation ON n_nationkey = s_nationkey
      WHERE p_name LIKE '%green%'
      GROUP BY 1, 2 ORDER BY 1, 2 DESC
    setup.sql: |
      CREATE SCHEMA hive.tpch;
      CREATE TABLE region (r_regionkey bigint, r_name varchar, r_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/region');
      CREATE TABLE nation (n_nationkey bigint, n_name varchar, n_regionkey bigint, n_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/nation');
      CREATE TABLE supplier (
        s_suppkey bigint, s_name varchar, s_address varchar, s_nationkey bigint, s_phone varchar, s_acctbal decimal(15, 2),
        s_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/supplier');
      CREATE TABLE customer (
        c_custkey bigint, c_name varchar, c_address varchar, c_nationkey bigint, c_phone varchar, c_acctbal decimal(15, 2),
        c_mktsegment varchar, c_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/customer');
      CREATE TABLE part (
        p_partkey bigint, p_name varchar, p_mfgr varchar, p_brand varchar, p_type varchar, p_size integer,
        p_container varchar, p_retailprice decimal(15, 2), p_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/part');
      CREATE TABLE partsupp (
        ps_partkey bigint, ps_suppkey bigint, ps_availqty integer, ps_supplycost decimal(15, 2), ps_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/partsupp');
      CREATE TABLE orders (
        o_orderkey bigint, o_custkey bigint, o_orderstatus varchar, o_totalprice decimal(15, 2), o_orderdate date,
        o_orderpriority varchar, o_clerk varchar, o_shippriority integer, o_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/orders');
      CREATE TABLE lineitem (
        l_orderkey bigint, l_partkey bigint, l_suppkey bigint, l_linenumber integer, l_quantity decimal(15, 2),
        l_extendedprice decimal(15, 2), l_discount decimal(15, 2), l_tax decimal(15, 2), l_returnflag varchar,
        l_linestatus varchar, l_shipdate date, l_commitdate date, l_receiptdate date, l_shipinstruct varchar,
        l_shipmode varchar, l_comment varchar)
      WITH (format = 'PARQUET', external_location = 'file:{tables}/lineitem');
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: gds-benchmark-sql
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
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
    name: git-key
    namespace: foxhunt
  stringData:
    ssh-privatekey: '[secret]'
  type: Opaque
secrets:
  stringData.ssh-privatekey: stand-in-for-a-secret
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
  aliases:
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Argo$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Backup$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Chart$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Minio$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Namespace$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Registry$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Runner$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:Storage$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamManifests$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
  - urn: urn:pulumi:prod::foxhunt::foxhunt:index:TeamSecrets$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
dependencies: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      team: research
    name: nccl-test
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: v1
  kind: ServiceAccount
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: node-wait
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ClusterQueue::foxhunt-gpus
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ClusterQueue
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-gpus
  spec:
    namespaceSelector:
      matchLabels:
        kubernetes.io/metadata.name: foxhunt
    resourceGroups:
    - coveredResources:
      - cpu
      - memory
      - nvidia.com/gpu
      flavors:
      - name: foxhunt-gpus-ci-training-l40s
        resources:
        - name: cpu
          nominalQuota: "15"
        - name: memory
          nominalQuota: 180Gi
        - name: nvidia.com/gpu
          nominalQuota: "2"
      - name: foxhunt-gpus-ci-training
        resources:
        - name: cpu
          nominalQuota: "7"
        - name: memory
          nominalQuota: 90Gi
        - name: nvidia.com/gpu
          nominalQuota: "1"
      - name: foxhunt-gpus-platform
        resources:
        - name: cpu
          nominalQuota: "14"
        - name: memory
          nominalQuota: 58Gi
        - name: nvidia.com/gpu
          nominalQuota: "0"
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:LocalQueue::foxhunt/foxhunt-gpus
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: LocalQueue
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-gpus
    namespace: foxhunt
  spec:
    clusterQueue: foxhunt-gpus
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-ci-training
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ResourceFlavor
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-gpus-ci-training
  spec:
    nodeLabels:
      k8s.scaleway.com/pool-name: ci-training
      topology.kubernetes.io/zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-ci-training-l40s
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ResourceFlavor
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-gpus-ci-training-l40s
  spec:
    nodeLabels:
      k8s.scaleway.com/pool-name: ci-training-l40s
      topology.kubernetes.io/zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:kueue.x-k8s.io/v1beta2:ResourceFlavor::foxhunt-gpus-platform
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Workflows$kubernetes:core/v1:ConfigMap::foxhunt/gds-benchmark-sql
- foxhunt:index:Workflows$kubernetes:core/v1:Secret::foxhunt/git-key
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:core/v1:ServiceAccount::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
- foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
inputs:
  apiVersion: kueue.x-k8s.io/v1beta2
  kind: ResourceFlavor
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-gpus-platform
  spec:
    nodeLabels:
      k8s.scaleway.com/pool-name: platform
      topology.kubernetes.io/zone: fr-par-2
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/foxctl-user
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxctl-user
    namespace: foxhunt
  rules:
  - apiGroups:
    - argoproj.io
    resources:
    - workflows
    verbs:
    - create
    - get
    - list
    - watch
    - patch
  - apiGroups:
    - argoproj.io
    resources:
    - workflowtemplates
    verbs:
    - get
    - list
  - apiGroups:
    - ''
    resources:
    - pods
    - events
    - persistentvolumeclaims
    verbs:
    - get
    - list
    - watch
  - apiGroups:
    - ''
    resources:
    - pods/log
    verbs:
    - get
  - apiGroups:
    - ''
    resources:
    - pods/portforward
    verbs:
    - create
    - get
  - apiGroups:
    - ''
    resourceNames:
    - minio
    resources:
    - services
    verbs:
    - get
  - apiGroups:
    - ''
    resourceNames:
    - git-key
    - minio-reader
    - mirror
    - own-registry
    resources:
    - secrets
    verbs:
    - get
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/nccl-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: nccl-test
    namespace: foxhunt
  rules:
  - apiGroups:
    - argoproj.io
    resources:
    - workflowtaskresults
    verbs:
    - create
    - patch
  - apiGroups:
    - kubeflow.org
    resources:
    - mpijobs
    verbs:
    - create
    - get
    - list
    - watch
    - delete
  - apiGroups:
    - kueue.x-k8s.io
    resources:
    - localqueues
    - workloads
    verbs:
    - get
    - list
  - apiGroups:
    - ''
    resources:
    - pods
    - events
    verbs:
    - get
    - list
  - apiGroups:
    - ''
    resources:
    - pods/log
    verbs:
    - get
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/node-wait
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: Role
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: node-wait
    namespace: foxhunt
  rules:
  - apiGroups:
    - ''
    resources:
    - pods
    verbs:
    - list
  - apiGroups:
    - ''
    resources:
    - pods/status
    verbs:
    - patch
  - apiGroups:
    - argoproj.io
    resources:
    - workflows
    verbs:
    - patch
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/foxctl-user
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxctl-user
    namespace: foxhunt
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: foxctl-user
  subjects:
  - apiGroup: rbac.authorization.k8s.io
    kind: Group
    name: research
  - apiGroup: rbac.authorization.k8s.io
    kind: User
    name: intern
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/nccl-test
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: nccl-test
    namespace: foxhunt
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: nccl-test
  subjects:
  - kind: ServiceAccount
    name: nccl-test
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/node-wait
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: node-wait
    namespace: foxhunt
  roleRef:
    apiGroup: rbac.authorization.k8s.io
    kind: Role
    name: node-wait
  subjects:
  - kind: ServiceAccount
    name: node-wait
    namespace: foxhunt
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Workflows::workflows
options:
  providers:
    kubernetes: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies:
- foxhunt:index:Argo$kubernetes:core/v1:ServiceAccount::foxhunt/argo-workflow
- foxhunt:index:Argo$kubernetes:helm.sh/v3:Release::foxhunt/argo-workflows
- foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:Role::foxhunt/argo-workflow-results
- foxhunt:index:Argo$kubernetes:rbac.authorization.k8s.io/v1:RoleBinding::foxhunt/argo-workflow-results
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
inputs: {}
