"""A stand-in for a cluster's API: plain objects in a list, and short ways to write them."""

import base64
import gzip
import json
from uuid import NAMESPACE_OID, uuid5

import yaml

from foxcore.placement.pool import CSI_ZONE_LABEL, POOL_LABEL, ZONE_LABEL
from foxctl.live.inventory import Inventory

RIGHT, WRONG = "fr-par-2", "fr-par-1"


def uuid(name):
    return str(uuid5(NAMESPACE_OID, name))


def plural(kind):
    return kind.lower().replace("policy", "policie") + ("es" if kind.endswith("s") else "s")


class StandInApi:
    """Lists come two objects to a page."""

    def __init__(self, objects):
        self.objects = list(objects)

    def find(self, path, **query):
        parts = path.strip("/").split("/")
        rest = parts[2:] if parts[0] == "api" else parts[3:]
        if not rest:
            return {"resources": [{"kind": each["kind"], "name": plural(each["kind"])} for each in self.objects]}
        namespace, rest = (rest[1], rest[2:]) if rest[0] == "namespaces" and len(rest) > 2 else (None, rest)
        label, _, value = query.get("labelSelector", "").partition("=")
        found = [
            each
            for each in self.objects
            if plural(each["kind"]) == rest[0]
            and namespace in (None, each["metadata"].get("namespace"))
            and rest[1:] in ([], [each["metadata"]["name"]])
            and (not label or each["metadata"].get("labels", {}).get(label) == value)
        ]
        if len(rest) == 2:
            return found[0] if found else None
        start = int(query.get("continue", 0))
        more = {"continue": str(start + 2)} if found[start + 2 :] else {}
        return {"apiVersion": "v1", "kind": "List", "metadata": more, "items": found[start : start + 2]}


def cluster_of(*objects):
    flat = [each for entry in objects for each in (entry if isinstance(entry, list) else [entry])]
    return Inventory(StandInApi(flat))


def thing(api_version, kind, name, namespace="foxhunt", metadata=None, **fields):
    identity = {"name": name, "uid": uuid(name), **({"namespace": namespace} if namespace else {})}
    return {"apiVersion": api_version, "kind": kind, "metadata": identity | (metadata or {}), **fields}


def node(pool, zone=RIGHT, *, name=None, csi=True, cpu="8", **spec):
    labels = {POOL_LABEL: pool, ZONE_LABEL: zone, **({CSI_ZONE_LABEL: zone} if csi else {})}
    status = {
        "conditions": [{"type": "Ready", "status": "True"}],
        "allocatable": {"cpu": cpu, "memory": "32Gi", "pods": "110"},
    }
    return thing("v1", "Node", name or f"{pool}-1", None, {"labels": labels}, spec=spec, status=status)


def pod_spec(pool=None, claims=(), image="registry.example/app:1", cpu="1", **fields):
    return {
        "nodeSelector": {POOL_LABEL: pool} if pool else {},
        "volumes": [{"name": claim, "persistentVolumeClaim": {"claimName": claim}} for claim in claims],
        "containers": [{"name": "main", "image": image, "resources": {"requests": {"cpu": cpu}}}],
        **fields,
    }


def pod(name, pool=None, *, on=None, owner="ReplicaSet", labels=None, status=None, **spec):
    """Running on the node `on`, or else refused by the scheduler."""
    refused = {"type": "PodScheduled", "status": "False", "message": "0/2 nodes are available"}
    owners = [{"kind": owner, "name": name, "controller": True}] if owner else []
    return thing(
        "v1",
        "Pod",
        name,
        metadata={"ownerReferences": owners, "labels": labels or {}},
        spec=pod_spec(pool, **spec) | ({"nodeName": on} if on else {}),
        status=status or ({"phase": "Running"} if on else {"phase": "Pending", "conditions": [refused]}),
    )


def workload(kind, name, pool=None, *, spec=None, metadata=None, **pod_fields):
    labels = {"app.kubernetes.io/name": name}
    template = {"metadata": {"labels": labels}, "spec": pod_spec(pool, **pod_fields)}
    whole = {"replicas": 1, "selector": {"matchLabels": labels}, "template": template, **(spec or {})}
    return thing("apps/v1", kind, name, metadata=metadata, spec=whole)


def bound_claim(name, zone=RIGHT, *, policy="Retain", size="10Gi", metadata=None, **spec):
    """The claim and its volume. The disk's UUID is `uuid(name)`."""
    shared = {"accessModes": ["ReadWriteOnce"], "storageClassName": "scw-bssd", "volumeMode": "Filesystem"}
    in_zone = {"matchExpressions": [{"key": CSI_ZONE_LABEL, "operator": "In", "values": [zone]}]}
    claim = {**shared, "resources": {"requests": {"storage": size}}, "volumeName": f"pv-{name}", **spec}
    volume = {
        **shared,
        "capacity": {"storage": size},
        "persistentVolumeReclaimPolicy": policy,
        "claimRef": {"namespace": "foxhunt", "name": name},
        "csi": {"driver": "csi.scaleway.com", "volumeHandle": f"{zone}/{uuid(name)}", "fsType": "ext4"},
        "nodeAffinity": {"required": {"nodeSelectorTerms": [in_zone]}},
    }
    return [
        thing("v1", "PersistentVolumeClaim", name, metadata=metadata, spec=claim, status={"phase": "Bound"}),
        thing("v1", "PersistentVolume", f"pv-{name}", None, spec=volume, status={"phase": "Bound"}),
    ]


def secret(name, values, metadata=None):
    data = {key: base64.b64encode(value.encode()).decode() for key, value in values.items()}
    return thing("v1", "Secret", name, metadata=metadata, data=data)


def release(name, chart, values=None, *, status="deployed", revision=1, objects=()):
    """One revision, as Helm records it."""
    record = {
        "chart": {"metadata": {"name": chart, "version": "0.70.1"}},
        "config": values,
        "manifest": yaml.safe_dump_all(objects),
    }
    labels = {"owner": "helm", "name": name, "status": status, "version": str(revision)}
    packed = base64.b64encode(gzip.compress(json.dumps(record).encode())).decode()
    return secret(f"sh.helm.release.v1.{name}.v{revision}", {"release": packed}, {"labels": labels})


def minio_objects():
    """The Deployment, the Service and the Secret of a MinIO that a team set up by hand."""
    fields = {"MINIO_ROOT_USER": "root-user", "MINIO_ROOT_PASSWORD": "root-password"}
    server = workload("Deployment", "minio", "platform", claims=["minio-data-new"], image="minio/minio:latest")
    server["spec"]["template"]["spec"]["containers"][0] |= {
        "args": ["server", "/data"],
        "env": [
            {"name": name, "valueFrom": {"secretKeyRef": {"name": "minio-credentials", "key": key}}}
            for name, key in fields.items()
        ],
        "volumeMounts": [{"name": "minio-data-new", "mountPath": "/data"}],
    }
    user, password = "foxhunt-minio", "the-live-password"
    keys = {"root-user": user, "root-password": password, "access-key": user, "secret-key": password}
    service = {"selector": server["spec"]["selector"]["matchLabels"], "ports": [{"port": 9000}]}
    return [
        server | {"status": {"readyReplicas": 1}},
        thing("v1", "Service", "minio", spec=service),
        secret("minio-credentials", keys),
    ]
