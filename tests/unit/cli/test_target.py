import subprocess
import sys

import pytest

from foxcore.errors import InputError
from foxctl.sandbox.state import FOLDER_VARIABLE
from foxctl.target import Target
from tests.support.stacks import ROOT, write_project

REAL, SANDBOX = Target.of(sandbox=False), Target.of(sandbox=True)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path / "sandbox"))
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
    monkeypatch.setenv("PULUMI_BACKEND_URL", f"file://{tmp_path}/mine")
    monkeypatch.setenv("PATH", str(tmp_path))
    return write_project(tmp_path)


def test_each_target_has_its_own_backend(project, tmp_path):
    assert REAL.backend(project).url == f"file://{tmp_path}/mine"
    assert SANDBOX.backend(project) == (f"file://{tmp_path}/sandbox/backend", {})


def test_a_sandbox_that_is_down_does_not_fall_back_on_the_users_cluster_or_pulumi(project):
    with pytest.raises(InputError, match="foxctl sandbox up"), SANDBOX.connect():
        pass
    with pytest.raises(InputError, match="foxctl sandbox up"):
        SANDBOX.pulumi(project, "refresh")


def test_the_real_target_runs_the_pulumi_on_the_path_in_the_project(project, tmp_path):
    with pytest.raises(InputError, match="`pulumi` is not on the PATH"):
        REAL.pulumi(project, "refresh")
    (tmp_path / "pulumi").write_text('#!/bin/sh\necho "$*"; pwd >&2; exit 3\n')
    (tmp_path / "pulumi").chmod(0o700)
    assert REAL.pulumi(project, "refresh") == (3, "refresh --stack=prod\n", f"{project.root}\n")


def test_choosing_a_target_loads_no_client():
    script = "import sys; from foxctl.target import Target; Target.of(sandbox=True); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert {"lightkube", "httpx2", "foxctl.live", "foxctl.sandbox"}.isdisjoint(loaded)
