"""Seeded workflows for the comparison with Argo's controller: a valid one, with one thing changed at random."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass
from random import Random
from typing import Any

from foxcore.objects.manifest import Json
from foxcore.objects.rbac import REPORT_RESULTS, rule
from foxcore.project import NAMESPACE
from tools.small_stack import IMAGE, as_yaml, kube

ARGO = "argoproj.io/v1alpha1"
RBAC = "rbac.authorization.k8s.io"
SECRET = "minio-credentials"
_VARIABLES = """
    workflow.parameters.epochs workflow.parameters.epoch workflow.parameters workflow.parameters.json workflow.name
    workflow.nmae workflow.uid workflow.status workflow.failures workflow.priority workflow.duration
    workflow.creationTimestamp.Y workflow.labels.team workflow.labels.tier workflow.annotations.json
    workflow.outputs.parameters.best workflow.outputs.parameters.worst inputs.parameters.seed inputs.parameters.sed
    inputs.parameters inputs.artifacts.model inputs.artifacts.model.path outputs.parameters.score.path pod.name pod.ip
    node.name retries item item.seed item.fold values.image KIND.name KIND.make.status KIND.make.exitCode KIND.make.ip
    KIND.make.outputs.result KIND.make.outputs.parameters.score KIND.make.outputs.parameters.loss KIND.mkae.id
    KIND.make.outputs.artifacts.model KIND.make.outputs.parameters KIND.use.outputs.parameters KIND.use.status
    KIND.last.outputs.result KIND.last.status
""".split()  # noqa: SIM905
_ADDITIONS: Json = {
    "parallelism": 2,
    "timeout": "10m",
    "activeDeadlineSeconds": 600,
    "daemon": True,
    "retryStrategy": {"limit": 1},
    "automountServiceAccountToken": False,
    "suspend": {},
}
_DATA = {"name": "data", "raw": {"data": "1,2"}}
_SCHEDULES = ("0 3 * * 1-5", "0 3 * * MON-FRI", "0 3 1 jan *", "@daily", "@every 90m", "*/5 * ? * *", "0 3 * * sun,3")


@dataclass(frozen=True)
class Case:
    change: str
    objects: list[Json]
    """The last is the Workflow or the CronWorkflow."""

    @property
    def name(self) -> str:
        return str(self.objects[-1]["metadata"]["name"])


def make_case(seed: int) -> Case:
    random, name = Random(seed), f"case-{seed}"
    spec, others = _valid_spec(random), list[Json]()
    [change] = random.choices(list(_CHANGES), list(_CHANGES.values()))
    if change is _schedule:
        cron = {"schedules": [random.choice(_SCHEDULES)], "suspend": True, "workflowSpec": spec}
        return Case("schedule", [kube("CronWorkflow", name, ARGO, spec=cron)])
    others += change(random, spec, name) or []
    form = random.choice(["whole", "whole", "stored", "library"])
    if form == "stored":
        others.append(kube("WorkflowTemplate", name, ARGO, spec=spec))
        passed = random.choice([[], [], [{"name": "epochs", "value": "5"}]])
        spec = {"workflowTemplateRef": {"name": name}, "arguments": {"parameters": passed}}
    elif form == "library" and "entrypoint" in spec and "templates" in spec:
        others.append(kube("WorkflowTemplate", name, ARGO, spec={"templates": spec["templates"]}))
        call: Json = {"name": "call", "templateRef": {"name": name, "template": spec["entrypoint"]}}
        call["arguments"] = {"artifacts": [_DATA]}
        spec |= {"entrypoint": "outer", "templates": [{"name": "outer", "steps": [[call]]}]}
    return Case(change.__name__.lstrip("_"), [*others, kube("Workflow", name, ARGO, spec=spec)])


def _valid_spec(random: Random) -> Json:
    """Only the first step mounts anything, since no pod runs and the controller gets no further."""
    kind = random.choice(["steps", "tasks"])
    loops: list[Json] = [{"withItems": [{"seed": 1}, {"seed": 2}]}, {"withParam": '[{"seed": 1}]'}]
    passed = {
        "parameters": [{"name": "seed", "value": "{{item.seed}}"}],
        "artifacts": [{"name": "model", "from": "{{" + kind + ".make.outputs.artifacts.model}}"}],
    }
    note = {"parameters": [{"name": "note", "value": "{{" + kind + ".make.outputs.parameters.score}}"}]}
    data = {"name": "data", "from": "{{inputs.artifacts.data}}"}
    calls: list[Json] = [
        {"name": "make", "template": "make", "arguments": {"artifacts": [data]}},
        {"name": "use", "template": "use", "arguments": passed, **random.choice(loops)},
        {"name": "last", "template": "last", "arguments": note},
    ]
    main: Json = {"steps": [[call] for call in calls]}
    if kind == "tasks":
        main = {"dag": {"tasks": [calls[0], calls[1] | {"depends": "make"}, calls[2] | {"depends": "use"}]}}

    def running(*args: str, **fields: Any) -> Json:
        return {"image": IMAGE, "command": ["echo"], "args": list(args), **fields}

    make = {
        "inputs": {"artifacts": [{"name": "data", "path": "/data"}]},
        "container": running("{{workflow.parameters.epochs}}", volumeMounts=[{"name": "work", "mountPath": "/work"}]),
        "outputs": {
            "parameters": [{"name": "score", "globalName": "best", "valueFrom": {"path": "/score"}}],
            "artifacts": [{"name": "model", "path": "/model"}],
        },
    }
    inputs = {"parameters": [{"name": "seed"}], "artifacts": [{"name": "model", "path": "/model"}]}
    last = {"inputs": {"parameters": [{"name": "note", "default": "none"}]}, "container": running("{{pod.name}}")}
    return {
        "entrypoint": "main",
        "arguments": {"parameters": [{"name": "epochs", "value": "3"}], "artifacts": [deepcopy(_DATA)]},
        "workflowMetadata": {"labels": {"team": "ml"}},
        "volumes": [{"name": "work", "emptyDir": {}}],
        "templates": [
            {"name": "main", "inputs": {"artifacts": [{"name": "data"}]}, **main},
            {"name": "make", **make},
            {"name": "use", "inputs": inputs, "container": running("{{inputs.parameters.seed}}")},
            {"name": "last", **last},
        ],
    }


def _places(value: Any) -> Iterator[tuple[Any, Any]]:
    """Each map or list inside, with each of its keys."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        yield value, key
        yield from _places(value[key])


def _nothing(random: Random, spec: Json, name: str) -> None:
    pass


def _schedule(random: Random, spec: Json, name: str) -> None:
    pass


def _variable(random: Random, spec: Json, name: str) -> None:
    """A later step's artifact is left alone: the controller looks it up only when it gets there."""
    tags = [(at, key) for at, key in _places(spec) if str(at[key]).startswith("{{")]
    holder, key = random.choice([(at, key) for at, key in tags if "outputs.artifacts" not in at[key]])
    kind = "tasks" if "dag" in spec["templates"][0] else "steps"
    holder[key] = random.choice(["{{%s}}", "{{ %s }}", "at-{{%s}}"]) % random.choice(_VARIABLES).replace("KIND", kind)


def _removal(random: Random, spec: Json, name: str) -> None:
    """A volume keeps its source. Without one it runs, as an emptyDir, and the rules refuse that on purpose."""
    holder, key = random.choice([(at, key) for at, key in _places(spec) if isinstance(at, dict) and key != "emptyDir"])
    del holder[key]


def _renaming(random: Random, spec: Json, name: str) -> None:
    keys = ("name", "template", "entrypoint", "depends", "globalName")
    holder, key = random.choice([(at, key) for at, key in _places(spec) if key in keys])
    holder[key] = random.choice([f"{holder[key]}s", f"{holder[key]}_2", f"{holder[key]}.x", "make", "last"])


def _addition(random: Random, spec: Json, name: str) -> None:
    key = random.choice(list(_ADDITIONS))
    spec["templates"][1 if key == "automountServiceAccountToken" else random.randrange(4)][key] = _ADDITIONS[key]


def _repository(random: Random, spec: Json, name: str) -> list[Json]:
    secret = random.choice([SECRET, SECRET, "gone"])
    keys = {f"{part}KeySecret": {"name": secret, "key": f"{part}-key"} for part in ("access", "secret")}
    store = as_yaml({"s3": {"bucket": "models", "endpoint": "s3.example.org", **keys}})
    config_map = kube("ConfigMap", name, data={"models": random.choice([store, store, store, "s3: ["])})
    if random.random() < 0.5:
        config_map["metadata"]["annotations"] = {"workflows.argoproj.io/default-artifact-repository": "models"}
    spec["artifactRepositoryRef"] = random.choice([{"configMap": name}] * 4 + [{"configMap": "gone"}, {}])
    spec["artifactRepositoryRef"] = spec["artifactRepositoryRef"] | random.choice(
        [{"key": "models"}, {"key": "modls"}, {}]
    )
    return [config_map]


def _account(random: Random, spec: Json, name: str) -> list[Json]:
    """An account of its own, for a resource template, with one flaw or none in its Role or binding."""
    action = random.choice(["create", "apply", "get", "delete", "patch", "replace"])
    target = kube("ConfigMap", f"{name}-made" if action in ("create", "apply") else name, data={"a": "2"})
    spec["templates"] = [{"name": "main", "resource": {"action": action, "manifest": as_yaml(target)}}]
    spec["serviceAccountName"] = name
    verbs = random.sample(["get", "create", "patch", "update", "delete"], random.choice([3, 4, 5]))
    own, results = rule("", ["configmaps"], verbs), dict(REPORT_RESULTS)
    subject = {"kind": "ServiceAccount", "name": name, "namespace": NAMESPACE}
    flaws: list[tuple[Json, Json]] = [
        *[(own, {})] * 3,
        (own, {"verbs": ["*"]}),
        (own, {"resources": [random.choice(["*", "configmap", "secrets"])]}),
        (own, {"apiGroups": [random.choice(["*", "apps"])]}),
        (own, {"resourceNames": [random.choice([target["metadata"]["name"], "other"])]}),
        (results, {"verbs": [random.choice(["create", "patch", "*"])]}),
        (results, {"resources": ["workflows"]}),
        (subject, {"namespace": random.choice(["default", ""])}),
        (subject, {"kind": "User", "name": f"system:serviceaccount:{NAMESPACE}:{name}", "namespace": ""}),
    ]
    holder, flaw = random.choice(flaws)
    holder |= flaw
    role = random.choice(["Role", "ClusterRole"])
    binding = random.choice(["RoleBinding", f"{role}Binding"])
    return [
        kube("ConfigMap", name, data={"a": "1"}),
        kube("ServiceAccount", name),
        kube(role, name, f"{RBAC}/v1", rules=[own, results]),
        kube(binding, name, f"{RBAC}/v1", roleRef={"apiGroup": RBAC, "kind": role, "name": name}, subjects=[subject]),
    ]


_CHANGES: dict[Callable[[Random, Json, str], list[Json] | None], int] = {
    _nothing: 3,
    _variable: 40,
    _removal: 20,
    _renaming: 12,
    _addition: 6,
    _repository: 7,
    _account: 10,
    _schedule: 2,
}
