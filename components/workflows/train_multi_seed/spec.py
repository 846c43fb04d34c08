"""`train-multi-seed`: one run for each seed and fold, as many at once as the data and the pool allow."""

from dataclasses import dataclass
from pathlib import Path

from components.site import Site, scraped_at
from components.workflows.settings import WorkflowSettings
from components.workflows.shared.build import COMMIT_REF, FEATURES, RESOLVED, Build, resolved
from components.workflows.shared.gpu_pools import GpuPools, pods_per_node
from components.workflows.shared.gpu_run import GpuRun
from components.workflows.shared.locks import claim_locks, mounted_claims
from components.workflows.shared.parameters import BOOLEAN, Parameter, input_env, input_ref, lines, parameter_env
from components.workflows.shared.steps import OUT, call, in_order, pod_step
from components.workflows.shared.stopping import storing_when_stopped
from components.workflows.shared.store import upload
from components.workflows.shared.template import workflow_template
from foxcore.objects.manifest import Json, Manifest

SCRIPTS = Path(__file__).with_name("scripts")

SEEDS = Parameter("seeds", "3", "How many seeds, from 1 to 99.", pattern="[1-9][0-9]?")
FIRST_SEED = Parameter("first-seed", "0", "The first seed; the others count up from it.", pattern="0|[1-9][0-9]{0,8}")
FOLDS = Parameter("folds", "1", "How many folds, from 1 to 99. They count up from 0.", pattern="[1-9][0-9]?")
PROFILE = Parameter("profile", "false", "Whether to profile each run with nsys: true or false.", choices=BOOLEAN)
EXTRA_ARGS = Parameter(
    "extra-args",
    "",
    "More arguments for the training binary, separated by spaces, without quotes.",
    pattern="[A-Za-z0-9_ ,:./=+@-]*",
)

_RUN_LABELS = {"foxhunt.io/training": "{{workflow.name}}"}
_ON_ONE_NODE = {
    "podAffinity": {
        "requiredDuringSchedulingIgnoredDuringExecution": [
            {"labelSelector": {"matchLabels": _RUN_LABELS}, "topologyKey": "kubernetes.io/hostname"}
        ]
    }
}


@dataclass(frozen=True)
class FanOut:
    at_once: int
    reason: str


def fan_out(settings: WorkflowSettings, site: Site) -> FanOut:
    run = GpuRun(settings, settings.train_multi_seed, site)
    pool = site.pools[settings.train_multi_seed.pool]
    # A run that fits no node is for the rules to report. Argo would read a parallelism of 0 as no limit.
    per_node = max(1, pods_per_node(pool, run.requests))
    if not run.data.staged:
        return FanOut(
            per_node,
            f"{settings.data.claim} is a block volume, which one {pool.name} node has at a time. "
            "To use the whole pool, set workflows.data.source to bucket",
        )
    nodes = site.usable_nodes(pool)
    limit = "its maximum" if nodes == pool.max_nodes else "the GPU quota"
    return FanOut(
        max(1, nodes * per_node),
        f"data is staged from {settings.buckets.data}, so runs spread over {nodes} of {pool.name}'s nodes ({limit})",
    )


def train_multi_seed(settings: WorkflowSettings, site: Site) -> Manifest:
    own, origin = settings.train_multi_seed, site.stack_file.of("workflows", "trainMultiSeed")
    run = GpuRun(settings, own, site)
    pools = GpuPools.like(own.pool, site, origin, run.requests)
    parameters = [COMMIT_REF, pools.parameter, SEEDS, FIRST_SEED, FOLDS, PROFILE, FEATURES, EXTRA_ARGS]
    build = Build(settings, site, pools, own.cache_claim, parameters)
    at_once = fan_out(settings, site).at_once
    train = _train(run, pools, share_a_node=at_once > 1 and not run.data.staged)

    passed_on = {name: input_ref(name) for name in RESOLVED}
    each_seed = in_order(
        "all-seeds",
        call("seed", {**passed_on, "seed": "{{item}}"}, withSequence={"start": FIRST_SEED.ref, "count": SEEDS.ref}),
        inputs=RESOLVED,
        # Held for all the runs together: they share the claim with each other, and with nobody else.
        synchronization=claim_locks(mounted_claims(train)),
    )
    fold_arguments = {**passed_on, "seed": input_ref("seed"), "fold": "{{item}}"}
    each_fold = in_order(
        "seed", call("train", fold_arguments, withSequence={"count": FOLDS.ref}), inputs=[*RESOLVED, "seed"]
    )
    steps = in_order("train-multi-seed", *build.calls(call("check-data")), call("all-seeds", resolved(*RESOLVED)))
    return workflow_template(
        "train-multi-seed",
        "Trains a commit once for each seed and fold.",
        site,
        origin,
        parameters,
        [steps, *build.templates, run.data.check, each_seed, each_fold, train],
        deadline_hours=own.deadline_hours,
        parallelism=at_once,
    )


def _train(run: GpuRun, pools: GpuPools, *, share_a_node: bool) -> Json:
    own, buckets, store = run.settings.train_multi_seed, run.settings.buckets, run.site.store
    port = run.site.monitoring and run.site.monitoring.training_port
    env = {
        **parameter_env(pools.parameter, PROFILE, EXTRA_ARGS),
        **input_env("seed", "fold"),
        "TRAIN_COMMAND": lines(own.command),
        "CAPTURE_RANGE": own.capture_range,
        **({"METRICS_PORT": str(port)} if port else {}),
    }
    commit, name = input_ref("short-commit"), f"seed{input_ref('seed')}-fold{input_ref('fold')}"
    folder = f"runs/{commit}/{{{{workflow.name}}}}/{name}"
    step = pod_step(
        "train",
        {**pools.placement, "affinity": _ON_ONE_NODE if share_a_node else None},
        run.container(SCRIPTS / "train.sh", env),
        minutes=run.minutes,
        inputs=[*RESOLVED, "seed", "fold"],
        downloads=run.downloads,
        uploads=[
            upload(store, "models", f"{OUT.path}/models", buckets.models, folder),
            upload(store, "results", f"{OUT.path}/results", buckets.results, folder),
            *run.profile_uploads(buckets.profiles, f"profiles/{commit}/profile-{name}-{{{{workflow.name}}}}"),
        ],
        labels=_RUN_LABELS if share_a_node else None,
        annotations=scraped_at(port) if port else None,
        locked_by_caller=True,
    )
    return storing_when_stopped(step)
