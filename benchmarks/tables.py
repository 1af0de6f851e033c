"""The tables that are timed: one real, the rest generated from a seed. The target is the last column.

python -m benchmarks.tables FOLDER
"""

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification, make_friedman1

from ensemble_core.arrays import Array

VEHICLE = Path(__file__).resolve().parent.parent / "sample_data" / "vehicle.csv"


def as_table(x: Array, target: Array) -> pd.DataFrame:
    return pd.DataFrame(x).add_prefix("x").assign(target=target)


def clusters(rows: int, columns: int, classes: int, decimals: int, gap: float = 1.0) -> pd.DataFrame:
    """Overlapping clusters, with redundant and useless columns and a few wrong labels."""
    x, y = make_classification(
        rows,
        columns,
        n_informative=columns // 2,
        n_redundant=columns // 4,
        n_classes=classes,
        class_sep=gap,
        flip_y=0.05,
        random_state=0,
    )
    return as_table(x.round(decimals), np.char.add("class ", y.astype(str)))


def numbers(rows: int) -> pd.DataFrame:
    x, y = make_friedman1(rows, 10, noise=1.0, random_state=0)
    return as_table(x.round(3), y.round(2))


def customers(rows: int) -> pd.DataFrame:
    """Ten categories and four numbers, one of them with gaps; about a third of the customers leave."""
    rng = np.random.default_rng(0)
    table, risk = pd.DataFrame(), np.zeros(rows)
    for index, levels in enumerate((2, 2, 2, 3, 3, 3, 4, 5, 8, 12)):
        codes = rng.choice(levels, rows, p=rng.dirichlet(np.full(levels, 4.0)))
        table[f"kind{index}"] = np.array(list("abcdefghijkl"))[codes]
        risk += rng.normal(0, 0.5, levels)[codes]
    months, age, calls = rng.integers(1, 73, rows), rng.integers(18, 80, rows), rng.poisson(2, rows)
    bill = rng.lognormal(4, 0.5, rows).round(2)
    risk += 1.5 * (calls > 3) + np.log(bill) * (months < 12) / 2 - months / 40
    leaves = risk - risk.mean() + rng.logistic(size=rows) > 1
    table = table.assign(months=months, age=age, calls=calls, bill=np.where(rng.random(rows) < 0.03, np.nan, bill))
    return table.assign(target=np.where(leaves, "left", "stayed"))


CORE: dict[str, Callable[[], pd.DataFrame]] = {
    "small_two_classes": partial(clusters, 800, 8, 2, decimals=2, gap=0.7),
    "vehicle": partial(pd.read_csv, VEHICLE),
    "middling_two_classes": partial(clusters, 7_000, 20, 2, decimals=4),
    "middling_six_classes": partial(clusters, 7_000, 30, 6, decimals=1, gap=2.0),
}
"""The four kinds of table that the geometric mean is taken over."""

TABLES = CORE | {"regression": partial(numbers, 2_000), "categories": partial(customers, 3_000)}


def write_table(name: str, folder: Path) -> Path:
    path = folder / f"{name}.csv"
    TABLES[name]().to_csv(path, index=False)
    return path


if __name__ == "__main__":
    for table_name in TABLES:
        print(write_table(table_name, Path(sys.argv[1])))
