import sys

import pytest

from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.processes import Processes, running_kubeconfig
from foxctl.sandbox.state import FOLDER_VARIABLE, SandboxState

# Like a Pulumi plugin, the child leaves its parent's process group.
PARENT = "import subprocess; subprocess.run(['sleep', '600'], start_new_session=True)"


@pytest.fixture
def new_processes(tmp_path):
    made = []

    def new(name):
        state = SandboxState(tmp_path / name)
        state.create()
        made.append(Processes(state))
        return made[-1]

    yield new
    for processes in made:
        processes.kill()


def test_a_later_command_ends_the_children_too_and_spares_another_sandbox(new_processes, tmp_path):
    ours, theirs = new_processes("sandbox"), new_processes("sandbox-2")
    ours.start("server", [sys.executable, "-c", PARENT])
    theirs.start("server", ["sleep", "600"])
    ours.wait_for("server", lambda: len(ours.running()) == 2)
    started = list(ours.running())
    Processes(SandboxState(tmp_path / "sandbox")).kill()
    assert [process for process in started if process.is_running() and process.status() != "zombie"] == []
    assert theirs.roles() == {"server"}


def test_a_server_that_exits_is_named_with_its_last_words(new_processes):
    processes = new_processes("sandbox")
    processes.start("etcd", ["sh", "-c", "echo the disk is full; exit 3"])
    with pytest.raises(SandboxError, match=r"(?s)etcd exited with status 3.*the disk is full"):
        processes.wait_for("kube-apiserver", lambda: False)


def test_the_users_credentials_do_not_get_in(new_processes, monkeypatch, tmp_path):
    for name in ("KUBECONFIG", "SCW_SECRET_KEY", "PULUMI_BACKEND_URL", "AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, "theirs")
    environment = new_processes("sandbox").environment("pulumi")
    assert "theirs" not in environment.values()
    assert environment["HOME"].startswith(str(tmp_path))


def test_a_folder_with_other_files_is_never_emptied(tmp_path):
    (tmp_path / "thesis.txt").touch()
    for action in (SandboxState(tmp_path).create, SandboxState(tmp_path).remove):
        with pytest.raises(SandboxError, match="no sandbox made"):
            action()
    assert (tmp_path / "thesis.txt").exists()


def test_a_command_that_needs_the_sandbox_says_how_to_start_it(tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with pytest.raises(SandboxError, match="foxctl sandbox up"):
        running_kubeconfig()
