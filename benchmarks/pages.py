"""What the user feels in Chromium, beside a bare Streamlit page with one chart.

python -m benchmarks.pages [--study SAVED.zip ...] [--rows N ...] [--first-results]
"""

import argparse
import re
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from benchmarks.clicking import PAGES, option, page, view, watch
from benchmarks.markdown import print_head, print_row
from benchmarks.measuring import command
from benchmarks.standard_study import METHODS, OPTIONS, run
from benchmarks.tables import clusters
from ensemble_core.data.samples import SAMPLES
from tests.browser.dashboard import Visitor, chromium, serve

_READING_MILLISECONDS = 3_000
"""The user looks at the verdict before the first click."""


def bare(browser: Any, home: Path) -> float:
    script = Path(__file__).with_name("bare_page.py")
    words = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true"]
    with serve(home, command=lambda port: [*words, f"--server.port={port}"]) as served:
        visitor = Visitor(browser, served.url)
        watch(visitor)
        times = [view(visitor, name) for name in ("Two", "One") * 6]
        visitor.context.close()
    return statistics.median(times[2:])


def clicks(visitor: Any) -> dict[str, list[float]]:
    times = {"page": [page(visitor, title) for title in PAGES]}
    times["metric"] = [option(visitor, "metric", name) for name in ("F1", "Log loss", "Recall", "Accuracy")]
    times["chart"] = [view(visitor, name) for name in ("Gains", "Evidence", "Every pair", "Speed", "Leaderboard")]
    page(visitor, "Combine")
    times["voting rule"] = [option(visitor, "combination", name) for name in ("Borda count", "Product", "Median")]
    page(visitor, "Results")
    return times


def after_study(browser: Any, home: Path, saved: Path, yardstick: float) -> None:
    with serve(home) as served:
        visitor = Visitor(browser, served.url)
        visitor.upload(saved, "saved")
        visitor.charts()
        visitor.page.wait_for_timeout(_READING_MILLISECONDS)
        watch(visitor)
        first, again = clicks(visitor), clicks(visitor)
        for kind in first:
            ratios = ([took / yardstick for took in times[kind]] for times in (first, again))
            print_row(saved.stem, kind, *(f"{statistics.median(each):.1f}x ({max(each):.1f}x)" for each in ratios))
        visitor.context.close()


def first_results(browser: Any, home: Path) -> None:
    sample = SAMPLES[0]
    script = run("benchmarks.baseline_script", str(sample.path), sample.target, "classification").seconds
    with serve(home) as served:
        visitor = Visitor(browser, served.url)
        visitor.click(f"sample_{sample.path.stem}")
        visitor.click("next")
        visitor.widget("run").locator("button:visible").click()
        started = time.perf_counter()
        visitor.main.locator(".lab-table tbody tr").first.wait_for()
        shown = time.perf_counter() - started
        print(f"\nFirst leaderboard row: {shown:.1f} s, {shown / script:.1%} of the script's {script:.0f} s.")
        visitor.wait_for_run()
        visitor.go("Methods")
        visitor.view("Everything")
        visitor.click("run")
        ratios = forecast_ratios(lambda: " ".join(visitor.widget("progress").all_inner_texts()))
        print(f"Time left, after a fifth and until the last 5 s: {min(ratios):.1f}x to {max(ratios):.1f}x the truth.")


def forecast_ratios(read: Callable[[], str]) -> list[float]:
    started, said, misses = time.perf_counter(), [], 0
    while misses < 4 and time.perf_counter() - started < 1800:
        text = read()
        misses = 0 if text else misses + 1
        if match := re.search(r"about ([\d.]+) (s|min)", text):
            said.append((time.perf_counter() - started, float(match[1]) * (60 if match[2] == "min" else 1)))
        time.sleep(0.5)
    end = said[-1][0]
    return [left / (end - moment) for moment, left in said if end / 5 < moment < end - 5]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", nargs="*", type=int, default=[7_000, 100_000], help="standard studies to run first")
    parser.add_argument("--study", nargs="*", type=Path, default=[], help="saved studies to use as well")
    parser.add_argument("--first-results", action="store_true", help="also time the first row and the forecast")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        for rows in args.rows:
            path = folder / f"{rows} rows.csv"
            clusters(rows, 20, 2, decimals=4).to_csv(path, index=False)
            args.study.append(path.with_suffix(".zip"))
            command("compare", path, "--target", "target", "--methods", METHODS, *OPTIONS, "--out", args.study[-1])
        yardstick = bare(browser, folder)
        print(f"The bare page reruns in {yardstick:.0f} ms. Below: the median (and the worst) as a multiple of that.")
        print_head("study", "change of", "first time", "again")
        for saved in args.study:
            after_study(browser, folder, saved, yardstick)
        if args.first_results:
            first_results(browser, folder)


if __name__ == "__main__":
    main()
