import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from components.workflows.shared.parameters import literal
from components.workflows.shared.script import script
from foxcore.errors import InputError
from foxctl.sandbox.runtime.container import expand
from tests.support.stacks import prod_platform


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("$()A ", max_size=12))
def test_a_setting_survives_the_expansion_of_variables(text):
    assert expand(literal(text), {"A": "secret", "": "secret"}) == text


def test_a_setting_cannot_hold_an_argo_tag():
    with pytest.raises(InputError, match="Argo would substitute"):
        prod_platform({"workflows.build.hook": ["echo", "{{workflow.parameters.commit-ref}}"]})


@pytest.mark.parametrize("line", ["echo $$", "echo {{x}}", "echo $(HOME)"])
def test_a_script_that_would_be_rewritten_is_refused(tmp_path, line):
    (tmp_path / "library.sh").write_text(f"{line}\n")
    (tmp_path / "main.sh").write_text("#!/bin/sh\n. ./library.sh\n")
    with pytest.raises(ValueError, match="would be rewritten"):
        script(tmp_path / "main.sh")
