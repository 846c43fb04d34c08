"""A runner's pods: its manager, read from the chart's values, and its jobs, read from the TOML in them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic.alias_generators import to_camel

from foxcore.objects.embedded import EmbeddedError, embedded_toml, embedded_yaml
from foxcore.objects.field import Field
from foxcore.objects.patch import POD_LISTS, merge
from foxcore.parts.bundle import HelmRelease
from foxcore.parts.chart_pods import chart_object, chart_step, values_of
from foxcore.pods.plan import Group, Step
from foxcore.pods.pod import Pod, Reference, essentials
from foxcore.pods.workload import Fault, Notes, Workload, stray_containers

PATCH_FLAG = "FF_USE_ADVANCED_POD_SPEC_CONFIGURATION"
RESOURCES = {"cpu": "cpu", "memory": "memory", "ephemeral_storage": "ephemeral-storage"}
DEFAULT_CONCURRENT = 10
_JOB_LABELS: dict[str, Any] = {
    "pod": "{{job}}",
    "job.runner.gitlab.com/pod": "{{job}}",
    **{f"project.runner.gitlab.com/{key}": "{{project}}" for key in ("id", "name", "namespace", "root-namespace")},
    **{f"manager.runner.gitlab.com/{key}": "{{runner}}" for key in ("name", "id-short")},
}
_OWN_NAMESPACE = re.compile(
    r"\{\{-?\s*(?:default\s+)?\.Release\.Namespace(?:\s+\.Values\.runners\.jobNamespace)?\s*-?\}\}"
)


@dataclass(frozen=True)
class Runner:
    release: HelmRelease
    values: Field
    config: Field
    entry: Field
    """Its `[[runners]]` table."""
    notes: Notes

    @property
    def has_whole_config(self) -> bool:
        """`configOverride` is the runner's whole file. `config` is only a template for its one table."""
        return bool(self.values["runners"]["configOverride"])

    @property
    def kubernetes(self) -> Field:
        return self.entry["kubernetes"]

    @property
    def applies_patches(self) -> bool:
        variables = (variable.text.lower() for variable in self.entry["environment"])
        return self.entry["feature_flags"][PATCH_FLAG].value is True or f"{PATCH_FLAG.lower()}=true" in variables

    def job(self) -> Pod:
        settings = self.kubernetes
        services = [
            self._container("service_", service["name"]).updated({"name": f"svc-{number}"})
            for number, service in enumerate(settings["services"])
        ]
        spec = settings.holding(
            {
                "nodeSelector": settings["node_selector"],
                "tolerations": list(map(_toleration, settings["node_tolerations"].entries().values())),
                "affinity": _camel_case(settings["affinity"]),
                "serviceAccountName": settings["service_account"],
                "imagePullSecrets": [name.holding({"name": name}) for name in settings["image_pull_secrets"]],
                "resources": self._resources("pod_"),
                "priorityClassName": settings["priority_class_name"],
                "runtimeClassName": settings["runtime_class_name"],
                "schedulerName": settings["scheduler_name"],
                "securityContext": _security_context(settings["pod_security_context"]),
                "initContainers": [
                    {
                        "name": "init-permissions",
                        "resources": self._resources("helper_"),
                        "securityContext": self._privileges("init_permissions_"),
                    }
                ],
                "containers": [
                    self._container("", settings["image"]).updated({"name": "build"}),
                    self._container("helper_", settings["helper_image"]).updated({"name": "helper"}),
                    *services,
                ],
                "volumes": list(_volumes(settings["volumes"])),
            }
        )
        unknown_patch = None
        for entry in settings["pod_spec"] if self.applies_patches else ():
            if entry["patch_type"].text == "json" or entry["patch_path"]:
                unknown_patch = entry.holding("{{pod_spec " + entry["name"].text + "}}")
            elif patch := self._patch(entry["patch"]):
                self.notes.patches.append(patch)
                self.notes.faults += stray_containers(patch, spec)
                spec = merge(spec, patch, {} if entry["patch_type"].text == "merge" else POD_LISTS)
        if settings["namespace"].is_open:
            self.notes.open_values.append(settings["namespace"])
        namespace = settings["namespace"].known_text or self.release.namespace
        name = f"A job of runner {self.release.name}"
        written = {key: _expanded(value) for key, value in settings["pod_labels"].entries().items()}
        labels = settings["pod_labels"].holding(_JOB_LABELS | written)
        return Pod(
            name, settings, essentials(spec), namespace, labels=labels, unknown_patch=unknown_patch, brings_logins=True
        )

    def jobs(self, default: Pod, variants: Iterable[Pod] = ()) -> Workload:
        if self.has_whole_config:
            concurrent = self.config["concurrent"].integer or 1
        else:
            concurrent = self.values["concurrent"].integer or DEFAULT_CONCURRENT
        most = min(concurrent, self.entry["limit"].integer or concurrent) * (self.values["replicas"].integer or 1)
        steps = (Step(default, most), *(Step(variant, most, certain=False) for variant in variants))
        name = f"{self.values.source.object} jobs"
        return Workload(name, self.values, default.namespace, [Group(steps, limit=most)], notes=self.notes)

    def _container(self, prefix: str, image: Field) -> Field:
        context = self._privileges(prefix or "build_")
        return self.kubernetes.holding(
            {
                "image": _expanded(image) if image else image,
                "resources": self._resources(prefix),
                "securityContext": context,
            }
        )

    def _privileges(self, prefix: str) -> Field:
        """A container's own table wins over what the runner sets for all of them."""
        settings = self.kubernetes
        own = _security_context(settings[f"{prefix}container_security_context"])
        capabilities = {"add": settings["cap_add"], "drop": settings["cap_drop"]} | own["capabilities"].entries()
        shared = _camel_case(settings.only("privileged", "allow_privilege_escalation"))
        return shared.updated({**own.entries(), "capabilities": capabilities})

    def _resources(self, prefix: str) -> dict[str, dict[str, Field]]:
        return {
            f"{bound}s": {
                resource: field
                for name, resource in RESOURCES.items()
                if (field := self.kubernetes[f"{prefix}{name}_{bound}"])
            }
            for bound in ("request", "limit")
        }

    def _patch(self, text: Field) -> Field | None:
        try:
            return embedded_yaml(text)
        except EmbeddedError as error:
            self.notes.faults.append(Fault(error.field, f"The patch cannot be read. {error}", "Correct it."))
            return None


def read_runners(release: HelmRelease) -> list[Runner]:
    """One for each `[[runners]]` table. If the TOML cannot be read, one that has no table and says why."""
    values = values_of(release)
    empty = Runner(release, values, values.nothing(), values.nothing(), Notes())
    namespace = values["runners"]["jobNamespace"].text or release.namespace
    text = values["runners"]["configOverride"] or values["runners"]["config"]
    text = text.holding(_OWN_NAMESPACE.sub(lambda _: namespace, text.text) or "[[runners]]")
    try:
        config = embedded_toml(text)
    except EmbeddedError as error:
        if text.is_open:  # The chart passes the text through Helm's `tpl`.
            empty.notes.open_values.append(text)
        else:
            empty.notes.faults.append(Fault(error.field, f"{error} The runner cannot start.", "Correct it."))
        return [empty]
    runners = [replace(empty, config=config, entry=entry, notes=Notes()) for entry in config["runners"]]
    if len(runners) == 1 or (runners and empty.has_whole_config):
        return runners
    message = "The config must hold exactly one [[runners]] table, or the runner cannot register."
    empty.notes.faults.append(Fault(text, message, "Write one [[runners]] table, and one release for each runner."))
    return [empty]


def _toleration(effect: Field) -> Field:
    key, has_value, value = effect.key.partition("=")
    return effect.holding(
        {"key": key, "operator": "Equal" if has_value else "Exists", "value": value, "effect": effect}
    )


def _camel_case(field: Field) -> Field:
    value: Any = field.value
    if isinstance(value, dict) and field.key != "match_labels":
        value = {to_camel(key): _camel_case(inner) for key, inner in field.entries().items()}
    elif isinstance(value, list):
        value = [_camel_case(item) for item in field]
    return field.holding(value)


def _security_context(table: Field) -> Field:
    context = _camel_case(table)
    return context.updated({"seLinuxOptions": {"type": table["selinux_type"]}}) if table["selinux_type"] else context


def _expanded(text: Field) -> Field:
    """The runner fills in a job's variables."""
    return text.holding(re.sub(r"\$\{?(\w+)\}?", r"{{$\1}}", text.text))


def _volumes(volumes: Field) -> Iterator[Field]:
    for volume in volumes["pvc"]:
        name = _expanded(volume["name"])
        yield volume.holding({"name": name.text.replace("{", ""), "persistentVolumeClaim": {"claimName": name}})
    for table, source in (("secret", "secret"), ("config_map", "configMap")):
        for volume in volumes[table]:
            items = [path.holding({"key": key}) for key, path in volume["items"].entries().items()]
            yield volume.holding({"name": volume["name"], source: {"name": volume["name"], "items": items}})
    for table in ("host_path", "empty_dir", "nfs", "csi"):
        for volume in volumes[table]:
            yield volume.holding({"name": volume["name"], to_camel(table): volume.only("driver", "server")})


def read_runner_manager(release: HelmRelease) -> Workload:
    values = values_of(release)
    account, rbac = values["serviceAccount"], values["rbac"]
    needs = list(_runner_secrets(values))
    created = []
    full_name = release.name if "gitlab-runner" in release.name else f"{release.name}-gitlab-runner"
    if account["create"].value is True or rbac["create"].value is True:
        name = account["name"] or rbac["generatedServiceAccountName"] or values["fullnameOverride"]
        created.append(chart_object(values, "ServiceAccount", name.text or full_name))
    else:
        needs.append(Reference("ServiceAccount", account["name"] or rbac["serviceAccountName"]))
    title = f"The manager of runner {release.name}"
    labels = {"app": values["fullnameOverride"].text or full_name, "release": release.name, "heritage": "Helm"}
    manager = chart_step(title, values, release, "service", values["imagePullSecrets"], tuple(needs), labels)
    workload = Workload(values.source.object, values, release.namespace, [Group((manager,))])
    workload.notes.created += created
    return workload


def _runner_secrets(values: Field) -> Iterator[Reference]:
    token, cache = values["runners"]["secret"], values["runners"]["cache"]["secretName"]
    # Given a token, the chart creates the Secret that `runners.secret` names.
    if not (values["runnerToken"] or values["runnerRegistrationToken"]):
        yield from (Reference("Secret", token, key, token) for key in ("runner-token", "runner-registration-token"))
    is_s3 = "runners.cache.s3" in values["runners"]["config"].text
    yield from (Reference("Secret", cache, key, cache) for key in (("accesskey", "secretkey") if is_s3 else [None]))
    yield Reference("Secret", values["certsSecretName"])
    yield from (Reference("Secret", secret["name"]) for secret in values["secrets"])
