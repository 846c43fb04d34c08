"""What a single value must look like, and the words in which constraints are written."""

import ipaddress
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from foxcore.errors import nearest
from foxcore.objects.field import Field
from foxcore.pods.requests import quantity
from foxcore.pods.workload import Fault
from foxcore.rules.finding import listing

Constraint = Callable[[Field], Iterable[Fault]]
_GATED = {"fileKeyRef", "podCertificate", "clusterTrustBundle", "image"}
"""Sources that the API server drops while their feature is off, so that they may stand beside another."""


class Doubt(Fault):
    """A fault that depends on how the cluster is set up."""


@dataclass(frozen=True)
class Format:
    """It holds for a value, or for each item of a list. No message quotes the value, which may be a secret."""

    expected: str
    accepts: Callable[[Any], object]
    choices: tuple[str, ...] = ()
    may_be_empty: bool = True
    """To Go, an empty string is most often the same as none."""

    def __call__(self, field: Field) -> Iterator[Fault]:
        is_list = isinstance(field.value, list)
        for each in field if is_list else [field]:
            value = "" if each.value is None else each.value
            is_left_out = not is_list and (each.value is None or (value == "" and self.may_be_empty))
            if not is_left_out and isinstance(value, str | int | float) and not self.accepts(value):
                meant = nearest(each.text[:100], self.choices)
                yield must(each, f"be {self.expected}", f"Did you mean {meant!r}?" if meant else "Correct it.")

    @property
    def filled(self) -> "Format":
        return Format(self.expected, self.accepts, self.choices, may_be_empty=False)

    def keys(self, field: Field) -> Iterator[Fault]:
        for key, entry in field.entries().items():
            if "{{" not in key and not self.accepts(key):
                yield Fault(entry, f"Each key of `{name_of(field)}` must be {self.expected}.", "Rename it.")

    def values(self, field: Field) -> Iterator[Fault]:
        for entry in field.entries().values():
            yield from self(entry)


def name_of(field: Field) -> str:
    return next((part for part in reversed(field.path) if isinstance(part, str)), "the patch")


def must(field: Field, what: str, fix: str = "Correct it.") -> Fault:
    is_item = field.path and isinstance(field.path[-1], int)
    return Fault(field, f"{'Each item of ' if is_item else ''}`{name_of(field)}` must {what}.", fix)


def needs(holder: Field, *keys: str, when: str = "") -> Iterator[Fault]:
    for key in keys:
        if holder[key].value in (None, "", []):
            yield must(holder[key], f"be set {when}".strip(), f"Add `{key}`, or check its indentation.")


def forbids(holder: Field, *keys: str, when: str) -> Iterator[Fault]:
    for key in keys:
        if holder[key].value not in (None, "", []):
            yield must(holder[key], f"be left out {when}", "Remove it.")


def one_key(holder: Field, *keys: str, or_none: bool = False) -> Iterator[Fault]:
    given = [key for key in keys if holder[key].value not in (None, "")]
    if len(set(given) - _GATED) > 1:
        yield must(holder, f"have only one of {listing(f'`{key}`' for key in given)}", "Remove the others.")
    elif not given and not or_none:
        yield must(holder, f"have {listing((f'`{key}`' for key in keys), 'or')}", "Add one, or check the indentation.")


def distinct(items: Iterable[Field], key: str, *also: Callable[[Field], object]) -> Iterator[Fault]:
    seen = set()
    for item in items:
        identity = (item[key].text, *(part(item) for part in also))
        if item[key].text and identity in seen:
            yield Fault(item[key], f"Two items of `{name_of(item)}` have the same `{key}`.", "Change or remove one.")
        seen.add(identity)


def one_of(*choices: str) -> Format:
    expected = f"one of {', '.join(choices)}" if choices[1:] else choices[0]
    return Format(expected, choices.__contains__, choices)


def between(least: int, most: int | None = None) -> Format:
    expected = f"{least} or more" if most is None else f"from {least} to {most}"
    return Format(expected, lambda value: isinstance(value, str) or least <= value <= (value if most is None else most))


def matching(expected: str, pattern: str, longest: int = 4096) -> Format:
    return Format(expected, lambda value: len(str(value)) <= longest and re.fullmatch(pattern, str(value)))


def both(*constraints: Constraint) -> Constraint:
    return lambda field: (fault for constraint in constraints for fault in constraint(field))


def network_of(cidr: str) -> ipaddress.IPv4Network | ipaddress.IPv6Network:
    return ipaddress.ip_network(cidr, strict=False)


def _parses(parse: Callable[[str], object]) -> Callable[[Any], bool]:
    def accepts(value: Any) -> bool:
        try:
            # Go still takes leading zeros.
            parse(re.sub(r"(?<![0-9a-fA-F])0+(?=[0-9])", "", str(value)))
        except ValueError:
            return False
        return True

    return accepts


def _is_qualified(value: Any) -> bool:
    prefix, slash, name = str(value).rpartition("/")
    return bool(name and LABEL_VALUE.accepts(name) and (not slash or SUBDOMAIN.accepts(prefix)))


_PART = "[a-z0-9]([-a-z0-9]*[a-z0-9])?"
_ENDS = "with a letter or digit at each end"
DNS_LABEL = matching(f"at most 63 lower-case letters, digits and hyphens, {_ENDS}", _PART, 63)
SUBDOMAIN = matching(f"at most 253 lower-case letters, digits, hyphens and dots, {_ENDS}", rf"{_PART}(\.{_PART})*", 253)
PATH_SEGMENT = matching("a name with no / or %", r"(?!\.\.?$)[^/%]+")
LABEL_VALUE = matching(
    f"at most 63 letters, digits, hyphens, dots and underscores, {_ENDS}",
    "([A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?)?",
    63,
)
QUALIFIED = Format(f"{LABEL_VALUE.expected}, after an optional domain and a slash", _is_qualified)
ANY_CASE_QUALIFIED = Format(QUALIFIED.expected, lambda value: _is_qualified(str(value).lower()))
DATA_KEY = matching("at most 253 letters, digits, hyphens, dots and underscores", r"(?!\.$|\.\.)[-._a-zA-Z0-9]+", 253)
VARIABLE = matching("printable ASCII with no =", "[ -<>-~]+")
PORT = between(1, 65535)
PORT_NAME = matching(
    "at most 15 lower-case letters, digits and single hyphens, with a letter", f"(?=.*[a-z])(?!.*--){_PART}", 15
)
PORT_OR_NAME = Format(
    f"a number from 1 to 65535 with no quotes, or a port's name: {PORT_NAME.expected}",
    lambda value: (PORT_NAME if isinstance(value, str) else PORT).accepts(value),
)
PROTOCOL = one_of("TCP", "UDP", "SCTP")
NOT_NEGATIVE = between(0)
POSITIVE = between(1)
COUNT_OR_PERCENT = Format(
    "a whole number with no quotes, or a percentage",
    lambda value: re.fullmatch("[0-9]+%", value) if isinstance(value, str) else value >= 0,
    may_be_empty=False,
)
COUNT_OR_SHARE = Format(
    f"{COUNT_OR_PERCENT.expected} up to 100%",
    lambda value: re.fullmatch("0*(100|[0-9]{1,2})%", value) if isinstance(value, str) else value >= 0,
    may_be_empty=False,
)
AMOUNT = Format("zero or more", lambda value: (quantity(Field.unplaced(value)) or 0) >= 0)
NO_BACKSTEPS = Format("a path with no `..`", lambda value: ".." not in str(value).split("/"))
RELATIVE_PATH = Format(
    "a relative path with no `..`", lambda value: NO_BACKSTEPS.accepts(value) and not str(value).startswith("/")
)
FILE_PATH = Format(
    RELATIVE_PATH.expected, lambda value: RELATIVE_PATH.accepts(value) and not str(value).startswith("..")
)
ABSOLUTE_PATH = matching("a path that starts with /", "(?s)/.*")
FILE_MODE = Format("an octal mode from 0 to 0777, with its leading zero", between(0, 0o777).accepts)
USER_ID = between(0, 2**31 - 1)
IP = Format("an IP address", _parses(ipaddress.ip_address))
CIDR = Format(
    "a range such as 10.0.0.0/8", lambda value: re.search("/[0-9]+$", str(value)) and _parses(network_of)(value)
)
LABELS = both(QUALIFIED.keys, LABEL_VALUE.values)
