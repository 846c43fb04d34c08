"""Today's code takes over a stack that an earlier release deployed, and keeps whatever holds data or nodes."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path
from unittest.mock import patch

import pytest

from foxcore.placement.pool import CSI_ZONE_LABEL
from foxctl.replacement import CLUSTER, POOL, PRIVATE_NETWORK
from tests.support.released import COMMIT, released_project
from tests.support.sandbox import succeeded
from tests.support.stacks import ROOT

CLAIM = "kubernetes:core/v1:PersistentVolumeClaim"
KEPT = {CLUSTER: 1, PRIVATE_NETWORK: 1, POOL: 6, "kubernetes:core/v1:Namespace": 1, CLAIM: 10}
RECORD_MODULES = """
import json, pathlib, sys
ours = [each for name, each in list(sys.modules.items()) if name.split(".")[0] in ("components", "foxcore", "foxctl")]
files = [each.__file__ for each in ours if getattr(each, "__file__", None)]
pathlib.Path(__file__).with_name("modules.json").write_text(json.dumps(files))
"""


def recording(project):
    with (project.root / "__main__.py").open("a") as program:
        program.write(RECORD_MODULES)
    return project


def run_on(code, bench, project, *arguments):
    """Runs Pulumi, and fails unless every module of ours that the program loaded came from the folder `code`."""
    record = project.root / "modules.json"
    record.unlink(missing_ok=True)
    run = succeeded(bench.engine.run(project, *arguments))
    files = [Path(file).resolve() for file in json.loads(record.read_text())]
    assert (code / "components/program.py").resolve() in files
    assert [file for file in files if not file.is_relative_to(code.resolve())] == []
    return run


def kept_steps(run):
    """The steps on resources of the KEPT types, each with its type."""
    return [(type_, step) for step in run.steps if (type_ := step.urn.split("::")[2].rpartition("$")[2]) in KEPT]


def identities(bench):
    """What the cluster and the account say, whatever the engine reported."""
    cloud = {
        (type_, each.name): each.id for type_ in (CLUSTER, PRIVATE_NETWORK, POOL) for each in bench.cloud.all(type_)
    }
    objects = {(each["kind"], each["metadata"]["name"]): each["metadata"]["uid"] for each in bench.get("pvc,pv")}
    return cloud | objects


def nodes_of_pools(bench):
    """Which nodes each pool has, how often they were drained for an upgrade, and their labels."""
    return {each.name: (each.nodes, each.upgrades, each.properties["labels"]) for each in bench.cloud.all(POOL)}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The released project with the release's own packages in it, which come first on the path."""
    project = released_project(tmp_path_factory.mktemp("release") / "project")
    archive = subprocess.run(["git", "archive", COMMIT, "components", "foxctl"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.fail(
            f"This test needs the commit {COMMIT}, so it needs a full clone. In a shallow one: git fetch --unshallow\n"
            + archive.stderr.decode(),
            pytrace=False,
        )
    subprocess.run(["tar", "-x"], input=archive.stdout, cwd=project.root, check=True)
    return recording(project)


def test_todays_code_takes_over_the_released_stack_and_replaces_no_claim_pool_or_cluster(release, sandbox, tmp_path):
    # The sandbox runs today's MinIO for real, and only simulates the release's. So it must not run the bucket Job.
    with patch("foxctl.sandbox.engine.workspace.prepare_storage"):
        first = run_on(release.root, sandbox, release, "up", "--yes", "--skip-preview")
    assert Counter(type_ for type_, step in kept_steps(first) if step.op == "create") == KEPT
    # A bound claim has a volumeName that no program wrote. One is protected, and one is a cache, which is not.
    sandbox.bind("training-data-pvc", "bin-cache")
    sandbox.cloud.release_patch()  # From here on the state has an older version than the pools.
    before, nodes = identities(sandbox), nodes_of_pools(sandbox)
    assert all(CSI_ZONE_LABEL in labels for _, _, labels in nodes.values())

    old_program = recording(released_project(tmp_path / "old-program", from_init=True))
    new_program = released_project(tmp_path / "new-program")
    shutil.copy(ROOT / "__main__.py", new_program.root)
    programs = [old_program, recording(new_program)]

    # Both previews come first, so that each program meets the state as the release left it.
    for command in (["preview"], ["up", "--yes", "--skip-preview"]):
        for project in programs:
            steps = kept_steps(run_on(ROOT, sandbox, project, *command))
            which = f"{command[0]} of {project.root.name}"
            assert [str(step) for _, step in steps if step.op not in ("same", "update")] == [], which
            assert Counter(type_ for type_, _ in steps) == KEPT, which
            assert identities(sandbox).items() >= before.items(), which
            assert nodes_of_pools(sandbox) == nodes, which

    sandbox.project = new_program
    sandbox.edit({"pools.platform.max": 3})
    assert list(map(str, succeeded(sandbox.up()).changes)) == ["update Pool platform"]
    assert nodes_of_pools(sandbox) == nodes
