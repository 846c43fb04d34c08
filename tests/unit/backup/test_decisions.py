"""What the commands ask of the cluster and of restic. Both are stand-ins here; tests/e2e has the real ones."""

import base64
from contextlib import nullcontext
from dataclasses import replace
from functools import cache

import pytest

from components.backup.destination import SECRET, SECRET_FIELDS
from components.backup.jobs import KEPT_STATUS, LABELS
from foxctl.backup import actions
from foxctl.backup.repository import Repository
from foxctl.backup.running import JobRunner
from foxctl.target import RealTarget
from tests.support.cli import foxctl
from tests.support.live import StandInApi, bound_claim, pod, thing
from tests.support.stacks import PROD
from tests.support.workloads import HERE, claim, controller, on, pod_spec, small_platform
from tests.unit.backup.test_commands import snapshot

MODELS, DATA, NOTES = "bucket/models", "claim/data", "claim/notes"
DAYS = {MODELS: [1], DATA: [2, 3], NOTES: [4], "claim/retired": [5]}


@cache
def platform():
    notebook = controller("Deployment", pod_spec(claim="notes", **on("small")), strategy={"type": "Recreate"})
    return small_platform(
        claim("notes", f"foxhunt-bssd-{HERE}"),
        notebook,
        volumes={"data": {"size": "1Gi"}, "store": {"size": "1Gi"}},
        minio={"pool": "small", "volume": "store", "buckets": {"models": {}, "fresh": {}}},
        argo={"enabled": False},
        backup={"enabled": True, "pool": "small"},
    )


class StandIns:
    """Records each script that would run, in a Job or on this machine. One fails if `failing` is among its sources."""

    def __init__(self):
        keys = thing("v1", "Secret", SECRET, data=dict.fromkeys(SECRET_FIELDS, base64.b64encode(b"key").decode()))
        jobs = ("backup-buckets", "backup-claim-data", "backup-claim-notes", "backup-drill")
        cron_jobs = (thing("batch/v1", "CronJob", name) for name in jobs)
        self.api = StandInApi([keys, *cron_jobs, *bound_claim("data"), *bound_claim("notes")])
        self.sources, self.variables, self.pods, self.in_place_of, self.folders = [], [], [], [], []
        self.failing = None

    def run_job(self, _name, spec, in_place_of=None):
        [container] = spec["template"]["spec"]["containers"]
        self.sources.append(container["args"])
        self.variables.append({each["name"]: each.get("value") for each in container["env"]})
        self.pods.append(spec["template"]["spec"])
        self.in_place_of.append(in_place_of)
        return KEPT_STATUS if self.failing in container["args"] else 0

    def run_here(self, folder, variables):
        self.folders.append(str(folder))
        self.variables.append(variables)
        return int(str(folder).endswith(str(self.failing)))

    def remove(self, name):
        self.api.objects = [each for each in self.api.objects if each["metadata"]["name"] != name]


@pytest.fixture
def stand_ins(monkeypatch):
    them = StandIns()
    held = [replace(snapshot(day), source=source) for source, days in DAYS.items() for day in days]
    monkeypatch.chdir(PROD.root)
    for name in ("PASSWORD", "ACCESS_KEY", "SECRET_KEY"):
        monkeypatch.setenv(f"FOXHUNT_BACKUP_{name}", "key")
    monkeypatch.setattr(actions, "load_platform", lambda _: platform())
    monkeypatch.setattr(RealTarget, "connect", lambda _: nullcontext(them.api))
    monkeypatch.setattr(JobRunner, "run", them.run_job)
    monkeypatch.setattr(Repository, "snapshots", lambda _: held)
    monkeypatch.setattr(Repository, "restore_to", them.run_here)
    return them


@pytest.mark.parametrize("where", [[], ["--to", "out"]], ids=["in the cluster", "here"])
@pytest.mark.parametrize(
    ("flags", "day", "only", "overwrite"),
    [([], 3, "", ""), (["--at", "2026-03-02", "--only", "a/b", "--overwrite"], 2, "/a/b", "yes")],
)
def test_the_script_gets_the_sources_own_snapshot_and_the_flags(stand_ins, where, flags, day, only, overwrite):
    done = foxctl("restore", "data", *flags, *where)
    [variables] = stand_ins.variables
    assert {"SNAPSHOT": f"{snapshot(day).id}:/data", "ONLY": only, "OVERWRITE": overwrite}.items() <= variables.items()
    assert (done.status, stand_ins.sources, stand_ins.folders) == ((0, [], ["out"]) if where else (0, [[DATA]], []))


@pytest.mark.parametrize("where", [[], ["--to", DATA]], ids=["in the cluster", "here"])
def test_a_restore_that_fails_is_not_called_verified(stand_ins, where):
    stand_ins.failing = DATA
    done = foxctl("restore", "data", *where)
    assert (done.status, done.stdout) == (1, "")


@pytest.mark.parametrize(("flag", "sources"), [("--all", [MODELS, DATA, NOTES]), ("--buckets", [MODELS])])
def test_each_source_with_a_snapshot_is_restored_to_a_folder_of_its_own(stand_ins, flag, sources):
    done = foxctl("restore", flag, "--to", "out")
    assert (done.status, stand_ins.folders) == (0, [f"out/{each}" for each in sources])
    assert "Passing over bucket/fresh: it has no snapshot" in done.stderr
    assert ("Passing over claim/retired: the stack no longer has it" in done.stderr) == (flag == "--all")


def test_a_failure_holds_up_no_other_source_and_is_named_at_the_end(stand_ins):
    stand_ins.failing = MODELS
    stand_ins.remove("data")
    done = foxctl("restore", "--all")
    assert (done.status, stand_ins.sources) == (1, [[MODELS], [NOTES]])
    assert "has no claim data" in done.stderr and done.stderr.endswith(f"Not restored in full: {MODELS}, {DATA}\n")


def test_restoring_nothing_is_no_success(stand_ins, monkeypatch):
    assert "no longer backs up claim/retired" in foxctl("restore", "retired").stderr
    monkeypatch.setattr(Repository, "snapshots", lambda _: [])
    done = foxctl("restore", "--all")
    assert (done.status, stand_ins.sources) == (2, []) and "nothing to restore" in done.stderr


@pytest.mark.parametrize(
    ("user", "joins"),
    [
        ({"on": "small-1"}, True),
        ({}, False),
        ({"on": "small-1", "status": {"phase": "Succeeded"}}, False),
        ({"on": "small-1", "labels": LABELS}, False),
    ],
    ids=["running", "pending", "finished", "the backup's own"],
)
def test_a_restore_joins_only_a_pod_that_holds_the_claim(stand_ins, user, joins):
    stand_ins.api.objects.append(pod("user", claims=["notes"], **user))
    foxctl("restore", "notes")
    [job] = stand_ins.pods
    assert ("podAffinity" in job.get("affinity", {})) == joins


@pytest.mark.parametrize(
    ("arguments", "in_place_of", "status"),
    [
        ([], ["backup-buckets", "backup-claim-data", "backup-claim-notes"], 1),
        (["notes"], ["backup-claim-notes"], 0),
        (["models"], [None], 0),
        (["--drill"], ["backup-drill"], 1),
        (["--drill", "notes"], [None], 0),
    ],
)
def test_a_run_counts_for_a_cron_job_only_if_it_does_all_its_work(stand_ins, arguments, in_place_of, status):
    stand_ins.failing = DATA
    assert (foxctl("backup", "now", *arguments).status, stand_ins.in_place_of) == (status, in_place_of)
    assert not any("ALLOW_EMPTY" in each for each in stand_ins.variables)


def test_only_what_is_named_may_be_empty(stand_ins):
    foxctl("backup", "now", "models", "--allow-empty")
    assert (stand_ins.sources, stand_ins.variables[0]["ALLOW_EMPTY"]) == ([[MODELS]], "yes")


@pytest.mark.parametrize(
    ("lacking", "arguments", "words"),
    [
        ("backup-claim-data", ["backup", "now", "data"], "lacks the CronJob backup-claim-data"),
        (SECRET, ["restore", "data"], "lacks the Secret foxhunt/backup"),
    ],
)
def test_nothing_runs_where_the_backup_is_not_deployed(stand_ins, lacking, arguments, words):
    stand_ins.remove(lacking)
    done = foxctl(*arguments)
    assert (done.status, stand_ins.sources) == (2, []) and words in done.stderr


def test_a_backup_of_nothing_is_no_success(stand_ins, monkeypatch):
    empty = small_platform(volumes={}, backup={"enabled": True, "pool": "small"})
    monkeypatch.setattr(actions, "load_platform", lambda _: empty)
    done = foxctl("backup", "now")
    assert done.status == 2 and "The backup covers nothing" in done.stderr
