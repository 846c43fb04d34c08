"""A project as an earlier release wrote it. Its files are what users hold, so they are never edited."""

import shutil

from foxcore.project import Project
from tests.support.stacks import ROOT

COMMIT = "8c768b6"
FILES = ROOT / "tests/released/v1"
GUARD = "import foxctl.guard  # noqa: F401  # Names a stray components/ folder, which would hide the imports below.\n"


def released_project(folder, *, from_init=False):
    """It uses the installed package. `from_init` adds the line that the release's `foxctl init` wrote."""
    shutil.copytree(FILES, folder)
    if from_init:
        program = folder / "__main__.py"
        program.write_text(program.read_text().replace("from components", f"{GUARD}from components", 1))
    return Project(folder, "prod", folder / "Pulumi.prod.yaml")
