"""The rules of docs/architecture.md that .importlinter cannot say."""

import ast
import re
from functools import cache

import pytest

from tests.support.stacks import ROOT

SOURCE = [
    *(file for package in ("components", "foxcore", "foxctl") for file in (ROOT / package).rglob("*.py")),
    ROOT / "__main__.py",
]
CONCEPTS = sorted(spec.parent.name for spec in ROOT.glob("components/*/spec.py"))
FOR_CONCEPTS = {"site", "concept", "run", "declare"}


@cache
def nodes(file):
    return list(ast.walk(ast.parse(file.read_text())))


def imports(file):
    for node in nodes(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def files_that_spell(text):
    return {
        file.relative_to(ROOT).as_posix()
        for file in SOURCE
        for node in nodes(file)
        if isinstance(node, ast.Constant) and text in str(node.value)
    }


@pytest.mark.parametrize("concept", CONCEPTS)
def test_a_concept_imports_no_other_and_nothing_that_joins_them(concept):
    imported = {name for file in (ROOT / "components" / concept).rglob("*.py") for name in imports(file)}
    assert {name.split(".")[1] for name in imported if name.startswith("components.")} <= {concept, *FOR_CONCEPTS}


def test_the_core_names_no_concept():
    """Its model of Argo is Kubernetes' workflow kinds, and not the concept that installs the chart."""
    names = {
        getattr(node, field, None)
        for file in (ROOT / "foxcore").rglob("*.py")
        for node in nodes(file)
        for field in ("id", "name", "attr", "arg")
    }
    assert [name for name in names if name and re.search("minio|runner|gitlab|nccl|nsys", name, re.IGNORECASE)] == []


def test_packages_import_nothing_but_the_table_of_moved_names():
    assert {name for file in SOURCE if file.name == "__init__.py" for name in imports(file)} == {"components.moved"}


def test_no_code_spells_the_stacks_zone():
    assert files_that_spell("fr-par-2") == set()


@pytest.mark.parametrize("label", ["k8s.scaleway.com/pool-name", "topology.csi.scaleway.com/zone", "agent-not-ready"])
def test_one_file_spells_each_placement_label(label):
    assert files_that_spell(label) == {"foxcore/placement/pool.py"}
