"""`foxctl check` against checkov, a widely used linter for Kubernetes manifests."""

import json
import os
import subprocess
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from benchmarks.faults import CLEAN, faulty_files
from benchmarks.measure import FOXCTL, ROOT, Command, Row, figures_of, prod_project
from components.loader import load_platform
from foxctl.rendering import render_platform

CHECKOV = "checkov==3.4.5"
_OFFLINE = {"CKV_SKIP_PACKAGE_UPDATE_CHECK": "true"}
_OPTIONS = ("--framework", "kubernetes", "--skip-download", "--soft-fail", "--quiet", "--compact")


def speed(folder: Path) -> Iterator[Row]:
    project = prod_project(folder)
    (folder / "rendered.yaml").write_text(render_platform(load_platform(project)))
    ours, theirs = figures_of(
        Command(FOXCTL, "check", "rendered.yaml", cwd=folder),
        Command(_checkov(), *_OPTIONS, "--file", "rendered.yaml", cwd=folder, **_OFFLINE),
    )
    ratio = theirs.seconds / ours.seconds
    met = ratio >= 6 and ours.megabytes < 100
    yield Row("foxctl check", str(ours), f"checkov: {theirs}", f"{ratio:.1f} times faster", "6 times, 100 MB", met)


def planted_faults(folder: Path) -> Iterator[Row]:
    prod_project(folder)
    (folder / "cases").mkdir()
    faulty = faulty_files()
    for name, text in {"clean": CLEAN, **faulty}.items():
        (folder / f"cases/{name}.yaml").write_text(text)

    def rules_broken(name: str) -> set[str]:
        done = subprocess.run([FOXCTL, "check", "--json", f"cases/{name}.yaml"], cwd=folder, capture_output=True)
        return {finding["rule"] for finding in json.loads(done.stdout)["findings"]}

    arguments = [str(_checkov()), *_OPTIONS, "--output", "json", "--directory", "cases"]
    report = json.loads(subprocess.check_output(arguments, cwd=folder, env=os.environ | _OFFLINE))
    failed = defaultdict(set)
    for check in report["results"]["failed_checks"]:
        failed[Path(check["file_path"]).stem].add(check["check_id"])

    ours = sum(rule in rules_broken(rule) for rule in faulty)
    # checkov gets the credit for any complaint that it does not also make of the clean file.
    theirs = sum(bool(failed[rule] - failed["clean"]) for rule in faulty)
    false_alarms = len(rules_broken("clean"))
    yield Row(
        "planted faults caught",
        f"{ours} of {len(faulty)}",
        f"checkov: {theirs} of {len(faulty)}",
        f"{false_alarms} findings on the clean file",
        "all, and none",
        ours == len(faulty) and not false_alarms,
    )


def _checkov() -> Path:
    """In an environment of its own, since its pins conflict with ours."""
    environment, uv = ROOT / ".venv/checkov", Path(sys.executable).with_name("uv")
    subprocess.run([uv, "venv", "--quiet", "--allow-existing", "--python", sys.executable, environment], check=True)
    subprocess.run(
        [uv, "pip", "install", "--quiet", "--compile-bytecode", "--python", environment, CHECKOV], check=True
    )
    return environment / "bin/checkov"
