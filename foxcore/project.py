"""Where a project's files are: the program, one stack file, and the team's manifests."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

from foxcore.errors import InputError, suggest

PROJECT = "foxhunt"
NAMESPACE = "foxhunt"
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
        here = Path.cwd()
        folders = [*([config.resolve().parent] if config else []), here, *here.parents]
        root = next((folder for folder in folders if (folder / "Pulumi.yaml").is_file()), None)
        if config:
            match config.name.split("."):
                case ["Pulumi", *name, "yaml" | "yml"] if name:
                    stack = ".".join(name)
            return cls(root or folders[0], stack, config.resolve())
        if root is None:
            raise InputError(f"No Pulumi.yaml is in {here} or above it. Go to a project, or make one: foxctl init DIR")
        stack_file = root / f"Pulumi.{stack}.yaml"
        if not stack_file.is_file():
            stacks = [file.stem.removeprefix("Pulumi.") for file in root.glob("Pulumi.*.yaml")]
            raise InputError(f"{root} has no {stack_file.name}. {suggest(stack, stacks)}")
        return cls(root, stack, stack_file)

    @property
    def locks_dir(self) -> Path:
        return self.stack_file.with_name("locks") / self.stack

    @property
    def manifests_dir(self) -> Path:
        """A stack file kept outside the project may bring a manifests/ of its own."""
        beside = self.stack_file.with_name("manifests")
        return beside if beside.is_dir() else self.root / "manifests"
