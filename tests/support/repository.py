"""A git repository around a project, and the reviews of edits to it."""

import os
import subprocess

from foxctl.report.edits import StackFile
from foxctl.report.gather import review_of
from foxctl.report.revisions import Base, Snapshot
from foxctl.report.snapshot import snapshot

_ISOLATED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_SYSTEM": os.devnull}


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    done = subprocess.run(command, cwd=folder, env=os.environ | _ISOLATED, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def commit_all(folder):
    """Makes the folder a repository if it is none yet."""
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--allow-empty", "--message=A commit")
    return git(folder, "rev-parse", "HEAD")


def snapshot_of(project):
    """In this process, which is quicker than the command's way and enough while the code stays the same."""
    return Snapshot(**snapshot(project), stack_file=StackFile.read(project.stack_file))


def review_between(before, after):
    return review_of("prod", after, Base("0123456789abcdef", before, []))
