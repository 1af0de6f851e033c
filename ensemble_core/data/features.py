"""Imputing, scaling and encoding, learned from one fit's training rows alone."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.splits import deal

MOST_INDICATORS = 32
"""A category with more levels is described by the target's mean in each level, not by a column a level."""

_SMOOTHING_ROWS = 10.0
_ROWS_FOR_QUANTILES = 20_000


@dataclass(frozen=True, eq=False)
class Columns:
    """What the training rows say about each column."""

    levels: Array
    """How many levels a category has; 0 for a number."""
    gaps: Array
    median: Array
    spread: Array
    mean: Array
    deviation: Array

    @classmethod
    def of(cls, values: Array, levels: Array) -> "Columns":
        missing = np.isnan(values)
        gaps = np.asarray(missing.any(axis=0))
        ranked = np.sort(values[:: 1 + len(values) // _ROWS_FOR_QUANTILES], axis=0)
        last = np.maximum((~np.isnan(ranked)).sum(axis=0) - 1, 0)
        places = np.array([last // 4, last // 2, (last + 1) // 2, last - last // 4])
        low, below, above, high = np.nan_to_num(np.take_along_axis(ranked, places, axis=0))
        median = (below + above) / 2
        filled = np.where(missing, median, values) if gaps.any() else values
        mean, deviation = filled.mean(axis=0), filled.std(axis=0)
        deviation[deviation <= 1e-13 * np.abs(mean)] = 1.0
        return cls(levels, gaps, median, np.where(high > low, high - low, deviation), mean, deviation)

    @classmethod
    def ready(cls, count: int) -> "Columns":
        """For numbers that need no imputing or scaling."""
        zeros, ones = np.zeros(count), np.ones(count)
        return cls(zeros.astype(np.intp), zeros.astype(bool), zeros, ones, zeros, ones)

    def select(self, columns: Array) -> "Columns":
        return Columns(*(getattr(self, field.name)[columns] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Features:
    """Rows as a learner sees them. Each view is computed once and shared by an ensemble's members."""

    values: Array
    """[row, column] numbers and category codes, NaN where missing. See `columns.levels`."""
    columns: Columns

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def scaled(self) -> Array:
        """No gaps: standardised numbers first, then 0/1 indicators of missing numbers and of levels.

        Rounding to 20 binary places makes distances exact, so that ties between neighbours fall the
        same way whichever other rows are predicted at the same time.
        """
        dense = self._dense(self.columns.mean, self.columns.deviation, np.float64)
        dense *= 2.0**20
        np.rint(dense, out=dense)
        dense /= 2.0**20
        return dense

    @cached_property
    def for_trees(self) -> Array:
        """Like `scaled`, in float32 and scaled by quartiles, so that one huge value cannot blur the rest."""
        return self._dense(self.columns.median, self.columns.spread, np.float32)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """Where a learner may keep its own view of these rows, such as a binned matrix."""
        return {}

    @property
    def numbers(self) -> int:
        """How many leading columns of `scaled` are numbers; the rest are indicators."""
        return int(np.count_nonzero(self.columns.levels == 0))

    def take(self, rows: Array) -> "Features":
        return Features(self.values[rows], self.columns)

    def select(self, columns: Array) -> "Features":
        return Features(self.values[:, columns], self.columns.select(columns))

    def _dense(self, centre: Array, scale: Array, dtype: type) -> Array:
        levels, gaps, count = self.columns.levels, self.columns.gaps, self.numbers
        is_number = levels == 0
        skipped = (levels == 2) & ~gaps  # the second of two levels says it all
        widths = np.where(is_number, 0, levels - skipped) + gaps
        dense: Array = np.zeros((len(self), count + widths.sum()), dtype)
        numbers = self.values[:, is_number]
        np.copyto(numbers, self.columns.median[is_number], where=np.isnan(numbers))
        numbers -= centre[is_number]
        numbers /= scale[is_number]
        dense[:, :count] = np.clip(numbers, -1e30, 1e30, out=numbers)
        flagged = np.flatnonzero(widths)
        values = self.values[:, flagged]
        offsets = np.where(
            np.isnan(values), levels[flagged], np.where(is_number[flagged], -1, values - skipped[flagged])
        ).astype(np.intp)
        rows, columns = np.nonzero((offsets >= 0) & (offsets < widths[flagged]))
        starts = count + np.cumsum(widths[flagged]) - widths[flagged]
        dense[rows, starts[columns] + offsets[rows, columns]] = 1
        return dense


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns a task's rows into features, the same way for held-out and new rows."""

    level_means: dict[int, Array]
    columns: Columns

    def encode(self, raw: Array) -> Features:
        blocks = {column: means[_codes(raw[:, column])] for column, means in self.level_means.items()}
        return Features(_swap(raw, blocks), self.columns)


def learn_encoding(raw: Array, levels: Array, targets: Array, units: Array) -> tuple[Encoder, Features]:
    """The encoder, and the training rows' own features.

    A training row's level means come from other units' rows, or a level seen once would reveal its target.
    """
    level_means, blocks = {}, {}
    for column in np.flatnonzero(levels > MOST_INDICATORS).tolist():
        # Shuffled, since levels that cycle through the file could otherwise each fall in one hand.
        codes, hands = _codes(raw[:, column]), deal(units, np.zeros(len(units), np.intp), 5, (0,))
        level_means[column] = _level_means(codes, targets, levels[column])
        blocks[column] = np.empty(targets.shape)
        for held in (hands == hand for hand in range(5)):
            blocks[column][held] = _level_means(codes[~held], targets[~held], levels[column])[codes[held]]
    values = _swap(raw, blocks)
    kept = np.delete(levels, list(blocks))
    columns = Columns.of(values, np.pad(kept, (0, values.shape[1] - len(kept))))
    return Encoder(level_means, columns), Features(values, columns)


def _codes(column: Array) -> Array:
    return np.asarray(np.nan_to_num(column + 1).astype(np.intp))


def _level_means(codes: Array, targets: Array, levels: int) -> Array:
    """[level, output]: how far the level's mean lies from the overall mean, shrunk for rare levels."""
    sums = np.zeros((levels + 1, targets.shape[1]))
    np.add.at(sums, codes, targets - targets.sum(axis=0) / max(len(targets), 1))
    return sums / (np.bincount(codes, minlength=levels + 1) + _SMOOTHING_ROWS)[:, None]


def _swap(raw: Array, blocks: dict[int, Array]) -> Array:
    return np.hstack([np.delete(raw, list(blocks), axis=1), *blocks.values()]) if blocks else raw
