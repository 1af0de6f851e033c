"""Columns as features, and any table as the matrix of those features."""

from collections.abc import Callable, Sequence
from itertools import groupby

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.task import Feature
from ensemble_core.errors import InputError

_ROWS_AT_ONCE = 4096  # turning columns into rows is quickest in blocks that fit the cache
_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01")

DATE_PARTS: dict[str, Callable[[Array], Array]] = {
    "days since 1970": lambda dates: (dates - _EPOCH) / _DAY,
    "month": lambda dates: pd.DatetimeIndex(dates).month.to_numpy(float),
    "day of month": lambda dates: pd.DatetimeIndex(dates).day.to_numpy(float),
    "weekday": lambda dates: pd.DatetimeIndex(dates).day_of_week.to_numpy(float) + 1,
    "hour": lambda dates: pd.DatetimeIndex(dates).hour.to_numpy(float),
}


def label_of(value: object) -> str:
    """The number 5.0 reads "5", as it did in the file."""
    return repr(float(value) + 0.0).removesuffix(".0") if isinstance(value, float) else str(value)


def coded(column: pd.Series) -> tuple[Array, tuple[str, ...]]:
    """Each row's position among the labels that occur (-1 for a blank), and those labels in order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        values = np.asarray(column.dtype.categories)
        occurs = np.zeros(len(values) + 1, bool)
        occurs[codes] = True
        if not occurs[:-1].all():
            codes = np.append(np.cumsum(occurs[:-1]) - 1, -1)[codes]
            values = values[occurs[:-1]]
    else:
        codes, values = pd.factorize(column, sort=True)
    return codes, tuple(map(label_of, values.tolist()))


def varies(values: Array) -> bool:
    """Whether two of the values differ, blanks aside."""
    return any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in (values[:100], values))


def features_of(column: pd.Series, is_text: bool = False) -> tuple[Feature, ...]:
    """One feature for a number, a category or a text; for a date, one for each part that varies."""
    name = str(column.name)
    if is_text:
        return (Feature(name, text=True),)
    if column.dtype.kind == "M":
        dates = pd.unique(_dates(column))
        timeline, *cycles = DATE_PARTS
        parts = [part for part in cycles if varies(DATE_PARTS[part](dates))]
        return tuple(Feature(name, part=part) for part in (timeline, *parts))
    # A number that is either 1 or blank is a tick box: filling in its blanks would erase it.
    if column.dtype.kind == "f" and varies(column.to_numpy()):
        return (Feature(name),)
    return (Feature(name, coded(column)[1]),)


def matrix(frame: pd.DataFrame, features: Sequence[Feature]) -> tuple[Array, dict[str, int]]:
    """`Task.x` for any table with these columns, and by column the count of cells that had to become blanks.

    Those are the labels that training never saw, and words where it saw numbers or dates.
    """
    absent = [name for name in dict.fromkeys(f.column for f in features) if name not in frame.columns]
    if absent:
        raise InputError(
            f"The table lacks {', '.join(map(repr, absent))}, which the methods learned from. "
            "Add what is missing, under the same name."
        )
    values = []
    unseen = {}
    for name, parts in groupby(features, lambda feature: feature.column):
        converted, lost = _convert(frame[name], list(parts))
        values += converted
        if lost:
            unseen[name] = lost
    x = np.empty((len(frame), len(features)))
    for start in range(0, len(x), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        x[rows] = np.array([column[rows] for column in values]).T
    return x, unseen


def _convert(column: pd.Series, parts: list[Feature]) -> tuple[list[Array], int]:
    """One column's features, and how many of its cells they could not hold."""
    if parts[0].text:
        codes, _ = pd.factorize(column)
        return [np.where(codes < 0, np.nan, codes)], 0
    if levels := parts[0].levels:
        codes, labels = coded(column)
        positions = {label: position for position, label in enumerate(levels)}
        lookup = np.array([*(positions.get(label, np.nan) for label in labels), np.nan], np.float32)
        unknown = np.flatnonzero(np.isnan(lookup[:-1]))
        return [lookup[codes]], int(np.isin(codes, unknown).sum()) if len(unknown) else 0
    if parts[0].part:
        codes, dates = pd.factorize(_dates(column), use_na_sentinel=False)
        values = [DATE_PARTS[feature.part](dates)[codes] for feature in parts]
    elif column.dtype.kind in "fiub":
        return [np.asarray(column, dtype=float)], 0
    else:
        values = [np.asarray(pd.to_numeric(column.astype(str), errors="coerce"), dtype=float)]
    return values, int(np.isnan(values[0]).sum() - column.isna().sum())


def _dates(column: pd.Series) -> Array:
    if column.dtype.kind != "M":
        column = pd.to_datetime(column.astype(str), errors="coerce", format="ISO8601", utc=True)
    return np.asarray(column.to_numpy("datetime64[us]"))
