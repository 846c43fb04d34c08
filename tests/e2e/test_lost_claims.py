"""MinIO's claim is lost, then made again empty. Each time the commands that are printed bring its disk back."""

import json

import pytest

from foxctl.replacement import VOLUME
from foxctl.report.gather import live_review
from foxctl.report.live import read_live_preview
from foxctl.report.review import Review
from tests.support.rehearsal import Operator, bindings
from tests.support.sandbox import succeeded, wait_until

CLAIM = "minio-data-new"
POLICY = """
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: minio}
spec: {podSelector: {matchLabels: {a: b}}}
"""


@pytest.fixture(scope="module")
def bench(sandbox):
    def small(config):
        config["pools"] = {"platform": config["pools"]["platform"]}
        config["volumes"] = {CLAIM: {"size": "10Gi"}}
        config |= {"workflows": {"enabled": False}, "runners": {}, "benchmarks": {}}

    sandbox.edit(small)
    (sandbox.project.manifests_dir / "policy.yaml").write_text(POLICY)
    succeeded(sandbox.up())
    return sandbox


def disk_in_use(bench):
    wait_until(lambda: bench.get("deployment", "minio")["status"].get("readyReplicas") and bindings(bench)[CLAIM][1])
    return bench.get("pv", bindings(bench)[CLAIM][1])["spec"]["csi"]["volumeHandle"]


def lose_the_claim(bench):
    _, volume = bindings(bench)[CLAIM]
    bench.kubectl("delete", "pvc", CLAIM, "--namespace=foxhunt", "--wait=false")
    bench.kubectl("delete", "pods", "--selector=app.kubernetes.io/name=minio", "--namespace=foxhunt")
    wait_until(lambda: bench.get("pv", volume)["status"]["phase"] == "Released")


def test_a_lost_claim_comes_back_on_its_disk(bench):
    operator, original = Operator(bench), disk_in_use(bench)
    lose_the_claim(bench)

    found = operator.doctor()
    assert (found[0]["check"], found[0]["severity"]) == ("lost-claim", "error") and original in found[0]["message"]
    operator.follow(found)

    assert disk_in_use(bench) == original and len(bench.cloud.all(VOLUME)) == 1


def test_a_remade_claim_is_drift_and_goes_back_to_its_disk(bench):
    operator, original = Operator(bench), disk_in_use(bench)
    lose_the_claim(bench)
    succeeded(bench.up("--refresh"))
    empty = disk_in_use(bench)
    assert empty != original
    wait_until(
        lambda: (bench.cloud.folder_of(empty) / ".minio.sys/config/iam/policydb/users/foxhunt-engineers.json").exists(),
        timeout=60,
    )
    assert (bench.cloud.folder_of(empty) / "foxhunt-models").is_dir()

    drift = bench.foxctl("drift", "--sandbox", "--json")
    assert drift.returncode == 1, drift.stderr
    [remade], [same] = operator.doctor(), json.loads(drift.stdout)["findings"]
    assert remade["check"] == "remade-claim" and same["commands"][1:] == remade["commands"]
    operator.follow([remade])

    assert disk_in_use(bench) == original and bench.cloud.get(VOLUME, empty)
    assert [(each["check"], each["commands"]) for each in operator.doctor()] == [("old-volume", [])]
    assert succeeded(bench.preview("--refresh")).changes == []


def test_a_team_object_that_moves_to_another_component_is_left_as_it_is(bench):
    def policy():
        [urn] = [each["urn"] for each in bench.engine.checkpoint()["resources"] if ":NetworkPolicy::" in each["urn"]]
        return urn.split("::")[2].partition("$")[0], bench.get("networkpolicy", "minio")["metadata"]["uid"]

    component, uid = policy()
    bench.edit({"minio.networkPolicy": False})
    assert succeeded(bench.up()).changes == []
    assert (component, policy()) == ("foxhunt:index:Minio", ("foxhunt:index:TeamManifests", uid))


def test_naming_a_disk_replaces_a_bound_claim_and_doctor_never_offers_that_disk_for_erasing(bench):
    operator, disk, (_, volume) = Operator(bench), disk_in_use(bench), bindings(bench)[CLAIM]
    bench.edit({f"volumes.{CLAIM}.disk": disk})
    run = bench.preview("--json")
    [risk] = live_review(read_live_preview(run.stdout, "preview", run.exit_code), Review("prod")).refused
    assert (risk.change.name, risk.change.op) == (f"PersistentVolumeClaim/{CLAIM}", "replace")

    lose_the_claim(bench)
    operator.follow(operator.doctor())

    assert disk_in_use(bench) == disk
    [spare] = [each for each in operator.doctor() if each["subject"] == volume]
    assert spare["commands"] == [f"kubectl delete pv {volume}"]
