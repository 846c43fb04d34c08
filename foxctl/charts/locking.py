"""Fetches each chart or manifest, renders it with Helm, and writes its lock."""

import hashlib
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2

from components.charts.lock import Entry, as_written
from components.charts.settings import with_secrets
from foxcore.documents.origin import Origin
from foxcore.documents.text_file import MAX_FILE_MIB, TextFile
from foxcore.documents.yaml_reader import parse_yaml
from foxcore.errors import InputError
from foxcore.objects.loading import manifests_in
from foxcore.objects.manifest import Json
from foxcore.objects.schemas import is_prerelease, schemas_for
from foxctl.charts.recording import recorded
from foxctl.console import progress
from foxctl.sandbox.toolchain.tools import tool
from foxctl.yaml_writer import dump_yaml

STAND_IN = "<stand-in-for-a-secret>"


def lock_entries(entries: Sequence[Entry], others: Sequence[Entry] = ()) -> Iterator[tuple[Entry, list[Json]]]:
    """Nothing is written until all have rendered. `others` keep their locks, and lend their definitions."""
    with TemporaryDirectory(prefix="foxctl-charts-") as folder:
        fetched = {entry.name: _fetched(entry, Path(folder) / entry.name) for entry in entries}
        first = [each for entry in entries for each in _objects(entry, fetched[entry.name], ())]
        # A chart may ask which kinds the cluster serves, and by then it serves those of the other charts.
        served = sorted({*_kinds_defined(first), *_kinds_defined(locked_objects(others))})
        rendered = [(entry, _objects(entry, fetched[entry.name], served)) for entry in entries]
        for entry, objects in rendered:
            entry.lock_file.parent.mkdir(parents=True, exist_ok=True)
            if entry.settings.chart and not _is_current(entry):
                shutil.copyfile(fetched[entry.name], entry.archive)
            entry.lock_file.write_text(as_written(entry.lock(objects)))
            yield entry, objects


def render_again(entry: Entry, others: Sequence[Entry]) -> None:
    """From the archive that it has, so nothing is fetched."""
    objects = _objects(entry, entry.archive, sorted(_kinds_defined(locked_objects(others))))
    entry.lock_file.write_text(as_written(entry.lock(objects)))


def manifest_of(entry: Entry, values: Json, others: Sequence[Entry]) -> str:
    """What Helm would record of the locked chart with these values. It holds their secrets."""
    return _template(entry, entry.archive, values, _kinds_defined(locked_objects(others)), "--no-hooks")


def _is_current(entry: Entry) -> bool:
    """Helm's archive of a folder differs each time, and a new one would upgrade the release for nothing."""
    return entry.local_chart is not None and bool(locked_objects([entry]))


def locked_objects(entries: Iterable[Entry]) -> list[Json]:
    objects = []
    for entry in entries:
        with suppress(InputError):
            objects += entry.locked_objects(Origin(""))
    return objects


def _fetched(entry: Entry, folder: Path) -> Path:
    folder.mkdir()
    chart, local = entry.settings.chart, entry.local_chart
    progress(f"Fetching {entry.name}")
    if chart is None:
        (folder / "manifest.yaml").write_bytes(_downloaded(entry))
    elif local is None:
        source = [chart.path] if chart.path else [f"--repo={chart.repository}", "--", str(chart.name)]
        _helm(entry, "pull", f"--version={chart.version}", f"--destination={folder}", *source)
    elif local.is_file():
        return local
    elif local.is_dir():
        _helm(entry, "package", str(local), f"--destination={folder}")
    else:
        raise InputError(f"charts.{entry.name}: There is no chart at {local}.")
    return next(folder.iterdir())


def _downloaded(entry: Entry) -> bytes:
    source, content = entry.settings.manifest, bytearray()
    assert source is not None
    try:
        with httpx2.stream("GET", source.url, follow_redirects=True, timeout=60) as response:
            for chunk in response.raise_for_status().iter_bytes():
                content += chunk
                if len(content) > MAX_FILE_MIB * 2**20:
                    raise InputError(
                        f"charts.{entry.name}: {source.url} is larger than the limit of {MAX_FILE_MIB} MiB."
                    )
    except httpx2.HTTPError as error:
        raise InputError(f"charts.{entry.name}: {source.url} cannot be fetched: {str(error).splitlines()[0]}") from None
    if (found := hashlib.sha256(content).hexdigest()) != source.sha256:
        raise InputError(
            f"charts.{entry.name}: {source.url} has the checksum {found}, and the stack file says {source.sha256}. "
            "Find out why before you change it."
        )
    return bytes(content)


def _objects(entry: Entry, fetched: Path, served: Sequence[str]) -> list[Json]:
    if entry.settings.manifest:
        documents = parse_yaml(TextFile.read(fetched).text, entry.settings.manifest.url)
        return [manifest.body for manifest in manifests_in(documents, entry.namespace)]
    values = with_secrets(entry.settings.values, lambda _: STAND_IN)
    return recorded(_template(entry, fetched, values, served, "--include-crds", "--skip-tests"), entry)


def _template(entry: Entry, chart: Path, values: Json, served: Iterable[str], *flags: str) -> str:
    # With no cluster, Helm knows the groups of Kubernetes and none of its kinds. Charts ask for those too.
    kinds = schemas_for(entry.kubernetes_version).kinds
    built_in = (f"{version}/{kind}" for version in kinds if not is_prerelease(version) for kind in kinds[version])
    return _helm(
        entry,
        *("template", entry.release, str(chart), "--values=-", *flags),
        f"--namespace={entry.namespace}",
        f"--kube-version={entry.kubernetes_version}",
        *(f"--api-versions={each}" for each in (*built_in, *served)),
        stdin=dump_yaml(values),
    )


def _kinds_defined(objects: Iterable[Json]) -> Iterator[str]:
    for spec in (each["spec"] for each in objects if each["kind"] == "CustomResourceDefinition"):
        for version in (f"{spec['group']}/{each['name']}" for each in spec.get("versions") or ()):
            yield from (version, f"{version}/{spec['names']['kind']}")


def _helm(entry: Entry, *arguments: str, stdin: str = "") -> str:
    command = [shutil.which("helm") or str(tool("helm")), *arguments]
    done = subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", check=False)
    if done.returncode:
        raise InputError(f"charts.{entry.name}: helm {arguments[0]} failed:\n{done.stderr.strip()}")
    return done.stdout
