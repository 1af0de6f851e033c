"""What to predict, from which columns, as the plain arrays that fits work on."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.size import TableSize
from ensemble_core.data.table import Table
from ensemble_core.data.text import Texts
from ensemble_core.notices import Notice

TaskKind = Literal["classification", "regression"]

FILE_ORDER = "row number"
"""As `TaskOptions.time`, the rows' order in the file, unless a column has this name."""


@dataclass(frozen=True)
class TaskOptions:
    """The user's choices. `None` and empty mean "make the safe choice"."""

    target: str
    kind: TaskKind | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    """Columns to use although a check left them out or doubts them."""
    positive: str | None = None
    balance: bool = False
    """Weight the rows so that every class counts the same in training."""
    group: str | None = None
    time: str | None = None
    copies_together: bool | None = None
    sample_rows: int | None = None
    drop_classes: tuple[str, ...] = ()
    """Classes whose rows are left out."""
    find_group: bool = True
    """Without `group` or `time`, make folds by a repeated identifier if the table has one."""
    find_time: bool = True
    """Without `group` or `time`, make folds by a date if rows that are close in time are alike."""
    keep_synthetic: bool = False
    """Study rows that were made up by interpolating between others, as SMOTE does."""
    log_target: bool = False
    """Learn a number on a log scale. Predictions and scores stay in its own units."""


@dataclass(frozen=True)
class Feature:
    """One column of `Task.x`. A date gives several, told apart by `part`."""

    column: str
    levels: tuple[str, ...] = ()
    """A category's labels in the order of their codes; empty for a number or a text."""
    part: str = ""
    text: bool = False
    """Free text. Equal texts have equal codes, and the texts themselves stay in the table."""

    @property
    def is_number(self) -> bool:
        """Whether its values are amounts, and not codes."""
        return not self.levels and not self.text


@dataclass(frozen=True, eq=False)
class Task:
    """A table with its target, as the checks left it."""

    table: Table
    options: TaskOptions
    rows: Array
    """The positions in the table of the rows that are studied."""
    x: Array
    """[row, feature] float64: numbers as read, and codes of labels and texts; NaN where missing."""
    y: Array
    """Positions in `classes`, or float64 numbers."""
    features: tuple[Feature, ...]
    classes: tuple[str, ...]
    """Empty for regression."""
    positive: int | None
    """With two classes, the position of the one that precision, recall and the cut-off speak of."""
    units: Array
    """Integers from 0. Rows of one unit (a group, copies of a row, one moment) are never split apart.

    With `time`, a later moment has a larger unit.
    """
    metric: str
    """The metric that suits this table."""
    notices: tuple[Notice, ...]
    """The checks' notices; the reader's are on the table."""
    group: str | None = None
    """The column that folds are made by, whether the user chose it or a check did."""
    found_time: str | None = None
    """The column that a check chose to order the folds by."""

    @property
    def time(self) -> str | None:
        """The column that folds are ordered by, whether the user chose it or a check did."""
        return self.options.time or self.found_time

    @property
    def kind(self) -> TaskKind:
        return "classification" if self.classes else "regression"

    @property
    def used(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(feature.column for feature in self.features))

    @property
    def class_counts(self) -> dict[str, int]:
        if not self.classes:
            return {}
        return dict(zip(self.classes, np.bincount(self.y, minlength=len(self.classes)).tolist(), strict=True))

    def class_name(self, label: str) -> str:
        """A class in the user's terms, as in “Churn: Yes”."""
        return f"{self.options.target}: {label}"

    @cached_property
    def effective_rows(self) -> float:
        """How many independent rows, of even classes or a bell-shaped number, would give scores as precise."""
        units = int(self.units.max()) + 1
        if self.metric == "accuracy":
            return units
        if self.classes:
            shares = np.unique(self.y, return_counts=True)[1] / len(self.y)
            return float(units * len(shares) ** 2 / np.sum(1 / shares))
        deviations = self.y - self.y.mean()
        squares = (deviations / np.abs(deviations).max()) ** 2
        bell_curve = 2  # the variance of a standard normal's square
        return float(units * bell_curve / np.fmax((squares / squares.mean()).var(), bell_curve))

    @cached_property
    def size(self) -> TableSize:
        levels = [len(feature.levels) for feature in self.features]
        return TableSize.of(len(self.y), levels, sum(feature.text for feature in self.features), len(self.classes))

    @cached_property
    def texts(self) -> dict[int, Texts]:
        """For each text feature, what its codes in `x` stand for."""
        return texts_of(self.table.frame, self.features, self.x, self.rows)

    @cached_property
    def digest(self) -> str:
        """Changes whenever anything that a fit can see does."""
        facts = (self.features, self.classes, self.positive, self.options.balance, self.options.log_target, self.time)
        digest = hashlib.sha256(repr(facts).encode())
        for array in (self.x, self.y, self.units):
            digest.update(np.ascontiguousarray(array).data)
        for texts in self.texts.values():
            digest.update(repr(texts.strings).encode())
        return digest.hexdigest()


def texts_of(frame: pd.DataFrame, features: Sequence[Feature], x: Array, rows: Array | None = None) -> dict[int, Texts]:
    """By text feature, what the codes in `x` stand for. `x` is the matrix of the frame, or of these `rows` of it."""
    found = {}
    for place in (place for place, feature in enumerate(features) if feature.text):
        written = np.flatnonzero(~np.isnan(x[:, place]))
        codes, firsts = np.unique(x[written, place].astype(np.intp), return_index=True)
        examples = written[firsts] if rows is None else rows[written[firsts]]
        strings = np.full(codes.max(initial=0) + 1, "", object)
        strings[codes] = frame[features[place].column].iloc[examples].astype(str).tolist()
        found[place] = Texts(strings.tolist())
    return found
