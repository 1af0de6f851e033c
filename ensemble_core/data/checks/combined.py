"""Searches for a few columns that give the target away together, although none does alone."""

import numpy as np

from ensemble_core.arrays import Array

MOST_COLUMNS = 6
_MOST_SEARCHED = 60
_MOST_LEVELS = 4
_FEWEST_ROWS = 30


def leaking_set(x: Array, y: Array, is_category: Array) -> list[int]:
    """The positions of such columns, or none."""
    if len(y) < _FEWEST_ROWS or not np.ptp(y):
        return []
    numbers = np.flatnonzero(~is_category)
    if y.dtype.kind == "f":
        with np.errstate(divide="ignore", invalid="ignore"):
            found = _sum(x[:, numbers], y) or _sum(np.log(np.abs(x[:, numbers])), np.log(np.abs(y)))
        return sorted(numbers[found].tolist())
    filled = np.where(np.isnan(x), np.inf, x)
    flags = _causes(filled, y) or _lookup(filled[:2000], y[:2000])
    return sorted(flags or numbers[_comparison(x[:, numbers], y)].tolist())


def _sum(x: Array, y: Array) -> list[int]:
    """Columns of which the target is a weighted sum. On logarithms, that finds products and ratios."""
    gaps = ~np.isfinite(x) | ~np.isfinite(y)[:, None]
    fullest = np.argsort(gaps.sum(axis=0), kind="stable")
    lost = np.logical_or.accumulate(gaps[:, fullest], axis=1)
    usable = fullest[lost.sum(axis=0) <= min(len(y) / 2, len(y) - _FEWEST_ROWS)]
    if len(usable) < 2:
        return []
    rows = np.flatnonzero(~lost[:, len(usable) - 1])[:1000]
    x, y = _standardised(x[rows][:, usable]), _standardised(y[rows])

    distances = np.abs(y - np.median(y))
    typical = np.mean(distances.clip(max=np.quantile(distances, 0.95)))

    # Errors are judged by their median as well, or one extreme row that two columns share would pass.
    def is_exact(columns: list[int]) -> bool:
        errors = y - x[:, columns] @ np.linalg.lstsq(x[:, columns], y)[0]
        return bool(errors @ errors < 1e-3 and np.median(np.abs(errors)) < 0.03 * typical)

    chosen: list[int] = []
    rest, residual = x.copy(), y.copy()
    while residual @ residual >= 1e-4 and len(chosen) < min(2 * MOST_COLUMNS, len(usable), len(y) // 5):
        lengths = np.sqrt(np.einsum("ij,ij->j", rest, rest)) + 1e-7
        chosen.append(int(np.argmax(np.abs(residual @ rest) / lengths)))
        direction = rest[:, chosen[-1]] / lengths[chosen[-1]]
        residual -= direction * (direction @ residual)
        rest -= np.outer(direction, direction @ rest)
    if not chosen or not is_exact(chosen):
        return []
    for column in reversed(chosen.copy()):
        if (others := [other for other in chosen if other != column]) and is_exact(others):
            chosen = others
    return usable[chosen].tolist() if len(chosen) <= MOST_COLUMNS else []


def _standardised(values: Array) -> Array:
    """Mean 0 and length 1. Scaling comes first, so that huge numbers cannot overflow."""
    values = values / np.maximum(np.abs(values).max(axis=0), 1e-300)
    values -= values.mean(axis=0)
    return np.asarray(values / np.maximum(np.linalg.norm(values, axis=0), 1e-12))


def _causes(x: Array, y: Array) -> list[int]:
    """Flags that are raised only on unusual rows, and that between them mark nearly all of those."""
    resting = np.sort(x, axis=0)[len(x) // 2]
    raised = x != resting
    support = raised.sum(axis=0)
    unusual = y != np.bincount(y).argmax()
    certain = (support >= 3) & (support <= len(y) / 2) & (raised[unusual].sum(axis=0) >= 0.98 * support)
    found = np.flatnonzero(certain).tolist()
    marked = raised[:, certain].any(axis=1)
    if not 1 < len(found) <= MOST_COLUMNS + 2 or (marked & unusual).sum() < max(0.93 * unusual.sum(), 15):
        return []
    # A rare flag in the same block of columns is one of the family, even if it is too rare to prove it.
    sibling = np.isin(resting, resting[certain]) & (support <= support[certain].min())
    for step in (1, -1):
        for column in found:
            if 0 <= column + step < len(sibling) and sibling[column + step] and column + step not in found:
                found.append(column + step)
    return found


def _lookup(x: Array, y: Array) -> list[int]:
    """Columns of few values whose combination settles the class, added one by one while that helps."""
    ranked = np.sort(x, axis=0)
    levels = np.count_nonzero(ranked[1:] != ranked[:-1], axis=0) + 1
    candidates = np.flatnonzero(levels <= _MOST_LEVELS)[:_MOST_SEARCHED].tolist()
    codes = {column: np.searchsorted(np.unique(ranked[:, column]), x[:, column]) for column in candidates}
    cells = np.zeros(len(y), np.intp)
    left = by_chance = _disagreements(cells, y)
    chosen: list[int] = []
    while codes and len(chosen) < 4 and left > 0.03 * by_chance:
        left, best = min((_disagreements(cells * _MOST_LEVELS + codes[j], y), j) for j in codes)
        cells = cells * _MOST_LEVELS + codes.pop(best)
        chosen.append(best)
    # If it takes every column, that is a table with a rule to learn.
    return chosen if left <= 0.03 * by_chance and by_chance >= 15 and 1 < len(chosen) < x.shape[1] else []


def _disagreements(cells: Array, y: Array) -> float:
    """How many rows would differ in class from another row of their cell. A row that is alone does."""
    classes = y.max() + 1
    counts = np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)
    return float(len(y) - agreeing.sum())


def _comparison(x: Array, y: Array) -> list[int]:
    """Two numbers or dates such that the class says which is larger, as "late" does of delivered and due."""
    x, y = x[:1000, :_MOST_SEARCHED].T.copy(), y[:1000]
    rarer = np.bincount(y, minlength=2).min()
    if y.max() != 1 or rarer < 15:
        return []
    for first, values in enumerate(x):
        wrong = np.count_nonzero((values > x) != (y == 1), axis=1)
        wrong = np.minimum(wrong, len(y) - wrong)
        if wrong.min() <= 0.01 * rarer:
            return [first, int(wrong.argmin())]
    return []
