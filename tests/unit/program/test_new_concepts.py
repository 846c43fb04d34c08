"""Follows "Add a component" in the manual: in a project of one's own, and in a copy of this repository."""

import json
import re
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest

from foxcore.errors import InputError
from foxcore.parts.bundle import Chart, HelmRelease, Part
from foxcore.rules.check import check
from foxctl.preview.offline import offline_preview
from tests.support.cli import foxctl
from tests.support.docs import write_examples
from tests.support.stacks import ROOT, prod_platform, write_project

IMPORT = "from components.api import KubernetesComponent\n"
LAST = "export_outputs(platform"


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new, 1))


def suggested_line(error):
    return error.rstrip().rpartition("\n    ")[2]


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", [*sys.path])
    assert foxctl("init", tmp_path).status == 0
    write_examples("reference/api.md", tmp_path, "extras/cache.py")
    edit(
        tmp_path / "Pulumi.prod.yaml",
        "config:\n",
        "config:\n  foxhunt:components:\n    extras.cache.Cache: {memory: 2Gi}\n",
    )
    yield tmp_path
    for module in ("extras", "extras.cache"):
        sys.modules.pop(module, None)


def test_a_projects_own_component_is_declared_by_the_line_that_the_error_prints(project):
    refused = foxctl("preview", cwd=project)
    assert refused.status == 2 and re.search(r"Add this above __main__.py:\d+", refused.stderr)
    edit(project / "__main__.py", LAST, f"{IMPORT}{suggested_line(refused.stderr)}\n{LAST}")

    document = json.loads(foxctl("preview", "--json", cwd=project).stdout)
    assert document["findings"] == []
    assert any(
        each["urn"].endswith(":Cache$kubernetes:apps/v1:Deployment::foxhunt/cache") for each in document["resources"]
    )
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=project, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


@pytest.mark.parametrize(
    ("old", "new", "status", "problem"),
    [
        ("2Gi}", "900Gi}", 1, r"does-not-fit.*\n  Deployment/cache"),
        ("memory: 2Gi", "pool: platfrom", 2, r"prod.yaml:4: components.extras.cache.Cache.pool: .* 'platform'"),
        ("memory: 2Gi", "memroy: 2Gi", 2, "Did you mean 'memory'"),
        ("cache.Cache", "cash.Cache", 2, "No module named 'extras.cash'"),
        ("cache.Cache", "cache.Site", 2, "must be a subclass"),
    ],
)
def test_check_reads_it_too(project, old, new, status, problem):
    edit(project / "Pulumi.prod.yaml", old, new)
    result = foxctl("check", cwd=project)
    assert result.status == status and re.search(problem, result.stdout + result.stderr), result


def test_in_this_repository_each_of_the_three_lines_is_asked_for(tmp_path):
    write_project(tmp_path)
    shutil.copytree(ROOT / "components", tmp_path / "components")
    write_examples("reference/api.md", tmp_path, "extras/cache.py")
    folder = (tmp_path / "extras").rename(tmp_path / "components/cache")
    spec, stack = (folder / "cache.py").rename(folder / "spec.py"), tmp_path / "components/stack.py"
    fields = '    pool: PoolRef = "platform"\n    memory: Bytes = "1Gi"\n'
    edit(spec, fields, "    cache: CacheSettings\n")
    edit(
        spec,
        "class Cache(",
        f"from foxcore.settings.base import Model\nclass CacheSettings(Model):\n{fields}class CacheConcept(",
    )
    spec.write_text(re.sub(r"self\.(pool|memory)", r"self.cache.\1", spec.read_text()))
    edit(stack, "\nCONCEPTS", "\nfrom components.cache.spec import CacheConcept, CacheSettings\nCONCEPTS")

    def preview():
        return subprocess.run([sys.executable, "-m", "foxctl", "preview"], cwd=tmp_path, capture_output=True, text=True)

    lines = []
    for file, before, indent in [
        (stack, "    TeamWorkloads,\n", "    "),
        (stack, "    pull_secrets:", "    "),
        (tmp_path / "__main__.py", LAST, IMPORT),
    ]:
        refused = preview()
        assert refused.returncode == 2 and file.name in refused.stderr, refused.stderr
        lines.append(suggested_line(refused.stderr))
        edit(file, before, f"{indent}{lines[-1]}\n{before}")
    assert all(f"`{line}`" in (ROOT / "docs/reference/api.md").read_text() for line in lines), lines
    assert "Deployment/cache" in preview().stdout


@pytest.mark.parametrize("component", ["Minio", "Runner", "Registry"])
def test_a_component_that_the_program_leaves_out_is_declared_as_before_by_the_line_that_is_printed(tmp_path, component):
    project = write_project(tmp_path, {"registry.enabled": True})
    program, before = tmp_path / "__main__.py", {each.urn for each in offline_preview(project).resources}
    program.write_text(re.sub(rf"{component}\(f?\".*\)\)", "namespace", program.read_text()))
    with pytest.raises(InputError, match="does not declare") as refusal:
        offline_preview(project)
    lines = [line.strip() for line in str(refusal.value).splitlines()[1:]]
    edit(program, LAST, IMPORT + "\n".join([*lines, LAST]))
    assert {each.urn for each in offline_preview(project).resources} == before


def test_a_chart_that_nothing_reads_is_not_taken_for_another():
    platform = prod_platform()
    values = {"resources": {"requests": {"memory": "900Gi"}}}
    redis = HelmRelease("redis", "foxhunt", "redis", Chart("redis", None, None), values, platform.stack_file)
    [finding] = check(replace(platform, parts=(*platform.parts, Part(releases=(redis,), name="redis", type="Redis"))))
    assert (finding.rule, finding.object) == ("unchecked-workload", "Release/redis")


def test_a_custom_resource_waits_for_the_chart_beside_it(tmp_path):
    project = write_project(tmp_path)
    widget = "api.Manifest(api.kube_object('example.org/v1', 'Widget', 'w', 'foxhunt'), platform.stack_file)"
    chart = "api.HelmRelease('op', 'foxhunt', 'op', api.Chart('op', None, None), {}, platform.stack_file)"
    bundle = f"api.Bundle(({widget},), ({chart},))"
    own = f"from components import api\napi.KubernetesComponent('op', {bundle}, opts=cluster.after())\n"
    edit(tmp_path / "__main__.py", LAST, own + LAST)
    by_name = {each.name: each for each in offline_preview(project).resources}
    assert by_name["foxhunt/w"].dependencies == [by_name["foxhunt/op"].urn]
