"""Which images the steps use when the settings name none: those of images/, in the region's registry."""

from components.catalog.node_types import region_of
from components.settings.workflows import WorkflowSettings
from components.site import Site

TAG = "cuda12.9-1"
"""Raise the last number with every change under images/: kept binaries are told apart by the builder's name."""


def builder_image(settings: WorkflowSettings, site: Site) -> str:
    return settings.images.builder or own_image("builder", settings, site)


def runtime_image(settings: WorkflowSettings, site: Site) -> str:
    return settings.images.runtime or own_image("training-runtime", settings, site)


def own_image(folder: str, settings: WorkflowSettings, site: Site) -> str:
    region = region_of(site.pools[settings.utility_pool].zone)
    return f"rg.{region}.scw.cloud/{site.namespace}/{folder}:{TAG}"
