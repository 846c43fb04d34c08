"""What one run of a Pulumi program has built so far, for the checks at its end."""

import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from weakref import WeakKeyDictionary

import pulumi
from pulumi.runtime.settings import get_monitor

from foxcore.design import Claim, Design
from foxcore.documents.origin import Origin
from foxcore.documents.text_file import display_name
from foxcore.errors import InputError
from foxcore.objects.secret_words import hidden
from foxcore.parts.bundle import Part
from foxcore.placement.pool import Pool
from foxcore.rules.finding import Finding
from foxcore.rules.verdict import Verdict


@dataclass(repr=False)  # asyncio takes the repr of a task's result, which would hold every manifest.
class Run:
    despite_errors: bool = False
    """Set by whoever runs the program on mocks, to see what it would declare if no rule stopped it."""
    platform: Design | None = None
    """What `checked_stack` read from the stack file."""
    verdict: Verdict | None = None
    """Of the rules' last run, with what the program has declared past them since."""
    escaped: list[Finding] = field(default_factory=list)
    warned: set[Finding] = field(default_factory=set)
    checked: set[tuple[str, str]] = field(default_factory=set)
    """The Pulumi type and name of all that the rules have read, or will."""
    refusal: pulumi.RunError | None = None
    declared: set[tuple[str, str]] = field(default_factory=set)
    """The identity of each object and release that a component has declared."""
    parts: list[Part] = field(default_factory=list)
    """Those that were built from arguments, with the pools and claims that they were given."""
    pools: dict[str, Pool] = field(default_factory=dict)
    claims: dict[str, Claim] = field(default_factory=dict)
    secrets: defaultdict[str, dict[str, pulumi.Input[str]]] = field(default_factory=lambda: defaultdict(dict))
    """By namespace. A component may refer to another's, as a runner does that restarts with MinIO's keys."""
    kubernetes_version: str | None = None
    is_unchecked: bool = False
    """Whether a component has been built from arguments since the rules last ran."""

    def once_checked(self, opts: pulumi.ResourceOptions | None) -> pulumi.ResourceOptions:
        """Holds a component back until the program has ended. Pulumi would register it even if the program raised."""

        async def verdict() -> list[pulumi.Resource]:
            if self.refusal:
                raise self.refusal
            if self.is_unchecked:
                self.is_unchecked = False
                pulumi.log.warn("No rule has checked these components. End the program with check_components().")
            return []

        self.is_unchecked = True
        return pulumi.ResourceOptions.merge(
            opts, pulumi.ResourceOptions(depends_on=pulumi.Output.from_input(verdict()))
        )


# Each run has a monitor of its own, also when one process runs several programs.
_RUNS: WeakKeyDictionary[object, Run] = WeakKeyDictionary()


def this_run() -> Run:
    if (monitor := get_monitor()) is None:
        raise pulumi.RunError("This is a Pulumi program. Run it with `pulumi preview` or `foxctl preview`.")
    return _RUNS.setdefault(monitor, Run())


def calling_line() -> Origin:
    """The line of the program that called into this package, or into Pulumi."""
    frame = sys._getframe()
    while frame.f_back and frame.f_globals.get("__name__", "").startswith((f"{__package__}.", "pulumi")):
        frame = frame.f_back
    return Origin(display_name(Path(frame.f_code.co_filename)), frame.f_lineno)


@contextmanager
def as_run_error() -> Iterator[None]:
    """Pulumi prints a RunError with no traceback. What was built from arguments before it is not registered."""
    try:
        yield
    except InputError as error:
        this_run().refusal = refusal = pulumi.RunError(hidden(str(error)))
        raise refusal from error
