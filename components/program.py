"""The start and the end of the Pulumi program: reading and checking the stack, and its outputs."""

import gc
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

import pulumi
from pulumi.runtime import config as engine_config

from components.cluster.component import Cluster
from components.cluster.settings import DEFAULT_VERSION
from components.config import check_secrets
from components.declare import Secrets, pulumi_names
from components.loader import config_of, load_platform
from components.platform import Platform
from components.run import as_run_error, calling_line, this_run
from components.workflows.spec import template_names
from foxcore.design import Design
from foxcore.documents.origin import Origin
from foxcore.errors import InputError
from foxcore.parts.bundle import Part
from foxcore.parts.imports import require_own_names
from foxcore.project import STACK_FILE_VARIABLE, Project
from foxcore.rules.escaped import escaped
from foxcore.rules.finding import Finding, folded, listing
from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from foxcore.settings.bag import ConfigBag, read_stack_file
from foxcore.settings.checks import External, Waiver

_VARIABLES = {"team-prerequisites": "prerequisites"}
"""What __main__.py calls a part, if not by its name."""


@dataclass(frozen=True)
class CheckedStack:
    survey: Survey
    findings: list[Finding]
    secrets: Secrets

    @property
    def platform(self) -> Platform:
        return cast(Platform, self.survey.platform)


class RefusedError(pulumi.RunError):
    """A rule found an error."""

    def __init__(self, stack: CheckedStack) -> None:
        errors = [str(finding) for finding in folded(stack.findings) if finding.is_error]
        super().__init__("\n".join(["Nothing was changed, because some pods could not run:", *errors]))
        self.stack = stack


def checked_stack(program_file: str) -> CheckedStack:
    """Call this before the first resource. It raises on any error: a program that returned would delete the stack."""
    # From here on a program only builds what lives until it ends. Scanning that for garbage, again and again, would
    # add a tenth to each `pulumi preview`.
    gc.set_threshold(1_000_000)
    root, name = Path(program_file).parent.resolve(), pulumi.get_stack()
    project = Project(root, name, Path(os.environ.get(STACK_FILE_VARIABLE) or root / f"Pulumi.{name}.yaml"))
    with as_run_error():
        config = config_of(project, _engine_bag(project.stack_file))
        platform = load_platform(project, config=config)
        _require_names(platform)
        check_secrets(config.settings, config.secrets, name)
        this_run().platform = platform
        this_run().secrets[platform.default_namespace] |= config.secrets
        return _checked(platform, Secrets(config.secrets))


def check_components(external: External | None = None, waivers: Sequence[Waiver] = ()) -> list[Finding]:
    """Runs the rules on the components that were built from arguments. Call it last. It returns the warnings.

    On an error it raises, and none of those components is registered. After `checked_stack`, they are checked together
    with the stack, whose own `external` and `waivers` apply.
    """
    run, origin = this_run(), calling_line()
    base = run.platform or Design(
        parts=(),
        pools={},
        claims={},
        default_namespace=next((each.namespace for part in run.parts for each in part.manifests if each.namespace), ""),
        stack_file=origin,
        kubernetes_version=run.kubernetes_version or DEFAULT_VERSION,
        external=external or External(),
        waivers=waivers,
    )
    pools, claims = {**base.pools, **run.pools}, {**base.claims, **run.claims}
    design = replace(base, parts=(*base.parts, *run.parts), pools=pools, claims=claims)
    with as_run_error():
        require_own_names(design.manifests, design.releases)
        return _checked(design, Secrets()).findings


def _checked(design: Design, secrets: Secrets) -> CheckedStack:
    run, verdict = this_run(), Verdict.of(Survey(design))
    if run.verdict is None:
        pulumi.runtime.register_stack_transformation(_note_if_unchecked)
    else:
        verdict.found.extend(run.escaped)
    run.verdict, run.is_unchecked = verdict, False
    run.checked |= pulumi_names(design)
    return _reported(verdict, secrets)


def _reported(verdict: Verdict, secrets: Secrets) -> CheckedStack:
    run, stack = this_run(), CheckedStack(verdict.survey, verdict.findings, secrets)
    warnings = [finding for finding in stack.findings if not finding.is_error and finding not in run.warned]
    run.warned.update(warnings)
    for warning in folded(warnings):
        pulumi.log.warn(str(warning))
    if any(finding.is_error for finding in stack.findings) and not run.despite_errors:
        run.refusal = RefusedError(stack)
        raise run.refusal
    return stack


def _note_if_unchecked(resource: pulumi.ResourceTransformationArgs) -> None:
    """Pulumi shows this each resource that is built after the rules have run."""
    run, (package, _, rest) = this_run(), resource.type_.partition(":")
    if package != "kubernetes" or (resource.type_, resource.name) in run.checked or run.verdict is None:
        return
    version, _, kind = rest.rpartition(":")
    spec = resource.props.get("spec") if isinstance(resource.props, Mapping) else vars(resource.props).get("spec")
    is_pulumis_own = version.startswith(("helm.sh", "yaml", "kustomize"))
    body = {"apiVersion": "" if is_pulumis_own else version.removeprefix("core/"), "kind": kind, "spec": spec}
    if finding := escaped(resource.name, body, calling_line().at()):
        run.escaped.append(finding)
        run.verdict.found.append(finding)
        _reported(run.verdict, Secrets())


def export_outputs(platform: Platform, cluster: Cluster) -> None:
    """Call this last. It raises if the program has not declared all that was checked."""
    declared = this_run().declared
    if left_out := [part for part in platform.parts if part.identities and part.identities.isdisjoint(declared)]:
        lines = [f"    {_line_that_declares(part)}" for part in left_out]
        problem = f"The stack has {listing(part.name for part in left_out)}, which the program does not declare."
        raise pulumi.RunError("\n".join([f"{problem} Add this above {calling_line().at()}, with its import:", *lines]))
    outputs = {
        "kubeconfig": cluster.kubeconfig,
        "clusterId": cluster.cluster.id,
        **platform.exports,
        "workflowTemplates": template_names(platform.manifests),
    }
    for name, value in outputs.items():
        pulumi.export(name, value)


def _line_that_declares(part: Part) -> str:
    earlier = ", ".join(_VARIABLES.get(name, name) for name in part.after)
    arguments = f'"{part.name}", platform.part("{part.name}"), secrets, cluster.after({earlier})'
    return part.line or f"KubernetesComponent({arguments})"


def _engine_bag(stack_file: Path) -> ConfigBag:
    """The engine's values decide. The file is read only for its line numbers."""
    values = engine_config.get_config_env() | engine_config.CONFIG.get()
    secret_keys = {*engine_config.get_config_secret_keys_env(), *filter(engine_config.is_config_secret, values)}
    origin = read_stack_file(stack_file).origin if stack_file.is_file() else Origin(stack_file.name)
    return ConfigBag(values, frozenset(secret_keys), origin)


def _require_names(platform: Platform) -> None:
    for manifest in platform.manifests:
        if not manifest.body["metadata"].get("name"):
            raise InputError(
                f"{manifest.origin.at('metadata')}: {manifest} has only a generateName, so it cannot be kept up to "
                "date. Give it a name, or move it out of manifests/ and check it with `foxctl check FILE`."
            )
