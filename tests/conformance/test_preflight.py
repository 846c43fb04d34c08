"""Preflight and the simulated API, against recorded answers of Scaleway's."""

import json
from contextlib import contextmanager
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qs, urlsplit
from uuid import uuid4

import pytest
import requests

from foxctl.live import scaleway_calls
from foxctl.preflight import cluster
from foxctl.replacement import REGISTRY
from foxctl.sandbox.scaleway.api import ACCESS_KEY, conditions_of, simulated_api
from foxctl.sandbox.scaleway.cloud import Cloud
from tests.support.cli import foxctl
from tests.support.stacks import write_project

NOT_RECORDED = {"status": 404, "headers": {}, "body": {"message": "made up: not recorded"}}


@pytest.fixture(scope="module")
def recorded(shared):
    return {file.stem: json.loads(file.read_text()) for file in (shared / "data/scaleway-api").glob("*.json")}


def question(url):
    query = parse_qs(urlsplit(url).query)
    return urlsplit(url).path, *query.get("page", ["1"]), *query.get("api_ids", [])


@contextmanager
def replaying(answer):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            found = answer(self.path)
            self.send_response(found["status"])
            for name, value in found["headers"].items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(json.dumps(found["body"]).encode() if found["body"] else b"")

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@pytest.fixture
def preflight(tmp_path, monkeypatch):
    class OnTheDayOfRecording(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime(2026, 8, 18, tzinfo=UTC)

    monkeypatch.setattr(cluster, "datetime", OnTheDayOfRecording)
    monkeypatch.setattr(scaleway_calls, "sleep", lambda _: None)
    keys = {"ACCESS_KEY": ACCESS_KEY, "SECRET_KEY": uuid4(), "DEFAULT_ORGANIZATION_ID": uuid4()}
    for name, value in (keys | {"CONFIG_PATH": tmp_path / "none.yaml"}).items():
        monkeypatch.setenv(f"SCW_{name}", str(value))

    def run(answer, changes=None):
        with replaying(answer) as url:
            monkeypatch.setenv("SCW_API_URL", url)
            result = foxctl("preflight", "--json", cwd=write_project(tmp_path, changes).root)
        return result.status, {(each["check"], each["subject"]): each for each in json.loads(result.stdout)["items"]}

    return run


def test_the_recorded_answers_are_read_rightly(preflight, recorded):
    answers = {question(each["url"]): each for each in recorded.values() if each["status"] == 200}
    # Only two types of the second page were kept. The other pages are made up, and empty.
    kept = recorded["server-types-fr-par-2-trimmed"]
    for page in "13":
        answers[question(kept["url"].replace("page=2", f"page={page}"))] = kept | {"body": {"servers": {}}}
    pools = {
        "pools.sxm": {"nodeType": "H100-SXM-2-80G", "min": 0, "max": 1},
        "pools.pcie": {"nodeType": "H100-1-80G", "min": 0, "max": 1},
        "pools.far": {"nodeType": "POP2-HM-16C-128G", "min": 0, "max": 1, "zone": "fr-par-3"},
    }
    _, items = preflight(lambda url: answers.get(question(url), NOT_RECORDED), pools)
    expected = {
        ("stock", "H100-1-80G in fr-par-2"): ("warn", "shortage"),
        ("stock", "L40S-1-48G in fr-par-2"): ("warn", "Scarce"),
        ("stock", "PRO2-XS in fr-par-2"): ("pass", "In stock"),
        ("node-type", "L40S-1-48G in fr-par-2"): ("pass", "Offered"),
        ("size", "L40S-1-48G in fr-par-2"): ("pass", "As the preview assumes"),
        ("price", "H100-SXM-2-80G in fr-par-2"): ("pass", "EUR 6.6198 an hour"),
        ("price", "POP2-HM-16C-128G in fr-par-3"): ("pass", "EUR 1.236 an hour"),
        ("price", "POP2-HM-16C-128G in fr-par-2"): ("not checked", "no single price"),
        ("version", "Kubernetes 1.36"): ("pass", "until 2027-09-07"),
        ("quota", "L40S-1-48G in fr-par-2"): ("not checked", "404"),
    }
    for key, (verdict, words) in expected.items():
        assert items[key]["verdict"] == verdict and words in items[key]["message"], items[key]


@pytest.mark.parametrize(("code", "status"), [(401, 1), (403, 1), (429, 2)])
def test_a_recorded_refusal_is_named_and_nothing_passes(preflight, recorded, code, status):
    exit_code, items = preflight(lambda _: recorded[f"error-{code}"])
    assert exit_code == status and f"({code})" in items["key", "Kubernetes"]["message"]
    assert {each["verdict"] for each in items.values()} <= {"fail", "warn", "not checked"}


def unlike(ours, theirs, path=""):
    """Each field of ours that the recording lacks, or has with another type."""
    if isinstance(ours, dict) and isinstance(theirs, dict):
        if path.endswith(".servers"):
            ours = {name: ours[name] for name in ours.keys() & theirs.keys()}
            assert ours
        for key, value in ours.items():
            yield from unlike(value, theirs.get(key), f"{path}.{key}")
    elif isinstance(ours, list) and isinstance(theirs, list):
        yield from unlike(ours[0], theirs[0], path)
    elif type(ours) is not type(theirs):
        yield f"{path}: {ours!r}, recorded {theirs!r}"


def test_the_simulated_api_answers_in_the_recorded_shapes(recorded, tmp_path):
    cloud = Cloud(tmp_path)
    cloud.create(REGISTRY, {"name": "test-cr-data", "region": "pl-waw"})
    assert len(recorded) == 12
    with simulated_api(cloud) as client:
        for name, each in recorded.items():
            with conditions_of(cloud).edit() as conditions:
                conditions.faults = {} if each["status"] == 200 else {"/": each["status"]}
            url = each["url"].replace("https://api.scaleway.com", client.api_url)
            ours = requests.get(url, headers={"x-auth-token": client.secret_key}, timeout=60)
            assert ours.status_code == each["status"], name
            assert ("X-Total-Count" in ours.headers) == ("X-Total-Count" in each["headers"]), name
            body = ours.json() if ours.content else None
            assert list(unlike(body, each["body"], name)) == []
            assert each["status"] != 200 or body.keys() == each["body"].keys(), name
