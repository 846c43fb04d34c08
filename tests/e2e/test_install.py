"""foxhunt installed into a clean environment outside the checkout, and used in a project that `foxctl init` made."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from foxctl.sandbox.state import FOLDER_VARIABLE
from foxctl.sandbox.toolchain.cache import CACHE_VARIABLE
from tests.support.stacks import ROOT, STRANDED

UV = Path(sys.executable).with_name("uv")
NOT_INHERITED = ("PYTHONPATH", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")


def run(*command, cwd, status=0, **variables):
    environment = {key: value for key, value in os.environ.items() if key not in NOT_INHERITED}
    result = subprocess.run(command, cwd=cwd, env=environment | variables, capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    return result


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree as a git repository of its own, so that uncommitted changes are tested too."""
    folder = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).stdout.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name, follow_symlinks=False)
    run("git", "init", "--quiet", cwd=folder)
    run("git", "add", ".", cwd=folder)
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-qm", "All", cwd=folder)
    return folder


def install(folder, requirement):
    run(UV, "venv", "--python", sys.executable, folder / "venv", cwd=folder)
    run(UV, "pip", "install", "--python", folder / "venv", "-c", ROOT / "requirements.txt", requirement, cwd=folder)
    return folder / "venv/bin/foxctl"


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "wheel":
        run(UV, "build", "--out-dir", folder, cwd=repository)
        [source] = folder.glob("*.whl")
    else:
        source = f"git+{repository.as_uri()}"
    foxctl = install(folder, source)
    run(foxctl, "init", "project", cwd=folder)
    return foxctl, folder / "project"


def test_preview_and_check_work_in_a_new_project(installed):
    foxctl, project = installed
    preview = json.loads(run(foxctl, "preview", "--json", cwd=project).stdout)
    assert preview["findings"] == []
    assert {"foxhunt/minio", "foxhunt/nsys-test", "ci-training-l40s"} <= {each["name"] for each in preview["resources"]}
    assert preview["cost"]["idleMonthlyEur"] > 0

    run(foxctl, "check", cwd=project)
    (project.parent / "stranded.yaml").write_text(STRANDED)
    assert "nowhere" in run(foxctl, "check", "../stranded.yaml", cwd=project, status=1).stdout


def test_a_new_project_has_the_pipeline(installed):
    foxctl, project = installed
    [shipped] = foxctl.parents[1].glob("lib/*/site-packages/foxctl/pipeline/gitlab-ci.yml")
    for file in (shipped, project / ".gitlab-ci.yml"):
        assert not file.is_symlink() and file.read_text() == (ROOT / ".gitlab-ci.yml").read_text()


def test_the_projects_requirements_install_the_same_package(installed):
    foxctl, project = installed
    plan = run(
        UV,
        "pip",
        "install",
        "--dry-run",
        "--reinstall",
        "--python",
        foxctl.parents[1],
        "-r",
        "requirements.txt",
        cwd=project,
    )
    source = (project / "requirements.txt").read_text().split()[-1].removeprefix(".")
    assert any(line.startswith(" + foxhunt-infra") and source in line for line in plan.stderr.splitlines())
    others = {line[3:] for line in plan.stderr.splitlines() if line.startswith(" + ") and source not in line}
    assert len(others) > 50 and others <= set((ROOT / "requirements.txt").read_text().split())


def test_without_its_extra_the_sandbox_says_what_to_install(installed, tmp_path):
    foxctl, project = installed
    refusal = run(foxctl, "sandbox", "up", cwd=project, status=2, **{CACHE_VARIABLE: str(tmp_path)}).stderr
    assert "-m pip install py-rattler==" in refusal and "Traceback" not in refusal


def test_the_sandbox_deploys_a_new_project(installed, tmp_path):
    foxctl, project = installed
    sandbox = {FOLDER_VARIABLE: str(tmp_path / "sandbox")}
    try:
        run(foxctl, "sandbox", "up", cwd=project, **sandbox)
        assert "minio-data-new" in run(foxctl, "sandbox", "status", cwd=project, **sandbox).stdout
    finally:
        run(foxctl, "sandbox", "down", cwd=project, **sandbox)


def test_an_unrelated_components_folder_is_named_by_foxctl_and_by_the_program(installed, tmp_path):
    foxctl, project = installed
    project = shutil.copytree(project, tmp_path / "project")
    (project / "components").mkdir()
    (project / "components/__init__.py").touch()
    message = "components is not foxhunt's `components` package"
    refusal = run(foxctl, "preview", cwd=project, status=2).stderr
    assert message in refusal and "Traceback" not in refusal
    assert message in run(foxctl.with_name("python"), ".", cwd=project, status=1).stderr


def test_a_checkout_is_previewed_with_its_own_code_not_the_installed(installed, repository, tmp_path):
    foxctl, _ = installed
    checkout = shutil.copytree(repository, tmp_path / "checkout", symlinks=True)
    spec = checkout / "components/storage/spec.py"
    spec.write_text(spec.read_text().replace("{namespace}-bssd-", "edited-"))
    assert "edited-fr-par-2" in run(foxctl, "preview", "--json", cwd=checkout).stdout
