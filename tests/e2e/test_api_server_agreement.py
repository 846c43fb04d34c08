from tools.api_server import compare

CASES = 600


def test_the_rules_and_the_real_api_server_agree(control_plane):
    verdicts = list(compare(control_plane, range(CASES)))
    assert [verdict for verdict in verdicts if verdict.is_false_error] == []

    refused = [verdict for verdict in verdicts if verdict.refusal and verdict.is_judged]
    missed = [verdict for verdict in refused if verdict.is_missed]
    assert len(missed) <= 0.02 * len(refused), missed
    assert 0.5 * CASES < len(refused) < 0.85 * CASES
    assert len({verdict.kind for verdict in refused}) >= 20
