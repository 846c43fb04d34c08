"""What a pod says it will connect to: the addresses in its variables and commands, and the buckets that it uses."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

from foxcore.objects.field import Field

_ADDRESS_VARIABLE = re.compile(r"(^|_)(ENDPOINT|UR[LI](_S3)?|HOST|ADDR|ADDRESS|SERVER|DSN)$", re.I)
BUCKET_VARIABLE = re.compile(r"(^|_)BUCKET(_NAME)?$", re.I)
PLACE_VARIABLE = re.compile(f"{_ADDRESS_VARIABLE.pattern}|{BUCKET_VARIABLE.pattern}", re.I)
"""The name of a variable whose value says where something is."""

_USUAL_PORTS = {"http": 80, "ws": 80, "https": 443, "wss": 443, "redis": 6379, "postgres": 5432, "postgresql": 5432}
_NAME_NO_HOST = ("s3", "s3a", "gs", "docker", "oci", "file", "unix")
_HINT = re.compile(r"://|\.svc\b|[a-z0-9]:[0-9]")
_ADDRESS = re.compile(
    r"(?<![\w./@$}{:+-])(?:(?P<scheme>[a-z][a-z0-9+:]{0,20})://(?:[^\s/@]{0,200}@)?)?"
    r"(?P<host>[a-z0-9][-a-z0-9.]{0,252})(?::(?P<port>[0-9]{1,5}|(?=[${])))?(?![-\w.@]|(?<!:)[${:])(?P<path>/\S*)?"
)
_FLAG = re.compile(r"--?[\w.-]+=")


class Address(NamedTuple):
    host: str
    port: int | None
    """None if the text leaves it open."""
    scheme: str = ""

    def __str__(self) -> str:
        return f"{self.host}:{self.port}" if self.port else self.host


class Mention(NamedTuple):
    """Text that may hold an address."""

    text: Field
    variable: str = ""
    """The variable or the setting that has it as its value."""

    @property
    def addresses(self) -> tuple[tuple[Address, bool], ...]:
        """Each with whether the pod is surely meant to connect to it. One inside a script may be only a message."""
        if self.variable.upper() == "NO_PROXY":
            return ()
        return _addresses_in(self.text.text, bool(_ADDRESS_VARIABLE.search(self.variable)))


@dataclass(frozen=True)
class BucketUse:
    """A transfer that Argo's executor or a runner makes for the pod."""

    purpose: str
    """Such as "the artifact model"."""
    location: Field
    """In Argo's words: `endpoint`, `bucket`, `insecure`, `accessKeySecret` and `secretKeySecret`."""
    writes: bool
    is_cache: bool = False
    """A cache that can only be read is still of use."""
    ignored_bucket: Field | None = None
    """A bucket that the artifact names, and that Argo replaces with this location's."""

    @cached_property
    def address(self) -> Address | None:
        found = _addresses_in(self.location["endpoint"].text, True)
        if not found or not found[0][1]:
            return None
        address, scheme = found[0][0], "http" if self.location["insecure"].value is True else "https"
        has_port = ":" in self.location["endpoint"].text.rpartition("//")[2]
        return Address(address.host, address.port if has_port else _USUAL_PORTS[scheme], scheme)


class Contacts(NamedTuple):
    mentions: tuple[Mention, ...] = ()
    buckets: tuple[BucketUse, ...] = ()


NO_CONTACTS = Contacts()


def mentions_in(spec: Field) -> Iterator[Mention]:
    for container in (*spec["initContainers"], *spec["containers"]):
        for variable in container["env"].having("value"):
            if (value := variable["value"]) and may_name_a_place(value.text, variable["name"].text):
                yield Mention(value, variable["name"].text)
        words = (*container["command"], *container["args"], container["source"])
        yield from (Mention(word) for word in words if may_name_a_place(word.text))


@lru_cache(maxsize=4096)
def may_name_a_place(text: str, variable: str = "") -> bool:
    return bool(PLACE_VARIABLE.search(variable) or _HINT.search(text))


@lru_cache(maxsize=4096)
def _addresses_in(text: str, is_place: bool) -> tuple[tuple[Address, bool], ...]:
    """A word with no scheme and no `.svc`, such as redis:7, is sure only in a variable that is named for a place."""
    if flag := _FLAG.match(text):
        text, is_place = text[flag.end() :], bool(_ADDRESS_VARIABLE.search(flag[0][:-1].replace("-", "_")))
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("#")]
    found = []
    for match in (match for line in lines if is_place or _HINT.search(line) for match in _ADDRESS.finditer(line)):
        scheme, host = match["scheme"] or "", match["host"].rstrip(".")
        is_whole, is_plain = match[0] == text.strip(), not (scheme or ".svc" in host)
        if scheme in _NAME_NO_HOST or (is_plain and not (match["port"] or (is_whole and is_place))):
            continue
        port = _USUAL_PORTS.get(scheme) if match["port"] is None else int(match["port"] or 0) or None
        found.append((Address(host, port, scheme), is_whole and (is_place or not is_plain)))
    return tuple(found)
