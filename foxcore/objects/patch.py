"""Kubernetes' strategic merge patch, for the fields that the rules read."""

from collections.abc import Mapping

from foxcore.objects.field import Field

POD_LISTS = {
    **dict.fromkeys(["containers", "initContainers", "volumes", "imagePullSecrets", "env"], "name"),
    "volumeMounts": "mountPath",
}
"""The lists of a pod that merge, each with the key that identifies an item. Any other list is replaced."""


def merge(base: Field, patch: Field, merging_lists: Mapping[str, str] = POD_LISTS) -> Field:
    """A null in `patch` removes the key, and `$patch` may say `replace` or `delete`."""
    if not isinstance(patch.value, dict):
        return patch if patch.is_set else base
    directive = patch["$patch"].text
    if directive == "delete":
        return patch.holding({})
    merged = {} if directive == "replace" else base.entries()
    for key, change in patch.entries().items():
        if key.startswith("$"):
            continue
        if not change.is_set:
            merged.pop(key, None)
        elif key in merging_lists and isinstance(change.value, list):
            merged[key] = _merge_items(merged.get(key, change.holding([])), change, merging_lists[key], merging_lists)
        else:
            merged[key] = merge(merged[key], change, merging_lists) if key in merged else change
    return (base if base else patch).holding(merged)


def with_defaults(own: Field, defaults: Field, merging_lists: Mapping[str, str] = POD_LISTS) -> Field:
    """The result is still where `own` was written."""
    return own.holding(merge(defaults, own, merging_lists).value)


def _merge_items(base: Field, patch: Field, identity: str, merging_lists: Mapping[str, str]) -> Field:
    changes = [item for item in patch if item["$patch"].text != "replace" or identity in item]
    items = list(base) if len(changes) == len(patch.value) else []
    positions = {item[identity].text: position for position, item in enumerate(items)}
    for change in changes:
        if (position := positions.get(change[identity].text)) is not None:
            items[position] = merge(items[position], change, merging_lists)
        elif change["$patch"].text != "delete":
            items.append(change)
    return patch.holding([item for item in items if item])
