from dataclasses import replace
from datetime import UTC, datetime

import pytest

from foxcore.errors import InputError
from foxctl.backup.actions import Restore
from foxctl.backup.keys import Keys, find_keys
from foxctl.backup.snapshots import Snapshot, choose, source_named
from foxctl.target import RealTarget
from tests.support.cli import foxctl
from tests.support.stacks import PROD

# As `pulumi config set --secret` wrote it, with the passphrase correct-horse.
STACK_FILE = """\
encryptionsalt: v1:4YQMQ7v0zKI=:v1:0JLB7t9uWLEGWbP2:va2ZBSjuDEwl2WRVv85L35ciamMIww==
config:
  foxhunt:backupPassword:
    secure: v1:t7gK4dN1335vbCyY:4VqSTextKGHLrWezEMdEG8YWQ1Ew0p07aM+XDNjYo6fVuQHD5Hi+
  foxhunt:backupSecretKey:
    secure: v1:I8lrk4sX1OL1vwfa:PQD795NwZkjIOxXI6iZqDO4ncpMXtwQ7Wzpw9Hk=
"""


def snapshot(day, files=100, generation=1, complete=True):
    time = datetime(2026, 3, day, 1, 0, 30, 500_000, UTC)
    return Snapshot(f"{day:08x}" * 8, "claim/data", time, "/data", files, files * 10, generation, complete)


WEEK = [snapshot(1), snapshot(2), snapshot(3, complete=False), snapshot(4), snapshot(5, complete=False)]


@pytest.mark.parametrize(
    ("at", "day"),
    [
        (None, 4),
        ("2026-03-02", 2),
        ("2026-03-03", 2),
        ("2026-03-02T00:59", 1),
        ("2026-03-02 01:00", 2),
        (WEEK[1].when, 2),
        ("2026-03-02T01:00:29", 1),
        ("2026-03-02T02:00+01:00", 2),
        ("2026-03-02T01:30+01:00", 1),
        ("00000005", 5),
    ],
)
def test_a_time_takes_the_last_complete_snapshot_up_to_its_end(at, day):
    assert choose(WEEK, at).time.day == day


@pytest.mark.parametrize(
    ("snapshots", "at", "words"),
    [
        (WEEK, "2026-02-28", "Its oldest is 00000001"),
        (WEEK, "yesterday", "is not a time such as"),
        (WEEK, "9999-12-31", "is not a time such as"),
        (WEEK, "deadbeef", "has no snapshot deadbeef"),
        (WEEK[-1:], None, "Every snapshot is incomplete"),
        ([*WEEK, snapshot(6, 10, 2), snapshot(7, 1, 3)], None, "--at 00000006 .* from before the loss"),
    ],
)
def test_no_snapshot_is_guessed(snapshots, at, words):
    with pytest.raises(InputError, match=words):
        choose(snapshots, at)


def test_a_loss_that_was_mended_is_no_obstacle():
    assert choose([*WEEK, snapshot(6, 10, 2), snapshot(7, 90, 2)], None).time.day == 7


@pytest.mark.parametrize(("half", "less"), [({"files": 50}, {"files": 49}), ({"bytes": 500}, {"bytes": 499})])
def test_over_half_of_the_files_or_of_the_bytes_is_a_loss(half, less):
    last = snapshot(6, generation=2)
    assert choose([*WEEK, replace(last, **half)], None).time.day == 6
    with pytest.raises(InputError, match="lost over half"):
        choose([*WEEK, replace(last, **less)], None)


def test_a_snapshot_is_read_from_restics_listing():
    listed = {"id": "ab", "hostname": "claim/data", "time": "2026-03-01T02:00:00+01:00", "paths": ["/data"]}
    more = {
        "tags": ["incomplete", "generation=12"],
        "summary": {"total_files_processed": 3, "total_bytes_processed": 9},
    }
    bare = Snapshot("ab", "claim/data", datetime(2026, 3, 1, 1, tzinfo=UTC), "/data", 0, 0, 1, True)
    assert Snapshot.of(listed) == bare
    assert Snapshot.of(listed | more).to_json() == {
        "id": "ab",
        "source": "claim/data",
        "time": "2026-03-01T01:00:00Z",
        "files": 3,
        "bytes": 9,
        "generation": 12,
        "complete": False,
    }


def test_a_name_needs_its_kind_only_if_both_have_it():
    sources = ["bucket/data", "claim/data", "bucket/models"]
    assert [source_named(name, sources, "") for name in ("models", "claim/data")] == ["bucket/models", "claim/data"]
    with pytest.raises(InputError, match="Say bucket/data or claim/data"):
        source_named("data", sources, "")
    with pytest.raises(InputError, match="Did you mean 'models'"):
        source_named("modles", sources, "")


@pytest.mark.parametrize(("only", "pattern"), [(None, ""), (".", ""), ("a/", "/a"), ("/a/[b]*", r"/a/\[b]\*")])
def test_a_path_stays_a_path(only, pattern):
    assert Restore("data", only=only).variables(WEEK[0])["ONLY"] == pattern


def test_with_no_cluster_the_keys_come_from_variables_and_the_stack_file(tmp_path, monkeypatch):
    (file := tmp_path / "Pulumi.prod.yaml").write_text(STACK_FILE)
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "none"))
    monkeypatch.setenv("FOXHUNT_BACKUP_ACCESS_KEY", "KEY@project")
    monkeypatch.delenv("PULUMI_CONFIG_PASSPHRASE", raising=False)
    with pytest.raises(InputError, match="set FOXHUNT_BACKUP_PASSWORD, FOXHUNT_BACKUP_SECRET_KEY"):
        find_keys(file, "foxhunt", RealTarget())
    monkeypatch.setenv("PULUMI_CONFIG_PASSPHRASE", "correct-horse")
    assert find_keys(file, "foxhunt", RealTarget()) == Keys("pässword of the backup", "KEY@project", "from the file")
    monkeypatch.setenv("PULUMI_CONFIG_PASSPHRASE", "wrong")
    with pytest.raises(InputError, match="The passphrase does not open"):
        find_keys(file, "foxhunt", RealTarget())


def test_the_commands_say_when_the_backup_is_off():
    done = foxctl("restore", "foxhunt-models", cwd=PROD.root)
    assert (done.status, "The backup is off in Pulumi.prod.yaml" in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        ((), "Say what to restore"),
        (("datasets", "--all"), "in one way"),
        (("--all", "--buckets"), "in one way"),
        (("--all", "--only", "a"), "--only needs the name"),
        (("--all", "--at", "yesterday"), "is not a time"),
        (("--buckets", "--at", "4bd582ca"), "of one bucket or claim"),
    ],
)
def test_a_restore_names_what_it_restores(arguments, problem):
    done = foxctl("restore", *arguments)
    assert done.status == 2 and problem in done.stderr
