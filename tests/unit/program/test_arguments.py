"""Components that are built from arguments, in a project with no stack file."""

import asyncio
import logging
import re
import subprocess
import sys
from contextvars import copy_context

import pulumi
import pytest
from pulumi.runtime.stack import run_pulumi_func

from components import api
from foxctl.preview.recorder import Recorder, plain
from tests.support.docs import write_examples
from tests.support.stacks import ROOT


class Recording(Recorder):
    def __init__(self):
        super().__init__()
        self.outputs, self.warnings = {}, []

    def RegisterResourceOutputs(self, request):  # noqa: N802
        self.outputs[request.urn.rpartition("::")[2]] = plain(request.outputs)
        return super().RegisterResourceOutputs(request)

    @property
    def custom(self):
        return {(each.type.rpartition(":")[2], each.name): each for each in self.registered() if each.custom}


@pytest.fixture
def example(tmp_path):
    """Runs the manual's program, with some of its text replaced."""
    write_examples("reference/api.md", tmp_path, "__main__.py")

    def run(*replacements, password="stand-in"):
        text = (tmp_path / "__main__.py").read_text()
        for old, new in replacements:
            assert old in text
            text = text.replace(old, new)
        logger = logging.Logger("pulumi", logging.WARNING)
        logger.addFilter(lambda record: recording.warnings.append(record.getMessage()))

        async def main():
            # As Pulumi's own launcher does: each resource that waits on a failed one would log the failure again.
            asyncio.get_running_loop().set_exception_handler(lambda *_: None)
            pulumi.runtime.settings.reset_options()
            pulumi.runtime.set_all_config({"lab:password": password, "lab:runnerToken": "t", "lab:gitKey": "k"})
            pulumi.runtime.set_mocks(recording.mocks, "lab", "dev", preview=True, logger=logger, monitor=recording)
            await run_pulumi_func(lambda: exec(compile(text, "__main__.py", "exec"), {"__name__": "__main__"}))

        copy_context().run(asyncio.run, main())
        return recording

    recording = run.recording = Recording()
    return run


def test_the_manuals_test_passes_on_the_manuals_program(tmp_path):
    write_examples("reference/api.md", tmp_path, "__main__.py", "test_program.py")
    done = subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, capture_output=True, text=True)
    assert "1 passed" in done.stdout, done.stdout


def test_the_manual_names_each_component_that_the_api_has():
    page = (ROOT / "docs/reference/api.md").read_text()
    assert {f"{name}Args" for name in re.findall(r"^\| `([A-Z]\w+)` \| `", page, re.MULTILINE)} == {
        name for name in api.__all__ if name.endswith("Args")
    }


def test_everything_is_in_the_namespace_and_the_zone_that_were_written_once(example):
    recording = example()
    text = repr([each.inputs for each in recording.custom.values()])
    assert recording.warnings == []
    assert set(re.findall(r"[a-z]{2}-[a-z]{3}-\d", text)) == {"pl-waw-2"}
    assert set(re.findall(r"'namespace': '([^']*)'", text)) == set(re.findall(r"(\w+)\.svc", text)) == {"research"}
    assert recording.custom["Cluster", "cluster"].inputs["name"] == "lab-dev"
    assert set(recording.custom["Secret", "research/minio-credentials"].inputs["stringData"].values()) == {"[secret]"}


def test_each_component_registers_its_outputs(example):
    outputs = example().outputs
    assert outputs["cluster"]["placements"]["gpu"]["tolerations"][0]["key"] == "nvidia.com/gpu"
    assert outputs["storage"]["claims"]["data"] == {"name": "data", "zone": "pl-waw-2"}
    assert outputs["minio"]["endpoint"] == "http://minio.research.svc.cluster.local:9000"
    assert outputs["minio"]["secretNames"]["runners"] == "minio-runners"
    assert outputs["runner"]["release"] == "gitlab-runner-main"
    assert outputs["argo"]["serviceAccount"] == "argo-workflow"
    assert "nsys-test" in outputs["workflows"]["templates"]


def test_settings_reach_the_component_and_an_argument_wins(example):
    settings = 'settings=api.MinioSettings(memory="2Gi", pool="gpu", buckets={"own": api.BucketSettings(quota="1Gi")})'
    custom = example(("MinioArgs(", f"MinioArgs({settings}, ")).custom
    pod = custom["Deployment", "research/minio"].inputs["spec"]["template"]["spec"]
    assert (pod["containers"][0]["resources"]["limits"], "base") == (
        {"memory": "2Gi"},
        *list(pod["nodeSelector"].values())[:1],
    )
    assert "quota own 1073741824" in repr(custom["Job", "research/minio-init-buckets"].inputs)


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        (('size="100Gi"', 'size="100Gi", zone="pl-waw-1"'), r"__main__.py:\d+: error \[volume-zone\]"),
        (('    git_key=config.require_secret("gitKey"),\n', ""), r"error \[undeclared-reference\] The Secret argo-git"),
        (('size="100Gi"', 'size="100Gi", disposable=True'), r"volumes.objects.disposable: This volume holds MinIO"),
        (('"https://gitlab.example.org"', '"gitlab"'), r"__main__.py:\d+: runners.main.gitlabUrl"),
        (('"pl-waw-2"', '"nl-ams-1"'), "nl-ams-1 does not offer L40S-1-48G"),
        (("min=1", "min=0"), "No pool is always on"),
        (('pool("gpu")', 'pool("gpus")'), "Did you mean 'gpu'"),
        (('NamespaceArgs("research")', 'NamespaceArgs("Re search")'), "'Re search' is not a name"),
        (
            ("cache=storage.claims", 'cache={"cache": api.Claim("cache", "pl-waw-2", "1Gi", True, False)}'),
            "The claim is in foxhunt",
        ),
    ],
)
def test_a_mistake_is_named_and_nothing_is_registered(example, change, problem):
    with pytest.raises(pulumi.RunError, match=problem):
        example(change)
    assert example.recording.custom == {}


def test_a_password_that_minio_would_refuse_is_an_error(example):
    with pytest.raises(pulumi.RunError, match="8 characters"):
        example(password="short")


def test_what_others_create_is_told_to_the_check(example):
    external = ("check_components()", 'check_components(api.External(secrets=["argo-git-ssh-key"]))')
    assert example(('    git_key=config.require_secret("gitKey"),\n', ""), external).custom


def test_a_program_that_never_checks_is_warned_once(example):
    [warning] = example(("api.check_components()", "")).warnings
    assert "check_components()" in warning
