"""The one place where foxctl calls Scaleway. It adds to the SDK a time-out, retries, and errors that name the cause."""

# mypy: disable-error-code="import-untyped"

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from itertools import count
from threading import Thread
from time import monotonic, sleep
from typing import Any, TypeVar

from scaleway import Client

from foxcore.catalog.node_types import canonical
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.console import progress

TIMEOUT_SECONDS = 10
WAITS: tuple[float, ...] = (1.0, 2.0, 4.0)
"""The seconds before each retry. A call that got no answer at all has only the first."""
_INSTANCE_PAGE = 50
_PERMISSION_SETS = {
    "k8s": "KubernetesReadOnly",
    "block": "BlockStorageReadOnly",
    "instance": "InstancesReadOnly",
    "registry": "ContainerRegistryReadOnly",
    "private-networks": "PrivateNetworksReadOnly",
    "vpcs": "VPCReadOnly",
    "quota": "OrganizationReadOnly",
    "iam": "IAMReadOnly",
}
_CHECK_NETWORK = "Check the network, any proxy and SCW_API_URL."
_TRY_LATER = "Try again in a minute."
T = TypeVar("T")


class ApiError(InputError):
    def __init__(self, problem: str, fix: str = "", status: int | None = None, *, is_transient: bool = False) -> None:
        super().__init__(f"{problem} {fix}".strip())
        self.problem, self.fix, self.status, self.is_transient = problem, fix, status, is_transient
        self.path = ""


class Calls:
    """All the calls of one command, which share a deadline."""

    def __init__(self, client: Client, seconds: float) -> None:
        self.client = client
        self.errors: list[ApiError] = []
        self.successes = 0
        self._name = f"Scaleway's API at {client.api_url}"
        self._seconds, self._deadline = seconds, monotonic() + seconds

    def api(self, kind: Callable[[Client], Any]) -> Any:
        """One of the SDK's classes, whose methods raise ApiError."""
        api = kind(self.client)
        api._request = partial(self._request, api._request)
        return api

    def _request(self, send: Callable[..., Any], method: str, path: str, **options: Any) -> Any:
        if not self.successes and len(self.errors) > 1 and all(each.is_transient for each in self.errors):
            raise self.errors[-1]  # The whole API is out of reach: further calls would only wait as long.
        waits = WAITS
        for attempt in count():
            try:
                response = self._answer(partial(send, method, path, **options), path)
                break
            except ApiError as error:
                if not error.status:
                    waits = WAITS[:1]
                if not error.is_transient or attempt >= len(waits) or waits[attempt] >= self._seconds_left():
                    error.path = path
                    self.errors.append(error)
                    raise
                progress(f"{error.problem} Trying again in {waits[attempt]:g} s.")
                sleep(waits[attempt])
        self.successes += 1
        return response

    def _seconds_left(self) -> float:
        return self._deadline - monotonic()

    def _answer(self, send: Callable[[], Any], path: str) -> Any:
        left = self._seconds_left()
        try:
            response = _within(min(left, TIMEOUT_SECONDS), send)
            if not response.ok:
                raise self._refusal(response, path)
            response.json()
        except TimeoutError:
            limit = TIMEOUT_SECONDS if left > TIMEOUT_SECONDS else self._seconds
            problem = f"{self._name} did not answer within {limit:g} seconds."
            raise ApiError(problem, _CHECK_NETWORK, is_transient=True) from None
        except (ValueError, TypeError):
            raise ApiError(f"{self._name} answered with something other than JSON.", _CHECK_NETWORK) from None
        except OSError as error:
            problem = f"{self._name} cannot be reached ({type(error).__name__})."
            raise ApiError(problem, _CHECK_NETWORK, is_transient=True) from None
        return response

    def _refusal(self, response: Any, path: str) -> ApiError:
        status, key = response.status_code, self.client.access_key
        body: Json = {}
        with suppress(ValueError, TypeError):
            body = dict(response.json())
        if status == HTTPStatus.TOO_MANY_REQUESTS:
            return ApiError(f"{self._name} is limiting the rate of calls (429).", _TRY_LATER, status, is_transient=True)
        if status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            fix = f"{_TRY_LATER} See status.scaleway.com."
            return ApiError(f"{self._name} failed with {status} for {path}.", fix, status, is_transient=True)
        if status == HTTPStatus.UNAUTHORIZED:
            reason = "It has expired." if body.get("reason") == "expired" else "It is unknown, or its secret is wrong."
            fix = "Set SCW_ACCESS_KEY and SCW_SECRET_KEY to a valid key."
            return ApiError(f"{self._name} does not accept the key {key} (401). {reason}", fix, status)
        if status == HTTPStatus.FORBIDDEN:
            needed = next((name for word, name in _PERMISSION_SETS.items() if word in path.split("/")), "read access")
            problem = f"{self._name} does not let the key {key} read {path} (403)."
            return ApiError(problem, f"Give the key {needed}.", status)
        if status == HTTPStatus.NOT_FOUND:
            return ApiError(f"{self._name} does not know {path} (404).", "", status)
        said = str(body.get("message", "no reason given")).replace(self.client.secret_key, "[secret]")
        return ApiError(f"{self._name} answered {status} for {path}: {said[:200]}.", "", status)


def by_server_type(fetch: Callable[..., Any], zone: str) -> dict[str, Any]:
    """Every page of one of the Instance API's maps, for which the SDK has no `_all`."""
    found: dict[str, Any] = {}
    for page in count(1):
        answer = fetch(zone=zone, page=page, per_page=_INSTANCE_PAGE)
        total, known = int(answer.total_count or 0), len(found)
        found |= answer.servers or {}
        if 0 < total <= len(found) or (len(found) == known and page * _INSTANCE_PAGE >= total):
            break
    return {canonical(name): each for name, each in found.items()}


def _within(seconds: float, work: Callable[[], T]) -> T:
    """The SDK sets no time-out. Unlike a socket's, this one also ends a slow look-up and an answer that trickles."""
    outcome: Future[T] = Future()

    def run() -> None:
        try:
            outcome.set_result(work())
        except Exception as error:
            outcome.set_exception(error)

    if seconds > 0:
        Thread(target=run, daemon=True).start()
    return outcome.result(seconds)
