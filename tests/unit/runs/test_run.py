import os
import socket
import subprocess
import sys

import pytest
import yaml

from foxcore.errors import InputError
from foxcore.placement.pool import POOL_LABEL
from foxctl.runs.preflight import external_secrets, require_prerequisites
from foxctl.runs.request import RunRequest
from foxctl.runs.vetting import templates_of
from tests.support.cli import foxctl
from tests.support.runs import documented_workflow
from tests.support.stacks import prod_platform, write_project

THEIRS = """
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata:
  name: backtest
  annotations:
    foxhunt.io/requires: |
      [{"api_version": "a.org/v1", "kind": "Ledger", "remedy": "Install it.", "unless": {"days": "1"}}]
spec:
  entrypoint: backtest
  arguments: {parameters: [{name: notes}, {name: pool, value: ci-compile}]}
  templates:
    - name: backtest
      inputs: {parameters: [{name: days, default: "5"}]}
      nodeSelector: {k8s.scaleway.com/pool-name: "{{workflow.parameters.pool}}"}
      container:
        image: example.org/backtest:1
        command: [backtest]
        env: [{name: NOTES, value: "{{workflow.parameters.notes}}"}]
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`foxctl run` on a machine with no network and no kubeconfig."""
    monkeypatch.chdir(write_project(tmp_path, manifests={"theirs.yaml": THEIRS}).root)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It tried to connect."))
    return lambda *arguments: foxctl("run", *arguments)


def test_a_dry_run_prints_the_whole_workflow_with_its_values(run):
    result = run("train-multi-seed", "--profile", "-p", "gpu-pool=ci-training", "--dry-run")
    workflow = yaml.safe_load(result.stdout)
    assert (result.status, result.stderr, workflow["kind"]) == (0, "", "Workflow")
    assert {"name": "profile", "value": "true"} in workflow["spec"]["arguments"]["parameters"]
    train = workflow["spec"]["templates"][-1]
    assert train["nodeSelector"][POOL_LABEL] == "ci-training"
    assert {"name": "PROFILE", "value": "true"} in train["container"]["env"]
    assert "workflow.parameters" not in result.stdout


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["nsys-test", "-p", "gpu-pool=ci-trainig"], 1, "Did you mean 'ci-training'?"),
        (["nsys-test", "-p", "gpu-pool=ci-compile"], 1, "nvidia.com/gpu"),
        (["backtest", "-p", "notes=", "-p", "pool=gitlab"], 1, "taint"),
        (["nsys-test", "-p", "comit-ref=main"], 2, "Did you mean 'commit-ref'?"),
        (["nsys-test", "--profile"], 2, "no parameter 'profile'"),
        (["nsys-test", "-p", "commit-ref=--upload-pack=x"], 2, "commit-ref cannot be '--upload-pack=x'"),
        (["nsys-test", "-p", "nsys-extra-args=--output=/x"], 2, "nsys-extra-args cannot be"),
        (["nsys-test", "-p", "cuda-compute-cap=90"], 2, "Choose from: 89."),
        (["train-multi-seed", "-p", "seeds=0"], 2, "from 1 to 99"),
        (["train-multi-seed", "-p", "profile=false", "--profile"], 2, "given twice"),
        (["train-multi-seed", "-p", "seeds"], 2, "NAME=VALUE"),
        (["gds-benchmark", "-p", "worker-env=A=1\nKVIKIO_TASK_SIZE=16M"], 2, "worker-env: Line 2"),
        (["backtest"], 2, "needs a value for notes"),
        (["backtest", "-p", "notes={{workflow.uid}}"], 2, "Argo would take for an expression"),
        (["backtest", "-p", "notes=\x1b"], 2, "control character"),
        (["backtest", "--from-file", "notes=missing.txt"], 2, "missing.txt"),
        (["backtest", "--from-file", f"notes={os.devnull}"], 2, "is empty"),
        (["nsys-tset"], 2, "Did you mean 'nsys-test'?"),
        (["nsys-test"], 2, "There is no kubeconfig"),
    ],
)
def test_a_run_that_cannot_work_is_refused_with_no_cluster(run, arguments, status, complaint):
    result = run(*arguments)
    assert (result.status, result.stdout) == (status, "") and complaint in result.stderr


def test_a_teams_template_takes_any_text_from_a_file_and_the_inputs_of_its_entry_point(run, tmp_path):
    text = 'a: "b"\n$(c) = ü\n'
    (tmp_path / "notes.txt").write_text(text, encoding="utf-16")
    spec = yaml.safe_load(run("backtest", "--from-file", "notes=notes.txt", "-p", "days=3", "--dry-run").stdout)["spec"]
    assert spec["templates"][0]["container"]["env"] == [{"name": "NOTES", "value": text}]
    assert {"name": "days", "value": "3"} in spec["arguments"]["parameters"]


def test_a_dry_run_prints_utf_8_in_any_locale(run):
    command = [sys.executable, "-m", "foxctl", "run", "backtest", "-p", "notes=Zoë", "--dry-run"]
    printed = subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "ascii"})
    assert {"name": "notes", "value": "Zoë"} in yaml.safe_load(printed)["spec"]["arguments"]["parameters"]


def test_an_env_file_is_submitted_as_it_was_understood(run, tmp_path):
    (tmp_path / "worker.env").write_text("# tuned\r\nexport KVIKIO_TASK_SIZE=8MiB\r\nA = b c\r\n", "utf-8-sig")
    spec = yaml.safe_load(run("gds-benchmark", "--from-file", "worker-env=worker.env", "--dry-run").stdout)["spec"]
    assert {"name": "worker-env", "value": "KVIKIO_TASK_SIZE=8388608\nA='b c'"} in spec["arguments"]["parameters"]


def test_only_the_secrets_that_others_create_are_looked_for():
    for secret_keys, expected in [((), {"ssh-privatekey"}), (("gitSshKey",), None)]:
        platform = prod_platform(secret_keys=secret_keys)
        needed = external_secrets(RunRequest(templates_of(platform)["nsys-test"], {}), platform)
        assert needed.get("argo-git-ssh-key") == expected and "minio-credentials" not in needed


def test_a_missing_operator_is_named_unless_the_values_do_without():
    class ClusterWithoutIt:
        def find(self, path):
            return None if path.startswith("/apis/") else {"data": {}}

    platform = prod_platform(team=THEIRS)
    template = templates_of(platform)["backtest"]
    require_prerequisites(RunRequest(template, {"notes": "", "days": "1"}), platform, ClusterWithoutIt())
    with pytest.raises(InputError, match=r"does not know Ledger \(a.org/v1\). Install it."):
        require_prerequisites(RunRequest(template, {"notes": ""}), platform, ClusterWithoutIt())


def test_help_after_a_template_lists_its_parameters(run):
    ours, theirs = run("train-multi-seed", "--help"), run("--help", "backtest")
    assert ours.status == 0 and "  seeds=3\n      How many seeds, from 1 to 99.\n" in ours.stdout
    assert "  days=5\n  notes (required)\n  pool=ci-compile\n" in theirs.stdout
    assert "Did you mean 'nsys-test'?" in run("nsys-tset", "--help").stderr
    assert "--no-wait" in run("--help").stdout and run().status == 2


def test_the_documented_workflow_is_short_and_passes_the_checks(tmp_path):
    text = documented_workflow()
    result = foxctl("check", "--strict", cwd=write_project(tmp_path / "own", manifests={"own.yaml": text}).root)
    assert result.status == 0 and "No findings. Proved" in result.stdout and len(text.splitlines()) <= 32
