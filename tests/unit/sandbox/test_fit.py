import pytest

from foxctl.sandbox.simulation.fit import Room
from foxctl.sandbox.simulation.view import View

NODE = {
    "metadata": {"name": "node", "labels": {"zone": "b", "cores": "4"}},
    "spec": {"taints": [{"key": "gpu", "value": "true", "effect": "NoSchedule"}]},
    "status": {"allocatable": {"cpu": "4", "pods": "110"}},
}


def in_zone(zone):
    return {"key": "zone", "operator": "In", "values": [zone]}


VIEW = View(
    pods={},
    nodes={},
    claims={
        **{f"ns/bound-{zone}": {"spec": {"volumeName": zone}} for zone in "ab"},
        **{f"ns/unbound-{zone}": {"spec": {"storageClassName": zone}} for zone in "ab"},
    },
    volumes={
        zone: {"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [in_zone(zone)]}]}}}}
        for zone in "ab"
    },
    classes={zone: {"allowedTopologies": [{"matchLabelExpressions": [in_zone(zone)]}]} for zone in "ab"},
)


def cpu(amount, **fields):
    return {"resources": {"requests": {"cpu": amount}}, **fields}


def pod(**spec):
    return {
        "metadata": {"namespace": "ns"},
        "spec": {"tolerations": [{"operator": "Exists"}], "containers": [], **spec},
    }


def affinity(*requirements):
    terms = [{"matchExpressions": [requirement]} for requirement in requirements]
    return {
        "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": terms}}}
    }


def mounting(claim):
    return {"volumes": [{"persistentVolumeClaim": {"claimName": claim}}]}


@pytest.mark.parametrize(
    ("fits", "does_not"),
    [
        ({"nodeSelector": {"zone": "b"}}, {"nodeSelector": {"zone": "a"}}),
        (affinity(in_zone("a"), in_zone("b")), affinity(in_zone("a"))),
        (affinity({"key": "x", "operator": "NotIn", "values": ["1"]}), affinity({"key": "x", "operator": "Exists"})),
        tuple(affinity({"key": "cores", "operator": operator, "values": ["3"]}) for operator in ("Gt", "Lt")),
        tuple({"tolerations": [{"key": "gpu", "value": value}]} for value in ("true", "false")),
        ({"containers": [cpu("2"), cpu("2000m")]}, {"containers": [cpu("2"), cpu("2001m")]}),
        (
            {"initContainers": [cpu("3")], "containers": [cpu("3")]},
            {"initContainers": [cpu("3", restartPolicy="Always")], "containers": [cpu("3")]},
        ),
        (mounting("bound-b"), mounting("bound-a")),
        (mounting("unbound-b"), mounting("unbound-a")),
        ({}, mounting("missing")),
    ],
)
def test_one_difference_decides(fits, does_not):
    assert Room(VIEW, NODE, []).book(pod(**fits))
    assert not Room(VIEW, NODE, []).book(pod(**does_not))


def test_running_and_booked_pods_both_take_room():
    room = Room(VIEW, NODE, [pod(containers=[cpu("1")])])
    assert [room.book(pod(containers=[cpu("2")])) for _ in range(2)] == [True, False]
