"""A stand-in for the MPI operator and Kueue. It makes a job's pods and reports its conditions as they do.

It sets up no SSH and no hostfile, and its Kueue counts no quota: it admits every job or none.
"""

from contextlib import suppress

from lightkube import ApiError
from lightkube.generic_resource import create_namespaced_resource
from lightkube.resources.batch_v1 import Job
from lightkube.resources.core_v1 import Pod
from lightkube.types import PatchType

from foxcore.project import NAMESPACE

LABEL = {"foxhunt.io/stand-in": "mpi-operator"}
JOB_NAME, ROLE = "training.kubeflow.org/job-name", "training.kubeflow.org/job-role"

MPIJob = create_namespaced_resource("kubeflow.org", "v2beta1", "MPIJob", "mpijobs")
_KINDS = [
    ("kubeflow.org", "v2beta1", "MPIJob", "Namespaced"),
    ("kueue.x-k8s.io", "v1beta2", "LocalQueue", "Namespaced"),
    ("kueue.x-k8s.io", "v1beta2", "Workload", "Namespaced"),
    ("kueue.x-k8s.io", "v1beta2", "ClusterQueue", "Cluster"),
    ("kueue.x-k8s.io", "v1beta2", "ResourceFlavor", "Cluster"),
]


def install_stand_in_crds(bench):
    """They validate nothing. The conformance tests hold our objects to the real schemas."""
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    crds = [
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{kind.lower()}s.{group}", "labels": LABEL},
            "spec": {
                "group": group,
                "scope": scope,
                "names": {"kind": kind, "plural": f"{kind.lower()}s"},
                "versions": [{"name": version, "served": True, "storage": True, "schema": schema}],
            },
        }
        for group, version, kind, scope in _KINDS
    ]
    bench.apply(*crds)
    bench.kubectl("wait", "--for=condition=Established", "--timeout=300s", "crd", "--selector=foxhunt.io/stand-in")


class MpiStandIn:
    def __init__(self, client):
        self.client = client
        self.admitting = True
        self.jobs = {}
        """Every job that there was, as last seen."""

    def reconcile(self):
        for job in self.client.list(MPIJob, namespace=NAMESPACE):
            self.jobs[job["metadata"]["name"]] = job
            if not job["metadata"].get("deletionTimestamp"):
                with suppress(ApiError):  # The job may go at any moment.
                    self._reconcile(job)

    def _reconcile(self, job):
        name, suspended = job["metadata"]["name"], job["spec"]["runPolicy"]["suspend"]
        if suspended and self.admitting and "kueue.x-k8s.io/queue-name" in job["metadata"]["labels"]:
            self._patch(name, {"spec": {"runPolicy": {"suspend": False}}})
            return
        conditions = {"Created": "Taken up by the stand-in for the MPI operator"}
        conditions |= {"Suspended": "Held by the stand-in for Kueue"} if suspended else self._run(job)
        status = {"conditions": [{"type": kind, "status": "True", "message": why} for kind, why in conditions.items()]}
        if status != job.get("status"):
            self._patch(name, {"status": status})

    def _patch(self, name, change):
        self.client.patch(MPIJob, name, change, namespace=NAMESPACE, patch_type=PatchType.MERGE)

    def _run(self, job):
        name, policy = job["metadata"]["name"], job["spec"]["runPolicy"]
        launchers = list(self.client.list(Job, namespace=NAMESPACE, labels={JOB_NAME: name}))
        if not launchers:
            self._create_pods(job)
            return {}
        pods = list(self.client.list(Pod, namespace=NAMESPACE, labels={JOB_NAME: name}))
        for condition in launchers[0].status.conditions or []:
            if ended := {"Complete": "Succeeded", "Failed": "Failed"}.get(condition.type):
                for pod in pods:
                    if pod.metadata.labels[ROLE] == "worker" and policy.get("cleanPodPolicy") in ("Running", "All"):
                        self.client.delete(Pod, pod.metadata.name, namespace=NAMESPACE)
                return {ended: condition.message}
        running = sum(pod.status.phase == "Running" for pod in pods)
        return {"Running": ""} if running > job["spec"]["mpiReplicaSpecs"]["Worker"]["replicas"] else {}

    def _create_pods(self, job):
        name, policy, replicas = job["metadata"]["name"], job["spec"]["runPolicy"], job["spec"]["mpiReplicaSpecs"]
        owner = {"apiVersion": job["apiVersion"], "kind": "MPIJob", "name": name, "uid": job["metadata"]["uid"]}
        owned = {"namespace": NAMESPACE, "ownerReferences": [{**owner, "controller": True, "blockOwnerDeletion": True}]}

        def template(role):
            labels = {**LABEL, JOB_NAME: name, ROLE: role.lower()}
            written = replicas[role]["template"]
            spec = {**written["spec"], "restartPolicy": replicas[role]["restartPolicy"]}
            return {"metadata": {**written["metadata"], "labels": labels}, "spec": spec}

        for index in range(replicas["Worker"]["replicas"]):
            worker = template("Worker")
            worker["metadata"] |= {"name": f"{name}-worker-{index}", **owned}
            self.client.apply(Pod.from_dict(worker))
        limits = {key: policy[key] for key in ("backoffLimit", "activeDeadlineSeconds")}
        metadata = {"name": f"{name}-launcher", "labels": {**LABEL, JOB_NAME: name}, **owned}
        self.client.create(Job.from_dict({"metadata": metadata, "spec": {**limits, "template": template("Launcher")}}))
