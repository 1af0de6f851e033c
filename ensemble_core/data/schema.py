"""Columns as features, and any table as the matrix of those features."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.task import Feature
from ensemble_core.errors import InputError

_DAY = np.timedelta64(1, "D")
_EPOCH = np.datetime64("1970-01-01")

DATE_PARTS: dict[str, Callable[[Array], Array]] = {
    "days since 1970": lambda dates: (dates - _EPOCH) / _DAY,
    "month": lambda dates: pd.DatetimeIndex(dates).month.to_numpy(float),
    "day of month": lambda dates: pd.DatetimeIndex(dates).day.to_numpy(float),
    "weekday": lambda dates: pd.DatetimeIndex(dates).dayofweek.to_numpy(float) + 1,
    "hour": lambda dates: pd.DatetimeIndex(dates).hour.to_numpy(float),
}


def label_of(value: object) -> str:
    """The number 5.0 reads "5", as it did in the file."""
    return repr(float(value) + 0.0).removesuffix(".0") if isinstance(value, float) else str(value)


def coded(column: pd.Series) -> tuple[Array, tuple[str, ...]]:
    """Each row's position among the labels that occur (-1 for a blank), and those labels in order."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes = column.array.codes
        occurs = np.bincount(codes.astype(np.intp) + 1, minlength=len(column.dtype.categories) + 1)[1:] > 0
        positions = np.append(np.cumsum(occurs) - 1, -1)
        return positions[codes], tuple(map(label_of, column.dtype.categories[occurs].tolist()))
    codes, values = pd.factorize(column, sort=True)
    return codes, tuple(map(label_of, values.tolist()))


def varies(values: Array) -> bool:
    """Whether two of the values differ, blanks aside."""
    return bool(np.fmin.reduce(values) < np.fmax.reduce(values))


def features_of(column: pd.Series) -> tuple[Feature, ...]:
    name = str(column.name)
    if column.dtype.kind == "M":
        dates = column.dropna().to_numpy("datetime64[us]")
        distinct = pd.unique(dates.astype("datetime64[h]")).astype(dates.dtype)
        timeline, *cycles = DATE_PARTS
        parts = [part for part in cycles if len(distinct) and varies(DATE_PARTS[part](distinct))]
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
    by_feature = np.empty((len(features), len(frame)))
    unseen = {}
    for values, feature in zip(by_feature, features, strict=True):
        column = frame[feature.column]
        values[:] = _values(column, feature)
        blank = np.isnan(values)
        if blank.any() and (lost := int(blank.sum() - column.isna().sum())):
            unseen[feature.column] = lost
    return np.ascontiguousarray(by_feature.T), unseen


def _values(column: pd.Series, feature: Feature) -> Array:
    if feature.part:
        return DATE_PARTS[feature.part](_dates(column))
    if feature.levels:
        codes, labels = coded(column)
        positions = {label: position for position, label in enumerate(feature.levels)}
        return np.array([*(positions.get(label, np.nan) for label in labels), np.nan])[codes]
    if column.dtype.kind not in "fiub":
        column = pd.to_numeric(column.astype(str), errors="coerce")
    return np.asarray(column, dtype=float)


def _dates(column: pd.Series) -> Array:
    if column.dtype.kind != "M":
        column = pd.to_datetime(column.astype(str), errors="coerce", format="ISO8601", utc=True)
    return np.asarray(column.to_numpy("datetime64[us]"))
