"""Moves an adopted MinIO to the stack's own manifests, on the same volume and with the same password."""

from collections.abc import Iterator

from components.kube.manifest import Manifest
from components.minio.keys import ROOT_KEY, WORKFLOWS
from components.minio.spec import DATA, NAME, PORT, SELECTOR
from components.rules.containers import is_withdrawn
from components.settings.secrets import MINIO_PASSWORD
from components.site import NAMESPACE
from foxctl.adoption.leaks import value_of
from foxctl.doctor.case import Case
from foxctl.doctor.finding import Finding, Severity
from foxctl.doctor.safety import take_snapshot
from foxctl.live.objects import Live, Workload
from foxctl.shell import copy_secret, kubectl

COUNTS_FILE = "minio-objects.txt"
COUNT_OBJECTS = (
    "set -e; export MC_CONFIG_DIR=$(mktemp -d); "
    """printf "%s\\n%s\\n" "$MINIO_ROOT_USER" "$MINIO_ROOT_PASSWORD" | mc alias set s "$1" >/dev/null; """
    """cd "$2"; for b in *; do case $b in lost+found) continue;; esac; """
    """mc ls --recursive "s/$b" >"$MC_CONFIG_DIR/list"; n=$(wc -l <"$MC_CONFIG_DIR/list"); """
    """[ "$n" = 0 ] || echo "$b $n"; done"""
)
"""Buckets are named by the disk and counted by the server, which lists a bucket that it cannot read as empty."""
_ROOT_VARIABLES = {"MINIO_ROOT_USER": ROOT_KEY.access_key_ref, "MINIO_ROOT_PASSWORD": ROOT_KEY.secret_key_ref}
_KEPT_FIELDS = {ROOT_KEY.access_field, ROOT_KEY.secret_field, WORKFLOWS.key.access_field, WORKFLOWS.key.secret_field}


def adopted_minio(case: Case) -> Iterator[Finding]:
    settings = case.platform.settings.minio
    server = next((each for each in case.cluster.workloads if str(each) == f"Deployment {NAMESPACE}/{NAME}"), None)
    secret = case.cluster.find("v1", "Secret", ROOT_KEY.secret, NAMESPACE)
    if not (settings.enabled and settings.adopted and server and secret):
        return
    is_stranded = any(map(is_withdrawn, server.pod.images))
    severity: Severity = "error" if is_stranded else "warning"
    message = "MinIO still runs on the team's manifests" + (
        ", with an image that can no longer be pulled: its next restart is an outage." if is_stranded else "."
    )
    exported = [each for each in case.platform.minio.manifests if each.author == "team" and not _is_published(each)]
    if blockers := [*_what_would_be_lost(server, secret, case), *_shared_files(exported, case)]:
        yield Finding("minio", severity, NAME, message, blockers=blockers)
        return
    message += (
        " This restarts it once, on the same volume and password, and there is no way back. Stop whatever writes to it"
        " first, or the counts will differ. Afterwards only `kubectl port-forward` reaches its console."
    )
    if not settings.workflows_use_root_key and value_of(secret, WORKFLOWS.key.access_field):
        message += f" {WORKFLOWS.key.access_field} in {secret.name} becomes the stack's key for workflows."
    steps = _steps(case, exported)
    if not server.status.get("readyReplicas"):
        message += " It is down, so its objects cannot be counted first."
        steps = [step for step in steps if COUNTS_FILE not in step]
    yield Finding("minio", severity, NAME, message, steps)


def _steps(case: Case, exported: list[Manifest]) -> list[str]:
    draft, volume = case.draft, case.cluster.volume_of(f"{NAMESPACE}/{case.platform.settings.minio.volume}")
    inside = ["sh", "-c", COUNT_OBJECTS, "count", f"http://localhost:{PORT}", DATA["mountPath"]]
    count = kubectl("exec", f"deployment/{NAME}", "--", *inside, namespace=NAMESPACE)
    external = draft.settings.get("external", {}).get("secrets", [])
    listed = [("external", "secrets", index) for index, name in enumerate(external) if name == ROOT_KEY.secret]
    changes = {
        ("minio", "adopted"): None,
        **dict.fromkeys(listed),
        **draft.appending("imports", [f"Secret/{ROOT_KEY.secret}"]),
    }
    # kubectl keeps the password in clear in this annotation, which the import would read.
    annotation = "kubectl.kubernetes.io/last-applied-configuration-"
    return [
        *([take_snapshot(case, volume, "before-minio-move")] if volume and volume.disk else []),
        f"{count} >{COUNTS_FILE}",
        copy_secret(ROOT_KEY.secret, ROOT_KEY.secret_field, case.project.stack, MINIO_PASSWORD),
        kubectl("annotate", "secret", ROOT_KEY.secret, annotation, namespace=NAMESPACE),
        *draft.delete_files({each.origin.file for each in exported}),
        *draft.deploy(changes),
        kubectl("rollout", "status", f"deployment/{NAME}", "--timeout=2h", namespace=NAMESPACE),
        f"{count} | diff {COUNTS_FILE} -",
        *draft.deploy({("imports",): None}),
    ]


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
