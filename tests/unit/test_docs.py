"""The manual says what the code does."""

import re
import shlex

import pytest
import typer

from foxctl.cli import app
from tests.support.stacks import ROOT
from tools.generate import generated_files

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def test_generated_files_are_current():
    stale = [file.name for file, text in generated_files().items() if file.read_text() != text]
    assert stale == [], "Run: make docs"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken = []
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{path}#{anchor}")
    assert broken == []


def test_the_readme_links_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)}" not in readme] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_documented_commands_and_options_exist(page):
    unknown = []
    for line in re.findall(r"(?:^|`|\$ |bin/)foxctl ([a-z][^`#|;&>\n]*)", page.read_text(), re.MULTILINE):
        command, words = typer.main.get_command(app), shlex.split(line.rstrip("\\"))
        while command is not None and hasattr(command, "get_command") and words and words[0].isalpha():
            command = command.get_command(None, words.pop(0))
        options = {
            "--help",
            *(name for each in getattr(command, "params", ()) for name in (*each.opts, *each.secondary_opts)),
        }
        flags = {word.strip("[]").partition("=")[0] for word in words if word.lstrip("[").startswith("--")}
        if command is None or flags - options:
            unknown.append(line)
    assert unknown == []
