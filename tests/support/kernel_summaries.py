"""Synthetic profiles, in the shapes that nsys writes."""

import csv
import io
import re
import sqlite3
from contextlib import closing

KERNELS = {
    "void gemm<float, (int)128>(const float *, int)": 612_345_678,
    'scan<"wide"; 2>': 250_111_222,
    "softmax": 120_000_100,
    "größe|`norm`": 17_543_000,
}


def summary_rows(kernels=KERNELS, unit="ns"):
    scale, decimals = {"ns": (1, 0), "us": (10**3, 3), "ms": (10**6, 6)}[unit]
    total = sum(kernels.values())
    rows = [
        [f"{100 * time / total:.1f}", f"{time / scale:.{decimals}f}", "1200", f"{time / scale / 1200:.1f}", name]
        for name, time in kernels.items()
    ]
    return [["Time (%)", f"Total Time ({unit})", "Instances", f"Avg ({unit})", "Name"], *rows]


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def printed(rows):
    """In columns, with digits grouped as in English."""

    def grouped(cell):
        return re.sub(r"^\d+(?=\.|$)", lambda whole: f"{int(whole[0]):,}", str(cell))

    header, *body = ([*map(grouped, row[:-1]), row[-1]] for row in rows)
    widths = [max(map(len, column)) for column in zip(header, *body, strict=True)]
    lines = [map(str.center, header, widths), ("-" * width for width in widths)]
    lines += [[*map(str.rjust, row[:-1], widths), row[-1].ljust(widths[-1])] for row in body]
    return "".join(f" {'  '.join(line)}\n" for line in lines)


def stats_log(kernels=KERNELS, calls=None, copies=100):
    """What `nsys profile --stats=true` prints. `calls` counts those of the CUDA API, and `copies` is nanoseconds."""
    calls = calls or {"cudaLaunchKernel": 1200 * len(kernels)}
    first = ["Time (%)", "Total Time (ns)"]
    api = [[f"{100 / len(calls):.1f}", 9000, count, name] for name, count in calls.items()]
    memory = [[*first, "Count", "Operation"], ["100.0", copies, 1, "[CUDA memcpy Host-to-Device]"]]
    reports = {
        "osrt_sum": printed([[*first, "Num Calls", "Name"], ["100.0", 7000, 3, "poll"]]),
        "cuda_api_sum": printed([[*first, "Num Calls", "Name"], *api]),
        "cuda_gpu_kern_sum": printed(summary_rows(kernels)),
        "cuda_gpu_mem_time_sum": printed(memory) if copies else "SKIPPED: a.sqlite does not contain GPU memory data.\n",
    }
    steps = (
        f"[{n}/8] Executing '{name}' stats report\n\n{text}\n" for n, (name, text) in enumerate(reports.items(), 4)
    )
    return f"Total time: 3 s\n\r[1/8] [=50%  ] a.nsys-rep\r[1/8] [==100%] a.nsys-rep\n{''.join(steps)}Generated:\n"


def write_export(path, kernels, ranges=()):
    """Only the tables and columns that are read. `ranges` holds (text or the id of a string, start, end)."""
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript("""
            CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value TEXT);
            CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL (start INTEGER, "end" INTEGER, demangledName INTEGER);
            CREATE TABLE NVTX_EVENTS (text TEXT, textId INTEGER, start INTEGER, "end" INTEGER);
            INSERT INTO StringIds VALUES (100, 'epoch');
        """)
        for name, time in kernels.items():
            name_id = database.execute("INSERT INTO StringIds (value) VALUES (?)", [name]).lastrowid
            database.execute("INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (5, ?, ?)", [5 + time, name_id])
        for label, start, end in ranges:
            text, text_id = (label, None) if isinstance(label, str) else (None, label)
            database.execute("INSERT INTO NVTX_EVENTS VALUES (?, ?, ?, ?)", [text, text_id, start, end])
    return path
