from foxcore.errors import InputError


class SandboxError(InputError):
    """The sandbox cannot be installed, started or reached. The message says why."""
