import json
import subprocess
import sys

import pytest

from foxcore.placement.pool import POOL_LABEL
from foxctl.cli import main
from tests.support.stacks import write_project
from tests.support.workloads import as_yaml, container, on, pod

UNPAIRED = as_yaml(pod(name="a", nodeSelector={POOL_LABEL: "platform"}), pod(name="b", **on("platform")))


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return write_project(tmp_path, manifests={"team.yaml": UNPAIRED})


@pytest.fixture
def foxctl_check(project, monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["foxctl", "check", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_warning_is_printed_with_the_coverage_and_fix_clears_it(foxctl_check):
    code, out, _ = foxctl_check()
    assert code == 0
    assert "manifests/team.yaml  pool=2 paired=1" in out and "manifests/team.yaml:10: warning [missing-zone]" in out
    code, out, err = foxctl_check("--fix")
    assert code == 0 and "pool=2 paired=2" in out and "No findings" in out and "manifests/team.yaml" in err


def test_an_error_in_a_given_file_is_exit_1_and_json_has_the_agreed_fields(foxctl_check, project):
    (project.root / "new.yaml").write_text(as_yaml(pod(**on("platfrom"))))
    code, out, _ = foxctl_check("new.yaml", "--json")
    error, warning = json.loads(out)["findings"]
    assert (code, warning["severity"]) == (1, "warning")
    assert error.keys() >= {"rule", "severity", "file", "line", "message", "fix"}
    assert (error["severity"], error["file"], error["line"], error["fix"]) == (
        "error",
        "new.yaml",
        10,
        "Did you mean 'platform'?",
    )


def test_fix_touches_only_the_given_files(foxctl_check, project):
    (project.root / "new.yaml").write_text(as_yaml(pod(nodeSelector={POOL_LABEL: "platform"})))
    assert "new.yaml             pool=1 paired=1" in foxctl_check("--fix", "new.yaml")[1]
    assert (project.manifests_dir / "team.yaml").read_text() == UNPAIRED


def test_an_unusable_file_is_exit_2_and_nothing_is_fixed(foxctl_check, project):
    (project.manifests_dir / "zz.yaml").write_text("a: 1\na: 2\n")
    assert foxctl_check("--fix") == (2, "", "error: manifests/zz.yaml:2: Duplicate key 'a': line 1 sets it already.\n")
    assert (project.manifests_dir / "team.yaml").read_text() == UNPAIRED


def test_a_name_cannot_send_control_codes_to_the_terminal(foxctl_check, project):
    (project.root / "new.yaml").write_text(as_yaml(pod(container(image="evil\x1b[2J"))))
    assert r"evil\x1b[2J" in foxctl_check("new.yaml")[1]


def test_it_imports_no_pulumi(project):
    command = [sys.executable, "-X", "importtime", "-m", "foxctl", "check"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "foxcore.rules" in imports and "pulumi" not in imports
