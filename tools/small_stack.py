"""A small stack with no workloads of its own, and builders of pods and claims to put on it."""

import json
from functools import lru_cache
from typing import Any

import yaml

from components.config import StackConfig, parse
from components.loader import bundle_of
from components.platform import Platform, describe
from foxcore.documents.origin import Origin
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.objects.manifest import Json
from foxcore.placement.pool import GPU
from foxcore.settings.bag import ConfigBag

HERE, ELSEWHERE = "fr-par-2", "fr-par-1"
IMAGE = "example.org/tool:1.0"
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
POOLS = {
    "small": {"nodeType": "PRO2-XS", "min": 1, "max": 2},
    "single": {"nodeType": "POP2-HM-16C-128G", "min": 0, "max": 1},
    "tainted": {"nodeType": "PRO2-S", "min": 0, "max": 1, "taints": {"team": "ci"}, "labels": {"tier": "3"}},
    "gpu": {"nodeType": "L40S-1-48G", "min": 0, "max": 2},
}
FAR_POOL = {"pools": POOLS | {"far": {"nodeType": "PRO2-XS", "min": 0, "max": 2, "zone": ELSEWHERE}}}
_STACK: Json = {
    "zone": HERE,
    "pools": POOLS,
    "volumes": {"data": {"size": "10Gi"}, "cache": {"size": "10Gi"}},
    "argo": {"pool": "small"},
    "minio": {"enabled": False},
    "workflows": {"enabled": False},
    "registry": {"enabled": False},
    "external": {"secrets": ["minio-credentials", "minio-workflows"]},
}


@lru_cache(maxsize=8)
def _config(settings: str) -> StackConfig:
    values = {
        f"foxhunt:{key}": each if isinstance(each, str) else json.dumps(each)
        for key, each in json.loads(settings).items()
    }
    return parse(ConfigBag(values, frozenset(), Origin("Pulumi.test.yaml")), "test")


def small_platform(*documents: Json | str, **settings: Any) -> Platform:
    """Each document is an object or YAML text. They are read as the one file team.yaml."""
    settings["external"] = settings.get("external", {}).copy()
    settings["external"]["secrets"] = [*_STACK["external"]["secrets"], *settings["external"].get("secrets", [])]
    if (minio := (_STACK | settings)["minio"]).get("enabled", True) and not minio.get("adopted"):
        settings["external"]["secrets"].remove("minio-credentials")  # The stack declares it.
    config = _config(json.dumps(_STACK | settings))
    return describe(config.settings, bundle_of(parse_yaml(as_yaml(*documents), "team.yaml"), "foxhunt"), config.origin)


def as_yaml(*documents: Json | str) -> str:
    texts = (
        each if isinstance(each, str) else yaml.dump(each, Dumper=yaml.CSafeDumper, sort_keys=False)
        for each in documents
    )
    return "---\n".join(texts)


def container(name: str = "main", gpus: int | str | None = None, **fields: Any) -> Json:
    resources = {"resources": {"limits": {GPU: gpus}}} if gpus is not None else {}
    return {"name": name, "image": IMAGE, **resources, **fields}


def claim_volume(claim: str, name: str = "volume") -> Json:
    return {"name": name, "persistentVolumeClaim": {"claimName": claim}}


def pod_spec(*containers: Json, claim: str | None = None, **fields: Any) -> Json:
    volumes = {"volumes": [claim_volume(claim)]} if claim else {}
    return {"containers": list(containers) or [container()], **volumes, **fields}


def kube(kind: str, name: str = "it", api_version: str = "v1", **fields: Any) -> Json:
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def pod(*containers: Json, name: str = "it", **fields: Any) -> Json:
    return kube("Pod", name, spec=pod_spec(*containers, **fields))


def claim(name: str, storage_class: str, mode: str = "ReadWriteOnce", **fields: Any) -> Json:
    spec = {"accessModes": [mode], "storageClassName": storage_class, "resources": {"requests": {"storage": "1Gi"}}}
    return kube("PersistentVolumeClaim", name, spec=spec | fields)
