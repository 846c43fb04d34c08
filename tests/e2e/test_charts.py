"""Locks that the real Helm has rendered, and a locked chart on the real engine."""

import base64
import hashlib
import json
import shutil
import subprocess

import pytest

from foxcore.parts.bundle import Bundle
from foxcore.project import Project
from foxctl.doctor.draft import Draft
from foxctl.stack_data import read_settings
from tests.support.charts import DATABASE, STEADY_DATABASE, VALUES, WIDGETS, published, write_chart
from tests.support.cli import foxctl
from tests.support.sandbox import succeeded
from tests.support.stacks import write_project
from tests.support.workloads import as_yaml, controller, kube, pod_spec

OPERATOR = f"{WIDGETS}---\n{as_yaml(controller('Deployment', pod_spec(), name='operator'))}"


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")
    with published(folder / "served", write_chart(folder / "db", {"templates/db.yaml": DATABASE})) as url:
        (folder / "served/operator.yaml").write_text(OPERATOR)
        yield url


@pytest.fixture(autouse=True)
def own_helm_home(tmp_path, monkeypatch):
    for kind in ("CACHE", "CONFIG"):
        monkeypatch.setenv(f"HELM_{kind}_HOME", str(tmp_path / "helm"))


def from_repository(url, version="1.0.0", **values):
    return {
        "chart": {"repository": url, "name": "db", "version": version},
        "namespace": "cache",
        "values": VALUES | values,
    }


def operator(url, sha256=None):
    checksum = sha256 or hashlib.sha256(OPERATOR.encode()).hexdigest()
    return {"manifest": {"url": f"{url}/operator.yaml", "sha256": checksum}, "pool": "gitlab"}


def lock(folder, manifests=None, **charts):
    write_project(folder, {"charts": charts}, manifests)
    return foxctl("charts", "lock", cwd=folder)


def rules_broken(folder):
    return [
        (each["rule"], each["object"]) for each in json.loads(foxctl("check", "--json", cwd=folder).stdout)["findings"]
    ]


def test_a_lock_is_the_same_each_time_and_holds_no_secret(tmp_path, repository):
    assert lock(tmp_path, db=from_repository(repository)).status == 0
    first = {file.name: file.read_bytes() for file in tmp_path.glob("locks/prod/*")}
    assert foxctl("charts", "lock", "db", cwd=tmp_path).status == 0
    assert {file.name: file.read_bytes() for file in tmp_path.glob("locks/prod/*")} == first
    [secret] = [each for each in json.loads(first["db.json"])["objects"] if each["kind"] == "Secret"]
    assert secret["stringData"] == {"password": "", "made-up": ""} and "data" not in secret
    assert rules_broken(tmp_path) == []


def test_the_rules_judge_what_helm_rendered(tmp_path, repository):
    lock(tmp_path, db=from_repository(repository, memory="900Gi"))
    assert rules_broken(tmp_path) == [("does-not-fit", "StatefulSet/db")]


def test_a_chart_sees_the_kinds_of_the_others_and_the_teams_objects_are_checked_against_them(tmp_path, repository):
    wrong = as_yaml(kube("Widget", "wrong", "example.org/v1", spec={"size": "big", "description": "Kept."}))
    assert (
        lock(tmp_path, {"widget.yaml": wrong}, db=from_repository(repository), operator=operator(repository)).status
        == 0
    )
    assert '"kind": "Widget"' in (tmp_path / "locks/prod/db.json").read_text()
    assert ("invalid-field", "Widget/wrong") in rules_broken(tmp_path)


def test_a_folder_is_locked_with_its_files(tmp_path):
    chart = write_chart(tmp_path / "charts/db", {"templates/db.yaml": DATABASE, "crds/widgets.yaml": WIDGETS})
    lock(tmp_path, db={"chart": {"path": "charts/db"}, "values": VALUES})
    before = (tmp_path / "locks/prod/db.json").read_text()
    assert "Words that no rule needs" not in before and '"description": {' in before
    foxctl("charts", "lock", cwd=tmp_path)
    assert (tmp_path / "locks/prod/db.json").read_text() == before
    (chart / "templates/db.yaml").write_text(DATABASE.replace("100G", "200G"))
    assert "the chart's files changed" in foxctl("check", cwd=tmp_path).stderr


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        (lambda url: from_repository(url, version="2.0.0"), "helm pull failed"),
        (lambda url: from_repository(url, password=None), "helm template failed"),
        (lambda url: operator(url, sha256="0" * 64), "has the checksum"),
        (lambda url: operator(f"{url}/gone"), "404"),
        (lambda _: {"chart": {"path": "nowhere"}}, "There is no chart at"),
    ],
)
def test_what_cannot_be_locked_is_named_and_nothing_is_written(tmp_path, repository, entry, problem):
    result = lock(tmp_path, a=from_repository(repository), broken=entry(repository))
    assert result.status == 2 and "charts.broken: " in result.stderr and problem in result.stderr
    assert not (tmp_path / "locks").exists()


def test_a_chart_sees_the_kinds_of_kubernetes(tmp_path):
    asking = '{{ if .Capabilities.APIVersions.Has "policy/v1/PodDisruptionBudget" }}\n' + DATABASE + "{{ end }}"
    write_chart(tmp_path / "charts/db", {"templates/db.yaml": asking})
    assert "1 x StatefulSet" in lock(tmp_path, db={"chart": {"path": "charts/db"}, "values": VALUES}).stdout


def test_a_step_of_doctor_that_changes_a_charts_values_is_checked_and_locks_again(tmp_path, repository):
    lock(tmp_path, db=from_repository(repository))
    project = Project.locate(config=tmp_path / "Pulumi.prod.yaml")
    draft = Draft(project, read_settings(project.stack_file), Bundle())
    change = {("charts", "db", "values", "memory"): "900Gi"}
    assert [each.rule for each in draft.new_errors(change)] == ["does-not-fit"] and rules_broken(tmp_path) == []
    assert draft.deploy(change)[1:] == ["foxctl charts lock --stack=prod db", "pulumi up --stack=prod"]
    assert not any("lock" in each for each in draft.deploy({("pools", "gitlab", "max"): 2}))


def test_the_engine_deploys_what_was_locked_with_the_repository_gone(sandbox, tmp_path):
    widget = as_yaml(kube("Widget", "theirs", "example.org/v1", spec={"size": 2}))
    with published(tmp_path / "served", write_chart(tmp_path / "db", {"templates/db.yaml": DATABASE})) as url:
        (tmp_path / "served/operator.yaml").write_text(OPERATOR)
        assert (
            lock(sandbox.project.root, {"widget.yaml": widget}, db=from_repository(url), operator=operator(url)).status
            == 0
        )
    shutil.rmtree(tmp_path / "served")
    sandbox.edit({"secrets": {"wandb": {"keys": {"api-key": "wandbKey"}}}})

    output = succeeded(sandbox.up()).output
    assert sandbox.get("statefulset", "db", namespace="cache")["status"]["readyReplicas"] == 1
    assert [each["metadata"]["name"] for each in sandbox.get("widgets", "--all-namespaces")] == ["db", "theirs"]
    for name, namespace, key, secret in [
        ("db", "cache", "password", "dbPassword"),
        ("wandb", "foxhunt", "api-key", "wandbKey"),
    ]:
        value = base64.b64decode(sandbox.get("secret", name, namespace=namespace)["data"][key]).decode()
        assert value == sandbox.engine.secret(secret) and value not in output + json.dumps(sandbox.engine.checkpoint())
    succeeded(sandbox.preview("--expect-no-changes"))


def test_drift_and_doctor_work_on_that_stack(sandbox):
    assert (drift := sandbox.foxctl("drift", "--sandbox")).returncode == 0, drift.stdout + drift.stderr
    doctor = sandbox.foxctl("doctor", "--sandbox", "--json")
    assert doctor.returncode in (0, 1) and "cache/" not in json.dumps(json.loads(doctor.stdout)["findings"])


def test_a_live_release_is_adopted_with_no_restart_and_its_upgrade_is_reported(sandbox, tmp_path):
    password, root, out = "a planted pa$(word\n", sandbox.project.root, tmp_path / "adopted"
    charts = {
        name: write_chart(tmp_path / name, {"templates/db.yaml": text})
        for name, text in [("steady", STEADY_DATABASE), ("fickle", DATABASE)]
    }
    for name, chart in charts.items():
        values = json.dumps(VALUES | {"password": password})
        sandbox.helm("install", name, chart, f"--namespace={name}", "--create-namespace", "--values=-", stdin=values)
    flags = [f"--chart={name}={chart}" for name, chart in charts.items()]
    adoption = sandbox.foxctl("adopt", "--sandbox", "--stack=taken", f"--out={out}", *flags)
    assert adoption.returncode == 0, adoption.stderr
    assert "fickle/fickle: with its values, that chart renders another data.made-up in the Secret" in adoption.stdout
    written = b"".join(file.read_bytes() for file in out.rglob("*") if file.is_file())
    assert b"planted" not in written and "planted" not in adoption.stdout

    # The rest of this cluster has a stack already, so only the release moves into that one.
    adopted = read_settings(out / "Pulumi.taken.yaml").get("charts", {})
    assert list(adopted) == ["steady"], adoption.stdout
    shutil.copytree(out / "locks/taken", root / "locks/prod", dirs_exist_ok=True)
    shutil.copytree(out / "charts", root / "charts")
    sandbox.edit({"charts.steady": adopted["steady"], "external.namespaces": ["steady"]})
    sandbox.set_secret("steadyPassword", password)

    def live():
        server, secret = (sandbox.get(kind, "steady", namespace="steady") for kind in ("statefulset", "secret"))
        return server["metadata"]["uid"], server["metadata"]["generation"], secret["data"]

    before = live()
    succeeded(sandbox.up())
    assert live() == before

    for command in (["init", "--quiet"], ["add", "locks"]):
        subprocess.run(["git", *command], cwd=root, check=True)
    (root / "charts/steady/templates/db.yaml").write_text(STEADY_DATABASE.replace("100G", "50G"))
    assert sandbox.foxctl("charts", "lock", "steady").returncode == 0
    (tmp_path / "preview.json").write_text(succeeded(sandbox.preview("--json")).stdout)
    report = sandbox.foxctl("report", f"--preview={tmp_path / 'preview.json'}")
    assert report.returncode == 1 and "`spec.volumeClaimTemplates` of `StatefulSet/steady/steady`" in report.stdout
