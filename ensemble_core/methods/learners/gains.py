"""What each column would gain at every open node of a tree, for a whole level of the tree at once."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.methods.learners.binning import between
from ensemble_core.methods.learners.counting import tally, xlogx

_SLACK = 1e-7
"""Running sums of weights are exact only to about this."""


@dataclass(frozen=True, eq=False)
class Level:
    """The rows in the open nodes. A row with a missing value can be in several, with part of its weight."""

    nodes: Array
    y: Array
    weights: Array
    totals: Array
    """The weight in each node."""
    classes: int


class Tests(NamedTuple):
    """[column, node] figures, in bits per row. The gain is minus infinity where the column cannot split."""

    gain: Array
    split_info: Array
    threshold: Array


def category_tests(level: Level, codes: Array, least: float) -> Tests:
    """One branch for each level of [column, row] codes. Two branches must hold `least` weight."""
    known = ~np.isnan(codes)
    shape = (len(codes), len(level.totals))
    branches = np.where(known, codes, 0).astype(np.intp)
    width = int(branches.max()) + 1
    weights = np.where(known, level.weights, 0.0)
    tests = np.arange(len(codes))[:, None] * shape[1] + level.nodes
    sizes = tally(tests * width + branches, weights, *shape, width)
    cells, in_cell = _sums((tests * level.classes + level.y) * width + branches, weights)
    labels, in_label = _sums(cells // width, in_cell)
    present = sizes.sum(axis=2)
    spread = xlogx(sizes).sum(axis=2)
    before = xlogx(present) - tally(labels // level.classes, xlogx(in_label), *shape)
    after = spread - tally(cells // (width * level.classes), xlogx(in_cell), *shape)
    allowed = np.count_nonzero(sizes > max(least - _SLACK, 0), axis=2) > 1
    gain = np.where(allowed, (before - after) / level.totals, -np.inf)
    return Tests(gain, _split_info(level, present, spread), np.full(shape, np.nan))


def number_tests(level: Level, values: Array, ranks: Array, least: float) -> Tests:
    """The best threshold of [column, row] values, less the cost of choosing it (Quinlan, 1996).

    As in C4.5, each side needs a tenth of the rows per class, though no more than 25, and at least `least`.
    """
    span = int(ranks.max()) + 1
    offsets = np.arange(len(values))[:, None] * values.shape[1]
    weights = np.where(np.isnan(values), 0.0, level.weights)

    # Moving a row to the left changes only its own class's terms, so the work does not grow with the classes.
    groups = level.nodes * level.classes + level.y
    order = np.argsort(groups * span + ranks, axis=1) + offsets
    moved = weights.take(order)
    runs = _Runs(groups)
    left, right = runs.sides(moved)
    change = np.empty(values.size)
    change[order] = xlogx(left) + xlogx(right) - xlogx(left - moved) - xlogx(right + moved)

    order = np.argsort(level.nodes * span + ranks, axis=1) + offsets
    values = values.take(order)
    runs = _Runs(level.nodes)
    left, right = runs.sides(weights.take(order))
    present = (left + right)[:, runs.starts]
    spread = xlogx(left) + xlogx(right)
    gains = runs.running(change.take(order)) - spread
    following = np.roll(values, -1, axis=1)
    distinct = values < following
    distinct[:, runs.starts - 1] = False
    needed = np.maximum(np.minimum(present / (10 * level.classes), 25), least) - _SLACK
    gains[~distinct | (np.minimum(left, right) < runs.each(needed))] = -np.inf
    best = np.maximum.reduceat(gains, runs.starts, axis=1)
    places = np.where(gains >= runs.each(best) - _SLACK, np.arange(values.shape[1]), values.shape[1])
    place = np.minimum.reduceat(places, runs.starts, axis=1) + offsets
    choices = np.add.reduceat(distinct, runs.starts, axis=1, dtype=np.intp)
    gain = (best + xlogx(present) - np.log2(np.maximum(choices, 1))) / level.totals
    threshold = between(values.take(place), following.take(place))
    return Tests(gain, _split_info(level, present, spread.take(place)), threshold)


def _split_info(level: Level, present: Array, spread: Array) -> Array:
    """Rows with a missing value count as one more branch."""
    return np.asarray((xlogx(level.totals) - spread - xlogx(level.totals - present)) / level.totals)


def _sums(keys: Array, weights: Array) -> tuple[Array, Array]:
    """The keys that have weight, and how much. A full table is quicker, where it is small."""
    if keys.max(initial=0) < 8 * keys.size:
        sums = np.bincount(keys.ravel(), weights.ravel())
        return np.flatnonzero(sums), sums[sums > 0]
    distinct, places = np.unique(keys.ravel(), return_inverse=True)
    return distinct, np.bincount(places, weights.ravel())


class _Runs:
    """The stretches of equal keys, once [column, row] figures are sorted by key along each column."""

    def __init__(self, keys: Array) -> None:
        lengths = np.bincount(keys)
        self.lengths = lengths[lengths > 0]
        self.starts = np.cumsum(self.lengths) - self.lengths

    def each(self, per_run: Array) -> Array:
        return np.repeat(per_run, self.lengths, axis=1)

    def running(self, figures: Array) -> Array:
        sums = np.cumsum(figures, axis=1)
        return np.asarray(sums - self.each(sums[:, self.starts] - figures[:, self.starts]))

    def sides(self, weights: Array) -> tuple[Array, Array]:
        """The weight up to and including each place in its run, and the weight after it."""
        left = self.running(weights)
        return left, self.each(left[:, self.starts + self.lengths - 1]) - left
