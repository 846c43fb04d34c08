"""The order in which Kubernetes objects are created."""

from enum import IntEnum, auto

from foxcore.objects.manifest import Manifest


class Stage(IntEnum):
    DEFINITIONS = auto()
    CONFIGURATION = auto()
    CLAIMS = auto()
    RELEASES = auto()
    """Before the custom resources whose definitions a chart brings."""
    WORKLOADS = auto()
    """Custom resources too, and Services, which Pulumi holds until they have a pod."""
    JOBS = auto()


_KINDS = {
    Stage.DEFINITIONS: ("Namespace", "CustomResourceDefinition", "StorageClass", "PriorityClass", "RuntimeClass"),
    Stage.CONFIGURATION: (
        *("ConfigMap", "Secret", "ServiceAccount", "NetworkPolicy", "LimitRange", "ResourceQuota", "PersistentVolume"),
        *("Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding"),
    ),
    Stage.CLAIMS: ("PersistentVolumeClaim",),
    Stage.JOBS: ("Job", "Workflow", "MPIJob"),
}
_STAGES = {kind: stage for stage, kinds in _KINDS.items() for kind in kinds}


def stage_of(manifest: Manifest) -> Stage:
    return _STAGES.get(manifest.kind, Stage.WORKLOADS)


def is_storage(manifest: Manifest) -> bool:
    return manifest.kind in ("StorageClass", "PersistentVolume", "PersistentVolumeClaim")


def is_argo(manifest: Manifest) -> bool:
    return manifest.api_version.startswith("argoproj.io/")
