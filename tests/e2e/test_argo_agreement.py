from tools.argo_controller import compare

CASES = 200


def test_the_rules_and_argo_s_real_controller_agree(control_plane):
    verdicts = list(compare(control_plane, range(CASES)))
    assert [verdict for verdict in verdicts if verdict.is_false_error] == []

    refused = [verdict for verdict in verdicts if verdict.refusal]
    assert 0.4 * CASES < len(refused) < 0.7 * CASES
    missed = [verdict for verdict in refused if verdict.is_missed]
    assert len(missed) <= 0.02 * len(refused), missed
    causes = {rule for verdict in verdicts for rule in verdict.errors}
    assert causes >= {"unresolved-variable", "missing-permission", "undeclared-reference", "invalid-field"}
