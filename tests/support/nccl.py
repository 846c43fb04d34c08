"""Made-up output in the layout of nccl-tests, and stand-ins for the programs that would print it."""

from components.workflows.nccl.spec import COLLECTIVES

HEADER = "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong"


def sweep_text(ranks=2, bandwidths=(0.01, 0.2, 0.3), wrong=0):
    devices = [
        f"#  Rank {rank:2} Group  0 Pid 7 on node-{rank} device  0 [0000:01:00] NVIDIA L40S" for rank in range(ranks)
    ]
    rows = [
        f"{1024 << 8 * index:12} {256 << 8 * index:12} float sum -1  90.5 {bus:.2f} {bus:.2f} {wrong}"
        f"  91.5 {bus:.2f} {bus:.2f} N/A"
        for index, bus in enumerate(bandwidths)
    ]
    footer = [
        f"# Out of bounds values : {wrong} {'FAILED' if wrong else 'OK'}",
        f"# Avg bus bandwidth    : {sum(bandwidths) / len(bandwidths):g} ",
    ]
    return "\n".join(["# Using devices", *devices, "NCCL version 2.27.3+cuda12.9", HEADER, *rows, *footer, "#\n"])


def launcher_log(**outputs):
    """Each keyword is a collective, with its output and exit code. The others pass."""
    parts = {name: outputs.get(name, (sweep_text(), 0)) for name in COLLECTIVES}
    return "".join(
        f"=== nccl-test: begin {name}\n{text}\n=== nccl-test: end {name} {status}\n"
        for name, (text, status) in parts.items()
    )


def write_program(path, script):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


def install_stand_in_programs(folder, **scripts):
    """Each says how it was called, then prints a good sweep or runs its shell text in `scripts`."""
    for name in COLLECTIVES:
        script = scripts.get(name, f"cat <<'END'\n{sweep_text()}END")
        for suffix in ("_perf", "_perf_mpi"):
            write_program(folder / f"{name}{suffix}", f'echo "stand-in: {name}{suffix} $* ($NCCL_DEBUG)"\n{script}')
    return folder
