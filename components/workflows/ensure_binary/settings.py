"""`ensure-binary` in the stack file."""

from foxcore.settings.base import PoolRef, Positive, Switchable, VolumeRef


class EnsureBinarySettings(Switchable):
    pool: PoolRef = "ci-training-l40s"
    """The GPU pool that the binary is built for, unless a run names another."""
    cache_claim: VolumeRef = "cargo-target-cuda"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    deadline_hours: Positive = 6
    """How long the whole workflow may take, waiting for locks and nodes included."""
