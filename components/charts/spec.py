"""Any Helm chart or published manifest. The rules read its objects from its lock."""

import os
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from components.charts.findings import explained
from components.charts.lock import MARK, Entry, lock_id
from components.charts.recipes import RECIPES
from components.charts.settings import InstallSettings, secrets_named_in, with_secrets
from components.concept import Concept
from components.site import Site
from foxcore.errors import InputError
from foxcore.objects.guards import HOLD_DATA, claim_templates, guarded
from foxcore.objects.manifest import Json, Lifecycle, Manifest, SecretRef, map_at, value_at, without_empty
from foxcore.parts.bundle import Bundle, Chart, ChartReader, HelmRelease, Part
from foxcore.placement.landing import Pools
from foxcore.pods.workload import Workload
from foxcore.rules.finding import listing
from foxcore.settings.resource import ReleaseName, merged

_LINE = (
    "charts = declare_charts(platform.parts, secrets, cluster.after(minio))  # Put *charts in the after() of Workflows."
)


class ReadFromLock(ChartReader):
    """The release carries its objects, and the rules read those as they read any other."""

    def workloads(self, release: HelmRelease, pools: Pools) -> list[Workload]:
        return []


class ChartsConcept(Concept):
    component = "Chart"

    charts: dict[ReleaseName, InstallSettings]

    def entries(self, site: Site) -> list[Entry]:
        enabled = {name: each for name, each in self.charts.items() if each.enabled}
        if not enabled:
            return []
        if site.project is None:
            raise InputError("Charts are read from their locks, so `describe` needs the `project`.")
        return [
            Entry(
                name,
                _with_recipe_values(each, site),
                each.namespace or site.namespace,
                site.kubernetes_version,
                site.project,
            )
            for name, each in enabled.items()
        ]

    def parts(self, site: Site) -> Iterator[Part]:
        entries = {entry.name: entry for entry in self.entries(site)}
        bundles = {name: _bundle(entry, site) for name, entry in entries.items()}
        for name in _definitions_first(bundles):
            bundle = bundles[name]
            yield Part(
                bundle.manifests,
                bundle.releases,
                name=f"chart-{name}",
                type=self.component,
                after=("minio",),
                line=_LINE,
                explains={site.stack_file.at("charts", name): partial(explained, entries[name], bundle.objects)},
            )

    @classmethod
    def secret_keys(cls, stack: Json) -> Iterator[str]:
        return secrets_named_in(map_at(stack, "charts"))

    def lacking_secrets(self, secrets: Mapping[str, str]) -> dict[str, str]:
        return {
            key: f"charts.{name}.values refers to it"
            for name, each in self.charts.items()
            for key in secrets_named_in(each.values)
            if each.enabled and not secrets.get(key)
        }


def _with_recipe_values(written: InstallSettings, site: Site) -> InstallSettings:
    if not (written.recipe and written.chart and written.pool):
        return written
    own = RECIPES[written.recipe].values(site.pools[written.pool], written.namespace or site.namespace, site)
    return written.model_copy(update={"values": merged(own, written.values)})


def _bundle(entry: Entry, site: Site) -> Bundle:
    settings, origin = entry.settings, site.stack_file.of("charts", entry.name)
    objects = [Manifest(body, origin) for body in entry.locked_objects(origin)]
    if settings.manifest:
        placement = site.pools[settings.pool].placement if settings.pool else {}
        return Bundle(tuple(_guarded(_placed(each, placement), settings.protect is not False) for each in objects))
    has_claims = any(each.kind == "PersistentVolumeClaim" or claim_templates(each.body) for each in objects)
    release = HelmRelease(
        name=entry.release,
        namespace=entry.namespace,
        product=f"charts.{entry.name}",
        # Relative, so that the state is the same on every machine.
        chart=Chart(f"./{Path(os.path.relpath(entry.archive, entry.project.root)).as_posix()}", None, None),
        values=with_secrets(settings.values, SecretRef),
        origin=origin,
        lifecycle=Lifecycle(has_claims if settings.protect is None else settings.protect, settings.import_id),
        wait=settings.wait,
        reader=ReadFromLock(),
        rendered=tuple(map(_with_unknown_values, objects)),
        # The provider would not notice another archive that has the same path and version.
        description=MARK + lock_id(entry.lock_file),
    )
    return Bundle(releases=(release,))


def _with_unknown_values(manifest: Manifest) -> Manifest:
    """A lock has only the keys of a Secret."""
    if manifest.kind != "Secret":
        return manifest
    return replace(
        manifest,
        body=manifest.body | {"stringData": {key: SecretRef("") for key in map_at(manifest.body, "stringData")}},
    )


def _placed(manifest: Manifest, placement: Json) -> Manifest:
    """A DaemonSet is meant for every node."""
    job = ("jobTemplate", "spec") if manifest.kind == "CronJob" else ()
    if manifest.kind != "DaemonSet" and (pod := map_at(manifest.body, "spec", *job, "template", "spec")):
        selector = map_at(pod, "nodeSelector") | placement.get("nodeSelector", {})
        tolerations = [*(pod.get("tolerations") or []), *placement.get("tolerations", [])]
        pod |= without_empty({"nodeSelector": selector, "tolerations": tolerations})
    return manifest


def _guarded(manifest: Manifest, protect: bool) -> Manifest:
    if manifest.kind == "PersistentVolumeClaim":
        manifest = guarded(manifest)
    return replace(manifest, lifecycle=replace(manifest.lifecycle, protect=protect and manifest.kind in HOLD_DATA))


def _definitions_first(bundles: Mapping[str, Bundle]) -> list[str]:
    """A chart comes after the one that defines its custom resources."""
    definer = {
        value_at(each.body, "spec", "group"): name
        for name, bundle in bundles.items()
        for each in bundle.objects
        if each.kind == "CustomResourceDefinition"
    }
    needs = {
        name: sorted({definer.get(each.api_version.partition("/")[0], name) for each in bundle.objects} - {name})
        for name, bundle in bundles.items()
    }
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise InputError(
            f"{listing(error.args[1][1:])} each need a CRD of the other, so neither can be first."
        ) from None
