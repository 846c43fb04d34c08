"""The command, its report, and what its commands do in a real shell."""

import json
import os
import subprocess
from contextlib import nullcontext

import pytest

from foxcore.errors import InputError
from foxctl.doctor import gather
from foxctl.shell import chained, copy_secret
from foxctl.target import RealTarget
from tests.support.cli import foxctl
from tests.support.clinic import MISPLACED, disk, snapshot
from tests.support.live import WRONG, bound_claim, pod


@pytest.fixture
def doctor(clinic, monkeypatch):
    """With a kubeconfig alone."""

    def run(*flags, things=(), **options):
        case = clinic.case(*things, **options)
        monkeypatch.setattr(RealTarget, "connect", lambda _: nullcontext())
        monkeypatch.setattr(gather, "Inventory", lambda _: case.cluster)
        monkeypatch.setattr(RealTarget, "account", lambda *_: None)
        return foxctl("doctor", *flags)

    monkeypatch.delenv("PULUMI_BACKEND_URL", raising=False)
    monkeypatch.setenv("PULUMI_HOME", str(clinic.folder))
    return run


@pytest.fixture
def shell(tmp_path):
    """Every program is a stand-in that logs its call, and fails if the call holds `failing`."""

    def run(script, failing):
        log = tmp_path / "calls"
        log.write_text("")
        for name in ("pulumi", "kubectl", "scw", "foxctl"):
            body = f'echo "{name} $*" >>{log}\ncase "{name} $*" in *"$FAILING"*) exit 1;; esac\n'
            (tmp_path / name).write_text(f"#!/bin/sh\n{body}")
            (tmp_path / name).chmod(0o700)
        environment = {"PATH": f"{tmp_path}:{os.defpath}", "FAILING": failing}
        return subprocess.run(["sh", "-c", script], env=environment).returncode, log.read_text().splitlines()

    return run


def test_with_a_kubeconfig_alone_it_says_what_it_left_out(doctor):
    stuck = [pod("build", "old", claims=["data"]), bound_claim("data", policy="Delete")]
    result = doctor("--json", things=stuck, pools={"old": MISPLACED})
    report = json.loads(result.stdout)
    found = {each["check"]: each for each in report["findings"]}
    assert result.status == 1 and {"reclaim-policy", "pool-zone"} < found.keys()
    assert f"Its pool, old, is in {WRONG}" in found["pending:wrong-zone"]["message"]
    assert ["no backend is set" in report["leftOut"][0], "no Scaleway keys" in report["leftOut"][1]] == [True, True]
    assert "Left out: empty pools" in doctor().stdout


def test_data_with_one_copy_is_a_note_and_no_finding(doctor):
    stack = {"things": [bound_claim("data")], "volumes": {"data": {"size": "10Gi"}}}
    assert "note: No second copy exists of data." in doctor(**stack).stdout
    report = json.loads(doctor("--json", **stack).stdout)
    assert "second copy" in report["notes"][0] and "second copy" not in str(report["findings"])


@pytest.mark.parametrize(
    ("flags", "words"), [(["--move=a"], "both --move POOL and --to"), (["--leave=platfrom"], "Did you mean 'platform'")]
)
def test_bad_options_are_named(doctor, flags, words):
    result = doctor(*flags)
    assert result.status == 2 and words in result.stderr


def test_an_unreachable_cluster_is_an_error_that_hides_no_backend_mistake(clinic, monkeypatch):
    def refuse(_):
        raise InputError("The cluster cannot be reached.")

    clinic.case()
    monkeypatch.setattr(RealTarget, "connect", refuse)
    monkeypatch.setenv("PULUMI_BACKEND_URL", "https://state.s3.fr-par.scw.cloud")
    result = foxctl("doctor")
    assert result.status == 2 and "cannot be reached" in result.stderr and "[backend-url]" in result.stdout


@pytest.mark.parametrize("failing", ["kubectl wait", "--can-drain", "kubectl drain"])
def test_a_pasted_pool_move_stops_at_the_command_that_fails(doctor, shell, failing):
    adopted = {"importId": "fr-par/11111111-1111-1111-1111-111111111111"}
    report = doctor(things=[pod("web", on="old-1")], pools={"old": MISPLACED}, cluster=adopted).stdout
    [step] = [each for each in report.split("\n\n") if "[pool-zone]" in each]
    script = "\n".join(line for line in step.splitlines() if line.startswith("     "))
    assert shell(script, "nothing")[0] == 0
    status, calls = shell(script, failing)
    assert status == 1 and failing in calls[-1]


def test_a_bucket_that_is_made_on_demand_hides_no_earlier_failure(clinic, shell):
    things = bound_claim("data", WRONG), disk("data", WRONG), snapshot("data", "move-data", WRONG)
    script = chained(clinic.finding("volume-zone", *things).commands, "")
    assert shell(script, "bucket get")[0] == 0
    status, calls = shell(script, "snapshot wait")
    assert (status, len(calls)) == (1, 1)


def test_a_secret_that_cannot_be_read_is_not_set(shell):
    script = copy_secret("a; scw b", "$(scw c)", "prod", "key")
    assert [each.split()[0] for each in shell(script, "nothing")[1]] == ["kubectl", "pulumi"]
    status, calls = shell(script, "kubectl")
    assert (status, len(calls)) == (1, 1)
