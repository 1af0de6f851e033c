"""Which rows each fit learns from and is scored on. A unit's rows always stay together."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.errors import InputError

SHARES = (2, 4, 8, 16)
"""The learning curve trains on one in so many of a fold's training rows."""
FEWEST_CURVE_ROWS = 30
INNER_FOLDS = 4
SLICES = 8
"""Of a fold's held-out rows, for the jackknife."""
_SIZE_CLASSES = 64
"""More than the binary digits of any unit's size."""

RowPair = tuple[Array, Array]


class Part(NamedTuple):
    """Names a set of training rows. They are scored on fold `fold`."""

    repeat: int
    fold: int
    share: int = 1
    """Only one in `share` of the training fold is used. Piece 0 of a smaller share lies within a larger's."""
    piece: int = 0
    inner: int = -1
    """An inner fold that is held out as well, for a combiner to learn from."""
    noise: int = 0
    """The percentage of training targets that are spoiled on purpose."""


def _stratified_folds(units: Array, strata: Array, count: int, seed: tuple[int, ...]) -> Array:
    """Each row's fold. Units go to the folds in turn: class by class, large units first."""
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    by_frequency = np.argsort(np.argsort(-np.bincount(strata), kind="stable"))
    rarest = np.zeros(len(sizes), np.intp)
    np.maximum.at(rarest, unit_of_row, by_frequency[strata])
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    smallness = _SIZE_CLASSES - 1 - np.log2(sizes).astype(np.intp)
    keys = (rarest * _SIZE_CLASSES + smallness).astype(np.uint16)  # one short key sorts in linear time
    fold_of_unit = np.empty(len(sizes), np.int16)
    fold_of_unit[shuffled[np.argsort(keys[shuffled], kind="stable")]] = np.arange(len(sizes)) % count
    return fold_of_unit[unit_of_row]


def _periods(units: Array, count: int) -> Array:
    """Each row's period, for consecutive periods of nearly equal size, none of them empty."""
    _, unit_of_row, sizes = np.unique(units, return_inverse=True, return_counts=True)
    steps = np.arange(1, count)
    starts = np.searchsorted(np.cumsum(sizes), steps * len(units) / count, "right")
    starts = np.maximum.accumulate(np.clip(starts - steps, 0, len(sizes) - count)) + steps
    return np.searchsorted(starts, unit_of_row, "right").astype(np.int16)


def assign_folds(units: Array, strata: Array, count: int, ordered: bool, seed: tuple[int, ...]) -> Array:
    """Each row's fold, with fewer folds if units run out. Rows in fold -1 are never held out."""
    available = int(np.count_nonzero(np.bincount(units)))
    if ordered or available < 2:
        return _periods(units, min(count + 1, available)) - 1
    return _stratified_folds(units, strata, min(count, available), seed)


def hold_out(folds: Array, fold: int, ordered: bool) -> RowPair:
    """The training and the held-out positions for one fold. By time, only earlier rows train."""
    return np.flatnonzero(folds < fold if ordered else folds != fold), np.flatnonzero(folds == fold)


@dataclass(frozen=True, eq=False)
class Splits:
    """A task's folds, and the rows of every `Part` that follows from them."""

    units: Array
    strata: Array
    """Classes, or zeros."""
    count: int
    ordered: bool
    seed: int
    assigned: dict[int, Array] = field(default_factory=dict)
    """The folds of each repeat so far. A saved study keeps them, so it does not depend on how they are drawn."""
    _memo: dict[Part, Array] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        available = np.count_nonzero(np.bincount(self.units))
        needed = self.count + 1 if self.ordered else self.count  # the first period is only learned from
        if available < needed:
            noun = "different times" if self.ordered else "separate rows or groups"
            raise InputError(
                f"{self.count} folds need {needed} {noun}, and the table has {available}. "
                "Use fewer folds, or split by another column."
            )

    def folds(self, repeat: int) -> Array:
        """Each row's fold in this repeat."""
        if repeat not in self.assigned:
            self.assigned[repeat] = assign_folds(self.units, self.strata, self.count, self.ordered, (self.seed, repeat))
        return self.assigned[repeat]

    def outer(self, repeats: int = 1) -> list[Part]:
        """A part for each fold of so many repeats."""
        return [Part(repeat, fold) for repeat in range(repeats) for fold in range(self.count)]

    def test(self, part: Part) -> Array:
        """The positions of the rows that a fit on this part is scored on."""
        if part.inner < 0:
            return np.flatnonzero(self.folds(part.repeat) == part.fold)
        if self.pairs(part):
            folds = self.folds(part.repeat)
            return np.flatnonzero((folds == part.fold) | (folds == part.inner))
        outer = part._replace(inner=-1)
        return self.train(outer).compress(self.inner_folds(outer) == part.inner)

    def train(self, part: Part) -> Array:
        """The positions of the rows that a fit on this part learns from."""
        if part.inner >= 0:
            outer = part._replace(inner=-1)
            return self.train(outer)[hold_out(self.inner_folds(outer), part.inner, self.ordered)[0]]
        rows, _ = hold_out(self.folds(part.repeat), part.fold, self.ordered)
        if part.share == 1:
            return rows
        whole = Part(part.repeat, part.fold)
        if whole not in self._memo:
            self._memo[whole] = _stratified_folds(
                self.units[rows], self.strata[rows], max(SHARES), (self.seed, *whole[:2], 1)
            )
        return rows.compress(self._memo[whole] % part.share == part.piece)

    def slices(self, part: Part) -> Array:
        """The held-out rows in up to `SLICES` slices, to see how much a score owes to the luck of the rows."""
        rows = self.test(part)
        if self.ordered:  # the earliest period, which `assign_folds` never holds out, is a slice too
            return assign_folds(self.units[rows], self.strata[rows], SLICES - 1, True, (0,)) + 1
        return assign_folds(self.units[rows], self.strata[rows], SLICES, False, (0,))

    def spare(self, part: Part) -> Array:
        """Rows of the training fold that a fit on a share of it leaves unused."""
        if part.share == 1:
            return np.empty(0, np.intp)
        return self.train(part._replace(piece=part.piece ^ 1, inner=-1))

    def inner_folds(self, part: Part) -> Array:
        """The inner fold of each training row."""
        rows = self.train(part)
        if self.pairs(part):
            return np.asarray(self.folds(part.repeat)[rows])
        key = part._replace(inner=0, noise=0)
        if key not in self._memo:
            seed = (self.seed, *part[:4], 2)
            self._memo[key] = assign_folds(self.units[rows], self.strata[rows], INNER_FOLDS, self.ordered, seed)
        return self._memo[key]

    def inner(self, part: Part) -> list[Part]:
        """The parts whose held-out outputs a combiner on `part` learns from."""
        if self.pairs(part):
            others = (fold for fold in range(self.count) if fold != part.fold)
            return [part._replace(fold=min(part.fold, other), inner=max(part.fold, other)) for other in others]
        return [part._replace(inner=fold) for fold in range(self.inner_folds(part).max() + 1)]

    @cached_property
    def shares(self) -> tuple[int, ...]:
        """The points of the learning curve, beyond the whole training fold: `SHARES`, while rows last."""
        folds = self.outer()

        def fewest(share: int) -> int:
            return min(len(self.train(p._replace(share=share, piece=piece))) for p in folds for piece in (0, 1))

        return tuple(share for share in SHARES if fewest(share) >= (2 if share == 2 else FEWEST_CURVE_ROWS))

    def bare(self) -> Splits:
        """A copy to send to a worker: the folds, without what can be derived from them."""
        return replace(self, assigned=dict(self.assigned), _memo={})

    def pairs(self, part: Part) -> bool:
        """Holding out folds 1 and 2 gives out-of-fold outputs to the combiners of both."""
        return part.share == 1 and self.count > 2 and not self.ordered
