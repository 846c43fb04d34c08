"""Documents in the form of `pulumi preview --json`. tests/e2e reads those of the real engine."""

import json
from dataclasses import replace

import pytest

from foxcore.errors import InputError
from foxctl.replacement import HELM_RELEASE, POOL
from foxctl.report.gather import live_review
from foxctl.report.live import read_live_preview
from foxctl.report.markdown import markdown
from foxctl.report.review import Review

TOKEN = "zQ7planted9xK2"
STACK = {"op": "same", "urn": "urn:pulumi:prod::foxhunt::pulumi:pulumi:Stack::foxhunt-prod"}
DEPLOYMENT, JOB = "kubernetes:apps/v1:Deployment", "kubernetes:batch/v1:Job"


def step(op, token, old=None, new=None, **state):
    states = {"oldState": old, "newState": new}
    return {
        "op": op,
        "urn": f"urn:pulumi:prod::foxhunt::foxhunt:index:Part${token}::foxhunt/thing",
        "detailedDiff": None,
        **{key: {"custom": True, "inputs": inputs, **state} for key, inputs in states.items() if inputs is not None},
    }


def review(*steps, status=0, **parts):
    document = {"steps": [STACK, *steps], "changeSummary": {"same": 1}, **parts}
    return live_review(read_live_preview(json.dumps(document), "preview.json", status), Review("prod"))


def everything(review):
    return markdown(review) + json.dumps(review.to_json())


def test_an_unchanged_preview_is_one_line():
    assert markdown(review()) == "**No change** to `prod`. *From `pulumi preview`, against the stack's state.*\n"


@pytest.mark.parametrize("op", ["delete", "replace", "create-replacement", "delete-replaced", "import-replacement"])
def test_each_destructive_step_blocks(op):
    found = review(step(op, POOL, {}, {}))
    assert not found.passes and "This pool loses all its nodes" in markdown(found)


def test_the_steps_of_one_replacement_are_one_change():
    found = review(*(step(op, POOL, {}, {}) for op in ("create-replacement", "replace", "delete-replaced")))
    assert found.counts == {"replace": 1}


@pytest.mark.parametrize(
    "failure",
    [
        {"diagnostics": [{"severity": "error", "message": "error: connection refused\n"}]},
        {"diagnostics": [{"severity": "error", "message": "error: preview failed\n"}]},
        {"diagnostics": [{"severity": "error", "message": "a.yaml:1: warning [a-rule] Odd.\n  fix: Fix it."}]},
        {"changeSummary": None},
        {"steps": []},
        {"steps": [step("annihilate", POOL, {})]},
        {"maybeCorrupt": True},
        {"status": 255},
    ],
)
def test_a_failed_preview_is_never_safe(failure):
    found = review(**failure)
    assert not found.passes and markdown(found).startswith("## Blocked: the preview failed")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "error: no stack named prod",
        '{"steps": [{"op": "same"',
        "[]",
        '{"resources": []}',
        '{"steps": [{"op": 1}]}',
        json.dumps({"steps": [{"op": "same", "urn": TOKEN}]}),
        "[" * 100_000,
    ],
    ids=lambda text: text[:20],
)
def test_what_is_no_preview_is_refused_and_not_quoted(text):
    with pytest.raises(InputError, match=r"^preview\.json is ") as raised:
        read_live_preview(text, "preview.json")
    assert TOKEN not in str(raised.value)


@pytest.mark.parametrize(
    "planted",
    [
        step("update", HELM_RELEASE, {"values": {"auth": TOKEN}}, {"values": {"auth": "new"}}),
        step("update", HELM_RELEASE, {"values": {"runners": {"config": f"a\nb {TOKEN}"}}}, {"values": "[secret]"}),
        step("import", HELM_RELEASE, {"values": {}}, {"values": {"auth": TOKEN}}),
        step("delete", HELM_RELEASE, {"values": {"auth": TOKEN}}),
        step("update", "kubernetes:core/v1:Secret", {"data": {"url": TOKEN}}, {"data": {"url": "new"}}),
    ],
)
def test_live_values_show_nowhere_even_if_pulumi_quotes_them(planted):
    diagnostics = [
        {"severity": "warning", "urn": planted["urn"], "message": f"values: {{map[auth:{{{TOKEN}}}]}} => {{}}"},
        {"severity": "error", "message": f'cannot use "{TOKEN}".'},
    ]
    shown = everything(review(planted, diagnostics=diagnostics))
    assert "/thing" in shown and "cannot use" in shown and TOKEN not in shown


def test_an_adopted_object_shows_paths_and_no_values():
    shown = everything(review(step("update", DEPLOYMENT, {"args": [TOKEN]}, {"args": []}, importID="foxhunt/thing")))
    assert "`args` changed" in shown and TOKEN not in shown


@pytest.mark.parametrize(
    "holding",
    [
        lambda secret: {"env": [{"name": "MINIO_ROOT_PASSWORD", "value": secret}]},
        lambda secret: {"apiKey": secret},
        lambda secret: {"note": f"glrt-{secret}-and-more"},
        lambda secret: {"url": f"https://user:{secret}@example.org/"},
        lambda secret: {"args": [f"--token={secret}"]},
        lambda secret: {"args": ["--password", secret]},
        lambda secret: {"script": f"set -e\nexport SECRET_KEY='{secret}'"},
        lambda secret: {"file": f"user: a\n  password: {secret}"},
        lambda secret: {"pem": f"-----BEGIN PRIVATE KEY-----\n{secret}\n-----END PRIVATE KEY-----"},
        lambda secret: {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": secret}},
    ],
)
def test_what_is_written_like_a_secret_is_hidden_in_any_object(holding):
    found = review(step("update", DEPLOYMENT, holding(f"{TOKEN}a"), holding(f"{TOKEN}b")))
    assert found.changes[0].fields and TOKEN not in everything(found)


def test_a_change_inside_a_secret_is_named_by_the_engine_alone():
    masked = {"stringData": "[secret]"}
    changed = step("update", "kubernetes:core/v1:Secret", masked, masked) | {"detailedDiff": {"stringData.key": {}}}
    assert "`stringData.key` changed" in markdown(review(changed))


def test_a_long_value_is_shown_where_it_differs():
    report = markdown(review(step("update", DEPLOYMENT, {"a": "x " * 300 + "before"}, {"a": "x " * 300 + "after"})))
    assert "x before` → `…" in report and "x after`" in report


EVICTING = {"taints": [{"key": "a", "effect": "NoExecute"}]}


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ({}, EVICTING, ["are evicted"]),
        (EVICTING, EVICTING | {"maxSize": 2}, []),
        ({"maxSize": 2}, {"maxSize": 2, "taints": [{"key": "a", "effect": "NoSchedule"}]}, []),
        ({"maxSize": 2}, {"maxSize": 1}, ["pods on them stopped"]),
    ],
)
def test_a_pool_that_stops_pods_gets_a_caution(old, new, words):
    risks = review(step("update", POOL, old, new)).risks
    assert all(each in risk.text for each, risk in zip(words, risks, strict=True))


def test_an_error_that_only_the_engines_run_found_blocks():
    message = "team.yaml:3: error [volume-zone] It is far.\n  fix: Move it."
    assert "It is far" in markdown(review(diagnostics=[{"severity": "error", "message": message}], status=1))


@pytest.mark.parametrize(("days", "level"), [(90, "caution"), (30, "destructive")])
def test_the_first_releases_job_has_its_expiry_read_from_its_script(days, level):
    old = {"spec": {"command": ["""bucket logs\nexpiry logs '{"Rules": [{"Expiration": {"Days": 90}}]}'"""]}}
    new = {
        "metadata": {"name": "new", "annotations": {"foxhunt.io/days-kept": json.dumps({"logs": {"objects": days}})}}
    }
    job = step("replace", JOB, old, new)
    [risk] = review(job | {"urn": job["urn"].replace("thing", "minio-init-buckets")}).risks
    assert (risk.level, "loses" in risk.text) == (level, days < 90)


def test_the_hosts_remark_on_the_exit_code_is_left_out_only_beside_a_refusal():
    def errors(*messages):
        document = {"diagnostics": [{"severity": "error", "message": message} for message in messages]}
        return [error.text for error in read_live_preview(json.dumps(document), "preview", 1).errors]

    remark = "an unhandled error occurred: Program exited with non-zero exit code: 1"
    assert errors("team.yaml:3: error [volume-zone] It is far.\n  fix: Move it.", remark) == []
    assert errors(remark) == [remark]


@pytest.mark.parametrize("is_lifted", [True, False])
def test_protection_that_is_lifted_is_a_change_though_the_engine_calls_it_the_same(is_lifted):
    same = step("same", POOL, {}, {}, protect=True)
    same["newState"]["protect"] = not is_lifted
    assert ["no longer protected" in risk.text for risk in review(same).risks] == [True] * is_lifted


def test_a_protected_resource_is_refused_though_its_first_step_has_no_old_state():
    steps = [step("create-replacement", POOL, None, {}, protect=True), step("replace", POOL, {}, {}, protect=True)]
    assert [risk.level for risk in review(*steps).risks] == ["refused"]


@pytest.mark.parametrize(("protect", "level"), [(False, "caution"), (True, "refused")])
def test_a_job_that_is_replaced_only_runs_again_unless_it_is_protected(protect, level):
    assert [risk.level for risk in review(step("replace", JOB, {}, {}, protect=protect)).risks] == [level]


@pytest.mark.parametrize(("protect", "acknowledged"), [(False, True), (True, False)])
def test_json_calls_only_a_destructive_change_acknowledged(protect, acknowledged):
    found = replace(review(step("delete", POOL, {}, protect=protect)), acknowledged=frozenset({"Pool/thing"}))
    assert (found.passes, found.to_json()["risks"][0]["acknowledged"]) == (acknowledged, acknowledged)


def test_an_imported_object_shows_no_value_though_only_its_new_state_has_the_id():
    adopted = step("update", DEPLOYMENT, {"args": [TOKEN]}, {"args": []})
    adopted["newState"]["importID"] = "foxhunt/thing"
    assert TOKEN not in everything(review(adopted))


def test_a_message_about_a_release_is_withheld_whole():
    error = {"severity": "error", "urn": step("same", HELM_RELEASE)["urn"], "message": f"bad value {TOKEN}"}
    assert TOKEN not in everything(review(diagnostics=[error]))


def test_an_acknowledged_loss_is_not_called_harmless():
    found = replace(
        review(step("delete", "scaleway:registry/namespace:Namespace", {})),
        acknowledged=frozenset({"RegistryNamespace/thing"}),
    )
    assert found.passes and "nothing is destroyed" not in markdown(found) and "Every image" in markdown(found)


def test_one_step_that_imports_hides_the_values_of_the_whole_replacement():
    steps = (step(op, DEPLOYMENT, {"args": [TOKEN]}, {"args": []}) for op in ("import-replacement", "replace"))
    assert TOKEN not in everything(review(*steps))


def test_a_component_that_goes_is_no_loss_of_its_own():
    assert review(step("delete", "foxhunt:index:Chart", {}, custom=False)).changes == []
