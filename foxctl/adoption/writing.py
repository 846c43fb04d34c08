"""Puts an adoption's files in a folder: all of them or none, and over nothing unless asked."""

from pathlib import Path
from tempfile import TemporaryDirectory

from components.charts.settings import secrets_named_in
from components.config import secret_keys
from components.workflows.shared.settings import GIT_KEY
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.objects.loading import manifest_files
from foxcore.objects.manifest import Json
from foxcore.project import PROJECT
from foxctl.adoption.plan import Plan
from foxctl.init.project import create_project
from foxctl.yaml_writer import dump_yaml

_HEADER = """\
# Written by `foxctl adopt`: the cluster as it was, with its faults under `waivers`.
# After the first `pulumi up`, `foxctl doctor` gives each step of the repair.
"""


def write_adoption(plan: Plan, folder: Path, *, force: bool) -> list[Path]:
    """A folder that is no project yet becomes one."""
    stack_file = folder / f"Pulumi.{plan.stack}.yaml"
    files = {folder / name: text.encode() for name, text in plan.files.items()}
    files |= {folder / name: content for name, content in plan.chart_files.items()}
    _refuse_to_mix(folder / plan.folder, [stack_file, *files], force)
    files[stack_file] = (_HEADER + dump_yaml(_stack_document(plan, stack_file))).encode()
    if not (folder / "Pulumi.yaml").exists():
        files = _new_project(folder) | files
    try:
        (folder / plan.folder).mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=folder, prefix=".adopt-") as staging:
            staged = {file: Path(staging, str(number)) for number, file in enumerate(files)}
            for file, copy in staged.items():
                file.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(files[file])
            for file, copy in staged.items():
                copy.replace(file)
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}.") from None
    return sorted(files)


def _refuse_to_mix(manifests: Path, ours: list[Path], force: bool) -> None:
    if others := [str(file) for file in manifest_files([manifests] if manifests.is_dir() else []) if file not in ours]:
        raise InputError(
            f"The first `pulumi up` would also deploy {', '.join(others)}, and it must change nothing. "
            "Adopt into an empty folder, and add those afterwards. Nothing was written."
        )
    if not force and (taken := [str(file) for file in ours if file.exists()]):
        raise InputError(f"This would overwrite {', '.join(taken)}. Pass --force to allow that. Nothing was written.")


def _stack_document(plan: Plan, stack_file: Path) -> Json:
    """An earlier file's salt, secrets and other projects' keys are kept, since nothing else could restore them."""
    documents = read_yaml(stack_file, PULUMI) if stack_file.exists() else []
    earlier = documents[0].data if documents and isinstance(documents[0].data, dict) else {}
    config = {key if ":" in key else f"{PROJECT}:{key}": value for key, value in (earlier.get("config") or {}).items()}
    own = {key for key in config if key.startswith(f"{PROJECT}:")}
    keys = {*secret_keys(plan.settings.get("runners", {})), *secrets_named_in(plan.settings.get("charts"))}
    usable = {f"{PROJECT}:{key}" for key in keys - {GIT_KEY}}
    if lost := sorted(key for key in own - usable if isinstance(config[key], dict) and "secure" in config[key]):
        raise InputError(
            f"{stack_file} holds {', '.join(lost)}, which the adopted stack does not use and --force would lose. "
            "Adopt into an empty folder. Nothing was written."
        )
    kept = {key: value for key, value in config.items() if key in usable or key not in own}
    return earlier | {"config": {f"{PROJECT}:{key}": value for key, value in plan.settings.items()} | kept}


def _new_project(folder: Path) -> dict[Path, bytes]:
    with TemporaryDirectory() as scratch:
        names = [name for name in create_project(Path(scratch)) if name != "Pulumi.prod.yaml"]
        return {folder / name: Path(scratch, name).read_bytes() for name in names if not (folder / name).exists()}
