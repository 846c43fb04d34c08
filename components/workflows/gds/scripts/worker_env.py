"""Reads an env file. Nothing in it is ever run or expanded."""

import math
import re
import shlex
from collections.abc import Mapping
from decimal import Decimal

_ASSIGNMENT = re.compile(r"(?:export\s+)?([A-Za-z_][A-Za-z0-9_]*)\s*=(.*)")
_VALUE = re.compile(r"""\s*(?:'([^']*)'|"([^"]*)"|(?!['"\s])(.*?))(?:\s+#.*)?\s*""")
_PRODUCT = re.compile(r"[$]\(\( *(\d{1,12}(?: *\* *\d{1,12}){0,5}) *\)\)")
_SIZE = re.compile(r"(\d{1,15}(?:\.\d+)?) *([A-Za-z]*)")
_UNITS = {"": 1, "b": 1, "kb": 10**3, "mb": 10**6, "gb": 10**9}
_UNITS |= {prefix + suffix: 1024**power for power, prefix in enumerate("kmg", 1) for suffix in ("i", "ib")}
_MOST_CHARACTERS = 16_384


def parse_env(text: str) -> dict[str, str]:
    """Raises ValueError, which names the line."""
    if len(text) > _MOST_CHARACTERS:
        raise ValueError(f"It is longer than {_MOST_CHARACTERS} characters.")
    variables = {}
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        if line.strip() and not line.lstrip().startswith("#"):
            try:
                name, value = _assignment(line.strip())
            except ValueError as error:
                raise ValueError(f"Line {number}, {line.strip()[:80]!r}: {error}") from None
            variables[name] = value
    return variables


def quoted_env(variables: Mapping[str, str]) -> str:
    """The file that `parse_env` reads as `variables`."""
    for name, value in variables.items():
        if "'" in value and '"' in value:
            raise ValueError(f"{name} holds both kinds of quote, which an env file cannot say.")
    return "\n".join(
        f'{name}="{value}"' if "'" in value else f"{name}={shlex.quote(value)}" for name, value in variables.items()
    )


def _assignment(line: str) -> tuple[str, str]:
    if not (assignment := _ASSIGNMENT.fullmatch(line)):
        raise ValueError("This is not NAME=value.")
    if not (written := _VALUE.fullmatch(re.sub(r"^\s+#.*", "", assignment[2]))):
        raise ValueError("A quote is not closed, or text follows it.")
    name, value = assignment[1], written[1] or written[2] or written[3] or ""
    if product := _PRODUCT.fullmatch(value):
        value = str(math.prod(int(factor) for factor in product[1].split("*")))
    if re.search(r"[$`]|[{][{]", value):
        raise ValueError("The file is not run by a shell, so nothing is expanded. Write the value itself.")
    if re.fullmatch(r"KVIKIO_\w*(SIZE|THRESHOLD)", name):
        value = _in_bytes(value)
    if name == "KVIKIO_NTHREADS" and not re.fullmatch("[1-9][0-9]*", value):
        raise ValueError("This is not a number of threads.")
    return name, value


def _in_bytes(text: str) -> str:
    """KvikIO stops reading at the first letter, and would take 16MiB for 16 bytes."""
    size = _SIZE.fullmatch(text)
    if not size or size[2].lower() not in _UNITS:
        raise ValueError("Write a size in bytes, or with KiB, MiB or GiB (powers of 1024), or kB, MB or GB (of 1000).")
    amount = Decimal(size[1]) * _UNITS[size[2].lower()]
    if amount % 1:
        raise ValueError("This is not a whole number of bytes.")
    return str(int(amount))
