"""The keys of Argo's kinds and of MPIJob that the rules read. Their parts of a pod are left to Kubernetes' schemas."""

from typing import Any, NamedTuple

from foxcore.rules.accept.structure import OFTEN_MISPLACED as OFTEN_MISPLACED

TEXT = "text"
ANY = "any"
COUNT = "count"
FLAG = "true or false"
FIXED_QUANTITIES = "fixed quantities"
"""Marks quantities that Argo parses before it fills in parameters."""


class Published(NamedTuple):
    """One of Kubernetes' core types, or with `key` one of its keys."""

    type: str
    key: str | None = None
    without: tuple[str, ...] = ()
    """Keys that Argo adds to the type, or overwrites."""
    quantities: str = ANY
    is_patch: bool = False


Shape = Any
"""One of the above, a map of keys to shapes, or a list that holds the shape of its items."""


class AllKeys(dict[str, Shape]):
    """A shape that lists every key of Argo 4.0, so that any other is reported."""


def _and_no_more_than(shape: dict[str, Shape], *others: str) -> AllKeys:
    return AllKeys(_keys(*" ".join(others).split()) | shape)


def _keys(*names: str, **shapes: Shape) -> dict[str, Shape]:
    return dict.fromkeys(names, ANY) | shapes


def _of_pod(*keys: str) -> dict[str, Shape]:
    return {key: Published("PodSpec", key) for key in keys}


def _container(*without: str) -> Published:
    return Published("Container", without=without, quantities=FIXED_QUANTITIES)


LABELS = Published("PodSpec", "nodeSelector")
PLACEMENT = _of_pod("nodeSelector", "tolerations", "affinity")
POD = Published("PodSpec", is_patch=True)
_SHARED = PLACEMENT | _of_pod("volumes", "serviceAccountName", "securityContext", "hostAliases", "priorityClassName")
_KEY_OF = _keys("optional", name=TEXT, key=TEXT)
_MPI_ROLE = _keys(replicas=COUNT, template=Published("PodTemplateSpec"))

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
_STEP_READ = _keys(
    *("name", "template", "when", "withParam", "depends", "onExit", "hooks"),
    templateRef=_keys("name", "template", "clusterScope"),
    arguments=_PARAMETERS,
    withItems=[ANY],
    withSequence=_keys("count", "start", "end", "format"),
    dependencies=[TEXT],
)
_STEP = _and_no_more_than(_STEP_READ, "continueOn")
_TEMPLATE_READ = _SHARED | _keys(
    "name",
    **dict.fromkeys(["automountServiceAccountToken", "daemon", "failFast"], FLAG),
    parallelism=COUNT,
    inputs=_PARAMETERS,
    container=_container("name"),
    script=_container("name", "source"),
    containerSet=_keys(volumeMounts=Published("Container", "volumeMounts"), containers=[_container("dependencies")]),
    initContainers=[_container("mirrorVolumeMounts")],
    sidecars=[_container("mirrorVolumeMounts")],
    resource=_keys("action", "manifestFrom", manifest=TEXT),
    steps=[[_STEP]],
    dag=_keys(tasks=[_STEP]),
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
)
_TEMPLATE = _STEP["inline"] = _and_no_more_than(
    _TEMPLATE_READ,
    "activeDeadlineSeconds annotations archiveLocation data executor http",
    "memoize metadata metrics outputs plugin retryStrategy schedulerName suspend timeout",
)
_WORKFLOW_READ = _SHARED | _keys(
    *("entrypoint", "onExit", "hooks"),
    **dict.fromkeys(["activeDeadlineSeconds", "parallelism"], COUNT),
    **dict.fromkeys(["archiveLogs", "automountServiceAccountToken", "hostNetwork", "suspend"], FLAG),
    ttlStrategy=dict.fromkeys(["secondsAfterCompletion", "secondsAfterSuccess", "secondsAfterFailure"], COUNT),
    templates=[_TEMPLATE],
    templateDefaults=_TEMPLATE,
    arguments=_PARAMETERS,
    workflowTemplateRef=_keys("name", "clusterScope"),
    volumeClaimTemplates=[_keys(spec=Published("PersistentVolumeClaimSpec", quantities=FIXED_QUANTITIES))],
    **_of_pod("imagePullSecrets", "dnsPolicy", "dnsConfig", "priority"),
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
    podPriority=REMOVED,
)
_WORKFLOW = _and_no_more_than(
    _WORKFLOW_READ,
    "artifactGC artifactRepositoryRef executor metrics podDisruptionBudget podGC podMetadata podPriorityClassName",
    "retryStrategy schedulerName shutdown volumeClaimGC workflowMetadata",
)
_CRON = _and_no_more_than(
    _keys("schedules", "concurrencyPolicy", schedule=REMOVED, workflowSpec=_WORKFLOW, suspend=FLAG)
    | dict.fromkeys(["failedJobsHistoryLimit", "startingDeadlineSeconds", "successfulJobsHistoryLimit"], COUNT),
    "stopStrategy timezone when workflowMetadata",
)

KINDS: dict[str, Shape] = {
    **dict.fromkeys(["Pod", "Deployment", "StatefulSet", "ReplicaSet", "ReplicationController", "DaemonSet"], ANY),
    **dict.fromkeys(["Job", "CronJob", "Secret", "ConfigMap"], ANY),
    **dict.fromkeys(["PersistentVolumeClaim", "PersistentVolume", "StorageClass"], ANY),
    "MPIJob": _keys(spec=_keys(mpiReplicaSpecs=_keys(Launcher=_MPI_ROLE, Worker=_MPI_ROLE))),
    **dict.fromkeys(["Workflow", "WorkflowTemplate", "ClusterWorkflowTemplate"], _keys(spec=_WORKFLOW)),
    "CronWorkflow": _keys(spec=_CRON),
}
"""The kinds that the rules read. A built-in one needs no shape, since it has a schema."""

NEIGHBOURS = ("podPriorityClassName",)
"""Valid keys that the rules do not read, and that look like one that they do."""
