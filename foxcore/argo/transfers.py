"""The buckets that Argo's executor reads and writes for a pod, and the addresses that its template names."""

from collections.abc import Iterator
from dataclasses import replace

from foxcore.argo.artifacts import archives_logs
from foxcore.argo.library import calls_in
from foxcore.argo.scope import Scope
from foxcore.objects.field import Field
from foxcore.pods.contacts import PLACE_VARIABLE, BucketUse, Contacts, Mention, mentions_in

_DECIDING = (
    *("endpoint", "bucket", "insecure", "accessKeySecret", "secretKeySecret"),
    *("useSDKCreds", "roleARN", "createBucketIfNotPresent"),
)
"""An object's key is left out: it often holds a loop's item, and reading that would unroll the loop."""
_OTHER_STORES = ("gcs", "azure", "oss", "artifactory", "hdfs", "plugin", "git", "http", "raw")


def contacts_of(template: Field, spec: Field, workflow: Field, repository: Field, scope: Scope) -> Contacts:
    """Only a variable that is named for a place has its parameters read. Other text takes those read so far."""
    so_far = Scope(scope.read.get, {})
    written = [*mentions_in(spec), *([Mention(template["http"]["url"], "URL")] if template["http"] else [])]
    mentions = [
        each._replace(text=(scope if PLACE_VARIABLE.search(each.variable) else so_far).fill(each.text))
        for each in written
    ]
    uses = () if template["http"] or template["plugin"] else _uses(template, workflow, repository)
    return Contacts(
        tuple(mentions),
        tuple(
            replace(
                use,
                location=scope.fill(use.location.only(*_DECIDING)),
                ignored_bucket=scope.fill(use.ignored_bucket) if use.ignored_bucket else None,
            )
            for use in uses
        ),
    )


def passed_artifacts(workflow: Field) -> Iterator[BucketUse]:
    """Those that the workflow or a step gives a location as an argument. Some pod downloads each."""
    for holder in (workflow, *calls_in(workflow)):
        for artifact in holder["arguments"]["artifacts"]:
            if _is_whole(artifact["s3"]):
                yield BucketUse(f"the artifact {artifact['name'].text}", artifact["s3"], writes=False)


def _uses(template: Field, workflow: Field, repository: Field) -> Iterator[BucketUse]:
    own = template["archiveLocation"]
    default = own["s3"] if _is_whole(own["s3"]) or own.only(*_OTHER_STORES) else repository["s3"]
    if default and archives_logs(template, workflow, repository):
        yield BucketUse("its log", default, writes=True)
    inputs = [*template["inputs"]["artifacts"], *filter(None, [template["data"]["source"]["artifactPaths"]])]
    for artifacts, writes in ((inputs, False), (list(template["outputs"]["artifacts"]), True)):
        for artifact in artifacts:
            purpose, location = f"the artifact {artifact['name'].text}", artifact["s3"]
            if _is_whole(location):
                yield BucketUse(purpose, location, writes)
            elif default and not artifact.only(*_OTHER_STORES):
                yield BucketUse(purpose, default, writes, ignored_bucket=location["bucket"] or None)


def _is_whole(location: Field) -> bool:
    """Of any other location, Argo keeps the key alone."""
    return all(location[key] for key in ("endpoint", "bucket", "key"))
