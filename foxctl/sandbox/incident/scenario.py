"""The zone incident: a cluster made without Pulumi, with pools in one zone and the volumes they need in another."""

import json
from io import BytesIO
from pathlib import Path
from typing import Any

import yaml
from minio import Minio

from components.minio.settings import MINIO_PASSWORD
from components.runners.settings import runner_token
from foxcore.objects.manifest import Json, kube_object
from foxcore.placement.pool import POOL_LABEL
from foxcore.project import NAMESPACE
from foxctl.replacement import CLUSTER, POOL, PRIVATE_NETWORK
from foxctl.sandbox.engine.stack_copy import CHARTS
from foxctl.sandbox.runtime.programs import provide_programs
from foxctl.sandbox.runtime.runtime import addresses
from foxctl.sandbox.runtime.vouched import Vouched
from foxctl.sandbox.sandbox import Sandbox
from foxctl.sandbox.scaleway.cloud import Cloud
from foxctl.sandbox.simulation.view import View, unschedulable_message
from foxctl.sandbox.toolchain.tools import MINIO_PROGRAMS

HERE = Path(__file__).parent
STUCK_PODS = HERE / "stuck-pods.yaml"
_ROOT_USER = "foxhunt-minio"
_IN_NAMESPACE = f"--namespace={NAMESPACE}"


def build_incident(sandbox: Sandbox) -> None:
    """Its password and tokens are the sandbox's own secrets, so a stack that adopts it holds the same ones."""
    account = _read("scaleway.yaml")
    _create_cluster(sandbox.cloud, account)
    _apply(sandbox, kube_object("v1", "Namespace", NAMESPACE, None), *_secrets(sandbox))
    create_bound_claims(sandbox, account["claims"], pool="platform")
    for name, release in _read("releases.yaml").items():
        runner = release.get("runner")
        token = [f"--set=runnerToken={sandbox.engine.secret(runner_token(runner))}"] if runner else []
        chart, values = CHARTS / release["chart"], json.dumps(release["values"])
        sandbox.helm("install", name, chart, _IN_NAMESPACE, "--values=-", *token, stdin=values)
    _let_minio_run(sandbox)
    sandbox.kubectl("apply", _IN_NAMESPACE, f"--filename={HERE / 'team'}", f"--filename={STUCK_PODS}")
    sandbox.kubectl("wait", _IN_NAMESPACE, "--for=condition=Available", "--timeout=300s", "deployments", "--all")
    _fill_minio(sandbox, account["objects"])
    sandbox.processes.wait_for("kube-scheduler", lambda: _every_pod_is_judged(sandbox))


def create_bound_claims(sandbox: Sandbox, sizes: dict[str, str], pool: str) -> None:
    """Claims on a class with no zone. Each volume lands where its first pod happens to run."""
    claims = [
        kube_object(
            "v1",
            "PersistentVolumeClaim",
            name,
            NAMESPACE,
            spec={
                "storageClassName": "scw-bssd",
                "accessModes": ["ReadWriteOnce"],
                "resources": {"requests": {"storage": size}},
            },
        )
        for name, size in sizes.items()
    ]
    _apply(sandbox, *claims)
    use_claims(sandbox, list(sizes), pool)


def use_claims(sandbox: Sandbox, claims: list[str], pool: str) -> None:
    """Runs one short pod that mounts the claims, which binds them."""
    spec = {
        "nodeSelector": {POOL_LABEL: pool},
        "tolerations": [{"operator": "Exists"}],
        "restartPolicy": "Never",
        "volumes": [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims],
        "containers": [{"name": "main", "image": "registry.example/first-use:1"}],
    }
    sandbox.kubectl("wait", _IN_NAMESPACE, "--for=create", "--timeout=300s", "serviceaccount/default")
    _apply(sandbox, kube_object("v1", "Pod", "first-use", NAMESPACE, spec=spec))
    finished = "--for=jsonpath={.status.phase}=Succeeded"
    sandbox.kubectl("wait", _IN_NAMESPACE, finished, "--timeout=300s", "pod/first-use")
    sandbox.kubectl("delete", _IN_NAMESPACE, "pod/first-use")


def _read(name: str) -> Any:
    return yaml.safe_load((HERE / name).read_text())


def _let_minio_run(sandbox: Sandbox) -> None:
    """It plays the team's, but this package wrote it."""
    server, _service = yaml.safe_load_all((HERE / "team/minio.yaml").read_text())
    provide_programs(sandbox.state, MINIO_PROGRAMS)
    Vouched(sandbox.state.folder).add(server | {"metadata": server["metadata"] | {"namespace": NAMESPACE}})


def _fill_minio(sandbox: Sandbox, counts: dict[str, int]) -> None:
    address, password = addresses(sandbox.state).read().minio, sandbox.engine.secret(MINIO_PASSWORD)
    client = Minio(address, access_key=_ROOT_USER, secret_key=password, secure=False)
    for bucket, count in counts.items():
        client.make_bucket(bucket)
        for number in range(count):
            content = f"Object {number} of {bucket}, made up for the rehearsal.\n".encode()
            client.put_object(bucket, f"made-up/{number}.txt", BytesIO(content), len(content))


def _create_cluster(cloud: Cloud, account: Json) -> None:
    network = cloud.create(PRIVATE_NETWORK, {"name": "kapsule-network"})
    cluster = cloud.create(CLUSTER, {**account["cluster"], "privateNetworkId": network.id})
    for pool in account["pools"]:
        cloud.create(POOL, {**pool, "clusterId": cluster.id})


def _secrets(sandbox: Sandbox) -> list[Json]:
    user, password = _ROOT_USER, sandbox.engine.secret(MINIO_PASSWORD)
    no_registry = {".dockerconfigjson": '{"auths": {}}'}
    contents = {
        "minio-credentials": {"root-user": user, "root-password": password, "access-key": user, "secret-key": password},
        "argo-git-ssh-key": {"ssh-privatekey": "a stand-in, not a key"},
        "scw-registry": no_registry,
        "gitlab-registry": no_registry,
    }
    return [kube_object("v1", "Secret", name, NAMESPACE, stringData=data) for name, data in contents.items()]


def _apply(sandbox: Sandbox, *bodies: Json) -> None:
    sandbox.kubectl("apply", "--filename=-", stdin=yaml.safe_dump_all(bodies))


def _every_pod_is_judged(sandbox: Sandbox) -> bool:
    pods = View.of(sandbox.client).pods.values()
    return all(pod["spec"].get("nodeName") or unschedulable_message(pod) for pod in pods)
