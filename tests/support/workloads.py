"""Builders of valid manifests, for a test to break in one place and check against the small stack."""

import json

from foxcore.objects.rbac import granted_role, rule
from foxcore.placement.pool import GPU, POOL_LABEL, ZONE_LABEL
from foxcore.rules.check import check
from tools.small_stack import (  # noqa: F401  # Tests take every builder from here.
    ELSEWHERE,
    FAR_POOL,
    HERE,
    IMAGE,
    POOLS,
    REQUIRED,
    as_yaml,
    claim,
    claim_volume,
    container,
    kube,
    pod,
    pod_spec,
    small_platform,
)

FILE_STORAGE = {"cluster": {"tags": ["scw-filestorage-csi"]}}
GPU_TOLERATION = {"key": GPU, "operator": "Exists"}


def findings(*documents, **settings):
    """Without `pinned-pool`, which every service on one of the empty pools here would get."""
    return [each for each in check(small_platform(*documents, **settings)) if each.rule != "pinned-pool"]


def verdicts(*documents):
    return [(each.rule, each.severity, each.subject) for each in findings(*documents)]


def rules_broken(*documents, **settings):
    return [finding.rule for finding in findings(*documents, **settings)]


def on(pool, zone=HERE):
    """The fields that put a pod or a template on a pool."""
    tolerations = {"tolerations": [GPU_TOLERATION]} if pool == "gpu" else {}
    return {"nodeSelector": {POOL_LABEL: pool, ZONE_LABEL: zone}, **tolerations}


def requesting(name="main", **requests):
    return container(name, resources={"requests": requests})


def patch_requesting(name="main", **requests):
    return {"podSpecPatch": json.dumps({"containers": [{"name": name, "resources": {"requests": requests}}]})}


def controller(kind, spec, name="it", labels=None, **fields):
    """A Deployment, a Job or the like around a pod's spec."""
    labels = labels or {"app": name}
    template = {"metadata": {"labels": labels}, "spec": spec}
    if kind == "Job":
        template["spec"] = {"restartPolicy": "Never", **spec}
        return kube(kind, name, "batch/v1", spec={"template": template, **fields})
    return kube(kind, name, "apps/v1", spec={"selector": {"matchLabels": dict(labels)}, "template": template, **fields})


def shared_files(name, size="25G"):
    return claim(name, "sfs-standard", "ReadWriteMany", resources={"requests": {"storage": size}})


def mpi_job(workers, worker_spec):
    roles = {
        "Launcher": {"replicas": 1, "template": {"spec": pod_spec(**on("small"))}},
        "Worker": {"replicas": workers, "template": {"spec": worker_spec}},
    }
    return kube("MPIJob", api_version="kubeflow.org/v2beta1", spec={"mpiReplicaSpecs": roles})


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


def granting(*rules, account="argo-workflow"):
    """A Role and its binding, as YAML. With no rules, it allows everything."""
    return as_yaml(*granted_role("granted", "foxhunt", list(rules) or [rule("*", ["*"], ["*"])], accounts=[account]))
