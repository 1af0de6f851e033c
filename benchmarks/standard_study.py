"""Time the standard study beside the baseline script, each as a whole process, and print Markdown tables.

python -m benchmarks.standard_study [--tables NAME ...] [FILE.csv ...]
"""

import argparse
import json
import os
import platform
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.markdown import print_head, print_row
from benchmarks.tables import CORE, TABLES, write_table

METHODS = "tree,linear,knn,naive_bayes,bagging:tree,adaboost:tree,random_forest,gbdt,xgboost,voting,stacking"
OPTIONS = ["--json", "--folds", "5", "--members", "100", "--set", "adaboost:tree.max_depth=3"]
_HIDES_ONEDAL = Path(__file__).resolve().parent.parent / "tests" / "without" / "onedal"


@dataclass(frozen=True)
class Timed:
    seconds: float
    printed: dict[str, Any]


@dataclass(frozen=True)
class Race:
    name: str
    ours: Timed
    without_onedal: Timed
    script: Timed

    @property
    def ratio(self) -> float:
        return self.script.seconds / self.ours.seconds

    @property
    def ratio_without_onedal(self) -> float:
        return self.script.seconds / self.without_onedal.seconds


def run(*arguments: str, **variables: str) -> Timed:
    started = time.perf_counter()
    command = [sys.executable, "-m", *arguments]
    done = subprocess.run(command, capture_output=True, text=True, check=False, env=os.environ | variables)
    if done.returncode:
        sys.exit(done.stderr)
    return Timed(time.perf_counter() - started, json.loads(done.stdout))


def race(path: Path) -> Race:
    """The target is the last column. Naive Bayes has no form for a number, so both sides leave it out there."""
    product, target = "ensemble_core.cli.main", pd.read_csv(path, nrows=0).columns[-1]
    task = run(product, "inspect", str(path), "--target", target, "--json").printed["task"]
    methods = METHODS if task == "classification" else METHODS.replace("naive_bayes,", "")
    study = (product, "compare", str(path), "--target", target, "--methods", methods, *OPTIONS)
    ours = run(*study)
    if ours.printed["failed"]:
        sys.exit(f"Methods failed on {path.name}: {ours.printed['failed']}")
    without_onedal = run(*study, PYTHONPATH=str(_HIDES_ONEDAL))
    return Race(path.stem, ours, without_onedal, run("benchmarks.baseline_script", str(path), target, task))


def print_times(result: Race) -> None:
    timing = result.ours.printed["timing"]
    share = timing["seconds_inside_fits"] / timing["workers"] / result.ours.seconds
    seconds = (f"{side.seconds:.1f} s" for side in (result.script, result.ours))
    ratios = (f"{ratio:.1f}x" for ratio in (result.ratio, result.ratio_without_onedal))
    print_row(result.name, result.ours.printed["rows"], *seconds, *ratios, f"{share:.0%}")


def scores(result: Race, method: str) -> str:
    if method not in result.script.printed:
        return ""
    metric = "accuracy" if result.ours.printed["task"] == "classification" else "r2"
    ours = result.ours.printed["methods"][method]["scores"][metric]["mean"]
    return f"{ours:.3f} / {result.script.printed[method]['scores'][metric]:.3f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="more tables, each with the target as its last column")
    parser.add_argument("--tables", nargs="*", choices=TABLES, default=list(TABLES))
    arguments = parser.parse_args()
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    print_head("table", "rows", "script", "Ensemble Lab", "speed-up", "without oneDAL", "time inside fits")
    results = []
    with tempfile.TemporaryDirectory() as folder:
        for path in [*(write_table(name, Path(folder)) for name in arguments.tables), *arguments.files]:
            results.append(race(path))
            print_times(results[-1])
    if core := [result for result in results if result.name in CORE]:
        mean = statistics.geometric_mean(result.ratio for result in core)
        without = statistics.geometric_mean(result.ratio_without_onedal for result in core)
        print(f"\nGeometric mean over {', '.join(result.name for result in core)}: {mean:.1f}x")
        print(f"Without oneDAL: {without:.1f}x")
    print("\nAccuracy, or R² for a number: Ensemble Lab / the script. Each side deals its own folds.")
    print_head("method", *(result.name for result in results))
    for method in METHODS.split(","):
        print_row(method, *(scores(result, method) for result in results))


if __name__ == "__main__":
    main()
