"""How long reasons for 300 rows take beside the study's leaderboard, and how close they come to the Shapley values.

python -m benchmarks.reasons [FILE TARGET]...

Times are processor time in one process. The reference takes 600 walks from 300 random rows, for 20 of the rows.
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_head, print_row
from ensemble_core import compare
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.samples import SAMPLES
from ensemble_core.data.task import Task
from ensemble_core.engine.running.inline import load_libraries
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.model.explainer import Cases, Explainer, preparing
from ensemble_core.model.fitted import FittedModel
from ensemble_core.model.new_rows import read_new
from ensemble_core.model.reasons import explained_outputs, explaining
from ensemble_core.stats.shapley import Walks

METHODS = ("blend", "random_forest")
ROWS = 300
CHECKED_ROWS = 20


def timed[T](work: Callable[[], T]) -> tuple[T, float]:
    started = time.process_time()
    return work(), time.process_time() - started


def reference(task: Task, model: FittedModel, explainer: Explainer, x: Array) -> Array:
    """[row, player, output]"""

    def predict(rows: Array) -> Outputs:
        return model.correction(model.predictor.outputs(rows, task.texts))

    rng = np.random.default_rng(1)
    background = task.x[rng.permutation(len(task.x))[:ROWS]]
    walks = Walks.draw(background, predict(background), explainer.walks.players, rng)
    every = np.arange(len(walks))
    copies = np.zeros(len(walks), int)
    return np.array(
        [walks.credits(predict, row[copies], predict(row)[copies], every).mean(axis=0) for row in x[:, None]]
    )


def closeness(task: Task, model: FittedModel, explainer: Explainer, rows: Array) -> tuple[str, str]:
    """The share of the three largest true pushes that the three reasons cover, and the error of those reasons."""
    x = task.x[rows]
    about = explained_outputs(model.schema, model.answers(model.predictor.outputs(x, task.texts)))
    each = np.arange(len(x))
    found = np.vstack(list(explainer.pushes(model.predictor, Cases(x, task.texts))))[each, :, about]
    true = reference(task, model, explainer, x)[each, :, about]
    given = each[:, None], np.argsort(-np.abs(found))[:, :3]
    covered = np.abs(true[given]).sum() / np.sort(np.abs(true))[:, -3:].sum()
    return f"{covered:.0%}", f"{np.abs(found - true)[given].sum() / np.abs(true[given]).sum():.0%}"


def measure(path: Path, target: str) -> None:
    results, leaderboard = timed(lambda: compare(path, target, scores_only=True, workers=0))
    task = results.study.task
    rows = np.random.default_rng(0).permutation(len(task.y))[:ROWS]
    for method in METHODS:
        model = results.model(method)
        new = read_new(model.schema, task.table.frame.iloc[task.rows[rows]])
        about = explained_outputs(model.schema, model.answers(model.outputs(new)))
        with Pool(start_workers(0)) as pool:
            started = time.process_time()
            explainer = pool.result(preparing(task, model))
            pool.result(explaining(model, explainer, new, np.arange(len(rows)), about, 3))
            seconds = time.process_time() - started
        times = f"{leaderboard:.1f} s", f"{seconds:.1f} s", f"{seconds / leaderboard:.2f}"
        size = f"{len(task.y):,} × {len(task.used)}"
        print_row(path.stem, size, method, *times, *closeness(task, model, explainer, rows[:CHECKED_ROWS]))


def main(arguments: list[str]) -> None:
    load_libraries()
    print_head("table", "size", "method", "leaderboard", "reasons", "ratio", "covered", "error")
    given = list(zip(map(Path, arguments[::2]), arguments[1::2], strict=True))
    for path, target in given or [(sample.path, sample.target) for sample in SAMPLES]:
        measure(path, target)


if __name__ == "__main__":
    main(sys.argv[1:])
