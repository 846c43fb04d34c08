"""What a runner's values say must take effect, and a job must not be able to undo it."""

import re
from collections.abc import Iterable, Iterator, Mapping

from components.runners.known_keys import CHART_KEYS, QUANTITY_KEYS, SET_IN_GITLAB, TOML_KEYS
from components.runners.overrides import escape, pool_variants, selector_pattern
from components.runners.pods import PATCH_FLAG, RESOURCES, Runner
from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.placement.pool import POOL_LABEL
from foxcore.pods.requests import describe_amount, quantity
from foxcore.rules.accept.shapes import PLACEMENT
from foxcore.rules.accept.spelling import misshapen
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.place.capacity import never_has_a_node
from foxcore.rules.place.scheduling import MISSING_ZONE, placement_findings
from foxcore.rules.survey import Survey
from foxcore.rules.text import is_written_out, written_out

RUNNER_OVERRIDE = Rule(
    "runner-override",
    "warning",
    finds="A runner lets a job's variables choose a pool, a zone or a toleration that the rules have not checked.",
    remedy="Remove the setting, or anchor its pattern to a list of pools.",
)
IGNORED_RUNNER_KEY = Rule(
    "ignored-runner-key",
    "warning",
    finds="The chart or the runner does not read this key, and says nothing about it.",
    remedy="Correct or remove the key.",
    is_advice=True,
)

_IN_GITLAB = "Remove it. This is set in GitLab, when the runner's token is created."
_ADVICE = {
    "tags": _IN_GITLAB,
    "runners.tag_list": _IN_GITLAB,
    "concurrent": "Move it out of the TOML, to the top of the chart's values.",
    "runners.cloneUrl": "Remove it. `clone_url` in the TOML is the form that works.",
}


def runner_keys_take_effect(runners: Iterable[Runner], version: str | None = None) -> Iterator[Finding]:
    for runner in runners:
        values = runner.values
        yield from misshapen(values.only(*PLACEMENT), PLACEMENT, version)
        yield from _unknown_keys(values, "", CHART_KEYS, "chart")
        # In a template, top-level keys such as `concurrent` are ignored: they come from the chart's values.
        config = runner.config.only("runners") if runner.has_whole_config else runner.config
        yield from _unknown_keys(config, "", TOML_KEYS, "runner")
        yield from _wrong_types(runner.kubernetes)
        for key in SET_IN_GITLAB:
            if values["runners"][key].is_set and not values["runnerRegistrationToken"]:
                message = f"`runners.{key}` has no effect with a glrt- token."
                yield IGNORED_RUNNER_KEY.at(values["runners"][key], f"runners.{key}", message, _IN_GITLAB)
        if (timeout := values["runners"]["maximumTimeout"]) and not values["runnerRegistrationToken"]:
            message = "With a glrt- token, `runners.maximumTimeout` makes the runner exit as it registers."
            yield INVALID_FIELD.at(timeout, "runners.maximumTimeout", message, _IN_GITLAB)
        if (patches := runner.kubernetes["pod_spec"]) and not runner.applies_patches:
            message = "`pod_spec` is skipped without its feature flag, and with it any GPU that it requests."
            fix = f"Set {PATCH_FLAG} = true under [runners.feature_flags]."
            yield IGNORED_RUNNER_KEY.at(patches, "runners.kubernetes.pod_spec", message, fix)


def _wrong_types(settings: Field) -> Iterator[Finding]:
    maps = [settings["node_selector"], settings["node_tolerations"]]
    texts = [field for key, field in settings.entries().items() if key in QUANTITY_KEYS]
    texts += [field for each in maps for field in each.entries().values()]
    expected: list[tuple[list[Field], type, str]] = [
        (texts, str, "text, in quotes"),
        (maps, dict, "a table"),
        ([settings["image_pull_secrets"]], list, "a list, in brackets"),
        (
            [settings["pod_spec"], settings["services"], *settings["volumes"].entries().values()],
            list,
            "a list of tables, each with [[double brackets]]",
        ),
    ]
    for fields, wanted, words in expected:
        for field in (each for each in fields if each.is_set and not isinstance(each.value, wanted)):
            message = f"`{field.key}` is of the wrong type, so the runner cannot read its config."
            yield INVALID_FIELD.at(field, field.key, message, f"Write it as {words}.")


def _unknown_keys(table: Field, path: str, known: Mapping[str, set[str]], reader: str) -> Iterator[Finding]:
    if path not in known:
        return
    for item in table:
        yield from _unknown_keys(item, path, known, reader)
    for key, field in table.entries().items():
        dotted = f"{path}.{key}".lstrip(".")
        # The runner's TOML library matches keys in any case. Helm does not.
        if key in known[path] or (reader == "runner" and key.lower() in map(str.lower, known[path])):
            yield from _unknown_keys(field, dotted, known, reader)
        elif dotted != "global":
            meant = nearest(key, known[path])
            fix = _ADVICE.get(dotted) or (f"Did you mean {meant!r}?" if meant else "Remove it.")
            message = f"The {reader} does not read `{dotted}`, and says nothing about it."
            yield IGNORED_RUNNER_KEY.at(field, dotted, message, fix)


def jobs_stay_in_bounds(runners: Iterable[Runner], survey: Survey) -> Iterator[Finding]:
    for runner in runners:
        yield from _selector_override(runner, survey)
        if pattern := runner.kubernetes["node_tolerations_overwrite_allowed"]:
            message = "A job may add tolerations. An empty one tolerates every taint, so no pool's taint keeps it out."
            yield RUNNER_OVERRIDE.at(
                pattern, pattern.key, message, "Remove it, and list the tolerations that jobs need."
            )
        if runner.entry.is_set:
            yield from _largest_requests(runner, survey)
            yield from _other_pools(runner, survey)


def _selector_override(runner: Runner, survey: Survey) -> Iterator[Finding]:
    pattern = selector_pattern(runner)
    try:
        example = escape(runner, survey.pools) if pattern.text else None
    except re.error as error:
        message = f"The pattern is not a regular expression ({error}), so a job that sets a selector fails."
        yield INVALID_FIELD.at(pattern, pattern.key, message, "Correct it.")
        return
    if example:
        own = runner.kubernetes["node_selector"][POOL_LABEL].text or "pool-a|pool-b"
        anchored = "^{}=({})$".format(POOL_LABEL.replace(".", r"\."), own)
        message = f"A job can leave its pool or its zone, and miss its volumes: the pattern admits {example}."
        yield RUNNER_OVERRIDE.at(pattern, pattern.key, message, f"Remove it, or list the pools: '{anchored}'")


def _other_pools(runner: Runner, survey: Survey) -> Iterator[Finding]:
    """A job must ask for one of these, so what would be an error on its default pool is a warning."""
    for variant in pool_variants(runner, runner.job(), survey.pools):
        if variant.unknown_patch is not None:
            continue
        placed, pool = survey.place(variant), variant.spec["nodeSelector"][POOL_LABEL].text
        if found := next((each for each in placement_findings(placed, survey) if each.rule != MISSING_ZONE.name), None):
            message = f"The pattern lets a job choose the pool {pool}. {found.message}"
            yield RUNNER_OVERRIDE.at(selector_pattern(runner), pool, message, f"Take {pool} out of the pattern.")
        elif not placed.landing.max_nodes:
            for empty in never_has_a_node(placed):
                yield RUNNER_OVERRIDE.at(selector_pattern(runner), pool, empty.message, empty.fix)


def _largest_requests(runner: Runner, survey: Survey) -> Iterator[Finding]:
    settings = runner.kubernetes
    placed = survey.place(runner.job())
    for name, resource in RESOURCES.items():
        ceiling = settings[f"{name}_request_overwrite_max_allowed"]
        if not placed.landing.pools or (most := quantity(ceiling)) is None:
            continue
        scale = 1000 if resource == "cpu" else 1
        others = dict(placed.demand.requests).get(resource, 0) - int(
            (quantity(settings[f"{name}_request"] or settings[f"{name}_limit"]) or 0) * scale
        )
        room = max(survey.pools.nodes[pool].allocatable[resource] for pool in placed.landing.names) - others
        if most * scale > room:
            message = (
                f"A job may request {ceiling.text}, and a node has room for {describe_amount(resource, room)}. "
                "Such a job would stay Pending until it times out."
            )
            value = f"{room}m" if resource == "cpu" else f"{room // 2**20}Mi"
            yield RUNNER_OVERRIDE.at(ceiling, ceiling.key, message, f"Lower it to {value} or less.")


def tokens_stay_out(runners: Iterable[Runner]) -> Iterator[Finding]:
    for runner in runners:
        tokens = (runner.values["runnerToken"], runner.values["runnerRegistrationToken"], runner.entry["token"])
        for field in (*tokens, runner.entry["cache"]["s3"]["SecretKey"], runner.kubernetes["bearer_token"]):
            if is_written_out(field):
                message = f"{field.key} is written out, so anyone who can read the file or the release has it."
                yield written_out(field, field.key, message)
