"""The rules that only MinIO knows."""

import re
from collections.abc import Iterator

from components.minio.settings import DEFAULT_IMAGE, MinioSettings
from components.site import ObjectStore
from foxcore.argo.library import CONTROLLER
from foxcore.parts.chart_pods import values_of
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

WITHDRAWN_IMAGE = Rule(
    "withdrawn-image",
    "error",
    finds="`minio/minio` and `minio/mc` have left Docker Hub and Quay. No tag or digest of them can be pulled.",
    remedy="Use the stack's MinIO image, which has `mc` too, or a mirror of your own.",
)
LOG_QUOTA = Rule(
    "log-quota",
    "warning",
    finds="The bucket of Argo's logs has a quota. Once it is reached, every step of every workflow ends in an error.",
    remedy="Remove the quota. Limit the logs with `expireAfterDays`.",
    is_advice=True,
)

_WITHDRAWN = re.compile(r"((index\.|registry-1\.)?docker\.io/|quay\.io/)?minio/(minio|mc)([:@].*)?")


def is_withdrawn(image: str) -> bool:
    return bool(_WITHDRAWN.fullmatch(image))


def images_still_exist(store: ObjectStore, survey: Survey) -> Iterator[Finding]:
    usable = DEFAULT_IMAGE if is_withdrawn(store.image) else store.image
    for image in (image for image in survey.images if is_withdrawn(image.text)):
        message = (
            f"The image {image.text} has been withdrawn. The pod would fail with ImagePullBackOff at its next start."
        )
        fix = f"Use {usable}, which has mc too. Start its server by `args` alone."
        yield WITHDRAWN_IMAGE.at(image.cause, image.text, message, fix)


def logs_have_no_quota(settings: MinioSettings, survey: Survey) -> Iterator[Finding]:
    for argo in (release for release in survey.releases if release.product == CONTROLLER and settings.enabled):
        name = values_of(argo)["artifactRepository"]["s3"]["bucket"].text
        if (bucket := settings.buckets.get(name)) and bucket.quota:
            message = (
                f"Argo stores each step's log in {name}. Once that holds {bucket.quota}, the upload is refused, and "
                "every step of every workflow ends in an error, though its work is done."
            )
            at = survey.platform.stack_file.at("minio", "buckets", name, "quota")
            yield LOG_QUOTA.about("minio", at, name, message, LOG_QUOTA.remedy)
