"""What acting on the first rows of a ranked list brings, for a list of any length."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.analysis.calibration import calibration
from ensemble_core.analysis.held_out import held_out
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.task import Task
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.spec import Method
from ensemble_core.stats.correction import Correction
from ensemble_core.wording import quoted

_STANDARD_ERRORS = 1.96
"""For a 95% interval."""


class Stakes(NamedTuple):
    """What acting on a row costs and brings, in any one unit."""

    value: float | str
    """Of a success: a number, or the name of a column that holds each row's."""
    cost: float = 0.0
    """Of acting on one row."""
    success: float = 1.0
    """How often acting succeeds with a row that really is of the class."""


def value_columns(task: Task) -> list[str]:
    """Those that can hold the value of a success."""
    numbers = (column.name for column in task.table.columns if column.kind == "number")
    return [name for name in numbers if name != task.options.target]


def stakes_of(task: Task, value: float | str | None, cost: float | None, success: float | None) -> Stakes | None:
    """The stakes, checked; None if none are given."""
    if value is None:
        if cost is None and success is None:
            return None
        raise InputError("A gain also needs the value of a success: a number, or a column's name.")
    if not task.classes:
        raise InputError("A gain needs a target of classes, and this one is a number. Leave the value out.")
    stakes = Stakes(value, cost or 0.0, 1.0 if success is None else success)
    if isinstance(value, str) and value not in value_columns(task):
        known = quoted(value_columns(task), 30) or "none"
        raise InputError(f"The value is a number or a column of numbers, not {value!r}. Such columns are: {known}.")
    if not isinstance(value, str) and not 0 <= value < math.inf:
        raise InputError(f"The value of a success is a number from 0 up, not {value:g}.")
    if not 0 <= stakes.cost < math.inf:
        raise InputError(f"The cost of acting is a number from 0 up, not {stakes.cost:g}.")
    if not 0 <= stakes.success <= 1:
        raise InputError(f"The success rate is a share from 0 to 1, such as 0.3, not {stakes.success:g}.")
    return stakes


def class_to_find(task: Task, label: object = None) -> int:
    """The position of this class; by default of the class of interest, or else of the rarest."""
    if label is None:
        return int(np.bincount(task.y).argmin()) if task.positive is None else task.positive
    if str(label) not in task.classes:
        known = f"Its classes are {quoted(task.classes, 30)}." if task.classes else "It is a number."
        raise InputError(f"The target has no class {str(label)!r}. {known}")
    return task.classes.index(str(label))


def values_of(task: Task, rows: pd.DataFrame, stakes: Stakes | None) -> Array:
    """The value of a success with each of these rows. A blank gets the table's median."""
    if stakes is None or not isinstance(stakes.value, str):
        return np.full(len(rows), 1.0 if stakes is None else stakes.value)
    if stakes.value not in rows:
        raise InputError(f"The file has no column “{stakes.value}” to take the values from. Add it, or give a number.")
    usual = np.nan_to_num(task.table.frame[stakes.value].median())
    return np.asarray(rows[stakes.value].fillna(usual), float)


@dataclass(frozen=True, eq=False)
class Payoff:
    """Each array has an entry for every length of the list, from none of the rows to all."""

    found: Array
    """How many rows of the class the list holds."""
    gain: Array | None
    """After costs. None without stakes."""
    evidence: Array
    """How many held-out rows vouch for a list that long."""
    best: int
    """How many rows are each expected to bring more than they cost."""

    @classmethod
    def of(cls, hits: Array, chances: Array, values: Array, evidence: Array, stakes: Stakes | None) -> Payoff:
        """For rows in the list's order. `hits` are what each counts towards the class."""
        found = np.append(0, np.cumsum(hits))
        evidence = np.append(1, evidence)
        if stakes is None:
            return cls(found, None, evidence, 0)
        gain = np.append(0, np.cumsum(stakes.success * values * hits - stakes.cost))
        return cls(found, gain, evidence, int(np.count_nonzero(stakes.success * values * chances > stakes.cost)))

    @property
    def rows(self) -> int:
        return len(self.found) - 1

    def likely(self, length: int) -> tuple[int, int]:
        """A 95% interval for `found` among fresh rows, from both their luck and that of the held-out rows."""
        share = (self.found[length] + 0.5) / (length + 1)
        margin = _STANDARD_ERRORS * math.sqrt(length * share * (1 - share) * (1 + length / self.evidence[length]))
        return max(round(self.found[length] - margin), 0), min(round(self.found[length] + margin), length)

    def at_random(self, totals: Array, length: int) -> float:
        """What `found` or `gain` would be for as many rows picked at random."""
        return float(totals[-1] * length / self.rows)


@dataclass(frozen=True, eq=False)
class TrackRecord:
    """A method's held-out chances of one class, and what came of them. The rows are shuffled, so ties are fair."""

    task: Task
    about: int
    correction: Correction
    rows: Array
    folds: Array
    chances: Array
    is_member: Array

    @property
    def name(self) -> str:
        """Of the class."""
        return self.task.class_name(self.task.classes[self.about])

    def chances_in(self, outputs: Outputs) -> Array:
        """As they are stated to the user."""
        return self.correction(outputs)[:, self.about].astype(float)

    def came_true(self, chances: Array, among: Array | slice = slice(None)) -> Array:
        """How often rows that were given such chances really were of the class."""
        curve = Correction.learn(self.is_member[among].astype(np.intp), _both_ways(self.chances[among]), shared=False)
        return curve(_both_ways(chances))[:, 1]

    def values(self, stakes: Stakes | None) -> Array:
        return values_of(self.task, self.task.table.frame, stakes)[self.task.rows[self.rows]]

    def payoff(self, stakes: Stakes | None) -> Payoff:
        """What really happened. Whether a row is worth acting on is judged by the other folds alone."""
        values = self.values(stakes)
        fair = np.empty(len(values))
        for inside in (self.folds == fold for fold in np.unique(self.folds)):
            fair[inside] = self.came_true(self.chances[inside], ~inside)
        order = np.lexsort((-self.chances, -self.chances * values))
        return Payoff.of(self.is_member[order], fair[order], values[order], np.arange(1, len(order) + 1), stakes)

    def outlook(self, chances: Array, values: Array, stakes: Stakes | None) -> Payoff:
        """What to expect of new rows, given in the list's order."""
        earlier = np.sort(self.chances * self.values(stakes))
        as_high = len(earlier) - np.searchsorted(earlier, chances * values)
        expected = self.came_true(chances)
        evidence = np.maximum(as_high, math.isqrt(len(earlier)))  # the fewest that a step of the curve rests on
        return Payoff.of(expected, expected, values, evidence, stakes)


def track_record(study: Study, method: Method, about: int) -> TrackRecord:
    """For the class at this position."""
    held = held_out(study, method)
    held = held.take(np.random.default_rng(0).permutation(len(held.y)))
    correction = calibration(study, method).correction
    chances = correction(held.outputs)[:, about].astype(float)
    return TrackRecord(study.task, about, correction, held.rows, held.folds, chances, held.y == about)


def _both_ways(chances: Array) -> Outputs:
    return np.column_stack([1 - chances, chances])
