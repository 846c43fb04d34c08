"""`load-data` in the stack file."""

from typing import Annotated

from pydantic import Field

from foxcore.settings.base import Positive, Switchable, VolumeRef


class LoadDataSettings(Switchable):
    claims: Annotated[list[VolumeRef], Field(min_length=1)] = ["training-data-pvc"]
    """The volumes that may be filled; the first is the default."""
    timeout_minutes: Positive = 360
    """How long the copy may take."""
    deadline_hours: Positive = 24
    """How long the whole workflow may take, waiting for the claim included."""
