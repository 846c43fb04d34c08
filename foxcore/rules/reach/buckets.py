"""The buckets that pods use, and what is wrong with them whichever store holds them."""

from collections.abc import Iterator

from foxcore.argo.library import ARGO_KINDS, workflow_spec
from foxcore.argo.transfers import passed_artifacts
from foxcore.pods.contacts import BucketUse
from foxcore.pods.workload import kind_of
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.survey import Survey

IGNORED_BUCKET = Rule(
    "ignored-bucket",
    "warning",
    finds="An artifact names a bucket, and lacks `endpoint` or `key`. Argo uses its repository's bucket in silence.",
    remedy="Write the whole location, with its Secrets, or only `key`.",
)


def bucket_uses(survey: Survey) -> Iterator[tuple[str, BucketUse]]:
    """Each with the namespace of its pod."""
    for workload in survey.workloads:
        yield from ((pod.namespace, use) for pod in workload.pods for use in pod.contacts.buckets)
        if kind_of(workload.at) in ARGO_KINDS:
            yield from ((workload.namespace, use) for use in passed_artifacts(workflow_spec(workload.at)))


def locations_take_effect(survey: Survey) -> Iterator[Finding]:
    for _, use in bucket_uses(survey):
        endpoint, used = use.location["endpoint"], use.location["bucket"].text
        if use.ignored_bucket and use.ignored_bucket.text != used:
            yield IGNORED_BUCKET.at(
                use.ignored_bucket,
                use.ignored_bucket.text,
                f"Argo takes a bucket only together with `endpoint` and `key`, so it keeps {use.purpose} in {used}, "
                f"and not in {use.ignored_bucket.text}.",
                f"Write the whole location: `endpoint: {endpoint.text}`, `key`, `insecure` and the key's Secret.",
            )
        if "://" in endpoint.text:
            message = f"The S3 client refuses an endpoint with a scheme, so {use.purpose} cannot be transferred."
            fix = "Write only the host and the port. `insecure: true` chooses plain HTTP."
            yield INVALID_FIELD.at(endpoint.cause, "endpoint", message, fix)
