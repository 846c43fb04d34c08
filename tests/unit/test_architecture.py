"""The rules of docs/architecture.md that a machine can check."""

import ast
from functools import cache

import pytest

from tests.support.stacks import ROOT

CONCEPTS = ["cluster", "storage", "minio", "runners", "argo", "workflows", "registry", "team"]
LAYERS = [
    ["errors"],
    ["project"],
    ["kube"],
    ["catalog"],
    ["placement"],
    ["settings"],
    ["site"],
    CONCEPTS,
    ["platform"],
    ["loader"],
    ["rules"],
    ["cost"],
    ["declare"],
    ["component"],
    ["program"],
]
RANK = {name: rank for rank, layer in enumerate(LAYERS) for name in layer}
COMPONENTS = sorted((ROOT / "components").rglob("*.py"))
SOURCE = [*COMPONENTS, *sorted((ROOT / "foxctl").rglob("*.py")), ROOT / "__main__.py"]


@cache
def nodes(file):
    return list(ast.walk(ast.parse(file.read_text())))


def imports(file):
    for node in nodes(file):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def module_of(file):
    return ".".join(file.relative_to(ROOT).with_suffix("").parts)


def layer(module):
    parts = module.split(".")
    return "component" if parts[2:3] == ["component"] else parts[1]


def files_that_spell(text):
    return {
        file.relative_to(ROOT).as_posix()
        for file in SOURCE
        for node in nodes(file)
        if isinstance(node, ast.Constant) and text in str(node.value)
    }


def test_each_layer_imports_only_from_those_before_it_and_no_concept_imports_another():
    upward = [
        f"{module_of(file)} imports {imported}"
        for file in COMPONENTS
        for imported in imports(file)
        if imported.startswith("foxctl")
        or (
            imported.startswith("components.")
            and layer(imported) != layer(module_of(file))
            and RANK[layer(imported)] >= RANK[layer(module_of(file))]
        )
    ]
    assert upward == []


def test_only_the_declaring_layers_import_pulumi():
    importers = {
        layer(module_of(file)) for file in COMPONENTS if any(name.startswith("pulumi") for name in imports(file))
    }
    assert importers == {"declare", "component", "program"}


def test_packages_import_nothing_on_their_own():
    assert [file for file in SOURCE if file.name == "__init__.py" and file.read_text()] == []


def test_no_code_spells_the_stacks_zone():
    assert files_that_spell("fr-par-2") == set()


@pytest.mark.parametrize("label", ["k8s.scaleway.com/pool-name", "topology.csi.scaleway.com/zone"])
def test_one_file_spells_each_placement_label(label):
    assert files_that_spell(label) == {"components/placement/pool.py"}
