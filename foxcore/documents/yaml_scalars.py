"""What an unquoted YAML scalar means to kubectl and to Pulumi. PyYAML agrees with neither."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

Scalar = str | int | float | bool | None

_INTEGER = re.compile(r"([-+]?)(0[xX][0-9a-fA-F]{1,64}|0[bB][01]{1,64}|0[oO]?[0-7]{1,64}|0|[1-9][0-9]{0,19})")
_FLOAT = re.compile(r"[-+]?(\.[0-9]+|[0-9]+(\.[0-9]*)?)([eE][-+]?[0-9]+)?")
_TIMESTAMP = re.compile(
    r"(\d{4})-(\d\d?)-(\d\d?)(?:([Tt]| +)(\d\d?):(\d\d?):(\d\d?)(?:[.,](\d+))?(Z|[-+]\d\d:\d\d)?)?", re.ASCII
)


def _spellings(meaning: Scalar, *words: str) -> dict[str, Scalar]:
    return {spelling: meaning for word in words for spelling in (word, word.title(), word.upper())}


_CORE_WORDS = {
    **_spellings(None, "", "~", "null"),
    **_spellings(True, "true"),
    **_spellings(False, "false"),
    **_spellings(math.inf, ".inf", "+.inf"),
    **_spellings(-math.inf, "-.inf"),
    **dict.fromkeys([".nan", ".NaN", ".NAN"], math.nan),
}


@dataclass(frozen=True)
class Dialect:
    words: Mapping[str, Scalar]
    reads_dates: bool
    through_json: bool
    """Whether values pass through JSON, which has no infinity and writes 1.0 as 1."""

    def resolve(self, text: str) -> Scalar:
        """Raises ValueError for a value that the dialect's reader would refuse."""
        if text in self.words:
            value = self.words[text]
        elif text[0] in "+-.0123456789":
            value = (self.reads_dates and _go_time(text)) or _number(text)
        else:
            return text
        if self.through_json and isinstance(value, float):
            if not math.isfinite(value):
                raise ValueError(f"{text} is a number that JSON cannot hold. Put it in quotes.")
            if value.is_integer() and abs(value) < 2**63:
                return int(value)
        return value


KUBECTL = Dialect(
    {**_CORE_WORDS, **_spellings(True, "y", "yes", "on"), **_spellings(False, "n", "no", "off")},
    reads_dates=False,
    through_json=True,
)
"""As sigs.k8s.io/yaml reads a manifest or a Helm values file."""

PULUMI = Dialect(_CORE_WORDS, reads_dates=True, through_json=False)
"""As Pulumi reads a stack file, with gopkg.in/yaml.v3."""


def as_text(value: object) -> str:
    """A scalar as Go prints it, which is how a key or an Argo parameter becomes a string."""
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e21:
        return str(int(value))
    return "" if value is None else str(value)


def _number(text: str) -> Scalar:
    digits = text if text[0] == "." else text.replace("_", "")
    if match := _INTEGER.fullmatch(digits):
        sign, body = match.groups()
        integer = int(sign + body, 8 if body[0] == "0" and body.isdigit() else 0)
        if -(2**63) <= integer < 2 ** (63 if sign else 64):
            return integer
    if _FLOAT.fullmatch(digits) and math.isfinite(number := float(digits)):
        return number
    return text


def _go_time(text: str) -> str | None:
    """A timestamp as Go's time.Time prints itself."""
    match = _TIMESTAMP.fullmatch(text)
    if not match:
        return None
    year, month, day, separator, hour, minute, second, fraction, zone = match.groups("")
    if (separator.upper() == "T") != bool(zone):
        return None
    try:
        moment = datetime(int(year), int(month), int(day), int(hour or 0), int(minute or 0), int(second or 0))
    except ValueError:
        return None
    offset = zone.replace(":", "")
    place = "+0000 UTC" if offset[1:] in ("", "0000") else f"{offset} {offset}"
    return f"{moment.isoformat(' ')}{f'.{fraction[:9]}'.rstrip('0').rstrip('.')} {place}"
