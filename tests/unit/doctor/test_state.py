"""The backend, the state, and what an interrupted `up` leaves."""

import gzip
import json
import socket
from dataclasses import replace
from unittest.mock import Mock

import pytest

from foxcore.errors import InputError
from foxcore.parts.bundle import Bundle
from foxctl.doctor import interruption
from foxctl.doctor.backend import backend_mistakes
from foxctl.doctor.draft import Draft
from foxctl.live.state import backend_url, read_state
from tests.support.clinic import POOL, checks, recorded
from tests.support.live import release, thing, uuid
from tests.support.stacks import write_project

S3 = "s3://state?endpoint=s3.fr-par.scw.cloud&region=fr-par&s3ForcePathStyle=true"
SOUND = {
    "AWS_ACCESS_KEY_ID": "id",
    "AWS_SECRET_ACCESS_KEY": "key",
    "AWS_REQUEST_CHECKSUM_CALCULATION": "when_required",
    "AWS_RESPONSE_CHECKSUM_VALIDATION": "when_required",
}
LOCK = {"pid": 2**30, "username": "ci", "hostname": "runner-1", "timestamp": "noon"}
ARGO = {"argo": {}}


@pytest.mark.parametrize("address", ["https://state.s3.fr-par.scw.cloud", "https://s3.fr-par.scw.cloud/state/"])
def test_a_buckets_address_is_rewritten_as_a_backend(address):
    [found] = backend_mistakes(address, SOUND)
    assert found.commands == [f"pulumi login '{S3}'"]
    assert list(backend_mistakes(S3, SOUND)) == []


def test_scaleways_keys_alone_are_a_mistake_and_are_never_printed(tmp_path):
    environment = {"SCW_ACCESS_KEY": "a", "SCW_SECRET_KEY": "hunter2", "AWS_SHARED_CREDENTIALS_FILE": str(tmp_path)}
    found = list(backend_mistakes(S3, environment))
    assert checks(found) == ["backend-keys", "backend-checksums"] and found[0].severity == "error"
    assert 'AWS_SECRET_ACCESS_KEY="$SCW_SECRET_KEY"' in found[0].commands[0] and "hunter2" not in str(found)


def test_the_backend_is_found_where_pulumi_looks(tmp_path):
    project, home = write_project(tmp_path), {"PULUMI_HOME": str(tmp_path)}
    assert backend_url(project, home) is None
    (tmp_path / "credentials.json").write_text('{"current": "file://login"}')
    assert backend_url(project, home) == "file://login"
    (tmp_path / "Pulumi.yaml").write_text("backend: {url: 'file://project'}")
    assert backend_url(project, home) == "file://project"
    assert backend_url(project, home | {"PULUMI_BACKEND_URL": "file://variable"}) == "file://variable"


def test_a_compressed_state_is_read_and_a_broken_one_is_a_clear_error(tmp_path):
    project, folder = write_project(tmp_path), tmp_path / ".pulumi/stacks/foxhunt"
    folder.mkdir(parents=True)
    pool = {"urn": "urn:pulumi:prod::foxhunt::x:Pool::a", "type": "x:Pool", "id": "1", "custom": True}
    (folder / "prod.json.gz").write_bytes(
        gzip.compress(json.dumps({"checkpoint": {"latest": {"resources": [pool]}}}).encode())
    )
    (folder / "prod.json.bak").write_text("half")
    assert read_state("file://.", project, {}).find("Pool", "a").id == "1"
    (folder / "prod.json.gz").write_bytes(b"half")
    with pytest.raises(InputError, match=r"The state of prod in file://\. cannot be read"):
        read_state("file://.", project, {})


def test_recovery_unlocks_mends_helm_clears_the_pending_claims_the_orphans_and_then_deploys(clinic):
    def interrupted(state):
        known = tuple(each for each in state.resources if each.name != "new")
        return replace(state, resources=known, pending=(("creating", recorded("Pool", "new")),), locks=(LOCK,))

    revisions = [
        release("argo-workflows", "argo"),
        release("argo-workflows", "argo", status="pending-upgrade", revision=2),
    ]
    found = clinic.findings(revisions, pools={"new": POOL}, state=interrupted, **ARGO)
    assert [each for finding in found for each in finding.commands] == [
        "pulumi cancel --stack=prod",
        "helm rollback argo-workflows 1 --namespace=foxhunt",
        "pulumi refresh --stack=prod --clear-pending-creates",
        f"pulumi config set-all --stack=prod --path --plaintext=pools.new.importId=fr-par/{uuid('new')}",
        "pulumi up --stack=prod",
        "pulumi config rm-all --stack=prod --path pools.new.importId",
        "pulumi up --stack=prod",
    ]
    assert "ci on runner-1" in found[0].message


def test_only_a_release_that_never_worked_is_uninstalled_and_the_state_is_told(clinic):
    found = clinic.finding("stuck-release", release("argo-workflows", "argo", status="pending-install"), **ARGO)
    assert [each.split()[:2] for each in found.commands] == [["helm", "uninstall"], ["pulumi", "refresh"]]
    assert clinic.findings(release("gitlab", "gitlab", status="pending-install"), **ARGO) == []


def test_nothing_is_printed_while_pulumi_runs_on_this_machine(clinic, monkeypatch):
    assert not interruption.is_running_here(LOCK | {"hostname": socket.gethostname()})
    monkeypatch.setattr(interruption, "is_running_here", lambda lock: True)
    stuck = release("argo-workflows", "argo", status="pending-install")
    [found] = clinic.findings(stuck, state=lambda state: replace(state, locks=(LOCK,)), **ARGO)
    assert "Wait for it" in found.message and not found.commands


@pytest.mark.parametrize(
    ("host", "name", "status", "is_running"),
    [
        (socket.gethostname(), "pulumi", "sleeping", True),
        ("another-host", "pulumi", "sleeping", False),
        (socket.gethostname(), "bash", "sleeping", False),
        (socket.gethostname(), "pulumi", "zombie", False),
    ],
    ids=["at work", "elsewhere", "its id was reused", "ended"],
)
def test_a_lock_is_known_to_be_held_only_by_a_live_pulumi_here(monkeypatch, host, name, status, is_running):
    stand_in = Mock(status=lambda: status)
    stand_in.name = lambda: name
    monkeypatch.setattr(interruption.psutil, "Process", lambda _: stand_in)
    assert interruption.is_running_here(LOCK | {"hostname": host}) == is_running


def test_a_failed_release_is_left_to_the_next_up_and_one_that_the_state_lacks_is_imported(clinic):
    assert clinic.findings(release("argo-workflows", "argo", status="failed"), **ARGO) == []

    def without_it(state):
        return replace(state, resources=tuple(each for each in state.resources if each.kind != "Release"))

    found = clinic.finding("orphan", release("argo-workflows", "argo"), state=without_it, **ARGO)
    assert "argo.importId=foxhunt/argo-workflows" in found.commands[0]


def test_the_commands_act_on_the_stack_file_that_doctor_read(tmp_path):
    project = replace(write_project(tmp_path), stack_file=tmp_path / "other/Pulumi.prod.yaml")
    assert all(
        f"--config-file={project.stack_file}" in each for each in Draft(project, {}, Bundle()).deploy({("a",): 1})
    )


def test_a_job_is_deleted_only_if_pulumi_made_it_and_lost_it(clinic):
    def job(name, manager):
        metadata = {"labels": {"app.kubernetes.io/part-of": "foxhunt"}, "managedFields": [{"manager": manager}]}
        return thing("batch/v1", "Job", name, metadata=metadata)

    found = clinic.finding("orphan", job("lost", "pulumi-kubernetes-1"), job("theirs", "kubectl"))
    assert found.commands == ["kubectl -n foxhunt delete job lost"]


def test_import_ids_are_removed_only_after_an_up_has_used_them(clinic):
    pools = {"new": POOL | {"importId": f"fr-par/{uuid('new')}"}}

    def verbs(state=None):
        return [each.split()[1] for each in clinic.finding("import-ids", pools=pools, state=state).commands]

    assert verbs() == ["config", "up"]
    assert verbs(lambda state: replace(state, resources=state.resources[:2])) == ["up", "config", "up"]


def test_one_id_that_the_state_lacks_is_enough_to_need_that_up(clinic):
    pools = {name: POOL | {"importId": f"fr-par/{uuid(name)}"} for name in ("known", "new")}

    def without_new(state):
        return replace(state, resources=tuple(each for each in state.resources if each.name != "new"))

    assert clinic.finding("import-ids", pools=pools, state=without_new).commands[0] == "pulumi up --stack=prod"
