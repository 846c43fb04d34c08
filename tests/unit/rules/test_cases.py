"""Ordinary mistakes, each beside a near twin that is right. tests/cases/cases.json says what each must give, and why.

`confirmed` there means that a real API server, scheduler or Argo controller agreed. The rest are model-labelled.
"""

import json

import pytest

from components.loader import load_platform
from foxcore.errors import InputError
from foxcore.project import Project
from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from tests.support.cli import foxctl
from tests.support.stacks import ROOT

FOLDER = ROOT / "tests/cases"
UNREADABLE = ("false-helm-guess", "false-kind-identity")
LISTED = json.loads((FOLDER / "cases.json").read_text())
CASES = [case for case in LISTED if "profiles" not in case]


def verdict_on(case):
    project = Project(FOLDER, "prod", FOLDER / case.get("stack", "Pulumi.prod.yaml"))
    return Verdict.of(Survey(load_platform(project, [FOLDER / case["file"]] if "file" in case else [])))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.get("file") or case["stack"])
def test_case(case):
    try:
        verdict = verdict_on(case)
    except InputError:
        # A finding can be waived, so only a setting or a file that cannot be read is refused outright.
        assert case["expect"] != "pass" and ("stack" in case or case["kind"] in UNREADABLE)
        return
    errors = [finding for finding in verdict.findings if finding.is_error]
    if case["expect"] == "pass":
        assert errors == []
        return
    assert errors or (case["expect"] == "finding" and {each.rule for each in verdict.findings} - {*case["besides"]})
    assert not verdict.proof.covers_every_pod


@pytest.mark.parametrize("case", [case for case in LISTED if "profiles" in case], ids=lambda case: case["profiles"][1])
def test_case_of_two_profiles(case):
    assert foxctl("compare", *case["profiles"], cwd=FOLDER).status == {"pass": 0, "error": 1}[case["expect"]]


def test_an_artifact_in_a_missing_bucket_and_one_in_a_read_only_bucket_are_both_found():
    found = {finding.rule for finding in verdict_on({"file": "artifact-buckets.yaml"}).findings}
    assert {"unknown-bucket", "bucket-access"} <= found
