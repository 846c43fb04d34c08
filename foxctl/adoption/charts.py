"""Releases of any chart. Pulumi follows an import with a `helm upgrade`, so the lock must render what is live."""

import shutil
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import yaml
from pydantic import ValidationError

from components.charts.lock import Entry
from components.charts.settings import InstallSettings, secrets_named_in
from components.config import secret_keys
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, value_at, without_empty
from foxcore.rules.inventory import SHIPPED
from foxcore.rules.place.binding import claims_in
from foxcore.rules.start.references import references_of
from foxcore.rules.survey import Survey
from foxctl.adoption.chart_values import SplitValues
from foxctl.adoption.leaks import SecretFinder
from foxctl.adoption.plan import Plan
from foxctl.adoption.releases import why_not_upgradable
from foxctl.charts.locking import lock_entries, manifest_of
from foxctl.live.helm import Release, read_releases
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live

_EXTERNAL = {
    "Secret": ("v1", "secrets"),
    "ConfigMap": ("v1", "configMaps"),
    "ServiceAccount": ("v1", "serviceAccounts"),
    "PersistentVolumeClaim": ("v1", "claims"),
    "StorageClass": ("storage.k8s.io/v1", "storageClasses"),
    "PriorityClass": ("scheduling.k8s.io/v1", "priorityClasses"),
    "RuntimeClass": ("node.k8s.io/v1", "runtimeClasses"),
}


def adopt_charts(plan: Plan, cluster: Inventory, sources: Mapping[str, str]) -> None:
    """`sources` says where each release's chart came from, which Helm does not record."""
    chosen: dict[str, tuple[Release, SplitValues, Json]] = {}
    entries, taken = [], secret_keys(plan.settings["runners"])
    for release, source in _named(plan, cluster, sources):
        live = cluster.all(Live, "v1", "secrets", release.namespace)
        values = SplitValues(release, SecretFinder(each for each in live if each.labels.get("owner") != "helm"), taken)
        if problem := why_not_upgradable(release, cluster) or _why_not(release, values):
            plan.unmanaged[str(release)] = problem
            continue
        name = f"{release.name}-{release.namespace}"[:53].strip("-") if release.name in chosen else release.name
        written = _written(plan, name, release, source) | without_empty({"values": values.public})
        entries.append(_entry(plan, name, release, written))
        chosen[name] = release, values, written
        taken |= values.paths.keys()

    for entry, locked in list(lock_entries(entries)):
        release, values, written = chosen[entry.name]
        if problem := _difference(release, entry, locked, entries):
            plan.unmanaged[str(release)] = problem
            continue
        plan.settings.setdefault("charts", {})[entry.name] = written
        plan.secret_commands += values.commands(plan.stack)
        _keep_files(plan, entry)
        plan.adopted.add(str(release))
        del plan.unmanaged[str(release)]
    if names := ", ".join(plan.settings.get("charts", ())):
        plan.notes.append(f"The import of {names} ends in a `helm upgrade`, which runs the hooks of the chart.")
    if any(secrets_named_in(plan.settings.get("charts"))):
        plan.notes.append(
            "The import reads a chart's values from Helm with no secret mark, so keep `--diff` and `--json` output of "
            "the first preview out of logs."
        )


def add_what_charts_need(plan: Plan, cluster: Inventory) -> None:
    """Under `external`: what exists and only a chart names, and the zone of each claim that a chart has bound."""
    if "charts" not in plan.settings:
        return
    survey, external = Survey(plan.describe()), plan.settings["external"]

    def add(setting: str, key: str, volume_zone: str | None = None) -> None:
        name = key.removeprefix(f"{plan.namespace}/")
        others = [
            each for each in external.get(setting, []) if name != (each["name"] if isinstance(each, dict) else each)
        ]
        external[setting] = [*others, {"name": name, "zone": volume_zone} if volume_zone else name]

    for namespace, reference in references_of(survey):
        kind, name = reference.kind, reference.name.text
        if kind in _EXTERNAL and not survey.inventory.has(kind, namespace, name):
            api_version, setting = _EXTERNAL[kind]
            if live := cluster.find(api_version, kind, name, None if kind in SHIPPED else namespace):
                volume = cluster.volume_of(live.key) if setting == "claims" else None
                add(setting, live.key, volume.zone if volume else None)
    for namespace, name, spec in claims_in(survey):
        volume = cluster.volume_of(key := f"{namespace}/{name}")
        if volume and volume.zone and survey.inventory.volume_for(spec, namespace, name).lacks_zone:
            add("claims", key, volume.zone)
    for key in cluster.claims:
        namespace, _, name = key.partition("/")
        if survey.inventory.declared("PersistentVolumeClaim", namespace, name) or survey.inventory.template_of(
            namespace, name
        ):
            plan.unmanaged.pop(f"PersistentVolumeClaim {key}", None)


def _named(plan: Plan, cluster: Inventory, sources: Mapping[str, str]) -> Iterator[tuple[Release, str]]:
    releases, seen = read_releases(cluster), set()
    for name, source in sources.items():
        found = [each for each in releases.values() if name in (each.name, each.key)]
        if not found:
            raise InputError(f"--chart: The cluster has no Helm release {name!r}. {suggest(name, releases)}")
        if len(found) > 1:
            raise InputError(f"--chart: Say which {name} is meant: {' or '.join(each.key for each in found)}.")
        [release] = found
        if str(release) not in plan.adopted and release.key not in seen:
            seen.add(release.key)
            plan.unmanaged[str(release)] = ""
            yield release, source


def _why_not(release: Release, values: SplitValues) -> str | None:
    if values.unquoted:
        return (
            f"its value {values.unquoted[0]} looks like a secret, and is a number. Quote it with Helm, and adopt again"
        )
    if "." in release.name:
        return "its name has a dot, which a stack file does not take"
    if any(each["kind"] == "Namespace" and each["metadata"]["name"] == release.namespace for each in release.objects):
        return "its chart makes its namespace, which the stack would make too"
    return None


def _written(plan: Plan, name: str, release: Release, source: str) -> Json:
    chart: Json = {"version": release.chart["version"]}
    if source.startswith("oci://"):
        chart = {"path": source, **chart}
    elif "://" in source:
        chart = {"repository": source, "name": release.chart["name"], **chart}
    else:
        chart = {"path": _copied(Path(source), plan, name)}
    return without_empty(
        {
            "chart": chart,
            "namespace": None if release.namespace == plan.namespace else release.namespace,
            "release": None if release.name == name else release.name,
            "importId": release.key,
        }
    )


def _copied(source: Path, plan: Plan, name: str) -> str:
    """The project must hold a chart that no repository does."""
    assert plan.scratch is not None
    path = f"charts/{name}" if source.is_dir() else f"charts/{name}.tgz"
    copy = plan.scratch.root / path
    copy.parent.mkdir(exist_ok=True)
    if (source / "Chart.yaml").is_file():
        shutil.copytree(source, copy, ignore=shutil.ignore_patterns(".git"))
    elif source.is_file():
        shutil.copyfile(source, copy)
    else:
        raise InputError(f"--chart: {source} is neither a repository's address, an oci:// address nor a chart.")
    return path


def _entry(plan: Plan, name: str, release: Release, written: Json) -> Entry:
    assert plan.scratch is not None
    try:
        settings = InstallSettings.model_validate(written)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"--chart {release.name}: {'.'.join(map(str, first['loc']))}: {first['msg']}") from None
    return Entry(name, settings, release.namespace, plan.settings["cluster"]["version"], plan.scratch)


def _difference(release: Release, entry: Entry, locked: list[Json], others: list[Entry]) -> str | None:
    """It names a path, and never a value."""
    try:
        rendered = yaml.load_all(manifest_of(entry, release.values, others), yaml.CSafeLoader)
        live, ours = _by_name(release.objects), _by_name(filter(None, rendered))
    except (InputError, yaml.YAMLError):
        return "that chart does not render with its values. Helm's message is withheld, as it can quote them"
    # A made-up password changes the checksums of the pods too, and is the cause.
    for name in sorted(live | ours, key=lambda name: (not name.startswith("Secret "), name)):
        if name not in live or name not in ours:
            cause = "It is another chart, or it asks the cluster for a CRD. Then adopt the chart that has the CRD too"
            return f"that chart {'adds the' if name in ours else 'lacks its'} {name}. {cause}"
        if path := _first_difference(live[name], ours[name]):
            cause = "If the chart makes that up, give it in its values with Helm, and adopt again"
            return f"with its values, that chart renders another {path} in the {name}. {cause}"
    if lacking := sorted(live.keys() - _by_name(locked).keys()):
        return f"its chart makes the {lacking[0]} only for certain secret values, so no lock can hold that"
    return None


def _first_difference(live: Json, ours: Json) -> str | None:
    for key in sorted(live.keys() | ours.keys(), key=str):
        if (old := live.get(key)) != (new := ours.get(key)):
            inner = isinstance(old, dict) and isinstance(new, dict) and _first_difference(old, new)
            return f"{key}.{inner}" if inner else str(key)
    return None


def _by_name(objects: Iterable[Json]) -> dict[str, Json]:
    return {f"{each['kind']} {value_at(each, 'metadata', 'name')}": each for each in objects}


def _keep_files(plan: Plan, entry: Entry) -> None:
    chart = entry.local_chart
    own = [chart, *chart.rglob("*")] if chart else []
    for file in filter(Path.is_file, (entry.lock_file, entry.archive, *own)):
        plan.chart_files[file.relative_to(entry.project.root).as_posix()] = file.read_bytes()
