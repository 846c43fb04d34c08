"""The objects that refusals.yaml describes."""

import json
from functools import reduce
from operator import getitem
from pathlib import Path

import yaml


def _changed(group, change):
    body = json.loads(json.dumps({"metadata": {"name": "it"}, **group["base"]}))
    reduce(getitem, group.get("at", ()), body).update(change)
    return body


_GROUPS = yaml.load(Path(__file__).with_suffix(".yaml").read_text(), yaml.CSafeLoader)
ACCEPTED = [_changed(group, {}) for group in _GROUPS]
REFUSED = [(word, _changed(group, change)) for group in _GROUPS for word, change in group["rows"]]
