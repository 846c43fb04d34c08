"""Planted faults by the rule that must catch them, each a single edit of clean.yaml."""

from pathlib import Path

CLEAN = Path(__file__).with_name("clean.yaml").read_text()
EDITS = {
    "no-matching-pool": ("pool-name: gitlab", "pool-name: git"),
    "untolerated-taint": ("{key: gitlab,", "{key: gpu,"),
    "does-not-fit": ('cpu: "4"', 'cpu: "8"'),
    "too-many-pods": ("replicas: 1", "replicas: 3"),
    "volume-zone": ("values: [fr-par-2]", "values: [fr-par-1]"),
    "claim-conflict": ("emptyDir: {}", "persistentVolumeClaim: {claimName: minio-data-new}"),
    "undeclared-reference": ("claimName: reports", "claimName: report"),
    "missing-key": ("key: access-key", "key: accesskey"),
    "withdrawn-image": ("registry.example.org/dashboard:1.4", "minio/mc:RELEASE.2025-08-13T08-35-41Z"),
    "removed-field": ("{mutexes: [{name: reports}]}", "{mutex: {name: reports}}"),
    "invalid-field": ('cpu: "4", memory: 16Gi', 'cpu: "4", memory: 16GB'),
}


def faulty_files() -> dict[str, str]:
    return {rule: CLEAN.replace(*edit, 1) for rule, edit in EDITS.items()}
