from collections import Counter

from tools.scheduler import compare

CASES = 300


def test_the_rules_and_the_real_scheduler_agree(control_plane):
    verdicts = list(compare(control_plane, range(CASES)))
    assert [verdict for verdict in verdicts if not verdict.agrees] == []

    assert 0.4 * CASES < sum(verdict.node is None for verdict in verdicts) < 0.6 * CASES
    causes = Counter(rule for verdict in verdicts for rule in verdict.errors)
    assert causes.keys() == {"no-matching-pool", "untolerated-taint", "does-not-fit", "volume-zone"}
    assert min(causes.values()) >= 15
