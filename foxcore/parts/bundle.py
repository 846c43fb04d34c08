"""Helm releases as plain data, bundles of objects and releases, and the parts that a platform is made of."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from foxcore.documents.origin import Location, Origin
from foxcore.objects.manifest import Json, Lifecycle, Manifest
from foxcore.placement.landing import Pools
from foxcore.pods.workload import Workload

if TYPE_CHECKING:
    from foxcore.rules.finding import Finding
    from foxcore.rules.survey import Survey

Check = Callable[["Survey"], Iterable["Finding"]]


@dataclass(frozen=True)
class Chart:
    name: str
    """The chart's name in `repository`, or with no repository a local path or an oci:// address."""
    repository: str | None
    version: str | None


class ChartReader:
    """Tells the rules what one chart makes of its values."""

    def workloads(self, release: "HelmRelease", pools: Pools) -> Iterable[Workload]:
        raise NotImplementedError

    def findings(self, release: "HelmRelease", survey: "Survey") -> Iterable["Finding"]:
        """What is wrong with the values themselves."""
        return ()


@dataclass(frozen=True)
class HelmRelease:
    name: str
    namespace: str
    product: str
    """What the chart installs, wherever it comes from."""
    chart: Chart
    values: Json
    origin: Origin
    lifecycle: Lifecycle = Lifecycle()
    wait: bool = True
    """Whether `up` waits until the release's pods are ready."""
    reader: ChartReader | None = field(default=None, compare=False)
    """Without one, the release's pods are not checked, and a finding says so."""
    rendered: tuple[Manifest, ...] = field(default=(), compare=False)
    """The objects that Helm makes of it, if they are known. They are checked and priced, and Helm deploys them."""
    description: str | None = None
    """Helm records it with the revision. A new one upgrades the release."""

    @property
    def logical_name(self) -> str:
        return f"{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Bundle:
    manifests: tuple[Manifest, ...] = ()
    releases: tuple[HelmRelease, ...] = ()

    @property
    def objects(self) -> tuple[Manifest, ...]:
        """All that will be in the cluster, as far as it is known."""
        return (*self.manifests, *(manifest for release in self.releases for manifest in release.rendered))

    @property
    def identities(self) -> set[tuple[str, str]]:
        return {manifest.identity for manifest in self.manifests} | {("Release", r.logical_name) for r in self.releases}

    def __add__(self, other: "Bundle") -> "Bundle":
        return Bundle(self.manifests + other.manifests, self.releases + other.releases)


@dataclass(frozen=True)
class OffSiteData:
    """The most that a part keeps in object storage outside the cluster, for the estimate."""

    name: str
    gb: float
    gb_read_monthly: float
    has_list_prices: bool


@dataclass(frozen=True, kw_only=True)
class Part(Bundle):
    """The bundle that one component declares. One list of parts is checked, rendered, priced and declared."""

    name: str
    type: str
    """The component's class, such as Storage. It is in the URN of everything that the part holds."""
    after: tuple[str, ...] = ()
    """The parts that must exist first."""
    line: str = ""
    """The line of __main__.py that declares it, if its component declares more than the bundle."""
    notes: tuple[str, ...] = ()
    """What a reader of the preview should know, and no rule objects to."""
    outputs: Json = field(default_factory=dict)
    """The outputs that the component registers."""
    off_site: tuple[OffSiteData, ...] = ()
    checks: tuple[Check, ...] = ()
    """Rules of its own."""
    explains: Mapping[Location, Callable[["Finding"], "Finding"]] = field(default_factory=dict, compare=False)
    """Rewords the findings at a setting that stands for many objects."""
    takes: Callable[[Manifest], bool] | None = None
    """Which of the team's objects are declared with it."""
