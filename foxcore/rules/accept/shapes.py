"""The keys of Argo's kinds and of MPIJob that the rules read. Their parts of a pod are left to Kubernetes' schemas."""

from typing import Any, NamedTuple

from foxcore.rules.accept.structure import OFTEN_MISPLACED as OFTEN_MISPLACED

TEXT = "text"
ANY = "any"
COUNT = "count"
INTEGER = "integer"
NUMBER = "number"
FLAG = "true or false"
FIXED_QUANTITIES = ANY  # A released name. The schemas say which values are quantities.


class Published(NamedTuple):
    """One of Kubernetes' core types, or with `key` one of its keys."""

    type: str
    key: str | None = None
    without: tuple[str, ...] = ()
    """Keys that Argo adds to the type, or overwrites."""
    is_patch: bool = False
    flags: tuple[str, ...] = ()
    """Those of `without` that are true or false."""


Shape = Any
"""One of the above, a map of keys to shapes, or a list that holds the shape of its items."""


class AllKeys(dict[str, Shape]):
    """A shape that lists every key of Argo 4.0, so that any other is reported."""


class TypedKeys(dict[str, Shape]):
    """A shape that lists only the keys that lead to a number or a boolean, and passes over the others."""


class AnyKeys(NamedTuple):
    """A map whose keys the user chooses."""

    each: Shape


def _typed(flags: str = "", **shapes: Shape) -> TypedKeys:
    return TypedKeys(dict.fromkeys(flags.split(), FLAG) | shapes)


def _optional(keys: str) -> dict[str, Shape]:
    """Each names a key of a Secret or a ConfigMap."""
    return dict.fromkeys(keys.split(), _typed("optional"))


def _and_no_more_than(shape: dict[str, Shape], *others: str) -> AllKeys:
    return AllKeys(_keys(*" ".join(others).split()) | shape)


def _keys(*names: str, **shapes: Shape) -> dict[str, Shape]:
    return dict.fromkeys(names, ANY) | shapes


def _of_pod(*keys: str) -> dict[str, Shape]:
    return {key: Published("PodSpec", key) for key in keys}


def _container(*without: str) -> Published:
    return Published("Container", without=without)


LABELS = Published("PodSpec", "nodeSelector")
PLACEMENT = _of_pod("nodeSelector", "tolerations", "affinity")
POD = Published("PodSpec", is_patch=True)
_SHARED = PLACEMENT | _of_pod("volumes", "serviceAccountName", "securityContext", "hostAliases", "priorityClassName")
_SIDECAR = Published("Container", without=("mirrorVolumeMounts",), flags=("mirrorVolumeMounts",))
_KEY_OF = _keys(optional=FLAG, name=TEXT, key=TEXT)
_MPI_ROLE = _keys(replicas=COUNT, template=Published("PodTemplateSpec"))

REMOVED = "removed"
"""Marks a key that Argo 4 no longer has."""
REPLACEMENTS = {
    "schedule": "schedules",
    "mutex": "mutexes",
    "semaphore": "semaphores",
    "podPriority": "podPriorityClassName",
}
_LOGIN = _optional("usernameSecret passwordSecret")
_ACCESS_KEY = _optional("accessKeySecret secretKeySecret")
_LOCATION = _typed(
    "archiveLogs",
    artifactory=_typed(**_LOGIN),
    azure=_typed("useSDKCreds", **_optional("accountKeySecret")),
    gcs=_typed(**_optional("serviceAccountKeySecret")),
    git=_typed(
        "disableSubmodules insecureIgnoreHostKey insecureSkipTLS singleBranch",
        depth=COUNT,
        **_LOGIN,
        **_optional("sshPrivateKeySecret"),
    ),
    hdfs=_typed("force", **_optional("krbCCacheSecret krbConfigConfigMap krbKeytabSecret")),
    http=_typed(
        auth=_typed(
            basicAuth=_typed(**_LOGIN),
            clientCert=_typed(**_optional("clientCertSecret clientKeySecret")),
            oauth2=_typed(**_optional("clientIDSecret clientSecretSecret tokenURLSecret")),
        )
    ),
    oss=_typed(
        "createBucketIfNotPresent useSDKCreds",
        lifecycleRule=_typed(markDeletionAfterDays=INTEGER, markInfrequentAccessAfterDays=INTEGER),
        **_ACCESS_KEY,
    ),
    plugin=_typed(connectionTimeoutSeconds=INTEGER),
    s3=_typed(
        "insecure useSDKCreds",
        createBucketIfNotPresent=_typed("objectLocking"),
        encryptionOptions=_typed("enableEncryption", **_optional("serverSideCustomerKeySecret")),
        **_ACCESS_KEY,
        **_optional("caSecret sessionTokenSecret"),
    ),
)
_ARTIFACT = _typed(
    "deleted optional recurseMode", mode=INTEGER, archive=_typed(tar=_typed(compressionLevel=INTEGER)), **_LOCATION
)
_VALUE_FROM = _typed(**_optional("configMapKeyRef"))
_PARAMETERS = _keys(
    parameters=[_keys("value", "default", name=TEXT, enum=[ANY], valueFrom=_VALUE_FROM)], artifacts=[_ARTIFACT]
)
_METRICS = _typed(prometheus=[_typed(gauge=_typed("realtime"), histogram=_typed(buckets=[NUMBER]))])
_LOCKS = _keys(
    mutexes=[_keys("name", database=FLAG)],
    semaphores=[_keys(configMapKeyRef=_KEY_OF)],
    mutex=REMOVED,
    semaphore=REMOVED,
)
_REFERENCE = _keys("name", clusterScope=FLAG)
_HOOKS = AnyKeys(_typed(arguments=_PARAMETERS, templateRef=_typed("clusterScope")))
_STEP_READ = _keys(
    *("name", "template", "when", "withParam", "depends", "onExit"),
    hooks=_HOOKS,
    continueOn=_typed("error failed"),
    templateRef=_REFERENCE | _keys("template"),
    arguments=_PARAMETERS,
    withItems=[ANY],
    withSequence=_keys("count", "start", "end", "format"),
    dependencies=[TEXT],
)
_STEP = _and_no_more_than(_STEP_READ)
_TEMPLATE_READ = _SHARED | _keys(
    "name",
    **dict.fromkeys(["automountServiceAccountToken", "daemon", "failFast"], FLAG),
    parallelism=COUNT,
    inputs=_PARAMETERS,
    outputs=_typed(parameters=[_typed(valueFrom=_VALUE_FROM)], artifacts=[_ARTIFACT]),
    archiveLocation=_LOCATION,
    data=_typed(source=_typed(artifactPaths=_ARTIFACT)),
    http=_typed(
        "insecureSkipVerify", timeoutSeconds=INTEGER, headers=[_typed(valueFrom=_typed(**_optional("secretKeyRef")))]
    ),
    memoize=_typed(cache=_typed(**_optional("configMap"))),
    metrics=_METRICS,
    container=_container("name"),
    script=_container("name", "source"),
    containerSet=_keys(volumeMounts=Published("Container", "volumeMounts"), containers=[_container("dependencies")]),
    initContainers=[_SIDECAR],
    sidecars=[_SIDECAR],
    resource=_keys("action", manifest=TEXT, manifestFrom=_typed(artifact=_ARTIFACT), setOwnerReference=FLAG),
    steps=[[_STEP]],
    dag=_keys(tasks=[_STEP], failFast=FLAG),
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
)
_TEMPLATE = _STEP["inline"] = _and_no_more_than(
    _TEMPLATE_READ,
    "activeDeadlineSeconds annotations executor metadata plugin retryStrategy schedulerName suspend timeout",
)
_WORKFLOW_READ = _SHARED | _keys(
    *("entrypoint", "onExit"),
    hooks=_HOOKS,
    artifactGC=_typed("forceFinalizerRemoval"),
    metrics=_METRICS,
    **dict.fromkeys(["activeDeadlineSeconds", "parallelism"], COUNT),
    **dict.fromkeys(["archiveLogs", "automountServiceAccountToken", "hostNetwork", "suspend"], FLAG),
    ttlStrategy=dict.fromkeys(["secondsAfterCompletion", "secondsAfterSuccess", "secondsAfterFailure"], COUNT),
    templates=[_TEMPLATE],
    templateDefaults=_TEMPLATE,
    arguments=_PARAMETERS,
    workflowTemplateRef=_REFERENCE,
    volumeClaimTemplates=[
        _keys(spec=Published("PersistentVolumeClaimSpec"), status=Published("PersistentVolumeClaimStatus"))
    ],
    **_of_pod("imagePullSecrets", "dnsPolicy", "dnsConfig", "priority"),
    podSpecPatch=TEXT,
    synchronization=_LOCKS,
    podPriority=REMOVED,
)
_WORKFLOW = _and_no_more_than(
    _WORKFLOW_READ,
    "artifactRepositoryRef executor podDisruptionBudget podGC podMetadata podPriorityClassName",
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
