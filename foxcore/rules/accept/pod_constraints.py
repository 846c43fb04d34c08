"""What the API server asks of a pod's parts, and their schemas do not say."""

import re
from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.pods.requests import quantity
from foxcore.pods.workload import Fault
from foxcore.rules.accept import formats as be
from foxcore.rules.accept.formats import Constraint, Doubt, between, distinct, forbids, must, needs, one_key, one_of

_OF_POD = r"metadata\.(name|namespace|uid|(labels|annotations)\['.+'\])"
_IN_VARIABLE = be.matching(
    "a field that a variable can show, such as metadata.name or status.podIP",
    rf"{_OF_POD}|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?",
)
_IN_FILE = be.matching("a field of the pod's metadata", rf"{_OF_POD}|metadata\.(labels|annotations)")
_RESOURCE = be.Format(
    "cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain, such as nvidia.com/gpu",
    lambda name: re.fullmatch("cpu|memory|ephemeral-storage|hugepages-.+|.+/.+", name) and be.QUALIFIED.accepts(name),
)
_RESOURCES = be.both(_RESOURCE.keys, be.AMOUNT.values)
_PULL_POLICY = one_of("Always", "IfNotPresent", "Never")
_PROFILE = one_of("RuntimeDefault", "Localhost", "Unconfined")
_NODE_POLICY = one_of("Honor", "Ignore").filled
_ACTIONS = ("exec", "httpGet", "tcpSocket")
_PROBES = ("livenessProbe", "readinessProbe", "startupProbe")
_USER = {"runAsUser": be.USER_ID, "runAsGroup": be.USER_ID}
_KEY_OF: dict[str, Constraint] = {"name": be.SUBDOMAIN, "key": be.DATA_KEY}

POD_VALUES: dict[str, dict[str, Constraint]] = {
    "PodSpec": {
        "restartPolicy": one_of("Always", "OnFailure", "Never"),
        "dnsPolicy": one_of("ClusterFirst", "ClusterFirstWithHostNet", "Default", "None"),
        "preemptionPolicy": one_of("PreemptLowerPriority", "Never").filled,
        "nodeSelector": be.LABELS,
        "activeDeadlineSeconds": between(1, 2**31 - 1),
        **dict.fromkeys(["serviceAccountName", "nodeName", "priorityClassName"], be.SUBDOMAIN),
        "runtimeClassName": be.SUBDOMAIN.filled,
        **dict.fromkeys(["hostname", "subdomain"], be.DNS_LABEL),
    },
    "Container": {
        "name": be.DNS_LABEL,
        "imagePullPolicy": _PULL_POLICY,
        "terminationMessagePolicy": one_of("File", "FallbackToLogsOnError"),
    },
    "ContainerPort": {
        "name": be.PORT_NAME,
        "containerPort": be.PORT,
        "hostPort": between(0, 65535),
        "protocol": be.PROTOCOL,
    },
    "ContainerResizePolicy": {
        "resourceName": one_of("cpu", "memory"),
        "restartPolicy": one_of("NotRequired", "RestartContainer"),
    },
    "ResourceRequirements": {"requests": _RESOURCES, "limits": _RESOURCES},
    "EnvVar": {"name": be.VARIABLE},
    "EnvFromSource": {"prefix": be.VARIABLE},
    "SecretKeySelector": _KEY_OF,
    "ConfigMapKeySelector": _KEY_OF,
    "ObjectFieldSelector": {"apiVersion": one_of("v1")},
    "ResourceFieldSelector": {
        "resource": be.matching(
            "such as limits.cpu or requests.memory", r"(limits|requests)\.(cpu|memory|ephemeral-storage|hugepages-.+)"
        )
    },
    "VolumeMount": {
        "subPath": be.RELATIVE_PATH,
        "subPathExpr": be.RELATIVE_PATH,
        "mountPropagation": one_of("None", "HostToContainer", "Bidirectional").filled,
        "recursiveReadOnly": one_of("Disabled", "IfPossible", "Enabled").filled,
    },
    "Probe": {
        **dict.fromkeys(["initialDelaySeconds", "timeoutSeconds", "periodSeconds"], be.NOT_NEGATIVE),
        **dict.fromkeys(["successThreshold", "failureThreshold"], be.NOT_NEGATIVE),
        "terminationGracePeriodSeconds": be.POSITIVE,
    },
    "HTTPGetAction": {"port": be.PORT_OR_NAME, "scheme": one_of("HTTP", "HTTPS")},
    "HTTPHeader": {"name": be.matching("letters, digits and hyphens", "[-A-Za-z0-9]+")},
    "TCPSocketAction": {"port": be.PORT_OR_NAME},
    "GRPCAction": {"port": be.PORT},
    "SleepAction": {"seconds": be.NOT_NEGATIVE},
    "SecurityContext": {**_USER, "procMount": one_of("Default", "Unmasked").filled},
    "PodSecurityContext": {
        **_USER,
        **dict.fromkeys(["fsGroup", "supplementalGroups"], be.USER_ID),
        "fsGroupChangePolicy": one_of("OnRootMismatch", "Always").filled,
        "supplementalGroupsPolicy": one_of("Merge", "Strict").filled,
        "seLinuxChangePolicy": one_of("Recursive", "MountOption").filled,
    },
    "SeccompProfile": {"type": _PROFILE, "localhostProfile": be.RELATIVE_PATH},
    "AppArmorProfile": {"type": _PROFILE},
    "Sysctl": {
        "name": be.matching("such as net.core.somaxconn", r"([a-z0-9]([-_a-z0-9]*[a-z0-9])?([./](?!$)|$))+", 253)
    },
    "HostAlias": {"ip": be.IP, "hostnames": be.SUBDOMAIN},
    "PodDNSConfig": {"nameservers": be.IP},
    "PodResourceClaim": {"name": be.DNS_LABEL},
    "PodOS": {"name": one_of("linux", "windows")},
    "PodReadinessGate": {"conditionType": be.QUALIFIED},
    "PodSchedulingGate": {"name": be.QUALIFIED},
    "Toleration": {
        "key": be.QUALIFIED,
        "operator": one_of("Equal", "Exists", "Lt", "Gt"),
        "effect": one_of("NoSchedule", "PreferNoSchedule", "NoExecute"),
    },
    "NodeSelectorRequirement": {
        "key": be.QUALIFIED,
        "operator": one_of("In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"),
    },
    "PreferredSchedulingTerm": {"weight": between(1, 100)},
    "WeightedPodAffinityTerm": {"weight": between(1, 100)},
    "PodAffinityTerm": {"topologyKey": be.QUALIFIED, "namespaces": be.DNS_LABEL, "matchLabelKeys": be.QUALIFIED},
    "TopologySpreadConstraint": {
        "maxSkew": be.POSITIVE,
        "minDomains": be.POSITIVE,
        "whenUnsatisfiable": one_of("DoNotSchedule", "ScheduleAnyway"),
        "nodeAffinityPolicy": _NODE_POLICY,
        "nodeTaintsPolicy": _NODE_POLICY,
        "matchLabelKeys": be.QUALIFIED,
    },
    "Volume": {"name": be.DNS_LABEL},
    "EmptyDirVolumeSource": {"sizeLimit": be.AMOUNT},
    "HostPathVolumeSource": {
        "path": be.NO_BACKSTEPS,
        "type": one_of("Directory", "DirectoryOrCreate", "File", "FileOrCreate", "Socket", "CharDevice", "BlockDevice"),
    },
    "NFSVolumeSource": {"path": be.ABSOLUTE_PATH},
    "ImageVolumeSource": {"pullPolicy": _PULL_POLICY},
    "KeyToPath": {"path": be.FILE_PATH, "mode": be.FILE_MODE},
    "DownwardAPIVolumeFile": {"path": be.FILE_PATH, "mode": be.FILE_MODE},
    "ServiceAccountTokenProjection": {"path": be.FILE_PATH, "expirationSeconds": between(600, 2**32)},
    **{
        f"{source}VolumeSource": {"defaultMode": be.FILE_MODE}
        for source in ("Secret", "ConfigMap", "DownwardAPI", "Projected")
    },
}


def _pod(spec: Field) -> Iterator[Fault]:
    yield from distinct([*spec["containers"], *spec["initContainers"]], "name")
    yield from distinct(spec["volumes"], "name")
    yield from distinct(spec["topologySpreadConstraints"], "topologyKey", lambda each: each["whenUnsatisfiable"].text)
    yield from forbids(spec, "ephemeralContainers", when="of a new pod")
    yield from be.SUBDOMAIN(spec["serviceAccount"]) if not spec["serviceAccountName"] else ()
    if spec["dnsPolicy"].text == "None":
        yield from needs(spec["dnsConfig"], "nameservers", when="when dnsPolicy is None")
    if spec["hostPID"]:
        yield from forbids(spec, "shareProcessNamespace", when="with hostPID") if spec["shareProcessNamespace"] else ()
    yield from _claims_exist(spec)
    for container in spec["initContainers"]:
        # The API server of 1.34 takes any value here.
        for fault in one_of("Always", "OnFailure", "Never")(container["restartPolicy"]):
            yield Doubt(fault.at, fault.message, fault.fix)
        if container["restartPolicy"].text != "Always":
            yield from forbids(container, "lifecycle", *_PROBES, when="of an init container that is no sidecar")
    ports = [port for container in spec["containers"] for port in container["ports"]]
    on_host = "containerPort" if spec["hostNetwork"] else "hostPort"
    taken = (port for port in ports if port[on_host])
    yield from distinct(taken, on_host, lambda port: (port["protocol"].text or "TCP", port["hostIP"].text))
    for port in ports if spec["hostNetwork"] else ():
        if port["hostPort"] and port["hostPort"].text != port["containerPort"].text:
            yield must(port["hostPort"], "equal `containerPort` on the host's network")


def _claims_exist(spec: Field) -> Iterator[Fault]:
    claims = {claim["name"].text for claim in spec["resourceClaims"]}
    for container in (*spec["containers"], *spec["initContainers"]):
        for name in (claim["name"] for claim in container["resources"]["claims"]):
            if name.text not in claims:
                yield must(name, "name one of the pod's `resourceClaims`")


def _container(container: Field) -> Iterator[Fault]:
    yield from distinct(container["ports"], "name")
    yield from distinct(container["volumeMounts"], "mountPath")
    for probe in ("livenessProbe", "startupProbe"):
        if (container[probe]["successThreshold"].integer or 1) != 1:
            yield must(container[probe]["successThreshold"], f"be 1 in a {probe}")
    yield from forbids(container["readinessProbe"], "terminationGracePeriodSeconds", when="of a readinessProbe")
    for mount in container["volumeMounts"]:
        if mount["mountPropagation"].text == "Bidirectional" and not container["securityContext"]["privileged"]:
            yield must(mount["mountPropagation"], "not be Bidirectional unless the container is privileged")


def _resources(resources: Field) -> Iterator[Fault]:
    for name, request in resources["requests"].entries().items():
        asked, limit = quantity(request), quantity(resources["limits"][name])
        if asked is not None and limit is not None and asked < limit and "/" in name and "kubernetes.io/" not in name:
            yield must(request, "equal its limit", f"Set the same {name} under `limits`.")
        elif asked is not None and limit is not None and asked > limit:
            yield must(request, "not be above its limit", "Raise the limit, or lower the request.")


def _variable(variable: Field) -> Iterator[Fault]:
    if (source := variable["valueFrom"]).is_set:
        yield from forbids(variable, "value", when="beside `valueFrom`")
        yield from one_key(source, "secretKeyRef", "configMapKeyRef", "fieldRef", "resourceFieldRef", "fileKeyRef")
        yield from _IN_VARIABLE(source["fieldRef"]["fieldPath"])


def _downward_file(file: Field) -> Iterator[Fault]:
    yield from one_key(file, "fieldRef", "resourceFieldRef")
    yield from _IN_FILE(file["fieldRef"]["fieldPath"])
    if file["resourceFieldRef"].is_set:
        yield from needs(file["resourceFieldRef"], "containerName")


def _security(context: Field) -> Iterator[Fault]:
    escalates = context["privileged"] or any(each.text == "CAP_SYS_ADMIN" for each in context["capabilities"]["add"])
    if escalates and context["allowPrivilegeEscalation"].value is False:
        yield must(
            context["allowPrivilegeEscalation"], "not be false with `privileged` or CAP_SYS_ADMIN", "Remove one."
        )


def _profile(profile: Field) -> Iterator[Fault]:
    if profile["type"].text != "Localhost":
        yield from forbids(profile, "localhostProfile", when="unless the type is Localhost")
    elif not profile["localhostProfile"].is_set:
        yield from needs(profile, "localhostProfile")


def _toleration(toleration: Field) -> Iterator[Fault]:
    operator = toleration["operator"].text
    if operator == "Exists":
        yield from forbids(toleration, "value", when="when the operator is Exists")
    elif operator in ("", "Equal"):
        yield from needs(toleration, "key", when="unless the operator is Exists")
        yield from be.LABEL_VALUE(toleration["value"])
    if toleration["effect"].text != "NoExecute":
        yield from forbids(toleration, "tolerationSeconds", when="unless the effect is NoExecute")


def requirement(expression: Field) -> Iterator[Fault]:
    operator = expression["operator"].text
    if operator in ("Exists", "DoesNotExist"):
        yield from forbids(expression, "values", when=f"when the operator is {operator}")
    elif operator in ("In", "NotIn"):
        yield from needs(expression, "values", when=f"when the operator is {operator}")
    elif operator in ("Gt", "Lt") and len(list(expression["values"])) != 1:
        yield must(expression["values"], f"have one item when the operator is {operator}")


def _node_selector(selector: Field) -> Iterator[Fault]:
    for term in selector["nodeSelectorTerms"]:
        for expression in term["matchExpressions"]:
            yield from be.LABEL_VALUE(expression["values"])
        for expression in term["matchFields"]:
            yield from one_of("metadata.name")(expression["key"])


def _spread(spread: Field) -> Iterator[Fault]:
    if spread["whenUnsatisfiable"].text == "ScheduleAnyway":
        yield from forbids(spread, "minDomains", when="with ScheduleAnyway")


def _projected(volume: Field) -> Iterator[Fault]:
    parts = [source[kind] for source in volume["sources"] for kind in ("secret", "configMap", "downwardAPI")]
    yield from distinct((item for part in parts for item in part["items"]), "path")


def _named(reference: Field) -> Iterator[Fault]:
    return needs(reference, "name")


def _named_source(reference: Field) -> Iterator[Fault]:
    yield from _named(reference)
    # The API server reads this name as a prefix, which may end in a hyphen.
    yield from be.SUBDOMAIN(reference["name"].holding(re.sub("(?<=.)-$", "a", reference["name"].text)))


POD_RELATIONS: dict[str, Constraint] = {
    "PodSpec": _pod,
    "Container": _container,
    "ResourceRequirements": _resources,
    "EnvVar": _variable,
    "EnvFromSource": lambda source: one_key(source, "secretRef", "configMapRef"),
    **dict.fromkeys(["SecretEnvSource", "ConfigMapEnvSource"], _named_source),
    **dict.fromkeys(["SecretKeySelector", "ConfigMapKeySelector", "PodDNSConfigOption"], _named),
    **dict.fromkeys(["ConfigMapVolumeSource", "SecretProjection", "ConfigMapProjection"], _named),
    "SecretVolumeSource": lambda source: needs(source, "secretName"),
    "EphemeralVolumeSource": lambda source: needs(source, "volumeClaimTemplate"),
    "ProjectedVolumeSource": _projected,
    "VolumeProjection": lambda source: one_key(source, *source.entries(), or_none=True),
    "DownwardAPIVolumeFile": _downward_file,
    "VolumeMount": lambda mount: one_key(mount, "subPath", "subPathExpr", or_none=True),
    "Probe": lambda probe: one_key(probe, *_ACTIONS, "grpc"),
    "LifecycleHandler": lambda handler: one_key(handler, *_ACTIONS, "sleep"),
    "PodResourceClaim": lambda claim: one_key(claim, "resourceClaimName", "resourceClaimTemplateName"),
    "ExecAction": lambda action: needs(action, "command"),
    "SecurityContext": _security,
    "PodSecurityContext": lambda context: distinct(context["sysctls"], "name"),
    **dict.fromkeys(["SeccompProfile", "AppArmorProfile"], _profile),
    "Toleration": _toleration,
    "NodeSelector": _node_selector,
    "NodeSelectorRequirement": requirement,
    "TopologySpreadConstraint": _spread,
}
