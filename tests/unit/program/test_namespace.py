"""A stack in another namespace than foxhunt."""

import json
import re
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
import yaml

from components.loader import load_platform
from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.live import inventory
from foxctl.preview.offline import offline_preview
from foxctl.preview.recorder import plain
from foxctl.target import RealTarget
from foxctl.yaml_writer import dump_yaml
from tests.support.cli import foxctl
from tests.support.clinic import Clinic, account_of, disk, kapsule_pool, snapshot
from tests.support.live import bound_claim, cluster_of, minio_objects, node, thing
from tests.support.repository import review_between, snapshot_of
from tests.support.stacks import prod_platform, write_project

RESEARCH = {"namespace.name": "research"}
CLAIM = "minio-data-new"
NO_NAMESPACE = re.compile(
    r"urn:pulumi:prod::foxhunt::|foxhunt:index:|part-of\W+foxhunt|foxhunt\.(io|git)\b|\.scw\.cloud/foxhunt"
    r"|foxhunt-(?!bssd)"
)
"""The word's other uses: the project, labels, the repository, the registry, and names such as a bucket's."""


def spelt_as_namespace(text):
    return re.findall(r".{0,40}foxhunt.{0,40}", NO_NAMESPACE.sub("", text))


def moved(*objects):
    return json.loads(json.dumps(objects).replace('"namespace": "foxhunt"', '"namespace": "research"'))


@pytest.mark.parametrize("source", ["../../prod", "every_option"])
def test_nothing_that_it_deploys_spells_foxhunt_as_a_namespace(tmp_path, source):
    project = write_project(tmp_path)
    shutil.copytree(Path(__file__).parent / source, tmp_path, dirs_exist_ok=True)
    for file in (project.stack_file, *project.manifests_dir.glob("*.yaml")):  # What the team wrote is theirs to change.
        file.write_text(re.sub(r"(?<=[ .])foxhunt(?=[/\n]|-bssd|\.svc)", "research", file.read_text()))
    stack = yaml.safe_load(project.stack_file.read_text())
    stack["config"]["foxhunt:namespace"] = {"name": "research"}
    project.stack_file.write_text(dump_yaml(stack))

    preview = offline_preview(project)

    in_cluster = [each for each in preview.resources if not each.to_json()["type"].startswith("scaleway:")]
    text = str([(each.to_json(), plain(each.request.object, reveal=True)) for each in in_cluster])
    assert len(in_cluster) > 40 and "minio.research.svc" in text
    assert spelt_as_namespace(text) == []


def test_the_defaults_follow_it_and_what_was_written_stays():
    elsewhere = "http://gitlab.foxhunt.svc:8181"
    settings = prod_platform(RESEARCH | {"runners.rl.gitlabUrl": elsewhere}).settings
    assert settings.runners["main"].gitlab_url == "http://gitlab-webservice-default.research.svc.cluster.local:8181"
    assert (settings.runners["rl"].gitlab_url, settings.prometheus.namespace) == (elsewhere, "research")


@pytest.mark.parametrize(
    ("namespace", "problem"),
    [
        ({"name": "Research"}, "is not a name"),
        ({"name": "kube-system"}, "Kubernetes' own"),
        ({"name": "research", "importId": "foxhunt"}, "Make the two the same"),
    ],
)
def test_a_name_that_cannot_work_is_one_mistake(namespace, problem):
    with pytest.raises(InputError) as raised:
        prod_platform({"namespace": namespace})
    [mistake] = raised.value.mistakes
    assert problem in mistake.problem


def test_the_report_refuses_a_change_of_it_and_names_objects_by_the_stacks_own(tmp_path):
    def stack(changes):
        return snapshot_of(write_project(tmp_path, changes))

    research = stack(RESEARCH)
    renamed = review_between(stack({}), research)
    expiring = review_between(research, stack(RESEARCH | {"minio.buckets.argo-logs.expireAfterDays": 1}))

    refused = {risk.change.name: risk.text for risk in renamed.refused}
    assert not renamed.passes and "its claims and their data included" in refused["Namespace/foxhunt"]
    assert "data is lost" in refused[f"PersistentVolumeClaim/foxhunt/{CLAIM}"]
    assert [risk.change.name for risk in expiring.destructive] == ["Job/minio-init-buckets"]


def test_a_template_of_the_whole_cluster_is_run_in_it(tmp_path):
    step = {"name": "main", "container": {"image": "busybox:1.37", "command": ["true"]}}
    spec = {"entrypoint": "main", "serviceAccountName": "argo-workflow", "templates": [step]}
    body = {"apiVersion": "argoproj.io/v1alpha1", "kind": "ClusterWorkflowTemplate", "metadata": {"name": "it"}}
    write_project(tmp_path, RESEARCH, {"it.yaml": dump_yaml(body | {"spec": spec})})
    result = foxctl("run", "it", "--dry-run", cwd=tmp_path)
    assert result.status == 0 and yaml.safe_load(result.stdout)["metadata"]["namespace"] == "research"


def test_doctors_commands_go_to_it(tmp_path):
    server, service, secret, claim = moved(*minio_objects(), bound_claim(CLAIM))
    found = Clinic(tmp_path).finding(
        "minio",
        *(server, service, secret, claim, disk(CLAIM), snapshot(CLAIM)),
        manifests={"server.yaml": json.dumps(server), "service.yaml": json.dumps(service)},
        namespace={"name": "research"},
        volumes={CLAIM: {"size": "10Gi"}},
        minio={"adopted": True, "workflowsUseRootKey": True},
        external={"secrets": ["minio-credentials"]},
    )
    assert set(re.findall(r"kubectl (\S+ \S+)", "\n".join(found.commands))) == {"-n research"}


def test_adopting_it_beside_another_stack_leaves_that_one_as_it_was(tmp_path, monkeypatch):
    prod = write_project(tmp_path)
    objects = moved(*minio_objects(), bound_claim(CLAIM))
    cluster = cluster_of(thing("v1", "Namespace", "research", None), node("platform"), *objects)
    monkeypatch.setattr(RealTarget, "connect", lambda _: nullcontext())
    monkeypatch.setattr(inventory, "Inventory", lambda _: cluster)
    monkeypatch.setattr(RealTarget, "account", lambda *_: account_of(kapsule_pool("platform")))
    monkeypatch.setenv("PULUMI_BACKEND_URL", f"file://{tmp_path}")

    result = foxctl("adopt", "--out=.", "--stack=lab", "--namespace=research", cwd=tmp_path)

    assert result.status == 0 and "-n research" in result.stdout and "-n foxhunt" not in result.stdout
    lab = load_platform(Project(tmp_path, "lab", tmp_path / "Pulumi.lab.yaml"))
    imported = {each.lifecycle.import_id for each in lab.manifests}
    assert {"research", "research/minio", f"research/{CLAIM}"} <= imported
    assert not load_platform(prod).site.team
