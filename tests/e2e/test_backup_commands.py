"""`foxctl backup now`, `foxctl restore` and doctor against the sandbox, whose real Job controller runs the Jobs."""

import json

from tests.support.backup import empty, write
from tests.support.sandbox import wait_until
from tests.support.storage import checksums, files_of, only_storage


def test_doctor_reports_a_failed_backup_until_the_data_is_back(sandbox, tmp_path):
    def foxctl(status, *arguments):
        done = sandbox.foxctl(*arguments, "--sandbox")
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def doctor(status):
        report = json.loads(foxctl(status, "doctor", "--json").stdout)
        return {(each["check"], each["subject"]) for each in report["findings"] if "backup" in each["check"]}

    sandbox.edit(only_storage)
    sandbox.edit({"volumes.datasets": {"size": "5Gi"}, "minio.enabled": False, "backup": {"enabled": True}})
    up = sandbox.foxctl("sandbox", "up")
    assert up.returncode == 0, up.stdout + up.stderr
    sandbox.bind("datasets")
    write(files := files_of(sandbox, "datasets"), {"day-1.csv": b"1,2", "day-2.csv": b"3,4"})
    before = checksums(files)
    assert "Backing up claim/datasets: 2 files" in foxctl(0, "backup", "now").stderr

    empty(files)
    assert "claim/datasets is empty" in foxctl(1, "backup", "now", "datasets").stderr
    assert doctor(1) == {("backup-failed", "foxhunt/backup-claim-datasets")}

    foxctl(0, "restore", "datasets")
    assert checksums(files) == before
    write(tmp_path / "claim/datasets", {"day-1.csv": b"newer"})
    assert "Not restored in full: claim/datasets" in foxctl(1, "restore", "--all", "--to", str(tmp_path)).stderr
    assert (tmp_path / "claim/datasets/day-2.csv").read_bytes() == b"3,4"
    assert "nothing to restore" in foxctl(2, "restore", "--buckets").stderr
    foxctl(0, "backup", "now", "datasets")
    assert "The drill passed" in foxctl(0, "backup", "now", "--drill").stdout
    assert doctor(0) == set()
    wait_until(lambda: not [each for each in sandbox.get("pv") if "scratch" in each["spec"]["storageClassName"]])
