"""Admission, beyond one case a rule. test_admission_agreement.py compares with the real API server."""

import json

import pytest

from foxcore.placement.pool import GPU, POOL_LABEL
from foxcore.rules.check import check_submission
from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from foxctl.sandbox.externals import stand_ins
from tests.support.network import policy
from tests.support.workloads import (
    GPU_TOLERATION,
    HERE,
    POOLS,
    REQUIRED,
    as_yaml,
    claim,
    container,
    controller,
    findings,
    kube,
    on,
    pod,
    pod_spec,
    requesting,
    rules_broken,
    runner,
    small_platform,
    step,
    steps,
    task,
    workflow,
)
from tests.unit.rules.admission_cases import (
    flavor,
    in_apps,
    limit_range,
    limited,
    namespace,
    priority_class,
    queue,
    queued,
    quota,
    runtime_class,
    within,
)

CLASS = f"foxhunt-bssd-{HERE}"
BASELINE = namespace("baseline", "foxhunt")
PRIVILEGED = container(securityContext={"privileged": True})
NOT_OF_A_TEAM = {"key": "team", "operator": "DoesNotExist"}
NOT_ROOT = {"runAsNonRoot": True, "runAsUser": 1000}
SPOT = {"key": "spot", "effect": "NoSchedule"}
ON_NO_POOL = {"nodeSelector": {"tier": "4"}}
ON_TIER_3 = {"nodeSelector": {"tier": "3"}, "tolerations": [{"operator": "Exists"}]}
ONE_CPU = {"cpu": "1"}
BURSTING = container(resources={"requests": {"cpu": "1"}, "limits": {"cpu": "3"}})


def serving(replicas, main=None, kind="Deployment", **fields):
    spec = pod_spec(main or container())
    return controller(kind, spec, replicas=replicas, selector={"matchLabels": {"app": "it"}}, **fields)


def in_pool(name):
    term = {"matchExpressions": [{"key": POOL_LABEL, "operator": "In", "values": [name]}]}
    return {"affinity": {"nodeAffinity": {REQUIRED: {"nodeSelectorTerms": [term]}}}}


def exposed(kind):
    return kube("Service", spec={"type": kind, "ports": [{"port": 80}]})


def queued_job(**fields):
    job = controller("Job", pod_spec(container(gpus=1), restartPolicy="Never"), **fields)
    return job | {"metadata": queued()["metadata"]}


def with_claims(replicas):
    template = {"metadata": {"name": "data"}, "spec": claim("data", CLASS)["spec"]}
    return serving(replicas, kind="StatefulSet", serviceName="it", volumeClaimTemplates=[template])


@pytest.mark.parametrize(
    ("document", "missing"),
    [
        (within(kube("ConfigMap")), "Namespace/apps"),
        (runner("namespace = 'apps'"), "Namespace/apps"),
        (workflow(task(), podPriorityClassName="high"), "PriorityClass/high"),
        (runner(priorityClassName="high"), "PriorityClass/high"),
        (runner("runtime_class_name = 'boxed'"), "RuntimeClass/boxed"),
        (workflow(task(podSpecPatch=json.dumps({"runtimeClassName": "boxed"}))), "RuntimeClass/boxed"),
    ],
)
def test_a_namespace_or_a_class_must_be_declared_or_external(document, missing):
    assert [(each.rule, each.object) for each in findings(document)] == [("undeclared-reference", missing)]
    external = {"namespaces": ["apps"], "priorityClasses": ["high"], "runtimeClasses": ["boxed"]}
    assert findings(document, external=external) == []


def test_what_kapsule_ships_needs_no_entry():
    shipped = pod(priorityClassName="system-node-critical", runtimeClassName="nvidia")
    assert findings(within(shipped, "kube-system")) == []


def test_the_sandbox_gets_a_stand_in_for_each_that_the_stack_does_not_declare():
    external = {"namespaces": ["apps"], "configMaps": ["other/a"], "priorityClasses": ["high", "own"]}
    platform = small_platform(priority_class("own"), pod(runtimeClassName="nvidia"), external=external)
    made = {(each["kind"], each["metadata"]["name"]) for each in stand_ins(platform) if each["kind"] != "Secret"}
    namespaces = {("Namespace", "apps"), ("Namespace", "other")}
    assert made == {*namespaces, ("ConfigMap", "a"), ("PriorityClass", "high"), ("RuntimeClass", "nvidia")}


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        # What admission adds decides where the pod can go.
        ([runtime_class("a", scheduling=ON_NO_POOL), pod(runtimeClassName="a")], ["no-matching-pool"]),
        ([runtime_class("a", overhead={"podFixed": {"cpu": "99"}}), pod(runtimeClassName="a")], ["does-not-fit"]),
        ([in_apps(limit_range(defaultRequest={"cpu": "99"}), pod())], ["does-not-fit"]),
        ([in_apps(limit_range(defaultRequest={"cpu": "99"}), pod(limited(cpu="1")))], []),
        ([in_apps(limit_range(default={"memory": "512m"}), pod())], ["tiny-limit"]),
        ([in_apps(limit_range(default={"cpu": "1"}), pod(requesting(cpu="2")))], ["limit-range"]),
        (
            [in_apps(limit_range(default={"cpu": "1"}), limit_range(name="b", default={"cpu": "2"}), pod())],
            ["unproved-admission"],
        ),
        ([in_apps(limit_range("PersistentVolumeClaim", min={"storage": "2Gi"}), claim("a", CLASS))], ["limit-range"]),
        ([in_apps(limit_range("PersistentVolumeClaim", max={"storage": "1Gi"}), claim("a", CLASS))], []),
        ([in_apps(limit_range("PersistentVolumeClaim", min={"storage": "2Gi"}), with_claims(1))], ["limit-range"]),
        ([in_apps(limit_range("Pod", min={"cpu": "2"}), pod(requesting(cpu="1")))], ["limit-range"]),
        ([in_apps(limit_range("Pod", min={"cpu": "1m"}), pod())], ["limit-range"]),
        ([in_apps(limit_range("Pod", max={"cpu": "1"}), pod(requesting(cpu="1")))], ["limit-range"]),
        ([in_apps(limit_range("Pod", max={"cpu": "1"}), pod(limited(cpu="1")))], []),
        ([in_apps(limit_range(maxLimitRequestRatio={"cpu": "2"}), pod(BURSTING))], ["limit-range"]),
        ([in_apps(limit_range(maxLimitRequestRatio={"cpu": "3"}), pod(BURSTING))], []),
        ([priority_class("a"), pod(priorityClassName="a", priority=11)], ["class-conflict"]),
        ([priority_class("a"), pod(priorityClassName="a", priority=10), pod(name="b", priority=0)], []),
        ([runtime_class("a", scheduling=ON_NO_POOL), pod(runtimeClassName="a", **ON_TIER_3)], ["class-conflict"]),
        ([priority_class(name, globalDefault=True) for name in "ab"], ["class-conflict"]),
        ([pod(overhead=ONE_CPU)], ["class-conflict"]),
        ([runtime_class("a"), pod(runtimeClassName="a", overhead=ONE_CPU)], ["class-conflict"]),
        ([runtime_class("a", overhead={"podFixed": ONE_CPU}), pod(runtimeClassName="a", overhead=ONE_CPU)], []),
        # Quotas: services add up, and jobs take turns beside them.
        ([in_apps(quota({"pods": "2"}), serving(3))], ["resource-quota"]),
        ([in_apps(quota({"pods": "2"}), serving(2), pod())], ["resource-quota"]),
        ([in_apps(quota({"pods": "2"}), serving(1), pod(name="a"), pod(name="b"))], []),
        ([in_apps(quota({"pods": "0"}), serving(0))], []),
        ([in_apps(quota({"requests.storage": "2Gi"}), with_claims(3))], ["resource-quota"]),
        ([in_apps(quota({"requests.storage": "2Gi"}), with_claims(2))], []),
        ([in_apps(quota({"count/deployments.apps": "0"}), serving(1))], ["resource-quota"]),
        ([in_apps(quota({f"requests.{GPU}": "0"}), pod(container(gpus=1), **on("gpu")))], ["resource-quota"]),
        ([in_apps(quota({"limits.cpu": "1"}), pod(limited(cpu="2")))], ["resource-quota"]),
        ([in_apps(quota({"limits.cpu": "1"}), pod(limited(cpu="1")))], []),
        ([in_apps(quota({"count/networkpolicies.networking.k8s.io": "0"}), policy({}))], ["resource-quota"]),
        ([in_apps(quota({"limits.cpu": "1"}), pod(requesting(cpu="1")))], ["resource-quota"]),
        ([in_apps(quota({"services.loadbalancers": "0"}), exposed("LoadBalancer"))], ["resource-quota"]),
        ([in_apps(quota({"services.loadbalancers": "0"}), exposed("NodePort"))], []),
        ([in_apps(quota({"services.nodeports": "0"}), exposed("NodePort"))], ["resource-quota"]),
        # Pod Security, on each sort of pod.
        ([BASELINE, workflow(task(main=PRIVILEGED))], ["pod-security"]),
        ([BASELINE, workflow(task(), hostNetwork=True)], ["pod-security"]),
        ([BASELINE, runner("privileged = true")], ["pod-security"]),
        ([BASELINE, runner("volumes = { host_path = [{ name = 'docker', mount_path = '/a' }] }")], ["pod-security"]),
        ([BASELINE, runner("cap_add = ['CHOWN']"), workflow(task())], []),
        ([namespace("privileged", warn="restricted"), within(pod(PRIVILEGED))], []),
        ([namespace("restrictd")], ["pod-security"]),
        ([namespace("baseline", audti="baseline")], ["pod-security"]),
        ([namespace("baseline", enforce_version="1.33")], ["pod-security"]),
        ([pod(container(securityContext={"runAsUser": 0}), securityContext=NOT_ROOT)], ["security-conflict"]),
        ([workflow(task(), securityContext={"runAsNonRoot": True})], ["root-image"]),
        ([workflow(task(), securityContext=NOT_ROOT)], []),
        # Kueue.
        ([queue(flavor("a", "gone")), queued()], ["no-matching-pool"]),
        ([queue(flavor("a", tolerations=[])), queued()], ["untolerated-taint"]),
        ([queue(flavor("a"), flavor("b", "gone")), queued()], ["unproved-admission"]),
        ([queue(flavor("a", "gone"), flavor("b")), queued(nodeSelector={POOL_LABEL: "gpu"})], []),
        ([queue(flavor("a", "small")), queued(**on("gpu"))], ["never-admitted"]),
        ([queue(flavor("a"), namespaceSelector={"matchLabels": {"team": "a"}}), queued()], ["never-admitted"]),
        ([queue(flavor("a"), namespaceSelector={"matchExpressions": [NOT_OF_A_TEAM]}), queued()], []),
        ([queue(flavor("a", "small")), queued(**in_pool("gpu"), tolerations=[GPU_TOLERATION])], ["never-admitted"]),
        ([queue(flavor("a")), queued(**in_pool("gpu"))], []),
        ([queue(flavor("a", nodeTaints=[SPOT])), queued(**on("gpu"))], ["never-admitted"]),
        ([queue(flavor("a", nodeTaints=[SPOT])), queued(tolerations=[{"key": "spot", "operator": "Exists"}])], []),
        ([queue(flavor("a", nodeTaints=[SPOT | {"effect": "PreferNoSchedule"}])), queued()], []),
        ([queue(flavor("a"), stopPolicy="Hold"), queued()], ["unproved-admission"]),
        ([queue(flavor("a")), queued_job(parallelism=3)], ["never-admitted"]),
        ([queue(flavor("a")), queued_job(parallelism=3, completions=2)], []),
        ([queue(flavor("a"), gpus=0, cohortName="all"), queued()], []),
        ([queue(flavor("a")), queued(limited(cpu="1", **{GPU: 1}))], ["unproved-admission"]),
    ],
)
def test_what_a_policy_leads_to(documents, expected):
    assert rules_broken(*documents) == expected


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ({"scopeName": "Terminating"}, {"activeDeadlineSeconds": 60}, {}),
        ({"scopeName": "NotTerminating"}, {}, {"activeDeadlineSeconds": 60}),
        ({"scopeName": "BestEffort"}, {}, {"containers": [requesting(cpu="1")]}),
        ({"scopeName": "NotBestEffort"}, {"containers": [requesting(cpu="1")]}, {}),
        ({"scopeName": "PriorityClass"}, {"priorityClassName": "a"}, {}),
        ({"scopeName": "PriorityClass", "operator": "In", "values": ["a", "b"]}, {"priorityClassName": "a"}, {}),
        ({"scopeName": "PriorityClass", "operator": "NotIn", "values": ["a"]}, {}, {"priorityClassName": "a"}),
    ],
)
def test_a_quota_counts_only_the_pods_in_its_scope(scope, inside, outside):
    closed = quota({"pods": "0"}, scopeSelector={"matchExpressions": [{"operator": "Exists"} | scope]})
    found = [rules_broken(priority_class("a"), in_apps(closed, pod(**fields))) for fields in (inside, outside)]
    assert found == [["resource-quota"], []]


def test_a_daemon_counts_against_a_quota_once_for_each_node_that_is_always_there():
    pools = POOLS | {"small": POOLS["small"] | {"min": 2}}
    daemon = controller("DaemonSet", pod_spec(**on("small")))
    found = [rules_broken(in_apps(quota({"pods": most}), daemon), pools=pools) for most in "12"]
    assert found == [["resource-quota"], []]


def test_what_a_chart_s_defaults_may_set_is_a_warning():
    found = findings(namespace("restricted", "foxhunt"))
    assert found and {each.rule for each in found} == {"unproved-admission"}


def test_the_stack_s_own_pods_share_one_finding_at_the_policy():
    limits = limit_range(max={"memory": "256Mi"})
    [finding] = findings(limits)
    assert "Argo's controller and Argo's server" in finding.message and finding.object == "LimitRange/limits"
    assert "memory: 256Mi" in as_yaml(limits).splitlines()[finding.location.line - 1]


def test_a_finding_at_a_flavor_counts_against_the_jobs_that_get_it():
    proof = Verdict.of(Survey(small_platform(queue(flavor("a", "gone")), queued()))).proof
    assert (proof.doubts, proof.other_doubts) == ({"Pod/it": ["no-matching-pool"]}, [])


def test_a_submitted_workflow_meets_the_stack_s_policies():
    found = check_submission(small_platform(BASELINE), workflow(task(main=PRIVILEGED)))
    assert [each.rule for each in found] == ["pod-security"]


def test_a_label_alone_does_not_unroll_a_loop():
    labelled = task(
        metadata={"labels": {"seed": "{{inputs.parameters.seed}}"}}, inputs={"parameters": [{"name": "seed"}]}
    )
    looping = steps(step(arguments={"seed": "{{item}}"}, withItems=[1, 2, 3]))
    pods = Survey(small_platform(workflow(looping, labelled))).workloads[0].pods
    assert [each.labels["seed"].is_open for each in pods] == [True]
