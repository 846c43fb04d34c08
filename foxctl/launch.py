"""Starts foxctl with the right `components` and `foxcore`: the project's own if it has them, else the installed ones.

Nothing here may import either, since that would settle the choice.
"""

import atexit
import gc
import io
import os
import sys
from itertools import pairwise
from pathlib import Path

from foxctl.console import EXIT_BAD_INPUT
from foxctl.own_packages import own_packages, stray_components


def main() -> None:
    root = _project_root(sys.argv[1:])
    if root and (problem := stray_components(root)):
        print(f"error: {problem}", file=sys.stderr)
        sys.exit(EXIT_BAD_INPUT)
    if root and own_packages(root) and root != Path(__file__).resolve().parents[1]:
        sys.path.insert(0, str(root))
        for module in ("foxctl", "foxctl.console", "foxctl.own_packages"):
            del sys.modules[module]  # A checkout's foxctl goes with its components.

    # Nearly all that a command allocates is modules and manifests that live until it ends. Scanning them for garbage,
    # again and again and once more on exit, takes a quarter of a preview.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # YAML, JSON and Markdown are UTF-8 in any locale.
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")

    from foxctl.cli import main as run

    run()


def _project_root(arguments: list[str]) -> Path | None:
    words = [word for argument in arguments for word in argument.split("=", 1)]
    configs = [Path(value).resolve().parent for flag, value in pairwise(words) if flag == "--config"]
    folders = [*configs, Path.cwd(), *Path.cwd().parents]
    return next((folder for folder in folders if (folder / "Pulumi.yaml").is_file()), None)
