"""Rows that lie outside what was studied, for which a prediction is a guess."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.schema import DATE_PARTS
from ensemble_core.data.task import Feature, Task
from ensemble_core.model.new_rows import NewRows
from ensemble_core.wording import in_full

_MOST_REMARKS = 3
_DIGITS = 6
_TAIL_ROWS = 5
_MOST_MARGIN = 0.1
"""New rows often pass the studied extremes by a little. They may do so by as far as the outermost `_TAIL_ROWS` lie
apart, but by no more than this share of the column's usual span."""
_DATE_MARGIN = 0.5
"""New rows are later than the studied ones as a matter of course. This share of the studied period is allowed."""
_CLOSE_CORRELATION = 0.8
_MOST_PAIRS = 10
_PAIR_MARGIN = 0.5
"""A share of how widely the studied rows scatter about the pair's line."""
_PAIR_ROWS = 5_000
_FEWEST_PAIR_ROWS = 50
_PAIR_COLUMNS = 200
_TIMELINE = next(iter(DATE_PARTS))

Remark = tuple[Array, str]
"""Which rows, and what is unusual about them."""


@dataclass(frozen=True)
class _Span:
    """Of one number or date."""

    place: int
    described: str
    """The least and the greatest studied value, in words."""
    floor: float
    ceiling: float

    @classmethod
    def of(cls, place: int, feature: Feature, values: Array) -> _Span:
        ranked = np.sort(values[~np.isnan(values)])
        least = ranked[0]
        greatest = ranked[-1]
        if feature.part:
            margin = _DATE_MARGIN * (greatest - least)
            days = [np.datetime64(int(np.floor(day)), "D") for day in (least, greatest)]
            return cls(place, f"{days[0]} to {days[1]}", least - margin, greatest + margin)
        tail = min(_TAIL_ROWS, len(ranked))
        most_margin = _MOST_MARGIN * np.ptp(np.quantile(ranked, [0.01, 0.99]))
        floor = least - min(ranked[tail - 1] - least, most_margin)
        ceiling = greatest + min(greatest - ranked[-tail], most_margin)
        return cls(
            place,
            f"{in_full(least, _DIGITS)} to {in_full(greatest, _DIGITS)}",
            max(floor, 0) if least >= 0 else floor,
            ceiling,
        )


@dataclass(frozen=True)
class _Pair:
    """Two numbers that go closely together, so that each can be usual and the two of them not."""

    first: int
    second: int
    slope: float
    floor: float
    ceiling: float
    """With `floor`, the limits of the second less `slope` times the first."""

    @classmethod
    def of(cls, x: Array, first: int, second: int, slope: float) -> _Pair:
        off = x[:, second] - slope * x[:, first]
        rounding = np.sqrt(np.finfo(float).eps) * np.nanmax(np.abs(x[:, second]))
        margin = _PAIR_MARGIN * (np.nanmax(off) - np.nanmin(off)) + rounding
        return cls(first, second, slope, np.nanmin(off) - margin, np.nanmax(off) + margin)


@dataclass(frozen=True, eq=False)
class Studied:
    """The limits of the rows that a model learned from. It holds none of them."""

    features: tuple[Feature, ...]
    spans: tuple[_Span, ...]
    pairs: tuple[_Pair, ...]
    had_blanks: Array

    @classmethod
    def of(cls, task: Task) -> Studied:
        blanks = np.isnan(task.x)
        spans = [
            _Span.of(place, feature, task.x[:, place])
            for place, feature in enumerate(task.features)
            if feature.is_number and feature.part in ("", _TIMELINE) and not blanks[:, place].all()
        ]
        numbers = [span.place for span in spans if not task.features[span.place].part]
        pairs = _close_pairs(task.x, numbers[:_PAIR_COLUMNS])
        return cls(task.features, tuple(spans), pairs, np.asarray(blanks.any(axis=0)))

    def unusual(self, new: NewRows) -> Array:
        """For each row, what is unusual about it, in a few remarks; empty if nothing is."""
        texts = np.full(len(new.x), "", object)
        counts = np.zeros(len(new.x), np.intp)
        for marked, remark in self._remarks(new):
            rows = np.flatnonzero(marked)
            texts[rows[counts[rows] == 0]] = remark
            texts[rows[(counts[rows] > 0) & (counts[rows] < _MOST_REMARKS)]] += f"; {remark}"
            counts[rows] += 1
        for total in np.unique(counts[counts > _MOST_REMARKS]):
            texts[counts == total] += f"; and {total - _MOST_REMARKS} more"
        if len({feature.column for feature in self.features}) > 1:
            texts[new.blank] = "no column that the model reads has a value that it knows"
        return texts

    def _remarks(self, new: NewRows) -> Iterator[Remark]:
        names = [feature.column for feature in self.features]
        within = {}
        for span in self.spans:
            values = new.x[:, span.place]
            below, above = ("before", "after") if self.features[span.place].part else ("below", "above")
            yield values < span.floor, f"{names[span.place]} is {below} the studied {span.described}"
            yield values > span.ceiling, f"{names[span.place]} is {above} the studied {span.described}"
            within[span.place] = (span.floor <= values) & (values <= span.ceiling)
        for place, feature in enumerate(self.features):
            lacking = np.isnan(new.x[:, place])
            if feature.part not in ("", _TIMELINE) or not lacking.any():
                continue
            written = new.table.frame[feature.column].notna().to_numpy()
            yield lacking & written, f"{feature.column} has a value that the study never saw"
            if not self.had_blanks[place]:
                yield lacking & ~written, f"{feature.column} has no value, but always had one in the study"
        for pair in self.pairs:
            off = new.x[:, pair.second] - pair.slope * new.x[:, pair.first]
            apart = ((off < pair.floor) | (off > pair.ceiling)) & within[pair.first] & within[pair.second]
            yield apart, f"{names[pair.second]} and {names[pair.first]} do not go together as in the study"


def _close_pairs(x: Array, numbers: list[int]) -> tuple[_Pair, ...]:
    """The most closely correlated of these columns."""
    if len(numbers) < 2 or len(x) < _FEWEST_PAIR_ROWS:
        return ()
    sample = x[:: len(x) // _PAIR_ROWS + 1, numbers]
    known = ~np.isnan(sample)
    with np.errstate(all="ignore"):  # a column may be constant or blank in the sample
        centred = np.where(known, sample - np.nansum(sample, axis=0) / known.sum(axis=0), 0)
        products = centred.T @ centred
        squares = products.diagonal()
        closeness = np.triu(np.nan_to_num(np.abs(products) / np.sqrt(np.outer(squares, squares))), 1)
    closest = np.argsort(-closeness, axis=None, kind="stable")[:_MOST_PAIRS]
    return tuple(
        _Pair.of(x, numbers[first], numbers[second], products[first, second] / squares[first])
        for first, second in zip(*np.unravel_index(closest, closeness.shape), strict=True)
        if closeness[first, second] >= _CLOSE_CORRELATION
    )
