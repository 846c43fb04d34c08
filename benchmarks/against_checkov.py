"""`foxctl check` against checkov, a widely used linter for Kubernetes manifests."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.measure import FOXCTL, Command, Row, figures_of, prod_project
from benchmarks.rivals import CHECKOV_OFFLINE, CHECKOV_OPTIONS, checkov
from components.loader import load_platform
from foxctl.rendering import render_platform


def speed(folder: Path) -> Iterator[Row]:
    project = prod_project(folder)
    (folder / "rendered.yaml").write_text(render_platform(load_platform(project)))
    ours, theirs = figures_of(
        Command(FOXCTL, "check", "rendered.yaml", cwd=folder),
        Command(*checkov(), *CHECKOV_OPTIONS, "--file", "rendered.yaml", cwd=folder, variables=CHECKOV_OFFLINE),
    )
    ratio = theirs.seconds / ours.seconds
    met = ratio >= 10 and ours.megabytes < 100
    yield Row("foxctl check", str(ours), f"checkov: {theirs}", f"{ratio:.1f} times faster", "10 times, 100 MB", met)
