"""Takes out of `kubectl get -o yaml` output what the cluster added, and would refuse or fight over on its return."""

from collections.abc import Iterable

from foxcore.objects.manifest import Json, map_at

_METADATA = ("uid", "resourceVersion", "generation", "creationTimestamp", "managedFields", "selfLink")
_ANNOTATIONS = (
    "kubectl.kubernetes.io/last-applied-configuration",
    "deployment.kubernetes.io/revision",
    "deprecated.daemonset.template.generation",
    "batch.kubernetes.io/job-tracking",
    "pv.kubernetes.io/bind-completed",
    "pv.kubernetes.io/bound-by-controller",
    "volume.kubernetes.io/selected-node",
    "volume.kubernetes.io/storage-provisioner",
    "volume.beta.kubernetes.io/storage-provisioner",
)
_JOB_LABELS = ("controller-uid", "job-name", "batch.kubernetes.io/controller-uid", "batch.kubernetes.io/job-name")


def drop_server_fields(body: Json) -> None:
    metadata, spec = body["metadata"], map_at(body, "spec")
    was_live = "uid" in metadata or "resourceVersion" in metadata
    body.pop("status", None)
    _drop(metadata, _METADATA)
    _drop_inside(metadata, "annotations", _ANNOTATIONS)
    _drop(map_at(spec, "template", "metadata"), ["creationTimestamp"])
    if not was_live:
        return
    match body["kind"]:
        case "Job" if not spec.get("manualSelector"):
            _drop(spec, ["selector"])
            _drop_inside(metadata, "labels", _JOB_LABELS)
            _drop_inside(map_at(spec, "template", "metadata"), "labels", _JOB_LABELS)
        case "Service" if spec.get("clusterIP") != "None":
            _drop(spec, ["clusterIP", "clusterIPs"])
        case "Pod":
            _drop(spec, ["nodeName"])


def _drop(mapping: Json, keys: Iterable[str]) -> None:
    for key in keys:
        mapping.pop(key, None)


def _drop_inside(parent: Json, name: str, keys: Iterable[str]) -> None:
    _drop(map_at(parent, name), keys)
    if not parent.get(name):
        parent.pop(name, None)
