"""What the pipeline's file promises. tests/e2e runs its jobs."""

import json
import re
import shlex
import subprocess
from importlib.resources import files

import pytest
import typer
import yaml
from jsonschema import Draft7Validator

from foxctl.cli import app
from tests.support.cli import foxctl
from tests.support.stacks import ROOT

TEXT = (ROOT / ".gitlab-ci.yml").read_text()
PIPELINE = yaml.safe_load(TEXT)


def job(name):
    own = PIPELINE[name]
    parents = own.get("extends", [])
    return {
        key: value
        for parent in ([parents] if isinstance(parents, str) else parents)
        for key, value in job(parent).items()
    } | own


def test_it_passes_gitlabs_schema():
    schema = json.loads(files("check_jsonschema").joinpath("builtin_schemas/vendor/gitlab-ci.json").read_text())
    validator = Draft7Validator(schema)

    assert [error.message for error in validator.iter_errors(PIPELINE)] == []
    assert not validator.is_valid(PIPELINE | {"deploy": PIPELINE["deploy"] | {"interruptable": False}})


def test_deploying_is_serialised_with_previews_and_never_interrupted():
    deploy = job("deploy")

    assert deploy["interruptible"] is False and deploy["tags"]
    assert deploy["resource_group"] == job("live-preview")["resource_group"] == job("drift")["resource_group"]


@pytest.mark.parametrize("name", ["test", "check", "report"])
def test_the_jobs_of_every_merge_request_have_no_way_to_the_secrets(name):
    assert not job(name).keys() & {"environment", "tags", "variables"}


@pytest.mark.parametrize(("status", "skip", "deploys"), [(0, "", True), (1, "", False), (2, "", False), (1, "1", True)])
def test_deploying_waits_for_preflight(status, skip, deploys):
    stand_ins = f'python() {{ [ "$3" != preflight ] || return {status}; }}; pulumi() {{ echo "pulumi $1"; }}'
    script = "\n".join([stand_ins, f"SKIP_PREFLIGHT={skip}", *job("deploy")["script"]])
    done = subprocess.run(["bash", "-ec", script], capture_output=True, text=True)
    assert ("pulumi up" in done.stdout) == deploys


def test_the_cli_is_the_one_that_the_tests_run_on():
    pins = (ROOT / "foxctl/sandbox/toolchain/pins/pulumi/go.mod").read_text()
    assert f"github.com/pulumi/pulumi/pkg/v3 v{PIPELINE['variables']['PULUMI_VERSION']}" in pins


def test_every_foxctl_command_in_it_parses():
    lines = [line for each in PIPELINE.values() if "script" in each for line in each["script"]]
    calls = [shlex.split(match[1]) for line in lines if (match := re.search(r"-m foxctl ([^&;]*)", line))]
    group, samples = typer.main.get_command(app), {"$STATUS": "0", "$NCCL_TEST_FLAGS": "-pnodes=1"}

    assert {name for name, *_ in calls} == {"check", "report", "run", "preflight", "drift"}
    for name, *arguments in calls:
        group.get_command(None, name).make_context(name, [samples.get(each, each) for each in arguments])


@pytest.mark.parametrize(("source", "warned"), [("git+https://git.example.org/infra@abc", False), ("file:///a", True)])
def test_a_new_project_gets_it_and_hears_if_it_could_not_install_foxhunt(tmp_path, source, warned):
    result = foxctl("init", tmp_path, "--requirement", f"foxhunt-infra @ {source}")

    assert (tmp_path / ".gitlab-ci.yml").read_text() == TEXT
    assert ("the pipeline cannot reach" in result.stderr) == warned


@pytest.mark.parametrize("name", ["live-preview", "deploy", "drift"])
def test_a_job_that_runs_pulumi_keeps_its_plugins_and_nothing_else_of_its_home(name):
    [cached] = job(name)["cache"]["paths"]
    assert f"$CI_PROJECT_DIR/{cached}" == f"{job(name)['variables']['PULUMI_HOME']}/plugins/"
