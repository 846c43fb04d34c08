"""Reads commits of the repository that holds a project, without touching its checkout or its index."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from foxcore.errors import InputError


@dataclass(frozen=True)
class Repository:
    root: Path

    @classmethod
    def holding(cls, folder: Path) -> Self:
        return cls(Path(_git(folder, "rev-parse", "--show-toplevel")).resolve())

    def commit(self, ref: str) -> str:
        try:
            return _git(self.root, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        except InputError:
            raise InputError(f"{ref!r} names no commit in {self.root}. In a shallow clone, fetch it first.") from None

    def history(self, commit: str, most: int) -> list[str]:
        """The commit, then those that its branch had before it."""
        return _git(self.root, "rev-list", "--first-parent", f"--max-count={most}", commit, "--").split()

    def blob(self, object_id: str) -> str:
        return _git(self.root, "cat-file", "blob", object_id)

    def versions(self, pattern: str) -> list[str]:
        """The id of each version that a file of this pattern has in the index or in any commit, the newest first."""
        files = ("--", f":(glob){pattern}")
        staged = _git(self.root, "ls-files", "--stage", *files).splitlines()
        changes = ("log", "--all", "--full-history", "-m", "--root", "--raw", "--no-abbrev", "--no-renames")
        logged = _git(self.root, *changes, "--diff-filter=AM", "--format=", *files).splitlines()
        ids = [line.split()[1] for line in staged] + [line.split()[3] for line in logged if line.startswith(":")]
        return list(dict.fromkeys(ids))

    def is_ahead_of_head(self, commit: str) -> bool:
        return _git(self.root, "rev-list", "--max-count=1", commit, "--not", "HEAD", "--") != ""

    def names_in(self, folder: Path, commit: str) -> list[str]:
        """What the folder held at the commit."""
        return _git(folder, "ls-tree", "-z", "--name-only", commit).split("\0")

    def export(self, commit: str, folder: Path) -> Path:
        """Unlike `git archive`, this keeps the files that are marked export-ignore."""
        tree, own_index = folder / commit, {"GIT_INDEX_FILE": str(folder / f"{commit}.index")}
        _git(self.root, "-c", "core.splitIndex=false", "read-tree", commit, **own_index)
        _git(self.root, "checkout-index", "--all", f"--prefix={tree}/", GIT_LFS_SKIP_SMUDGE="1", **own_index)
        return tree

    def relative(self, path: Path) -> Path:
        absolute = path.parent.resolve() / path.name
        if not absolute.is_relative_to(self.root):
            raise InputError(f"{path} is outside the repository {self.root}, so no commit has a version of it.")
        return absolute.relative_to(self.root)


def _git(folder: Path, *arguments: str, **variables: str) -> str:
    try:
        done = subprocess.run(
            ["git", *arguments], cwd=folder, env=os.environ | variables, capture_output=True, check=False
        )
    except FileNotFoundError:
        raise InputError("Comparing with a commit needs git, which is not on the PATH.") from None
    if done.returncode:
        raise InputError(f"git, in {folder}: {os.fsdecode(done.stderr).strip()}")
    return os.fsdecode(done.stdout).rstrip("\n")
