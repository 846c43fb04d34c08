"""The logs of a run so far: from each pod that is still there, and from MinIO for the others."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import cache
from typing import NamedTuple

from lightkube import ApiError

from components.site import Site
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, map_at
from foxctl.console import progress
from foxctl.live.connection import Connection, is_denied
from foxctl.results.store import Stored, open_store
from foxctl.runs.following import pods_by_node
from foxctl.runs.logs import started_containers
from foxctl.runs.status import RunStatus


class Log(NamedTuple):
    step: str
    container: str
    text: str


def logs_of(run: RunStatus, step: str | None, connection: Connection, site: Site) -> Iterator[Log]:
    pods = pods_by_node(connection, run.namespace, run.name)
    with ExitStack() as opened:
        store = cache(lambda: opened.enter_context(open_store(connection, site)))
        for node in _steps_named(step, run):
            label = run.label(node)
            live = dict(_of_pod(pods[node["id"]], connection)) if node["id"] in pods else {}
            texts = live or {
                name.removesuffix("-logs"): store().read(Stored(bucket, key)).decode(errors="replace")
                for name, bucket, key in run.artifacts(node)
                if name.endswith("-logs")
            }
            if not texts:
                why = "its pod is gone, and stored none" if node.get("hostNodeName") else "it got no node"
                progress(f"{label} has no log: {'it has not started' if node['phase'] == 'Pending' else why}.")
            yield from (Log(label, container, text) for container, text in texts.items())


def _steps_named(wanted: str | None, run: RunStatus) -> list[Json]:
    """`train` stands for every `seed(S) train(F)`, and `seed(1)` for the folds of one."""
    steps = [node for node in run.steps if node["type"] == "Pod"]
    if wanted is None:
        return steps
    names = [
        {label, *label.split(), *(word.split("(")[0] for word in label.split())} for label in map(run.label, steps)
    ]
    if found := [node for node, own in zip(steps, names, strict=True) if wanted in own]:
        return found
    raise InputError(f"{run.name} has no step {wanted!r} so far. {suggest(wanted, set(map(run.label, steps)))}")


def _of_pod(pod: Json, connection: Connection) -> Iterator[tuple[str, str]]:
    metadata = map_at(pod, "metadata")
    path = f"/api/v1/namespaces/{metadata['namespace']}/pods/{metadata['name']}/log"
    for container, _ in started_containers(pod):
        try:
            yield container, connection.request("GET", path, params={"container": container}).text
        except ApiError as error:
            # The pod, or its node, may have gone a moment ago.
            if is_denied(error):
                raise
