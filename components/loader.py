"""From a project's files to the platform that they describe, with no Pulumi."""

from collections.abc import Sequence
from pathlib import Path

from components.kube.loading import manifest_files, read_manifests
from components.kube.release import Bundle
from components.platform import Platform, describe
from components.project import Project
from components.settings.bag import read_stack_file
from components.settings.parse import StackConfig, parse
from components.site import NAMESPACE


def load_config(project: Project) -> StackConfig:
    return parse(read_stack_file(project.stack_file), project.stack)


def load_platform(project: Project, extra_paths: Sequence[Path] = (), config: StackConfig | None = None) -> Platform:
    """`extra_paths` are read as if they were in manifests/, in place of any object there of the same kind and name."""
    return platform_of(config or load_config(project), read_team_files(project, extra_paths))


def platform_of(config: StackConfig, team: Bundle) -> Platform:
    """Of two of the team's objects with one kind and name, the later counts."""
    by_identity = {manifest.identity: manifest for manifest in team.manifests}
    team = Bundle(tuple(by_identity.values()), team.releases)
    return describe(config.settings, team, config.origin, config.secrets.keys())


def read_team_files(project: Project, extra_paths: Sequence[Path]) -> Bundle:
    """What manifests/ holds, and then what `extra_paths` hold."""
    folder = project.manifests_dir
    kept = manifest_files([folder] if folder.is_dir() else [])
    kept_paths = {file.resolve() for file in kept}
    extra = read_manifests(
        [file for file in manifest_files(extra_paths) if file.resolve() not in kept_paths], NAMESPACE
    )
    return read_manifests(kept, NAMESPACE) + extra
