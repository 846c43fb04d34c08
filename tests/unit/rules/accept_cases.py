"""For test_each_rule.py, the cases of the API server's rules."""

from tests.support.workloads import container, kube, pod

CASES = {
    "already-exists": (
        kube("ConfigMap", "theirs"),
        kube("ConfigMap", "ours"),
        {"external": {"configMaps": ["theirs"]}},
    ),
    "unknown-field": (pod(container(colour="red")), pod(container(tty=True)), {}),
    "unknown-api": (*(kube("ConfigMap", api_version=version) for version in ("v2", "v1")), {}),
    "sourceless-volume": (*(pod(volumes=[{"name": "v", **source}]) for source in ({}, {"emptyDir": {}})), {}),
    "helm-expression": (
        *(kube("Alert", api_version="example.org/v1", spec={"text": text}) for text in ("{{ .Values.B }}", "{{ .B }}")),
        {"external": {"apiGroups": ["example.org"]}},
    ),
}
