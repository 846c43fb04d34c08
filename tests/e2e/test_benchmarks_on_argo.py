"""Both benchmarks under Argo's real controller. nccl-test's steps really run, against the real API server and MinIO.

The MPI operator and Kueue are real too. A job's pods are simulated, and the nccl-tests programs are stand-ins.
"""

import json
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import pytest
from lightkube.generic_resource import create_namespaced_resource

from foxcore.placement.pool import GPU, POOL_LABEL, ZONE_LABEL
from foxcore.project import NAMESPACE
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.simulation.controls import Outcome
from tests.support.minio import running_minio
from tests.support.nccl import install_stand_in_programs, launcher_log, sweep_text
from tests.support.operators.programs import KUEUE, MPI_OPERATOR
from tests.support.operators.running import operators_beside
from tests.support.runs import out_of_gpus
from tests.support.sandbox import bench_in, pod_on, wait_until
from tests.support.stacks import prod_platform
from tests.support.step_executor import StepExecutor

Workflow = create_namespaced_resource("argoproj.io", "v1alpha1", "Workflow", "workflows")
MPIJob = create_namespaced_resource("kubeflow.org", "v2beta1", "MPIJob", "mpijobs")
JOB_NAME, ROLE = "training.kubeflow.org/job-name", "training.kubeflow.org/job-role"
BUCKET = "foxhunt-training-results"
WITH_KUEUE = {
    "benchmarks.nccl.kueue.enabled": True,
    "pools.two-gpus": {"nodeType": "L40S-2-48G", "min": 0, "max": 1},
}
LAUNCHER = {ROLE: "launcher"}


@dataclass
class Cluster:
    bench: object
    minio: object
    steps: StepExecutor
    has_operator: bool = False
    name: str = ""
    jobs: set = field(default_factory=set)
    """Every MPIJob that there was."""

    def submit(self, **parameters):
        """As `argo submit` does, with none of foxctl's checks."""
        values = [{"name": name.replace("_", "-"), "value": value} for name, value in parameters.items()]
        spec = {"workflowTemplateRef": {"name": "nccl-test"}, "arguments": {"parameters": values}}
        workflow = Workflow({"metadata": {"generateName": "nccl-test-", "namespace": NAMESPACE}, "spec": spec})
        self.name = self.bench.client.create(workflow)["metadata"]["name"]
        return self

    def until(self, condition):
        def look():
            if self.has_operator:
                self.jobs |= {job["metadata"]["name"] for job in self.bench.client.list(MPIJob, namespace=NAMESPACE)}
            self.steps.start_new_pods()
            return condition()

        return wait_until(look)

    def phase(self):
        """Waits for the end."""

        def status():
            return self.bench.client.get(Workflow, self.name, namespace=NAMESPACE).get("status", {})

        self.until(lambda: status().get("finishedAt"))
        return status()["phase"]

    def run_until_following(self):
        self.bench.pods.decide(Outcome(hold=True, log="=== nccl-test: begin all_gather\n"), labels=LAUNCHER)
        self.submit().until(lambda: "follow" in self.steps.pods)
        log = self.steps.folder / self.steps.pods["follow"]["metadata"]["name"] / "pod.log"
        self.until(lambda: log.exists() and "begin all_gather" in log.read_text())

    def shut_down(self, strategy):
        patch = json.dumps({"spec": {"shutdown": strategy}})
        self.bench.kubectl("patch", "workflow", self.name, f"--namespace={NAMESPACE}", "--type=merge", "-p", patch)

    def job_pods(self):
        return self.bench.get("pods", f"--selector={JOB_NAME}")

    def assert_job_came_and_went(self):
        assert len(self.jobs) == 1
        assert self.bench.get("mpijobs") == []
        wait_until(lambda: not self.job_pods() and not self.bench.get("workloads"))

    def stored(self, file):
        return self.minio.read(BUCKET, f"benchmarks/nccl-test/{self.name}/{file}").decode()


@pytest.fixture(scope="module")
def not_installed(tmp_path_factory):
    with bench_in(tmp_path_factory.mktemp("bench")) as bench, operators_beside(bench) as operators:
        yield operators


@pytest.fixture(scope="module")
def new_bench(not_installed):
    """For `with_argo`, whose API server must know from its start where Kueue's webhooks will be."""
    return lambda: nullcontext(not_installed.bench)


@pytest.fixture(scope="module")
def minio(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as server:
        assert server.create_buckets(prod_platform()).returncode == 0
        yield server


@pytest.fixture
def without_operator(with_argo, minio, tmp_path):
    with_argo.pods.reset()
    with_argo.pods.decide(Outcome(hold=True), labels={ROLE: "worker"})
    programs = install_stand_in_programs(tmp_path / "bin")
    labels = {"app.kubernetes.io/component": "nccl-test"}
    steps = StepExecutor(with_argo, tmp_path, prod_platform(), minio, labels, [programs])
    yield Cluster(with_argo, minio, steps)
    steps.close()


@pytest.fixture(scope="module")
def operators(with_argo, not_installed):
    with_argo.pods.reset()
    not_installed.install(WITH_KUEUE)
    return not_installed


@pytest.fixture
def cluster(operators, without_operator):
    without_operator.has_operator = True
    return without_operator


def test_without_the_operator_a_run_fails_at_once_and_says_so(without_operator):
    """Comes first: the operators, once installed, stay for the rest of this file."""
    cluster = without_operator
    refused = cluster.bench.foxctl("run", "nccl-test", "--sandbox")
    assert refused.returncode != 0 and "charts.mpi-operator.recipe" in refused.stderr
    assert cluster.bench.get("workflows") == []

    assert cluster.submit().phase() == "Failed"
    assert "Install the MPI operator" in cluster.steps.result("check").log
    assert list(cluster.steps.pods) == ["check", "delete-job"]
    assert cluster.steps.result("delete-job").exit_code == 0


def test_gds_benchmark_runs_to_its_end_on_a_gpu_node(with_argo, tmp_path):
    (tmp_path / "worker.env").write_text("# tuned\nKVIKIO_NTHREADS=4\n")
    with_argo.pods.decide(Outcome(parameters={"worker-env": "A=1\nB=two words"}), template="check")
    run = with_argo.foxctl(
        "run", "gds-benchmark", "--profile", f"--from-file=worker-env={tmp_path}/worker.env", "--sandbox"
    )
    assert run.returncode == 0, run.stdout + run.stderr
    assert f"{BUCKET}/benchmarks/gds-benchmark/" in run.stdout

    pods = with_argo.get("pods", "--selector=app.kubernetes.io/component=gds-benchmark")
    [pod] = [pod for pod in pods if len(pod["spec"]["containers"]) > 2]
    labels = with_argo.get("node", pod["spec"]["nodeName"])["metadata"]["labels"]
    assert (labels[POOL_LABEL], labels[ZONE_LABEL]) == ("ci-training-l40s", "fr-par-2")
    [wait] = [container for container in pod["spec"]["containers"] if container["name"] == "wait"]
    assert 0 < wait["lifecycle"]["preStop"]["sleep"]["seconds"] < pod["spec"]["terminationGracePeriodSeconds"]
    assert "kill -%d 1" in pod["metadata"]["annotations"]["workflows.argoproj.io/kill-cmd-main"]
    [worker] = [container for container in pod["spec"]["containers"] if container["name"] == "worker-0"]
    env = {variable["name"]: variable.get("value") for variable in worker["env"]}
    assert (env["GDS"], env["PROFILE"], env["WORKER_ENV"]) == ("false", "true", "A=1\nB=two words")


def test_a_good_run_takes_two_nodes_stores_its_results_and_leaves_no_job(cluster):
    cluster.run_until_following()
    workers = [pod for pod in cluster.job_pods() if pod["metadata"]["labels"][ROLE] == "worker"]
    nodes = [cluster.bench.get("node", name) for name in {pod["spec"]["nodeName"] for pod in workers}]
    assert [node["metadata"]["labels"][POOL_LABEL] for node in nodes] == ["ci-training-l40s"] * 2
    [workload] = cluster.bench.get("workloads")
    flavors = {each["name"]: each["flavors"] for each in workload["status"]["admission"]["podSetAssignments"]}
    assert flavors["worker"][GPU] == "foxhunt-gpus-ci-training-l40s"
    hostfile = cluster.bench.get("configmap", f"{min(cluster.jobs)}-config")["data"]["hostfile"]
    assert [line.split()[1] for line in hostfile.splitlines()] == ["slots=1"] * 2
    cluster.bench.pods.decide(Outcome(log=launcher_log()), labels=LAUNCHER)

    assert cluster.phase() == "Succeeded"
    cluster.assert_job_came_and_went()
    assert cluster.stored("launcher.log").endswith(launcher_log())
    result = json.loads(cluster.stored("result.json"))
    assert result["passed"] and [one["largeMessageBusGBps"] for one in result["collectives"].values()] == [0.3] * 4


def test_a_failed_launcher_is_described_and_hides_no_other_result(cluster):
    log = launcher_log(all_reduce=(sweep_text(wrong=3), 1))
    cluster.bench.pods.decide(Outcome(exit_code=1, log=log), labels=LAUNCHER)

    assert cluster.submit().phase() == "Failed"
    cluster.assert_job_came_and_went()
    assert "-launcher-" in cluster.stored("pods.txt") and "orbidden" not in cluster.steps.result("follow").log
    result = json.loads(cluster.stored("result.json"))
    assert [name for name, one in result["collectives"].items() if not one["passed"]] == ["all_reduce"]
    assert "The MPIJob did not succeed" in result["problems"][0]


def test_a_job_that_is_never_admitted_times_out_and_leaves_no_job(cluster):
    patch = ["patch", "clusterqueue", "foxhunt-gpus", "--type=merge", "--patch"]
    cluster.bench.kubectl(*patch, '{"spec": {"stopPolicy": "Hold"}}')
    try:
        cluster.bench.kubectl("wait", "--for=condition=Active=false", "--timeout=300s", "clusterqueue/foxhunt-gpus")
        assert cluster.submit(admission_seconds="1").phase() == "Failed"
    finally:
        cluster.bench.kubectl(*patch, '{"spec": {"stopPolicy": "None"}}')
    cluster.assert_job_came_and_went()
    log = cluster.steps.result("follow").log
    assert "Kueue did not admit the job to foxhunt-gpus in 1 seconds" in log and "orbidden" not in log


def test_a_job_whose_workers_get_no_node_times_out_and_leaves_no_job(cluster):
    cluster.bench.pods.decide(Outcome(hold=True), labels=LAUNCHER)
    cluster.steps.env["START_SECONDS"] = "3"
    with out_of_gpus(cluster.bench):
        assert cluster.submit().phase() == "Failed"
    cluster.assert_job_came_and_went()
    assert "did not all start in 3 seconds. Check the GPU quota" in cluster.steps.result("follow").log


def test_a_stopped_workflow_deletes_its_job_in_the_exit_handler(cluster):
    cluster.run_until_following()
    cluster.shut_down("Stop")  # The process of `follow` gets no signal, as if its node were lost.

    assert cluster.phase() == "Failed"
    cluster.assert_job_came_and_went()
    assert "deleted" in cluster.steps.result("delete-job").log


def test_a_terminated_workflow_has_no_exit_handler_and_still_leaves_no_job(cluster):
    cluster.run_until_following()
    cluster.shut_down("Terminate")
    assert cluster.phase() == "Failed"
    cluster.steps.terminate("follow")

    assert cluster.steps.result("follow").exit_code == 143 and "delete-job" not in cluster.steps.pods
    cluster.assert_job_came_and_went()


def test_one_node_is_a_plain_pod(cluster):
    assert cluster.submit(gpu_pool="two-gpus", nodes="1", gpus_per_node="2").phase() == "Succeeded"
    assert list(cluster.steps.pods) == ["check", "one-node", "report"] and not cluster.jobs
    [main] = [one for one in cluster.steps.pods["one-node"]["spec"]["containers"] if one["name"] == "main"]
    assert main["resources"]["limits"] == {GPU: "2"}
    assert "stand-in: broadcast_perf -g 2 -b 1K -e 256M" in cluster.stored("launcher.log")
    assert json.loads(cluster.stored("result.json"))["passed"]


@pytest.mark.parametrize(("account", "kind"), [("argo-workflow", "mpijobs"), ("nccl-test", "secrets")])
def test_neither_account_has_more_rights_than_it_needs(with_argo, operators, account, kind):
    review = ["auth", "can-i", "--list", f"--namespace={NAMESPACE}", f"--as=system:serviceaccount:foxhunt:{account}"]
    rights = with_argo.kubectl(*review)
    assert "workflowtaskresults" in rights and kind not in rights


def test_the_operators_are_on_platform_and_outside_this_machines_network(with_argo, operators):
    for namespace in ("mpi-operator", "kueue-system"):
        [pod] = with_argo.get("pods", namespace=namespace)
        assert with_argo.get("node", pod["spec"]["nodeName"])["metadata"]["labels"][POOL_LABEL] == "platform"
    for program in (MPI_OPERATOR, KUEUE):
        networks = {Path(f"/proc/{each.pid}/ns/net").readlink() for each in with_argo.processes.running(program.name)}
        assert len(networks) == 1 and Path("/proc/self/ns/net").readlink() not in networks


def test_pods_can_be_created_while_kueue_is_down(with_argo, operators):
    """Comes last."""
    operators.stop_kueue()
    with_argo.apply(pod_on("platform", "meanwhile"))
    job = ["create", "job", "meanwhile", "--image=none", "--dry-run=server"]
    with_argo.kubectl(*job, "--namespace=kube-system")
    with pytest.raises(SandboxError, match=r"mjob\.kb\.io"):
        with_argo.kubectl(*job, f"--namespace={NAMESPACE}")
