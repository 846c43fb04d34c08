"""How time and memory grow with the number of pools, claims and templates, and how the first release compares."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from benchmarks.measure import FOXCTL, ROOT, Command, Row, figures_of, prod_project
from components.loader import load_platform
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxctl.yaml_writer import dump_yaml

RELEASE = "8c768b6"


def growth(folder: Path) -> Iterator[Row]:
    small, medium, large = (_multiplied(folder / f"times-{factor}", factor) for factor in (1, 10, 100))
    release = _unpack_release(folder / "release")
    for name in ("check", "preview"):
        figures = figures_of(*(Command(FOXCTL, name, cwd=project) for project in (small, medium)), rounds=3)
        _released(release, name, small).figures()  # Compiles its bytecode.
        ours, theirs = Command(FOXCTL, name, cwd=large).figures(), _released(release, name, large).figures()
        # Against the size before, which is stricter than against the prod stack: there, starting Python dominates.
        for factor, (smaller, larger) in zip((10, 100), pairwise([*figures, ours]), strict=True):
            time, memory = larger.seconds / smaller.seconds, larger.megabytes / smaller.megabytes
            yield Row(
                f"foxctl {name}, {factor} times the stack",
                str(larger),
                f"a tenth of it: {smaller}",
                f"{time:.1f} times the time, {memory:.1f} times the memory",
                "10 times",
                max(time, memory) <= 10,
            )
        ratio = theirs.seconds / ours.seconds
        result = (str(ours), f"release {RELEASE}: {theirs}", f"{ratio:.2f} times as fast")
        yield Row(f"foxctl {name}, 100 times the stack", *result, "2 times", ratio >= 2)


def _unpack_release(folder: Path) -> Path:
    folder.mkdir()
    archive = subprocess.check_output(["git", "archive", RELEASE], cwd=ROOT)
    subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
    return folder


def _released(release: Path, command: str, project: Path) -> Command:
    """The same stack, with the release's code and entry point. Its launcher sets the collector as today's does."""
    copy = shutil.copytree(project, project.with_name(f"{project.name}-released-{command}"))
    shutil.copy(release / "__main__.py", copy)
    return Command(FOXCTL, command, cwd=copy, variables={"PYTHONPATH": str(release)})


def _multiplied(folder: Path, factor: int) -> Path:
    """The prod stack, with copies of its pools and claims, and copies of its templates that use those."""
    project = prod_project(folder)
    templates = [each for each in load_platform(project).manifests if each.kind == "WorkflowTemplate"]
    text = "---\n".join(dump_yaml(template.body) for template in templates)
    [document] = read_yaml(project.stack_file, PULUMI)
    sections = [document.data["config"][f"foxhunt:{key}"] for key in ("pools", "volumes")]
    originals = [dict(section) for section in sections]

    names = [*originals[0], *originals[1], *(template.name for template in templates)]
    # A claim's lock is copied with it. An account that has a template's name is not.
    name = re.compile(rf"(?<![\w./-])(?<!serviceAccountName: )((claim-)?({'|'.join(names)}))(?![\w./-])")
    for copy in range(1, factor):
        for section, original in zip(sections, originals, strict=True):
            section.update({f"{key}-{copy}": value for key, value in original.items()})
        (project.manifests_dir / f"copy-{copy}.yaml").write_text(name.sub(rf"\1-{copy}", text))
    project.stack_file.write_text(dump_yaml(document.data))
    return folder
