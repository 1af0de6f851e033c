"""Everything that one fit may learn from."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import MOST_INDICATORS, Encoder, Features, learn_encoding
from ensemble_core.data.splits import INNER_FOLDS, RowPair, assign_folds, hold_out


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows before anything is learned from them."""

    raw: Array
    levels: Array
    y: Array
    classes: int
    """How many classes the task has, whether or not these rows hold them all; 0 for regression."""
    units: Array
    ordered: bool
    balance: bool
    positive: int | None = None

    def take(self, rows: Array) -> "Rows":
        return replace(self, raw=self.raw[rows], y=self.y[rows], units=self.units[rows])

    @property
    def strata(self) -> Array:
        return self.y if self.classes else np.zeros(len(self.y), np.intp)

    @property
    def targets(self) -> Outputs:
        """The outputs of a perfect model."""
        return np.eye(self.classes)[self.y] if self.classes else self.y[:, None]

    def prepare(self, seed: int) -> "Training":
        weights = None
        if self.balance and self.classes:
            weights = 1 / np.bincount(self.y)[self.y]
            weights /= weights.mean()
        described = self.targets if self.levels.max() > MOST_INDICATORS else np.empty((len(self.y), 0))
        encoder, x = learn_encoding(self.raw, self.levels, described[:, self.classes == 2 :], self.units)
        return Training(self, x, encoder, weights, seed)


@dataclass(frozen=True, eq=False)
class Training:
    source: Rows
    x: Features
    encoder: Encoder
    weights: Array | None
    """Row weights that average about 1, if rows differ. A bootstrap sample gives its counts here."""
    seed: int

    def __len__(self) -> int:
        return len(self.y)

    @property
    def y(self) -> Array:
        return self.source.y

    @property
    def classes(self) -> int:
        return self.source.classes

    @property
    def targets(self) -> Outputs:
        return self.source.targets

    @property
    def row_weights(self) -> Array:
        return np.ones(len(self)) if self.weights is None else self.weights

    @cached_property
    def random_state(self) -> int:
        """Follows from the seed and the rows alone, so not from the worker or the order of the fits."""
        return zlib.crc32(np.ascontiguousarray(self.source.units).data, self.seed) >> 1

    def rng(self) -> np.random.Generator:
        return np.random.default_rng(self.random_state)

    def member(self, rng: np.random.Generator, weights: Array | None = None) -> "Training":
        """The same rows with a seed of their own, and other weights if given."""
        return replace(self, seed=int(rng.integers(2**31)), weights=self.weights if weights is None else weights)

    def take(self, rows: Array) -> "Training":
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, source=self.source.take(rows), x=self.x.take(rows), weights=weights)

    def select(self, columns: Array) -> "Training":
        x = self.x.select(columns)
        source = replace(self.source, raw=x.values, levels=x.columns.levels)
        return replace(self, source=source, x=x, encoder=Encoder({}, x.columns))

    def retarget(self, y: Array, classes: int) -> "Training":
        return replace(self, source=replace(self.source, y=y, classes=classes))

    def inner(self, count: int = INNER_FOLDS) -> list[RowPair]:
        """(training, held-out) positions that respect units and time. Empty if there is only one unit."""
        rows = self.source
        folds = assign_folds(rows.units, rows.strata, count, rows.ordered, (self.random_state,))
        return [hold_out(folds, fold, rows.ordered) for fold in np.unique(folds[folds >= 0])]

    def rehearsals(self, count: int = INNER_FOLDS) -> Iterator[tuple["Training", Features, Array]]:
        """For each inner fold: rows prepared afresh without it, its features, and its positions."""
        for train, test in self.inner(count):
            inner = self.source.take(train).prepare(self.seed)
            if self.weights is not None and inner.weights is None:
                inner = replace(inner, weights=self.weights[train])
            yield inner, inner.encoder.encode(self.source.raw[test]), test
