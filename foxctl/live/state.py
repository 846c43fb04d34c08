"""A stack's Pulumi state, read straight from its backend: no CLI, no passphrase, and no lock is taken."""

import gzip
import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from foxcore.documents.yaml_reader import read_yaml
from foxcore.documents.yaml_scalars import PULUMI
from foxcore.errors import InputError
from foxcore.objects.manifest import Json
from foxcore.project import PROJECT, Project

Files = Callable[[str], Iterator[tuple[str, bytes]]]
"""The path and the content of each file whose path starts with a prefix."""


@dataclass(frozen=True)
class Recorded:
    """A resource, or the one that an operation was working on."""

    urn: str
    type: str
    id: str
    inputs: Json
    outputs: Json = field(default_factory=dict)

    @classmethod
    def read(cls, entry: Json) -> "Recorded":
        inputs, outputs = (entry.get(side) or {} for side in ("inputs", "outputs"))
        return cls(entry["urn"], entry["type"], entry.get("id", ""), inputs, outputs)

    @property
    def kind(self) -> str:
        return self.type.rpartition(":")[2]

    @property
    def name(self) -> str:
        return self.urn.split("::", 3)[3]

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


@dataclass(frozen=True)
class StackState:
    resources: tuple[Recorded, ...] = ()
    pending: tuple[tuple[str, Recorded], ...] = ()
    """Operations that began and were never seen to end, each with its kind, such as `creating`."""
    locks: tuple[Json, ...] = ()

    def find(self, kind: str, name: str) -> Recorded | None:
        return next((each for each in self.resources if (each.kind, each.name) == (kind, name)), None)


def backend_url(project: Project, environment: Mapping[str, str]) -> str | None:
    """Where Pulumi would look, in its order: the variable, Pulumi.yaml, then the last `pulumi login`."""
    if url := environment.get("PULUMI_BACKEND_URL"):
        return url
    project_file = project.root / "Pulumi.yaml"
    for document in read_yaml(project_file, PULUMI) if project_file.is_file() else []:
        match document.data:
            case {"backend": {"url": str(url)}}:
                return url
    try:
        login = Path(environment.get("PULUMI_HOME") or Path.home() / ".pulumi", "credentials.json").read_bytes()
        return json.loads(login).get("current") or None
    except (OSError, ValueError, AttributeError):
        return None


def read_state(url: str, project: Project, environment: Mapping[str, str]) -> StackState | None:
    """None for a backend other than file:// and s3://. A stack that has had no `up` has an empty state."""
    if url.startswith("file://"):
        files = _folder(project.root / Path(url.removeprefix("file://").partition("?")[0]).expanduser())
    elif url.startswith("s3://"):
        files = _bucket(url, environment)
    else:
        return None
    stack = f"{PROJECT}/{project.stack}"
    try:
        locks = [json.loads(content) for _, content in files(f".pulumi/locks/organization/{stack}/")]
        latest: Json = {}
        for path, content in files(f".pulumi/stacks/{stack}.json"):
            checkpoint = json.loads(gzip.decompress(content) if path.endswith(".gz") else content)["checkpoint"]
            latest = checkpoint.get("latest") or {}
        return StackState(
            tuple(Recorded.read(each) for each in latest.get("resources") or [] if each.get("custom")),
            tuple((each["type"], Recorded.read(each["resource"])) for each in latest.get("pending_operations") or []),
            tuple(locks),
        )
    except (OSError, ValueError, KeyError, TypeError, EOFError) as error:
        raise InputError(f"The state of {project.stack} in {url} cannot be read: {error}") from None


def _folder(root: Path) -> Files:
    def files(prefix: str) -> Iterator[tuple[str, bytes]]:
        folder, _, start = prefix.rpartition("/")
        for file in sorted((root / folder).glob("*")):
            if file.name.startswith(start) and _is_state(file.name):
                yield file.name, file.read_bytes()

    return files


def _bucket(url: str, environment: Mapping[str, str]) -> Files:
    import urllib3
    from minio import Minio
    from minio.credentials.providers import AWSConfigProvider, Provider, StaticProvider
    from minio.error import MinioException

    parts = urlsplit(url)
    options = {key: values[0] for key, values in parse_qs(parts.query).items()}
    endpoint = options.get("endpoint", "s3.amazonaws.com")
    credentials: Provider = AWSConfigProvider(profile=options.get("profile"))
    if "profile" not in options and environment.get("AWS_ACCESS_KEY_ID"):
        credentials = StaticProvider(environment["AWS_ACCESS_KEY_ID"], environment.get("AWS_SECRET_ACCESS_KEY", ""))

    def files(prefix: str) -> Iterator[tuple[str, bytes]]:
        client = Minio(
            endpoint.rpartition("//")[2].rstrip("/"),
            secure=not endpoint.startswith("http://") and options.get("disableSSL") != "true",
            region=options.get("region") or environment.get("AWS_REGION"),
            credentials=credentials,
            http_client=urllib3.PoolManager(timeout=30, retries=1),
        )
        try:
            for found in client.list_objects(parts.netloc, f"{parts.path.strip('/')}/{prefix}".lstrip("/")):
                if _is_state(name := found.object_name or ""):
                    yield name, client.get_object(parts.netloc, name).data
        except MinioException as error:
            raise OSError(f"the bucket's server answered {getattr(error, 'code', type(error).__name__)}.") from None
        except urllib3.exceptions.HTTPError:
            raise OSError(f"{endpoint} cannot be reached.") from None

    return files


def _is_state(name: str) -> bool:
    return name.endswith((".json", ".json.gz"))
