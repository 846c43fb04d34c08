import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.toolchain import go, tools
from foxctl.sandbox.toolchain.cache import CACHE_VARIABLE, cached


@pytest.fixture(autouse=True)
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv(CACHE_VARIABLE, str(tmp_path / "cache"))


@pytest.fixture
def on_path(tmp_path, monkeypatch):
    """Puts a shell script on an otherwise empty PATH."""
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PULUMI_HOME", str(tmp_path / "pulumi-home"))

    def add(name, script=""):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"#!/bin/sh\n{script}\n")
        file.chmod(0o755)
        return file

    return add


def test_callers_at_the_same_time_share_one_whole_install():
    installs = []

    def install(folder):
        installs.append(folder)
        time.sleep(0.05)
        (folder / "program").touch()

    with ThreadPoolExecutor(4) as threads:
        seen = list(threads.map(lambda _: (cached("tool", ["1"], install) / "program").exists(), range(4)))
    assert (seen, len(installs)) == ([True] * 4, 1)
    assert cached("tool", ["2"], install) != installs[0]


def test_an_interrupted_install_is_done_again_from_nothing():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", ["1"], interrupted)
    folder = cached("tool", ["1"], lambda folder: (folder / "whole").touch())
    assert [file.name for file in folder.glob("[!.]*")] == ["whole"]


def test_the_users_pulumi_is_used_only_if_it_has_the_kubernetes_plugin(on_path, monkeypatch):
    monkeypatch.setattr(go.GoProgram, "installed", lambda program: f"built {program.name}")
    cli = on_path("pulumi")
    assert tools.pulumi_tools().cli == "built pulumi"
    plugins = [
        on_path(f"pulumi-home/plugins/resource-kubernetes-v{version}/pulumi-resource-kubernetes")
        for version in ("4.9.0", "4.34.2")
    ]
    assert tools.pulumi_tools() == tools.PulumiTools(cli, plugins[1])


def test_a_go_that_is_too_old_gives_way_to_conda_forges_and_a_failure_says_why(on_path, tmp_path, monkeypatch):
    on_path("go", "echo go version go1.21.0 linux/amd64")
    on_path("conda/bin/go", "echo no route to the module >&2; exit 1")
    monkeypatch.setattr(go, "conda_environment", lambda spec: tmp_path / "conda")
    with pytest.raises(SandboxError, match="Could not build pulumi:\nno route to the module"):
        tools.PULUMI.installed()


@pytest.mark.parametrize("program", [tools.PULUMI, tools.KUBERNETES_PLUGIN, tools.ARGO_CONTROLLER])
def test_each_go_module_is_pinned_with_its_checksum(program):
    assert f"\n{program.module} v" in (go.PINS / program.pins / "go.sum").read_text()


def test_without_the_sandbox_extra_a_download_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "rattler", None)
    with pytest.raises(SandboxError, match=r"(?s)restic=.*`sandbox` extra.*-m pip install py-rattler=="):
        tools.tool("restic")
