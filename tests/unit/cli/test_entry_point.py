import json
import shlex
import tomllib

import pytest
import yaml

from foxcore.documents.yaml_reader import parse_yaml
from foxcore.documents.yaml_scalars import KUBECTL, PULUMI
from foxctl.yaml_writer import dump_yaml
from tests.support.cli import foxctl
from tests.support.stacks import ROOT, write_project


def test_version():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    assert foxctl("--version").stdout == f"foxctl {version}\n"


@pytest.mark.parametrize(("typed", "offered"), [("foxctl prev", "preview"), ("foxctl check --f", "--fix")])
def test_the_shell_completes_commands_and_options(monkeypatch, typed, offered):
    monkeypatch.setenv("_FOXCTL_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", typed)
    monkeypatch.setenv("COMP_CWORD", str(typed.count(" ")))
    assert foxctl().stdout.split() == [offered]


@pytest.mark.parametrize("command", ["", "check", "backup", "backup now"])
def test_help_shows_no_value_beside_a_flag_and_no_doubled_brackets(command):
    shown = foxctl(*command.split(), "--help").stdout
    assert "--help" in shown and "<bool>" not in shown and "[[" not in shown


def test_a_misspelt_command_gets_the_nearest_one():
    result = foxctl("prevew")
    assert result.status == 2 and "Did you mean 'preview'?" in result.stderr


def test_outside_a_project_the_error_says_how_to_make_one(tmp_path):
    result = foxctl("check", cwd=tmp_path)
    assert result.status == 2 and "foxctl init" in result.stderr


def test_a_new_project_has_no_finding_in_the_zone_asked_for(tmp_path):
    assert foxctl("init", tmp_path / "new", "--zone", "pl-waw-2").status == 0
    document = json.loads(foxctl("preview", "--json", cwd=tmp_path / "new").stdout)
    assert document["findings"] == []
    assert {each["inputs"]["zone"] for each in document["resources"] if each["type"].endswith(":Pool")} == {"pl-waw-2"}


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("requirements.txt", "already has requirements.txt"),
        ("manifests", "manifests is a file"),
        ("components.py", "is not foxhunt's `components`"),
    ],
)
def test_init_writes_nothing_if_one_file_is_in_the_way(tmp_path, name, problem):
    (tmp_path / name).write_text("mine")
    result = foxctl("init", tmp_path)
    assert result.status == 2 and problem in result.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {name: "mine"}


def test_a_renamed_project_is_refused_since_pulumi_would_set_keys_that_nothing_reads(tmp_path):
    file = write_project(tmp_path).root / "Pulumi.yaml"
    file.write_text(file.read_text().replace("name: foxhunt", "name: my-platform"))
    result = foxctl("preview", cwd=tmp_path)
    assert result.status == 2 and "Pulumi.yaml:1: The project must have `name: foxhunt`" in result.stderr


def test_the_pre_commit_hook_runs_a_command_that_passes_here():
    [hook] = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    program, *arguments = shlex.split(hook["entry"])
    result = foxctl(*arguments, cwd=ROOT)
    assert (program, result.status) == ("foxctl", 0), result.stdout + result.stderr


@pytest.mark.parametrize("dialect", [KUBECTL, PULUMI], ids=["kubectl", "pulumi"])
def test_text_that_we_write_is_read_back_as_text(dialect):
    texts = [
        "on",
        "y",
        "N",
        "1234e56",
        "1.30",
        "0o7",
        "0x1F",
        "1_000",
        "8:30",
        "2026-1-2",
        "~",
        "",
        "a: b",
        "two\nlines \n",
    ]
    assert parse_yaml(dump_yaml(texts), "written", dialect)[0].data == texts
