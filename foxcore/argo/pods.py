"""The pod that Argo's controller makes of a template."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from foxcore.argo.artifacts import archives_logs, uses_repository
from foxcore.argo.library import AGENT_TEMPLATES, Library
from foxcore.argo.run import Executor, WorkflowNotes
from foxcore.argo.scope import Scope
from foxcore.argo.transfers import contacts_of
from foxcore.objects.embedded import EmbeddedError, embedded_yaml
from foxcore.objects.field import Field
from foxcore.objects.patch import merge, with_defaults
from foxcore.pods.plan import Group, Plan, Step
from foxcore.pods.pod import RUN_CLAIM, Pod, Reference, essentials, spec_of
from foxcore.pods.workload import (
    Fault,
    lacks_image,
    namespace_of,
    no_image,
    no_such_volume,
    plan_of,
    stray_containers,
)

_CREATES = ("create", "apply", "replace")
_LOCKED_DOWN = {
    "capabilities": {"drop": ["ALL"]},
    "runAsNonRoot": True,
    "runAsUser": 8737,
    "allowPrivilegeEscalation": False,
    "seccompProfile": {"type": "RuntimeDefault"},
}
"""The security context of the agent's containers, and by default of those of a resource template."""
_AGENT_RESOURCES = {"requests": {"cpu": "10m", "memory": "64M"}, "limits": {"cpu": "100m", "memory": "256M"}}


@dataclass(frozen=True)
class PodMaker:
    workflow: Field
    namespace: str
    library: Library
    notes: WorkflowNotes

    def plan(self, template: Field, boundary: Field, scope: Scope, *, is_fragment: bool) -> Plan:
        """A fragment is a template that nothing here calls, so its callers may bring the volumes."""
        written = template
        if is_agent := any(template[kind] for kind in AGENT_TEMPLATES):
            template, boundary = template.only("name"), boundary.nothing()
        spec = template.holding(
            {
                **self._placement(template, boundary),
                **(_agent_containers(template) if is_agent else self._containers(template)),
                **self._privileges(template, is_agent),
                "serviceAccountName": template["serviceAccountName"] or self.workflow["serviceAccountName"],
                "imagePullSecrets": self.workflow["imagePullSecrets"],
            }
        )
        spec = spec.updated({"volumes": list(self._mounted(spec, template, scope, is_fragment))})
        unknown_patch = None
        for text in (self.workflow["podSpecPatch"], template["podSpecPatch"]):
            if patch := self._parse(text, scope):
                if patch.is_open:
                    unknown_patch = patch
                else:
                    self.notes.patches.append(patch)
                    self.notes.faults += stray_containers(patch, spec)
                    spec = merge(spec, patch)
        if unknown_patch is None:
            self.notes.faults += _without_image(template, spec)
        self.notes.faults += _named_alike(spec)
        name = f"Template {template['name'].text}" if template["name"] else "An inline template"
        needs = (*_artifact_secrets(template, scope), *(() if is_agent else self._repository_secrets(template)))
        whole, spec = spec, scope.fill(essentials(spec))
        pod = Pod(
            name,
            template,
            spec,
            self.namespace,
            also_needs=needs,
            labels=self._labels(template, scope, is_agent),
            annotations=self._metadata("annotations", template),
            unknown_patch=unknown_patch,
            parameters=tuple(scope.parameters_read()),
            contacts=contacts_of(written, whole, self.workflow, self._repository, scope),
        )
        action = scope.fill(template["resource"]["action"]).text
        manifest = self._manifest(template["resource"], action, scope)
        account = spec["serviceAccountName"] if is_agent else self._executor_account(template, spec, scope)
        self.notes.executors.append(Executor(pod, written, account, action, manifest, is_fragment))
        created = self._created(manifest) if manifest is not None and action in _CREATES else None
        return Group((Step(pod), Step(created))) if created else pod

    @property
    def _repository(self) -> Field:
        return self.notes.repository or self.workflow.nothing()

    def _repository_secrets(self, template: Field) -> Iterator[Reference]:
        """Those of the controller's own repository are asked of its own namespace once, with its chart."""
        repository, of_controller = self._repository, self.library.chart_values["artifactRepository"]
        is_asked_for = repository.place == of_controller.place and self.namespace == self.library.namespace
        if not is_asked_for and uses_repository(template, self.workflow, repository):
            yield from secret_keys_in(repository)

    def _executor_account(self, template: Field, spec: Field, scope: Scope) -> Field:
        levels = (template, self.workflow)
        if own := next(filter(None, (level["executor"]["serviceAccountName"] for level in levels)), None):
            self.notes.references.append(Reference("ServiceAccount", account := scope.fill(own)))
            return account
        mounts_token = next((each for level in levels if (each := level["automountServiceAccountToken"]).is_set), None)
        if mounts_token is not None and mounts_token.value is False:
            message = "Argo's executor needs a token, so the controller refuses to make the pod."
            self.notes.faults.append(Fault(mounts_token, message, "Set `executor.serviceAccountName`."))
        return spec["serviceAccountName"]

    def _placement(self, template: Field, boundary: Field) -> dict[str, Field]:
        """Each field comes whole from the first level that sets it. Levels are never merged."""
        levels = (template, boundary, self.workflow)
        return {
            "nodeSelector": next(
                (level["nodeSelector"] for level in levels if level["nodeSelector"]), template.nothing()
            ),
            "tolerations": next((level["tolerations"] for level in levels if level["tolerations"]), template.nothing()),
            "affinity": next((level["affinity"] for level in levels if level["affinity"].is_set), template.nothing()),
        }

    def _privileges(self, template: Field, is_agent: bool) -> dict[str, Field]:
        context = template["securityContext"] if "securityContext" in template else self.workflow["securityContext"]
        fields = {
            "securityContext": context,
            "priorityClassName": template["priorityClassName"] or self.workflow["podPriorityClassName"],
            "schedulerName": template["schedulerName"] or self.workflow["schedulerName"],
        }
        if not is_agent:
            fields["hostNetwork"] = self.workflow["hostNetwork"]
            deadline = template["activeDeadlineSeconds"] or self.workflow["activeDeadlineSeconds"]
            # Only that there is one matters, so its parameters are not read.
            fields["activeDeadlineSeconds"] = deadline.holding(1) if deadline.is_open else deadline
        return {key: field for key, field in fields.items() if field.is_set}

    def _metadata(self, key: str, template: Field) -> Field:
        return template["metadata"][key].holding(
            self.workflow["podMetadata"][key].entries() | template["metadata"][key].entries()
        )

    def _labels(self, template: Field, scope: Scope, is_agent: bool) -> Field:
        """A parameter that nothing else reads stays open here, so that a label alone never unrolls a loop."""
        own = {"workflow": "{{workflow.name}}", "completed": "false", **({"component": "agent"} if is_agent else {})}
        written = Scope(scope.read.get, {}).fill(self._metadata("labels", template))
        return written.holding({f"workflows.argoproj.io/{key}": value for key, value in own.items()} | written.value)

    def _containers(self, template: Field) -> dict[str, list[Field]]:
        values = self.library.chart_values

        def executor(name: str) -> Field:
            context = values["executor"]["securityContext"] or (_LOCKED_DOWN if template["resource"] else None)
            return template.holding(
                {"name": name, "resources": values["executor"]["resources"]}
                | ({"securityContext": context} if context else {})
            )

        if group := template["containerSet"]:
            mains = [with_defaults(each, group.only("volumeMounts")) for each in group["containers"]]
        else:
            main = template["container"] or template["script"]
            mains = [main.updated({"name": "main"}) if main else executor("main")]
        defaults = values["mainContainer"].only("image", "resources", "env", "envFrom", "securityContext")
        mains = [with_defaults(main, defaults) for main in mains] if defaults else mains

        keeps_logs = archives_logs(template, self.workflow, self._repository)
        waits = not template["data"] and (keeps_logs or not template["resource"])
        return {
            "initContainers": [executor("init"), *template["initContainers"]],
            "containers": [*([executor("wait")] if waits else []), *mains, *template["sidecars"]],
        }

    @cached_property
    def _workflow_volumes(self) -> tuple[dict[str, Field], list[Field]]:
        """By name, and then those whose name holds a parameter."""
        per_run = [
            claim.holding({"name": claim["metadata"]["name"], RUN_CLAIM: spec_of(claim)})
            for claim in self.workflow["volumeClaimTemplates"]
        ]
        volumes = (*per_run, *self.workflow["volumes"])
        return {each["name"].text: each for each in volumes}, [each for each in volumes if each["name"].is_open]

    def _mounted(self, spec: Field, template: Field, scope: Scope, is_fragment: bool) -> Iterator[Field]:
        """A volume joins the pod only if a container mounts it."""
        shared, named_by_parameter = self._workflow_volumes
        own = {scope.fill(volume["name"]).text: volume for volume in (*named_by_parameter, *template["volumes"])}
        volumes = ChainMap(own, shared)
        containers = (*spec["initContainers"], *spec["containers"])
        names = [scope.fill(mount["name"]) for container in containers for mount in container["volumeMounts"]]
        for name in {name.text: name for name in names}.values():
            if name.text in volumes:
                yield volumes[name.text]
            elif name.is_open:
                self.notes.open_values.append(name)
            elif not is_fragment:
                self.notes.missing_volumes.append(no_such_volume(name.cause, volumes))

    def _manifest(self, resource: Field, action: str, scope: Scope) -> Field | None:
        if action not in _CREATES:
            with suppress(EmbeddedError):
                return embedded_yaml(scope.fill(resource["manifest"])) if resource["manifest"].text else None
            return None
        if resource["manifestFrom"]:
            self.notes.open_values.append(resource["manifestFrom"].holding("{{manifestFrom}}"))
        body = self._parse(resource["manifest"], scope)
        if body is None or body.is_open:
            self.notes.open_values += [body] if body else []
            return None
        return body

    def _created(self, body: Field) -> Plan | None:
        self.notes.created.append(body)
        return plan_of(body, namespace_of(body, self.namespace), self.notes)

    def _parse(self, text: Field, scope: Scope) -> Field | None:
        if not text.text:
            return None
        filled = scope.fill(text)
        try:
            return embedded_yaml(filled)
        except EmbeddedError as error:
            if filled.is_open:
                return filled
            self.notes.faults.append(Fault(error.field, f"The {text.key} cannot be read. {error}", "Correct it."))
            return None


def _agent_containers(template: Field) -> dict[str, list[Field]]:
    def container(name: str) -> Field:
        return template.holding({"name": name, "resources": _AGENT_RESOURCES, "securityContext": _LOCKED_DOWN})

    return {"initContainers": [container("init")], "containers": [container("main")]}


def _without_image(template: Field, spec: Field) -> Iterator[Fault]:
    """Defaults or a patch may supply it. Argo's own containers are not written in the template, and need none."""
    written = [template["container"], template["script"], *template["containerSet"]["containers"]]
    written += [*template["initContainers"], *template["sidecars"]]
    places = {container.place for container in written if container}
    for container in (*spec["initContainers"], *spec["containers"]):
        if lacks_image(container) and container.place in places:
            yield no_image(container)


def _named_alike(spec: Field) -> Iterator[Fault]:
    first: dict[str, Field] = {}
    for name in (each["name"] for each in (*spec["initContainers"], *spec["containers"])):
        if name.known_text and (other := first.setdefault(name.text, name)) is not name:
            message = f"Two containers are named {name.text!r}, so the pod is refused."
            written = name if name.path[-3:-2] in (("sidecars",), ("containers",), ("initContainers",)) else other
            yield Fault(written, message, "Rename it. Argo's own are init, wait and main.")


def _artifact_secrets(template: Field, scope: Scope) -> Iterator[Reference]:
    for place in (template["inputs"]["artifacts"], template["outputs"]["artifacts"], template["archiveLocation"]):
        yield from secret_keys_in(place, scope)


def secret_keys_in(artifacts: Field, scope: Scope | None = None) -> Iterator[Reference]:
    """The credentials of artifact locations, such as `accessKeySecret`."""
    for field in artifacts.walk() if artifacts else ():
        if field.key.endswith("Secret") and field["name"] and field["key"]:
            selector = scope.fill(field) if scope else field
            yield Reference.to_key("Secret", selector["name"], selector["key"])
