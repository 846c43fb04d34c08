"""Everything that the rules read, worked out once from the manifests and Helm values that ship."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from foxcore.argo.library import ARGO_KINDS, CONTROLLER, REUSABLE_KINDS, Library, Templates, calls_in, workflow_spec
from foxcore.argo.workflow import read_workflows
from foxcore.design import Design
from foxcore.objects.field import Field
from foxcore.objects.manifest import Manifest
from foxcore.parts.chart_pods import values_of
from foxcore.placement.fit import Demand
from foxcore.placement.landing import Landing, Pools
from foxcore.pods.autoscalers import Autoscalers
from foxcore.pods.pod import ClaimMount, Pod
from foxcore.pods.workload import Workload, kind_of, namespace_of, read_workload
from foxcore.rules.inventory import Inventory, Volume
from foxcore.rules.policies import Policies


@dataclass(frozen=True, eq=False)
class Placed:
    """A pod, and where it can go."""

    pod: Pod
    volumes: list[tuple[ClaimMount, Volume]]
    demand: Demand
    landing: Landing


class Survey:
    def __init__(self, platform: Design, only: Sequence[Manifest] | None = None) -> None:
        """With `only`, those objects are surveyed against the platform, and the platform's own are not."""
        self.platform = platform
        self.namespace = platform.default_namespace
        self.pools = Pools(platform.pools.values())
        self.releases = (*platform.releases, *platform.team_values)
        self._shipped = [Field.of(manifest) for manifest in platform.objects]
        self.objects = self._shipped if only is None else [Field.of(manifest) for manifest in only]
        self.autoscalers = Autoscalers(self._shipped, self.namespace)

        charts = [
            workload for each in self.releases if each.reader for workload in each.reader.workloads(each, self.pools)
        ]
        self.workloads = [
            *(workload for body in self.objects for workload in self._read(body)),
            *(charts if only is None else []),
        ]
        self.policies = Policies(self._shipped, self.namespace)
        # From here on, each pod is as admission leaves it.
        self.workloads = list(map(self.policies.admitted, self.workloads))
        self.inventory = Inventory(platform.external, self.namespace, platform.claims.values())
        for workload in (*charts, *self.workloads):
            for created in workload.notes.created:
                self.inventory.declare(created, workload.namespace)
        for body in self._shipped:
            self.inventory.declare(body, self.namespace)

    @cached_property
    def placed(self) -> dict[Pod, Placed]:
        """Daemons are placed first, and leave that much less of each node to the rest."""
        placed = {}
        pods = [pod for workload in self.workloads for pod in workload.pods]
        for pod in sorted(pods, key=lambda pod: pod.lifetime != "daemon"):
            placed[pod] = self.place(pod)
            # One that selects a label which only live nodes have may run on none of the pools.
            if pod.lifetime == "daemon" and not self.pools.late_labels(placed[pod].demand):
                self.pools.reserve(placed[pod].demand)
        return placed

    @property
    def images(self) -> list[Field]:
        return [container["image"] for pod in self.placed for container in pod.containers if container["image"].text]

    def by_pool(self, pods: Iterable[Pod]) -> dict[str, set[Pod]]:
        """The pods that can land on each pool."""
        found: dict[str, set[Pod]] = {}
        for pod in pods:
            for pool in self.placed[pod].landing.pools:
                found.setdefault(pool.name, set()).add(pod)
        return found

    def place(self, pod: Pod) -> Placed:
        known = [mount for mount in pod.mounts if not mount.name.is_open]
        volumes = [(mount, self.inventory.volume_of(mount, pod.namespace)) for mount in known]
        pinned = {mount.name.text: volume.affinity for mount, volume in volumes if volume.affinity}
        demand = Demand.of(pod.spec, pinned, len({mount.name.text for mount, volume in volumes if volume.is_block}))
        landing = self.pools.judge(demand) if pod.lifetime == "daemon" else self.pools.landing(demand)
        return Placed(pod, volumes, demand, landing)

    def _read(self, body: Field) -> list[Workload]:
        namespace = namespace_of(body, self.namespace)
        if kind_of(body) in ARGO_KINDS:
            return read_workflows(body, namespace, self._library)
        return [workload] if (workload := read_workload(self.autoscalers.at_least(body), namespace)) else []

    @cached_property
    def _library(self) -> Library:
        argo = next((release for release in self.releases if release.product == CONTROLLER), None)
        values = values_of(argo) if argo else Field.unplaced({})
        calls = (call for body in self._of_kind(ARGO_KINDS) for call in calls_in(workflow_spec(body)))
        return Library(
            chart_values=values,
            only_namespace=argo.namespace if argo and values["singleNamespace"].value is True else None,
            stored={_address(body): Templates(body["spec"]) for body in self._of_kind(REUSABLE_KINDS)},
            config_maps={_address(body): body for body in self._of_kind(["ConfigMap"])},
            called=frozenset(
                (call["templateRef"]["name"].text, call["templateRef"]["template"].text) for call in calls
            ),
        )

    def _of_kind(self, kinds: Iterable[str]) -> Iterator[Field]:
        return (body for body in self._shipped if kind_of(body) in kinds)


def _address(body: Field) -> tuple[str | None, str]:
    return body["metadata"]["namespace"].text or None, body["metadata"]["name"].text
