"""One case's values: those of a typical row or of a real one, and changes to them."""

import difflib
from collections.abc import Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from ensemble_core.arrays import evenly_spaced
from ensemble_core.data.task import Feature, Task
from ensemble_core.errors import InputError
from ensemble_core.model.new_rows import NewRows, Schema, read_new
from ensemble_core.wording import quoted

Values = dict[str, Any]
"""By column that the model reads. A blank is None."""

_ENOUGH_ROWS = 20_000
"""For a steady median."""


def studied_cells(task: Task, column: str) -> pd.Series:
    """Of a long table, an even sample."""
    return task.table.frame[column].iloc[task.rows[evenly_spaced(len(task.rows), _ENOUGH_ROWS)]]


def first_features(features: tuple[Feature, ...]) -> dict[str, Feature]:
    """By column, the feature that tells what kind it is. A date has several."""
    return {feature.column: feature for feature in reversed(features)}


def typical_values(task: Task, share: float = 0.5) -> Values:
    """The commonest label, and the number, date or length of text that this share of the rows lie below."""
    features = first_features(task.features)
    return {column: _typical(studied_cells(task, column), features[column], share) for column in task.used}


def row_values(frame: pd.DataFrame, used: tuple[str, ...], row: object) -> Values:
    """Of this row of a table's frame, counted from 1."""
    if isinstance(row, bool) or not isinstance(row, Integral) or not 1 <= int(row) <= len(frame):
        raise InputError(f"The row is a whole number from 1 to {len(frame):,}, not {row!r}.")
    cells = frame.iloc[int(row) - 1]
    return {column: None if pd.isna(cells[column]) else cells[column] for column in used}


def starting_values(task: Task, row: int | None) -> Values:
    """Of this row of the table, or else of a typical one."""
    return typical_values(task) if row is None else row_values(task.table.frame, task.used, row)


def read_case(schema: Schema, start: Values, changes: Mapping[str, Any]) -> NewRows:
    """The case as a row to score. A change that would only be taken for a blank is refused."""
    for column in changes.keys() - start.keys():
        close = difflib.get_close_matches(str(column), start, 1)
        hint = f"Did you mean {close[0]!r}?" if close else f"It reads {quoted(schema.used, 30)}."
        raise InputError(f"The model does not read a column {column!r}. {hint}")
    case = read_new(schema, pd.DataFrame([start | dict(changes)]))
    features = first_features(schema.features)
    for column, value in changes.items():
        feature = features[column]
        if not _is_blank(value) and np.isnan(case.x[0, schema.features.index(feature)]):
            wanted = "a date" if feature.part else "a number"
            wanted = f"one of {quoted(feature.levels, 20)}" if feature.levels else wanted
            raise InputError(f"“{column}” takes {wanted}, not {value!r}.")
    return case


def _typical(cells: pd.Series, feature: Feature, share: float) -> Any:
    if feature.levels:
        commonest = cells.value_counts(dropna=False).index[0]
        return None if pd.isna(commonest) else commonest
    ranked = cells.dropna().sort_values(key=(lambda texts: texts.astype("str").str.len()) if feature.text else None)
    return ranked.iloc[int(share * (len(ranked) - 1))] if len(ranked) else None


def _is_blank(value: Any) -> bool:
    return not value.strip() if isinstance(value, str) else pd.isna(value) is True
