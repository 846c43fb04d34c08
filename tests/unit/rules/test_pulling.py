"""Whether a node can pull a pod's image."""

import pytest

from tests.support.workloads import (
    container,
    findings,
    kube,
    pod,
    rules_broken,
    runner,
    task,
    workflow,
)
from tests.unit.rules.admission_cases import (
    HAS_LOGIN,
    LOGIN,
    OURS,
    pulling,
)


@pytest.mark.parametrize(
    ("image", "is_valid"),
    [
        ("localhost:5000/a__b/c--d.e:V_1.0", True),
        ("[::1]:5000/a:1@sha256:" + "0" * 64, True),
        ("https://example.org/a:1", False),
        ("example.org//a:1", False),
        ("example.org/a:1 ", False),
        ("example.org/a:v1+build", False),
        ("example.org/a:1:2", False),
        ("example.org/a-:1", False),
        ("example.org:port/a:1", False),
        ("example.org/a:" + "1" * 129, False),
        ("example.org/a:1@sha256:ab", False),
        ("example.org/" + "a" * 256 + ":1", False),
    ],
)
def test_an_image_s_reference_is_parsed(image, is_valid):
    assert rules_broken(pulling(image)) == ([] if is_valid else ["invalid-image"])


def test_a_runner_s_image_may_hold_a_job_s_variable():
    values = runner("helper_image = 'example.org/helper:x86_64-${CI_RUNNER_REVISION}'")
    assert not any(each.is_error for each in findings(values))


@pytest.mark.parametrize(
    ("documents", "expected"),
    [
        ([kube("ServiceAccount", "default", **LOGIN), pulling(OURS)], []),
        ([kube("ServiceAccount", "bare"), pulling(OURS, serviceAccountName="bare")], ["no-pull-secret"]),
        (
            [kube("Secret", "plain", type="Opaque"), pulling(OURS, imagePullSecrets=[{"name": "plain"}])],
            ["no-pull-secret"],
        ),
        ([workflow(task(main=container(image=OURS)))], []),
        ([runner(f"helper_image = '{OURS}'")], ["private-image"]),
    ],
)
def test_a_pull_secret_comes_from_the_pod_or_its_account(documents, expected):
    assert rules_broken(*documents, registry={"enabled": True}, **HAS_LOGIN) == expected


def test_a_registry_that_is_off_is_one_finding_for_all_its_images():
    [finding] = findings(pulling(OURS), pod(container(image=OURS.replace("tool", "other")), name="b"))
    assert finding.rule == "registry-off" and "tool:1" in finding.message and "other:1" in finding.message
