"""How often the reader finds the totals that a table has, and takes an ordinary row for one.

Run `python benchmarks/totals.py [--tables 300]`.
"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.reading.totals import find_totals

Shape = tuple[int, int]
KINDS: dict[str, Callable[[np.random.Generator, Shape], Array]] = {
    "flags": lambda random, shape: random.binomial(1, 0.3, shape),
    "small counts": lambda random, shape: random.poisson(2, shape),
    "cumulative": lambda random, shape: random.poisson(3, shape).cumsum(axis=0),
    "signed": lambda random, shape: random.normal(size=shape).round(2),
    "amounts": lambda random, shape: random.lognormal(3, 1, shape).round(2),
    "sorted, long tail": lambda random, shape: np.sort(random.lognormal(3, 2.5, shape).round(), axis=0),
    "mostly zero": lambda random, shape: random.binomial(1, 0.1, shape) * random.integers(1, 50, shape),
    "in proportion": lambda random, shape: np.outer(random.integers(1, 9, shape[0]), random.uniform(1, 9, shape[1])),
}


def with_totals(values: Array, groups: int) -> tuple[Array, list[int]]:
    """A total under each of so many groups of rows, and where these are."""
    blocks = [np.vstack([block, block.sum(axis=0)]) for block in np.array_split(values, groups)]
    return np.vstack(blocks), (np.cumsum([len(block) for block in blocks]) - 1).tolist()


def found(values: Array) -> list[int]:
    return list(find_totals(pd.DataFrame(values, dtype=float)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=300)
    tables = parser.parse_args().tables
    print(f"{'of ' + str(tables):<20}{'false alarm':>12}{'total found':>12}{'4 subtotals':>12}")
    for name, make in KINDS.items():
        random = np.random.default_rng(0)
        alarms = totals = subtotals = 0
        for _ in range(tables):
            values = make(random, (int(random.choice([30, 100, 500])), int(random.choice([1, 2, 3, 5, 10, 30]))))
            alarms += bool(found(values))
            table, rows = with_totals(values, 1)
            totals += found(table) == rows
            table, rows = with_totals(values, 4)
            subtotals += found(table) == rows
        print(f"{name:<20}{alarms:>12}{totals:>12}{subtotals:>12}", flush=True)


if __name__ == "__main__":
    main()
