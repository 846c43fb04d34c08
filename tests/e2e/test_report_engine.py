"""The report and the drift check against the real engine.

The simulated Scaleway reads the same table of replacements as the report, so the pools' cases show that the report
applies the table as the engine does. They cannot show that the table is true.
"""

import json

import pytest

from foxctl.report.gather import live_review
from foxctl.report.live import read_live_preview
from foxctl.report.markdown import markdown
from foxctl.report.review import Review
from foxctl.sandbox.engine.run import Change
from foxctl.sandbox.engine.stack_copy import CHARTS
from tests.support.gitlab import stand_in_gitlab
from tests.support.repository import review_between, snapshot_of
from tests.support.sandbox import succeeded
from tests.support.stacks import REMOVE

TOKEN = "zQ7planted9xK2"
CLAIM = "PersistentVolumeClaim"
EDITS = {
    "grow a bound claim": ({"volumes.spare.size": "30Gi"}, {f"update {CLAIM} foxhunt/spare"}, None),
    "shrink a bound claim": ({"volumes.spare.size": "10Gi"}, {f"update {CLAIM} foxhunt/spare"}, "cannot shrink"),
    "remove a claim": ({"volumes.spare": REMOVE}, {f"delete {CLAIM} foxhunt/spare"}, "data is lost"),
    "remove a cache": ({"volumes.scratch": REMOVE}, {f"delete {CLAIM} foxhunt/scratch"}, None),
    "a pool's zone": (
        {"pools.spare.zone": "fr-par-1"},
        {"replace Pool spare", "create StorageClass foxhunt-bssd-fr-par-1"},
        "loses all its nodes",
    ),
    "a pool's type": ({"pools.spare.nodeType": "PRO2-M", "pools.spare.protect": False}, {"replace Pool spare"}, None),
    "a pool's maximum": ({"pools.spare.max": 3}, {"update Pool spare"}, None),
    "a new bucket": (
        {"minio.buckets.fresh": {}},
        {"replace Job foxhunt/minio-init-buckets", "update Secret foxhunt/minio-setup"},
        None,
    ),
    "a template": ({"workflows.nsysTest.deadlineHours": 30}, {"update WorkflowTemplate foxhunt/nsys-test"}, None),
    "a runner": ({"runners.rl.cpu.limit": "7"}, {"update Release foxhunt/gitlab-runner-rl"}, None),
}


@pytest.fixture(scope="module")
def bench(sandbox):
    sandbox.edit(
        {
            "volumes.spare": {"size": "20Gi"},
            "volumes.scratch": {"size": "20Gi", "disposable": True},
            "pools.spare": {"nodeType": "PRO2-S", "min": 0, "max": 2},
        }
    )
    succeeded(sandbox.up())
    sandbox.bind("spare")
    return sandbox


@pytest.fixture(scope="module")
def base(bench):
    return snapshot_of(bench.project)


def both_reviews(bench, base, changes):
    with bench.edited(changes):
        run = bench.preview("--json")
        offline = review_between(base, snapshot_of(bench.project))
    return run, offline, live_review(read_live_preview(run.stdout, "preview", run.exit_code), Review("prod"))


@pytest.mark.parametrize(("changes", "expected", "refusal"), EDITS.values(), ids=EDITS)
def test_the_offline_report_gives_the_engines_operations_and_refusals(bench, base, changes, expected, refusal):
    run, offline, live = both_reviews(bench, base, changes)

    planned = {Change(step["op"], step["urn"]) for step in run.json["steps"] if step["op"] != "same"}
    refused = {each["urn"] for each in run.json["diagnostics"] if each["severity"] == "error" and "urn" in each}
    assert set(map(str, planned)) == expected
    assert run.ok == (refusal is None) == (not refused)
    for review in (offline, live):
        assert {Change(change.op, change.urn) for change in review.changes} == planned
        assert {risk.change.urn for risk in review.refused} == refused
        assert refusal is None or refusal in markdown(review)
    assert offline.passes == live.passes


def test_only_the_live_report_knows_that_a_claim_was_never_used(bench, base):
    _, offline, live = both_reviews(bench, base, {"volumes.scratch.size": "30Gi"})

    assert offline.passes and not live.passes
    assert all("cannot grow before its first use" in markdown(review) for review in (offline, live))


def test_the_programs_own_refusal_is_read_from_the_diagnostics(bench, base):
    run, offline, live = both_reviews(bench, base, {"volumes.minio-data-new.zone": "fr-par-1"})

    assert not run.ok and not live.passes and live.error_findings
    assert {(each["rule"], each["line"], each["message"]) for each in live.findings} == {
        (each["rule"], each["line"], each["message"]) for each in offline.findings
    }


def test_drift_names_a_changed_field_and_a_deleted_object(bench):
    def drift():
        done = bench.foxctl("drift", "--sandbox")
        return done.returncode, done.stdout.splitlines()[:-1]

    bench.kubectl("label", "--namespace=foxhunt", "deployment/minio", "an-added-field=is-not-seen")
    assert drift() == (0, ["No drift."])
    state = bench.engine.checkpoint()

    bench.kubectl("scale", "--namespace=foxhunt", "deployment/minio", "--replicas=0")
    assert drift() == (1, ["Deployment/minio was changed: spec.replicas"])

    bench.kubectl("scale", "--namespace=foxhunt", "deployment/minio", "--replicas=1")
    bench.kubectl("delete", "--namespace=foxhunt", "workflowtemplate/nsys-test")
    assert drift() == (1, ["WorkflowTemplate/nsys-test was deleted"])
    assert bench.engine.checkpoint() == state


def test_a_token_planted_in_a_helm_release_shows_in_no_output(bench, tmp_path, monkeypatch):
    release, chart = "gitlab-runner-rl", CHARTS / "gitlab-runner"
    bench.helm("upgrade", release, chart, "--namespace=foxhunt", "--reuse-values", f"--set=registration={TOKEN}")
    drift = bench.foxctl("drift", "--sandbox", "--json")
    assert "drift" in json.loads(drift.stdout)
    [urn] = [
        each["urn"]
        for each in bench.engine.checkpoint()["resources"]
        if each.get("id") == f"foxhunt/{release}" and "Release" in each["type"]
    ]
    succeeded(bench.pulumi("state", "delete", urn, "--yes", "--force"))
    with bench.edited({"runners.rl.importId": f"foxhunt/{release}"}):
        raw = bench.preview("--json").stdout
    (tmp_path / "preview.json").write_text(raw)
    assert TOKEN in raw

    with stand_in_gitlab() as gitlab:
        for name, value in gitlab.variables.items():
            monkeypatch.setenv(name, value)
        report = bench.foxctl("report", "--preview", tmp_path / "preview.json", "--out", tmp_path / "out", "--post")

    [note] = gitlab.reports
    files = [file.read_text() for file in (tmp_path / "out").iterdir()]
    assert f"**Adopt** `Release/{release}`" in note and len(files) == 3
    assert not any(TOKEN in text for text in [drift.stdout, drift.stderr, report.stdout, report.stderr, note, *files])
