"""Asks the engine what differs between its state and the live resources. Only names and paths come back."""

import subprocess
from dataclasses import dataclass

from components.errors import InputError
from components.kube.manifest import Json
from components.project import Project
from foxctl.console import progress
from foxctl.report.change import name_of
from foxctl.report.live import read_live_preview
from foxctl.report.privacy import scrubbed

BLIND_SPOTS = "Not seen: added fields, changes inside a Helm release, and objects that the stack does not declare."
# `preview --refresh` would stop at the first field that kubectl took over.
_REFRESH = ("refresh", "--preview-only", "--json", "--non-interactive")


@dataclass(frozen=True)
class Drift:
    urn: str
    deleted: bool
    fields: list[str]

    def to_json(self) -> Json:
        return {"urn": self.urn, "name": name_of(self.urn), "deleted": self.deleted, "fields": self.fields}

    def __str__(self) -> str:
        what = "was deleted" if self.deleted else f"was changed: {', '.join(self.fields) or 'Pulumi names no field'}"
        return f"{name_of(self.urn)} {what}"


def find_drift(project: Project, *, sandbox: bool) -> list[Drift]:
    progress(f"Refreshing the stack {project.stack}{' in the sandbox' if sandbox else ''}, without saving the result")
    status, document, complaints = _in_sandbox(project) if sandbox else _with_pulumi(project)
    if not document.strip():
        raise InputError(f"pulumi refresh failed: {scrubbed(complaints.strip())}")
    refresh = read_live_preview(document, "What `pulumi refresh` printed", status)
    if refresh.errors:
        raise InputError("\n".join(["pulumi refresh failed, so drift is unknown:", *map(str, refresh.errors)]))
    return [
        Drift(change.urn, change.op == "delete", [field.path for field in change.fields]) for change in refresh.changes
    ]


def _with_pulumi(project: Project) -> tuple[int, str, str]:
    command = ["pulumi", *_REFRESH, f"--stack={project.stack}"]
    try:
        done = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", check=False)
    except FileNotFoundError:
        raise InputError("`pulumi` is not on the PATH. To try this with no account, pass --sandbox.") from None
    return done.returncode, done.stdout, done.stderr


def _in_sandbox(project: Project) -> tuple[int, str, str]:
    from foxctl.sandbox.processes import running_kubeconfig
    from foxctl.sandbox.sandbox import Sandbox
    from foxctl.sandbox.state import SandboxState

    running_kubeconfig()
    run = Sandbox(SandboxState.current()).engine.run(project, *_REFRESH)
    return run.exit_code, run.stdout, run.stderr
