"""Each of these is an error to the rules, so Argo's real controller must refuse it, and run its twin."""

from tests.support.workloads import container, on, step, steps, task, workflow
from tools.argo_cases import Case
from tools.argo_controller import compare

OUTPUTS = {"parameters": [{"name": "score", "valueFrom": {"path": "/score"}}]}


def of_set(*containers, **fields):
    return [{"name": "work", "containerSet": {"containers": list(containers)}, **fields}]


PAIRS = {
    "timeout": [[task(timeout=each)] for each in ("1 hour", "1h")],
    "timeout in seconds": [[task(timeout=each)] for each in ("300", "300s")],
    "label": [[task(metadata={"labels": {"team": each}})] for each in ("deep learning", "ml")],
    "sidecar": [[task(sidecars=[container(each)])] for each in ("wait", "proxy")],
    "init container": [[task(initContainers=[container(each)])] for each in ("main", "fetch")],
    "list": [[steps(step(withParam=each)), task()] for each in ("a,b", '["a"]')],
    "map as a list": [[steps(step(withParam=each)), task()] for each in ('{"a": 1}', "[1]")],
    "sequence": [[steps(step(withSequence={"count": each})), task()] for each in ("many", "1")],
    "pause": [
        [steps([step("pause"), step()]), {"name": "pause", "suspend": {"duration": each}}, task()]
        for each in ("1d", "24h")
    ],
    "dependency": [of_set(container("a"), container(dependencies=[each])) for each in ("b", "a")],
    "outputs": [of_set(container(each), outputs=OUTPUTS) for each in ("a", "main")],
}


def test_the_controller_refuses_each_fault_and_runs_its_twin(control_plane):
    written = [(change, templates) for change, pair in PAIRS.items() for templates in pair]

    def make(number):
        change, templates = written[number]
        return Case(change, [workflow(*templates, name=f"case-{number}", **on("small"))])

    verdicts = list(compare(control_plane, range(len(written)), make))

    assert [(each.change, bool(each.errors), bool(each.refusal)) for each in verdicts] == [
        (change, is_faulty, is_faulty) for change in PAIRS for is_faulty in (True, False)
    ]
