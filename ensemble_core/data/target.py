"""The column to predict: which one, as classes or as a number, and its values."""

import difflib

import numpy as np
import pandas as pd

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks.columns import is_running_number
from ensemble_core.data.checks.common import words
from ensemble_core.data.schema import coded, label_of
from ensemble_core.data.table import Table
from ensemble_core.data.task import TaskKind
from ensemble_core.errors import InputError

MIN_ROWS = 10
MAX_CLASSES = 200
MOST_GRADES = 10
MOST_NUMBERED_CLASSES = 30

_SHORTEST_COUNT = 6
"""Up to this many values from 0 could be a scale from 0 to 5."""
_THIN_TAIL = 0.03
"""The share of the rows that have a count's two highest values."""
_NEARLY_UNIQUE = 0.8
"""With this many different values for each row, most classes would have a single row."""
_TARGET_NAMES = {"target", "class", "classes", "label", "outcome", "y"}
_TARGET_WORDS = {
    *("target", "label", "outcome", "churn", "churned", "survived", "diagnosis", "species", "failure"),
    *("fraud", "attrition", "exited"),
}
_CLASS_WORDS = {"class", "label", "category", "type", "code", "digit"}
_COUNT_WORDS = {"count", "sales", "sold", "quantity", "qty", "units", "visits", "orders", "amount", "total"}


def column_named(table: Table, name: str) -> pd.Series:
    """That column, or an error that guesses which was meant."""
    if name in table.frame.columns:
        return table.frame[name]
    names = {column.name.casefold(): column.name for column in table.columns}
    close = difflib.get_close_matches(name.casefold(), names, n=1)
    shown = ", ".join(repr(column.name) for column in table.columns[:20])
    hint = f"Did you mean {names[close[0]]!r}?" if close else f"Choose one of its columns, such as {shown}."
    raise InputError(f"The table has no column named {name!r}. {hint}")


def suggest_target(table: Table) -> str:
    """A column that is named like a target, or else the last one that could be predicted."""

    def promise(name: str) -> tuple[bool, bool]:
        return name.casefold() in _TARGET_NAMES, bool(_TARGET_WORDS.intersection(words(name)[-1:]))

    names = [column.name for column in reversed(table.columns) if column.kind in ("number", "category")]
    for name in sorted(names, key=promise, reverse=True):
        column = table.frame[name]
        most = len(column) if column.dtype.kind == "f" else MAX_CLASSES
        if 1 < column.nunique() <= most and not is_running_number(column):
            return name
    return table.columns[-1].name


def possible_kinds(table: Table, target: str) -> tuple[TaskKind, ...]:
    """The sensible ways to predict this column, the default first."""
    column = column_named(table, target)
    if column.dtype.kind != "f":
        return ("classification",)
    counts = column.value_counts().sort_index()
    values = counts.index.to_numpy()
    if len(values) <= 2:
        return ("classification",)
    if len(values) > MOST_NUMBERED_CLASSES or counts.sum() < 2 * len(values):
        return ("regression",)
    if _CLASS_WORDS.intersection(words(target)[-1:]):
        return ("classification", "regression")
    # Grades stop at the top of their scale; a count starts at nought and peters out.
    peters_out = values[0] == 0 and len(values) > _SHORTEST_COUNT and counts.iloc[-2:].sum() < _THIN_TAIL * counts.sum()
    is_count = peters_out or _COUNT_WORDS.intersection(words(target)[-2:])
    if len(values) > MOST_GRADES or is_count or (values % 1).any():
        return ("regression", "classification")
    return ("classification", "regression")


def target_values(column: pd.Series, kind: TaskKind) -> tuple[Array, tuple[str, ...]]:
    """`Task.y` and `Task.classes`, from a column with no blanks."""
    name = column.name
    if len(column) < MIN_ROWS:
        raise InputError(
            f"The table has only {wording.count(len(column), 'row')} with a value for {name!r}, and a comparison needs "
            f"at least {MIN_ROWS}. Add rows, or choose another column to predict."
        )
    if column.dtype.kind == "M":
        raise InputError(
            f"The target {name!r} holds dates, which cannot be predicted. Choose a category or a number, "
            "such as the days from one date to another."
        )
    if (column == column.iloc[0]).all():
        raise InputError(
            f"The target {name!r} holds only one value, {label_of(column.iloc[0])!r}, so there is nothing "
            "to predict. Choose another column."
        )
    if kind == "classification":
        return _classes(column)
    if column.dtype.kind != "f":
        raise InputError(
            f"The target {name!r} holds labels such as {str(column.iloc[0])!r}, so it cannot be predicted as "
            "a number. Predict it as a category, or change the column's kind to number."
        )
    return column.to_numpy(float, copy=True), ()


def _classes(column: pd.Series) -> tuple[Array, tuple[str, ...]]:
    count = column.nunique()
    step = "Predict it as a number." if column.dtype.kind == "f" else "Choose a column with fewer values."
    if count > _NEARLY_UNIQUE * len(column):
        raise InputError(
            f"The target {column.name!r} has a different value in nearly every row ({count:,} in "
            f"{len(column):,} rows), like an identifier or free text, so it has no classes to learn. {step}"
        )
    if count > MAX_CLASSES:
        raise InputError(
            f"The target {column.name!r} has {count:,} different values, and the limit is {MAX_CLASSES} classes. {step}"
        )
    codes, labels = coded(column)
    return codes.astype(np.intp), labels
