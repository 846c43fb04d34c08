from itertools import count
from unittest.mock import Mock

import httpx2
import pytest

from components.backup.jobs import CONTAINER, CRON_JOB_LABEL, KEPT_STATUS
from foxcore.errors import InputError
from foxctl.backup import running
from foxctl.backup.running import JobRunner
from foxctl.live import patience

AWAY = httpx2.ConnectError("refused")


def job(*conditions, uid="ours"):
    status = {"conditions": [{"type": each, "status": "True"} for each in conditions]}
    return {"metadata": {"name": "restore", "uid": uid}, "status": status | {"completionTime": "noon"}}


def runner(*looks, pods=()):
    """A stand-in for the cluster gives, or raises, one answer for each look at the Job."""
    jobs, listed = Mock(side_effect=looks), {"apiVersion": "v1", "kind": "PodList", "metadata": {}, "items": pods}
    connection = Mock(find=lambda path, **_: jobs() if "/jobs/" in path else listed)
    connection.request.return_value.json.return_value = job()
    return JobRunner(connection, Mock(), "foxhunt")


def run(*looks, **more):
    return runner(None, *looks, **more).run("restore", {})


def requests_of(runner):
    return [call.args[0] for call in runner.connection.request.call_args_list]


@pytest.fixture(autouse=True)
def no_waiting(monkeypatch):
    monkeypatch.setattr(running, "_SECONDS_BETWEEN_LOOKS", 0)
    monkeypatch.setattr(running, "LogStreams", Mock())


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


def attempt(made, **states):
    statuses = [{"name": name, "state": state} for name, state in states.items()]
    return {"metadata": {"name": made, "creationTimestamp": made}, "status": {"containerStatuses": statuses}}


def ended(made, status):
    return attempt(
        made, **{CONTAINER: {"terminated": {"exitCode": status}}, "sidecar": {"terminated": {"exitCode": 9}}}
    )


@pytest.mark.parametrize(
    ("pods", "status"),
    [
        ([], 1),
        ([ended("1", 0)], 1),
        ([attempt("1", **{CONTAINER: {"waiting": {}}})], 1),
        ([ended("2", KEPT_STATUS), ended("1", 137)], KEPT_STATUS),
    ],
    ids=["no pod", "ended after its deadline", "never started", "tried twice"],
)
def test_a_failed_job_has_its_last_scripts_status_and_never_zero(capsys, pods, status):
    assert run(job("Failed"), pods=pods) == status
    assert ("The Job restore failed" in capsys.readouterr().err) == (status == 1)


@pytest.mark.parametrize(
    ("end", "cron_job", "requests"),
    [
        ("Complete", "nightly", ["POST", "PATCH", "DELETE"]),
        ("Complete", None, ["POST", "DELETE"]),
        ("Failed", "nightly", ["POST"]),
    ],
)
def test_only_a_job_that_succeeded_counts_for_its_cron_job_and_is_cleared_away(end, cron_job, requests):
    (it := runner(None, job(end))).run("restore", {}, in_place_of=cron_job)
    assert requests_of(it) == requests
    labels = it.connection.request.call_args_list[0].kwargs["json"]["metadata"]["labels"]
    assert labels.get(CRON_JOB_LABEL, "none") == (cron_job or "none")


@pytest.mark.parametrize("earlier", [job("Complete"), job("Failed"), {"metadata": {"deletionTimestamp": "now"}}])
def test_an_earlier_job_that_is_over_makes_way_and_its_result_is_not_ours(earlier):
    it = runner(earlier, earlier, None, job("Failed"))
    assert (it.run("restore", {}), requests_of(it)) == (1, ["DELETE", "POST"])


def test_a_job_that_is_still_running_is_followed_if_it_does_the_same_and_never_stopped():
    (first := runner(None, job("Failed"))).run("restore", {"snapshot": "a"})
    earlier = job()
    earlier["metadata"] |= first.connection.request.call_args.kwargs["json"]["metadata"]
    same, other = runner(earlier, job("Failed")), runner(earlier)

    assert same.run("restore", {"snapshot": "a"}) == 1
    with pytest.raises(InputError, match="still running with other options"):
        other.run("restore", {"snapshot": "b"})
    assert requests_of(same) == requests_of(other) == []


def test_a_job_that_vanishes_has_failed():
    assert run(job(), None) == 1
