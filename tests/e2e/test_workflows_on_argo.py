"""`foxctl run` against Argo's real controller and the real scheduler. Scaleway and the pods are simulated."""

import json
from types import SimpleNamespace

import pytest

from foxcore.objects.manifest import kube_object
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from foxctl.runs.status import RunStatus
from foxctl.sandbox.simulation.argo_executor import template_of
from foxctl.sandbox.simulation.controls import Outcome
from tests.support.engineer import Engineer
from tests.support.runs import begin_outputs, documented_workflow, node_wait_limit, out_of_gpus, run_node_wait
from tests.support.sandbox import succeeded, wait_until

KEPT = Outcome(parameters={"kept": "true"})
STOP_ONLY = '{"spec": {"shutdown": "Stop"}}'
TEAM_TEMPLATE = """
apiVersion: argoproj.io/v1alpha1
kind: WorkflowTemplate
metadata: {name: backtest}
spec:
  entrypoint: backtest
  serviceAccountName: argo-workflow
  arguments: {parameters: [{name: year}]}
  volumes: [{name: data, persistentVolumeClaim: {claimName: training-data-pvc}}]
  templates:
    - name: backtest
      nodeSelector: {k8s.scaleway.com/pool-name: ci-compile}
      container:
        image: example.org/backtest:1
        command: [backtest, "{{workflow.parameters.year}}"]
        volumeMounts: [{name: data, mountPath: /data}]
"""


@pytest.fixture(scope="module")
def hired(with_argo, tmp_path_factory):
    return Engineer(with_argo, tmp_path_factory.mktemp("engineer"))


@pytest.fixture
def engineer(hired, with_argo):
    yield hired
    hired.leave()
    with_argo.pods.reset()
    with_argo.pods.set_autoscaler()
    with_argo.kubectl("delete", "workflows", "--all", "--namespace=foxhunt")


def pods_of(bench, run, template=None):
    pods = bench.get("pods", f"--selector=workflows.argoproj.io/workflow={run.run_name}")
    return [pod for pod in pods if template in (None, template_of(pod)["name"])]


def running(bench, run, template):
    return [pod for pod in pods_of(bench, run, template) if pod["status"]["phase"] == "Running"]


def steps_of(bench, run, template=None):
    nodes = bench.get("workflow", run.run_name)["status"]["nodes"].values()
    steps = [node for node in nodes if node["type"] == "Pod" and template in (None, node.get("templateName"))]
    return sorted(steps, key=lambda node: node["startedAt"])


def most_at_once(steps):
    return max(sum(other["startedAt"] <= one["startedAt"] < other["finishedAt"] for other in steps) for one in steps)


def seeds_and_folds(steps):
    inputs = [{one["name"]: one["value"] for one in step["inputs"]["parameters"]} for step in steps]
    return sorted((int(values["seed"]), int(values["fold"])) for values in inputs)


def test_every_template_runs_to_its_end_on_its_pools_and_wakes_them(with_argo, engineer):
    assert {node["metadata"]["labels"][POOL_LABEL] for node in with_argo.get("nodes")} == {"platform", "gitlab"}
    with_argo.pods.decide(Outcome(parameters={"commit": "737c2c1305", "short-commit": "737c2c1"}), template="resolve")
    with_argo.pods.decide(Outcome(log="test result: ok\n"), template="profile")
    with_argo.pods.decide(Outcome(seconds=2), template="train")
    runs = [
        engineer.start("run", "ensure-binary", "--sandbox"),
        engineer.start("run", "load-data", "-p", "claim=test-data-pvc"),
        engineer.start("run", "nsys-test"),
        engineer.start("run", "train-multi-seed", "-p", "seeds=3", "-p", "folds=2", "--profile"),
    ]
    steps = [step for run in runs for step in steps_of(with_argo, run.ends())]

    labels = {node["metadata"]["name"]: node["metadata"]["labels"] for node in with_argo.get("nodes")}
    assert {labels[step["hostNodeName"]][ZONE_LABEL] for step in steps} == {"fr-par-2"}
    assert {(step["templateName"], labels[step["hostNodeName"]][POOL_LABEL]) for step in steps} == {
        *((name, "platform") for name in ("resolve", "check-data", "look-up", "load-data")),
        ("compile", "ci-compile"),
        *((name, "ci-training-l40s") for name in ("profile", "train")),
    }
    trained = steps_of(with_argo, runs[3], "train")
    assert seeds_and_folds(trained) == [(seed, fold) for seed in range(3) for fold in range(2)]
    assert most_at_once([step for step in steps if step["templateName"] in ("train", "profile", "check-data")]) == 1

    profiled = runs[2]
    assert "profile | test result: ok" in profiled.stderr and "warning" not in profiled.stderr
    assert profiled.stdout.startswith(f"{profiled.run_name} succeeded\n") and "commit: 737c2c1305" in profiled.stdout
    assert (
        f"s3://foxhunt-training-results/profiles/smoke/737c2c1/profile-{profiled.run_name}.nsys-rep" in profiled.stdout
    )
    assert "seed(2) train(1): succeeded" in runs[3].stderr
    assert "simulated" in runs[0].stdout


def test_two_workflows_that_need_one_claim_take_turns(with_argo, engineer):
    with_argo.pods.decide(Outcome(hold=True), template="load-data")
    with_argo.pods.decide(KEPT, template="look-up")
    first = engineer.start("run", "load-data", "--no-wait").ends()
    assert first.stdout == f"{first.run_name}\n"
    wait_until(lambda: running(with_argo, first, "load-data"))
    second = engineer.start("run", "nsys-test")
    second.says(f"check-data: waits for the lock claim-training-data-pvc, held by {first.run_name}")
    assert pods_of(with_argo, second, "check-data") == []

    with_argo.pods.decide(Outcome(), template="load-data")
    assert "compile: skipped" in second.ends().stderr
    assert with_argo.get("workflow", first.run_name)["status"]["phase"] == "Succeeded"


def test_a_lost_pod_is_retried_and_a_failed_test_is_not(with_argo, engineer):
    shutdown = "Pod was terminated in response to imminent node shutdown."
    with_argo.pods.decide(Outcome(exit_code=143, reason="Terminated", message=shutdown), template="resolve", times=1)
    with_argo.pods.decide(Outcome(exit_code=143), template="check-data", times=1)
    with_argo.pods.decide(KEPT, template="look-up")
    with_argo.pods.decide(Outcome(hold=True), template="profile")
    run = engineer.start("run", "nsys-test").says("profile: running")
    [doomed] = (pod["metadata"]["name"] for pod in running(with_argo, run, "profile"))

    # Argo makes a pod again, and counts no attempt, if it goes in its first ten seconds or in the middle of a pass.
    def is_retried():
        with_argo.kubectl("delete", "pod", doomed, "--namespace=foxhunt", "--ignore-not-found")
        return len(steps_of(with_argo, run, "profile")) > 1

    wait_until(is_retried, interval=3)
    with_argo.pods.decide(Outcome(exit_code=101), template="profile")

    run.ends(1)
    for template in ("resolve", "check-data"):
        assert [step["phase"] for step in steps_of(with_argo, run, template)] == ["Failed", "Succeeded"]
    deleted, failed = steps_of(with_argo, run, "profile")
    assert deleted["message"] == "pod deleted" and "exit code 101" in failed["message"]
    assert run.stdout.startswith(f"{run.run_name} failed: profile retry 1\nResults:")


def test_a_pending_pod_is_explained(with_argo, engineer):
    with_argo.pods.set_autoscaler(on=False)
    with_argo.pods.decide(KEPT, template="look-up")
    run = engineer.start("run", "nsys-test", "-p", "gpu-pool=ci-training")
    run.says("profile: pending: No node of pool ci-training can take it yet")
    with_argo.pods.set_autoscaler(on=True)
    run.ends()


def listed(engineer):
    return {run["name"]: run for run in json.loads(engineer.start("runs", "list", "--json").ends().stdout)}


def submit(bench, name, spec):
    """As `kubectl create` would, with nobody following it."""
    bench.apply(kube_object("argoproj.io/v1alpha1", "Workflow", name, "foxhunt", spec=spec))
    return SimpleNamespace(run_name=name)


def status_of(bench, run):
    return RunStatus(bench.get("workflow", run.run_name))


def test_a_run_is_found_again_followed_and_stopped_whatever_it_waits_for(with_argo, engineer):
    with_argo.pods.decide(Outcome(parameters={"commit": "737c2c1305"}), template="resolve")
    with_argo.pods.decide(KEPT, template="look-up")
    with_argo.pods.decide(Outcome(hold=True, log="epoch 1\n"), template="train")
    training = engineer.start("run", "train-multi-seed", "--no-wait", GITLAB_USER_LOGIN="ada").ends()
    assert f"foxctl runs watch {training.run_name}" in training.stderr
    watching = engineer.start("runs", "watch", training.run_name).says("seed(0) train(0) | epoch 1")

    pod = {"nodeSelector": {POOL_LABEL: "platform"}, "container": {"image": "example.org/a:1", "command": ["a"]}}
    lock = {"synchronization": {"mutexes": [{"name": "claim-training-data-pvc"}]}}
    plain = {"entrypoint": "work", "onExit": "tidy", "templates": [pod | {"name": "work"}, pod | {"name": "tidy"}]}
    ours = {"workflowTemplateRef": {"name": "load-data"}}
    waiting = [
        submit(with_argo, "as-a-whole", plain | lock),
        submit(with_argo, "at-a-step", plain | {"templates": [pod | lock | {"name": "work"}, pod | {"name": "tidy"}]}),
        submit(with_argo, "stopped-by-hand", ours),
        submit(with_argo, "ours", ours),
    ]
    last = submit(with_argo, "last-in-line", ours)
    wait_until(lambda: all(status_of(with_argo, run).state == "queued" for run in [*waiting, last]))
    with_argo.kubectl("patch", "workflow", "stopped-by-hand", "-nfoxhunt", "--type=merge", f"--patch={STOP_ONLY}")
    runs = listed(engineer)
    first = runs[training.run_name]
    assert [first[key] for key in ("template", "commit", "startedBy")] == ["train-multi-seed", "737c2c1305", "ada"]
    assert (first["state"], runs["ours"]["state"], runs["ours"]["costEur"]) == ("running", "queued", 0)
    assert first["costEur"] is not None
    assert engineer.start("runs", "logs", training.run_name, "train").ends().stdout.endswith("train(0) | epoch 1\n")

    stops = [engineer.start("runs", "stop", run.run_name, "--json") for run in waiting]
    assert [json.loads(stop.ends().stdout)["state"] for stop in stops] == ["stopped"] * len(waiting)
    assert [step["phase"] for step in steps_of(with_argo, waiting[1], "tidy")] == ["Succeeded"]
    assert "work: stopped" in stops[1].stderr
    assert running(with_argo, training, "train") and status_of(with_argo, last).state == "queued"

    # The real executor says that it has results to store, and Argo then waits for them.
    [trainer] = running(with_argo, training, "train")
    begin_outputs(with_argo, trainer)
    stop = engineer.start("runs", "stop", training.run_name)
    wait_until(lambda: "shutdown" in steps_of(with_argo, training, "train")[0].get("message", ""))
    assert status_of(with_argo, training).state == "stopping"
    with_argo.pods.decide(Outcome(exit_code=143), template="train")
    assert stop.ends().stdout.startswith(f"{training.run_name} was stopped\n")
    assert "s3://foxhunt-training-results/runs/" in stop.stdout and "profile" not in stop.stdout
    assert "waits for the lock" not in watching.ends(1).stderr
    wait_until(lambda: status_of(with_argo, last).state == "succeeded")


def test_a_step_that_gets_no_node_fails_its_run_and_frees_the_lock(with_argo, engineer, tmp_path):
    """The CronJob's own container, as a process with its account's token, and a limit of one second."""
    with_argo.pods.decide(KEPT, template="look-up")
    with_argo.pods.decide(Outcome(hold=True), template="load-data")
    elsewhere = {"parameters": [{"name": "claim", "value": "test-data-pvc"}]}
    working = submit(with_argo, "working", {"workflowTemplateRef": {"name": "load-data"}, "arguments": elsewhere})
    with out_of_gpus(with_argo):
        training = engineer.start("run", "train-multi-seed").says("seed(0) train(0): pending")
        queued = submit(with_argo, "queued", {"workflowTemplateRef": {"name": "load-data"}})
        wait_until(lambda: status_of(with_argo, queued).state == "queued" and running(with_argo, working, "load-data"))

        assert run_node_wait(with_argo, tmp_path) == ""
        assert run_node_wait(with_argo, tmp_path, LIMIT_SECONDS="1").count("got no node") == 1
        verdict = training.ends(1).stdout.splitlines()[0]
    assert "failed: A step got no node" in verdict and "ci-training-l40s" in verdict and "scheduler says: 0/" in verdict
    assert {step["phase"] for step in steps_of(with_argo, training, "train")} == {"Failed"}
    wait_until(lambda: running(with_argo, queued, "load-data"))
    with_argo.pods.decide(Outcome(), template="load-data")
    wait_until(lambda: {status_of(with_argo, run).state for run in (working, queued)} == {"succeeded"})


def test_the_documented_workflow_builds_runs_and_uploads_with_our_steps(with_argo, engineer):
    text = documented_workflow()
    with_argo.pods.decide(Outcome(parameters={"short-commit": "737c2c1", "bundle-key": "ml/a.tgz"}), template="resolve")
    with with_argo.edited(manifests={"evaluate.yaml": text}):
        with_argo.kubectl("apply", "--namespace=foxhunt", "--filename=-", stdin=text)
        run = engineer.start("run", "evaluate").ends()
        steps = {step.get("templateName") or step["templateRef"]["template"]: step for step in steps_of(with_argo, run)}
        assert steps.keys() == {"resolve", "look-up", "compile", "evaluate", "upload"}
        [binary], [results] = (steps[name]["inputs"]["artifacts"] for name in ("evaluate", "upload"))
        assert (binary["s3"]["bucket"], binary["s3"]["key"], binary["path"]) == (
            "foxhunt-binaries",
            "ml/a.tgz",
            "/bundle",
        )
        assert results["s3"]["key"] == steps["evaluate"]["outputs"]["artifacts"][0]["s3"]["key"]
        assert f"s3://foxhunt-training-results/runs/737c2c1/{run.run_name}/results" in run.stdout

        # Its step has the label, and in a sandbox the simulator does the CronJob's work.
        with_argo.pods.decide(KEPT, template="look-up")
        with out_of_gpus(with_argo), node_wait_limit(with_argo, seconds=5):
            assert "(ci-training-l40s, fr-par-2) may be out of" in engineer.start("run", "evaluate").ends(1).stdout
    with_argo.kubectl("delete", "workflowtemplate", "evaluate", "--namespace=foxhunt")


def test_nothing_is_submitted_without_its_secrets_or_with_a_wrong_pool(with_argo, engineer):
    assert "ci-training-l40s" in engineer.start("run", "nsys-test", "-p", "gpu-pool=ci-training-l4os").ends(1).stderr
    key = with_argo.get("secret", "argo-git-ssh-key")
    with_argo.kubectl("delete", "secret", "argo-git-ssh-key", "--namespace=foxhunt")
    try:
        refused = engineer.start("run", "nsys-test").ends(2)
    finally:
        with_argo.apply({**key, "metadata": {"name": "argo-git-ssh-key"}})
    assert "create secret generic argo-git-ssh-key --from-file=ssh-privatekey=FILE" in refused.stderr
    assert "Did you mean 'nsys-test'?" in engineer.start("run", "nsys-tset").ends(2).stderr
    assert with_argo.get("workflows") == []


def test_staged_runs_spread_over_the_pool_and_the_teams_templates_take_the_same_locks(with_argo, engineer):
    changes = {"workflows.data.source": "bucket", "workflows.lockTeamTemplates": True}
    with with_argo.edited(changes, {"backtest.yaml": TEAM_TEMPLATE}):
        assert "pulumi up" in engineer.start("run", "backtest", "-p", "year=2025").ends(2).stderr
        succeeded(with_argo.up())
        with_argo.pods.decide(KEPT, template="look-up")
        for template in ("train", "backtest"):
            with_argo.pods.decide(Outcome(hold=True), template=template)
        theirs = engineer.start("run", "backtest", "-p", "year=2025").says("backtest: running")
        ours = engineer.start("run", "load-data").says(f"held by {theirs.run_name}")
    training = engineer.start("run", "train-multi-seed", "-p", "folds=2").says("differs from this project's")

    wait_until(lambda: len({pod["spec"]["nodeName"] for pod in running(with_argo, training, "train")}) == 2)
    with_argo.pods.decide(Outcome(seconds=1))
    trained = steps_of(with_argo, training.ends(), "train")
    assert (len(trained), most_at_once(trained)) == (6, 2)
    theirs.ends()
    ours.ends()


def test_runs_that_share_a_claim_share_a_node_with_several_gpus(with_argo, engineer):
    pool = {"nodeType": "L40S-2-48G", "min": 0, "max": 2}
    with with_argo.edited({"pools.twins": pool, "workflows.trainMultiSeed.pool": "twins"}):
        succeeded(with_argo.up())
        with_argo.pods.decide(KEPT, template="look-up")
        with_argo.pods.decide(Outcome(hold=True), template="train")
        run = engineer.start("run", "train-multi-seed").says("Submitted")
    wait_until(lambda: len(running(with_argo, run, "train")) == 2)
    assert len({pod["spec"]["nodeName"] for pod in pods_of(with_argo, run, "train")}) == 1
    with_argo.pods.decide(Outcome(seconds=1), template="train")
    trained = steps_of(with_argo, run.ends(), "train")
    assert (len(trained), most_at_once(trained)) == (3, 2)
