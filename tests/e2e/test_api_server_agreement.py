from tests.unit.rules.refusals import ACCEPTED, REFUSED
from tools.api_server import compare
from tools.api_server_cases import Case

CASES = 600


def test_the_rules_and_the_real_api_server_agree(control_plane):
    verdicts = list(compare(control_plane, range(CASES)))
    assert [verdict for verdict in verdicts if verdict.is_false_error] == []

    refused = [verdict for verdict in verdicts if verdict.refusal and verdict.is_judged]
    missed = [verdict for verdict in refused if verdict.is_missed]
    assert len(missed) <= 0.02 * len(refused), missed
    assert 0.5 * CASES < len(refused) < 0.85 * CASES
    assert len({verdict.kind for verdict in refused}) >= 20


def test_the_server_refuses_each_written_case_and_accepts_what_it_was_made_from(control_plane):
    cases = [Case(body, body, ()) for body in (*ACCEPTED, *(body for _, body in REFUSED))]
    verdicts = list(compare(control_plane, range(len(cases)), cases.__getitem__))
    assert [each for each in verdicts[: len(ACCEPTED)] if each.refusal] == []
    assert [each for each in verdicts[len(ACCEPTED) :] if not (each.refusal and each.is_judged)] == []
