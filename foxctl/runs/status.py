"""Reads a Workflow's status: its steps, the locks that it waits for, and what it stored."""

import base64
import gzip
import json
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from components.workflows.shared.scripts.marks import GAVE_UP
from foxcore.objects.manifest import Json, map_at

FINISHED = ("Succeeded", "Failed", "Error")
_NODE_FIELDS = ("nodes", "compressedNodes", "offloadNodeStatusVersion")


@dataclass(frozen=True)
class RunStatus:
    body: Json

    @property
    def name(self) -> str:
        return str(self.body["metadata"]["name"])

    @property
    def status(self) -> Json:
        status = self.body.get("status") or {}
        # Before 4.0.10, Argo reports success for a workflow that was terminated while it waited for a lock.
        # It then has no node, or a first one that did not succeed.
        first = map_at(status, "nodes", self.name).get("phase")
        ran = any(map(status.get, _NODE_FIELDS)) and first not in ("Pending", "Running", "Failed", "Error")
        if status.get("phase") == "Succeeded" and not ran:
            return status | {"phase": "Failed", "message": "it was ended before its first step"}
        return status

    @property
    def phase(self) -> str:
        return self.status.get("phase") or ""

    @property
    def namespace(self) -> str:
        return str(self.body["metadata"]["namespace"])

    @property
    def spec(self) -> Json:
        """The template's, with what the run was given over it."""
        return {**map_at(self.status, "storedWorkflowTemplateSpec"), **map_at(self.body, "spec")}

    @property
    def parameters(self) -> dict[str, str]:
        specs = map_at(self.status, "storedWorkflowTemplateSpec"), map_at(self.body, "spec")
        return {name: value for spec in specs for name, value in parameter_values(spec.get("arguments")).items()}

    @property
    def gave_up(self) -> str | None:
        """Why the run was ended for want of a node, if it was."""
        return map_at(self.body, "metadata", "annotations").get(GAVE_UP)

    @property
    def state(self) -> str:
        stopped = self.spec.get("shutdown") and not self.gave_up
        if self.phase in FINISHED:
            return "succeeded" if self.phase == "Succeeded" else "stopped" if stopped else "failed"
        if stopped:
            return "stopping"
        phases = {node["phase"] for node in self.steps if not node.get("synchronizationStatus")}
        if "Running" in phases:
            return "running"
        if any(self.awaited_locks()) and "Pending" not in phases:
            return "queued"
        return "pending" if "Pending" in phases or not self.nodes else "running"

    @cached_property
    def nodes(self) -> dict[str, Json]:
        packed = self.status.get("compressedNodes")
        nodes = json.loads(gzip.decompress(base64.b64decode(packed))) if packed else self.status.get("nodes") or {}
        return dict(sorted(nodes.items(), key=lambda item: (item[1].get("startedAt") or "", item[1]["name"])))

    @property
    def steps(self) -> list[Json]:
        """The nodes that do something, as opposed to grouping others."""
        return [node for node in self.nodes.values() if node["type"] in ("Pod", "Skipped", "Suspend", "HTTP", "Plugin")]

    def label(self, node: Json) -> str:
        """Such as `seed(2) train(0) retry 1`: the step, and its place in each loop around it."""
        path = re.sub(r"\[\d+\]", "", node["name"].removeprefix(self.name))
        attempt = re.search(r"\((\d+)\)$", path) if (node.get("nodeFlag") or {}).get("retried") else None
        parts = re.findall(r"\.([^.(]+)(?:\(\d+:(.*?)\)(?=\.|\(|$))?", path)
        words = [f"{name}({item})" if item else name for name, item in parts[:-1] if item]
        words += [f"{name}({item})" if item else name for name, item in parts[-1:]] or [node.get("templateName", "")]
        return " ".join([*words, *([f"retry {attempt[1]}"] if attempt and attempt[1] != "0" else [])]) or self.name

    def awaited_locks(self) -> Iterator[tuple[str, str]]:
        """Who waits, and for which lock."""
        for node in self.nodes.values():
            lock = map_at(node, "synchronizationStatus").get("waiting")
            if lock and node["phase"] not in FINISHED and node.get("id") not in self._holders(lock):
                yield self.label(node), lock
        if not self.nodes:
            # Argo leaves a lock under `waiting` once the run has it.
            yield from ((self.name, lock) for lock in self._locks("waiting") if not self.holds(lock))

    def holds(self, lock: str) -> bool:
        return lock in self._locks("holding")

    def _locks(self, state: str) -> list[str]:
        by_kind = self.status.get("synchronization") or {}
        return [entry[kind] for kind in by_kind for entry in (by_kind[kind] or {}).get(state) or []]

    def _holders(self, lock: str) -> set[str]:
        """The ids of the nodes that hold it."""
        by_kind = map_at(self.status, "synchronization")
        held = [one for kind in by_kind for one in map_at(by_kind, kind).get("holding") or [] if one[kind] == lock]
        return {key.rpartition("/")[2] for one in held for key in one.get("holders") or [one.get("holder", "")]}

    @property
    def outputs(self) -> dict[str, str]:
        return parameter_values(self.status.get("outputs"))

    def artifacts(self, node: Json) -> Iterator[tuple[str, str, str]]:
        """The name, bucket and key of each one that the step stored."""
        default_bucket = map_at(self.status, "artifactRepositoryRef", "artifactRepository", "s3").get("bucket", "")
        for artifact in map_at(node, "outputs").get("artifacts") or []:
            if place := artifact.get("s3"):
                yield artifact["name"], place.get("bucket") or default_bucket, place.get("key", "")

    def stored(self, *, logs: bool, but: Collection[str] = ()) -> list[str]:
        """The addresses of the archived logs, or of everything else."""
        artifacts = (one for node in self.steps for one in self.artifacts(node) if one[0] not in but)
        return sorted({f"s3://{bucket}/{key}" for name, bucket, key in artifacts if name.endswith("-logs") == logs})


def parameter_values(holder: Json | None) -> dict[str, str]:
    return {one["name"]: str(one.get("value", "")) for one in (holder or {}).get("parameters") or []}


def describe_wait(lock: str, runs: Iterable[RunStatus], waiter: str = "") -> str:
    names = [run.name for run in runs if run.holds(lock)]
    if names == [waiter]:
        return f"takes its turn at {lock.rpartition('/')[2]} after another step of this run"
    holders = ", ".join(name for name in names if name != waiter)
    return f"waits for the lock {lock.rpartition('/')[2]}" + (f", held by {holders}" if holders else "")


def why_failed(node: Json) -> str:
    """A container's message ends with the tail of its log, of which the last line says most."""
    cause, end_of_cause, log = (node.get("message") or "no reason given").strip().partition("): ")
    return cause + end_of_cause + log.rpartition("\n")[2]
