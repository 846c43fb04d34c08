"""What a pod asks of a node, by the scheduler's arithmetic."""

import math
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache

from foxcore.objects.field import Field
from foxcore.objects.quantity import parse_quantity

Amounts = Mapping[str, int]
"""By resource name: millicores for `cpu`, and whole units (bytes, GPUs) for the rest."""


def pod_requests(spec: Field) -> dict[str, int]:
    """Init containers run one at a time before the rest, beside any sidecars that have started by then."""
    sidecars: Counter[str] = Counter()
    starting: Counter[str] = Counter()
    for container in spec["initContainers"]:
        requests = _in_thousandths(requested(container["resources"]))
        starting |= sidecars + requests
        if container["restartPolicy"].text == "Always":
            sidecars += requests
    running = sum((_in_thousandths(requested(container["resources"])) for container in spec["containers"]), sidecars)
    total = running | starting

    for name, amount in _in_thousandths(requested(spec["resources"])).items():
        # A pod-level limit stands in for the request only when no container asks for anything.
        if name in spec["resources"]["requests"] or name not in total:
            total[name] = amount
    return _in_units(total + _in_thousandths(spec["overhead"].entries()))


def requested(resources: Field) -> dict[str, Field]:
    """A limit with no request is the request too."""
    return resources["limits"].entries() | resources["requests"].entries()


def amounts(quantities: Field) -> dict[str, int]:
    return _in_units(_in_thousandths(quantities.entries()))


def quantity(field: Field) -> Fraction | None:
    """None for what is absent, invalid or known only at run time."""
    return _parse(field.text)


def describe_amount(resource: str, amount: int) -> str:
    if resource == "cpu":
        return f"{amount / 1000:g} CPU"
    if resource in ("memory", "ephemeral-storage"):
        unit, size = ("Gi", 2**30) if amount >= 2**30 else ("Mi", 2**20)
        return f"{round(amount / size, 2):g}{unit} of {resource}"
    return f"{amount} {resource}"


@lru_cache(maxsize=1024)
def _parse(text: str) -> Fraction | None:
    with suppress(ValueError):
        return parse_quantity(text) if text else None
    return None


def _in_thousandths(quantities: Mapping[str, Field]) -> Counter[str]:
    """The API server rounds each quantity up to a thousandth, and the scheduler rounds their sum."""
    return Counter({name: _thousandths(field.text) for name, field in quantities.items()})


@lru_cache(maxsize=1024)
def _thousandths(text: str) -> int:
    return math.ceil((_parse(text) or 0) * 1000)


def _in_units(thousandths: Mapping[str, int]) -> dict[str, int]:
    return {name: amount if name == "cpu" else -(-amount // 1000) for name, amount in thousandths.items()}
