"""Which images the steps use when the settings name none: those of images/, in the stack's registry."""

from components.site import Site
from components.workflows.settings import WorkflowSettings

TAG = "cuda12.9-1"
"""Raise the last number when images/ would build another binary: kept ones are told apart by the builder's name."""


def builder_image(settings: WorkflowSettings, site: Site) -> str:
    return settings.images.builder or own_image("builder", site)


def runtime_image(settings: WorkflowSettings, site: Site) -> str:
    return settings.images.runtime or own_image("training-runtime", site)


def own_image(folder: str, site: Site) -> str:
    return f"{site.registry}/{folder}:{TAG}"
