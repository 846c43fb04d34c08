"""The private registry in the stack file."""

from foxcore.settings.base import Name, Switchable
from foxcore.settings.resource import Protected, RegionalId


class RegistrySettings(Switchable, Protected):
    enabled: bool = False
    """Whether the stack creates a private Scaleway registry and a pull secret for it."""
    name: Name = "foxhunt"
    """The registry's namespace, which must be unique in the region."""
    pull_secret: Name = "foxhunt-registry"
    """The Secret that holds its read-only key. It is added to pullSecrets."""
    import_id: RegionalId | None = None
    """REGION/UUID of an existing registry namespace to adopt."""
