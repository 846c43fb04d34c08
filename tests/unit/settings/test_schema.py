import jsonschema
import pytest

from components.schema import stack_file_schema
from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from tests.support.stacks import PROD, prod_config

VALIDATOR = jsonschema.Draft202012Validator(stack_file_schema())


def stack_file(changes):
    return {"config": {f"foxhunt:{key}": value for key, value in prod_config(changes).items()}}


def test_the_prod_stack_passes_also_once_pulumi_has_added_secrets():
    VALIDATOR.check_schema(VALIDATOR.schema)
    [document] = read_yaml(PROD.stack_file, PULUMI)
    added = {"foxhunt:rlRunnerToken": {"secure": "v1:x"}, "scaleway:profile": "work"}
    VALIDATOR.validate({"encryptionsalt": "v1:x", "config": document.data["config"] | added})


@pytest.mark.parametrize(
    "mistake", [{"pols": {}}, {"pools.gitlab.nodetype": "x"}, {"pools.gitlab.max": "2"}, {"minioRootPassword": "clear"}]
)
def test_an_editor_would_mark_a_mistake(mistake):
    assert not VALIDATOR.is_valid(stack_file(mistake))
