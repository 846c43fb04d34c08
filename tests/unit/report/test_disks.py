"""What an engine's preview does to claims, and to the pods that mount them."""

from dataclasses import replace

import pytest

from foxctl.replacement import HELM_RELEASE
from foxctl.report.markdown import markdown
from tests.unit.report.test_live import DEPLOYMENT, review, step


def serving(volume, **mount):
    container = {"volumeMounts": [{"name": "data", "mountPath": "/data", **mount}] if volume else []}
    return {"spec": {"template": {"spec": {"volumes": [{"name": "data", **volume}], "containers": [container]}}}}


DATA = {"persistentVolumeClaim": {"claimName": "data"}}


@pytest.mark.parametrize(
    ("new", "passes"),
    [
        (serving({"persistentVolumeClaim": {"claimName": "other"}}), False),
        (serving({"emptyDir": {}}), False),
        (serving({}), False),
        (serving(DATA, subPath="elsewhere"), False),
        (serving(DATA, mountPath="/srv"), True),
    ],
)
def test_another_disk_or_none_is_data_at_risk(new, passes):
    assert review(step("update", DEPLOYMENT, serving(DATA), new)).passes == passes


def mounting(*mounts, key="volumeMounts", templates=()):
    """Each volume is the claim of its name, unless a template makes it."""
    names = sorted({mount["name"] for mount in mounts} - {*templates})
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in names]
    spec = {"template": {"spec": {"volumes": volumes, "containers": [{key: list(mounts)}]}}}
    return {
        "metadata": {"namespace": "foxhunt"},
        "spec": spec | {"volumeClaimTemplates": [{"metadata": {"name": name}} for name in templates]},
    }


def at(path, name, **more):
    return {"name": name, "mountPath": path, **more}


@pytest.mark.parametrize(
    ("kind", "old", "new"),
    [
        ("Deployment", mounting(at("/a", "a"), at("/b", "b")), mounting(at("/a", "b"), at("/b", "a"))),
        ("Deployment", *(mounting(at("/a", "a", subPathExpr=folder)) for folder in ("$(ONE)", "$(OTHER)"))),
        ("Deployment", *(mounting({"name": name, "devicePath": "/dev/a"}, key="volumeDevices") for name in "ab")),
        ("StatefulSet", *(mounting(at("/a", name), templates=[name]) for name in "ab")),
        ("CronJob", *({"spec": {"jobTemplate": mounting(at("/a", name))}} for name in "ab")),
    ],
    ids=["exchanged", "another folder", "a device", "a claim template", "a job template"],
)
def test_every_way_to_another_disk_is_data_at_risk(kind, old, new):
    [risk] = review(step("update", f"kubernetes:apps/v1:{kind}", old, new)).risks
    assert risk.level == "destructive" and "/a` it gets" in risk.text


def test_a_sidecar_with_something_else_at_the_same_path_hides_no_lost_disk():
    old, new = mounting(at("/a", "a")), mounting(at("/a", "b"))
    for side in (old, new):
        side["spec"]["template"]["spec"]["containers"].append({"volumeMounts": [at("/a", "scratch")]})
    assert not review(step("update", DEPLOYMENT, old, new)).passes


def test_a_cache_or_no_claim_is_no_data_to_lose():
    swap = review(step("update", DEPLOYMENT, mounting(at("/a", "a")), mounting(at("/a", "b"))))
    assert replace(swap, caches=frozenset({"foxhunt/a"})).passes and not swap.passes
    assert review(step("update", DEPLOYMENT, serving({"emptyDir": {}}), serving(DATA))).passes


@pytest.mark.parametrize(
    ("old", "new", "passes"),
    [
        ({}, {"persistence": {"enabled": False}}, False),
        ({"persistence": {"enabled": True}}, {"persistence": {"enabled": False}}, False),
        ({}, {"existingClaim": "other"}, False),
        ({"persistence": {"enabled": False}}, {"persistence": {"enabled": True}}, True),
        ({"persistence": {"enabled": False}}, {"persistence": {"enabled": False}, "metrics": {"enabled": False}}, True),
        ({"existingClaim": "data"}, {"existingClaim": "data", "replicas": 2}, True),
    ],
)
def test_a_charts_values_are_read_for_its_disk(old, new, passes):
    assert review(step("update", HELM_RELEASE, {"values": {"db": old}}, {"values": {"db": new}})).passes == passes


def claim_update(old=("data", "5Gi"), new=("data", "5Gi")):
    sides = (
        {
            "metadata": {"labels": {"foxhunt.io/content": content}},
            "spec": {"resources": {"requests": {"storage": size}}},
        }
        for content, size in (old, new)
    )
    return step("update", "kubernetes:core/v1:PersistentVolumeClaim", *sides)


@pytest.mark.parametrize(
    ("change", "levels"),
    [
        ({"new": ("cache", "5Gi")}, ["destructive"]),
        ({"old": ("cache", "5Gi")}, []),
        ({"new": ("data", "4Gi")}, ["refused"]),
        ({"new": ("data", "6Gi")}, ["caution"]),
    ],
)
def test_a_claim_may_grow_but_not_shrink_or_become_a_cache_unasked(change, levels):
    assert [risk.level for risk in review(claim_update(**change)).risks] == levels


@pytest.mark.parametrize("content", ["data", "cache"])
def test_only_a_cache_is_called_one_when_it_is_deleted(content):
    [risk] = review(claim_update(old=(content, "5Gi")) | {"op": "delete", "newState": None}).risks
    assert (risk.level, "marked as a cache" in risk.text) == ("destructive", content == "cache")


def test_only_the_server_knows_that_a_claim_cannot_grow_yet():
    grown = claim_update(new=("data", "6Gi"))
    error = {"severity": "error", "urn": grown["urn"], "message": "spec is immutable except for bound claims"}
    [risk] = review(grown, diagnostics=[error]).risks
    assert risk.level == "refused" and "Run a pod that mounts it" in risk.text


def test_a_chart_that_loses_its_claim_is_data_at_risk():
    found = review(step("update", HELM_RELEASE, {"values": {"db": {"existingClaim": "data"}}}, {"values": {}}))
    assert not found.passes and "`db.existingClaim` changed" in markdown(found)
