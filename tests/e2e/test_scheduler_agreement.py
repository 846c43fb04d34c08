from collections import Counter

from tools.scheduler import compare
from tools.scheduler_packing import compare_packing

CASES = 300
PACKINGS = 100


def test_the_rules_and_the_real_scheduler_agree(control_plane):
    verdicts = list(compare(control_plane, range(CASES)))
    assert [verdict for verdict in verdicts if not verdict.agrees] == []

    assert 0.4 * CASES < sum(verdict.node is None for verdict in verdicts) < 0.6 * CASES
    causes = Counter(rule for verdict in verdicts for rule in verdict.errors)
    assert causes.keys() == {"no-matching-pool", "untolerated-taint", "does-not-fit", "volume-zone"}
    assert min(causes.values()) >= 15


def test_they_agree_on_affinity_spread_host_ports_and_packing(control_plane):
    verdicts = list(compare_packing(control_plane, range(PACKINGS)))
    assert [verdict for verdict in verdicts if not verdict.agrees] == []

    # A warning agrees with anything, so most cases must do without one.
    assert sum(bool(verdict.errors) for verdict in verdicts) > 0.25 * PACKINGS
    assert sum(not verdict.errors and not verdict.warnings for verdict in verdicts) > 0.25 * PACKINGS
    said = " ".join(refusal for verdict in verdicts for refusal in verdict.refusals)
    for cause in ("pod affinity", "anti-affinity", "topology spread", "free ports", "Insufficient"):
        assert cause in said
