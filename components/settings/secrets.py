"""The secrets of a stack. Each is a top-level key of its own: a nested one would make its whole map secret."""

import shlex
from collections.abc import Iterable, Mapping

from components.errors import InputError
from components.settings.stack import Settings

MINIO_PASSWORD = "minioRootPassword"
GIT_KEY = "gitSshKey"
SHORTEST_MINIO_PASSWORD = 8


def runner_token(runner: str) -> str:
    first, *rest = runner.split("-")
    return f"{first}{''.join(map(str.capitalize, rest))}RunnerToken"


def secret_keys(runners: Iterable[str]) -> set[str]:
    """Every secret that a stack with these runners may hold."""
    return {MINIO_PASSWORD, GIT_KEY, *map(runner_token, runners)}


def required_secrets(settings: Settings) -> dict[str, str]:
    """The secrets that the stack cannot be deployed without, each with where to get it."""
    required = {MINIO_PASSWORD: "a long random password: openssl rand -hex 24"} if settings.minio.enabled else {}
    for name, runner in settings.runners.items():
        if runner.enabled:
            required[runner_token(name)] = f"its glrt- token from GitLab, or set runners.{name}.enabled to false"
    return required


def set_secret_command(stack: str, key: str) -> str:
    return f"pulumi config set --secret --stack {shlex.quote(stack)} {key}"


def check_secrets(settings: Settings, secrets: Mapping[str, str], stack: str) -> None:
    """Raises one error for all the secrets that are missing or cannot work."""
    wanted = {key: hint for key, hint in required_secrets(settings).items() if not secrets.get(key)}
    password = secrets.get(MINIO_PASSWORD)
    if password and (len(password) < SHORTEST_MINIO_PASSWORD or password != password.strip() or "\n" in password):
        wanted[MINIO_PASSWORD] = (
            f"MinIO needs one line of {SHORTEST_MINIO_PASSWORD} characters or more, with no padding"
        )
    if wanted:
        commands = [f"  {set_secret_command(stack, key)}  # {hint}" for key, hint in wanted.items()]
        raise InputError("\n".join(["The stack needs these secrets. Each command asks for the value:", *commands]))
