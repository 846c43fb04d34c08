"""A stand-in for Presto that speaks its documented client protocol, and runs no SQL. Run as: ROLE ETC_DIR.

A statement that holds the text of $STAND_IN_FAIL fails, and one that holds $STAND_IN_HANG never ends.
"""

import json
import os
import sys
import time
import urllib.request
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

nodes, statements, refused = {}, {}, set()


class Coordinator(BaseHTTPRequestHandler):
    def do_PUT(self):
        nodes[self.path] = json.loads(self._body())
        self._send(202, {})

    def do_POST(self):
        if self.path != "/v1/statement" or not self.headers["X-Presto-User"]:
            return self._send(400, {})
        query_id = f"20260101_000000_{len(statements):05}_abcde"
        statements[query_id] = self._body()
        return self._send(200, self._page(query_id, 0))

    def do_GET(self):
        match self.path.split("/")[2:]:
            case ["info"]:
                self._send(200, {"coordinator": True, "starting": False})
            case ["node"]:
                self._send(200, list(nodes.values()))
            case ["query", query_id]:
                self._send(200, {"queryId": query_id, "query": statements[query_id], "queryStats": {"totalDrivers": 1}})
            case ["statement", query_id, "2"] if query_id not in refused:
                refused.add(query_id)
                self._send(503, {})  # A client must ask again.
            case ["statement", query_id, token]:
                self._send(200, self._page(query_id, int(token)))

    def do_DELETE(self):
        self.send_response(204)
        self.end_headers()

    def _page(self, query_id, token):
        """Queued, then two pages of rows, then the end."""
        sql = statements[query_id]
        more = {"nextUri": f"http://{self.headers['Host']}/v1/statement/{query_id}/{token + 1}"}
        if token and os.environ.get("STAND_IN_HANG", "\0") in sql:
            time.sleep(0.2)
            return {"id": query_id, "stats": {"state": "RUNNING"}, **more}
        if token == 3 and os.environ.get("STAND_IN_FAIL", "\0") in sql:
            error = {"errorName": "GENERIC_INTERNAL_ERROR", "message": "out of memory"}
            return {"id": query_id, "stats": {"state": "FAILED"}, "error": error}
        if token == 3:
            return {"id": query_id, "stats": {"state": "FINISHED"}}
        rows = {"columns": [{"name": "_col0", "type": "bigint"}], "data": [[1], [2]]} if token else {}
        return {"id": query_id, "stats": {"state": "RUNNING" if token else "QUEUED"}, **rows, **more}

    def _body(self):
        return self.rfile.read(int(self.headers["Content-Length"])).decode()

    def _send(self, status, content):
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())


def announce(config):
    """Tells the coordinator what a test wants to know of a worker: its settings, and whether nsys started it."""
    env = {name: value for name, value in os.environ.items() if name.startswith(("KVIKIO", "CUFILE", "TUNED"))}
    if "CUFILE_LOGFILE_PATH" in env and "STAND_IN_CUFILE_LOG" in os.environ:
        Path(env["CUFILE_LOGFILE_PATH"]).write_text(os.environ["STAND_IN_CUFILE_LOG"])
    profiled = "nsight" in os.environ.get("LD_PRELOAD", "")
    node = {"id": config["node.id"], "env": env, "profiled": profiled}
    url = f"{config['discovery.uri']}/v1/announcement/{config['node.id']}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    while True:
        with suppress(OSError):
            direct.open(urllib.request.Request(url, json.dumps(node).encode(), method="PUT")).close()
        time.sleep(0.3)


if __name__ == "__main__":
    role, etc = sys.argv[1:]
    lines = [line for file in Path(etc).glob("*.properties") for line in file.read_text().splitlines()]
    config = dict(line.split("=", 1) for line in lines)
    print(f"This is a stand-in for Presto's {role}.", flush=True)
    if role == "worker":
        announce(config)
    ThreadingHTTPServer(("127.0.0.1", int(config["http-server.http.port"])), Coordinator).serve_forever()
