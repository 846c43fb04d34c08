"""Who may have a ReadWriteOnce claim at the same time."""

import pytest

from tests.support.workloads import (
    ELSEWHERE,
    FILE_STORAGE,
    HERE,
    as_yaml,
    claim,
    container,
    controller,
    findings,
    kube,
    mpi_job,
    mutex,
    node_rule,
    on,
    parameters,
    pod_spec,
    rules_broken,
    shared_files,
    step,
    steps,
    stored,
    task,
    workflow,
)

CONFLICT, MAYBE = ["claim-conflict"], ["shared-claim"]
ON_SMALL, ON_SINGLE = task("a", claim="data", **on("small")), task("b", claim="data", **on("single"))
TRAIN = task(main=container(gpus=1), claim="data", **on("gpu"))
ZONAL = f"foxhunt-bssd-{HERE}"
SIX = {"withSequence": {"count": "6"}}


def joining(**labels):
    """A template's pods join each other only if they have the labels that they look for."""
    return node_rule("podAffinity", **labels) | {"metadata": {"labels": labels}}


def semaphore(size):
    lock = {"synchronization": {"semaphores": [{"configMapKeyRef": {"name": "sizes", "key": "runs"}}]}}
    return lock, kube("ConfigMap", "sizes", data={"runs": str(size)})


def dag(*tasks, **fields):
    return {"name": "main", "dag": {"tasks": list(tasks)}, **fields}


@pytest.mark.parametrize(
    ("main", "expected"),
    [
        (dag(step("a"), step("b")), CONFLICT),
        (dag(step("b", dependencies=["a"]), step("a")), []),
        (dag(step("a"), step("idle", depends="a"), step("b", depends="idle.Succeeded || idle.Failed")), []),
        (dag(step("a"), step("idle"), step("b", depends="idle")), CONFLICT),
        (dag(step("a"), step("b"), parallelism=1), []),
        (dag(step("idle"), step("a", depends="idle"), step("b", depends="idle.Failed")), MAYBE),
        (steps([step("a", when="{{workflow.name}} == A"), step("b", when="{{workflow.name}} != A")]), MAYBE),
        (steps([step("a", when="1 == 2"), step("b")]), []),
        (steps([step("both"), step("a")]), CONFLICT),
        (steps(step("server"), step("b")), CONFLICT),
        (steps(step("a", onExit="b")), []),
        (dag(step("a", depends="b"), step("b", depends="a")), ["invalid-field"]),
    ],
)
def test_steps_on_different_pools(main, expected):
    others = [task("idle"), steps(step("a"), step("b"), name="both"), ON_SMALL | {"name": "server", "daemon": True}]
    assert rules_broken(workflow(main, ON_SMALL, ON_SINGLE, *others)) == expected


def test_a_mutex_on_the_steps_makes_them_take_turns_and_one_on_the_workflow_does_not():
    main = steps([step("a"), step("b")])
    assert rules_broken(workflow(main, ON_SMALL | mutex("m"), ON_SINGLE | mutex("m"))) == []
    assert rules_broken(workflow(main, ON_SMALL | mutex("m"), ON_SINGLE | mutex("n"))) == CONFLICT
    assert rules_broken(workflow(main, ON_SMALL, ON_SINGLE, **mutex("m"))) == CONFLICT


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([workflow(steps(step(**SIX)), TRAIN)], CONFLICT),
        ([workflow(steps(step(**SIX), parallelism=1), TRAIN)], []),
        ([workflow(steps(step(**SIX)), TRAIN, parallelism=1)], []),
        ([workflow(steps(step(**SIX)), TRAIN, parallelism=2)], CONFLICT),
        ([workflow(steps(step("inner", **SIX), parallelism=1), steps(step(**SIX), name="inner"), TRAIN)], CONFLICT),
        ([workflow(steps(step(**SIX)), TRAIN | semaphore(1)[0]), semaphore(1)[1]], []),
        ([workflow(steps(step(**SIX)), TRAIN | semaphore(2)[0]), semaphore(2)[1]], CONFLICT),
        ([workflow(steps(step("list"), step(withParam="{{steps.list.outputs.result}}")), TRAIN, task("list"))], MAYBE),
        ([workflow(steps(step(**SIX)), TRAIN | joining(run="{{workflow.name}}"))], []),
        ([workflow(steps(step("a", **SIX)), ON_SMALL)], MAYBE),
        ([workflow(steps(step("b", **SIX)), ON_SINGLE)], []),
    ],
)
def test_a_fan_out_must_stay_on_one_node(documents, expected):
    assert rules_broken(*documents) == expected


def test_a_loop_that_gives_each_pod_its_own_claim_is_safe():
    own = task(main=container(gpus=1), claim="{{inputs.parameters.c}}", inputs=parameters({"c": None}), **on("gpu"))

    def over(*claims):
        return workflow(steps(step(arguments={"c": "{{item}}"}, withItems=list(claims))), own)

    assert (rules_broken(over("data", "cache")), rules_broken(over("data", "data"))) == ([], CONFLICT)


def test_a_run_s_own_claim_is_shared_by_its_steps_and_by_no_other_run():
    mounting = TRAIN | {"volumes": []}
    per_run = [{"metadata": {"name": "volume"}, "spec": claim("", ZONAL)["spec"]}]
    assert rules_broken(stored(mounting, volumeClaimTemplates=per_run)) == []
    assert rules_broken(stored(steps(step(**SIX)), mounting, volumeClaimTemplates=per_run)) == CONFLICT


def test_replicas():
    training = pod_spec(container(gpus=1), claim="data", **on("gpu"))
    assert rules_broken(controller("Deployment", training, replicas=2)) == CONFLICT
    assert rules_broken(controller("Job", training, parallelism=2)) == CONFLICT
    assert rules_broken(controller("Job", training, parallelism=2, completions=1)) == []
    assert rules_broken(mpi_job(2, training)) == CONFLICT
    assert rules_broken(controller("DaemonSet", pod_spec(claim="data", **on("small")))) == CONFLICT


def test_replicas_cannot_share_a_claim_for_one_pod_even_on_one_node():
    service = controller(
        "Deployment", pod_spec(claim="data", **on("single")), replicas=2, strategy={"type": "Recreate"}
    )
    assert rules_broken(service) == []
    assert rules_broken(service, volumes={"data": {"size": "1Gi", "accessMode": "ReadWriteOncePod"}}) == CONFLICT


def test_each_pod_of_a_stateful_set_has_its_own_claim():
    spec = pod_spec(container(gpus=1, volumeMounts=[{"name": "own", "mountPath": "/d"}]), **on("gpu"))

    def on_class(name):
        return controller("StatefulSet", spec, replicas=2, volumeClaimTemplates=[claim("own", name)])

    assert rules_broken(on_class(ZONAL)) == []
    assert rules_broken(on_class("scw-bssd")) == ["zoneless-claim"]


def test_file_storage_is_shared_freely_and_a_block_volume_cannot_pretend_to_be():
    replicas = controller("Deployment", pod_spec(container(gpus=1), claim="files", **on("gpu")), replicas=2)
    assert rules_broken(replicas, shared_files("files"), **FILE_STORAGE) == []
    assert rules_broken(replicas, claim("files", "scw-bssd", "ReadWriteMany")) == ["invalid-field"]


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([workflow(ON_SMALL, name="one"), workflow(ON_SINGLE)], MAYBE),
        ([workflow(ON_SMALL, name="one", **mutex("m")), workflow(ON_SINGLE | mutex("m"))], []),
        ([workflow(ON_SMALL, name="one", **mutex("m")), workflow(ON_SINGLE)], MAYBE),
        ([stored(ON_SINGLE, name="one"), stored(ON_SINGLE)], []),
        ([stored(ON_SMALL, **mutex("{{workflow.name}}"))], MAYBE),
        ([stored(ON_SMALL | joining(run="{{workflow.name}}"))], MAYBE),
        ([stored(ON_SMALL | joining(uses="data"))], []),
        ([workflow(ON_SMALL, name=name) for name in "abcde"], MAYBE),
        ([controller("Deployment", pod_spec(claim="data", **on("small"))), workflow(ON_SINGLE)], CONFLICT),
        ([controller("Deployment", pod_spec(claim="data", **on("small"))), workflow(ON_SMALL)], MAYBE),
    ],
)
def test_separate_workloads(documents, expected):
    assert rules_broken(*documents) == expected


def test_the_workload_without_the_lock_is_told_which_one_to_take():
    documents = stored(ON_SMALL, name="careful", **mutex("claim-data")), workflow(ON_SINGLE)
    [finding] = findings(*documents)
    assert finding.location.line > len(as_yaml(documents[0]).splitlines())
    assert "the mutex claim-data" in finding.fix


class TestClaimsOfAStatefulSet:
    DATABASE = controller(
        "StatefulSet", pod_spec(**on("single")), "db", replicas=2, volumeClaimTemplates=[claim("own", ZONAL)]
    )

    @pytest.mark.parametrize(
        ("name", "pool", "expected"),
        [("own-db-1", "single", []), ("own-db-1", "small", CONFLICT), ("own-db-2", "single", ["undeclared-reference"])],
    )
    def test_a_backup_may_mount_one_on_the_same_node(self, name, pool, expected):
        assert rules_broken(self.DATABASE, controller("Job", pod_spec(claim=name, **on(pool)))) == expected

    def test_one_that_exists_already_keeps_its_zone(self):
        external = {"claims": [{"name": "own-db-0", "zone": ELSEWHERE}]}
        assert rules_broken(self.DATABASE, external=external) == ["volume-zone"]


@pytest.mark.parametrize(
    ("pool", "strategy", "expected"),
    [
        ("small", {}, MAYBE),
        ("small", {"rollingUpdate": {"maxUnavailable": "50%"}}, MAYBE),
        ("small", {"rollingUpdate": {"maxUnavailable": 1}}, []),
        ("small", {"rollingUpdate": {"maxUnavailable": "100%"}}, []),
        ("small", {"type": "Recreate"}, []),
        ("single", {}, []),
    ],
)
def test_a_rolling_update_wants_the_claim_twice(pool, strategy, expected):
    assert rules_broken(controller("Deployment", pod_spec(claim="data", **on(pool)), strategy=strategy)) == expected
