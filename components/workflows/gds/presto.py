"""Presto's coordinator and workers, as containers of one pod that talk over loopback."""

from collections.abc import Mapping
from pathlib import Path

from components.site import Site
from components.workflows.gds.settings import CoordinatorSettings, GdsSettings, ServerSettings, WorkerSettings
from components.workflows.shared.images import own_image
from components.workflows.shared.parameters import lines
from components.workflows.shared.steps import OUT, Container, Mount, scratch
from components.workflows.shared.stopping import SECONDS_TO_WRITE
from foxcore.objects.manifest import Json
from foxcore.objects.quantity import parse_quantity
from foxcore.placement.pool import GPU

SCRIPTS = Path(__file__).with_name("scripts")

CONTROL = scratch("control", "/control")
"""Where the driver and the servers leave each other messages."""
_PORT = 8080
COORDINATOR_URL = f"http://127.0.0.1:{_PORT}"

_STATE = scratch("state", "/state")
_SHARED = {"presto.version": "benchmark"}  # A coordinator ignores workers that state another version.
_HIVE = {"connector.name": "hive-hadoop2", "hive.file-splittable": "false"}
_OPENED_PACKAGES = {
    "java.base": """
        java.io java.lang java.lang.ref java.lang.reflect java.net java.nio java.security java.text java.util
        java.util.concurrent java.util.concurrent.atomic java.util.regex javax.security.auth javax.security.auth.login
        jdk.internal.loader sun.security.action
    """,
    "java.security.jgss": "sun.security.krb5",
}


def servers(settings: GdsSettings, site: Site, data: Mount, worker_env: Mapping[str, str]) -> dict[str, Container]:
    """By container name."""
    workers = {
        f"worker-{index}": _worker(index, settings.worker, site, data, worker_env)
        for index in range(settings.worker.count)
    }
    return {"coordinator": _coordinator(settings.coordinator, settings.worker.count, site, data), **workers}


def _coordinator(own: CoordinatorSettings, workers: int, site: Site, data: Mount) -> Container:
    config = {
        "coordinator": "true",
        "discovery-server.enabled": "true",
        "node-scheduler.include-coordinator": "false",
        "query-manager.required-workers": str(workers),
        "query.max-memory": "1TB",
        "single-node-execution-enabled": str(workers == 1).lower(),
        # What native workers require.
        "native-execution-enabled": "true",
        "optimizer.optimize-hash-generation": "false",
        "regex-library": "RE2J",
        "use-alternative-function-signatures": "true",
    }
    catalog = {"hive.metastore": "file", "hive.metastore.catalog.dir": "file:{state}/metastore"}
    java = [
        "-server",
        f"-Xmx{parse_quantity(own.memory) * 3 // 4 // 2**20}M",
        "-XX:+ExitOnOutOfMemoryError",
        "-Djdk.attach.allowAttachSelf=true",
        *(
            f"--add-opens={module}/{name}=ALL-UNNAMED"
            for module, names in _OPENED_PACKAGES.items()
            for name in names.split()
        ),
    ]
    return Container(
        own.image or own_image("presto-coordinator", site),
        SCRIPTS / "presto-coordinator.sh",
        _env("coordinator", _PORT, own, config, catalog) | {"COMMAND": lines(own.command), "JVM_CONFIG": lines(java)},
        [OUT, CONTROL, _STATE, data],
        _resources(own.cpu, own.memory),
    )


def _worker(index: int, own: WorkerSettings, site: Site, data: Mount, env: Mapping[str, str]) -> Container:
    gib = parse_quantity(own.memory) // 2**30
    config = {
        "coordinator": "false",
        "http-server.bind-to-node-internal-address-only-enabled": "true",
        "system-memory-gb": str(max(1, gib * 9 // 10)),
        "query-memory-gb": str(max(1, gib * 8 // 10)),
        "query.max-memory-per-node": f"{max(1, gib * 8 // 10)}GB",
        "runtime-metrics-collection-enabled": "true",
        "async-data-cache-enabled": "false",  # A cache would hide the storage.
        "single-node-execution-enabled": str(own.count == 1).lower(),
        "cudf.enabled": "true",
        "cudf.jit_expression_enabled": "false",  # Its cache takes several iterations to fill.
        "cudf.memory_resource": "async",
    }
    catalog = {"cudf.hive.use-buffered-input": "false"}  # So that KvikIO reads the files.
    return Container(
        own.image or own_image("presto-worker", site),
        SCRIPTS / "presto-worker.sh",
        {
            **_env(f"worker-{index}", _PORT + 10 * (index + 1), own, config, catalog),
            **env,
            "COMMAND": lines(own.command),
            "NVIDIA_GDS": "enabled",  # The container runtime adds /dev/nvidia-fs*, if the node has them.
        },
        [OUT, CONTROL, _STATE, data],
        _resources(own.cpu, own.memory, {GPU: "1"}),
    )


def _env(
    name: str, port: int, own: ServerSettings, config: Mapping[str, str], catalog: Mapping[str, str]
) -> dict[str, str]:
    def properties(values: Mapping[str, str]) -> str:
        return lines(f"{key}={value}" for key, value in sorted(values.items()))

    return {
        "SERVER": name,
        "PORT": str(port),
        "COORDINATOR_URL": COORDINATOR_URL,
        "CONFIG_PROPERTIES": properties({**_SHARED, **config, **own.properties}),
        "HIVE_PROPERTIES": properties({**_HIVE, **catalog, **own.catalog}),
        "STOP_SECONDS": str(SECONDS_TO_WRITE),
        "STATE_DIR": _STATE.path,
        "CONTROL_DIR": CONTROL.path,
        "OUT": OUT.path,
    }


def _resources(cpu: str, memory: str, limits: Mapping[str, str] | None = None) -> Json:
    return {"requests": {"cpu": cpu, "memory": memory}, "limits": {"memory": memory, **(limits or {})}}
