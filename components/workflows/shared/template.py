"""What all our WorkflowTemplates share, and the annotations through which a template instructs `foxctl run`."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field

from components.site import Site
from components.workflows.shared.parameters import Parameter
from foxcore.documents.origin import Origin
from foxcore.objects.manifest import Json, Manifest, kube_object, without_empty
from foxcore.rules.accept.objects import ARGO_API as ARGO_API

DESCRIPTION = "workflows.argoproj.io/description"
PATTERNS = "foxhunt.io/parameter-patterns"
"""JSON: a regular expression for each parameter that has one."""
ENV_FILES = "foxhunt.io/env-file-parameters"
"""JSON: the names of the parameters whose value is an env file."""
REQUIRES = "foxhunt.io/requires"
"""JSON: a list of `Requirement`."""


@dataclass(frozen=True)
class Requirement:
    """A kind of object that somebody else's operator must serve."""

    api_version: str
    kind: str
    remedy: str
    unless: Mapping[str, str] = field(default_factory=dict)
    """A run with all these parameter values does without."""


def workflow_template(
    name: str,
    description: str,
    site: Site,
    origin: Origin,
    parameters: Sequence[Parameter],
    templates: Sequence[Json],
    *,
    deadline_hours: int,
    requires: Sequence[Requirement] = (),
    **spec_fields: object,
) -> Manifest:
    """The first of `templates` is the entry point. `spec_fields` add to the spec, or replace what it has."""
    spec = {
        "entrypoint": templates[0]["name"],
        "arguments": without_empty({"parameters": [parameter.argument for parameter in parameters]}),
        "serviceAccountName": site.workflow_account,
        "imagePullSecrets": [{"name": secret} for secret in site.pull_secrets],
        "activeDeadlineSeconds": deadline_hours * 3600,
        "archiveLogs": True,
        # The delay lets `foxctl run` read the log of a pod that ended at once.
        "podGC": {"strategy": "OnPodCompletion", "deleteDelayDuration": "2m"},
        "ttlStrategy": {"secondsAfterCompletion": site.keep_workflows_days * 86400},
        "podMetadata": {"labels": {"app.kubernetes.io/part-of": "foxhunt", "app.kubernetes.io/component": name}},
        **spec_fields,
        "templates": list(templates),
    }
    patterns = {parameter.name: parameter.pattern for parameter in parameters if parameter.pattern}
    env_files = [parameter.name for parameter in parameters if parameter.is_env_file]
    instructions = without_empty({PATTERNS: patterns, ENV_FILES: env_files, REQUIRES: list(map(asdict, requires))})
    body = kube_object(
        ARGO_API,
        "WorkflowTemplate",
        name,
        site.namespace,
        labels={"app.kubernetes.io/name": name},
        annotations={DESCRIPTION: description, **{key: json.dumps(value) for key, value in instructions.items()}},
        spec=without_empty(spec),
    )
    return Manifest(body, origin)
