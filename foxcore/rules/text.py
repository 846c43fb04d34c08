"""What is written in a manifest and should not be: parameters in shell scripts, and passwords."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from foxcore.argo.library import ARGO_KINDS, templates_in, workflow_spec
from foxcore.objects.field import TAG, Field
from foxcore.objects.secret_words import holds_a_secret, names_a_secret, secrets_in
from foxcore.parts.chart_pods import values_of
from foxcore.pods.workload import kind_of
from foxcore.rules.finding import Finding, Rule, listing
from foxcore.rules.survey import Survey

PASTED_PARAMETER = Rule(
    "pasted-parameter",
    "warning",
    finds="Argo pastes a parameter into a shell script with no escaping, so its value can run as code.",
    remedy='Pass it through `env`, and write `"$NAME"` in the script.',
    is_advice=True,
)
PLAINTEXT_SECRET = Rule(
    "plaintext-secret",
    "warning",
    finds="A password, token or key is written in a manifest, and so is in the repository's history.",
    remedy="Create the Secret elsewhere, list it under `external`, and refer to it.",
    is_advice=True,
)

_SHELLS = ("sh", "bash", "dash", "ash", "zsh", "ksh")
_PARAMETER = re.compile(r"""\b(?:workflow|inputs)\.parameters(?:\.([\w-]+)|\[\\?['"]([\w-]+))""")
_NOT_A_SECRET = re.compile(
    r"(true|false|yes|no|none|/.*|<.*>|[0-9]{1,3})?|.*(\{\{|\$[({]).*", re.IGNORECASE | re.DOTALL
)
KEEP_IT_OUT = (
    "Replace the value, then keep it in a Secret that is created elsewhere and listed under `external.secrets`."
)


def parameters_stay_text(survey: Survey) -> Iterator[Finding]:
    for body in (body for body in survey.objects if kind_of(body) in ARGO_KINDS):
        for template in templates_in(workflow_spec(body)):
            pasted: set[str] = set()
            for script in _shell_scripts(template):
                for tag in TAG.finditer(script.text):
                    for parameter in _PARAMETER.finditer(tag[1]):
                        if (name := parameter[1] or parameter[2]) not in pasted:
                            pasted.add(name)
                            yield _pasted(script, tag, name)


def _pasted(script: Field, tag: re.Match[str], name: str) -> Finding:
    variable = name.upper().replace("-", "_")
    return PASTED_PARAMETER.about(
        script.source.object,
        script.location_inside(tag.start()),
        name,
        f"The parameter {name} is pasted into a shell script with no escaping, so its value can run as code.",
        f'Pass it under `env` as {variable}, and write "${variable}" in the script.',
    )


def _shell_scripts(template: Field) -> Iterator[Field]:
    others = (*template["containerSet"]["containers"], *template["initContainers"], *template["sidecars"])
    for container in (template["container"], template["script"], *others):
        words = [*container["command"], *container["args"]]
        shell = next((n for n, word in enumerate(words) if PurePosixPath(word.text[:200]).name in _SHELLS), None)
        if shell is None:
            continue
        if container["source"]:
            yield container["source"]
        # Only the first operand after -c is code. Any that follow are $0, $1 and so on.
        flag = next((n for n in range(shell, len(words)) if re.fullmatch(r"-[a-z]*c[a-z]*", words[n].text)), len(words))
        yield from [word for word in words[flag + 1 :] if not re.fullmatch(r"[-+][-a-z]*|pipefail", word.text)][:1]


def passwords_stay_out(survey: Survey) -> Iterator[Finding]:
    for body in survey.objects:
        if kind_of(body) in ("Secret", "ConfigMap"):
            yield from _in_data(body)
        else:
            yield from _in_variables(body)
            yield from _by_shape(body)
    for release in survey.releases:
        yield from _by_shape(values_of(release))


def written_out(value: Field, subject: str, message: str, *others: Field) -> Finding:
    secrets = tuple(each for field in (value, *others) for each in secrets_in(field.text) or [field.text])
    return replace(PLAINTEXT_SECRET.at(value, subject, message, KEEP_IT_OUT), secrets=secrets)


def _by_shape(whole: Field) -> Iterator[Finding]:
    """Wherever it is. A variable's `value` has been judged with its name."""
    for field in whole.find(text=holds_a_secret):
        if field.key != "value":
            key = next(part for part in reversed(field.path) if isinstance(part, str))
            message = f"`{key}` holds a token, a key or a password, so anyone who can read the repository has it."
            yield written_out(field, key, message)


def _in_data(body: Field) -> Iterator[Finding]:
    entries = [*body["stringData"].entries().values(), *body["data"].entries().values()]
    if found := [field for field in entries if _is_password(field.key, field)]:
        message = (
            f"{body.source.object} has {listing(field.key for field in found)} written out. Anyone who can read the "
            "repository has the value, and each deploy resets the live one to it."
        )
        yield written_out(found[0], "", message, *found[1:])


def _in_variables(body: Field) -> Iterator[Finding]:
    for variables in body.find("env", "parameters"):
        for variable in variables.having("value"):
            name = variable["name"].text
            # A parameter that is called a secret usually holds a Secret's name.
            names_one = variables.key == "parameters" and name.lower().endswith("secret")
            if _is_password("" if names_one else name, variable["value"]):
                message = f"{name} has a password written out, so anyone who can read the repository has it."
                yield written_out(variable["value"], name, message)


def _is_password(name: str, value: Field) -> bool:
    """A name alone counts only with a value that is plainly written out, since a warning must be worth reading."""
    return holds_a_secret(value.text) or (names_a_secret(name) and is_written_out(value))


def is_written_out(value: Field) -> bool:
    return isinstance(value.value, str | int) and not _NOT_A_SECRET.fullmatch(value.text)
