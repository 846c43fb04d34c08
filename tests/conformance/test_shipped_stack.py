"""What holds for a release, and stops holding once a team has made the stack file its own."""

from components.loader import load_config, load_platform
from foxcore.project import Project
from foxcore.rules.check import check
from tests.support.stacks import PROD, ROOT

SHIPPED = Project(ROOT, "prod", ROOT / "Pulumi.prod.yaml")


def test_the_other_tests_read_the_stack_that_ships():
    assert load_config(SHIPPED).settings == load_config(PROD).settings


def test_it_holds_no_secret_and_no_salt():
    assert not load_config(SHIPPED).secrets
    assert "encryptionsalt" not in SHIPPED.stack_file.read_text()


def test_it_has_no_finding():
    assert check(load_platform(SHIPPED)) == []
