"""The simulated nodes, volumes, autoscaler and kubelet, under the real scheduler and controllers."""

import pytest

from foxcore.objects.manifest import kube_object
from foxcore.placement.pool import GPU, POOL_LABEL
from foxctl.replacement import CLUSTER, POOL, PRIVATE_NETWORK, VOLUME
from foxctl.sandbox.incident.scenario import create_bound_claims
from foxctl.sandbox.simulation.controls import Outcome
from foxctl.sandbox.simulation.kubelet_server import LOG_LABEL
from tests.support.sandbox import pod_on, wait_until


@pytest.fixture(scope="module")
def cluster(sandbox):
    network = sandbox.cloud.create(PRIVATE_NETWORK, {"name": "network"})
    made = sandbox.cloud.create(CLUSTER, {"name": "cluster", "version": "1.36.5", "privateNetworkId": network.id})
    common = {"clusterId": made.id, "zone": "fr-par-2"}
    sandbox.cloud.create(POOL, {**common, "name": "small", "nodeType": "PRO2-XS", "size": 2})
    elastic = {"size": 0, "minSize": 0, "maxSize": 3, "autoscaling": True}
    sandbox.cloud.create(POOL, {**common, **elastic, "name": "gpu", "nodeType": "L40S-1-48G"})
    sandbox.kubectl("create", "namespace", "foxhunt")
    wait_until(lambda: sandbox.get("serviceaccounts") and len(sandbox.get("nodes")) == 2)
    return sandbox


def phase(bench, pod):
    return bench.get("pod", pod)["status"]["phase"]


def test_a_pool_grows_by_what_its_pods_need_and_shrinks_when_idle(cluster):
    cluster.pods.decide(Outcome(hold=True), name="train-*")
    cluster.apply(*(pod_on("gpu", f"train-{seed}", limits={GPU: 1}) for seed in (1, 2)))
    cluster.apply(pod_on("gpu", "too-big", limits={GPU: 2}))
    wait_until(lambda: phase(cluster, "train-1") == phase(cluster, "train-2") == "Running")
    wait_until(lambda: cluster.get("events", "--field-selector=involvedObject.name=too-big,reason=NotTriggerScaleUp"))
    assert len(cluster.cloud.named(POOL, "gpu").nodes) == 2

    cluster.controls.set_autoscaler(scale_down_seconds=0)
    cluster.pods.decide(Outcome(), name="train-1")
    wait_until(lambda: len(cluster.get("nodes", f"--selector={POOL_LABEL}=gpu")) == 1)
    assert phase(cluster, "train-2") == "Running"


def test_a_test_decides_how_a_pod_ends_and_its_log_says_that_it_is_simulated(cluster):
    cluster.pods.decide(Outcome(exit_code=3, log="out of memory\n"), labels={"job-name": "flaky"}, times=1)
    spec = {"template": {"spec": pod_on("small", "unused")["spec"]}, "backoffLimit": 0}
    cluster.apply(kube_object("batch/v1", "Job", "flaky", "foxhunt", spec=spec))
    wait_until(lambda: cluster.get("job", "flaky")["status"].get("failed"))
    [pod] = cluster.get("pods", "--selector=job-name=flaky")
    assert pod["status"]["containerStatuses"][0]["state"]["terminated"]["exitCode"] == 3
    log = cluster.kubectl("logs", "--follow", "--namespace=foxhunt", pod["metadata"]["name"])
    assert log == f"{LOG_LABEL}out of memory\n"

    cluster.kubectl("delete", "job", "flaky", "--namespace=foxhunt", "--cascade=foreground")
    cluster.apply(kube_object("batch/v1", "Job", "flaky", "foxhunt", spec=spec))
    wait_until(lambda: cluster.get("job", "flaky")["status"].get("succeeded"))


def test_a_held_pod_fails_at_its_deadline(cluster):
    cluster.pods.decide(Outcome(hold=True), name="slow")
    pod = pod_on("small", "slow")
    pod["spec"]["activeDeadlineSeconds"] = 1
    cluster.apply(pod)
    wait_until(lambda: phase(cluster, "slow") == "Failed")
    assert cluster.get("pod", "slow")["status"]["reason"] == "DeadlineExceeded"


def test_a_drain_moves_a_deployments_pod(cluster):
    def nodes():
        return [pod["spec"].get("nodeName") for pod in cluster.get("pods", "--selector=app=web")]

    pod = {"metadata": {"labels": {"app": "web"}}, "spec": pod_on("small", "unused")["spec"]}
    pod["spec"] |= {"restartPolicy": "Always", "tolerations": []}
    spec = {"selector": {"matchLabels": {"app": "web"}}, "template": pod}
    cluster.apply(kube_object("apps/v1", "Deployment", "web", "foxhunt", spec=spec))
    wait_until(lambda: cluster.get("deployment", "web")["status"].get("readyReplicas"))
    [first] = nodes()
    cluster.kubectl("drain", first, "--force", "--timeout=300s")
    wait_until(lambda: nodes() not in ([], [None], [first]))
    cluster.kubectl("uncordon", first)


def test_a_pools_new_labels_and_taints_reach_its_nodes(cluster):
    pool, taints = cluster.cloud.named(POOL, "small"), [{"key": "slow", "value": "yes", "effect": "PreferNoSchedule"}]
    cluster.cloud.update(POOL, pool.id, {"labels": {"team": "ml"}, "taints": taints})
    wait_until(lambda: [node["spec"].get("taints") for node in cluster.get("nodes", "-l", "team=ml")] == [taints] * 2)
    cluster.cloud.update(POOL, pool.id, {"labels": None, "taints": None})
    wait_until(lambda: not cluster.get("nodes", "-l", "team"))


def test_deleting_a_claim_erases_its_volume_unless_it_is_retained(cluster):
    create_bound_claims(cluster, {"erased": "10Gi", "kept": "10Gi"}, pool="small")
    kept = cluster.get("pvc", "kept")["spec"]["volumeName"]
    cluster.kubectl("patch", "pv", kept, '--patch={"spec": {"persistentVolumeReclaimPolicy": "Retain"}}')
    cluster.kubectl("delete", "pvc", "kept", "erased", "--namespace=foxhunt")
    wait_until(lambda: [volume["status"]["phase"] for volume in cluster.get("pv")] == ["Released"])
    wait_until(lambda: [disk.name for disk in cluster.cloud.all(VOLUME)] == [kept])


def test_a_charts_webhook_blocks_nothing_since_its_pod_never_runs(cluster):
    webhook = {
        "name": "chart.example.org",
        "clientConfig": {"service": {"namespace": "foxhunt", "name": "absent"}},
        "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": ["configmaps"]}],
        "admissionReviewVersions": ["v1"],
        "sideEffects": "None",
    }
    api = "admissionregistration.k8s.io/v1"
    cluster.apply(kube_object(api, "ValidatingWebhookConfiguration", "chart", None, webhooks=[webhook]))
    for index in range(5):  # The API server takes a moment to learn of a webhook.
        assert "created" in cluster.kubectl("create", "configmap", f"after-{index}", "--namespace=foxhunt")
