"""MinIO, the stack's own Jobs and the smoke test's as real processes in the sandbox, and the team's pods as none."""

import json
import signal
import subprocess
from contextlib import contextmanager
from random import Random

import pytest

from foxcore.objects.manifest import kube_object
from foxcore.placement.pool import CSI_ZONE_LABEL
from foxctl.replacement import POOL, VOLUME
from foxctl.sandbox.runtime.runtime import ROLE, pod_folder
from foxctl.sandbox.simulation.controls import Outcome
from foxctl.sandbox.simulation.kubelet_server import LOG_LABEL
from foxctl.smoke.jobs import RUN_LABEL
from tests.support.live import pod_spec
from tests.support.rehearsal import Operator
from tests.support.sandbox import FOXCTL, succeeded, wait_until
from tests.support.storage import MINIO_CLAIM, files_of, minio_of, only_storage

MODEL = Random(0).randbytes(3 * 2**20)
MIRROR = {"endpoint": "https://s3.example.org", "bucket": "mirror", "secret": "mirror", "buckets": ["foxhunt-models"]}
THEIR_CLAIMS = [{"name": "theirs", "zone": "fr-par-2"}, {"name": "shared", "accessMode": "ReadWriteMany"}]


@pytest.fixture(scope="module")
def bench(sandbox):
    sandbox.edit(only_storage)
    sandbox.edit({f"pools.{name}": {"nodeType": "L40S-1-48G", "min": 0, "max": 1} for name in ("gpu", "deaf")})
    sandbox.edit(
        {"minio.backup": MIRROR, "external.secrets": [{"name": "mirror", "keys": ["access-key", "secret-key"]}]}
    )
    sandbox.edit({"external.claims": THEIR_CLAIMS})
    done = sandbox.foxctl("sandbox", "up")
    assert done.returncode == 0, done.stdout + done.stderr
    minio_of(sandbox).put("foxhunt-models", "model.bin", MODEL)
    return sandbox


def log_of(bench, job):
    wait_until(lambda: {"succeeded", "failed"} & bench.get("job", job)["status"].keys())
    return bench.kubectl("logs", f"job/{job}", "--namespace=foxhunt")


def server_pod(bench):
    [pod] = bench.get("pods", "--selector=app.kubernetes.io/name=minio")
    return pod


def test_fetch_downloads_what_minio_keeps_on_its_disk(bench, tmp_path):
    done = bench.foxctl("fetch", "s3://foxhunt-models/model.bin", f"--out={tmp_path}", "--sandbox")
    assert done.returncode == 0, done.stderr
    assert (tmp_path / "foxhunt-models/model.bin").read_bytes() == MODEL
    assert (files_of(bench, MINIO_CLAIM) / "foxhunt-models/model.bin/xl.meta").is_file()


def test_status_says_which_pods_run_and_where_the_files_are(bench):
    rows = [line.split() for line in bench.foxctl("sandbox", "status").stdout.splitlines()]
    assert [f"foxhunt/{MINIO_CLAIM}", str(files_of(bench, MINIO_CLAIM))] in rows
    assert [row[-3:] for row in rows if row[:1] == [f"foxhunt/{server_pod(bench)['metadata']['name']}"]] == [
        ["Running", "as", "processes"]
    ]


def test_a_pod_can_mount_the_stand_ins_of_external_claims(bench):
    spec = pod_spec("platform", claims=[each["name"] for each in THEIR_CLAIMS], cpu="10m")
    bench.kubectl("create", "--filename=-", stdin=json.dumps(kube_object("v1", "Pod", "user", "foxhunt", spec=spec)))
    wait_until(lambda: bench.get("pod", "user")["status"]["phase"] == "Running")


def test_exec_has_the_containers_variables_and_mounts_and_its_exit_status(bench):
    script = """sh -c 'echo "$MINIO_ROOT_USER" && ls "$1"; exit 7' list /data/foxhunt-models"""
    done = Operator(bench).run(f"kubectl -n foxhunt exec deployment/minio -- {script}; echo $?")
    assert done.stdout.split() == ["foxhunt-minio", "model.bin", "7"]


def test_a_job_for_an_outside_endpoint_writes_to_the_stand_in(bench):
    bench.kubectl("create", "job", "mirror-now", "--from=cronjob/minio-backup", "--namespace=foxhunt")
    assert log_of(bench, "mirror-now") == "Copied foxhunt-models.\n"
    assert (bench.state.folder / "buckets/mirror/foxhunt-models/model.bin/xl.meta").is_file()


def test_a_job_that_imitates_ours_does_not_run(bench, tmp_path):
    ours = bench.get("cronjob", "minio-backup")
    spec = ours["spec"]["jobTemplate"]["spec"]
    bench.apply(kube_object("batch/v1", "Job", "same-containers", "foxhunt", spec=spec))
    spec["template"]["spec"]["containers"][0]["command"] = ["touch", str(tmp_path / "ran")]
    same_owner = kube_object("batch/v1", "Job", "same-owner", "foxhunt", spec=spec)
    owner = {"apiVersion": "batch/v1", "kind": "CronJob", "name": "minio-backup", "uid": ours["metadata"]["uid"]}
    same_owner["metadata"]["ownerReferences"] = [owner]
    bench.apply(same_owner)
    assert [log_of(bench, job) for job in ("same-containers", "same-owner")] == [LOG_LABEL] * 2
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["disk", "minio-data"], "has no claim foxhunt/minio-data."),
        (["zone", "fr-par-3"], "has nothing in fr-par-3"),
        (["cluster", "fr-par-2"], "Say what to lose"),
    ],
)
def test_losing_what_is_not_there_is_refused_and_loses_nothing(bench, words, error):
    done = bench.foxctl("sandbox", "lose", *words)
    assert done.returncode == 2 and error in done.stderr, done.stderr
    assert minio_of(bench).read("foxhunt-models", "model.bin") == MODEL


def verdicts(stdout):
    return {(item["check"], item["subject"]): item for item in json.loads(stdout)["items"]}


def all_that_smoke_could_leave(bench):
    objects = bench.get("jobs,pods,pvc,sc", f"--selector={RUN_LABEL}") + bench.get("pv")
    disks = {disk.name for disk in bench.cloud.stored.read().all(VOLUME)}
    return {each["metadata"]["name"] for each in objects}, disks, minio_of(bench).names("argo-logs")


@contextmanager
def smoke_with_a_disk(bench):
    """Its pods never start, so it waits."""
    bench.pods.decide(Outcome(start=False), name="foxctl-smoke-*")
    command = [*FOXCTL, "smoke", "--sandbox", "--yes", "--json", "--pool=platform"]
    with subprocess.Popen(command, cwd=bench.project.root, env=bench.environment, stdout=subprocess.PIPE) as process:
        try:
            wait_until(lambda: any(each["spec"].get("volumeName") for each in bench.get("pvc", "-l", RUN_LABEL)))
            yield process
        finally:
            process.kill()
            bench.pods.reset()


def test_smoke_says_the_cost_and_makes_nothing_unless_it_is_accepted(bench):
    before = all_that_smoke_could_leave(bench)
    done = subprocess.run(
        [*FOXCTL, "smoke", "--sandbox"],
        cwd=bench.project.root,
        env=bench.environment,
        input=b"y\n",
        capture_output=True,
    )
    assert done.returncode == 2 and b"Wakes gpu: one L40S-1-48G" in done.stderr and b"--yes" in done.stderr
    assert all_that_smoke_could_leave(bench) == before


def test_smoke_removes_what_a_killed_run_left_wakes_a_pool_and_leaves_nothing(bench):
    before = all_that_smoke_could_leave(bench)
    with smoke_with_a_disk(bench) as killed:
        killed.kill()
    assert all_that_smoke_could_leave(bench) != before
    done = bench.foxctl("smoke", "--sandbox", "--yes", "--json", "--pool=gpu", "--timeout=5")
    assert done.returncode == 0, done.stdout + done.stderr
    items = verdicts(done.stdout)
    assert [key for key, item in items.items() if item["verdict"] == "pass"] == [
        *((check, "gpu") for check in ("wake", "pod", "minio")),
        ("cleanup", "earlier runs"),
        ("cleanup", "this run"),
    ]
    assert items["gpu", "gpu"]["verdict"] == items["allocatable", "L40S-1-48G"]["verdict"] == "not checked"
    assert all_that_smoke_could_leave(bench) == before


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_smoke_cleans_up_when_it_is_stopped(bench, number):
    before, handler = all_that_smoke_could_leave(bench), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:  # In the background, a shell starts the suite with SIGINT ignored, and a child would inherit that.
        with smoke_with_a_disk(bench) as process:
            process.send_signal(number)
            stdout, _ = process.communicate()
    finally:
        signal.signal(signal.SIGINT, handler)
    assert process.returncode == 128 + number
    assert verdicts(stdout)["pod", "platform"]["verdict"] == "not checked"
    assert all_that_smoke_could_leave(bench) == before


def test_smoke_says_why_a_pool_did_not_wake(bench):
    with bench.cloud.edit() as account:
        [pool] = [each for each in account.all(POOL) if each.name == "deaf"]
        del pool.properties["labels"][CSI_ZONE_LABEL]
    for minutes in (0.1, 1):  # On a busy machine the autoscaler may not have answered in the shorter time.
        done = bench.foxctl("smoke", "--sandbox", "--yes", "--json", "--pool=deaf", f"--timeout={minutes}")
        if "The autoscaler says" in done.stdout:
            break
    items = verdicts(done.stdout)
    assert (done.returncode, items["wake", "deaf"]["verdict"]) == (1, "fail")
    assert "The autoscaler says: (simulated) pod didn't trigger scale-up" in items["wake", "deaf"]["message"]
    assert items["pod", "deaf"]["verdict"] == items["minio", "deaf"]["verdict"] == "not checked"


def test_a_server_that_dies_is_started_again_on_its_data(bench):
    [server] = [each for each in bench.processes.running(ROLE) if each.name() == "minio"]
    server.kill()

    def status():
        return server_pod(bench)["status"]["containerStatuses"][0]

    wait_until(lambda: status()["restartCount"] == 1 and status()["ready"])
    assert minio_of(bench).read("foxhunt-models", "model.bin") == MODEL


def test_the_teams_copy_of_our_deployment_takes_its_place_and_does_not_run(bench):
    live = bench.get("deployment", "minio")
    live["spec"]["template"]["metadata"]["annotations"] = {"by": "the team"}
    theirs = kube_object("apps/v1", "Deployment", "minio", "foxhunt", spec=live["spec"])
    with bench.edited(manifests={"minio.yaml": json.dumps(theirs)}):
        succeeded(bench.up())
    assert server_pod(bench)["metadata"]["annotations"] == {"by": "the team"}
    assert not pod_folder(bench.state, server_pod(bench)).exists()
    assert bench.processes.running(ROLE) == {}
