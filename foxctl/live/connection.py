"""The way to a live cluster through a kubeconfig, and what its failures mean."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import httpx2
import yaml
from lightkube import ApiError, Client, ConfigError, KubeConfig, SingleConfig
from lightkube.config import client_adapter

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxctl.console import progress

_TIMEOUT = httpx2.Timeout(60, connect=10)
_SECTIONS = ("clusters", "contexts", "users")


class Connection:
    """`client` speaks lightkube's typed objects. The other methods speak plain JSON, by API path."""

    def __init__(self, config: SingleConfig) -> None:
        self.config = config
        self.client = Client(config, timeout=_TIMEOUT)
        self.http = client_adapter.Client(config, client_adapter.ConnectionParams(timeout=_TIMEOUT))

    def __str__(self) -> str:
        return f"{self.config.context_name} ({self.config.cluster.server})"

    def request(self, method: str, path: str, **options: Any) -> httpx2.Response:
        response = self.http.request(method, path, **options)
        if response.is_error:
            raise ApiError(request=response.request, response=response)
        return response

    def find(self, path: str, **query: str) -> Json | None:
        """The object at a path such as /api/v1/namespaces/foxhunt/pods/minio-0, or None if there is none."""
        try:
            found: Json = self.request("GET", path, params=query).json()
        except ApiError as error:
            if error.response.status_code == httpx2.codes.NOT_FOUND:
                return None
            raise
        return found

    def items(self, path: str, **query: str) -> list[Json]:
        """The objects of a collection; none if the cluster does not know the kind."""
        return list((self.find(path, **query) or {}).get("items") or [])

    def close(self) -> None:
        self.client.close()
        self.http.close()


@contextmanager
def open_connection(kubeconfigs: list[Path], remark: str = "") -> Iterator[Connection]:
    """Says which cluster it is. Inside the block, a refused or unreachable API becomes an InputError."""
    connection = open_kubeconfig(kubeconfigs)
    progress(f"Cluster: {connection}{remark}")
    try:
        yield connection
    except ApiError as error:
        raise InputError(_explain_refusal(connection, error)) from error
    except httpx2.TransportError as error:
        raise InputError(
            f"The cluster {connection} cannot be reached: {error or type(error).__name__}. "
            "Check the network, and that the cluster's API allow-list has your address."
        ) from error
    except ConfigError as error:
        raise InputError(f"The kubeconfig gives no way to log in to {connection}: {error}") from error
    finally:
        connection.close()


def is_forbidden(error: ApiError) -> bool:
    return error.response.status_code == httpx2.codes.FORBIDDEN


def is_denied(error: Exception) -> bool:
    """For the credentials or for their rights, so no later try would fare better."""
    return isinstance(error, ApiError) and error.response.status_code in (401, 403)


def open_kubeconfig(files: list[Path]) -> Connection:
    """The current context of `files`, merged as kubectl does: the first file to define a name wins."""
    names = ", ".join(map(str, files))
    present = [file for file in files if file.is_file()]
    if not present:
        raise InputError(
            f"There is no kubeconfig at {names}. Set KUBECONFIG (the stack has one: "
            "pulumi stack output kubeconfig --show-secrets), or pass --sandbox."
        )
    try:
        documents = [_read_kubeconfig(file) for file in present]
        merged: Json = {key: [entry for one in reversed(documents) for entry in one[key]] for key in _SECTIONS}
        current = next((one["current-context"] for one in documents if one.get("current-context")), None)
        if current is None:
            raise ConfigError("it has no current context. Choose one: kubectl config use-context NAME")
        config = KubeConfig.from_dict(merged).get(current)
        if config is None or config.user is None:
            raise ConfigError(f"the context {current} names no user.")
        if config.user.exec and not shutil.which(config.user.exec.command):
            raise ConfigError(f"it logs in with {config.user.exec.command}, which is not installed.")
        return Connection(config)
    except yaml.YAMLError as error:
        # The parser's own message quotes the line, which may hold a token.
        raise InputError(f"The kubeconfig {names} cannot be used: it is not valid YAML.") from error
    except KeyError as error:
        raise InputError(f"The kubeconfig {names} cannot be used: it lacks {error}.") from error
    except (ConfigError, OSError, ValueError, TypeError, AttributeError) as error:
        raise InputError(f"The kubeconfig {names} cannot be used: {error}") from error


def _read_kubeconfig(file: Path) -> Json:
    """With its paths made absolute, since each is relative to its own file."""
    document = yaml.safe_load(file.read_bytes()) or {}
    if not isinstance(document, dict):
        raise ConfigError("it is not a kubeconfig.")
    document |= {key: document.get(key) or [] for key in _SECTIONS}
    for entry in [*document["clusters"], *document["users"]]:
        fields = entry.get("cluster") or entry.get("user") or {}
        for key in fields.keys() & {"certificate-authority", "client-certificate", "client-key", "tokenFile"}:
            fields[key] = str(file.absolute().parent / fields[key])
        # lightkube knows login plugins only by their beta version. They answer with a token in the same place.
        if (fields.get("exec") or {}).get("apiVersion") == "client.authentication.k8s.io/v1":
            fields["exec"]["apiVersion"] += "beta1"
    return document


def _explain_refusal(connection: Connection, error: ApiError) -> str:
    if error.response.status_code == httpx2.codes.UNAUTHORIZED:
        return f"The cluster {connection} does not accept the kubeconfig's credentials. They may have expired."
    if is_forbidden(error):
        return f"The cluster {connection} does not allow this: {error.status.message}"
    return f"The cluster {connection} answered {error.response.status_code}: {error.status.message}"
