"""A volume that a real MinIO wrote as root, opened by a real MinIO as the stack's user. It needs root."""

import os
import shutil
import signal
import subprocess
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import pytest
from minio.commonconfig import ENABLED
from minio.versioningconfig import VersioningConfig

from foxctl.doctor.minio import COUNT_OBJECTS
from foxctl.sandbox.toolchain.tools import tool
from tests.support.images import in_image
from tests.support.minio import ROOT_USER, running_minio
from tests.support.stacks import find, prod_platform

POD = find(prod_platform(), "Deployment", "minio")["spec"]["template"]["spec"]
USER = {"user": POD["securityContext"]["runAsUser"], "group": POD["securityContext"]["runAsGroup"], "extra_groups": []}
OBJECTS = {
    (bucket, f"run {number}/file"): Random(f"{bucket}{number}").randbytes(300_000 if number % 2 else 100)
    for bucket in ("binaries", "models", "results")
    for number in range(4)
}
KILLS_HALFWAY_THROUGH_MODELS = """#!/bin/sh
case $* in */models) {chown} -R "$3" "$4/run 0" && {chown} "$3" "$4"; kill -KILL $PPID; exit 1;; esac
exec {chown} "$@"
"""


@pytest.fixture
def folder():
    """Unlike pytest's own, other users can enter it."""
    assert os.geteuid() == 0, "Only root can change the owner of files. Run this test as root, or in a container."
    with TemporaryDirectory() as name:
        Path(name).chmod(0o777)
        shutil.copy(tool("minio"), name)
        yield Path(name)


def own_volume(folder, first_on_path=""):
    """The init container's rendered command. Only the path of the mount differs."""
    container, path = in_image(POD["initContainers"][0], folder / "image")
    [mount] = container["volumeMounts"]
    command = [str(folder / "data") if word == mount["mountPath"] else word for word in container["command"]]
    return subprocess.run(command, env={"PATH": first_on_path + path}, capture_output=True, text=True)


def counts(server):
    """By the command that doctor prints."""
    _, path = in_image(POD["containers"][1], server.folder / "image", [tool("mc").parent])
    env = {
        "PATH": path,
        "HOME": str(server.folder),
        "TMPDIR": str(server.folder),
        "MINIO_ROOT_USER": ROOT_USER,
        "MINIO_ROOT_PASSWORD": server.password,
    }
    command = ["sh", "-c", COUNT_OBJECTS, "count", server.url, server.folder / "data"]
    return subprocess.run(command, env=env, capture_output=True, text=True).stdout


@pytest.mark.parametrize("interrupted", [False, True])
def test_a_volume_that_root_wrote_opens_whole_for_the_stacks_user(folder, interrupted):
    with running_minio(folder) as old:
        for bucket in {bucket for bucket, _ in OBJECTS}:
            old.client().make_bucket(bucket)
        old.client().set_bucket_versioning("models", VersioningConfig(ENABLED))
        earlier = old.put("models", "run 0/file", b"an earlier version").version_id
        for (bucket, name), content in OBJECTS.items():
            old.put(bucket, name, content)
        (folder / "data/lost+found").mkdir(mode=0o700)
        before = counts(old)
    assert before == "binaries 4\nmodels 4\nresults 4\n"
    shutil.rmtree(folder / ".minio", ignore_errors=True)  # The pod's home is not on the volume.

    if interrupted:
        (folder / "chown").write_text(KILLS_HALFWAY_THROUGH_MODELS.format(chown=shutil.which("chown")))
        (folder / "chown").chmod(0o700)
        assert own_volume(folder, f"{folder}:").returncode == -signal.SIGKILL
        assert {each.stat().st_uid for each in (folder / "data/models").iterdir()} == {0, USER["user"]}
    assert "Changing the owner" in own_volume(folder).stdout
    again = own_volume(folder)
    assert (again.returncode, again.stdout) == (0, "")

    with running_minio(folder, program=folder / "minio", **USER) as new:
        assert counts(new) == before
        assert {key: new.read(*key) for key in OBJECTS} == OBJECTS
        assert new.client().get_object("models", "run 0/file", version_id=earlier).read() == b"an earlier version"
        new.put("results", "run 1/file", b"overwritten")
        assert new.read("results", "run 1/file") == b"overwritten"

    subprocess.run(["chown", "-R", "0:0", folder / "data/models"], check=True)
    with running_minio(folder, program=folder / "minio", **USER) as half_changed:
        assert counts(half_changed) != before
