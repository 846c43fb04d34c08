"""A pipeline knows how a run ended only from the exit status of `foxctl run`."""

import json
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Thread

import pytest

from foxctl.runs import following
from tests.support.cli import foxctl
from tests.support.stacks import write_project
from tests.support.workloads import as_yaml, on, stored, task

TEMPLATE = stored(task(**on("ci-compile")), name="backtest")
RAN = {"nodes": {"1": {"id": "1", "name": "backtest-1", "type": "Pod", "phase": "Succeeded"}}}


class Api(BaseHTTPRequestHandler):
    """Holds one template, and gives its run the next of the server's phases at each look."""

    def do_POST(self):
        self.rfile.read(int(self.headers["Content-Length"]))
        self.answer({"metadata": {"name": "backtest-1"}})

    def do_GET(self):
        if self.path.endswith("/workflowtemplates/backtest"):
            self.answer(TEMPLATE)
        elif not self.path.endswith("/workflows/backtest-1"):
            self.answer({"items": []})
        elif self.server.phases:
            status = {"phase": self.server.phases.pop(0), **self.server.status}
            self.answer({"metadata": {"name": "backtest-1"}, "status": status})
        else:
            self.answer({"kind": "Status", "code": 404}, 404)  # Ends a wait that has missed the last phase.

    def answer(self, body, status=200):
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def api(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        kubeconfig = {
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{server.server_port}"}}],
            "users": [{"name": "test", "user": {"token": "test"}}],
        }
        (tmp_path / "kubeconfig").write_text(json.dumps(kubeconfig))
        monkeypatch.setenv("KUBECONFIG", str(tmp_path / "kubeconfig"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(following, "_POLL_SECONDS", 0)
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize(
    ("phase", "steps", "status", "verdict"),
    [
        ("Succeeded", RAN, 0, "succeeded"),
        ("Succeeded", {"offloadNodeStatusVersion": "fnv:1"}, 0, "succeeded"),
        ("Succeeded", {}, 1, "failed: it was ended before its first step"),
        ("Failed", RAN, 1, "failed"),
        ("Error", RAN, 1, "failed"),
    ],
)
def test_only_a_run_that_succeeded_exits_0(api, tmp_path, phase, steps, status, verdict):
    api.phases, api.status = ["", "Pending", "Running", phase], steps
    project = write_project(tmp_path / "project", manifests={"backtest.yaml": as_yaml(TEMPLATE)})
    result = foxctl("run", "backtest", cwd=project.root)
    assert result.status == status, result.stderr
    assert result.stdout.startswith(f"backtest-1 {verdict}") and api.phases == []
