"""Doctor reads an s3:// backend from a real MinIO."""

import json

import pytest

from foxcore.errors import InputError
from foxctl.live.state import read_state
from tests.support.minio import ROOT_USER, running_minio
from tests.support.stacks import PROD


def test_the_state_and_its_lock_are_read_from_a_bucket_and_a_refusal_is_a_clear_error(tmp_path):
    pool = {"urn": "urn:pulumi:prod::foxhunt::x:Pool::a", "type": "x:Pool", "id": "1", "custom": True}
    files = {
        "stacks/foxhunt/prod.json": {"checkpoint": {"latest": {"resources": [pool]}}},
        "stacks/foxhunt/prod.json.bak": {},
        "locks/organization/foxhunt/prod/one.json": {"pid": 1},
        "locks/organization/foxhunt/prod-2/other.json": {"pid": 2},
    }
    with running_minio(tmp_path) as server:
        server.client().make_bucket("state")
        for name, content in files.items():
            server.put("state", f"team/.pulumi/{name}", json.dumps(content).encode())
        url = f"s3://state/team?endpoint={server.url}&region=us-east-1"
        keys = {"AWS_ACCESS_KEY_ID": ROOT_USER, "AWS_SECRET_ACCESS_KEY": server.password}
        state = read_state(url, PROD, keys)
        assert (state.find("Pool", "a").id, state.locks) == ("1", ({"pid": 1},))
        with pytest.raises(InputError, match="answered SignatureDoesNotMatch"):
            read_state(url, PROD, keys | {"AWS_SECRET_ACCESS_KEY": "a-wrong-key"})
    with pytest.raises(InputError, match="cannot be reached"):
        read_state(url, PROD, keys)
