"""The rendered scripts as processes. mpirun, kubectl and the nccl-tests programs are stand-ins."""

import subprocess

import pytest
import yaml

from components.workflows.nccl.scripts.nccl_report import judge
from components.workflows.nccl.spec import COLLECTIVES
from tests.support.images import in_image
from tests.support.nccl import install_stand_in_programs, write_program
from tests.support.stacks import find, prod_platform
from tests.support.steps import substitute

# Prints its options, and runs one rank with the variables that they export.
MPIRUN = """
echo "mpirun $*"
while true; do
  case $1 in
    --allow-run-as-root) shift ;;
    -x) export "$2"; shift 2 ;;
    -*) shift 2 ;;
    *) exec "$@" ;;
  esac
done"""


def step(name, changes=None, **parameters):
    spec = find(prod_platform(changes), "WorkflowTemplate", "nccl-test")["spec"]
    values = {one["name"]: one["value"] for one in spec["arguments"]["parameters"]}
    values |= {key.replace("_", "-"): value for key, value in parameters.items()}
    [template] = [one for one in spec["templates"] if one["name"] == name]
    return substitute(template, {f"workflow.parameters.{key}": value for key, value in values.items()})


def launcher(changes=None, **parameters):
    job = yaml.safe_load(step("submit", changes, **parameters)["resource"]["manifest"])
    return job["spec"]["mpiReplicaSpecs"]["Launcher"]["template"]["spec"]["containers"][0]


def run(container, programs, **overrides):
    container, path = in_image(container, programs / "image", [programs], with_busybox=False)
    env = {one["name"]: one["value"] for one in container["env"]} | {"PATH": path, **overrides}
    command = [*container["command"], *container["args"]]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def test_the_launcher_gives_every_gpu_a_rank_with_the_sizes_and_the_environment(tmp_path):
    write_program(install_stand_in_programs(tmp_path) / "mpirun", MPIRUN)
    changes = {"benchmarks.nccl.env": {"NCCL_DEBUG": "two words"}}
    done = run(launcher(changes, nodes="3", gpus_per_node="2", max_bytes="1G", iterations="5"), tmp_path)
    assert done.returncode == 0 and " -np 6 " in done.stdout
    for name in COLLECTIVES:
        assert f"stand-in: {name}_perf_mpi -g 1 -b 1K -e 1G -f 2 -n 5 -c 1 (two words)" in done.stdout


def test_a_collective_that_crashes_or_hangs_does_not_hide_the_others(tmp_path):
    install_stand_in_programs(tmp_path, all_gather="printf half; exit 139", all_reduce="exit 124")
    write_program(tmp_path / "mpirun", MPIRUN)
    done = run(launcher(), tmp_path)
    results = judge(done.stdout, COLLECTIVES, ranks=2, floor=0)["collectives"].values()
    assert done.returncode == 1
    assert [(one["exitCode"], one["passed"]) for one in results] == [(139, False), (124, False), (0, True), (0, True)]


def test_a_collective_is_stopped_at_its_timeout(tmp_path):
    write_program(install_stand_in_programs(tmp_path, broadcast="exec sleep 600") / "mpirun", MPIRUN)
    done = run(launcher(), tmp_path, COLLECTIVES="broadcast", TIMEOUT_SECONDS="0.1")
    assert "=== nccl-test: end broadcast 124" in done.stdout


def test_workers_that_never_answer_fail_the_launcher_with_the_reason(tmp_path):
    write_program(tmp_path / "mpirun", "echo Connection refused; exit 255")
    done = run(launcher(), tmp_path, START_SECONDS="0")
    assert judge(done.stdout, COLLECTIVES, 2, 0)["problems"] == [
        "The workers did not answer in 0 seconds: Connection refused"
    ]


@pytest.mark.parametrize(
    ("changes", "parameters", "message"),
    [
        ({}, {"nodes": "3"}, "let ci-training-l40s have 2"),
        ({"gpuQuota": {"L40S-1-48G": 1}}, {}, "let ci-training-l40s have 1"),
        ({}, {"gpu_pool": "ci-training"}, "let ci-training have 1"),
        ({}, {"gpu_pool": "platform"}, "gpu-pool cannot be 'platform'"),
        ({}, {"gpus_per_node": "2"}, "a node of ci-training-l40s has 1"),
        ({}, {"nodes": "1"}, "One GPU has nobody to talk to"),
        ({"benchmarks.nccl.kueue.enabled": True}, {"admission_seconds": "3601"}, "can be 3600 at most"),
        ({}, {"min_bytes": "1G"}, "min-bytes (1G) is above max-bytes (256M)"),
        ({}, {"image": "x'\n  hostPID: true"}, "image must be one line"),
        ({}, {"iterations": "1', x: '"}, "iterations cannot be"),
    ],
)
def test_the_first_step_refuses_a_run_that_cannot_work(tmp_path, changes, parameters, message):
    done = run(step("check", changes, **parameters)["container"], tmp_path)
    assert done.returncode == 1 and message in done.stdout


@pytest.mark.parametrize(
    ("answer", "message"),
    [("the server doesn't have a resource type", "Install Kueue"), ("connection refused", "Could not list")],
)
def test_a_missing_kueue_is_told_from_a_cluster_that_does_not_answer(tmp_path, answer, message):
    write_program(tmp_path / "kubectl", f'case "$*" in *localqueues*) echo "{answer}" >&2; exit 1 ;; esac')
    done = run(step("check", {"benchmarks.nccl.kueue.enabled": True})["container"], tmp_path)
    assert done.returncode == 1 and message in done.stdout


@pytest.mark.parametrize(
    ("state", "message"),
    [("suspend=false", "Is the MPI operator running?"), ("suspend=false Created", "Check the GPU quota")],
)
def test_a_job_that_does_not_start_is_described_and_deleted(tmp_path, state, message):
    write_program(tmp_path / "kubectl", f'case "$*" in *jsonpath*) echo "{state}" ;; *) echo "kubectl $*" ;; esac')
    done = run(step("follow")["container"], tmp_path, OUT=str(tmp_path), OPERATOR_SECONDS="0", START_SECONDS="0")
    assert done.returncode == 1 and message in done.stdout
    assert "describe pods" in (tmp_path / "pods.txt").read_text()
    assert " delete mpijobs" in done.stdout.splitlines()[-1]
