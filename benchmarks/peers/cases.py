"""The cases of tests/cases that every tool can read, by the stage at which their fault would show."""

import json
from dataclasses import dataclass
from pathlib import Path

import yaml

from benchmarks.measure import ROOT
from foxcore.objects.manifest import Json
from foxcore.objects.schemas import schemas_for

FOLDER = ROOT / "tests/cases"
ARGO_GROUP = "argoproj.io"
_KINDS = {
    "Invalid": "apiversion claim-invalid duplicates false-kind-identity invalid-cron invalid-label invalid-name "
    "job-restartpolicy memory-unit removed-api-version secret-data selector-mismatch unknown-field volume-source "
    "wrong-type argo-required-parameter argo-unresolved",
    "Not admitted": "limitrange namespace-missing podsecurity priorityclass-missing resourcequota runtimeclass-missing",
    "Not scheduled": "anti-affinity bin-packing capacity-uncounted claim-unbindable class-in-beta-annotation "
    "empty-storage-class false-no-pods false-static-volume gpu-resource-as-label hostport pod-affinity rwo-replicas "
    "rwx-on-default-class spread-above-nodes",
}
STAGES = (*_KINDS, "Fails later")


@dataclass(frozen=True)
class Case:
    file: Path
    is_faulty: bool
    stage: str


def objects_in(text: str) -> list[Json]:
    return [each for each in yaml.load_all(text, yaml.CSafeLoader) if each]


def read_cases() -> tuple[list[Case], list[str]]:
    """And the kinds of those left out: stack files, profiles, and objects of an operator other than Argo."""
    cases, left_out = [], []
    for entry in json.loads((FOLDER / "cases.json").read_text()):
        if "file" in entry and "stack" not in entry and _has_schemas(FOLDER / entry["file"]):
            stage = next((name for name, kinds in _KINDS.items() if entry["kind"] in kinds.split()), STAGES[-1])
            cases.append(Case(FOLDER / entry["file"], entry["expect"] != "pass", stage))
        else:
            left_out.append(entry["kind"])
    return cases, left_out


def _has_schemas(file: Path) -> bool:
    groups = {each["apiVersion"].rpartition("/")[0] for each in objects_in(file.read_text())}
    return groups <= {*schemas_for().groups, ARGO_GROUP}
