"""Loads the profiles that a user names: files, or what a run or a commit left in MinIO."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from foxcore.errors import InputError
from foxcore.project import Project
from foxctl.console import progress
from foxctl.profiles.profile import Profile
from foxctl.profiles.reading import read_profile
from foxctl.profiles.sqlite_export import find_nsys
from foxctl.target import Target, also_takes_sandbox

if TYPE_CHECKING:
    from foxctl.results.store import Stored

_REPORT, _EXPORT, _SUMMARY = ".nsys-rep", ".sqlite", "_cuda_gpu_kern_sum.csv"


@also_takes_sandbox
def load_profiles(names: Sequence[str], project: Callable[[], Project], target: Target) -> list[Profile]:
    """Two files need no project and no cluster."""
    on_disk = {name: read_profile(Path(name), name) for name in dict.fromkeys(names) if os.path.lexists(name)}
    elsewhere = [name for name in dict.fromkeys(names) if name not in on_disk]
    profiles = on_disk | (_from_store(elsewhere, project, target) if elsewhere else {})
    return [profiles[name] for name in names]


def choose_profile(wanted: str, files: "Sequence[Stored]") -> "Stored":
    """Of the files of the one profile, the one that says most and can be read here."""
    if [str(file) for file in files] == [wanted]:
        return files[0]
    suffixes = (_EXPORT, _REPORT, _SUMMARY) if find_nsys() else (_EXPORT, _SUMMARY, _REPORT)
    best: dict[str, Stored] = {}
    for suffix in suffixes:
        for file in files:
            if file.key.endswith(suffix):
                best.setdefault(str(file).removesuffix(suffix), file)
    if not best:
        raise InputError(f"MinIO holds results for {wanted}, but no profile. Was it run with --profile?")
    if len(best) > 1:
        addresses = sorted(map(str, best.values()))
        raise InputError("\n  ".join([f"{wanted} is ambiguous: it has {len(best)} profiles. Name one:", *addresses]))
    return next(iter(best.values()))


def _from_store(names: Sequence[str], project: Callable[[], Project], target: Target) -> dict[str, Profile]:
    from tempfile import TemporaryDirectory

    from components.loader import load_platform
    from foxctl.results.search import find_results, names_stored_results
    from foxctl.results.store import open_store

    for name in names:
        if not names_stored_results(name):
            raise InputError(f"{name} is no file, and does not look like a commit's id, a run or s3://bucket/key.")
    platform = load_platform(project())
    profiles = {}
    with (
        target.connect() as cluster,
        open_store(cluster, platform.site) as store,
        TemporaryDirectory() as folder,
    ):
        for name in names:
            stored = choose_profile(name, find_results(name, platform, store))
            progress(f"Downloading {stored}")
            path = Path(folder, "profile").with_suffix(Path(stored.key).suffix)
            store.download(stored, path)
            profiles[name] = read_profile(path, str(stored))
    return profiles
