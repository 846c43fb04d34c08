"""From a bag of strings to Settings and secrets, or to one error that lists every mistake.

Each secret is a top-level key of its own: a nested one would make its whole map secret.
"""

import shlex
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pydantic import ValidationError

from components.cluster.settings import NamespaceSettings
from components.cluster.spec import no_always_on_pool
from components.minio.settings import STANDARD_BUCKETS
from components.stack import CONCEPTS, Settings
from components.watching import shut_out_prometheus
from components.wiring import concepts_of, own_concept, require_wired, site_of
from foxcore.documents.origin import Origin
from foxcore.errors import InputError, nearest
from foxcore.objects.manifest import Json, map_at
from foxcore.project import NAMESPACE, PROJECT, Project
from foxcore.settings.bag import ConfigBag, decoded
from foxcore.settings.base import Declared
from foxcore.settings.mistakes import Mistake, SettingsError, explain
from foxcore.settings.zones import declared_zones


@dataclass(frozen=True)
class StackConfig:
    settings: Settings
    origin: Origin
    secrets: dict[str, str] = field(repr=False)
    project: Project | None = None


def parse(bag: ConfigBag, stack: str) -> StackConfig:
    require_wired()
    prefix = f"{PROJECT}:"
    own = {key.removeprefix(prefix): text for key, text in bag.values.items() if key.startswith(prefix) and text}
    encrypted = {key for key in own if prefix + key in bag.secret_keys}
    raw = {key: decoded(text) for key, text in own.items()}
    allowed_secrets = _secret_keys(raw)
    known = {field.alias for field in Settings.model_fields.values()}
    secrets = {key: own[key] for key in (allowed_secrets - known) & own.keys()}

    mistakes = [*_misspelt_prefixes(bag), *no_always_on_pool(raw)]
    mistakes += [
        Mistake((key,), f"This secret is in clear. Replace it: {set_secret_command(stack, key)}")
        for key in secrets.keys() - encrypted
    ]
    mistakes += [
        Mistake((key,), "A secret is named after this setting. Give the secret another key.")
        for key in allowed_secrets
        if key in known
    ]
    if hidden := encrypted & known:
        # Stop here: other messages quote values, and these were decrypted.
        problem = "A `secure:` value here makes the whole setting secret. Secrets are top-level keys of their own."
        raise SettingsError([*mistakes, *(Mistake((key,), problem) for key in hidden)], bag.origin)

    plain = {key: value for key, value in raw.items() if key not in secrets}
    declared = _declared(raw)
    mistakes += _in_own_concepts(raw, declared)
    try:
        settings = Settings.model_validate(plain, context=declared, by_name=False)
    except ValidationError as error:
        raise SettingsError([*mistakes, *explain(error, Settings, allowed_secrets)], bag.origin) from None
    if mistakes := mistakes or list(conflicts(settings, bag.origin)):
        raise SettingsError(mistakes, bag.origin)
    return StackConfig(settings, bag.origin, secrets)


def conflicts(settings: Settings, stack_file: Origin | None = None) -> Iterator[Mistake]:
    site = site_of(settings, stack_file or Origin(""))
    yield from shut_out_prometheus(settings)
    yield from (mistake for concept in concepts_of(settings) for mistake in concept.conflicts(site))


def secret_keys(runners: Iterable[str]) -> set[str]:
    """Every secret that a stack with these runners may hold."""
    return _secret_keys({"runners": dict.fromkeys(runners)})


def required_secrets(settings: Settings) -> dict[str, str]:
    """The secrets that the stack cannot be deployed without, each with where to get it."""
    return _lacking(settings, {})


def check_secrets(settings: Settings, secrets: Mapping[str, str], stack: str) -> None:
    """Raises one error for all the secrets that are missing or cannot work."""
    if lacking := _lacking(settings, secrets):
        commands = [f"  {set_secret_command(stack, key)}  # {hint}" for key, hint in lacking.items()]
        raise InputError("\n".join(["The stack needs these secrets. Each command asks for the value:", *commands]))


def set_secret_command(stack: str, key: str) -> str:
    return f"pulumi config set --secret --stack {shlex.quote(stack)} {key}"


def _lacking(settings: Settings, secrets: Mapping[str, str]) -> dict[str, str]:
    return {key: hint for concept in concepts_of(settings) for key, hint in concept.lacking_secrets(secrets).items()}


def _secret_keys(raw: Json) -> set[str]:
    concepts = list(CONCEPTS)
    for path in map_at(raw, "components"):
        with suppress(ValueError):  # Reported with the other mistakes.
            concepts.append(own_concept(path))
    return {key for concept in concepts for key in concept.secret_keys(raw)}


def _in_own_concepts(raw: Json, declared: Declared) -> Iterator[Mistake]:
    for path, written in map_at(raw, "components").items():
        try:
            own_concept(path).validated(written, declared, Origin(""))
        except SettingsError as error:
            yield from (Mistake(("components", path, *each.path), each.problem) for each in error.mistakes)
        except ValueError as error:
            yield Mistake(("components", path), str(error))


def _declared(raw: Json) -> Declared:
    pools, buckets = map_at(raw, "pools"), {*STANDARD_BUCKETS, *map_at(raw, "minio", "buckets")}
    names: dict[str, Collection[str]] = {"pool": pools, "volume": map_at(raw, "volumes"), "bucket": buckets}
    # A missing or misspelt `pools` is one mistake, not one for each reference to a pool.
    return replace(declared_zones(raw), names=names, switched_off=not pools, namespace=_namespace(raw))


def _namespace(raw: Json) -> str:
    with suppress(ValidationError):  # Reported once, with the other mistakes.
        return NamespaceSettings.model_validate(raw.get("namespace")).name
    return NAMESPACE


def _misspelt_prefixes(bag: ConfigBag) -> Iterator[Mistake]:
    for key in bag.values:
        prefix, _, name = key.partition(":")
        if prefix != PROJECT and nearest(prefix, [PROJECT]):
            yield Mistake((key,), f"Nothing reads this key. Did you mean '{PROJECT}:{name}'?")
