"""Alerts in the stack file."""

from typing import Annotated

from pydantic import Field

from foxcore.settings.base import Model, Positive
from foxcore.settings.resource import Url


class MonitoringSettings(Model):
    enabled: bool | None = None
    """Whether the stack has alerts, and Argo and the training pods are scraped. The `prometheus` recipe turns it on."""
    troubleshooting_url: Url | None = None
    """Where the team reads docs/operate/troubleshooting.md. Without it, an alert's link is that path."""
    training_port: Annotated[int, Field(ge=1, le=65535)] | None = 9094
    """Where a training run serves /metrics. It gets this as METRICS_PORT. With null it is not scraped."""
    pending_minutes: Positive = 20
    """How long a pod may be Pending. Leave time for a GPU node to start."""
    idle_minutes: Positive = 45
    """How long a pod may hold a node's GPUs and use none."""
    full_percent: Annotated[int, Field(ge=1, le=99)] = 90
    """How full a volume or MinIO may be."""
