"""How time and memory grow with the number of pools, claims and templates."""

import re
from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FOXCTL, Command, Row, figures_of, prod_project
from components.loader import load_platform
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxctl.yaml_writer import dump_yaml


def growth(folder: Path) -> Iterator[Row]:
    projects = [_multiplied(folder / f"times-{factor}", factor) for factor in (1, 10, 100)]
    for name in ("check", "preview"):
        figures = figures_of(*(Command(FOXCTL, name, cwd=project) for project in projects), rounds=3)
        # Against the size before, which is stricter than against the prod stack: there, starting Python dominates.
        for factor, smaller, larger in zip((10, 100), figures, figures[1:], strict=False):
            time, memory = larger.seconds / smaller.seconds, larger.megabytes / smaller.megabytes
            yield Row(
                f"foxctl {name}, {factor} times the stack",
                str(larger),
                f"a tenth of it: {smaller}",
                f"{time:.1f} times the time, {memory:.1f} times the memory",
                "10 times",
                max(time, memory) <= 10,
            )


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
