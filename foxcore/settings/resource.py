"""Settings that several kinds of resource have in common."""

from datetime import date
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from foxcore.objects.manifest import Json, Lifecycle
from foxcore.parts.bundle import Chart
from foxcore.settings.base import Model, Name, Switchable, matching

UUID = r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"
LABEL_VALUE = r"([A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?)?"
Uuid = Annotated[str, matching(UUID, "a UUID")]
RegionalId = Annotated[str, matching(rf"[a-z]+-[a-z]+/{UUID}", "an id of the form REGION/UUID")]
KubernetesId = Annotated[str, matching(r"([a-z0-9-]+/)?[a-z0-9.-]+", "an id of the form NAMESPACE/NAME")]
ObjectReference = Annotated[str, matching(r"[A-Z]\w*(/[a-z0-9-]+)?/[\w.:-]+", "a reference such as Deployment/minio")]
Url = Annotated[str, matching(r"https?://[\w.:/~%@-]+", "an http:// or https:// address")]
LabelKey = Annotated[
    str, matching(r"([a-z0-9.-]{1,253}/)?[A-Za-z0-9]([\w.-]{0,61}[A-Za-z0-9])?", "a key such as example.org/name")
]
LabelValue = Annotated[str, matching(LABEL_VALUE, "a value of at most 63 letters, digits, '-', '_' or '.'")]
Day = Annotated[
    str,
    matching(r"\d{4}-\d\d-\d\d(T00:00:00Z| 00:00:00 \+0000 UTC)?", "a day such as 2027-06-30"),
    AfterValidator(lambda day: f"{date.fromisoformat(day[:10])}T00:00:00Z"),
]
"""Pulumi adds the time to a day that is not quoted, and Scaleway wants it."""
Labels = dict[LabelKey, LabelValue]
ChartVersion = Annotated[str, matching(r"v?\d+\.\d+\.\d+[\w.+-]*", "an exact version such as 1.0.18")]
ReleaseName = Annotated[Name, matching(r".{1,53}", "a name that Helm takes: it allows 53 characters")]
SECRET_KEY = r"[a-z][A-Za-z0-9]*"
SecretKey = Annotated[str, matching(SECRET_KEY, "the key of a secret of the stack, such as wandbKey")]


class Protected(Model):
    protect: bool = True
    """Refuse to delete or replace it. To do either, set this to false and run `pulumi up` first."""


class ChartSettings(Model):
    repository: Url | None = None
    """The Helm repository, in place of the official one."""
    name: str | None = None
    """The chart's name in that repository."""
    version: ChartVersion | None = None
    """The chart's version, in place of the one that this release of foxhunt was checked against."""
    path: str | None = None
    """A local chart or an oci:// address, in place of any repository."""

    def over(self, official: Chart) -> Chart:
        version = self.version or official.version
        if self.path:
            return Chart(self.path, None, version if self.path.startswith("oci://") else self.version)
        return Chart(self.name or official.name, self.repository or official.repository, version)


class ReleaseSettings(Switchable):
    release: ReleaseName | None = None
    """The name of the Helm release."""
    chart: ChartSettings = ChartSettings()
    """Where the chart comes from."""
    values: dict[str, Any] | None = None
    """An adopted release's own Helm values. With them the stack generates no values, accounts or Secrets for it."""
    extra_values: dict[str, Any] = Field(default_factory=dict)
    """Helm values to merge over the others. The rules read the result."""
    import_id: KubernetesId | None = None
    """NAMESPACE/RELEASE of an existing release to adopt."""

    @property
    def lifecycle(self) -> Lifecycle:
        # An adopted release keeps its earlier revisions, which are the way back.
        return Lifecycle(import_id=self.import_id, ignore_changes=() if self.values is None else ("maxHistory",))

    def final_values(self, generated: Json) -> Json:
        return merged(generated if self.values is None else self.values, self.extra_values)


def merged(base: Json, over: Json) -> Json:
    """As Helm merges values: maps key by key, anything else whole."""
    return base | {
        key: merged(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in over.items()
    }
