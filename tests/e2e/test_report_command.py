"""`foxctl report --base` on real repositories."""

import json
import shutil
import subprocess

import pytest

from tests.support.repository import commit_all, git
from tests.support.sandbox import FOXCTL
from tests.support.stacks import ROOT, write_project

LOST_POD = """
apiVersion: v1
kind: Pod
metadata: {name: lost}
spec: {nodeSelector: {k8s.scaleway.com/pool-name: nowhere}, containers: [{name: a, image: "a:1"}]}
"""


def report(folder, *arguments):
    # The console script, for which the working directory is not on the module path.
    command = [*FOXCTL[:1], "-P", *FOXCTL[1:], "report", *arguments]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def files(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc"}


def test_each_side_runs_its_own_code_and_the_checkout_is_left_alone(tmp_path):
    write_project(tmp_path)
    for package in ("components", "foxcore", "foxctl"):
        shutil.copytree(ROOT / package, tmp_path / package, ignore=shutil.ignore_patterns("__pycache__"))
    (tmp_path / ".gitattributes").write_text("components export-ignore\n")
    code = tmp_path / "components/declare.py"
    original = code.read_text()
    code.write_text(original.replace("timeout=600", "timeout=601"))
    commit_all(tmp_path)
    code.write_text(original.replace("max_history=5", "max_history=6"))
    before = files(tmp_path)

    done = report(tmp_path, "--base", "HEAD")

    assert done.returncode == 0 and done.stdout.startswith("## Ready: nothing is destroyed\n")
    assert "`maxHistory`: `5` → `6`" in done.stdout and "`timeout`: `601` → `600`" in done.stdout
    assert "The program's code: `components/declare.py`" in done.stdout.partition("<details>")[0]
    assert files(tmp_path) == before


def test_the_stack_files_are_compared_setting_by_setting_and_a_comment_is_no_change(tmp_path):
    project = write_project(tmp_path)
    commit_all(tmp_path)
    project.stack_file.write_text(f"# A comment.\n{project.stack_file.read_text()}")
    assert report(tmp_path, "--base", "HEAD").stdout.startswith("**No change**")

    write_project(tmp_path, {"minio.memory": "8Gi"})
    found = json.loads(report(tmp_path, "--base", "HEAD", "--json").stdout)

    assert found["settings"] == [{"path": "minio.memory", "what": "changed", "old": "4Gi", "new": "8Gi", "risk": ""}]
    assert [(risk["name"], risk["topic"]) for risk in found["risks"]] == [("Deployment/minio", "restart")]


def test_a_project_in_a_subfolder_is_compared_with_the_last_commit_that_could_be_deployed(tmp_path):
    project = write_project(tmp_path / "my infra", {"volumes.old": {"size": "1Gi", "disposable": True}})
    sound = commit_all(tmp_path)
    write_project(project.root, manifests={"pod.yaml": LOST_POD})
    commit_all(tmp_path)
    (project.manifests_dir / "pod.yaml").unlink()

    blocked = report(project.root, "--base", "main")
    accepted = report(project.root, "--base", "main", "--acknowledge", "PersistentVolumeClaim/old")

    assert (blocked.returncode, accepted.returncode) == (1, 0)
    assert f"`{sound[:8]}`" in blocked.stdout and "cannot be deployed" in blocked.stdout
    assert accepted.stdout.startswith("## Ready, with 1 destructive change acknowledged")


def test_the_change_that_mends_a_fault_as_old_as_the_stack_gets_its_report(tmp_path):
    project = write_project(tmp_path, manifests={"pod.yaml": LOST_POD})
    commit_all(tmp_path)
    (project.manifests_dir / "pod.yaml").unlink()

    done = report(tmp_path, "--base", "main")

    assert "The base has errors" in done.stdout and "`prod`: 1 to delete." in done.stdout
    assert done.returncode == 1 and "`Acknowledge: Pod/lost`" in done.stdout


def test_a_new_projects_findings_point_at_files_of_the_repository(tmp_path):
    commit_all(tmp_path)
    write_project(tmp_path / "infra", manifests={"pod.yaml": LOST_POD})

    done = report(tmp_path, "--base", "HEAD", "--config", "infra/Pulumi.prod.yaml", "--out", "out")

    [issue] = [
        each for each in json.loads((tmp_path / "out/code-quality.json").read_text()) if each["severity"] == "blocker"
    ]
    assert done.returncode == 1 and "no file for this stack" in done.stdout
    assert issue["location"] == {"path": "infra/manifests/pod.yaml", "lines": {"begin": 5}}


def test_a_base_that_has_moved_on_and_new_requirements_are_pointed_out(tmp_path):
    write_project(tmp_path)
    first = commit_all(tmp_path)
    (tmp_path / "requirements.txt").write_text("foxhunt-infra==9\n")
    commit_all(tmp_path)
    git(tmp_path, "checkout", "--quiet", first)

    done = report(tmp_path, "--base", "main")

    assert "commits that this branch lacks" in done.stdout and "requirements.txt differs" in done.stdout


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--base", "--output=x"], "names no commit"),
        (["--base", "HEAD"], "Did you mean 'nodeType'?"),
        (["--preview", "absent.json"], "No such file"),
        (["--preview", "Pulumi.yaml"], "is not the output of `pulumi preview --json`"),
    ],
)
def test_unusable_input_is_exit_2_and_replaces_the_last_verdict(tmp_path, arguments, cause):
    commit_all(tmp_path)
    write_project(tmp_path, {"pools.extra": {"nodeTyp": "PRO2-S", "min": 0, "max": 1}})

    done = report(tmp_path, *arguments, "--out", "out")

    assert (done.returncode, done.stdout) == (2, "") and cause in done.stderr
    assert (tmp_path / "out/report.md").read_text().startswith("## Blocked: the preview failed")
