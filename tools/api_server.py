"""Puts the same objects to the rules and to the real API server, as a strict dry run of a create."""

import json
import ssl
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache

import httpx2
import yaml
from lightkube.resources.core_v1 import ServiceAccount

from foxcore.documents.yaml_reader import parse_yaml
from foxcore.errors import InputError
from foxcore.objects.loading import manifests_in
from foxcore.objects.manifest import Json, value_at
from foxcore.parts.bundle import Part
from foxcore.project import NAMESPACE
from foxcore.rules.accept.checks import ACCEPT_CHECKS
from foxcore.rules.start.containers import resources_are_valid
from foxcore.rules.survey import Survey
from foxcore.rules.unknowns import workloads_are_understood
from foxctl.sandbox.sandbox import Sandbox
from tools.api_server_cases import Case, make_case
from tools.small_stack import as_yaml, kube, small_platform
from tools.waiting import wait_until

REFUSALS = ("invalid-field", "near-miss", "unknown-field", "unknown-api")
"""The rules whose errors say that the API server refuses an object."""
_EMPTY_STACK = cache(small_platform)


@dataclass(frozen=True)
class Verdict:
    seed: int
    kind: str
    changes: tuple[str, ...]
    errors: list[str]
    refusal: str | None
    is_judged: bool = True
    """False if admission turned it away for what the cluster lacks, such as its account, before validation saw it."""

    @property
    def is_false_error(self) -> bool:
        return bool(self.errors) and self.refusal is None

    @property
    def is_missed(self) -> bool:
        return self.is_judged and self.refusal is not None and not self.errors


def errors_in(body: Json, version: str) -> list[str]:
    try:
        manifests = manifests_in(parse_yaml(json.dumps(body, ensure_ascii=False), "case.json"), NAMESPACE)
    except InputError as error:
        return [str(error)]
    design = replace(_EMPTY_STACK(), parts=(Part(manifests, name="case", type="Case"),), kubernetes_version=version)
    survey = Survey(design)
    found = (each for rule in (*ACCEPT_CHECKS, workloads_are_understood, resources_are_valid) for each in rule(survey))
    return [f"{each.rule}: {each.message}" for each in found if each.is_error and each.rule in REFUSALS]


def compare(sandbox: Sandbox, seeds: Iterable[int], case_of: Callable[[int], Case] = make_case) -> Iterator[Verdict]:
    """The rules use the schemas of the server's own version."""
    sandbox.kubectl("apply", "--filename=-", stdin=as_yaml(kube("Namespace", NAMESPACE)))
    wait_until(lambda: list(sandbox.client.list(ServiceAccount, namespace=NAMESPACE)))
    with _connect(sandbox) as client:
        server = _Server(client)
        version = "{major}.{minor}".format(**client.get("/version").json())
        for seed in seeds:
            case = case_of(seed)
            answer = server.create(case)
            refusal = None if answer.is_success else answer.json()["message"]
            errors, is_judged = errors_in(case.body, version), answer.status_code != httpx2.codes.FORBIDDEN
            yield Verdict(seed, case.sample["kind"], case.changes, errors, refusal, is_judged)


class _Server:
    def __init__(self, client: httpx2.Client) -> None:
        self._client = client
        self._resources: dict[str, dict[str, Json]] = {}

    def create(self, case: Case) -> httpx2.Response:
        """As kubectl does, finds the address by the object's own apiVersion and kind."""
        api_version, kind = str(case.body.get("apiVersion")), str(case.body.get("kind"))
        root = f"/apis/{api_version}" if "/" in api_version else f"/api/{api_version}"
        if not (resource := self._served(root).get(kind)):
            return httpx2.Response(404, json={"message": f"The server has no {kind} in {api_version}."})
        if not (value_at(case.body, "metadata", "name") or value_at(case.body, "metadata", "generateName")):
            # The server would invent a name for a LimitRange, but neither `kubectl apply` nor Pulumi would send it.
            return httpx2.Response(400, json={"message": "The object has no name."})
        path = f"{root}{f'/namespaces/{NAMESPACE}' * resource['namespaced']}/{resource['name']}"
        answer = self._client.post(
            path, params={"dryRun": "All", "fieldValidation": "Strict"}, content=json.dumps(case.body)
        )
        if answer.status_code in (httpx2.codes.UNAUTHORIZED, httpx2.codes.TOO_MANY_REQUESTS):
            answer.raise_for_status()
        return answer

    def _served(self, root: str) -> dict[str, Json]:
        if root not in self._resources:
            answer = self._client.get(root)
            listed = answer.json().get("resources", []) if answer.is_success else []
            self._resources[root] = {each["kind"]: each for each in listed if "/" not in each["name"]}
        return self._resources[root]


def _connect(sandbox: Sandbox) -> httpx2.Client:
    """Kubernetes' own clients would correct or refuse a case before the server saw it."""
    config = yaml.safe_load(sandbox.state.kubeconfig.read_text())
    return httpx2.Client(
        base_url=config["clusters"][0]["cluster"]["server"],
        headers={"Authorization": f"Bearer {config['users'][0]['user']['token']}", "Content-Type": "application/json"},
        verify=ssl.create_default_context(cafile=sandbox.state.certificate),
        trust_env=False,
        timeout=120,
    )
