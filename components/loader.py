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
from foxcore.documents.yaml_scalars import KUBECTL, PULUMI
from foxcore.errors import InputError
from foxcore.objects.loading import manifest_files, manifests_in
from foxcore.parts.bundle import Bundle
from foxcore.project import MANIFESTS, PROJECT, Project
from foxcore.settings.bag import ConfigBag, read_stack_file


def load_config(project: Project) -> StackConfig:
    return config_of(project, read_stack_file(project.stack_file))


def config_of(project: Project, bag: ConfigBag) -> StackConfig:
    _require_project_name(project.root / "Pulumi.yaml")
    if f"{PROJECT}:components" in bag.values and str(project.root) not in sys.path:
        sys.path.append(str(project.root))  # Where the project's own concepts are.
    return replace(parse(bag, project.stack), project=project)


def load_platform(project: Project, extra_paths: Sequence[Path] = (), config: StackConfig | None = None) -> Platform:
    """`extra_paths` are read as if they were in manifests/, in place of any object there of the same kind and name."""
    config = config or load_config(project)
    return platform_of(config, read_team_files(project, extra_paths, config))


def platform_of(config: StackConfig, team: Bundle) -> Platform:
    """Of two of the team's objects with one kind and name, the later counts."""
    by_identity = {manifest.identity: manifest for manifest in team.manifests}
    team = Bundle(tuple(by_identity.values()), team.releases)
    return describe(config.settings, team, config.origin, config.secrets.keys(), config.project)


def read_team_files(project: Project, extra_paths: Sequence[Path], config: StackConfig | None = None) -> Bundle:
    """What each of the stack's folders holds, and then what `extra_paths` hold."""
    config = config or load_config(project)
    team, read = Bundle(), set[Path]()
    for paths in (*([folder] for folder in team_folders(project, config)), extra_paths):
        files = [file for file in manifest_files(paths) if file.resolve() not in read]
        read |= {file.resolve() for file in files}
        team += read_manifests(files, config.settings.namespace.name)
    return team


def team_folders(project: Project, config: StackConfig) -> list[Path]:
    """Only manifests/ may be missing. A misspelt name would otherwise delete all that its folder deploys."""
    folders = {name: project.folder(name) for name in config.settings.manifests}
    for name, folder in folders.items():
        place = config.origin.at("manifests", config.settings.manifests.index(name))
        if name != MANIFESTS and not folder.is_dir():
            raise InputError(f"{place}: The project has no folder {name}. Git keeps a folder only if it holds a file.")
        if outer := [other for other in folders if folders[other].resolve() in folder.resolve().parents]:
            raise InputError(
                f"{place}: {name} is inside {outer[0]}, so every stack that reads {outer[0]} would deploy it. "
                "Move it out."
            )
    return [folder for folder in folders.values() if folder.is_dir()]


def read_manifests(paths: Iterable[Path], default_namespace: str) -> Bundle:
    """The objects in these files and folders, and any GitLab runner values, which can be checked but not deployed."""
    documents = [document for path in manifest_files(paths) for document in read_yaml(path, KUBECTL)]
    return bundle_of(documents, default_namespace)


def bundle_of(documents: Iterable[Document], default_namespace: str) -> Bundle:
    documents = list(documents)
    releases = tuple(release_of(each, default_namespace) for each in documents if is_runner_values(each))
    return Bundle(manifests_in(filterfalse(is_runner_values, documents), default_namespace), releases)


def _require_project_name(file: Path) -> None:
    for document in read_yaml(file, PULUMI) if file.is_file() else ():
        if not isinstance(document.data, dict) or document.data.get("name") != PROJECT:
            raise InputError(
                f"{document.origin.at('name')}: The project must have `name: {PROJECT}`. Under another name, "
                "`pulumi config set` writes keys that nothing reads. Tell platforms apart by their stack's name."
            )
