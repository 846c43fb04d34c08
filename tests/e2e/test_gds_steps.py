"""gds-benchmark's containers as processes, with real nsys sessions and real MinIO. Presto is a stand-in."""

import json
import shutil
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from tests.support import presto_stand_in
from tests.support.minio import free_port, running_minio
from tests.support.nccl import write_program
from tests.support.nsys import nsys
from tests.support.pod_process import Node
from tests.support.stacks import prod_platform
from tests.support.step_executor import with_env
from tests.support.steps import run_workflow

BUCKET = "foxhunt-training-results"
TABLES = ["customer", "lineitem", "nation", "orders", "part", "partsupp", "region", "supplier"]
PRESTO = [sys.executable, "-I", presto_stand_in.__file__]
STAND_INS = {f"benchmarks.gds.{role}.command": [*PRESTO, role, "{etc}"] for role in ("coordinator", "worker")}
IN_Q6 = "l_discount BETWEEN 0.05"


@dataclass
class GdsNode(Node):
    overrides: dict = field(default_factory=dict)

    def run(self, template):
        port = free_port()
        local = {"PORT": str(port), "COORDINATOR_URL": f"http://127.0.0.1:{port}"}
        return super().run(with_env(template, **local, **self.overrides))

    def benchmark(self, **parameters):
        given = {name.replace("_", "-"): value for name, value in parameters.items()}
        run = run_workflow(self, "gds-benchmark", {"queries": "6", "iterations": "1", **given})
        self.prefix = f"benchmarks/gds-benchmark/{run.name}/"
        return run

    def stored(self, folder=""):
        return [name.removeprefix(self.prefix + folder) for name in self.minio.names(BUCKET, self.prefix + folder)]

    def read(self, name):
        return self.minio.read(BUCKET, self.prefix + name)

    def json(self, name="result.json"):
        return json.loads(self.read(name))


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    folder = tmp_path_factory.mktemp("minio")
    with running_minio(folder) as server:
        assert server.create_buckets(prod_platform()).returncode == 0
        yield server
    shutil.rmtree(folder)  # Outside a container, a report holds the environment of other processes too.


@pytest.fixture
def node(minio, tmp_path):
    write_program(tmp_path / "bin" / "nsys", f'exec "{nsys()}" "$@"')
    node = GdsNode(tmp_path, prod_platform(STAND_INS), minio, [tmp_path / "bin", Path(sys.executable).parent])
    for table in TABLES:
        (folder := node.claim("test-data-pvc") / "tpch" / "sf10" / table).mkdir(parents=True)
        (folder / "part-0.parquet").write_text("a stand-in for Parquet")
    yield node
    shutil.rmtree(tmp_path)


def stand_in_gdscheck(node, state):
    drivers = "".join(f" {driver:<18} : {state}\n" for driver in ("NVMe", "NFS"))
    write_program(node.path[0] / "gdscheck", f"echo ' DRIVER CONFIGURATION:\n{drivers} GPU index 0 supports GDS'")


def test_three_queries_give_three_reports_of_the_chosen_worker_and_three_metrics_files(node):
    node.platform = prod_platform({**STAND_INS, "benchmarks.gds.worker.count": 2})
    run = node.benchmark(queries="1, q06,Q14", iterations="2", profile="true", metrics="true", nsys_worker_id="1")

    assert run.ok, run.log
    assert node.stored("profiles/") == ["Q1.nsys-rep", "Q14.nsys-rep", "Q6.nsys-rep"]
    assert node.stored("metrics/") == ["Q1.json", "Q14.json", "Q6.json"]
    assert node.stored("logs/") == ["coordinator.log", "nsys.log", "worker-0.log", "worker-1.log"]
    assert [IN_Q6 in info["query"] for info in node.json("metrics/Q6.json")["iterations"]] == [True, True]
    workers = {worker["id"]: worker for worker in node.json("nodes.json")["workers"]}
    assert (workers["worker-0"]["profiled"], workers["worker-1"]["profiled"]) == (False, True)
    defaults = {"KVIKIO_TASK_SIZE": "16777216", "KVIKIO_NTHREADS": "16", "KVIKIO_COMPAT_MODE": "ON"}
    assert workers["worker-0"]["env"] == workers["worker-1"]["env"] == defaults
    result = node.json()
    assert (result["passed"], result["ioPath"], list(result["queries"])) == (True, "posix", ["Q1", "Q6", "Q14"])
    assert (len(result["queries"]["Q6"]["seconds"]), result["queries"]["Q6"]["rows"]) == (2, 4)

    (report := node.folder / "Q6.nsys-rep").write_bytes(node.read("profiles/Q6.nsys-rep"))
    subprocess.run([nsys(), "export", "--type=sqlite", report], cwd=node.folder, check=True, capture_output=True)
    assert (node.folder / "Q6.sqlite").stat().st_size


def test_by_default_all_22_queries_run_with_no_nsys_and_no_metrics(node):
    write_program(node.path[0] / "nsys", f'touch "{node.folder}/nsys-ran"')
    run = node.benchmark(queries="all")
    assert run.ok, run.log
    assert list(node.json()["queries"]) == [f"Q{number}" for number in range(1, 23)]
    assert node.stored() == ["logs/coordinator.log", "logs/worker-0.log", "nodes.json", "result.json"]
    assert not (node.folder / "nsys-ran").exists()


def test_a_failed_query_fails_the_run_and_the_next_one_still_runs(node):
    node.env["STAND_IN_FAIL"] = IN_Q6
    run = node.benchmark(queries="6,14", metrics="true")
    assert not run.ok and "error: Q6 failed: GENERIC_INTERNAL_ERROR: out of memory" in run.log
    assert [len(query["seconds"]) for query in node.json()["queries"].values()] == [0, 1]
    assert node.stored("metrics/") == ["Q14.json", "Q6.json"]


def test_a_report_that_never_comes_fails_the_run(node):
    write_program(node.path[0] / "nsys", f'[ "$1" = stop ] || exec "{nsys()}" "$@"')
    node.overrides["FLUSH_SECONDS"] = "6"
    run = node.benchmark(profile="true")
    assert not run.ok and "error: nsys wrote no report for Q6 in 6 seconds" in run.log


def test_a_profile_that_cannot_start_fails_the_run(node):
    write_program(node.path[0] / "nsys", f'[ "$1" != start ] && exec "{nsys()}" "$@"')
    run = node.benchmark(profile="true")
    assert not run.ok and "error: nsys start for Q6 exited with 1" in run.log


def test_a_query_that_never_ends_is_cancelled_and_what_there_is_gets_stored(node):
    node.env["STAND_IN_HANG"], node.overrides["TIMEOUT_SECONDS"] = "CREATE SCHEMA", "1"
    assert not node.benchmark().ok
    assert node.json()["problems"] == ["The queries took more than 1 seconds."]
    assert b"DELETE /v1/statement/" in node.read("logs/coordinator.log")


def test_a_stopped_run_keeps_the_profile_of_the_query_that_it_was_in(node):
    node.env["STAND_IN_HANG"] = IN_Q6
    node.stop_when = lambda *_: (node.folder / "pod/control/Q6.start.answer").exists()
    run = node.benchmark(queries="6,14", profile="true")
    assert run.pods[-1].exit_code == 143, run.log
    assert (node.stored("profiles/"), node.json()["problems"]) == (["Q6.nsys-rep"], ["The run was stopped."])


def test_a_worker_that_dies_fails_the_run_with_the_end_of_its_log(node):
    dying = {"benchmarks.gds.worker.command": ["sh", "-c", "echo no CUDA device; exit 3"]}
    node.platform = prod_platform(STAND_INS | dying)
    run = node.benchmark()
    assert not run.ok and "error: worker-0: It exited with 3" in run.log and "no CUDA device" in run.log


def test_an_env_file_replaces_the_defaults_and_the_switch_wins_over_it(node):
    text = "export KVIKIO_TASK_SIZE=8MiB\r\nKVIKIO_COMPAT_MODE=OFF\r\nTUNED='a; touch b *'\r\n"
    assert node.benchmark(worker_env=text).ok
    [worker] = node.json("nodes.json")["workers"]
    assert worker["env"] == {"KVIKIO_TASK_SIZE": "8388608", "KVIKIO_COMPAT_MODE": "ON", "TUNED": "a; touch b *"}


def test_with_no_gdscheck_the_strict_settings_decide(node):
    node.env["STAND_IN_CUFILE_LOG"] = "INFO cuFile is open"
    write_program(node.path[0] / "ldconfig", f'touch "{node.folder}/ldconfig-ran"; exit 1')
    run = node.benchmark(gds="true")
    assert run.ok and node.json()["ioPath"] == "gds", run.log
    assert node.json("nodes.json")["workers"][0]["env"]["CUFILE_ALLOW_COMPAT_MODE"] == "false"
    assert (node.folder / "ldconfig-ran").exists()


def test_gds_that_cannot_be_had_fails_before_any_query_and_names_the_switch(node):
    stand_in_gdscheck(node, "Unsupported")
    run = node.benchmark(gds="true")
    assert not run.ok and "Run with -p gds=false" in run.log
    assert "finds no driver" in run.log
    assert (node.json()["queries"], node.json()["ioPath"]) == ({}, None)


@pytest.mark.parametrize(
    ("cufile_log", "io_path"),
    [("INFO cuFile is open", "gds"), ("NOTICE cufio-drv running in compatible mode", "posix"), (None, "posix")],
)
def test_the_result_records_the_path_really_used(node, cufile_log, io_path):
    stand_in_gdscheck(node, "Supported")
    node.env |= {"STAND_IN_CUFILE_LOG": cufile_log} if cufile_log else {}
    run = node.benchmark(gds="true")
    assert (run.ok, node.json()["ioPath"]) == (io_path == "gds", io_path), run.log
    assert node.json("nodes.json")["workers"][0]["env"]["KVIKIO_COMPAT_MODE"] == "OFF"


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"queries": "1,23"}, "queries cannot hold '23'"),
        ({"queries": "1; id"}, "queries cannot be '1; id'"),
        ({"nsys_worker_id": "1"}, "nsys-worker-id cannot be '1'"),
        ({"gds": "yes"}, "gds cannot be 'yes'"),
        ({"worker_env": "A=1\nB=`id`"}, "worker-env: Line 2"),
        ({"scale_factor": "100"}, "foxctl run load-data -p claim=test-data-pvc -p prefix=tpch/sf100"),
    ],
)
def test_a_run_that_cannot_work_wakes_no_gpu(node, parameters, message):
    run = node.benchmark(**parameters)
    assert (run.ok, run.steps) == (False, ["check"]) and message in run.log and "Traceback" not in run.log
