"""Argo's conditions and expressions."""

import pytest

from foxcore.argo.expression import UNKNOWN, decide, evaluate


@pytest.mark.parametrize(
    ("condition", "expected"),
    [
        ("heads == heads", True),
        ("true == true && 2 > 10", False),
        ("'2' > '10'", True),
        ("'1' == 1", False),
        ("1 == true", False),
        ("!(a == b) && heads =~ hea", True),
        ("heads !~ hea", False),
        (f"'{'a' * 60}!' =~ '^(a+)+$'", False),
        ("b in ('a', 'b')", True),
        ("{{steps.a.status}} == Failed", None),
        ("'{{steps.a.status}}' == x && a == b", False),
        ("{{steps.a.status}} == x || a == a", True),
        ("ci-training == ci-training", None),
        (" == a", None),
        ("(" * 5000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_conditions(condition, expected):
    assert decide(condition) is expected


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("asInt(inputs.parameters['a-b']) * 2 + 1", 7),
        ("{'3': 'x', other: 'y'}[inputs.parameters['a-b']]", "x"),
        ("string(-max(1, 2)) + 'Gi'", "-2Gi"),
        ("inputs.parameters['a-b'] * 1000000000000", UNKNOWN),
        ("steps.a.outputs.result == 'x' ? 1 : 2", UNKNOWN),
        ("1 / 0", UNKNOWN),
    ],
)
def test_expressions(expression, expected):
    assert evaluate(expression, lambda name: "3" if name == "inputs.parameters.a-b" else UNKNOWN) == expected
