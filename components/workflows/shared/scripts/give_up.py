#!/usr/bin/env python3
"""Fails each step that has waited too long for a node, and stops its run unless another step is still working.

Argo cannot: a template's `timeout` also counts the wait for a lock, cuts a running pod short, and is ignored under a
`retryStrategy` or a full `parallelism`. A step that waits for a lock has no pod, so this never sees it.
"""

import json
import os
import ssl
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, ProxyHandler, Request, build_opener

from .marks import GAVE_UP, LIMITED, STOP

RUN = "workflows.argoproj.io/workflow"

Json = dict[str, Any]
Patch = Callable[[str, str, Json], bool]
"""Merges into the status of one of the "pods", or into one of the "workflows". False if it has changed or gone."""


def give_up(pods: list[Json], limit_seconds: int, now: datetime, patch: Patch) -> Iterator[str]:
    """`pods` are of one namespace. Yields a line for each that it fails."""
    for pod in pods:
        metadata = pod["metadata"]
        if not _waits(pod):
            continue
        run = metadata["labels"][RUN]
        of_run = [each for each in pods if each["metadata"].get("labels", {}).get(RUN) == run]
        # While the run gets ahead on the same pool, a step only waits for its turn.
        alike = [each for each in of_run if each["spec"].get("nodeSelector") == pod["spec"].get("nodeSelector")]
        since = max(_last_progress(each) or now for each in alike)
        if (now - since).total_seconds() < limit_seconds:
            continue
        why = _why(pod, limit_seconds)
        # The version keeps a pod that has got a node this very moment.
        version = {"resourceVersion": metadata["resourceVersion"]}
        failed = {"metadata": version, "status": {"phase": "Failed", "reason": "NoNode", "message": why}}
        if patch("pods", metadata["name"], failed):
            if all(map(_last_progress, of_run)):  # Or each of a hundred seeds would wait as long, holding the lock.
                patch("workflows", run, {"metadata": {"annotations": {GAVE_UP: why}}, "spec": STOP})
            yield f"{metadata['name']}: {why}"


def _waits(pod: Json) -> bool:
    """A pod with a gate is in a queue, such as Kueue's, which is a kind of lock."""
    spec, labels = pod["spec"], pod["metadata"].get("labels", {})
    is_held = spec.get("nodeName") or spec.get("schedulingGates")
    return pod["status"]["phase"] == "Pending" and not is_held and RUN in labels and LIMITED.items() <= labels.items()


def _last_progress(pod: Json) -> datetime | None:
    """When it ended, or else was created. None while it works on a node."""
    if pod["spec"].get("nodeName") and pod["status"]["phase"] not in ("Succeeded", "Failed"):
        return None
    states = (each["state"] for each in pod["status"].get("containerStatuses", []))
    times = [pod["metadata"]["creationTimestamp"], *(each.get("terminated", {}).get("finishedAt") for each in states)]
    return max(datetime.fromisoformat(time) for time in times if time)


def _why(pod: Json, limit_seconds: int) -> str:
    why = f"A step got no node in {limit_seconds / 60:.4g} minute{'s' * (limit_seconds != 60)}."
    if selector := pod["spec"].get("nodeSelector"):
        why += f" Its pool ({', '.join(selector.values())}) may be out of stock, out of quota or full."
    for condition in pod["status"].get("conditions", []):
        if condition["type"] == "PodScheduled" and condition.get("message"):
            why += f" The scheduler says: {condition['message'].partition(' preemption: ')[0]}"
    return why


def main() -> None:
    account, host = Path(os.environ["ACCOUNT_DIR"]), os.environ["KUBERNETES_SERVICE_HOST"]
    server = f"https://{f'[{host}]' if ':' in host else host}:{os.environ['KUBERNETES_SERVICE_PORT']}"
    trust = ssl.create_default_context(cafile=account / "ca.crt")
    trust.verify_flags &= ~ssl.VERIFY_X509_STRICT  # Python 3.13 wants extensions that a cluster's CA may lack.
    opener = build_opener(ProxyHandler({}), HTTPSHandler(context=trust))
    token = (account / "token").read_text().strip()
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/merge-patch+json"}
    namespace = os.environ["NAMESPACE"]
    all_pods = f"{server}/api/v1/namespaces/{namespace}/pods"
    workflows = f"{server}/apis/argoproj.io/v1alpha1/namespaces/{namespace}/workflows"

    def patch(kind: str, name: str, body: Json) -> bool:
        url = f"{all_pods}/{name}/status" if kind == "pods" else f"{workflows}/{name}"
        try:
            opener.open(Request(url, json.dumps(body).encode(), headers, method="PATCH"), timeout=30).close()
        except HTTPError as error:
            if error.code not in (404, 409):
                raise
            return False
        return True

    with opener.open(Request(f"{all_pods}?labelSelector={RUN}", headers=headers), timeout=30) as response:
        pods = json.load(response)["items"]
    for line in give_up(pods, int(os.environ["LIMIT_SECONDS"]), datetime.now(UTC), patch):
        print(line, flush=True)


if __name__ == "__main__":
    main()
