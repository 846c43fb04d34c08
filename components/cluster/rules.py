"""The rule that only the cluster knows."""

from collections.abc import Iterator

from components.cluster.settings import OLDEST_SUPPORTED_MINOR, is_supported
from foxcore.rules.finding import Finding, Rule
from foxcore.rules.survey import Survey

UNSUPPORTED_VERSION = Rule(
    "unsupported-version",
    "warning",
    finds="An adopted cluster runs a version whose support has ended.",
    remedy="Raise `cluster.version`.",
    is_advice=True,
)


def version_is_supported(version: str, survey: Survey) -> Iterator[Finding]:
    if not is_supported(version):
        message = f"Scaleway no longer supports {version}, and will upgrade the cluster at a time that it chooses."
        fix = f'Once the cluster is adopted, raise cluster.version to "1.{OLDEST_SUPPORTED_MINOR}".'
        place = survey.platform.stack_file.at("cluster", "version")
        yield UNSUPPORTED_VERSION.about("Cluster", place, version, message, fix)
