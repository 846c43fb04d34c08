"""The MPIJob of `nccl-test`, the step that creates it, and the account that may do so."""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from components.site import Site
from components.workflows.nccl.queue import QUEUE_LABEL
from components.workflows.shared.parameters import Parameter
from components.workflows.shared.steps import Container
from foxcore.objects.manifest import Json, kube_object, without_empty
from foxcore.objects.rbac import REPORT_RESULTS, granted_role, rule
from foxcore.placement.pool import NO_SCALE_DOWN

MPI_API = "kubeflow.org/v2beta1"
JOB = "nccl-{{workflow.uid}}"
"""Not the workflow's name, which may be too long for the host names that the operator makes of it."""
ACCOUNT = "nccl-test"
"""Whoever creates an MPIJob can run any pod, so the account that runs the team's code does not get that right."""

_PARAMETER_AS_NUMBER = re.compile(r"^( *(?:replicas|slotsPerWorker): )'(\{\{.*\}\})'$", re.MULTILINE)


@dataclass(frozen=True)
class MpiJob:
    site: Site
    launcher: Container
    launcher_placement: Json
    worker: Container
    worker_placement: Json
    nodes: Parameter
    gpus_per_node: Parameter
    deadline_seconds: int
    queue: str | None

    @property
    def submit_step(self) -> Json:
        manifest = yaml.dump(self._body, Dumper=_Dumper, sort_keys=False, width=1000)
        return {
            "name": "submit",
            "metadata": {"annotations": dict(NO_SCALE_DOWN)},
            **self.launcher_placement,
            "serviceAccountName": ACCOUNT,
            "activeDeadlineSeconds": 300,
            "resource": {
                "action": "create",
                "setOwnerReference": True,
                "manifest": _PARAMETER_AS_NUMBER.sub(r"\1\2", manifest),
            },
        }

    @property
    def _body(self) -> Json:
        workers = {"training.kubeflow.org/job-name": JOB, "training.kubeflow.org/job-role": "worker"}
        apart = {"labelSelector": {"matchLabels": workers}, "topologyKey": "kubernetes.io/hostname"}
        one_per_node = {"affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [apart]}}}
        spec = {
            "slotsPerWorker": self.gpus_per_node.ref,
            # The deadline is the launcher's, so it must exist even if the workers never get their nodes.
            "launcherCreationPolicy": "AtStartup",
            "runPolicy": {
                "suspend": self.queue is not None,
                "backoffLimit": 0,
                "activeDeadlineSeconds": self.deadline_seconds,
                "cleanPodPolicy": "Running",  # By default, workers keep their GPUs after the job.
            },
            "mpiReplicaSpecs": {
                "Launcher": self._replicas(1, self.launcher, self.launcher_placement),
                "Worker": self._replicas(self.nodes.ref, self.worker, self.worker_placement | one_per_node),
            },
        }
        labels = {QUEUE_LABEL: self.queue} if self.queue else {}
        return kube_object(MPI_API, "MPIJob", JOB, self.site.namespace, labels=labels, spec=spec)

    def _replicas(self, count: int | str, container: Container, placement: Json) -> Json:
        pod = {
            **placement,
            "automountServiceAccountToken": False,
            "imagePullSecrets": self.site.image_pull_secrets,
            "containers": [{"name": "main", **container.body}],
            "volumes": [{"name": mount.name, **mount.source} for mount in container.mounts],
        }
        template = {"metadata": {"annotations": dict(NO_SCALE_DOWN)}, "spec": without_empty(pod)}
        return {"replicas": count, "restartPolicy": "Never", "template": template}


def describe_account(site: Site) -> list[Json]:
    rules = [
        REPORT_RESULTS,
        rule("kubeflow.org", ["mpijobs"], ["create", "get", "list", "watch", "delete"]),
        rule("kueue.x-k8s.io", ["localqueues", "workloads"], ["get", "list"]),
        rule("", ["pods", "events"], ["get", "list"]),
        rule("", ["pods/log"], ["get"]),
    ]
    account = kube_object("v1", "ServiceAccount", ACCOUNT, site.namespace)
    return [account, *granted_role(ACCOUNT, site.namespace, rules, accounts=[ACCOUNT])]


class _Dumper(yaml.CSafeDumper):
    """Quotes every value that is text, so that none becomes a number or a boolean once Argo has filled it in."""

    def ignore_aliases(self, data: Any) -> bool:
        return True

    def represent_mapping(self, tag: str, mapping: Any, flow_style: bool | None = None) -> yaml.MappingNode:
        node = super().represent_mapping(tag, mapping, flow_style)
        for key, _ in node.value:
            key.style = None
        return node


_Dumper.add_representer(
    str, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else "'")
)
