"""Numbers cut into ranges where the class changes (Fayyad and Irani, 1993), for learners of categories."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.counting import ROUNDING, bits, blocks, tally, weighted_rows

_SLICES = 64
"""Cuts are chosen among the edges of this many equally full slices of a column."""

_ROUNDS = 4
"""Each round may cut every range once, so a column has at most 16 ranges."""


@dataclass(frozen=True, eq=False)
class Bins:
    """The columns that are left with something to say, the most informative first."""

    columns: Array
    cuts: Array
    """[column, cut], padded with infinity."""
    sizes: Array
    """How many codes each column has. The last one means missing."""

    def codes(self, x: Features) -> Array:
        """[row, column] the range of a number or the level of a category."""
        values = x.values[:, self.columns]
        codes = np.where(x.columns.levels[self.columns] > 0, values, _count_below(self.cuts, values))
        return np.where(np.isnan(values), self.sizes - 1, codes).astype(np.int16)

    def first(self, count: int) -> Bins:
        return Bins(self.columns[:count], self.cuts[:count], self.sizes[:count])


def learn_bins(training: Training) -> Bins:
    """If no cut of any one column pays for itself, all are cut in the middle: they may matter together."""
    rows, weights = weighted_rows(training)
    y = training.y[rows]
    classes = training.classes
    levels = training.x.columns.levels
    edges, slices = _slices(training.x)
    width = edges.shape[1] + 2
    chosen = np.zeros(edges.shape, bool)
    gains = np.zeros(len(edges))
    filled = np.zeros((len(edges), width))
    for block in blocks(len(edges), max(len(rows), width * classes)):
        part = slices[rows, block]
        keys = (part + np.arange(part.shape[1]) * width) * classes + y[:, None]
        counts = tally(keys, weights[:, None], part.shape[1], width, classes)
        chosen[block] = _cuts_that_pay(np.where((levels[block] == 0)[:, None, None], counts[:, :-1], 0.0))
        gains[block] = _gains(counts, chosen[block] | (levels[block] > 0)[:, None])
        filled[block] = counts.sum(axis=2)
    if not chosen.any():
        below = np.cumsum(filled[:, :-1], axis=1)
        balance = np.minimum(below, below[:, -1:] - below)[:, :-1]
        chosen[np.arange(len(edges)), balance.argmax(axis=1)] = (balance.max(axis=1) > 0) & (levels == 0)
    varies = chosen.any(axis=1) | ((np.count_nonzero(filled, axis=1) > 1) & ((levels > 0) | (filled[:, -1] > 0)))
    columns = np.flatnonzero(varies)[np.argsort(-gains[varies].round(9), kind="stable")]
    count = chosen.sum(axis=1)
    cuts = np.sort(np.where(chosen, edges, np.inf), axis=1)[columns, : count.max()]
    return Bins(columns, cuts, np.where(levels > 0, levels, count + 1)[columns] + 1)


def between(low: Array, high: Array) -> Array:
    """A threshold that `low` does not exceed and `high` does, even if they are neighbouring floats."""
    middle = low / 2 + high / 2
    return np.where(middle < high, middle, low)


def _slices(x: Features) -> tuple[Array, Array]:
    """[column, edge] candidate cuts, and [row, column] the slice of each value. Missing is the last slice."""
    if "slices" not in x.derived:
        edges = np.full((x.values.shape[1], _SLICES - 1), np.inf)
        slices = np.empty(x.values.shape, np.uint8)
        for column, values in enumerate(x.values.T):
            missing = np.isnan(values)
            distinct, counts = np.unique(values[~missing], return_counts=True)
            after = np.arange(len(distinct) - 1)
            if len(distinct) > _SLICES:
                marks = np.searchsorted(np.cumsum(counts), np.arange(1, _SLICES) * counts.sum() / _SLICES)
                after = np.unique(np.minimum(marks, after[-1]))
            edges[column, : len(after)] = between(distinct[after], distinct[after + 1])
            slices[:, column] = np.where(missing, _SLICES, np.searchsorted(edges[column], values))
        x.derived["slices"] = edges, slices
    edges, slices = x.derived["slices"]
    return edges, slices


def _count_below(cuts: Array, values: Array) -> Array:
    count = np.zeros(values.shape, np.int8)
    for cut in cuts.T:
        count += cut < values
    return count


def _cuts_that_pay(counts: Array) -> Array:
    """[column, edge] from [column, slice, class] counts: the cuts that shorten the classes' description."""
    below = np.pad(np.cumsum(counts, axis=1), ((0, 0), (1, 0), (0, 0)))
    chosen = np.zeros(below.shape[:2], bool)
    column = np.flatnonzero(counts.any(axis=(1, 2)))
    start, stop = np.zeros_like(column), np.full_like(column, counts.shape[1])
    for _ in range(_ROUNDS):
        low = below[column, start]
        high = below[column, stop]
        each = np.arange(len(column))
        inside = np.clip(below[column], low[:, None], high[:, None])
        edge = (bits(inside - low[:, None]) + bits(high[:, None] - inside)).argmin(axis=1)
        middle = inside[each, edge]
        parts = np.stack([high - low, middle - low, high - middle])
        size = parts.sum(axis=2)
        kinds = (parts > 0).sum(axis=2)
        cost = bits(parts)
        labels = kinds * cost / np.maximum(size, 1e-300)
        price = (
            np.log2(np.maximum(size[0] - 1, 1))
            + kinds[0] * np.log2(3)
            + np.log2(1 - 2 / 3.0 ** np.clip(kinds[0], 1, 50))
            - (labels[0] - labels[1] - labels[2])
        )
        pays = (cost[0] - cost[1] - cost[2] > np.maximum(price, ROUNDING)) & (size > 0).all(axis=0)
        column = column[pays]
        start = start[pays]
        edge = edge[pays]
        stop = stop[pays]
        chosen[column, edge] = True
        column = np.tile(column, 2)
        start = np.append(start, edge)
        stop = np.append(edge, stop)
    return chosen[:, 1:-1]


def _gains(counts: Array, chosen: Array) -> Array:
    """What each column says about the class, in bits, once its slices are merged between the chosen edges."""
    opens = np.pad(chosen, ((0, 0), (1, 1)), constant_values=True)
    merged = np.add.reduceat(counts.reshape(-1, counts.shape[2]), np.flatnonzero(opens))
    return np.asarray(bits(counts.sum(axis=1)) - np.bincount(np.nonzero(opens)[0], bits(merged)))
