"""The backup's scripts and commands with real restic, rclone and MinIO, and each way in which restic hides a fault."""

import json
import os
import random
import stat
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle
from threading import Event

import pytest
from minio.error import S3Error
from minio.versioningconfig import VersioningConfig

from foxctl.sandbox.toolchain.tools import tool
from tests.support.backup import BUCKET, CLAIM, VAULT, BackedUpStack, described, empty, write
from tests.support.minio import running_minio
from tools.waiting import wait_until

MODELS = "foxhunt-models"
WEIGHTS = random.Random(0).randbytes(2**20)
FILES = {
    "run-1/weights.bin": WEIGHTS,
    "run-1/secret-strategy.txt": b"buy low, sell high",
    "run-2/[a] $(HOME) *.txt": b"odd name",
    "run-2/a $(HOME) b.txt": b"what that name would match as a pattern",
    ".hidden": b"",
}


def passed(result):
    assert result.status == 0, result.stdout + result.stderr
    return result


def failed(result, status, words):
    assert (result.status, words in result.stdout + result.stderr) == (status, True), result.stdout + result.stderr


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """A repository with one snapshot of the claim, which each test gets a copy of."""
    with running_minio(tmp_path_factory.mktemp("minio")) as minio:
        minio.client().make_bucket(VAULT)
        minio.client().set_bucket_versioning(VAULT, VersioningConfig("Enabled"))
        stack = BackedUpStack(tmp_path_factory.mktemp("first"), minio)
        made = minio.create_buckets(stack.platform)
        assert made.returncode == 0, made.stderr
        passed(stack.init())
        write(stack.claim, FILES | {"sealed/file": b"in a read-only folder"})
        os.link(stack.claim / "run-1/weights.bin", stack.claim / "best.bin")
        (stack.claim / "latest").symlink_to("run-1")
        (stack.claim / "sealed").chmod(0o555)
        (stack.claim / "run-1/secret-strategy.txt").chmod(0o600)
        stack.claim.chmod(0o2770)
        stack.content = described(stack.claim)
        write(stack.claim, {"lost+found/#12": b"the file system's own"})
        passed(stack.back_up(CLAIM))
        yield stack


@pytest.fixture
def stack(first, tmp_path):
    """Its claim is a new, empty disk."""
    stack = BackedUpStack(tmp_path, first.minio, keep={"daily": 1, "weekly": 0, "monthly": 0})
    stack.copy_repository_of(first)
    return stack


def objects(minio):
    return {name: minio.read(MODELS, name) for name in minio.names(MODELS)}


def wrapped_restic(stack, rest_of_the_line):
    wrapper = stack.folder / "bin/restic"
    write(stack.folder, {"bin/restic": f"#!/bin/sh\n{tool('restic')} {rest_of_the_line}\n".encode()})
    wrapper.chmod(0o755)
    return wrapper


def largest_pack(stack):
    packs = stack.client.list_objects(VAULT, f"{stack.prefix}/data/", recursive=True)
    return max(packs, key=lambda pack: pack.size).object_name


def damage(stack, pack):
    whole = stack.minio.read(VAULT, pack)
    stack.minio.put(VAULT, pack, whole[:100_000] + b"oops" + whole[100_004:])


def test_nothing_readable_leaves_and_plain_restic_reads_it_back(first, tmp_path):
    stored = b"".join(name.encode() + first.minio.read(VAULT, name) for name in first.files())
    assert not [each for each in (b"secret-strategy", b"buy low", b"test-data-pvc", WEIGHTS[:16]) if each in stored]
    first.restic("restore", f"latest:{first.claim}", "--host", CLAIM, "--target", tmp_path)
    assert described(tmp_path) == first.content


def test_a_claim_comes_back_whole_and_nothing_is_overwritten_unless_told(stack, first):
    passed(stack.restore(CLAIM))
    assert described(stack.claim) == first.content
    assert stat.S_IMODE(stack.claim.stat().st_mode) == 0o2770

    (stack.claim / "run-2/a $(HOME) b.txt").unlink()
    (stack.claim / "latest").unlink()
    (stack.claim / "latest").symlink_to("run-2")
    # Both names of the linked file change.
    write(stack.claim, {"run-1/secret-strategy.txt": b"buy high, sell low", "best.bin": b"worse", "new": b"newer"})
    changed = described(stack.claim)
    kept = stack.restore(CLAIM)
    failed(kept, 4, "(4 in all):\n  best.bin\n  latest\n  run-1/secret-strategy.txt\n  run-1/weights.bin\n")
    assert described(stack.claim) == first.content | changed

    passed(stack.restore(CLAIM, overwrite=True))
    assert described(stack.claim) == first.content | {"new": changed["new"]}


def test_a_bucket_comes_back_through_keys_that_cannot_do_more(stack):
    minio, keys = stack.minio, stack.platform.site.store.backup_keys
    versions = {name: minio.put(MODELS, name, data).version_id for name, data in FILES.items()}
    reader, writer = (minio.scoped_client(stack.platform, keys[access]) for access in ("read", "write"))
    with pytest.raises(S3Error, match="AccessDenied"):
        minio.put(MODELS, "new", b"", reader)
    with pytest.raises(S3Error, match="AccessDenied"):
        writer.remove_object(MODELS, ".hidden", version_id=versions[".hidden"])

    # A bucket that is gone fails the Job, and the others still get their turn.
    stack.client.remove_bucket("argo-logs")
    failed(stack.back_up("bucket/argo-logs", "bucket/foxhunt-binaries", BUCKET), 1, "argo-logs could not be read")
    stack.client.remove_object(MODELS, "run-1/weights.bin")
    minio.put(MODELS, "run-1/secret-strategy.txt", b"buy high, sell low")
    failed(stack.restore(BUCKET), 4, "(1 in all):\n  run-1/secret-strategy.txt\n")
    assert objects(minio) == FILES | {"run-1/secret-strategy.txt": b"buy high, sell low"}
    passed(stack.restore(BUCKET, overwrite=True))
    assert objects(minio) == FILES
    assert stack.client.stat_object(MODELS, ".hidden").version_id == versions[".hidden"]
    drilled = passed(stack.drill("bucket/foxhunt-binaries", BUCKET, CLAIM))
    assert f"Restored {BUCKET}: 5 files" in drilled.stdout


def test_objects_that_are_overwritten_meanwhile_are_copied_whole(stack):
    bucket, done = "foxhunt-training-results", Event()
    contents = [WEIGHTS, WEIGHTS[::-1]]

    def overwrite():
        for content in cycle(contents):
            stack.minio.put(bucket, "checkpoint", content)
            if done.wait(0.05):
                return

    stack.minio.put(bucket, "checkpoint", WEIGHTS)
    with ThreadPoolExecutor(1) as thread:
        writer = thread.submit(overwrite)
        result = stack.back_up(f"bucket/{bucket}")
        done.set()
    writer.result()
    passed(result)
    passed(stack.foxctl("restore", bucket, "--to", stack.claim))
    assert (stack.claim / "checkpoint").read_bytes() in contents


def test_a_restore_to_a_folder_needs_no_cluster(stack, first):
    [listed] = json.loads(passed(stack.foxctl("backup", "list", "--json")).stdout)["snapshots"]
    assert (listed["source"], listed["files"]) == (CLAIM, 7)
    out = stack.folder / "out"
    # restic exits 0 when --include matches nothing.
    failed(stack.foxctl("restore", "test-data-pvc", "--to", out, "--only", "run-3"), 1, "has nothing at /run-3")
    passed(stack.foxctl("restore", "test-data-pvc", "--to", out, "--only", "run-2/[a] $(HOME) *.txt"))
    assert sorted(described(out)) == ["run-2", "run-2/[a] $(HOME) *.txt"]
    done = passed(stack.foxctl("restore", "test-data-pvc", "--to", out, "--at", listed["time"]))
    assert described(out) == first.content
    assert done.stdout.startswith(f"Restored and verified {CLAIM}")


def test_a_wrong_password_or_key_is_named_at_once(stack):
    before = stack.files()
    stack.keys["password"] = "another long password"
    failed(stack.init(), 3, "backupPassword is not the password")
    failed(stack.back_up(CLAIM), 3, "backupPassword is not the password")
    failed(stack.foxctl("restore", CLAIM, "--to", stack.claim), 2, "The password does not open")
    stack.keys["secret-key"] = "not the key"
    failed(stack.back_up(CLAIM), 1, "Check its address and its key")
    failed(stack.foxctl("backup", "list"), 2, "SignatureDoesNotMatch")
    assert (stack.files(), described(stack.claim)) == (before, {})


def test_a_damaged_pack_fails_the_drill_and_spoils_no_file(stack):
    damage(stack, pack := largest_pack(stack))
    stack.restic("check")  # It passes.
    before = stack.files()
    failed(stack.drill(CLAIM), 1, "is damaged, so nothing was thinned")
    assert stack.files() == before
    write(stack.claim, {"run-1/weights.bin": b"the only good one"})
    failed(stack.foxctl("restore", CLAIM, "--to", stack.claim, "--overwrite"), 1, "nothing was changed")
    assert (stack.claim / "run-1/weights.bin").read_bytes() == b"the only good one"
    assert sorted(described(stack.claim)) == ["run-1", "run-1/weights.bin"]

    # A file that is right already is not fetched, so the damage does not keep the others from coming back.
    write(stack.claim, {"run-1/weights.bin": WEIGHTS, "best.bin": WEIGHTS})
    passed(stack.foxctl("restore", CLAIM, "--to", stack.claim))
    assert (stack.claim / "run-1/secret-strategy.txt").read_bytes() == FILES["run-1/secret-strategy.txt"]

    # The repair of docs/operate/backup.md.
    stack.restic("repair", "packs", pack.rpartition("/")[2])
    passed(stack.back_up(CLAIM))
    stack.restic("repair", "snapshots", "--forget")
    passed(stack.drill(CLAIM))


def test_a_wiped_repository_is_not_made_anew_and_comes_back(stack, first):
    for name in stack.files():
        stack.client.remove_object(VAULT, name)
    failed(stack.back_up(CLAIM), 3, "is gone")
    failed(stack.init(), 3, "had a repository")
    failed(stack.foxctl("backup", "list"), 2, "foxctl backup undelete")
    assert stack.files() == []
    assert "Snapshots: 1." in passed(stack.foxctl("backup", "undelete")).stdout
    passed(stack.foxctl("restore", CLAIM, "--to", stack.claim))
    assert described(stack.claim) == first.content


def test_a_new_disk_never_pushes_the_good_snapshots_out(stack, first):
    # The good snapshot and an older one, made long ago. One day is kept, so anything newer would push them out.
    [good] = stack.snapshots()
    stack.restic("forget", good.id)
    for day in ("2020-01-01", "2020-02-01"):
        options = ("--host", CLAIM, "--tag", "generation=1", "--time", f"{day} 12:00:00", "--exclude", "lost+found")
        stack.restic("backup", *options, first.claim)

    failed(stack.back_up(CLAIM, DATA=str(stack.folder / "unmounted")), 1, "is not at")
    (stack.claim / "lost+found").mkdir()
    failed(stack.back_up(CLAIM), 3, "is empty, and its last snapshot has 7 files")
    write(stack.claim, {"first-log": b"written to the new disk"})
    failed(stack.back_up(CLAIM), 3, "has lost over half of its data")
    assert "1 unmodified" in passed(stack.back_up(CLAIM)).stdout
    passed(stack.drill(CLAIM))
    old, *new = stack.snapshots()
    assert (old.when[:7], old.files, {(each.files, each.generation) for each in new}) == ("2020-02", 7, {(1, 2)})
    failed(stack.foxctl("restore", CLAIM, "--to", stack.claim), 2, f"--at {old}, from before the loss")

    empty(stack.claim)
    passed(stack.back_up(CLAIM, ALLOW_EMPTY="yes"))


def test_a_snapshot_that_lacks_a_file_fails_the_job_and_is_never_chosen(stack):
    """Root reads any file, so a stand-in ends the real restic's backup with its status for an unreadable one."""
    restic = wrapped_restic(stack, '"$@" || exit; [ "$1" != backup ] || exit 3')
    write(stack.claim, FILES | {"more": WEIGHTS})
    failed(stack.back_up(CLAIM, restic=restic), 1, "The snapshot is incomplete")
    assert [each.is_complete for each in stack.snapshots()] == [True, False]
    assert f"Restored {CLAIM}: 7 files" in passed(stack.drill(CLAIM)).stdout


def test_a_backup_and_a_restore_that_are_killed_half_way_go_on(stack):
    write(stack.claim, {f"shard-{number}": random.Random(number).randbytes(2**23) for number in range(8)})
    content = described(stack.claim)
    # Slowly, so that the kill comes before the end however busy the machine is.
    restic = wrapped_restic(stack, '--limit-upload 50 --limit-download 2000 "$@"')

    with stack.started(stack.backup_job(CLAIM), restic=restic):
        wait_until(lambda: stack.files("locks/"))
        # `restic unlock` exits 0 and keeps a lock that may be alive, as it does any young one of another pod.
        assert "thinning is left to the next drill" in passed(stack.drill(CLAIM, LOCK_WAIT_SECONDS="0")).stdout
    assert len(stack.files("snapshots/")) == 1
    passed(stack.back_up(CLAIM))

    empty(stack.claim)
    job = stack.restore_job(CLAIM)
    with stack.started(job, restic=restic):
        wait_until(lambda: list(stack.claim.glob(".foxhunt-restore/files/shard-*")))
    assert [path.name for path in stack.claim.iterdir()] == [".foxhunt-restore"]
    failed(stack.back_up(CLAIM), 3, "is empty")
    passed(stack.run(job))
    assert described(stack.claim) == content

    passed(stack.drill(CLAIM))
    assert stack.files("locks/") == []
