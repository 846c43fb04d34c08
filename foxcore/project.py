"""Where a project's files are: the program, one stack file, and the team's manifests."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from foxcore.errors import InputError, suggest

PROJECT = "foxhunt"
NAMESPACE = "foxhunt"
"""Only the default. A stack's own is its `namespace.name`."""
MANIFESTS = "manifests"
STACK_FILE_VARIABLE = "FOXHUNT_STACK_FILE"
"""Tells the program which file its configuration came from, when that is not Pulumi.<stack>.yaml in the project."""


@dataclass(frozen=True)
class Project:
    root: Path
    stack: str
    stack_file: Path

    @classmethod
    def locate(cls, stack: str = "prod", config: Path | None = None) -> Self:
        """The project that holds `config`, or else the one that holds the working directory."""
        if config:
            beside = config.resolve().parent
            return cls(_nearest_root(beside) or beside, stack_of(config.name) or stack, config.resolve())
        root = project_root()
        stack_file = root / f"Pulumi.{stack}.yaml"
        if not stack_file.is_file():
            raise InputError(f"{root} has no {stack_file.name}. {suggest(stack, stacks_in(root))}")
        return cls(root, stack, stack_file)

    def sibling(self, stack: str) -> Self:
        return replace(self, stack=stack, stack_file=self.stack_file.with_name(f"Pulumi.{stack}.yaml"))

    def siblings(self) -> list[Self]:
        """The other stacks whose files are beside this one's."""
        return [self.sibling(stack) for stack in stacks_in(self.stack_file.parent) if stack != self.stack]

    @property
    def locks_dir(self) -> Path:
        return self.stack_file.with_name("locks") / self.stack

    @property
    def manifests_dir(self) -> Path:
        return self.folder(MANIFESTS)

    def folder(self, name: str) -> Path:
        """A stack file kept outside the project may bring folders of its own."""
        beside = self.stack_file.parent / name
        return beside if beside.is_dir() else self.root / name


def project_root() -> Path:
    """Of the project that holds the working directory."""
    if root := _nearest_root():
        return root
    raise InputError(f"No Pulumi.yaml is in {Path.cwd()} or above it. Go to a project, or make one: foxctl init DIR")


def stacks_in(folder: Path) -> list[str]:
    return sorted(filter(None, (stack_of(file.name) for file in folder.glob("Pulumi.*.yaml"))))


def stack_of(file_name: str) -> str | None:
    match file_name.split("."):
        case ["Pulumi", *name, "yaml" | "yml"] if name:
            return ".".join(name)
    return None


def _nearest_root(*first: Path) -> Path | None:
    here = Path.cwd()
    return next((folder for folder in (*first, here, *here.parents) if (folder / "Pulumi.yaml").is_file()), None)
