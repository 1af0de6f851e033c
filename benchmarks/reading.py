"""How long a large CSV file takes to read, type and check, beside `pandas.read_csv`.

Run `python benchmarks/reading.py [--megabytes 100] [--columns 20]`. Each reader gets a process of its own.
"""

import argparse
import multiprocessing
import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import TaskOptions


def make_rows(start: int, rows: int, columns: int) -> pd.DataFrame:
    """An identifier, a date and a target; the rest are measurements, counts and categories."""
    random = np.random.default_rng(start)
    table = {
        "id": np.char.add("C", np.arange(start, start + rows).astype(str)),
        "day": np.datetime64("2020-01-01") + random.integers(0, 1500, rows),
        "target": random.choice(["yes", "no"], rows),
    }
    for place in range(columns - len(table)):
        if place % 4 == 0:
            table[f"shop_{place}"] = random.choice(["north", "south", "east", "west"], rows)
        elif place % 4 == 1:
            table[f"count_{place}"] = random.integers(0, 1000, rows)
        else:
            table[f"size_{place}"] = random.normal(0, 100, rows).round(4)
    return pd.DataFrame(table)


def write_file(path: Path, megabytes: int, columns: int) -> None:
    start, rows = 0, 500_000 // columns
    with path.open("wb") as file:
        while file.tell() < megabytes * 10**6:
            make_rows(start, rows, columns).to_csv(file, index=False, header=not start)
            start += rows


def measure(path: Path, steps: str) -> tuple[float, float]:
    """CPU seconds, and the process's peak memory in MB."""
    start = time.process_time()
    if steps == "pandas.read_csv":
        pd.read_csv(path)
    else:
        table = read_table(path)
        if steps == "read, typed and checked":
            make_task(table, TaskOptions("target"))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return time.process_time() - start, peak / (10**6 if sys.platform == "darwin" else 10**3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=100)
    parser.add_argument("--columns", type=int, default=20)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        write_file(path, arguments.megabytes, arguments.columns)
        baseline = 0.0
        for steps in ("pandas.read_csv", "read and typed", "read, typed and checked"):
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                seconds, peak = pool.apply(measure, (path, steps))
            baseline = baseline or seconds
            print(f"{steps:<24}{seconds:6.2f} s CPU{seconds / baseline:6.1f}x{peak:7.0f} MB", flush=True)


if __name__ == "__main__":
    main()
