"""The pipeline's merge request jobs, run by gitlab-ci-local in a shell: no image is pulled, so none is tested.

`pulumi` is a stand-in here. tests/e2e/test_report_engine.py reads what the real one prints.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from foxctl.sandbox.toolchain.cache import cached
from foxctl.sandbox.toolchain.conda import conda_environment
from tests.support.cli import foxctl
from tests.support.gitlab import stand_in_gitlab
from tests.support.repository import commit_all, git
from tests.support.stacks import ROOT, write_project

GITLAB_CI_LOCAL = "gitlab-ci-local@4.75.1"
IN_A_SHELL = ["--force-shell-executor", "--shell-isolation"]
UV = Path(sys.executable).with_name("uv")
NOT_INHERITED = ("CI_", "GITLAB_", "PULUMI_", "SCW_", "KUBECONFIG", "PYTHON", "VIRTUAL_ENV")
SECRETS = dict.fromkeys(["PULUMI_BACKEND_URL", "PULUMI_CONFIG_PASSPHRASE", "SCW_ACCESS_KEY", "SCW_SECRET_KEY"], "none")
TOKEN = "zQ7planted9xK2"
MERGE_REQUEST = {
    "CI_PIPELINE_SOURCE": "merge_request_event",
    "CI_COMMIT_BRANCH": "",
    "CI_MERGE_REQUEST_PROJECT_ID": "42",
    "CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "42",
    "CI_MERGE_REQUEST_TARGET_BRANCH_NAME": "main",
    "CI_MERGE_REQUEST_SOURCE_BRANCH_PROTECTED": "false",
}
PROTECTED = MERGE_REQUEST | {"CI_MERGE_REQUEST_SOURCE_BRANCH_PROTECTED": "true"}
OFFLINE_JOBS = dict.fromkeys(["test", "check", "report"], "on_success")


@pytest.fixture(scope="module")
def search_path():
    tools = conda_environment("nodejs=22", "rsync") / "bin"
    path = os.pathsep.join([str(tools), str(Path(sys.executable).resolve().parent), os.environ["PATH"]])

    def install(folder):
        command = [tools / "npm", "install", "--prefix", folder, "--ignore-scripts", "--no-audit", GITLAB_CI_LOCAL]
        subprocess.run(command, env=os.environ | {"PATH": path}, check=True)

    return f"{cached('gitlab-ci-local', [GITLAB_CI_LOCAL], install) / 'node_modules/.bin'}{os.pathsep}{path}"


def copy_sources(folder):
    for package in ("components", "foxcore", "foxctl"):
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".gitlab-ci.yml", ".gitignore", "requirements.txt", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture(scope="module")
def checkout(tmp_path_factory):
    """This project, whose jobs run the code beside them."""
    folder = copy_sources(tmp_path_factory.mktemp("checkout"))
    # The real `make test` runs this file's siblings. Here it is enough that the job reaches it.
    (folder / "Makefile").write_text("test:\n\t@echo stand-in for the tests\n")
    write_project(folder)
    commit_all(folder)
    return folder


@pytest.fixture(scope="module")
def new_project(tmp_path_factory):
    """What `foxctl init` makes of a wheel: no Makefile, and no code but the entry point."""
    folder, sources = tmp_path_factory.mktemp("new"), copy_sources(tmp_path_factory.mktemp("sources"))
    subprocess.run([UV, "build", "--quiet", "--wheel", "--out-dir", folder / "wheels"], cwd=sources, check=True)
    [wheel] = folder.glob("wheels/*.whl")
    (folder / "wheels/.gitignore").unlink(missing_ok=True)
    assert foxctl("init", folder, "--requirement", f"./wheels/{wheel.name}").status == 0
    commit_all(folder)
    return folder


@pytest.fixture
def pipeline(search_path, tmp_path):
    def run(repository, variables, *arguments):
        variables = {"CI_DEFAULT_BRANCH": "main", "CI_MERGE_REQUEST_DIFF_BASE_SHA": "HEAD"} | variables
        flags = [f"--variable={name}={value}" for name, value in variables.items()]
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
        git(repository, "config", "remote.origin.url", "https://gitlab.invalid/team/infra.git")
        return subprocess.run(
            ["gitlab-ci-local", *IN_A_SHELL, f"--home={tmp_path}", *flags, *arguments],
            cwd=repository,
            env=inherited | {"PATH": f"{tmp_path}{os.pathsep}{search_path}", "NO_COLOR": "1"},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )

    return run


def stand_in(folder, name, script):
    (folder / name).write_text(f"#!/bin/sh\n{script}\n")
    (folder / name).chmod(0o755)


@pytest.mark.parametrize(
    ("variables", "jobs"),
    [
        (MERGE_REQUEST, OFFLINE_JOBS),
        (PROTECTED, OFFLINE_JOBS | {"live-preview": "always", "nccl-test": "manual"}),
        (PROTECTED | {"CI_MERGE_REQUEST_SOURCE_PROJECT_ID": "43"}, OFFLINE_JOBS),
        (
            {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main"},
            dict.fromkeys(["test", "check", "live-preview"], "on_success") | {"deploy": "manual"},
        ),
        ({"CI_PIPELINE_SOURCE": "schedule", "CI_COMMIT_BRANCH": "main"}, {"drift": "on_success"}),
    ],
    ids=["merge request", "protected branch", "fork", "default branch", "schedule"],
)
def test_each_kind_of_pipeline_has_its_jobs(pipeline, checkout, variables, jobs):
    output = pipeline(checkout, variables, "--list-json").stdout

    listed = json.loads(output[output.index("[\n") : output.rindex("\n]") + 2])
    assert {job["name"]: job["when"] for job in listed if job["when"] != "never"} == jobs


def test_the_commented_line_gives_each_stack_its_own_live_jobs(pipeline, tmp_path):
    (folder := tmp_path / "two").mkdir()
    (folder / ".gitlab-ci.yml").write_text((ROOT / ".gitlab-ci.yml").read_text().replace("# parallel:", "parallel:"))
    commit_all(folder)

    output = pipeline(folder, {"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main"}, "--list-json").stdout

    assert all(f'"{job}: [{stack}]"' in output for job in ("live-preview", "deploy") for stack in ("prod", "staging"))


def test_a_merge_request_in_a_new_project_is_checked_and_reported_with_no_secret(pipeline, new_project):
    base, stack_file = git(new_project, "rev-parse", "HEAD"), new_project / "Pulumi.prod.yaml"
    stack_file.write_text(stack_file.read_text().replace("POP2-HC-32C-64G", "POP2-HM-16C-128G, protect: false"))
    head = commit_all(new_project)
    request = {"CI_MERGE_REQUEST_DIFF_BASE_SHA": base, "CI_MERGE_REQUEST_DESCRIPTION": "Acknowledge: Pool/ci-compile"}

    done = pipeline(new_project, MERGE_REQUEST | request)

    assert done.returncode == 0, done.stdout
    assert set(re.findall(r" PASS +(\S+)", done.stdout)) == {"check", "report"}
    report = (new_project / "foxhunt-report/report.md").read_text()
    assert report.startswith("## Ready, with 1 destructive change acknowledged")
    assert f"For commit `{head[:8]}`. Compared offline with `{base[:8]}`" in report
    counts = json.loads((new_project / "foxhunt-report/counts.json").read_text())
    assert counts["create"] == counts["delete"] == 1


def test_a_project_with_a_makefile_runs_its_tests(pipeline, checkout):
    done = pipeline(checkout, MERGE_REQUEST, "test")
    assert done.returncode == 0 and "stand-in for the tests" in done.stdout


def test_a_live_job_names_the_variable_that_it_lacks(pipeline, checkout):
    done = pipeline(checkout, PROTECTED | SECRETS | {"SCW_SECRET_KEY": ""}, "live-preview")
    assert done.returncode == 1 and "> SCW_SECRET_KEY is not set" in done.stdout


def test_the_live_job_fails_with_pulumi_posts_its_note_and_keeps_no_raw_preview(pipeline, checkout, tmp_path):
    urn = "urn:pulumi:prod::foxhunt::kubernetes:helm.sh/v3:Release::foxhunt/runner"
    states = {key: {"inputs": {"values": {"auth": value}}} for key, value in [("oldState", TOKEN), ("newState", "")]}
    document = {"steps": [{"op": "update", "urn": urn, **states}], "changeSummary": {"update": 1}}
    stand_in(tmp_path, "pulumi", f"echo '{json.dumps(document)}'; exit 255")

    with stand_in_gitlab() as gitlab:
        done = pipeline(checkout, PROTECTED | SECRETS | gitlab.variables, "live-preview")

    assert done.returncode == 1 and TOKEN not in done.stdout
    [note] = gitlab.reports
    assert note.startswith("## Blocked: the preview failed") and "`values.auth` changed" in note
    assert (checkout / "foxhunt-report/report.md").is_file()
    assert subprocess.run(["grep", "-rq", "--exclude-dir=.venv", TOKEN, checkout]).returncode == 1


def test_the_benchmark_job_goes_to_the_stacks_cluster_and_fails_with_its_command(
    pipeline, checkout, control_plane, tmp_path
):
    """tests/e2e/test_benchmarks_on_argo.py runs the template to its end."""
    kubeconfig = control_plane.state.kubeconfig
    stand_in(
        tmp_path, "pulumi", f"[ \"$*\" = 'stack output kubeconfig --stack prod --show-secrets' ] && cat {kubeconfig}"
    )

    done = pipeline(checkout, PROTECTED | SECRETS | {"NCCL_TEST_FLAGS": "-p iterations=7"}, "nccl-test")

    assert "The cluster has no template nccl-test" in done.stdout and " WARN " in done.stdout
    assert yaml.safe_load(kubeconfig.read_text())["users"][0]["user"]["token"] not in done.stdout
