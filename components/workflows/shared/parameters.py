"""Workflow parameters. They reach scripts through the environment only, so that their values stay text."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from foxcore.objects.manifest import Json, without_empty

BOOLEAN = ("false", "true")


@dataclass(frozen=True)
class Parameter:
    name: str
    default: str
    description: str
    """Says what a valid value is: it is shown when one is refused."""
    pattern: str | None = None
    """What the whole value must match, in the syntax that `grep -E` and Python share."""
    choices: Sequence[str] = ()
    is_env_file: bool = False

    @property
    def ref(self) -> str:
        return f"{{{{workflow.parameters.{self.name}}}}}"

    @property
    def variable(self) -> str:
        return variable_name(self.name)

    @property
    def argument(self) -> Json:
        fields = {"name": self.name, "value": self.default, "description": self.description}
        return without_empty({**fields, "enum": list(self.choices)})


def variable_name(name: str) -> str:
    return name.upper().replace("-", "_")


def input_ref(name: str) -> str:
    return f"{{{{inputs.parameters.{name}}}}}"


def parameter_env(*parameters: Parameter) -> dict[str, str]:
    """`commit-ref` becomes `$COMMIT_REF`."""
    return {parameter.variable: parameter.ref for parameter in parameters}


def input_env(*names: str) -> dict[str, str]:
    return {variable_name(name): input_ref(name) for name in names}


def checked_env(*parameters: Parameter) -> dict[str, str]:
    """The parameters, and the patterns that scripts/parameters.sh enforces. Argo checks not even an enum."""
    rules = [
        f"{parameter.variable}\t{parameter.name}\t{pattern}\t{parameter.description}"
        for parameter in parameters
        if (pattern := parameter.pattern or "|".join(choice.replace(".", r"\.") for choice in parameter.choices))
    ]
    return {**parameter_env(*parameters), "PARAMETER_RULES": "\n".join(rules)}


def literal(text: str) -> str:
    """`text` as the value of a variable, safe from Kubernetes' expansion of `$(NAME)` and `$$`."""
    return re.sub(r"\$(?=[$(])|(?<=\$)\$", "$$", text)


def lines(words: Iterable[str]) -> str:
    """A list as one variable, for `mapfile` or `read`: a word may hold spaces and is never globbed."""
    return literal("\n".join(words))
