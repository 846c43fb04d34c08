"""The WorkflowTemplates that the stack ships, and the Role for those who run them."""

from collections.abc import Sequence

from components.kube.manifest import Manifest
from components.settings.workflows import WorkflowSettings
from components.site import Site
from components.workflows.access import engineer_access
from components.workflows.build import ensure_binary
from components.workflows.data import load_data
from components.workflows.locks import with_claim_locks
from components.workflows.profiling import nsys_test
from components.workflows.training import fan_out, train_multi_seed


def describe_workflows(settings: WorkflowSettings, site: Site) -> list[Manifest]:
    if not settings.enabled:
        return []
    templates = [
        (settings.ensure_binary, ensure_binary),
        (settings.nsys_test, nsys_test),
        (settings.train_multi_seed, train_multi_seed),
        (settings.load_data, load_data),
    ]
    return [*(describe(settings, site) for own, describe in templates if own.enabled), *engineer_access(settings, site)]


def lock_team_templates(settings: WorkflowSettings, site: Site, team: Sequence[Manifest]) -> list[Manifest]:
    """The team's manifests, with our locks if the settings ask for that."""
    if not settings.lock_team_templates:
        return list(team)
    return [with_claim_locks(manifest, site.claims) for manifest in team]


def workflow_notes(settings: WorkflowSettings, site: Site) -> list[str]:
    """What a preview should say of the workflows, beyond where their pods land."""
    notes = []
    if settings.enabled and settings.train_multi_seed.enabled:
        limit = fan_out(settings, site)
        notes.append(f"train-multi-seed runs {limit.at_once} at a time: {limit.reason}.")
    if settings.clones and not settings.git.known_hosts:
        notes.append(
            "workflows.git.knownHosts is empty, so builds clone over SSH only if "
            f"the Secret {settings.git.key_secret} has a known_hosts key."
        )
    return notes
