"""Takes accepted findings out, and reports the waivers that accept nothing."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fnmatch import fnmatchcase

from foxcore.documents.origin import Origin
from foxcore.errors import suggest
from foxcore.rules.finding import BY_NAME, Finding, Rule
from foxcore.rules.unknowns import UNCHECKED_WORKLOAD
from foxcore.settings.checks import Waiver

UNUSED_WAIVER = Rule(
    "unused-waiver",
    "warning",
    finds="A waiver matches no finding. Left in place, it would hide a new one.",
    remedy="Remove it.",
    is_advice=True,
)


def apply_waivers(findings: Iterable[Finding], waivers: Sequence[Waiver]) -> list[Finding]:
    accepting = _matcher(waivers)
    return [finding for finding in findings if not accepting(finding)]


def unused_waivers(findings: Iterable[Finding], waivers: Sequence[Waiver], stack_file: Origin) -> Iterator[Finding]:
    accepting = _matcher(waivers)
    used = {index for finding in findings for index in accepting(finding)}
    for index, waiver in enumerate(waivers):
        # What __main__.py adds is seen only by the preview, so such a waiver cannot be judged here.
        if index in used or waiver.rule == UNCHECKED_WORKLOAD.name:
            continue
        if waiver.rule in BY_NAME:
            message = f"This waiver of {waiver.rule} for {waiver.object} matches no finding, and would hide a new one."
            fix = "Remove it, or copy the object and the subject from `foxctl check --json`."
        else:
            message = f"No rule is named {waiver.rule!r}, so this waiver accepts nothing."
            fix = suggest(waiver.rule, BY_NAME)
        yield UNUSED_WAIVER.about("waivers", stack_file.at("waivers", index), str(index), message, fix)


def _matcher(waivers: Sequence[Waiver]) -> Callable[[Finding], list[int]]:
    """Gives the positions of the waivers that accept a finding."""
    by_target: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for index, waiver in enumerate(waivers):
        by_target[waiver.rule, "*" if "*" in waiver.object else waiver.object].append(index)

    def accepting(finding: Finding) -> list[int]:
        by_pattern = [
            index for index in by_target[finding.rule, "*"] if fnmatchcase(finding.object, waivers[index].object)
        ]
        candidates = by_target[finding.rule, finding.object] + by_pattern
        return [index for index in candidates if waivers[index].subject in (None, finding.subject)]

    return accepting
