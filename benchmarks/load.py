"""Ten visitors in real browsers upload different files to a hosted server on loopback, and run at once.

python -m benchmarks.load

An onlooker, in a browser of its own, changes page meanwhile. All the browsers share the server's cores, so a bare
Streamlit page on another server is timed too: it shows how much of a wait is the crowded machine's.
"""

import io
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.clicking import page, watch
from benchmarks.measuring import megabytes, watching
from benchmarks.pages import bare_page
from benchmarks.tables import clusters
from ensemble_core import compare
from tests.browser.dashboard import Visitor, chromium, launch, serve

VISITORS = 10
_IDLE_SECONDS = 90
_MOST_SECONDS = 420


def write_table(number: int, folder: Path) -> Path:
    path = folder / f"visitor{number}.csv"
    clusters(1_000 + 400 * number, 10 + number, 2 + number % 2, decimals=3).to_csv(path, index=False)
    return path


def is_right(visitor: Any, expected: pd.DataFrame) -> bool:
    shown = pd.read_csv(io.BytesIO(visitor.download("download_leaderboard")), index_col="method")
    return list(shown.index) == list(expected.index) and bool(np.allclose(shown["log_loss"], expected["log_loss"]))


def summary(milliseconds: list[float]) -> str:
    return f"median {statistics.median(milliseconds) / 1000:.1f} s, worst {max(milliseconds) / 1000:.1f} s"


def looking_at_a_sample(browser: Any, url: str) -> Any:
    onlooker = Visitor(browser, url)
    onlooker.click("results_penguins")
    onlooker.wait_for_run()
    return onlooker


def visit(
    browser: Any, other_browser: Any, url: str, bare: Callable[[], float], expected: dict[Path, pd.DataFrame]
) -> None:
    visitors = [Visitor(browser, url) for _ in expected]
    for visitor, path in zip(visitors, expected, strict=True):
        visitor.upload(path)
        visitor.click("next")
    onlooker = looking_at_a_sample(other_browser, url)
    watch(onlooker)
    for visitor in visitors:
        visitor.view("Quick")
    for visitor in visitors:
        visitor.widget("run").locator("button:visible").click()
    started = time.perf_counter()
    answers, bare_answers = [], []
    queued = False
    right: dict[Any, bool] = {}
    while len(right) < len(visitors) and time.perf_counter() - started < _MOST_SECONDS:
        for visitor, leaderboard in zip(visitors, expected.values(), strict=True):
            bars = visitor.widget("progress").all_inner_texts()
            queued |= any("in the queue" in text for text in bars)
            if visitor not in right and not bars and visitor.main.locator(".lab-box strong").count():
                right[visitor] = is_right(visitor, leaderboard)
        answers += [page(onlooker, title) for title in ("Diversity", "Results")]
        bare_answers.append(bare())
    print(f"{len(right)} finished in {time.perf_counter() - started:.0f} s. A place in the queue was shown: {queued}.")
    print(f"A change of page meanwhile: {summary(answers)}. The bare page: {summary(bare_answers)}.")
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
        expected = {path: compare(path, "target", "quick", scores_only=True).leaderboard() for path in paths}
        other_browser = launch(browser.browser_type)
        with (
            bare_page(other_browser, Path(name) / "bare") as bare,
            serve(name, "--hosted", ENSEMBLE_LAB_IDLE_SECONDS=str(_IDLE_SECONDS)) as served,
        ):
            looking_at_a_sample(other_browser, served.url).context.close()  # loads the libraries, which stay loaded
            before = megabytes(served.process.pid)
            with watching(served.process.pid) as memory:
                visit(browser, other_browser, served.url, bare, expected)
            time.sleep(_IDLE_SECONDS + 15)
            after = megabytes(served.process.pid)
    print(f"Server and workers: {before:,.0f} MB before, {max(memory):,.0f} MB at most, {after:,.0f} MB after expiry.")


if __name__ == "__main__":
    main()
