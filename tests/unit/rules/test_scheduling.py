import pytest

from foxcore.objects.field import Field
from foxcore.placement.fit import Demand, Node, obstacles
from foxcore.placement.labels import in_zone
from foxcore.placement.pool import BLOCK_PROVISIONER, CSI_ZONE_LABEL, GPU, POOL_LABEL, ZONE_LABEL
from foxcore.pods.requests import pod_requests
from tests.support.workloads import (
    ELSEWHERE,
    FAR_POOL,
    HERE,
    REQUIRED,
    as_yaml,
    claim,
    claim_volume,
    container,
    controller,
    findings,
    kube,
    mpi_job,
    node_rule,
    on,
    pod,
    pod_spec,
    requesting,
    rules_broken,
    runner,
    task,
    workflow,
)

LOST = pod_spec(**on("nowhere"))


@pytest.mark.parametrize(
    "workload",
    [
        kube("Pod", spec=LOST),
        *(controller(kind, LOST) for kind in ("Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job")),
        kube(
            "CronJob",
            api_version="batch/v1",
            spec={"schedule": "@daily", "jobTemplate": {"spec": controller("Job", LOST)["spec"]}},
        ),
        mpi_job(2, LOST),
        *(
            workflow(task(**on("nowhere")), kind=kind)
            for kind in ("Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate", "CronWorkflow")
        ),
        runner(pool="nowhere"),
        runner(**on("nowhere")),
    ],
    ids=lambda workload: workload.get("kind", "runner"),
)
def test_every_kind_of_workload_is_read(workload):
    [finding] = findings(workload)
    assert finding.rule == "no-matching-pool" and "'nowhere'" in finding.message


def test_a_kind_that_only_shares_a_name_is_not_read_as_that_kind():
    [finding] = findings(kube("Job", api_version="batch.volcano.sh/v1alpha1", spec={"tasks": []}))
    assert finding.rule == "unchecked-kind"


@pytest.mark.parametrize(
    ("selector", "line", "fix"),
    [
        ({POOL_LABEL: "smal", ZONE_LABEL: HERE}, POOL_LABEL, "Did you mean 'small'?"),
        ({POOL_LABEL: "small", ZONE_LABEL: ELSEWHERE}, ZONE_LABEL, f"Write {HERE}, or select another pool."),
        ({"k8s.scaleway.com/poolname": "small"}, "poolname", f"Did you mean {POOL_LABEL!r}?"),
    ],
)
def test_a_wrong_selector_gets_its_line_and_the_nearest_spelling(selector, line, fix):
    [finding] = findings(pod(nodeSelector=selector))
    assert line in as_yaml(pod(nodeSelector=selector)).splitlines()[finding.location.line - 1]
    assert (finding.location.file, finding.fix) == ("team.yaml", fix)


@pytest.mark.parametrize(
    ("terms", "expected"),
    [
        ([[("tier", "Gt", "2")]], []),
        ([[("tier", "Gt", "3")]], ["no-matching-pool"]),
        ([[("tier", "Exists"), (POOL_LABEL, "NotIn", "tainted")]], ["no-matching-pool"]),
        ([[(POOL_LABEL, "In", "gone")], [("tier", "DoesNotExist")]], []),
        ([[]], ["no-matching-pool"]),
        ([[("nvidia.com/gpu.product", "In", "L40S")]], ["runtime-value"]),
    ],
)
def test_required_affinity(terms, expected):
    written = [
        {"matchExpressions": [{"key": key, "operator": operator, "values": values} for key, operator, *values in term]}
        for term in terms
    ]
    affinity = {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": written}}}
    assert rules_broken(pod(affinity=affinity, tolerations=[{"key": "team", "operator": "Exists"}])) == expected


@pytest.mark.parametrize(
    ("toleration", "tolerated"),
    [
        ({"operator": "Exists"}, True),
        ({"key": "team", "operator": "Exists", "effect": "NoSchedule"}, True),
        ({"key": "team", "operator": "Exists", "effect": "NoExecute"}, False),
        ({"key": "team", "value": "other"}, False),
        ({"key": "team"}, False),
    ],
)
def test_tolerations(toleration, tolerated):
    assert rules_broken(pod(**on("tainted"), tolerations=[toleration])) == ([] if tolerated else ["untolerated-taint"])


def test_a_gpu_pod_with_no_selector_is_told_of_the_taint_and_not_of_cpu_pools():
    [finding] = findings(pod(container(gpus=1)))
    assert finding.rule == "untolerated-taint" and GPU in finding.fix


@pytest.mark.parametrize(
    ("spec", "cpu"),
    [
        (pod_spec(requesting(cpu="1"), container(resources={"limits": {"cpu": 0.5}})), 1500),
        (pod_spec(container(resources={"requests": {"cpu": "100m"}, "limits": {"cpu": 9}})), 100),
        (pod_spec(requesting(cpu="1"), initContainers=[requesting(cpu="3"), requesting(cpu="2")]), 3000),
        (pod_spec(requesting(cpu="2"), initContainers=[requesting(cpu="1") | {"restartPolicy": "Always"}]), 3000),
        (pod_spec(initContainers=[requesting(cpu="1") | {"restartPolicy": "Always"}, requesting(cpu="3")]), 4000),
        (pod_spec(initContainers=[requesting(cpu="3"), requesting(cpu="1") | {"restartPolicy": "Always"}]), 3000),
        (pod_spec(requesting(cpu="1"), resources={"requests": {"cpu": "2"}}, overhead={"cpu": "250m"}), 2250),
        (pod_spec(requesting(cpu="0.0001"), requesting(cpu="100u")), 2),
        *(
            (pod_spec(requesting(cpu=spelling)), 1500)
            for spelling in ("1500m", 1.5, "+1.5", "15e-1", ".0015k", "1500000u")
        ),
    ],
)
def test_requests_add_up_as_the_scheduler_adds_them(spec, cpu):
    assert pod_requests(Field.unplaced(spec)) == {"cpu": cpu}


@pytest.mark.parametrize(
    ("workload", "says"),
    [
        (pod(requesting(memory="16Gi"), **on("small")), "the pod needs 16Gi of memory"),
        (pod(container(gpus=2), **on("gpu")), f"can allocate 1 {GPU}"),
        (pod(container(gpus=1), **on("small")), "Select a GPU pool"),
        (pod(container(resources={"limits": {"nvidia.com/gpus": 1}}), **on("gpu")), f"Did you mean {GPU!r}?"),
        (pod(requesting(**{"ephemeral-storage": "1Ti"})), "1024Gi of ephemeral-storage"),
    ],
)
def test_what_does_not_fit_is_named(workload, says):
    [finding] = findings(workload)
    assert finding.rule == "does-not-fit" and says in str(finding)


def test_a_node_takes_only_so_many_volumes():
    def with_volumes(count):
        template = {"ephemeral": {"volumeClaimTemplate": {"spec": claim("", f"foxhunt-bssd-{HERE}")["spec"]}}}
        return pod(volumes=[{"name": f"v{n}", **template} for n in range(count)])

    assert (rules_broken(with_volumes(15)), rules_broken(with_volumes(16))) == ([], ["does-not-fit"])


def test_a_daemon_must_fit_every_pool_that_it_selects_and_leaves_less_for_others():
    assert rules_broken(controller("DaemonSet", pod_spec(requesting(cpu="4")))) == ["does-not-fit"]
    large = pod(requesting(cpu="3"), **on("small"))
    assert rules_broken(large, controller("DaemonSet", pod_spec(requesting(cpu="1")))) == ["does-not-fit"]


@pytest.mark.parametrize(("avoided", "expected"), [("it", ["too-many-pods"]), ("database", [])])
def test_anti_affinity_limits_replicas_only_when_it_is_against_themselves(avoided, expected):
    spec = pod_spec(**on("small"), **node_rule("podAntiAffinity", app=avoided))
    assert rules_broken(controller("Deployment", spec, replicas=3)) == expected


def test_a_job_s_pods_may_wait_their_turn():
    assert findings(controller("Job", pod_spec(container(gpus=1), **on("gpu")), parallelism=50)) == []


def test_a_pod_with_no_selector_follows_its_volume():
    assert findings(pod(claim="data"), **FAR_POOL) == []


def test_several_volumes_in_the_wrong_zone_are_one_finding():
    volumes = [claim_volume("data", "a"), claim_volume("cache", "b")]
    [finding] = findings(pod(volumes=volumes, **on("far", ELSEWHERE)), **FAR_POOL)
    assert f"far in {ELSEWHERE}, but the volume of data and cache is in {HERE}" in finding.message


@pytest.mark.parametrize(
    ("settings", "declared"),
    [
        ({"external": {"claims": [{"name": "mine", "zone": ELSEWHERE}]}}, []),
        ({"external": {"storageClasses": [{"name": "theirs", "zone": ELSEWHERE}]}}, [claim("mine", "theirs")]),
        ({"volumes": {"mine": {"size": "1Gi", "zone": ELSEWHERE}}}, []),
        ({"volumes": {"mine": {"size": "1Gi", "zone": ELSEWHERE, "storageClass": "scw-bssd"}}}, []),
        (
            {
                "volumes": {
                    "mine": {
                        "size": "1Gi",
                        "disk": f"{ELSEWHERE}/{'0' * 8}-0000-0000-0000-{'0' * 12}",
                        "zone": ELSEWHERE,
                    }
                }
            },
            [],
        ),
    ],
)
def test_a_volume_s_zone_is_known_wherever_it_is_stated(settings, declared):
    assert rules_broken(pod(claim="mine", **on("small")), *declared, **settings) == ["volume-zone"]


def test_a_zoneless_volume_cannot_serve_two_zones():
    users = [pod(name="a", claim="mine", **on("small")), pod(name="b", claim="mine", **on("far", ELSEWHERE))]
    assert rules_broken(claim("mine", "scw-bssd"), *users, **FAR_POOL) == ["volume-zone", "zoneless-claim"]


def test_a_live_node_without_the_csi_label_cannot_attach_the_volume():
    live = {"metadata": {"name": "n", "labels": {ZONE_LABEL: HERE}}, "status": {"allocatable": {"cpu": "2"}}}
    demand = Demand.of(pod_spec(requesting(cpu="2")), {"data": in_zone(HERE)})
    assert [(each.kind, each.subject) for each in obstacles(demand, Node.live(live))] == [("volume", "data")]
    live["metadata"]["labels"][CSI_ZONE_LABEL] = HERE
    assert list(obstacles(demand, Node.live(live))) == []


def test_a_class_that_allows_two_zones_pins_nothing():
    def on_class(*zones):
        allowed = [{"matchLabelExpressions": [{"key": CSI_ZONE_LABEL, "values": list(zones)}]}]
        wide = kube(
            "StorageClass", "wide", "storage.k8s.io/v1", provisioner=BLOCK_PROVISIONER, allowedTopologies=allowed
        )
        return wide, claim("mine", "wide")

    [finding] = findings(*on_class(HERE, ELSEWHERE))
    assert finding.rule == "zoneless-claim" and "allows several zones" in finding.message
    assert findings(*on_class(HERE)) == []


def test_the_class_offered_for_a_new_claim_is_one_that_keeps_its_disk():
    [finding] = findings(claim("mine", "scw-bssd"), backup={"enabled": True, "pool": "small"})
    assert f"use foxhunt-bssd-{HERE}. " in finding.fix


def test_only_a_block_disk_needs_a_node_affinity():
    def bound_to(**source):
        spec = {"capacity": {"storage": "1Gi"}, "accessModes": ["ReadWriteOnce"], **source}
        return kube("PersistentVolume", "disk", spec=spec), claim("mine", "", volumeName="disk")

    [finding] = findings(*bound_to(csi={"driver": "csi.scaleway.com", "volumeHandle": "disk"}))
    assert (finding.rule, finding.object) == ("zoneless-claim", "PersistentVolume/disk")
    assert findings(*bound_to(nfs={"server": "files", "path": "/"})) == []


def test_services_never_give_their_room_back():
    def serving(name, replicas, **fields):
        return controller("Deployment", pod_spec(container(gpus=1), **on("gpu"), **fields), name, replicas=replicas)

    [finding] = findings(serving("a", 1), serving("b", 2))
    assert (finding.rule, finding.object) == ("too-many-pods", "Deployment/b") and "(Deployment/a)" in finding.message
    assert findings(serving("a", 1), serving("b", 1)) == []
    placeholder = serving("placeholder", 2, priorityClassName="lowest")
    assert (
        findings(serving("a", 1), placeholder, kube("PriorityClass", "lowest", "scheduling.k8s.io/v1", value=-10)) == []
    )


def test_a_daemon_may_ask_for_none_of_a_resource_that_no_node_has():
    assert findings(controller("DaemonSet", pod_spec(requesting(**{"hugepages-2Mi": 0})))) == []


def test_a_daemon_must_reach_its_volume_from_every_pool_that_it_selects():
    assert "volume-zone" in rules_broken(controller("DaemonSet", pod_spec(claim="data")), **FAR_POOL)


def test_the_pods_of_an_unknown_kind_do_not_pass_in_silence():
    roles = {"pytorchReplicaSpecs": {"Worker": {"template": {"spec": LOST}}}}
    [finding] = findings(kube("PyTorchJob", api_version="kubeflow.org/v1", spec=roles))
    assert finding.rule == "unchecked-workload" and "PyTorchJob" in finding.message


def test_the_setting_that_moved_a_pool_or_a_volume_is_named():
    [moved_pool] = findings(pod(claim="data", **on("far", ELSEWHERE)), **FAR_POOL)
    [moved_volume] = findings(pod(claim="data", **on("small")), volumes={"data": {"size": "1Gi", "zone": ELSEWHERE}})
    assert "the zone of far is set at Pulumi.test.yaml" in moved_pool.fix and "of data" not in moved_pool.fix
    assert "the zone of data is set at Pulumi.test.yaml" in moved_volume.fix


def test_a_daemon_is_not_counted_against_itself_and_is_named_when_it_takes_the_room():
    daemon = controller("DaemonSet", pod_spec(requesting(cpu="2")))
    assert findings(daemon) == []
    [finding] = findings(daemon, pod(requesting(cpu="2"), **on("small")))
    assert "can allocate 1.46 CPU beside the DaemonSets" in finding.message


def test_a_daemon_for_nodes_that_only_a_live_label_tells_apart_takes_no_room():
    daemon = controller("DaemonSet", pod_spec(requesting(cpu="4"), nodeSelector={"nvidia.com/gpu.present": "true"}))
    assert rules_broken(daemon, pod(requesting(cpu="14"), **on("single"))) == ["runtime-value"]


def test_all_that_is_lacking_is_said_in_one_sentence():
    [finding] = findings(pod(requesting(cpu="4", memory="16Gi"), **on("small")))
    assert "the pod needs 4 CPU and 16Gi of memory," in finding.message
