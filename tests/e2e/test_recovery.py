"""Each disaster of docs/operate/recovery.md, one after another, fixed by the commands that stand there.

Real: Pulumi, Kubernetes, MinIO, restic and every byte. Stand-ins: Scaleway, its bucket, and the kubelet.
"""

import re
import shlex
from random import Random

import pytest

from foxctl.replacement import BUCKET, CLUSTER, POOL, PROJECT, VOLUME
from tests.support.rehearsal import Operator
from tests.support.sandbox import succeeded, wait_until
from tests.support.stacks import ROOT, prod_platform
from tests.support.storage import MINIO_CLAIM, checksum, checksums, files_of, minio_of, only_storage

MODELS, CLAIM = "foxhunt-models", "training-data-pvc"
OBJECTS = {
    "runs/best/model.bin": Random(1).randbytes(3 * 2**20),
    "runs/best/métriques 1.json": b'{"loss": 0.1}',
    "runs/empty": b"",
}
FILES = {"bars/2026.dbn": Random(2).randbytes(2**20), ".hidden": b"too"}
EVERYTHING = [{name: checksum(content) for name, content in each.items()} for each in (OBJECTS, FILES)]


def commands_under(heading):
    section = (ROOT / "docs/operate/recovery.md").read_text().partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
    [block] = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    return block


def follow(bench, heading):
    Operator(bench).run(f"bash -exo pipefail -c {shlex.quote(commands_under(heading))}")


def lose(bench, *what):
    Operator(bench).run(shlex.join(["foxctl", "sandbox", "lose", *what]))


def held(bench):
    wait_until(lambda: bench.get("deployment", "minio")["status"].get("readyReplicas"))
    minio = minio_of(bench)
    return [
        {name: checksum(minio.read(MODELS, name)) for name in minio.names(MODELS)},
        checksums(files_of(bench, CLAIM)),
    ]


def ids(bench, kind):
    return {each.id for each in bench.cloud.all(kind)}


@pytest.fixture(scope="module")
def bench(sandbox):
    others = [bucket for bucket in prod_platform().site.store.buckets if bucket != MODELS]
    sandbox.edit(only_storage)
    sandbox.edit({f"volumes.{CLAIM}": {"size": "10Gi"}, "backup": {"enabled": True, "exclude": others}})
    succeeded(sandbox.up())
    sandbox.bind(CLAIM)
    for name, content in OBJECTS.items():
        minio_of(sandbox).put(MODELS, name, content)
    for name, content in FILES.items():
        (file := files_of(sandbox, CLAIM) / name).parent.mkdir(exist_ok=True)
        file.write_bytes(content)
    Operator(sandbox).run("foxctl backup now")
    return sandbox


def test_a_claim_comes_back_from_its_retained_disk(bench):
    minio_of(bench).put(MODELS, "in no backup", b"new")
    bench.kubectl("delete", "pvc", MINIO_CLAIM, "--namespace=foxhunt", "--wait=false")
    bench.kubectl("delete", "pods", "--selector=app.kubernetes.io/name=minio", "--namespace=foxhunt")
    succeeded(bench.up("--refresh"))
    wait_until(lambda: bench.get("deployment", "minio")["status"].get("readyReplicas"))
    assert not list(files_of(bench, MINIO_CLAIM).glob(f"{MODELS}/*"))

    assert commands_under("A claim") == "foxctl doctor\n"
    operator = Operator(bench)
    [remade] = [each for each in operator.doctor() if each["severity"] == "error"]
    operator.run(" && ".join(remade["commands"]))

    objects, files = EVERYTHING
    assert held(bench) == [objects | {"in no backup": checksum(b"new")}, files]
    minio_of(bench).client().remove_object(MODELS, "in no backup")


def test_an_object_comes_back_from_the_backup(bench):
    minio_of(bench).client().remove_object(MODELS, "runs/best/model.bin")
    assert held(bench) != EVERYTHING
    follow(bench, "An object")
    assert held(bench) == EVERYTHING


def test_a_disk_comes_back_from_the_backup(bench):
    lost = files_of(bench, MINIO_CLAIM)
    lose(bench, "disk", MINIO_CLAIM)
    assert not lost.exists()
    wait_until(lambda: bench.get("events", "--field-selector=reason=FailedAttachVolume"))
    assert ("missing-disk", f"foxhunt/{MINIO_CLAIM}") in [
        (it["check"], it["subject"]) for it in Operator(bench).doctor()
    ]
    follow(bench, "A disk")
    assert held(bench) == EVERYTHING


def test_the_zone_comes_back_from_the_backup_in_another(bench):
    cluster = ids(bench, CLUSTER)
    lose(bench, "zone", "fr-par-2")
    assert ids(bench, VOLUME) == set()
    follow(bench, "The zone")
    assert held(bench) == EVERYTHING
    assert {each.properties["zone"] for kind in (POOL, VOLUME) for each in bench.cloud.all(kind)} == {"fr-par-1"}
    assert ids(bench, CLUSTER) == cluster
    assert [each for each in Operator(bench).doctor() if each["severity"] == "error"] == []


def test_the_cluster_and_the_state_come_back_from_git_the_passphrase_and_the_backup(bench):
    lose(bench, "cluster")
    assert (bench.engine.checkpoint(), ids(bench, VOLUME), ids(bench, CLUSTER)) == ({}, set(), set())
    assert bench.get("secrets") == []
    follow(bench, "The cluster and the state")
    assert held(bench) == EVERYTHING
    follow(bench, "Afterwards")


def test_destroy_is_refused_and_once_allowed_leaves_the_disks_and_the_backup(bench):
    refused = bench.pulumi("destroy", "--yes")
    assert not refused.ok and "protected" in refused.output
    files = files_of(bench, CLAIM)
    Operator(bench).run("pulumi state unprotect --all && pulumi destroy --skip-preview")
    assert {each.type for each in bench.cloud.stored.read().resources} == {VOLUME, BUCKET, PROJECT}
    assert checksums(files) == EVERYTHING[1]
    assert list(bench.state.folder.glob("buckets/foxhunt-backup/restic/snapshots/*"))
