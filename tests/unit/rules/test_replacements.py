"""A team's object in the place of one of the stack's."""

import json
from functools import cache

import pytest

from components.platform import describe
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Manifest
from foxcore.parts.bundle import Bundle
from foxcore.rules.reach.replacements import replacements_do_the_job
from foxcore.rules.survey import Survey
from tests.support.stacks import prod_platform
from tests.support.workloads import step, steps, stored, task

BROKEN, WEAKER = "broken-replacement", "weaker-replacement"
POD = "spec.template.spec"
EVERY_ACCOUNT = {"kind": "Group", "name": "system:serviceaccounts"}
UUID = "11111111-2222-3333-4444-555555555555"
CLAIM, DISK = "PersistentVolumeClaim/moved", f"PersistentVolume/disk-{UUID}"


@cache
def ours():
    return prod_platform({"volumes.moved": {"size": "5Gi", "disk": f"fr-par-2/{UUID}"}})


def copy_of(name, **changes):
    """Each change is a dotted path and its new value. None removes it."""
    [body] = [json.loads(json.dumps(each.body, default=repr)) for each in ours().manifests if str(each) == name]
    for path, value in changes.items():
        *parents, last = (int(key) if key.isdigit() else key for key in path.split("."))
        holder = body
        for key in parents:
            holder = holder[key]
        if value is None:
            del holder[last]
        else:
            holder[last] = value
    return body


def lapses(*bodies):
    team = Bundle(tuple(Manifest(body, Origin("team.yaml"), author="team") for body in bodies))
    platform = describe(ours().settings, team, ours().stack_file)
    return sorted((each.rule, each.subject) for each in replacements_do_the_job(Survey(platform)))


def test_a_true_copy_of_every_object_does_its_job():
    assert lapses(*(copy_of(str(each)) for each in ours().manifests if each.kind != "Job")) == []


@pytest.mark.parametrize(
    ("name", "changes", "expected"),
    [
        ("Deployment/minio", {f"{POD}.volumes.1": {"name": "data", "emptyDir": {}}}, [(BROKEN, "minio-data-new")]),
        ("Deployment/minio", {f"{POD}.containers.0.volumeMounts.0.readOnly": True}, [(BROKEN, "minio-data-new")]),
        ("Deployment/minio", {f"{POD}.volumes.1.persistentVolumeClaim.readOnly": True}, [(BROKEN, "minio-data-new")]),
        (
            "Deployment/minio",
            {f"{POD}.volumes.1.persistentVolumeClaim.claimName": "moved"},
            [(BROKEN, "minio-data-new")],
        ),
        ("Deployment/minio", {f"{POD}.containers.0.ports": [{"containerPort": 80}]}, [(WEAKER, "9000")]),
        ("Deployment/minio", {f"{POD}.containers.0.args": ["server", "/export"]}, [(WEAKER, "minio-data-new")]),
        ("Deployment/minio", {f"{POD}.containers.0.env": []}, [(WEAKER, "minio-credentials")]),
        ("Deployment/minio", {"spec.replicas": 0}, [(BROKEN, "replicas")]),
        (
            "Deployment/minio",
            {"spec.template.metadata.labels": {"app": "minio"}},
            [(BROKEN, "Service/minio"), (WEAKER, "NetworkPolicy/minio")],
        ),
        ("Service/minio", {"spec.selector": {"app": "minio"}}, [(BROKEN, "selector")]),
        ("Service/minio", {"spec.ports.0.port": 80}, [(BROKEN, "9000")]),
        ("Service/minio", {"spec.ports.0.targetPort": 9001}, [(BROKEN, "9000")]),
        ("Secret/minio-reader", {"stringData.access-key": None}, [(BROKEN, "access-key")]),
        ("Secret/minio-reader", {"stringData.access-key": "me"}, [(WEAKER, "access-key")]),
        (
            "Secret/minio-reader",
            {"stringData.access-key": None, "data": {"access-key": "Zm94aHVudC1lbmdpbmVlcnM="}},
            [],
        ),
        ("StorageClass/foxhunt-bssd-fr-par-2", {"reclaimPolicy": None}, [(BROKEN, "reclaimPolicy")]),
        ("StorageClass/foxhunt-bssd-fr-par-2", {"allowedTopologies": None}, [(BROKEN, "zone")]),
        ("PersistentVolumeClaim/bin-cache", {"spec.storageClassName": "sbs-5k"}, [(WEAKER, "spec.storageClassName")]),
        ("PersistentVolumeClaim/bin-cache", {"spec.storageClassName": "sbs-5k-retain"}, []),
        ("StorageClass/foxhunt-bssd-fr-par-2", {"provisioner": "example.org/nfs"}, [(BROKEN, "provisioner")]),
        (CLAIM, {"spec.volumeMode": "Block"}, [(BROKEN, "volumeMode")]),
        (CLAIM, {"spec.volumeName": "another"}, [(BROKEN, "spec.volumeName")]),
        (CLAIM, {"spec.volumeName": None}, []),
        (CLAIM, {"spec.resources.requests.storage": "1Gi"}, [(WEAKER, "spec.resources.requests.storage")]),
        (DISK, {"spec.csi.volumeHandle": "fr-par-2/another"}, [(BROKEN, "spec.csi.volumeHandle")]),
        (DISK, {"spec.claimRef": None}, [(WEAKER, "spec.claimRef.name")]),
        (DISK, {"spec.persistentVolumeReclaimPolicy": "Delete"}, [(BROKEN, "spec.persistentVolumeReclaimPolicy")]),
        (DISK, {"spec.persistentVolumeReclaimPolicy": None}, []),
        (
            "ServiceAccount/argo-workflow",
            {"automountServiceAccountToken": False},
            [(WEAKER, "automountServiceAccountToken")],
        ),
        ("ServiceAccount/argo-workflow", {"imagePullSecrets": None}, [(WEAKER, "imagePullSecrets")]),
        ("Role/argo-workflow-results", {"rules.0.verbs": ["*"]}, []),
        ("Role/argo-workflow-results", {"rules.0.verbs": ["create"]}, [(WEAKER, "rules")]),
        ("RoleBinding/argo-workflow-results", {"subjects.0.name": "other"}, [(BROKEN, "argo-workflow")]),
        ("RoleBinding/argo-workflow-results", {"subjects.0.namespace": "other"}, [(BROKEN, "argo-workflow")]),
        ("RoleBinding/argo-workflow-results", {"subjects": []}, [(BROKEN, "argo-workflow")]),
        ("RoleBinding/argo-workflow-results", {"subjects": [EVERY_ACCOUNT]}, [(WEAKER, "argo-workflow")]),
        ("RoleBinding/argo-workflow-results", {"roleRef.name": "other"}, [(WEAKER, "roleRef.name")]),
    ],
)
def test_what_a_replacement_drops(name, changes, expected):
    assert lapses(copy_of(name, **changes)) == expected


@pytest.mark.parametrize(("policy", "expected"), [("Retain", []), ("Delete", [(WEAKER, "spec.storageClassName")])])
def test_a_claim_may_move_to_a_declared_class_that_retains_its_disk_whatever_its_name(policy, expected):
    other = copy_of("StorageClass/foxhunt-bssd-fr-par-2", **{"metadata.name": "fast-retain", "reclaimPolicy": policy})
    moved = copy_of("PersistentVolumeClaim/bin-cache", **{"spec.storageClassName": "fast-retain"})
    assert lapses(other, moved) == expected


def test_a_deployment_and_its_service_may_change_their_labels_together():
    labels = {"app": "minio"}
    both = copy_of("Deployment/minio", **{"spec.template.metadata.labels": labels})
    assert lapses(both, copy_of("Service/minio", **{"spec.selector": labels})) == [(WEAKER, "NetworkPolicy/minio")]


@pytest.mark.parametrize("sort", ["parameters", "artifacts"])
def test_a_template_keeps_the_outputs_that_its_callers_read(sort):
    stored_ones = (each for each in ours().manifests if each.kind == "WorkflowTemplate")
    owner, index, template = next(
        (each, index, template)
        for each in stored_ones
        for index, template in enumerate(each.body["spec"]["templates"])
        if sort in template.get("outputs", {})
    )
    output = template["outputs"][sort][0]["name"]
    call = {"name": "first", "templateRef": {"name": owner.name, "template": template["name"]}}
    reading = step(arguments={"a": "{{" + f"steps.first.outputs.{sort}.{output}" + "}}"})
    caller = stored(steps(call, reading), task())
    caller["metadata"]["namespace"] = owner.namespace
    changed = copy_of(str(owner), **{f"spec.templates.{index}.outputs.{sort}.0": None})
    assert lapses(caller, changed) == [(BROKEN, f"{template['name']}.{output}")]
