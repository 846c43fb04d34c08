"""References, images, scripts, passwords, spelling and waivers."""

import copy
import random

import pytest
from lightkube.models import apps_v1, batch_v1, core_v1

from foxcore.documents.origin import Location
from foxcore.errors import InputError
from foxcore.rules.accept import shapes
from foxcore.rules.escaped import escaped_workloads
from tests.support.workloads import (
    HERE,
    claim,
    container,
    controller,
    findings,
    kube,
    mpi_job,
    mutex,
    node_rule,
    on,
    parameters,
    pod,
    pod_spec,
    requesting,
    rules_broken,
    runner,
    small_platform,
    step,
    steps,
    stored,
    task,
    workflow,
)

MOUNT = {"name": "v", "mountPath": "/v"}
KEY = {"name": "gone", "key": "k"}


@pytest.mark.parametrize(
    ("workload", "missing"),
    [
        (pod(serviceAccountName="gone"), "ServiceAccount"),
        (pod(imagePullSecrets=[{"name": "gone"}]), "Secret"),
        (pod(container(envFrom=[{"configMapRef": {"name": "gone"}}])), "ConfigMap"),
        (pod(initContainers=[container("first", env=[{"name": "A", "valueFrom": {"secretKeyRef": KEY}}])]), "Secret"),
        (pod(volumes=[{"name": "v", "secret": {"secretName": "gone"}}]), "Secret"),
        (pod(volumes=[{"name": "v", "projected": {"sources": [{"configMap": {"name": "gone"}}]}}]), "ConfigMap"),
        (claim("mine", "gone"), "StorageClass"),
        (workflow(task(), serviceAccountName="gone"), "ServiceAccount"),
        (
            workflow(task(outputs={"artifacts": [{"name": "a", "path": "/a", "s3": {"accessKeySecret": KEY}}]})),
            "Secret",
        ),
        (workflow(task(), synchronization={"semaphores": [{"configMapKeyRef": KEY}]}), "ConfigMap"),
    ],
)
def test_what_a_pod_names_must_be_declared_or_external(workload, missing):
    [finding] = findings(workload)
    assert (finding.rule, finding.object) == ("undeclared-reference", f"{missing}/gone")
    setting = finding.fix.partition("`external.")[2].partition("`")[0]
    entry = {"name": "gone", "zone": HERE} if missing == "StorageClass" else "gone"
    assert findings(workload, external={setting: [entry]}) == []


def test_an_optional_reference_may_be_missing():
    assert findings(pod(container(env=[{"name": "A", "valueFrom": {"secretKeyRef": KEY | {"optional": True}}}]))) == []


@pytest.mark.parametrize(
    "maker",
    [
        kube("SealedSecret", "gone", "bitnami.com/v1alpha1"),
        kube("ExternalSecret", "other", "external-secrets.io/v1", spec={"target": {"name": "gone"}}),
        kube("Certificate", "other", "cert-manager.io/v1", spec={"secretName": "gone"}),
    ],
)
def test_a_secret_that_an_operator_makes_from_a_declared_object_exists(maker):
    user = pod(container(env=[{"name": "A", "valueFrom": {"secretKeyRef": KEY}}]))
    assert findings(user, maker, external={"apiGroups": [maker["apiVersion"].partition("/")[0]]}) == []


def test_an_object_in_another_namespace_does_not_count():
    user = pod(serviceAccountName="robot")
    user["metadata"]["namespace"] = "other"
    assert rules_broken(user, kube("ServiceAccount", "robot"), kube("Namespace", "other")) == ["undeclared-reference"]
    assert findings(user, external={"serviceAccounts": ["other/robot"]}) == []


def test_one_missing_secret_is_one_finding_however_many_use_it():
    variables = [{"name": key, "valueFrom": {"secretKeyRef": {"name": "gone", "key": key}}} for key in "AB"]
    [finding] = findings(*(pod(container(env=copy.deepcopy(variables)), name=name) for name in "ab"))
    assert "also named on lines" in finding.message


def test_a_mounted_key_must_be_in_the_declared_object():
    user = pod(volumes=[{"name": "v", "configMap": {"name": "files", "items": [{"key": "run.sh", "path": "p"}]}}])
    [finding] = findings(user, kube("ConfigMap", "files", data={"run.bash": ""}))
    assert (finding.rule, finding.fix) == ("missing-key", "Did you mean 'run.bash'?")


def test_a_secret_with_no_keys_is_one_finding():
    variables = [{"name": key, "valueFrom": {"secretKeyRef": {"name": "empty", "key": key}}} for key in "AB"]
    [finding] = findings(pod(container(env=variables)), kube("Secret", "empty"))
    assert "has no keys at all" in finding.message and finding.fix.startswith("Add its keys")


def test_an_external_claim_needs_a_zone():
    assert rules_broken(pod(claim="theirs"), external={"claims": ["theirs"]}) == ["zoneless-claim"]
    assert findings(pod(claim="theirs"), external={"claims": [{"name": "theirs", "accessMode": "ReadWriteMany"}]}) == []


@pytest.mark.parametrize(
    "image", ["minio/minio", "docker.io/minio/mc:latest", "quay.io/minio/minio@sha256:" + "1" * 64]
)
def test_a_withdrawn_image_is_one_finding_in_any_spelling(image):
    assert rules_broken(pod(container(image=image))) == ["withdrawn-image"]


@pytest.mark.parametrize(
    ("fields", "pasted"),
    [
        ({"command": ["/bin/sh", "-c", "echo {{inputs.parameters.a}}"]}, True),
        ({"command": ["env", "bash", "-ec"], "args": ["echo {{=inputs.parameters['a']}}"]}, True),
        ({"command": ["bash"], "source": "echo {{ inputs.parameters.a }} {{inputs.parameters.a}}"}, True),
        ({"command": ["sh", "-c", 'echo "$1"', "sh", "{{inputs.parameters.a}}"]}, False),
        ({"command": ["echo"], "args": ["{{inputs.parameters.a}}"]}, False),
        ({"command": ["sh", "-c", "echo {{workflow.name}}"]}, False),
    ],
)
def test_only_a_shell_s_code_counts_as_pasting(fields, pasted):
    template = {
        "name": "work",
        "inputs": parameters({"a": "x"}),
        "script" if "source" in fields else "container": container(**fields),
    }
    assert rules_broken(workflow(template)) == ["pasted-parameter"] * pasted


@pytest.mark.parametrize(
    ("name", "value", "exposed"),
    [
        ("DB_PASSWORD", "hunter2", True),
        ("AWS_SECRET_ACCESS_KEY", "hunter2", True),
        ("DATABASE_URL", "postgres://me:hunter2@db.example.org/x", True),
        ("DATABASE_URL", "postgres://me:$(PASSWORD)@db.example.org/x", False),
        ("DB_PASSWORD_FILE", "hunter2", False),
        ("USE_TOKEN", "true", False),
        ("PAD_TOKEN", "<pad>", False),
        ("MAX_TOKENS", "4096", False),
    ],
)
def test_a_password_is_reported_and_never_repeated(name, value, exposed):
    found = findings(pod(container(env=[{"name": name, "value": value}])))
    assert [each.rule for each in found] == ["plaintext-secret"] * exposed
    assert "hunter2" not in str([each.to_json() for each in found])


@pytest.mark.parametrize(
    ("workload", "rule", "says"),
    [
        (workflow(task(node_selector={})), "near-miss", "Did you mean 'nodeSelector'?"),
        (pod(container(resource={"limits": {}})), "near-miss", "Did you mean 'resources'?"),
        (pod(container(resources={"limit": {}})), "near-miss", "Did you mean 'limits'?"),
        (workflow(task(podSpecPatch="toleration: []")), "near-miss", "Did you mean 'tolerations'?"),
        (controller("Deployment", pod_spec(), **on("small")), "near-miss", "Check its indentation"),
        (workflow(task(resources={"limits": {}})), "near-miss", "it belongs in a container"),
        (kube("Deploymnt", api_version="apps/v1"), "near-miss", "Did you mean 'Deployment'?"),
        (pod(tolerations={"key": "team"}), "invalid-field", "`tolerations` must be a list"),
        (pod(tolerations=[{"key": "gitlab", "value": True}]), "invalid-field", "Put it in quotes"),
        (pod(tolerations=[{"key": "a", "operator": "exists"}]), "invalid-field", "one of Equal, Exists"),
        (pod(tolerations={"key": "team"}, **on("tainted")), "invalid-field", "must be a list"),
        (pod(tolerations=[{"key": "team", "effect": "Noschedule"}], **on("tainted")), "invalid-field", "NoSchedule"),
        (pod(tolerations=[{"key": "a", "operator": "Exists", "value": "b"}]), "invalid-field", "must be left out"),
        (pod(container(env=[{"name": "PORT", "value": 80}])), "invalid-field", "Put it in quotes"),
        (kube("PersistentVolumeClaim", spec=1), "invalid-field", "`spec` must be a map"),
        (pod({"name": "main"}), "invalid-field", "has no image"),
        (pod(container(volumeMounts=[MOUNT]), volumes={"name": "v"}), "invalid-field", "must be a list"),
        (pod(**on("{{ pool }}")), "invalid-field", "only Argo would fill in"),
        (controller("Deployment", pod_spec(), replicas="2"), "invalid-field", "a whole number"),
        (pod(requesting(memory="2GB")), "invalid-field", "Did you mean '2Gi'?"),
        (pod(requesting(**{"nvidia.com/gpu": 1}), **on("gpu")), "invalid-field", "needs an equal limit"),
        (pod(container(volumeMounts=[MOUNT])), "invalid-field", "No volume is named 'v'"),
        (workflow(task(), podPriority=1), "removed-field", "podPriorityClassName"),
        (workflow(task(synchronization={"semaphore": {}})), "removed-field", "`semaphores`"),
        (
            workflow(kind="CronWorkflow") | {"spec": {"schedule": "@daily", "workflowSpec": workflow(task())["spec"]}},
            "removed-field",
            "never runs",
        ),
    ],
)
def test_a_slip_in_a_key_is_explained(workload, rule, says):
    [finding] = findings(workload)
    assert finding.rule == rule and says in str(finding)


@pytest.mark.parametrize(
    ("model", "build"),
    [
        (core_v1.PodSpec, lambda fields: kube("Pod", spec=fields)),
        (core_v1.Container, lambda fields: pod(fields)),
        (core_v1.Volume, lambda fields: pod(volumes=[fields])),
        (core_v1.PersistentVolumeClaimSpec, lambda fields: kube("PersistentVolumeClaim", spec=fields)),
        (core_v1.PersistentVolumeSpec, lambda fields: kube("PersistentVolume", spec=fields)),
        (apps_v1.DeploymentSpec, lambda fields: kube("Deployment", spec=fields)),
        (apps_v1.StatefulSetSpec, lambda fields: kube("StatefulSet", spec=fields)),
        (batch_v1.JobSpec, lambda fields: kube("Job", spec=fields)),
        (batch_v1.CronJobSpec, lambda fields: kube("CronJob", spec=fields)),
    ],
)
def test_no_valid_kubernetes_key_is_a_near_miss(model, build):
    assert "near-miss" not in rules_broken(build(dict.fromkeys(model.__annotations__)))


def test_no_value_of_the_wrong_shape_crashes_the_rules():
    chance = random.Random(4)
    work = task(
        main=container(gpus=1), claim="data", podSpecPatch="{}", inputs=parameters({"a": ["x", "y"]}), **on("gpu")
    )
    main = steps(step(arguments={"a": "{{item}}"}, withSequence={"count": "2"}, when="{{item}} == 1"), parallelism=2)
    samples = [
        stored(main, work | mutex("m"), arguments={"p": "v"}, parallelism=2),
        controller("StatefulSet", pod_spec(requesting(cpu=1), claim="data", **on("gpu")), replicas=2),
        mpi_job(2, pod_spec(**node_rule("podAntiAffinity", app="it"))),
        runner(**on("small"), replicas=1),
        claim("mine", "scw-bssd"),
    ]
    assert {sample.get("kind") for sample in samples} - {None} <= shapes.KINDS.keys()
    for _ in range(250):
        sample = holder = copy.deepcopy(chance.choice(samples))
        while True:
            key = chance.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not (holder[key] and isinstance(holder[key], dict | list)) or chance.random() < 0.2:
                if holder is not sample or isinstance(holder[key], dict):
                    break
            else:
                holder = holder[key]
        holder[key] = chance.choice([None, 0, -1, True, "", "x", "{{x}}", [], [None], [[1]], {}, {"a": None}, 10**18])
        try:
            assert all(finding.location.line >= 1 for finding in findings(sample))
        except InputError as error:
            assert str(error).startswith("team.yaml:")  # noqa: PT017


class TestWaivers:
    UNPINNED = tuple(pod(container(image=image), name=image) for image in ("one", "two"))

    def waived(self, **waiver):
        found = findings(*self.UNPINNED, waivers=[{"rule": "unpinned-image", "reason": "Nightly.", **waiver}])
        return [each.subject if each.rule == "unpinned-image" else each.fix for each in found]

    def test_a_findings_own_waiver_accepts_no_other_of_its_object(self):
        both = pod(container("a", image="one"), container("b", image="two"))
        first, second = findings(both)
        assert findings(both, waivers=[first.waiver("Nightly.")]) == [second]

    def test_an_unused_waiver_is_found_behind_one_that_is_used(self):
        waivers = [{"rule": "unpinned-image", "object": name, "reason": "Nightly."} for name in ("Pod/*", "Job/gone")]
        assert [(each.rule, each.subject) for each in findings(*self.UNPINNED, waivers=waivers)] == [
            ("unused-waiver", "1")
        ]

    def test_a_waiver_is_as_narrow_as_it_is_written(self):
        assert self.waived(object="Pod/one") == ["two"]
        assert self.waived(object="Pod/*", subject="two") == ["one"]
        assert self.waived(object="*") == []

    def test_a_misspelt_rule_is_reported(self):
        assert "Did you mean 'unpinned-image'?" in self.waived(object="*", rule="unpined-image")

    @pytest.mark.parametrize("reason", [{}, {"reason": " "}])
    def test_a_waiver_needs_a_reason(self, reason):
        with pytest.raises(InputError, match="reason"):
            findings(waivers=[{"rule": "idle-gpu", "object": "*", **reason}])


def test_a_workload_that_the_program_adds_itself_is_reported():
    known = controller("Deployment", pod_spec(), name="known")
    registered = [known, controller("Deployment", pod_spec(), name="extra"), kube("ConfigMap", "harmless")]
    at = Location("__main__.py", 30)
    [finding] = escaped_workloads(small_platform(known), [(each["metadata"]["name"], each, at) for each in registered])
    assert (finding.rule, finding.object, finding.location) == ("unchecked-workload", "Deployment/extra", at)


@pytest.mark.parametrize(
    ("listed", "rules"), [([], ["unproved-connection"]), (["db"], []), (["other/db"], ["unproved-connection"])]
)
def test_a_service_that_others_create_can_be_listed(listed, rules):
    client = pod(container(env=[{"name": "URL", "value": "postgres://db:5432/x"}]))
    assert rules_broken(client, external={"services": listed}) == rules
