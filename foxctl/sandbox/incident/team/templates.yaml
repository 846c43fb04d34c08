# The team's own templates after Track 1: a zone selector beside every pool selector.
apiVersion: v1
kind: ServiceAccount
metadata: {name: argo-workflow}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: ensure-binary}
spec:
  entrypoint: build
  serviceAccountName: argo-workflow
  volumes:
    - {name: binaries, persistentVolumeClaim: {claimName: bin-cache}}
  templates:
    - name: build
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile-hm, topology.kubernetes.io/zone: fr-par-2}
      container:
        image: registry.example/foxhunt/builder:1
        command: [make, binary]
        resources: {requests: {cpu: "8", memory: 64Gi}}
        volumeMounts: [{name: binaries, mountPath: /binaries}]
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: train-multi-seed}
spec:
  entrypoint: seeds
  serviceAccountName: argo-workflow
  parallelism: 1
  volumes:
    - {name: data, persistentVolumeClaim: {claimName: training-data-pvc, readOnly: true}}
  templates:
    - name: seeds
      steps:
        - - name: train
            template: train
            withItems: ["1", "2"]
            arguments: {parameters: [{name: seed, value: "{{item}}"}]}
    - name: train
      inputs: {parameters: [{name: seed}]}
      nodeSelector: {k8s.scaleway.com/pool-name: ci-training-l40s, topology.kubernetes.io/zone: fr-par-2}
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      container:
        image: registry.example/foxhunt/training:1
        command: [train]
        env: [{name: SEED, value: "{{inputs.parameters.seed}}"}]
        resources: {limits: {nvidia.com/gpu: "1"}}
        volumeMounts: [{name: data, mountPath: /data, readOnly: true}]
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: nsys-test}
spec:
  entrypoint: profile
  serviceAccountName: argo-workflow
  arguments:
    parameters: [{name: commit-ref, value: HEAD}, {name: gpu-pool, value: ci-training-l40s}]
  volumes:
    - {name: target, persistentVolumeClaim: {claimName: cargo-target-cuda-test}}
    - {name: git-key, secret: {secretName: argo-git-ssh-key}}
  templates:
    - name: profile
      nodeSelector:
        k8s.scaleway.com/pool-name: "{{workflow.parameters.gpu-pool}}"
        topology.kubernetes.io/zone: fr-par-2
      tolerations: [{key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}]
      container:
        image: registry.example/foxhunt/builder:1
        command: [make, profile]
        env: [{name: COMMIT_REF, value: "{{workflow.parameters.commit-ref}}"}]
        resources: {limits: {nvidia.com/gpu: "1"}}
        volumeMounts: [{name: target, mountPath: /target}, {name: git-key, mountPath: /git-key}]
