"""Reads what `pulumi preview --json` prints. That document holds live values in clear; none of them leaves here raw."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from pydantic.alias_generators import to_camel

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.replacement import HELM_RELEASE
from foxctl.report.change import Change, FieldChange, Op, ResourceState, kind_of, name_of, type_of
from foxctl.report.fields import field_changes
from foxctl.report.privacy import scrubbed, words_in

_URN = r"urn:pulumi:[^:]+::[^:]+::.+?::.+"
_OPS: dict[Op, tuple[str, ...]] = {
    "replace": ("replace", "create-replacement", "delete-replaced", "import-replacement"),
    "delete": ("delete",),
    "import": ("import",),
    "create": ("create",),
    "update": ("update",),
}
"""By precedence: the engine can take several steps for one resource."""
_HARMLESS = (
    "same",
    "read",
    "read-replacement",
    "refresh",
    "discard",
    "discard-replaced",
    "remove-pending-replace",
    "diff",
)
_FINDING = re.compile(
    r"^(?:warning: )?(?P<file>.+?):(?P<line>\d+): (?P<severity>error|warning) \[(?P<rule>[\w-]+)\] (?P<message>.*)\n"
    r"\s*fix: (?P<fix>.*)$",
    re.MULTILINE,
)
_EXIT_OF_THE_PROGRAM = "Program exited with non-zero exit code"
"""What Pulumi's Python host adds to any error that the program raises."""
_LONGEST_MESSAGE = 1500
_WITHHELD = "Pulumi's message is withheld, as it can quote Helm values. Run the command yourself to read it."


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, hide_input_in_errors=True)


class _State(_Part):
    custom: bool = True
    inputs: Json = {}
    outputs: Json = {}
    protect: bool = False
    import_id: str = Field("", alias="importID")


class _Step(_Part):
    op: str
    urn: Annotated[str, Field(pattern=f"^{_URN}")]
    old_state: _State | None = None
    new_state: _State | None = None
    diff_reasons: list[str] = []
    replace_reasons: list[str] = []
    detailed_diff: Json | None = None

    @property
    def states(self) -> list[_State]:
        return [state for state in (self.old_state, self.new_state) if state]


class _Diagnostic(_Part):
    urn: Annotated[str, Field(pattern=f"^({_URN}|$)")] = ""
    message: str = ""
    severity: str = "info"


class _Document(_Part):
    config: Json = {}
    steps: list[_Step] = []
    diagnostics: list[_Diagnostic] = []
    change_summary: dict[str, int] | None = None
    maybe_corrupt: bool = False


@dataclass(frozen=True)
class Message:
    """One of the engine's diagnostics."""

    urn: str | None
    text: str

    def __str__(self) -> str:
        return f"{name_of(self.urn)}: {self.text}" if self.urn else self.text


@dataclass(frozen=True)
class LivePreview:
    stack: str | None
    changes: list[Change]
    findings: list[Json]
    """Those that the program logged."""
    errors: list[Message]
    warnings: list[Message]


def read_live_preview(text: str, name: str, exit_code: int = 0) -> LivePreview:
    document = _parsed(text, name)
    by_urn = defaultdict(list)
    for step in document.steps:
        if all(state.custom for state in step.states) and type_of(step.urn) != "pulumi:pulumi:Stack":
            by_urn[step.urn].append(step)
    changes = [change for urn in sorted(by_urn) if (change := _change(urn, by_urn[urn]))]

    private = _private_words(document)
    findings, messages = [], defaultdict(list)
    for diagnostic in document.diagnostics:
        findings += [_finding(match) for match in _FINDING.finditer(diagnostic.message)]
        if not _FINDING.search(diagnostic.message):
            messages[diagnostic.severity].append(_message(diagnostic, private))

    errors = [*(error for error in messages["error"] if error.text != "preview failed"), *_other_failures(document)]
    is_refused = any(finding["severity"] == "error" for finding in findings)
    errors = [error for error in errors if not (is_refused and _EXIT_OF_THE_PROGRAM in error.text)]
    said_why = errors or is_refused
    if not said_why and any(diagnostic.severity == "error" for diagnostic in document.diagnostics):
        errors.append(Message(None, "The preview failed, and Pulumi did not say why."))
    elif not said_why and exit_code:
        errors.append(Message(None, f"Pulumi ended with status {exit_code}. A policy pack may have refused."))
    elif not said_why and not (document.steps and document.change_summary is not None):
        errors.append(Message(None, "The preview ended before its summary, so changes may be missing."))
    stack = document.steps[0].urn.split("::")[0].removeprefix("urn:pulumi:") if document.steps else None
    return LivePreview(stack, changes, findings, _once(errors), _once(messages["warning"]))


def _parsed(text: str, name: str) -> _Document:
    unusable = f"{name} is not the output of `pulumi preview --json`"
    if not text.strip():
        raise InputError(f"{name} is empty. Pulumi stopped before it could preview anything: see what it printed.")
    try:
        document = _Document.model_validate_json(text)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{unusable}: {f'{place}: ' if place else ''}{first['msg']}.") from None
    if not document.model_fields_set:
        raise InputError(f"{unusable}: it has no steps and no diagnostics.")
    return document


def _change(urn: str, steps: list[_Step]) -> Change | None:
    ops = {step.op for step in steps}
    op: Op = next((op for op, spellings in _OPS.items() if ops.intersection(spellings)), "same")
    old = next((step.old_state for step in steps if step.old_state), None)
    new = next((step.new_state for step in reversed(steps) if step.new_state and op != "delete"), None)
    if op == "same" and not (old and new and old.protect != new.protect):
        return None
    reasons = dict.fromkeys(scrubbed(reason) for step in steps for reason in step.replace_reasons)
    if op == "import" and "update" not in ops:
        old = None
    fields = tuple(_fields(urn, steps, old, new)) if old and new and op != "same" else ()
    return Change(urn, op, _state(old), _state(new), fields, tuple(reasons))


def _state(state: _State | None) -> ResourceState | None:
    return ResourceState(state.inputs, state.protect, bool(state.import_id)) if state else None


def _is_private(step: _Step) -> bool:
    """Whether its values may have come from the cluster, where someone may have put a secret in clear."""
    adopted = step.op.startswith("import") or any(state.import_id for state in step.states)
    return adopted or type_of(step.urn) == HELM_RELEASE or kind_of(step.urn) == "Secret"


def _fields(urn: str, steps: list[_Step], old: _State, new: _State) -> Iterator[FieldChange]:
    engines = sorted({path for step in steps for path in step.detailed_diff or step.diff_reasons})
    private = any(map(_is_private, steps))
    # What was read from the cluster has many fields that the program leaves alone. The engine knows which count.
    ours = () if private and engines else field_changes(old.inputs, new.inputs, "paths" if private else "values")
    yield from ours
    covered = {_top(field.path) for field in ours}
    yield from (FieldChange(scrubbed(path)) for path in engines if _top(path) not in covered)


def _top(path: str) -> str:
    return re.split(r"[.\[]", path)[0]


def _private_words(document: _Document) -> set[str]:
    """The words of Helm values and Secrets, but for those that the stack file or a name gives away."""
    contents = [
        [part.get(key) for part in (state.inputs, state.outputs) for key in ("values", "data", "stringData")]
        for step in document.steps
        for state in step.states
        if _is_private(step)
    ]
    return words_in(contents) - words_in([document.config, [step.urn for step in document.steps]])


def _message(diagnostic: _Diagnostic, private: set[str]) -> Message:
    urn = diagnostic.urn if diagnostic.urn and type_of(diagnostic.urn) != "pulumi:pulumi:Stack" else None
    text = re.sub(r"^(error|warning): ", "", diagnostic.message.strip())
    if HELM_RELEASE in diagnostic.urn + text:
        return Message(urn, _WITHHELD)
    text = scrubbed(text, private)
    if len(text) > _LONGEST_MESSAGE:  # The cause is at the end of a traceback, and at the start of anything else.
        text = f"{text[: _LONGEST_MESSAGE // 2]} … {text[-_LONGEST_MESSAGE // 2 :]}"
    return Message(urn, text)


def _finding(match: re.Match[str]) -> Json:
    return {**match.groupdict(), "line": int(match["line"])}


def _other_failures(document: _Document) -> Iterator[Message]:
    known = {*_HARMLESS}.union(*_OPS.values())
    for step in document.steps:
        if step.op not in known:
            yield Message(step.urn, f"This report does not know the operation {step.op!r}.")
    if document.maybe_corrupt:
        yield Message(None, "Pulumi says that some resources may be corrupt.")


def _once(messages: list[Message]) -> list[Message]:
    return list(dict.fromkeys(messages))
