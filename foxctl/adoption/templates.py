"""Argo's templates. Each live one is exported, and stays in force until the team deletes its file."""

from pydantic.alias_generators import to_camel

from components.workflows.shared.template import ARGO_API
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.adoption.plan import Plan
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live

OURS = ("ensure-binary", "nsys-test", "train-multi-seed", "load-data")
_KINDS = ("workflowtemplates", "cronworkflows", "clusterworkflowtemplates")


def adopt_templates(plan: Plan, cluster: Inventory, earlier: Json) -> None:
    """`earlier` holds the settings of the stack that the project had, if any."""
    plan.settings["workflows"] = {"enabled": False}
    exportable = []
    for live in (each for kind in _KINDS for each in cluster.all(Live, ARGO_API, kind)):
        elsewhere = live.namespace not in ("", plan.namespace) and f"it is outside the namespace {plan.namespace}"
        if problem := elsewhere or plan.why_not_exportable(live):
            plan.unmanaged[str(live)] = problem
        else:
            exportable.append(live)
    ready: list[str] = []
    for live in exportable:
        has_successor = live.kind == "WorkflowTemplate" and live.name in OURS
        if has_successor and _stand_behind(plan, [*ready, live.name], earlier):
            ready.append(live.name)
            plan.export(live, "The live template. Delete this file, and the stack's own of this name takes over.")
        else:
            plan.export(live, "The live template. Delete this file, and the next `pulumi up` deletes the template.")
            if has_successor:
                plan.notes.append(
                    f"The stack's own {live.name} is off, as the cluster lacks a pool or a volume that it needs. "
                    "Set those under `workflows` and enable it before you delete the exported file."
                )


def _stand_behind(plan: Plan, names: list[str], earlier: Json) -> bool:
    """Enables just these of our templates, if they can work here. The exported files still replace them."""
    workflows = {key: value for key, value in earlier.get("workflows", {}).items() if key != "enabled"}
    workflows.pop("lockTeamTemplates", None)
    for name in OURS:
        key = to_camel(name.replace("-", "_"))
        workflows[key] = {**workflows.get(key, {}), "enabled": name in names}
    # A cache that the cluster lacks can be declared: it has no disk until a pod first uses it.
    spare = {
        name: {"size": volume.get("size"), "disposable": True}
        for name, volume in earlier.get("volumes", {}).items()
        if volume.get("disposable") and f"PersistentVolumeClaim {plan.namespace}/{name}" not in plan.unmanaged
    }

    def works(caches: Json) -> bool:
        try:
            plan.describe({"workflows": workflows, "volumes": caches | plan.settings["volumes"]})
        except InputError:
            return False
        return True

    if not works(spare):
        return False
    needed = {
        name: cache
        for name, cache in spare.items()
        if name not in plan.settings["volumes"] and not works({key: spare[key] for key in spare.keys() - {name}})
    }
    plan.settings["workflows"] = workflows
    plan.settings["volumes"] |= needed
    return True
