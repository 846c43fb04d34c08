"""The prod stack, with one thing changed."""

import copy
import json
import shutil
from functools import cache
from pathlib import Path

from components.config import parse
from components.loader import bundle_of
from components.platform import describe
from foxcore.documents.origin import Origin
from foxcore.documents.yaml_reader import parse_yaml, read_yaml
from foxcore.documents.yaml_scalars import KUBECTL, PULUMI
from foxcore.project import Project
from foxcore.settings.bag import ConfigBag
from foxctl.yaml_writer import dump_yaml

ROOT = Path(__file__).parents[2]
PROD = Project(ROOT / "tests/prod", "prod", ROOT / "tests/prod/Pulumi.prod.yaml")
REMOVE = object()
STRANDED = """\
apiVersion: v1
kind: Pod
metadata: {name: stranded}
spec:
  nodeSelector: {k8s.scaleway.com/pool-name: nowhere}
  containers: [{name: main, image: "busybox:1.37"}]
"""


@cache
def _prod():
    [document] = read_yaml(PROD.stack_file, PULUMI)
    return {key.removeprefix("foxhunt:"): value for key, value in document.data["config"].items()}


def prod_config(changes=None):
    """The settings without their prefix. `changes` is like {"pools.gitlab.max": 2, "runners.rl": REMOVE}."""
    config = copy.deepcopy(_prod())
    for path, value in (changes or {}).items():
        *parents, last = path.split(".")
        section = config
        for key in parents:
            section = section.setdefault(key, {})
        if value is REMOVE:
            del section[last]
        else:
            section[last] = value
    return config


def prod_platform(changes=None, team="", secret_keys=()):
    """`team` is YAML text, read as manifests/team.yaml."""
    values = {
        f"foxhunt:{key}": value if isinstance(value, str) else json.dumps(value)
        for key, value in prod_config(changes).items()
    }
    config = parse(ConfigBag(values, frozenset(), Origin("Pulumi.prod.yaml")), "prod")
    theirs = bundle_of(parse_yaml(team, "manifests/team.yaml", KUBECTL), "foxhunt")
    return describe(config.settings, theirs, config.origin, secret_keys)


def write_project(folder, changes=None, manifests=None):
    """A project that uses the installed package. `manifests` maps file names to their text."""
    (folder / "manifests").mkdir(parents=True, exist_ok=True)
    for name in ("Pulumi.yaml", "__main__.py"):
        shutil.copy(ROOT / name, folder)
    config = {f"foxhunt:{key}": value for key, value in prod_config(changes).items()}
    (folder / "Pulumi.prod.yaml").write_text(dump_yaml({"config": config}))
    for name, text in (manifests or {}).items():
        (folder / "manifests" / name).write_text(text)
    return Project(folder, "prod", folder / "Pulumi.prod.yaml")


def find(platform, kind, name):
    """The body of the one object of this kind and name."""
    [manifest] = [each for each in platform.manifests if (each.kind, each.name) == (kind, name)]
    return manifest.body
