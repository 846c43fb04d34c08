"""Kueue's queue for MPIJobs. Its quota is what the pools can hold, so an admitted job can get all its nodes."""

from collections.abc import Sequence

from components.site import Site
from foxcore.objects.manifest import Json, kube_object
from foxcore.placement.pool import GPU, Pool
from foxcore.rules.flavors import QUEUE_LABEL as QUEUE_LABEL

KUEUE_API = "kueue.x-k8s.io/v1beta2"


def describe_queue(name: str, pools: Sequence[Pool], site: Site) -> list[Json]:
    """`pools` must include the launcher's: Kueue admits no job that has a pod outside every flavor."""
    flavors = {f"{name}-{pool.name}": pool for pool in pools}
    group = {
        "coveredResources": ["cpu", "memory", GPU],
        "flavors": [{"name": flavor, "resources": _quota(pool, site)} for flavor, pool in flavors.items()],
    }
    queue = {
        "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": site.namespace}},
        "resourceGroups": [group],
    }
    return [
        *(
            kube_object(KUEUE_API, "ResourceFlavor", flavor, None, spec={"nodeLabels": pool.selector})
            for flavor, pool in flavors.items()
        ),
        kube_object(KUEUE_API, "ClusterQueue", name, None, spec=queue),
        kube_object(KUEUE_API, "LocalQueue", name, site.namespace, spec={"clusterQueue": name}),
    ]


def _quota(pool: Pool, site: Site) -> list[Json]:
    nodes, node = site.usable_nodes(pool), pool.allocatable
    # Whole cores and GiB, which Kueue writes back as they are.
    amounts = {
        "cpu": f"{nodes * node.millicpus // 1000}",
        "memory": f"{nodes * node.memory_bytes // 2**30}Gi",
        GPU: f"{nodes * node.gpus}",
    }
    return [{"name": resource, "nominalQuota": amount} for resource, amount in amounts.items()]
