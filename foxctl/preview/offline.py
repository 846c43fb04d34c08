"""Runs the project's __main__.py on the Pulumi SDK's mocks, which stand in for the engine and every provider."""

import asyncio
import logging
import runpy
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, redirect_stdout, suppress
from contextvars import copy_context
from dataclasses import dataclass
from pathlib import Path
from typing import cast
from unittest.mock import patch

import pulumi
from pulumi.runtime import config as engine_config
from pulumi.runtime import settings as runtime_settings
from pulumi.runtime.stack import run_pulumi_func

from components.config import required_secrets
from components.loader import config_of
from components.platform import Platform
from components.program import RefusedError
from components.run import Run, this_run
from foxcore.errors import InputError
from foxcore.project import PROJECT, STACK_FILE_VARIABLE, Project
from foxcore.rules.finding import Finding
from foxcore.rules.survey import Survey
from foxcore.rules.verdict import Verdict
from foxcore.settings.bag import STAND_IN_SECRET, read_stack_file
from foxctl.preview.recorder import Recorder, Resource


@dataclass(frozen=True)
class Preview:
    survey: Survey
    findings: list[Finding]
    resources: list[Resource]
    """Empty when an error finding stopped the program."""
    missing_secrets: list[str]
    """Secrets that a real deployment needs and the stack file does not hold yet."""
    verdict: Verdict

    @property
    def platform(self) -> Platform:
        return cast(Platform, self.survey.platform)


def offline_preview(
    project: Project, secrets: Mapping[str, str] | None = None, *, despite_errors: bool = False
) -> Preview:
    """Every secret is a stand-in, unless `secrets` gives it a value.

    With `despite_errors`, the resources are those that the program would declare if no rule stopped it.
    """
    bag = read_stack_file(project.stack_file)
    config = config_of(project, bag)
    missing = [key for key in required_secrets(config.settings) if key not in config.secrets]
    supplied = dict.fromkeys(missing, STAND_IN_SECRET) | dict(secrets or {})
    added = {f"{PROJECT}:{key}": value for key, value in supplied.items()}

    recorder, values, secret_keys = Recorder(), {**bag.values, **added}, [*bag.secret_keys, *added]
    try:
        verdict = copy_context().run(_run, project, values, secret_keys, recorder, despite_errors)
    except pulumi.RunError as error:
        raise InputError(str(error)) from None
    findings = verdict.findings
    stopped = any(finding.is_error for finding in findings) and not despite_errors
    return Preview(verdict.survey, findings, [] if stopped else recorder.registered(), missing, verdict)


def _run(
    project: Project, config: dict[str, str], secret_keys: list[str], recorder: Recorder, despite_errors: bool
) -> Verdict:
    program = project.root / "__main__.py"
    if not program.is_file():
        raise InputError(f"{project.root} has no __main__.py to preview. Run this in a project.")

    async def run() -> Run:
        runtime_settings.reset_options()
        engine_config.set_all_config(config, secret_keys)
        # The program's warnings are its findings, which are printed apart.
        quiet = logging.Logger("pulumi", logging.ERROR)
        pulumi.runtime.set_mocks(recorder.mocks, PROJECT, project.stack, preview=True, logger=quiet, monitor=recorder)
        this_run().despite_errors = despite_errors
        with suppress(RefusedError):
            await run_pulumi_func(lambda: _execute(program))
        return this_run()

    with _inside(project), redirect_stdout(sys.stderr):
        ended = asyncio.run(run())
    if ended.platform is None or ended.verdict is None:
        raise InputError(f"{program} never checks the stack. It must start with: stack = checked_stack(__file__)")
    return ended.verdict


async def _execute(program: Path) -> None:
    try:
        runpy.run_path(str(program), run_name="__main__")
    except pulumi.RunError:
        raise
    except Exception as error:
        if isinstance(error, SyntaxError):
            file, line = error.filename, error.lineno
        else:
            file, line, *_ = traceback.extract_tb(error.__traceback__)[-1]
        raise InputError(f"The program failed at {file}:{line}: {type(error).__name__}: {error}") from error
    # Lets the registrations begin. If the SDK finds none to wait for, it waits for the outputs, in quadratic time.
    await asyncio.sleep(0)


@contextmanager
def _inside(project: Project) -> Iterator[None]:
    with (
        patch.dict("os.environ", {STACK_FILE_VARIABLE: str(project.stack_file)}),
        patch.object(sys, "path", [str(project.root), *sys.path]),
    ):
        yield
