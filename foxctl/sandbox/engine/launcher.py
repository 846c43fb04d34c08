"""Runs one Pulumi command with a project's __main__.py as its program: `launcher.py PROJECT PULUMI ARGUMENT...`.

It takes the place of Pulumi's Python language host, in the way that the Automation API runs an inline program.
It is a script that imports nothing of ours, so that the project's own `components` is the one that runs.
"""

import os
import runpy
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import grpc  # type: ignore[import-untyped]
from pulumi.automation._server import LanguageServer
from pulumi.runtime._grpc_settings import _GRPC_CHANNEL_OPTIONS
from pulumi.runtime.proto import language_pb2_grpc


def main(project: str, *command: str) -> int:
    def program() -> None:
        runpy.run_path("__main__.py", run_name="__main__")

    server = grpc.server(ThreadPoolExecutor(4), options=_GRPC_CHANNEL_OPTIONS)
    language_pb2_grpc.add_LanguageRuntimeServicer_to_server(LanguageServer(program), server)
    port = server.add_insecure_port("127.0.0.1:0")
    work_dir = os.getcwd()  # noqa: PTH109
    os.chdir(project)
    sys.path.insert(0, project)
    sys.stdout = sys.stderr  # What the program prints must not end up inside Pulumi's JSON.
    with subprocess.Popen([*command, f"--client=127.0.0.1:{port}"], cwd=work_dir) as pulumi:
        server.start()
    return pulumi.returncode


if __name__ == "__main__":
    # Without waiting for the threads of a program that the engine gave up on.
    os._exit(main(*sys.argv[1:]))
