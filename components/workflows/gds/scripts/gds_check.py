#!/usr/bin/env python3
"""Fails a run that could never work before it wakes a GPU, and hands on the workers' environment, parsed."""

import os
import re
import sys
from pathlib import Path

from .suite import Suite, load_suite
from .worker_env import parse_env


def check_parameters() -> None:
    for rule in os.environ["PARAMETER_RULES"].splitlines():
        variable, name, pattern, description = rule.split("\t")
        if not re.fullmatch(pattern, os.environ[variable]):
            raise ValueError(f"{name} cannot be {os.environ[variable]!r}. {description}")


def check_tables(suite: Suite) -> None:
    data, claim = Path(os.environ["DATA_DIR"]), os.environ["CLAIM"]
    load = f"foxctl run load-data -p claim={claim} -p prefix="
    for marker in data.glob(".loading*"):
        raise ValueError(f"A copy into {claim} was cut short. Finish it: {load}{marker.read_text().strip()}")
    folder = suite.tables.relative_to(data)
    tables = re.findall(rf"{re.escape(str(suite.tables))}/([\w/]+)", "\n".join(suite.setup))
    if missing := [table for table in tables if not any(path.is_file() for path in (suite.tables / table).rglob("*"))]:
        raise ValueError(f"{claim} has no files for {', '.join(missing)} in {folder}/. Fill it: {load}{folder}")


def worker_variables() -> dict[str, str]:
    try:
        variables = parse_env(os.environ["WORKER_ENV"])
    except ValueError as error:
        raise ValueError(f"worker-env: {error}") from None
    if variables.pop("KVIKIO_COMPAT_MODE", None) is not None:
        print("KVIKIO_COMPAT_MODE in worker-env is ignored: the gds parameter sets it.")
    return variables


def main() -> None:
    try:
        check_parameters()
        variables, suite = worker_variables(), load_suite()
        check_tables(suite)
    except ValueError as error:
        sys.exit(f"error: {error}")
    Path(os.environ["OUT"], "worker-env").write_text("\n".join(f"{name}={value}" for name, value in variables.items()))
    print(f"Queries: {', '.join(suite.queries)}. Workers: {variables}")


if __name__ == "__main__":
    main()
