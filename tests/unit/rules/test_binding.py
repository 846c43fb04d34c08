"""Whether a claim gets a volume."""

import pytest

from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL, required_zone
from tests.support.workloads import (
    ELSEWHERE,
    FAR_POOL,
    FILE_STORAGE,
    HERE,
    claim,
    controller,
    findings,
    kube,
    on,
    pod,
    pod_spec,
    rules_broken,
    shared_files,
)

OURS, UNBOUND = f"foxhunt-bssd-{HERE}", ["unbound-claim"]


def disk(name="disk", storage_class="manual", size="1Gi", **fields):
    spec = {"accessModes": ["ReadWriteOnce"], "capacity": {"storage": size}, "nfs": {"server": "files", "path": "/"}}
    return kube("PersistentVolume", name, spec=spec | {"storageClassName": storage_class} | fields)


@pytest.mark.parametrize("named", [{}, {"volumeName": "disk"}])
@pytest.mark.parametrize(
    ("offer", "expected"),
    [
        ({}, []),
        ({"size": "500Mi"}, UNBOUND),
        ({"accessModes": ["ReadOnlyMany"]}, UNBOUND),
        ({"volumeMode": "Block"}, UNBOUND),
        ({"claimRef": {"namespace": "foxhunt", "name": "other"}}, UNBOUND),
    ],
)
def test_a_static_volume_needs_no_class_and_must_suit_the_claim(named, offer, expected):
    assert rules_broken(disk(**offer), claim("mine", "manual", **named)) == expected


def test_a_named_volume_must_exist_unless_the_claim_is_bound_already():
    bound = claim("mine", OURS, volumeName="pvc-0b1c")
    assert rules_broken(bound) == UNBOUND
    assert rules_broken(bound, external={"claims": [{"name": "mine", "zone": HERE}]}) == []


@pytest.mark.parametrize(
    ("offer", "asked"), [({"claimRef": {"namespace": "foxhunt", "name": "mine"}}, {}), ({}, {"volumeName": "disk"})]
)
def test_a_volume_that_is_reserved_or_named_decides_the_zone_though_the_class_makes_its_own(offer, asked):
    far = disk(storage_class=OURS, nodeAffinity={"required": required_zone(ELSEWHERE)}, **offer)
    assert rules_broken(far, claim("mine", OURS, **asked), pod(claim="mine", **on("small"))) == ["volume-zone"]


def test_no_volume_is_made_for_a_claim_with_a_selector_or_by_a_class_with_no_provisioner():
    assert rules_broken(claim("mine", OURS, selector={"matchLabels": {"a": "b"}})) == UNBOUND
    static = kube("StorageClass", "manual", "storage.k8s.io/v1", provisioner="kubernetes.io/no-provisioner")
    assert "unbound-claim" in rules_broken(static, claim("mine", "manual"))


def test_an_empty_class_is_not_the_default():
    assert rules_broken(claim("mine", "")) == UNBOUND
    assert rules_broken(claim("mine", ""), disk(storage_class="")) == []


def test_each_claim_needs_a_volume_of_its_own():
    large = claim("large", "manual", resources={"requests": {"storage": "5Gi"}})
    assert rules_broken(disk("a", size="5Gi"), claim("small", "manual"), large) == UNBOUND
    assert rules_broken(disk("a", size="5Gi"), disk("b"), claim("small", "manual"), large) == []
    database = controller("StatefulSet", pod_spec(), replicas=2, volumeClaimTemplates=[claim("data", "manual")])
    assert (rules_broken(database, disk("a")), rules_broken(database, disk("a"), disk("b"))) == (UNBOUND, [])


def test_two_claims_cannot_name_one_volume():
    [finding] = findings(disk(), *(claim(name, "manual", volumeName="disk") for name in "ab"))
    assert (finding.rule, finding.subject) == ("unbound-claim", "b") and "foxhunt/a names too" in finding.message


def test_a_claim_gives_up_a_volume_that_another_needs_if_it_can_have_a_second():
    labelled = disk("a")
    labelled["metadata"]["labels"] = {"fast": "yes"}
    choosy = claim("second", "manual", selector={"matchLabels": {"fast": "yes"}})
    assert rules_broken(labelled, disk("b"), claim("first", "manual"), choosy) == []


def test_a_static_volume_keeps_its_pods_in_its_zone():
    far = disk(nodeAffinity={"required": required_zone(ELSEWHERE)})
    assert rules_broken(far, claim("mine", "manual"), pod(claim="mine", **on("small"))) == ["volume-zone"]


@pytest.mark.parametrize("known", [{"zone": HERE}, {"importId": "foxhunt/data"}], ids=["stated", "adopted"])
def test_a_volume_that_may_exist_has_a_zone_though_its_class_has_none(known):
    volumes = {"data": {"size": "1Gi", "storageClass": "scw-bssd", **known}}
    assert "volume-zone" in rules_broken(pod(claim="data", **on("far", ELSEWHERE)), volumes=volumes, **FAR_POOL)


@pytest.mark.parametrize(("name", "expected"), [("slow", ["undeclared-reference"]), (OURS, [])])
def test_the_old_annotation_names_the_class(name, expected):
    body = claim("mine", None)
    body["metadata"]["annotations"] = {"volume.beta.kubernetes.io/storage-class": name}
    assert rules_broken(body) == expected
    assert rules_broken(controller("StatefulSet", pod_spec(), volumeClaimTemplates=[body])) == expected
    template = {"metadata": {"annotations": body["metadata"]["annotations"]}, "spec": body["spec"]}
    assert rules_broken(pod(volumes=[{"name": "v", "ephemeral": {"volumeClaimTemplate": template}}])) == expected


def test_many_nodes_on_the_default_class_is_a_warning():
    [finding] = findings(claim("mine", None, "ReadWriteMany"))
    assert (finding.rule, finding.is_error) == ("unproved-claim", False)
    assert findings(shared_files("mine"), **FILE_STORAGE) == []


def test_a_claim_with_no_class_is_where_the_default_class_puts_it():
    zone = {"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": [ELSEWHERE]}]}
    far = kube("StorageClass", "far", "storage.k8s.io/v1", provisioner=BLOCK_PROVISIONER, allowedTopologies=[zone])
    far["metadata"]["annotations"] = {"storageclass.kubernetes.io/is-default-class": "true"}
    assert "volume-zone" in rules_broken(far, claim("mine", None), pod(claim="mine", **on("small")))
