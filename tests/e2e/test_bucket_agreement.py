"""The rules' verdict on an artifact's bucket and key, against what a real MinIO answers to the same request."""

from itertools import product

import pytest
from minio import S3Error

from foxcore.rules.check import check
from tests.support.minio import running_minio
from tests.support.network import WITH_MINIO, location, transferring
from tests.support.workloads import small_platform

PLATFORM = small_platform(**WITH_MINIO)
STORE = PLATFORM.site.store
KEYS = (STORE.workflows_key, STORE.runners_key, STORE.reader_key)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_minio(tmp_path_factory.mktemp("minio")) as server:
        done = server.create_buckets(PLATFORM)
        assert done.returncode == 0, done.stdout + done.stderr
        for bucket in STORE.buckets:
            server.put(bucket, "a", b"data")
        yield server


def is_refused(request, *arguments):
    try:
        request(*arguments)
    except S3Error:
        return True
    return False


def test_the_rules_refuse_exactly_what_minio_refuses(server):
    templates, refused = [], set()
    for number, (key, bucket, side) in enumerate(product(KEYS, (*STORE.buckets, "nowhere"), ("inputs", "outputs"))):
        s3 = location(bucket, accessKeySecret=key.access_key_ref, secretKeySecret=key.secret_key_ref)
        templates.append(transferring(s3, side, name=f"t{number}"))
        client = server.scoped_client(PLATFORM, key)
        request = (client.stat_object, bucket, "a") if side == "inputs" else (server.put, bucket, "a", b"new", client)
        if is_refused(*request):
            refused.add(f"WorkflowTemplate/t{number}")
    assert 0 < len(refused) < len(templates)
    assert {each.object for each in check(small_platform(*templates, **WITH_MINIO)) if each.is_error} == refused


def test_a_scoped_key_cannot_even_ask_to_create_a_bucket_that_it_writes(server):
    with pytest.raises(S3Error, match="AccessDenied"):
        server.scoped_client(PLATFORM, STORE.workflows_key).make_bucket("foxhunt-models")
