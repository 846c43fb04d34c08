"""An object that the stack creates and that `external` says exists."""

import pytest

from foxcore.rules.check import check
from foxctl.preview.offline import offline_preview
from foxctl.sandbox.externals import stand_ins
from tests.support.stacks import prod_platform, write_project
from tests.support.workloads import HERE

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
    assert clashing({f"external.{setting}": [name]}) == [(f"{kind}/{name.rpartition('/')[2]}", "error")]


@pytest.mark.parametrize(
    "changes",
    [
        ACCOUNTS | {"imports": ["ServiceAccount/argo-workflow"]},
        {"external.serviceAccounts": ["elsewhere/argo-workflow"]},
        {"external.claims": [{"name": "bin-cache", "zone": HERE}]},
    ],
    ids=["imported", "in another namespace", "an entry that states a claim's zone"],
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
