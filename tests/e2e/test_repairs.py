"""Moves, and the way back from a killed `up`: each by the commands that `foxctl doctor` prints."""

import json
from subprocess import DEVNULL

import pytest

from foxcore.placement.pool import POOL_LABEL
from foxctl.replacement import CLUSTER, POOL, SNAPSHOT, VOLUME
from foxctl.sandbox.simulation.controls import Outcome
from tests.support.rehearsal import Operator, bindings, by_name, stateful_set
from tests.support.sandbox import succeeded, wait_until
from tests.support.stacks import REMOVE

OLD_ZONE = "fr-par-1"


@pytest.fixture(scope="module")
def bench(sandbox):
    """A small stack, with a data volume and a cache in the wrong zone."""

    def small(config):
        config["pools"] = {name: config["pools"][name] for name in ("platform", "gitlab", "ci-compile")}
        config["volumes"] = {
            "minio-data-new": {"size": "10Gi"},
            "archive": {"size": "20Gi", "zone": OLD_ZONE},
            "cache": {"size": "10Gi", "zone": OLD_ZONE, "disposable": True},
        }
        config |= {"workflows": {"enabled": False}, "runners": {}, "benchmarks": {}}

    sandbox.edit(small)
    succeeded(sandbox.up())
    return sandbox


def checks(findings):
    return [finding["check"] for finding in findings]


def disk_of(bench, claim):
    volume = bench.get("pv", bindings(bench)[claim][1])
    return bench.cloud.get(VOLUME, volume["spec"]["csi"]["volumeHandle"])


def source_of(bench, disk):
    """Follows a copy back through its import and export to the disk that it was made from."""
    stored = bench.cloud.get(SNAPSHOT, disk.properties["snapshotId"]).properties["import"]
    [exported] = [each for each in bench.cloud.all(SNAPSHOT) if each.properties.get("export") == stored]
    return exported.properties["volumeId"]


def test_a_hand_made_pool_and_its_volumes_move_to_a_new_zone_name_and_node_type(bench):
    [cluster] = bench.cloud.all(CLUSTER)
    bench.cloud.create(POOL, {"name": "old", "clusterId": cluster.id, "nodeType": "PRO2-XS", "size": 1})
    bench.apply(stateful_set("gitaly", "old", volume=True))
    bench.bind("archive", "cache", pool="old")
    wait_until(lambda: bench.get("statefulset", "gitaly")["status"].get("readyReplicas"))
    before = {claim: disk_of(bench, claim) for claim in ("archive", "cache", "data-gitaly-0")}
    for claim, disk in before.items():
        (bench.cloud.folder_of(disk.id) / "file").write_text(claim)
    operator = Operator(bench)

    [refusal] = operator.doctor("--can-drain=old")
    assert "gitaly-0 has nowhere to go" in refusal["blockers"][0] and "data-gitaly-0" in refusal["blockers"][0]

    operator.follow(operator.doctor())
    assert not [command for command in operator.commands if "drain" in command]
    operator.repair("--move=old", "--to=new", "--node-type=PRO2-S")

    pools = {pool.name: pool.properties for pool in bench.cloud.all(POOL)}
    assert "old" not in pools and (pools["new"]["zone"], pools["new"]["nodeType"]) == ("fr-par-2", "pro2_s")
    gitaly = bench.get("pod", "gitaly-0")
    assert (gitaly["status"]["phase"], gitaly["spec"]["nodeSelector"]) == ("Running", {POOL_LABEL: "new"})
    for claim in ("archive", "data-gitaly-0"):
        copy = disk_of(bench, claim)
        assert (copy.properties["zone"], source_of(bench, copy)) == ("fr-par-2", before[claim].id)
        assert [(bench.cloud.folder_of(each.id) / "file").read_text() for each in (before[claim], copy)] == [claim] * 2
    bench.bind("cache")
    assert disk_of(bench, "cache").properties["zone"] == "fr-par-2"
    assert checks(operator.doctor()) == ["old-volume"] * 3
    assert succeeded(bench.preview()).changes == []


def kill_up_when(bench, condition):
    process = bench.engine.start(bench.project, "up", "--yes", "--skip-preview", "--non-interactive", stdout=DEVNULL)
    wait_until(lambda: condition() or process.poll() is not None)
    assert process.poll() is None, "`up` ended before it could be killed"
    bench.engine.kill()
    process.wait()
    bench.pods.reset()


def releases(bench):
    return {
        each["name"]: each["status"] for each in json.loads(bench.helm("list", "-n", "foxhunt", "-a", "-o", "json"))
    }


def test_an_up_killed_during_a_create_and_a_helm_upgrade_is_recovered_with_no_orphan(bench):
    """Pods that never start keep `up` waiting, for Argo's upgrade first and for a new Deployment next."""
    operator = Operator(bench)
    bench.pods.decide(Outcome(start=False))
    bench.edit({"argo.extraValues": {"controller": {"resources": {"requests": {"cpu": "123m"}}}}})
    kill_up_when(bench, lambda: releases(bench)["argo-workflows"] == "pending-upgrade")
    found = operator.doctor()
    assert checks(found)[:4] == ["lock", "stuck-release", "pending-operation", "unfinished"]
    operator.follow(found)
    assert releases(bench) == {"argo-workflows": "deployed"}
    assert "123m" in json.dumps(bench.get("deployments"))

    labels = {"app": "web"}
    pod = {"containers": [{"name": "main", "image": "registry.example/web:1"}]}
    spec = {"selector": {"matchLabels": labels}, "template": {"metadata": {"labels": labels}, "spec": pod}}
    web = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec}
    (bench.project.manifests_dir / "web.yaml").write_text(json.dumps(web))
    bench.pods.decide(Outcome(start=False), name="web-*")
    kill_up_when(bench, lambda: ("Deployment", "web") in bench.uids())
    made = bench.uids()["Deployment", "web"]
    found, *_ = operator.repair()
    assert checks(found)[:5] == ["lock", "pending-operation", "orphan", "unfinished", "import-ids"]
    assert bench.uids()["Deployment", "web"] == made
    assert succeeded(bench.preview()).changes == []


def test_an_up_killed_during_a_first_install_and_a_job_is_recovered_with_no_orphan(bench):
    operator = Operator(bench)

    def jobs():
        return by_name(bench.get("jobs"), lambda job: job["metadata"]["uid"])

    earlier = jobs()
    bench.edit({"minio.buckets.more": {}, "argo.enabled": False})
    bench.pods.decide(Outcome(hold=True), name="minio-init-*")
    kill_up_when(bench, lambda: jobs().keys() - earlier.keys())
    found, *_ = operator.repair()
    assert checks(found)[:4] == ["lock", "pending-operation", "orphan", "unfinished"]
    assert len(jobs()) == 1 and releases(bench) == {}

    bench.edit({"argo.enabled": REMOVE})
    bench.pods.decide(Outcome(start=False), name="argo-*")
    kill_up_when(bench, lambda: releases(bench) == {"argo-workflows": "pending-install"})
    found, *_ = operator.repair()
    assert found[1]["commands"] == ["helm uninstall argo-workflows --namespace=foxhunt"]
    assert releases(bench) == {"argo-workflows": "deployed"}
    assert succeeded(bench.preview()).changes == []
