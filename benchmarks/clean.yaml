# Workloads that can all run on the prod stack. faults.py breaks them, one way for each error rule.
apiVersion: apps/v1
kind: Deployment
metadata: {name: inference, namespace: foxhunt}
spec:
  replicas: 2
  selector: {matchLabels: {app: inference}}
  template:
    metadata: {labels: {app: inference}}
    spec:
      nodeSelector: {k8s.scaleway.com/pool-name: ci-training-l40s, topology.kubernetes.io/zone: fr-par-2}
      tolerations: [{key: nvidia.com/gpu, operator: Exists}]
      volumes: [{name: models, emptyDir: {}}]
      containers:
        - name: server
          image: registry.example.org/inference:1.4
          env:
            - name: ACCESS_KEY
              valueFrom: {secretKeyRef: {name: minio-credentials, key: access-key}}
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {memory: 16Gi, nvidia.com/gpu: "1"}
          volumeMounts: [{name: models, mountPath: /models}]
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: reports}
provisioner: csi.scaleway.com
volumeBindingMode: WaitForFirstConsumer
allowedTopologies: [{matchLabelExpressions: [{key: topology.csi.scaleway.com/zone, values: [fr-par-2]}]}]
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: reports, namespace: foxhunt}
spec: {storageClassName: reports, accessModes: [ReadWriteOnce], resources: {requests: {storage: 10Gi}}}
---
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: report, namespace: foxhunt}
spec:
  entrypoint: write
  serviceAccountName: argo-workflow
  synchronization: {mutexes: [{name: reports}]}
  volumes: [{name: reports, persistentVolumeClaim: {claimName: reports}}]
  templates:
    - name: write
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile, topology.kubernetes.io/zone: fr-par-2}
      container:
        image: registry.example.org/report:2.0
        command: [report]
        volumeMounts: [{name: reports, mountPath: /reports}]
