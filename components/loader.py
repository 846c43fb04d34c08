"""From a project's files to the platform that they describe, with no Pulumi."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import filterfalse
from pathlib import Path

from components.config import StackConfig, parse
from components.platform import Platform, describe
from components.runners.chart import is_runner_values, release_of
from foxcore.documents.yaml_reader import Document, read_yaml
from foxcore.documents.yaml_scalars import KUBECTL
from foxcore.objects.loading import manifest_files, manifests_in
from foxcore.parts.bundle import Bundle
from foxcore.project import NAMESPACE, PROJECT, Project
from foxcore.settings.bag import ConfigBag, read_stack_file


def load_config(project: Project) -> StackConfig:
    return config_of(project, read_stack_file(project.stack_file))


def config_of(project: Project, bag: ConfigBag) -> StackConfig:
    if f"{PROJECT}:components" in bag.values and str(project.root) not in sys.path:
        sys.path.append(str(project.root))  # Where the project's own concepts are.
    return replace(parse(bag, project.stack), project=project)


def load_platform(project: Project, extra_paths: Sequence[Path] = (), config: StackConfig | None = None) -> Platform:
    """`extra_paths` are read as if they were in manifests/, in place of any object there of the same kind and name."""
    return platform_of(config or load_config(project), read_team_files(project, extra_paths))


def platform_of(config: StackConfig, team: Bundle) -> Platform:
    """Of two of the team's objects with one kind and name, the later counts."""
    by_identity = {manifest.identity: manifest for manifest in team.manifests}
    team = Bundle(tuple(by_identity.values()), team.releases)
    return describe(config.settings, team, config.origin, config.secrets.keys(), config.project)


def read_team_files(project: Project, extra_paths: Sequence[Path]) -> Bundle:
    """What manifests/ holds, and then what `extra_paths` hold."""
    folder = project.manifests_dir
    kept = manifest_files([folder] if folder.is_dir() else [])
    kept_paths = {file.resolve() for file in kept}
    extra = read_manifests(
        [file for file in manifest_files(extra_paths) if file.resolve() not in kept_paths], NAMESPACE
    )
    return read_manifests(kept, NAMESPACE) + extra


def read_manifests(paths: Iterable[Path], default_namespace: str) -> Bundle:
    """The objects in these files and folders, and any GitLab runner values, which can be checked but not deployed."""
    documents = [document for path in manifest_files(paths) for document in read_yaml(path, KUBECTL)]
    return bundle_of(documents, default_namespace)


def bundle_of(documents: Iterable[Document], default_namespace: str) -> Bundle:
    documents = list(documents)
    releases = tuple(release_of(each, default_namespace) for each in documents if is_runner_values(each))
    return Bundle(manifests_in(filterfalse(is_runner_values, documents), default_namespace), releases)
