"""Removes what a smoke test made, which is all that has its label, and sees its disks go."""

import time

import httpx2
from lightkube import ApiError

from foxctl.checklist import Item
from foxctl.live.connection import Connection
from foxctl.live.disk_commands import erased
from foxctl.live.inventory import Inventory, collection_path
from foxctl.live.objects import Live, Volume
from foxctl.shell import chained, kubectl
from foxctl.smoke.jobs import PREFIX, RUN_LABEL

_KINDS = {"jobs": "batch/v1", "pods": "v1", "persistentvolumeclaims": "v1", "storageclasses": "storage.k8s.io/v1"}
_SECONDS_TO_GO = 300
SECONDS_BETWEEN_LOOKS = 1.0


def is_transient(error: Exception) -> bool:
    """A shared control plane can be away for a moment, and a test that is paid for should outlast that."""
    if isinstance(error, ApiError):
        return error.response.status_code == httpx2.codes.TOO_MANY_REQUESTS or error.response.is_server_error
    return isinstance(error, httpx2.TransportError)


def remains(cluster: Inventory, run: str = "") -> list[Live]:
    """Of one run, or of any."""
    labelled = [each for plural in _KINDS for each in _labelled(cluster, plural, run)]
    volumes = cluster.volumes.values()
    return [*labelled, *(each for each in volumes if each.spec.get("storageClassName", "").startswith(PREFIX + run))]


def clean_up(connection: Connection, run: str = "") -> Item:
    """The CSI driver deletes each volume, once it has deleted its disk."""
    deadline, subject = time.monotonic() + _SECONDS_TO_GO, "this run" if run else "earlier runs"
    while True:
        fix = removal_by_hand(run)
        try:
            _delete(connection, run)
            if not (left := remains(Inventory(connection), run)):
                return Item("cleanup", subject, "pass", "No pod, claim or scratch disk is left.")
            problem = f"Still there: {', '.join(map(str, left))}."
            if len(volumes := [each for each in left if isinstance(each, Volume) and each.disk]) == len(left):
                fix = chained((line for volume in volumes for line in erased(volume)), "")
        except (ApiError, httpx2.TransportError) as error:
            problem = f"The cluster answered: {error}"
            deadline = deadline if is_transient(error) else 0
        if time.monotonic() >= deadline:
            return Item("cleanup", subject, "fail", problem, fix)
        time.sleep(SECONDS_BETWEEN_LOOKS)


def removal_by_hand(run: str) -> str:
    return kubectl("delete", ",".join(_KINDS), "--all-namespaces", f"--selector={_selector(run)}")


def _delete(connection: Connection, run: str) -> None:
    options = {"labelSelector": _selector(run), "propagationPolicy": "Background"}
    for plural, api_version in _KINDS.items():
        found = _labelled(Inventory(connection), plural, run)
        for namespace in {each.namespace for each in found if not each.is_being_deleted}:
            connection.request("DELETE", collection_path(api_version, plural, namespace), params=options)


def _labelled(cluster: Inventory, plural: str, run: str) -> list[Live]:
    return cluster.all(Live, _KINDS[plural], plural, labelSelector=_selector(run))


def _selector(run: str) -> str:
    return f"{RUN_LABEL}={run}" if run else RUN_LABEL
