"""From a live cluster to a stack that describes it. Nothing here writes, to the cluster or to a file."""

import json
import re
from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from components.minio.spec import NAME as MINIO
from components.workflows.shared.template import ARGO_API
from foxcore.catalog.node_types import catalog, region_of
from foxcore.errors import InputError, suggest
from foxcore.objects.manifest import Json, map_at, without_empty
from foxcore.objects.quantity import parse_quantity
from foxcore.project import MANIFESTS, NAMESPACE, Project
from foxcore.rules.check import check
from foxcore.rules.inventory import SHIPPED
from foxctl.adoption.charts import add_what_charts_need, adopt_charts
from foxctl.adoption.claims import adopt_claims, adopt_namespace
from foxctl.adoption.kapsule import adopt_kapsule
from foxctl.adoption.leaks import SecretFinder
from foxctl.adoption.minio import adopt_minio
from foxctl.adoption.plan import Plan
from foxctl.adoption.releases import adopt_releases
from foxctl.adoption.safety import protect_data
from foxctl.adoption.templates import adopt_templates
from foxctl.live.account import Account
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Live

WAIVER_REASON = "Already so at adoption. `foxctl doctor` says how to fix it."
_NOT_ABOUT_THE_CLUSTER = ("nodeQuota", "gpuQuota", "prometheus", "nodeTypes")


def plan_adoption(
    cluster: Inventory,
    account: Account,
    stack: str,
    earlier: Json,
    zone: str | None = None,
    *,
    namespace: str | None = None,
    folder: str = MANIFESTS,
    charts: Mapping[str, str] | None = None,
) -> Plan:
    """`earlier` holds the settings that the project had. Only what no cluster can tell is taken from them."""
    namespace = namespace or map_at(earlier, "namespace").get("name", NAMESPACE)
    secrets = [each for each in cluster.all(Live, "v1", "secrets", namespace) if each.labels.get("owner") != "helm"]
    plan = Plan(stack, SecretFinder(secrets), namespace=namespace, folder=folder)
    plan.settings["zone"] = _zone(zone, earlier, cluster, account)
    plan.settings |= {key: earlier[key] for key in _NOT_ABOUT_THE_CLUSTER if key in earlier}
    adopt_kapsule(plan, account)
    adopt_namespace(plan, cluster)
    adopt_claims(plan, cluster, [name for name, each in earlier.get("volumes", {}).items() if each.get("disposable")])
    adopt_minio(plan, cluster, earlier.get("minio", {}).get("image"))
    protect_data(plan, cluster, account)
    adopt_releases(plan, cluster)
    plan.settings["pullSecrets"] = [each.name for each in secrets if each.name in earlier.get("pullSecrets", [])]
    with TemporaryDirectory(prefix="foxctl-adopt-") as scratch:
        plan.scratch = Project(Path(scratch), stack, Path(scratch, f"Pulumi.{stack}.yaml")) if charts else None
        try:
            adopt_charts(plan, cluster, charts or {})
            adopt_templates(plan, cluster, earlier)
            _import_namesakes(plan, cluster)
            plan.settings["external"] = _external(plan, cluster, secrets)
            add_what_charts_need(plan, cluster)
            findings = check(plan.describe())
        except InputError as error:
            problem = "The cluster cannot be described by a stack file. Nothing was written."
            raise InputError(f"{problem}\n{error}") from None
    # A warning about MinIO would invite an edit, and so a restart.
    waived = [each for each in findings if each.is_error or each.object == f"Deployment/{MINIO}"]
    waivers = {json.dumps(waiver := each.waiver(WAIVER_REASON)): waiver for each in waived}
    plan.settings = without_empty(plan.settings | {"waivers": list(waivers.values())})
    if folder != MANIFESTS:
        plan.settings["manifests"] = [folder] if plan.files else []
    _list_the_rest(plan, cluster)
    return plan


def _zone(given: str | None, earlier: Json, cluster: Inventory, account: Account) -> str:
    """Where everything belongs. Unless that was said, where most of the data is: pools are easier to move."""
    if given:
        if given not in (zones := [each for each in catalog().zones if region_of(each) == account.region]):
            raise InputError(
                f"--zone: The cluster is in {account.region}, which has no {given!r}. {suggest(given, zones)}"
            )
        return given
    if region_of(str(earlier.get("zone"))) == account.region:
        return str(earlier["zone"])
    weight = Counter(pool.zone for pool in account.pools.values())
    for volume in cluster.volumes.values():
        if volume.zone:
            weight[volume.zone] += int(parse_quantity(volume.spec["capacity"]["storage"]))
    if not weight:
        raise InputError(f"The cluster {account.id} has no pool, so there is nothing to adopt.")
    return weight.most_common(1)[0][0]


def _import_namesakes(plan: Plan, cluster: Inventory) -> None:
    """The provider refuses to create what exists, so whatever else of ours has a live namesake is adopted too."""
    for manifest in plan.describe().manifests:
        if manifest.lifecycle.import_id:
            continue
        if live := cluster.find(manifest.api_version, manifest.kind, manifest.name, manifest.namespace):
            if problem := plan.why_not_exportable(live):
                raise InputError(f"The stack declares {manifest}, which exists and cannot be adopted: {problem}.")
            plan.export(live, "The live object. Delete this file, and the stack's own of this name takes over.")


def _external(plan: Plan, cluster: Inventory, secrets: list[Live]) -> Json:
    """What exists, is mentioned, and stays with whoever made it."""
    platform = plan.describe()
    declared = {manifest.identity for manifest in platform.objects}
    mentioned = set(re.findall(r"[\w.-]+", "\n".join(plan.files.values()) + str(plan.settings)))

    def wanted(objects: list[Live]) -> list[Live]:
        near = [each for each in objects if each.namespace in ("", plan.namespace)]
        return [each for each in near if each.name in mentioned and (each.kind, each.key) not in declared]

    def names(api_version: str, plural: str) -> list[str]:
        return [each.name for each in wanted(cluster.all(Live, api_version, plural)) if each.name != "default"]

    def others(kind: str, api_version: str, plural: str) -> list[str]:
        return [name for name in names(api_version, plural) if name not in (*SHIPPED[kind], plan.namespace)]

    def claim(live: Live) -> Json:
        volume = cluster.volume_of(live.key)
        return without_empty(
            {"name": live.name, "zone": volume and volume.zone, "accessMode": live.spec["accessModes"][0]}
        )

    return without_empty(
        {
            "secrets": [each.name for each in wanted(secrets)],
            "configMaps": [each.name for each in wanted(cluster.all(Live, "v1", "configmaps", plan.namespace))],
            "serviceAccounts": names("v1", "serviceaccounts"),
            "claims": [claim(each) for each in wanted(list(cluster.claims.values()))],
            "storageClasses": [each.name for each in wanted(list(cluster.classes.values()))],
            "templates": [*names(ARGO_API, "workflowtemplates"), *names(ARGO_API, "clusterworkflowtemplates")],
            "namespaces": others("Namespace", "v1", "namespaces"),
            "priorityClasses": others("PriorityClass", "scheduling.k8s.io/v1", "priorityclasses"),
            "runtimeClasses": others("RuntimeClass", "node.k8s.io/v1", "runtimeclasses"),
        }
    )


def _list_the_rest(plan: Plan, cluster: Inventory) -> None:
    for workload in cluster.workloads:
        is_listed = str(workload) in plan.adopted or "meta.helm.sh/release-name" in workload.annotations
        if workload.namespace != "kube-system" and not is_listed:
            is_argo = any("workflow-controller" in image for image in workload.pod.images)
            why = "Argo was installed without Helm" if is_argo else "the stack has no such workload"
            plan.unmanaged.setdefault(str(workload), why)
    for policy in _network_policies(cluster):
        if str(policy) not in plan.adopted:
            why = "no rule has read it. See that it admits the stack's pods, whose labels may differ from today's"
            plan.unmanaged.setdefault(str(policy), why)
    plan.unmanaged["Secrets, ConfigMaps, accounts and roles"] = "those that the stack's pods use are under `external`"


def _network_policies(cluster: Inventory) -> list[Live]:
    """Of every namespace: one beside GitLab can shut out the runners."""
    kinds = [
        ("networking.k8s.io/v1", "networkpolicies"),
        ("cilium.io/v2", "ciliumnetworkpolicies"),
        ("cilium.io/v2", "ciliumclusterwidenetworkpolicies"),
    ]
    return [policy for kind in kinds for policy in cluster.all(Live, *kind)]
