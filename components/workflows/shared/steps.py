"""The parts of an Argo template. Every pod is made by `pod_step`, so none lacks a pool, a deadline or its locks."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from components.site import SECRETS_PATH
from components.workflows.shared.locks import claim_locks, mounted_claims
from components.workflows.shared.script import script
from components.workflows.shared.scripts.marks import LIMITED
from foxcore.objects.manifest import Json, without_empty
from foxcore.placement.pool import NO_SCALE_DOWN

SMALL = {"requests": {"cpu": "100m", "memory": "256Mi"}}

# Only the start of a step's message tells a lost node from a failing test. What a container printed comes later in it.
_NODE_LOSS = [
    "pod deleted",
    "Pod was terminated in response to imminent node shutdown",
    "Pod was rejected",
    "pod failed: neither main nor wait container",  # The node vanished while both ran.
    "[a-z-]+: ContainerStatusUnknown",
    "[a-z-]+: Error [(]exit code 143[)]",  # A drain's SIGTERM.
]
RETRY_ON_NODE_LOSS = {
    "limit": "2",
    "retryPolicy": "Always",
    "expression": f"lastRetry.message matches '^({'|'.join(_NODE_LOSS)})'",
}


@dataclass(frozen=True)
class Mount:
    """A volume and its place. Mounting it in a container also declares it on the pod."""

    name: str
    path: str
    source: Json
    read_only: bool = False


def scratch(name: str, path: str, **empty_dir: str) -> Mount:
    return Mount(name, path, {"emptyDir": empty_dir})


def claim_mount(name: str, path: str, claim: str, *, read_only: bool = False) -> Mount:
    return Mount(name, path, {"persistentVolumeClaim": {"claimName": claim}}, read_only)


def secret_mounts(names: Iterable[str]) -> list[Mount]:
    return [
        Mount(f"secret-{index}", f"{SECRETS_PATH}/{name}", {"secret": {"secretName": name}}, read_only=True)
        for index, name in enumerate(dict.fromkeys(names))
    ]


OUT = scratch("out", "/out")
"""Where a step leaves its outputs. Argo's `wait` container reads them here, also after a failure."""


@dataclass(frozen=True)
class Container:
    image: str
    script: Path
    env: Mapping[str, str | Json]
    """Text, or a `valueFrom`. A script takes its paths from here too, so that a test can run it as a process."""
    mounts: Sequence[Mount] = ()
    resources: Json | None = None

    @property
    def body(self) -> Json:
        # Kubernetes expands $(NAME) in a value from the variables before it. With secrets last, no value can name one.
        plain = [{"name": name, "value": value} for name, value in sorted(self.env.items()) if isinstance(value, str)]
        secret = [{"name": name, "valueFrom": value} for name, value in self.env.items() if not isinstance(value, str)]
        mounts = [{"name": m.name, "mountPath": m.path, "readOnly": m.read_only or None} for m in self.mounts]
        fields = {
            "image": self.image,
            **script(self.script),
            "env": plain + secret,
            "volumeMounts": [without_empty(mount) for mount in mounts],
            "resources": self.resources or SMALL,
            "terminationMessagePolicy": "FallbackToLogsOnError",
        }
        return without_empty(fields)


def pod_step(
    name: str,
    placement: Json,
    main: Container,
    *,
    minutes: int,
    before: Mapping[str, Container] | None = None,
    beside: Mapping[str, Container] | None = None,
    inputs: Sequence[str] = (),
    downloads: Sequence[Json] = (),
    outputs: Sequence[Json] = (),
    uploads: Sequence[Json] = (),
    labels: Mapping[str, str] | None = None,
    annotations: Mapping[str, str] | None = None,
    locked_by_caller: bool = False,
) -> Json:
    """A template that runs one pod for at most `minutes`, with init containers `before` and sidecars `beside`."""
    before, beside = before or {}, beside or {}
    mounts = {mount.name: mount for part in [main, *before.values(), *beside.values()] for mount in part.mounts}
    template = {
        "name": name,
        "metadata": without_empty(
            {"annotations": {**NO_SCALE_DOWN, **(annotations or {})}, "labels": {**LIMITED, **(labels or {})}}
        ),
        **placement,
        "inputs": without_empty({"parameters": [{"name": key} for key in inputs], "artifacts": list(downloads)}),
        "outputs": without_empty({"parameters": list(outputs), "artifacts": list(uploads)}),
        "activeDeadlineSeconds": minutes * 60,
        "retryStrategy": dict(RETRY_ON_NODE_LOSS),
        "volumes": [{"name": mount.name, **mount.source} for mount in mounts.values()],
        "initContainers": [{"name": key, **part.body} for key, part in before.items()],
        "container": main.body,
        "sidecars": [{"name": key, **part.body} for key, part in beside.items()],
    }
    locks = {} if locked_by_caller else claim_locks(mounted_claims(template))
    return without_empty({**template, "synchronization": locks})


def output(name: str, default: str, *, reported: bool = False) -> Json:
    """The content of the file `name` in `OUT`. A reported output is also one of the workflow's."""
    source = {"path": f"{OUT.path}/{name}", "default": default}
    return without_empty({"name": name, "valueFrom": source, "globalName": name if reported else None})


def output_ref(step: str, name: str) -> str:
    return f"{{{{steps.{step}.outputs.parameters.{name}}}}}"


def call(template: str, arguments: Mapping[str, str] | None = None, **fields: object) -> Json:
    """A step that runs `template`, and is named after it."""
    parameters = [{"name": name, "value": value} for name, value in (arguments or {}).items()]
    step = {"name": template, "template": template, "arguments": without_empty({"parameters": parameters})}
    return without_empty({**step, **fields})


def in_order(name: str, *calls: Json, inputs: Sequence[str] = (), **fields: object) -> Json:
    """A template that runs `calls` one after another."""
    declared = without_empty({"parameters": [{"name": key} for key in inputs]})
    return without_empty({"name": name, "inputs": declared, **fields, "steps": [[step] for step in calls]})
