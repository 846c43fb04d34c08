# MinIO as a team sets it up by hand: a withdrawn image, run as root, placed by its pool alone.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: minio
  labels: &labels {app.kubernetes.io/name: minio, app.kubernetes.io/part-of: foxhunt}
spec:
  strategy: {type: Recreate}
  selector:
    matchLabels: {app.kubernetes.io/name: minio}
  template:
    metadata: {labels: *labels}
    spec:
      nodeSelector: {k8s.scaleway.com/pool-name: platform}
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: minio-data-new}}
      containers:
        - name: minio
          image: minio/minio:latest
          args: [server, /data, --console-address, ":9001"]
          env:
            - {name: MINIO_ROOT_USER, valueFrom: {secretKeyRef: {name: minio-credentials, key: root-user}}}
            - {name: MINIO_ROOT_PASSWORD, valueFrom: {secretKeyRef: {name: minio-credentials, key: root-password}}}
          ports: [{name: api, containerPort: 9000}, {name: console, containerPort: 9001}]
          readinessProbe: {httpGet: {port: 9000, path: /minio/health/live}}
          resources: {requests: {cpu: 200m, memory: 512Mi}}
          volumeMounts: [{name: data, mountPath: /data}]
---
apiVersion: v1
kind: Service
metadata:
  name: minio
  labels: {app.kubernetes.io/name: minio, app.kubernetes.io/part-of: foxhunt}
spec:
  selector: {app.kubernetes.io/name: minio}
  ports: [{name: api, port: 9000, targetPort: 9000}, {name: console, port: 9001, targetPort: 9001}]
