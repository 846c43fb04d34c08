import yaml

from tests.support.stacks import find, prod_platform


def test_nsys_test_keeps_the_parameters_and_the_environment_of_the_hand_written_template(shared):
    theirs = yaml.safe_load((shared / "legacy/nsys-test-template.yaml").read_bytes())["spec"]
    ours = find(prod_platform(), "WorkflowTemplate", "nsys-test")["spec"]

    def values(entries):
        return {entry["name"]: entry["value"] for entry in entries if "value" in entry}

    assert values(ours["arguments"]["parameters"]) == values(theirs["arguments"]["parameters"])
    before, after = (values(spec["templates"][-1]["container"]["env"]) for spec in (theirs, ours))
    assert before.items() <= after.items()
