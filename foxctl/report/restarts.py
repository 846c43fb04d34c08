"""What restarts, where no lock says it: services, the stack's own releases, and the nodes in an upgrade."""

import re
from collections.abc import Iterator

from components.minio.keys import WORKFLOWS
from components.minio.spec import NAME as MINIO
from components.runners.spec import CHART as RUNNER_CHART
from foxcore.objects.manifest import Json, value_at
from foxctl.replacement import CLUSTER, HELM_RELEASE, POOL
from foxctl.report.change import Change, Effect, FieldChange
from foxctl.report.locks import is_locked
from foxctl.words import code

SERVICES = ("Deployment", "StatefulSet", "DaemonSet")
_SHAPE_A_RELEASE = ("values", "version", "chart", "repositoryOpts")


def restarts_of(change: Change) -> Iterator[Effect]:
    """In Markdown."""
    if change.op != "update" or not (change.old and change.new):
        return
    old, new = change.old.inputs, change.new.inputs
    paths = [field.path for field in change.fields]

    def differs(*starts: str) -> bool:
        return any(path.startswith(starts) for path in paths)

    if change.type in (CLUSTER, POOL) and "version" in paths:
        yield from _upgrade(change.type == CLUSTER, old, new)
    elif change.kind in SERVICES and differs("spec.template"):
        yield "restart", _rollout(change, new)
    elif change.kind in SERVICES and value_at(new, "spec", "replicas") == 0 and differs("spec.replicas"):
        yield "restart", "Its pods are stopped."
    elif change.type == HELM_RELEASE and not is_locked(change) and differs(*_SHAPE_A_RELEASE):
        yield "restart", _release(old, new)
    elif change.name == f"Secret/{WORKFLOWS.key.secret}" and any(map(_is_the_workflows_key, change.fields)):
        yield "caution", "Running workflows lose their key to MinIO, and fail when they next use it."


def _is_the_workflows_key(field: FieldChange) -> bool:
    """The engine may name only the whole map."""
    return field.what != "added" and (field.path in ("data", "stringData") or WORKFLOWS.key.secret_field in field.path)


def _release(old: Json, new: Json) -> str:
    before, after = (code(side.get("version")) for side in (old, new))
    upgrade = f"Its chart goes from {before} to {after}. " if before != after else ""
    if RUNNER_CHART.name in str(new.get("chart")):
        return f"{upgrade}The runner restarts. Its old manager waits for running jobs, up to `longestJobHours`."
    return f"{upgrade}Its pods may restart."


def _rollout(change: Change, new: Json) -> str:
    if change.name == f"Deployment/{MINIO}":
        return "MinIO restarts. Until it is back, running workflows and CI jobs cannot read or write their buckets."
    strategy = value_at(new, "spec", "strategy", "type") or value_at(new, "spec", "updateStrategy", "type")
    if strategy == "OnDelete":
        return "Each pod changes only once it is deleted."
    return "Its pods restart" + (", and all stop before any starts." if strategy == "Recreate" else ".")


def _upgrade(is_cluster: bool, old: Json, new: Json) -> Iterator[Effect]:
    before, after = (tuple(map(int, re.findall(r"\d+", str(side.get("version"))))) for side in (old, new))
    if len(after) < 2:  # A pool that no longer holds its version.
        yield "restart", "If its nodes lag the cluster, they are upgraded, and their pods restart."
        return
    step = after[1] - before[1] if len(before) > 1 else 0
    if after < before[: len(after)] or (is_cluster and step > 1):
        possible = f" Deploy {code(f'{before[0]}.{before[1] + 1}')} first." if step > 1 else ""
        yield "refused", f"Kubernetes goes one minor version up at a time, and never down.{possible}"
    elif is_cluster and new.get("upgradePools") is False:
        yield "caution", "This upgrades only the control plane, as a pool sets `version`. It cannot be undone."
    elif step:
        yield "restart", "Every node is replaced, so all pods restart and running jobs stop. It cannot be undone."
    else:
        yield "restart", "If this is a newer patch, each node is drained in turn. That cannot be undone."
