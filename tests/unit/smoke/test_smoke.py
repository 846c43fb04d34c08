"""What `foxctl smoke` would create, and what it makes of what it sees. The cluster and nvidia-smi are stand-ins."""

import os
import shutil
import signal
import subprocess
from contextlib import nullcontext
from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest
import yaml

from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Manifest
from foxcore.placement.pool import GPU
from foxcore.rules.check import check
from foxcore.rules.survey import Survey
from foxctl.live.objects import LiveNode, Pod
from foxctl.smoke import cleanup, session
from foxctl.smoke.allocatable import compare_allocatable, room_on
from foxctl.smoke.images import Images, Pull
from foxctl.smoke.jobs import DONE, Jobs
from foxctl.smoke.plan import Visit, make_plan
from foxctl.smoke.running import trials_of
from foxctl.smoke.sighting import Sighting
from foxctl.smoke.verdicts import judge_minio, judge_node, judge_pull
from tests.support.cli import foxctl
from tests.support.live import StandInApi, bound_claim, cluster_of, node, pod, uuid
from tests.support.stacks import find, prod_platform, write_project

prod = cache(prod_platform)
BANNER = "| NVIDIA-SMI {0}     Driver Version: {0}     CUDA Version: {1}     |\n" + DONE


def plan_for(platform, *objects):
    stacks_class = find(platform, "StorageClass", "foxhunt-bssd-fr-par-2")
    cluster = cluster_of(stacks_class, node("platform"), node("gitlab"), *objects)
    return make_plan(platform, list(platform.pools.values()), cluster, 1800)


def gpu_node(gpus="1"):
    body = node("ci-training")
    body["status"]["allocatable"][GPU] = gpus
    return body


def ended(report="", phase="Succeeded", nodes=None, state=None, **fields):
    state = state or {"terminated": {"message": report}}
    body = pod("probe", on="ci-training-1", status={"phase": phase, "containerStatuses": [{"state": state}]})
    return Sighting(Pod(body), tuple(map(LiveNode, nodes or [gpu_node()])), **{"woke_its_pool": True} | fields)


def judged(seen, cuda=(12, 9), **changes):
    visit = replace(Visit(prod().pools["ci-training"], is_empty=True, with_gpu=True), **changes)
    return {item.check: item for item in judge_node(visit, cuda, seen)}


def test_its_objects_pass_the_rules_even_where_pod_security_is_restricted():
    platform = prod()
    plan, jobs = plan_for(platform), Jobs(platform.site, "test", 1800)
    trials, _ = trials_of(plan, jobs)
    classes = [jobs.scratch_class(*each) for each in plan.classes.items()]
    assert [(each["reclaimPolicy"], len(each["allowedTopologies"])) for each in classes] == [("Delete", 1)]

    namespace = find(platform, "Namespace", "foxhunt")
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    bodies = [namespace | {"metadata": {"name": "foxhunt", "labels": labels}}, *classes, *(each.job for each in trials)]
    ours = replace(platform.namespace, manifests=tuple(Manifest(body, Origin("smoke")) for body in bodies))
    whole = replace(platform, parts=tuple(ours if part is platform.namespace else part for part in platform.parts))
    survey = Survey(whole, only=ours.manifests)
    found = [each for each in check(whole, survey) if each.location.file == "smoke"]
    # That advice is against waking a GPU node, and these Jobs are made only once it is there.
    later = {f"Job/{trial.name}" for trial in trials if not trial.is_first}
    assert [str(each) for each in found if not (each.rule == "idle-gpu" and each.object in later)] == []
    landings = {each.name: placed.landing.pools for each, placed in survey.placed.items()}
    assert all(list(landings[f"Job/{trial.name}"]) == [trial.pool] for trial in trials)


def test_each_image_is_pulled_where_it_is_used_and_gives_the_cuda_version():
    images = Images.of(Survey(prod()))
    pools = {
        pull.image.rpartition("/")[2].partition(":")[0]: pool for pull, pool in images.spread(prod().pools).items()
    }
    assert (pools["builder"], pools["git"], pools["training-runtime"]) == ("ci-compile", "platform", "ci-training")
    assert images.cuda_on(prod().pools["ci-training"]) == (12, 9)
    assert [item.verdict for item in images.not_named()] == ["not checked"]


def test_the_cost_is_that_of_the_empty_pools_until_their_nodes_go():
    price = {"hourlyEur": {"fr-par-2": 3}}
    platform = prod_platform({"nodeTypes": {"L40S-1-48G": price}})
    lines = list(plan_for(platform, node("ci-compile"), node("ci-compile-hm"), gpu_node()).cost())
    assert lines[0] == "Wakes ci-training-l40s: one L40S-1-48G, at €3.03 an hour."
    assert len(lines) == 3 and lines[2].endswith("€2.02.")  # 40 minutes.


@pytest.mark.parametrize(
    "spec", [{"unschedulable": True}, {"taints": [{"key": "ToBeDeletedByClusterAutoscaler", "effect": "NoSchedule"}]}]
)
def test_a_node_that_takes_no_pod_does_not_hide_the_cost_of_a_new_one(spec):
    plan = plan_for(prod(), node("ci-compile", **spec), node("ci-compile-hm"))
    woken = [line.split()[1] for line in plan.cost() if line.startswith("Wakes")]
    assert woken == ["ci-compile:", "ci-training:", "ci-training-l40s:"]


def test_a_disk_that_stays_is_named_with_the_way_to_remove_it(monkeypatch):
    monkeypatch.setattr(cleanup, "_SECONDS_TO_GO", 0)
    _, volume = bound_claim("scratch")
    volume["spec"]["storageClassName"] = "foxctl-smoke-test-fr-par-2"
    item = cleanup.clean_up(StandInApi([volume]), "test")
    assert item.verdict == "fail" and "pv-scratch" in item.message
    assert f"scw block volume delete {uuid('scratch')} zone=fr-par-2" in item.fix and "delete jobs" not in item.fix


def test_a_cleanup_that_is_cut_short_says_how_to_finish_it(monkeypatch, capsys):
    def interrupted(*_):
        signal.raise_signal(signal.SIGINT)
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(cleanup, "_delete", interrupted)
    monkeypatch.setattr(session, "Run", lambda *_: SimpleNamespace(to_its_end=lambda _: []))
    target = SimpleNamespace(simulated=False, connect=lambda: nullcontext(StandInApi([])))
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's background jobs ignore it.
    try:
        with pytest.raises(KeyboardInterrupt):
            session.smoke_test(prod(), [], target, 60, yes=True, as_json=False)
    finally:
        signal.signal(signal.SIGINT, before)
    assert "kubectl delete jobs,pods" in capsys.readouterr().err


def test_it_keeps_to_the_quota_and_waits_for_no_gpu_that_is_in_use():
    training = pod("train", on="ci-training-1", containers=[{"name": "main", "resources": {"limits": {GPU: "1"}}}])
    plan = plan_for(prod_platform({"nodeQuota": {"L40S-1-48G": 1}}), gpu_node(), training)
    assert [(item.subject, item.verdict) for item in plan.left_out] == [("ci-training-l40s", "not checked")]
    assert [(visit.is_empty, visit.with_gpu) for visit in plan.visits if visit.pool.node_type.gpus] == [(False, False)]


@pytest.mark.parametrize(
    ("report", "verdict"),
    [
        (BANNER.format("575.57.08", "12.9"), "pass"),
        (BANNER.format("999.1", "12.10"), "pass"),
        ("| NVIDIA-SMI 610.43.02    KMD Version: 610.43.02     CUDA UMD Version: 13.3  |", "pass"),
        (BANNER.format("550.54.15", "12.4"), "warn"),
        (BANNER.format("470.256.02", "11.4"), "fail"),
        ("nvidia-smi failed: Failed to initialize NVML", "fail"),
        (DONE, "not checked"),
    ],
)
def test_the_driver_is_held_to_the_images_cuda(report, verdict):
    assert judged(ended(report))["gpu"].verdict == verdict


@pytest.mark.parametrize(
    ("seen", "options", "verdicts"),
    [
        (ended(BANNER.format("575.57", "12.9")), {"cuda": None}, ["pass", "pass", "not checked"]),
        (ended(DONE, woke_its_pool=False), {}, ["not checked", "pass", "not checked"]),
        (ended(DONE), {"is_empty": False, "with_gpu": False}, ["not checked", "pass", "not checked"]),
        (ended(""), {}, ["pass", "not checked", "not checked"]),
        (ended("Read-only file system", "Failed"), {}, ["pass", "fail", "not checked"]),
        (Sighting(problem="Out of stock."), {}, ["fail", "not checked", "not checked"]),
        (Sighting(None, (LiveNode(gpu_node("0")),), True, "Pending."), {}, ["pass", "not checked", "fail"]),
        (Sighting(given_up="Stopped."), {}, ["not checked"] * 3),
    ],
)
def test_only_what_was_seen_of_waking_the_pod_and_the_gpu_passes(seen, options, verdicts):
    assert [item.verdict for item in judged(seen, **options).values()] == verdicts


@pytest.mark.parametrize(
    ("seen", "verdict"),
    [
        (ended(), "pass"),
        (ended('exec: "true": executable file not found in $PATH', "Failed"), "pass"),
        (ended("nvidia-container-cli: requirement error: unsatisfied condition: cuda>=12.9", "Failed"), "warn"),
        (ended(phase="Pending", state={"waiting": {"reason": "ImagePullBackOff"}}), "fail"),
        (ended(phase="Failed", state={"terminated": {"reason": "ContainerStatusUnknown"}}), "fail"),
    ],
)
def test_an_image_passes_once_it_is_pulled(seen, verdict):
    [item] = judge_pull("platform", Pull("app:1", "foxhunt", (), ""), seen)
    assert seen.has_ended and item.verdict == verdict


def test_minios_refusal_is_passed_on():
    [item] = judge_minio("platform", "argo-logs", ended("Access Denied.", "Failed"))
    assert (item.verdict, item.message) == ("fail", "Access Denied.")


@pytest.mark.parametrize(("cpu", "verdict"), [(7800, "pass"), (7300, "warn"), (1000, "fail")])
def test_an_allocatable_that_differs_comes_with_lines_that_make_it_agree(cpu, verdict):
    pools = ["ci-training", "ci-training-l40s"]
    room = {"cpu": cpu, "memory": 90 * 2**30 + 12345, "ephemeral-storage": 10**12, GPU: 1}
    rooms = dict(zip(pools, [room | {"cpu": 8000}, room], strict=True))
    [item] = compare_allocatable(prod(), [prod().pools[name] for name in pools], rooms)
    assert item.verdict == verdict
    corrected = prod_platform({"nodeTypes": yaml.safe_load(item.fix.partition("\n")[2])["foxhunt:nodeTypes"]})
    [item] = compare_allocatable(corrected, [corrected.pools[name] for name in pools], rooms)
    assert (item.verdict, item.fix) == ("pass", "")


def test_kapsules_daemons_count_against_the_allocatable_and_other_pods_do_not():
    cilium, web = pod("cilium", on="platform-1", owner="DaemonSet", cpu="250m"), pod("web", on="platform-1")
    cluster = cluster_of(node("platform"), cilium, web)
    assert room_on(cluster.nodes[0], cluster, prod())["cpu"] == 7750


@pytest.mark.parametrize(("script", "verdict"), [(f"echo '{BANNER.format('575.57', '12.9')}'", "pass"), ("", "fail")])
def test_the_nodes_script_needs_only_coreutils(tmp_path, script, verdict):
    for name in ("head", "sync"):
        (tmp_path / name).symlink_to(shutil.which(name))
    if script:
        (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{script}\n")
        (tmp_path / "nvidia-smi").chmod(0o700)
    job = Jobs(prod().site, "test", 60).node(0, prod().pools["ci-training"], with_gpu=True)
    [container] = job["spec"]["template"]["spec"]["containers"]
    here = {"PATH": tmp_path, "SCRATCH": tmp_path, "REPORT": tmp_path / "report"}
    variables = {each["name"]: each["value"] for each in container["env"]} | here
    subprocess.run(container["command"], env={name: os.fspath(each) for name, each in variables.items()}, check=True)
    items = judged(ended((tmp_path / "report").read_text()))
    assert (items["pod"].verdict, items["gpu"].verdict) == ("pass", verdict)


@pytest.mark.parametrize(("option", "words"), [("--pool=ci-compil", "ci-compile"), ("--timeout=nan", "above 0")])
def test_bad_input_is_refused_before_any_cluster_is_asked(tmp_path, option, words):
    done = foxctl("smoke", "--sandbox", option, cwd=write_project(tmp_path).root)
    assert done.status == 2 and words in done.stderr


def test_an_image_that_no_tried_pool_uses_is_named_once():
    platform = prod_platform({"pullSecrets": [], "backup.enabled": True})  # Then accounts lend theirs.
    _, left_out = trials_of(make_plan(platform, [], cluster_of(), 1800), Jobs(platform.site, "test", 1800))
    named = [item.subject for item in left_out if item.check == "image"]
    assert len(named) == len(set(named)) > 1
