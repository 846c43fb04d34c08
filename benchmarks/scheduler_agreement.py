"""Compares the rules' verdicts with the real kube-scheduler's.

    python -m benchmarks.scheduler_agreement [PODS [PACKINGS]]

PODS is the number of cases with one pod, and PACKINGS the number with whole workloads.
"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState
from tools.scheduler import Verdict, compare
from tools.scheduler_packing import PackingVerdict, compare_packing

FIRST_SEED = 1000
"""Past the seeds that the end-to-end test uses."""


def main(cases: int = 5000, packings: int = 1000) -> int:
    with TemporaryDirectory() as folder:
        sandbox = Sandbox(SandboxState(Path(folder) / "sandbox"))
        try:
            sandbox.start(simulator=False)
            single = list(compare(sandbox, range(FIRST_SEED, FIRST_SEED + cases)))
            packed = list(compare_packing(sandbox, range(FIRST_SEED, FIRST_SEED + packings)))
        finally:
            sandbox.stop()
    print(f"One pod: {len(single)} cases, {sum(verdict.node is None for verdict in single)} unschedulable")
    _print_counts(Counter(rule for verdict in single for rule in verdict.errors))
    print(f"Workloads: {len(packed)} cases")
    _print_counts(Counter(map(_outcome, packed)))
    verdicts: list[Verdict | PackingVerdict] = [*single, *packed]
    disagreements = [verdict for verdict in verdicts if not verdict.agrees]
    print(f"{len(disagreements)} disagreements", *disagreements, sep="\n")
    return 1 if disagreements else 0


def _outcome(verdict: PackingVerdict) -> str:
    ours = "error" if verdict.errors else "warning" if verdict.warnings else "no finding"
    return f"{ours}, and {'a pod stays Pending' if verdict.refusals else 'every pod is placed'}"


def _print_counts(counts: Counter[str]) -> None:
    for name, count in counts.most_common():
        print(f"  {name}: {count}")


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:3])))
