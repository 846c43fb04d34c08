"""What the report says of an upgrade, from locks that are written here with no Helm."""

import json
import subprocess

import pytest

from components.charts.lock import MARK, lock_id
from foxcore.project import Project
from foxctl.replacement import HELM_RELEASE
from foxctl.report.gather import with_charts
from foxctl.report.markdown import markdown
from tests.support.workloads import kube
from tests.unit.report.test_live import review, step


def disk(name="data", size="10Gi", storage_class="a", **annotations):
    body = kube("PersistentVolumeClaim", name, "v1")
    body["metadata"]["annotations"] = annotations
    return body | {"spec": {"storageClassName": storage_class, "resources": {"requests": {"storage": size}}}}


def server(kind="Deployment", image="db:1", claim="data", **spec):
    volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": claim}}] if claim else []
    main = {"name": "db", "image": image, "volumeMounts": [{"name": "data", "mountPath": "/data"}]}
    return kube(kind, "db", "apps/v1", spec={"template": {"spec": {"containers": [main], "volumes": volumes}}, **spec})


def stateful(size="10Gi", **spec):
    return server("StatefulSet", claim=None, volumeClaimTemplates=[disk(size=size)], **spec)


def operated(size):
    return kube("Prometheus", "db", "monitoring.coreos.com/v1", spec={"volumeClaimTemplate": disk(size=size)})


@pytest.fixture
def upgrade(tmp_path):
    project = Project(tmp_path, "prod", tmp_path / "Pulumi.prod.yaml")
    file = project.locks_dir / "db.json"
    file.parent.mkdir(parents=True)

    def inputs(objects):
        file.write_text(json.dumps({"objects": objects}))
        return {"description": MARK + lock_id(file)}

    def upgrade(before, after, *, in_git=True, **state):
        old = inputs(before)
        for command in (["init", "--quiet"], *[["add", "."]] * in_git):
            subprocess.run(["git", *command], cwd=tmp_path, check=True)
        new = None if after is None else inputs(after)
        return with_charts(review(step("update" if new else "delete", HELM_RELEASE, old, new, **state)), project)

    return upgrade


SCALES_AWAY = {"persistentVolumeClaimRetentionPolicy": {"whenScaled": "Delete", "whenDeleted": "Delete"}}


@pytest.mark.parametrize(
    ("before", "after", "level", "words"),
    [
        ([server()], [server(image="db:2")], "caution", "image`: `db:1` → `db:2`"),
        ([server()], [server(image="db:2")], "caution", "The pods of `Deployment/db` restart"),
        ([disk()], [], "destructive", "`PersistentVolumeClaim/data` is deleted, and its data is lost"),
        ([disk()], [], "destructive", "`PersistentVolumeClaim/data` removed"),
        ([disk()], None, "destructive", "`PersistentVolumeClaim/data` is deleted, and its data is lost"),
        ([disk(**{"helm.sh/resource-policy": "keep"})], [], "caution", "stays"),
        ([disk()], [disk(size="5Gi")], "refused", "cannot shrink"),
        ([disk()], [disk(size="50Gi")], "caution", "grows"),
        ([disk()], [disk(storage_class="b")], "destructive", "refuses to change `spec.storageClassName`"),
        ([server()], [server(claim="other")], "destructive", "starts without that data"),
        ([stateful()], [stateful("20Gi")], "destructive", "--cascade=orphan"),
        ([stateful()], [], "destructive", "Its claims stay"),
        ([server()], [], "caution", "The pods of `Deployment/db` are stopped"),
        ([kube("ConfigMap", data={"a": "1"})], [kube("ConfigMap", data={"a": "2"})], "caution", "may restart"),
        ([stateful(**SCALES_AWAY)], [], "destructive", "deleted with its claims"),
        ([stateful(replicas=3, **SCALES_AWAY)], [stateful(**SCALES_AWAY)], "destructive", "fewer pods"),
        ([operated("10Gi")], [operated("5Gi")], "destructive", "asks for other claims"),
    ],
)
def test_an_upgrade_is_judged_by_its_objects(upgrade, before, after, level, words):
    found = upgrade(before, after)
    assert [(risk.change.name, risk.level) for risk in found.risks] == [("Release/thing", level)]
    assert words in markdown(found)


@pytest.mark.parametrize("known_by", ["its own id", "its content", "git's id"])
def test_the_deployed_lock_is_found_in_an_earlier_commit_though_it_was_reformatted(tmp_path, known_by):
    project = Project(tmp_path, "prod", tmp_path / "Pulumi.prod.yaml")
    file = project.locks_dir / "db.json"
    file.parent.mkdir(parents=True)

    def git(*words):
        return subprocess.check_output(
            ["git", "-c", "user.name=a", "-c", "user.email=a@example.org", *words], cwd=tmp_path, text=True
        )

    def committed(objects):
        lock = {"objects": objects} | ({"id": str(len(objects))} if known_by == "its own id" else {})
        file.write_text(json.dumps(lock, indent=4), encoding="utf-8-sig")
        git("add", ".")
        git("commit", "--message=Lock")
        return {"description": MARK + (git("hash-object", file).strip() if known_by == "git's id" else lock_id(file))}

    git("init", "--quiet")
    found = with_charts(review(step("update", HELM_RELEASE, committed([disk()]), committed([]))), project)
    assert "its data is lost" in markdown(found)


@pytest.mark.parametrize(("replicas", "policy"), [(1, SCALES_AWAY), (3, {})], ids=["as many pods", "claims are kept"])
def test_only_fewer_pods_that_take_their_claims_along_lose_any(upgrade, replicas, policy):
    assert upgrade([stateful(replicas=replicas, **policy)], [stateful(image="db:2", **policy)]).passes


def test_a_release_that_loses_its_lock_and_has_data_blocks():
    assert not review(step("update", HELM_RELEASE, {"description": MARK + "0"}, {}, protect=True)).passes


def test_new_objects_and_hooks_put_nothing_at_risk(upgrade):
    found = upgrade([disk("scratch", **{"helm.sh/hook": "pre-install"})], [disk()])
    assert not found.risks and "`PersistentVolumeClaim/data` added" in markdown(found)


@pytest.mark.parametrize("protect", [True, False])
def test_an_upgrade_from_an_unknown_lock_says_so_and_blocks_if_there_is_data(upgrade, protect):
    found = upgrade([disk()], [], in_git=False, protect=protect)
    assert "is not known" in markdown(found) and found.passes is not protect
