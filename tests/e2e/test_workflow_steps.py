"""The rendered steps as processes, against a real crate, git over SSH, cargo, nsys and MinIO.

Stand-ins: Argo's controller and executor (tests/support/steps.py), and the GPU (tests/support/nsys.py).
"""

import json
import subprocess
import tarfile
from io import BytesIO
from urllib.parse import urlsplit

import pytest
import yaml

from foxctl.profiles.kernel_summary import read_kernel_summary
from tests.support.git_server import known_host_line
from tests.support.nsys import nsys
from tests.support.runs import documented_workflow
from tests.support.stacks import find
from tests.support.steps import substitute
from tests.support.workshop import DATA_DIRECTORIES, open_workshop

ONE_RUN = {"seeds": "1"}


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    with open_workshop(tmp_path_factory.mktemp("shop")) as workshop:
        yield workshop


@pytest.fixture(scope="module")
def passed(shop):
    run = shop.run("nsys-test")
    assert run.ok, run.log
    return run


def stored(run, suffix):
    [key] = [key for key in run.stored if key.endswith(suffix)]
    return key


def with_gpu_variable(shop, name, value):
    """For a value that no setting or parameter would let through."""
    platform = shop.platform()
    container = find(platform, "WorkflowTemplate", "nsys-test")["spec"]["templates"][-1]["container"]
    next(variable for variable in container["env"] if variable["name"] == name)["value"] = value
    return platform


def without_the_stand_in_gpu(shop):
    return [nsys().parent, *shop.node.path]


def test_a_passing_test_stores_its_profile_under_the_short_commit(shop, passed):
    short = shop.repository.git("rev-parse", "--short", passed.output("commit"))
    stem = f"foxhunt-training-results/profiles/smoke/{short}/profile-{passed.name}"
    assert passed.pods[-1].stored == [f"{stem}.nsys-rep", f"{stem}_cuda_gpu_kern_sum.csv", f"{stem}.json"]
    assert "first commit for sm_89 read bars from the claim" in passed.log
    assert "running 1 test" in passed.log
    assert read_kernel_summary(shop.read(f"{stem}_cuda_gpu_kern_sum.csv"), "summary").nanoseconds == 4000
    facts = json.loads(shop.read(f"{stem}.json"))
    assert (facts["commit"], facts["exitCode"]) == (passed.output("commit"), 0)
    assert facts["test"] == "smoke_tests::performance::test_real_data_single_epoch"
    assert "Nsight Systems" in facts["nsys"]
    assert (shop.node.claim("cargo-target-cuda-test") / ".ptx_cache/invalidated").read_text() == "89\n"
    with tarfile.open(fileobj=BytesIO(shop.minio.read("foxhunt-binaries", passed.output("bundle-key")))) as bundle:
        assert bundle.extractfile("./target/.ptx_cache/invalidated").read() == b"89\n"


def test_the_report_holds_the_environment_and_no_credential(shop, passed):
    report, export = shop.node.folder / "profile.nsys-rep", shop.node.folder / "profile.sqlite"
    report.write_bytes(shop.read(stored(passed, ".nsys-rep")))
    subprocess.run([nsys(), "export", "--type=sqlite", f"--output={export}", report], check=True, capture_output=True)
    # MinIO's root password is left out: its server is a process of this machine, which a pod's nsys cannot see.
    searched = {
        "a variable of the step": ":4096:8",
        "the workflows' key": shop.node.secret("minio-credentials")["secret-key"],
        "the deploy key": shop.repository.deploy_key.split("\n")[4],
    }
    content = export.read_bytes()
    assert [what for what, text in searched.items() if text.encode() in content] == ["a variable of the step"]


def test_a_failing_test_fails_the_run_and_keeps_its_profile(shop, passed):
    run = shop.run("nsys-test", {"test-name": "test_real_data_single_epoch_twice", "nsys-extra-args": "--sample=none"})
    assert "compile" not in run.steps
    assert run.pods[-1].exit_code == 101 and "the loss diverged" in run.log
    assert shop.read(stored(run, ".nsys-rep")).startswith(b"NVIDIA")
    assert json.loads(shop.read(stored(run, ".json")))["exitCode"] == 101


@pytest.mark.parametrize(
    ("name", "complaint"),
    [
        ("test_real_data", "No test is named 'test_real_data'. Among the tests are: smoke_tests::performance::test_r"),
        ("quick", "'quick' names several tests"),
        ("leaves_early", "did not run to its end"),
    ],
)
def test_a_run_that_executed_no_whole_test_fails(shop, passed, name, complaint):
    run = shop.run("nsys-test", {"test-name": name})
    assert not run.ok and complaint in run.pods[-1].log


def test_a_profile_with_no_kernel_fails_the_run(shop, passed):
    run = shop.run("nsys-test", {"test-name": "storage::quick"}, path=without_the_stand_in_gpu(shop))
    assert "test result: ok. 1 passed" in run.log
    assert not run.ok and "No CUDA kernel ran" in run.log
    assert [key.rpartition(".")[2] for key in run.stored] == ["nsys-rep", "json"]


def test_a_test_that_hangs_is_stopped_and_keeps_its_profile(shop, passed):
    platform = with_gpu_variable(shop, "TIMEOUT_SECONDS", "15")
    run = shop.run("nsys-test", {"test-name": "hangs"}, platform=platform)
    assert run.pods[-1].exit_code == 124 and "Stopped after 15 seconds" in run.log
    assert stored(run, ".nsys-rep")


def once_logged(text):
    return lambda _, log: text in log


def assert_whole(shop, run):
    (report := shop.node.folder / f"{run.name}.nsys-rep").write_bytes(shop.read(stored(run, ".nsys-rep")))
    subprocess.run([nsys(), "export", "--type=sqlite", report], cwd=report.parent, check=True, capture_output=True)
    assert report.with_suffix(".sqlite").stat().st_size


def test_a_test_that_is_stopped_or_drained_keeps_its_profile_and_can_be_tried_again(shop, passed):
    run = shop.run("nsys-test", {"test-name": "hangs"}, stop_when=once_logged("running 1 test"))
    assert run.pods[-1].exit_code == 143, run.log
    assert_whole(shop, run)
    assert json.loads(shop.read(stored(run, ".json")))["exitCode"] == 143 and stored(run, ".csv")


def test_a_stop_while_nsys_writes_its_report_lets_it_finish(shop, passed):
    run = shop.run("nsys-test", {"test-name": "storage::quick"}, stop_when=once_logged("Generating '"))
    assert run.ok, run.log
    assert_whole(shop, run)


@pytest.mark.parametrize("profile", ["true", "false"])
def test_training_that_is_stopped_keeps_its_results_and_no_model(shop, profile):
    parameters = {**ONE_RUN, "profile": profile, "extra-args": "--then-sleep=600"}
    settings = {"trainMultiSeed.captureRange": "none"}
    run = shop.run("train-multi-seed", parameters, settings=settings, stop_when=once_logged("trained\n"))
    assert run.pods[-1].exit_code == 143, run.log
    assert json.loads(shop.read(stored(run, "run.json")))["exitCode"] == 143
    assert b"trained" in shop.read(stored(run, "train.log"))
    assert not any("model" in key for key in run.stored)
    if profile == "true":
        assert_whole(shop, run)


@pytest.mark.parametrize("parameter", ["commit-ref", "test-name", "nsys-extra-args", "gpu-pool", "cuda-compute-cap"])
def test_hostile_values_stay_text_and_are_refused_by_the_first_step(shop, tmp_path, parameter):
    marker = tmp_path / "ran"
    for value in (f'"; touch {marker}; "', f"$(touch {marker})", f"`touch {marker}`", f"--upload-pack=touch {marker}"):
        run = shop.run("nsys-test", {parameter: value})
        assert run.steps == ["resolve"] and f"{parameter} cannot be '{value}'" in run.log
    assert "must be one line" in shop.run("nsys-test", {parameter: "main\n"}).log
    assert not marker.exists()


def test_a_hostile_test_name_stays_text_on_the_gpu_too(shop, passed, tmp_path):
    hostile = f'$(touch {tmp_path}/ran)"; *'
    platform = with_gpu_variable(shop, "TEST_NAME", hostile)
    assert f"No test is named '{hostile}'" in shop.run("nsys-test", platform=platform).pods[-1].log
    assert not (tmp_path / "ran").exists()


def test_the_compute_capability_follows_the_pool_and_cannot_contradict_it(shop):
    platform = shop.platform({"pools.hopper": {"nodeType": "H100-1-80G", "min": 0, "max": 1}})
    followed = shop.run("nsys-test", {"gpu-pool": "hopper"}, platform=platform)
    assert "for sm_90" in followed.log
    refused = shop.run("nsys-test", {"cuda-compute-cap": "90"}, platform=platform)
    assert refused.steps == ["resolve"] and "the GPUs of ci-training-l40s have 89" in refused.log


def test_an_unknown_ref_and_an_unknown_host_fail_before_any_node_wakes(shop):
    impostor = known_host_line(urlsplit(shop.repository.url).port)
    for run, complaint in [
        (shop.run("ensure-binary", {"commit-ref": "mian"}), "'mian' is no branch, tag or commit"),
        (shop.run("ensure-binary", settings={"git.knownHosts": [impostor]}), "Host key verification failed"),
        (shop.run("ensure-binary", settings={"git.knownHosts": []}), "workflows.git.knownHosts"),
    ]:
        assert run.steps == ["resolve"] and not run.ok and complaint in run.log


def test_the_host_key_may_be_in_the_git_keys_secret(shop, monkeypatch):
    monkeypatch.setitem(shop.node.secrets["argo-git-ssh-key"], "known_hosts", shop.repository.known_host)
    assert shop.run("nsys-test", settings={"git.knownHosts": [], "data.claim": "bin-cache"}).pods[0].exit_code == 0


def test_every_kind_of_ref_gives_one_binary_that_is_compiled_once(shop):
    commit = shop.repository.git("rev-parse", "main")
    shop.repository.git("tag", "--annotate", "--message=v1", "v1")
    shop.repository.git("update-ref", "refs/merge-requests/7/head", commit)
    first = shop.run("ensure-binary", {"features": "wide,default"})
    assert first.ok and first.steps == ["resolve", "look-up", "compile"], first.log
    for ref in ("main", "origin/main", "v1", commit, commit[:8], "refs/merge-requests/7/head"):
        again = shop.run("ensure-binary", {"commit-ref": ref, "features": "default,wide"})
        assert again.ok and again.steps == ["resolve", "look-up"], again.log
        assert again.output("bundle-key") == first.output("bundle-key")
    plain = shop.run("ensure-binary")
    assert plain.ok and plain.output("bundle-key") != first.output("bundle-key")


def test_a_half_written_binary_is_built_again(shop):
    key = shop.run("ensure-binary").output("bundle-key")
    whole = shop.minio.read("foxhunt-binaries", key)

    def cut_it(_=None):
        shop.minio.put("foxhunt-binaries", key, whole[: len(whole) // 2])

    cut_it()
    run = shop.run("train-multi-seed", ONE_RUN)
    assert run.ok and "is damaged" in run.log and "compile" in run.steps
    late = shop.run("train-multi-seed", ONE_RUN, after_pod=lambda pod: pod.template == "look-up" and cut_it())
    assert "The kept binary is damaged" in late.log and "trained" not in late.log


def test_a_failed_build_stores_nothing(shop):
    run = shop.run("ensure-binary", {"features": "no-such-feature"})
    assert run.steps[-1] == "compile" and not run.ok and run.stored == []


def test_a_branch_that_moves_changes_the_next_run_and_not_this_one(shop):
    repository, source = shop.repository, shop.repository.folder / "src/lib.rs"
    repository.git("switch", "--quiet", "--create", "moving")
    pinned = repository.commit()

    def move_the_branch(pod):
        if pod.template == "resolve":
            source.write_text(source.read_text().replace("first commit", "second commit"))
            repository.commit()
            repository.git("switch", "--quiet", "main")

    during = shop.run("train-multi-seed", {**ONE_RUN, "commit-ref": "moving"}, after_pod=move_the_branch)
    after = shop.run("train-multi-seed", {**ONE_RUN, "commit-ref": "moving"})
    assert (during.output("commit"), after.output("commit")) == (pinned, repository.git("rev-parse", "moving"))
    assert shop.read(stored(during, "model.txt")).startswith(b"first commit")
    assert shop.read(stored(after, "model.txt")).startswith(b"second commit")


def test_each_seed_and_fold_stores_a_model_and_without_profile_no_nsys_runs(shop, tmp_path):
    (tmp_path / "nsys").write_text(f"#!/bin/sh\ntouch {tmp_path}/ran\n")
    (tmp_path / "nsys").chmod(0o755)
    run = shop.run("train-multi-seed", {"folds": "2", "first-seed": "41"}, path=[tmp_path, *shop.node.path])
    assert run.ok, run.log
    folder = f"runs/{run.output('short-commit')}/{run.name}"
    for seed, fold in [(seed, fold) for seed in (41, 42, 43) for fold in (0, 1)]:
        model = shop.read(f"foxhunt-models/{folder}/seed{seed}-fold{fold}/model.txt").decode()
        assert model == f"first commit, seed {seed}, fold {fold}, wide false, bars from the claim"
        assert shop.read(f"foxhunt-training-results/{folder}/seed{seed}-fold{fold}/train.log") == b"trained\n"
    assert not (tmp_path / "ran").exists() and not any("profile" in key for key in run.stored)


def test_a_run_that_fails_stores_its_log_and_no_model(shop):
    run = shop.run("train-multi-seed", {"seeds": "2", "extra-args": "--diverge-on-seed=0"})
    assert [pod.exit_code for pod in run.pods[-2:]] == [7, 0]
    assert [key.rpartition("/")[2] for key in run.pods[-2].stored] == ["run.json", "train.log"]
    assert stored(run, "seed1-fold0/model.txt")


def test_a_profiled_run_stores_its_report_where_the_team_expects_it(shop):
    run = shop.run("train-multi-seed", {**ONE_RUN, "profile": "true"}, settings={"trainMultiSeed.captureRange": "none"})
    assert run.ok, run.log
    folder = f"foxhunt-training-artifacts/profiles/{run.output('short-commit')}"
    assert stored(run, ".nsys-rep") == f"{folder}/profile-seed0-fold0-{run.name}.nsys-rep"


def test_a_capture_that_never_starts_fails_the_run_and_keeps_the_model(shop):
    run = shop.run("train-multi-seed", {**ONE_RUN, "profile": "true"})
    assert not run.ok and "never calls cudaProfilerStart" in run.log
    assert stored(run, "model.txt")


def test_missing_data_fails_before_the_gpu_until_it_is_loaded_or_uploaded(shop):
    from_claim, staged = {"data.claim": "test-data-pvc"}, {"data.source": "bucket"}
    (shop.node.claim("test-data-pvc") / "futures-baseline/empty").mkdir(parents=True)
    for settings, remedy in [(from_claim, "load-data -p claim=test-data-pvc -p prefix=futures-"), (staged, "Upload")]:
        run = shop.run("train-multi-seed", ONE_RUN, settings=settings)
        assert run.steps == ["resolve", "check-data"] and remedy in run.log
    assert "has nothing in /futures-baseline/" in shop.run("load-data", {"prefix": "futures-baseline"}).log

    for directory in DATA_DIRECTORIES:
        shop.minio.put("foxhunt-training-data", f"{directory}/bars.csv", b"bars from the bucket")
    one = shop.run("load-data", {"claim": "test-data-pvc", "prefix": "futures-baseline/"})
    assert one.ok and "Files copied: 1." in one.log, one.log
    assert [path.name for path in shop.node.claim("test-data-pvc").iterdir()] == ["futures-baseline"]
    assert "Files copied: 2." in shop.run("load-data", {"claim": "test-data-pvc"}).log
    for settings in (from_claim, staged):
        run = shop.run("train-multi-seed", ONE_RUN, settings=settings)
        assert shop.read(stored(run, "model.txt")).endswith(b"bars from the bucket")


def test_the_documented_workflow_finds_its_binary_and_upload_stores_what_it_is_given(shop):
    bundle = shop.read(shop.run("ensure-binary").output("binary").removeprefix("s3://"))
    command = yaml.safe_load(documented_workflow())["spec"]["templates"][-1]["container"]["command"]
    with tarfile.open(fileobj=BytesIO(bundle)) as files:
        assert files.getmember(command[0].replace("/bundle", ".")).mode & 0o100

    def upload(key):
        template = find(shop.node.platform, "WorkflowTemplate", "ensure-binary")["spec"]["templates"][-1]
        values = {"inputs.parameters.commit": "737c2c1", "inputs.parameters.as": "scores", "workflow.name": "mine"}
        template = substitute(template, values)
        place = template["outputs"]["artifacts"][0]["s3"] | {"bucket": "argo-logs", "key": key}
        template["inputs"]["artifacts"][0] |= {"s3": place, "optional": True}
        return shop.node.run(template)

    shop.minio.put("argo-logs", "mine/scores/sharpe.csv", b"1.7")
    assert upload("mine/scores").exit_code == 0
    assert shop.read("foxhunt-training-results/runs/737c2c1/mine/scores/sharpe.csv") == b"1.7"
    assert "There is nothing to upload" in upload("mine/nothing").log


def test_a_load_that_failed_blocks_runs_until_it_is_finished(shop):
    claim = shop.node.claim("training-data-pvc")
    shop.minio.put("foxhunt-training-data", "extra/2025/bars.csv", b"more")
    (claim / "extra").mkdir()
    (claim / "extra/2025").write_text("a file where the copy needs a directory")
    assert "The copy failed" in shop.run("load-data", {"prefix": "extra"}).log
    assert "cut short. Finish it: foxctl run load-data" in shop.run("train-multi-seed", ONE_RUN).log
    (claim / "extra/2025").unlink()
    assert shop.run("load-data", {"prefix": "extra"}).ok
    assert shop.run("train-multi-seed", ONE_RUN).ok


@pytest.mark.parametrize(
    "parameters",
    [{"prefix": "../up"}, {"prefix": "/etc"}, {"prefix": "$(STORE_SECRET_KEY)"}, {"claim": "minio-data-new"}],
)
def test_load_data_refuses_to_write_elsewhere(shop, parameters):
    [(name, value)] = parameters.items()
    run = shop.run("load-data", parameters)
    assert not run.ok and f"{name} cannot be '{value}'" in run.log
