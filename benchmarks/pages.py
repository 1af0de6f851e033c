"""What the user feels in Chromium, beside a bare Streamlit page with one chart.

python -m benchmarks.pages [--table FILE ...] [--rows N ...] [--visits N] [--first-results]
"""

import argparse
import itertools
import re
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.clicking import PAGES, option, page, view, watch
from benchmarks.markdown import print_head, print_row
from benchmarks.standard_study import run
from benchmarks.tables import clusters
from ensemble_core.data.samples import SAMPLES
from tests.browser.dashboard import Visitor, chromium, serve

_RUN_MILLISECONDS = 1_800_000
_READING_MILLISECONDS = 3_000
"""The user looks at the verdict before the first click."""
_ROUNDS = ("first time", "again")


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


def multiples(visitor: Any, bare: Callable[[], float], which: str) -> pd.DataFrame:
    """The bare page reruns after every click, so that both meet the machine in the same state."""
    rows = [(kind, name, took, bare()) for kind, name, took in clicks(visitor)]
    timed = pd.DataFrame(rows, columns=["kind", "name", "took", "bare"])
    return timed.assign(which=which, multiple=timed.took / timed.bare.median())


def visit(browser: Any, path: Path, bare: Callable[[], float]) -> pd.DataFrame:
    """Every click twice, on a new server that has just run the study."""
    with tempfile.TemporaryDirectory() as home, serve(home) as served:
        visitor = Visitor(browser, served.url)
        visitor.upload(path)
        visitor.start("Standard")
        visitor.widget("progress").wait_for(state="detached", timeout=_RUN_MILLISECONDS)
        visitor.page.wait_for_timeout(_READING_MILLISECONDS)
        watch(visitor)
        timed = pd.concat(multiples(visitor, bare, which) for which in _ROUNDS)
        visitor.context.close()
    return timed


def report(table: str, timed: pd.DataFrame) -> None:
    """A click counts as its median over the visits, since any one may meet a pause of the machine's."""
    for kind, of_kind in timed.groupby("kind", sort=False):
        by_click = of_kind.pivot_table("multiple", "name", "which", "median")
        columns = (by_click[which] for which in _ROUNDS)
        print_row(table, kind, *(f"{each.median():.1f}x ({each.max():.1f}x, {each.idxmax()})" for each in columns))
    yardsticks = timed.groupby("which").bare.median()
    print_row(table, "the bare page", *(f"{yardsticks[which]:.0f} ms" for which in _ROUNDS))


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
    parser.add_argument("--visits", type=int, default=3, help="to each table")
    parser.add_argument("--first-results", action="store_true", help="also time the first row and the forecast")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        folder = Path(name)
        for rows in args.rows:
            args.table.append(folder / f"{rows} rows.csv")
            clusters(rows, 20, 2, decimals=4).to_csv(args.table[-1], index=False)
        print("The median (and the worst) as a multiple of the bare page's rerun.")
        print("A page that starts fits is timed until it shows their progress.")
        print_head("table", "change of", *_ROUNDS)
        with bare_page(browser, folder) as bare:
            for path in args.table:
                report(path.stem, pd.concat(visit(browser, path, bare) for _ in range(args.visits)))
        if args.first_results:
            first_results(browser, folder)


if __name__ == "__main__":
    main()
