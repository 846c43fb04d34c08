"""A second stack: its names, its manifests and the command that makes it."""

import json

import pytest
import yaml

from components.loader import load_platform
from foxcore.rules.check import check
from foxctl.stack_data import read_settings
from foxctl.yaml_writer import dump_yaml
from tests.support.cli import foxctl
from tests.support.stacks import find, prod_config, write_project

UUID, OTHER_UUID = (f"{digit * 8}-1111-4111-8111-111111111111" for digit in "12")
OWN_CLUSTER = {"cluster.name": "staging"}
REGISTRY, BACKUP = {"registry.enabled": True}, {"backup.enabled": True}
ELSEWHERE = BACKUP | {"backup.endpoint": "https://s3.example.org"}
MIRROR = {
    "minio.backup": {
        "endpoint": "https://s3.example.org",
        "bucket": "copy",
        "secret": "scw-registry",
        "buckets": ["argo-logs"],
    }
}
DISK = {"volumes.bin-cache.disk": f"fr-par-2/{UUID}"}
ADOPTED = {"cluster.importId": f"fr-par/{UUID}"}


def add_stack(project, changes=None):
    staging = project.sibling("staging")
    config = {f"foxhunt:{key}": value for key, value in prod_config(changes).items()}
    staging.stack_file.write_text(dump_yaml({"config": config}))
    return staging


def shared(project):
    return sorted(each.subject for each in check(load_platform(project)) if each.rule == "shared-name")


def config_map(name, text):
    return dump_yaml({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"a": text}})


@pytest.mark.parametrize(
    ("both", "staging", "settings"),
    [
        ({}, {}, ["cluster.name", "cluster.network.name"]),
        ({}, OWN_CLUSTER, []),
        ({}, OWN_CLUSTER | {"cluster.network.name": "foxhunt"}, ["cluster.network.name"]),
        ({"projectId": UUID} | REGISTRY, {"projectId": OTHER_UUID}, ["registry.name"]),
        (REGISTRY | BACKUP, {"zone": "pl-waw-2"}, ["backup.bucket"]),
        (ELSEWHERE, OWN_CLUSTER, ["backup.folder"]),
        (ELSEWHERE, OWN_CLUSTER | {"backup.folder": "staging"}, []),
        (MIRROR | DISK | ADOPTED, OWN_CLUSTER, ["cluster.importId", "minio.backup.bucket", "volumes.bin-cache.disk"]),
    ],
)
def test_what_two_stacks_cannot_both_have_is_a_warning(tmp_path, both, staging, settings):
    project = write_project(tmp_path, both)
    add_stack(project, both | staging)
    assert shared(project) == settings


@pytest.mark.parametrize("command", ["check", "preview"])
def test_a_copied_stack_file_warns_and_stops_nothing(tmp_path, command):
    add_stack(write_project(tmp_path))
    result = foxctl(command, "--stack", "staging", "--json", cwd=tmp_path)
    found = {(each["rule"], each["object"], each["file"]) for each in json.loads(result.stdout)["findings"]}
    assert (result.status, found) == (0, {("shared-name", "Stack/prod", "Pulumi.staging.yaml")})


@pytest.mark.parametrize("content", [b"", b"config: [", b"\xff\x00", b"config: {zone: 1}", b"encryptionsalt: x", None])
def test_a_sibling_that_cannot_be_read_stops_not_even_a_strict_stack(tmp_path, content):
    project = write_project(tmp_path, {"strict": True})
    file = project.sibling("staging").stack_file
    file.mkdir() if content is None else file.write_bytes(content)
    platform = load_platform(project)
    assert check(platform) == []
    assert any(note.startswith("Pulumi.staging.yaml has a mistake") for note in platform.notes)


def test_a_new_stack_has_names_of_its_own_and_nothing_of_the_others(tmp_path):
    secret = {"minioRootPassword": {"secure": "v1:cipher"}}
    adopted = {"imports": ["Service/minio"], "namespace.importId": "foxhunt", "cluster.network.name": "lan"}
    project = write_project(tmp_path, REGISTRY | BACKUP | MIRROR | DISK | ADOPTED | secret | adopted)
    project.stack_file.write_text(before := f"encryptionsalt: v1:pepper\n{project.stack_file.read_text()}")

    result = foxctl("stack", "new", "staging", cwd=tmp_path)

    staging = project.sibling("staging")
    assert result.status == 0 and "volumes.bin-cache.disk" in result.stdout and "minioRootPassword" in result.stdout
    assert not [word for word in ("cipher", "pepper", "import", UUID) if word in staging.stack_file.read_text()]
    settings = read_settings(staging.stack_file)
    assert (settings["cluster"]["name"], settings["backup"]["bucket"]) == ("foxhunt-staging", "foxhunt-backup-staging")
    assert str(yaml.safe_load(staging.stack_file.read_text())["config"]["foxhunt:pools"]) == str(prod_config()["pools"])
    assert shared(staging) == shared(project) == [] and project.stack_file.read_text() == before


@pytest.mark.parametrize(
    ("name", "problem"),
    [("prod", "exists already"), ("../up", "is not a name"), ("a" * 30, "63")],
)
def test_a_new_stack_that_cannot_be_made_writes_nothing(tmp_path, name, problem):
    write_project(tmp_path, REGISTRY | {"registry.name": "r" * 40})
    before = {file: file.read_bytes() for file in tmp_path.glob("*.yaml")}
    result = foxctl("stack", "new", name, cwd=tmp_path)
    assert result.status == 2 and problem in result.stderr
    assert {file: file.read_bytes() for file in tmp_path.glob("*.yaml")} == before


def test_a_stack_adds_to_and_replaces_the_shared_manifests(tmp_path):
    project = write_project(tmp_path, manifests={"a.yaml": config_map("a", "shared")})
    staging = add_stack(project, OWN_CLUSTER | {"manifests": ["manifests", "manifests-staging"]})
    for folder, names in {"manifests/staging": "b", "manifests-staging": "ac"}.items():
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "more.yaml").write_text("---\n".join(config_map(name, folder) for name in names))

    def deployed(stack):
        platform = load_platform(stack)
        names = [each.name for each in platform.manifests if each.author == "team"]
        return {name: find(platform, "ConfigMap", name)["data"]["a"] for name in names}

    assert deployed(project) == {"a": "shared", "b": "manifests/staging"}
    assert deployed(staging) == {"a": "manifests-staging", "b": "manifests/staging", "c": "manifests-staging"}
    covered = yaml.safe_load(foxctl("check", "--stack=staging", "--json", cwd=tmp_path).stdout)["coverage"]
    assert "manifests-staging/more.yaml" in [each["file"] for each in covered]


@pytest.mark.parametrize(
    ("folders", "problem"),
    [
        (["manifests", "manifest-staging"], "has no folder manifest-staging"),
        (["manifests", "manifests/staging"], "every stack that reads manifests would deploy it"),
        (["/srv/manifests"], "is not a folder's path from the project"),
        (["."], "is not a folder's path from the project"),
    ],
)
def test_a_wrong_folder_of_manifests_is_refused(tmp_path, folders, problem):
    write_project(tmp_path, {"manifests": folders})
    (tmp_path / "manifests/staging").mkdir()
    result = foxctl("check", cwd=tmp_path)
    assert result.status == 2 and problem in result.stderr


def test_check_notices_a_renamed_project(tmp_path):
    write_project(tmp_path)
    (tmp_path / "Pulumi.yaml").write_text("name: staging\nruntime: python\n")
    result = foxctl("check", cwd=tmp_path)
    assert result.status == 2 and "Pulumi.yaml:1: The project must have `name: foxhunt`" in result.stderr
