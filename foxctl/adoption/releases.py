"""The runners' and Argo's Helm releases, each held at its chart version and its values.

Pulumi follows an import with a `helm upgrade`. That restarts nothing only if it renders what is running now, so a
release for which that is in doubt stays unmanaged.
"""

import re
import tomllib
from contextlib import suppress
from typing import Any

from components.runners.settings import runner_token
from foxcore.objects.manifest import Json, value_at, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import POOL_LABEL
from foxctl.adoption.plan import Plan
from foxctl.live.helm import Release, read_releases
from foxctl.live.inventory import Inventory
from foxctl.shell import copy_secret

RUNNER, ARGO = "gitlab-runner", "argo-workflows"
_SHAPES_PODS = ("Deployment", "StatefulSet", "DaemonSet", "ConfigMap", "Secret")


def adopt_releases(plan: Plan, cluster: Inventory) -> None:
    plan.settings |= {"runners": {}, "argo": {"enabled": False}}
    for release in read_releases(cluster).values():
        if release.namespace == "kube-system":
            continue
        if problem := _why_not(release, cluster, plan):
            plan.unmanaged[str(release)] = problem
            continue
        pinned = {"release": release.name, "chart": {"version": release.chart["version"]}, "importId": release.key}
        if release.chart["name"] == RUNNER:
            _adopt_runner(plan, release, pinned)
        else:
            pool = _pool(plan, value_at(release.values, "controller", "nodeSelector"))
            plan.settings["argo"] = {"pool": pool, **pinned, "values": release.values}
        plan.adopted.add(str(release))


def _why_not(release: Release, cluster: Inventory, plan: Plan) -> str | None:
    chart, values = release.chart["name"], _without_token(release)
    if release.namespace != plan.namespace or chart not in (RUNNER, ARGO):
        return f"Helm does not record where its chart came from. To adopt it, pass --chart {release.key}=SOURCE"
    if "bitnami" in str(release.chart).lower() or (chart == ARGO and "release" in plan.settings["argo"]):
        return "the stack installs one Argo, from its makers' chart"
    if place := plan.secrets.find(values):
        return f"its value {place} looks like a secret. Move that to a Secret, and adopt again"
    if chart == RUNNER and not _token_secret(release):
        return "it has neither runnerToken nor runners.secret"
    return why_not_upgradable(release, cluster)


def why_not_upgradable(release: Release, cluster: Inventory) -> str | None:
    if release.status != "deployed":
        return f"it is {release.status}. Roll it back with Helm, and adopt again"
    if _holds_null(_without_token(release)):
        return "it has a null value, which a stack file cannot hold"
    for rendered in (each for each in release.objects if each["kind"] in _SHAPES_PODS):
        name = rendered["metadata"]["name"]
        live = cluster.find(
            rendered["apiVersion"], rendered["kind"], name, rendered["metadata"].get("namespace") or release.namespace
        )
        if live is None or not all(_within(rendered.get(part), live.body.get(part)) for part in ("spec", "data")):
            return (
                f"its {rendered['kind']} {name} was changed outside Helm, and an upgrade would undo that. "
                "Put the change in its values, and adopt again"
            )
    return None


def _adopt_runner(plan: Plan, release: Release, pinned: Json) -> None:
    """The other settings take effect only when `values` is removed. They start from what the runner does now."""
    runners, values, jobs = plan.settings["runners"], _without_token(release), _job_settings(release)
    stem = re.sub(r"^[^a-z]+|[^a-z0-9-]", "", release.name.replace(RUNNER, ""))[:26].strip("-") or "main"
    name = next(each for each in [stem, *(f"{stem}-{number}" for number in range(2, 999))] if each not in runners)
    mounts = [each for each in value_at(jobs, "volumes", "pvc") or [] if each.get("name") in plan.settings["volumes"]]
    runners[name] = without_empty(
        {
            "gitlabUrl": values.get("gitlabUrl"),
            "managerPool": _pool(plan, values.get("nodeSelector")),
            "pool": _pool(plan, jobs.get("node_selector")),
            "volumes": {
                each["name"]: {"path": each["mount_path"], "readOnly": each.get("read_only", False)} for each in mounts
            },
            **pinned,
        }
    ) | {"values": values}
    plan.secret_commands.append(
        copy_secret(_token_secret(release), "runner-token", plan.stack, runner_token(name), plan.namespace)
    )
    if release.values.get("runnerToken"):
        plan.notes.append(
            f"The import reads {release.name}'s token from Helm with no secret mark, so keep `--diff` and `--json` "
            "output of the first preview out of logs. Rotate the token once the repair is done."
        )


def _job_settings(release: Release) -> Json:
    with suppress(tomllib.TOMLDecodeError, LookupError, TypeError):
        return dict(tomllib.loads(release.values["runners"]["config"])["runners"][0]["kubernetes"])
    return {}


def _without_token(release: Release) -> Json:
    return {key: value for key, value in release.values.items() if key != "runnerToken"}


def _token_secret(release: Release) -> str:
    made = [each["metadata"]["name"] for each in release.objects if value_at(each, "data", "runner-token")]
    if existing := value_at(release.values, "runners", "secret"):
        return "" if release.values.get("runnerToken") else str(existing)
    return str(made[0]) if made else ""


def _pool(plan: Plan, selector: Any) -> str:
    """The pool that the selector names, or else one that is always on."""
    pools, named = plan.settings["pools"], value_at(selector, POOL_LABEL)
    return str(
        named if named in pools else max(pools, key=lambda name: (pools[name]["min"] > 0, "taints" not in pools[name]))
    )


def _holds_null(data: Any) -> bool:
    children = data.values() if isinstance(data, dict) else data if isinstance(data, list) else ()
    return data is None or any(map(_holds_null, children))


def _within(rendered: Any, live: Any) -> bool:
    """Whether the live value has all that Helm gave it. The API server adds defaults and drops what is empty."""
    if isinstance(rendered, dict):
        return all(_within(value, value_at(live, key)) for key, value in rendered.items())
    if isinstance(rendered, list):
        return all(any(_within(item, each) for each in live or []) for item in rendered)
    if rendered is None or (not rendered and not live):
        return True
    with suppress(ValueError):
        return parse_quantity(rendered) == parse_quantity(live)
    return bool(rendered == live)
