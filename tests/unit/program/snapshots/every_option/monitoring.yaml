---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring$kubernetes:core/v1:ConfigMap::monitoring/foxhunt-alerts
options:
  provider: urn:pulumi:prod::foxhunt::foxhunt:index:Cluster$pulumi:providers:kubernetes::kubernetes::04da6b54-80e4-46f7-96ec-b56ff0331ba9
dependencies: []
inputs:
  apiVersion: v1
  data:
    alerts.yml: |
      groups:
      - name: foxhunt
        rules:
        - alert: PodPending
          expr: |-
            max by (namespace, pod) (kube_pod_status_phase{namespace=~"foxhunt", phase="Pending", pod!~"backup-claim-.+"}) == 1
            unless on (namespace, pod) kube_pod_init_container_status_running == 1
          for: 40m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: '{{ $labels.namespace }}/{{ $labels.pod }} has been Pending for 40 minutes.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-pod-has-been-pending-too-long
        - alert: VolumeNearlyFull
          expr: |-
            last_over_time((max by (namespace, persistentvolumeclaim) (1 - last_over_time(kubelet_volume_stats_available_bytes{namespace=~"foxhunt"}[5m]) / last_over_time(kubelet_volume_stats_capacity_bytes{namespace=~"foxhunt"}[5m])))[7d:5m]) > 0.8
            and on (namespace, persistentvolumeclaim) kube_persistentvolumeclaim_info
          for: 10m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: '{{ $labels.namespace }}/{{ $labels.persistentvolumeclaim }} is {{ $value | humanizePercentage }} full.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-volume-is-nearly-full
        - alert: GpuNodeUnclaimed
          expr: |-
            max by (node) (kube_node_status_capacity{resource="nvidia_com_gpu"} > 0 or kube_node_spec_taint{key="nvidia.com/gpu"})
            unless max by (node) (kube_pod_container_resource_requests{resource="nvidia_com_gpu"} > 0 and on (namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1)
          for: 20m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: No pod has asked for a GPU of {{ $labels.node }} for 20 minutes, and the node is still paid for.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-gpu-node-is-unclaimed
        - alert: GpuIdle
          expr: |-
            max by (node) (DCGM_FI_DEV_GPU_UTIL) < 5
            and max by (node) (kube_pod_container_resource_requests{resource="nvidia_com_gpu"} > 0 and on (namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1)
          for: 90m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: A pod has held {{ $labels.node }} for 90 minutes with every GPU under 5%.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-gpu-is-idle
        - alert: MinioNearlyFull
          expr: max by (namespace) (1 - minio_cluster_capacity_usable_free_bytes{namespace="foxhunt"} / minio_cluster_capacity_usable_total_bytes{namespace="foxhunt"})
            > 0.8
          for: 10m
          labels:
            severity: critical
            platform: foxhunt
          annotations:
            summary: MinIO is {{ $value | humanizePercentage }} full. Once it is full, no run can store its results.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#minio-is-nearly-full
        - alert: BackupOverdue
          expr: |-
            time() - (max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{namespace="foxhunt", cronjob=~"backup-buckets|backup-claim-.+"})
            or max by (namespace, cronjob) (kube_cronjob_created{namespace="foxhunt", cronjob=~"backup-buckets|backup-claim-.+"})) > 111600
          for: 5m
          labels:
            severity: critical
            platform: foxhunt
          annotations:
            summary: '{{ $labels.cronjob }} has not succeeded for {{ $value | humanizeDuration }}.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-backup-or-a-drill-is-overdue
        - alert: DrillOverdue
          expr: |-
            time() - (max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{namespace="foxhunt", cronjob=~"backup-drill"})
            or max by (namespace, cronjob) (kube_cronjob_created{namespace="foxhunt", cronjob=~"backup-drill"})) > 630000
          for: 5m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: '{{ $labels.cronjob }} has not succeeded for {{ $value | humanizeDuration }}.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-backup-or-a-drill-is-overdue
        - alert: BackupOverdue
          expr: |-
            time() - (max by (namespace, cronjob) (kube_cronjob_status_last_successful_time{namespace="foxhunt", cronjob=~"minio-backup"})
            or max by (namespace, cronjob) (kube_cronjob_created{namespace="foxhunt", cronjob=~"minio-backup"})) > 651600
          for: 5m
          labels:
            severity: critical
            platform: foxhunt
          annotations:
            summary: '{{ $labels.cronjob }} has not succeeded for {{ $value | humanizeDuration }}.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-backup-or-a-drill-is-overdue
        - alert: RunnerDown
          expr: |-
            (max by (namespace, deployment) (kube_deployment_status_replicas_available{namespace="foxhunt", deployment=~"gitlab-runner-adopted|ci-gitlab-runner|gitlab-runner-rl"}) == 0
            or absent(kube_deployment_status_replicas_available{namespace="foxhunt", deployment="gitlab-runner-adopted"})
            or absent(kube_deployment_status_replicas_available{namespace="foxhunt", deployment="ci-gitlab-runner"})
            or absent(kube_deployment_status_replicas_available{namespace="foxhunt", deployment="gitlab-runner-rl"}))
            and on (namespace) kube_pod_status_phase{namespace="foxhunt"}
          for: 10m
          labels:
            severity: critical
            platform: foxhunt
          annotations:
            summary: '{{ $labels.deployment }} has no ready pod, so it takes no jobs.'
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-runner-takes-no-jobs
        - alert: RunnerRefused
          expr: |-
            max by (namespace, pod) ((increase(gitlab_runner_api_request_statuses_total{namespace="foxhunt", endpoint="request_job", status=~"401|403"}[75m]) > 0
            or (last_over_time(gitlab_runner_api_request_statuses_total{namespace="foxhunt", endpoint="request_job", status=~"401|403"}[75m]) > 0 unless last_over_time(gitlab_runner_api_request_statuses_total{namespace="foxhunt", endpoint="request_job", status=~"401|403"}[10m] offset 75m)))
            and gitlab_runner_api_request_statuses_total{namespace="foxhunt", endpoint="request_job", status=~"401|403"})
          labels:
            severity: critical
            platform: foxhunt
          annotations:
            summary: GitLab refuses the token of {{ $labels.pod }}, so it takes no jobs.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-runner-takes-no-jobs
        - alert: WorkflowFailed
          expr: |-
            max by (namespace, phase) (increase(argo_workflows_total_count{namespace="foxhunt", phase=~"Failed|Error"}[30m]) > 0
            or (last_over_time(argo_workflows_total_count{namespace="foxhunt", phase=~"Failed|Error"}[30m]) > 0 unless last_over_time(argo_workflows_total_count{namespace="foxhunt", phase=~"Failed|Error"}[10m] offset 30m)))
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: A workflow in {{ $labels.namespace }} has ended as {{ $labels.phase }} in the last 30 minutes.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#a-workflow-has-failed
        - alert: MetricsMissing
          expr: |-
            label_replace(absent(kube_pod_status_phase{namespace="foxhunt"}), "source", "kube-state-metrics", "", "")
            or label_replace(absent(kubelet_running_pods), "source", "the kubelets", "", "")
            or label_replace(max by (node) (kube_pod_container_resource_requests{resource="nvidia_com_gpu"} > 0 and on (namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1) unless on (node) DCGM_FI_DEV_GPU_UTIL, "source", "NVIDIA's DCGM exporter", "", "")
            or label_replace(absent(minio_cluster_capacity_usable_total_bytes{namespace="foxhunt"}), "source", "MinIO", "", "")
            or label_replace(absent(argo_workflows_is_leader{namespace="foxhunt"}), "source", "Argo's controller", "", "")
          for: 15m
          labels:
            severity: warning
            platform: foxhunt
          annotations:
            summary: No metrics come from {{ $labels.source }}. It is down or not scraped, and its alerts cannot fire.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#metrics-are-missing
        - alert: Heartbeat
          expr: vector(1)
          labels:
            severity: none
            platform: foxhunt
          annotations:
            summary: Prometheus is alive. This always fires, for a service outside the cluster to miss.
            runbook_url: https://git.example.org/infra/docs/operate/troubleshooting.md#the-heartbeat-has-stopped
  kind: ConfigMap
  metadata:
    labels:
      app.kubernetes.io/part-of: foxhunt
    name: foxhunt-alerts
    namespace: monitoring
---
urn: urn:pulumi:prod::foxhunt::foxhunt:index:Monitoring::monitoring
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
- foxhunt:index:Namespace$kubernetes:core/v1:Namespace::foxhunt
inputs: {}
