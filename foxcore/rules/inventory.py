"""What will exist in the cluster for pods to use: what is declared, what is external, and what Kapsule ships."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce

from foxcore.design import Claim
from foxcore.objects.field import Field
from foxcore.objects.manifest import qualified_kind
from foxcore.placement.labels import Affinity, allowed_topologies, in_zone, node_affinity
from foxcore.placement.pool import BLOCK_PROVISIONER
from foxcore.placement.static_volumes import mismatch
from foxcore.pods.pod import ClaimMount, spec_of
from foxcore.pods.workload import claim_series, namespace_of
from foxcore.settings.checks import External, ExternalStorage

KAPSULE_BLOCK_CLASSES = ("scw-bssd", "scw-bssd-retain", "sbs-default", "sbs-default-retain", "sbs-5k", "sbs-15k")
KAPSULE_FILE_CLASSES = ("sfs-standard",)
KAPSULE_RUNTIME_CLASSES = ("nvidia", "nvidia-cdi", "nvidia-legacy")
"""Its GPU operator creates them."""
SHIPPED = {
    "StorageClass": (*KAPSULE_BLOCK_CLASSES, *KAPSULE_FILE_CLASSES),
    "RuntimeClass": KAPSULE_RUNTIME_CLASSES,
    "PriorityClass": ("system-cluster-critical", "system-node-critical"),
    "Namespace": ("default", "kube-system", "kube-public", "kube-node-lease"),
}
CLUSTER_WIDE = (*SHIPPED, "PersistentVolume", "ClusterWorkflowTemplate")
MANY_NODES = {"ReadWriteMany", "ReadOnlyMany"}
_NO_PROVISIONER = "kubernetes.io/no-provisioner"
_MAKE_A_SECRET = {
    "bitnami.com/SealedSecret": ("template", "metadata", "name"),
    "external-secrets.io/ExternalSecret": ("target", "name"),
    "cert-manager.io/Certificate": ("secretName",),
}
"""Objects whose operator makes a Secret, and where their spec names it. By default it has their own name."""
_CERTGEN = re.compile(r"^create .*--secret-name[= ](\S+)")
"""The arguments of kube-webhook-certgen, with which many charts make the certificate of their webhook."""
_IN_EVERY_NAMESPACE = {("ServiceAccount", "default"), ("ConfigMap", "kube-root-ca.crt")}


@dataclass(frozen=True)
class Volume:
    """What stands behind a claim."""

    affinity: Affinity | None = None
    access_modes: frozenset[str] = frozenset(["ReadWriteOnce"])
    is_block: bool = False
    is_known: bool = True
    may_be_anywhere: bool = False
    """Whether its class allows several zones, so that `affinity` does not say which one it is in."""

    @property
    def takes_one_node(self) -> bool:
        return not self.access_modes & MANY_NODES

    @property
    def takes_one_pod(self) -> bool:
        return self.access_modes == {"ReadWriteOncePod"}

    @property
    def lacks_zone(self) -> bool:
        return self.is_known and self.takes_one_node and (self.affinity is None or self.may_be_anywhere)


class Inventory:
    def __init__(self, external: External, namespace: str, claims: Iterable[Claim]) -> None:
        # Such a volume may exist already, on a class that names no zone.
        stated = (claim for claim in claims if claim.has_own_zone or claim.is_adopted)
        self._stated = {(claim.namespace, claim.name): in_zone(claim.zone) for claim in stated}
        self._declared: defaultdict[tuple[str, str], dict[str, Field]] = defaultdict(dict)
        self._external: defaultdict[tuple[str, str], dict[str, object]] = defaultdict(dict)
        self._default_class = ""
        self._disks: defaultdict[str, dict[str, Field]] = defaultdict(dict)
        self._reserved: dict[tuple[str, str], Field] = {}
        self._series: dict[tuple[str, str], tuple[Field, range]] = {}

        def add(kind: str, qualified: str, details: object = None) -> None:
            home, _, name = qualified.rpartition("/")
            self._external[_shelf(kind, home or namespace)][name] = details
            self._external["Namespace", ""][home or namespace] = None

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
        for kind, names in (
            ("Namespace", [namespace, *(each.name for each in external.namespaces)]),
            ("PriorityClass", external.priority_classes),
            ("RuntimeClass", external.runtime_classes),
        ):
            for name in names:
                add(kind, name)

    def declare(self, body: Field, namespace: str) -> None:
        kind, metadata = body["kind"].text, body["metadata"]
        namespace = namespace_of(body, namespace)
        self._declared[_shelf(qualified_kind(body["apiVersion"].text, kind), namespace)][metadata["name"].text] = body
        if path := _MAKE_A_SECRET.get(f"{body['apiVersion'].text.partition('/')[0]}/{kind}"):
            name = reduce(Field.__getitem__, path, body["spec"]) or metadata["name"]
            self._external["Secret", namespace].setdefault(name.text, None)
        for container in body["spec"]["template"]["spec"]["containers"] if kind == "Job" else ():
            if "certgen" in container["image"].text:
                for made in _CERTGEN.findall(" ".join(each.text for each in container["args"])):
                    self._external["Secret", namespace].setdefault(made, None)
        if kind == "StatefulSet":
            first = body["spec"]["ordinals"]["start"].integer or 0
            numbers = range(first, first + max(body["spec"]["replicas"].integer or 1, 1))
            self._series |= {(namespace, series): (claim, numbers) for series, claim in claim_series(body).items()}
        if (
            kind == "StorageClass"
            and metadata["annotations"]["storageclass.kubernetes.io/is-default-class"].text == "true"
        ):
            self._default_class = metadata["name"].text
        if kind == "PersistentVolume":
            self._disks[spec_of(body)["storageClassName"].text][metadata["name"].text] = body
        if kind == "PersistentVolume" and (claim := body["spec"]["claimRef"]):
            self._reserved[claim["namespace"].text, claim["name"].text] = body

    def declared(self, kind: str, namespace: str, name: str) -> Field | None:
        return self._declared[_shelf(kind, namespace)].get(name)

    def template_of(self, namespace: str, claim: str) -> Field | None:
        """The template that a StatefulSet makes this claim from."""
        series, _, number = claim.rpartition("-")
        template, numbers = self._series.get((namespace, series), (None, range(0)))
        return template if re.fullmatch("[0-9]{1,9}", number) and int(number) in numbers else None

    def has(self, kind: str, namespace: str, name: str) -> bool:
        shelf = _shelf(kind, namespace)
        return (
            name in self._declared[shelf]
            or name in self._external[shelf]
            or (kind, name) in _IN_EVERY_NAMESPACE
            or name in SHIPPED.get(kind, ())
            or (kind == "PersistentVolumeClaim" and self.template_of(namespace, name) is not None)
        )

    def is_external(self, kind: str, namespace: str, name: str) -> bool:
        return name in self._external[_shelf(kind, namespace)]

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

    def claim_spec_of(self, mount: ClaimMount, namespace: str) -> Field | None:
        """A StatefulSet is judged by its first claim, and keeps that claim if it exists already."""
        if mount.is_made_anew:
            return mount.spec
        name = mount.first_claim
        claim = self.declared("PersistentVolumeClaim", namespace, name) or self.template_of(namespace, name)
        return spec_of(claim) if claim else mount.spec

    def volume_of(self, mount: ClaimMount, namespace: str) -> Volume:
        name = "" if mount.is_made_anew else mount.first_claim
        if (spec := self.claim_spec_of(mount, namespace)) is not None:
            return self.volume_for(spec, namespace, name)
        return self._listed("PersistentVolumeClaim", namespace, name) or Volume(is_known=False)

    def volume_for(self, spec: Field, namespace: str, claim: str = "") -> Volume:
        """A claim that `external` gives a zone keeps that zone when the stack takes it over."""
        modes = frozenset(mode.text for mode in spec["accessModes"])
        if disks := self.disks_for(spec, namespace, claim):
            is_block = disks[0]["spec"]["csi"]["driver"].text == BLOCK_PROVISIONER
            each = [node_affinity(disk["spec"]["nodeAffinity"]["required"]) for disk in disks]
            terms = dict.fromkeys(term for affinity in each if affinity for term in affinity.terms)
            return Volume(None if None in each else Affinity(tuple(terms)), modes, is_block)
        name = self.class_of(spec)
        of_class = Volume(is_known=False) if name == "" else self._class(name or "")
        listed = self._listed("PersistentVolumeClaim", namespace, claim)
        stated = self._stated.get((namespace, claim)) if of_class.lacks_zone and not modes & MANY_NODES else None
        if zone := (listed.affinity if listed else None) or stated:
            of_class = replace(of_class, affinity=zone, may_be_anywhere=False)
        return replace(of_class, access_modes=modes)

    def disk_for(self, spec: Field, namespace: str, claim: str) -> Field | None:
        return next(iter(self.disks_for(spec, namespace, claim)), None)

    def disks_for(self, spec: Field, namespace: str, claim: str) -> list[Field]:
        """The declared volumes that the claim can bind to."""
        named = self.declared("PersistentVolume", "", spec["volumeName"].text)
        if disk := named or self._reserved.get((namespace, claim)):
            return [disk]
        if spec["volumeName"] or not self.needs_static_volume(spec):
            return []
        of_class = self.disks_of_class(self.class_of(spec) or "")
        return [disk for disk in of_class if not disk["spec"]["claimRef"] and not mismatch(spec, disk, None)]

    def disks_of_class(self, name: str) -> list[Field]:
        return list(self._disks[name].values())

    def class_of(self, spec: Field) -> str | None:
        """None for a default class that the stack does not declare. An empty name means no class at all."""
        return spec["storageClassName"].text if spec["storageClassName"].is_set else self._default_class or None

    def makes_volumes(self, name: str) -> bool:
        body = self.declared("StorageClass", "", name)
        return body["provisioner"].text != _NO_PROVISIONER if body else self.has("StorageClass", "", name)

    def needs_static_volume(self, spec: Field) -> bool:
        """A class that nothing declares and no volume has is more likely a slip, and is reported as one."""
        name = self.class_of(spec)
        is_known = name is not None and (not name or self.has("StorageClass", "", name) or bool(self._disks[name]))
        return is_known and (not self.makes_volumes(name or "") or bool(spec["selector"]))

    def class_has_zone(self, name: str) -> bool:
        volume = self._class(name)
        return volume.affinity is not None and not volume.may_be_anywhere

    def _class(self, name: str) -> Volume:
        if body := self.declared("StorageClass", "", name):
            allowed, is_block = allowed_topologies(body), body["provisioner"].text == BLOCK_PROVISIONER
            return Volume(allowed, is_block=is_block, may_be_anywhere=allowed is not None and len(allowed.zones) != 1)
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
