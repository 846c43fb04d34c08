"""Prometheus's alerting rules, in PromQL that is old enough for any server."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from components.monitoring.settings import MonitoringSettings
from components.site import ScheduledCopy, Site, Watched
from foxcore.objects.cron import longest_gap
from foxcore.objects.manifest import Json, without_empty

_GPU = 'resource="nvidia_com_gpu"'
_GPU_NODES = f'max by (node) (kube_node_status_capacity{{{_GPU}}} > 0 or kube_node_spec_taint{{key="nvidia.com/gpu"}})'
"""A node whose driver is broken has no capacity, and still has its taint."""
_CLAIMED_GPU_NODES = (
    f"max by (node) (kube_pod_container_resource_requests{{{_GPU}}} > 0"
    ' and on (namespace, pod) kube_pod_status_phase{phase=~"Pending|Running"} == 1)'
)
"""A pod that has finished keeps its requests."""
_MINUTES_TO_REMOVE_A_NODE = 20
_MINUTES_TO_START_A_JOB = 60


@dataclass(frozen=True)
class Alert:
    name: str
    severity: Literal["critical", "warning", "none"]
    summary: str
    entry: str
    """Its anchor in docs/operate/troubleshooting.md."""
    expression: str
    minutes: int = 0
    """How long the expression must hold."""


def rules_file(settings: MonitoringSettings, watched: Watched, site: Site) -> Json:
    page = settings.troubleshooting_url or "docs/operate/troubleshooting.md"
    rules = [
        {
            "alert": alert.name,
            "expr": alert.expression,
            "for": f"{alert.minutes}m" if alert.minutes else None,
            "labels": {"severity": alert.severity, "platform": site.namespace},
            "annotations": {"summary": alert.summary, "runbook_url": f"{page}#{alert.entry}"},
        }
        for alert in _alerts(settings, watched, site)
    ]
    return {"groups": [{"name": site.namespace, "rules": list(map(without_empty, rules))}]}


def _alerts(settings: MonitoringSettings, watched: Watched, site: Site) -> Iterator[Alert]:
    own, all_ours = f'namespace="{site.namespace}"', _one_of("namespace", [site.namespace, *site.other_namespaces])
    sources = {
        "kube-state-metrics": f"absent(kube_pod_status_phase{{{own}}})",
        "the kubelets": "absent(kubelet_running_pods)",
    }
    yield _pending(settings, all_ours)
    yield _volume_full(settings, all_ours)
    if any(pool.node_type.gpus for pool in site.pools.values()):
        sources["NVIDIA's DCGM exporter"] = f"{_CLAIMED_GPU_NODES} unless on (node) DCGM_FI_DEV_GPU_UTIL"
        yield from _gpus(settings, watched)
    if site.store.claim:
        sources["MinIO"] = f"absent(minio_cluster_capacity_usable_total_bytes{{{own}}})"
        yield _minio_full(settings, own)
    yield from (_overdue(copy, own) for copy in watched.copies)
    if watched.runners:
        yield from _runners(watched.runners, own)
    if watched.has_argo:
        sources["Argo's controller"] = f"absent(argo_workflows_is_leader{{{own}}})"
        yield _workflow_failed(own)
    yield Alert(
        "MetricsMissing",
        "warning",
        "No metrics come from {{ $labels.source }}. It is down or not scraped, and its alerts cannot fire.",
        "metrics-are-missing",
        "\nor ".join(f'label_replace({absent}, "source", "{name}", "", "")' for name, absent in sources.items()),
        minutes=15,
    )
    summary = "Prometheus is alive. This always fires, for a service outside the cluster to miss."
    yield Alert("Heartbeat", "none", summary, "the-heartbeat-has-stopped", "vector(1)")


def _pending(settings: MonitoringSettings, namespaces: str) -> Alert:
    """A pod is also Pending while it stages its data, and so is a backup that waits for its turn at a claim."""
    return Alert(
        "PodPending",
        "warning",
        f"{{{{ $labels.namespace }}}}/{{{{ $labels.pod }}}} has been Pending for {settings.pending_minutes} minutes.",
        "a-pod-has-been-pending-too-long",
        f'max by (namespace, pod) (kube_pod_status_phase{{{namespaces}, phase="Pending", pod!~"backup-claim-.+"}}) == 1'
        "\nunless on (namespace, pod) kube_pod_init_container_status_running == 1",
        settings.pending_minutes,
    )


def _gpus(settings: MonitoringSettings, watched: Watched) -> Iterator[Alert]:
    minutes = watched.node_idle_seconds // 60 + _MINUTES_TO_REMOVE_A_NODE
    yield Alert(
        "GpuNodeUnclaimed",
        "warning",
        f"No pod has asked for a GPU of {{{{ $labels.node }}}} for {minutes} minutes, and the node is still paid for.",
        "a-gpu-node-is-unclaimed",
        f"{_GPU_NODES}\nunless {_CLAIMED_GPU_NODES}",
        minutes,
    )
    yield Alert(
        "GpuIdle",
        "warning",
        f"A pod has held {{{{ $labels.node }}}} for {settings.idle_minutes} minutes with every GPU under 5%.",
        "a-gpu-is-idle",
        f"max by (node) (DCGM_FI_DEV_GPU_UTIL) < 5\nand {_CLAIMED_GPU_NODES}",
        settings.idle_minutes,
    )


def _volume_full(settings: MonitoringSettings, namespaces: str) -> Alert:
    """Only a mounted claim reports, so this takes its last report, from whichever node made it."""
    claim = "namespace, persistentvolumeclaim"
    free, size = (
        f"last_over_time(kubelet_volume_stats_{name}_bytes{{{namespaces}}}[5m])" for name in ("available", "capacity")
    )
    return Alert(
        "VolumeNearlyFull",
        "warning",
        "{{ $labels.namespace }}/{{ $labels.persistentvolumeclaim }} is {{ $value | humanizePercentage }} full.",
        "a-volume-is-nearly-full",
        f"last_over_time((max by ({claim}) (1 - {free} / {size}))[7d:5m]) > {settings.full_percent / 100}"
        f"\nand on ({claim}) kube_persistentvolumeclaim_info",
        minutes=10,
    )


def _minio_full(settings: MonitoringSettings, namespace: str) -> Alert:
    free, size = (f"minio_cluster_capacity_usable_{name}_bytes{{{namespace}}}" for name in ("free", "total"))
    return Alert(
        "MinioNearlyFull",
        "critical",
        "MinIO is {{ $value | humanizePercentage }} full. Once it is full, no run can store its results.",
        "minio-is-nearly-full",
        f"max by (namespace) (1 - {free} / {size}) > {settings.full_percent / 100}",
        minutes=10,
    )


def _overdue(copy: ScheduledCopy, namespace: str) -> Alert:
    """A CronJob that has never succeeded has no time of success, so it counts from its creation."""
    allowed = int(longest_gap(copy.schedule).total_seconds()) + (copy.hours * 60 + _MINUTES_TO_START_A_JOB) * 60
    succeeded, created = (
        f'max by (namespace, cronjob) (kube_cronjob_{name}{{{namespace}, cronjob=~"{copy.cron_jobs}"}})'
        for name in ("status_last_successful_time", "created")
    )
    return Alert(
        "DrillOverdue" if copy.is_drill else "BackupOverdue",
        "warning" if copy.is_drill else "critical",
        "{{ $labels.cronjob }} has not succeeded for {{ $value | humanizeDuration }}.",
        "a-backup-or-a-drill-is-overdue",
        f"time() - ({succeeded}\nor {created}) > {allowed}",
        minutes=5,
    )


def _runners(deployments: Iterable[str], namespace: str) -> Iterator[Alert]:
    available = "kube_deployment_status_replicas_available"
    none_ready = (
        f"max by (namespace, deployment) ({available}{{{namespace}, {_one_of('deployment', deployments)}}}) == 0"
    )
    gone = (f'absent({available}{{{namespace}, deployment="{name}"}})' for name in deployments)
    either = "\nor ".join([none_ready, *gone])
    yield Alert(
        "RunnerDown",
        "critical",
        "{{ $labels.deployment }} has no ready pod, so it takes no jobs.",
        "a-runner-takes-no-jobs",
        f"({either})\nand on (namespace) kube_pod_status_phase{{{namespace}}}",
        minutes=10,
    )
    # A runner that was refused a few times stays Ready, and asks again only after an hour.
    refusals = f'gitlab_runner_api_request_statuses_total{{{namespace}, endpoint="request_job", status=~"401|403"}}'
    yield Alert(
        "RunnerRefused",
        "critical",
        "GitLab refuses the token of {{ $labels.pod }}, so it takes no jobs.",
        "a-runner-takes-no-jobs",
        f"max by (namespace, pod) (({_has_risen(refusals, minutes=75)})\nand {refusals})",
    )


def _workflow_failed(namespace: str) -> Alert:
    failures = f'argo_workflows_total_count{{{namespace}, phase=~"Failed|Error"}}'
    return Alert(
        "WorkflowFailed",
        "warning",
        "A workflow in {{ $labels.namespace }} has ended as {{ $labels.phase }} in the last 30 minutes.",
        "a-workflow-has-failed",
        f"max by (namespace, phase) ({_has_risen(failures, minutes=30)})",
    )


def _has_risen(counter: str, minutes: int) -> str:
    """A counter appears with its first event, which `increase` misses. One failed scrape does not make it new."""
    return (
        f"increase({counter}[{minutes}m]) > 0"
        f"\nor (last_over_time({counter}[{minutes}m]) > 0 unless last_over_time({counter}[10m] offset {minutes}m))"
    )


def _one_of(label: str, names: Iterable[str]) -> str:
    return f'{label}=~"{"|".join(names)}"'
