"""Ten visitors in real browsers upload different files to a hosted server on loopback, and run at once.

python -m benchmarks.load
"""

import io
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.measuring import megabytes, seconds_of, watching
from benchmarks.tables import clusters
from ensemble_core import compare
from tests.browser.dashboard import Visitor, chromium, serve

VISITORS = 10
_IDLE_SECONDS = 90
_MOST_SECONDS = 300


def write_table(number: int, folder: Path) -> Path:
    path = folder / f"visitor{number}.csv"
    clusters(1_000 + 400 * number, 10 + number, 2 + number % 2, decimals=3).to_csv(path, index=False)
    return path


def is_right(visitor: Any, expected: pd.DataFrame) -> bool:
    shown = pd.read_csv(io.BytesIO(visitor.download("download_which_method_scores_best")), index_col="method")
    return list(shown.index) == list(expected.index) and bool(np.allclose(shown["log_loss"], expected["log_loss"]))


def visit(browser: Any, url: str, paths: list[Path], expected: list[pd.DataFrame]) -> None:
    onlooker = Visitor(browser, url)
    visitors = [Visitor(browser, url) for _ in paths]
    for visitor, path in zip(visitors, paths, strict=True):
        visitor.upload(path)
        visitor.click("next")
    for visitor in visitors:
        visitor.view("Quick")
    onlooker.click("results_penguins")
    for visitor in visitors:
        visitor.widget("run").locator("button:visible").click()
    started, answers, queued, right = time.perf_counter(), [], False, dict[Any, bool]()
    while len(right) < len(visitors) and time.perf_counter() - started < _MOST_SECONDS:
        for visitor, leaderboard in zip(visitors, expected, strict=True):
            bars = visitor.widget("progress").all_inner_texts()
            queued |= any("in the queue" in text for text in bars)
            if visitor not in right and not bars and visitor.main.locator(".lab-box strong").count():
                right[visitor] = is_right(visitor, leaderboard)
        answers += [seconds_of(partial(onlooker.go, title)) for title in ("Diversity", "Results")]
    print(f"{len(right)} finished in {time.perf_counter() - started:.0f} s. A place in the queue was shown: {queued}.")
    print(f"A change of page meanwhile: median {statistics.median(answers):.1f} s, worst {max(answers):.1f} s.")
    print(f"{sum(right.values())} of {len(visitors)} got the leaderboard that Python computes for their own file.")
    for visitor in set(visitors) - set(right):
        print("Unfinished:", visitor.main.inner_text()[:300])
    for visitor in (*visitors, onlooker):
        visitor.context.close()
    if sum(right.values()) < len(visitors):
        sys.exit(1)


def main() -> None:
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        paths = [write_table(number, Path(name)) for number in range(VISITORS)]
        expected = [compare(path, "target", "quick", scores_only=True).leaderboard() for path in paths]
        with serve(name, "--hosted", ENSEMBLE_LAB_IDLE_SECONDS=str(_IDLE_SECONDS)) as served:
            first = Visitor(browser, served.url)  # loads the libraries, which stay loaded
            first.click("results_penguins")
            first.wait_for_run()
            first.context.close()
            before = megabytes(served.process.pid)
            with watching(served.process.pid) as memory:
                visit(browser, served.url, paths, expected)
            time.sleep(_IDLE_SECONDS + 15)
            after = megabytes(served.process.pid)
    print(f"Server and workers: {before:,.0f} MB before, {max(memory):,.0f} MB at most, {after:,.0f} MB after expiry.")


if __name__ == "__main__":
    main()
