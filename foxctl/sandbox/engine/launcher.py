"""Runs one Pulumi command with a project's __main__.py as its program: `launcher.py PROJECT PULUMI ARGUMENT...`.

It takes the place of Pulumi's Python language host, in the way that the Automation API runs an inline program.
It is a script that imports nothing of ours, so that the project's own `components` is the one that runs.

It also makes the sandbox's older Kubernetes provider behave as the one that a real deployment uses.
"""

import asyncio
import base64
import json
import os
import runpy
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from http.client import HTTPSConnection
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import grpc  # type: ignore[import-untyped]
import pulumi
import yaml
from pulumi.automation._server import LanguageServer
from pulumi.runtime._grpc_settings import _GRPC_CHANNEL_OPTIONS
from pulumi.runtime.proto import language_pb2_grpc


@cache
def _access() -> tuple[str, ssl.SSLContext, str]:
    kubeconfig = yaml.safe_load(Path(os.environ["FOXHUNT_SANDBOX_KUBECONFIG"]).read_text())
    cluster = kubeconfig["clusters"][0]["cluster"]
    context = ssl.create_default_context(cadata=base64.b64decode(cluster["certificate-authority-data"]).decode())
    return urlsplit(cluster["server"]).netloc, context, kubeconfig["users"][0]["user"]["token"]


def _get(path: str) -> Any:
    address, context, token = _access()
    connection = HTTPSConnection(address, context=context, timeout=60)
    try:
        connection.request("GET", path, headers={"Authorization": f"Bearer {token}"})
        response = connection.getresponse()
        return json.load(response) if response.status == 200 else {}
    finally:
        connection.close()


def _require_absent(type_token: str, metadata: Any) -> None:
    _, group_version, kind = type_token.split(":")
    root = "/api/v1" if group_version == "core/v1" else f"/apis/{group_version}"
    for each in _get(root).get("resources", ()) if metadata.get("name") else ():
        if each["kind"] == kind and "/" not in each["name"]:
            scope = f"/namespaces/{quote(metadata.get('namespace') or 'default')}" if each["namespaced"] else ""
            if _get(f"{root}{scope}/{each['name']}/{quote(metadata['name'])}"):
                raise pulumi.RunError(f'{each["name"]} "{metadata["name"]}" already exists')


def _as_the_current_provider(*, creates: bool) -> None:
    """Since 4.29 it refuses to create an object that exists, and since 4.30 it keeps empty Helm values unasked."""

    async def refuse(created: pulumi.ResourceHookArgs) -> None:
        await asyncio.to_thread(_require_absent, created.type, (created.new_inputs or {}).get("metadata") or {})

    hooks = pulumi.ResourceHookBinding(before_create=[pulumi.ResourceHook("sandbox-create", refuse)] if creates else [])

    def changed(resource: pulumi.ResourceTransformationArgs) -> pulumi.ResourceTransformationResult | None:
        if resource.type_ == "kubernetes:helm.sh/v3:Release":
            resource.props = {**resource.props, "allow_null_values": True}
        elif (
            creates
            and resource.type_.startswith("kubernetes:")
            and isinstance(resource.resource, pulumi.CustomResource)
        ):
            resource.opts.hooks = resource.opts.hooks or hooks
        return pulumi.ResourceTransformationResult(resource.props, resource.opts)

    pulumi.runtime.register_stack_transformation(changed)


def main(project: str, *command: str) -> int:
    def program() -> None:
        _as_the_current_provider(creates=not pulumi.runtime.is_dry_run())
        runpy.run_path("__main__.py", run_name="__main__")

    server = grpc.server(ThreadPoolExecutor(4), options=_GRPC_CHANNEL_OPTIONS)
    language_pb2_grpc.add_LanguageRuntimeServicer_to_server(LanguageServer(program), server)
    port = server.add_insecure_port("127.0.0.1:0")
    work_dir = os.getcwd()  # noqa: PTH109
    os.chdir(project)
    sys.path.insert(0, project)
    sys.stdout = sys.stderr  # What the program prints must not end up inside Pulumi's JSON.
    with subprocess.Popen([*command, f"--client=127.0.0.1:{port}"], cwd=work_dir) as engine:
        server.start()
    return engine.returncode


if __name__ == "__main__":
    # Without waiting for the threads of a program that the engine gave up on.
    os._exit(main(*sys.argv[1:]))
