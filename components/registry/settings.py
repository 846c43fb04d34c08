"""The private registry in the stack file."""

from foxcore.settings.base import Name, Switchable
from foxcore.settings.resource import Day, Protected, RegionalId


class RegistrySettings(Switchable, Protected):
    enabled: bool = False
    """Whether the stack creates a private Scaleway registry and a pull secret for it."""
    name: Name = "foxhunt"
    """The registry's namespace, which must be unique in the region."""
    pull_secret: Name = "foxhunt-registry"
    """The Secret that holds its read-only key. It is added to pullSecrets."""
    key_expires: Day | None = None
    """When that key expires, if the organization caps the life of keys. Another day makes another key."""
    import_id: RegionalId | None = None
    """REGION/UUID of an existing registry namespace to adopt."""
