"""Asks the engine what differs between its state and the live resources. Only names and paths come back."""

from dataclasses import dataclass

from foxcore.errors import InputError
from foxcore.objects.manifest import Json, map_at
from foxcore.project import NAMESPACE, Project
from foxctl.console import progress
from foxctl.report.change import name_of
from foxctl.report.live import read_live_preview
from foxctl.report.privacy import scrubbed
from foxctl.stack_data import read_settings
from foxctl.target import Target, also_takes_sandbox

BLIND_SPOTS = "Not seen: added fields, changes inside a Helm release, and objects that the stack does not declare."
# `preview --refresh` would stop at the first field that kubectl took over.
_REFRESH = ("refresh", "--preview-only", "--json", "--non-interactive")


@dataclass(frozen=True)
class Drift:
    urn: str
    deleted: bool
    fields: list[str]
    home: str = NAMESPACE

    @property
    def name(self) -> str:
        return name_of(self.urn, self.home)

    def to_json(self) -> Json:
        return {"urn": self.urn, "name": self.name, "deleted": self.deleted, "fields": self.fields}

    def __str__(self) -> str:
        what = "was deleted" if self.deleted else f"was changed: {', '.join(self.fields) or 'Pulumi names no field'}"
        return f"{self.name} {what}"


@also_takes_sandbox
def find_drift(project: Project, target: Target) -> list[Drift]:
    where = " in the sandbox" if target.simulated else ""
    progress(f"Refreshing the stack {project.stack}{where}, without saving the result")
    status, document, complaints = target.pulumi(project, *_REFRESH)
    if not document.strip():
        raise InputError(f"pulumi refresh failed: {scrubbed(complaints.strip())}")
    refresh = read_live_preview(document, "What `pulumi refresh` printed", status)
    if refresh.errors:
        raise InputError("\n".join(["pulumi refresh failed, so drift is unknown:", *map(str, refresh.errors)]))
    home = map_at(read_settings(project.stack_file), "namespace").get("name", NAMESPACE)
    return [
        Drift(change.urn, change.op == "delete", [field.path for field in change.fields], home)
        for change in refresh.changes
    ]
