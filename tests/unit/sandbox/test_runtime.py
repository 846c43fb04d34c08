"""What may run on this machine, and what a container's paths and addresses become."""

import copy
from pathlib import Path

import pytest

from components.loader import load_platform
from foxcore.objects.manifest import kube_object
from foxctl.replacement import SNAPSHOT, VOLUME
from foxctl.sandbox.runtime.container import Launch, Surroundings
from foxctl.sandbox.runtime.minio import server_command
from foxctl.sandbox.runtime.vouched import TOKEN_MOUNT, Vouched
from foxctl.yaml_writer import dump_yaml
from tests.support.stacks import find, prod_platform, write_project

AROUND = Surroundings(
    paths={"/tmp": Path("/tmp/pod/tmp"), "/data": Path("/tmp/disk")}, minio="127.0.0.1:1", outside="127.0.0.1:2"
)
SERVER = find(prod_platform(), "Deployment", "minio")
OWNERS = ["ReplicaSet/foxhunt/minio-abc", "Deployment/foxhunt/minio"]


@pytest.mark.parametrize(
    ("written", "local"),
    [
        ("/data/models", "/tmp/disk/models"),
        ("/database", "/database"),
        ("http://minio.foxhunt.svc.cluster.local:9000", "http://127.0.0.1:1"),
        ("http://localhost:9000", "http://127.0.0.1:1"),
        ("s3:https://s3.nl-ams.scw.cloud/bucket", "s3:http://127.0.0.1:2/bucket"),
        ("http://127.0.0.1.example.org", "http://127.0.0.1:2"),
        ("http://127.0.0.1:3", "http://127.0.0.1:3"),
    ],
)
def test_a_path_or_an_address_becomes_this_machines(written, local):
    assert AROUND.local(written) == local


def test_a_secret_stays_as_it_is_and_a_path_is_rewritten_once():
    env = [{"name": "DATA", "value": "/data"}, {"name": "PASSWORD", "valueFrom": {"secretKeyRef": {}}}]
    container = {"command": ["ls", "$(DATA)/x"], "env": env}
    launch = Launch.of(container, AROUND, folder=Path(), image={}, look_up=lambda _: "/data/http://x")
    assert (launch.command, launch.environment["PASSWORD"]) == (["ls", "/tmp/disk/x"], "/data/http://x")


def test_minio_listens_only_where_it_is_told():
    arguments = ["server", "/data", "--console-address", ":9001", "--address", ":9000"]
    assert server_command(arguments, "127.0.0.1:1") == ["minio", "server", "/data", "--address", "127.0.0.1:1"]


@pytest.fixture
def vouched(tmp_path):
    vouched = Vouched(tmp_path)
    vouched.add_stack(prod_platform())
    return vouched


def test_our_pod_may_run_with_what_the_api_server_adds_but_under_no_other_owner(vouched):
    pod = copy.deepcopy(SERVER["spec"]["template"])
    pod["spec"]["containers"][0]["imagePullPolicy"] = "IfNotPresent"
    pod["spec"]["containers"][0]["volumeMounts"].append({"name": "token", "mountPath": TOKEN_MOUNT})
    assert vouched.includes(pod, OWNERS)
    assert not vouched.includes(pod, ["Deployment/foxhunt/other"])


@pytest.mark.parametrize("group", ["initContainers", "containers"])
@pytest.mark.parametrize(
    "change",
    [
        {"command": ["true"]},
        {"args": ["more"]},
        {"env": [{"name": "PATH", "value": "/data"}]},
        {"envFrom": [{"secretRef": {"name": "theirs"}}]},
        {"workingDir": "/data"},
        {"volumeMounts": [{"name": "data", "mountPath": "/data", "subPath": "inner"}]},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_changed_container_may_not_run(vouched, group, change):
    pod = copy.deepcopy(SERVER["spec"]["template"])
    pod["spec"][group][0] |= change
    assert not vouched.includes(pod, OWNERS)


def test_our_pod_may_not_run_on_variables_that_the_team_wrote(vouched, tmp_path):
    pod = SERVER["spec"]["template"]
    [name] = {source["secretRef"]["name"] for each in pod["spec"]["containers"] for source in each.get("envFrom", [])}
    project = write_project(tmp_path / "project")
    (project.manifests_dir / "theirs.yaml").write_text(dump_yaml(kube_object("v1", "Secret", name, "foxhunt")))
    vouched.add_stack(load_platform(project))
    assert not vouched.includes(pod, OWNERS)


def test_a_snapshot_keeps_the_bytes_of_its_moment_and_outlives_its_disk(cloud):
    disk = cloud.create(VOLUME, {"name": "disk", "sizeInGb": 5})
    file = cloud.folder_of(disk.id) / "file"
    file.write_text("before")
    snapshot = cloud.create(SNAPSHOT, {"name": "snapshot", "volumeId": disk.id})
    file.write_text("after")
    cloud.delete(VOLUME, disk.id)
    restored = cloud.create(VOLUME, {"name": "restored", "snapshotId": snapshot.id})
    assert (cloud.folder_of(restored.id) / "file").read_text() == "before"
    assert not file.parent.exists()
