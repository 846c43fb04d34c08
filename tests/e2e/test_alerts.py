"""Each alert on a real Prometheus, firing and not firing. The samples are made up, but for those of a real MinIO."""

import time
from dataclasses import dataclass

import httpx2
import pytest

from foxctl.rendering import render_platform
from foxctl.sandbox.runtime.minio import ENVIRONMENT
from tests.support.minio import running_minio
from tests.support.prometheus import running_prometheus
from tests.support.stacks import find, prod_platform
from tools.waiting import wait_until

HOUR, DAY = 60, 24 * 60
MIRROR = {"endpoint": "https://s3.example.org", "bucket": "copy", "secret": "key", "buckets": ["foxhunt-models"]}
STACK = {"namespace.name": "lab", "monitoring.enabled": True, "backup.enabled": True, "minio.backup": MIRROR}


@dataclass(frozen=True)
class Ago:
    """A sample whose value is a time."""

    minutes: int


def series(name, value=1, since=2 * HOUR, until=0, **labels):
    """One sample a minute, between two numbers of minutes before the case's end."""
    written = ",".join(f'{key}="{text}"' for key, text in ({"namespace": "lab"} | labels).items() if text)
    return [(f"{name}{{{written}}}", value, since, until)]


def phase(name, pod="train", **others):
    return series("kube_pod_status_phase", phase=name, pod=pod, **others)


def gpu_node(gpus=1, **others):
    return series("kube_node_status_capacity", gpus, namespace=None, node="gpu", resource="nvidia_com_gpu", **others)


def gpu_pod(in_phase, node="gpu"):
    request = series("kube_pod_container_resource_requests", pod="train", node=node, resource="nvidia_com_gpu")
    return request + [each for name in ("Running", "Succeeded") for each in phase(name, value=int(name == in_phase))]


def gpu_use(percent, gpu=0, **others):
    return series("DCGM_FI_DEV_GPU_UTIL", percent, namespace="kube-system", node="gpu", gpu=str(gpu), **others)


def volume(percent, instance="a", **others):
    sizes = {"available": 100 - percent, "capacity": 100}
    labels = {"persistentvolumeclaim": "data", "instance": instance, **others}
    return [each for name in sizes for each in series(f"kubelet_volume_stats_{name}_bytes", sizes[name], **labels)]


def minio(percent):
    name = "minio_cluster_capacity_usable_{}_bytes"
    return series(name.format("free"), 100 - percent) + series(name.format("total"), 100)


def cron_job(name, created=90 * DAY, succeeded=None):
    success = series("kube_cronjob_status_last_successful_time", Ago(succeeded), cronjob=name) if succeeded else []
    return series("kube_cronjob_created", Ago(created), cronjob=name) + success


def runner(name, ready=1, **others):
    return series("kube_deployment_status_replicas_available", ready, deployment=f"gitlab-runner-{name}", **others)


def answers(status, count, **others):
    name = "gitlab_runner_api_request_statuses_total"
    return series(name, count, endpoint="request_job", status=status, pod="manager", **others)


def workflows(count, ended="Failed", **others):
    return series("argo_workflows_total_count", count, phase=ended, **others)


CLAIM = series("kube_persistentvolumeclaim_info", persistentvolumeclaim="data")
TAINT = series("kube_node_spec_taint", namespace=None, node="gpu", key="nvidia.com/gpu")
STATE, KUBELET = phase("Running", pod="minio"), series("kubelet_running_pods", namespace=None)
ARGO, DAYS_AGO = series("argo_workflows_is_leader"), {"since": 3 * DAY, "until": 3 * DAY - 1}

# For each alert: a situation, its samples, and a label's value in each alert that must fire.
CASES = {
    "PodPending": [
        ("stuck", phase("Pending", since=21), ["train"]),
        ("its node is starting", phase("Pending", since=18), []),
        ("running", phase("Pending", value=0) + phase("Running"), []),
        ("staging its data", phase("Pending") + series("kube_pod_init_container_status_running", pod="train"), []),
        (
            "no init runs",
            phase("Pending") + series("kube_pod_init_container_status_running", 0, pod="train"),
            ["train"],
        ),
        ("a backup waits its turn", phase("Pending", pod="backup-claim-data-1-x"), []),
        ("another team's", phase("Pending", namespace="foxhunt"), []),
    ],
    "GpuNodeUnclaimed": [
        ("no pod", gpu_node(since=31), ["gpu"]),
        ("the autoscaler has time", gpu_node(since=25), []),
        ("in use", gpu_node() + TAINT + gpu_pod("Running"), []),
        ("trap: a finished pod keeps its request", gpu_node() + gpu_pod("Succeeded"), ["gpu"]),
        ("the pod is elsewhere", gpu_node() + gpu_pod("Running", node="other"), ["gpu"]),
        ("a broken driver", TAINT, ["gpu"]),
        ("no GPU", gpu_node(0), []),
    ],
    "GpuIdle": [
        ("idle", gpu_use(2) + gpu_pod("Running"), ["gpu"]),
        ("one of two is busy", gpu_use(0) + gpu_use(90, gpu=1) + gpu_pod("Running"), []),
        ("a pause", gpu_use(90, until=41) + gpu_use(0, since=40) + gpu_pod("Running"), []),
        ("unclaimed, which has its own alert", gpu_use(0) + gpu_pod("Succeeded"), []),
    ],
    "VolumeNearlyFull": [
        ("full", volume(91) + CLAIM, ["data"]),
        ("has room", volume(89) + CLAIM, []),
        ("trap: no longer mounted", volume(95, **DAYS_AGO) + CLAIM, ["data"]),
        ("emptied on another node", volume(95, **DAYS_AGO) + volume(20, "b", since=90, until=80) + CLAIM, []),
        ("deleted", volume(95, **DAYS_AGO), []),
    ],
    "MinioNearlyFull": [("full", minio(91), ["lab"]), ("has room", minio(89), [])],
    "BackupOverdue": [
        ("missed", cron_job("backup-claim-data", succeeded=38 * HOUR), ["backup-claim-data"]),
        ("may still be running", cron_job("backup-buckets", succeeded=36 * HOUR), []),
        ("trap: never succeeded", cron_job("backup-buckets", created=2 * DAY), ["backup-buckets"]),
        ("new", cron_job("backup-buckets", created=DAY), []),
        ("MinIO's mirror", cron_job("minio-backup", succeeded=2 * DAY), ["minio-backup"]),
        ("the drill is weekly", cron_job("backup-drill", succeeded=5 * DAY), []),
    ],
    "DrillOverdue": [
        ("missed", cron_job("backup-drill", succeeded=8 * DAY), ["backup-drill"]),
        ("never succeeded", cron_job("backup-drill", created=8 * DAY), ["backup-drill"]),
        ("done last week", cron_job("backup-drill", succeeded=7 * DAY), []),
    ],
    "RunnerDown": [
        ("not ready", STATE + runner("main") + runner("rl", 0), ["gitlab-runner-rl"]),
        ("deleted", STATE + runner("rl"), ["gitlab-runner-main"]),
        ("restarting", STATE + runner("main") + runner("rl", until=6) + runner("rl", 0, since=5), []),
        ("nothing is known", KUBELET, []),
    ],
    "RunnerRefused": [
        ("revoked, and pausing", answers("403", 3, since=50), ["manager"]),
        ("refused again", answers("403", 3, until=21) + answers("403", 4, since=20), ["manager"]),
        ("fixed, in a new pod", answers("403", 3, since=50, until=10), []),
        ("no work", answers("204", 1, until=21) + answers("204", 400, since=20), []),
    ],
    "WorkflowFailed": [
        ("trap: the first failure", workflows(1, since=5), ["Failed"]),
        ("the second", workflows(1, "Error", until=6) + workflows(2, "Error", since=5), ["Error"]),
        ("the controller went with it", workflows(1, since=9, until=8), ["Failed"]),
        ("long ago", workflows(1, since=45), []),
        ("a scrape was missed", workflows(1, until=32) + workflows(1, since=29), []),
        ("succeeded", workflows(1, "Succeeded", since=5), []),
    ],
    "MetricsMissing": [
        ("all are scraped", STATE + KUBELET + ARGO + minio(1) + gpu_pod("Running") + gpu_use(90), []),
        ("no GPU is in use", STATE + KUBELET + ARGO + minio(1), []),
        ("no exporter", STATE + KUBELET + ARGO + minio(1) + gpu_pod("Running"), ["NVIDIA's DCGM exporter"]),
        ("none is", series("up"), ["kube-state-metrics", "the kubelets", "MinIO", "Argo's controller"]),
    ],
    "Heartbeat": [("always", series("up"), [None])],
}
EACH = [(alert, *case) for alert, cases in CASES.items() for case in cases]


def samples(written, end):
    found = {}
    for selector, value, since, until in written:
        number = end - value.minutes * 60 if isinstance(value, Ago) else value
        found.setdefault(selector, {}).update({end - ago * 60: number for ago in range(until, since + 1)})
        if until:
            found[selector][end - (until - 1) * 60] = None
    return found


@pytest.fixture(scope="module")
def rules():
    return render_platform(prod_platform(STACK), "alerts.yml")


@pytest.fixture(scope="module")
def history(tmp_path_factory, rules):
    """Each case ends ten days after the one before, which is further than any rule looks back."""
    with running_prometheus(tmp_path_factory.mktemp("prometheus"), rules) as server:
        ends = {case[:2]: int(time.time()) - (len(EACH) - index) * 10 * DAY * 60 for index, case in enumerate(EACH)}
        for alert, situation, written, _ in EACH:
            server.write(samples(written, ends[alert, situation]))
        yield server, ends


@pytest.mark.parametrize(("alert", "situation", "_", "subjects"), EACH, ids=[": ".join(case[:2]) for case in EACH])
def test_an_alert_fires_when_it_should(history, alert, situation, _, subjects):
    server, ends = history
    firing = server.firing(alert, ends[alert, situation])
    assert len(firing) == len(subjects), firing
    assert all(subject is None or any(subject in labels.values() for labels in firing) for subject in subjects), firing


def test_every_rule_has_its_cases(history):
    assert {rule["name"] for rule in history[0].rules} == set(CASES)


def test_the_servers_own_rules_raise_each_alert_and_fill_in_its_summary(tmp_path, rules):
    trouble = [
        *(phase("Pending", pod="stuck") + gpu_pod("Running") + gpu_use(0) + volume(95) + CLAIM + minio(93)),
        *(series("kube_node_spec_taint", node="spare", key="nvidia.com/gpu") + runner("main") + runner("rl", 0)),
        *(cron_job("backup-buckets", succeeded=3 * DAY) + cron_job("backup-drill")),
        *(answers("403", 3, since=5) + workflows(1, since=5)),
    ]
    with running_prometheus(tmp_path, rules) as server:
        server.write(samples(trouble, int(time.time())))

        def summaries():
            active = server.get("alerts")["alerts"]
            return {each["labels"]["alertname"]: each["annotations"]["summary"] for each in active}

        wait_until(lambda: set(summaries()) == set(CASES))
        assert {rule["health"] for rule in server.rules} == {"ok"}
        said = summaries()
    assert said["PodPending"] == "lab/stuck has been Pending for 20 minutes."
    assert said["VolumeNearlyFull"] == "lab/data is 95% full."
    assert said["BackupOverdue"].startswith("backup-buckets has not succeeded for 3d 0h")
    # A label that the expression has dropped leaves a gap.
    assert [text for text in said.values() if "error" in text or "  " in f" {text}" or " ." in text] == []


def test_a_real_minio_serves_the_metrics_that_the_rules_read(tmp_path, monkeypatch):
    monkeypatch.setitem(ENVIRONMENT, "MINIO_PROMETHEUS_AUTH_TYPE", "public")
    path = find(prod_platform(), "Deployment", "minio")["spec"]["template"]["metadata"]["annotations"]
    with running_minio(tmp_path) as server:
        served = httpx2.get(server.url + path["prometheus.io/path"], timeout=60).text
    assert [name for name, *_ in minio(0) if f"\n{name.partition('{')[0]}{{" not in served] == []
