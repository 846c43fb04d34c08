"""MinIO, exactly as it runs. Its image may be gone from the registry, so even a restart could not be undone."""

from components.minio.keys import ROOT_KEY, WORKFLOWS
from components.minio.settings import MINIO_PASSWORD
from components.minio.spec import NAME
from foxcore.objects.manifest import without_empty
from foxcore.placement.pool import POOL_LABEL
from foxctl.adoption.leaks import value_of
from foxctl.adoption.plan import Plan
from foxctl.live.inventory import Inventory
from foxctl.live.objects import Workload
from foxctl.shell import copy_secret

_COMMENT = (
    "MinIO as it ran at adoption. Do not edit it: it may not survive a restart. `foxctl doctor` says how to move it."
)


def adopt_minio(plan: Plan, cluster: Inventory, image: str | None) -> None:
    """Its Secret is imported only when MinIO moves, so that a mistyped password cannot reach it before."""
    plan.settings["minio"] = {"enabled": False}
    found = cluster.find("apps/v1", "Deployment", NAME, plan.namespace)
    if found is None:
        return
    server = Workload(found.body)
    service, secret = (
        cluster.find("v1", "Service", NAME, plan.namespace),
        cluster.find("v1", "Secret", ROOT_KEY.secret, plan.namespace),
    )
    claims = [key.partition("/")[2] for key in server.pod.claims]
    if not (service and secret and value_of(secret, ROOT_KEY.secret_field)):
        needs = f"a Service {NAME}, and {ROOT_KEY.secret_field} in a Secret {ROOT_KEY.secret}"
        plan.unmanaged[str(server)] = f"the stack's MinIO has {needs}"
        return
    user, pool = value_of(secret, ROOT_KEY.access_field), _pool_of(server, cluster)
    problem = plan.why_not_exportable(server) or plan.why_not_exportable(service)
    if plan.secrets.find(user):
        problem = "its user name is also its password"
    if len(claims) != 1 or claims[0] not in plan.settings["volumes"] or pool not in plan.settings["pools"]:
        problem = problem or "the stack's MinIO runs on one of the stack's pools, with one of its volumes"
    if problem:
        plan.unmanaged[str(server)] = problem
        return

    plan.settings["minio"] = without_empty(
        {
            "adopted": True,
            "pool": pool,
            "volume": claims[0],
            "rootUser": user,
            "image": image,
            # Until someone knows every client, none may lose its way in or its rights.
            "networkPolicy": False,
            "workflowsUseRootKey": value_of(secret, WORKFLOWS.key.access_field) == user or None,
        }
    )
    plan.settings["volumes"][claims[0]].pop("disposable", None)
    plan.export(server, _COMMENT)
    plan.export(service, _COMMENT)
    plan.secret_commands.append(
        copy_secret(secret.name, ROOT_KEY.secret_field, plan.stack, MINIO_PASSWORD, plan.namespace)
    )


def _pool_of(server: Workload, cluster: Inventory) -> str | None:
    hosts = {pod.node for claim in server.pod.claims for pod in cluster.users_of(claim)}
    selected: str | None = server.pod.spec.get("nodeSelector", {}).get(POOL_LABEL)
    return selected or next((node.pool for node in cluster.nodes if node.name in hosts), None)
