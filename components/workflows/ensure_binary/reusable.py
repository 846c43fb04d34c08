"""`build` and `upload`, the steps that the team's own workflows call by `templateRef`."""

from collections.abc import Iterator
from pathlib import Path

from components.workflows.shared.build import RESOLVED, Build, resolved
from components.workflows.shared.parameters import input_ref
from components.workflows.shared.steps import OUT, Container, call, in_order, output_ref, pod_step
from components.workflows.shared.store import download, upload
from foxcore.objects.manifest import Json

SCRIPTS = Path(__file__).with_name("scripts")


def reusable_steps(build: Build) -> Iterator[Json]:
    yield from _build(build)
    if not any(build.site.store.denials("workflows", {build.settings.buckets.results: ("write", "upload")})):
        yield _upload(build)


def _build(build: Build) -> list[Json]:
    """No step has the binary as its output when it was kept already, so `keep` passes on an input of its own."""
    place = download(build.site.store, "binary", "", build.settings.buckets.binaries, input_ref("bundle-key"))["s3"]
    keep = in_order(
        "keep",
        *build.compile_unless_kept(lambda *names: {name: input_ref(name) for name in names}),
        inputs=RESOLVED,
        outputs={"artifacts": [{"name": "binary", "from": "{{inputs.artifacts.binary}}"}]},
    )
    keep["inputs"]["artifacts"] = [{"name": "binary", "s3": place}]
    outputs = {
        "parameters": [
            {"name": name, "valueFrom": {"parameter": output_ref("resolve", name)}}
            for name in ("commit", "short-commit")
        ],
        "artifacts": [{"name": "binary", "from": "{{steps.keep.outputs.artifacts.binary}}"}],
    }
    return [in_order("build", call("resolve"), call("keep", resolved(*RESOLVED)), outputs=outputs), keep]


def _upload(build: Build) -> Json:
    settings, site, path = build.settings, build.site, f"{OUT.path}/results"
    bucket, key = settings.buckets.results, f"runs/{input_ref('commit')}/{{{{workflow.name}}}}/{input_ref('as')}"
    step = pod_step(
        "upload",
        site.pools[settings.utility_pool].placement,
        Container(site.store.image, SCRIPTS / "upload.sh", {"RESULTS": path, "ADDRESS": f"s3://{bucket}/{key}"}, [OUT]),
        minutes=60,
        inputs=["commit"],
        downloads=[{"name": "results", "path": path}],
        uploads=[upload(site.store, "results", path, bucket, key)],
    )
    step["inputs"]["parameters"].append({"name": "as", "default": "results"})
    return step
