"""Quinlan's decision trees, ID3 (1986) and C4.5 (1993), grown a level at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.binning import Bins, learn_bins
from ensemble_core.methods.learners.counting import ROUNDING, blocks, tally, weighted_rows
from ensemble_core.methods.learners.gains import Level, Tests, category_tests, number_tests
from ensemble_core.methods.model import Constant, Model, normalise
from ensemble_core.methods.spec import Cost, Method, Setting, Spec
from ensemble_core.methods.trees.members import MAX_DEPTH

_PRUNING_MARGIN = 0.1
"""Errors that a subtree must save, as in C4.5."""
_ARRAYS_PER_TEST = 16
"""About how many [column, row] arrays are in memory while columns are tested."""
_SMALLEST_PIECE = 0.02
"""A smaller piece of a row follows the largest branch. Rows full of gaps would otherwise reach every leaf."""


class Pieces(NamedTuple):
    """Rows on their way down. One whose tested value is missing is shared among all the branches."""

    rows: Array
    nodes: Array
    shares: Array

    @classmethod
    def whole(cls, rows: Array) -> Pieces:
        return cls(rows, np.zeros(len(rows), np.intp), np.ones(len(rows)))

    def take(self, which: Array) -> Pieces:
        return Pieces(self.rows[which], self.nodes[which], self.shares[which])


@dataclass(frozen=True, eq=False)
class Tier:
    """The nodes at one depth. The next tier has a node for each branch with a share, in order."""

    counts: Array
    """[node, class]"""
    columns: Array
    """The column that each node tests; -1 for a leaf."""
    thresholds: Array
    """NaN for a category."""
    shares: Array
    """[node, branch] of the training rows."""

    def descend(self, pieces: Pieces, values: Array) -> tuple[Pieces, Pieces]:
        """The pieces that go on to the next tier, and those that end at a leaf or at an unseen level."""
        branches = _branches(pieces, values, self.columns, self.thresholds)
        missing = np.isnan(branches)
        branch = np.where(missing, self.shares.argmax(axis=1)[pieces.nodes], branches).astype(np.intp)
        goes = (self.columns[pieces.nodes] >= 0) & (self.shares[pieces.nodes, branch] > 0)
        divides = goes & missing & (pieces.shares >= _SMALLEST_PIECE)
        children = np.cumsum(self.shares > 0).reshape(self.shares.shape) - 1
        onward = pieces._replace(nodes=children[pieces.nodes, branch]).take(goes & ~divides)
        if divides.any():
            which, branch = np.nonzero(self.shares[pieces.nodes[divides]])
            rows, nodes, shares = pieces.take(divides).take(which)
            parts = rows, children[nodes, branch], shares * self.shares[nodes, branch]
            onward = Pieces(*map(np.append, onward, parts, strict=True))
        return onward, pieces.take(~goes)


@dataclass(frozen=True, eq=False)
class QuinlanTree(Model):
    tiers: list[Tier]
    bins: Bins | None = None

    def predict(self, x: Features) -> Outputs:
        """A leaf's class shares, with one more row that follows the overall shares."""
        values = x.values if self.bins is None else self.bins.codes(x)
        prior = normalise(self.tiers[0].counts[0].astype(float))
        outputs = np.zeros((len(x), len(prior)))
        pieces = Pieces.whole(np.arange(len(x)))
        for tier in self.tiers:
            pieces, ended = tier.descend(pieces, values)
            counts = tier.counts[ended.nodes]
            said = normalise(counts + np.minimum(counts.sum(axis=1, keepdims=True), 1) * prior)
            np.add.at(outputs, ended.rows, ended.shares[:, None] * said)
        return outputs


def _branches(pieces: Pieces, values: Array, columns: Array, thresholds: Array) -> Array:
    """The branch that each piece takes: NaN if its value is missing or it is at a leaf."""
    column = columns[pieces.nodes]
    threshold = thresholds[pieces.nodes]
    value = np.where(column >= 0, values[pieces.rows, column], np.nan)
    return np.where(np.isnan(threshold) | np.isnan(value), value, value > threshold)


def grow(
    training: Training,
    values: Array,
    levels: Array,
    merit: Callable[[Tests], Array],
    depth: int,
    least: float,
) -> list[Tier]:
    """Each mixed node takes the test of greatest merit, until `depth` (0 for no limit)."""
    y = training.y
    classes = training.classes
    width = max(levels.max(), 2)
    pieces = Pieces.whole(weighted_rows(training)[0])
    size = 1
    tiers: list[Tier] = []
    while size:
        weights = training.row_weights[pieces.rows] * pieces.shares
        counts = tally(pieces.nodes * classes + y[pieces.rows], weights, size, classes)
        totals = counts.sum(axis=1)
        columns = np.full(size, -1)
        thresholds = np.full(size, np.nan)
        mixed = (np.count_nonzero(counts, axis=1) > 1) & (totals >= 2 * least)
        is_deepest = 0 < depth <= len(tiers)
        if mixed.any() and not is_deepest:
            inside = mixed[pieces.nodes]
            rows = pieces.rows[inside]
            nodes = (np.cumsum(mixed) - 1)[pieces.nodes[inside]]
            level = Level(nodes, y[rows], weights[inside], totals[mixed], classes)
            tests = _tests(level, rows, values, levels, training.x, least)
            merits = merit(tests).round(9)
            best = merits.argmax(axis=0), np.arange(merits.shape[1])
            columns[mixed] = np.where(merits[best] > -np.inf, best[0], -1)
            thresholds[mixed] = tests.threshold[best]
        branches = _branches(pieces, values, columns, thresholds)
        known = ~np.isnan(branches)
        sizes = tally(pieces.nodes[known] * width + branches[known].astype(np.intp), weights[known], size, width)
        shares = sizes / np.maximum(sizes.sum(axis=1, keepdims=True), 1e-300)
        tiers.append(Tier(counts, columns, thresholds, shares))
        pieces = tiers[-1].descend(pieces, values)[0]
        size = int(np.count_nonzero(shares))
    return tiers


def _tests(level: Level, rows: Array, values: Array, levels: Array, x: Features, least: float) -> Tests:
    figures = np.empty((3, len(levels), len(level.totals)))
    numbers = np.flatnonzero(levels == 0)
    categories = np.flatnonzero(levels)
    for columns in (numbers[block] for block in blocks(len(numbers), _ARRAYS_PER_TEST * len(rows))):
        cells = columns[:, None], rows
        figures[:, columns] = number_tests(level, values.T[cells], _ranks(x)[cells], least)
    for columns in (categories[block] for block in blocks(len(categories), _ARRAYS_PER_TEST * len(rows))):
        figures[:, columns] = category_tests(level, values.T[columns[:, None], rows], least)
    return Tests(*figures)


def _ranks(x: Features) -> Array:
    """[column, row] the place of each value in its column, missing ones last."""
    if "ranks" not in x.derived:
        x.derived["ranks"] = np.array([np.argsort(np.argsort(column)) for column in x.values.T], np.int32)
    return np.asarray(x.derived["ranks"])


def gain_ratio(tests: Tests) -> Array:
    """Only for tests of at least average gain: the ratio alone would favour splitting off a few rows."""
    useful = tests.gain > ROUNDING
    average = np.where(useful, tests.gain, 0).sum(axis=0) / np.maximum(useful.sum(axis=0), 1)
    ratio = tests.gain / np.maximum(tests.split_info, 1e-12)
    return np.asarray(np.where(useful & (tests.gain >= average - ROUNDING), ratio, -np.inf))


def pessimistic_errors(counts: Array, confidence: float) -> Array:
    """The errors of each node as a leaf, at the upper confidence limit of a binomial rate."""
    from scipy.special import betaincinv

    totals = counts.sum(axis=1)
    right = counts.max(axis=1)
    return np.asarray(totals * betaincinv(totals - right + 1, right, 1 - confidence))


def prune(tiers: list[Tier], confidence: float) -> list[Tier]:
    """From the leaves up, a subtree becomes a leaf unless it promises fewer errors. None is raised."""
    pruned: list[Tier] = []
    below = np.zeros(0)
    for tier in reversed(tiers):
        as_leaf = pessimistic_errors(tier.counts, confidence)
        as_subtree = tally(np.nonzero(tier.shares)[0], below, len(as_leaf))
        stays = (tier.columns >= 0) & (as_subtree + _PRUNING_MARGIN < as_leaf)
        below = np.where(stays, as_subtree, as_leaf)
        pruned.append(replace(tier, columns=np.where(stays, tier.columns, -1)))
    return pruned[::-1]


def fit_id3(method: Method, training: Training) -> Model:
    bins = learn_bins(training)
    if not len(bins.columns):
        return Constant(normalise(tally(training.y, training.row_weights, training.classes)))
    codes = bins.codes(training.x)
    return QuinlanTree(grow(training, codes, bins.sizes, lambda tests: tests.gain, method["max_depth"], 0), bins)


def fit_c45(method: Method, training: Training) -> Model:
    x = training.x
    tiers = grow(training, x.values, x.columns.levels, gain_ratio, method["max_depth"], method["min_leaf"])
    return QuinlanTree(prune(tiers, method["confidence"]) if method["prune"] else tiers)


ID3 = Spec(
    "id3",
    "ID3 tree",
    "The classic tree: it cuts numbers into ranges, branches on every value of a column, and never prunes.",
    fit_id3,
    (MAX_DEPTH,),
    regression=False,
    cost=Cost(0.005, 2.5e-7, per_class=0.01),
)

C45 = Spec(
    "c45",
    "C4.5 tree",
    "ID3's successor: it finds thresholds, copes with gaps, and prunes branches that are likely to be noise.",
    fit_c45,
    (
        Setting(
            "min_leaf",
            "Fewest rows in a branch",
            2,
            "A split needs two branches with this many rows. Higher values give a smaller tree.",
            1,
            10_000,
            grid=(100, 50, 20, 10, 5, 2, 1),
        ),
        Setting(
            "confidence",
            "Pruning confidence",
            0.25,
            "Lower values distrust small branches more, and so prune harder.",
            0.0001,
            0.5,
            grid=(0.001, 0.01, 0.1, 0.25, 0.5),
        ),
        Setting("prune", "Prune", True, "Whether to cut back branches that are likely to be noise."),
        replace(MAX_DEPTH, grid=()),
    ),
    regression=False,
    cost=Cost(0.004, 1.5e-6),
)
