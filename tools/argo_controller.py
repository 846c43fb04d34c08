"""Puts the same workflows to the rules and to Argo's real controller, on a control plane where no pod runs.

Two things stand in for the pod. Its executor's requests are made with kubectl as its account, and the Secrets that it
mounts are looked up as the kubelet would.
"""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from lightkube import ApiError
from lightkube.codecs import from_dict
from lightkube.generic_resource import create_namespaced_resource
from lightkube.resources.core_v1 import Pod

from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE
from foxcore.rules.check import check
from foxctl.sandbox import argo
from foxctl.sandbox.errors import SandboxError
from foxctl.sandbox.sandbox import Sandbox
from tools.argo_cases import SECRET, Case, make_case
from tools.small_stack import IMAGE, as_yaml, kube, small_platform
from tools.waiting import wait_until

BATCH = 250
# Making these also lets `from_dict` read them.
_KINDS = {
    kind: create_namespaced_resource("argoproj.io", "v1alpha1", kind, f"{kind.lower()}s")
    for kind in ("Workflow", "WorkflowTemplate", "CronWorkflow")
}


@dataclass(frozen=True)
class Verdict:
    seed: int
    change: str
    errors: list[str]
    """The rules that object."""
    warnings: list[str]
    refusal: str | None
    """Why the first step would not run."""

    @property
    def is_false_error(self) -> bool:
        return bool(self.errors) and self.refusal is None

    @property
    def is_missed(self) -> bool:
        return not self.errors and self.refusal is not None


def compare(sandbox: Sandbox, seeds: Iterable[int], make: Callable[[int], Case] = make_case) -> Iterator[Verdict]:
    """`sandbox` is a control plane with no simulator."""
    argo.install_crds(sandbox)
    [part] = [part for part in small_platform().parts if part.name == "argo"]
    values = part.releases[0].values
    config = {
        "workflowDefaults": values["controller"]["workflowDefaults"],
        "artifactRepository": values["artifactRepository"],
        # Or the controller would ask the image's registry, for a container with no command.
        "images": {IMAGE: {"cmd": ["true"]}},
    }
    _create(sandbox, kube("Namespace", NAMESPACE))
    _create(sandbox, kube("ConfigMap", "argo-workflow-controller-configmap", data={"config": as_yaml(config)}))
    for manifest in part.manifests:
        _create(sandbox, manifest.body)
    seeds = list(seeds)
    for start in range(0, len(seeds), BATCH):
        yield from _batch(sandbox, {seed: make(seed) for seed in seeds[start : start + BATCH]})


def _batch(sandbox: Sandbox, cases: dict[int, Case]) -> Iterator[Verdict]:
    refusals = {}
    for case in cases.values():
        try:
            for body in case.objects:
                _create(sandbox, body)
        except ApiError as error:
            refusals[case.name] = f"The API server: {error}"
    # It starts last, so that no refusal comes from a cache that lags.
    argo.start_controller(sandbox)
    found = {seed: check(small_platform(*case.objects)) for seed, case in cases.items()}
    statuses = wait_until(lambda: _statuses(sandbox), interval=1)
    sandbox.processes.kill(argo.ROLE)
    pods = [pod.to_dict() for pod in sandbox.client.list(Pod, namespace=NAMESPACE)]
    first = {pod["metadata"]["labels"]["workflows.argoproj.io/workflow"]: pod for pod in pods}

    for seed, case in cases.items():
        refusal = refusals.get(case.name)
        if case.name in statuses:
            refusal = _failure(statuses[case.name]) or _pod_failure(sandbox, first.get(case.name))
        errors, warnings = ([each.rule for each in found[seed] if each.is_error is sort] for sort in (True, False))
        yield Verdict(seed, case.change, errors, warnings, refusal)
    sandbox.client.deletecollection(_KINDS["Workflow"], namespace=NAMESPACE)
    sandbox.client.deletecollection(_KINDS["WorkflowTemplate"], namespace=NAMESPACE)
    sandbox.kubectl("delete", f"--raw=/api/v1/namespaces/{NAMESPACE}/pods?gracePeriodSeconds=0")


def _create(sandbox: Sandbox, body: Json) -> None:
    is_cluster_wide = body["kind"].startswith(("Cluster", "Namespace"))
    body = body | {"metadata": body["metadata"] | ({} if is_cluster_wide else {"namespace": NAMESPACE})}
    sandbox.client.create(from_dict(body))


def _statuses(sandbox: Sandbox) -> dict[str, Json]:
    """Empty until the controller has been over every workflow. It makes the first pods before it writes a status."""
    workflows = list(sandbox.client.list(_KINDS["Workflow"], namespace=NAMESPACE))
    statuses = {each["metadata"]["name"]: each.get("status", {}) for each in workflows}
    return statuses if all(status.get("phase") for status in statuses.values()) else {}


def _failure(status: Json) -> str | None:
    failed = (each for each in (status, *status.get("nodes", {}).values()) if each["phase"] in ("Failed", "Error"))
    return next((f"The controller: {each.get('message')}" for each in failed), None)


def _pod_failure(sandbox: Sandbox, pod: Json | None) -> str | None:
    if pod is None:
        return "The controller made no pod."
    for volume in pod["spec"]["volumes"]:
        if (name := volume.get("secret", {}).get("secretName", SECRET)) != SECRET:
            return f"The pod mounts the Secret {name}, which does not exist."
    variables = {each["name"]: each.get("value") for each in pod["spec"]["initContainers"][0]["env"]}
    resource = json.loads(variables["ARGO_TEMPLATE"]).get("resource")
    return _request_failure(sandbox, pod["spec"]["serviceAccountName"], resource) if resource else None


def _request_failure(sandbox: Sandbox, account: str, resource: Json) -> str | None:
    file = Path(sandbox.state.folder, "manifest.yaml")
    file.write_text(resource["manifest"])
    patch = [f"--patch-file={file}"] if resource["action"] == "patch" else []
    commands = [
        [resource["action"], f"--filename={file}", *patch],
        *(["auth", "can-i", verb, "workflowtaskresults.argoproj.io"] for verb in ("create", "patch")),
    ]
    for command in commands:
        try:
            sandbox.kubectl(*command, f"--namespace={NAMESPACE}", f"--as=system:serviceaccount:{NAMESPACE}:{account}")
        except SandboxError as error:
            return str(error)
    return None
