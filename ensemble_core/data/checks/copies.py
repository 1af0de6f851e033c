"""Telling pasted rows, which must share a fold, from the natural repeats of a coarse table, which must not.

A method that meets a copy of a test row in training only has to remember it. But three yes/no columns allow
just eight different rows, and keeping those together would leave nothing to learn from.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.checks.wording import rows_text
from ensemble_core.data.task import TaskOptions
from ensemble_core.notices import Notice, Remedy

COARSE = 32
"""A column with no more values than this can be expected to repeat itself."""
CROWD = 20
_DRAWS = 4000
_MOST_SWAPS = 40
_FEWEST_ORIGINALS = 50


@dataclass(frozen=True, eq=False)
class Repeats:
    count: int
    """How many rows equal an earlier one in every feature and in the target."""
    copies: Array | None = None
    """A number for each row, shared by rows that are copies of each other. `None` if none is."""
    cells: Array | None = None
    """A number for each row, shared by rows with the same features."""


def find_repeats(x: Array, y: Array, is_category: Array) -> Repeats:
    keys = _row_keys(x)
    if np.diff(np.sort(keys)).all():
        return Repeats(0)
    cells, cell_keys = pd.factorize(keys)
    targets, target_values = pd.factorize(y)
    patterns = pd.factorize(cells * len(target_values) + targets)[0]
    counts = np.bincount(patterns)
    if len(counts) == len(x):
        return Repeats(0)

    times = _times_pasted(counts)
    pasting = pd.Series(patterns).groupby(patterns).cumcount().to_numpy() if times > 1 else None
    originals = np.arange(len(x)) if pasting is None else np.flatnonzero(pasting % times == 0)
    cell_of_pattern = np.empty(len(counts), np.intp)
    cell_of_pattern[patterns] = cells
    mixed = np.bincount(cell_of_pattern) > 1

    if not _is_coarse(x, is_category, originals, cells, cell_keys, mixed):
        crowded = mixed & (np.bincount(cells[originals]) >= CROWD)
        copied = np.bincount(cell_of_pattern, counts > 1) > 0
        copies = np.where((copied & ~crowded)[cells], cells, len(x) + np.arange(len(x)))
    elif len(target_values) > max(COARSE, len(counts) / 2) and mixed.any():
        copies = patterns  # the features may repeat by chance, but a finely measured target does not
    elif pasting is not None:
        copies = patterns + pasting // times * len(counts)
    else:
        return Repeats(len(x) - len(counts), None, cells)
    copies, distinct = pd.factorize(copies)
    return Repeats(len(x) - len(counts), copies if len(distinct) < len(x) else None, cells)


def _hashes(x: Array, columns: Array) -> Array:
    """A well-mixed number for each cell, by value and column, so that a row's key can be their sum."""
    bits = (x + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    bits += (columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits *= np.uint64(multiplier)
        bits ^= bits >> np.uint64(31)
    return bits


def _row_keys(x: Array) -> Array:
    columns, step = np.arange(x.shape[1]), max(1, 2**15 // x.shape[1])
    blocks = (x[start : start + step] for start in range(0, len(x), step))
    return np.concatenate([np.einsum("ij->i", _hashes(block, columns)) for block in blocks])


def _times_pasted(counts: Array) -> int:
    """If nearly every row occurs a multiple of five times, the table was pasted five times."""
    candidates = {int(np.gcd.reduce(counts)), *np.argsort(-np.bincount(counts))[:5].tolist()}
    for times in sorted(candidates - {0, 1}, reverse=True):
        beyond_chance = len(counts) * np.log2(times) >= 14
        if (
            beyond_chance
            and counts.sum() >= times * _FEWEST_ORIGINALS
            and np.mean(counts % times == 0) >= 0.9
        ):
            return times
    return 1


def _is_coarse(x: Array, is_category: Array, rows: Array, cells: Array, keys: Array, mixed: Array) -> bool:
    """Whether chance explains how often these rows have the same features."""
    sizes = np.bincount(cells[rows])
    repeated = sizes > 1
    if sizes[repeated & mixed].sum() >= 0.75 * sizes[repeated].sum():
        return True  # copies would agree on the target

    # Give a row some values from another. Where repeats are natural, the table holds the made-up row about
    # as often as the real one. Where they are copies, it holds the real row many times and the other never.
    draws = min(_DRAWS, 400_000 // x.shape[1])
    own, other = rows[np.random.default_rng(0).integers(len(rows), size=(2, draws))]
    columns = np.arange(x.shape[1])
    mine, theirs = _hashes(x[own], columns), _hashes(x[other], columns)
    ranked = np.sort(mine, axis=0)
    coarse = is_category | (np.count_nonzero(ranked[1:] != ranked[:-1], axis=0) < COARSE)
    if coarse.all() and len(coarse) <= 8 and len(rows) >= CROWD * len(sizes) and np.ptp(sizes):
        return True  # a few labels that imply each other, such as town and region, in very many rows
    twins, index, sizes = sizes[cells[own]] - 1, pd.Index(keys), np.append(sizes, 0)
    for change in _swaps(mine, theirs, coarse):
        changed = change != 0
        made_up = sizes[index.get_indexer(keys[cells[own[changed]]] + change[changed])]
        if changed.sum() >= 100 and np.log1p(made_up).sum() > 0.75 * np.log1p(twins[changed]).sum():
            return True
    return False


def _swaps(mine: Array, theirs: Array, coarse: Array) -> Iterator[Array]:
    """How the keys change on swapping one coarse column, or the first few (which may be one-hot coded)."""
    change = theirs - mine
    yield from change.T[np.flatnonzero(coarse)[:_MOST_SWAPS]]
    for count in range(2, min(len(coarse), COARSE)):
        if len(pd.unique(mine[:, :count].sum(axis=1))) > COARSE:
            return
        yield change[:, :count].sum(axis=1)


def keep_copies_together(units: Array, repeats: Repeats, options: TaskOptions) -> tuple[Array, list[Notice]]:
    if not repeats.count:
        return units, []
    found = f"{rows_text(repeats.count)} {'repeats' if repeats.count == 1 else 'repeat'} an earlier row"
    found += " in every column that is used."
    together = Remedy("Keep repeated rows together", {"copies_together": True})
    apart = Remedy("Treat them as separate cases", {"copies_together": False})
    copies = repeats.cells if options.copies_together and repeats.copies is None else repeats.copies
    if copies is None:
        message = f"{found} These columns allow so few different rows that this is natural, so each counts."
        worth_saying = repeats.count >= len(units) / 10 and not options.time
        return units, [Notice("natural_repeats", message, remedies=(together,))] if worth_saying else []

    first = np.empty(len(units), np.intp)
    first[copies[::-1]] = units[::-1]
    split = units != first[copies]
    if split.any() and (options.time or options.copies_together is False):
        message = f"{found} They may fall in different folds, where a method scores by remembering them."
        remedy = Remedy("Ignore the time order", {"time": None}) if options.time else together
        return units, [Notice("duplicates", message, remedies=(remedy,), doubt=True)]
    message = f"{found} Copies stay in the same fold, so that no method is tested on a row it has seen."
    notice = Notice("duplicates", message, remedies=(apart,) if split.any() else ())
    if not split.any():
        return units, [notice]
    no_groups = units.max() + 1 == len(units)
    return copies if no_groups else _joined(units, units[split], first[copies[split]]), [notice]


def _joined(units: Array, these: Array, those: Array) -> Array:
    """The units, once each of `these` is merged with its counterpart in `those`."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(these), bool), (these, those)), shape=(units.max() + 1,) * 2)
    return np.asarray(connected_components(links, directed=False)[1][units], np.intp)
