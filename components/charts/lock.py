"""What `foxctl charts lock` has recorded of one entry of `charts`, and whether that still holds."""

import hashlib
import json
import shlex
from dataclasses import dataclass
from pathlib import Path

from components.charts.settings import InstallSettings
from foxcore.documents.origin import Origin
from foxcore.documents.text_file import display_name
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.project import Project
from foxcore.rules.finding import listing

FORMAT = 1
MARK = "foxhunt lock "
"""Starts the description of a release. The id of its lock follows."""


@dataclass(frozen=True)
class Entry:
    """One of `charts`, with all that decides what it renders to."""

    name: str
    settings: InstallSettings
    namespace: str
    kubernetes_version: str
    project: Project

    @property
    def release(self) -> str:
        return self.settings.release or self.name

    @property
    def lock_file(self) -> Path:
        return self.project.locks_dir / f"{self.name}.json"

    @property
    def archive(self) -> Path:
        """The chart itself. It is deployed from here, so a repository cannot change or withdraw it."""
        return self.project.locks_dir / f"{self.name}.tgz"

    @property
    def local_chart(self) -> Path | None:
        chart = self.settings.chart
        return self.project.root / str(chart.path) if chart and chart.is_local else None

    def lock(self, objects: list[Json]) -> Json:
        """Each input has a digest of its own, so that a stale lock can say what has changed."""
        lock = {"format": FORMAT, "digests": self._digests(objects), "objects": objects}
        return {"id": id_of(lock), **lock}

    def locked_objects(self, origin: Origin) -> list[Json]:
        try:
            lock = json.loads(self.lock_file.read_bytes())
            if lock["format"] > FORMAT:
                raise InputError(f"{display_name(self.lock_file)} was written by a later foxhunt. Upgrade this one.")
            objects: list[Json] = lock["objects"]
            changed = [what for what, digest in self._digests(objects).items() if lock["digests"].get(what) != digest]
            problem = f"Its lock is stale: {listing(changed)} changed" if changed else ""
        except FileNotFoundError:
            problem = "It has no lock"
        except (ValueError, LookupError, TypeError, AttributeError):
            problem = f"{display_name(self.lock_file)} is damaged"
        if problem:
            command = shlex.join(["foxctl", "charts", "lock", self.name, "--stack", self.project.stack])
            raise InputError(f"{origin.at()}: charts.{self.name}: {problem}. Run: {command}")
        return objects

    def _digests(self, objects: list[Json]) -> dict[str, str]:
        source = self.settings.chart or self.settings.manifest
        inputs: Json = {
            "the source": source and source.model_dump(),
            "the namespace": self.namespace,
            "the lock file": objects,
        }
        if self.settings.chart:
            inputs |= {
                "the values": self.settings.values,
                "the release's name": self.release,
                "the Kubernetes version": self.kubernetes_version.split(".")[:2],
                "the locked archive": _contents(self.archive),
                "the chart's files": self.local_chart and _contents(self.local_chart),
            }
        return {what: _digest(json.dumps(value, sort_keys=True).encode()) for what, value in inputs.items()}


def lock_id(lock_file: Path) -> str:
    return id_of(json.loads(lock_file.read_bytes()))


def id_of(lock: Json) -> str:
    """A formatter does not change it. Locks that hold none were deployed under git's id of their file."""
    if "id" in lock:
        return str(lock["id"])
    content = as_written(lock).encode()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()


def as_written(lock: Json) -> str:
    return json.dumps(lock, indent=1) + "\n"


def _contents(path: Path) -> dict[str, str]:
    """Of a file or a folder. Line ends and hidden files differ from one checkout to the next, and do not count."""
    if path.is_file():
        return {"": _digest(path.read_bytes())}
    names = (file.relative_to(path) for file in path.rglob("*") if file.is_file())
    return {
        name.as_posix(): _digest((path / name).read_bytes().replace(b"\r\n", b"\n"))
        for name in names
        if not any(part.startswith(".") for part in name.parts)
    }


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
