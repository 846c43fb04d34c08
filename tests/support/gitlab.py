"""A stand-in for the part of GitLab's API that holds one merge request's notes."""

import json
import re
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

TOKEN = "a-project-access-token"
BOT, SOMEONE_ELSE = 7, 8
_NOTES = re.compile(r"/api/v4/projects/42/merge_requests/5/notes(?:/(\d+))?")


class StandInGitLab(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.notes = []
        self._ids = count(1)

    @property
    def variables(self):
        """What a merge request's job has."""
        return {
            "GITLAB_TOKEN": TOKEN,
            "CI_SERVER_URL": self.url,
            "CI_MERGE_REQUEST_PROJECT_ID": "42",
            "CI_MERGE_REQUEST_IID": "5",
        }

    @property
    def reports(self):
        return [note["body"] for note in self.notes if note["author"]["id"] == BOT]

    def add_note(self, body, author):
        self.notes.append({"id": next(self._ids), "body": body, "author": {"id": author}})
        return self.notes[-1]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        address = urlsplit(self.path)
        content = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = json.loads(content or "{}").get("body", "")
        if self.headers["PRIVATE-TOKEN"] != TOKEN:
            return self._answer(401, {"message": "401 Unauthorized"})
        if address.path == "/api/v4/user":
            return self._answer(200, {"id": BOT, "username": "project_42_bot"})
        if not (match := _NOTES.fullmatch(address.path)):
            return self._answer(404, {"message": "404 Not found"})
        if len(body) > 1_000_000:
            return self._answer(400, {"message": "Note is too long"})
        if self.command == "GET":
            return self._page(address.path, dict(parse_qsl(address.query)))
        if self.command == "POST":
            return self._answer(201, self.server.add_note(body, BOT))
        [note] = [note for note in self.server.notes if note["id"] == int(match[1])]
        if self.command == "DELETE":
            self.server.notes.remove(note)
        note["body"] = body
        return self._answer(200, note)

    do_POST = do_PUT = do_DELETE = do_GET  # noqa: N815

    def _page(self, path, query):
        notes = self.server.notes if query.get("sort") == "asc" else self.server.notes[::-1]
        page, size = int(query.get("page", 1)), min(100, int(query.get("per_page", 20)))
        following = f'<{self.server.url}{path}?{urlencode(query | {"page": page + 1})}>; rel="next"'
        self._answer(200, notes[(page - 1) * size : page * size], following if page * size < len(notes) else None)

    def _answer(self, status, data, link=None):
        content = json.dumps(data).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        if link:
            self.send_header("Link", link)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass


@contextmanager
def stand_in_gitlab():
    with StandInGitLab() as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
