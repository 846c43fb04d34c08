"""What foxctl and its peers catch on the same cases, and how long each takes, as a Markdown table."""

import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from benchmarks.measure import prod_project, seconds_of
from benchmarks.peers.cases import FOLDER, STAGES, Case, read_cases
from benchmarks.peers.judges import RENDERED, Answer, Checkov, DryRun, Foxctl, Judge, Kubeconform, KubeLinter
from components.loader import load_platform
from foxctl.rendering import render_platform
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.state import SandboxState

TIMED = FOLDER / "service-mismatch-twin.yaml"


def peers_table(folder: Path) -> str:
    cases, left_out = read_cases()
    project = prod_project(folder)
    shutil.copy(FOLDER / "Pulumi.prod.yaml", folder)
    platform = load_platform(project)
    (folder / RENDERED).write_text(render_platform(platform))
    sandbox = Sandbox(SandboxState(folder / "sandbox"))
    try:
        sandbox.start(simulator=False)
        judges = [
            Foxctl(folder),
            DryRun(folder, sandbox, platform),
            Kubeconform(folder, platform.kubernetes_version),
            KubeLinter(folder),
            Checkov(folder),
        ]
        answers = [_ask(judge, cases) for judge in judges]
        times = seconds_of(*(judge.timed(TIMED) for judge in judges), rounds=3)
    finally:
        sandbox.down()

    print(f"Left out: {' '.join(left_out)}\n", file=sys.stderr)
    groups = {
        "Faults stopped": [case for case in cases if case.is_faulty],
        **{stage: [case for case in cases if case.is_faulty and case.stage == stage] for stage in STAGES},
        "Clean files stopped": [case for case in cases if not case.is_faulty],
    }
    rows = [
        ["", *(judge.name for judge in judges)],
        ["---"] * (len(judges) + 1),
        *([f"{name}, of {len(group)}", *(_score(each, group) for each in answers)] for name, group in groups.items()),
        ["Seconds", *(f"{seconds:.2f}" for seconds in times)],
    ]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows) + "\n\nIn brackets: those that get only a warning.\n"


def _score(answers: Mapping[Case, Answer], group: list[Case]) -> str:
    given = [answers[case] for case in group]
    return f"{given.count(Answer.STOPS)}{f' (+{warned})' if (warned := given.count(Answer.WARNS)) else ''}"


def _ask(judge: Judge, cases: list[Case]) -> dict[Case, Answer]:
    """And lists the files that it speaks of."""
    answers = dict(zip(cases, judge.answers(cases), strict=True))
    for answer in (Answer.STOPS, Answer.WARNS):
        for is_faulty, kind in ((True, "faulty"), (False, "clean")):
            if files := [
                case.file.stem for case, each in answers.items() if (each, case.is_faulty) == (answer, is_faulty)
            ]:
                print(f"{judge.name} {answer.name.lower()}, {kind}: {' '.join(files)}\n", file=sys.stderr)
    return answers
