"""What the API server would refuse. tests/e2e/test_api_server_agreement.py asks the real one about built-in kinds."""

import json

import pytest

from components.loader import read_manifests
from foxcore.errors import InputError
from foxcore.objects.cron import cron_job_refusal
from tests.support.workloads import (
    as_yaml,
    container,
    controller,
    findings,
    kube,
    pod,
    pod_spec,
    rules_broken,
    small_platform,
    task,
    workflow,
)
from tests.unit.rules.refusals import ACCEPTED, REFUSED
from tools.api_server import errors_in
from tools.api_server_cases import samples

ACCEPT_RULES = {"invalid-field", "near-miss", "unknown-field", "unknown-api", "sourceless-volume"}


def said(*documents, **settings):
    return [(each.rule, each.severity, each.subject) for each in findings(*documents, **settings)]


def errors(*documents):
    return [(each.rule, each.subject) for each in findings(*documents) if each.is_error and each.rule in ACCEPT_RULES]


def creating(manifest):
    return workflow({"name": "make", "resource": {"action": "create", "manifest": manifest}})


@pytest.mark.parametrize("version", ["1.33", "1.37"])
def test_the_oracle_s_samples_are_valid(version):
    assert [error for sample in (*samples(), *ACCEPTED) for error in errors_in(sample, version)] == []


@pytest.mark.parametrize(
    ("body", "subject"),
    [
        (pod(name="train_it"), "name"),
        (controller("Job", pod_spec(), labels={"branch": "feature/loss"}), "branch"),
        (controller("Job", pod_spec(restartPolicy=None)), "restartPolicy"),
        (controller("Deployment", pod_spec(), selector={"matchLabels": {"app": "other"}}), "app"),
        (pod(container(args=["--epochs", 3])), "args"),
        (pod(container(), container()), "name"),
        (pod(volumes=[{"name": "v", "emptyDir": {"sizeLimit": "1GB"}}]), "sizeLimit"),
        (kube("ConfigMap", binaryData={"a": "YQ"}), "a"),
        (controller("Job", pod_spec(), labels={"the branch": "main"}), "the branch"),
        (controller("Job", pod_spec(), backoffLimit=2**31), "backoffLimit"),
        (pod(container(resources={"limits": {"nvidia.com/gpu": "500m"}})), "nvidia.com/gpu"),
        (workflow(task(main=container(imagePullPolicy="always"))), "imagePullPolicy"),
        (workflow(task(sidecars=[container("Side")])), "name"),
        (creating(as_yaml(kube("ConfigMap", data={"port": 80}))), "port"),
    ],
)
def test_a_refused_value_is_one_error(body, subject):
    assert errors(body) == [("invalid-field", subject)]


@pytest.mark.parametrize(("word", "body"), REFUSED)
def test_fields_that_contradict_each_other_are_one_error(word, body):
    [error] = errors_in(body, "1.37")
    assert word in error


@pytest.mark.parametrize(
    ("body", "words"),
    [
        (kube("ConfigMap", data={"a": "x" * 2**20, "b": "x"}), "1 MiB"),
        (kube("ConfigMap", data={"a": "x" * 2**20}, binaryData={"b": "eA=="}), "1 MiB"),
        (kube("ConfigMap") | {"metadata": {"name": "it", "annotations": {"a": "x" * 2**18}}}, "256 KiB"),
    ],
    ids=["data", "binary data", "annotations"],
)
def test_an_object_that_is_too_large_is_one_error(body, words):
    [error] = errors_in(body, "1.37")
    assert words in error


def test_an_init_container_s_unknown_restart_policy_is_only_a_warning():
    [finding] = findings(pod(initContainers=[container("first", restartPolicy="Sometimes")]))
    assert (finding.severity, finding.subject) == ("warning", "restartPolicy") and "may be refused" in finding.message


def test_what_argo_fills_in_is_not_judged_before_it_does():
    job = controller("Job", pod_spec(), name="{{workflow.uid}}", labels={"run": "{{workflow.uid}}"})
    assert errors(creating(as_yaml(job))) == []
    sized = kube("PersistentVolumeClaim", spec={"accessModes": ["ReadWriteOnce"], "resources": "{{workflow.uid}}"})
    assert errors(creating(as_yaml(sized))) == []
    assert errors(job | {"metadata": {"name": "it"}}) == [("invalid-field", "workflow.uid")]


@pytest.mark.parametrize("holder", [pod, lambda **fields: workflow(task(**fields))])
@pytest.mark.parametrize(
    ("volume", "is_lost"),
    [
        ({"persistentVolumeClaim": None, "claimName": "data"}, True),
        ({"pvc": {"claimName": "data"}}, True),
        ({}, True),
        ({"emptyDir": None}, False),
    ],
)
def test_a_volume_with_no_source_is_an_error(holder, volume, is_lost):
    assert (("sourceless-volume", "v") in errors(holder(volumes=[{"name": "v", **volume}]))) == is_lost


def test_the_stack_s_version_decides_which_keys_exist():
    newer = pod(hostnameOverride="it")
    assert errors_in(newer, "1.34") == []
    [error] = errors_in(newer, "1.33")
    assert "`hostnameOverride` is not a key of PodSpec in Kubernetes 1.33" in error


def test_a_service_s_name_may_start_with_a_digit_from_1_36():
    body = kube("Service", "3d", spec={"ports": [{"port": 80}]})
    assert (len(errors_in(body, "1.35")), errors_in(body, "1.36")) == (1, [])


def test_past_the_published_versions_an_unknown_key_is_only_a_warning():
    found = said(pod(novelty=True), cluster={"version": "1.63"})
    assert sorted(found) == [("unknown-field", "warning", "novelty"), ("unknown-version", "warning", "1.63")]


@pytest.mark.parametrize(
    ("api_version", "kind", "severity", "fix"),
    [
        ("extensions/v1beta1", "Ingress", "error", "networking.k8s.io/v1"),
        ("autoscaling/v2beta2", "HorizontalPodAutoscaler", "error", "autoscaling/v2"),
        ("policy/v1beta1", "PodSecurityPolicy", "error", "remove the object"),
        ("argoproj.io/v1", "WorkflowTemplate", "error", "argoproj.io/v1alpha1"),
        ("rbac.authorisation.k8s.io/v1", "Role", "warning", "rbac.authorization.k8s.io/v1"),
    ],
)
def test_an_api_that_is_not_served_is_named_with_its_successor(api_version, kind, severity, fix):
    [finding] = [each for each in findings(kube(kind, api_version=api_version)) if each.rule == "unknown-api"]
    assert finding.severity == severity and fix in finding.fix


@pytest.mark.parametrize("schedule", ["@daily", "@every 1h30m", "0 3 ? JAN-mar Mon", "*/5 0-23/2 30 2 *"])
def test_a_cron_job_takes_what_go_takes(schedule):
    assert cron_job_refusal(schedule) is None


@pytest.mark.parametrize("schedule", ["0 0 3 * * *", "0 3 * * 7", "0 5-1 * * *", "*/0 * * * *", "TZ=UTC @daily", "@x"])
def test_a_cron_job_refuses_what_go_refuses(schedule):
    assert cron_job_refusal(schedule)


class TestCustomResources:
    TEXT = {"type": "string"}
    SPEC = {
        "type": "object",
        "required": ["size", "mode"],
        "properties": {
            "size": {"type": "integer", "minimum": 1},
            "mode": {"type": "string", "enum": ["fast", "safe"], "default": "safe"},
            "code": {"type": "string", "pattern": "^[a-z]+$"},
            "port": {"x-kubernetes-int-or-string": True},
            "tags": {"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"},
            "routes": {
                "type": "array",
                "items": {"type": "object", "required": ["host"], "properties": {"host": TEXT, "path": TEXT}},
                "x-kubernetes-list-type": "map",
                "x-kubernetes-list-map-keys": ["host"],
            },
            "peers": {"type": "array", "items": {"type": "string"}, "minItems": 1, "maxItems": 2},
            "share": {"type": "number", "maximum": 1, "exclusiveMaximum": True},
            "until": {"type": "string", "format": "date-time"},
            "extra": {"type": "object", "x-kubernetes-preserve-unknown-fields": True},
        },
    }

    def judged(self, spec, version="v1"):
        schema = {"openAPIV3Schema": {"type": "object", "properties": {"spec": self.SPEC}}}
        defined = {"group": "example.org", "scope": "Namespaced", "names": {"kind": "Cache", "plural": "caches"}}
        defined["versions"] = [{"name": "v1", "served": True, "storage": True, "schema": schema}]
        definition = kube("CustomResourceDefinition", "caches.example.org", "apiextensions.k8s.io/v1", spec=defined)
        return errors(definition, kube("Cache", api_version=f"example.org/{version}", spec=spec))

    @pytest.mark.parametrize(
        ("change", "expected"),
        [
            ({"port": "http", "extra": {"any": [1]}, "code": "ok"}, []),
            ({"size": None}, [("invalid-field", "size")]),
            ({"size": 0}, [("invalid-field", "size")]),
            ({"mode": "slow"}, [("invalid-field", "mode")]),
            ({"code": "A1"}, [("invalid-field", "code")]),
            ({"port": True}, [("invalid-field", "port")]),
            ({"tags": ["a", "a"]}, [("invalid-field", "tags")]),
            ({"peers": ["a", "b"], "share": 0.5, "until": "2030-01-31T12:00:00Z"}, []),
            ({"routes": [{"host": "a", "path": "/"}, {"host": "b", "path": "/"}]}, []),
            ({"routes": [{"host": "a", "path": "/"}, {"host": "a", "path": "/x"}]}, [("invalid-field", "routes")]),
            ({"peers": []}, [("invalid-field", "peers")]),
            ({"peers": ["a", "b", "c"]}, [("invalid-field", "peers")]),
            ({"share": 1}, [("invalid-field", "share")]),
            ({"until": "tomorrow"}, [("invalid-field", "until")]),
            ({"colour": "red"}, [("unknown-field", "colour")]),
        ],
    )
    def test_one_is_checked_against_the_stack_s_definition(self, change, expected):
        assert self.judged({"size": 1} | change) == expected

    def test_its_version_must_be_served(self):
        assert self.judged({"size": 1}, "v2") == [("unknown-api", "example.org/v2")]

    @pytest.mark.parametrize(
        ("spec", "is_unchecked"),
        [
            ({"nodeSelector": {"a": "b"}}, True),
            ({"tolerations": [{"operator": "Exists"}]}, True),
            ({"storage": {"volumeClaimTemplate": {"spec": {}}}}, True),
            ({"retention": "30d", "nodeSelector": {}}, False),
        ],
    )
    def test_with_no_definition_signs_of_pods_say_what_is_unchecked(self, spec, is_unchecked):
        body = kube("Prometheus", api_version="monitoring.coreos.com/v1", spec=spec)
        assert rules_broken(body) == ["unchecked-workload" if is_unchecked else "unchecked-kind"]

    def test_kinds_of_one_name_in_two_groups_are_two_objects(self):
        platform = small_platform(*(kube("Cluster", api_version=f"{group}.org/v1") for group in "ab"))
        assert [each.logical_name for each in platform.manifests if each.kind == "Cluster"] == ["foxhunt/it"] * 2

    def test_another_group_s_secret_is_no_secret(self):
        user = pod(container(envFrom=[{"secretRef": {"name": "it"}}]))
        other = kube("Secret", api_version="example.org/v1")
        assert rules_broken(user, other, external={"apiGroups": ["example.org"]}) == ["undeclared-reference"]


class TestReading:
    SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: it}\n"

    @pytest.mark.parametrize("value", ["hunter2!", "{{hunter2}}", ["hunter2"], {"a": "hunter2"}])
    def test_no_finding_quotes_a_secret_s_value(self, value):
        found = findings(kube("Secret", data={"host": value}))
        assert found and "hunter2" not in json.dumps([each.to_json() for each in found])

    @pytest.mark.parametrize("value", ["!hunter2", "*hunter2"])
    def test_no_refusal_quotes_a_secret_s_value(self, value):
        with pytest.raises(InputError) as error:
            findings(f"{self.SECRET}stringData:\n  host: {value}\n")
        assert "hunter2" not in str(error.value)

    def test_a_sops_file_is_refused_with_its_cause(self):
        with pytest.raises(InputError, match=r"team\.yaml:5: This is encrypted with SOPS"):
            findings(f"{self.SECRET}data: {{a: 'ENC[AES256_GCM,data:x]'}}\nsops: {{mac: x}}\n")

    def test_a_name_that_yaml_reads_as_false_needs_quotes(self):
        with pytest.raises(InputError, match="Put it in quotes"):
            findings("apiVersion: v1\nkind: ConfigMap\nmetadata: {name: no}\n")
        [finding] = findings(as_yaml(pod()).replace("name: main", "name: no"))
        assert finding.fix.startswith("Put it in quotes")

    def test_a_linked_folder_is_read_once_and_a_broken_link_is_named(self, tmp_path):
        ours, theirs = tmp_path / "manifests", tmp_path / "elsewhere"
        for folder, target in ((ours, theirs), (theirs, ours)):
            folder.mkdir()
            (folder / "link").symlink_to(target)
        (theirs / "a.yaml").write_text(as_yaml(pod()))
        assert [str(each) for each in read_manifests([ours], "foxhunt").manifests] == ["Pod/it"]
        (ours / "gone").symlink_to(tmp_path / "nothing")
        with pytest.raises(InputError, match="gone: This link leads nowhere"):
            read_manifests([ours], "foxhunt")
