"""MinIO's move cannot be undone, so it is printed only when nothing is known to stand in its way."""

import json

import pytest

from foxctl.doctor.minio import COUNTS_FILE
from tests.support.clinic import checks, disk, in_order, snapshot
from tests.support.live import bound_claim, minio_objects, node, pod, workload

CLAIM = "minio-data-new"
VOLUMES = {CLAIM: {"size": "10Gi"}}
SAFE = (disk(CLAIM), snapshot(CLAIM))


def findings(clinic, *things, change=lambda server, secret: None, beside="", service_type="ClusterIP", **options):
    server, service, secret = minio_objects()
    service["spec"]["type"] = service_type
    manifests = {"server.yaml": json.dumps(server), "service.yaml": json.dumps(service) + beside}
    change(server, secret)
    settings = {"minio": {"adopted": True, "workflowsUseRootKey": True}, "external": {"secrets": ["minio-credentials"]}}
    objects = [workload("Deployment", "another"), server, service, secret, bound_claim(CLAIM), *things]
    return clinic.findings(*objects, manifests=manifests, volumes=VOLUMES, **settings, **options)


def test_the_image_is_tried_and_the_objects_are_counted_before_the_restart_and_compared_after(clinic):
    [found] = findings(clinic, *SAFE)
    before = ["run minio-image-trial --image=docker.io/pgsty/silo", "=Succeeded", f">{COUNTS_FILE}", "RootPassword"]
    after = ["condition=Available", f"diff {COUNTS_FILE} -", f"rm {COUNTS_FILE}", "--path imports", "pulumi up"]
    move = ["rm manifests/server.yaml manifests/service.yaml", "Secret/minio-credentials", "minio.adopted", "pulumi up"]
    assert in_order(found.commands, *before, *move, *after)
    assert found.severity == "error" and "cannot be counted" not in found.message
    assert "the-live-password" not in str(found)


@pytest.mark.parametrize(
    ("taken", "expected"),
    [
        ([], ["snapshot", "minio"]),
        ([snapshot(CLAIM, hours_ago=30)], ["snapshot", "minio"]),
        ([snapshot(CLAIM, status="error")], ["snapshot", "minio"]),
        ([snapshot(CLAIM, status="creating")], ["minio"]),
    ],
)
def test_it_waits_for_a_finished_snapshot_from_the_last_day(clinic, taken, expected):
    found = findings(clinic, disk(CLAIM), *taken)
    assert checks(found) == expected
    assert "no finished snapshot" in found[-1].blockers[0] and not found[-1].commands


def test_another_claims_snapshot_may_be_older(clinic):
    other = (bound_claim("other"), disk("other"), snapshot("other", "older", hours_ago=30))
    assert checks(findings(clinic, *SAFE, *other)) == ["minio"]


def test_without_keys_it_takes_a_snapshot_first(clinic):
    [found] = findings(clinic, keys=False)
    create, wait = found.commands[0].split(" && ")
    assert "scw block snapshot create" in create and "--wait" not in create
    assert wait.startswith("scw block snapshot wait") and "timeout=6h" in wait


def container(server):
    return server["spec"]["template"]["spec"]["containers"][0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (lambda server, _: container(server)["env"].append({"name": "MINIO_KMS_SECRET_KEY"}), "MINIO_KMS_SECRET_KEY"),
        (lambda server, _: container(server)["env"][1].update(valueFrom={}), "password from outside"),
        (lambda server, _: container(server)["volumeMounts"][0].update(subPath="minio"), "its data somewhere other"),
        (lambda server, _: container(server).update(args=["server", "/data/export"]), "its data somewhere other"),
        (lambda _, secret: secret["data"].update(extra="eA=="), "would drop extra"),
        (lambda _, secret: secret["data"].update({"root-user": "eA=="}), "minio.rootUser is not"),
    ],
)
def test_it_is_withheld_if_the_stacks_minio_would_lack_something(clinic, change, words):
    [found] = findings(clinic, *SAFE, change=change)
    assert words in found.blockers[0] and not found.commands


def test_it_is_withheld_if_the_new_pod_would_find_no_room(clinic):
    [found] = findings(clinic, *SAFE, pod("big", on="platform-1", cpu="7900m"))
    assert "no room for the stack's MinIO" in found.blockers[0] and not found.commands


@pytest.mark.parametrize("is_cordoned", [False, True])
def test_a_second_node_is_room_unless_it_is_cordoned(clinic, is_cordoned):
    nodes = (node("platform", name="platform-2", unschedulable=is_cordoned), pod("big", on="platform-1", cpu="7900m"))
    [found] = findings(clinic, *SAFE, *nodes)
    assert bool(found.blockers) == is_cordoned


def test_a_service_that_is_reached_from_outside_keeps_its_file(clinic):
    [found] = findings(clinic, *SAFE, service_type="LoadBalancer")
    assert "rm manifests/server.yaml" in found.commands


def test_no_file_is_deleted_that_also_holds_something_else(clinic):
    [found] = findings(clinic, *SAFE, beside="\n---\n{apiVersion: v1, kind: ConfigMap, metadata: {name: notes}}")
    assert "service.yaml is to be deleted, and also holds" in found.blockers[0] and not found.commands


def test_a_minio_that_is_down_is_moved_without_a_count(clinic):
    [found] = findings(clinic, *SAFE, change=lambda server, _: server.pop("status"))
    assert "cannot be counted" in found.message
    assert "pulumi up" in str(found.commands) and COUNTS_FILE not in str(found.commands)


def test_a_move_that_failed_after_the_restart_still_ends_with_the_comparison(clinic):
    (clinic.folder / COUNTS_FILE).write_text("models 3\n")
    live = [*minio_objects(), bound_claim("minio-data-new")]
    found = clinic.findings(*live, minio={}, volumes=VOLUMES, imports=["Secret/minio-credentials"])
    assert checks(found) == ["import-ids", "minio-counts"] and found[1].severity == "error"
    assert in_order(found[1].commands, f"diff {COUNTS_FILE} -", f"rm {COUNTS_FILE}")
    assert f">{COUNTS_FILE}" not in str(found)
