"""Where a workflow keeps its logs and artifacts, and the Secrets that its pods mount to get there."""

from foxcore.argo.library import Library
from foxcore.objects.embedded import EmbeddedError, embedded_yaml
from foxcore.objects.field import Field
from foxcore.pods.pod import Reference
from foxcore.pods.workload import Fault, Notes

DEFAULT_CONFIG_MAP = "artifact-repositories"
DEFAULT_KEY = "workflows.argoproj.io/default-artifact-repository"
_STORES = ("s3", "gcs", "azure", "oss", "artifactory", "hdfs", "plugin")


def repository_of(spec: Field, namespace: str, library: Library, notes: Notes) -> Field:
    """The one that the workflow names, or its namespace's default, or the controller's. Empty if it is not known."""
    reference = spec["artifactRepositoryRef"]
    name = reference["configMap"] or reference.holding(DEFAULT_CONFIG_MAP)
    if name.is_open or reference["key"].is_open:
        notes.open_values.append(name if name.is_open else reference["key"])
        return reference.nothing()
    of_chart = library.chart_values["artifactRepositoryRef"][name.text]
    for home in (namespace, library.namespace) if reference.is_set else (namespace,):
        if config_map := library.config_maps.get((home, name.text)):
            key = reference["key"] or config_map["metadata"]["annotations"][DEFAULT_KEY]
            if (text := config_map["data"][key.text]).is_set:
                return _parsed(text, notes)
        elif home == library.namespace and (
            found := of_chart[(reference["key"] or of_chart["annotations"][DEFAULT_KEY]).text]
        ):
            return found
    if not reference.is_set:
        return library.chart_values["artifactRepository"]

    config_map = library.config_maps.get((namespace, name.text))
    key = reference["key"] or (config_map or reference.nothing())["metadata"]["annotations"][DEFAULT_KEY]
    if config_map and not key:
        message = f"The ConfigMap {name.text} has no default repository, so Argo refuses the workflow."
        notes.faults.append(Fault(reference, message, f"Add a `key`, or annotate the ConfigMap with {DEFAULT_KEY}."))
    else:
        notes.references.append(Reference.to_key("ConfigMap", name, key))
    return reference.nothing()


def uses_repository(template: Field, spec: Field, repository: Field) -> bool:
    """Whether the pod is given the repository: for its logs, or for an artifact that says at most its key."""
    if has_location(template["archiveLocation"]):
        return False
    artifacts = (*template["inputs"]["artifacts"], *template["outputs"]["artifacts"])
    return archives_logs(template, spec, repository) or not all(map(has_location, artifacts))


def archives_logs(template: Field, spec: Field, repository: Field) -> bool:
    own = template["archiveLocation"]["archiveLogs"]
    return repository["archiveLogs"].value is True or (own if own.is_set else spec["archiveLogs"]).value is True


def has_location(artifact: Field) -> bool:
    stores = (*_STORES, "git", "http", "raw")
    return any(artifact[store].entries().keys() - {"key", "blob"} for store in stores)


def _parsed(text: Field, notes: Notes) -> Field:
    try:
        return embedded_yaml(text)
    except EmbeddedError as error:
        message = f"The artifact repository {text.key} cannot be read, so Argo refuses the workflow. {error}"
        notes.faults.append(Fault(error.field, message, "Correct it."))
        return text.nothing()
