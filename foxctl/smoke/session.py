"""One smoke test from start to end: it asks, runs, and cleans up whatever happens."""

import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import typer

from components.platform import Platform
from foxcore.errors import InputError
from foxcore.placement.pool import Pool
from foxctl.checklist import Item, exit_code, print_checklist
from foxctl.console import EXIT_NO, progress
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.smoke.cleanup import clean_up, remains, removal_by_hand
from foxctl.smoke.plan import make_plan
from foxctl.smoke.running import Run
from foxctl.target import Target

_NOT_IN_A_SANDBOX = {
    "gpu": "The sandbox's nodes have no GPU and no driver.",
    "image": "The sandbox pulls no image.",
    "allocatable": "The sandbox's nodes are made from the estimate.",
}
_SIMULATED = (
    "The autoscaler, the nodes and the disks are simulated, so this says nothing of Scaleway. The scheduler and MinIO "
    "are real, and the pods' scripts run as processes."
)


def smoke_test(platform: Platform, pools: list[Pool], target: Target, seconds: int, *, yes: bool, as_json: bool) -> int:
    """Returns the exit code."""
    with target.connect() as connection:
        cluster = Inventory(connection)
        plan, earlier = make_plan(platform, pools, cluster, seconds), remains(cluster)
        progress("\n".join(plan.cost()))
        if target.simulated:
            progress("That is on Scaleway. The sandbox costs nothing.")
        if earlier:
            progress("First removes the objects of another smoke test, which ends that test if it still runs.")
        if not (yes or _is_agreed()):
            progress("Nothing was started.")
            return EXIT_NO
        before = [clean_up(connection)] if earlier else []
        name = secrets.token_hex(3)
        with _noting_signals() as signals:
            try:
                items = Run(plan, name, connection, target).to_its_end(lambda: bool(signals))
            finally:
                after = _cleaned_up(connection, name)
    notes = ["The autoscaler removes the new nodes once they are idle."] if plan.new_nodes_go else []
    if target.simulated:
        items, notes = list(map(_in_a_sandbox, items)), [*notes, _SIMULATED]
    items += [*before, after]
    print_checklist(items, notes, as_json=as_json)
    return 128 + signals[0] if signals else exit_code(items)


def _cleaned_up(connection: Connection, name: str) -> Item:
    with suppress(OSError):  # The terminal may have gone.
        progress("Cleaning up.")
    try:
        item = clean_up(connection, name)
    except KeyboardInterrupt:
        progress(f"The cleanup was cut short. The next smoke test finishes it, and so does: {removal_by_hand(name)}")
        raise
    if sys.exception() and item.fix:  # No checklist will be printed.
        progress(f"It could not clean up. {item.message} Run: {item.fix}")
    return item


def _is_agreed() -> bool:
    if not (sys.stdin and sys.stdin.isatty()):
        raise InputError("There is no terminal at which to ask. To accept that cost, pass --yes.")
    return typer.confirm("Go on?", err=True)


@contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """The first is only noted, so that it cuts no request and no cleanup short. A second Ctrl-C ends the command."""
    received: list[int] = []

    def note(number: int, _frame: object) -> None:
        if received and number == signal.SIGINT:
            raise KeyboardInterrupt
        received.append(number)

    numbers = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
    # One that is ignored, as under nohup, stays so.
    before = {each: signal.signal(each, note) for each in numbers if signal.getsignal(each) != signal.SIG_IGN}
    try:
        yield received
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _in_a_sandbox(item: Item) -> Item:
    """An image that was left out, or that is refused, is so in a sandbox too."""
    if item.check not in _NOT_IN_A_SANDBOX or (item.check == "image" and item.verdict != "pass"):
        return item
    return replace(item, verdict="not checked", message=_NOT_IN_A_SANDBOX[item.check], fix="")
