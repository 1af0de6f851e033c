"""The rows and columns as the smooth learners want them: not too many, and without long tails."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training

_SOFT_LIMIT = 3.0
"""Standard deviations. Values bend smoothly towards it, so a few far rows cannot own a distance or a slope."""
_RANK_KNOTS = 64
_RANK_RANGE = 12**0.5
"""Ranks spread evenly over this range have a standard deviation of 1."""
_MOST_CELLS = 20_000_000
_BLOCK_CELLS = 2_000_000


def squashed(x: Features) -> Array:
    """`x.scaled`, with the tails bent in."""
    return np.asarray(x.scaled / np.sqrt(1 + (x.scaled / _SOFT_LIMIT) ** 2))


@dataclass(frozen=True, eq=False)
class HalfRanks:
    """Moves each number half-way to its rank, which spreads out the crowded end of a skewed column."""

    knots: list[tuple[Array, Array]]
    """For each number column, some of its values and their ranks."""

    @classmethod
    def of(cls, matrix: Array, numbers: int) -> HalfRanks:
        shares = np.linspace(0, 1, _RANK_KNOTS)
        knots = []
        for quantiles in np.quantile(matrix[:, :numbers], shares, axis=0).T:
            values, place = np.unique(quantiles, return_inverse=True)
            ranks = np.bincount(place, shares) / np.bincount(place)
            knots.append((values, (ranks - 0.5) * _RANK_RANGE))
        return cls(knots)

    def apply(self, matrix: Array) -> Array:
        moved = matrix.copy()
        for column, (values, ranks) in enumerate(self.knots):
            moved[:, column] = (matrix[:, column] + np.interp(matrix[:, column], values, ranks)) / 2
        return moved


def sample_size(rows: float, most: int, columns: int) -> int:
    """How many of these rows are learned from."""
    return max(int(min(rows, most, _MOST_CELLS // columns)), 1)


def at_most(training: Training, rows: int, width: int = 1) -> Training:
    """A random sample of a long table; a smaller one if each column becomes `width`. Every class keeps a row."""
    rows = sample_size(len(training), rows, width * training.x.values.shape[1])
    if rows == len(training):
        return training
    order = training.rng().permutation(len(training))
    first_of_each = np.unique(training.source.strata[order], return_index=True)[1]
    return training.take(np.union1d(order[:rows], order[first_of_each]))


def blocks(rows: int, width: int) -> list[Array]:
    """Positions, a few at a time if each row needs `width` numbers of memory."""
    size = max(_BLOCK_CELLS // width, 1)
    return [np.arange(start, min(start + size, rows)) for start in range(0, rows, size)]


def in_blocks(answer: Callable[[Features], Array], x: Features, width: int) -> Array:
    """`answer(x)`, worked out block by block."""
    pieces = blocks(len(x), width)
    return np.concatenate([answer(x.take(rows)) for rows in pieces]) if len(pieces) > 1 else answer(x)
