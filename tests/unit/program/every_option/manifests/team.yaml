# One object for each component that can hold the team's, and one that replaces an object of the stack.
apiVersion: v1
kind: ConfigMap
metadata: {name: team-settings}
data: {mode: fast}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: notebooks}
spec: {storageClassName: foxhunt-bssd-fr-par-2, accessModes: [ReadWriteOnce], resources: {requests: {storage: 5Gi}}}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: nccl-test, labels: {team: research}}
---
apiVersion: argoproj.io/v1alpha1
kind: ClusterWorkflowTemplate
metadata: {name: tidy}
spec:
  entrypoint: tidy
  templates:
    - name: tidy
      nodeSelector: {k8s.scaleway.com/pool-name: platform}
      volumes: [{name: data, persistentVolumeClaim: {claimName: test-data-pvc}}]
      container: {image: "busybox:1.37", command: [ls], volumeMounts: [{name: data, mountPath: /data}]}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: notebook}
spec:
  strategy: {type: Recreate}
  selector: {matchLabels: {app: notebook}}
  template:
    metadata: {labels: {app: notebook}}
    spec:
      nodeSelector: {k8s.scaleway.com/pool-name: platform, topology.kubernetes.io/zone: fr-par-2}
      volumes: [{name: home, persistentVolumeClaim: {claimName: notebooks}}]
      containers: [{name: main, image: "busybox:1.37", volumeMounts: [{name: home, mountPath: /home}]}]
