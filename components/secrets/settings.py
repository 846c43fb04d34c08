"""One of the team's own Secrets in the stack file."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from foxcore.settings.base import Model, Name, matching
from foxcore.settings.resource import SecretKey

DataKey = Annotated[str, matching(r"(?!\.\.?$)[-._a-zA-Z0-9]{1,253}", "a key of letters, digits, '-', '_' and '.'")]


class RegistryLogin(Model):
    server: Annotated[str, matching(r"[\w.-]+(:\d+)?", "a registry's host, such as registry.example.org")]
    """The registry's host."""
    username: Annotated[str, matching(r"[^:\s]+", "a user name with no colon or space")]
    """Who logs in."""
    password: SecretKey
    """The secret of the stack that holds the password or token."""


class SecretSettings(Model):
    keys: dict[DataKey, SecretKey] = Field(default_factory=dict)
    """Each key of the Secret, with the secret of the stack that holds its value."""
    registry: RegistryLogin | None = None
    """In place of `keys`: makes it a pull secret."""
    type: str | None = None
    """The Secret's type, if not Opaque."""
    namespace: Name | None = None
    """Where it goes, if not in the stack's namespace."""

    @model_validator(mode="after")
    def _holds_something(self) -> Self:
        if bool(self.keys) == bool(self.registry) or (self.registry and self.type):
            raise ValueError("Give either `keys`, with any `type`, or a `registry`.")
        return self

    @property
    def secret_keys(self) -> list[str]:
        return [self.registry.password] if self.registry else list(self.keys.values())
