"""A stand-in for the executor that Argo adds to each pod: it reports the step's outputs to the controller."""

import json

from lightkube import Client
from lightkube.generic_resource import create_namespaced_resource

from foxcore.objects.manifest import Json, without_empty

WORKFLOW_LABEL = "workflows.argoproj.io/workflow"
_NODE_ID = "workflows.argoproj.io/node-id"
_TaskResult = create_namespaced_resource("argoproj.io", "v1alpha1", "WorkflowTaskResult", "workflowtaskresults")


def template_of(pod: Json) -> Json:
    """The template that an Argo pod runs, with its parameters filled in. Empty for any other pod."""
    text = _variable(pod, "ARGO_TEMPLATE")
    template: Json = json.loads(text) if text.startswith("{") else {}
    return template


def report_outputs(client: Client, pod: Json, parameters: dict[str, str], result: str) -> None:
    """An output that `parameters` leaves out gets its default, or else the word "simulated"."""
    metadata = pod["metadata"]
    node_id = metadata.get("annotations", {}).get(_NODE_ID)
    if not node_id:
        return
    declared = template_of(pod).get("outputs", {})
    outputs = {
        "result": result if _variable(pod, "ARGO_INCLUDE_SCRIPT_OUTPUT") == "true" else None,
        "parameters": [
            {**each, "value": parameters.get(each["name"], _default(each))} for each in declared.get("parameters", [])
        ],
        "artifacts": [
            {**each, "s3": each.get("s3", {"key": f"simulated/{node_id}/{each['name']}"})}
            for each in declared.get("artifacts", [])
        ],
    }
    labels = {
        WORKFLOW_LABEL: metadata["labels"][WORKFLOW_LABEL],
        "workflows.argoproj.io/report-outputs-completed": "true",
    }
    task_result = {
        "metadata": {
            "name": node_id,
            "namespace": metadata["namespace"],
            "labels": labels,
            "ownerReferences": metadata.get("ownerReferences", []),
        },
        "outputs": without_empty(outputs),
    }
    client.apply(_TaskResult.from_dict(task_result), force=True)


def _variable(pod: Json, name: str) -> str:
    containers = [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]
    variables = (variable for container in containers for variable in container.get("env", []))
    return next((variable.get("value", "") for variable in variables if variable["name"] == name), "")


def _default(parameter: Json) -> str:
    return str(parameter.get("value", parameter.get("valueFrom", {}).get("default", "simulated")))
