import pytest
from google.protobuf.json_format import MessageToDict
from pulumi.runtime.proto import provider_pb2 as pb

from foxctl.replacement import POOL, VOLUME, replacing_fields
from foxctl.sandbox.scaleway.provider import Provider


@pytest.fixture
def provider(cloud, tmp_path):
    return Provider(cloud, tmp_path / "kubeconfig")


@pytest.fixture
def diff(provider, new_pool):
    """From an imported pool to what a program declares."""
    pool = new_pool(tags=["old"])
    state = provider.Read(pb.ReadRequest(type=POOL, id=pool.id), None).properties
    declared = {"clusterId": pool.properties["clusterId"], "name": "pool", "nodeType": "PRO2-XS", "size": 1}

    def diff(ignored=(), **changes):
        news = {**declared, "tags": ["old"], **changes}
        return provider.Diff(pb.DiffRequest(type=POOL, olds=state, news=news, ignoreChanges=ignored), None)

    return diff


def test_what_scaleway_filled_in_or_respelt_is_no_change(diff):
    assert diff().changes == pb.DiffResponse.DIFF_NONE


def test_a_field_that_is_left_out_is_unset_in_place(diff):
    answer = diff(tags=None)
    assert (answer.diffs, answer.replaces) == (["tags"], [])
    assert diff(tags=None, ignored=["tags"]).diffs == []


def test_a_pool_with_a_fixed_name_is_deleted_before_it_is_replaced(diff):
    answer = diff(zone="fr-par-2")
    assert (answer.replaces, answer.deleteBeforeReplace) == (["zone"], True)


def test_a_pool_with_no_name_gets_a_suffix_and_keeps_it(provider):
    first = provider.Check(pb.CheckRequest(type=POOL, name="gpu"), None).inputs
    assert first["name"].startswith("gpu-")
    assert provider.Check(pb.CheckRequest(type=POOL, name="gpu", olds=first), None).inputs["name"] == first["name"]


def test_an_autoscaled_pools_size_is_not_read_back(provider, new_pool):
    pool = new_pool(autoscaling=True, maxSize=2)
    state = MessageToDict(provider.Read(pb.ReadRequest(type=POOL, id=pool.id), None).properties)
    assert (state.get("size"), state["currentSize"]) == (None, 1)


def test_a_refresh_sees_a_change_and_a_deletion(provider, cloud, new_pool):
    pool = new_pool(tags=["ours"])
    request = pb.ReadRequest(type=POOL, id=pool.id, inputs={"nodeType": "PRO2-XS", "tags": ["ours"]})
    cloud.update(POOL, pool.id, {"tags": ["theirs"]})
    assert MessageToDict(provider.Read(request, None).inputs) == {"nodeType": "PRO2-XS", "tags": ["theirs"]}
    cloud.delete(POOL, pool.id)
    assert provider.Read(request, None).id == ""


CLAIM, SECRET = "kubernetes:core/v1:PersistentVolumeClaim", "kubernetes:core/v1:Secret"


@pytest.mark.parametrize(
    ("type_token", "old", "new", "fields"),
    [
        (POOL, {"nodeType": "l40s_1_48g", "maxSize": 1}, {"nodeType": "L40S-1-48G", "maxSize": 2}, []),
        (POOL, {"nodeType": "PRO2-S"}, {"nodeType": "PRO2-XS"}, ["nodeType"]),
        (VOLUME, {"sizeInGb": 5}, {"sizeInGb": 6}, []),
        (VOLUME, {"sizeInGb": 5}, {"sizeInGb": 4}, ["sizeInGb"]),
        (CLAIM, {"spec": {"resources": 1}}, {"spec": {"resources": 2}}, []),
        (CLAIM, {"spec": {"storageClassName": "a"}}, {"spec": {"storageClassName": "b"}}, ["spec.storageClassName"]),
        (CLAIM, {"metadata": {"name": "a"}}, {"metadata": {"name": "b"}}, ["metadata.name"]),
        (SECRET, {"data": {"a": "1"}}, {"data": {"a": "2"}}, ["data"]),
    ],
)
def test_what_forces_a_replacement(type_token, old, new, fields):
    assert replacing_fields(type_token, old, new) == fields


@pytest.mark.parametrize(("immutable", "fields"), [(False, []), (True, ["data"])])
def test_a_provider_with_mutable_secrets_replaces_only_an_immutable_one(immutable, fields):
    old = {"immutable": immutable, "data": {"a": "1"}}
    assert replacing_fields(SECRET, old, {**old, "data": {"a": "2"}}, mutable_content=True) == fields
