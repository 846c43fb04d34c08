"""What an interrupted `pulumi up` leaves: a lock, pending operations, a stuck Helm release, and orphans."""

import socket
from collections.abc import Iterator

import psutil

from foxcore.documents.origin import KeyPath
from foxcore.objects.manifest import Json
from foxcore.parts.bundle import HelmRelease
from foxctl.doctor.case import Case
from foxctl.doctor.draft import Draft
from foxctl.doctor.finding import Finding
from foxctl.live.helm import read_releases
from foxctl.live.objects import Live
from foxctl.live.state import StackState
from foxctl.shell import command, kubectl


def is_running_here(lock: Json) -> bool:
    try:
        process = psutil.Process(lock["pid"])
        return lock["hostname"] == socket.gethostname() and "pulumi" in process.name() and process.status() != "zombie"
    except (psutil.Error, KeyError):
        return False


def locks(state: StackState, draft: Draft) -> Iterator[Finding]:
    if state.locks:
        holders = "; ".join(map(_holder, state.locks))
        if any(map(is_running_here, state.locks)):
            yield Finding("lock", "error", "state", f"Pulumi is running now ({holders}). Wait for it to end.")
        else:
            message = f"The stack is locked by {holders}. First make sure that this run, or its CI job, has ended."
            yield Finding("lock", "error", "state", message, [draft.pulumi("cancel")])


def _holder(lock: Json) -> str:
    return f"{lock.get('username')} on {lock.get('hostname')}, process {lock.get('pid')}, since {lock.get('timestamp')}"


def pending_operations(state: StackState, draft: Draft) -> Iterator[Finding]:
    if state.pending:
        listed = ", ".join(f"{operation} {resource}" for operation, resource in state.pending)
        message = f"Pulumi never saw the end of: {listed}."
        if any(each.kind in ("Cluster", "PrivateNetwork") and not each.id for _, each in state.pending):
            message += " If `scw k8s cluster list` or `scw vpc private-network list` shows it, set its importId."
        yield Finding(
            "pending-operation", "error", "state", message, [draft.pulumi("refresh", "--clear-pending-creates")]
        )


def recovery(case: Case) -> Iterator[Finding]:
    """Helm is put right before the state is refreshed from it, and orphans are claimed before `up` meets them."""
    state = case.state or StackState()
    found = [*locks(state, case.draft), *_stuck_releases(case), *pending_operations(state, case.draft)]
    if case.state and case.is_adopted:
        found += _orphans(case, case.state)
    yield from found
    if found:
        yield Finding("unfinished", "error", "stack", "The stack is not fully deployed.", case.draft.deploy())


def _stuck_releases(case: Case) -> Iterator[Finding]:
    live = read_releases(case.cluster, case.platform.site.namespace)
    for declared in case.platform.releases:
        release = live.get(declared.logical_name)
        if release is None or release.status == "deployed":
            continue
        is_recorded = case.state is None or case.state.find("Release", release.key)
        if release.status == "failed" and is_recorded:
            continue  # Helm lets the next `up` try again.
        where = f"--namespace={release.namespace}"
        if release.last_good_revision and release.status != "uninstalling":
            fix, outlook = [command("helm", "rollback", release.name, release.last_good_revision, where)], ""
        else:
            fix, outlook = [command("helm", "uninstall", release.name, where)], " No revision of it is in service."
            if is_recorded:  # Or `up` would take it for installed.
                fix.append(case.draft.pulumi("refresh", "--clear-pending-creates"))
        message = f"{release} is {release.status}, and Helm refuses to change it.{outlook}"
        if not (case.state and case.state.locks):
            message += " First make sure that no `pulumi up` or helm is at work on it."
        yield Finding("stuck-release", "error", release.key, message, fix)


def _orphans(case: Case, state: StackState) -> Iterator[Finding]:
    recorded = {(each.kind, each.id) for each in state.resources}

    def orphan(subject: object, changes: dict[KeyPath, str]) -> Finding:
        message = f"{subject} exists and the state lacks it, so `up` would fail to create it. Import it."
        return Finding("orphan", "error", str(subject), message, case.draft.edit(changes))

    for name, pool in case.account.pools.items() if case.account else ():
        declared = case.platform.settings.pools.get(name)
        if declared and not declared.import_id and ("Pool", pool.id) not in recorded:
            yield orphan(f"Pool {name}", {("pools", name, "importId"): pool.id})

    for manifest in case.platform.manifests:
        name = manifest.body["metadata"].get("name")
        key = f"{manifest.namespace}/{name}" if manifest.namespace else name
        if manifest.lifecycle.import_id or manifest.kind == "Job" or (manifest.kind, key) in recorded:
            continue
        if live := case.cluster.find(manifest.api_version, manifest.kind, name, manifest.namespace):
            yield orphan(live, dict(case.draft.appending("imports", [f"{manifest.kind}/{key}"])))

    releases = read_releases(case.cluster, case.platform.site.namespace)
    for path, wanted in _declared_releases(case):
        release = releases.get(wanted.logical_name)
        is_known = wanted.lifecycle.import_id or ("Release", wanted.logical_name) in recorded
        if release and release.last_good_revision and release.status != "uninstalling" and not is_known:
            yield orphan(release, {(*path, "importId"): release.key})

    ours = "app.kubernetes.io/part-of=foxhunt"
    for job in case.cluster.all(Live, "batch/v1", "jobs", case.platform.site.namespace, labelSelector=ours):
        if job.is_pulumis and ("Job", job.key) not in recorded:
            message = f"Pulumi made {job} and lost track of it. A Job cannot be imported; `up` runs it again."
            yield Finding(
                "orphan", "error", str(job), message, [kubectl("delete", "job", job.name, namespace=job.namespace)]
            )


def _declared_releases(case: Case) -> Iterator[tuple[KeyPath, HelmRelease]]:
    bundles = {("runners", name): bundle for name, bundle in case.platform.runners.items()}
    for path, bundle in [*bundles.items(), (("argo",), case.platform.argo)]:
        yield from ((path, release) for release in bundle.releases)
