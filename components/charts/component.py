"""Declares the charts."""

from collections.abc import Iterable

import pulumi

from components.charts.spec import ChartsConcept
from components.declare import KubernetesComponent, Secrets
from foxcore.parts.bundle import Part


class InstalledChart(KubernetesComponent):
    """One entry of `charts`: a Helm release, or the objects of a published manifest."""

    token = "foxhunt:index:Chart"


def declare_charts(parts: Iterable[Part], secrets: Secrets, opts: pulumi.ResourceOptions) -> list[InstalledChart]:
    """One at a time, since a chart may need the definitions or the webhooks of an earlier one."""
    charts: list[InstalledChart] = []
    for part in (part for part in parts if part.type == ChartsConcept.component):
        charts.append(
            InstalledChart(part.name, part, secrets, opts.merge(pulumi.ResourceOptions(depends_on=[*charts])))
        )
    return charts
