"""What `foxctl adopt` has decided so far: the settings, the exported files, and what it leaves alone."""

from copy import deepcopy
from dataclasses import dataclass, field

from components.loader import bundle_of
from components.platform import Platform
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.documents.yaml_scalars import KUBECTL
from foxcore.errors import InputError
from foxcore.objects.exported import drop_server_fields
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import Bundle
from foxcore.project import MANIFESTS, NAMESPACE, Project
from foxctl.adoption.leaks import SecretFinder
from foxctl.live.objects import Live
from foxctl.stack_data import describe_settings
from foxctl.yaml_writer import dump_yaml

_WRITTEN_BY_CONTROLLERS = ("cronworkflows.argoproj.io/last-used-schedule",)


@dataclass
class Plan:
    stack: str
    secrets: SecretFinder
    settings: Json = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)
    """The text of each exported object, by its path in the project."""
    safety_commands: list[str] = field(default_factory=list)
    """Those that keep the data safe, whatever the first `pulumi up` does."""
    secret_commands: list[str] = field(default_factory=list)
    adopted: set[str] = field(default_factory=set)
    """Live objects and releases, as `str` names them."""
    unmanaged: dict[str, str] = field(default_factory=dict)
    """What is left alone, and why."""
    notes: list[str] = field(default_factory=list)
    namespace: str = NAMESPACE
    folder: str = MANIFESTS
    """Where the exported files go."""
    chart_files: dict[str, bytes] = field(default_factory=dict)
    """Locks, and charts that no repository holds, by their path in the project."""
    scratch: Project | None = None
    """Where those are while the plan is made."""

    def why_not_exportable(self, live: Live) -> str | None:
        if live.keeper:
            return f"it belongs to {live.keeper}"
        if place := self.secrets.find(_without_server_fields(live)):
            return f"it holds what looks like a secret, at {place}. Move that to a Secret, and adopt again"
        try:
            _read({live.key: dump_yaml(_without_server_fields(live))}, self.namespace)
        except InputError as error:
            return f"it could not be read back from manifests/: {error}"
        return None

    def export(self, live: Live, comment: str) -> None:
        """Writes the object as it is, and imports it."""
        name = f"{self.folder}/{live.kind.lower()}-{live.name.replace(':', '-')}.yaml"
        self.files[name] = f"# {comment}\n{dump_yaml(_without_server_fields(live))}"
        self.settings.setdefault("imports", []).append(f"{live.kind}/{live.name}")
        self.adopted.add(str(live))

    def describe(self, changes: Json | None = None) -> Platform:
        team = _read(self.files, self.namespace)
        return describe_settings(self.settings | (changes or {}), team, self.stack, self.scratch)


def _without_server_fields(live: Live) -> Json:
    body = deepcopy(live.body)
    for annotation in _WRITTEN_BY_CONTROLLERS:
        body["metadata"].get("annotations", {}).pop(annotation, None)
    drop_server_fields(body)
    return {key: body.pop(key) for key in ("apiVersion", "kind", "metadata")} | body


def _read(files: dict[str, str], namespace: str) -> Bundle:
    return bundle_of([document for name in files for document in parse_yaml(files[name], name, KUBECTL)], namespace)
