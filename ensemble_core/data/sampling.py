"""Seeded samples of rows that do not lose the rare classes."""

import numpy as np

from ensemble_core.arrays import Array

_MOST_CELLS = 600_000  # a check that sorts so many takes a few hundredths of a second
_FEWEST_ROWS = 200  # however wide the table
_FEWEST_OF_A_CLASS = 50
_STRETCHES = 24  # several for each fold


def rows_to_check(y: Array, columns: int, most: int) -> Array:
    """Enough shuffled rows for a check to go by: fewer when the table is wide."""
    rng = np.random.default_rng(0)
    size = min(len(y), most, max(_FEWEST_ROWS, _MOST_CELLS // columns))
    rows = rng.choice(len(y), size, replace=False)
    if size == len(y) or y.dtype.kind == "f":
        return rows
    floor = min(_FEWEST_OF_A_CLASS, size // (y.max() + 1))
    rare = np.flatnonzero(np.bincount(y[rows], minlength=y.max() + 1) < floor)
    members = rng.permutation(np.flatnonzero(np.isin(y, rare)))
    return rng.permutation(np.union1d(rows[~np.isin(y[rows], rare)], _first_of_each(members, y, floor)))


def sample_units(units: Array, y: Array, size: int, fewest: int) -> Array:
    """About `size` rows in the table's order: whole units, and `fewest` units and rows of each class."""
    place = np.random.default_rng(0).permutation(units.max() + 1)[units]
    last = max(np.searchsorted(np.cumsum(np.bincount(place)), size), fewest - 1)
    chosen = np.arange(units.max() + 1) <= last
    if y.dtype.kind != "f":
        rare = np.flatnonzero(np.bincount(y[chosen[place]], minlength=y.max() + 1) < fewest)
        members = np.flatnonzero(np.isin(y, rare))
        chosen[place[_first_of_each(members[np.argsort(place[members], kind="stable")], y, fewest)]] = True
    return np.flatnonzero(chosen[place])


def stretches(count: int, most: int) -> Array:
    """Up to `most` of `count` positions, in unbroken stretches that are spread from the first to the last."""
    if count <= most:
        return np.arange(count)
    length = most // _STRETCHES
    starts = np.linspace(0, count - length, _STRETCHES).astype(np.intp)
    return np.asarray((starts[:, None] + np.arange(length)).ravel())


def _first_of_each(rows: Array, y: Array, count: int) -> Array:
    rows = rows[np.argsort(y[rows], kind="stable")]
    return np.asarray(rows[np.arange(len(rows)) - np.searchsorted(y[rows], y[rows]) < count])
