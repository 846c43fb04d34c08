"""Takes accepted findings out, and reports the waivers that accept nothing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from components.errors import suggest
from components.kube.origin import Origin
from components.rules import catalog as rules
from components.rules.finding import Finding
from components.settings.checks import Waiver


def apply_waivers(findings: Iterable[Finding], waivers: Sequence[Waiver], stack_file: Origin) -> list[Finding]:
    exact: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    patterns = []
    for index, waiver in enumerate(waivers):
        if "*" in waiver.object:
            patterns.append((index, re.compile(".*".join(map(re.escape, waiver.object.split("*"))))))
        else:
            exact[waiver.rule, waiver.object].append(index)

    kept, used = [], set()
    for finding in findings:
        candidates = exact[finding.rule, finding.object] + [
            index
            for index, pattern in patterns
            if waivers[index].rule == finding.rule and pattern.fullmatch(finding.object)
        ]
        accepting = {index for index in candidates if waivers[index].subject in (None, finding.subject)}
        used |= accepting
        if not accepting:
            kept.append(finding)
    return [*kept, *_unused(waivers, used, stack_file)]


def _unused(waivers: Sequence[Waiver], used: set[int], stack_file: Origin) -> Iterator[Finding]:
    for index, waiver in enumerate(waivers):
        if index in used:
            continue
        if waiver.rule in rules.BY_NAME:
            message = f"This waiver of {waiver.rule} for {waiver.object} matches no finding, and would hide a new one."
            fix = "Remove it, or copy the object and the subject from `foxctl check --json`."
        else:
            message = f"No rule is named {waiver.rule!r}, so this waiver accepts nothing."
            fix = suggest(waiver.rule, rules.BY_NAME)
        yield rules.UNUSED_WAIVER.about("waivers", stack_file.at("waivers", index), str(index), message, fix)
