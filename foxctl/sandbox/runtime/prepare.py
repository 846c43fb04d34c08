"""What a stack's storage pods need before `pulumi up` creates them: the right to run, programs, and outside buckets."""

from collections.abc import Callable, Iterator

from components.backup.settings import ACCESS_KEY, SECRET_KEY
from components.platform import Platform
from foxctl.sandbox.runtime.object_storage import OutsideBucket, outside_buckets
from foxctl.sandbox.runtime.programs import provide_programs
from foxctl.sandbox.runtime.vouched import Vouched
from foxctl.sandbox.state import SandboxState
from foxctl.sandbox.toolchain.tools import BACKUP_PROGRAMS, MINIO_PROGRAMS

STAND_IN = "stand-in"
"""Every value of a Secret or a ConfigMap under `external`."""


def prepare_storage(state: SandboxState, platform: Platform, secret: Callable[[str], str]) -> None:
    """`secret` gives the sandbox's value for one of the stack's secrets."""
    provide_programs(state, [*MINIO_PROGRAMS, *(BACKUP_PROGRAMS if platform.backup else ())])
    Vouched(state.folder).add_stack(platform)
    with outside_buckets(state.folder).edit() as outside:
        outside.buckets = list(_expected_buckets(platform, secret))


def _expected_buckets(platform: Platform, secret: Callable[[str], str]) -> Iterator[OutsideBucket]:
    if mirror := platform.settings.minio.backup:
        yield OutsideBucket(name=mirror.bucket, access_key=STAND_IN, secret_key=STAND_IN)
    if (backup := platform.settings.backup).enabled and backup.endpoint:
        yield OutsideBucket(name=backup.bucket, access_key=secret(ACCESS_KEY), secret_key=secret(SECRET_KEY))
