import json
from datetime import UTC, datetime, timedelta

import pytest

from components.loader import load_platform
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.rules.check import check
from tests.support.stacks import ROOT, prod_platform, write_project
from tests.support.workloads import as_yaml, kube

UUID = "11111111-2222-3333-4444-555555555555"


def test_the_pools_are_those_of_the_stack_file_each_with_a_zone_and_a_fixed_name(prod):
    fields = ("name", "zone", "nodeType", "size", "minSize", "maxSize", "autoscaling", "rootVolumeSizeInGb")
    assert sorted(tuple(pool.inputs[field] for field in fields) for pool in prod.all("Pool").values()) == [
        ("ci-compile", "fr-par-2", "POP2-HC-32C-64G", 0, 0, 2, True, 100),
        ("ci-compile-hm", "fr-par-2", "POP2-HM-16C-128G", 0, 0, 1, True, 100),
        ("ci-training", "fr-par-2", "L40S-1-48G", 0, 0, 1, True, 200),
        ("ci-training-l40s", "fr-par-2", "L40S-1-48G", 0, 0, 2, True, 200),
        ("gitlab", "fr-par-2", "PRO2-S", 1, 1, 1, False, 100),
        ("platform", "fr-par-2", "PRO2-XS", 1, 1, 2, True, 100),
    ]


def test_taints_and_labels_are_native(prod):
    pools = prod.all("Pool")
    gpu = [{"key": "nvidia.com/gpu", "value": "true", "effect": "NoSchedule"}]
    assert {name: pool.inputs["taints"] for name, pool in pools.items() if "taints" in pool.inputs} == {
        "gitlab": [{"key": "gitlab", "value": "true", "effect": "NoSchedule"}],
        "ci-training": gpu,
        "ci-training-l40s": gpu,
    }
    for pool in pools.values():
        assert pool.inputs["labels"] == (
            {} if pool.inputs["minSize"] else {"topology.csi.scaleway.com/zone": "fr-par-2"}
        )


def test_the_csi_zone_label_can_be_turned_off(declare):
    assert not any("labels" in pool.inputs for pool in declare({"cluster.csiZoneLabel": False}).all("Pool").values())


def test_an_empty_pool_is_created_after_one_that_has_a_node(prod):
    pools = prod.all("Pool").values()
    always_on = {pool.urn for pool in pools if pool.inputs["size"]}
    assert all(always_on & prod.waits_for(pool) for pool in pools if pool.urn not in always_on)


def test_deleting_the_cluster_would_keep_the_volumes_and_pods_get_time_to_stop(prod):
    inputs = prod.all("Cluster")["cluster"].inputs
    assert inputs["deleteAdditionalResources"] is False
    assert inputs["autoscalerConfig"]["maxGracefulTerminationSec"] == 600
    assert (inputs["version"], inputs["autoUpgrade"]["enable"]) == ("1.36", True)
    assert not prod.all("Acl")


def test_an_exact_version_is_not_upgraded_and_the_allow_list_precedes_the_provider(declare):
    declared = declare({"cluster.version": "1.36.5", "cluster.allowedIps": ["203.0.113.7"]})
    [acl], [provider] = declared.all("Acl").values(), declared.all("kubernetes").values()
    assert declared.all("Cluster")["cluster"].inputs["autoUpgrade"]["enable"] is False
    assert acl.inputs["aclRules"] == [{"ip": "203.0.113.7/32"}, {"scalewayRanges": True}]
    assert acl.urn in declared.waits_for(provider)


def test_every_kubernetes_resource_uses_the_one_explicit_provider(prod):
    [provider] = prod.all("kubernetes").values()
    assert {each.provider for each in prod.resources if each.type.startswith("kubernetes:")} == {provider.urn}
    assert "clusterIdentifier" in provider.inputs
    assert provider.inputs["kubeconfig"] == "[secret]"
    [project] = read_yaml(ROOT / "Pulumi.yaml", PULUMI)
    assert project.data["config"]["pulumi:disable-default-providers"] == {"value": ["kubernetes"]}


def test_changing_the_zone_moves_everything(declare):
    declared = declare({"zone": "pl-waw-2"})
    everything = json.dumps([resource.to_json() for resource in declared.resources])
    assert "fr-par" not in everything
    assert {(pool.inputs["zone"], pool.inputs["region"]) for pool in declared.all("Pool").values()} == {
        ("pl-waw-2", "pl-waw")
    }


def test_what_exists_already_is_imported_by_its_id(declare):
    scaleway = ("cluster", "cluster.network", "pools.gitlab")
    declared = declare(
        {f"{path}.importId": f"fr-par/{UUID}" for path in scaleway}
        | {
            "namespace.importId": "foxhunt",
            "volumes.bin-cache.importId": "foxhunt/bin-cache",
            "argo": {"release": "argo", "importId": "foxhunt/argo"},
            "imports": ["Service/minio"],
        }
    )
    assert {each.name: each.import_id for each in declared.resources if each.import_id} == {
        **dict.fromkeys(["cluster", "network", "gitlab"], f"fr-par/{UUID}"),
        "foxhunt": "foxhunt",
        "foxhunt/bin-cache": "foxhunt/bin-cache",
        "foxhunt/argo": "foxhunt/argo",
        "foxhunt/minio": "foxhunt/minio",
    }


def test_an_import_of_something_undeclared_is_refused(declare):
    with pytest.raises(InputError, match=r"Pulumi.prod.yaml:\d+: imports: .* Did you mean 'Service/minio'\?"):
        declare({"imports": ["Service/mino"]})


def test_the_registry_is_private_and_its_key_only_reads(declare):
    declared = declare({"registry": {"enabled": True, "name": "fox"}})
    [registry] = [each for each in declared.resources if each.type == "scaleway:registry/namespace:Namespace"]
    [policy] = declared.all("Policy").values()
    secret, minio = declared.all("Secret")["foxhunt-registry"], declared.all("Deployment")["minio"]
    assert (registry.inputs["name"], registry.inputs["isPublic"], registry.protect) == ("fox", False, True)
    assert policy.inputs["rules"][0]["permissionSetNames"] == ["ContainerRegistryReadOnly"]
    assert secret.inputs["stringData"] == {".dockerconfigjson": "[secret]"}
    assert {"name": "foxhunt-registry"} in minio.inputs["spec"]["template"]["spec"]["imagePullSecrets"]
    assert secret.urn in declared.waits_for(minio)


def test_each_option_of_a_pool_reaches_that_pool_and_no_other(declare):
    options = [
        ("publicIp", False, "publicIpDisabled", True),
        ("autohealing", False, "autohealing", False),
        ("autoscaling", True, "autoscaling", True),
        ("rootVolumeType", "sbs_15k", "rootVolumeType", "sbs_15k"),
        ("rootVolumeGb", 300, "rootVolumeSizeInGb", 300),
        ("kubeletArgs", {"maxPods": "200"}, "kubeletArgs", {"maxPods": "200"}),
        ("tags", ["team=ci"], "tags", ["team=ci"]),
    ]
    base = {"nodeType": "PRO2-S", "min": 1, "max": 1}
    pools = {f"pools.{key.lower()}": base | {key: value} for key, value, _, _ in options}
    declared = declare({"pools.plain": base, **pools}).all("Pool")
    plain = declared["plain"].inputs
    assert "publicIpDisabled" not in plain
    for key, _, field, sent in options:
        assert plain.get(field) != sent
        assert declared[key.lower()].inputs == plain | {"name": key.lower(), field: sent}


def test_a_team_object_that_replaces_ours_inherits_its_import_and_protection(declare):
    claim = {"accessModes": ["ReadWriteOnce"], "storageClassName": "foxhunt-bssd-fr-par-2"}
    claim["resources"] = {"requests": {"storage": "500Gi"}}
    theirs = [
        kube("Namespace", "foxhunt"),
        kube("PersistentVolumeClaim", "test-data-pvc", spec=claim),
        kube("PersistentVolumeClaim", "bin-cache", spec=claim),
        kube("PersistentVolumeClaim", "sccache-main", spec=claim),
        kube("Service", "minio", spec={"ports": [{"port": 9000}]}),
    ]
    for body in theirs:
        body["metadata"]["labels"] = {"author": "team"}
    imports = {
        "namespace.importId": "foxhunt",
        "volumes.test-data-pvc.importId": "foxhunt/test-data-pvc",
        "volumes.bin-cache.importId": "foxhunt/bin-cache",
        "imports": ["Service/minio"],
    }
    assert {
        each.name: (each.import_id or None, each.protect)
        for each in declare(imports, {"team.yaml": as_yaml(*theirs)}).resources
        if each.inputs.get("metadata", {}).get("labels", {}).get("author") == "team"
    } == {
        "foxhunt": ("foxhunt", True),
        "foxhunt/test-data-pvc": ("foxhunt/test-data-pvc", True),
        "foxhunt/bin-cache": ("foxhunt/bin-cache", False),
        "foxhunt/sccache-main": (None, False),
        "foxhunt/minio": ("foxhunt/minio", False),
    }


def test_the_first_pools_come_in_turn_and_an_upgrade_has_time_for_every_node(declare):
    declared = declare({"pools.third": {"nodeType": "PRO2-S", "min": 1, "max": 1}})
    always_on = [pool for pool in declared.all("Pool").values() if pool.inputs["size"]]
    urns = {pool.urn for pool in always_on}
    assert sorted(len(urns & declared.waits_for(pool)) for pool in always_on) == [0, 1, 2]
    assert declared.all("Cluster")["cluster"].request.customTimeouts.update == "2h"


def test_a_tag_gives_the_rules_a_label_and_scaleway_gets_only_those_that_are_declared():
    pool = {"pools.gitlab.tags": ["a=b", "noprefix=team=ml", "plain", "taint=c=d:NoSchedule"]}
    platform = prod_platform(pool | {"pools.gitlab.labels": {"k8s.scaleway.com/a": "b"}})
    [spec] = [each for each in platform.cluster.pools if each.pool.name == "gitlab"]
    assert spec.pool.labels == {"k8s.scaleway.com/a": "b", "team": "ml"}
    assert spec.labels == {"k8s.scaleway.com/a": "b"}
    with pytest.raises(InputError, match=r"Scaleway sets k8s\.scaleway\.com/a itself"):
        prod_platform(pool | {"pools.gitlab.labels": {"k8s.scaleway.com/a": "other"}})


@pytest.mark.parametrize(("version", "words"), [("1.36", "Only an x.y.z"), ("1.35.9", "a new pool at the cluster's")])
def test_a_pools_version_that_scaleway_would_not_honour_has_a_note(prod, version, words):
    assert words in str(prod_platform({"pools.gitlab.version": version}).notes)
    assert words not in str(prod.platform.notes)


def test_only_an_adopted_cluster_may_be_past_its_support_and_it_gets_a_warning():
    [finding] = check(prod_platform({"cluster.version": "1.34", "cluster.importId": f"fr-par/{UUID}"}))
    assert (finding.rule, finding.severity) == ("unsupported-version", "warning")
    with pytest.raises(InputError, match=r"no longer supports 1\.34"):
        prod_platform({"cluster.version": "1.34"})


def test_each_key_that_the_stack_makes_can_expire(declare):
    keys = declare({name: {"enabled": True, "keyExpires": "2999-06-30"} for name in ("registry", "backup")})
    assert [key.inputs["expiresAt"] for key in keys.all("ApiKey").values()] == ["2999-06-30T00:00:00Z"] * 2


@pytest.mark.parametrize("section", ["registry", "backup"])
@pytest.mark.parametrize(("days", "severities"), [(-1, ["error"]), (10, ["warning"]), (40, [])])
def test_a_key_near_its_end_is_a_warning_and_one_past_it_an_error(section, days, severities):
    day = f"{datetime.now(UTC) + timedelta(days):%Y-%m-%d}"
    found = check(prod_platform({section: {"enabled": True, "keyExpires": day}}))
    assert [each.severity for each in found if each.rule == "key-expiry"] == severities


def test_a_day_that_does_not_exist_is_refused():
    with pytest.raises(InputError, match="keyExpires"):
        prod_platform({"registry": {"enabled": True, "keyExpires": "2999-02-30"}})


@pytest.mark.parametrize("written", ["2999-06-30", "'2999-06-30'", "2999-06-30T00:00:00Z", "'2999-06-30T00:00:00Z'"])
def test_a_day_is_read_with_or_without_quotes(tmp_path, written):
    project = write_project(tmp_path, {"registry": {"enabled": True, "keyExpires": "THE-DAY"}})
    file = tmp_path / "Pulumi.prod.yaml"
    file.write_text(file.read_text().replace("THE-DAY", written))
    assert load_platform(project).settings.registry.key_expires == "2999-06-30T00:00:00Z"
