import json
import shlex
from fnmatch import fnmatch

import pytest

from foxctl.preview.recorder import plain
from tests.support.stacks import find, prod_platform

PROD = prod_platform()
POD = find(PROD, "Deployment", "minio")["spec"]["template"]["spec"]
[SERVER, _] = POD["containers"]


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
        ("Secret", "foxhunt/minio-setup"),
        ("Secret", "foxhunt/minio-credentials"),
        ("Secret", "foxhunt/minio-reader"),
        ("Secret", "foxhunt/minio-runners"),
        ("Deployment", "foxhunt/minio"),
        ("Job", "foxhunt/minio-init-buckets"),
        ("Release", "foxhunt/gitlab-runner-main"),
        ("Release", "foxhunt/gitlab-runner-rl"),
    }


def test_a_new_root_user_restarts_the_server():
    def pod(platform):
        return find(platform, "Deployment", "minio")["spec"]["template"]

    first, second = (pod(prod_platform({"minio.rootUser": name})) for name in ("first", "second"))
    assert pod(PROD) != first != second


def test_each_variable_of_the_jobs_reads_its_own_key():
    def keys_read(job_spec):
        [client] = job_spec["template"]["spec"]["containers"]
        references = {each["name"]: each["valueFrom"]["secretKeyRef"] for each in client["env"] if "valueFrom" in each}
        return {variable: f"{reference['name']}/{reference['key']}" for variable, reference in references.items()}

    backup = {"endpoint": "https://s3.example.org", "bucket": "copies", "secret": "offsite", "buckets": ["argo-logs"]}
    platform = prod_platform({"minio.backup": backup})
    root = {
        "MINIO_ROOT_USER": "minio-credentials/root-user",
        "MINIO_ROOT_PASSWORD": "minio-credentials/root-password",
    }
    assert keys_read(find(platform, "CronJob", "minio-backup")["spec"]["jobTemplate"]["spec"]) == root | {
        "BACKUP_ACCESS_KEY": "offsite/access-key",
        "BACKUP_SECRET_KEY": "offsite/secret-key",
    }
    assert keys_read(job(platform)["spec"]) == root | {
        "WORKFLOWS_KEY": "minio-credentials/secret-key",
        "RUNNERS_KEY": "minio-runners/secretkey",
        "ENGINEERS_KEY": "minio-reader/secret-key",
    }


READ = {"s3:GetBucketLocation", "s3:ListBucket"}, {"s3:GetObject"}
WRITE = (
    READ[0] | {"s3:ListBucketMultipartUploads"},
    READ[1] | {"s3:PutObject", "s3:DeleteObject", "s3:AbortMultipartUpload", "s3:ListMultipartUploadParts"},
)
GRANTS = {"none": (set(), set()), "read": READ, "write": WRITE}


def policies(platform):
    """By user, as the bucket Job hands them to MinIO."""
    [client] = job(platform)["spec"]["template"]["spec"]["containers"]
    calls = [shlex.split(line) for line in client["command"][-1].splitlines() if line.startswith("user foxhunt-")]
    return {name.removeprefix("foxhunt-"): json.loads(policy)["Statement"] for _, name, _, policy in calls}


def actions(statements, effect, resource):
    return {
        action
        for each in statements
        if each["Effect"] == effect and any(fnmatch(f"arn:aws:s3:::{resource}", arn) for arn in each["Resource"])
        for action in each["Action"]
    }


@pytest.mark.parametrize(
    "access",
    [
        {"workflows": "read", "runners": "write", "engineers": "none"},
        {"workflows": "write", "runners": "none", "engineers": "read"},
        {"workflows": "none", "runners": "read", "engineers": "none"},
    ],
    ids=lambda access: "-".join(access.values()),
)
def test_each_user_gets_exactly_the_access_that_a_bucket_gives_it(access):
    by_user = policies(prod_platform({"minio.buckets.reports": access}))
    assert by_user.keys() == access.keys()
    for user, statements in by_user.items():
        granted = actions(statements, "Allow", "reports"), actions(statements, "Allow", "reports/file")
        assert granted == GRANTS[access[user]], user
        assert actions(statements, "Deny", "reports/file") == {"s3:DeleteObjectVersion"}
        assert not actions(statements, "Allow", "reports-unlisted/file")
