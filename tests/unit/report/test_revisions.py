"""Which commit a report compares with. git is real, and a stand-in takes the snapshots; tests/e2e has real ones."""

import json
import shutil

import pytest

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.replacement import POOL
from foxctl.report import gather, revisions
from foxctl.report.gather import gather_every_review, gather_review
from foxctl.report.revisions import Snapshot, take_base
from tests.support.repository import commit_all
from tests.unit.report.test_live import STACK, step

ERROR = {"rule": "a-rule", "severity": "error", "message": "Wrong.", "fix": "Fix it."}


def stand_in(project, *flags):
    """The stack file says how its preview ends, and is its picture."""
    if not project.stack_file.is_file() or (text := project.stack_file.read_text()) == "unreadable":
        raise InputError("It cannot be read.")
    return Snapshot(findings=[ERROR] * (text == "refused" and not flags), picture=text)


@pytest.fixture
def project(tmp_path, monkeypatch):
    for module in (gather, revisions):
        monkeypatch.setattr(module, "take_snapshot", stand_in)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "Pulumi.yaml").write_text("name: foxhunt")
    return Project(tmp_path, "prod", tmp_path / "Pulumi.prod.yaml")


def commit(project, *texts):
    for text in texts:
        if text:
            project.stack_file.write_text(text)
        commit_all(project.root)


@pytest.mark.parametrize(
    ("history", "picture", "caveat"),
    [
        (["older", "sound"], "sound", ""),
        (["sound", "unreadable", "refused"], "sound", "cannot be deployed"),
        ([None, "refused"], "refused", "The base has errors"),
        ([None], "", "everything shows as new"),
    ],
)
def test_the_base_is_the_last_commit_that_could_be_deployed(project, history, picture, caveat):
    commit(project, *history)
    base = take_base(project, "HEAD")
    assert base.snapshot.picture == picture
    assert [caveat in each for each in base.caveats] == [True] * bool(caveat)


def test_a_base_that_cannot_be_read_is_not_taken_for_an_empty_one(project):
    commit(project, "unreadable")
    with pytest.raises(InputError, match="HEAD cannot be previewed"):
        take_base(project, "HEAD")


def test_only_the_programs_own_files_count_as_changed_code(project):
    names = ["__main__.py", "components/same.py", "components/values.yaml", "foxcore/gone.py", "tests/a.py", "a.md"]
    for name in names:
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_text("before")
    commit(project, "sound")
    for name in set(names) - {"components/same.py"}:
        (project.root / name).write_text("after")
    shutil.rmtree(project.root / "foxcore")
    assert take_base(project, "HEAD").changed_code == ["__main__.py", "components/values.yaml", "foxcore/gone.py"]


def test_a_stack_that_fails_blocks_and_hides_neither_another_nor_one_that_was_removed(project):
    (removed := project.sibling("old").stack_file).write_text("sound")
    commit(project, "sound")
    removed.unlink()
    project.sibling("dev").stack_file.write_text("unreadable")

    dev, prod, old = gather_every_review("HEAD")

    assert (dev.passes, prod.passes, bool(prod.base_commit)) == (False, True, True)
    assert old.stack == "old" and "until `pulumi destroy`" in old.caveats[0]


def test_the_engines_preview_stands_alone_unless_a_base_was_asked_for(project):
    (preview := project.root / "preview.json").write_text(json.dumps({"steps": [STACK, step("delete", POOL, {})]}))
    found = gather_review("another", None, None, preview, 0)
    assert (found.stack, found.counts, found.passes) == ("prod", {"delete": 1}, False)
    with pytest.raises(InputError, match=r"has no Pulumi\.prod\.yaml"):
        gather_review("prod", None, "HEAD", preview, 0)
