"""What the API server asks of metadata, selectors and the kinds that make pods, and their schemas do not say."""

from collections.abc import Iterator

from foxcore.objects.cron import cron_job_refusal, is_time_zone
from foxcore.objects.field import Field
from foxcore.placement.selectors import Labels, Selector
from foxcore.pods.workload import Fault
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.formats import Constraint, between, forbids, must, needs, one_key, one_of
from foxcore.rules.accept.pod_constraints import requirement

_MAX_ANNOTATIONS_KIB = 256


def _annotations(annotations: Field) -> Iterator[Fault]:
    yield from be.ANY_CASE_QUALIFIED.keys(annotations)
    size = sum(len(key) + len(each.text.encode(errors="replace")) for key, each in annotations.entries().items())
    if size > _MAX_ANNOTATIONS_KIB * 1024:
        yield must(annotations, f"hold at most {_MAX_ANNOTATIONS_KIB} KiB", "Move the text to a ConfigMap.")


def _schedule(schedule: Field) -> Iterator[Fault]:
    if schedule and (refusal := cron_job_refusal(schedule.text)):
        yield Fault(schedule, refusal, "Write one such as `0 3 * * *` or `@daily`.")


_TIME_ZONE = be.Format("a time zone such as Europe/Paris", is_time_zone).filled
_COUNTS = dict.fromkeys(["replicas", "minReadySeconds", "revisionHistoryLimit"], be.NOT_NEGATIVE)
_RETENTION = one_of("Retain", "Delete")
_ROLLING: dict[str, Constraint] = {"maxUnavailable": be.COUNT_OR_SHARE, "maxSurge": be.COUNT_OR_PERCENT}

WORKLOAD_VALUES: dict[str, dict[str, Constraint]] = {
    "ObjectMeta": {"labels": be.LABELS, "annotations": _annotations},
    "LabelSelector": {"matchLabels": be.LABELS},
    "LabelSelectorRequirement": {
        "key": be.QUALIFIED,
        "operator": one_of("In", "NotIn", "Exists", "DoesNotExist"),
        "values": be.LABEL_VALUE,
    },
    "DeploymentSpec": {**_COUNTS},
    "ReplicaSetSpec": {**_COUNTS},
    "DaemonSetSpec": {**_COUNTS},
    "ReplicationControllerSpec": {**_COUNTS, "selector": be.LABELS},
    "StatefulSetSpec": {
        **dict.fromkeys(["replicas", "minReadySeconds"], be.NOT_NEGATIVE),
        "podManagementPolicy": one_of("OrderedReady", "Parallel"),
        "serviceName": be.DNS_LABEL,
    },
    "DeploymentStrategy": {"type": one_of("RollingUpdate", "Recreate")},
    "DaemonSetUpdateStrategy": {"type": one_of("RollingUpdate", "OnDelete")},
    "StatefulSetUpdateStrategy": {"type": one_of("RollingUpdate", "OnDelete")},
    "RollingUpdateDeployment": _ROLLING,
    "RollingUpdateDaemonSet": _ROLLING | {"maxSurge": be.COUNT_OR_SHARE},
    "RollingUpdateStatefulSetStrategy": {"partition": be.NOT_NEGATIVE},
    "StatefulSetOrdinals": {"start": be.NOT_NEGATIVE},
    "StatefulSetPersistentVolumeClaimRetentionPolicy": {"whenDeleted": _RETENTION, "whenScaled": _RETENTION},
    "JobSpec": {
        **dict.fromkeys(["parallelism", "completions", "backoffLimit", "backoffLimitPerIndex"], be.NOT_NEGATIVE),
        **dict.fromkeys(["activeDeadlineSeconds", "ttlSecondsAfterFinished", "maxFailedIndexes"], be.NOT_NEGATIVE),
        "completionMode": one_of("NonIndexed", "Indexed").filled,
        "podReplacementPolicy": one_of("TerminatingOrFailed", "Failed").filled,
        "managedBy": be.matching("a domain and a path, such as example.org/controller", "[^/]+/.+", 63).filled,
    },
    "PodFailurePolicyRule": {"action": one_of("FailJob", "FailIndex", "Ignore", "Count")},
    "PodFailurePolicyOnExitCodesRequirement": {"operator": one_of("In", "NotIn")},
    "PodFailurePolicyOnPodConditionsPattern": {"type": be.QUALIFIED, "status": one_of("True", "False", "Unknown")},
    "CronJobSpec": {
        "schedule": _schedule,
        "timeZone": _TIME_ZONE,
        "concurrencyPolicy": one_of("Allow", "Forbid", "Replace"),
        **dict.fromkeys(["successfulJobsHistoryLimit", "failedJobsHistoryLimit"], be.NOT_NEGATIVE),
        "startingDeadlineSeconds": be.NOT_NEGATIVE,
    },
    "PodDisruptionBudgetSpec": {
        **dict.fromkeys(["minAvailable", "maxUnavailable"], be.COUNT_OR_SHARE),
        "unhealthyPodEvictionPolicy": one_of("IfHealthyBudget", "AlwaysAllow").filled,
    },
    "HorizontalPodAutoscalerSpec": {"maxReplicas": be.POSITIVE, "minReplicas": be.NOT_NEGATIVE},
    "CrossVersionObjectReference": {"kind": be.PATH_SEGMENT, "name": be.PATH_SEGMENT},
    "MetricSpec": {"type": one_of("Resource", "ContainerResource", "Pods", "Object", "External")},
    "MetricTarget": {"type": one_of("Utilization", "Value", "AverageValue"), "averageUtilization": be.POSITIVE},
    "HPAScalingRules": {
        "stabilizationWindowSeconds": between(0, 3600),
        "selectPolicy": one_of("Max", "Min", "Disabled").filled,
    },
    "HPAScalingPolicy": {"type": one_of("Pods", "Percent"), "value": be.POSITIVE, "periodSeconds": between(1, 1800)},
}


def _selects_its_pods(spec: Field) -> Iterator[Fault]:
    selector, labels = spec["selector"], spec["template"]["metadata"]["labels"]
    if any(each.is_open or "{{" in each.key for whole in (selector, labels) for each in whole.tagged()):
        return
    places = [*selector["matchLabels"].entries().values(), *(each["key"] for each in selector["matchExpressions"])]
    for at, each in zip(places, Selector.of(selector).requirements, strict=True):
        if each.operator in ("In", "NotIn", "Exists", "DoesNotExist") and not Labels.of(labels).meet(each):
            yield Fault(at, "`selector` does not match the labels of `template`.", "Give both the same label.")
            return


def _keeps_running(spec: Field) -> Iterator[Fault]:
    selector, pod = spec["selector"], spec["template"]["spec"]
    if selector.is_set and not (selector["matchLabels"] or selector["matchExpressions"]):
        yield must(selector, "have `matchLabels` or `matchExpressions`", "Put the pods' labels under `matchLabels`.")
    yield from _selects_its_pods(spec)
    if pod["restartPolicy"].text in ("Never", "OnFailure"):
        yield must(pod["restartPolicy"], "be Always in this kind", "Remove it, or make this a Job.")
    yield from forbids(pod, "activeDeadlineSeconds", when="of a pod that always restarts")


def _is_zero(amount: Field) -> bool:
    return bool(amount.text) and not amount.text.strip("0%")


def _deployment(spec: Field) -> Iterator[Fault]:
    yield from _keeps_running(spec)
    strategy, deadline = spec["strategy"], spec["progressDeadlineSeconds"]
    if strategy["type"].text == "Recreate":
        yield from forbids(strategy, "rollingUpdate", when="when the type is Recreate")
    if _is_zero(strategy["rollingUpdate"]["maxSurge"]) and _is_zero(strategy["rollingUpdate"]["maxUnavailable"]):
        yield must(strategy["rollingUpdate"]["maxUnavailable"], "be above 0 when `maxSurge` is 0")
    if (600 if deadline.integer is None else deadline.integer) <= (spec["minReadySeconds"].integer or 0):
        yield must(deadline, "be above `minReadySeconds`")


def _daemon_set(spec: Field) -> Iterator[Fault]:
    yield from _keeps_running(spec)
    rolling = spec["updateStrategy"]["rollingUpdate"]
    surges = rolling["maxSurge"].is_set and not _is_zero(rolling["maxSurge"])
    if spec["updateStrategy"]["type"].text != "OnDelete" and surges != _is_zero(rolling["maxUnavailable"]):
        yield must(rolling["maxUnavailable"], "be 0 when `maxSurge` is above 0, and only then")


def _stateful_set(spec: Field) -> Iterator[Fault]:
    yield from _keeps_running(spec)
    if spec["updateStrategy"]["type"].text == "OnDelete":
        yield from forbids(spec["updateStrategy"], "rollingUpdate", when="when the type is OnDelete")
    for claim in spec["volumeClaimTemplates"]:
        yield from needs(claim["metadata"], "name")
        yield from be.DNS_LABEL(claim["metadata"]["name"])
        yield from needs(claim, "spec")


def _job(spec: Field) -> Iterator[Fault]:
    policy, failures = spec["template"]["spec"]["restartPolicy"], spec["podFailurePolicy"]
    if spec["template"]["spec"] and policy.text in ("", "Always"):
        yield must(policy, "be Never or OnFailure in a Job, and is Always by default", "Add `restartPolicy: Never`.")
    elif policy.text == "OnFailure" and failures.is_set:
        yield must(policy, "be Never beside a `podFailurePolicy`")
    if failures.is_set and spec["podReplacementPolicy"].text == "TerminatingOrFailed":
        yield must(spec["podReplacementPolicy"], "be Failed beside a `podFailurePolicy`")
    if spec["manualSelector"]:
        yield from needs(spec, "selector")
        yield from _selects_its_pods(spec)
    if spec["completionMode"].text != "Indexed":
        yield from forbids(spec, "backoffLimitPerIndex", "successPolicy", when="unless completionMode is Indexed")
    elif spec["parallelism"].is_set:
        yield from needs(spec, "completions", when="when completionMode is Indexed")
    if not spec["backoffLimitPerIndex"].is_set:
        yield from forbids(spec, "maxFailedIndexes", when="without `backoffLimitPerIndex`")
    pod = spec["template"]["spec"]
    names = {container["name"].text for key in ("containers", "initContainers") for container in pod[key]}
    for rule in failures["rules"]:
        if bool(rule["onPodConditions"]) == rule["onExitCodes"].is_set:
            yield must(rule, "have one of `onExitCodes` and `onPodConditions`")
        if (name := rule["onExitCodes"]["containerName"]).is_set and name.text not in names:
            yield must(name, "name a container of the pod")


def _exit_codes(codes: Field) -> Iterator[Fault]:
    values = [each.integer or 0 for each in codes["values"]]
    if values != sorted(set(values)):
        yield must(codes["values"], "be in rising order, each once")
    if 0 in values and codes["operator"].text == "In":
        yield must(codes["values"], "not hold 0 when the operator is In")


def _autoscaler(spec: Field) -> Iterator[Fault]:
    least, most = spec["minReplicas"].integer, spec["maxReplicas"].integer
    if least is not None and most is not None and least > most:
        yield must(spec["maxReplicas"], "be at least `minReplicas`")
    target = spec["scaleTargetRef"]
    if target["kind"].text in ("Deployment", "StatefulSet", "ReplicaSet") and "/" not in target["apiVersion"].text:
        yield must(target["apiVersion"], "name the target's API group", "Write `apiVersion: apps/v1`.")
    if least == 0 and not any(metric["type"].text in ("Object", "External") for metric in spec["metrics"]):
        yield must(spec["minReplicas"], "be 1 or more without an Object or External metric")


def _metric(metric: Field) -> Iterator[Fault]:
    sources = {key.lower(): key for key in ("resource", "containerResource", "pods", "object", "external")}
    yield from one_key(metric, *sources.values(), or_none=True)
    if source := sources.get(metric["type"].text.lower()):
        yield from needs(metric, source)
        if source in ("resource", "containerResource") and metric[source]["target"]:
            yield from one_key(metric[source]["target"], "averageUtilization", "averageValue")


def _has_spec(holder: Field) -> Iterator[Fault]:
    return needs(holder, "spec")


WORKLOAD_RELATIONS: dict[str, Constraint] = {
    **dict.fromkeys(["Pod", "Deployment", "StatefulSet", "DaemonSet", "ReplicaSet", "Job", "CronJob"], _has_spec),
    **dict.fromkeys(["JobTemplateSpec", "HorizontalPodAutoscaler", "Service", "Ingress"], _has_spec),
    **dict.fromkeys(["PersistentVolume", "PersistentVolumeClaim"], _has_spec),
    "LabelSelectorRequirement": requirement,
    "DeploymentSpec": _deployment,
    "ReplicaSetSpec": _keeps_running,
    "DaemonSetSpec": _daemon_set,
    "StatefulSetSpec": _stateful_set,
    "JobSpec": _job,
    "CronJobSpec": lambda spec: forbids(spec["jobTemplate"]["spec"], "selector", when="of a CronJob"),
    "PodFailurePolicyOnExitCodesRequirement": _exit_codes,
    "PodDisruptionBudgetSpec": lambda spec: one_key(spec, "minAvailable", "maxUnavailable", or_none=True),
    "HorizontalPodAutoscalerSpec": _autoscaler,
    "MetricSpec": _metric,
    "SuccessPolicyRule": lambda rule: () if rule["succeededIndexes"].is_set else needs(rule, "succeededCount"),
}
