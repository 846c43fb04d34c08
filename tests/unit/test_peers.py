"""How `python -m benchmarks peers` chooses its cases and scores a linter. No peer runs."""

from pathlib import Path

from benchmarks.peers.cases import STAGES, Case, read_cases
from benchmarks.peers.judges import Answer, by_the_telling_checks


def test_only_manifests_that_every_tool_has_schemas_for_are_counted():
    cases, left_out = read_cases()
    assert {"stack-version", "kueue-flavor-labels"} <= set(left_out)
    by_name = {case.file.stem: case for case in cases}
    assert (by_name["hostport-a"].is_faulty, by_name["hostport-twin"].is_faulty) == (True, False)
    assert {case.stage for case in cases} == set(STAGES)


def test_a_check_that_flags_clean_files_alike_earns_neither_a_catch_nor_a_false_alarm():
    files = [("caught", True, {"policy", "real"}), ("missed", True, set()), ("clean", False, {"policy"})]
    said = {Case(Path(name), is_faulty, ""): checks for name, is_faulty, checks in files}
    assert by_the_telling_checks(said) == [Answer.STOPS, Answer.SILENT, Answer.SILENT]
