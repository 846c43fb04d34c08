"""Settings that are valid one by one, and cannot work together."""

from collections.abc import Iterable, Iterator

from components.catalog.node_types import region_of
from components.kube.origin import KeyPath
from components.settings.minio import LOG_BUCKET
from components.settings.mistakes import Mistake
from components.settings.secrets import runner_token
from components.settings.stack import Settings

_RUNNERS_OWN_VOLUMES = ("repo", "scripts", "logs")


def conflicts(settings: Settings) -> Iterator[Mistake]:
    yield from _ids(settings)
    yield from _pool_versions(settings)
    yield from _runners(settings)
    yield from _architectures(settings)
    if settings.minio.enabled:
        yield from _minio(settings)


def _repeated(what: str, values: Iterable[tuple[KeyPath, str | None]]) -> Iterator[Mistake]:
    first: dict[str, KeyPath] = {}
    for path, value in values:
        if value and first.setdefault(value, path) != path:
            yield Mistake(path, f"{Mistake(first[value], '').key} has the same {what}, {value}. Each needs its own.")


def _ids(settings: Settings) -> Iterator[Mistake]:
    pools = [(("pools", name, "importId"), pool.import_id) for name, pool in settings.pools.items()]
    yield from _repeated("id", pools)
    yield from _repeated("disk", ((("volumes", name, "disk"), each.disk) for name, each in settings.volumes.items()))
    region = region_of(settings.zone)
    for path, import_id in [
        (("cluster", "importId"), settings.cluster.import_id),
        (("cluster", "network", "importId"), settings.cluster.network.import_id),
        (("registry", "importId"), settings.registry.import_id),
        *pools,
    ]:
        if import_id and not import_id.startswith(f"{region}/"):
            yield Mistake(path, f"{import_id} is outside the stack's region, {region}. Correct the id or the zone.")


def _pool_versions(settings: Settings) -> Iterator[Mistake]:
    cluster = settings.cluster.version
    for name, pool in settings.pools.items():
        if pool.version and int(pool.version.split(".")[1]) > int(cluster.split(".")[1]):
            problem = f"Nodes cannot be newer than the cluster, which is at {cluster}. Raise cluster.version first."
            yield Mistake(("pools", name, "version"), problem)


def _runners(settings: Settings) -> Iterator[Mistake]:
    runners = {name: runner for name, runner in settings.runners.items() if runner.enabled}
    yield from _repeated("secret", ((("runners", name), runner_token(name)) for name in runners))
    for name, runner in runners.items():
        if runner.values is not None:
            continue
        at = ("runners", name, "volumes")
        mounts = runner.volumes.items()
        yield from _repeated("path", (((*at, claim, "path"), mount.path.rstrip("/")) for claim, mount in mounts))
        for claim in runner.volumes:
            if "." in claim or len(claim) > 63 or claim in _RUNNERS_OWN_VOLUMES:
                yield Mistake(
                    (*at, claim),
                    "The runner names a job's volume after its claim, so every job would be refused. The name needs "
                    f"at most 63 characters and no dot, and cannot be one of {', '.join(_RUNNERS_OWN_VOLUMES)}.",
                )


def _architectures(settings: Settings) -> Iterator[Mistake]:
    workflows = settings.workflows
    if not workflows.clones:
        return

    def arch(pool: str) -> str:
        return settings.node_type(settings.pools[pool].node_type).arch

    builds = workflows.build.pool
    templates = (workflows.ensure_binary, workflows.nsys_test, workflows.train_multi_seed)
    if runs := next((each.pool for each in templates if each.enabled and arch(each.pool) != arch(builds)), None):
        yield Mistake(
            ("workflows", "build", "pool"),
            f"The pool {builds} is {arch(builds)}, so what it compiles cannot run on {runs}, which is {arch(runs)}.",
        )


def _minio(settings: Settings) -> Iterator[Mistake]:
    minio = settings.minio
    if settings.volumes[minio.volume].disposable:
        problem = "This volume holds MinIO's objects, and a disposable one may be deleted and recreated empty."
        yield Mistake(("volumes", minio.volume, "disposable"), problem)
    if minio.adopted and minio.backup:
        yield Mistake(
            ("minio", "backup"), "An adopted MinIO gets no backup Job. `foxctl doctor` says how to move it first."
        )
    if minio.adopted or minio.workflows_use_root_key:
        return
    for bucket, (needed, purpose) in _bucket_uses(settings).items():
        if (given := minio.buckets[bucket].workflows) not in (needed, "write"):
            problem = f"Workflows need {needed!r} on this bucket for {purpose}, and {given!r} would deny them."
            yield Mistake(("minio", "buckets", bucket, "workflows"), problem)


def _bucket_uses(settings: Settings) -> dict[str, tuple[str, str]]:
    """The access that the workflows' key needs to each bucket, and what for. Writes come last, and so win."""
    workflows, benchmarks, buckets = settings.workflows, settings.benchmarks, settings.workflows.buckets
    profiles, trains = workflows.nsys_test.enabled, workflows.train_multi_seed.enabled
    stages_data = (profiles or trains) and workflows.data.source == "bucket"
    uses = [
        (stages_data or workflows.load_data.enabled, buckets.data, "read", "workflows.buckets.data"),
        (workflows.clones, buckets.binaries, "write", "workflows.buckets.binaries"),
        (profiles or trains, buckets.results, "write", "workflows.buckets.results"),
        (trains, buckets.models, "write", "workflows.buckets.models"),
        (trains, buckets.profiles, "write", "workflows.buckets.profiles"),
        (benchmarks.nccl.enabled, benchmarks.nccl.bucket, "write", "benchmarks.nccl.bucket"),
        (benchmarks.gds.enabled, benchmarks.gds.bucket, "write", "benchmarks.gds.bucket"),
    ]
    needs = {bucket: (access, purpose) for used, bucket, access, purpose in uses if used and workflows.enabled}
    if settings.argo.enabled and settings.argo.values is None:
        needs[LOG_BUCKET] = ("write", "their logs")
    return needs
