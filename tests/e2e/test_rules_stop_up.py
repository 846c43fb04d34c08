"""An error finding stops the real engine before it changes anything."""

import pytest

from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from tests.support.sandbox import succeeded
from tests.support.workloads import ELSEWHERE, HERE, as_yaml, kube, on, pod, stored, task

TEAM = as_yaml(kube("ConfigMap", "notes"), stored(task(nodeSelector={POOL_LABEL: "ci-compile"}), name="nightly"))


@pytest.fixture(scope="module")
def bench(sandbox):
    (sandbox.project.manifests_dir / "team.yaml").write_text(TEAM)
    succeeded(sandbox.up())
    return sandbox


def test_the_team_s_template_ships_with_its_pool_s_zone(bench):
    [template] = bench.get("workflowtemplate", "nightly")["spec"]["templates"]
    assert template["nodeSelector"] == {POOL_LABEL: "ci-compile", ZONE_LABEL: HERE}


@pytest.mark.parametrize("preview_first", [True, False])
def test_an_error_finding_fails_up_and_every_object_keeps_its_uid(bench, preview_first):
    before = bench.uids()
    far = {"pools.far": {"nodeType": "PRO2-XS", "min": 0, "max": 1, "zone": ELSEWHERE}}
    with bench.edited(far, {"team.yaml": as_yaml(pod(claim="test-data-pvc", **on("far", ELSEWHERE)))}):
        run = bench.up(preview_first=preview_first)
    assert not run.ok
    assert "team.yaml:12: error [volume-zone]" in run.output
    assert bench.uids() == before and ("ConfigMap", "notes") in before


def test_the_engine_warns_of_a_workload_that_the_program_declares_itself(bench):
    program = bench.project.root / "__main__.py"
    before = program.read_text()
    spec = {"containers": [{"name": "main", "image": "busybox:1.37"}]}
    own = f'from pulumi_kubernetes.core.v1 import Pod\nPod("own", spec={spec}, opts=cluster.after())\n'
    program.write_text(before + own)
    try:
        assert "[unchecked-workload] The program declares Pod/own itself" in succeeded(bench.preview()).output
    finally:
        program.write_text(before)


def test_up_fails_to_create_an_object_that_exists_and_leaves_it_alone(bench):
    bench.apply(kube("ConfigMap", "theirs", data={"owner": "them"}))
    with bench.edited(manifests={"more.yaml": as_yaml(kube("ConfigMap", "theirs", data={"owner": "us"}))}):
        run = bench.up()
    assert not run.ok and 'configmaps "theirs" already exists' in run.output
    assert bench.get("configmap", "theirs")["data"] == {"owner": "them"}


def test_only_the_sandbox_asks_its_older_provider_to_keep_empty_helm_values(bench):
    releases = [each for each in bench.engine.checkpoint()["resources"] if each["type"].endswith(":Release")]
    assert [each["inputs"]["allowNullValues"] for each in releases] == [True] * 3
    assert "allowNullValues" not in bench.foxctl("preview", "--json").stdout


def test_moving_and_splitting_a_file_changes_nothing(bench):
    first, second = TEAM.split("---\n")
    (bench.project.manifests_dir / "argo").mkdir()
    with bench.edited(manifests={"team.yaml": "", "argo/nightly.yml": second, "z.yaml": first}):
        succeeded(bench.preview("--expect-no-changes"))
