"""The tests run each script with its image's programs alone. This covers the lines that they do not reach."""

import json
import re

import pytest
import yaml

from components.backup.jobs import Jobs
from foxcore.pods.script import read_script
from foxctl.doctor.minio import COUNT_OBJECTS
from foxctl.smoke.jobs import Jobs as SmokeJobs
from tests.support.images import IMAGES, image_of
from tests.support.stacks import ROOT, prod_platform
from tests.support.steps import substitute

KNOWN = {name for image in IMAGES.values() for name in image.programs} | {"python", "rsync", "sudo", "yq"}
COMMAND = re.compile(
    r"(?:^|[|;&({!)]|\b(?:if|elif|then|else|while|until|do|exec|xargs(?: -\S+)*))"
    r"(?=\s*(?:\w+=\S*\s+)*([\w-]+)(?:[\s);]|$))",
    re.MULTILINE,
)
PARAMETERS = {"image": "nccl-tests", "nodes": "2", "gpus-per-node": "1"}
MIRROR = {"endpoint": "https://s3.example.org", "bucket": "copies", "secret": "offsite", "buckets": ["argo-logs"]}


def programs_in(script):
    code = re.sub(r"(^|\s)# .*", "", script)
    without_text = re.sub(r"""'[^'\n]*'|"(?:(?!\$\()[^"\n])*\"""", '""', code)
    return set(COMMAND.findall(without_text)) & KNOWN


def containers_in(value):
    if isinstance(value, list):
        yield from (each for item in value for each in containers_in(item))
    elif isinstance(value, dict):
        if "image" in value and "command" in value:
            yield value
        yield from containers_in([yaml.safe_load(each) if key == "manifest" else each for key, each in value.items()])


@pytest.fixture(scope="module")
def scripts():
    """Each script that the stack can run, with its image."""
    platform = prod_platform({"backup.enabled": True, "minio.backup": MIRROR})
    source = platform.backup.coverage.sources[0]
    manifests = [*platform.manifests, *prod_platform({"workflows.data.source": "bucket"}).manifests]
    bodies = json.loads(json.dumps([each.body for each in manifests], default=str))
    bodies = substitute(bodies, {f"workflow.parameters.{name}": value for name, value in PARAMETERS.items()})
    bodies.append(Jobs(platform.backup.settings, platform.site).restore(source, {}))
    smoke, pool = SmokeJobs(platform.site, "run", 60), platform.pools["platform"]
    bodies += [smoke.node(0, pool, with_gpu=False), smoke.minio(0, pool, "bucket")]
    found = [([*each["command"], *each.get("args", [])][2], image_of(each)) for each in containers_in(bodies)]
    return [*found, (COUNT_OBJECTS, IMAGES["silo"])]


def test_a_script_calls_only_programs_that_its_image_has(scripts):
    shell = [(text, image) for text, image in scripts if image is not IMAGES["python"]]
    assert [(text[:80], missing) for text, image in shell if (missing := programs_in(text) - image.programs)] == []


def test_no_script_is_left_out(scripts):
    files = [file for package in ("components", "foxctl") for file in ROOT.glob(f"{package}/**/scripts/*.sh")]
    bodies = {file: read_script(file).partition("\n")[2] for file in files}
    assert [file.name for file, body in bodies.items() if not any(body in text for text, _ in scripts)] == []


def test_a_call_is_found_wherever_it_stands():
    text = 'x="$(sed 1q)" # or awk\nif ! LC_ALL=C grep -q "find it"; then mc ls | xargs -0 tar; fi\ncase a in a) jq'
    assert programs_in(text) == {"sed", "grep", "mc", "xargs", "tar", "jq"}
