"""Wild cells: numbers so far beyond the rest of their column that they are more likely mistakes than measurements.

How far that is depends on how quickly the column's tail grows, so that an honestly skewed one is left alone.
Arrays of distances are [column, side], below the median and then above it.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ensemble_core.arrays import Array

_ROWS_TO_SORT = 20_000
"""Enough for steady quartiles."""
_SIDES = np.array([-1, 1])

_WILD_CELLS = 2
_WILD_SHARE = 0.002
"""A column's tail is measured behind this many of its cells, or this share, so that they cannot set it."""
_FENCE_TAILS = 4
"""The nearest that a fence stands, in tails: about nine standard deviations of a bell curve."""
_TARGET_FENCE_TAILS = 10
"""A target's stands further out, because its extremes may be the very thing to predict."""
_GAP = 5
"""Cells this many times as far out as the next are cut off. A heavy tail seldom leaves three or more so."""
_MOST_CUT_OFF = 1 / 6
"""Of the cells on one side of the median. More are a second kind of row."""
_MARKED_BY_CHANCE = 0.002
"""Small, since every value of a column is tried."""
_FAR_TAILS = 1.5
"""About one cell in 2,000 of a bell curve is this far out, so a far cell beside a far target is no accident."""
_FENCE_EDGES = 3
"""New rows are also believed up to this many times as far out as the furthest training row."""
_DRIFT_ROOM = 5
"""A column that drifts will leave its range, so its fences stand this many times further out."""
_DRIFT_ROWS = 50
_FADING = 4
"""Twice as far out as the fence, a cell keeps a sixteenth of the way from the edge to the fence."""


@dataclass(frozen=True, eq=False)
class Ranks:
    """Each column in order, with its blanks last. Of a long table, an even sample."""

    ordered: Array
    last: Array
    """The position of each column's largest number."""

    @classmethod
    def of(cls, values: Array) -> Ranks:
        ordered = np.sort(values[:: 1 + len(values) // _ROWS_TO_SORT], axis=0)
        return cls(ordered, np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0))

    def at(self, positions: Array) -> Array:
        """Each column's number at a position of its own; 0 for an empty column."""
        numbers = self.ordered[positions, np.arange(len(positions))]
        return np.where(np.isnan(numbers), 0.0, numbers)

    @cached_property
    def median(self) -> Array:
        return np.asarray((self.at(self.last // 2) + self.at((self.last + 1) // 2)) / 2)

    @cached_property
    def quartile_range(self) -> Array:
        return np.asarray(self.at(self.last - self.last // 4) - self.at(self.last // 4))

    def distances(self, behind: Array) -> Array:
        """How far from the median the number lies that has `behind` others beyond it."""
        ends = np.column_stack([self.at(behind[:, 0]), self.at(self.last - behind[:, 1])])
        return np.asarray(np.abs(ends - self.median[:, None]))


@dataclass(frozen=True, eq=False)
class Tails:
    """How far each column reaches on either side of its median."""

    median: Array
    length: Array
    """The distance to the end of the tail, its last few cells aside."""
    growth: Array
    """How many times longer the tail became while its cells became ten times rarer."""

    @classmethod
    def of(cls, ranks: Ranks, wild_share: float = _WILD_SHARE) -> Tails:
        median = ranks.median
        cells = np.column_stack([(ranks.ordered < median).sum(axis=0), (ranks.ordered > median).sum(axis=0)])
        aside = np.minimum(max(_WILD_CELLS, int(wild_share * len(ranks.ordered))), cells // 5)
        length = ranks.distances(aside)
        commoner = ranks.distances(np.minimum(10 * (aside + 1), cells // 2))
        growth = np.divide(length, commoner, out=np.ones_like(length), where=commoner > 0)
        return cls(median, np.where(length > 0, length, length[:, ::-1]), growth)

    def fences(self, nearest: float) -> Array:
        """Where each tail would end if it grew on until its cells were a hundred times rarer."""
        with np.errstate(over="ignore"):
            return np.asarray(self.length * np.maximum(self.growth**2, nearest))

    def far_rows(self, values: Array) -> Array:
        """Whether each row has a cell well beyond the end of its tail."""
        return np.asarray(_beyond(values, self.median, _FAR_TAILS * self.length).any(axis=1))


def _beyond(values: Array, median: Array, distances: Array) -> Array:
    return np.asarray((values < median - distances[:, 0]) | (values > median + distances[:, 1]))


def far_rows(values: Array) -> Array:
    """Whether each row has a cell that is far out in its column, though not necessarily wild."""
    return Tails.of(Ranks.of(values)).far_rows(values)


def learn_limits(values: Array, ranks: Ranks, believed: Array, times: Array) -> tuple[Array, Array]:
    """Each column's edges, where its ordinary cells end, and its fences, beyond which a cell is wild.

    No cell of a `believed` row is wild. `times` order the rows, to tell whether a column drifts.
    """
    tails = Tails.of(ranks)
    fences = tails.fences(_FENCE_TAILS)
    edges = _edges(values, tails.median)
    suspects = np.flatnonzero((edges > fences).any(axis=1))
    if len(suspects):
        cells = values[:, suspects]
        median = tails.median[suspects]
        cells[_beyond(cells, median, fences[suspects]) & ~believed[:, None]] = np.nan
        edges[suspects] = _edges(cells, median)
    fences = np.maximum(fences, _FENCE_EDGES * edges)
    fences[_drifts(values, ranks, times)] *= _DRIFT_ROOM
    return edges, fences


def _edges(values: Array, median: Array) -> Array:
    """The distances to each column's least and greatest number; 0 for an empty column."""
    ends = np.column_stack([np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)])
    return np.asarray(np.fmax(_SIDES * (ends - median[:, None]), 0))


def _drifts(values: Array, ranks: Ranks, times: Array) -> Array:
    """Whether a column's earliest quarter and its latest lie further apart than its quartiles."""
    quarter = max(len(values) // 4, 1)
    order = np.argsort(times, kind="stable")
    step = 1 + quarter // _DRIFT_ROWS
    early, late = (Ranks.of(values[rows[::step]]).median for rows in (order[:quarter], order[-quarter:]))
    return np.asarray(np.abs(late - early) > ranks.quartile_range)


def pull_in(values: Array, median: Array, edges: Array, fences: Array) -> None:
    """Soft clipping, in place. The further a cell is beyond the fence, the nearer to the edge it comes back.

    Clipped at the fence, it would still outweigh a hundred ordinary rows. At the edge, it is what a tree makes of it.
    """
    wild = _beyond(values, median, fences)
    if not wild.any():
        return
    rows, columns = np.nonzero(wild)
    offsets = values[rows, columns] - median[columns]
    sides = (offsets > 0).astype(np.intp)
    edge = edges[columns, sides]
    fence = fences[columns, sides]
    distances = edge + (fence - edge) * (fence / np.abs(offsets)) ** _FADING
    values[rows, columns] = median[columns] + _SIDES[sides] * distances


def tame_target(y: Array, raw: Array, is_number: Array) -> Array:
    """The target, with its wild cells moved to the end of the rest, unless the columns explain them."""
    column = y[:, None]
    ranks = Ranks.of(column)
    tails = Tails.of(ranks, wild_share=0)
    wild = _beyond(column, tails.median, tails.fences(_TARGET_FENCE_TAILS))[:, 0]
    for side in _SIDES:
        gap = _gap(side * (ranks.ordered[:, 0] - ranks.median))
        cut_off = side * (y - ranks.median) > gap
        if cut_off.any() and not _marked_out(cut_off, raw, is_number):
            wild |= cut_off
    if not wild.any():
        return y
    wild &= ~far_rows(raw[:, is_number])
    return np.asarray(np.clip(y, y[~wild].min(), y[~wild].max()))


def _gap(distances: Array) -> float:
    """The distance beyond which several cells lie cut off from their side, as prices in cents do; or infinity."""
    furthest_first = np.sort(distances[distances > 0])[::-1]
    counts = np.arange(_WILD_CELLS + 1, int(_MOST_CUT_OFF * len(furthest_first)) + 1)
    cuts = counts[furthest_first[counts - 1] >= _GAP * furthest_first[counts]]
    return float(_GAP / 2 * furthest_first[cuts[-1]]) if len(cuts) else np.inf


def _marked_out(rows: Array, raw: Array, is_number: Array) -> bool:
    """Whether some column tells these rows from the others. If so they are a kind of row, and no mistakes."""
    from scipy import special

    sample = np.union1d(np.flatnonzero(rows), np.arange(0, len(rows), 1 + len(rows) // _ROWS_TO_SORT))
    chances = []
    for values, numeric in zip(raw[sample].T, is_number, strict=True):
        _, codes, counts = np.unique(values, return_inverse=True, return_counts=True)
        theirs = np.bincount(codes[rows[sample]], minlength=len(counts))
        if numeric:  # those up to each value, and those from it on
            counts = np.concatenate([counts.cumsum(), counts[::-1].cumsum()])
            theirs = np.concatenate([theirs.cumsum(), theirs[::-1].cumsum()])
        chances.append(special.bdtrc(theirs - 1, rows.sum(), counts / len(sample)).min())
    return bool(min(chances) * len(chances) < _MARKED_BY_CHANCE)
