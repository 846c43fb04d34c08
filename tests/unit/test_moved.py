"""Whatever could be imported from a release still can."""

import subprocess
import sys
from importlib import import_module
from unittest.mock import patch

import pytest

from components.moved import MOVED, RENAMED
from foxctl.report.drift import find_drift
from foxctl.target import SandboxTarget
from tests.support.stacks import PROD, ROOT

LISTED = (ROOT / "tests/released/v1/public_names.txt").read_text().splitlines()
NAMES = {module: names.split() for module, _, names in (line.partition(":") for line in LISTED)}
NAMES.pop("foxctl.guard")  # It acts as it is imported.


def test_every_module_has_every_name_that_it_had():
    lost = [
        f"{module}.{name}"
        for module, names in NAMES.items()
        for name in names
        if not hasattr(import_module(module), name)
    ]
    assert lost == []


def test_the_table_holds_only_what_was_released():
    assert MOVED.keys() <= NAMES.keys()
    assert all(name in NAMES[module] for module, _, name in (old.rpartition(".") for old in RENAMED))


def test_an_old_name_is_the_same_object_as_the_new_one():
    assert import_module("components.kube.release").Bundle is import_module("foxcore.parts.bundle").Bundle
    assert import_module("components.kube.pod").Mount is import_module("foxcore.pods.pod").ClaimMount


@pytest.mark.parametrize(
    "statement",
    [
        "from components.rules import catalog; catalog.VOLUME_ZONE",
        "import components.kube.argo.walk; components.kube.argo.walk.Walker",
        "from components.settings.minio import *; MinioSettings, LOG_BUCKET",
        "from foxctl.live.rooms import *",
        "from foxctl.sandbox.state import State",
    ],
)
def test_each_form_of_import_works_as_a_programs_first(statement):
    subprocess.run([sys.executable, "-c", statement], cwd=ROOT, check=True)


def test_a_package_with_moved_names_loads_the_table_itself():
    """Or they are found only once something else has. `foxctl` itself must not, since it chooses the `components`."""
    packages = {".".join(module.split(".")[:2]) for module in MOVED if module.startswith("foxctl.")} - {"foxctl.launch"}
    assert [name for name in packages if not hasattr(import_module(name), "components")] == []


def test_a_name_that_never_existed_is_an_import_error():
    with pytest.raises(ImportError, match="Bundel"):
        exec("from components.kube.release import Bundel")


def test_a_function_that_takes_a_target_still_takes_the_sandbox_flag():
    with patch.object(SandboxTarget, "pulumi", side_effect=LookupError("reached")), pytest.raises(LookupError):
        find_drift(PROD, sandbox=True)


def test_the_table_of_kernels_still_has_rows():
    old = import_module("foxctl.profiles.csv_table")
    table = old.find_kernel_table(b"Total Time (ns),Name\n5,add\n", "a.csv")
    assert table == old.Table("ns", [old.Row(2, {"time": "5", "name": "add"})])
