"""A small stack with no workloads of its own, and builders of valid manifests for a test to break in one place."""

import json
from functools import lru_cache

import yaml

from components.kube.loading import bundle_of
from components.kube.origin import Origin
from components.kube.yaml_reader import parse_yaml
from components.placement.pool import GPU, POOL_LABEL, ZONE_LABEL
from components.platform import describe
from components.rules.check import check
from components.settings.bag import ConfigBag
from components.settings.parse import parse

HERE, ELSEWHERE = "fr-par-2", "fr-par-1"
IMAGE = "example.org/tool:1.0"
GPU_TOLERATION = {"key": GPU, "operator": "Exists"}
REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
POOLS = {
    "small": {"nodeType": "PRO2-XS", "min": 1, "max": 2},
    "single": {"nodeType": "POP2-HM-16C-128G", "min": 0, "max": 1},
    "tainted": {"nodeType": "PRO2-S", "min": 0, "max": 1, "taints": {"team": "ci"}, "labels": {"tier": "3"}},
    "gpu": {"nodeType": "L40S-1-48G", "min": 0, "max": 2},
}
FAR_POOL = {"pools": POOLS | {"far": {"nodeType": "PRO2-XS", "min": 0, "max": 2, "zone": ELSEWHERE}}}
_STACK = {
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
def _config(settings):
    values = {
        f"foxhunt:{key}": each if isinstance(each, str) else json.dumps(each)
        for key, each in json.loads(settings).items()
    }
    return parse(ConfigBag(values, frozenset(), Origin("Pulumi.test.yaml")), "test")


def small_platform(*documents, **settings):
    """Each document is an object or YAML text. They are read as the one file team.yaml."""
    settings["external"] = settings.get("external", {}).copy()
    settings["external"]["secrets"] = [*_STACK["external"]["secrets"], *settings["external"].get("secrets", [])]
    config = _config(json.dumps(_STACK | settings))
    return describe(config.settings, bundle_of(parse_yaml(as_yaml(*documents), "team.yaml"), "foxhunt"), config.origin)


def as_yaml(*documents):
    texts = (
        each if isinstance(each, str) else yaml.dump(each, Dumper=yaml.CSafeDumper, sort_keys=False)
        for each in documents
    )
    return "---\n".join(texts)


def findings(*documents, **settings):
    return check(small_platform(*documents, **settings))


def rules_broken(*documents, **settings):
    return [finding.rule for finding in findings(*documents, **settings)]


def on(pool, zone=HERE):
    """The fields that put a pod or a template on a pool."""
    tolerations = {"tolerations": [GPU_TOLERATION]} if pool == "gpu" else {}
    return {"nodeSelector": {POOL_LABEL: pool, ZONE_LABEL: zone}, **tolerations}


def container(name="main", gpus=None, **fields):
    resources = {"resources": {"limits": {GPU: gpus}}} if gpus is not None else {}
    return {"name": name, "image": IMAGE, **resources, **fields}


def requesting(name="main", **requests):
    return container(name, resources={"requests": requests})


def patch_requesting(name="main", **requests):
    return {"podSpecPatch": json.dumps({"containers": [{"name": name, "resources": {"requests": requests}}]})}


def claim_volume(claim, name="volume"):
    return {"name": name, "persistentVolumeClaim": {"claimName": claim}}


def pod_spec(*containers, claim=None, **fields):
    volumes = {"volumes": [claim_volume(claim)]} if claim else {}
    return {"containers": list(containers) or [container()], **volumes, **fields}


def kube(kind, name="it", api_version="v1", **fields):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, **fields}


def pod(*containers, name="it", **fields):
    return kube("Pod", name, spec=pod_spec(*containers, **fields))


def controller(kind, spec, name="it", labels=None, **fields):
    """A Deployment, a Job or the like around a pod's spec."""
    template = {"metadata": {"labels": labels or {"app": name}}, "spec": spec}
    return kube(kind, name, "batch/v1" if kind == "Job" else "apps/v1", spec={"template": template, **fields})


def mpi_job(workers, worker_spec):
    roles = {
        "Launcher": {"replicas": 1, "template": {"spec": pod_spec(**on("small"))}},
        "Worker": {"replicas": workers, "template": {"spec": worker_spec}},
    }
    return kube("MPIJob", api_version="kubeflow.org/v2beta1", spec={"mpiReplicaSpecs": roles})


def claim(name, storage_class, mode="ReadWriteOnce", **fields):
    spec = {"accessModes": [mode], "storageClassName": storage_class, "resources": {"requests": {"storage": "1Gi"}}}
    return kube("PersistentVolumeClaim", name, spec=spec | fields)


def node_rule(kind, **labels):
    """A required podAffinity or podAntiAffinity on the node."""
    term = {"topologyKey": "kubernetes.io/hostname", "labelSelector": {"matchLabels": labels}}
    return {"affinity": {kind: {REQUIRED: [term]}}}


def task(name="work", main=None, claim=None, **fields):
    """An Argo template that runs one container."""
    main = main or container()
    if claim:
        main = main | {"volumeMounts": [{"name": "volume", "mountPath": "/data"}]}
        fields["volumes"] = [claim_volume(claim)]
    return {"name": name, "container": main, **fields}


def step(template="work", name=None, arguments=None, **fields):
    passed = {"arguments": parameters(arguments)} if arguments else {}
    return {"name": name or template, "template": template, **passed, **fields}


def steps(*stages, name="main", **fields):
    """Each stage is one step, or a list of steps that run together."""
    return {"name": name, "steps": [each if isinstance(each, list) else [each] for each in stages], **fields}


def parameters(values):
    """A value is a default, None for no default, or a list for an enum whose first entry is the default."""

    def parameter(name, value):
        if isinstance(value, list):
            return {"name": name, "value": value[0], "enum": value}
        return {"name": name} if value is None else {"name": name, "value": value}

    return {"parameters": [parameter(name, value) for name, value in values.items()]}


def workflow(*templates, kind="Workflow", name="it", arguments=None, **fields):
    """The first template is the entrypoint."""
    spec = {"entrypoint": templates[0]["name"], "templates": list(templates)} if templates else {}
    spec |= ({"arguments": parameters(arguments)} if arguments else {}) | fields
    if kind == "CronWorkflow":
        spec = {"schedules": ["0 0 * * *"], "workflowSpec": spec}
    return kube(kind, name, "argoproj.io/v1alpha1", spec=spec)


def stored(*templates, **fields):
    return workflow(*templates, kind="WorkflowTemplate", **fields)


def mutex(name):
    return {"synchronization": {"mutexes": [{"name": name}]}}


def runner(kubernetes="", pool="small", entry="", **values):
    """A values file. `kubernetes` and `entry` are more TOML for [runners.kubernetes] and [[runners]]."""
    selector = f'node_selector = {{ "{POOL_LABEL}" = "{pool}", "{ZONE_LABEL}" = "{HERE}" }}'
    config = f'[[runners]]\n{entry}\n[runners.kubernetes]\nimage = "{IMAGE}"\n{selector}\n{kubernetes}\n'
    return {"gitlabUrl": "https://gitlab.example.org", "concurrent": 1, "runners": {"config": config}, **values}
