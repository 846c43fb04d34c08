"""The keys that the rules read, and what each must hold. Any other key is left to the API server."""

from typing import Any

TEXT = "text"
ANY = "any"
LABELS = "labels"
"""A map of text."""
COUNT = "count"
FIXED_QUANTITIES = "fixed quantities"
"""A map of quantities that Argo parses before it fills in parameters."""

Shape = Any
"""One of the above, a map of keys to shapes, or a list that holds the shape of its items."""


def _keys(*names: str, **shapes: Shape) -> dict[str, Shape]:
    return dict.fromkeys(names, ANY) | shapes


_EXPRESSIONS = [_keys(key=TEXT, operator=TEXT, values=[TEXT])]
_REQUIRED = "requiredDuringSchedulingIgnoredDuringExecution"
_PREFERRED = "preferredDuringSchedulingIgnoredDuringExecution"
_TERMS = _keys(nodeSelectorTerms=[_keys(matchExpressions=_EXPRESSIONS, matchFields=_EXPRESSIONS)])
_AMONG_PODS = {_REQUIRED: [_keys("topologyKey")], _PREFERRED: ANY}
PLACEMENT = _keys(
    nodeSelector=LABELS,
    tolerations=[_keys("tolerationSeconds", key=TEXT, operator=TEXT, value=TEXT, effect=TEXT)],
    affinity=_keys(
        nodeAffinity={_REQUIRED: _TERMS, _PREFERRED: ANY}, podAffinity=_AMONG_PODS, podAntiAffinity=_AMONG_PODS
    ),
)

_RESOURCES = _keys(requests={}, limits={})
_KEY_OF = _keys("optional", name=TEXT, key=TEXT)
_CONTAINER = _keys(
    "name",
    "restartPolicy",
    "command",
    image=TEXT,
    resources=_RESOURCES,
    env=[_keys(name=TEXT, value=TEXT, valueFrom=_keys(secretKeyRef=_KEY_OF, configMapKeyRef=_KEY_OF))],
    envFrom=[_keys(secretRef=_keys("name", "optional"), configMapRef=_keys("name", "optional"))],
    volumeMounts=[_keys(name=TEXT)],
)
_CLAIM = _keys(spec=_keys("volumeName", "resources", accessModes=[TEXT], storageClassName=TEXT))
_VOLUMES = [
    _keys(
        "projected",
        name=TEXT,
        persistentVolumeClaim=_keys(claimName=TEXT),
        secret=_keys("items", "optional", secretName=TEXT),
        configMap=_keys("items", "optional", name=TEXT),
        ephemeral=_keys(volumeClaimTemplate=_CLAIM),
    )
]
_SHARED = PLACEMENT | _keys(volumes=_VOLUMES, serviceAccountName=TEXT)
_PULL_SECRETS = [_keys(name=TEXT)]
POD = _SHARED | _keys(
    "serviceAccount",
    containers=[_CONTAINER],
    initContainers=[_CONTAINER],
    imagePullSecrets=_PULL_SECRETS,
    resources=_RESOURCES,
)
_POD_TEMPLATE = _keys(spec=POD)
_REPLICATED = _keys(spec=_keys("selector", replicas=COUNT, template=_POD_TEMPLATE, volumeClaimTemplates=[_CLAIM]))
_JOB = _keys(spec=_keys("selector", parallelism=COUNT, completions=COUNT, template=_POD_TEMPLATE))
_MPI_ROLE = _keys(replicas=COUNT, template=_POD_TEMPLATE)

REMOVED = "removed"
"""Marks a key that Argo 4 no longer has."""
REPLACEMENTS = {
    "schedule": "schedules",
    "mutex": "mutexes",
    "semaphore": "semaphores",
    "podPriority": "podPriorityClassName",
}
_LOCKS = _keys(mutexes=[_keys("name")], semaphores=[_keys(configMapKeyRef=_KEY_OF)], mutex=REMOVED, semaphore=REMOVED)
_PARAMETERS = _keys(parameters=[_keys("value", "default", "valueFrom", name=TEXT, enum=[ANY])])
_STEP = _keys(
    *("name", "template", "when", "withParam", "depends", "onExit", "hooks"),
    templateRef=_keys("name", "template", "clusterScope"),
    arguments=_PARAMETERS,
    withItems=[ANY],
    withSequence=_keys("count", "start", "end", "format"),
    dependencies=[TEXT],
)
_FIXED_RESOURCES = _keys(resources=_keys(requests=FIXED_QUANTITIES, limits=FIXED_QUANTITIES))
_ARGO_CONTAINER = _CONTAINER | _FIXED_RESOURCES
_TEMPLATE = _SHARED | _keys(
    *("name", "daemon"),
    parallelism=COUNT,
    inputs=_PARAMETERS,
    container=_ARGO_CONTAINER,
    script=_ARGO_CONTAINER | _keys("source"),
    containerSet=_keys("volumeMounts", containers=[_ARGO_CONTAINER]),
    initContainers=[_ARGO_CONTAINER],
    sidecars=[_ARGO_CONTAINER],
    resource=_keys("action", "manifestFrom", manifest=TEXT),
    steps=[[_STEP]],
    dag=_keys(tasks=[_STEP]),
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
)
_STEP["inline"] = _TEMPLATE
_WORKFLOW = _SHARED | _keys(
    *("entrypoint", "onExit", "hooks"),
    parallelism=COUNT,
    templates=[_TEMPLATE],
    templateDefaults=_TEMPLATE,
    arguments=_PARAMETERS,
    workflowTemplateRef=_keys("name", "clusterScope"),
    volumeClaimTemplates=[_keys(spec=_CLAIM["spec"] | _FIXED_RESOURCES)],
    imagePullSecrets=_PULL_SECRETS,
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
    podPriority=REMOVED,
)

KINDS: dict[str, Shape] = {
    "Pod": _POD_TEMPLATE,
    **dict.fromkeys(["Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DaemonSet"], _REPLICATED),
    "Job": _JOB,
    "CronJob": _keys(spec=_keys("concurrencyPolicy", jobTemplate=_JOB)),
    "MPIJob": _keys(spec=_keys(mpiReplicaSpecs=_keys(Launcher=_MPI_ROLE, Worker=_MPI_ROLE))),
    **dict.fromkeys(["Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"], _keys(spec=_WORKFLOW)),
    "CronWorkflow": _keys(spec=_keys("schedules", "concurrencyPolicy", schedule=REMOVED, workflowSpec=_WORKFLOW)),
    "PersistentVolumeClaim": _CLAIM,
    "PersistentVolume": _keys(spec=_keys(nodeAffinity=_keys(required=_TERMS))),
    "StorageClass": _keys(allowedTopologies=[_keys(matchLabelExpressions=_EXPRESSIONS)]),
    "Secret": _keys(data={}, stringData={}),
    "ConfigMap": _keys(data={}, binaryData={}),
}

OFTEN_MISPLACED = ("nodeSelector", "tolerations", "affinity", "resources", "volumeMounts", "serviceAccountName")
"""Keys that do nothing where a shape does not list them, which is what a slip in indentation leads to."""
NEIGHBOURS = ("completionMode", "volumeMode", "mirrorVolumeMounts", "restartPolicyRules")
"""Valid keys that the rules do not read, and that look like one that they do."""
