"""Functions of the first release that are methods of a Target now. Only `components.moved` leads here."""

from contextlib import AbstractContextManager

from foxcore.project import Project
from foxctl.live.account import Account
from foxctl.live.connection import Connection
from foxctl.live.inventory import Inventory
from foxctl.target import Backend, Target


def connect(*, sandbox: bool) -> AbstractContextManager[Connection]:
    return Target.of(sandbox=sandbox).connect()


def find_account(connection: Connection, cluster: Inventory, *, sandbox: bool) -> Account | None:
    return Target.of(sandbox=sandbox).account(connection, cluster)


def find_backend(project: Project, *, sandbox: bool) -> Backend:
    return Target.of(sandbox=sandbox).backend(project)


def preamble(*, sandbox: bool) -> list[str]:
    return Target.of(sandbox=sandbox).preamble()
