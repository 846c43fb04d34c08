"""The bucket Job and the backup, each run with its rendered command against a real MinIO."""

import json
import socket
import subprocess
from dataclasses import replace

import pytest
from minio import S3Error

from foxctl.sandbox.runtime.container import signal_all
from foxctl.sandbox.toolchain.tools import tool
from foxctl.smoke.jobs import DONE, Jobs
from tests.support.minio import ROOT_USER, running_minio
from tests.support.stacks import REMOVE, find, prod_platform
from tools.waiting import wait_until

SEVEN_BUCKETS = [
    "argo-logs",
    "foxhunt-binaries",
    "foxhunt-models",
    "foxhunt-sccache",
    "foxhunt-training-artifacts",
    "foxhunt-training-data",
    "foxhunt-training-results",
]
PROD = prod_platform()
STORE = PROD.site.store


def succeeds(result):
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as server:
        succeeds(server.create_buckets(PROD))
        succeeds(server.create_buckets(PROD))
        yield server


def quota(server, bucket):
    command = [tool("mc"), "--config-dir", server.folder / "mc", "quota", "info", "--json", f"store/{bucket}"]
    return json.loads(subprocess.check_output(command)).get("quota", 0)


def test_two_runs_give_seven_buckets_and_each_rule_once(server):
    root = server.client()
    assert sorted(bucket.name for bucket in root.list_buckets()) == SEVEN_BUCKETS
    [logs] = root.get_bucket_lifecycle("argo-logs").rules
    [models] = root.get_bucket_lifecycle("foxhunt-models").rules
    assert (logs.expiration.days, models.noncurrent_version_expiration.noncurrent_days) == (90, 90)
    assert not models.expiration.days
    assert root.get_bucket_lifecycle("foxhunt-training-data") is None
    assert root.get_bucket_versioning("foxhunt-models").status == "Enabled"
    assert (quota(server, "foxhunt-sccache"), quota(server, "argo-logs")) == (30 * 2**30, 0)


@pytest.mark.parametrize(
    ("key", "writes", "only_reads"),
    [
        (STORE.runners_key, ["foxhunt-sccache"], []),
        (STORE.workflows_key, sorted({*SEVEN_BUCKETS} - {"foxhunt-training-data"}), ["foxhunt-training-data"]),
        (
            STORE.reader_key,
            [],
            ["argo-logs", "foxhunt-models", "foxhunt-training-artifacts", "foxhunt-training-results"],
        ),
    ],
    ids=["runners", "workflows", "engineers"],
)
def test_a_scoped_key_reaches_its_buckets_and_no_other(server, key, writes, only_reads):
    client = server.scoped_client(PROD, key)

    def allowed(action):
        try:
            action()
        except S3Error as error:
            if error.code != "AccessDenied":
                raise
            return False
        return True

    for bucket in SEVEN_BUCKETS:
        server.put(bucket, "there", b"x")
    written = [name for name in SEVEN_BUCKETS if allowed(lambda name=name: server.put(name, "probe", b"x", client))]
    read = [name for name in SEVEN_BUCKETS if allowed(lambda name=name: client.get_object(name, "there").read())]
    assert (written, read) == (writes, sorted(writes + only_reads))
    assert not allowed(lambda: client.make_bucket("mine"))


def test_a_scoped_key_can_delete_an_object_but_not_its_old_versions(server):
    client = server.scoped_client(PROD, STORE.workflows_key)
    version = server.put("foxhunt-models", "model", b"weights", client).version_id
    with pytest.raises(S3Error, match="AccessDenied"):
        client.remove_object("foxhunt-models", "model", version_id=version)
    client.remove_object("foxhunt-models", "model")
    assert "model" not in server.names("foxhunt-models")
    assert server.client().get_object("foxhunt-models", "model", version_id=version).read() == b"weights"


def test_a_wrong_password_ends_the_job_with_no_retry(server):
    result = server.create_buckets(PROD, MINIO_ROOT_PASSWORD="not-the-password")
    [rule] = find(PROD, "Job", "minio-init-buckets")["spec"]["podFailurePolicy"]["rules"]
    assert (rule["action"], rule["onExitCodes"]["values"]) == ("FailJob", [result.returncode])
    assert "refused the root user or password" in result.stderr


def test_a_server_that_never_comes_is_reported(server):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        result = server.create_buckets(
            PROD, MINIO_URL=f"http://127.0.0.1:{silent.getsockname()[1]}", MINIO_WAIT_SECONDS="1"
        )
    assert result.returncode == 1
    assert "was not ready within 1 seconds" in result.stderr


def test_a_new_password_and_changed_buckets_take_effect_and_no_object_is_lost(tmp_path):
    with running_minio(tmp_path) as before:
        earlier = {"minio.buckets.extra": {"runners": "write"}, "minio.buckets.argo-logs.quota": "10Gi"}
        succeeds(before.create_buckets(prod_platform(earlier)))
        before.put("extra", "kept", b"x")

    with running_minio(tmp_path, password="another-password") as after:
        succeeds(after.create_buckets(prod_platform({"minio.buckets.argo-logs": REMOVE})))
        assert (after.client().get_bucket_lifecycle("argo-logs"), quota(after, "argo-logs")) == (None, 0)
        assert after.names("extra") == ["kept"]
        new_key = after.scoped_client(PROD, STORE.runners_key)
        after.put("foxhunt-sccache", "cache", b"x", new_key)
        with pytest.raises(S3Error, match="AccessDenied"):
            after.put("extra", "more", b"x", new_key)
        old_key = replace(after, password=before.password).scoped_client(PROD, STORE.runners_key)
        with pytest.raises(S3Error, match="SignatureDoesNotMatch"):
            after.put("foxhunt-sccache", "cache", b"x", old_key)


def test_the_backup_copies_changes_keeps_what_was_deleted_and_fails_when_refused(server, tmp_path):
    bucket = "foxhunt-binaries"
    backup = {"endpoint": "https://backup.example.org", "bucket": "offsite", "secret": "backup", "buckets": [bucket]}
    platform = prod_platform({"minio.backup": backup})
    job = find(platform, "CronJob", "minio-backup")["spec"]["jobTemplate"]["spec"]

    with running_minio(tmp_path, password="offsite-password") as offsite:

        def run(secret_key=offsite.password):
            keys = {"BACKUP_ACCESS_KEY": ROOT_USER, "BACKUP_SECRET_KEY": secret_key}
            return server.run_job(platform, job, BACKUP_URL=offsite.url, **keys)

        offsite.client().make_bucket("offsite")
        server.put(bucket, "changed", b"old")
        server.put(bucket, "deleted", b"precious")
        succeeds(run())
        server.put(bucket, "changed", b"newer")
        server.client().remove_object(bucket, "deleted")
        succeeds(run())
        assert offsite.read("offsite", f"{bucket}/changed") == b"newer"
        assert offsite.read("offsite", f"{bucket}/deleted") == b"precious"
        assert run("a-wrong-key").returncode == 1


def test_the_container_beside_the_server_sets_up_a_new_disk_and_stays_until_it_is_stopped(tmp_path):
    container = find(PROD, "Deployment", "minio")["spec"]["template"]["spec"]["containers"][1]
    with running_minio(tmp_path) as new:
        process = new.launch(PROD, container, **new.secret(PROD, "minio-setup")).start(log := tmp_path / "log")
        try:
            wait_until(lambda: process.poll() is not None or "are in place" in log.read_text())
            assert sorted(bucket.name for bucket in new.client().list_buckets()) == SEVEN_BUCKETS
            assert process.poll() is None
            process.terminate()
            assert process.wait() == 0
        finally:
            signal_all(process)


def test_the_smoke_tests_scripts_need_only_what_their_images_have(server, tmp_path):
    jobs, pool, report = Jobs(PROD.site, "run", 60), PROD.pools["platform"], tmp_path / "report"
    for job in (jobs.minio(0, pool, "argo-logs"), jobs.node(0, pool, with_gpu=False)):
        succeeds(server.run_job(PROD, job["spec"], REPORT=str(report), SCRATCH=str(tmp_path)))
        assert report.read_text() == f"{DONE}\n"
