"""What is read from the repository and brought back to it, with stand-ins for its bucket and for restic."""

import json
from contextlib import nullcontext
from datetime import UTC, datetime
from unittest.mock import Mock

import pytest
from minio.datatypes import Object

from components.backup.destination import Destination
from foxcore.errors import InputError
from foxctl.backup import repository
from foxctl.backup.keys import Keys
from foxctl.backup.repository import Repository

REPOSITORY = Repository(Destination("http://127.0.0.1:1", "here", "bucket", "repo"), Keys("password", "key", "secret"))


def at(hour):
    return datetime(2026, 3, 1, tzinfo=UTC).replace(hour=hour)


def history(name, *events):
    """The newest first, as S3 lists them. An event is a version's id, or the hour of a deletion."""

    def fields(event):
        if isinstance(event, int):
            return {"is_delete_marker": True, "last_modified": at(event)}
        return {"version_id": event, "last_modified": at(23)}

    return [
        Object("bucket", f"repo/{name}", is_latest=str(each == events[0]).lower(), **fields(each)) for each in events
    ]


WIPED = [
    *history("config", 12, "config"),
    *history("data/pruned", 11, "pruned"),
    *history("data/rewritten", 13, "newer", 9, "older"),
    *history("index/back", "back", 12, "gone"),
    *history("locks/stale", 12, "lock"),
    *history("snapshots/last", 12, "snapshot"),
]


@pytest.fixture
def bucket(monkeypatch):
    stand_in = Mock()
    monkeypatch.setattr(Repository, "_bucket", lambda _: nullcontext(stand_in))
    return stand_in


@pytest.fixture
def restic(monkeypatch, tmp_path):
    def stand_in(script):
        (program := tmp_path / "restic").write_text(f"#!/bin/sh\n{script}\n")
        program.chmod(0o755)
        monkeypatch.setattr(repository, "_restic", lambda: program)

    return stand_in


@pytest.mark.parametrize(
    ("since", "versions"),
    [(None, ["newer", "snapshot", "config"]), (at(9), ["pruned", "newer", "snapshot", "config"]), (at(12), ["newer"])],
)
def test_undelete_brings_back_the_last_version_of_what_was_wiped_and_the_config_last(bucket, since, versions):
    bucket.list_objects.return_value = WIPED
    assert REPOSITORY.undelete(since) == len(versions)
    copies = [call.args for call in bucket.copy_object.call_args_list]
    assert [source.version_id for _, _, source in copies] == versions
    assert all(name == source.object_name for _, name, source in copies)
    bucket.list_objects.assert_called_once_with("bucket", "repo/", recursive=True, include_version=True)


@pytest.mark.parametrize(("listed", "words"), [(history("config", "config"), "still has its"), ([], "no old versions")])
def test_undelete_guesses_no_time_unless_the_config_was_deleted(bucket, listed, words):
    bucket.list_objects.return_value = listed
    with pytest.raises(InputError, match=words):
        REPOSITORY.undelete(None)


def test_snapshots_come_oldest_first_in_whatever_zone_they_were_taken(bucket, restic):
    bucket.list_objects.return_value = history("config", "config")
    times = {"later": "2026-03-01T01:30:00Z", "earlier": "2026-03-01T02:00:00+01:00"}
    listed = [{"id": name, "time": time, "hostname": "claim/data", "paths": ["/data"]} for name, time in times.items()]
    restic(f"echo '{json.dumps(listed)}'")
    assert [each.id for each in REPOSITORY.snapshots()] == ["earlier", "later"]


@pytest.mark.parametrize(
    ("file", "status", "words"),
    [("keys", 0, "no repository at"), ("config", 12, "password does not open"), ("config", 1, "cannot read.*: torn")],
)
def test_a_repository_that_cannot_be_read_is_not_taken_for_an_empty_one(bucket, restic, file, status, words):
    bucket.list_objects.return_value = history(file, "only")
    restic(f"echo []; echo torn >&2; exit {status}")
    with pytest.raises(InputError, match=words):
        REPOSITORY.snapshots()


def test_the_script_gets_the_folder_the_flags_and_only_the_backups_keys(restic, monkeypatch, tmp_path, capfd):
    restic("")
    monkeypatch.setenv("AWS_SESSION_TOKEN", "of-the-state")
    said = "$1 $OVERWRITE $RESTIC_PASSWORD $AWS_ACCESS_KEY_ID $AWS_SECRET_ACCESS_KEY$AWS_SESSION_TOKEN"
    monkeypatch.setattr(repository, "script", lambda _: f'restore_files() {{ echo "{said}"; return 4; }}')
    monkeypatch.setattr(repository, "tool", tmp_path.joinpath)
    assert REPOSITORY.restore_to(tmp_path / "new/out", {"OVERWRITE": "yes"}) == 4
    assert capfd.readouterr().err == f"{tmp_path}/new/out yes password key secret\n"
