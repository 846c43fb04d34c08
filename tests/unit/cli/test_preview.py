import json
import re

import pytest
import yaml

from tests.support.cli import foxctl
from tests.support.stacks import PROD, STRANDED, prod_platform, write_project

ESCAPED = """
import pulumi_kubernetes as k8s
k8s.core.v1.Pod("sneaked", spec={"containers": [{"name": "main", "image": "busybox:1.37"}]}, opts=cluster.after())
"""


def test_the_preview_shows_pools_volumes_and_where_each_workload_lands():
    result = foxctl("preview", cwd=PROD.root)
    assert (result.status, result.stderr) == (0, "")
    for line in (
        "no account, cluster or state was read",
        r"ci-training-l40s +fr-par-2 +L40S-1-48G +0-2 +nvidia.com/gpu=true:NoSchedule",
        r"minio-data-new +fr-par-2 +150Gi +data, protected",
        r"Deployment/minio +platform +fr-par-2 +minio-data-new",
        "train-multi-seed runs 1 at a time",
        "No findings",
    ):
        assert re.search(line, result.stdout), line


def test_the_json_has_the_promised_fields_and_masks_secrets():
    document = json.loads(foxctl("preview", "--json", cwd=PROD.root).stdout)
    assert document["findings"] == []
    assert 0 < document["cost"]["idleMonthlyEur"] < document["cost"]["maxMonthlyEur"]
    assert all(resource.keys() >= {"urn", "type", "name", "inputs", "protect"} for resource in document["resources"])
    [secret] = [resource for resource in document["resources"] if resource["name"] == "foxhunt/minio-credentials"]
    assert set(secret["inputs"]["stringData"].values()) == {"[secret]"}


def test_an_error_finding_is_exit_1_and_nothing_is_registered(tmp_path):
    write_project(tmp_path, manifests={"pod.yaml": STRANDED})
    result = foxctl("preview", "--json", cwd=tmp_path)
    document = json.loads(result.stdout)
    assert (result.status, document["resources"]) == (1, [])
    assert [(each["severity"], each["file"], each["line"]) for each in document["findings"]] == [
        ("error", "manifests/pod.yaml", 5)
    ]


def test_a_workload_added_to_the_program_is_warned_of_at_its_line(tmp_path):
    program = write_project(tmp_path).root / "__main__.py"
    program.write_text(program.read_text() + ESCAPED)
    result = foxctl("preview", "--json", cwd=tmp_path)
    [finding] = json.loads(result.stdout)["findings"]
    assert (result.status, finding["rule"], finding["file"]) == (0, "unchecked-workload", "__main__.py")
    assert finding["line"] == len(program.read_text().splitlines())


@pytest.mark.parametrize(
    ("addition", "message"),
    [("1 / 0", r"__main__.py:\d+: ZeroDivisionError"), ("def (", r"__main__.py:\d+: SyntaxError")],
)
def test_a_broken_program_is_named_with_its_line(tmp_path, addition, message):
    program = write_project(tmp_path).root / "__main__.py"
    program.write_text(f"{program.read_text()}{addition}\n")
    result = foxctl("preview", cwd=tmp_path)
    assert result.status == 2 and re.search(message, result.stderr)


def test_a_stack_file_elsewhere_is_previewed_with_this_projects_program(tmp_path):
    other = tmp_path / "other.yaml"
    other.write_text(PROD.stack_file.read_text().replace("zone: fr-par-2", "zone: pl-waw-2"))
    assert "pl-waw-2" in foxctl("preview", "--config", other, cwd=PROD.root).stdout


@pytest.mark.parametrize("command", ["preview", "render", "check"])
@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--stack", "prd"], "Did you mean 'prod'?"), (["--config", "absent.yaml"], "absent.yaml")],
)
def test_unusable_input_is_exit_2_with_the_cause(command, arguments, message):
    result = foxctl(command, *arguments, cwd=PROD.root)
    assert (result.status, result.stdout) == (2, "")
    assert message in result.stderr


def test_render_prints_every_manifest_and_no_secret_value(tmp_path):
    theirs = "{apiVersion: v1, kind: Secret, metadata: {name: theirs}, stringData: {token: planted}}"
    write_project(tmp_path, manifests={"secret.yaml": theirs})
    text = foxctl("render", cwd=tmp_path).stdout
    rendered = {(each["kind"], each["metadata"]["name"]): each for each in yaml.load_all(text, yaml.CSafeLoader)}
    assert len(rendered) == sum(manifest.kind != "Secret" for manifest in prod_platform().manifests)
    assert "planted" not in text and "# The Secret 'theirs' is left out. Its keys: ['token']" in text
    for manifest in prod_platform().workflows.manifests:
        assert rendered[manifest.kind, manifest.name] == manifest.body


def test_what_render_prints_passes_the_check(tmp_path):
    (tmp_path / "rendered.yaml").write_text(foxctl("render", cwd=PROD.root).stdout)
    result = foxctl("check", "--json", tmp_path / "rendered.yaml", cwd=PROD.root)
    assert json.loads(result.stdout)["findings"] == []


def test_render_picks_by_name_or_kind_and_gives_a_releases_values():
    def rendered(name):
        return list(yaml.safe_load_all(foxctl("render", name, cwd=PROD.root).stdout))

    assert {each["kind"] for each in rendered("minio")} == {"Service", "Deployment", "NetworkPolicy"}
    assert [each["kind"] for each in rendered("service/minio")] == ["Service"]
    assert rendered("gitlab-runner-rl")[0]["concurrent"] == 1
    assert "Did you mean 'nsys-test'?" in foxctl("render", "nsys-tst", cwd=PROD.root).stderr
