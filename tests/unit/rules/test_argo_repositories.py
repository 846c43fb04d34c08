"""Where Argo keeps a workflow's artifacts, and the Secrets that it needs for that."""

import pytest

from tests.support.workloads import (
    as_yaml,
    findings,
    kube,
    rules_broken,
    task,
    workflow,
)

INVALID = ["invalid-field"]


def repositories(secret="minio-credentials", name="artifact-repositories", default=None, text=None):
    store = {"s3": {"bucket": "b", "endpoint": "s3.example.org", "accessKeySecret": {"name": secret, "key": "k"}}}
    body = kube("ConfigMap", name, data={"models": text or as_yaml(store)})
    if default:
        body["metadata"]["annotations"] = {"workflows.argoproj.io/default-artifact-repository": default}
    return body


SAVING = task(outputs={"artifacts": [{"name": "a", "path": "/a"}]})


@pytest.mark.parametrize(
    ("config_map", "reference", "expected"),
    [
        (repositories(), {"key": "models"}, []),
        (repositories(default="models"), {}, []),
        (repositories(), {}, [("invalid-field", "Workflow/it")]),
        (repositories(text="s3: ["), {"key": "models"}, [("invalid-field", "ConfigMap/artifact-repositories")]),
        (repositories(), {"key": "modls"}, [("missing-key", "ConfigMap/artifact-repositories")]),
        (repositories(name="b"), {"key": "models"}, [("undeclared-reference", "ConfigMap/artifact-repositories")]),
        (repositories("gone"), {"key": "models"}, [("undeclared-reference", "Secret/gone")]),
        (repositories("gone", default="models"), None, [("undeclared-reference", "Secret/gone")]),
        (repositories("gone"), None, []),
    ],
)
def test_it_and_its_secrets_must_exist(config_map, reference, expected):
    found = findings(config_map, workflow(SAVING, artifactRepositoryRef=reference))
    assert [(finding.rule, finding.object) for finding in found] == expected


def test_a_controller_with_no_repository_cannot_keep_an_artifact():
    argo = {"pool": "small", "values": {"workflow": {"serviceAccount": {"create": True}}}}
    run = workflow(SAVING, serviceAccountName="argo-workflow")
    assert rules_broken(run, argo=argo) == INVALID
    assert findings(run, repositories(default="models"), argo=argo) == []
    assert findings(run, argo=argo, external={"configMaps": ["artifact-repositories"]}) == []


def test_a_pod_that_keeps_nothing_there_mounts_no_secret():
    assert findings(repositories("gone", default="models"), workflow(task())) == []
