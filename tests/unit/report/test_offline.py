import json
from dataclasses import replace

import pytest

from foxctl.report.artifacts import write_artifacts
from foxctl.report.gather import review_of
from foxctl.report.live import Message
from foxctl.report.markdown import markdown
from foxctl.report.offline import compare
from foxctl.report.review import Review, acknowledged_names
from foxctl.report.revisions import Base, Snapshot
from tests.support.repository import review_between
from tests.support.stacks import prod_config
from tests.unit.report.conftest import SECRET

CACHE = {"size": "10Gi", "disposable": True}


def ops(review):
    return {change.name: change.op for change in review.changes}


def levels(review):
    return {risk.change.name: risk.level for risk in review.risks}


def test_no_change_is_one_line(base):
    report = markdown(review_between(base, base))
    assert report.count("\n") == 1 and "No change" in report and "has not seen the live state" in report


def test_the_report_goes_from_verdict_to_picture(review):
    report = markdown(
        review({"pools.gitlab.nodeType": "PRO2-M", "pools.gitlab.protect": False, "pools.ci-compile.max": 3})
    )

    parts = [
        "## Blocked: 1 destructive change to acknowledge\n",
        "`pools.ci-compile.max`: `2` → `3`",
        "**Replace** `Pool/gitlab`, because of `nodeType`. This pool loses all its nodes",
        "`Acknowledge: Pool/gitlab`",
        f"- `pool ci-compile`: +€0.00 idle, +€{(0.8512 + 0.0118 + 0.004) * 730:.2f} at maximum",
        "<details><summary>",
        "**Update** `Pool/ci-compile`\n  - `maxSize`: `2` → `3`",
        "```mermaid",
    ]
    positions = [report.index(part) for part in parts]
    assert positions[0] == 0 and positions == sorted(positions)


def test_only_its_own_name_acknowledges_a_change(base, take):
    before = take({"volumes.other": CACHE, "volumes.another": CACHE})
    removal = review_between(before, base)

    def passes(given, description=""):
        return replace(removal, acknowledged=acknowledged_names(given, description)).passes

    assert not passes([])
    assert not passes(["PersistentVolumeClaim/other"])
    assert not passes(["PersistentVolumeClaim/other", "*", "Pool/another"])
    assert not passes(["PersistentVolumeClaim/other"], "We do not acknowledge: PersistentVolumeClaim/another")
    assert passes(["PersistentVolumeClaim/other"], "Old caches.\r\nAcknowledge: `PersistentVolumeClaim/another`\r\n")


def test_a_refusal_cannot_be_acknowledged(base, take):
    found = review_between(take({"volumes.spare": {"size": "10Gi"}, "volumes.bin-cache.size": "1Ti"}), base)
    names = {"PersistentVolumeClaim/spare", "PersistentVolumeClaim/bin-cache"}

    assert levels(found) == dict.fromkeys(names, "refused")
    assert not replace(found, acknowledged=frozenset(names)).passes
    assert "This claim's data is lost" in markdown(found) and "A claim cannot shrink" in markdown(found)


def test_what_destroys_nothing_passes_with_a_word_of_caution(review):
    found = review(
        {
            "volumes.bin-cache.size": "1Ti",
            "volumes.training-data-pvc.protect": False,
            "minio.buckets.fresh": {},
            "cluster.name": "renamed",
            "cluster.allowedIps": ["203.0.113.7"],
            "pools.ci-compile.max": 1,
        }
    )

    assert found.passes
    cautions = ["grow before its first use", "no longer protected", "two hours", "new maximum", "runner that deploys"]
    assert [words for words in [*cautions, "`+ bucket fresh`"] if words not in markdown(found)] == []


@pytest.mark.parametrize(
    ("setting", "level", "words"),
    [
        ("argo-logs.expireAfterDays", "destructive", "`argo-logs` loses its objects once they are 40 days old"),
        ("foxhunt-models.expireAfterDays", "destructive", "`foxhunt-models` loses its objects"),
        ("foxhunt-models.expireVersionsAfterDays", "destructive", "`foxhunt-models` loses its old versions"),
        ("fresh.expireAfterDays", "caution", "`fresh`, if it exists already, loses its objects"),
        ("foxhunt-sccache.expireAfterDays", "caution", "The Job runs again"),
    ],
)
def test_an_earlier_expiry_destroys_data(review, setting, level, words):
    found = review({f"minio.buckets.{setting}": 40})
    assert levels(found) == {"Job/minio-init-buckets": level} and words in markdown(found)


def test_the_size_that_the_autoscaler_owns_is_no_change(review):
    [change] = review({"pools.platform.min": 2, "pools.platform.autoscaling": True}).changes
    assert [field.path for field in change.fields] == ["minSize"]


def test_replacing_the_cluster_takes_everything_in_it(base, review):
    found = review({"cluster.cni": "calico", "cluster.protect": False})

    assert list(ops(found).values()) == ["replace"] * (len(base.resources) - 1)  # All but the network.
    assert levels(found)["Cluster/cluster"] == "destructive"
    assert levels(found)["PersistentVolumeClaim/training-data-pvc"] == "refused"


def test_an_import_id_adopts_and_then_stops_a_replacement(base, take):
    pool = {
        "nodeType": "PRO2-S",
        "min": 0,
        "max": 1,
        "protect": False,
        "importId": f"fr-par/{'1' * 8}{'-1111' * 3}-{'1' * 12}",
    }
    adopted = take({"pools.old": pool})

    assert ops(review_between(base, adopted)) == {"Pool/old": "import"}
    assert levels(review_between(adopted, take({"pools.old": pool | {"nodeType": "PRO2-M"}}))) == {
        "Pool/old": "refused"
    }


def test_a_changed_secret_is_a_change_whose_value_is_never_shown(take):
    before = take({"rlRunnerToken": {"secure": "v1:first-ciphertext"}})
    after = take(
        {"rlRunnerToken": {"secure": "v1:second-ciphertext"}}, {"secret.yaml": SECRET % "second-planted-value"}
    )

    found = review_between(before, after)

    changed = ["Secret/team", "Secret/gitlab-runner-rl-token", "Release/gitlab-runner-rl"]
    assert ops(found) == dict.fromkeys(changed, "update")
    for text in (markdown(found), json.dumps(found.to_json())):
        assert "stringData.url" in text
        assert not any(word in text for word in ["planted", "ciphertext", "[secret"])


def test_of_helm_values_only_new_amounts_are_shown(review):
    report = markdown(review({"runners.rl.memory.limit": "40Gi", "runners.rl.extraValues": {"auth": "planted"}}))

    assert "kubernetes.memory_limit` changed to `40Gi`" in report and "`values.auth` added" in report
    assert "48Gi" not in report.partition("<details>")[2] and "planted" not in report


def test_an_error_blocks_and_goes_on_its_line(review, tmp_path):
    pod = "apiVersion: v1\nkind: Pod\nmetadata: {name: lost}\nspec:\n  containers: [{name: a, image: 'a:1'}]\n"
    found = review({}, {"pod.yaml": f"{pod}  nodeSelector:\n    k8s.scaleway.com/pool-name: nowhere\n"})

    write_artifacts(replace(found, project_folder="infra"), tmp_path)

    assert not found.passes and found.changes == []
    assert (tmp_path / "report.md").read_text().startswith("## Blocked: the checks found 1 error")
    [issue] = [
        each for each in json.loads((tmp_path / "code-quality.json").read_text()) if each["severity"] == "blocker"
    ]
    assert issue["location"] == {"path": "infra/manifests/pod.yaml", "lines": {"begin": 7}}
    assert json.loads((tmp_path / "counts.json").read_text()) == {}


def test_the_widget_shows_a_failure_if_any_stack_has_one(tmp_path):
    write_artifacts(Review("prod"), tmp_path / "new/out", [Review("dev", errors=[Message(None, "It is broken.")])])
    assert json.loads((tmp_path / "new/out/counts.json").read_text()) == {}


def test_the_widget_counts_a_replacement_twice(review, tmp_path):
    write_artifacts(
        review({"minio.buckets.fresh": {}, "volumes.new": {"size": "1Gi"}, "pools.ci-compile.max": 3}), tmp_path
    )
    assert json.loads((tmp_path / "counts.json").read_text()) == {"create": 2, "update": 2, "delete": 1}


def test_an_unknown_price_makes_the_change_in_cost_unknown(review):
    report = markdown(review({"cluster.type": "kapsule-dedicated-16"}))
    assert "| unknown | unknown |" in report and "prices.controlPlaneHourlyEur" in report


def test_the_picture_puts_each_thing_in_its_zone(take):
    picture = take({"pools.far": {"nodeType": "PRO2-S", "min": 0, "max": 1, "zone": "fr-par-1"}}).picture

    far, home = picture.split("subgraph")[1:]
    assert '"fr-par-1"' in far and '"far<br>0-1 x PRO2-S"' in far and "minio" not in far
    assert f'"{prod_config()["zone"]}"' in home
    minio, volume = (
        line.split("(")[0].strip(" [")
        for text in ("Deployment/minio", "minio-data-new")
        for line in home.splitlines()
        if text in line
    )
    assert f"  {minio} --> {volume}\n" in picture


def test_another_volume_for_minio_is_data_at_risk(review):
    found = review({"volumes.other": {"size": "10Gi"}, "minio.volume": "other"})
    assert levels(found) == {"Deployment/minio": "destructive"} and not found.passes
    assert "the claim `other` in place of the claim `minio-data-new`" in markdown(found)


def test_a_team_object_that_moves_to_another_component_is_no_change(take):
    account = {"account.yaml": "{apiVersion: v1, kind: ServiceAccount, metadata: {name: nccl-test}}"}
    sides = [take({"benchmarks.nccl.enabled": enabled}, account) for enabled in (False, True)]
    urns = {
        each["urn"] for side in sides for each in side.resources if "ServiceAccount::foxhunt/nccl-test" in each["urn"]
    }
    assert len(urns) == 2 and "ServiceAccount/nccl-test" not in ops(review_between(*sides))


def resource(name, inputs=None, **options):
    """As a snapshot holds it."""
    usual = {"protect": False, "importId": None, "provider": None, "takesFrom": {}}
    identity = {"urn": f"urn:pulumi:prod::foxhunt::x:Thing::{name}", "type": "x:Thing", "name": name}
    return identity | usual | {"inputs": inputs or {}, "ignoreChanges": [], "replaceOnChanges": []} | options


@pytest.mark.parametrize(
    ("watched", "op"), [("*", "replace"), ("spec", "replace"), ("spec.size", "replace"), ("spec.siz", "update")]
)
def test_a_change_to_what_a_resource_watches_replaces_it(watched, op):
    before, after = (resource("it", {"spec": {"size": n}, "other": n}, replaceOnChanges=[watched]) for n in (1, 2))
    assert [change.op for change in compare([before], [after])] == [op]


@pytest.mark.parametrize(("before", "ops"), [("another", ["replace"]), ("this", []), (None, [])])
def test_only_another_import_id_replaces_a_resource(before, ops):
    assert [each.op for each in compare([resource("it", importId=before)], [resource("it", importId="this")])] == ops


def test_an_input_changes_if_any_of_its_sources_is_new():
    old, new = resource("old"), resource("new")
    user = resource("user", {"ids": "unknown"}, takesFrom={"ids": [old["urn"], new["urn"]]})
    assert [change.op for change in compare([old, user], [old, new, user])] == ["create", "update"]


def test_a_claim_counts_as_a_cache_only_if_it_was_one_before_the_change():
    def claims(**contents):
        labels = {name: {"metadata": {"labels": {"foxhunt.io/content": each}}} for name, each in contents.items()}
        return Snapshot([resource(name, labels[name]) | {"type": "x:PersistentVolumeClaim"} for name in contents])

    base = Base("0", claims(scratch="cache", models="data"), [])
    assert review_of("prod", claims(scratch="cache", models="cache"), base).caches == {"scratch"}
