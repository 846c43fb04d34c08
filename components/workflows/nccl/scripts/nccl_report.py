#!/usr/bin/env python3
"""Turns the launcher's log into result.json, and fails the run unless every collective passed."""

import json
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from .nccl_log import Sweep, Timing, read_sweep

_LAUNCH_ERROR = re.compile(r"^(?:=== nccl-test: error|error:) (.*)", re.MULTILINE)
_TIMED_OUT = 124


def judge(log: str, collectives: Sequence[str], ranks: int, floor: float) -> dict[str, Any]:
    results = {name: _judge_collective(log, name, ranks, floor) for name in collectives}
    problems = _LAUNCH_ERROR.findall(log)
    passed = not problems and all(result["passed"] for result in results.values())
    return {"passed": passed, "problems": problems, "collectives": results}


def _judge_collective(log: str, name: str, ranks: int, floor: float) -> dict[str, Any]:
    _, began, rest = log.partition(f"=== nccl-test: begin {name}\n")
    output, _, after = rest.partition("=== nccl-test: ")
    ended = re.match(rf"end {name} (\d+)", after)
    status, sweep = int(ended[1]) if ended else None, read_sweep(output)
    problems = list(_problems(sweep, status, ranks, floor)) if began else ["It never started."]
    return {
        "passed": not problems,
        "problems": problems,
        "exitCode": status,
        "ncclVersion": sweep.nccl_version,
        "devices": [vars(device) for device in sweep.devices],
        "wrongValues": sweep.wrong_values,
        "largeMessageBusGBps": sweep.large_message_bus_bandwidth,
        "peakBusGBps": sweep.peak_bus_bandwidth,
        "averageBusGBps": sweep.average_bus_bandwidth,
        "sizes": [
            {"bytes": row.size, "outOfPlace": _timing(row.out_of_place), "inPlace": _timing(row.in_place)}
            for row in sweep.rows
        ],
    }


def _problems(sweep: Sweep, status: int | None, ranks: int, floor: float) -> Iterator[str]:
    if sweep.wrong_values:
        yield f"{sweep.wrong_values} values were wrong."
    if status:
        yield "It ran out of time." if status == _TIMED_OUT else f"It exited with {status}."
    if status is None or not sweep.complete:
        yield "Its log is cut off."
        return
    if sweep.unreadable_rows:
        yield f"A row cannot be read: {sweep.unreadable_rows[0]}"
    if len(sweep.devices) != ranks:
        yield f"It ran on {len(sweep.devices)} GPUs, not {ranks}."
    if (reached := sweep.large_message_bus_bandwidth or 0) < floor:
        yield f"Its largest message reached {reached:g} GB/s, below the floor of {floor:g}."


def _timing(timing: Timing) -> dict[str, float | None]:
    return {
        "microseconds": timing.microseconds,
        "algorithmGBps": timing.algorithm_bandwidth,
        "busGBps": timing.bus_bandwidth,
        "wrong": timing.wrong,
    }


def main() -> None:
    env = os.environ
    nodes, gpus, floor = int(env["NODES"]), int(env["GPUS_PER_NODE"]), float(env["MIN_BUS_BANDWIDTH"])
    log = Path(env["LOG"]).read_text(encoding="utf-8", errors="replace")
    verdict = judge(log, env["COLLECTIVES"].split(), nodes * gpus, floor)
    run = {
        "workflow": env["WORKFLOW"],
        "image": env["IMAGE"],
        "pool": env["GPU_POOL"],
        "nodes": nodes,
        "gpusPerNode": gpus,
        "iterations": int(env["ITERATIONS"]),
        "floorGBps": floor,
    }
    Path(env["OUT"], "result.json").write_text(json.dumps(run | verdict, indent=2) + "\n")

    for name, result in verdict["collectives"].items():
        bandwidth = "-" if result["largeMessageBusGBps"] is None else f"{result['largeMessageBusGBps']:.2f} GB/s"
        print(f"{name:<15}{bandwidth:>13}  {' '.join(result['problems']) or 'passed'}", flush=True)
    if not verdict["passed"]:
        failed = [name for name, result in verdict["collectives"].items() if not result["passed"]]
        sys.exit(" ".join(["error:", *([f"{', '.join(failed)} failed."] if failed else []), *verdict["problems"]]))


if __name__ == "__main__":
    main()
