"""Which `components` and `foxcore` run. Each case needs a process in which neither has been imported."""

import os
import subprocess
import sys

import pytest

from tests.support.stacks import ROOT

OURS = {"components": ["__init__.py", "program.py", "platform.py"], "foxcore": ["__init__.py", "design.py"]}
LAUNCH = "from foxctl.launch import main; main()"
# In place of the commands, which an empty copy of a package could not run.
WHERE_FROM = f"""
import sys, types
def report():
    assert not {{"components", "foxcore"}} & sys.modules.keys()
    import components, foxcore
    print(components.__file__, foxcore.__file__, sep="\\n")
sys.modules["foxctl.cli"] = types.SimpleNamespace(main=report)
{LAUNCH}
"""


def write(folder, package, files):
    (folder / package).mkdir(parents=True)
    for name in files:
        (folder / package / name).touch()


@pytest.fixture
def project(tmp_path):
    write(tmp_path, "project", ["Pulumi.yaml"])
    return tmp_path / "project"


def python(*arguments, cwd, path=(ROOT,)):
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    return subprocess.run([sys.executable, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)


@pytest.mark.parametrize("own", [[], ["components"], ["foxcore"], ["components", "foxcore"]], ids=str)
def test_a_projects_own_package_comes_before_the_installed_one(project, tmp_path, own):
    installed = tmp_path / "installed"
    for package, files in OURS.items():
        write(installed, package, files)
    for package in own:
        write(project, package, OURS[package])
    done = python("-P", "-c", WHERE_FROM, cwd=project, path=[installed, ROOT])
    expected = [str((project if package in own else installed) / package / "__init__.py") for package in OURS]
    assert done.stdout.splitlines() == expected, done.stderr


@pytest.mark.parametrize("stray", ["components/__init__.py", "components.py", "foxcore/__init__.py", "foxcore.py"])
def test_a_stray_package_is_named_even_beside_a_copy_of_the_other(project, stray):
    [package] = [name for name in OURS if stray.startswith(name)]
    [other] = OURS.keys() - {package}
    write(project, other, OURS[other])
    (project / stray).parent.mkdir(exist_ok=True)
    (project / stray).write_text("raise SystemExit('It was imported.')")
    done = python("-P", "-c", LAUNCH, "check", cwd=project)
    assert done.returncode == 2
    assert done.stderr.startswith(f"error: {project / stray.partition('/')[0]} is not foxhunt's `{package}` package")


def test_the_programs_guard_names_a_stray_foxcore(project):
    write(project, "foxcore", ["__init__.py"])
    (project / "__main__.py").write_text("import foxctl.guard")
    done = python(".", cwd=project)
    assert done.returncode == 1 and "foxcore is not foxhunt's `foxcore` package" in done.stderr
