"""Folds by time, and the search for an order in which neighbouring rows have alike targets."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np
import pandas as pd

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks import both_ways
from ensemble_core.data.checks.columns import is_running_number
from ensemble_core.data.checks.common import column_of, noting, only_rows
from ensemble_core.data.checks.likeness import comparable, comparable_target, compared_features, one_of_each
from ensemble_core.data.sampling import stretches
from ensemble_core.data.task import FILE_ORDER, Task
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

_FEWEST_MOMENTS = 6  # five folds, and a past for the first
_FEWEST_ROWS = 30
_MOST_ROWS = 10_000
_MOST_ORDERS = 4  # of dates, and of numbers that count time
_MOST_SERIES_COLUMNS = 3
_MOST_CLASSES = 10  # the commonest are enough to show drift
_SEARCHED_COLUMNS = 60
_MOSTLY = 0.9  # this share of the steps one way is a sorted column
_DATED_TO_FOLD = 0.75  # of the rows; folds by time leave the others out
_DATED_TO_ASK = 0.25  # with fewer, the neighbours that a method could lean on hardly move its score
_DRIFT = 0.1  # the least correlation between neighbours' targets that matters
_STRONG_DRIFT = 0.5  # for a column to show which rows are neighbours
_SERIES_DRIFT = 0.75  # in nearly every measurement; files that are merely in batches fall short
_FEWEST_VALUES = 10  # a coarser column that wanders is a factor of a sorted experiment
_STANDARD_ERRORS = 4
_UNEVEN_STEPS = 0.15  # steps within this share of each other are regular: months vary by a tenth
_TREND_DEGREE = 3
_RUNS_A_CLASS = 3  # a file with no more runs of each class is sorted by it, perhaps in a few stacked parts
_FEWEST_IN_SERIES = 8
_LIFETIME_DAYS = 15 * 365  # dates that are scattered over more than this are of births or buildings
_YEARS = (1900, 2100)
_UNIX_SECONDS = (631e6, 2209e6)  # from 1990 to 2040


def time_of(task: Task, name: str) -> pd.Series:
    """The column that orders the task's rows."""
    if name == FILE_ORDER and name not in task.table.frame:
        return pd.Series(task.rows, dtype=float, name=name)
    return column_of(task, name)


def missing_time_notice(count: int, name: str) -> Notice:
    """Says that rows with no time are left out."""
    message = f"{wording.count(count, 'row')} with no {name!r} {'is' if count == 1 else 'are'} left out."
    return Notice("missing_time", message, (name,), (ignore_time(),))


def ignore_time() -> Remedy:
    """Undoes folds by time, whether they were chosen or found."""
    return Remedy("Ignore the time order", {"time": None, "find_time": False})


def by_time(task: Task, name: str) -> Task:
    """The task with a unit for each moment, in order."""
    if undated := int(time_of(task, name).isna().sum()):
        task = noting(only_rows(task, np.flatnonzero(time_of(task, name).notna())), missing_time_notice(undated, name))
    column = time_of(task, name)
    if column.dtype.kind not in "fM":
        raise InputError(
            f"{name!r} holds labels, which have no order in time. Choose a date or a number, "
            "or change this column's kind to date."
        )
    units, moments = pd.factorize(column, sort=True)
    if len(moments) < 3:
        raise InputError(
            f"{name!r} has fewer than three different times, too few to learn from the past and test "
            "on the future. Choose a finer time column, or none."
        )
    why = f"Rows that are close in {name!r} have similar targets, so a test on shuffled rows would look too good. "
    message = (
        f"{why if task.found_time else ''}Each row is predicted from rows with an earlier {name!r}, so the earliest "
        "rows are never scored. Rows are not kept together by customer or other group: its past may inform its future."
    )
    return noting(replace(task, units=np.asarray(units)), Notice("time_order", message, (name,), (ignore_time(),)))


class Drift(IntEnum):
    """How strongly the table suggests that an order is the time of a drifting series."""

    NONE = 0
    POSSIBLE = 1
    LIKELY = 2
    """The target and the measurements wander as a series does, but there is no date."""
    CERTAIN = 3


@dataclass(frozen=True, eq=False)
class Order:
    """A sample of the rows, sorted by something that could be time."""

    name: str
    rows: Array
    times: Array
    is_date: bool
    drift: Drift


def find_orders(task: Task) -> list[Order]:
    """The dates, the numbers that could count time, and the file's own order. Related rows count once."""
    rows = one_of_each(task.units)
    if len(rows) < _FEWEST_ROWS:
        return []
    columns = [column for column in task.table.columns if column.name != task.options.target]
    dates = [column.name for column in columns if column.kind == "date"]
    numbers = [column.name for column in columns[:_SEARCHED_COLUMNS] if column.kind == "number"]
    counters = [name for name in numbers if name != task.group and _counts_time(task.table.frame[name])]
    names = dict.fromkeys([*dates[:_MOST_ORDERS], *counters[:_MOST_ORDERS], FILE_ORDER])
    return list(filter(None, (_order(task, name, rows) for name in names)))


def _counts_time(column: pd.Series) -> bool:
    """Years, alone or followed by month and day; Unix times; a running number; or steps with equally many rows."""
    values = column.to_numpy()[:_MOST_ROWS]
    values = values[~np.isnan(values)]
    if not len(values):
        return False
    if any(_UNIX_SECONDS[0] * unit <= values.min() and values.max() < _UNIX_SECONDS[1] * unit for unit in (1, 1000)):
        return True
    if (values % 1).any():
        return False
    if any(_YEARS[0] * scale <= values.min() and values.max() < _YEARS[1] * scale for scale in (1, 100, 10_000)):
        return True
    distinct, counts = np.unique(values, return_counts=True)
    is_grid = len(np.unique(np.diff(distinct))) == 1 and np.mean(counts == np.median(counts)) >= _MOSTLY
    return bool(is_grid) or is_running_number(column.iloc[:_MOST_ROWS])


def _order(task: Task, name: str, rows: Array) -> Order | None:
    column = time_of(task, name)
    is_date = column.dtype.kind == "M"
    dated_share = column.count() / len(column)
    if column.dtype.kind not in "fM" or dated_share < _DATED_TO_ASK:
        return None
    rng = np.random.default_rng(0)
    rows = rows[column.notna().to_numpy()[rows]]
    times = column.to_numpy("datetime64[us]").view(np.int64) / 86_400e6 if is_date else column.to_numpy()
    in_order = _is_sorted(times[rows[stretches(len(rows), _MOST_ROWS)]])
    if in_order:
        rows = rows[stretches(len(rows), _MOST_ROWS)]
    rows = rng.choice(rows, min(len(rows), _MOST_ROWS), replace=False)  # so that rows of one moment are shuffled
    rows = rows[np.argsort(times[rows], kind="stable")]
    times = times[rows]
    steps = np.diff(np.unique(times))
    if len(rows) < _FEWEST_ROWS or len(steps) + 1 < _FEWEST_MOMENTS:
        return None
    target = comparable_target(task, rows)
    if _is_sorted_target(target, is_date):
        return None

    series = list(_series(task, rows, name, is_date))
    alike = any(_wanders(target, labels, degree=0) for labels in series)
    rough = alike and any(_wanders(target, labels, _TREND_DEGREE) for labels in series)
    if not is_date:
        return Order(name, rows, times, False, _undated_drift(task, rows, name, series) if rough else Drift.NONE)
    is_regular = np.mean(np.abs(steps / np.median(steps) - 1) < _UNEVEN_STEPS) >= _MOSTLY
    is_lifetime = np.ptp(times) > _LIFETIME_DAYS and not in_order and not is_regular
    is_sparse = dated_share < _DATED_TO_FOLD
    if (is_lifetime or is_sparse) and not rough:
        return None
    keeps_classes = not task.classes or len(pd.unique(task.y[column.notna().to_numpy()])) == len(task.classes)
    is_history = alike and (in_order or rough) and not is_lifetime and not is_sparse and keeps_classes
    return Order(name, rows, times, True, Drift.CERTAIN if is_history else Drift.POSSIBLE if alike else Drift.NONE)


def _is_sorted(values: Array) -> bool:
    """Nearly every change is in the same direction."""
    steps = np.diff(values)
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    return bool(max(rises, falls) >= _MOSTLY * (rises + falls))


def _in_blocks(labels: Array) -> bool:
    return bool(np.count_nonzero(np.diff(labels)) < _RUNS_A_CLASS * len(pd.unique(labels)))


def _is_sorted_target(target: Array, is_date: bool) -> bool:
    """A number may well grow with the date."""
    if target.dtype.kind == "f":
        return not is_date and _is_sorted(target)
    return bool(np.count_nonzero(np.diff(target)) <= target.max())


def _series(task: Task, rows: Array, name: str, is_date: bool) -> Iterator[Array]:
    """Ways to divide the rows into series: all as one, or one for each label of a column, such as a shop."""
    features = [j for j in compared_features(task) if task.features[j].column != name and not task.features[j].part]
    columns = [pd.factorize(task.x[rows, j], use_na_sentinel=False)[0] for j in features]
    columns = [labels for labels in columns if 0 < labels.max() < len(rows) / _FEWEST_IN_SERIES]
    # A file that is sorted by a category has alike neighbours for that reason, so look only within its blocks.
    blocks = [] if is_date else [labels for labels in columns if _in_blocks(labels)]
    if blocks:
        yield max(blocks, key=np.max)
        return
    yield np.zeros(len(rows), np.intp)
    evenness = [np.bincount(labels).std() / np.bincount(labels).mean() for labels in columns]
    yield from (columns[j] for j in np.argsort(evenness, kind="stable")[:_MOST_SERIES_COLUMNS])


def _wanders(values: Array, series: Array, degree: int, least: float = _DRIFT) -> bool:
    """Whether successive rows of a series are correlated, beyond its mean and a trend of this degree."""
    if values.dtype.kind == "f":
        left = values[:, None]
    else:
        left = (values[:, None] == np.argsort(-np.bincount(values), kind="stable")[:_MOST_CLASSES]).astype(float)
    left = left - pd.DataFrame(left).groupby(series).transform("mean").to_numpy()
    trend = np.vander(np.linspace(-1, 1, len(left)), degree + 1)
    left = (left - trend @ np.linalg.lstsq(trend, left)[0])[np.argsort(series, kind="stable")]
    correlation = np.sum(left[1:] * left[:-1]) / max(np.sum(left**2), 1e-9)
    return bool(correlation >= max(least, _STANDARD_ERRORS / np.sqrt(len(left))))


def _undated_drift(task: Task, rows: Array, name: str, series: list[Array]) -> Drift:
    """Unless a measurement wanders too, a method cannot tell which rows are neighbours."""
    target = comparable_target(task, rows)
    if task.classes and _in_blocks(target):  # a few stacked parts that are each sorted by class, or long spells
        series = [target]
    columns = (comparable(task.x[rows, j], False) for j in compared_features(task) if task.features[j].is_number)
    measurements = [values for values in columns if len(np.unique(values)) >= _FEWEST_VALUES and not _is_sorted(values)]

    def wandering(least: float) -> int:
        return sum(any(_wanders(values, labels, _TREND_DEGREE, least) for labels in series) for values in measurements)

    if name not in task.used and not wandering(_STRONG_DRIFT):
        return Drift.NONE
    return Drift.LIKELY if wandering(_SERIES_DRIFT) >= max(1, _MOSTLY * len(measurements) - 1) else Drift.POSSIBLE


def time_questions(task: Task, orders: list[Order]) -> Iterator[Notice]:
    """Both figures for the first order in which they differ; or else a suggestion for a date."""
    for order in orders:
        if order.drift and (
            figures := both_ways.on_later_rows(task, order.rows, order.times, order.drift >= Drift.LIKELY)
        ):
            where = "in the file" if order.name == FILE_ORDER else f"in {order.name!r}"
            message = (
                f"Rows that are close {where} have similar targets, as in a time series, but the test shuffles them. "
                f"{figures.sentence('later rows')}"
            )
            columns = (order.name,) if order.name in task.table.frame else ()
            later = Remedy("Later rows: train on the past only", {"time": order.name})
            if task.options.find_time:
                same = Remedy("Rows like these: keep shuffling", {"find_time": False})
                yield Notice("suggest_time", f"{message} Which will you predict?", columns, (later, same), doubt=True)
            else:
                yield Notice("suggest_time", message, columns, (later,))
            return
    if name := next((order.name for order in orders if order.is_date), None):
        message = f"{name!r} is a date. If you will predict the future, you can test in time order."
        yield Notice("suggest_time", message, (name,), (Remedy("Train on the past only", {"time": name}),))
