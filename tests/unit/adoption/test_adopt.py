"""What `foxctl adopt` writes for a stand-in cluster, and what it refuses to."""

import json
from contextlib import nullcontext
from dataclasses import replace

import pytest

from components.loader import load_platform
from foxcore.placement.pool import GPU, Taint
from foxcore.project import Project
from foxcore.rules.check import check
from foxctl.live import inventory
from foxctl.target import RealTarget
from tests.support.cli import foxctl
from tests.support.clinic import account_of, disk, in_order, kapsule_pool, snapshot
from tests.support.live import (
    RIGHT,
    WRONG,
    bound_claim,
    cluster_of,
    minio_objects,
    node,
    pod_spec,
    release,
    secret,
    thing,
    uuid,
    workload,
)
from tests.support.stacks import find, write_project

TOKEN = "glrt-a-live-runner-token"
RUNNER = {"gitlabUrl": "http://gitlab.example", "concurrent": 7}
POOLS = [kapsule_pool("platform"), kapsule_pool("by-hand", WRONG, size=0, min_size=0, max_size=3, autoscaling=True)]


def template(name, pool="platform", claims=(), **container):
    pod = pod_spec(pool, claims)
    mounts = [{"name": claim, "mountPath": f"/{claim}"} for claim in claims]
    step = {"name": "main", "container": pod.pop("containers")[0] | {"volumeMounts": mounts} | container}
    return thing(
        "argoproj.io/v1alpha1", "WorkflowTemplate", name, spec={"entrypoint": "main", "templates": [step], **pod}
    )


def runner(values=None, **fields):
    token = secret("gitlab-runner", {"runner-token": TOKEN})
    given = RUNNER | {"runnerToken": TOKEN} | (values or {})
    return [release("gitlab-runner", "gitlab-runner", given, **{"objects": [token]} | fields), token]


@pytest.fixture
def out(tmp_path):
    return tmp_path / "adopted"


@pytest.fixture
def adopt(tmp_path, out, monkeypatch):
    def run(*objects, pools=POOLS, flags=(), keys=True):
        cluster = cluster_of(thing("v1", "Namespace", "foxhunt", None), node("platform"), *objects)
        monkeypatch.setattr(RealTarget, "connect", lambda _: nullcontext())
        monkeypatch.setattr(inventory, "Inventory", lambda _: cluster)
        monkeypatch.setattr(RealTarget, "account", lambda *_: account_of(*pools) if keys else None)
        return foxctl("adopt", "--out", out, *flags, cwd=tmp_path)

    monkeypatch.setenv("PULUMI_BACKEND_URL", f"file://{tmp_path}")
    return run


@pytest.fixture
def adopted(adopt, out):
    """What was printed, and the platform that the written files describe."""

    def run(*objects, **options):
        result = adopt(*objects, **options)
        assert result.status == 0, result.stderr
        platform = load_platform(Project(out, "prod", out / "Pulumi.prod.yaml"))
        assert [str(each) for each in check(platform) if each.is_error] == []
        return result.stdout, platform

    return run


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def test_every_pool_is_imported_as_it_is_at_its_version(adopted):
    taints = (Taint("a.io/b", "1.30", "NoExecute"), Taint(GPU, "true"))
    odd = kapsule_pool("odd", taints=taints, version="1.34.2", root_volume_type="b_ssd", public_ip=False, tags=("on",))
    _, platform = adopted(bound_claim("data"), pools=[*POOLS, odd])
    for live in [*POOLS, odd]:
        settings = platform.settings.pools[live.name]
        assert (settings.import_id, settings.version, settings.protect) == (live.id, live.version, True)
        assert (settings.root_volume_type, settings.public_ip) == (live.root_volume_type, live.public_ip)
        # An always-on pool keeps the CSI label by `ignoreChanges`.
        assert platform.pools[live.name] == replace(live.as_pool(), labels={} if live.min_size else live.labels)
    assert platform.settings.pools["odd"].tags == ["on"]
    assert platform.settings.cluster.import_id and platform.settings.cluster.network.import_id


def test_a_claim_keeps_its_class_and_real_zone_and_the_stack_goes_where_the_data_is(adopted):
    pools = [*POOLS, kapsule_pool("other", WRONG)]
    _, platform = adopted(bound_claim("big", size="1Ti"), bound_claim("small", WRONG), pools=pools)
    small = platform.settings.volumes["small"]
    assert (platform.settings.zone, small.zone, small.protected, small.import_id) == (
        RIGHT,
        WRONG,
        True,
        "foxhunt/small",
    )
    assert find(platform, "PersistentVolumeClaim", "small")["spec"]["storageClassName"] == "scw-bssd"


def test_what_the_cluster_gets_wrong_is_waived_one_by_one(adopted):
    _, platform = adopted(bound_claim("data"), template("build", "by-hand", ["data"]))
    [waiver] = [each for each in platform.settings.waivers if each.rule == "volume-zone"]
    assert waiver.object == "WorkflowTemplate/build"


def test_nothing_that_exists_is_declared_without_an_import(adopted, tmp_path):
    write_project(tmp_path)
    names = ("ci-compile", "ci-compile-hm", "ci-training-l40s")
    gpu = kapsule_pool("ci-training-l40s").node_type
    pools = [POOLS[0], *(kapsule_pool(name, node_type=replace(gpu, name="L40S-1-48G", gpus=1)) for name in names)]
    objects = [
        template("ensure-binary"),
        thing("rbac.authorization.k8s.io/v1", "Role", "foxctl-user"),
        *minio_objects(),
    ]
    objects += bound_claim("minio-data-new")
    _, platform = adopted(*objects, pools=pools)
    live = {(each["kind"], each["metadata"]["name"]) for each in objects}
    existing = [each for each in platform.manifests if (each.kind, each.name) in live]
    assert len(existing) == 5 and all(each.lifecycle.import_id for each in existing)
    assert platform.settings.workflows.ensure_binary.enabled
    assert find(platform, "WorkflowTemplate", "ensure-binary")["spec"]["templates"] == objects[0]["spec"]["templates"]


def test_minio_is_declared_exactly_as_it_runs_and_no_bucket_gets_an_expiry(adopted, tmp_path):
    write_project(tmp_path)
    objects = minio_objects()
    printed, platform = adopted(*objects, bound_claim("minio-data-new"))
    assert [each.body["spec"] for each in platform.minio.manifests] == [objects[1]["spec"], objects[0]["spec"]]
    assert not any(each.expire_after_days or each.quota for each in platform.settings.minio.buckets.values())
    assert "pulumi config set --secret --stack prod minioRootPassword" in printed


def test_check_neither_suggests_nor_makes_an_edit_that_would_restart_minio(adopted, out):
    adopted(minio_objects(), bound_claim("minio-data-new"), template("build"))
    before = contents(out)
    assert "Deployment/minio selects a pool" not in foxctl("check", "--fix", cwd=out).stdout
    assert [file.name for file in before if file.read_bytes() != before[file]] == ["workflowtemplate-build.yaml"]


def test_a_release_is_held_at_its_version_and_values(adopted):
    _, platform = adopted(runner({"list": [], "text": "on"}))
    [held] = platform.releases
    assert (held.chart.version, held.lifecycle.import_id) == ("0.70.1", "foxhunt/gitlab-runner")
    assert held.values | {"runnerToken": None} == RUNNER | {"list": [], "text": "on", "runnerToken": None}


SCALED = workload("Deployment", "gitlab-runner", spec={"replicas": 3})


@pytest.mark.parametrize(
    ("objects", "words"),
    [
        ([workload("Deployment", "argo", image="quay.io/argoproj/workflow-controller:v3")], "installed without Helm"),
        ([release("gitlab", "gitlab")], "pass --chart foxhunt/gitlab=SOURCE"),
        (runner(status="failed"), "it is failed"),
        (runner({"affinity": None}), "it has a null value"),
        (
            [
                SCALED,
                runner(
                    {"runnerToken": "", "runners": {"secret": "s"}}, objects=[workload("Deployment", "gitlab-runner")]
                ),
            ],
            "changed outside Helm",
        ),
        (
            bound_claim("pg", metadata={"annotations": {"meta.helm.sh/release-name": "gitlab"}}),
            "the Helm release gitlab",
        ),
        (bound_claim("raw", volumeMode="Block"), "no setting for a raw block device"),
    ],
)
def test_what_an_import_could_change_is_left_unmanaged_and_listed(adopted, objects, words):
    printed, platform = adopted(*objects)
    assert words in printed.partition("Left unmanaged:")[2]
    assert not platform.releases and not platform.settings.volumes


@pytest.mark.parametrize(
    "leak",
    [
        template("t", args=["login the-live-password"]),
        template("t", env=[{"name": "API_TOKEN", "value": "hunter2-hunter2"}]),
        template("t", args=["git clone https://ci:hunter2-hunter2@git.example/a"]),
        template("t", args=["export AWS_SECRET_ACCESS_KEY=hunter2-hunter2"]),
        release("gitlab-runner-rl", "gitlab-runner", {"runners": {"config": 'SecretKey = "hunter2-hunter2"'}}),
    ],
)
def test_no_secret_is_printed_or_written(adopted, out, leak):
    printed, _ = adopted(leak, runner(), minio_objects(), bound_claim("minio-data-new"))
    assert "looks like a secret" in printed
    everything = printed + str(contents(out))
    assert not [each for each in ("the-live-password", "hunter2", TOKEN) if each in everything]


def test_it_overwrites_only_when_asked_and_even_then_keeps_the_secrets(adopt, out):
    adopt(runner())
    stack_file = out / "Pulumi.prod.yaml"
    stack_file.write_text(
        f"encryptionsalt: pepper\n{stack_file.read_text()}  foxhunt:mainRunnerToken: {{secure: abc}}\n"
    )
    before = contents(out)
    refused = adopt(runner(), template("new"))
    assert refused.status == 2 and "--force" in refused.stderr
    losing = adopt(flags=["--force"])
    assert losing.status == 2 and "foxhunt:mainRunnerToken" in losing.stderr
    assert contents(out) == before
    assert adopt(runner(), template("new"), flags=["--force"]).status == 0
    assert all(each in stack_file.read_text() for each in ("pepper", "abc", "WorkflowTemplate/new"))


def test_it_refuses_a_folder_whose_manifests_the_first_up_would_deploy(adopt, out):
    write_project(out, manifests={"web.yaml": json.dumps(workload("Deployment", "web"))})
    before, result = contents(out), adopt(flags=["--force"])
    assert result.status == 2 and "would also deploy" in result.stderr and contents(out) == before


def test_it_never_leads_into_a_stack_that_holds_resources(adopt, out, tmp_path, monkeypatch):
    state = tmp_path / ".pulumi/stacks/foxhunt/prod.json"
    state.parent.mkdir(parents=True)
    state.write_text(json.dumps({"checkpoint": {"latest": {"resources": [{"urn": "u", "type": "t", "custom": True}]}}}))
    result = adopt()
    assert result.status == 2 and "already manages" in result.stderr and not out.exists()
    assert "pulumi stack select --create other &&" in adopt(flags=["--stack=other"]).stdout
    monkeypatch.setenv("PULUMI_BACKEND_URL", "https://api.pulumi.com")
    assert "pulumi stack init prod &&" in adopt().stdout


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"keys": False}, "no Scaleway keys"),
        ({"flags": ["--zone=nl-ams-1"]}, "The cluster is in fr-par"),
        ({"flags": ["--config=missing.yaml"]}, "missing.yaml"),
        ({"pools": []}, "has no pool"),
        ({"pools": [kapsule_pool(uuid("x").upper())]}, "cannot be described"),
    ],
)
def test_what_cannot_be_adopted_is_a_clear_error_and_writes_nothing(adopt, out, options, words):
    result = adopt(**options)
    assert result.status == 2 and words in result.stderr and not out.exists()


def test_data_is_retained_and_snapshotted_before_the_first_up(adopted):
    cache = bound_claim("cache", policy="Delete", metadata={"labels": {"foxhunt.io/content": "cache"}})
    charts = bound_claim("gitaly", policy="Delete", metadata={"annotations": {"meta.helm.sh/release-name": "gitlab"}})
    claims = [cache, charts, *map(bound_claim, ("data", "saved", "elsewhere"))]
    printed, _ = adopted(*claims, pools=[*POOLS, *map(disk, ("cache", "gitaly", "data", "saved")), snapshot("saved")])
    steps = ["patch pv pv-gitaly", f"create {uuid('gitaly')}", f"create {uuid('data')}", "pulumi up"]
    assert in_order(printed.splitlines(), *steps) and "elsewhere is on no Block Storage volume" in printed
    assert (printed.count("patch pv"), printed.count("snapshot create")) == (1, 2)


def test_the_classes_that_an_exported_template_names_are_external(adopted):
    nightly = template("nightly")
    nightly["spec"] |= {"podPriorityClassName": "batch", "podSpecPatch": '{"runtimeClassName": "boxed"}'}
    classes = [thing("scheduling.k8s.io/v1", "PriorityClass", name, None) for name in ("batch", "unused")]
    _, platform = adopted(nightly, classes, thing("node.k8s.io/v1", "RuntimeClass", "boxed", None))
    assert (platform.external.priority_classes, platform.external.runtime_classes) == (["batch"], ["boxed"])
    assert not [each for each in platform.waivers if "Class/" in each.object]


def test_it_names_an_unhealthy_pool_and_each_network_policy_and_builds_the_venv_before_pulumi_runs(adopted):
    ill = kapsule_pool("ill", status="warning", error_message="Out of stock")
    policies = [
        thing("networking.k8s.io/v1", "NetworkPolicy", "deny-all"),
        thing("networking.k8s.io/v1", "NetworkPolicy", "only-runners", "gitlab"),
    ]
    printed, _ = adopted(*policies, pools=[*POOLS, ill])
    assert "Scaleway reports pool ill as warning: Out of stock." in printed
    for name in ("deny-all", "only-runners"):
        assert f"{name}: no rule has read it" in printed
    assert in_order(printed.splitlines(), "cd ", "-m venv .venv", ".venv/bin/pip install", "pulumi stack")


def test_a_label_that_scaleway_made_of_a_tag_is_kept(adopted):
    labels = {"k8s.scaleway.com/a": "b"}
    _, platform = adopted(pools=[kapsule_pool("platform", tags=("a=b",), labels=labels)])
    assert platform.settings.pools["platform"].labels == labels
