"""The lock files pin exactly what pyproject.toml asks for. When one of these fails, run `make lock`."""

import json
import re
import tomllib
from importlib.metadata import requires
from itertools import chain

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from rattler import MatchSpec

from foxctl.init.project import create_project
from foxctl.sandbox.toolchain.conda import CONDA_LOCK, RATTLER
from foxctl.sandbox.toolchain.tools import CONDA_ENVIRONMENTS
from tests.support.stacks import ROOT

PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
RUNTIME = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
CHECKOV = "benchmarks/pins/checkov.txt"


def lines_of(lock):
    return [line for line in (ROOT / lock).read_text().splitlines() if line and not line.startswith("#")]


def applies(requirement, extras=()):
    return not requirement.marker or any(requirement.marker.evaluate({"extra": extra}) for extra in ("", *extras))


def pins_of(lock):
    """Those for this Python and this system."""
    pins = filter(applies, map(Requirement, lines_of(lock)))
    return {canonicalize_name(pin.name): str(pin.specifier).removeprefix("==") for pin in pins}


def with_their_dependencies(ranges):
    found = list(map(Requirement, ranges))
    for each in found:
        needed = map(Requirement, requires(each.name) or ())
        found += [other for other in needed if applies(other, each.extras) and other not in found]
    return found


@pytest.mark.parametrize(
    ("lock", "ranges"),
    [("requirements.txt", RUNTIME), ("requirements-dev.txt", [*RUNTIME, *chain(*EXTRAS.values())])],
)
def test_a_lock_pins_all_that_the_ranges_bring_and_no_more(lock, ranges):
    pins, needed = pins_of(lock), with_their_dependencies(ranges)
    assert set(pins) == {canonicalize_name(each.name) for each in needed}
    assert [each for each in needed if pins[canonicalize_name(each.name)] not in each.specifier] == []


def test_the_tests_run_on_the_versions_that_are_deployed():
    assert {*lines_of("requirements.txt"), RATTLER} <= set(lines_of("requirements-dev.txt"))
    assert set(PYPROJECT["dependency-groups"]["checkov"]) <= set(lines_of(CHECKOV))


def test_locks_and_the_build_backend_are_exact_and_the_wheel_is_not():
    exact = [*lines_of("requirements-dev.txt"), *lines_of(CHECKOV), *PYPROJECT["build-system"]["requires"]]
    assert [line for line in exact if not re.fullmatch(r"[\w.-]+==[\w.]+( ; .+)?", line)] == []
    assert [each for each in (*RUNTIME, *EXTRAS["sandbox"]) if ">=" not in each] == []


@pytest.mark.parametrize("specs", CONDA_ENVIRONMENTS, ids=" ".join)
def test_the_sandboxs_conda_packages_are_pinned_down_to_their_builds(specs):
    pins = json.loads(CONDA_LOCK.with_name("conda-linux-x86_64.json").read_text())[" ".join(specs)]
    assert all(MatchSpec(pin, strict=True).build for pin in pins)
    assert [spec for spec in specs if not any(pin.replace(" ==", "=").startswith(spec) for pin in pins)] == []


def test_no_lock_names_a_registry():
    pins = [
        file for folder in ("foxctl", "benchmarks", "tests/support") for file in ROOT.glob(f"{folder}/**/pins/**/*.*")
    ]
    locks = [ROOT / "pyproject.toml", *ROOT.glob("requirements*.txt"), *pins]
    assert ROOT / CHECKOV in locks
    assert [lock for lock in locks if re.search(r"[a-z]://|index-url|find-links", lock.read_text())] == []


def test_a_new_project_has_the_same_pins(tmp_path):
    create_project(tmp_path, requirement="./foxhunt.whl")
    assert lines_of(tmp_path / "requirements.txt") == [*lines_of("requirements.txt"), "./foxhunt.whl"]
