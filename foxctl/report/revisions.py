"""Takes the offline preview of the working tree and of a commit, each in a fresh process that runs its own code."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from components.errors import InputError
from components.kube.manifest import Json
from components.project import Project
from foxctl.console import EXIT_BAD_INPUT
from foxctl.report.git import Repository
from foxctl.report.privacy import scrubbed

MOST_COMMITS_TRIED = 5


@dataclass(frozen=True)
class Snapshot:
    """What `foxctl.report.snapshot` prints."""

    resources: list[Json] = field(default_factory=list)
    findings: list[Json] = field(default_factory=list)
    cost: Json | None = None
    picture: str = ""

    @property
    def errors(self) -> list[Json]:
        return [finding for finding in self.findings if finding["severity"] == "error"]


@dataclass(frozen=True)
class Base:
    commit: str
    snapshot: Snapshot
    caveats: list[str]


def take_snapshot(project: Project) -> Snapshot:
    search_path = os.pathsep.join(filter(None, [str(project.root), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "foxctl.report.snapshot", project.stack, project.stack_file],
        cwd=project.root,
        env=os.environ | {"PYTHONPATH": search_path, "PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        message = scrubbed(done.stderr.strip())
        if done.returncode != EXIT_BAD_INPUT:
            last_line = message.rpartition("\n")[2] or f"exit status {done.returncode}"
            message = f"The program crashed ({last_line}). `foxctl preview` shows where."
        raise InputError(message)
    printed = json.loads(done.stdout.splitlines()[-1])
    return Snapshot(printed["resources"], printed["findings"], printed["cost"], printed["picture"])


def take_base(project: Project, ref: str) -> Base:
    """A commit that cannot be previewed was never deployed, so the one before it stands in for it."""
    repository = Repository.holding(project.root)
    wanted = repository.commit(ref)
    root, stack_file = repository.relative(project.root / "Pulumi.yaml").parent, repository.relative(project.stack_file)
    caveats = []
    if repository.is_ahead_of_head(wanted):
        caveats.append("The base has commits that this branch lacks. Their changes show here as being undone.")

    problems = []
    with TemporaryDirectory(prefix="foxctl-report-") as folder:
        for commit in repository.history(wanted, MOST_COMMITS_TRIED):
            tree = repository.export(commit, Path(folder).resolve())
            old = Project(tree / root, project.stack, tree / stack_file)
            if not old.stack_file.is_file():
                snapshot = Snapshot()
                caveats.append("That commit has no file for this stack, so everything shows as new.")
            else:
                try:
                    snapshot = _deployable(old)
                except InputError as error:
                    problems.append(str(error))
                    continue
                caveats += _package_caveats(old, project)
            if problems:
                caveats.append(f"The base, {wanted[:8]}, cannot be deployed, so this is the last commit that can.")
            return Base(commit, snapshot, caveats)
    raise InputError(f"{ref} cannot be previewed, nor can the commits just before it. At {wanted[:8]}: {problems[0]}")


def _deployable(project: Project) -> Snapshot:
    if not project.root.is_dir():
        raise InputError("The project's folder does not exist.")
    snapshot = take_snapshot(project)
    for error in snapshot.errors:
        raise InputError(f"{error['file']}:{error['line']}: {error['message']}")
    return snapshot


def _package_caveats(old: Project, new: Project) -> list[str]:
    files = [project.root / "requirements.txt" for project in (old, new)]
    if len({file.read_bytes() if file.is_file() else None for file in files}) == 1:
        return []
    return ["requirements.txt differs. Both sides ran with the installed packages, so the effect of that is not shown."]
