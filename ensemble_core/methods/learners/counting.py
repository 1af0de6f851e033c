"""Weighted rows and their counts, for the learners that are written here."""

from collections.abc import Iterator

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.training import Training
from ensemble_core.methods.model import softmax

ROUNDING = 1e-9
"""Sums of weights that differ by less are equal but for rounding."""
PRIOR_SHARE = 1e-3
"""Of the classes' shares, so little is added to the scores that it decides only rows that no rule matches."""
_CELLS_AT_ONCE = 1_000_000
_LOWEST_SCORE = -60.0
"""Below the best. Its exponential is still above zero in float32."""


def weighted_rows(training: Training, most: int | None = None) -> tuple[Array, Array]:
    """The rows that have weight, and their weights. Beyond `most`, an even draw by weight, with its counts."""
    weights = training.row_weights
    if most is not None and np.count_nonzero(weights) > most:
        rng = training.rng()
        order = rng.permutation(len(weights))
        marks = np.floor(np.cumsum(weights[order]) * most / weights.sum() + rng.random())
        weights = np.bincount(order, np.diff(marks, prepend=0))
    rows = np.flatnonzero(weights)
    return rows, weights[rows].astype(float)


def blocks(count: int, cells_each: int) -> Iterator[slice]:
    """Slices of range(count), each small enough to work on at once."""
    step = max(_CELLS_AT_ONCE // max(cells_each, 1), 1)
    return (slice(start, start + step) for start in range(0, count, step))


def tally(keys: Array, weights: Array, *shape: int) -> Array:
    """The weight at each flat position of an array of this shape. The weights are broadcast to the keys."""
    spread = np.broadcast_to(weights, keys.shape)
    return np.bincount(keys.ravel(), spread.ravel(), int(np.prod(shape))).reshape(shape)


def xlogx(counts: Array) -> Array:
    """n log2 n, and 0 at 0. Every entropy here is a sum of these terms."""
    return np.asarray(counts * np.log2(np.maximum(counts, 1e-300)))


def bits(counts: Array) -> Array:
    """The entropy of the counts along the last axis, times their total."""
    return np.asarray(xlogx(counts.sum(axis=-1)) - xlogx(counts).sum(axis=-1))


def softmax_over(seen: Array, scores: Array) -> Outputs:
    """Shares of the classes seen in training, none of them rounded to zero. The others get nothing."""
    scores = np.where(seen, scores, -np.inf)
    return softmax(np.maximum(scores - scores.max(axis=-1, keepdims=True), np.where(seen, _LOWEST_SCORE, -np.inf)))
