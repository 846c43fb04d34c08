"""A Kubernetes object as plain data. Generated and hand-written objects are the same kind of thing."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from foxcore.documents.origin import Origin

Json = dict[str, Any]

PART_OF = {"app.kubernetes.io/part-of": "foxhunt"}
_FAMILIAR_GROUPS = {
    *(
        f"{name}.k8s.io"
        for name in ("storage", "networking", "rbac.authorization", "scheduling", "node", "apiextensions")
    ),
    "argoproj.io",
}


@dataclass(frozen=True)
class SecretRef:
    """Stands where a secret value will go. Only `declare` resolves it, so checks never hold a secret."""

    key: str
    """The top-level secret in the stack file."""
    purpose: str | None = None
    """If set, the value is not the secret but a one-way derivation of it, different for each purpose."""
    within: Callable[[str], str] | None = field(default=None, compare=False)
    """If set, makes the value from the secret, such as a file that holds it."""


@dataclass(frozen=True)
class Lifecycle:
    """How Pulumi treats a resource, beyond its content."""

    protect: bool = False
    import_id: str | None = None
    ignore_changes: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()
    """The types of the other components that may have declared it. Without them, a move is a delete and a create."""
    is_listed_by_default: bool = False
    """Whether the shipped stack file has it under `external`, so that an entry there does not prove that it exists."""


@dataclass(frozen=True)
class Manifest:
    body: Json
    origin: Origin
    lifecycle: Lifecycle = Lifecycle()
    author: Literal["stack", "team"] = "stack"
    stable_name: str | None = None
    """What the object is known by when its `metadata.name` changes with its content."""
    replaces: "Manifest | None" = None
    """The stack's own object, which this one of the team's is declared instead of."""

    @property
    def api_version(self) -> str:
        return str(self.body["apiVersion"])

    @property
    def kind(self) -> str:
        return str(self.body["kind"])

    @property
    def name(self) -> str:
        metadata = self.body["metadata"]
        return str(self.stable_name or metadata.get("name") or metadata["generateName"])

    @property
    def namespace(self) -> str | None:
        """None for an object that belongs to the whole cluster."""
        namespace: str | None = self.body["metadata"].get("namespace")
        return namespace

    @property
    def logical_name(self) -> str:
        return f"{self.namespace}/{self.name}" if self.namespace else self.name

    @property
    def identity(self) -> tuple[str, str]:
        return qualified_kind(self.api_version, self.kind), self.logical_name

    def __str__(self) -> str:
        return f"{self.kind}/{self.name}"


def qualified_kind(api_version: str, kind: str) -> str:
    """Such as Cluster.postgresql.cnpg.io. Kubernetes' and Argo's own kinds go by their names alone."""
    group = api_version.rpartition("/")[0]
    return kind if "." not in group or group in _FAMILIAR_GROUPS else f"{kind}.{group}"


def kube_object(
    api_version: str,
    kind: str,
    name: str,
    namespace: str | None,
    *,
    labels: dict[str, str] | None = None,
    annotations: Json | None = None,
    **fields: Any,
) -> Json:
    """The body of one of the stack's own objects."""
    metadata = {
        "name": name,
        "namespace": namespace,
        "labels": PART_OF | (labels or {}),
        "annotations": annotations,
    }
    return {"apiVersion": api_version, "kind": kind, "metadata": without_empty(metadata), **fields}


def annotated(manifest: Manifest, annotations: Json) -> Manifest:
    """A copy with more annotations. Those that it has already win."""
    metadata = manifest.body["metadata"]
    metadata = metadata | {"annotations": annotations | (metadata.get("annotations") or {})}
    return replace(manifest, body=manifest.body | {"metadata": metadata})


def without_empty(fields: Json) -> Json:
    """Leaves out what is unset. The API server drops it too, and Pulumi would report the difference."""
    return {key: value for key, value in fields.items() if value not in (None, [], {})}


def value_at(data: Any, *path: str) -> Any:
    """None if a key is missing, or if anything on the way is no map."""
    for key in path:
        data = data.get(key) if isinstance(data, Mapping) else None
    return data


def map_at(data: Any, *path: str) -> Json:
    """Empty if there is no map there."""
    value = value_at(data, *path)
    return value if isinstance(value, dict) else {}
