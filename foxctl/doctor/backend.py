"""Mistakes in how the state backend is set up."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from foxctl.doctor.finding import Finding
from foxctl.shell import command

_BUCKET_ADDRESS = re.compile(r"https?://(?:([\w.-]+)\.)?s3\.([a-z]+-[a-z]+)\.scw\.cloud/?([^?]*)")
_CHECKSUMS = ("AWS_REQUEST_CHECKSUM_CALCULATION", "AWS_RESPONSE_CHECKSUM_VALIDATION")


def backend_mistakes(url: str, environment: Mapping[str, str]) -> Iterator[Finding]:
    """After an error the state cannot be read."""
    if address := _BUCKET_ADDRESS.match(url):
        bucket, region, path = address.groups()
        location = "/".join(filter(None, [bucket, path.strip("/")])) or "BUCKET"
        url = f"s3://{location}?endpoint=s3.{region}.scw.cloud&region={region}&s3ForcePathStyle=true"
        from_variable = "PULUMI_BACKEND_URL" in environment
        yield Finding(
            "backend-url",
            "error",
            "backend",
            "The backend is the bucket's https:// address, which Pulumi takes for a Pulumi Cloud server. "
            "Use the s3:// form, in Pulumi.yaml too if the address is there.",
            [f"export PULUMI_BACKEND_URL={command(url)}" if from_variable else command("pulumi", "login", url)],
        )
    if not url.startswith("s3://"):
        return
    options = parse_qs(urlsplit(url).query)
    endpoint = options.get("endpoint", [""])[0]
    if not ("profile" in options or _has_aws_keys(environment)):
        from_variables = "SCW_ACCESS_KEY" in environment
        access, secret = (
            f"${variable}" if from_variables else f"$(scw config get {field})"
            for variable, field in [("SCW_ACCESS_KEY", "access-key"), ("SCW_SECRET_KEY", "secret-key")]
        )
        yield Finding(
            "backend-keys",
            "error",
            "backend",
            "Pulumi's S3 backend reads AWS_ keys, never SCW_ ones, and there are none. Give it the same pair.",
            [f'export AWS_ACCESS_KEY_ID="{access}" AWS_SECRET_ACCESS_KEY="{secret}"'],
        )
    if endpoint.endswith(".scw.cloud") and any(environment.get(name) != "when_required" for name in _CHECKSUMS):
        yield Finding(
            "backend-checksums",
            "warning",
            "backend",
            "With AWS's default checksums a preview works, and `up` can fail to save the state with InvalidDigest.",
            [f"export {' '.join(f'{name}=when_required' for name in _CHECKSUMS)}"],
        )


def _has_aws_keys(environment: Mapping[str, str]) -> bool:
    file = Path(environment.get("AWS_SHARED_CREDENTIALS_FILE") or Path.home() / ".aws" / "credentials")
    has_pair = environment.get("AWS_ACCESS_KEY_ID") and environment.get("AWS_SECRET_ACCESS_KEY")
    return bool(has_pair or environment.get("AWS_PROFILE") or file.is_file())
