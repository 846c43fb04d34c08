"""What a sandbox holds: its pools, nodes, claims and pods, each with its zone."""

import re
import shlex

from foxcore.catalog.node_types import canonical
from foxcore.objects.manifest import Json
from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL, Taint
from foxctl.replacement import POOL, VOLUME
from foxctl.sandbox import argo
from foxctl.sandbox.rehearsal import install_commands
from foxctl.sandbox.runtime.runtime import pod_folder
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.scaleway.model import Resource
from foxctl.sandbox.simulation.view import View, unschedulable_message
from foxctl.sandbox.toolchain.tools import tool
from foxctl.tables import print_table

_NONE = "-"


def print_status(sandbox: Sandbox) -> None:
    view, pools = View.of(sandbox.client), sorted(sandbox.cloud.all(POOL), key=lambda pool: pool.name)
    disk_zones = {disk.id: disk.properties["zone"] for disk in sandbox.cloud.all(VOLUME)}
    print("Scaleway's pools, nodes and volumes are simulated, and no container runs.")
    print("MinIO and the stack's storage Jobs run as processes, on a folder for each disk.\n")
    print_table(["POOL", "ZONE", "TYPE", "NODES", "RANGE", "TAINTS"], map(_pool, pools))
    print_table(["NODE", "ZONE", "POOL", "STATE"], map(_node, view.nodes.values()))
    print_table(["CLAIM", "ZONE", "SIZE", "CLASS", "STATE"], (_claim(view, disk_zones, name) for name in view.claims))
    print_table(["POD", "ZONE", "POOL", "STATE", "RUNS"], (_pod(sandbox, view, name) for name in view.pods))
    for name, pod in view.pods.items():
        if message := unschedulable_message(pod):
            reasons = re.split(r" no new claims| preemption:", message)[0]
            print(f"{name} is Pending. The scheduler says: {reasons}\n")
    folders = ([name, str(sandbox.cloud.folder_of(disk))] for name in view.claims if (disk := view.disk_of(name)))
    print_table(["CLAIM", "FILES"], folders)
    if argo.ROLE in sandbox.processes.roles():
        print("Argo's controller is running: `foxctl run --sandbox` submits to it.\n")
    print("To point kubectl at it:")
    print(f"  export KUBECONFIG={shlex.quote(str(sandbox.state.kubeconfig))}")
    print(f"  {shlex.quote(str(tool('kubectl')))} get pods --all-namespaces")
    print("To rehearse a runbook, with a pulumi, kubectl, helm, scw and foxctl that reach only the sandbox:")
    print(f'  export PATH={shlex.quote(str(install_commands(sandbox.state)))}:"$PATH"')
    print("To remove it: foxctl sandbox down")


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


def _pod(sandbox: Sandbox, view: View, name: str) -> list[str]:
    pod = view.pods[name]
    runs = "as processes" if pod_folder(sandbox.state, pod).exists() else "simulated"
    return [name, *_place(view.nodes.get(pod["spec"].get("nodeName"), {})), pod["status"]["phase"], runs]
