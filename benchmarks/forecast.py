"""The forecast beside the processor time, for one outer fit of each method on awkward tables.

python benchmarks/forecast.py [METHOD ...]
"""

import sys
import time
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.engine.plan import forecast_work
from ensemble_core.engine.running.inline import load_libraries
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.run import Run
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, new_study

METHODS = ("tree", "linear", "knn", "random_forest", "bagging:tree", "adaboost:tree", "gbdt", "xgboost", "stacking")
MEMBERS = 10
"""The time of an ensemble is that of one member times their number, so a few will do."""
TELLING_SHARE = 0.25
"""Of a category's cells, and of a text's words, those that follow from the class."""
AS_LETTERS = str.maketrans("0123456789", "abcdefghij")


class Shape(NamedTuple):
    rows: int
    classes: int
    numbers: int = 4
    categories: int = 0
    levels: int = 0
    text: bool = False


SHAPES = {
    "numbers": Shape(4000, 2, numbers=20),
    "indicators": Shape(4000, 2, categories=10, levels=30),
    "200 classes": Shape(2000, 200),
    "level means": Shape(2000, 200, categories=2, levels=50),
    "text": Shape(2000, 20, text=True),
}


def task_of(shape: Shape) -> Task:
    rng = np.random.default_rng(0)
    y = np.arange(shape.rows) % shape.classes

    def codes(levels: int) -> list[str]:
        of_class = rng.integers(levels, size=shape.classes)[y]
        drawn = np.where(rng.random(shape.rows) < TELLING_SHARE, of_class, rng.integers(levels, size=shape.rows))
        return [f"level{code}".translate(AS_LETTERS) for code in drawn]

    numbers = rng.normal(size=(shape.classes, shape.numbers))[y] + 2 * rng.normal(size=(shape.rows, shape.numbers))
    frame = pd.DataFrame(numbers).add_prefix("number")
    for place in range(shape.categories):
        frame[f"category{place}"] = codes(shape.levels)
    if shape.text:
        frame["note"] = [" ".join(words) for words in zip(*(codes(500) for _ in range(20)), strict=True)]
    options = TaskOptions("y", keep=tuple(frame), find_group=False)
    return make_task(read_table(frame.assign(y=[f"class{code}" for code in y])), options)


def main() -> None:
    load_libraries()
    with Pool(start_workers(0)) as pool:
        for name, shape in SHAPES.items():
            study = new_study(task_of(shape), Design(tuple(sys.argv[1:]) or METHODS, members=MEMBERS))
            print(f"\n{name}: {study.task.size}\n{'':20}forecast  measured")
            for method in study.methods:
                fits = study.outer_fits(method)[:1]
                forecast = sum(forecast_work(study, fits).values())
                started = time.process_time()
                study = pool.finish(Run(study, fits))
                print(f"{method.id:20}{forecast:8.2f}{time.process_time() - started:10.2f}", flush=True)


if __name__ == "__main__":
    main()
