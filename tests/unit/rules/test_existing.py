"""An object that the stack creates and that `external` says exists."""

import re
from dataclasses import replace
from types import SimpleNamespace

import pytest

from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Lifecycle, Manifest, kube_object
from foxcore.parts.bundle import Part
from foxcore.rules.accept.existing import nothing_is_created_twice
from foxcore.rules.check import check
from foxctl.preview.offline import offline_preview
from foxctl.sandbox.externals import stand_ins
from tests.support.stacks import prod_platform, write_project
from tests.support.workloads import HERE, claim, rules_broken, task, workflow

ACCOUNTS = {"external.serviceAccounts": ["gitlab-runner", "argo-workflow"]}


def clashing(changes):
    return [(each.object, each.severity) for each in check(prod_platform(changes)) if each.rule == "already-exists"]


@pytest.mark.parametrize(
    ("setting", "kind", "name"),
    [
        ("serviceAccounts", "ServiceAccount", "foxhunt/argo-workflow"),
        ("secrets", "Secret", "minio-credentials"),
        ("services", "Service", "minio"),
        ("claims", "PersistentVolumeClaim", "bin-cache"),
        ("storageClasses", "StorageClass", f"foxhunt-bssd-{HERE}"),
        ("templates", "WorkflowTemplate", "nsys-test"),
        ("namespaces", "Namespace", "foxhunt"),
    ],
)
def test_it_is_refused_whatever_its_kind(setting, kind, name):
    listed = {f"external.{setting}": [name]}
    [found] = [each for each in check(prod_platform(listed)) if each.rule == "already-exists"]
    assert (found.object, found.severity) == (f"{kind}/{name.rpartition('/')[2]}", "error")
    assert clashing(listed | {"imports": re.findall(r"add (\S+) to `imports`", found.fix)}) == []


def test_an_entry_under_templates_is_also_one_for_the_whole_cluster():
    template = workflow(task(), kind="ClusterWorkflowTemplate")
    assert "already-exists" in rules_broken(template, external={"templates": ["it"]})


def test_a_claim_that_adopt_listed_with_its_zone_cannot_be_made_again_as_a_volume():
    assert clashing({"external.claims": [{"name": "bin-cache", "zone": HERE}]}) == [
        ("PersistentVolumeClaim/bin-cache", "error")
    ]


@pytest.mark.parametrize(
    ("entry", "spec", "expected"),
    [("mine", {}, ["already-exists"]), ({"name": "mine", "zone": HERE}, {}, []), ("mine", {"volumeName": "pv-1"}, [])],
    ids=["that says nothing more", "that gives the zone", "that says it is bound"],
)
def test_a_team_claim_may_have_an_entry_that_another_rule_asks_for(entry, spec, expected):
    assert rules_broken(claim("mine", f"foxhunt-bssd-{HERE}", **spec), external={"claims": [entry]}) == expected


@pytest.mark.parametrize(("import_id", "expected"), [(None, [("ServiceAccount/gitlab-runner", "warning")]), ("a", [])])
def test_an_object_of_a_chart_is_a_warning_unless_its_release_is_adopted(import_id, expected):
    platform = prod_platform()
    account = Manifest(kube_object("v1", "ServiceAccount", "gitlab-runner", "foxhunt"), Origin("lock"))
    release = replace(platform.releases[0], rendered=(account,), lifecycle=Lifecycle(import_id=import_id))
    design = replace(platform, parts=(Part(releases=(release,), name="chart", type="Chart"),))
    found = nothing_is_created_twice(SimpleNamespace(platform=design))
    assert [(each.object, each.severity) for each in found] == expected


@pytest.mark.parametrize(
    "changes",
    [
        ACCOUNTS | {"imports": ["ServiceAccount/argo-workflow"]},
        {"external.serviceAccounts": ["elsewhere/argo-workflow"]},
        {"external.claims": [{"name": "bin-cache", "zone": HERE}], "volumes.bin-cache.importId": "foxhunt/bin-cache"},
    ],
    ids=["imported", "in another namespace", "an adopted volume"],
)
def test_what_can_be_deployed_passes(changes):
    assert clashing(changes) == []


def test_the_git_key_is_a_warning_since_the_shipped_stack_lists_its_secret(tmp_path):
    preview = offline_preview(write_project(tmp_path), {"gitSshKey": "a key"})
    assert [(each.rule, each.severity) for each in preview.findings] == [("already-exists", "warning")]


@pytest.mark.parametrize(("secret_keys", "has_one"), [((), True), (("gitSshKey",), False)])
def test_the_sandbox_makes_no_stand_in_for_what_the_stack_creates(secret_keys, has_one):
    names = [each["metadata"]["name"] for each in stand_ins(prod_platform(secret_keys=secret_keys))]
    assert ("argo-git-ssh-key" in names) == has_one


def test_the_sandbox_stands_in_for_external_storage_in_its_zone():
    claims = [{"name": "far", "zone": "fr-par-1"}, {"name": "other/shared", "accessMode": "ReadWriteMany"}]
    platform = prod_platform({"external.claims": claims, "external.storageClasses": [{"name": "fast", "zone": HERE}]})
    made = {(each["kind"], each["metadata"]["name"]): each for each in stand_ins(platform)}

    def zones_of(name):
        return made["StorageClass", name]["allowedTopologies"][0]["matchLabelExpressions"][0]["values"]

    far, shared = (made["PersistentVolumeClaim", name] for name in ("far", "shared"))
    assert (zones_of("fast"), zones_of(far["spec"]["storageClassName"])) == ([HERE], ["fr-par-1"])
    assert shared["metadata"]["namespace"] == "other"
    assert made["PersistentVolume", shared["spec"]["volumeName"]]["spec"]["accessModes"] == ["ReadWriteMany"]
