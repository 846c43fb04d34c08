"""Takes the offline preview of the working tree and of a commit, each in a fresh process that runs its own code."""

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.project import NAMESPACE, Project
from foxctl.console import EXIT_BAD_INPUT
from foxctl.report.edits import StackFile
from foxctl.report.git import Repository
from foxctl.report.privacy import scrubbed

MOST_COMMITS_TRIED = 5
_NO_PROGRAM = ("tests", "foxctl", "tools", "benchmarks")


@dataclass(frozen=True)
class Snapshot:
    """What `foxctl.report.snapshot` prints, and the stack file that it read."""

    resources: list[Json] = field(default_factory=list)
    findings: list[Json] = field(default_factory=list)
    cost: Json | None = None
    picture: str = ""
    namespace: str = NAMESPACE
    stack_file: StackFile | None = None

    @property
    def errors(self) -> list[Json]:
        return [finding for finding in self.findings if finding["severity"] == "error"]


@dataclass(frozen=True)
class Base:
    commit: str
    snapshot: Snapshot
    caveats: list[str]
    changed_code: list[str] = field(default_factory=list)


def take_snapshot(project: Project, *flags: str) -> Snapshot:
    if not (project.root.is_dir() and project.stack_file.is_file()):
        raise InputError(f"There is no stack file at {project.stack_file}.")
    search_path = os.pathsep.join(filter(None, [str(project.root), os.environ.get("PYTHONPATH")]))
    done = subprocess.run(
        [sys.executable, "-B", "-m", "foxctl.report.snapshot", project.stack, project.stack_file, *flags],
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
    known = {each.name: printed[each.name] for each in fields(Snapshot) if each.name in printed}
    return Snapshot(**known, stack_file=StackFile.read(project.stack_file))


def take_base(project: Project, ref: str) -> Base:
    repository = Repository.holding(project.root)
    wanted = repository.commit(ref)
    root, stack_file = repository.relative(project.root / "Pulumi.yaml").parent, repository.relative(project.stack_file)

    with TemporaryDirectory(prefix="foxctl-report-") as folder:

        @cache
        def project_at(commit: str) -> Project:
            tree = repository.export(commit, Path(folder).resolve())
            return Project(tree / root, project.stack, tree / stack_file)

        try:
            base = _last_deployable(repository.history(wanted, MOST_COMMITS_TRIED), project_at)
        except InputError as error:
            raise InputError(f"{ref} cannot be previewed, nor can the commits just before it: {error}") from None
        caveats = [*base.caveats, *_package_caveats(project_at(base.commit), project)]
        changed_code = _changed_code(project_at(base.commit).root, project.root)
    if repository.is_ahead_of_head(wanted):
        caveats.append("The base has commits that this branch lacks. Their changes show here as being undone.")
    return replace(base, caveats=caveats, changed_code=changed_code)


def _last_deployable(commits: list[str], project_at: Callable[[str], Project]) -> Base:
    """A commit with an error was never deployed, so the one before it stands in for it."""
    wanted, stack_is_new = commits[0], False
    for commit in commits:
        if stack_is_new := not project_at(commit).stack_file.is_file():
            break
        with suppress(InputError):
            if not (snapshot := take_snapshot(project_at(commit))).errors:
                passed_over = f"The base, {wanted[:8]}, cannot be deployed, so this is the last commit that can."
                return Base(commit, snapshot, [] if commit == wanted else [passed_over])

    try:  # A new rule can find an old fault, and the change that fixes it still needs its report.
        as_written = take_snapshot(project_at(wanted), "--despite-errors")
    except InputError:
        if not stack_is_new:
            raise
        return Base(commit, Snapshot(), ["That commit has no file for this stack, so everything shows as new."])
    return Base(wanted, as_written, ["The base has errors, so it may never have been deployed as it is written."])


def _changed_code(old: Path, new: Path) -> list[str]:
    """Of the base's files. A new one changes nothing until one of those uses it."""
    names = (file.relative_to(old) for file in sorted(old.rglob("*")) if file.is_file())
    return [
        name.as_posix()
        for name in names
        if name.parts[0] in ("components", "foxcore")
        or (name.suffix in (".py", ".sh") and name.parts[0] not in _NO_PROGRAM)
        if not (new / name).is_file() or (new / name).read_bytes() != (old / name).read_bytes()
    ]


def _package_caveats(old: Project, new: Project) -> list[str]:
    files = [project.root / "requirements.txt" for project in (old, new)]
    if not old.stack_file.is_file() or len({file.read_bytes() if file.is_file() else None for file in files}) == 1:
        return []
    return ["requirements.txt differs. Both sides ran with the installed packages, so the effect of that is not shown."]
