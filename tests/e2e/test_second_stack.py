"""A second stack: its reviews in a real repository, and its deployment in another namespace."""

import json

from components.loader import load_platform
from foxctl.sandbox.externals import provide_externals
from tests.support.cli import foxctl
from tests.support.gitlab import stand_in_gitlab
from tests.support.repository import commit_all
from tests.support.sandbox import succeeded
from tests.support.stacks import write_project


def test_each_stack_is_reviewed_in_a_note_of_its_own(tmp_path, monkeypatch):
    prod = write_project(tmp_path / "infra")
    staging, retired = prod.sibling("staging").stack_file, prod.sibling("retired").stack_file
    for name in ("staging", "retired"):
        assert foxctl("stack", "new", name, cwd=prod.root).status == 0
    commit_all(tmp_path)
    retired.unlink()
    staging.write_text(staging.read_text().replace("size: 150Gi", "size: 100Gi"))

    with stand_in_gitlab() as gitlab:
        for name, value in gitlab.variables.items():
            monkeypatch.setenv(name, value)
        command = ["report", "--all-stacks", "--base=HEAD", "--post", "--out", tmp_path / "out"]
        shrunk, first_notes = foxctl(*command, cwd=prod.root), gitlab.reports
        counts = json.loads((tmp_path / "out/counts.json").read_text())
        staging.write_text("config: [")
        broken = foxctl(*command, "--json", cwd=prod.root)

    assert (shrunk.status, broken.status, counts["update"]) == (1, 1, 1)
    assert first_notes[0].startswith("**No change** to `prod`")
    assert "Stack `staging`" in first_notes[1] and "A claim cannot shrink" in first_notes[1]
    assert "Stack `retired`" in first_notes[2] and "until `pulumi destroy`" in first_notes[2]
    assert gitlab.reports[::2] == first_notes[::2] and "Pulumi.staging.yaml:" in gitlab.reports[1]
    passes = {name: each["passes"] for name, each in json.loads(broken.stdout)["stacks"].items()}
    assert passes == {"prod": True, "staging": False, "retired": True}


def test_a_stack_in_another_namespace_is_deployed_examined_and_cannot_be_renamed(sandbox):
    sandbox.edit({"namespace.name": "research", "runners.rl.enabled": False})
    sandbox.project.sibling("twin").stack_file.write_text(sandbox.project.stack_file.read_text())
    provide_externals(sandbox, load_platform(sandbox.project))

    up = succeeded(sandbox.up())

    assert "[shared-name] The stack twin has the cluster 'foxhunt' too" in up.output
    assert "foxhunt" not in [each["metadata"]["name"] for each in sandbox.get("namespaces")]
    assert sandbox.get("deployment", "minio", namespace="research")["status"]["readyReplicas"] == 1
    assert "scw-registry" in [each["metadata"]["name"] for each in sandbox.get("secrets", namespace="research")]
    doctor = sandbox.foxctl("doctor", "--sandbox", "--json")
    assert (doctor.returncode, json.loads(doctor.stdout)["findings"]) == (0, []), doctor.stdout + doctor.stderr

    sandbox.edit({"namespace.name": "lab"})
    renamed = sandbox.up(preview_first=True)
    assert not renamed.ok and "protect" in renamed.output
    assert "lab" not in [each["metadata"]["name"] for each in sandbox.get("namespaces")]

    lost = sandbox.foxctl("sandbox", "lose", "disk", "minio-data-new")
    assert lost.returncode == 0, lost.stderr
