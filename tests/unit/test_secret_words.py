"""What one command takes for a secret, the others do too."""

import json

import pytest

from foxcore.rules.check import check
from foxctl.adoption.leaks import SecretFinder
from foxctl.report.privacy import scrubbed
from tests.support.stacks import prod_platform

SECRETS = [
    ("DB_PASS", "correct-horse"),
    ("CLIENT_SECRET", "correct-horse"),
    ("AWS_SECRET_ACCESS_KEY", "correct-horse"),
    ("UPSTREAM", "glpat-" + "a1B2" * 5),
    ("UPSTREAM", "ghp_" + "a1B2" * 9),
    ("UPSTREAM", "postgres://app:correct-horse@db/app"),
]
HARMLESS = [("BYPASS", "correct-horse"), ("TOKENIZER", "sentencepiece"), ("IMAGE", "global-registry/base")]


@pytest.mark.parametrize(("name", "value"), [*SECRETS, *HARMLESS])
def test_check_adopt_and_report_agree(name, value):
    body = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "app"}, "data": {name: value}}
    verdicts = {
        "check": [finding.rule for finding in check(prod_platform(team=json.dumps(body)))] == ["plaintext-secret"],
        "adopt": SecretFinder([]).find(body) is not None,
        "report": value not in scrubbed(f"{name}={value}"),
    }
    assert verdicts == dict.fromkeys(verdicts, (name, value) in SECRETS)
