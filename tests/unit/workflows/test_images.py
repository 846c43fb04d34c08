"""The Dockerfiles are linted, not built."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

from components.workflows.shared.images import TAG, builder_image, runtime_image
from tests.support.stacks import ROOT, prod_platform


@pytest.mark.parametrize("dockerfile", sorted(ROOT.glob("images/*/Dockerfile")), ids=lambda path: path.parent.name)
def test_hadolint_finds_nothing(dockerfile):
    result = subprocess.run([Path(sys.executable).with_name("hadolint"), dockerfile], capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (0, "")


def test_the_default_images_are_built_from_one_cuda_on_one_ubuntu():
    platform = prod_platform()
    bases = set()
    for image in (builder_image, runtime_image):
        folder = image(platform.settings.workflows, platform.site).rpartition("/")[2].partition(":")[0]
        text = (ROOT / "images" / folder / "Dockerfile").read_text()
        bases.update(re.findall(r"^FROM \S*nvidia/cuda:(\d+\.\d+)\S*-(ubuntu[\d.]+)", text, re.MULTILINE))
    [(cuda, _)] = bases
    assert TAG.startswith(f"cuda{cuda}-")


@pytest.mark.parametrize("dockerfile", sorted(ROOT.glob("images/*/Dockerfile")), ids=lambda path: path.parent.name)
def test_a_dockerfile_that_needs_a_recent_syntax_asks_for_it(dockerfile):
    text = dockerfile.read_text()
    assert text.startswith("# syntax=") == bool(re.search(r"^ADD (--chmod|\S+\.git#)", text, re.MULTILINE))
