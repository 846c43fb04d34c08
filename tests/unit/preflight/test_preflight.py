"""The official SDK, against the simulated API on loopback. Every answer here is made up."""

import json
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from uuid import uuid4

import pytest
import yaml

from foxcore.catalog.node_types import catalog
from foxctl.live import scaleway_calls
from foxctl.preflight import checks
from foxctl.preflight.inquiry import Inquiry
from foxctl.replacement import CLUSTER, POOL, PRIVATE_NETWORK, REGISTRY
from foxctl.sandbox.scaleway import api, offers
from foxctl.sandbox.scaleway.api import conditions_of, simulated_api
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.state import FOLDER_VARIABLE
from tests.support.cli import foxctl
from tests.support.stacks import PROD, prod_platform

ZONE, L40S, SMALL = "fr-par-2", "L40S-1-48G", "PRO2-XS"
OTHER = "00000000-0000-4000-8000-000000000002"


class Scaleway:
    def __init__(self, folder):
        self.cloud, self.waits = Cloud(folder), []

    def has(self, **conditions):
        with conditions_of(self.cloud).edit() as stored:
            vars(stored).update(conditions)

    def has_cluster(self, name="foxhunt", version="1.36", **pools):
        network = self.cloud.create(PRIVATE_NETWORK, {"name": name})
        fields = {"name": name, "version": version, "cni": "cilium", "privateNetworkId": network.id}
        cluster = self.cloud.create(CLUSTER, fields | {"autoUpgrade": {"enable": version.count(".") == 1}})
        for pool, own in pools.items():
            self.cloud.create(POOL, {"name": pool, "clusterId": cluster.id, "nodeType": SMALL, "zone": ZONE, **own})
        return cluster

    def corrects(self, name, **facts):
        with self.cloud.edit() as account:
            account.node_types[name] = replace(catalog().node_types[name], **facts)

    def says(self, check, subject="", changes=None):
        """The items of one check. The others are skipped, to save time."""
        every = checks._checks
        with pytest.MonkeyPatch.context() as patch:
            wanted = lambda inquiry: (each for each in every(inquiry) if each[0] == check and subject in each[1])  # noqa: E731
            patch.setattr(checks, "_checks", wanted)
            return checks.run_checks(Inquiry(prod_platform(changes), self.client))


@pytest.fixture
def scaleway(tmp_path, monkeypatch):
    scaleway = Scaleway(tmp_path)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    monkeypatch.setattr(scaleway_calls, "sleep", scaleway.waits.append)
    with simulated_api(scaleway.cloud) as scaleway.client:
        yield scaleway


def preflight(*flags):
    return foxctl("preflight", "--sandbox", *flags, cwd=PROD.root)


def test_prod_on_a_verified_account_is_warned_of_two_quotas(scaleway):
    result = preflight("--json")
    report = json.loads(result.stdout)
    doubts = [(each["verdict"], each["subject"]) for each in report["items"] if each["verdict"] in ("warn", "fail")]
    assert (result.status, doubts) == (0, [("warn", f"{L40S} in {ZONE}"), ("warn", f"POP2-HC-32C-64G in {ZONE}")])
    assert all(each["fix"] for each in report["items"] if each["verdict"] != "pass")
    assert report["summary"]["not checked"] == 2 and "simulated" in report["notes"][0]
    assert not scaleway.cloud.stored.file.exists()


@pytest.mark.parametrize(
    ("faults", "flags", "status", "words"),
    [
        ({"/": 401}, [], 1, "fail         [key] Kubernetes, Private Networks, VPC and Block Storage: "),
        ({"/": 429}, [], 2, "limiting the rate of calls (429)"),
        ({"/": 200}, [], 2, "something other than JSON"),
        ({"/quota": 503}, [], 2, "failed with 503"),
        ({"/quota": 403, "/public-catalog": 503}, [], 0, "Give the key OrganizationReadOnly"),
        ({"/quota": 403}, ["--strict"], 1, "not checked  [quota]"),
    ],
)
def test_a_refusal_is_named_and_never_a_pass(scaleway, faults, flags, status, words):
    scaleway.has(faults=faults)
    result = preflight(*flags)
    assert result.status == status and words in result.stdout
    assert "pass         [quota]" not in result.stdout and ("/" not in faults or "\n0 pass," in result.stdout)
    assert faults != {"/": 429} or len(scaleway.waits) == 6, "It gives up once two calls have failed."


@pytest.mark.parametrize(
    ("part", "answer", "status"),
    [
        ("/", {"total_count": 0}, 2),
        ("/versions", {"versions": ["1.36"]}, 2),
        ("/cluster-types", {"cluster_types": []}, 2),
        ("/quota", None, 2),
        ("/public-catalog", None, 0),
    ],
    ids=["all empty", "another shape", "an empty list", "unknown", "unknown, but never decisive"],
)
def test_an_answer_that_tells_nothing_is_no_success(scaleway, monkeypatch, part, answer, status):
    respond, odd = api._respond, (200 if answer else 404, {}, answer)
    monkeypatch.setattr(api, "_respond", lambda on, url, **key: odd if part in url.path else respond(on, url, **key))
    result = preflight()
    assert (result.status, "is not known" in result.stderr) == (status, bool(status))


def test_with_no_organization_the_quota_is_not_checked_and_stops_nothing(scaleway):
    inquiry = Inquiry(prod_platform(), replace(scaleway.client, default_organization_id=None))
    fixes = {each.fix for each in checks.run_checks(inquiry) if each.check == "quota"}
    assert (fixes, checks.unanswered(inquiry)) == ({"Set SCW_DEFAULT_ORGANIZATION_ID."}, None)


def test_with_no_keys_nothing_is_asked(monkeypatch, tmp_path):
    monkeypatch.setenv("SCW_CONFIG_PATH", str(tmp_path / "none.yaml"))
    monkeypatch.setenv("SCW_API_URL", "http://127.0.0.1:0")
    monkeypatch.delenv("SCW_ACCESS_KEY", raising=False)
    monkeypatch.delenv("SCW_SECRET_KEY", raising=False)
    result = foxctl("preflight", cwd=PROD.root)
    assert (result.status, result.stdout) == (2, "") and "no Scaleway keys" in result.stderr


def test_the_key_fails_only_on_what_up_must_read(scaleway):
    soon = datetime.now(UTC) + timedelta(days=3)
    scaleway.has(faults={"/private-networks": 403, "/volumes": 403}, key_expires_at=soon)
    scaleway.has(permission_sets=["KubernetesFullAccess", "PrivateNetworksFullAccess", "ContainerRegistryFullAccess"])
    items = {each.subject: each for each in scaleway.says("key", changes={"registry.enabled": True})}
    doubts = {name: each.verdict for name, each in items.items() if each.verdict != "pass"}
    assert doubts == {"Private Networks": "fail", "Block Storage": "warn", "expiry": "warn", "rights": "warn"}
    assert "VPCFullAccess or IAMManager" in items["rights"].message


def test_rights_in_another_project_do_not_count(scaleway, monkeypatch):
    rule = {"permission_set_names": ["AllProductsFullAccess"], "project_ids": [str(uuid4())]}
    monkeypatch.setattr(offers, "rule", lambda _: rule)
    assert [each.verdict for each in scaleway.says("key", "rights")] == ["warn"]


@pytest.mark.parametrize(
    ("granted", "storage_in", "changes", "lacking"),
    [
        ([], None, {}, "IAMManager"),
        (["IAMManager"], None, {}, None),
        (["IAMManager"], [offers.PROJECT_ID], {}, "ObjectStorageFullAccess in every project"),
        (["IAMManager"], [offers.PROJECT_ID], {"backup.projectId": OTHER}, f"FullAccess in the project {OTHER}"),
        (["IAMManager"], [OTHER], {"backup.projectId": OTHER}, None),
    ],
)
def test_the_backups_bucket_needs_rights_in_its_own_project(
    scaleway, monkeypatch, granted, storage_in, changes, lacking
):
    rules = [
        {"permission_set_names": ["KubernetesFullAccess", "PrivateNetworksFullAccess", "VPCFullAccess", *granted]},
        {"permission_set_names": ["ObjectStorageFullAccess"], "project_ids": storage_in},
    ]
    respond, answer = api._respond, (200, {}, {"rules": rules, "total_count": 2})
    monkeypatch.setattr(
        api, "_respond", lambda on, url, **key: answer if "/rules" in url.path else respond(on, url, **key)
    )
    [item] = scaleway.says("key", "rights", {"backup.enabled": True} | changes)
    assert item.verdict == ("warn" if lacking else "pass") and (lacking or "") in item.message


def test_a_type_that_the_zone_lacks_fails_unless_its_pool_exists(scaleway):
    scaleway.has_cluster(platform={"size": 1})
    scaleway.corrects(SMALL, hourly_eur={"fr-par-3": 0.1})
    [kept] = scaleway.says("node-type", SMALL)
    [new] = scaleway.says("node-type", SMALL, {"pools.gitlab.nodeType": SMALL})
    assert (kept.verdict, new.verdict) == ("warn", "fail") and "It is in fr-par-3 (available)." in new.fix


def test_a_shortage_says_which_zone_has_the_type_and_which_could_not_be_asked(scaleway):
    scaleway.has(stock={ZONE: {L40S: "shortage"}, "pl-waw-2": {L40S: "scarce"}}, faults={"fr-par-3": 503})
    [item] = scaleway.says("stock", L40S)
    assert item.verdict == "warn" and "pl-waw-2 (scarce, in another region)" in item.fix
    assert "fr-par-3 could not be read" in item.fix and "fr-par-1" not in item.fix


def test_every_page_is_read_however_small(scaleway, monkeypatch):
    monkeypatch.setattr(api, "_LARGEST_PAGE", 35)
    assert [each.verdict for each in scaleway.says("node-type", SMALL)] == ["pass"]


def limit(nodes, **where):
    return {SMALL: [{**(where or {"zone": ZONE}), "limit": nodes}]}


@pytest.mark.parametrize(
    ("quota", "others", "pools", "verdict", "words"),
    [
        (limit(0), {}, {}, "fail", "Verify the organization's identity"),
        (limit(2), {"fr-par-1": 9}, {}, "pass", "need 1 to 2"),
        (limit(2), {ZONE: 1}, {}, "warn", "other servers use 1"),
        (limit(2), {ZONE: 2}, {}, "fail", "ask for 4"),
        (limit(2), {}, {"platform": {"size": 2}}, "pass", "The quota is 2 in fr-par-2."),
        (limit(2), {}, {"undeclared": {"size": 2}}, "fail", "other servers use 2"),
        (limit(0), {}, {"platform": {"size": 1}}, "warn", "Pending"),
        (limit(2, region="fr-par"), {"fr-par-1": 1, "nl-ams-1": 5}, {}, "warn", "other servers use 1"),
        (limit(2, **{"global": True}), {"fr-par-1": 1, "nl-ams-1": 1}, {}, "fail", "2 in all zones"),
        (limit(9, zone="fr-par-1"), {}, {}, "not checked", "lists no quota"),
        ({SMALL: [{"zone": ZONE, "unlimited": True}]}, {ZONE: 9}, {}, "pass", "Unlimited"),
    ],
)
def test_the_quota_counts_other_servers_and_the_stacks_own_nodes_once(scaleway, quota, others, pools, verdict, words):
    if pools:
        scaleway.has_cluster(**pools)
    scaleway.has(quota=quota, other_servers={zone: {SMALL: count} for zone, count in others.items()})
    scaleway.client.default_project_id = offers.PROJECT_ID
    [item] = scaleway.says("quota", SMALL)
    assert item.verdict == verdict and words in item.message + item.fix


def test_a_cluster_with_a_longer_name_is_not_the_stacks_unless_it_is_adopted(scaleway):
    cluster = scaleway.has_cluster("foxhunt-staging", platform={"size": 2})
    scaleway.has(quota=limit(2))
    assert scaleway.says("quota", SMALL)[0].verdict == "fail"
    assert scaleway.says("quota", SMALL, {"cluster.importId": cluster.id})[0].verdict == "pass"
    assert scaleway.says("health", changes={"cluster.importId": f"fr-par/{uuid4()}"})[0].verdict == "fail"


def test_a_node_that_never_got_a_server_hides_no_other_server(scaleway, monkeypatch):
    scaleway.has_cluster(platform={"size": 1})
    scaleway.has(quota=limit(2), other_servers={ZONE: {SMALL: 1}})
    nodes = api._nodes
    monkeypatch.setattr(api, "_nodes", lambda *of: [*nodes(*of), nodes(*of)[0] | {"status": "creation_error"}])
    assert "other servers use 1" in scaleway.says("quota", SMALL)[0].message


def test_a_new_pool_is_told_that_its_sibling_holds_the_quota(scaleway):
    scaleway.has_cluster(platform={"size": 2})
    scaleway.has(quota=limit(2))
    [item] = scaleway.says("quota", SMALL, {"pools.gitlab.nodeType": SMALL})
    assert item.verdict == "warn" and "cannot give gitlab its minimum" in item.message


@pytest.mark.parametrize(("nodes", "verdict"), [(0, "fail"), (1, "warn"), (9, "not checked")])
def test_a_quota_whose_use_cannot_be_read_never_passes(scaleway, nodes, verdict):
    scaleway.has(quota=limit(nodes), faults={"/dashboard": 403})
    assert scaleway.says("quota", SMALL)[0].verdict == verdict


@pytest.mark.parametrize(
    ("wanted", "running", "days", "verdict", "words"),
    [
        ("1.99", None, 365, "fail", "does not offer it"),
        ("1.36.7", None, 365, "fail", "does not offer it"),
        ("1.36.7", "1.36.7", 365, "pass", "Running"),
        ("1.36", None, 80, "warn", "end of life"),
        ("1.36", None, 30, "fail", "no new cluster"),
        ("1.36", "1.36", -5, "warn", "force an upgrade"),
        ("1.35", "1.36", 365, "warn", "cannot go back"),
    ],
)
def test_the_version_fails_only_where_scaleway_would_refuse_it(scaleway, wanted, running, days, verdict, words):
    if running:
        scaleway.has_cluster(version=running)
    scaleway.has(days_of_support={"1.36": days})
    [item] = scaleway.says("version", changes={"cluster.version": wanted})
    assert item.verdict == verdict and words in item.message


def test_options_that_scaleway_does_not_offer_fail(scaleway):
    changes = {"cluster.type": "kapsule-dedicated-3", "pools.gitlab.kubeletArgs": {"maxPods": "9", "maxCods": "9"}}
    assert "argument maxCods." in next(e for e in scaleway.says("version", "", changes) if e.verdict == "fail").message
    assert scaleway.says("control-plane", "", changes)[0].verdict == "fail"


@pytest.mark.parametrize("check", ["price", "size"])
def test_the_correction_for_a_changed_price_or_size_can_be_pasted(scaleway, check):
    scaleway.corrects(L40S, hourly_eur={ZONE: 1.8}, memory_gib=94.5, cpus=12)
    [item] = scaleway.says(check, L40S)
    pasted = yaml.safe_load(item.fix.splitlines()[1])
    assert item.verdict == "warn"
    assert pasted[L40S] == {"price": {"hourlyEur": {ZONE: 1.8}}, "size": {"cpus": 12, "memoryGib": 94}}[check]
    assert scaleway.says(check, L40S, {"nodeTypes": pasted})[0].verdict == "pass"


def test_a_price_of_nothing_or_an_odd_answer_is_not_checked(scaleway, monkeypatch):
    scaleway.corrects(L40S, hourly_eur={ZONE: None})
    monkeypatch.setattr(offers, "versions", lambda *_: ["1.36"])
    assert {each.verdict for each in (*scaleway.says("price", L40S), *scaleway.says("version"))} == {"not checked"}


def test_a_pool_in_trouble_is_named_with_scaleways_reason(scaleway):
    scaleway.has_cluster(platform={"size": 1}, gitlab={"size": 1, "status": "warning", "errorMessage": "no stock"})
    _, well, ill = scaleway.says("health")
    assert (well.verdict, ill.subject, ill.verdict) == ("pass", "pool gitlab", "warn") and "no stock" in ill.message
    with scaleway.cloud.edit() as account:
        account.lost_zones = [ZONE]
    assert "is not_ready" in scaleway.says("health", "platform")[0].message
    scaleway.has(faults={"/pools": 429})
    assert [(each.subject, each.verdict) for each in scaleway.says("health")][1:] == [("pools", "not checked")]


def test_a_registry_that_the_project_has_already_must_be_adopted(scaleway):
    on = {"registry.enabled": True}
    unknown = checks.unknowable(Inquiry(prod_platform(on), scaleway.client))
    assert scaleway.says("registry", changes=on) == [] and "registry" in [each.check for each in unknown]
    made = scaleway.cloud.create(REGISTRY, {"name": "foxhunt"})
    assert f"registry.importId to {made.id}" in scaleway.says("registry", changes=on)[0].fix
    assert scaleway.says("registry", changes=on | {"registry.importId": made.id})[0].verdict == "pass"
