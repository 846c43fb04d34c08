"""What containers say of themselves that the API server accepts, and that may keep them from starting."""

import re
from collections.abc import Iterator

from foxcore.objects.field import Field

Doubts = Iterator[tuple[Field, str]]
"""Each with the words that complete a sentence about its object."""
CONTAINER_KEYS = ("containers", "initContainers", "container", "script", "sidecars")

_LONGEST_WORD = 2**17
"""Linux starts no program with a longer variable or argument."""


def container_doubts(containers: Field) -> Doubts:
    """Of what one of `CONTAINER_KEYS` holds."""
    yield from _shared_ports(containers) if containers.key == "containers" else ()
    for container in containers if isinstance(containers.value, list) else [containers]:
        yield from _probes(container)
        yield from _paths_with_variables(container)
        # Argo moves a step's long arguments to a file.
        for word in container.find(text=_is_too_long) if containers.key in ("containers", "initContainers") else ():
            yield word, "has a variable or an argument above 128 KiB, with which Linux starts no program"


def _shared_ports(containers: Field) -> Doubts:
    owners: dict[tuple[int | None, str], Field] = {}
    for container in containers:
        for port in container["ports"]:
            number, protocol = port["containerPort"].integer, port["protocol"].text or "TCP"
            if number and owners.setdefault((number, protocol), container) is not container:
                yield port, f"has two containers on the port {number}, and only one of them can listen there"


def _is_too_long(text: str) -> bool:
    return len(text.encode()) >= _LONGEST_WORD


def _probes(container: Field) -> Doubts:
    for probe in (container[key] for key in ("startupProbe", "readinessProbe", "livenessProbe") if key in container):
        port = probe["httpGet"]["port"] or probe["tcpSocket"]["port"]
        if (
            port.known_text
            and port.integer is None
            and all(each["name"].text != port.text for each in container["ports"])
        ):
            yield port, f"probes the port {port.text!r}, and its container has no port of that name"


def _paths_with_variables(container: Field) -> Doubts:
    for path in (mount["subPathExpr"] for mount in container["volumeMounts"].having("subPathExpr")):
        known = {variable["name"].text for variable in container["env"]}
        for name in re.findall(r"\$\((\w+)\)", path.text):
            if name not in known and not name.startswith("ARGO_") and not container["envFrom"]:
                yield path, f"mounts a path with the variable {name}, and its container does not set that"
