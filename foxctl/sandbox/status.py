"""What a sandbox holds: its pools, nodes, claims and pods, each with its zone."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.table import Table

from components.catalog.node_types import canonical
from components.kube.manifest import Json
from components.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL, Taint
from foxctl.replacement import POOL, VOLUME
from foxctl.sandbox import argo
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.scaleway.model import Resource
from foxctl.sandbox.simulation.view import View, unschedulable_message
from foxctl.sandbox.toolchain.tools import tool

_NONE = "-"


def status(sandbox: Sandbox) -> Iterator[RenderableType]:
    view, pools = View.of(sandbox.client), sorted(sandbox.cloud.all(POOL), key=lambda pool: pool.name)
    disk_zones = {disk.id: disk.properties["zone"] for disk in sandbox.cloud.all(VOLUME)}
    yield _table("Pools (simulated Scaleway)", "Name Zone Type Nodes Range Taints", map(_pool, pools))
    yield _table("Nodes (simulated)", "Name Zone Pool State", map(_node, view.nodes.values()))
    claims = (_claim(view, disk_zones, name) for name in view.claims)
    yield _table("Claims (simulated volumes)", "Name Zone Size Class State", claims)
    yield _table("Pods (no container runs)", "Name Zone Pool State", (_pod(view, name) for name in view.pods))
    for name, pod in view.pods.items():
        if message := unschedulable_message(pod):
            reasons = re.split(r" no new claims| preemption:", message)[0]
            yield f"{name} is Pending. The scheduler says: {reasons}\n"
    if argo.ROLE in sandbox.processes.roles():
        yield "Argo's controller is running: `foxctl run --sandbox` submits to it.\n"
    yield "To point kubectl at it:"
    yield f"  export KUBECONFIG={shlex.quote(str(sandbox.state.kubeconfig))}"
    yield f"  {shlex.quote(str(tool('kubectl')))} get pods --all-namespaces"
    yield "To remove it: foxctl sandbox down"


def _table(title: str, columns: str, rows: Iterable[Sequence[str]]) -> Table:
    table = Table(title=title, title_justify="left", title_style="bold", box=None, min_width=len(title), caption=" ")
    for column in columns.split():
        table.add_column(column, overflow="fold")
    for row in rows:
        table.add_row(*row)
    return table


def _pool(pool: Resource) -> list[str]:
    fields = pool.properties
    taints = ", ".join(str(Taint(**taint)) for taint in fields.get("taints", []))
    size = [str(len(pool.nodes)), f"{fields['minSize']}-{fields['maxSize']}"]
    return [pool.name, fields["zone"], canonical(fields["nodeType"]), *size, taints or _NONE]


def _place(node: Json) -> list[str]:
    labels = node.get("metadata", {}).get("labels", {})
    return [labels.get(ZONE_LABEL, _NONE), labels.get(POOL_LABEL, _NONE)]


def _node(node: Json) -> list[str]:
    states = {
        "Ready": True,
        "cordoned": node.get("spec", {}).get("unschedulable"),
        "no CSI zone label": CSI_ZONE_LABEL not in node["metadata"].get("labels", {}),
    }
    return [node["metadata"]["name"], *_place(node), ", ".join(state for state, holds in states.items() if holds)]


def _claim(view: View, disk_zones: dict[str, str], name: str) -> list[str]:
    claim = view.claims[name]
    spec, phase = claim["spec"], claim["status"]["phase"]
    class_name = spec.get("storageClassName", _NONE)
    if volume := view.volumes.get(spec.get("volumeName")):
        zone = disk_zones.get(volume["spec"].get("csi", {}).get("volumeHandle"))
    else:
        topologies = view.classes.get(class_name, {}).get("allowedTopologies", [])
        zone = ", ".join(
            value for each in topologies for key in each["matchLabelExpressions"] for value in key["values"]
        )
    state = "waits for its first pod" if phase == "Pending" and class_name in view.classes else phase
    return [name, zone or _NONE, spec["resources"]["requests"]["storage"], class_name, state]


def _pod(view: View, name: str) -> list[str]:
    pod = view.pods[name]
    return [name, *_place(view.nodes.get(pod["spec"].get("nodeName"), {})), pod["status"]["phase"]]
