"""The files of an earlier release work, unchanged, on today's code."""

import hashlib
import json
import subprocess
import sys
from collections import Counter
from dataclasses import replace

import pytest

from components.platform import Platform
from foxcore.objects.manifest import Manifest, kube_object
from foxcore.parts.bundle import Bundle
from tests.support.released import FILES, released_project
from tests.support.stacks import prod_platform

DIGESTS = {
    "Pulumi.prod.yaml": "37e636d5f68918eadf3ff9992f1445176ef8e9a38b3029164fcac3e32e327f06",
    "Pulumi.yaml": "2c0d294e52c3d974363cc2fd0866c184d1b52d82565e43ef60862d2f2bbffb00",
    "__main__.py": "39511ae8fe01040023f0e271cd878d1bc1e317daed3e5d886fd4f6696bc56e07",
}


def test_the_files_are_as_they_were_released():
    digests = {name: hashlib.sha256((FILES / name).read_bytes()).hexdigest() for name in DIGESTS}
    assert digests == DIGESTS, "Users hold these files. Restore them, and make the code accept them."


@pytest.mark.parametrize("from_init", [False, True], ids=["checkout", "foxctl init"])
def test_the_released_project_previews(tmp_path, from_init):
    project = released_project(tmp_path / "project", from_init=from_init)
    # In a process of its own, since the guard and the order of imports matter only the first time.
    command = [sys.executable, "-m", "foxctl", "preview", "--json"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    preview = json.loads(done.stdout)
    assert [finding for finding in preview["findings"] if finding["severity"] == "error"] == []
    types = Counter(resource["type"] for resource in preview["resources"])
    expected = {
        "scaleway:kubernetes/cluster:Cluster": 1,
        "scaleway:kubernetes/pool:Pool": 6,
        "kubernetes:core/v1:PersistentVolumeClaim": 10,
        "kubernetes:apps/v1:Deployment": 1,
        "kubernetes:helm.sh/v3:Release": 3,
        "kubernetes:argoproj.io/v1alpha1:WorkflowTemplate": 6,
    }
    assert {name: types[name] for name in expected} == expected


def test_a_platform_still_takes_its_bundles_by_name():
    platform = prod_platform()
    extra = Manifest(kube_object("v1", "ConfigMap", "extra", "foxhunt"), platform.stack_file)
    first = next(iter(platform.runners.values()))

    changed = replace(platform, workflows=platform.workflows + Bundle((extra,)), runners={"only": first})

    assert extra in changed.manifests and extra not in platform.manifests
    assert changed.workflows.type == platform.workflows.type
    assert {name: part.releases for name, part in changed.runners.items()} == {"only": first.releases}
    names = "settings site cluster namespace registry team_prerequisites storage minio runners argo workflows"
    rebuilt = Platform(*(getattr(changed, name) for name in names.split()), changed.team_workloads, ())
    assert rebuilt.manifests == changed.manifests and rebuilt.releases == changed.releases
