"""Telling pasted rows, which must share a fold, from the natural repeats of a coarse table, which must not.

A method that meets a copy of a test row in training only has to remember it. But three yes/no columns allow
just eight different rows, and keeping those together would leave nothing to learn from.

Rows with the same features form a cell; those that also have the same target form a pattern.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array

COARSE = 32
"""A number column with more values than this is a measurement, which is not expected to repeat itself."""
_CROWD = 20
_FEWEST_ORIGINALS = 50
_FINGERPRINT = 4
_MOST_SWAPS = 40
_MOSTLY = 0.75  # allows for the luck of a sample, where all would be expected
_MOST_DRAWS = 4_000
_MOST_DRAWN_CELLS = 400_000
_CELLS_AT_ONCE = 2**15  # they fit the cache
_ALWAYS_COARSE = 12  # values, however few different rows the table has
_COMMONEST_COUNTS = 5  # are tried as the number of times that a table was pasted
_BITS_OF_PROOF = 14  # chance makes every count such a multiple once in 16,000 tables
_PASTED_SHARE = 0.9  # the rest may have been edited or deleted since
_DRAWS_PER_CHANGE = 50  # a swap that changes fewer of the rows shows nothing
_IMPLYING_ROWS = 1_000
_MOST_IMPLIED = 3


@dataclass(frozen=True, eq=False)
class Repeats:
    count: int = 0
    """How many rows equal an earlier one in every feature and in the target."""
    copied: int = 0
    """How many of those are taken for copies."""
    copies: Array | None = None
    """A number for each row, shared by a row and its copies. `None` if there are none."""
    cells: Array | None = None


def find_repeats(x: Array, y: Array, is_category: Array) -> Repeats:
    """How many rows repeat an earlier one, and which of those are copies."""
    keys = row_keys(x)
    if np.diff(np.sort(keys)).all():
        return Repeats()
    cells, cell_keys = pd.factorize(keys)
    targets, target_values = pd.factorize(y)
    patterns = pd.factorize(cells * len(target_values) + targets)[0]
    counts = np.bincount(patterns)
    count = len(x) - len(counts)
    if not count:
        return Repeats()
    cell_of_pattern = np.empty(len(counts), np.intp)
    cell_of_pattern[patterns] = cells
    mixed = np.bincount(cell_of_pattern) > 1

    # First undo any paste of the whole table, then ask about the repeats that remain.
    copies = _pasted_together(patterns, counts)
    originals = np.flatnonzero(~pd.Index(copies).duplicated())
    copied = _unnatural_cells(x, is_category, originals, cells, cell_keys, mixed)
    copied &= np.bincount(cell_of_pattern, counts > 1) > 0
    if mixed.any() and len(target_values) > max(COARSE, len(counts) / 2):
        copies = patterns  # the features may repeat by chance, but a finely measured target does not
    elif len(originals) == len(x) and not copied.any():
        return Repeats(count, 0, None, cells)
    copies = pd.factorize(np.where(copied[cells], -1 - cells, copies))[0]
    return Repeats(count, len(x) - len(pd.unique(copies * len(counts) + patterns)), copies, cells)


def _unnatural_cells(x: Array, is_category: Array, rows: Array, cells: Array, cell_keys: Array, mixed: Array) -> Array:
    """For each cell, whether repeats in it would be copies. `mixed` cells hold more than one target."""
    sizes = np.bincount(cells[rows])
    coarse = is_category | _has_few_values(x, len(sizes))
    measurements = np.flatnonzero(~coarse)[: 2 * _FINGERPRINT]
    prints = pd.factorize(row_keys(x, measurements))[0][rows]
    sharing = np.bincount(prints)[prints]
    targets_differ = sizes[mixed].sum() >= _MOSTLY * sizes[sizes > 1].sum()  # as those of copies cannot
    telling = rows[sharing > 1]  # a row whose measurements are unique tells nothing either way
    if not targets_differ and not _arise_by_chance(x, coarse, telling, cells, cell_keys, sizes):
        return np.asarray(~(mixed & (sizes >= _CROWD)))
    # Even among natural repeats, several measurements that no other cell shares do not recur by chance.
    unshared = np.zeros(len(sizes), bool)
    if len(measurements) >= _FINGERPRINT:
        unshared[cells[rows]] = sharing == sizes[cells[rows]]
    return np.asarray(unshared & ~mixed)


def _salts(x: Array) -> Array:
    salts = np.random.default_rng(0).integers(2**64, size=(x.shape[1],), dtype=np.uint64)
    return np.asarray(salts | np.uint64(1))


def _hashes(x: Array, salts: Array) -> Array:
    """A well-mixed number for each value and its column, so that a row's key can be their sum."""
    bits: Array = (x + 0.0).view(np.uint64)  # adding zero turns -0.0 into 0.0
    bits ^= bits >> np.uint64(32)
    bits *= salts
    bits ^= bits >> np.uint64(31)
    return bits


def row_keys(x: Array, columns: Array | slice = slice(None)) -> Array:
    """A number for each row, the same for rows that are equal in these columns."""
    salts = _salts(x)[columns]
    step = _CELLS_AT_ONCE // (len(salts) + 1) + 1
    blocks = (x[start : start + step, columns] for start in range(0, len(x), step))
    return np.concatenate([np.einsum("ij->i", _hashes(block, salts)) for block in blocks])


def _draws(x: Array) -> int:
    return min(_MOST_DRAWS, _MOST_DRAWN_CELLS // int(x.shape[1]))


def _has_few_values(x: Array, cells: int) -> Array:
    sample = x if len(x) <= _draws(x) else np.random.default_rng(0).choice(x, _draws(x))
    ranked = np.sort(np.nan_to_num(sample, nan=np.inf), axis=0)
    return np.asarray(np.count_nonzero(ranked[1:] != ranked[:-1], axis=0) < np.clip(cells / 2, _ALWAYS_COARSE, COARSE))


def _pasted_together(patterns: Array, counts: Array) -> Array:
    """If nearly every pattern occurs a multiple of five times, its rows are copies in sets of five."""
    candidates = {int(np.gcd.reduce(counts)), *np.argsort(-np.bincount(counts))[:_COMMONEST_COUNTS].tolist()}
    for times in sorted(candidates - {0, 1}, reverse=True):
        enough = len(counts) * np.log2(times) >= _BITS_OF_PROOF and len(patterns) >= times * _FEWEST_ORIGINALS
        if enough and np.mean(counts % times == 0) >= _PASTED_SHARE:
            earlier = pd.Series(patterns).groupby(patterns).cumcount().to_numpy()
            return np.asarray(patterns + earlier // times * len(counts))
    return np.arange(len(patterns))


def _arise_by_chance(x: Array, coarse: Array, rows: Array, cells: Array, keys: Array, sizes: Array) -> bool:
    """Give a row some values from another, and look for the made-up row in the table.

    Where repeats are natural, it is there about as often as the real row's twins are. Where they are copies,
    the real row is there many times and the made-up one never.
    """
    rng = np.random.default_rng(0)
    salts = _salts(x)
    own = rng.choice(rows, _draws(x))
    other = rng.integers(len(x), size=_draws(x))
    twins = sizes[cells[own]] - 1
    index = pd.Index(keys)
    sizes = np.append(sizes, 0)
    theirs = _hashes(x[other], salts)
    changes = theirs - _hashes(x[own], salts)
    for swapped in _swaps(theirs, coarse):
        change = changes[:, swapped].sum(axis=1)
        changed = change != 0
        made_up = sizes[index.get_indexer((keys[cells[own]] + change)[changed])]
        as_common = np.log1p(made_up).sum() > _MOSTLY * np.log1p(twins[changed]).sum()
        if changed.sum() >= len(own) / _DRAWS_PER_CHANGE and as_common:
            return True
    return False


def _swaps(sample: Array, coarse: Array) -> Iterator[Array]:
    """Sets of columns that can change without contradicting the others."""
    for column in np.flatnonzero(coarse)[:_MOST_SWAPS]:
        _, first, value = np.unique(sample[:_IMPLYING_ROWS, column], return_index=True, return_inverse=True)
        implied = np.flatnonzero(coarse & (sample[:_IMPLYING_ROWS] == sample[first[value]]).all(axis=0))
        yield implied if len(implied) <= _MOST_IMPLIED else np.array([column])  # a town takes its region with it
    for count in range(2, min(len(coarse), COARSE)):  # the first few may be one category, one-hot coded
        if not coarse[:count].all() or len(pd.unique(sample[:, :count].sum(axis=1))) > count + 1:
            return
        yield np.arange(count)
