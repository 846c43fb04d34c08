"""The rules that only MinIO knows."""

import re
from collections.abc import Iterator

from components.minio.settings import DEFAULT_IMAGE
from components.site import ObjectStore
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

WITHDRAWN_IMAGE = Rule(
    "withdrawn-image",
    "error",
    finds="`minio/minio` and `minio/mc` have left Docker Hub and Quay. No tag or digest of them can be pulled.",
    remedy="Use the stack's MinIO image, which has `mc` too, or a mirror of your own.",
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
