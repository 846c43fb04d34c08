import pytest

from tests.support.repository import review_between, snapshot_of
from tests.support.stacks import write_project

SECRET = "{apiVersion: v1, kind: Secret, metadata: {name: team}, stringData: {url: %s}}"
BASE_FILES = {"secret.yaml": SECRET % "first-planted-value"}


@pytest.fixture(scope="package")
def take(tmp_path_factory):
    def take(changes=None, manifests=None):
        project = write_project(tmp_path_factory.mktemp("project"), changes, BASE_FILES | (manifests or {}))
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(project.root)
            return snapshot_of(project)

    return take


@pytest.fixture(scope="package")
def base(take):
    return take()


@pytest.fixture
def review(base, take):
    return lambda *edits: review_between(base, take(*edits))
