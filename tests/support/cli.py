"""Runs foxctl in the test's own process, which is several times quicker than starting one."""

import io
import os
import sys
from contextlib import chdir, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from unittest.mock import patch

from foxctl import cli


@dataclass(frozen=True)
class Result:
    status: int
    stdout: str
    stderr: str


def foxctl(*arguments, cwd=os.curdir):
    stdout, stderr, status = io.StringIO(), io.StringIO(), 0
    argv = ["foxctl", *map(str, arguments)]
    with chdir(cwd), patch.object(sys, "argv", argv), redirect_stdout(stdout), redirect_stderr(stderr):
        try:
            cli.main()
        except SystemExit as ended:
            status = ended.code or 0
    return Result(status, stdout.getvalue(), stderr.getvalue())
