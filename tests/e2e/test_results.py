"""`foxctl fetch` and `compare` through the real API server, to a real MinIO, on profiles that the real nsys made.

Stand-ins: the kubelet's end of the forwarded port, and the kernels in the profiles, since there is no GPU.
"""

import json
import os
import random
import shutil
import subprocess

import pytest

from foxcore.errors import InputError
from foxcore.objects.manifest import kube_object
from foxctl.profiles.reading import read_profile
from foxctl.sandbox.runtime.runtime import addresses, pod_folder
from foxctl.sandbox.simulation.kubelet_server import serve_kubelet
from foxctl.sandbox.simulation.nodes import add_node
from tests.support.engineer import Engineer
from tests.support.minio import running_minio
from tests.support.nsys import export_with_kernels, nsys
from tests.support.stacks import find, prod_platform
from tests.support.workshop import build_tools

OLD, NEW = "737c2c1305" + "0" * 30, "85725abd8f" + "0" * 30
SMOKE = "foxhunt-training-results/profiles/smoke"
MODEL = random.Random(0).randbytes(24 * 2**20)
KERNELS = {"gemm<float, 8>(int, int)": [400_000] * 6, "softmax": [100_001] * 6}
THREE_EPOCHS = """
#include <nvtx3/nvToolsExt.h>
int main(void) {
  const char *names[] = {"setup", "epoch 0", "epoch 1", "epoch 2"};
  for (int i = 0; i < 4; i++) {
    nvtxRangePushA(names[i]);
    nvtxRangePushA("epoch_summary");
    nvtxRangePop();
    nvtxRangePop();
  }
}
"""


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    """A report of three epochs, its export with kernels, and nsys's own summary of that."""
    folder = tmp_path_factory.mktemp("profiles")
    [headers] = nsys().parents[2].glob("host/target-linux-*/nvtx/include")
    env = {"PATH": os.pathsep.join([*map(str, build_tools()), os.defpath]), "HOME": str(folder)}
    for command, text in [
        (["cc", "-x", "c", "-", f"-I{headers}", "-ldl", "-o", "epochs"], THREE_EPOCHS),
        ([nsys(), "profile", "--trace=nvtx", "--sample=none", "--output=run", "./epochs"], ""),
    ]:
        subprocess.run(command, input=text, text=True, cwd=folder, env=env, check=True, capture_output=True)
    export_with_kernels(nsys(), folder / "run.nsys-rep", folder / "kernels.sqlite", KERNELS)
    for unit in ("ns", "us", "ms"):
        reports = "--report=nvtx_sum,cuda_gpu_kern_sum,cuda_api_sum"
        stats = [nsys(), "stats", reports, "--format=csv", f"--timeunit={unit}", folder / "kernels.sqlite"]
        (folder / f"stdout-{unit}.csv").write_bytes(subprocess.check_output(stats, env=env))
    yield folder
    shutil.rmtree(folder)  # A report holds the environment of this machine's processes.


@pytest.fixture(scope="module")
def engineer(control_plane, made, tmp_path_factory):
    platform, bench = prod_platform(), control_plane
    with running_minio(tmp_path_factory.mktemp("minio")) as minio:
        with addresses(bench.state).edit() as known:
            known.minio = minio.endpoint
        assert minio.create_buckets(platform).returncode == 0
        slower = b'Total Time (ns),Name\n3600000,"gemm<float, 8>(int, int)"\n600006,softmax\n'
        for address, content in {
            f"{SMOKE}/737c2c1/profile-nsys-test-bbbbb_cuda_gpu_kern_sum.csv": (made / "stdout-ns.csv").read_bytes(),
            f"{SMOKE}/737c2c19/profile-nsys-test-ccccc_cuda_gpu_kern_sum.csv": b"of another commit",
            f"{SMOKE}/85725abd8/profile-nsys-test-ddddd_cuda_gpu_kern_sum.csv": slower,
            f"{SMOKE}/85725abd8/profile-nsys-test-fffff_cuda_gpu_kern_sum.csv": b"",
            "foxhunt-models/runs/737c2c13/train-multi-seed-ggggg/seed0-fold0/model.bin": MODEL,
            "argo-logs/train-multi-seed-ggggg/train-multi-seed-ggggg-train-1/main.log": b"trained",
        }.items():
            minio.put(*address.split("/", 1), content)

        bench.kubectl("create", "namespace", "foxhunt")
        hired = Engineer(bench, tmp_path_factory.mktemp("engineer"))
        add_node(
            bench.client, "node", {}, [], {}, kubelet_port=serve_kubelet(bench.state, bench.client, bench.controls)
        )
        service = find(platform, "Service", "minio")
        server = {"name": "minio", "image": "none", "args": ["server"]}
        pod = {"nodeName": "node", "serviceAccountName": "engineer", "containers": [server]}
        bench.apply(
            service,
            find(platform, "Role", "foxctl-user"),
            {**find(platform, "Secret", "minio-reader"), "stringData": minio.secret(platform, "minio-reader")},
            {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "minio-0", "labels": service["spec"]["selector"]}}
            | {"spec": pod},
        )
        pod_folder(bench.state, bench.get("pod", "minio-0")).mkdir(parents=True)
        assert "No pod of the Service foxhunt/minio is ready" in hired.start("fetch", OLD).ends(2).stderr
        ready = {"status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]}}
        bench.kubectl("patch", "pod/minio-0", "-n", "foxhunt", "--subresource=status", "-p", json.dumps(ready))
        yield hired
        hired.leave()


def files_in(folder):
    return {file.name: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_fetch_downloads_a_run_with_its_logs(engineer, tmp_path):
    engineer.start("fetch", "train-multi-seed-ggggg", f"--out={tmp_path}").ends()
    assert files_in(tmp_path) == {"model.bin": MODEL, "main.log": b"trained"}
    assert (tmp_path / "foxhunt-models/runs/737c2c13/train-multi-seed-ggggg/seed0-fold0/model.bin").is_file()


def test_the_log_of_a_step_whose_pod_is_gone_comes_from_the_archive(control_plane, engineer):
    names, anything = {"kind": "Workflow", "plural": "workflows"}, {"x-kubernetes-preserve-unknown-fields": True}
    version = {"name": "v1alpha1", "served": True, "storage": True}
    version["schema"] = {"openAPIV3Schema": {"type": "object", **anything}}
    kind = {"group": "argoproj.io", "scope": "Namespaced", "names": names, "versions": [version]}
    control_plane.apply(
        kube_object("apiextensions.k8s.io/v1", "CustomResourceDefinition", "workflows.argoproj.io", None, spec=kind)
    )
    control_plane.kubectl("wait", "--for=condition=Established", "--timeout=300s", "crd/workflows.argoproj.io")
    run = "train-multi-seed-ggggg"
    log = {"name": "main-logs", "s3": {"bucket": "argo-logs", "key": f"{run}/{run}-train-1/main.log"}}
    step = {"id": "1", "name": f"{run}[0].train", "type": "Pod", "phase": "Failed", "outputs": {"artifacts": [log]}}
    control_plane.apply(kube_object("argoproj.io/v1alpha1", "Workflow", run, "foxhunt", status={"nodes": {"1": step}}))

    printed = engineer.start("runs", "logs", run, "--json").ends().stdout
    assert json.loads(printed) == [{"step": "train", "container": "main", "text": "trained"}]
    assert "Did you mean 'train'?" in engineer.start("runs", "logs", run, "trian").ends(2).stderr


def test_fetch_finds_a_commit_under_short_ids_of_any_length(engineer):
    listed = engineer.start("fetch", OLD, "--list").ends().stdout
    assert [line.rpartition("/")[2] for line in listed.splitlines()] == [
        "model.bin",
        "profile-nsys-test-bbbbb_cuda_gpu_kern_sum.csv",
    ]
    assert "holds nothing for abcdef0" in engineer.start("fetch", "abcdef0").ends(2).stderr


def test_the_key_reaches_only_results(engineer):
    assert "AccessDenied" in engineer.start("fetch", "s3://foxhunt-sccache/x").ends(2).stderr


def test_compare_reads_commits_and_runs_from_minio(engineer):
    result = json.loads(engineer.start("compare", OLD, "nsys-test-ddddd", "--json").ends(1).stdout)
    assert result["changePercent"] == pytest.approx(40, abs=0.001)
    assert "ambiguous: it has 2 profiles" in engineer.start("compare", OLD, NEW).ends(2).stderr
    assert "is empty" in engineer.start("compare", OLD, "nsys-test-fffff").ends(2).stderr


def test_an_engineer_without_the_right_to_forward_is_told_so(engineer, control_plane):
    role = find(prod_platform(), "Role", "foxctl-user")
    control_plane.apply({**role, "rules": [one for one in role["rules"] if one["resources"] != ["pods/portforward"]]})
    try:
        assert "answered 403 to port-forwarding" in engineer.start("fetch", OLD).ends(2).stderr
    finally:
        control_plane.apply(role)


@pytest.mark.parametrize("name", ["stdout-ns.csv", "stdout-us.csv", "stdout-ms.csv"])
def test_what_nsys_prints_agrees_with_its_export(made, name):
    export, summary = (read_profile(made / file, file) for file in ("kernels.sqlite", name))
    assert (export.nanoseconds, export.epochs) == (3_000_006, 3)
    assert summary.kernels.keys() == export.kernels.keys() == KERNELS.keys()
    assert abs(summary.nanoseconds - export.nanoseconds) <= summary.rounding <= 100


def test_a_report_is_exported_by_nsys_and_one_that_is_cut_off_or_empty_is_refused(made, monkeypatch):
    monkeypatch.setenv("PATH", str(nsys().parent))
    with pytest.raises(InputError, match="has no kernels"):
        read_profile(made / "run.nsys-rep", "run")
    for name in ("run.nsys-rep", "kernels.sqlite"):
        whole = (made / name).read_bytes()
        for length in (len(whole) // 2, len(whole) - 100):
            (made / f"cut-{name}").write_bytes(whole[:length])
            with pytest.raises(InputError, match="cut off"):
                read_profile(made / f"cut-{name}", name)
