"""`train-multi-seed` in the stack file."""

from typing import Literal

from components.workflows.shared.settings import Command, GpuRunSettings
from foxcore.settings.base import Positive, VolumeRef


class TrainSettings(GpuRunSettings):
    cache_claim: VolumeRef = "cargo-target-cuda"
    """The volume that keeps cargo's downloads and compiled dependencies between builds."""
    command: Command = ["{binary}", "--seed={seed}", "--fold={fold}", "--data-dir={data}", "--output-dir={models}"]
    """One run, where `{binary}`, `{seed}`, `{fold}`, `{data}`, `{models}` and `{results}` are filled in."""
    capture_range: Literal["cudaProfilerApi", "none"] = "cudaProfilerApi"
    """Whether a profile covers what the binary marks with cudaProfilerStart and cudaProfilerStop, or the whole run."""
    timeout_minutes: Positive = 720
    """How long one run may take before it is stopped."""
    deadline_hours: Positive = 168
    """How long the whole workflow may take, waiting for locks and nodes included."""
