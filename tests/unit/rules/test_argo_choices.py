"""Argo's own keys that take one of a few words."""

import pytest

from tests.support.workloads import findings
from tests.unit.rules.test_argo_scalars import VARIABLE, in_artifact, in_cron, in_template, in_workflow


@pytest.mark.parametrize(
    ("choosing", "word"),
    [
        (lambda word: in_cron({"concurrencyPolicy": word}), "Forbid"),
        (lambda word: in_workflow({"podGC": {"strategy": word}}), "OnPodSuccess"),
        (lambda word: in_template({"retryStrategy": {"limit": 1, "retryPolicy": word}}), "OnError"),
        (lambda word: in_artifact({"artifactGC": {"strategy": word}}), "Never"),
    ],
)
def test_another_word_or_a_variable_is_an_error(choosing, word):
    assert findings(choosing(word)) == []
    [misspelt], [variable] = findings(choosing(word.lower())), findings(choosing(VARIABLE))
    assert misspelt.is_error and variable.is_error and misspelt.fix == f"Did you mean {word!r}?"


@pytest.mark.parametrize(("word", "expected"), [("onError", ["warning"]), (VARIABLE, [])])
def test_the_minimal_crds_refuse_neither(word, expected):
    argo = {"pool": "small", "values": {"crds": {"full": False}}}
    found = findings(in_template({"retryStrategy": {"limit": 1, "retryPolicy": word}}), argo=argo)
    assert [each.severity for each in found if each.subject == "retryPolicy"] == expected
