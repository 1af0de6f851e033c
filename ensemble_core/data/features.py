"""Imputing, scaling and encoding, learned from one fit's training rows alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.text import TextEncoder, Texts
from ensemble_core.data.wild import Ranks, learn_limits, pull_in

MOST_INDICATORS = 32
"""A category with more levels is described by the target's mean in each level, not by a column a level."""

_SMOOTHING_ROWS = 10.0
"""A level's mean is shrunk as if it had this many more rows, all average."""
_ROUNDING_ERROR = 1e-13
"""A column that varies by less than this share of its mean is constant."""
_LARGEST = 1e30
"""Safely within float32."""
_GRID = 2.0**20


@dataclass(frozen=True, eq=False)
class ColumnStats:
    """What the training rows say about each column."""

    levels: Array
    """How many levels a category has; 0 for a number."""
    gaps: Array
    median: Array
    spread: Array
    """The distance between the quartiles or, if they are equal, the deviation."""
    mean: Array
    deviation: Array
    """With `mean`, measured after wild cells are pulled in."""
    edges: Array
    fences: Array
    """With `edges`, the limits that `wild.pull_in` works to."""

    @classmethod
    def of(cls, values: Array, levels: Array, believed: Array | None = None, times: Array | None = None) -> ColumnStats:
        """No cell of a `believed` row counts as wild. `times` order the rows, if they are not in order already."""
        ranks = Ranks.of(values)
        missing = np.isnan(values)
        median = ranks.median
        quartile_range = ranks.quartile_range
        believed = np.zeros(len(values), bool) if believed is None else believed
        edges, fences = learn_limits(values, ranks, believed, np.arange(len(values)) if times is None else times)
        filled = np.where(missing, median, values)
        pull_in(filled, median, edges, fences)
        mean = filled.mean(axis=0)
        deviation = filled.std(axis=0)
        deviation[deviation <= _ROUNDING_ERROR * np.abs(mean)] = 1.0
        spread = np.where(quartile_range > 0, quartile_range, deviation)
        return cls(levels, np.asarray(missing.any(axis=0)), median, spread, mean, deviation, edges, fences)

    @classmethod
    def ready(cls, count: int) -> ColumnStats:
        """For numbers that need no imputing, scaling or clipping."""
        zeros = np.zeros(count)
        ones = np.ones(count)
        unlimited = np.full((count, 2), np.inf)
        return cls(zeros.astype(np.intp), zeros.astype(bool), zeros, ones, zeros, ones, unlimited, unlimited)

    def select(self, columns: Array) -> ColumnStats:
        return ColumnStats(*(getattr(self, field.name)[columns] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class Features:
    """Rows as a learner sees them. Each view is computed once and shared by an ensemble's members."""

    values: Array
    """[row, column] numbers and category codes, NaN where missing. See `columns.levels`."""
    columns: ColumnStats

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def scaled(self) -> Array:
        """No gaps and no wild cells: standardised numbers first, then 0/1 indicators of gaps and of levels.

        Rounding to 20 binary places makes distances exact, so that ties between neighbours fall the
        same way whichever other rows are predicted at the same time.
        """
        numbers, known = self._filled_numbers()
        pull_in(numbers, known.median, known.edges, known.fences)
        dense = self._dense(numbers, known.mean, known.deviation, np.float64)
        dense *= _GRID
        np.rint(dense, out=dense)
        dense /= _GRID
        return dense

    @cached_property
    def for_trees(self) -> Array:
        """Like `scaled`, but unclipped, in float32, and scaled by quartiles so that a huge value blurs no other."""
        numbers, known = self._filled_numbers()
        return self._dense(numbers, known.median, known.spread, np.float32)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """Where a learner may keep its own view of these rows, such as a binned matrix."""
        return {}

    @property
    def numbers(self) -> int:
        """How many leading columns of `scaled` are numbers; the rest are indicators."""
        return int(np.count_nonzero(self.columns.levels == 0))

    def take(self, rows: Array) -> Features:
        return Features(self.values[rows], self.columns)

    def select(self, columns: Array) -> Features:
        return Features(self.values[:, columns], self.columns.select(columns))

    def _filled_numbers(self) -> tuple[Array, ColumnStats]:
        """A copy of the number columns with the median in each gap, and what is known of them."""
        is_number = self.columns.levels == 0
        numbers = self.values[:, is_number]
        known = self.columns.select(is_number)
        np.copyto(numbers, known.median, where=np.isnan(numbers))
        return numbers, known

    def _dense(self, numbers: Array, centre: Array, scale: Array, dtype: type) -> Array:
        rows, places, width = self._indicators()
        dense: Array = np.zeros((len(self), self.numbers + width), dtype)
        numbers -= centre
        numbers /= scale
        dense[:, : self.numbers] = np.clip(numbers, -_LARGEST, _LARGEST, out=numbers)
        dense[rows, self.numbers + places] = 1
        return dense

    def _indicators(self) -> tuple[Array, Array, int]:
        """The rows and the places of the indicators that are 1, and how many places there are.

        A column has an indicator for each level, then one for its gaps if training saw any.
        Of two levels and no gaps, the second says it all.
        """
        marked = np.flatnonzero((self.columns.levels > 0) | self.columns.gaps)
        values = self.values[:, marked]
        levels = self.columns.levels[marked]
        gaps = self.columns.gaps[marked]
        first_level = np.where((levels == 2) & ~gaps, 1, 0)
        widths = levels - first_level + np.where(gaps, 1, 0)
        level_offsets = np.where(levels > 0, values - first_level, -1)
        offsets = np.where(np.isnan(values), levels, level_offsets).astype(np.intp)
        rows, columns = np.nonzero((offsets >= 0) & (offsets < widths))
        starts = np.cumsum(widths) - widths
        return rows, starts[columns] + offsets[rows, columns], int(widths.sum())


@dataclass(frozen=True, eq=False)
class Encoder:
    """Turns a task's rows into features, the same way for held-out and new rows."""

    level_means: dict[int, Array]
    """By column of the task, as are `texts`."""
    columns: ColumnStats
    texts: dict[int, TextEncoder] = field(default_factory=dict)

    @property
    def is_cross_fitted(self) -> bool:
        """Whether it learned from the target, so that a training row's own features are not what `encode` gives."""
        return bool(self.level_means or self.texts)

    def encode(self, raw: Array, texts: Mapping[int, Texts] = {}) -> Features:
        """`texts` are what the codes in `raw` stand for, by column."""
        blocks = {column: means[_level_codes(raw[:, column])] for column, means in self.level_means.items()}
        blocks |= {column: encoder.encode(texts[column], raw[:, column]) for column, encoder in self.texts.items()}
        return Features(with_blocks(raw, blocks), self.columns)


def learn_level_means(column: Array, levels: int, targets: Array, folds: Array) -> tuple[Array, Array]:
    """[level, output] means for rows yet to come, and [row, output] means for the training rows.

    A training row's come from the other `folds`, or a level seen once would reveal its target.
    """
    codes = _level_codes(column)
    own = np.empty(targets.shape)
    for fold in np.unique(folds):
        held = folds == fold
        own[held] = _level_means(codes[~held], targets[~held], levels)[codes[held]]
    return _level_means(codes, targets, levels), own


def with_blocks(raw: Array, blocks: Mapping[int, Array]) -> Array:
    """The other columns, followed by the blocks that take the place of these."""
    return np.hstack([np.delete(raw, list(blocks), axis=1), *blocks.values()]) if blocks else raw


def _level_codes(column: Array) -> Array:
    """From 1, with 0 for a gap."""
    return np.asarray(np.nan_to_num(column + 1).astype(np.intp))


def _level_means(codes: Array, targets: Array, levels: int) -> Array:
    """[level, output]: how far the level's mean lies from the overall mean, shrunk for rare levels."""
    sums = np.zeros((levels + 1, targets.shape[1]))
    np.add.at(sums, codes, targets - targets.sum(axis=0) / max(len(targets), 1))
    return sums / (np.bincount(codes, minlength=levels + 1) + _SMOOTHING_ROWS)[:, None]
