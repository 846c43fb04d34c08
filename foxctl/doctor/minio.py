"""Moves an adopted MinIO to the stack's own manifests, on the same volume and with the same password."""

from collections.abc import Iterator

from components.minio.keys import ROOT_KEY, WORKFLOWS
from components.minio.rules import is_withdrawn
from components.minio.settings import MINIO_PASSWORD
from components.minio.spec import DATA, NAME, PORT, SELECTOR
from foxcore.documents.text_file import display_name
from foxcore.objects.manifest import Manifest
from foxcore.placement.fit import obstacles
from foxcore.placement.landing import node_of
from foxctl.adoption.leaks import value_of
from foxctl.doctor.case import Case
from foxctl.doctor.draft import Changes, refusal
from foxctl.doctor.finding import BlockedError, Finding, Severity, require
from foxctl.doctor.safety import recent_snapshots, take_snapshot
from foxctl.live.objects import Live, Pod, Workload
from foxctl.live.scheduling import demand_of, occupied, when_ready
from foxctl.shell import command, compact, copy_secret, kubectl

COUNTS_FILE = "minio-objects.txt"
"""It exists from the count before the move until the one after it has matched."""
COUNT_OBJECTS = (
    "set -e; export MC_CONFIG_DIR=$(mktemp -d); "
    """printf "%s\\n%s\\n" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD" | mc alias set s "$1" >/dev/null; """
    """cd "$2"; for b in *; do [ -d "$b" ] && [ "$b" != lost+found ] || continue; """
    """mc ls --recursive "s/$b" >"$MC_CONFIG_DIR/list"; n=$(wc -l <"$MC_CONFIG_DIR/list"); """
    """[ "$n" = 0 ] || echo "$b $n"; done"""
)
"""Buckets are named by the disk and counted by the server, which lists a bucket that it cannot read as empty."""
_DEPLOYMENT = f"deployment/{NAME}"
_ROOT_VARIABLES = {"MINIO_ROOT_USER": ROOT_KEY.access_key_ref, "MINIO_ROOT_PASSWORD": ROOT_KEY.secret_key_ref}
_KEPT_FIELDS = {ROOT_KEY.access_field, ROOT_KEY.secret_field, WORKFLOWS.key.access_field, WORKFLOWS.key.secret_field}


def adopted_minio(case: Case) -> Iterator[Finding]:
    settings = case.platform.settings.minio
    server = next((each for each in case.cluster.workloads if str(each) == f"Deployment {case.namespace}/{NAME}"), None)
    secret = case.cluster.find("v1", "Secret", ROOT_KEY.secret, case.namespace)
    if not (settings.enabled and settings.adopted and server and secret):
        return
    is_stranded = any(map(is_withdrawn, server.pod.images))
    severity: Severity = "error" if is_stranded else "warning"
    message = "MinIO still runs on the team's manifests" + (
        ", with an image that can no longer be pulled: its next restart is an outage." if is_stranded else "."
    )
    try:
        steps = _steps(case, server, secret)
    except BlockedError as blocked:
        yield Finding("minio", severity, NAME, message, blockers=blocked.reasons)
        return
    message += (
        " This restarts it once, on the same volume and password, and there is no way back. Stop whatever writes to it"
        " first, or the counts will differ. Afterwards only `kubectl port-forward` reaches its console."
    )
    if not settings.workflows_use_root_key and value_of(secret, WORKFLOWS.key.access_field):
        message += f" {WORKFLOWS.key.access_field} in {secret.name} becomes the stack's key for workflows."
    if not server.status.get("readyReplicas"):
        message += " It is down, so its objects cannot be counted first."
    yield Finding("minio", severity, NAME, message, steps)


def uncompared_counts(case: Case) -> Iterator[Finding]:
    """A long change of owner outlasts `pulumi up`, which then fails before the objects are counted again."""
    if not case.platform.settings.minio.adopted and (case.project.root / COUNTS_FILE).exists():
        message = (
            f"MinIO's objects have not been seen to match the counts from before its move, in {COUNTS_FILE}. "
            "If they differ and you know why, delete that file."
        )
        yield Finding("minio-counts", "error", NAME, message, _comparison(case))


def _steps(case: Case, server: Workload, secret: Live) -> list[str]:
    draft = case.draft
    exported = [each for each in case.platform.minio.manifests if each.author == "team" and not _is_published(each)]
    files = {each.origin.file for each in exported}
    require(*_what_would_be_lost(server, secret, case), *_shared_files(exported, case))
    external = draft.settings.get("external", {}).get("secrets", [])
    changes: Changes = {
        ("minio", "adopted"): None,
        **{("external", "secrets", index): None for index, name in enumerate(external) if name == ROOT_KEY.secret},
        **draft.appending("imports", [f"Secret/{ROOT_KEY.secret}"]),
    }
    ours = draft.describe(changes, files).minio.manifests
    successor = next(Workload(each.body).pod for each in ours if each.kind == "Deployment")
    require(*map(refusal, draft.new_errors(changes, files)), *_lack_of_room(successor, server, case))
    snapshot = _snapshot(case)

    is_up = bool(server.status.get("readyReplicas"))
    # kubectl keeps the password in clear in this annotation, which the import would read.
    annotation = "kubectl.kubernetes.io/last-applied-configuration-"
    return [
        *snapshot,
        *_trial_of_image(successor, case),
        *([f"{_count(case)} >{command(_counts_file(case))}"] if is_up else []),
        copy_secret(ROOT_KEY.secret, ROOT_KEY.secret_field, case.project.stack, MINIO_PASSWORD, case.namespace),
        kubectl("annotate", "secret", ROOT_KEY.secret, annotation, namespace=case.namespace),
        *draft.delete_files(files),
        *draft.deploy(changes),
        *(_comparison(case) if is_up else []),
        *draft.deploy({("imports",): None}),
    ]


def _snapshot(case: Case) -> list[str]:
    """scw succeeds even if the snapshot fails, so where the API can be read, it must show a finished one."""
    key = f"{case.namespace}/{case.platform.settings.minio.volume}"
    volume = case.cluster.volume_of(key)
    if volume and volume.disk and case.account is None:
        return [take_snapshot(case, volume, "before-minio-move")]
    can_have_one = volume and case.account and case.account.disk(volume.disk)
    if can_have_one and all(each.status == "creating" for each in recent_snapshots(case, case.cluster.claims[key])):
        raise BlockedError(["Its volume has no finished snapshot from the last day."])
    return []


def _lack_of_room(successor: Pod, server: Workload, case: Case) -> Iterator[str]:
    """The old pod ends before the new one is placed."""
    cluster, name = case.cluster, case.platform.settings.minio.pool
    nodes, pool = cluster.nodes_of(name), case.pools.get(name)
    rooms = [
        occupied(when_ready(node), [pod for pod in cluster.pods_on(node) if not server.runs(pod)])
        for node in nodes
        if node.is_usable
    ]
    rooms += [node_of(pool)] if pool and len(nodes) < pool.max_nodes else []
    demand = demand_of(successor, cluster)
    refusals = [next(obstacles(demand, room), None) for room in rooms]
    if all(refusals):
        why = f" Beside its other pods, {rooms[0].name} {refusals[0].reason}." if refusals and refusals[0] else ""
        yield f"Pool {name} has no room for the stack's MinIO.{why} Lower minio.cpu or minio.memory, or raise its max."


def _trial_of_image(successor: Pod, case: Case) -> list[str]:
    """Shows that the pool can pull the new image while the old server still runs."""
    name, placed = f"{NAME}-image-trial", ("nodeSelector", "tolerations", "imagePullSecrets")
    overrides = compact({"spec": {key: successor.spec[key] for key in placed if key in successor.spec}})
    run = [f"--image={successor.images[-1]}", "--restart=Never", f"--overrides={overrides}", "--command"]
    commands = [
        ["delete", f"pod/{name}", "--ignore-not-found"],
        ["run", name, *run, "--", "mc", "--version"],
        ["wait", f"pod/{name}", "--for=jsonpath={.status.phase}=Succeeded", "--timeout=10m"],
        ["delete", f"pod/{name}"],
    ]
    return [kubectl(*words, namespace=case.namespace) for words in commands]


def _comparison(case: Case) -> list[str]:
    return [
        kubectl("wait", _DEPLOYMENT, "--for=condition=Available", "--timeout=6h", namespace=case.namespace),
        f"{_count(case)} | {command('diff', _counts_file(case), '-')}",
        command("rm", _counts_file(case)),
    ]


def _count(case: Case) -> str:
    inside = ["sh", "-c", COUNT_OBJECTS, "count", f"http://localhost:{PORT}", DATA["mountPath"]]
    return kubectl("exec", _DEPLOYMENT, "--", *inside, namespace=case.namespace)


def _counts_file(case: Case) -> str:
    return display_name(case.project.root / COUNTS_FILE)


def _is_published(manifest: Manifest) -> bool:
    """A Service that is reached from outside the cluster stays as the team made it."""
    return manifest.kind == "Service" and manifest.body["spec"].get("type", "ClusterIP") != "ClusterIP"


def _what_would_be_lost(server: Workload, secret: Live, case: Case) -> Iterator[str]:
    pod, own = server.pod, "Remove that, or edit its file in manifests/ and move it yourself"
    [container, *others] = pod.spec["containers"]
    variables = {each["name"]: each.get("valueFrom", {}).get("secretKeyRef", {}) for each in container.get("env", [])}
    mounts = [(each["mountPath"], each.get("subPath")) for each in container.get("volumeMounts", [])]
    differences = {
        f"the variables {', '.join(sorted(variables.keys() - _ROOT_VARIABLES))}": variables.keys() - _ROOT_VARIABLES,
        "variables from envFrom": container.get("envFrom"),
        f"a root user or password from outside {secret.name}": any(
            not reference.items() <= variables.get(name, {}).items() for name, reference in _ROOT_VARIABLES.items()
        ),
        "another container": others,
        f"its data somewhere other than the top of its one volume, at {DATA['mountPath']}": mounts
        != [(DATA["mountPath"], None)]
        or DATA["mountPath"] not in " ".join([*container.get("command", []), *container.get("args", [])]).split(),
        "another selector": server.spec["selector"] != {"matchLabels": SELECTOR},
    }
    yield from (
        f"The live MinIO has {what}, and the stack's does not. {own}." for what, has in differences.items() if has
    )
    if extra := sorted((secret.body.get("data") or {}).keys() - _KEPT_FIELDS):
        yield f"The stack's {secret.name} would drop {', '.join(extra)}. Move that to another Secret."
    if value_of(secret, ROOT_KEY.access_field) != case.platform.settings.minio.root_user:
        yield f"minio.rootUser is not the {ROOT_KEY.access_field} in {secret.name}. Make it so."


def _shared_files(exported: list[Manifest], case: Case) -> Iterator[str]:
    files = {each.origin.file for each in exported}
    for manifest in case.platform.manifests:
        if manifest.author == "team" and manifest.origin.file in files and manifest not in exported:
            yield f"{manifest.origin.file} is to be deleted, and also holds {manifest}. Give that a file of its own."
