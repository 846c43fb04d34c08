from types import SimpleNamespace

from foxcore.rules.inventory import KAPSULE_BLOCK_CLASSES
from foxctl.sandbox.simulation.volumes import create_kapsule_classes


def test_the_sandbox_has_each_block_class_that_the_rules_expect_and_one_default():
    classes = []
    create_kapsule_classes(SimpleNamespace(create=classes.append))
    assert {each.metadata.name for each in classes} == {*KAPSULE_BLOCK_CLASSES}
    assert {each.metadata.name for each in classes if each.reclaimPolicy == "Retain"} == {
        "scw-bssd-retain",
        "sbs-default-retain",
    }
    [default] = [each for each in classes if each.metadata.annotations]
    assert default.metadata.annotations == {"storageclass.kubernetes.io/is-default-class": "true"}
    assert default.reclaimPolicy == "Delete"
