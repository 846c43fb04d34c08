"""Argo Workflows in the stack file."""

from foxcore.settings.base import PoolRef, Positive
from foxcore.settings.resource import ReleaseSettings


class ArgoSettings(ReleaseSettings):
    pool: PoolRef = "platform"
    """Where Argo's controller and server run."""
    keep_workflows_days: Positive = 7
    """When a finished Workflow is deleted, unless it says otherwise. A shared control plane holds only 55 MB."""
