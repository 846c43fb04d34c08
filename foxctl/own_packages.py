"""Recognises a project's own copy of foxhunt's packages by its files, since an import would settle which one runs."""

from pathlib import Path

_TELLTALE_FILES = {"components": ("program.py", "platform.py"), "foxcore": ("design.py",)}


def own_packages(root: Path) -> list[str]:
    """Those of foxhunt's packages that the project has its own copy of."""
    return [name for name, files in _TELLTALE_FILES.items() if all((root / name / file).is_file() for file in files)]


def stray_components(root: Path) -> str | None:
    """Says so if the project has a `components` or a `foxcore` that is not foxhunt's."""
    for name in sorted(_TELLTALE_FILES.keys() - own_packages(root)):
        for stranger in (root / name, root / f"{name}.py"):
            if stranger.exists():
                return (
                    f"{stranger} is not foxhunt's `{name}` package, and Python could load it in place of that one. "
                    "Give it another name, such as `extras`."
                )
    return None
