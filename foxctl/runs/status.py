"""Reads a Workflow's status: its steps, the locks that it waits for, and what it stored."""

import base64
import gzip
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

from foxcore.objects.manifest import Json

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
        if status.get("phase") == "Succeeded" and not any(map(status.get, _NODE_FIELDS)):
            return status | {"phase": "Failed", "message": "it was ended before its first step"}
        return status

    @property
    def phase(self) -> str:
        return self.status.get("phase") or ""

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
            if (lock := (node.get("synchronizationStatus") or {}).get("waiting")) and node["phase"] not in FINISHED:
                yield self.label(node), lock
        if not self.nodes:
            yield from ((self.name, lock) for lock in self._locks("waiting"))

    def holds(self, lock: str) -> bool:
        return lock in self._locks("holding")

    def _locks(self, state: str) -> list[str]:
        by_kind = self.status.get("synchronization") or {}
        return [entry[kind] for kind in by_kind for entry in (by_kind[kind] or {}).get(state) or []]

    @property
    def outputs(self) -> dict[str, str]:
        parameters = (self.status.get("outputs") or {}).get("parameters") or []
        return {parameter["name"]: parameter.get("value", "") for parameter in parameters}

    def stored(self, *, logs: bool) -> list[str]:
        """The addresses of the archived logs, or of everything else."""
        repository = (self.status.get("artifactRepositoryRef") or {}).get("artifactRepository") or {}
        default_bucket = (repository.get("s3") or {}).get("bucket")
        artifacts = (one for node in self.steps for one in (node.get("outputs") or {}).get("artifacts") or [])
        places = [one["s3"] for one in artifacts if one.get("s3") and one["name"].endswith("-logs") == logs]
        return sorted({f"s3://{place.get('bucket') or default_bucket}/{place.get('key', '')}" for place in places})


def describe_wait(lock: str, runs: Iterable[RunStatus]) -> str:
    holders = ", ".join(run.name for run in runs if run.holds(lock))
    return f"waits for the lock {lock.rpartition('/')[2]}" + (f", held by {holders}" if holders else "")


def why_failed(node: Json) -> str:
    """A container's message ends with the tail of its log, of which the last line says most."""
    cause, end_of_cause, log = (node.get("message") or "no reason given").strip().partition("): ")
    return cause + end_of_cause + log.rpartition("\n")[2]
