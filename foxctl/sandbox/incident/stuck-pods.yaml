# The build step as it was when the incident struck, and as Track 1 left it. Neither can be placed.
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Pod
    metadata: {name: ensure-binary}
    spec: &build
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile-hm}
      restartPolicy: Never
      volumes:
        - {name: binaries, persistentVolumeClaim: {claimName: bin-cache}}
      containers:
        - name: main
          image: registry.example/foxhunt/builder:1
          resources: {requests: {cpu: "4", memory: 32Gi}}
          volumeMounts: [{name: binaries, mountPath: /binaries}]
  - apiVersion: v1
    kind: Pod
    metadata: {name: ensure-binary-track-1}
    spec:
      <<: *build
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile-hm, topology.kubernetes.io/zone: fr-par-2}
