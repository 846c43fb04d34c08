from itertools import count
from unittest.mock import Mock

import httpx2
import pytest

from foxctl.backup import running
from foxctl.backup.running import JobRunner
from foxctl.live import patience

AWAY = httpx2.ConnectError("refused")


def job(*conditions, uid="ours"):
    status = {"conditions": [{"type": each, "status": "True"} for each in conditions]}
    return {"metadata": {"name": "restore", "uid": uid}, "status": status}


def run(*looks):
    """A stand-in for the cluster gives, or raises, one answer for each look at the Job."""
    jobs = Mock(side_effect=[None, *looks])
    connection = Mock(find=lambda path, **_: jobs() if "/jobs/" in path else None)
    connection.request.return_value.json.return_value = job()
    return JobRunner(connection, Mock(), "foxhunt").run("restore", {})


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_BETWEEN_LOOKS", 0)


def test_a_job_is_followed_through_each_short_absence_of_the_api(capsys):
    assert run(job(), AWAY, AWAY, job(), AWAY, job("Complete")) == 0
    assert capsys.readouterr().err.count("The cluster does not answer") == 2


def test_an_api_that_stays_away_ends_the_wait(monkeypatch):
    monkeypatch.setattr(patience, "monotonic", count(0, 200).__next__)
    with pytest.raises(httpx2.ConnectError):
        run(AWAY, AWAY, AWAY, job("Complete"))


def test_a_later_job_of_the_same_name_is_not_taken_for_ours(capsys):
    assert run(job(), job("Complete", uid="theirs")) == 1
    assert "was deleted before its end" in capsys.readouterr().err
