"""What an engine's refresh says has drifted."""

import json
from unittest.mock import Mock

import pytest

from foxcore.errors import InputError
from foxctl.replacement import POOL
from foxctl.report.drift import find_drift
from tests.support.stacks import PROD
from tests.unit.report.test_live import STACK, step


def drift(status, *steps):
    """A stand-in for the engine prints the steps of a refresh, or nothing."""
    document = json.dumps({"steps": steps, "changeSummary": {}}) if steps else ""
    return find_drift(PROD, Mock(pulumi=lambda *_: (status, document, "no passphrase")))


@pytest.mark.parametrize("op", ["delete", "update"])
def test_drift_tells_a_deleted_object_from_a_changed_one(op):
    assert [each.deleted for each in drift(0, step(op, POOL, {"size": 1}, {"size": 2}))] == [op == "delete"]


@pytest.mark.parametrize(("steps", "words"), [([], "no passphrase"), ([STACK], "drift is unknown")])
def test_a_refresh_that_failed_is_not_taken_for_no_drift(steps, words):
    with pytest.raises(InputError, match=words):
        drift(255, *steps)
