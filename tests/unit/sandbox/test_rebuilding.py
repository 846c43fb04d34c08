"""What a rebuilt sandbox keeps. The servers, Pulumi and Argo's controller are stand-ins."""

import pytest

from foxctl.sandbox import argo, control_plane, deploy, disasters
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState
from tests.support.stacks import write_project


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(SandboxState(tmp_path / "sandbox"))


@pytest.fixture
def project(tmp_path):
    return write_project(tmp_path / "project")


@pytest.fixture
def starts_argo(sandbox, project, monkeypatch):
    """No process ever runs, so each `up` finds what a reboot would leave."""
    started = []
    for owner, names in [
        (deploy, ("install_tools", "provide_externals", "_pulumi", "_on_ending_signals")),
        (control_plane, ("start_control_plane",)),
        (Sandbox, ("_start_simulator",)),
        (argo, ("install_crds",)),
    ]:
        for name in names:
            monkeypatch.setattr(owner, name, lambda *_, **__: None)
    monkeypatch.setattr(argo, "start_controller", lambda *_: started.append(True))

    def up(*, with_argo=False):
        started.clear()
        deploy.up(sandbox, project, with_argo=with_argo)
        return bool(started)

    return up


def test_argo_holds_until_down(sandbox, project, starts_argo):
    assert starts_argo(with_argo=True)
    assert starts_argo()
    deploy.preview(sandbox, project)
    assert starts_argo()
    disasters.lose_cluster(sandbox)
    assert starts_argo()
    sandbox.down()
    assert not starts_argo()


def test_a_stack_that_no_longer_has_argo_still_comes_up(project, starts_argo):
    assert starts_argo(with_argo=True)
    project.stack_file.write_text(
        "config:\n  foxhunt:zone: fr-par-2\n  foxhunt:pools: {platform: {nodeType: PRO2-XS, min: 1, max: 1}}\n"
        "  foxhunt:volumes: {minio-data-new: {size: 10Gi}}\n"
        "  foxhunt:argo: {enabled: false}\n  foxhunt:workflows: {enabled: false}\n"
    )
    assert not starts_argo()
