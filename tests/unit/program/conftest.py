import pytest

from foxctl.preview.offline import offline_preview
from tests.support.stacks import PROD, write_project


class Declared:
    """What __main__.py registered on the mocks."""

    def __init__(self, preview):
        assert preview.resources, "\n".join(map(str, preview.findings))
        self.platform = preview.platform
        self.resources = preview.resources
        self.by_urn = {resource.urn: resource for resource in preview.resources}

    def all(self, kind):
        return {
            each.name.removeprefix("foxhunt/"): each
            for each in self.resources
            if each.custom and each.type.endswith(f":{kind}")
        }

    def waits_for(self, resource):
        """The URNs of everything that exists before `resource` is created."""
        found, pending = set(), [resource]
        while pending:
            current = pending.pop()
            earlier = {*current.dependencies, current.parent, current.provider} - {None} - found
            found |= earlier
            pending += [self.by_urn[urn] for urn in earlier]
        return found


@pytest.fixture(scope="session")
def prod():
    return Declared(offline_preview(PROD))


@pytest.fixture
def declare(tmp_path):
    def declare(changes=None, manifests=None, secrets=None):
        for stale in tmp_path.glob("manifests/*"):
            stale.unlink()
        return Declared(offline_preview(write_project(tmp_path, changes, manifests), secrets))

    return declare
