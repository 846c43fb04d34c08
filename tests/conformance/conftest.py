import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def shared():
    """The folder of third-party data that the project may read but not ship."""
    folder = Path(os.environ.get("SHARED", ""))
    assert (folder / "data").is_dir(), "Run these tests with: make conformance SHARED=FOLDER"
    return folder.resolve()
