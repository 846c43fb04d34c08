"""Pods that each have a node, and may not have room together."""

from random import Random

import pytest

from foxcore.placement.landing import Pools
from foxcore.placement.packing import Replicas, Search
from foxcore.placement.peers import HOSTNAME
from foxcore.placement.pool import POOL_LABEL, ZONE_LABEL
from foxcore.placement.room import Room
from foxcore.rules.place import together
from tests.support.workloads import (
    FAR_POOL,
    HERE,
    POOLS,
    claim,
    container,
    controller,
    findings,
    kube,
    node_rule,
    on,
    pod,
    pod_spec,
    requesting,
    rules_broken,
)
from tools.small_stack import REQUIRED, small_platform

ERROR, DOUBT = ["pod-constraint"], ["unproved-placement"]


def service(name="it", replicas=1, main=None, pool="small", kind="Deployment", **fields):
    spec = pod_spec(main or container(), **(on(pool) if pool else {}), **fields)
    return controller(kind, spec, name, **({} if kind == "DaemonSet" else {"replicas": replicas}))


def term(app, key=HOSTNAME, **more):
    return {"topologyKey": key, "labelSelector": {"matchLabels": {"app": app}}, **more}


def affinity(kind, *terms):
    return {"affinity": {kind: {REQUIRED: list(terms)}}}


def spread(key, **more):
    return {"topologySpreadConstraints": [term("it", key, maxSkew=1, whenUnsatisfiable="DoNotSchedule") | more]}


def listening(**port):
    return container(ports=[{"containerPort": 80, "hostPort": 80, **port}])


def sized(nodes):
    return {"pools": POOLS | {"wide": {"nodeType": "PRO2-XS", "min": 0, "max": nodes}}}


def test_anti_affinity_by_zone_needs_a_zone_for_each_replica():
    apart = service(replicas=2, pool=None, **affinity("podAntiAffinity", term("it", ZONE_LABEL)))
    assert (rules_broken(apart), rules_broken(apart, **FAR_POOL)) == (ERROR, [])


def test_anti_affinity_binds_both_sides_and_only_its_own_namespace():
    shy = service("shy", pool="single", **node_rule("podAntiAffinity", app="other"))
    assert rules_broken(shy, service("other", pool="single")) == ERROR
    assert rules_broken(shy, controller("Job", pod_spec(**on("single")), "other")) == ERROR
    away = service("other", pool="single")
    away["metadata"]["namespace"] = "default"
    assert rules_broken(shy, away) == []


@pytest.mark.parametrize(
    ("peer", "asked", "expected"),
    [
        (service("db"), term("db"), []),
        (service("db"), term("bd"), ERROR),
        (service("db", replicas=0), term("db"), ERROR),
        (service("db", pool="single"), term("db"), ERROR),
        (service("db", pool="single"), term("db", ZONE_LABEL), []),
        (service("db"), term("db", "rack"), ERROR),
        (service("db", kind="DaemonSet"), term("db"), []),
        (service("db"), term("it"), []),
        (service("db"), term("dns", namespaces=["kube-system"]), DOUBT),
        (controller("Job", pod_spec(), "db"), term("db"), DOUBT),
    ],
)
def test_affinity_needs_a_peer_that_it_can_join(peer, asked, expected):
    assert rules_broken(peer, service(**affinity("podAffinity", asked))) == expected


@pytest.mark.parametrize(
    ("constraint", "expected"),
    [
        (spread(HOSTNAME), []),
        (spread(ZONE_LABEL), []),
        (spread(ZONE_LABEL, minDomains=3), ERROR),
        (spread("rack"), ERROR),
        (spread("rack", whenUnsatisfiable="ScheduleAnyway"), []),
        # The other pools' nodes count then, if the autoscaler has added any.
        (spread(HOSTNAME, nodeAffinityPolicy="Ignore"), DOUBT),
    ],
)
def test_spread_needs_its_domains(constraint, expected):
    assert rules_broken(service(replicas=3, **constraint)) == expected


@pytest.mark.parametrize(
    ("other", "expected"), [({}, ERROR), ({"protocol": "UDP"}, []), ({"hostIP": "10.0.0.1"}, ERROR)]
)
def test_a_host_port_is_held_by_one_pod_of_a_node(other, expected):
    assert rules_broken(service("a", 2, listening()), service("b", 1, listening(**other))) == expected


def test_a_daemon_that_holds_the_port_is_named():
    for kind in ("Deployment", "DaemonSet"):
        [finding] = findings(service("edge", 1, listening(), kind="DaemonSet"), service("b", 1, listening(), kind=kind))
        assert finding.is_error and "DaemonSet/edge" in finding.message


@pytest.mark.parametrize(
    ("peer", "constraint", "expected"),
    [
        (service("db", kind="DaemonSet"), affinity("podAffinity", term("db")), []),
        (service("db", kind="DaemonSet"), affinity("podAffinity", term("bd")), ERROR),
        (service("db", kind="DaemonSet", pool="single"), affinity("podAffinity", term("db")), DOUBT),
        (service("db"), affinity("podAffinity", term("db")), DOUBT),
        (service("db"), spread(HOSTNAME), DOUBT),
    ],
)
def test_a_daemon_must_meet_its_constraint_on_every_node(peer, constraint, expected):
    assert rules_broken(peer, service(kind="DaemonSet", **constraint)) == expected


def test_a_peer_must_meet_all_the_terms_of_an_affinity():
    def joining(*apps):
        return service(**affinity("podAffinity", *map(term, apps)))

    peers = service("db"), service("cache")
    assert (rules_broken(*peers, joining("db", "db")), rules_broken(*peers, joining("db", "db", "cache"))) == (
        [],
        ERROR,
    )


def test_a_topology_that_only_a_live_node_knows_is_a_warning():
    assert (
        rules_broken(service(replicas=2, **affinity("podAntiAffinity", term("it", "nvidia.com/gpu.product")))) == DOUBT
    )


def test_more_services_than_one_search_takes_are_not_passed_in_silence(monkeypatch):
    monkeypatch.setattr(together, "MOST_GROUPS", 3)
    services = [service(f"s{n}", main=requesting(cpu="1800m"), pool="wide") for n in range(5)]
    assert set(rules_broken(*services, **sized(4))) in ({"too-many-pods"}, {*DOUBT})


@pytest.mark.parametrize("nodes", [2, 30])
def test_services_whose_total_fits_may_not_pack(nodes):
    services = [service(f"s{n:02}", main=requesting(cpu="1800m"), pool="wide") for n in range(nodes + 1)]
    [finding] = findings(*services, **sized(nodes))
    assert (finding.rule, finding.object) == ("too-many-pods", f"Deployment/s{nodes:02}")
    assert findings(*services[1:], **sized(nodes)) == []


def test_what_fits_only_in_a_lucky_order_is_a_warning():
    small, large = service("a", 2, requesting(cpu="1"), "wide"), service("b", 1, requesting(cpu="3"), "wide")
    assert (rules_broken(small, large, **sized(2)), rules_broken(small, large, **sized(3))) == (DOUBT, [])


def test_past_the_limit_the_answer_is_a_warning():
    services = [service(f"s{n}", 3, requesting(cpu=f"{1000 + n}m"), "wide") for n in range(10)]
    [finding] = findings(*services, service("large", 1, requesting(cpu="2"), "wide"), **sized(14))
    assert not finding.is_error and "Pending" in finding.message


@pytest.mark.parametrize(("value", "expected"), [(1000, ["too-many-pods"]), (10, DOUBT), (-10, [])])
def test_only_a_placeholder_gives_way_in_silence(value, expected):
    classes = [kube("PriorityClass", name, "scheduling.k8s.io/v1", value=v) for name, v in (("a", 1000), ("b", value))]
    services = [service(name, 1, requesting(cpu="9"), "single", priorityClassName=name) for name in "ab"]
    assert rules_broken(*classes, *services) == expected


def test_a_disk_that_services_share_is_attached_once():
    claims = [claim(name, f"foxhunt-bssd-{HERE}") for name in "ab"]
    shards = service("shards", 13, pool="single", kind="StatefulSet")
    shards["spec"]["volumeClaimTemplates"] = [claim("data", f"foxhunt-bssd-{HERE}")]
    users = [service(f"user-{number}", pool="single", claim=name) for number, name in enumerate("aba")]
    assert rules_broken(*claims, shards, *users) == []


def test_the_disks_of_a_node_are_counted_over_all_its_pods():
    def shards(name, replicas):
        body = service(name, replicas, pool="single", kind="StatefulSet")
        body["spec"]["volumeClaimTemplates"] = [claim("data", f"foxhunt-bssd-{HERE}")]
        return body

    assert rules_broken(shards("a", 16)) == rules_broken(shards("a", 8), shards("b", 8)) == ["too-many-pods"]
    assert rules_broken(shards("a", 8), shards("b", 7)) == []


@pytest.mark.parametrize("spec", [pod_spec(**on("retired")), pod_spec(claim="gone")])
@pytest.mark.parametrize(
    ("kind", "fields"), [("Deployment", {"replicas": 0}), ("Job", {"parallelism": 0}), ("Job", {"suspend": True})]
)
def test_a_workload_with_no_pods_gets_no_error(spec, kind, fields):
    [finding] = findings(controller(kind, spec, **fields))
    assert not finding.is_error and "No pod is made yet" in finding.message


def test_a_pool_that_can_never_have_a_node_runs_no_pod():
    off = {"pools": POOLS | {"wide": {"nodeType": "PRO2-XS", "min": 0, "max": 1, "autoscaling": False}}}
    assert rules_broken(service(pool="wide"), **off) == ["too-many-pods"]


def test_anti_affinity_by_zone_reaches_into_other_pools():
    shy = service("shy", **affinity("podAntiAffinity", term("other", ZONE_LABEL)))
    assert rules_broken(shy, service("other", pool="single")) == ERROR


def test_replicas_that_share_a_disk_need_one_node():
    assert rules_broken(service(replicas=2, claim="data")) == ["claim-conflict"]
    assert rules_broken(service(replicas=2, claim="data", pool="single")) == []


def test_a_resource_is_not_a_label():
    [finding] = findings(pod(nodeSelector={"nvidia.com/gpu": "1"}))
    assert finding.is_error and "resources.limits" in finding.fix


def test_only_what_fix_edits_is_sent_to_fix():
    selector = {"nodeSelector": {POOL_LABEL: "small"}}
    runtime = kube("RuntimeClass", "fast", "node.k8s.io/v1", handler="runc", scheduling=selector)
    [written], [inherited] = findings(pod(**selector)), findings(runtime, pod(runtimeClassName="fast"))
    assert "--fix" in written.fix and "--fix" not in inherited.fix


def test_the_quick_bound_never_promises_what_an_order_denies():
    chance, pools, promised = Random(1), Pools(small_platform(**sized(3)).pools.values()), 0
    free = pools.nodes["wide"].allocatable
    for _ in range(300):
        shares = [{each: free[each] * chance.randint(5, 60) // 100 for each in ("cpu", "memory")} for _ in range(3)]
        *others, last = groups = [
            Replicas(chance.randint(1, 3), needs | {"pods": 1}, frozenset(["wide"])) for needs in shares
        ]
        if Room(others, pools).surely_holds(last):
            promised += 1
            assert not Search(groups, pools, {}).run(last).stuck
    assert promised > 30
