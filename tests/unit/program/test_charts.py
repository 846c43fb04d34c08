"""Charts, from locks that are written here with no Helm. tests/e2e/test_charts.py has the real ones."""

import json
import subprocess
from dataclasses import replace
from types import SimpleNamespace

import pytest
import yaml

from components.charts.lock import lock_id
from components.charts.spec import ChartsConcept
from components.config import required_secrets
from components.loader import load_config, load_platform
from components.wiring import section_of, site_of
from foxcore.cost.estimate import estimate_cost
from foxcore.errors import InputError
from foxcore.rules.check import check
from foxctl.preview.offline import offline_preview
from foxctl.preview.recorder import plain
from foxctl.runs.preflight import external_secrets
from tests.support.charts import WIDGETS, write_chart
from tests.support.cli import foxctl
from tests.support.stacks import find, write_project
from tests.support.workloads import as_yaml, claim, controller, kube, on, pod_spec

CHART = {"repository": "https://charts.example.org", "name": "db", "version": "1.0.0"}
MANIFEST = {"url": "https://example.org/operator.yaml", "sha256": "0" * 64}
CRD = yaml.safe_load(WIDGETS)


def inside(namespace, body):
    return body | {"metadata": body["metadata"] | {"namespace": namespace}}


SERVER = inside("cache", controller("Deployment", pod_spec(**on("platform")), name="db"))
DISK = inside("cache", claim("db", "foxhunt-bssd-fr-par-2"))
OPERATED = inside(
    "cache",
    kube("Prometheus", "metrics", "monitoring.coreos.com/v1", spec={"volumeClaimTemplate": {"spec": DISK["spec"]}}),
)


@pytest.fixture
def locked(tmp_path):
    def locked(objects, manifests=None, **charts):
        project = write_project(tmp_path, {"charts": charts}, manifests)
        config = load_config(project)
        project.locks_dir.mkdir(parents=True, exist_ok=True)
        site = replace(site_of(config.settings, config.origin), project=project)
        for entry in section_of(config.settings, ChartsConcept).entries(site):
            entry.archive.write_bytes(b"A stand-in for a chart's archive")
            entry.lock_file.write_text(json.dumps(entry.lock(objects[entry.name])))
        return project

    return locked


def declared(project, **secrets):
    return {(each.type.rpartition(":")[2], each.name): each for each in offline_preview(project, secrets).resources}


def test_the_release_is_the_locked_archive_with_its_secret_in_a_namespace_that_is_made_first(locked):
    entry = {"chart": CHART, "namespace": "cache", "values": {"auth": [{"fromSecret": "dbPassword"}]}}
    resources = declared(locked({"db": [SERVER]}, db=entry), dbPassword="planted")
    release = resources["Release", "cache/db"]
    assert (release.inputs["chart"], release.inputs["values"]) == ("./locks/prod/db.tgz", {"auth": ["[secret]"]})
    assert plain(release.request.object, reveal=True)["values"] == {"auth": ["planted"]}
    assert resources["Namespace", "cache"].parent.endswith("::namespace")
    assert release.urn in resources["Workflows", "workflows"].dependencies
    assert ("Deployment", "cache/db") not in resources


def test_the_stack_must_have_each_secret_that_a_chart_takes(tmp_path):
    project = write_project(tmp_path, {"charts.db": {"chart": CHART, "values": {"auth": {"fromSecret": "dbPassword"}}}})
    assert "dbPassword" in required_secrets(load_config(project).settings)


def test_a_formatter_does_not_change_the_release(locked):
    project = locked({"db": [SERVER]}, db={"chart": CHART, "namespace": "cache"})
    file, releases = project.locks_dir / "db.json", load_platform(project).releases
    file.write_text(json.dumps(json.loads(file.read_text()), indent=4, sort_keys=True), newline="\r\n")
    assert [each.description for each in load_platform(project).releases] == [each.description for each in releases]


def test_a_lock_that_holds_no_id_keeps_the_one_that_git_gave_it(tmp_path):
    (file := tmp_path / "db.json").write_text('{\n "objects": []\n}\n')
    deployed = subprocess.check_output(["git", "hash-object", file], text=True).strip()
    file.write_text('{"objects":[]}')
    assert lock_id(file) == deployed


@pytest.mark.parametrize(
    ("objects", "protect", "expected"),
    [([SERVER], None, False), ([DISK], None, True), ([OPERATED], None, True), ([DISK], False, False)],
)
def test_a_release_that_has_a_claim_is_protected(locked, objects, protect, expected):
    project = locked({"db": objects}, db={"chart": CHART, "namespace": "cache", "protect": protect})
    assert declared(project)["Release", "cache/db"].protect is expected


def test_a_charts_claims_are_backed_up_or_named(locked):
    near = inside("foxhunt", DISK)
    project = locked({"a": [near], "b": [DISK, OPERATED]}, a={"chart": CHART}, b={"chart": CHART, "namespace": "cache"})
    assert "cache/db, db" in "".join(load_platform(project).notes)
    project.stack_file.write_text(project.stack_file.read_text() + "  foxhunt:backup: {enabled: true}\n")
    coverage = load_platform(project).backup.coverage
    assert "claim/db" in map(str, coverage.sources) and set(coverage.uncovered) == {"claim/cache/db", "claim/*metrics*"}
    assert not [each for each in findings(project).values() if each.is_error]


def test_a_charts_claims_are_priced(locked):
    def cost(objects):
        return estimate_cost(load_platform(locked({"db": objects}, db={"chart": CHART, "namespace": "cache"}))).idle.eur

    assert cost([DISK]) > cost([])


def test_a_chart_comes_after_the_one_that_defines_its_kinds(locked):
    widget = inside("foxhunt", kube("Widget", "w", "example.org/v1"))
    resources = declared(locked({"a": [widget], "z": [CRD]}, a={"chart": CHART}, z={"chart": CHART}))
    assert resources["Release", "foxhunt/z"].urn in resources["Chart", "chart-a"].dependencies


def test_a_manifest_is_declared_on_its_pool_with_its_definitions_protected(locked):
    operator = inside("foxhunt", controller("Deployment", pod_spec(), name="operator"))
    resources = declared(locked({"op": [CRD, operator]}, op={"manifest": MANIFEST, "pool": "gitlab"}))
    pod = resources["Deployment", "foxhunt/operator"].inputs["spec"]["template"]["spec"]
    assert (pod["nodeSelector"], pod["tolerations"][0]["key"]) == (on("gitlab")["nodeSelector"], "gitlab")
    assert resources["CustomResourceDefinition", "widgets.example.org"].protect
    assert not resources["Deployment", "foxhunt/operator"].protect


def test_a_manifests_claim_is_guarded_and_its_cron_job_is_on_the_pool(locked):
    job = {"spec": {"template": {"spec": pod_spec(restartPolicy="Never")}}}
    nightly = kube("CronJob", "nightly", "batch/v1", spec={"schedule": "@daily", "jobTemplate": job})
    platform = load_platform(locked({"op": [DISK, nightly]}, op={"manifest": MANIFEST, "pool": "gitlab"}))
    [guards] = [each.lifecycle for each in platform.manifests if str(each).endswith("/db")]
    assert (guards.protect, guards.ignore_changes) == (True, ("spec.volumeName",))
    pod = find(platform, "CronJob", "nightly")["spec"]["jobTemplate"]["spec"]["template"]["spec"]
    assert pod["nodeSelector"] == on("gitlab")["nodeSelector"]


def test_a_local_charts_lock_is_stale_once_a_file_changes_that_is_not_hidden(locked, tmp_path):
    chart = write_chart(tmp_path / "db", {"templates/a.yaml": "first"})
    project = locked({"db": [SERVER]}, db={"chart": {"path": "./db"}, "namespace": "cache"})
    (chart / "templates/.swap").write_text("an editor's")
    assert load_platform(project).releases
    (chart / "templates/a.yaml").write_text("second")
    with pytest.raises(InputError, match="the chart's files changed"):
        load_platform(project)


@pytest.mark.parametrize(
    ("file", "old", "new", "problem"),
    [
        ("Pulumi.prod.yaml", "1.0.0", "1.0.1", "the source changed"),
        ("Pulumi.prod.yaml", "1.36", "1.37", "the Kubernetes version changed"),
        ("Pulumi.prod.yaml", "mode: a", "mode: b", "the values changed"),
        ("Pulumi.prod.yaml", "namespace: cache", "namespace: other", "the namespace changed"),
        ("Pulumi.prod.yaml", "  db:", "  other:", "It has no lock"),
        ("locks/prod/db.tgz", "stand-in", "stranger", "the locked archive changed"),
        ("locks/prod/db.json", "platform", "gitlab", "the lock file changed"),
        ("locks/prod/db.json", "{", "<<<<<<< HEAD", "is damaged"),
        ("locks/prod/db.json", '"format": 1', '"format": null', "is damaged"),
    ],
)
@pytest.mark.parametrize("command", ["check", "preview"])
def test_a_missing_or_stale_lock_names_the_cause_and_the_command(locked, command, file, old, new, problem):
    project = locked({"db": [SERVER]}, db={"chart": CHART, "namespace": "cache", "values": {"mode": "a"}})
    (project.root / file).write_text((project.root / file).read_text().replace(old, new))
    result = foxctl(command, cwd=project.root)
    assert result.status == 2 and problem in result.stderr and "Run: foxctl charts lock " in result.stderr


def findings(project):
    return {each.rule: each for each in check(load_platform(project))}


def hook(image, *args):
    return inside(
        "cache", controller("Job", pod_spec() | {"restartPolicy": "Never"} | containers(image, args), name="j")
    )


def containers(image, args):
    return {"containers": [{"name": "main", "image": f"registry.example.org/{image}:1", "args": list(args)}]}


def test_another_archive_of_the_same_version_upgrades_the_release(locked):
    def inputs(objects):
        return declared(locked({"db": objects}, db={"chart": CHART, "namespace": "cache"}))[
            "Release", "cache/db"
        ].inputs

    assert inputs([SERVER]) == inputs([SERVER]) != inputs([SERVER, DISK])


def test_a_finding_names_the_charts_object_and_its_values(locked):
    wrong = SERVER | {"spec": SERVER["spec"] | {"replicas": "two"}}
    found = findings(locked({"db": [wrong]}, db={"chart": CHART, "namespace": "cache"}))["invalid-field"]
    assert found.message.startswith("Deployment/db: ") and "edit `charts.db.values`" in found.fix


MAY_CREATE = kube(
    "Role",
    "j",
    "rbac.authorization.k8s.io/v1",
    rules=[{"apiGroups": [""], "resources": ["secrets"], "verbs": ["create"]}],
)


@pytest.mark.parametrize(
    ("others", "severity"),
    [
        ([hook("setup")], "error"),
        ([hook("setup"), inside("cache", MAY_CREATE)], "warning"),
        ([hook("kube-webhook-certgen", "create", "--secret-name=tls")], None),
        ([hook("kube-webhook-certgen", "patch", "--secret-name=tls")], "error"),
    ],
)
def test_a_secret_that_a_charts_job_may_make_is_no_error(locked, others, severity):
    spec = pod_spec(**on("platform")) | {"volumes": [{"name": "tls", "secret": {"secretName": "tls"}}]}
    server = inside("cache", controller("Deployment", spec, name="db"))
    found = findings(locked({"db": [server, *others]}, db={"chart": CHART, "namespace": "cache"}))
    assert getattr(found.get("undeclared-reference"), "severity", None) == severity


@pytest.mark.parametrize(
    ("namespace", "selected", "warns"),
    [("cache", "metrics", False), ("kube-system", "dns", False), ("cache", "dns", True)],
)
def test_a_service_may_select_the_pods_of_an_operator_or_of_kapsule(locked, namespace, selected, warns):
    service = inside(
        namespace, kube("Service", "s", "v1", spec={"selector": {"app": selected}, "ports": [{"port": 80}]})
    )
    project = locked({"db": [OPERATED, service]}, db={"chart": CHART, "namespace": "cache"})
    assert ("no-endpoints" in findings(project)) is warns


@pytest.mark.parametrize(("namespace", "expected"), [("foxhunt", {}), ("cache", {"db": set()})])
def test_a_run_asks_the_cluster_for_no_secret_that_a_chart_makes_in_its_namespace(locked, namespace, expected):
    project = locked({"db": [inside(namespace, kube("Secret", "db", "v1"))]}, db={"chart": CHART, "namespace": "cache"})
    step = {"name": "main", "container": {"image": "db:1", "envFrom": [{"secretRef": {"name": "db"}}]}}
    workflow = kube("Workflow", "w", "argoproj.io/v1alpha1", spec={"entrypoint": "main", "templates": [step]})
    needed = external_secrets(SimpleNamespace(namespace="foxhunt", workflow=lambda: workflow), load_platform(project))
    assert {name: keys for name, keys in needed.items() if name == "db"} == expected


def test_an_object_that_a_chart_and_the_team_both_make_is_refused(locked):
    project = locked({"db": [SERVER]}, {"db.yaml": as_yaml(SERVER)}, db={"chart": CHART, "namespace": "cache"})
    assert "The Deployment cache/db is declared at" in foxctl("check", cwd=project.root).stderr


@pytest.mark.parametrize(
    ("entry", "problem"),
    [
        ({}, "either a `chart` or a `manifest`"),
        ({"chart": {"repository": "https://charts.example.org", "name": "db"}}, "`version`"),
        ({"chart": {"path": "oci://registry.example.org/db"}}, "`version`"),
        ({"chart": CHART | {"path": "db"}}, "not both"),
        ({"chart": CHART, "pool": "platform"}, "under `values`"),
        ({"manifest": MANIFEST, "values": {"a": 1}}, "are for a chart"),
        ({"chart": CHART, "values": {"a": {"fromSecret": "key", "b": 1}}}, "stands alone"),
        ({"chart": CHART, "values": {"a": {"fromSecret": "zone"}}}, "named after this setting"),
    ],
)
def test_a_mistake_in_an_entry_is_named(tmp_path, entry, problem):
    write_project(tmp_path, {"charts.db": entry})
    assert problem in foxctl("check", cwd=tmp_path).stderr
