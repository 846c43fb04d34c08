"""Everything that the program registers, in one file for each component.

To accept a change, run with UPDATE_GOLDEN=1 and read the diff. A changed URN needs an alias.
"""

import hashlib
import os
import shutil
from collections import defaultdict
from pathlib import Path

import pytest
from google.protobuf.json_format import MessageToDict

from foxcore.project import Project
from foxctl.preview.offline import offline_preview
from foxctl.preview.recorder import plain
from foxctl.yaml_writer import dump_yaml
from tests.support.stacks import PROD

HERE = Path(__file__).parent
STACK_FILES = {"prod": PROD.stack_file, "every_option": HERE / "every_option/Pulumi.prod.yaml"}
OPTIONS = [
    *("provider", "providers", "protect", "importId", "ignoreChanges", "replaceOnChanges", "additionalSecretOutputs"),
    *("aliases", "aliasURNs", "deleteBeforeReplace", "retainOnDelete", "deletedWith", "customTimeouts"),
]


def recorded(resource):
    request = MessageToDict(resource.request)
    return {
        "urn": resource.urn,
        "options": {key: request[key] for key in OPTIONS if request.get(key)},
        "dependencies": [urn.split("::", 2)[2] for urn in resource.dependencies],
        "inputs": with_scripts_folded(resource.inputs) if has_scripts(resource) else resource.inputs,
    } | secrets_of(resource)


def has_scripts(resource):
    return "WorkflowTemplate" in resource.type or ":Backup$" in resource.urn


def with_scripts_folded(data):
    """A script is a file, which has a diff of its own. Its digest still shows which steps it changes."""
    if isinstance(data, dict):
        return {key: with_scripts_folded(inner) for key, inner in data.items()}
    if isinstance(data, list):
        return [with_scripts_folded(inner) for inner in data]
    is_long = isinstance(data, str) and data.count("\n") > 15
    return f"sha256:{hashlib.sha256(data.encode()).hexdigest()[:16]}" if is_long else data


def secrets_of(resource):
    """The stand-in behind each masked input, so that one secret cannot take the place of another unseen."""

    def walk(masked, revealed, path):
        if isinstance(masked, dict | list):
            for key in masked if isinstance(masked, dict) else range(len(masked)):
                yield from walk(masked[key], revealed[key], f"{path}.{key}")
        elif masked != revealed:
            yield path[1:], revealed

    found = dict(walk(resource.inputs, plain(resource.request.object, reveal=True), ""))
    return {"secrets": found} if found else {}


@pytest.mark.parametrize("stack", STACK_FILES)
def test_what_is_registered_does_not_change_unseen(stack):
    project = Project(PROD.root, "prod", STACK_FILES[stack])
    keys = offline_preview(project).missing_secrets
    preview = offline_preview(project, {key: f"stand-in-for-{key}" for key in keys})
    assert preview.resources, "\n".join(map(str, preview.findings))
    files = defaultdict(str)
    for resource in preview.resources:
        component = resource.parent.rpartition("::")[2] if resource.custom else resource.name
        files[f"{component}.yaml"] += f"---\n{dump_yaml(recorded(resource))}"

    folder = HERE / "snapshots" / stack
    if os.environ.get("UPDATE_GOLDEN"):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        for name, text in files.items():
            (folder / name).write_text(text)
    assert sorted(files) == sorted(file.name for file in folder.iterdir())
    for name, text in files.items():
        assert text == (folder / name).read_text(), name
