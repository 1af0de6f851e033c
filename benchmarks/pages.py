"""What the user feels in Chromium, beside a bare Streamlit page with one chart.

python -m benchmarks.pages [--table FILE ...] [--rows N ...] [--first-results]
"""

import argparse
import itertools
import re
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from benchmarks.clicking import PAGES, option, page, view, watch
from benchmarks.markdown import print_head, print_row
from benchmarks.standard_study import run
from benchmarks.tables import clusters
from ensemble_core.data.samples import SAMPLES
from tests.browser.dashboard import Visitor, chromium, serve

_RUN_MILLISECONDS = 1_800_000
_READING_MILLISECONDS = 3_000
"""The user looks at the verdict before the first click."""


@contextmanager
def bare_page(browser: Any, home: Path) -> Iterator[Callable[[], float]]:
    """A function that times one rerun of it."""
    script = Path(__file__).with_name("bare_page.py")
    words = [sys.executable, "-m", "streamlit", "run", str(script), "--server.headless=true"]
    with serve(home, command=lambda port: [*words, f"--server.port={port}"]) as served:
        visitor, names = Visitor(browser, served.url), itertools.cycle(("Two", "One"))
        visitor.charts()
        watch(visitor)
        for _ in range(4):
            view(visitor, next(names))
        yield lambda: view(visitor, next(names))
        visitor.context.close()


def clicks(visitor: Any) -> Iterator[tuple[str, str, float]]:
    """What each click changes, to what, and its milliseconds."""
    for title in PAGES:
        yield "page", title, page(visitor, title)
    for name in ("F1", "Log loss", "Recall", "Accuracy"):
        yield "metric", name, option(visitor, "metric", name)
    for name in ("Gains", "Evidence", "Every pair", "Speed", "Leaderboard"):
        yield "chart", name, view(visitor, name)
    page(visitor, "Combine")
    for name in ("Borda count", "Product", "Median"):
        yield "voting rule", name, option(visitor, "combination", name)
    page(visitor, "Results")


def multiples(visitor: Any, bare: Callable[[], float]) -> dict[str, str]:
    """The bare page reruns after every click, so that both meet the machine in the same state."""
    timed: dict[str, dict[str, float]] = defaultdict(dict)
    beside = []
    for kind, name, took in clicks(visitor):
        timed[kind][name] = took
        beside.append(bare())
    yardstick = statistics.median(beside)
    cells = {}
    for kind, times in timed.items():
        worst = max(times, key=times.__getitem__)
        cells[kind] = f"{statistics.median(times.values()) / yardstick:.1f}x ({times[worst] / yardstick:.1f}x, {worst})"
    return cells | {"the bare page": f"{yardstick:.0f} ms"}


def after_study(browser: Any, path: Path, home: Path, bare: Callable[[], float]) -> None:
    with serve(home) as served:
        visitor = Visitor(browser, served.url)
        visitor.upload(path)
        visitor.start("Standard")
        visitor.widget("progress").wait_for(state="detached", timeout=_RUN_MILLISECONDS)
        visitor.page.wait_for_timeout(_READING_MILLISECONDS)
        watch(visitor)
        first, again = multiples(visitor, bare), multiples(visitor, bare)
        for kind in first:
            print_row(path.stem, kind, first[kind], again[kind])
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
    parser.add_argument("--rows", nargs="*", type=int, default=[7_000, 100_000], help="of the generated tables")
    parser.add_argument("--table", nargs="*", type=Path, default=[], help="files with two classes in the last column")
    parser.add_argument("--first-results", action="store_true", help="also time the first row and the forecast")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        for rows in args.rows:
            args.table.append(folder / f"{rows} rows.csv")
            clusters(rows, 20, 2, decimals=4).to_csv(args.table[-1], index=False)
        print("The median (and the worst) as a multiple of the bare page's rerun.")
        print("A page that starts fits is timed until it shows their progress.")
        print_head("table", "change of", "first time", "again")
        with bare_page(browser, folder) as bare:
            for place, path in enumerate(args.table):
                after_study(browser, path, folder / str(place), bare)
        if args.first_results:
            first_results(browser, folder)


if __name__ == "__main__":
    main()
