"""The start and the end of the Pulumi program: reading and checking the stack, and its outputs."""

import os
from dataclasses import dataclass
from pathlib import Path

import pulumi
from pulumi.runtime import config as engine_config

from components.cluster.component import Cluster
from components.declare import Secrets
from components.errors import InputError
from components.kube.origin import Origin
from components.kube.yaml_reader import PULUMI, read_yaml
from components.loader import load_platform
from components.platform import Platform
from components.project import PROJECT, STACK_FILE_VARIABLE, Project
from components.rules.check import check
from components.rules.finding import Finding
from components.rules.survey import Survey
from components.settings.bag import ConfigBag, read_stack_file
from components.settings.parse import parse
from components.settings.secrets import check_secrets


@dataclass(frozen=True)
class CheckedStack:
    survey: Survey
    findings: list[Finding]
    secrets: Secrets

    @property
    def platform(self) -> Platform:
        return self.survey.platform


class RefusedError(pulumi.RunError):
    """A rule found an error."""

    def __init__(self, stack: CheckedStack) -> None:
        errors = [str(finding) for finding in stack.findings if finding.is_error]
        super().__init__("\n".join(["Nothing was changed, because some pods could not run:", *errors]))
        self.stack = stack


def checked_stack(program_file: str) -> CheckedStack:
    """Call this before the first resource. It raises on any error: a program that returned would delete the stack."""
    root, name = Path(program_file).parent.resolve(), pulumi.get_stack()
    project = Project(root, name, Path(os.environ.get(STACK_FILE_VARIABLE) or root / f"Pulumi.{name}.yaml"))
    try:
        _require_project_name(root / "Pulumi.yaml")
        config = parse(_engine_bag(project.stack_file), name)
        platform = load_platform(project, config=config)
        _require_names(platform)
        check_secrets(config.settings, config.secrets, name)
        survey = Survey(platform)
        stack = CheckedStack(survey, check(platform, survey), Secrets(config.secrets))
    except InputError as error:
        raise pulumi.RunError(str(error)) from error

    for finding in stack.findings:
        if not finding.is_error:
            pulumi.log.warn(str(finding))
    if any(finding.is_error for finding in stack.findings):
        raise RefusedError(stack)
    return stack


def export_outputs(platform: Platform, cluster: Cluster) -> None:
    site, minio = platform.site, platform.settings.minio
    outputs = {
        "kubeconfig": cluster.kubeconfig,
        "clusterId": cluster.cluster.id,
        "namespace": site.namespace,
        "pools": {name: {"zone": pool.zone, "nodeType": pool.node_type.name} for name, pool in site.pools.items()},
        "volumes": {name: {"zone": claim.zone, "size": claim.size} for name, claim in site.claims.items()},
        "minioEndpoint": f"http://{site.store.endpoint}" if minio.enabled else None,
        "buckets": sorted(minio.buckets) if minio.enabled else None,
        "registry": site.registry if platform.registry else None,
        "workflowTemplates": [each.name for each in platform.manifests if each.kind == "WorkflowTemplate"],
    }
    for name, value in outputs.items():
        if value is not None:
            pulumi.export(name, value)


def _engine_bag(stack_file: Path) -> ConfigBag:
    """The engine's values decide. The file is read only for its line numbers."""
    values = engine_config.get_config_env() | engine_config.CONFIG.get()
    secret_keys = {*engine_config.get_config_secret_keys_env(), *filter(engine_config.is_config_secret, values)}
    origin = read_stack_file(stack_file).origin if stack_file.is_file() else Origin(stack_file.name)
    return ConfigBag(values, frozenset(secret_keys), origin)


def _require_project_name(file: Path) -> None:
    for document in read_yaml(file, PULUMI) if file.is_file() else ():
        if not isinstance(document.data, dict) or document.data.get("name") != PROJECT:
            raise InputError(
                f"{document.origin.at('name')}: The project must have `name: {PROJECT}`. Under another name, "
                "`pulumi config set` writes keys that nothing reads. Tell platforms apart by their stack's name."
            )


def _require_names(platform: Platform) -> None:
    for manifest in platform.manifests:
        if not manifest.body["metadata"].get("name"):
            raise InputError(
                f"{manifest.origin.at('metadata')}: {manifest} has only a generateName, so it cannot be kept up to "
                "date. Give it a name, or move it out of manifests/ and check it with `foxctl check FILE`."
            )
