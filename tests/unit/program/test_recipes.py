"""What a recipe fills in. tests/e2e/test_benchmarks_on_argo.py runs the real operators from theirs."""

from dataclasses import replace

import pytest
import yaml

from components.charts.recipes import RECIPES
from components.charts.spec import ChartsConcept
from components.loader import load_config
from components.wiring import section_of, site_of
from components.workflows.nccl import operators
from components.workflows.spec import benchmark_notes
from foxcore.errors import InputError
from tests.support.stacks import write_project
from tests.support.workloads import on

KUEUE = RECIPES["kueue"].entry["chart"]


@pytest.fixture
def entry(tmp_path):
    def entry(**written):
        project = write_project(tmp_path, {"charts": {"it": written}})
        config = load_config(project)
        site = replace(site_of(config.settings, config.origin), project=project)
        return section_of(config.settings, ChartsConcept).entries(site)[0]

    return entry


def test_kueue_is_on_platform_and_leaves_pods_alone(entry):
    kueue = entry(recipe="kueue")
    assert kueue.namespace == "kueue-system"
    assert kueue.settings.values["controllerManager"]["nodeSelector"] == on("platform")["nodeSelector"]
    config = yaml.safe_load(kueue.settings.values["managerConfig"]["controllerManagerConfigYaml"])
    assert config["integrations"]["frameworks"] == ["batch/job", "kubeflow.org/mpijob"]


def test_what_is_written_goes_over_the_recipe(entry):
    kueue = entry(recipe="kueue", pool="gitlab", namespace="queues", values={"controllerManager": {"replicas": 2}})
    manager = kueue.settings.values["controllerManager"]
    assert (manager["replicas"], manager["tolerations"][0]["key"]) == (2, "gitlab")
    assert "- queues" in kueue.settings.values["managerConfig"]["controllerManagerConfigYaml"]


@pytest.mark.parametrize(
    ("chart", "filled_in"),
    [
        (None, KUEUE),
        ({"version": "0.18.0"}, {"path": KUEUE["path"]}),
        ({"path": "charts/kueue"}, {}),
        ({"path": "oci://registry.example.org/kueue"}, {"version": KUEUE["version"]}),
        ({"repository": "https://charts.example.org", "name": "kueue"}, {"version": KUEUE["version"]}),
    ],
)
def test_a_mirror_keeps_the_pinned_version(entry, chart, filled_in):
    source = entry(recipe="kueue", chart=chart).settings.chart
    assert source.model_dump(exclude_none=True) == filled_in | (chart or {})


def test_a_mirror_of_a_manifest_keeps_the_checksum(entry):
    source = entry(recipe="mpi-operator", manifest={"url": "https://example.org/mpi.yaml"}).settings.manifest
    assert source.sha256 == RECIPES["mpi-operator"].entry["manifest"]["sha256"]


@pytest.mark.parametrize(
    ("written", "problem"),
    [
        ({"recipe": "kueu"}, "No recipe is named 'kueu'.*kueue"),
        ({"recipe": ["kueue"]}, "recipe"),
        ({"recipe": "kueue", "pool": "platfrom"}, "No pool is named 'platfrom'"),
        ({"recipe": "mpi-operator", "values": {"replicas": 2}}, "are for a chart"),
    ],
)
def test_a_mistake_is_named(entry, written, problem):
    with pytest.raises(InputError, match=problem):
        entry(**written)


@pytest.mark.parametrize("enabled", [True, False])
def test_the_note_and_the_remedy_name_only_a_setting_that_is_lacking(tmp_path, enabled):
    charts = {"queues": {"recipe": "kueue", "enabled": enabled}}
    config = load_config(write_project(tmp_path, {"charts": charts, "benchmarks.nccl.kueue.enabled": True}))
    site = site_of(config.settings, config.origin)
    [note] = benchmark_notes(config.settings.benchmarks, config.settings.workflows, site)
    assert "charts.mpi-operator.recipe" in note
    assert ("charts.kueue.recipe" in note) == ("charts.kueue.recipe" in operators.KUEUE.remedy(site)) == (not enabled)
