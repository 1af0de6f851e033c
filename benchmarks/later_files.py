"""How often the check of a later file raises an alarm, how much ranges cover, and how long both take.

    python benchmarks/later_files.py [--trials 100] [--method random_forest]

Each trial splits a sample table at random, studies two thirds and checks the rest, so any alarm is a false one.
"""

import argparse
import time
from collections.abc import Callable

import numpy as np
import pandas as pd

from ensemble_core import Results, compare
from ensemble_core.data.samples import SAMPLES


def study(frame: pd.DataFrame, target: str, method: str) -> Results:
    return compare(frame, target, [method], members=20, scores_only=True, workers=0).decide(method)


def rates(trials: int, method: str) -> None:
    print("| table | trials | score fell short | a column shifted | unusual rows | 90% ranges cover |")
    print("|---" * 6 + "|")
    for sample in SAMPLES:
        frame = pd.read_csv(sample.path)
        found = []
        for seed in range(trials):
            later = frame.sample(frac=1 / 3, random_state=seed)
            results = study(frame.drop(later.index), sample.target, method)
            check = results.check(later)
            scored = results.predict(later)
            covered = later[sample.target].between(scored.low, scored.high).mean() if "low" in scored else np.nan
            found.append((check.held_up is False, bool(check.shifted), (scored.unusual != "").mean(), covered))
        shares = " | ".join("" if np.isnan(share) else f"{share:.1%}" for share in np.mean(found, axis=0))
        print(f"| {sample.name} | {trials} | {shares} |")


def drawn(rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 16)).round(3)).add_prefix("x")
    kinds = {f"kind{number}": rng.choice(list("abcde"), rows) for number in range(4)}
    return frame.assign(**kinds, y=frame.x0 + np.exp(frame.x1 / 2) * rng.normal(size=rows))


def seconds(work: Callable[[], object]) -> str:
    started = time.process_time()
    work()
    return f"{time.process_time() - started:.2f}"


def times(rows: int) -> None:
    """With a linear model, so that little of the time is the method's own."""
    results = study(drawn(rows, 0), "y", "linear")
    later = drawn(rows, 1)
    jobs = (
        results.model,
        lambda: results.predict(later),
        lambda: results.check(later),
        lambda: results.view("segments"),
    )
    print(f"| {rows:,} | {' | '.join(map(seconds, jobs))} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=100)
    parser.add_argument("--method", default="random_forest")
    args = parser.parse_args()
    if args.trials:
        rates(args.trials, args.method)
    print("\n| rows | model and ranges | predict | check | segments |\n" + "|---" * 5 + "|")
    for rows in (1_000, 20_000, 200_000):
        times(rows)


if __name__ == "__main__":
    main()
