"""Compares a stack with the stack files beside it, for the names and ids that only one of them can have."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from pydantic import ValidationError

from components.backup.destination import destination_of
from components.stack import Settings
from foxcore.catalog.node_types import region_of
from foxcore.errors import InputError
from foxcore.parts.bundle import Part
from foxcore.project import Project
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey
from foxcore.settings.bag import read_stack_file, settings_in

SHARED_NAME = Rule(
    "shared-name",
    "warning",
    finds="Two stack files of the project give one name to a cluster or a network in the same Scaleway project and "
    "region, or to a registry in the same region. Or they back up to one place, or adopt the same resource or disk.",
    remedy="Change it in the stack that is not deployed yet. `foxctl stack new` gives a stack names of its own.",
    is_advice=True,
)


class _Held(NamedTuple):
    """Something outside the cluster that a stack takes for its own."""

    kind: str
    name: str
    scope: tuple[str | None, ...]
    """Where the name must be unique."""
    setting: tuple[str, ...]
    harm: str

    @property
    def identity(self) -> tuple[str | None, ...]:
        return self.kind, self.name, *self.scope


def with_siblings(part: Part, settings: Settings, project: Project) -> Part:
    """A sibling that cannot be read gets a note. A finding would stop a strict stack for another's mistake."""
    theirs, notes = {}, []
    for sibling in project.siblings():
        try:
            written = settings_in(read_stack_file(sibling.stack_file))
            theirs[sibling.stack] = {each.identity for each in _held(Settings.model_validate(written, by_name=False))}
        except (InputError, ValidationError):
            notes.append(f"{sibling.stack_file.name} has a mistake, so its names were not compared with this stack's.")
    check = partial(_names_are_its_own, settings, theirs)
    return replace(part, checks=(*part.checks, check), notes=(*part.notes, *notes))


def _names_are_its_own(
    settings: Settings, theirs: dict[str, set[tuple[str | None, ...]]], survey: Survey
) -> Iterator[Finding]:
    for stack, taken in theirs.items():
        for held in (each for each in _held(settings) if each.identity in taken):
            setting = ".".join(held.setting)
            message = f"The stack {stack} has the {held.kind} {held.name!r} too. {held.harm}"
            fix = f"Change {setting} in whichever of the two is not deployed yet."
            yield SHARED_NAME.about(
                f"Stack/{stack}", survey.platform.stack_file.at(*held.setting), setting, message, fix
            )


def _held(settings: Settings) -> Iterator[_Held]:
    cluster, registry, region = settings.cluster, settings.registry, region_of(settings.zone)
    home, confused = (settings.project_id, region), "The console and `scw` would show two of that name."
    yield _Held("cluster", cluster.name, home, ("cluster", "name"), confused)
    yield _Held("network", cluster.network.name or cluster.name, home, ("cluster", "network", "name"), confused)
    if registry.enabled:
        yield _Held("registry", registry.name, (region,), ("registry", "name"), "A region has only one of that name.")
    yield from _backups(settings)

    ids: dict[tuple[str, ...], str | None] = {
        ("cluster", "importId"): cluster.import_id,
        ("cluster", "network", "importId"): cluster.network.import_id,
        ("registry", "importId"): registry.import_id if registry.enabled else None,
        **{("pools", name, "importId"): pool.import_id for name, pool in settings.pools.items()},
        **{("volumes", name, "disk"): volume.disk for name, volume in settings.volumes.items()},
    }
    harm = "Both would manage it, and either could change or delete it."
    yield from (_Held("id", value, (), setting, harm) for setting, value in ids.items() if value)


def _backups(settings: Settings) -> Iterator[_Held]:
    backup, mirror = settings.backup, settings.minio.backup
    if backup.enabled and not backup.endpoint:
        yield _Held("backup bucket", backup.bucket, (), ("backup", "bucket"), "Only one of them can create it.")
    elif backup.enabled:
        harm = "Each would thin out, and could restore, the snapshots of the other."
        yield _Held("backup", destination_of(backup, settings.zone).repository, (), ("backup", "folder"), harm)
    if mirror and settings.minio.enabled:
        harm = "Each would overwrite the copies of the other."
        yield _Held("mirror bucket", mirror.bucket, (mirror.endpoint.rstrip("/"),), ("minio", "backup", "bucket"), harm)
