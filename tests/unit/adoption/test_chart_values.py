"""The secrets in a live release's values. tests/e2e/test_charts.py adopts one with the real Helm."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from foxctl.adoption.chart_values import SplitValues
from foxctl.adoption.leaks import SecretFinder
from foxctl.live.helm import Release
from foxctl.live.objects import Live
from tests.support.live import release, secret


def split(values, *objects, taken=()):
    return SplitValues(
        Release("cache", "my-db", [Live(release("my-db", "db", values, objects=objects))]), SecretFinder([]), taken
    )


@pytest.mark.parametrize(
    ("values", "keys"),
    [
        ({"auth": {"password": "/pa$(s"}}, ["myDbAuthPassword"]),
        ({"env": [{"name": "API_TOKEN", "value": "abc"}]}, ["myDbEnv0Value"]),
        ({"urls": ["postgres://me:planted@db"]}, ["myDbUrls0"]),
        ({"hook": "only-in-a-secret"}, ["myDbHook"]),
        ({"existingSecret": "db", "host": "also-in-clear", "password": "", "port": 80}, []),
    ],
)
def test_a_secret_is_known_by_its_name_its_shape_or_where_it_goes(values, keys):
    held = secret("db", {"config": "hook: only-in-a-secret, host: also-in-clear"})
    found = split(values, held, {"kind": "Service", "metadata": {"name": "also-in-clear"}})
    assert list(found.paths) == keys and (found.public == values) is (not keys)


def test_a_key_is_never_used_twice_and_a_number_is_not_passed_over():
    found = split({"a-password": "x", "aPassword": "y", "password": 1234}, taken=["myDbAPassword"])
    assert list(found.paths) == ["myDbAPassword2", "myDbAPassword3"] and found.unquoted == ["password"]


def test_the_printed_command_hands_over_the_value_whatever_its_key(tmp_path):
    values = {'it\'s "$(odd)"': [{"password": "two\nlines\n"}]}
    (tmp_path / "values").write_text(json.dumps(values))
    stand_ins = "helm() { cat values; }; pulumi() { cat; }"
    [command] = split(values).commands("prod")
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output(["sh", "-c", f"{stand_ins}; {command}"], cwd=tmp_path, env=path, text=True)
    assert printed == "two\nlines\n" + "\n"  # Pulumi drops one line end.
