"""Each column at a glance: how its values are spread, and how it relates to the target when taken alone."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.table import Column
from ensemble_core.data.task import Task
from ensemble_core.metrics import ratio
from ensemble_core.stats.inference import LEVEL
from ensemble_core.wording import count, number, percent

_CELLS = 4_000_000
"""About as many as can be grouped in a third of a second. Of a larger table, a sample of rows is looked at."""
_FEWEST_ROWS = 1_000
_MOST_ROWS = 20_000
_BARS = 16
_GROUPS = 8
_ROWS_A_GROUP = 30
"""Numbers are cut into fewer ranges where more would leave each a chance figure."""
_FEWEST_TO_SHOW = 20
"""Rows in a group, or one in this many rows of a small table. Chance would make a smaller group the extreme."""
_STRENGTHS = ((0.5, "Strong"), (0.3, "Moderate"), (0.0, "Weak"))
"""Cohen's words for the size of a correlation."""
_YEARS = range(1800, 2101)


class Bar(NamedTuple):
    label: str
    value: float


@dataclass(frozen=True)
class Relation:
    """The target's average in each group of a column's values."""

    bars: tuple[Bar, ...]
    about: str
    """The class whose share that average is; empty for a number."""

    def written(self, average: float) -> str:
        return percent(average) if self.about else number(average)


@dataclass(frozen=True)
class Profile:
    column: Column
    spread: tuple[Bar, ...]
    """How many rows have each value, or lie in each range."""
    extent: str
    """The least and the greatest value, or how many different ones there are."""
    strength: float
    """From 0 to 1, on the scale of a correlation. It is 0 where luck would explain what there is."""
    relation: Relation | None

    @property
    def strength_in_words(self) -> str:
        return next((word for least, word in _STRENGTHS if self.strength > least), "None seen")


class Profiles:
    """Of every column but the target. Strengths are measured at once, and the rest when a column is asked for."""

    def __init__(self, task: Task) -> None:
        self._frame = task.table.frame
        self._columns = {column.name: column for column in task.table.columns if column.name != task.options.target}
        self._classes = task.classes
        self._positive = task.positive
        most = int(np.clip(_CELLS // len(self._columns), _FEWEST_ROWS, _MOST_ROWS))
        sample = np.sort(np.random.default_rng(0).choice(len(task.y), min(most, len(task.y)), replace=False))
        self._rows = task.rows[sample]
        self._y = task.y[sample]
        self._made: dict[str, Profile] = {}
        self.rows = len(sample)
        """How many rows the relations rest on."""
        self.target = _target_bars(task)
        self.strengths = self._measure()
        """By name, the strongest first."""

    def of(self, name: str) -> Profile:
        if name not in self._made:
            column = self._columns[name]
            cells = self._frame[name]
            relation = self._relation(name) if self.strengths[name] else None
            self._made[name] = Profile(column, _spread(cells), _extent(cells), self.strengths[name], relation)
        return self._made[name]

    def _measure(self) -> dict[str, float]:
        from scipy.special import chdtrc

        grouped = [name for name, column in self._columns.items() if column.kind in ("number", "date", "category")]
        ranks = pd.Series(self._y).rank().to_numpy()
        strengths = dict.fromkeys(self._columns, 0.0)
        for name in grouped:
            groups = _groups(self._values(name), self._columns[name].kind == "category")
            test = _g_test(groups, self._y) if self._classes else _kruskal_wallis(groups, ranks)
            if test.statistic > test.freedom > 0 and chdtrc(test.freedom, test.statistic) < LEVEL / len(grouped):
                strengths[name] = float(np.sqrt((test.statistic - test.freedom) / test.perfect))
        return dict(sorted(strengths.items(), key=lambda pair: -pair[1]))

    def _values(self, name: str) -> Array:
        return _as_numbers(self._frame[name].array.take(self._rows))

    def _relation(self, name: str) -> Relation:
        is_category = self._columns[name].kind == "category"
        groups = _groups(self._values(name), is_category)
        sizes = np.bincount(groups)
        about = self._telling_class(groups) if self._classes else None
        averages = ratio(np.bincount(groups, self._y if about is None else self._y == about), sizes)
        cells = self._frame[name].iloc[self._rows]
        bars = [
            Bar(_name_of_group(cells[groups == group]), float(averages[group]))
            for group in np.flatnonzero(sizes >= min(_FEWEST_TO_SHOW, self.rows / _FEWEST_TO_SHOW))
        ]
        if is_category:  # in the order of the column's own picture
            places = {str(label): place for place, label in enumerate(self._frame[name].value_counts().index)}
            bars.sort(key=lambda bar: places.get(bar.label, len(places)))
        return Relation(tuple(bars), "" if about is None else self._classes[about])

    def _telling_class(self, groups: Array) -> int:
        """The class of interest, or else the one whose share differs most between the groups."""
        if self._positive is not None:
            return self._positive
        counts = _cross(groups, self._y)
        return int(np.abs(counts - _expected(counts)).sum(axis=0).argmax())


class _Test(NamedTuple):
    """A chi-squared statistic, its degrees of freedom, and what it would be for a perfect relation."""

    statistic: float
    freedom: int
    perfect: float


def _g_test(groups: Array, y: Array) -> _Test:
    """The statistic's share of a perfect one is Theil's uncertainty coefficient."""
    counts = _cross(groups, y)
    seen = counts > 0
    classes = counts.sum(axis=0)[seen.any(axis=0)]
    statistic = 2 * np.sum(counts[seen] * np.log(counts[seen] / _expected(counts)[seen]))
    freedom = (int(seen.any(axis=1).sum()) - 1) * (len(classes) - 1)
    return _Test(float(statistic), freedom, float(-2 * np.sum(classes * np.log(classes / len(y)))))


def _kruskal_wallis(groups: Array, ranks: Array) -> _Test:
    centred = ranks - ranks.mean()
    sizes = np.bincount(groups)
    between = np.sum(np.bincount(groups, centred) ** 2 / np.maximum(sizes, 1))
    perfect = len(ranks) - 1
    return _Test(perfect * float(ratio(between, centred @ centred)), int(np.count_nonzero(sizes)) - 1, perfect)


def _cross(groups: Array, y: Array) -> Array:
    """[group, class] counts."""
    shape = groups.max() + 1, y.max() + 1
    return np.bincount(groups * shape[1] + y, minlength=shape[0] * shape[1]).reshape(shape)


def _expected(counts: Array) -> Array:
    return np.asarray(np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum())


def _as_numbers(cells: pd.api.extensions.ExtensionArray) -> Array:
    """Labels as their codes and dates as their moments, with NaN for a gap."""
    if isinstance(cells, pd.Categorical):
        return np.asarray(np.where(cells.codes < 0, np.nan, cells.codes))
    if cells.dtype.kind == "M":
        return np.asarray(np.where(cells.isna(), np.nan, cells.astype("int64")))
    return np.asarray(cells, float)


def _groups(values: Array, is_category: bool) -> Array:
    """Each row's group: a range of numbers or a common label, then one for the other labels, and one for gaps."""
    missing = np.isnan(values)
    distinct, sizes = np.unique(values[~missing], return_counts=True)
    if len(distinct) <= _GROUPS:
        groups = np.searchsorted(distinct, values)
    elif is_category:
        places = np.minimum(np.argsort(np.argsort(-sizes, kind="stable")), _GROUPS - 1)
        groups = np.append(places, 0)[np.searchsorted(distinct, values)]
    else:
        ranges = int(np.clip(len(values) // _ROWS_A_GROUP, 2, _GROUPS))
        tops = distinct[np.searchsorted(sizes.cumsum(), sizes.sum() * np.arange(1, ranges) / ranges)]
        groups = np.searchsorted(np.unique(np.minimum(tops, distinct[-2])), values)
    return np.where(missing, _GROUPS, groups)


def _name_of_group(cells: pd.Series) -> str:
    if cells.isna().all():
        return "blank"
    if cells.dtype == "category":
        return str(cells.iloc[0]) if cells.nunique() == 1 else "other labels"
    return _span(cells.min(), cells.max())


def _target_bars(task: Task) -> tuple[Bar, ...]:
    if not task.classes:
        return _spread(pd.Series(task.y))
    return _commonest(pd.Series(task.class_counts), _GROUPS)


def _spread(cells: pd.Series) -> tuple[Bar, ...]:
    if cells.dtype == "category":
        return _commonest(cells.value_counts(), _BARS)
    cells = cells.dropna()
    if cells.dtype.kind not in "fM" or cells.empty:
        return ()
    values = _as_numbers(cells.array)
    if len(pd.unique(values[:_MOST_ROWS])) <= _BARS and cells.nunique() <= _BARS:
        return tuple(Bar(written(value), rows) for value, rows in cells.value_counts().sort_index().items())
    shares = (values / 2 - values.min() / 2) / (values.max() / 2 - values.min() / 2)  # halved against overflow
    bins = np.minimum((shares * _BARS).astype(int), _BARS - 1)
    found = cells.groupby(bins).agg(["min", "max", "size"])
    bars = {place: Bar(_span(low, high), rows) for place, low, high, rows in found.itertuples()}
    return tuple(bars.get(place, Bar("", 0)) for place in range(_BARS))


def _commonest(rows_by_label: pd.Series, most: int) -> tuple[Bar, ...]:
    ordered = rows_by_label[rows_by_label > 0].sort_values(ascending=False, kind="stable")
    shown = len(ordered) if len(ordered) <= most else most - 1
    bars = [Bar(str(label), rows) for label, rows in ordered.iloc[:shown].items()]
    if len(rest := ordered.iloc[shown:]):
        bars.append(Bar(f"{len(rest):,} others", int(rest.sum())))
    return tuple(bars)


def _extent(cells: pd.Series) -> str:
    if cells.isna().all():
        return "Empty"
    if cells.dtype.kind in "fM":
        return _span(cells.min(), cells.max())
    return count(cells.nunique(), "label" if cells.dtype == "category" else "different value")


def _span(low: float | pd.Timestamp, high: float | pd.Timestamp) -> str:
    ends = [written(low), written(high)]
    if all(end in _YEARS for end in (low, high)):
        ends = [end.replace(",", "") for end in ends]
    return " to ".join(dict.fromkeys(ends))


def written(value: float | pd.Timestamp) -> str:
    """A number or a day, briefly: 3 and not 3.000."""
    if isinstance(value, pd.Timestamp):
        return str(value.date())
    text = number(value)
    return text.rstrip("0").rstrip(".") if "." in text and "e" not in text else text
