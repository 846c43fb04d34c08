"""An artifact that does not say where it is kept needs a repository."""

from collections.abc import Iterator

from foxcore.argo.artifacts import DEFAULT_CONFIG_MAP, has_location
from foxcore.rules.argo.callers import called_by_others, unless_supplied, workflows_of
from foxcore.rules.finding import INVALID_FIELD, Finding
from foxcore.rules.survey import Survey


def artifacts_have_a_home(survey: Survey) -> Iterator[Finding]:
    libraries = called_by_others(survey)
    for workflow in workflows_of(survey):
        values, namespace = workflow.library.chart_values, workflow.namespace
        if workflow.spec is None or workflow.spec["artifactRepositoryRef"].is_set or not values:
            continue
        repository = workflow.notes.repository
        is_set_elsewhere = (
            values["customArtifactRepository"] or values["controller"]["configMap"]["create"].value is False
        )
        default = ("ConfigMap", namespace, DEFAULT_CONFIG_MAP)
        is_external = survey.inventory.has(*default) and not survey.inventory.declared(*default)
        if (repository and has_location(repository)) or is_set_elsewhere or is_external:
            continue
        for executor in workflow.notes.executors:
            template = executor.template
            outputs = () if has_location(template["archiveLocation"]) else template["outputs"]["artifacts"]
            for artifact in (each for each in outputs if not has_location(each) and not each["optional"]):
                name = artifact["name"].text
                message = f"Argo has no repository to keep the artifact {name} in, so the step fails."
                fix = "Add an `artifactRepositoryRef`, or `artifactRepository` to Argo's values."
                finding = INVALID_FIELD.at(artifact, name, message, fix)
                yield unless_supplied(finding) if executor.is_fragment or workflow in libraries else finding
