"""What no rule can decide gives a warning, beside a twin that needs nothing."""

import pytest

from tests.support.workloads import HERE, claim, container, controller, findings, kube, pod, pod_spec, stored, task

MANAGERS = ("example.org/other", "kubernetes.io/job-controller")
PROBE = {"readinessProbe": {"httpGet": {"port": "web"}}}
SNAPSHOT = {"apiGroup": "snapshot.storage.k8s.io", "kind": "VolumeSnapshot", "name": "monday"}


def with_volume(**source):
    return pod(volumes=[{"name": "v", **source}])


def with_sysctl(name):
    return pod(securityContext={"sysctls": [{"name": name, "value": "1"}]})


def confined(**profile):
    return pod(securityContext={"seccompProfile": profile})


def with_variable_from_file(**fields):
    variable = {"name": "A", "valueFrom": {"fileKeyRef": {"volumeName": "v", "path": "env", "key": "A", **fields}}}
    return pod(container(env=[variable]), volumes=[{"name": "v", "emptyDir": {}}])


def on_runtime(handler):
    return [pod(runtimeClassName="mine"), kube("RuntimeClass", "mine", "node.k8s.io/v1", handler=handler)]


def mounting_variable(name):
    mount = {"name": "v", "mountPath": "/v", "subPathExpr": f"runs/$({name})"}
    main = container(env=[{"name": "SEED", "value": "1"}], volumeMounts=[mount])
    return stored(task(main=main), volumes=[{"name": "v", "emptyDir": {}}])


def listening(*ports):
    containers = [container(f"c{index}", ports=[{"containerPort": port}]) for index, port in enumerate(ports)]
    return pod(containers=containers)


def with_attributes(name):
    return claim("mine", f"foxhunt-bssd-{HERE}", volumeAttributesClassName=name)


def trusting(**fields):
    return with_volume(projected={"sources": [{"clusterTrustBundle": {"name": "roots", "path": "ca", **fields}}]})


def filled_from(source):
    body = claim("mine", f"foxhunt-bssd-{HERE}")
    return body | {"spec": body["spec"] | {"dataSource": source}}


@pytest.mark.parametrize(
    ("subject", "doubtful", "fine"),
    [
        (
            "resourceClaims",
            [pod(resourceClaims=[{"name": "gpu", "resourceClaimName": "gpu"}])],
            [pod(resourceClaims=[])],
        ),
        (
            "csi",
            [with_volume(csi={"driver": "csi.example.org"})],
            [
                with_volume(csi={"driver": "csi.example.org"}),
                kube("CSIDriver", "csi.example.org", "storage.k8s.io/v1", spec={}),
            ],
        ),
        (
            "hostPath",
            [with_volume(hostPath={"path": "/data", "type": "Directory"})],
            [with_volume(hostPath={"path": "/data", "type": "DirectoryOrCreate"})],
        ),
        (
            "imagePullPolicy",
            [stored(task(main=container(imagePullPolicy="Never")))],
            [pod(container(imagePullPolicy="Always"))],
        ),
        ("sysctls", [with_sysctl("net.core.somaxconn")], [with_sysctl("net.ipv4.tcp_syncookies")]),
        (
            "nfs",
            [with_volume(nfs={"server": "files", "path": "/"})],
            [controller("Job", pod_spec(), labels={"nfs": "client"})],
        ),
        ("readinessGates", [pod(readinessGates=[{"conditionType": "example.org/up"}])], [pod(readinessGates=[])]),
        ("localhostProfile", [confined(type="Localhost", localhostProfile="a.json")], [confined(type="Unconfined")]),
        ("fileKeyRef", [with_variable_from_file()], [with_variable_from_file(optional=True)]),
        ("handler", on_runtime("runsc"), on_runtime("nvidia")),
        ("containers", [pod(container(args=["é" * 2**16]))], [pod(container(args=["e" * 2**16]))]),
        ("container", [mounting_variable("RUN")], [mounting_variable("SEED")]),
        ("os", [pod(os={"name": "windows"})], [pod(os={"name": "linux"})]),
        ("dataSource", [filled_from(SNAPSHOT)], [filled_from(None)]),
        ("csi", [with_volume(csi={"driver": "csi.scaleway.com"})], [with_volume(emptyDir={})]),
        ("paused", *([controller("Deployment", pod_spec(), paused=each)] for each in (True, False))),
        ("managedBy", *([controller("Job", pod_spec(), managedBy=each)] for each in MANAGERS)),
        ("containers", [listening(80, 80)], [listening(80, 81)]),
        ("volumeAttributesClassName", [with_attributes("fast")], [with_attributes(None)]),
        ("clusterTrustBundle", [trusting()], [trusting(optional=True)]),
        (
            "containers",
            [pod(container(**PROBE))],
            [pod(container(ports=[{"name": "web", "containerPort": 80}], **PROBE))],
        ),
    ],
)
def test_it_is_a_warning(subject, doubtful, fine):
    assert [(each.rule, each.subject) for each in findings(*doubtful)] == [("unproved-start", subject)]
    assert findings(*fine) == []


@pytest.mark.parametrize(("key", "rule"), [("retryStrategi", "near-miss"), ("colour", "unknown-field")])
def test_a_key_that_argo_lacks_is_a_warning_in_a_template_and_in_a_workflow(key, rule):
    for workflow in (stored(task(**{key: {}})), stored(task(), **{key: {}})):
        assert [(each.rule, each.severity) for each in findings(workflow)] == [(rule, "warning")]
