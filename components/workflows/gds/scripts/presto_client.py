"""Presto's client protocol: POST a statement, then follow `nextUri` until there is none."""

import json
import time
import urllib.request
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError

_HEADERS = {"X-Presto-User": "benchmark", "X-Presto-Catalog": "hive", "X-Presto-Schema": "tpch"}
_BUSY = (502, 503, 504)
_BUSY_TRIES = 100


class PrestoError(Exception):
    def __init__(self, message: str, query_id: str | None = None) -> None:
        super().__init__(message)
        self.query_id = query_id


@dataclass(frozen=True)
class Execution:
    query_id: str
    seconds: float
    rows: int


class Presto:
    def __init__(self, url: str) -> None:
        self._url = url
        self._opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))

    def get(self, path: str) -> Any:
        return self._request("GET", self._url + path)

    def execute(self, sql: str, between_pages: Callable[[], None]) -> Execution:
        """The query is cancelled if `between_pages` raises."""
        started = time.monotonic()
        page, rows = self._request("POST", f"{self._url}/v1/statement", sql.encode()), 0
        while True:
            rows += len(page.get("data") or [])
            if error := page.get("error"):
                raise PrestoError(f"{error.get('errorName')}: {error.get('message')}", page["id"])
            if not page.get("nextUri"):
                return Execution(page["id"], round(time.monotonic() - started, 3), rows)
            try:
                between_pages()
            except Exception:
                with suppress(PrestoError):
                    self._request("DELETE", page["nextUri"])
                raise
            page = self._request("GET", page["nextUri"])

    def _request(self, method: str, url: str, body: bytes | None = None) -> Any:
        request = urllib.request.Request(url, body, {**_HEADERS, "Content-Type": "text/plain"}, method=method)
        for _ in range(_BUSY_TRIES):
            try:
                with self._opener.open(request, timeout=120) as response:
                    return json.load(response)
            except (OSError, HTTPException, ValueError) as error:
                if not (isinstance(error, HTTPError) and error.code in _BUSY):
                    raise PrestoError(f"{method} {url}: {error}") from None
            time.sleep(0.1)
        raise PrestoError(f"{method} {url}: The coordinator stays busy.")
