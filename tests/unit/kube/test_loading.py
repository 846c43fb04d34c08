import json

import pytest

from components.loader import read_manifests
from foxcore.errors import InputError
from tests.support.workloads import as_yaml, controller, kube, pod, pod_spec, runner

OBJECTS = [pod(name="one"), kube("ConfigMap", "two", data={"a": "b"})]


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write_and_read(text, **others):
        for name, content in {"team.yaml": text, **others}.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(content)
        return read_manifests([tmp_path, tmp_path / "team.yaml"], "foxhunt")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        as_yaml(*OBJECTS),
        as_yaml("", "# Nothing here\n", OBJECTS[0], "{}\n", OBJECTS[1], ""),
        as_yaml({"apiVersion": "v1", "kind": "List", "items": OBJECTS}),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": OBJECTS}, indent=2),
        json.dumps(OBJECTS, indent=2),
    ],
)
def test_the_same_objects_however_they_are_listed(read, text):
    one, two = read(text).manifests
    assert [one.body, two.body] == [
        each | {"metadata": each["metadata"] | {"namespace": "foxhunt"}} for each in OBJECTS
    ]
    assert "two" in text.splitlines()[two.origin.at("metadata", "name").line - 1]
    assert (two.author, two.origin.file) == ("team", "team.yaml")


def test_a_folder_gives_its_yaml_and_json_but_nothing_hidden(read):
    others = {"deep/a.yml": as_yaml(pod(name="a")), "notes.md": "{{", ".git/b.yaml": "{{", ".#c.yaml": "{{"}
    assert [each.name for each in read(as_yaml(pod()), **others).manifests] == ["a", "it"]


def test_what_the_cluster_added_is_dropped(read):
    written = controller("Job", pod_spec())
    live = json.loads(json.dumps(written)) | {"status": {"succeeded": 1}}
    added = {"batch.kubernetes.io/controller-uid": "1", "job-name": "it"}
    live["metadata"] |= {
        "uid": "1",
        "resourceVersion": "2",
        "creationTimestamp": "2026-01-01T00:00:00Z",
        "labels": added,
    }
    live["metadata"] |= {"managedFields": [], "annotations": {"kubectl.kubernetes.io/last-applied-configuration": "{}"}}
    live["spec"]["selector"] = {"matchLabels": added}
    live["spec"]["template"]["metadata"] = {"creationTimestamp": None, "labels": {"app": "it", **added}}
    assert read(as_yaml(live)).manifests[0].body == read(as_yaml(written)).manifests[0].body


def test_only_namespaced_kinds_get_the_namespace(read):
    definition = kube("CustomResourceDefinition", "d", spec={"scope": "Cluster", "names": {"kind": "Planet"}})
    bundle = read(as_yaml(kube("ClusterRole"), kube("StorageClass"), definition, kube("Planet"), kube("Unheard")))
    assert [each.namespace for each in bundle.manifests] == [None, None, None, None, "foxhunt"]


def test_runner_values_are_a_release_and_no_object(read):
    bundle = read("", **{"runner-rl-values.yaml": as_yaml(runner())})
    assert (bundle.manifests, [each.name for each in bundle.releases]) == ((), ["runner-rl"])


def test_workflows_may_share_a_generate_name(read):
    first, second = (
        kube("Workflow", spec={"entrypoint": name}) | {"metadata": {"generateName": "w-"}} for name in "ab"
    )
    names = [each.name for each in read(as_yaml(first, second)).manifests]
    assert len(set(names)) == 2 and names[::-1] == [each.name for each in read(as_yaml(second, first)).manifests]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (as_yaml(kube("Pod"), kube("Pod")), "team.yaml:6: Pod/it is defined twice: first at team.yaml:1."),
        ("apiversion: v1\nkind: Pod\n", "team.yaml:1: This is not a Kubernetes object: it has no apiVersion. Is 'apiv"),
        ("apiVersion: v1\nkind: Pod\nmetadata: {}\n", "team.yaml:3: This Pod has no metadata.name."),
        ("just words\n", "team.yaml:1: This is not a Kubernetes object"),
        (as_yaml(kube("Pod", "{{ .Release.Name }}")), "team.yaml:4: This is an unrendered Helm template."),
        (as_yaml(kube("Pod", '{{ include "chart.fullname" . }}')), "team.yaml:4: This is an unrendered Helm template."),
        (
            as_yaml(kube("Pod", spec={"image": "a:{{ .Values.tag | quote }}"})),
            "team.yaml:6: This is an unrendered Helm",
        ),
    ],
)
def test_what_is_no_usable_object_is_refused(read, text, expected):
    with pytest.raises(InputError) as error:
        read(text)
    assert str(error.value).startswith(expected)
