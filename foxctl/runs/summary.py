"""What `foxctl run` prints when a run has ended."""

import posixpath
from collections.abc import Iterator
from itertools import groupby

from components.workflows.shared.build import UNRESOLVED
from components.workflows.shared.gpu_run import PROFILE_FILES
from foxctl.runs.status import RunStatus

_LISTED_PER_BUCKET = 4


def summary(run: RunStatus, binaries_bucket: str, *, simulated: bool) -> Iterator[str]:
    if run.state == "failed":
        yield f"{run.name} failed: {run.gave_up or _failed_steps(run)}"
    else:
        yield f"{run.name} {'was stopped' if run.state == 'stopped' else run.state}"
    yield from (f"{name}: {value}" for name, value in run.outputs.items() if value != UNRESOLVED)
    results = results_of(run, binaries_bucket)
    if results:
        yield "Results, if the steps wrote them, would be in:" if simulated else "Results:"
        yield from (
            f"  {line}" for _, addresses in groupby(results, _bucket_of) for line in _shortened(list(addresses))
        )
    if simulated:
        yield "The pods were simulated: no container ran, and nothing was stored."
    elif results or run.stored(logs=True):
        yield f"Download {'them and the logs' if results else 'the logs'}: foxctl fetch {run.name}"


def results_of(run: RunStatus, binaries_bucket: str) -> list[str]:
    # A template cannot declare an output for only some of its runs.
    unasked = PROFILE_FILES if run.parameters.get("profile") == "false" else ()
    return [address for address in run.stored(logs=False, but=unasked) if _bucket_of(address) != binaries_bucket]


def _failed_steps(run: RunStatus) -> str:
    """The workflow's own message only names a node by its id."""
    attempts = [node.get("children", []) for node in run.nodes.values() if node["type"] == "Retry"]
    retried = {attempt for of_one_step in attempts for attempt in of_one_step[:-1]}
    failed = [node for node in run.steps if node["phase"] in ("Failed", "Error") and node["id"] not in retried]
    return ", ".join(run.label(node) for node in failed) or run.status.get("message") or "no reason given"


def _bucket_of(address: str) -> str:
    return address.split("/")[2]


def _shortened(addresses: list[str]) -> list[str]:
    if len(addresses) <= _LISTED_PER_BUCKET:
        return addresses
    folder = posixpath.commonpath([address.removeprefix("s3://") for address in addresses])
    return [f"s3://{folder}/ ({len(addresses)} of them)"]
