"""Compares the rules' verdicts with the real kube-scheduler's: python -m benchmarks.scheduler_agreement [CASES]"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState
from tools.scheduler import compare

FIRST_SEED = 1000
"""Past the seeds that the end-to-end test uses."""


def main(cases: int) -> int:
    with TemporaryDirectory() as folder:
        sandbox = Sandbox(SandboxState(Path(folder) / "sandbox"))
        try:
            sandbox.start(simulator=False)
            verdicts = list(compare(sandbox, range(FIRST_SEED, FIRST_SEED + cases)))
        finally:
            sandbox.stop()
    disagreements = [verdict for verdict in verdicts if not verdict.agrees]
    refused = sum(verdict.node is None for verdict in verdicts)
    print(f"{len(verdicts)} cases, {refused} unschedulable, {len(disagreements)} disagreements")
    for rule, count in Counter(rule for verdict in verdicts for rule in verdict.errors).most_common():
        print(f"  {rule}: {count}")
    for verdict in disagreements:
        print(verdict)
    return 1 if disagreements else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5000))
