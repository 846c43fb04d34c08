"""The three things that doctor and adopt read: the cluster, Scaleway's API and the state. Or the sandbox's."""

import os
import shlex
from collections.abc import Mapping

from components.project import Project
from foxctl.live.account import Account
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.live.scaleway import client_from_environment, cluster_id, read_account
from foxctl.live.state import backend_url

NO_KEYS = "there are no Scaleway keys. Set SCW_ACCESS_KEY and SCW_SECRET_KEY, or run `scw init`"


def find_account(connection: Connection, cluster: Inventory, *, sandbox: bool) -> Account | None:
    """None if there are no keys. The sandbox never reads the user's."""
    server = connection.config.cluster.server
    if sandbox:
        from foxctl.sandbox.scaleway.api import simulated_api
        from foxctl.sandbox.scaleway.cloud import Cloud
        from foxctl.sandbox.state import SandboxState

        with simulated_api(Cloud(SandboxState.current().folder)) as client:
            return read_account(client, cluster_id(cluster, server))
    client = client_from_environment()
    return read_account(client, cluster_id(cluster, server)) if client else None


def find_backend(project: Project, *, sandbox: bool) -> tuple[str | None, Mapping[str, str]]:
    """The backend's URL, and the environment in which Pulumi would use it."""
    if sandbox:
        from foxctl.sandbox.sandbox import Sandbox
        from foxctl.sandbox.state import SandboxState

        return f"file://{Sandbox(SandboxState.current()).engine.backend}", {}
    return backend_url(project, os.environ), os.environ


def preamble(*, sandbox: bool) -> list[str]:
    """What printed commands need before them, lest a rehearsal's reach the user's own cluster and account."""
    if not sandbox:
        return []
    from foxctl.sandbox.rehearsal import install_commands
    from foxctl.sandbox.state import SandboxState

    folder = str(install_commands(SandboxState.current()))
    return [f'export PATH={shlex.quote(folder)}:"$PATH"']
