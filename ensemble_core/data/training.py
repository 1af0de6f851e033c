"""Everything that one fit may learn from."""

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import MOST_INDICATORS, ColumnStats, Encoder, Features, learn_level_means, with_blocks
from ensemble_core.data.log_scale import LogScale
from ensemble_core.data.splits import INNER_FOLDS, RowPair, assign_folds, hold_out
from ensemble_core.data.text import Texts, learn_text
from ensemble_core.data.wild import far_rows, tame_target

_ENCODING_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Rows:
    """Labelled rows before anything is learned from them."""

    raw: Array
    """As `Task.x`."""
    levels: Array
    """For each column, how many levels a category has; 0 for a number or a text."""
    y: Array
    classes: int
    """How many classes the task has, whether or not these rows hold them all; 0 for regression."""
    units: Array
    ordered: bool
    balance: bool
    positive: int | None = None
    texts: Mapping[int, Texts] = field(default_factory=dict)
    """For each text column, what its codes stand for."""
    log_target: bool = False

    def take(self, rows: Array) -> Rows:
        return replace(self, raw=self.raw[rows], y=self.y[rows], units=self.units[rows])

    @property
    def strata(self) -> Array:
        return self.y if self.classes else np.zeros(len(self.y), np.intp)

    @property
    def targets(self) -> Outputs:
        """The outputs of a perfect model."""
        return np.eye(self.classes)[self.y] if self.classes else self.y[:, None]

    @property
    def balancing_weights(self) -> Array | None:
        """Row weights that make every class count the same, if that is asked for."""
        if not (self.balance and self.classes):
            return None
        weights = 1 / np.bincount(self.y)[self.y]
        return np.asarray(weights / weights.mean())

    def prepare(self, seed: int) -> Training:
        """Learn how to encode the columns from these rows, and tame a wild target."""
        rows = self if self.classes else replace(self, y=tame_target(self.y, self.raw, self._is_number))
        encoder, x = rows._learn_encoding()
        return Training(rows, x, encoder, self.balancing_weights, seed)

    @property
    def _is_number(self) -> Array:
        is_number: Array = self.levels == 0
        is_number[list(self.texts)] = False
        return is_number

    def _learn_encoding(self) -> tuple[Encoder, Features]:
        """The encoder, and these rows' own features, in which nothing comes from the target of a row's own unit."""
        level_means = {}
        texts = {}
        blocks = {}
        many_levels = np.flatnonzero(self.levels > MOST_INDICATORS).tolist()
        if many_levels or self.texts:
            targets = self._targets_to_encode()
            # Shuffled, since levels that cycle through the file could otherwise each fall in one fold.
            folds = assign_folds(self.units, np.zeros(len(self.y), np.intp), _ENCODING_FOLDS, False, (0,))
        for column in many_levels:
            learned = learn_level_means(self.raw[:, column], self.levels[column], targets, folds)
            level_means[column], blocks[column] = learned
        for column, strings in self.texts.items():
            texts[column], blocks[column] = learn_text(strings, self.raw[:, column], targets, folds)
        values = with_blocks(self.raw, blocks)
        levels = np.delete(self.levels, list(blocks))
        levels = np.pad(levels, (0, values.shape[1] - len(levels)))
        believed = None if self.classes else far_rows(self.y[:, None])  # a far target bears out a far cell
        columns = ColumnStats.of(values, levels, believed, self.units if self.ordered else None)
        return Encoder(level_means, columns, texts), Features(values, columns)

    def _targets_to_encode(self) -> Array:
        if self.classes == 2:
            return self.targets[:, 1:]  # the second class says it all
        return LogScale.of(self.y).apply(self.targets) if self.log_target else self.targets


@dataclass(frozen=True, eq=False)
class Training:
    """Labelled rows with their features, as a method's `fit` is given them."""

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

    def member(self, rng: np.random.Generator, weights: Array | None = None) -> Training:
        """The same rows with a seed of their own, and other weights if given."""
        return replace(self, seed=int(rng.integers(2**31)), weights=self.weights if weights is None else weights)

    def take(self, rows: Array) -> Training:
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, source=self.source.take(rows), x=self.x.take(rows), weights=weights)

    def with_weight(self, matrix: Array) -> tuple[Array, Array, Array | None]:
        """A view of `x`, the targets and the weights, without the rows that weigh nothing."""
        if self.weights is None or self.weights.all():
            return matrix, self.y, self.weights
        counted = self.weights > 0
        return matrix[counted], self.y[counted], self.weights[counted]

    def encode(self, raw: Array) -> Features:
        """The features of other rows of the same task."""
        return self.encoder.encode(raw, self.source.texts)

    def with_features(self, x: Features) -> Training:
        """The same rows, described by other columns."""
        source = replace(self.source, raw=x.values, levels=x.columns.levels, texts={})
        return replace(self, source=source, x=x, encoder=Encoder({}, x.columns))

    def select(self, columns: Array) -> Training:
        return self.with_features(self.x.select(columns))

    def retarget(self, y: Array, classes: int) -> Training:
        """The same rows with another target, to be learned as it is."""
        return replace(self, source=replace(self.source, y=y, classes=classes, log_target=False))

    def inner_splits(self, count: int = INNER_FOLDS) -> list[RowPair]:
        """(training, held-out) positions that respect units and time. Empty if there is only one unit."""
        rows = self.source
        folds = assign_folds(rows.units, rows.strata, count, rows.ordered, (self.random_state,))
        return [hold_out(folds, fold, rows.ordered) for fold in np.unique(folds[folds >= 0])]

    def inner_folds(self, count: int = INNER_FOLDS) -> Iterator[tuple[Training, Features, Array]]:
        """For each inner fold: the other rows, prepared afresh; its own features; and its positions."""
        return (self.inner_fold(train, test) for train, test in self.inner_splits(count))

    def inner_fold(self, train: Array, test: Array) -> tuple[Training, Features, Array]:
        """One of `inner_folds`, from its split."""
        inner = self.source.take(train).prepare(self.seed)
        if self.weights is not None and inner.weights is None:
            inner = replace(inner, weights=self.weights[train])
        return inner, inner.encode(self.source.raw[test]), test
