"""The official SDK, against the simulated API on loopback."""

import json
import socket
from uuid import uuid4

import pytest

from foxcore.catalog.node_types import NodeType
from foxcore.errors import InputError
from foxcore.placement.pool import Taint
from foxctl.live import scaleway, scaleway_calls
from foxctl.live.scaleway import client_from_environment, cluster_id, read_account
from foxctl.replacement import ACL, CLUSTER, POOL, PRIVATE_NETWORK, SNAPSHOT, VOLUME
from foxctl.sandbox.scaleway.api import ACCESS_KEY, conditions_of, simulated_api
from foxctl.sandbox.scaleway.cloud import Cloud
from tests.support.live import RIGHT, WRONG, cluster_of, node


@pytest.fixture
def cloud(tmp_path):
    cloud = Cloud(tmp_path)
    network = cloud.create(PRIVATE_NETWORK, {"name": "net"})
    upgrade = {"enable": True, "maintenanceWindowDay": "monday", "maintenanceWindowStartHour": 4}
    fields = {"name": "c", "version": "1.35", "cni": "cilium", "autoUpgrade": upgrade, "privateNetworkId": network.id}
    cloud.cluster = cloud.create(CLUSTER, fields).id
    return cloud


@pytest.fixture
def waits(monkeypatch):
    waits = []
    monkeypatch.setattr(scaleway_calls, "sleep", waits.append)
    return waits


def add_pool(cloud, name, **fields):
    return cloud.create(POOL, {"name": name, "clusterId": cloud.cluster, "nodeType": "PRO2-S", "size": 1, **fields})


def read(cloud):
    with simulated_api(cloud) as client:
        return read_account(client, cloud.cluster)


def test_every_page_of_every_list_is_read(cloud, monkeypatch):
    monkeypatch.setattr(scaleway, "_PAGE", 2)
    for number in range(5):
        add_pool(cloud, f"pool-{number}")
        disk = cloud.create(VOLUME, {"name": f"disk-{number}", "zone": RIGHT, "sizeInGb": 5})
        cloud.create(SNAPSHOT, {"name": "s", "zone": RIGHT, "volumeId": disk.id})
    account = read(cloud)
    assert sorted(account.pools) == [f"pool-{number}" for number in range(5)]
    assert [len(account.snapshots_of(disk.uuid)) for disk in account.disks] == [1] * 5


def test_the_cluster_and_its_pools_read_as_they_are(cloud):
    taint = {"key": "gitlab", "value": "true", "effect": "NoExecute"}
    tags = ["taint=noprefix=old=yes:NoSchedule", "noprefix=team=ml", "plain"]
    made = add_pool(cloud, "gitlab", taints=[taint], tags=tags, rootVolumeSizeInGb=40, publicIpDisabled=True)
    cloud.create(ACL, {"clusterId": cloud.cluster, "aclRules": [{"ip": "203.0.113.0/24"}]})
    account = read(cloud)
    pool = account.pools["gitlab"]
    assert (pool.id, pool.zone, pool.node_type.name, pool.root_volume_gb) == (made.id, WRONG, "PRO2-S", 40)
    assert pool.as_pool().taints == (Taint("gitlab", "true", "NoExecute"), Taint("old", "yes", "NoSchedule"))
    assert pool.as_pool().labels == {"team": "ml"} and not pool.public_ip
    assert (account.cluster["version"], account.cluster["maintenanceDay"]) == ("1.35", "monday")
    assert account.allowed_ips == ("203.0.113.0/24",)


def test_a_pool_in_trouble_has_its_status_and_scaleways_reason(cloud):
    add_pool(cloud, "well")
    add_pool(cloud, "ill", status="warning", errorMessage="made up: out of stock")
    found = {name: (pool.status, pool.error_message) for name, pool in read(cloud).pools.items()}
    assert found == {"well": ("ready", ""), "ill": ("warning", "made up: out of stock")}


def test_a_node_type_that_the_catalog_lacks_is_looked_up(cloud):
    with cloud.edit() as account:
        account.node_types["NEW-3C"] = NodeType("NEW-3C", cpus=3, memory_gib=12, hourly_eur={WRONG: None})
    add_pool(cloud, "new", nodeType="NEW-3C")
    found = read(cloud).pools["new"].node_type
    assert (found.name, found.cpus, found.memory_gib) == ("NEW-3C", 3, 12)


def test_a_refusal_names_its_cause_and_never_the_secret_key(cloud):
    with simulated_api(cloud) as client:
        with pytest.raises(InputError, match="organization that owns the cluster"):
            read_account(client, f"fr-par/{uuid4()}")
        client.secret_key = str(uuid4())
        with pytest.raises(InputError, match=f"does not accept the key {ACCESS_KEY}") as refusal:
            read_account(client, cloud.cluster)
    assert client.secret_key not in str(refusal.value)


@pytest.mark.parametrize(("listens", "words"), [(False, "cannot be reached"), (True, "did not answer within")])
def test_an_api_that_is_down_or_silent_is_a_clear_error(cloud, monkeypatch, waits, listens, words):
    monkeypatch.setattr(scaleway_calls, "TIMEOUT_SECONDS", 0.05 if listens else 60)
    with simulated_api(cloud) as client, socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listens:
            port.listen()
        client.api_url = f"http://127.0.0.1:{port.getsockname()[1]}"
        with pytest.raises(InputError, match=words):
            read_account(client, cloud.cluster)
    assert waits == [1]


def refuse(cloud, faults):
    with conditions_of(cloud).edit() as conditions:
        conditions.faults = faults


@pytest.mark.parametrize(
    ("status", "words", "retries"),
    [
        (429, r"limiting the rate of calls \(429\)", [1, 2, 4]),
        (503, "failed with 503", [1, 2, 4]),
        (403, r"\(403\). Give the key BlockStorageReadOnly", []),
        (400, "answered 400", []),
        (200, "something other than JSON", []),
    ],
)
def test_a_made_up_refusal_is_named_and_retried_only_if_that_can_help(cloud, waits, status, words, retries):
    refuse(cloud, {"/volumes": status})
    with pytest.raises(InputError, match=words):
        read(cloud)
    assert waits == retries


def test_a_rate_limit_that_passes_costs_nothing(cloud, monkeypatch):
    add_pool(cloud, "only")
    refuse(cloud, {"/pools": 429})
    monkeypatch.setattr(scaleway_calls, "sleep", lambda _: refuse(cloud, {}))
    assert list(read(cloud).pools) == ["only"]


def test_no_retry_outlasts_the_deadline_of_the_whole_reading(cloud, monkeypatch, waits):
    refuse(cloud, {"/": 429})
    monkeypatch.setattr(scaleway_calls, "WAITS", (1, 500))
    with pytest.raises(InputError, match="429"):
        read(cloud)
    assert waits == [1]
    monkeypatch.setattr(scaleway, "DEADLINE_SECONDS", 0)
    with pytest.raises(InputError, match="did not answer within 0 seconds"):
        read(cloud)


@pytest.fixture
def scw_config(monkeypatch, tmp_path):
    for name in ("SCW_ACCESS_KEY", "SCW_SECRET_KEY", "SCW_PROFILE"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SCW_CONFIG_PATH", str(tmp_path / "config.yaml"))
    return tmp_path / "config.yaml"


def test_the_profile_is_the_variables_and_then_the_files_active_one(scw_config, monkeypatch):
    top, work, home = ({"access_key": "SCW" + each * 17, "secret_key": str(uuid4())} for each in "TWH")
    scw_config.write_text(json.dumps({**top, "active_profile": "work", "profiles": {"work": work, "home": home}}))
    assert client_from_environment().secret_key == work["secret_key"]
    for profile, keys in {"home": home, "default": top, "": work}.items():
        monkeypatch.setenv("SCW_PROFILE", profile)
        assert client_from_environment().secret_key == keys["secret_key"]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("active_profile: gone", "has no profile 'gone'"),
        ("active_profile: work\nprofiles:\n  work:", "has no profile 'work'"),
        ("secret_key: [hunter2", "not valid YAML"),
        ("hunter2", "not valid YAML"),
        ("access_key: 12345\nsecret_key: hunter2", "Invalid access key"),
        ("access_key: 2026-02-30\nsecret_key: hunter2", "Invalid access key"),
        ("access_key: [a]\nsecret_key: hunter2", "Invalid access key"),
    ],
)
def test_a_config_file_that_cannot_be_used_is_not_taken_for_a_lack_of_keys(scw_config, text, words):
    scw_config.write_text(text)
    with pytest.raises(InputError, match=words) as refusal:
        client_from_environment()
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_profile_is_read_as_scw_reads_it(scw_config, monkeypatch, encoding):
    secret = str(uuid4())
    text = f"# Clés\naccess_key: {ACCESS_KEY}\napi_url: ~\nprofiles:\n  2026: {{access_key: ~, secret_key: {secret}}}"
    scw_config.write_text(text, encoding=encoding)
    monkeypatch.setenv("SCW_PROFILE", "2026")
    client = client_from_environment()
    assert (client.access_key, client.secret_key) == (ACCESS_KEY, secret)


def test_keys_are_optional_and_a_malformed_one_is_not_quoted(monkeypatch, tmp_path):
    monkeypatch.setenv("SCW_CONFIG_PATH", str(tmp_path / "none.yaml"))
    monkeypatch.delenv("SCW_ACCESS_KEY", raising=False)
    monkeypatch.delenv("SCW_SECRET_KEY", raising=False)
    assert client_from_environment() is None
    monkeypatch.setenv("SCW_ACCESS_KEY", ACCESS_KEY)
    monkeypatch.setenv("SCW_SECRET_KEY", "hunter2-hunter2")
    with pytest.raises(InputError, match="Invalid secret key format") as refusal:
        client_from_environment()
    assert "hunter2" not in str(refusal.value)


def test_a_cluster_with_no_node_is_known_by_its_address():
    uuid = str(uuid4())
    assert cluster_id(cluster_of(), f"https://{uuid}.api.k8s.nl-ams.scw.cloud:6443") == f"nl-ams/{uuid}"
    with pytest.raises(InputError, match="is not a Kapsule cluster"):
        cluster_id(cluster_of(node("platform")), "https://cluster.example")
