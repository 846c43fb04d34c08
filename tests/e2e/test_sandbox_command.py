"""`foxctl sandbox` as a user runs it: what it prints, what it listens on, and what it leaves behind."""

import json
import os
import shutil
import signal
import subprocess
from contextlib import suppress

import psutil
import pytest

from foxctl.sandbox import control_plane
from foxctl.sandbox.errors import SandboxError
from tests.support.sandbox import FOXCTL, wait_until

SMALL = """config:
  foxhunt:zone: fr-par-2
  foxhunt:pools: {platform: {nodeType: PRO2-XS, min: 1, max: 1}}
  foxhunt:volumes: {minio-data-new: {size: 10Gi}}
  foxhunt:argo: {enabled: false}
  foxhunt:workflows: {enabled: false}
"""


@pytest.fixture
def bench(new_bench):
    with new_bench() as bench:
        bench.project.stack_file.write_text(SMALL)
        yield bench


@pytest.fixture(scope="module")
def running(new_bench):
    with new_bench() as bench:
        bench.done = bench.foxctl("sandbox", "up", "--argo")
        assert bench.done.returncode == 0, bench.done.stdout + bench.done.stderr
        yield bench


def processes_of(bench):
    """Found by their working directory, and so not in the way that `down` finds them."""
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.cwd().startswith(str(bench.state.folder.parent)):
                found.append(process)
    return found


def up_until_the_bucket_job_hangs(bench):
    """Starts `up`, and returns it while the engine, the program and the plugin are all at work."""
    program = bench.project.root / "__main__.py"
    hold = (
        "import pathlib; from foxctl.sandbox.simulation.controls import Controls, Outcome\n"
        f"Controls(pathlib.Path({str(bench.state.folder)!r})).decide(Outcome(hold=True))\n"
    )
    original = program.read_text()
    program.write_text(hold + original)
    command = subprocess.Popen(
        [*FOXCTL, "sandbox", "up"],
        cwd=bench.project.root,
        env=bench.environment,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    wait_until(lambda: command.poll() is not None or (bench.engine.checkpoint() and bench.get("jobs")))
    assert command.poll() is None, command.communicate()[1]
    program.write_text(original)
    assert any(process.name().startswith("pulumi-resource") for process in processes_of(bench))
    return command


def test_up_shows_zones_and_how_to_reach_the_cluster(running):
    rows = [line.split() for line in running.done.stdout.splitlines()]
    assert ["foxhunt/minio-data-new", "fr-par-2", "150Gi", "foxhunt-bssd-fr-par-2", "Bound"] in rows
    assert ["ci-training", "fr-par-2", "L40S-1-48G", "0", "0-1", "nvidia.com/gpu=true:NoSchedule"] in rows
    assert ["export", f"KUBECONFIG={running.state.kubeconfig}"] in rows
    assert "volumes are simulated, and no container runs" in running.done.stdout
    assert "encryptionsalt" not in running.project.stack_file.read_text()


def test_external_objects_get_labelled_stand_ins(running):
    found = wait_until(lambda: running.get("secrets", "--selector=sandbox.foxhunt/stand-in"))
    keys = {secret["metadata"]["name"]: list(secret.get("data", {})) for secret in found}
    assert keys == {"argo-git-ssh-key": ["ssh-privatekey"], "gitlab-registry": [], "scw-registry": []}


def test_it_listens_on_loopback_only_and_wants_its_token(running):
    wait_until(lambda: ":6060" in (running.state.logs / "workflow-controller.log").read_text())
    sockets = [each for process in processes_of(running) for each in process.net_connections()]
    listening = {each.laddr.ip.removeprefix("::ffff:") for each in sockets if each.status == psutil.CONN_LISTEN}
    assert listening - {"::1"} == {"127.0.0.1"}  # MinIO takes both loopback addresses.
    with pytest.raises(SandboxError, match=r"logged in|Unauthorized"):
        running.kubectl("get", "nodes", "--token=wrong")
    assert running.state.folder.stat().st_mode & 0o077 == 0


def test_the_api_server_accepts_every_manifest_under_strict_validation(running):
    def validate(text):
        flags = ["--server-side", "--force-conflicts", "--dry-run=server", "--validate=strict", "--output=name"]
        return running.kubectl("apply", *flags, "--filename=-", stdin=text).split()

    resources = json.loads(running.foxctl("preview", "--json").stdout)["resources"]
    secrets = [each["inputs"] for each in resources if each["type"].endswith(":Secret")]  # `render` leaves them out.
    rendered = "\n---\n".join([running.foxctl("render").stdout, *map(json.dumps, secrets)])
    kinds = {name.partition("/")[0] for name in validate(rendered)}
    assert {"storageclass.storage.k8s.io", "job.batch", "secret", "workflowtemplate.argoproj.io"} <= kinds
    with pytest.raises(SandboxError, match="entrypoynt"):
        validate(rendered.replace("  entrypoint:", "  entrypoynt:"))


def test_preview_prints_pulumis_own_json(running):
    done = running.foxctl("sandbox", "preview", "--json")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["changeSummary"].keys() == {"same"}


def test_a_lost_server_is_named_and_down_still_leaves_nothing(running):
    [etcd] = running.processes.running("etcd")
    etcd.kill()
    wait_until(lambda: running.missing_servers())
    status = running.foxctl("sandbox", "status")
    assert (status.returncode, "lost its etcd" in status.stdout) == (1, True)
    assert {"kube-apiserver", "minio"} <= {process.name() for process in processes_of(running)}
    assert running.foxctl("sandbox", "down").returncode == 0
    assert processes_of(running) == []
    assert not running.state.folder.exists()


def test_ctrl_c_leaves_no_process(bench):
    command = up_until_the_bucket_job_hangs(bench)
    # A terminal's Ctrl-C reaches foxctl alone: everything else is in a session of its own.
    command.send_signal(signal.SIGINT)
    assert "Traceback" not in command.communicate()[1]
    assert command.returncode != 0
    assert processes_of(bench) == []


def test_up_recovers_after_it_was_killed(bench):
    command = up_until_the_bucket_job_hangs(bench)
    second = bench.foxctl("sandbox", "up")
    assert (second.returncode, "Another foxctl command" in second.stderr) == (2, True)
    os.kill(command.pid, signal.SIGKILL)
    command.wait()
    command.stderr.close()
    left_over = processes_of(bench)

    done = bench.foxctl("sandbox", "up")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "interrupted" in done.stderr
    assert [job["status"]["succeeded"] for job in bench.get("jobs")] == [1]
    assert not set(left_over) & set(processes_of(bench))


def test_a_server_that_cannot_start_is_named_and_leaves_no_process(bench, monkeypatch):
    real = control_plane.tool
    monkeypatch.setattr(control_plane, "tool", lambda name: shutil.which("false") if name == "etcd" else real(name))
    with pytest.raises(SandboxError, match="etcd exited with status 1"):
        bench.start()
    assert processes_of(bench) == []


def test_a_first_up_that_fails_leaves_no_process(bench):
    (bench.project.root / "extras.py").write_text("raise ValueError('a module of the project ran')")
    (bench.project.root / "__main__.py").write_text("import extras")
    done = bench.foxctl("sandbox", "up")
    assert (done.returncode, "a module of the project ran" in done.stdout) == (1, True), done.stderr
    assert processes_of(bench) == []


def test_a_mistake_is_reported_before_anything_starts(bench):
    bench.edit({"zone": "fr-par-9"})
    done = bench.foxctl("sandbox", "up")
    assert (done.returncode, "fr-par-9" in done.stderr) == (2, True)
    assert not bench.state.folder.exists()
