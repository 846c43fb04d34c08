"""Evaluates the plain part of Argo's two small languages: `when` conditions and `{{=...}}` expressions.

Whatever is not understood gives UNKNOWN, never a guess.
"""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from foxcore.documents.yaml_scalars import as_text
from foxcore.objects.field import TAG
from foxcore.objects.go_pattern import compile_go_pattern

UNKNOWN: Any = object()

_TOKEN = re.compile(
    r"""\s*(\d+(?:\.\d+)?(?![\w.])|'[^'\\]*'|"[^"\\]*"|[^\W\d]\w*|[=!<>]=|[=!]~|&&|\|\||\?\?|[-+*/%<>!?:.,()\[\]{}])"""
)
_WORDS = {"true": True, "false": False, "nil": None}
_OPEN = "__open__"


def _alike(function: Callable[[Any, Any], Any], *types: type) -> Callable[[Any, Any], Any]:
    """Neither language converts between text and numbers."""

    def checked(left: Any, right: Any) -> Any:
        comparable = type(left) in types and type(right) in types and isinstance(left, str) == isinstance(right, str)
        return function(left, right) if comparable else UNKNOWN

    return checked


def _equal(left: Any, right: Any) -> bool:
    return bool(isinstance(left, bool) == isinstance(right, bool) and left == right)


def _matching(wanted: bool) -> Callable[[Any, Any], Any]:
    def test(text: str, pattern: str) -> Any:
        return bool(compile_go_pattern(pattern).search(text)) is wanted

    return _alike(test, str)


_OPERATORS: dict[str, tuple[int, Callable[[Any, Any], Any]]] = {
    **dict.fromkeys(["||", "or"], (1, _alike(operator.or_, bool))),
    **dict.fromkeys(["&&", "and"], (2, _alike(operator.and_, bool))),
    "==": (3, _equal),
    "!=": (3, lambda left, right: not _equal(left, right)),
    "<": (3, _alike(operator.lt, int, float, str)),
    "<=": (3, _alike(operator.le, int, float, str)),
    ">": (3, _alike(operator.gt, int, float, str)),
    ">=": (3, _alike(operator.ge, int, float, str)),
    **dict.fromkeys(["=~", "matches"], (3, _matching(True))),
    "!~": (3, _matching(False)),
    **dict.fromkeys(["in", "IN"], (3, lambda item, items: UNKNOWN if isinstance(items, str) else item in items)),
    "+": (4, _alike(operator.add, int, float, str)),
    "-": (4, _alike(operator.sub, int, float)),
    "*": (5, _alike(operator.mul, int, float)),
    "/": (5, _alike(operator.truediv, int, float)),
    "??": (6, lambda value, fallback: fallback if value is None else value),
}
_DECIDED_BY = {"||": True, "or": True, "&&": False, "and": False}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **dict.fromkeys(["int", "asInt"], int),
    **dict.fromkeys(["float", "asFloat"], float),
    **dict.fromkeys(["toJson", "toJSON"], json.dumps),
    "fromJSON": json.loads,
    "string": as_text,
    "len": len,
    "min": min,
    "max": max,
    "split": lambda text, separator: text.split(separator),
}


def decide(condition: str) -> bool | None:
    """A `when` condition after substitution, in which a bare word is text. None if only the run can tell."""
    result = _evaluate(TAG.sub(_OPEN, condition), lookup=None)
    return result if isinstance(result, bool) else None


def evaluate(expression: str, lookup: Callable[[str], Any]) -> Any:
    """`lookup` gives the value of a dotted name, or UNKNOWN."""
    return _evaluate(expression, lookup)


def _evaluate(source: str, lookup: Callable[[str], Any] | None) -> Any:
    if len(source) > 10_000 or _TOKEN.sub("", source).strip():
        return UNKNOWN
    parser = _Parser(["", *reversed(_TOKEN.findall(source))], lookup)
    try:
        value = parser.conditional()
        parser.expect("")
    except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError, re.error):
        return UNKNOWN
    return value


@dataclass
class _Parser:
    tokens: list[str]
    """What is left to read, last first."""
    lookup: Callable[[str], Any] | None

    def take(self, *tokens: str) -> bool:
        found = self.tokens[-1] in tokens
        if found:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise ValueError(token)

    def conditional(self) -> Any:
        condition = self.binary(1)
        if not self.take("?"):
            return condition
        then = self.conditional()
        self.expect(":")
        otherwise = self.conditional()
        return (then if condition else otherwise) if isinstance(condition, bool) else UNKNOWN

    def binary(self, weakest: int) -> Any:
        left = self.unary()
        while (symbol := self.tokens[-1]) in _OPERATORS and _OPERATORS[symbol][0] >= weakest:
            strength, function = _OPERATORS[self.tokens.pop()]
            right = self.binary(strength + 1)
            if symbol in _DECIDED_BY and any(side is _DECIDED_BY[symbol] for side in (left, right)):
                left = _DECIDED_BY[symbol]
            else:
                left = _apply(function, left, right)
        return left

    def unary(self) -> Any:
        if self.take("!", "not"):
            value = self.unary()
            return not value if isinstance(value, bool) else UNKNOWN
        if self.take("-"):
            return _apply(operator.neg, self.unary())
        value = self.atom()
        while self.tokens[-1] in (".", "["):
            value = _apply(operator.getitem, value, self.member())
        return value

    def member(self) -> Any:
        if self.tokens.pop() == ".":
            return self.tokens.pop()
        key = self.conditional()
        self.expect("]")
        return key

    def atom(self) -> Any:
        token = self.tokens.pop()
        if _OPEN in token:
            return UNKNOWN
        if token[0] in "'\"":
            return token[1:-1]
        if token[0].isdigit():
            return float(token) if "." in token else int(token)
        if token in "([":
            items = self.items(")" if token == "(" else "]", self.conditional)
            return items[0] if token == "(" and len(items) == 1 else _apply(lambda *known: list(known), *items)
        if token == "{":
            return dict(self.items("}", self.entry))
        if not token.isidentifier():
            raise ValueError(token)
        if token in _WORDS:
            return _WORDS[token]
        return self.name(token, self.lookup) if self.lookup else token

    def name(self, first: str, lookup: Callable[[str], Any]) -> Any:
        if self.take("("):
            return _apply(_FUNCTIONS[first], *self.items(")", self.conditional))
        parts = [first]
        while self.tokens[-1] in (".", "["):
            parts.append(self.member())
        return lookup(".".join(parts))

    def entry(self) -> tuple[str, Any]:
        key = self.tokens.pop().strip("'\"")
        self.expect(":")
        return key, self.conditional()

    def items(self, closing: str, read: Callable[[], Any]) -> list[Any]:
        items = []
        while not self.take(closing):
            items.append(read())
            if self.tokens[-1] != closing:
                self.expect(",")
        return items


def _apply(function: Callable[..., Any], *values: Any) -> Any:
    return UNKNOWN if any(value is UNKNOWN for value in values) else function(*values)
