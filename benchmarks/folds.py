"""How often the checks find related rows, and how often they raise a false alarm.

Run `python -m benchmarks.folds [--seeds 20] [--only NAME ...] [FILE=TARGET ...]`. Files, and the samples, are listed
with what the checks did to their folds.
"""

import argparse
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks import related_tables as tables
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.samples import SAMPLES
from ensemble_core.data.task import Task, TaskOptions

RIGHT = {
    "together": ("jittered", "rounded", "two_exports", "snapshots", "mixed_snapshots", "customers"),
    "left out": ("smote",),
    "by time": ("dated_drift", "dated_panel"),
    "doubt": ("undated_drift",),
    "together or doubt": ("uneven_coarse",),
    "unchanged": ("independent", "sorted_by_target", "sorted_by_column", "birthdays", "smooth"),
    "unchanged or doubt": ("product_types", "clusters"),
}
_QUESTIONS = ("suggest_group", "suggest_time", "near_copies", "natural_repeats", "synthetic_rows")


def outcome(task: Task, cases: np.ndarray | None = None) -> str:
    """What the checks did. With the true `cases`, only "partly" if they missed over one related row in 20."""
    applied = {notice.kind for notice in task.notices if not notice.doubt}
    if task.time:
        return "by time"
    if "synthetic_rows" in applied:
        alone = np.bincount(task.units)[task.units] == 1
        missed = 0 if cases is None else np.sum(alone & (cases[task.rows] < 0)) / max(np.sum(cases < 0), 1)
        return "left out" if missed <= 0.05 else "partly"
    if cases is not None and len(np.unique(cases)) < len(cases) and task.units.max() + 1 < len(task.y):
        pieces = len(pd.DataFrame({"case": cases[task.rows], "unit": task.units}).drop_duplicates())
        count = len(np.unique(cases))
        return "together" if pieces - count <= 0.05 * (len(cases) - count) else "partly"
    if task.group or "near_copies" in applied:
        return "together"
    return "doubt" if any(notice.doubt and notice.kind in _QUESTIONS for notice in task.notices) else "unchanged"


def generated(name: str, seed: int) -> tuple[Task, np.ndarray | None]:
    frame = getattr(tables, name)(np.random.default_rng(seed), signal=bool(seed % 2)).reset_index(drop=True)
    cases = frame.pop("case").to_numpy() if "case" in frame else None
    return make_task(read_table(frame), TaskOptions("y")), cases


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", metavar="FILE=TARGET")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--only", nargs="*", metavar="NAME")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.seeds)
    print("| table | right answer | right | otherwise | seeds |\n| --- | --- | --- | --- | --- |")
    for right, names in RIGHT.items():
        for name in (name for name in names if name in (arguments.only or names)):
            outcomes = {seed: outcome(*generated(name, seed)) for seed in seeds}
            wrong = {seed: found for seed, found in outcomes.items() if found not in right.split(" or ")}
            otherwise = ", ".join(f"{count} {found}" for found, count in Counter(wrong.values()).items())
            print(f"| {name} | {right} | {len(seeds) - len(wrong)} | {otherwise} | {list(wrong)} |", flush=True)
    real = [(sample.path, sample.target) for sample in SAMPLES] + [file.rsplit("=", 1) for file in arguments.files]
    for path, target in [] if arguments.only else real:
        table = read_table(path)
        print(f"{table.name}: {outcome(make_task(table, TaskOptions(target)))}")


if __name__ == "__main__":
    main()
