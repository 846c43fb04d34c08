"""Compares the rules' verdicts with the real API server's: python -m benchmarks.api_server_agreement [CASES [SEED]]"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState
from tools.api_server import compare

FIRST_SEED = 2_000_000
"""Past the seeds that the end-to-end test uses, and those that the rules were corrected on."""
TARGET = 0.98


def main(cases: int = 5000, first_seed: int = FIRST_SEED) -> int:
    with TemporaryDirectory() as folder:
        sandbox = Sandbox(SandboxState(Path(folder) / "sandbox"))
        try:
            sandbox.start(simulator=False)
            verdicts = list(compare(sandbox, range(first_seed, first_seed + cases)))
        finally:
            sandbox.stop()
    false_errors = [verdict for verdict in verdicts if verdict.is_false_error]
    missed = [verdict for verdict in verdicts if verdict.is_missed]
    refused = sum(verdict.is_judged and verdict.refusal is not None for verdict in verdicts)
    for verdict in (*false_errors, *missed):
        print(f"{verdict.seed} {verdict.kind} {verdict.changes}: {verdict.refusal or verdict.errors}")
    print(f"{cases} cases, {sum(not verdict.is_judged for verdict in verdicts)} stopped by admission")
    print(f"{refused} refused, {refused - len(missed)} of them caught, {len(false_errors)} false errors")
    return 1 if false_errors or len(missed) > (1 - TARGET) * refused else 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
