"""A HorizontalPodAutoscaler overrules its target's replicas."""

import pytest

from tests.support.workloads import container, controller, findings, kube, on, pod_spec


def autoscaler(least, most, target="it"):
    reference = {"apiVersion": "apps/v1", "kind": "Deployment", "name": target}
    spec = {"scaleTargetRef": reference, "minReplicas": least, "maxReplicas": most}
    return kube("HorizontalPodAutoscaler", api_version="autoscaling/v2", spec=spec)


@pytest.mark.parametrize(
    ("replicas", "scaling", "expected"),
    [
        (1, autoscaler(2, 2), []),
        (1, autoscaler(3, 4), [("too-many-pods", "error")]),
        (1, autoscaler(1, 3), [("unproved-placement", "warning")]),
        (0, autoscaler(3, 4), []),
        (1, autoscaler(3, 4, "other"), []),
    ],
)
def test_its_replicas_must_fit_the_two_gpus(replicas, scaling, expected):
    service = controller("Deployment", pod_spec(container(gpus=1), **on("gpu")), replicas=replicas)

    assert [(each.rule, each.severity) for each in findings(service, scaling)] == expected


@pytest.mark.parametrize(("most", "expected"), [(1, []), (2, ["shared-claim"])])
def test_the_replicas_that_it_may_add_want_the_same_disk(most, expected):
    service = controller("Deployment", pod_spec(claim="data", **on("small")), strategy={"type": "Recreate"})

    assert [each.rule for each in findings(service, autoscaler(1, most))] == expected
