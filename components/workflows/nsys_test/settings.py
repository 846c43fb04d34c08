"""`nsys-test` in the stack file."""

from typing import Annotated

from components.workflows.shared.settings import GpuRunSettings
from foxcore.settings.base import Positive, VolumeRef, matching


class NsysTestSettings(GpuRunSettings):
    cache_claim: VolumeRef = "cargo-target-cuda-test"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    test: Annotated[str, matching(r"\w+(::\w+)*", "the name of a Rust test")] = (
        "performance::test_real_data_single_epoch"
    )
    """The test to profile, unless a run names another."""
    timeout_minutes: Positive = 60
    """How long the test may run before it is stopped and its profile stored."""
    deadline_hours: Positive = 24
    """How long the whole workflow may take, waiting for locks and nodes included."""
