"""An analyst's whole visit to the dashboard, in Chromium, on tables of five shapes.

python -m benchmarks.journey [SHAPE ...]
"""

import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from benchmarks.breadth import SHAPES, later, table
from benchmarks.clicking import every_view, watch
from benchmarks.markdown import print_head, print_row
from benchmarks.measuring import seconds_of
from ensemble_core.wording import duration
from tests.browser.dashboard import PATIENCE, Visitor, chromium, serve


def steps(visitor: Any, path: Path) -> dict[str, str]:
    saved, times = path.with_suffix(".zip"), {}

    def timed(name: str, act: Callable[[], object], shows: str = "h1") -> None:
        times[name] = duration(
            seconds_of(lambda: (act(), visitor.page.locator(shows).first.wait_for(timeout=PATIENCE)))
        )

    def upload(key: str, file: Path) -> None:
        visitor.page.locator(f"[class*=st-key-{key}_] input[type=file]").set_input_files(file)

    def press(key: str) -> None:
        visitor.widget(key).locator("button:visible").first.click()

    timed("upload", partial(upload, "table", path), ".st-key-next")
    visitor.click("next")
    visitor.view("Quick")
    timed("Run, to the first scores", partial(press, "run"), ".lab-board")
    timed("from there to the end", partial(visitor.widget("progress").wait_for, state="detached", timeout=PATIENCE))
    watch(visitor)
    views = dict(every_view(visitor))
    slowest = max(views, key=views.__getitem__)
    times["a view, first time: median"] = duration(statistics.median(views.values()) / 1000)
    times["the slowest"] = f"{duration(views[slowest] / 1000)} ({slowest.partition(': ')[2] or slowest})"
    visitor.go("Predict and export")
    visitor.view("Score a file")
    timed("upload a file to score", partial(upload, "new", path.with_name("later.csv")), ".st-key-score")
    timed("score it", partial(press, "score"), ".st-key-predictions_csv")
    timed("download the predictions", partial(visitor.download, "predictions_csv"))
    visitor.view("Take away")
    timed("export the model", partial(visitor.download, "export_model"))
    timed("report", partial(visitor.download, "export_report"))
    timed("Excel", partial(visitor.download, "export_workbook"))
    timed("save", lambda: saved.write_bytes(visitor.download("export_study")))
    visitor.go("Data")
    visitor.main.get_by_text("Open another file").click()
    timed("reopen", partial(upload, "saved", saved), ".lab-board")
    return times


def main(shapes: list[str]) -> None:
    columns = []
    with chromium() as browser:
        for shape in shapes:
            with tempfile.TemporaryDirectory() as folder, serve(folder) as served:
                table(shape).to_csv(Path(folder) / "table.csv", index=False)
                later(shape).to_csv(Path(folder) / "later.csv", index=False)
                visitor = Visitor(browser, served.url)
                visitor.page.wait_for_timeout(3_000)  # choosing the file
                columns.append(steps(visitor, Path(folder) / "table.csv"))
                visitor.context.close()
    print_head("step", *shapes)
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))


if __name__ == "__main__":
    main(sys.argv[1:] or list(SHAPES))
