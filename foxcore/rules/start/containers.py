"""A container's image and quantities."""

from collections.abc import Iterator

from foxcore.objects.field import Field
from foxcore.objects.quantity import parse_quantity
from foxcore.pods.requests import quantity
from foxcore.rules.finding import INVALID_FIELD, Finding, Rule
from foxcore.rules.survey import Survey

UNPINNED_IMAGE = Rule(
    "unpinned-image",
    "warning",
    finds="An image has no tag, or `latest`, so two runs may get different code.",
    remedy="Give a version tag or a digest.",
    is_advice=True,
)


def images_are_pinned(survey: Survey) -> Iterator[Finding]:
    for image in survey.images:
        if image.text.rpartition("/")[2].partition(":")[2] in ("", "latest") and not image.is_open:
            message = f"The image {image.text} has no fixed tag, so two runs may get different code."
            yield UNPINNED_IMAGE.at(image.cause, image.text, message, "Give a version tag or a digest.")


def resources_are_valid(survey: Survey) -> Iterator[Finding]:
    """Of each pod as it was written. What a LimitRange's defaults break is that rule's to report."""
    for pod in (survey.policies.written.get(pod, pod) for pod in survey.placed):
        for holder in (pod.spec, *pod.containers):
            requests, limits = holder["resources"]["requests"].entries(), holder["resources"]["limits"].entries()
            for name, field in (*requests.items(), *limits.items()):
                if problem := _invalid_quantity(name, field):
                    yield INVALID_FIELD.at(field.cause, name, f"{problem[0]} The pod would be refused.", problem[1])
            for name, request in requests.items():
                if problem := _beyond_limit(name, request, limits.get(name)):
                    message = f"{pod.name} requests {request.text} of {name}, {problem[0]}. The pod would be refused."
                    yield INVALID_FIELD.at(request.cause, name, message, problem[1])


def _invalid_quantity(name: str, field: Field) -> tuple[str, str] | None:
    if field.is_open or not field.is_set:
        return None
    try:
        amount = parse_quantity(field.text)
    except ValueError as error:
        suggestion = str(error).partition("quantity. ")[2]
        return f"{field.text or field.plain()!r} is not a quantity.", suggestion or "Write one such as 500m or 2Gi."
    if amount < 0 or ("/" in name and amount.denominator != 1):
        return f"{name} cannot be {field.text}.", "Write a whole number." if amount > 0 else "Write zero or more."
    return None


def _beyond_limit(name: str, request: Field, limit: Field | None) -> tuple[str, str] | None:
    asked, allowed = quantity(request), None if limit is None else quantity(limit)
    if asked is None or (limit is not None and allowed is None):
        return None
    if "/" in name and asked != allowed:
        return "which needs an equal limit", f"Set the same {name} under `limits`."
    if limit is not None and allowed is not None and asked > allowed:
        return f"above its limit of {limit.text}", "Raise the limit, or lower the request."
    return None
