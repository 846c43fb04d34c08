"""What a run needs of the live cluster: its template, other people's Secrets, other people's operators."""

from collections.abc import Iterator

from lightkube import ApiError

from components.platform import Platform
from components.workflows.shared.template import ARGO_API, REQUIRES
from foxcore.documents.origin import Origin
from foxcore.errors import InputError
from foxcore.objects.manifest import Manifest
from foxcore.rules.check import secrets_needed
from foxctl.console import progress
from foxctl.live.connection import Connection, is_forbidden
from foxctl.runs.request import RunRequest
from foxctl.shell import kubectl


def deployed_template(connection: Connection, namespace: str, name: str) -> Manifest | None:
    body = connection.find(f"/apis/{ARGO_API}/namespaces/{namespace}/workflowtemplates/{name}")
    return Manifest(body, Origin(f"{name} in the cluster"), author="team") if body else None


def require_prerequisites(request: RunRequest, platform: Platform, connection: Connection) -> None:
    if missing := [*_missing_secrets(request, platform, connection), *_missing_kinds(request, connection)]:
        raise InputError("\n".join([f"{request.template.name} was not submitted.", *missing]))


def external_secrets(request: RunRequest, platform: Platform) -> dict[str, set[str]]:
    """The Secrets that the run needs and the stack does not create, with the keys that they must have."""
    own = {each.name for each in platform.objects if (each.kind, each.namespace) == ("Secret", request.namespace)}
    listed = {secret.name: secret.keys or [] for secret in platform.settings.external.secrets}
    needed = secrets_needed(platform, request.workflow())
    return {name: {*keys, *listed.get(name, [])} for name, keys in needed.items() if name not in own}


def _missing_secrets(request: RunRequest, platform: Platform, connection: Connection) -> Iterator[str]:
    for name, keys in sorted(external_secrets(request, platform).items()):
        try:
            secret = connection.find(f"/api/v1/namespaces/{request.namespace}/secrets/{name}")
        except ApiError as error:
            if not is_forbidden(error):
                raise
            progress(f"warning: You may not read the Secret {name}, so whether it exists is not known.")
            continue
        if secret is None:
            files = (f"--from-file={key}=FILE" for key in sorted(keys))
            command = kubectl("create", "secret", "generic", name, *files, namespace=request.namespace)
            yield f"The Secret {name} does not exist." + (f" Create it: {command}" if keys else "")
        elif absent := keys - set(secret.get("data") or {}):
            yield f"The Secret {name} lacks the key {', '.join(sorted(absent))}."


def _missing_kinds(request: RunRequest, connection: Connection) -> Iterator[str]:
    for needed in request.annotation(REQUIRES) or []:
        if needed.get("unless") and needed["unless"].items() <= request.values.items():
            continue
        served = (connection.find(f"/apis/{needed['api_version']}") or {}).get("resources") or []
        if needed["kind"] not in {resource["kind"] for resource in served}:
            yield f"The cluster does not know {needed['kind']} ({needed['api_version']}). {needed['remedy']}"
