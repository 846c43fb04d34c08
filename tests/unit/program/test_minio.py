import pytest

from foxctl.preview.recorder import plain
from tests.support.stacks import find, prod_platform

PROD = prod_platform()
POD = find(PROD, "Deployment", "minio")["spec"]["template"]["spec"]
[SERVER] = POD["containers"]


def job(platform):
    return find(platform, "Job", "minio-init-buckets")


def test_clients_find_it_where_they_always_did_and_cannot_reach_the_console():
    assert PROD.site.store.endpoint == "minio.foxhunt.svc.cluster.local:9000"
    assert [port["port"] for port in find(PROD, "Service", "minio")["spec"]["ports"]] == [9000]
    assert SERVER["args"][-2:] == ["--console-address", "127.0.0.1:9001"]
    assert POD["volumes"][-1]["persistentVolumeClaim"] == {"claimName": "minio-data-new"}


def test_the_secret_keeps_its_four_keys_and_the_access_key_is_not_roots():
    data = find(PROD, "Secret", "minio-credentials")["stringData"]
    assert data.keys() == {"root-user", "root-password", "access-key", "secret-key"}
    assert data["root-user"] == "foxhunt-minio" != data["access-key"]
    assert data["secret-key"] != data["root-password"]


def test_the_server_is_pinned_unprivileged_and_ready_only_with_its_storage():
    assert "@sha256:" in SERVER["image"] and "command" not in SERVER
    assert POD["securityContext"]["runAsNonRoot"] and not SERVER["securityContext"]["allowPrivilegeEscalation"]
    assert SERVER["readinessProbe"]["httpGet"]["path"] == "/minio/health/cluster"
    assert POD["initContainers"][0]["command"][-2:] == ["/data", str(POD["securityContext"]["runAsUser"])]


def test_the_network_policy_admits_the_bucket_job_and_listed_clients():
    platform = prod_platform({"minio.clients": [{"app": "inference"}]})
    [rule] = find(platform, "NetworkPolicy", "minio")["spec"]["ingress"]
    admitted = [peer["podSelector"].get("matchLabels") for peer in rule["from"]]
    job_labels = job(platform)["spec"]["template"]["metadata"]["labels"]
    assert {"app": "inference"} in admitted
    assert any(labels and labels.items() <= job_labels.items() for labels in admitted)
    assert rule["ports"] == [{"protocol": "TCP", "port": 9000}]


def test_a_failed_job_is_replaced_and_a_finished_one_stays(prod):
    inputs = prod.all("Job")["minio-init-buckets"].inputs
    assert inputs["metadata"]["annotations"]["pulumi.com/replaceUnready"] == "true"
    assert "ttlSecondsAfterFinished" not in inputs["spec"]
    assert inputs["spec"]["activeDeadlineSeconds"] < 600


@pytest.mark.parametrize(
    ("change", "reruns"),
    [
        ({"minio.buckets.new-bucket": {}}, True),
        ({"minio.buckets.argo-logs.expireAfterDays": 1}, True),
        ({"minio.memory": "6Gi", "pools.platform.max": 3, "volumes.minio-data-new.size": "200Gi"}, False),
    ],
)
def test_the_job_reruns_only_when_its_content_changes(change, reruns):
    changed = job(prod_platform(change))
    assert (changed != job(PROD)) == (changed["metadata"]["name"] != job(PROD)["metadata"]["name"]) == reruns


def test_a_new_password_reruns_the_job_and_restarts_whatever_holds_a_key(declare):
    def revealed(password):
        declared = declare(secrets={"minioRootPassword": password})
        return {
            (each.type.rpartition(":")[2], each.name): plain(each.request.object, reveal=True)
            for each in declared.resources
        }

    before, after = revealed("first-password"), revealed("second-password")
    assert {key for key in before if before[key] != after[key]} == {
        ("Secret", "foxhunt/minio-credentials"),
        ("Secret", "foxhunt/minio-reader"),
        ("Secret", "foxhunt/minio-runners"),
        ("Deployment", "foxhunt/minio"),
        ("Job", "foxhunt/minio-init-buckets"),
        ("Release", "foxhunt/gitlab-runner-main"),
        ("Release", "foxhunt/gitlab-runner-rl"),
    }
