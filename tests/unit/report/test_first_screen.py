"""What a reviewer sees before unfolding anything."""

import copy
import json
from dataclasses import replace

import pytest

from foxctl.replacement import CLUSTER
from foxctl.report.edits import StackFile, edits_between
from foxctl.report.gather import live_review, review_of
from foxctl.report.live import LivePreview
from foxctl.report.markdown import markdown
from foxctl.report.review import Review
from foxctl.report.revisions import Base
from tests.support.repository import review_between
from tests.support.stacks import REMOVE, write_project
from tests.support.workloads import container
from tests.unit.cost.test_awake import ON_GPUS, service
from tests.unit.report import test_live as live

BACKUP = {"backup.enabled": True}


def screen(found):
    return markdown(found).partition("<details>")[0]


def section(found, title):
    return screen(found).partition(f"### {title}\n\n")[2].partition("###")[0]


@pytest.fixture
def edited(tmp_path):
    """A review of the stack files alone."""

    def edited(after, before=None):
        old, new = (StackFile.read(write_project(tmp_path, each).stack_file) for each in (before, after))
        return Review("prod", edits=edits_between(old, new))

    return edited


@pytest.mark.parametrize(
    ("before", "after", "words"),
    [
        ({}, {"minio.memory": "8Gi"}, "`minio.memory`: `4Gi` → `8Gi`. *Memory requested for the server"),
        ({"minio.memory": "8Gi"}, {}, "`minio.memory`: `8Gi` → `4Gi`"),
        ({}, {"minio.memory": "4Gi"}, "**No change**"),
        ({}, {"minio.buckets.fresh": None}, "**New bucket** `fresh`"),
        (
            {},
            {"pools.ci-compile-hm": REMOVE},
            "**Removed pool** `ci-compile-hm`: `zone: fr-par-2`, `nodeType: POP2-HM-16C-128G`",
        ),
        ({}, {"runners.main.volumes": {}}, "`runners.main.volumes.sccache-main` removed: `path: /mnt/sccache`"),
        ({}, {"pools.gitlab.taints.a": "b"}, "`pools.gitlab.taints.a` added: `b`"),
        ({}, {"waivers": [{"rule": "idle-gpu", "object": "Pod/a", "reason": "b"}]}, '`+ {"rule": "idle-gpu"'),
        ({"retired": "1"}, {"pools.gitlab.max": 2}, "`pools.gitlab.max`: `1` → `2`"),
        ({}, {f"volumes.v{n:02}": {"size": "1Gi"} for n in range(14)}, "Also `volumes.v12` and `volumes.v13`"),
        (BACKUP, {}, "At risk\n\n- `backup.enabled`: No bucket or volume is backed up"),
        (BACKUP, BACKUP | {"backup.keep.daily": 2}, "At risk\n\n- `backup.keep.daily`"),
        (BACKUP, BACKUP | {"backup.keep.daily": 9}, "## Ready: no resource changes\n"),
        (BACKUP, BACKUP | {"backup.exclude": ["foxhunt-models"]}, "no longer covers `foxhunt-models`"),
    ],
)
def test_an_edit_is_told_in_the_stack_files_words(edited, before, after, words):
    assert words in screen(edited(after, before))


@pytest.mark.parametrize(
    "holding",
    [
        lambda text: {"argo.extraValues": {"any": {"thing": text}}},
        lambda text: {"argo.values": {"env": [{"name": "A", "value": text}]}},
        lambda text: {"rlRunnerToken": {"secure": text}},
        lambda text: {"workflows.trainMultiSeed.command": ["{binary}", "--token", text]},
        lambda text: {f"charts.{text[0]}": {"chart": {"path": "db"}, "values": {"any": text}}},
        lambda text: {"components": {"extras.Cache": {"password": text}}},
    ],
)
def test_no_edit_shows_a_secret(edited, holding):
    for found in (edited(holding("a-planted")), edited(holding("b-planted"), holding("a-planted"))):
        assert found.edits and "planted" not in markdown(found) + json.dumps(found.to_json())


def test_a_new_pool_comes_first_and_the_templates_diffs_fold_away(review):
    found = review({"pools.h100": {"nodeType": "H100-1-80G", "min": 0, "max": 1}, "minio.buckets.fresh": {}})

    first, second = section(found, "Changes").splitlines()[:2]
    assert first.startswith("- **New pool** `h100`: `zone: fr-par-2`, `nodeType: H100-1-80G`, `min: 0`, `max: 1`.")
    assert "€0.00 idle, and €2,112.69 at maximum" in first and second == "- **New bucket** `fresh`"
    assert screen(found).startswith("## Ready: nothing is destroyed\n") and "eplace" not in screen(found)
    assert "spec." not in screen(found) and "spec." in markdown(found)


def test_a_held_gpu_has_its_price_even_against_an_older_snapshot(base, take):
    older = copy.deepcopy(base)
    for each in (*older.resources, *older.cost["items"]):
        each.pop("file", None), each.pop("keptAwakeBy", None)
    held = take({}, {"notebook.yaml": service(container(gpus=1), **ON_GPUS)})

    for before in (base, older):
        said = screen(review_between(before, held))
        assert "about €1,093 a month more" in said and "kept awake by `Deployment/it`" in said
        assert "**Create** `Deployment/it` in `manifests/notebook.yaml`" in said and "`pinned-pool`" in said
        assert ("The base's estimate leaves out" in said) == (before is older)
    assert markdown(review_between(older, base)).startswith("**No change**")


def priced(**items):
    """Each item is its detail and its monthly cost. One has no price, so the totals are unknown."""
    months = ("idleMonthlyEur", "maxMonthlyEur")
    rows = [{"name": name, "detail": detail, **dict.fromkeys(months, eur)} for name, (detail, eur) in items.items()]
    return {**dict.fromkeys(months), "items": rows, "runs": [], "unknownPrices": ["a"], "pricesAsOf": "today"}


@pytest.mark.parametrize(
    ("balancers", "pool", "words"),
    [
        ("1", 1100, "It costs **about €1,000 a month more**, not counting what has no price."),
        ("1", 100, "The monthly cost stays the same, not counting what has no price."),
        ("2", 100, "It costs an unknown amount.\n\n### Cost\n\n- `balancers`: unknown idle"),
    ],
)
def test_a_missing_price_hides_only_a_change_to_its_own_item(balancers, pool, words):
    before, after = priced(balancers=("1", None), pool=("", 100)), priced(balancers=(balancers, None), pool=("", pool))
    found = Review("prod", base_cost=before, cost=after, caveats=["A caveat."])
    assert words in screen(found).replace("\n\nA caveat.", "")


def test_a_new_ciphertext_may_restart_minio_and_more_memory_does(take):
    first, second = ({"minioRootPassword": {"secure": text}} for text in "ab")
    before = take(first)
    rotated, grown = (review_between(before, take(each)) for each in (second, first | {"minio.memory": "8Gi"}))

    assert "or is only encrypted anew" in screen(rotated) and "` changed" not in markdown(rotated)
    assert "if the secret's value is new: Running workflows lose their key" in section(rotated, "At risk")
    assert "if the secret's value is new: MinIO restarts" in section(rotated, "Restarts")
    assert "`Release/gitlab-runner-rl`, if the secret's value is new: The runner restarts" in screen(rotated)
    assert "`Deployment/minio`: MinIO restarts" in section(grown, "Restarts") and not section(grown, "At risk")
    assert screen(grown).startswith("## Ready: nothing is destroyed, but note 1 restart\n")


def test_data_that_becomes_a_cache_and_a_removed_bucket_are_at_risk(base, take):
    other = take({"volumes.training-data-pvc.disposable": True})
    found = review_between(take({"minio.buckets.old": {}}), other)

    assert [risk.change.name for risk in found.unacknowledged] == ["PersistentVolumeClaim/training-data-pvc"]
    assert "no backup covers it" in section(found, "At risk") and "`old` keeps its objects" in section(found, "At risk")
    assert review_between(other, base).passes


def test_what_no_edit_accounts_for_stays_on_the_first_screen(base, take):
    head, line = take({"pools.ci-compile.max": 3}), "**Update** `Pool/ci-compile`\n  - `maxSize`: `2` → `3`"
    offline = review_between(base, head)
    preview = LivePreview("prod", offline.changes, [], [], [])

    assert line not in screen(offline) and line not in screen(live_review(preview, offline))
    assert line in screen(review_of("prod", head, Base("0", base, [], ["components/cluster/component.py"])))
    assert line in screen(review_between(replace(base, stack_file=head.stack_file), head))
    assert line in screen(live_review(preview, Review("prod")))


@pytest.mark.parametrize(
    ("old", "new", "passes", "words"),
    [
        ("1.36", "1.39", False, "one minor version up at a time, and never down. Deploy `1.37` first"),
        ("1.36", "1.35", False, "one minor version up at a time"),
        ("1.36.5", "1.36.4", False, "never down"),
        ("1.36", "1.37", True, "Every node is replaced"),
        ("1.36.9", "1.37.1", True, "Every node is replaced"),
        ("1.36.9", "1.36.10", True, "each node is drained"),
        ("1.36.5", "1.36", True, "If this is a newer patch"),
    ],
)
def test_kubernetes_goes_one_minor_version_up(old, new, passes, words):
    found = live.review(live.step("update", CLUSTER, {"version": old}, {"version": new}))
    assert replace(found, acknowledged=frozenset(["Cluster/thing"])).passes is passes and words in screen(found)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"template": {"a": 2}}, "Its pods restart."),
        ({"template": {"a": 2}, "strategy": {"type": "Recreate"}}, "all stop before any starts"),
        ({"template": {"a": 1}, "replicas": 0}, "Its pods are stopped"),
        ({"template": {"a": 1}, "replicas": 3}, ""),
    ],
)
def test_a_service_restarts_when_its_pod_changes(spec, words):
    found = live.review(live.step("update", live.DEPLOYMENT, {"spec": {"template": {"a": 1}}}, {"spec": spec}))
    assert words in section(found, "Restarts") and bool(words) == bool(section(found, "Restarts"))
