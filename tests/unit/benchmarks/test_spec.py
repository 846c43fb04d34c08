import pytest

from foxcore.errors import InputError
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU
from foxcore.rules.check import check, check_submission
from tests.support.stacks import REMOVE, find, prod_platform

KUEUE = {"benchmarks.nccl.kueue.enabled": True}
TWO_GPUS = {"pools.two-gpus": {"nodeType": "L40S-2-48G", "min": 0, "max": 2}}


def names(platform):
    return {manifest.name for manifest in platform.manifests}


def defaults(platform, template):
    parameters = find(platform, "WorkflowTemplate", template)["spec"]["arguments"]["parameters"]
    return {one["name"]: one["value"] for one in parameters}


def errors_of_run(platform, **values):
    parameters = [{"name": name.replace("_", "-"), "value": value} for name, value in values.items()]
    workflow = {
        "apiVersion": "argoproj.io/v1alpha1",
        "kind": "Workflow",
        "metadata": {"generateName": "nccl-test-", "namespace": "foxhunt"},
        "spec": {"workflowTemplateRef": {"name": "nccl-test"}, "arguments": {"parameters": parameters}},
    }
    return [finding.to_json()["rule"] for finding in check_submission(platform, workflow) if finding.is_error]


def test_each_benchmark_is_off_unless_it_is_switched_on():
    both = {"nccl-test", "gds-benchmark"}
    assert both <= names(prod_platform())
    assert not both & names(prod_platform({"benchmarks": REMOVE, "volumes.test-data-pvc": REMOVE, "workflows": REMOVE}))
    assert both & names(prod_platform({"benchmarks.nccl.enabled": False})) == {"gds-benchmark"}
    assert not both & names(prod_platform({"workflows.enabled": False}))


@pytest.mark.parametrize("changes", [{}, KUEUE, TWO_GPUS], ids=["prod", "with Kueue", "with a larger pool"])
def test_the_rules_find_nothing(changes):
    assert check(prod_platform(changes)) == []


@pytest.mark.parametrize(
    ("values", "rules"),
    [
        ({"nodes": "3"}, ["too-many-pods"]),
        ({"gpus_per_node": "2"}, ["does-not-fit"]),
        ({"nodes": "1", "gpus_per_node": "2"}, ["does-not-fit"]),
        ({"gpu_pool": "ci-training"}, ["too-many-pods"]),
        ({"gpu_pool": "two-gpus", "nodes": "3"}, ["too-many-pods"]),
        ({"gpu_pool": "two-gpus", "gpus_per_node": "2"}, []),
        ({"gpu_pool": "two-gpus", "nodes": "1", "gpus_per_node": "2"}, []),
    ],
    ids=str,
)
def test_more_gpus_or_nodes_than_the_pool_has_is_an_error_before_submit(values, rules):
    assert errors_of_run(prod_platform(TWO_GPUS), **values) == rules


@pytest.mark.parametrize(
    ("changes", "rule"),
    [({"pools.ci-training-l40s.max": 1}, "too-many-pods"), ({"benchmarks.gds.worker.count": 2}, "does-not-fit")],
)
def test_defaults_that_the_pool_cannot_hold_are_an_error_in_the_preview(changes, rule):
    assert [finding.to_json()["rule"] for finding in check(prod_platform(changes)) if finding.is_error] == [rule]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"benchmarks.nccl.nodes": 1}, "One GPU has nobody to talk to"),
        ({"benchmarks.nccl.pool": "platform"}, "has no GPU"),
        ({"benchmarks.nccl.maxBytes": "16GB"}, "K, M or G"),
        ({"benchmarks.nccl.schedule": "daily"}, "five cron fields"),
        ({"benchmarks.gds.claim": "test-data"}, "Did you mean 'test-data-pvc'"),
        ({"benchmarks.gds.worker.env": {"KVIKIO_TASK_SIZE": "16M"}}, "worker.env: .*KVIKIO_TASK_SIZE=16M"),
        ({"benchmarks.gds.worker.env": {"A": "x\" # '"}}, "both kinds of quote"),
    ],
)
def test_settings_that_cannot_work_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        prod_platform(changes)


def test_the_cron_workflow_ships_suspended_and_never_overlaps():
    spec = find(prod_platform(), "CronWorkflow", "nccl-test-scheduled")["spec"]
    assert (spec["schedules"], spec["timezone"], spec["concurrencyPolicy"]) == (["30 8 * * *"], "Etc/UTC", "Forbid")
    switched_on = find(prod_platform({"benchmarks.nccl.scheduled": True}), "CronWorkflow", "nccl-test-scheduled")
    assert (spec["suspend"], switched_on["spec"]["suspend"]) == (True, False)


@pytest.mark.parametrize(
    ("changes", "gpus"), [({}, 2), ({"pools.ci-training-l40s.max": 5}, 5), ({"gpuQuota": {"L40S-1-48G": 1}}, 1)]
)
def test_the_queues_quota_follows_the_pools(changes, gpus):
    platform = prod_platform(KUEUE | changes)
    [group] = find(platform, "ClusterQueue", "foxhunt-gpus")["spec"]["resourceGroups"]
    quota = {
        flavor["name"].removeprefix("foxhunt-gpus-"): {
            one["name"]: parse_quantity(one["nominalQuota"]) for one in flavor["resources"]
        }
        for flavor in group["flavors"]
    }
    assert {pool: amounts[GPU] for pool, amounts in quota.items()} == {
        "ci-training-l40s": gpus,
        "ci-training": 1,
        "platform": 0,
    }
    assert 7 * gpus <= quota["ci-training-l40s"]["cpu"] < 8 * gpus
    flavor = find(platform, "ResourceFlavor", "foxhunt-gpus-ci-training")
    assert flavor["spec"]["nodeLabels"] == platform.pools["ci-training"].selector


def test_runs_wait_either_in_kueue_or_on_a_mutex():
    for changes, queued in (({}, False), (KUEUE, True)):
        platform = prod_platform(changes)
        spec = find(platform, "WorkflowTemplate", "nccl-test")["spec"]
        [manifest] = [one["resource"]["manifest"] for one in spec["templates"] if "resource" in one]
        signs = ["foxhunt-gpus" in names(platform), "suspend: true" in manifest, "synchronization" not in spec]
        assert signs == [queued] * 3


def test_the_preview_says_what_a_run_needs():
    needs = "the MPI operator (charts.mpi-operator.recipe: mpi-operator) and a Scaleway quota of 2 L40S-1-48G nodes"
    assert f"nccl-test needs {needs}." in prod_platform().notes


def test_gds_is_on_by_default_and_off_in_prod():
    assert defaults(prod_platform(), "gds-benchmark")["gds"] == "false"
    given = defaults(prod_platform({"benchmarks.gds.gds": REMOVE}), "gds-benchmark")
    assert (given["gds"], given["worker-env"]) == ("true", "KVIKIO_NTHREADS=16\nKVIKIO_TASK_SIZE=16777216")


@pytest.mark.parametrize(("workers", "single"), [(1, "true"), (2, "false")])
def test_presto_is_set_up_as_in_the_benchmark_that_it_follows(workers, single):
    spec = find(prod_platform({"benchmarks.gds.worker.count": workers}), "WorkflowTemplate", "gds-benchmark")["spec"]
    [servers] = [template["sidecars"] for template in spec["templates"] if "sidecars" in template]
    coordinator, *others = [{each["name"]: each["value"] for each in server["env"]} for server in servers]
    assert all(f"single-node-execution-enabled={single}" in env["CONFIG_PROPERTIES"] for env in [coordinator, *others])
    assert all("cudf.jit_expression_enabled=false" in env["CONFIG_PROPERTIES"] for env in others)
    assert "--add-opens=java.security.jgss/sun.security.krb5=ALL-UNNAMED" in coordinator["JVM_CONFIG"].splitlines()
