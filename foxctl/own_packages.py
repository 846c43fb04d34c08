"""Recognises a project's own copy of foxhunt's packages by its files, since an import would settle which one runs."""

from pathlib import Path


def stray_components(root: Path) -> str | None:
    """Says so if the project has a `components` that is not foxhunt's."""
    if (root / "components/program.py").is_file() and (root / "components/platform.py").is_file():
        return None
    for stranger in (root / "components", root / "components.py"):
        if stranger.exists():
            return (
                f"{stranger} is not foxhunt's `components` package, and Python could load it in place of that one. "
                "Give it another name, such as `extras`."
            )
    return None
