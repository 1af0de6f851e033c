"""How time and memory grow with the rows, over all processes.

python -m benchmarks.scale [growth] [million]
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.markdown import print_head, print_row
from benchmarks.measuring import PRODUCT, watching
from benchmarks.standard_study import METHODS, OPTIONS
from benchmarks.tables import clusters


def measure(rows: int, methods: str, options: list[str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        clusters(rows, 20, 2, decimals=4).to_csv(path, index=False)
        words = ["compare", str(path), "--target", "target", "--methods", methods, *options]
        started = time.perf_counter()
        with subprocess.Popen([*PRODUCT, *words], stdout=subprocess.PIPE) as process, watching(process.pid) as memory:
            printed = json.loads(process.communicate()[0])
        seconds = time.perf_counter() - started
    if printed["failed"]:
        sys.exit(f"Methods failed: {printed['failed']}")
    print_row("standard" if methods == METHODS else methods, f"{rows:,}", f"{seconds:.0f} s", f"{max(memory):,.0f} MB")
    return seconds, max(memory)


def main(wanted: list[str]) -> None:
    print_head("study", "rows", "time", "peak memory")
    if "million" in wanted:
        measure(1_000_000, "linear,gbdt,xgboost", ["--json"])
    if "growth" in wanted:
        small, large = (measure(rows, METHODS, OPTIONS) for rows in (10_000, 100_000))
        print(f"\nTen times the rows: {large[0] / small[0]:.1f}x the time, {large[1] / small[1]:.1f}x the memory.")


if __name__ == "__main__":
    main(sys.argv[1:] or ["growth", "million"])
