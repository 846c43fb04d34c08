"""Every rule, in the order of the manual. The names are a contract: waivers and scripts depend on them."""

from components.rules.finding import Rule

NO_MATCHING_POOL = Rule(
    "no-matching-pool",
    "error",
    finds="No pool has the labels that the pod's `nodeSelector` and required node affinity ask for. It stays Pending.",
    remedy="Name a pool that exists, and that pool's own zone.",
)
UNTOLERATED_TAINT = Rule(
    "untolerated-taint",
    "error",
    finds="Every pool that the pod selects has a taint that it does not tolerate. It stays Pending.",
    remedy="Add the toleration. In Argo, a template's `tolerations` replace the workflow's.",
)
DOES_NOT_FIT = Rule(
    "does-not-fit",
    "error",
    finds="The pod requests more CPU, memory, GPUs, disk or volumes than an empty node can allocate.",
    remedy="Request less, or choose a larger node type. A node allocates less than its instance's size.",
)
TOO_MANY_PODS = Rule(
    "too-many-pods",
    "error",
    finds="Replicas or MPI workers that must all run at once need more than their pools can have, "
    "alone or beside the other services there.",
    remedy="Ask for fewer, or raise the pool's `max`.",
)
VOLUME_ZONE = Rule(
    "volume-zone",
    "error",
    finds="The pod can run only in zones that its volume is not in. It stays Pending with "
    "`didn't match PersistentVolume's node affinity`.",
    remedy="Use a pool in the volume's zone, or move the volume.",
)
CLAIM_CONFLICT = Rule(
    "claim-conflict",
    "error",
    finds="Pods that run at the same time need one ReadWriteOnce claim, and cannot be on one node. "
    "A read-only mount makes no difference.",
    remedy="Run them in turn, limit them to what one node holds, or give each its own claim.",
)
UNDECLARED_REFERENCE = Rule(
    "undeclared-reference",
    "error",
    finds="A claim, storage class, Secret, ConfigMap, service account or Argo template is neither declared nor listed "
    "under `external`.",
    remedy="Correct the name, declare the object, or list it under `external`.",
)
MISSING_KEY = Rule(
    "missing-key",
    "error",
    finds="A Secret or a ConfigMap lacks a key that the pod requires. The container never starts.",
    remedy="Correct or add the key, or mark the reference `optional`.",
)
WITHDRAWN_IMAGE = Rule(
    "withdrawn-image",
    "error",
    finds="`minio/minio` and `minio/mc` have left Docker Hub and Quay. No tag or digest of them can be pulled.",
    remedy="Use the stack's MinIO image, which has `mc` too, or a mirror of your own.",
)
REMOVED_FIELD = Rule(
    "removed-field",
    "error",
    finds="Argo 4 no longer has `schedule`, `mutex`, `semaphore` or `podPriority`. The API server drops them.",
    remedy="Write `schedules`, `mutexes`, `semaphores` or `podPriorityClassName`.",
)
INVALID_FIELD = Rule(
    "invalid-field",
    "error",
    finds="A field that the rules read would be refused: a wrong type, a bad quantity, a request above its limit, "
    "a mount with no volume, a patch that does not parse, a parameter that a step does not pass.",
    remedy="Correct the field. Argo and the runner would fail only when they create the pod.",
)
MISSING_ZONE = Rule(
    "missing-zone",
    "warning",
    finds="A pool selector has no zone beside it. If the pool is made again in another zone, the pod follows it, "
    "away from its volumes.",
    remedy="Run `foxctl check --fix`. In Argo's templates the stack adds the zone as it deploys them.",
)
ZONELESS_CLAIM = Rule(
    "zoneless-claim",
    "warning",
    finds="A claim's storage class names no zone, or several, so its volume is wherever its first pod happened to run.",
    remedy="Use one of the stack's classes, or state the zone under `external`.",
)
SHARED_CLAIM = Rule(
    "shared-claim",
    "warning",
    finds="Separate workloads, two runs of one, or a Deployment's old and new pod may want a ReadWriteOnce claim on "
    "two nodes at once. The later pod waits with a Multi-Attach error.",
    remedy="Give its users one Argo mutex, one node, or a claim each. Give a Deployment the strategy `Recreate`.",
)
IDLE_GPU = Rule(
    "idle-gpu",
    "warning",
    finds="A pod runs on a GPU pool and requests no GPU. It wakes a paid node, and may share a card with another job.",
    remedy="Set a `nvidia.com/gpu` limit, or use a CPU pool.",
)
FULL_POOL = Rule(
    "full-pool",
    "warning",
    finds="Services take so much of a pool, at its largest, that a job which must run there never gets its turn.",
    remedy="Raise the pool's `max`, or give the services a pool of their own.",
)
GPU_QUOTA = Rule(
    "gpu-quota",
    "warning",
    finds="The pools can ask for more nodes of a type than `gpuQuota` allows. Scaleway refuses the rest.",
    remedy="Lower the pools' `max`, or ask Scaleway for more quota.",
)
RUNNER_OVERRIDE = Rule(
    "runner-override",
    "warning",
    finds="A runner lets a job's variables choose a pool, a zone or a toleration that the rules have not checked.",
    remedy="Remove the setting, or anchor its pattern to a list of pools.",
)
IGNORED_RUNNER_KEY = Rule(
    "ignored-runner-key",
    "warning",
    finds="The chart or the runner does not read this key, and says nothing about it.",
    remedy="Correct or remove the key.",
)
PASTED_PARAMETER = Rule(
    "pasted-parameter",
    "warning",
    finds="Argo pastes a parameter into a shell script with no escaping, so its value can run as code.",
    remedy='Pass it through `env`, and write `"$NAME"` in the script.',
)
PLAINTEXT_SECRET = Rule(
    "plaintext-secret",
    "warning",
    finds="A password, token or key is written in a manifest, and so is in the repository's history.",
    remedy="Create the Secret elsewhere, list it under `external`, and refer to it.",
)
UNPINNED_IMAGE = Rule(
    "unpinned-image",
    "warning",
    finds="An image has no tag, or `latest`, so two runs may get different code.",
    remedy="Give a version tag or a digest.",
)
NEAR_MISS = Rule(
    "near-miss",
    "warning",
    finds="A key is almost one that the rules read, or is at the wrong level. It is dropped, and has no effect.",
    remedy="Correct its spelling or its indentation.",
)
RUNTIME_VALUE = Rule(
    "runtime-value",
    "warning",
    finds="Where a pod runs, or what it needs, depends on a value that is known only at run time.",
    remedy="Give the parameter a default or an `enum`. `foxctl run` checks the values that it submits.",
)
UNCHECKED_WORKLOAD = Rule(
    "unchecked-workload",
    "warning",
    finds="The rules did not see all of a workload's pods: it was added in `__main__.py`, is of a kind that they "
    "do not know, or has too many variants.",
    remedy="Move it to `manifests/`, split it, or waive the finding.",
)
UNUSED_WAIVER = Rule(
    "unused-waiver",
    "warning",
    finds="A waiver matches no finding. Left in place, it would hide a new one.",
    remedy="Remove it.",
)

BY_NAME = {rule.name: rule for rule in list(globals().values()) if isinstance(rule, Rule)}
