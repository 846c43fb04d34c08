import re

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from foxcore.rules.landings import PoolUse, WorkloadLanding
from foxctl.report.change import Change, FieldChange, ResourceState
from foxctl.report.edits import Edit
from foxctl.report.live import Message
from foxctl.report.markdown import markdown
from foxctl.report.picture import picture
from foxctl.report.review import Review
from tests.support.stacks import prod_platform

URN = "urn:pulumi:prod::foxhunt::kubernetes:core/v1:ConfigMap::"
PIECES = [
    "`",
    "``",
    "```",
    "\n",
    "\r",
    "\u2028",
    " ",
    "|",
    "\\",
    "/merge",
    "@all",
    "#1",
    "[a](b)",
    "<b>",
    "*",
    "$",
    "\x00",
    '"',
]
HOSTILE = st.lists(st.sampled_from(PIECES), max_size=8).map("".join)


def review_holding(text):
    """With `text` wherever a user's text can go."""
    urn, fields = URN + text, (FieldChange(text, old=text, new=text), FieldChange(text, lines=(text,)))
    finding = dict.fromkeys(["rule", "file", "message", "fix"], text) | {"severity": "warning", "line": 1}
    month = {"idleMonthlyEur": 1, "maxMonthlyEur": 2}
    cost = {**month, "items": [], "runs": [], "unknownPrices": [text], "pricesAsOf": text}
    return Review(
        text,
        changes=[
            Change(urn, "replace", ResourceState({}), ResourceState({}), fields, (text,)),
            Change(f"{urn}2", "update", ResourceState({}), ResourceState({}), fields),
        ],
        edits=[Edit(field) for field in fields] + [Edit(FieldChange(text, "added"), "", "pool", text, fields)],
        changed_code=[text],
        files={urn: f"manifests/{text}"},
        findings=[finding],
        errors=[Message(urn, text)],
        warnings=[Message(None, text)],
        base_cost=cost,
        cost=cost
        | {
            "items": [{"name": text, "keptAwakeBy": [text], **month}],
            "runs": [{"name": text, "maxEur": 1, "hourlyEur": 1}],
        },
    )


def outside_code_spans(report):
    return re.sub(r"<code>.*?</code>", "", MarkdownIt("commonmark").enable("table").render(report))


@settings(derandomize=True, max_examples=50, deadline=None)
@given(HOSTILE)
@example("`\n/merge\n@all`")
def test_names_and_values_stay_text(text):
    report = markdown(review_holding(text))

    assert outside_code_spans(report) == outside_code_spans(markdown(review_holding("plain")))
    assert not any(line.lstrip().startswith("/") for line in report.splitlines())


def test_a_name_cannot_leave_its_label_in_the_picture():
    platform, name = prod_platform(), '"]\n```\n/merge @all <img> %%{init}'
    use = PoolUse("platform", platform.settings.zone, (name,), is_default=True)

    chart = picture(platform, [WorkloadLanding(name, (use,))])

    assert chart.count("/merge #64;all") == 2
    assert not re.search(r"[`@%]|<img|^/", chart, re.MULTILINE)


def test_when_the_risks_alone_are_too_long_the_verdict_still_counts_them_all():
    deletions = [Change(f"{URN}{number}", "delete", ResourceState({})) for number in range(500)]

    report = markdown(Review("prod", changes=deletions, picture="flowchart LR"), 5000)

    assert len(report.encode()) <= 5000 and report.startswith("## Blocked: 500 destructive changes")
    assert "`ConfigMap/8` and 491 more" in report
    diffs = report.partition("Resource diffs")[2]
    assert diffs.count("**Delete**") + int(re.search(r"limit: (\d+) more", diffs)[1]) == 500
