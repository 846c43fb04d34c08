"""What will exist in the cluster for pods to use: what is declared, what is external, and what Kapsule ships."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from components.kube.field import Field
from components.kube.pod import Mount
from components.placement.labels import Affinity, allowed_topologies, in_zone, node_affinity
from components.settings.checks import External, ExternalStorage

BLOCK_PROVISIONER = "csi.scaleway.com"
KAPSULE_BLOCK_CLASSES = ("scw-bssd", "scw-bssd-retain", "sbs-default", "sbs-5k", "sbs-15k")
KAPSULE_FILE_CLASSES = ("sfs-standard",)
CLUSTER_WIDE = ("StorageClass", "PersistentVolume", "ClusterWorkflowTemplate")
MANY_NODES = {"ReadWriteMany", "ReadOnlyMany"}
_IN_EVERY_NAMESPACE = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}


@dataclass(frozen=True)
class Volume:
    """What stands behind a claim."""

    affinity: Affinity | None = None
    access_modes: frozenset[str] = frozenset(["ReadWriteOnce"])
    is_block: bool = False
    is_known: bool = True

    @property
    def takes_one_node(self) -> bool:
        return not self.access_modes & MANY_NODES

    @property
    def takes_one_pod(self) -> bool:
        return self.access_modes == {"ReadWriteOncePod"}

    @property
    def lacks_zone(self) -> bool:
        return self.is_known and self.takes_one_node and self.affinity is None


class Inventory:
    def __init__(self, external: External, namespace: str, stated_zones: Mapping[str, str]) -> None:
        """`stated_zones` gives, by claim, the zone of a volume that exists already on a class that names none."""
        self._stated = {(namespace, claim): in_zone(zone) for claim, zone in stated_zones.items()}
        self._declared: defaultdict[tuple[str, str], dict[str, Field]] = defaultdict(dict)
        self._external: defaultdict[tuple[str, str], dict[str, object]] = defaultdict(dict)
        self._default_class = ""
        self._reserved: dict[tuple[str, str], Field] = {}

        def add(kind: str, qualified: str, details: object = None) -> None:
            home, _, name = qualified.rpartition("/")
            self._external[_shelf(kind, home or namespace)][name] = details

        for kind, entries in (("Secret", external.secrets), ("ConfigMap", external.config_maps)):
            for data in entries:
                add(kind, data.name, data.keys)
        for kind, stores in (("PersistentVolumeClaim", external.claims), ("StorageClass", external.storage_classes)):
            for storage in stores:
                add(kind, storage.name, storage)
        for account in external.service_accounts:
            add("ServiceAccount", account)
        for template in external.templates:
            add("WorkflowTemplate", template)
            add("ClusterWorkflowTemplate", template)

    def declare(self, body: Field, namespace: str) -> None:
        kind, metadata = body["kind"].text, body["metadata"]
        self._declared[_shelf(kind, metadata["namespace"].text or namespace)][metadata["name"].text] = body
        if (
            kind == "StorageClass"
            and metadata["annotations"]["storageclass.kubernetes.io/is-default-class"].text == "true"
        ):
            self._default_class = metadata["name"].text
        if kind == "PersistentVolume" and (claim := body["spec"]["claimRef"]):
            self._reserved[claim["namespace"].text, claim["name"].text] = body

    def declared(self, kind: str, namespace: str, name: str) -> Field | None:
        return self._declared[_shelf(kind, namespace)].get(name)

    def has(self, kind: str, namespace: str, name: str) -> bool:
        shelf = _shelf(kind, namespace)
        is_shipped = kind == "StorageClass" and name in (*KAPSULE_BLOCK_CLASSES, *KAPSULE_FILE_CLASSES)
        return (
            name in self._declared[shelf]
            or name in self._external[shelf]
            or (kind, name) in _IN_EVERY_NAMESPACE
            or is_shipped
        )

    def names(self, kind: str, namespace: str) -> Iterable[str]:
        return [*self._declared[_shelf(kind, namespace)], *self._external[_shelf(kind, namespace)]]

    def keys(self, kind: str, namespace: str, name: str) -> set[str] | None:
        """None if they are not known."""
        if body := self.declared(kind, namespace, name):
            if body["type"].text == "kubernetes.io/service-account-token":
                return None
            return {key for section in ("data", "stringData", "binaryData") for key in body[section].entries()}
        listed = self._external[_shelf(kind, namespace)].get(name)
        return set(listed) if isinstance(listed, list) else None

    def volume_of(self, mount: Mount, namespace: str) -> Volume:
        if mount.spec is not None:
            return self.volume_for(mount.spec, namespace)
        if claim := self.declared("PersistentVolumeClaim", namespace, mount.name.text):
            return self.volume_for(claim["spec"], namespace, mount.name.text)
        return self._listed("PersistentVolumeClaim", namespace, mount.name.text) or Volume(is_known=False)

    def volume_for(self, spec: Field, namespace: str, claim: str = "") -> Volume:
        """A claim that `external` gives a zone keeps that zone when the stack takes it over."""
        modes = frozenset(mode.text for mode in spec["accessModes"])
        if disk := self.disk_for(spec, namespace, claim):
            is_block = disk["spec"]["csi"]["driver"].text == BLOCK_PROVISIONER
            return Volume(node_affinity(disk["spec"]["nodeAffinity"]["required"]), modes, is_block)
        of_class = self._class(spec["storageClassName"].text or self._default_class)
        listed = self._listed("PersistentVolumeClaim", namespace, claim) or of_class
        stated = None if modes & MANY_NODES else self._stated.get((namespace, claim))
        return Volume(listed.affinity or of_class.affinity or stated, modes, of_class.is_block, of_class.is_known)

    def disk_for(self, spec: Field, namespace: str, claim: str) -> Field | None:
        return self.declared("PersistentVolume", "", spec["volumeName"].text) or self._reserved.get((namespace, claim))

    def class_has_zone(self, name: str) -> bool:
        return self._class(name).affinity is not None

    def _class(self, name: str) -> Volume:
        if body := self.declared("StorageClass", "", name):
            return Volume(allowed_topologies(body), is_block=body["provisioner"].text == BLOCK_PROVISIONER)
        shipped = Volume(
            is_block=name in KAPSULE_BLOCK_CLASSES, is_known=not name or self.has("StorageClass", "", name)
        )
        return self._listed("StorageClass", "", name) or shipped

    def _listed(self, kind: str, namespace: str, name: str) -> Volume | None:
        listed = self._external[_shelf(kind, namespace)].get(name)
        if not isinstance(listed, ExternalStorage):
            return None
        return Volume(in_zone(listed.zone) if listed.zone else None, frozenset([listed.access_mode]))


def _shelf(kind: str, namespace: str) -> tuple[str, str]:
    return kind, "" if kind in CLUSTER_WIDE else namespace
