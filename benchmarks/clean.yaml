# Workloads that can all run on the prod stack. faults.py breaks them, one way for each error rule.
apiVersion: apps/v1
kind: Deployment
metadata: {name: dashboard, namespace: foxhunt}
spec:
  replicas: 1
  selector: {matchLabels: {app: dashboard}}
  template:
    metadata: {labels: {app: dashboard}}
    spec:
      nodeSelector: {k8s.scaleway.com/pool-name: gitlab, topology.kubernetes.io/zone: fr-par-2}
      tolerations: [{key: gitlab, operator: Exists}]
      volumes: [{name: cache, emptyDir: {}}]
      containers:
        - name: server
          image: registry.example.org/dashboard:1.4
          env:
            - name: ACCESS_KEY
              valueFrom: {secretKeyRef: {name: minio-credentials, key: access-key}}
          resources:
            requests: {cpu: "4", memory: 16Gi}
            limits: {memory: 16Gi}
          volumeMounts: [{name: cache, mountPath: /cache}]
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
