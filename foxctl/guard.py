"""Imported first by a project's __main__.py, so that plain `pulumi` names a stray components/ or foxcore/ too."""

import sys
from pathlib import Path

import pulumi

from foxctl.own_packages import stray_components

if problem := stray_components(Path(sys.path[0]).resolve()):
    raise pulumi.RunError(problem)
