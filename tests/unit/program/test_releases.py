import json
import re
import tomllib

import pytest

from components.config import check_secrets, required_secrets
from foxcore.errors import InputError
from foxcore.objects.manifest import SecretRef
from foxcore.objects.quantity import parse_quantity
from foxcore.rules.check import check
from tests.support.stacks import find, prod_platform

PROD = prod_platform()


def values(platform, name):
    [release] = [release for release in platform.releases if release.name == name]
    return release.values


def runner(platform, name):
    [only] = tomllib.loads(values(platform, f"gitlab-runner-{name}")["runners"]["config"])["runners"]
    return only


RL = runner(PROD, "rl")["kubernetes"]


def test_charts_are_pinned_and_up_does_not_wait_for_a_runners_jobs(prod):
    fields = ("chart", "version", "skipAwait")
    assert {name: tuple(each.inputs[field] for field in fields) for name, each in prod.all("Release").items()} == {
        "argo-workflows": ("argo-workflows", "1.0.18", False),
        "gitlab-runner-main": ("gitlab-runner", "0.92.0", True),
        "gitlab-runner-rl": ("gitlab-runner", "0.92.0", True),
    }
    assert values(PROD, "gitlab-runner-rl")["terminationGracePeriodSeconds"] == 24 * 3600


@pytest.mark.parametrize(
    ("override", "allowed"),
    [
        ("k8s.scaleway.com/pool-name=ci-training", True),
        ("k8s.scaleway.com/pool-name=ci-training-l40s", True),
        ("k8s.scaleway.com/pool-name=ci-training-h100", False),
        ("k8s.scaleway.com/pool-name=platform", False),
        ("x-k8s.scaleway.com/pool-name=ci-training", False),
        ("topology.kubernetes.io/zone=fr-par-1", False),
    ],
)
def test_a_job_can_choose_only_among_the_allowed_pools(override, allowed):
    assert bool(re.search(RL["node_selector_overwrite_allowed"], override)) == allowed


def test_a_job_is_held_in_the_zone_and_off_a_node_without_a_network():
    required = RL["affinity"]["node_affinity"]["required_during_scheduling_ignored_during_execution"]
    zone = {"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["fr-par-2"]}
    assert required["node_selector_terms"] == [{"match_expressions": [zone]}]
    assert RL["node_tolerations"] == {"nvidia.com/gpu": "NoSchedule", "node.cilium.io/agent-not-ready": "NoSchedule"}


def test_a_gpu_job_really_requests_its_gpu():
    [patch] = RL["pod_spec"]
    [build] = json.loads(patch["patch"])["containers"]
    assert (build["name"], build["resources"]["limits"]) == ("build", {"nvidia.com/gpu": "1"})
    assert runner(PROD, "rl")["feature_flags"] == {"FF_USE_ADVANCED_POD_SPEC_CONFIGURATION": True}
    assert "pod_spec" not in runner(PROD, "main")["kubernetes"]


def test_jobs_have_none_of_the_managers_rights():
    assert RL["automount_service_account_token"] is False
    assert find(PROD, "ServiceAccount", RL["service_account"])
    bound = [subject["name"] for each in PROD.manifests for subject in each.body.get("subjects", ())]
    assert RL["service_account"] not in bound
    assert "*" not in json.dumps(values(PROD, "gitlab-runner-rl")["rbac"]["rules"])


@pytest.mark.parametrize(("resource", "hyperopt_job"), [("cpu", "6000m"), ("memory", "20Gi")])
def test_the_largest_request_stays_within_the_limit_and_the_node(resource, hyperopt_job):
    most = parse_quantity(RL[f"{resource}_request_overwrite_max_allowed"])
    node = PROD.pools["ci-training"].allocatable
    room = {"cpu": parse_quantity(f"{node.millicpus}m"), "memory": node.memory_bytes}[resource]
    assert parse_quantity(hyperopt_job) <= most <= parse_quantity(RL[f"{resource}_limit"])
    assert most + parse_quantity(RL[f"helper_{resource}_request"]) <= room


def test_jobs_may_set_only_prometheus_annotations_and_prometheus_may_scrape_them():
    allowed = RL["pod_annotations_overwrite_allowed"]
    assert re.search(allowed, "prometheus.io/port=9094")
    assert not re.search(allowed, "cluster-autoscaler.kubernetes.io/safe-to-evict=true")
    policy = find(PROD, "NetworkPolicy", "gitlab-runner-rl-jobs")["spec"]
    assert policy["podSelector"]["matchLabels"].items() <= RL["pod_labels"].items()
    assert policy["ingress"][0]["from"][0]["podSelector"] == {"matchLabels": {"app.kubernetes.io/name": "prometheus"}}


ON_TWO_NODES = {"runners.rl.pool": "ci-training-l40s", "runners.rl.otherPools": []}


@pytest.mark.parametrize(
    ("changes", "jobs"),
    [
        ({}, 1),
        (ON_TWO_NODES, 1),
        (ON_TWO_NODES | {"runners.rl.volumes": {}}, 2),
        (ON_TWO_NODES | {"runners.rl.volumes": {}, "gpuQuota": {"L40S-1-48G": 1}}, 1),
        (ON_TWO_NODES | {"runners.rl.volumes": {}, "runners.rl.maxJobs": 1}, 1),
        (ON_TWO_NODES | {"pools.ci-training-l40s.nodeType": "L40S-4-48G", "runners.rl.cpu.limit": "4"}, 4),
    ],
    ids=["prod", "claims-hold-one-node", "no-claims", "quota", "capped", "four-gpus-on-the-node"],
)
def test_concurrency_follows_from_the_gpus_and_claims(changes, jobs):
    assert values(prod_platform(changes), "gitlab-runner-rl")["concurrent"] == jobs


def test_jobs_that_share_a_claim_share_a_node_and_runners_share_no_claim():
    main = runner(PROD, "main")["kubernetes"]
    [together] = main["affinity"]["pod_affinity"]["required_during_scheduling_ignored_during_execution"]
    assert together["topology_key"] == "kubernetes.io/hostname"
    assert together["label_selector"]["match_labels"].items() <= main["pod_labels"].items()
    assert [[claim["name"] for claim in jobs["volumes"]["pvc"]] for jobs in (main, RL)] == [
        ["sccache-main"],
        ["sccache-l4-pvc", "training-data-l4-pvc"],
    ]


def test_the_runtime_class_is_opt_in():
    assert "runtime_class_name" not in RL
    chosen = runner(prod_platform({"runners.rl.runtimeClass": "nvidia"}), "rl")
    assert chosen["kubernetes"]["runtime_class_name"] == "nvidia"


def test_the_token_is_in_a_secret_and_a_new_one_restarts_the_manager():
    given = values(PROD, "gitlab-runner-rl")
    secret = find(PROD, "Secret", given["runners"]["secret"])["stringData"]
    assert secret == {"runner-token": SecretRef("rlRunnerToken"), "runner-registration-token": ""}
    assert SecretRef("rlRunnerToken", "fingerprint") in given["podAnnotations"].values()
    assert "runnerToken" not in given


def test_a_runner_that_is_off_declares_nothing_and_needs_no_token():
    platform = prod_platform({"runners.rl.enabled": False})
    assert not [each for each in (*platform.manifests, *platform.releases) if "runner-rl" in each.name]
    assert required_secrets(platform.settings).keys() == {"minioRootPassword", "mainRunnerToken"}


def test_argo_is_placed_needs_a_login_and_archives_to_minio():
    argo = values(PROD, "argo-workflows")
    for workload in (argo["controller"], argo["server"], argo["crds"]["upgradeJob"]):
        assert workload["nodeSelector"] == PROD.pools["platform"].selector
    s3 = argo["artifactRepository"]["s3"]
    assert (s3["endpoint"], s3["bucket"]) == ("minio.foxhunt.svc.cluster.local:9000", "argo-logs")
    assert s3["secretKeySecret"] == {"name": "minio-credentials", "key": "secret-key"}
    assert argo["server"]["authModes"] == ["client"]
    assert find(PROD, "ServiceAccount", "argo-workflow")


def test_argo_leaves_its_namespace_only_for_a_cluster_template():
    team = "{apiVersion: argoproj.io/v1alpha1, kind: ClusterWorkflowTemplate, metadata: {name: shared}, spec: {}}"
    assert values(PROD, "argo-workflows")["singleNamespace"]
    assert not values(prod_platform(team=team), "argo-workflows")["singleNamespace"]


def test_chart_locations_and_values_are_settings():
    changes = {"argo.chart": {"path": "./charts/argo"}, "argo.extraValues": {"server": {"replicas": 2}}}
    [argo] = prod_platform(changes).argo.releases
    assert (argo.chart.name, argo.chart.repository, argo.chart.version) == ("./charts/argo", None, None)
    assert (argo.values["server"]["replicas"], argo.values["server"]["authModes"]) == (2, ["client"])


def test_a_claim_that_takes_one_pod_allows_one_job():
    one_pod = prod_platform({"volumes.sccache-main.accessMode": "ReadWriteOncePod"})
    assert [values(platform, "gitlab-runner-main")["concurrent"] for platform in (PROD, one_pod)] == [2, 1]


def test_jobs_tolerate_a_key_that_their_pools_give_different_effects():
    platform = prod_platform({"pools.ci-training-l40s.taints": {"nvidia.com/gpu": "true:NoExecute"}})
    assert runner(platform, "rl")["kubernetes"]["node_tolerations"]["nvidia.com/gpu"] == ""
    assert check(platform) == []


def test_argo_has_the_fixes_for_a_stopped_run_unless_the_stack_chooses_its_version():
    assert values(PROD, "argo-workflows")["images"]["tag"] == "v4.0.10"
    assert "tag" not in values(prod_platform({"argo.chart.version": "2.0.4"}), "argo-workflows")["images"]


def test_a_manager_that_stops_leaves_its_runner_in_gitlab():
    assert values(PROD, "gitlab-runner-main")["unregisterRunners"] is False


@pytest.mark.parametrize(("token", "kind"), [("GR1348941abc", "a registration token"), ("glpat-a", "an access token")])
def test_a_token_that_is_no_runners_is_refused_and_an_old_runners_is_not(token, kind):
    secrets = {"minioRootPassword": "long enough", "mainRunnerToken": "noPrefixAtAll", "rlRunnerToken": token}
    with pytest.raises(InputError, match=f"rlRunnerToken .*{kind}") as refusal:
        check_secrets(PROD.settings, secrets, "prod")
    assert token not in str(refusal.value) and "mainRunnerToken" not in str(refusal.value)
