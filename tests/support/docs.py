"""The files that the manual's examples hold."""

import re

from tests.support.stacks import ROOT


def write_examples(page, folder, *names):
    """A Python block whose first line is `# NAME` is the file NAME."""
    files = dict(re.findall(r"```python\n# (\S+)\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL))
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(files[name])
