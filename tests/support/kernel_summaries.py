"""Synthetic profiles, in the shapes that nsys writes."""

import csv
import io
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
