"""A new project that uses the installed package."""

import json
from importlib.metadata import distributions
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from components.schema import stack_file_schema
from foxcore.catalog.node_types import catalog
from foxcore.errors import InputError, suggest
from foxctl.options import DISTRIBUTION
from foxctl.own_packages import stray_components

FILES = Path(__file__).with_name("files")
PIPELINE = Path(__file__).parents[1] / "pipeline/gitlab-ci.yml"
GPU_TYPE = "L40S-1-48G"
_GUARD = "import foxctl.guard  # noqa: F401  # Names a stray components/ folder, which would hide the imports below.\n"
_ABOUT_THE_PINS = "# foxhunt is on the last line. When you move it, take the pins from that version's requirements.txt."


def create_project(folder: Path, zone: str | None = None, requirement: str | None = None) -> list[str]:
    """Writes every file or none, and returns their names."""
    files = _project_files(zone)
    source, wheels = (requirement, {}) if requirement else _installed_source()
    files |= {"requirements.txt": _requirements(source), **wheels}
    for needed in sorted({(folder / name).parent for name in files}):
        if needed.exists() and not needed.is_dir():
            raise InputError(f"{needed} is a file, and must be a folder. Nothing was written.")
    if taken := sorted(name for name in files if (folder / name).exists()):
        raise InputError(f"{folder} already has {', '.join(taken)}. Nothing was written.")
    if problem := stray_components(folder):
        raise InputError(problem)
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return sorted(files)


def _project_files(zone: str | None) -> dict[str, str | bytes]:
    zones = list(catalog().node_types[GPU_TYPE].hourly_eur)
    if zone and zone not in zones:
        raise InputError(f"A new project has an {GPU_TYPE} pool, which {zone!r} does not offer. {suggest(zone, zones)}")
    return {
        "Pulumi.yaml": (FILES / "project.yaml").read_text(),
        "Pulumi.prod.yaml": (FILES / "stack.yaml").read_text().replace("$zone", zone or zones[0]),
        "stack.schema.json": json.dumps(stack_file_schema(), indent=2) + "\n",
        "__main__.py": (FILES / "entry-point.txt")
        .read_text()
        .replace("from components", f"{_GUARD}from components", 1),
        "manifests/README.md": "Kubernetes and Argo YAML in this folder is checked and deployed with the stack.\n",
        "tests/test_stack.py": (FILES / "test.txt").read_text(),
        "pytest.ini": "[pytest]\nfilterwarnings = ignore::DeprecationWarning\n",  # Scaleway's SDK gives hundreds.
        ".gitlab-ci.yml": PIPELINE.read_text(),
        ".gitignore": ".venv/\n__pycache__/\nfoxhunt-report/\n",
    }


def _requirements(source: str) -> str:
    pins = [line for line in (FILES / "requirements.txt").read_text().splitlines() if not line.startswith("#")]
    return "\n".join([_ABOUT_THE_PINS, *pins, "", source, ""])


def _installed_source() -> tuple[str, dict[str, bytes]]:
    """What is installed now, and its files. The package is in no index: its bare name could only find a stranger's."""
    records = (installed.read_text("direct_url.json") for installed in distributions(name=DISTRIBUTION))
    source = json.loads(next(filter(None, records), "{}"))
    url = source.get("url")
    if url is None:
        raise InputError("This foxctl does not know where it was installed from. Pass --requirement git+URL@COMMIT.")
    wheel = Path(url2pathname(urlsplit(url).path))
    if url.startswith("file:") and wheel.suffix == ".whl" and wheel.is_file():
        # A pipeline could not reach the wheel where it lies now.
        return f"./wheels/{wheel.name}", {f"wheels/{wheel.name}": wheel.read_bytes()}
    if version_control := source.get("vcs_info"):
        url = f"{version_control['vcs']}+{url}@{version_control['commit_id']}"
    subfolder = f"#subdirectory={source['subdirectory']}" if "subdirectory" in source else ""
    return f"{DISTRIBUTION} @ {url}{subfolder}", {}
