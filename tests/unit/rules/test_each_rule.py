"""Each rule has a case that breaks it and nothing else, and a twin that differs only in the cause."""

import pytest

from foxcore.placement.pool import POOL_LABEL
from foxcore.rules.check import check
from foxcore.rules.finding import BY_NAME
from tests.support.stacks import prod_platform
from tests.support.workloads import (
    ELSEWHERE,
    FAR_POOL,
    FILE_STORAGE,
    HERE,
    POOLS,
    as_yaml,
    claim,
    container,
    controller,
    findings,
    granting,
    kube,
    mpi_job,
    mutex,
    node_rule,
    on,
    pod,
    pod_spec,
    requesting,
    runner,
    shared_files,
    step,
    steps,
    stored,
    task,
    workflow,
)
from tests.unit.rules import accept_cases, admission_cases, reach_cases


def secret_user(key):
    return pod(container(env=[{"name": "A", "valueFrom": {"secretKeyRef": {"name": "keys", "key": key}}}]))


def shell(script, env=()):
    main = container(command=["bash", "-euo", "pipefail", "-c"], args=[script], env=list(env))
    return workflow(task(main=main), arguments={"ref": "main"})


def echoing(text):
    return workflow(task(main=container(args=[text])), arguments={"ref": "main"})


def serving(replicas):
    return controller("Deployment", pod_spec(container(gpus=1), **on("gpu")), replicas=replicas)


def nested(depth):
    chain = [steps(step(f"t{n + 1}"), name=f"t{n}") for n in range(depth)]
    return workflow(*chain, task(f"t{depth}"))


TWO_POOLS = [task("a", claim="data", **on("small")), task("b", claim="data", **on("single"))]
KEYS = {"external": {"secrets": [{"name": "keys", "keys": ["user"]}]}}
WAIVER = {"waivers": [{"rule": "unpinned-image", "object": "Pod/it", "reason": "Built nightly."}]}

# The rule, what breaks it, what does not, and the settings of both.
CASES = {
    **accept_cases.CASES,
    **admission_cases.CASES,
    **reach_cases.CASES,
    "no-matching-pool": (pod(**on("smal")), pod(**on("small")), {}),
    "untolerated-taint": (pod(**on("tainted")), pod(**on("tainted"), tolerations=[{"key": "team", "value": "ci"}]), {}),
    "does-not-fit": (pod(requesting(cpu="4"), **on("small")), pod(requesting(cpu="3"), **on("small")), {}),
    "too-many-pods": (*(mpi_job(count, pod_spec(container(gpus=1), **on("gpu"))) for count in (3, 2)), {}),
    "pod-constraint": (*(controller("Job", pod_spec(**node_rule("podAffinity", app=app))) for app in ("db", "it")), {}),
    "unproved-start": (pod(schedulingGates=[{"name": "example.org/wait"}]), pod(), {}),
    "unchecked-kind": (
        *(kube("Note", api_version=f"{group}/v1") for group in ("example.org", "example.com")),
        {"external": {"apiGroups": ["example.com"]}},
    ),
    "unproved-placement": (pod(schedulerName="volcano"), pod(schedulerName="default-scheduler"), {}),
    "unbound-claim": (claim("mine", ""), claim("mine", f"foxhunt-bssd-{HERE}"), {}),
    "unproved-claim": (claim("mine", None, "ReadWriteMany"), shared_files("mine"), FILE_STORAGE),
    "volume-zone": (pod(claim="data", **on("far", ELSEWHERE)), pod(claim="data", **on("small")), FAR_POOL),
    "claim-conflict": (
        workflow(steps([step("a"), step("b")]), *TWO_POOLS),
        workflow(steps(step("a"), step("b")), *TWO_POOLS),
        {},
    ),
    "undeclared-reference": (pod(claim="date"), pod(claim="data"), {}),
    "missing-key": (secret_user("usr"), secret_user("user"), KEYS),
    "withdrawn-image": (pod(container(image="minio/mc:RELEASE.2025")), pod(container(image="me/minio/mc:1")), {}),
    "removed-field": (workflow(task(), synchronization={"mutex": {"name": "m"}}), workflow(task(), **mutex("m")), {}),
    "invalid-field": (pod(requesting(memory="2GB")), pod(requesting(memory="2G")), {}),
    "missing-zone": (pod(nodeSelector={POOL_LABEL: "small"}), pod(**on("small")), {}),
    "zoneless-claim": (claim("mine", "scw-bssd"), claim("mine", f"foxhunt-bssd-{HERE}"), {}),
    "shared-claim": (stored(task(claim="data")), stored(task(claim="data"), **mutex("data")), {}),
    "idle-gpu": (pod(**on("gpu")), pod(container(gpus=1), **on("gpu")), {}),
    "full-pool": (*(as_yaml(serving(count), pod(container(gpus=1), **on("gpu"))) for count in (2, 1)), {}),
    "runner-override": (
        runner("node_selector_overwrite_allowed = '.*'"),
        runner(r"node_selector_overwrite_allowed = '^k8s\.scaleway\.com/pool-name=(small|single)$'"),
        {},
    ),
    "ignored-runner-key": (runner("pol_timeout = 600"), runner("poll_timeout = 600"), {}),
    "pasted-parameter": (
        shell("git fetch {{workflow.parameters.ref}}"),
        shell('git fetch "$REF"', [{"name": "REF", "value": "{{workflow.parameters.ref}}"}]),
        {},
    ),
    "plaintext-secret": (*(kube("Secret", stringData={key: "hunter2"}) for key in ("root-password", "root-user")), {}),
    "unpinned-image": (
        pod(container(image="host:5000/tool")),
        pod(container(image="host:5000/tool@sha256:" + "a" * 64)),
        {},
    ),
    "near-miss": (pod(nodeselector={POOL_LABEL: "gpu"}), pod(hostname="fine"), {}),
    "runtime-value": (
        *(stored(task(**on("{{workflow.parameters.pool}}")), arguments={"pool": value}) for value in (None, "small")),
        {},
    ),
    "unresolved-variable": (*(echoing("{{workflow.parameters." + name + "}}") for name in ("rfe", "ref")), {}),
    "unfilled-variable": (*(echoing("{{=workflow.parameters." + name + "}}") for name in ("rfe", "ref")), {}),
    "missing-parameter": (*(workflow(task(), arguments={"ref": value}) for value in (None, "main")), {}),
    "missing-permission": (workflow(task(), serviceAccountName="default"), workflow(task()), {}),
    "unchecked-permission": (
        *(
            as_yaml(workflow({"name": "a", "resource": {"action": "get", "flags": ["pods"]}}), *more)
            for more in ([], [granting()])
        ),
        {},
    ),
    "needs-caller": (
        *(workflow(task(), arguments={"ref": value}) | {"metadata": {"generateName": "it-"}} for value in (None, "a")),
        {},
    ),
    "unchecked-workload": (nested(60), nested(10), {}),
    "unused-waiver": (pod(), pod(container(image="tool")), WAIVER),
}


@pytest.mark.parametrize("rule", CASES)
def test_the_rule_reports_its_cause_and_only_that(rule):
    failing, passing, settings = CASES[rule]
    [finding] = findings(failing, **settings)
    assert (finding.rule, finding.severity) == (rule, BY_NAME[rule].severity)
    assert finding.message and finding.fix
    assert findings(passing, **settings) == []


def test_the_gpu_quota_counts_every_pool_of_the_type():
    pools = POOLS | {"more": {"nodeType": "L40S-1-48G", "min": 0, "max": 1}}
    [finding] = findings(pools=pools, gpuQuota={"L40S-1-48G": 2})
    assert finding.rule == "gpu-quota" and "can ask for 3 L40S-1-48G nodes" in finding.message
    assert findings(pools=pools, gpuQuota={"L40S-1-48G": 3}) == []


def test_every_rule_has_a_case():
    elsewhere = "gpu-quota key-expiry log-quota pinned-pool shared-name unknown-version unsupported-version"
    elsewhere += " stalled-workflow unusable-mount volume-mode"
    assert {*CASES, *elsewhere.split()} == set(BY_NAME)


@pytest.mark.parametrize("rule", [rule for rule in CASES if rule != "unused-waiver"])
def test_a_finding_s_own_waiver_accepts_it_after_its_lines_move(rule):
    failing, _, settings = CASES[rule]
    [finding] = findings(failing, **settings)
    assert findings("# A new line\n" + as_yaml(failing), waivers=[finding.waiver("Known.")], **settings) == []


def test_the_prod_stack_has_no_finding():
    assert check(prod_platform()) == []
