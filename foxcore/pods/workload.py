"""Anything that can create pods, and the kinds of it that hold a plain pod template."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from foxcore.errors import nearest, suggest
from foxcore.objects.field import Field
from foxcore.pods.contacts import Contacts, mentions_in
from foxcore.pods.plan import Group, Lock, Plan, Step, locks_held
from foxcore.pods.pod import CLAIM_SERIES, Lifetime, Pod, Reference, essentials


@dataclass(frozen=True)
class Fault:
    """Something that Kubernetes, Argo or the runner would refuse."""

    at: Field
    message: str
    fix: str


@dataclass
class Notes:
    """What reading a workload turned up besides its pods."""

    faults: list[Fault] = field(default_factory=list)
    references: list[Reference] = field(default_factory=list)
    open_values: list[Field] = field(default_factory=list)
    """Values that decide which pods there are, and that are known only at run time."""
    unset: set[str] = field(default_factory=set)
    """Variables that never get a value. A fault says so, and they are not known at run time either."""
    created: list[Field] = field(default_factory=list)
    """The objects that a run, or a chart, creates."""
    patches: list[Field] = field(default_factory=list)
    cut_short: str | None = None
    """The limit that reading stopped at."""


@dataclass(eq=False)
class Workload:
    name: str
    at: Field
    namespace: str
    plans: list[Plan]
    """One for each way in which it can run."""
    overlaps_itself: bool = False
    """Whether one run can start before another has ended."""
    other_plans: list[Plan] = field(default_factory=list)
    """Steps that the default parameters switch off. They run with values that are not known yet."""
    notes: Notes = field(default_factory=Notes)

    @cached_property
    def pods(self) -> dict[Pod, frozenset[Lock]]:
        return locks_held([*self.plans, *self.other_plans])


def read_workload(body: Field, namespace: str) -> Workload | None:
    """None for a kind that holds no pod template."""
    notes = Notes()
    plan = plan_of(body, namespace, notes)
    if plan is None:
        return None
    overlaps = body["kind"].text == "CronJob" and body["spec"]["concurrencyPolicy"].text in ("", "Allow")
    return Workload(body.source.object, body, namespace, [plan], overlaps, notes=notes)


def kind_of(body: Field) -> str:
    """The kind, or nothing if it only shares its name with one that is known here, as Volcano's Job does."""
    group = body["apiVersion"].text.rpartition("/")[0]
    return body["kind"].text if group in ("", "apps", "batch", "kubeflow.org", "argoproj.io", "storage.k8s.io") else ""


def namespace_of(body: Field, default: str) -> str:
    return body["metadata"]["namespace"].known_text or default


def plan_of(body: Field, namespace: str, notes: Notes) -> Plan | None:
    kind, spec = kind_of(body), body["spec"]
    name = f"{kind}/{(body['metadata']['name'] or body['metadata']['generateName']).text}"

    def step(template: Field, count: Field, lifetime: Lifetime = "task", *, gang: bool = False, role: str = "") -> Step:
        notes.faults += _missing_parts(template["spec"])
        if count.is_open:
            notes.open_values.append(count)
        title = f"The {role.lower()} of {name}" if role else name
        pod = Pod(
            title,
            template["spec"],
            essentials(template["spec"]),
            namespace,
            lifetime,
            count if gang else None,
            labels=template["metadata"]["labels"].updated(_controller_labels(body, role)),
            annotations=template["metadata"]["annotations"],
            owner=body,
            contacts=Contacts(tuple(mentions_in(template["spec"]))),
        )
        return Step(pod, count.integer if count.is_set else 1)

    match kind:
        case "Pod":
            steps = [step(body, body.holding(1))]
        case "Deployment" | "StatefulSet" | "ReplicaSet" | "ReplicationController":
            template = _with_claims(body) if spec["volumeClaimTemplates"] else spec["template"]
            steps = [
                step(template, spec["replicas"], "task" if spec["replicas"].integer == 0 else "service", gang=True)
            ]
        case "DaemonSet":
            steps = [step(spec["template"], body.holding(1), "daemon")]
        case "Job" | "CronJob":
            job = spec if kind == "Job" else spec["jobTemplate"]["spec"]
            completions = job["completions"].integer
            fewer = completions is not None and completions < (job["parallelism"].integer or 1)
            steps = [step(job["template"], job["completions" if fewer else "parallelism"])]
        case "MPIJob":
            roles = spec["mpiReplicaSpecs"].entries()
            steps = [step(part["template"], part["replicas"], gang=True, role=role) for role, part in roles.items()]
        case _:
            return None
    return Group(tuple(steps))


def _controller_labels(body: Field, role: str) -> dict[str, str]:
    """Those that a selector may name. One that differs from pod to pod, or from run to run, is open."""
    kind = body["kind"].text
    name = body["metadata"]["name"].text if kind != "CronJob" and body["metadata"]["name"] else "{{job.name}}"
    match kind:
        case "Job" | "CronJob":
            return {"job-name": name, "batch.kubernetes.io/job-name": name}
        case "StatefulSet":
            return {"statefulset.kubernetes.io/pod-name": "{{pod.name}}", "apps.kubernetes.io/pod-index": "{{index}}"}
        case "MPIJob":
            own = {"operator-name": "mpi-operator", "job-name": name, "job-role": role.lower()}
            own |= {"replica-index": "{{index}}"} if role == "Worker" else {}
            return {f"training.kubeflow.org/{key}": value for key, value in own.items()}
    return {}


def claim_series(stateful_set: Field) -> dict[str, Field]:
    """Its claim templates, each by the name that its claims have before their number, such as data-postgres."""
    owner = stateful_set["metadata"]["name"].text
    return {
        f"{claim['metadata']['name'].text}-{owner}": claim for claim in stateful_set["spec"]["volumeClaimTemplates"]
    }


def _with_claims(stateful_set: Field) -> Field:
    """Each pod has claims of its own, as if they were ephemeral volumes. They displace volumes of their name."""
    template = stateful_set["spec"]["template"]
    volumes = {volume["name"].text: volume for volume in template["spec"]["volumes"]}
    for series, claim in claim_series(stateful_set).items():
        name, source = claim["metadata"]["name"], {"volumeClaimTemplate": claim.only("spec"), CLAIM_SERIES: series}
        volumes[name.text] = claim.holding({"name": name, "ephemeral": source})
    return template.updated({"spec": template["spec"].updated({"volumes": list(volumes.values())})})


def _missing_parts(spec: Field) -> list[Fault]:
    if not spec["containers"]:
        return [Fault(spec, "The pod has no containers.", "Check the spelling and indentation of `containers`.")]
    containers = (*spec["initContainers"], *spec["containers"])
    faults = [no_image(container) for container in containers if lacks_image(container)]
    if not isinstance(spec["volumes"].value, list | None):
        return faults
    volumes = {volume["name"].text for volume in spec["volumes"]}
    names = (mount["name"] for container in containers for mount in container["volumeMounts"])
    return faults + [no_such_volume(name, volumes) for name in names if name.text not in volumes and not name.is_open]


def lacks_image(container: Field) -> bool:
    return isinstance(container.value, dict) and container["image"].value in (None, "")


def no_image(container: Field) -> Fault:
    return Fault(container, "The container has no image, so the pod cannot be created.", "Add `image`.")


def stray_containers(patch: Field, spec: Field) -> Iterator[Fault]:
    """A patch that misnames a container adds a new one, with no image."""
    for kind in ("initContainers", "containers"):
        names = [container["name"].text for container in spec[kind]]
        for container in filter(lacks_image, patch[kind]):
            name = container["name"]
            if name.text not in names and not name.is_open and "$patch" not in container:
                message = (
                    f"The pod has no container {name.text!r} in `{kind}`, so the patch adds one with no image, "
                    "and the pod is refused."
                )
                yield Fault(name, message, suggest(name.text, filter(None, names)))


def no_such_volume(name: Field, volumes: Iterable[str]) -> Fault:
    meant = nearest(name.text, volumes)
    fix = f"Did you mean {meant!r}?" if meant else "Add it under `volumes`."
    return Fault(name, f"No volume is named {name.text!r}, so the pod cannot be created.", fix)
