"""Compares the rules' verdicts with those of Argo's real controller: python -m benchmarks.argo_agreement [CASES]"""

import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState
from tools.argo_controller import compare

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
    false, missed = [each for each in verdicts if each.is_false_error], [each for each in verdicts if each.is_missed]
    refused, warned = sum(each.refusal is not None for each in verdicts), sum(bool(each.warnings) for each in missed)
    print(f"{len(verdicts)} cases, {refused} refused, {refused - len(missed)} of them caught as errors", end=" ")
    print(f"and {warned} as warnings, {len(false)} false errors")
    for rule, count in Counter(rule for verdict in verdicts for rule in set(verdict.errors)).most_common():
        print(f"  {rule}: {count}")
    for verdict in (*false, *missed):
        print(verdict)
    return 1 if false else 0


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 2000))
