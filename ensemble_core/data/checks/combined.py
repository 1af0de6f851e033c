"""Searches for a few columns that give the target away together, although none does alone."""

import numpy as np

from ensemble_core.arrays import Array

MOST_COLUMNS = 6
_MOST_SEARCHED = 60
_MOST_LEVELS = 4
_FEWEST_ROWS = 30
_MOST_ROWS = 1_000  # an exact rule shows in so many
_MOST_LOOKUP_ROWS = 2_000  # several for each of the combinations that a lookup can have
_FEWEST_CASES = 15  # a rule that explains fewer rows could be luck among so many columns
_ROWS_PER_TERM = 5  # with fewer, a sum can fit anything
# A sum is exact if it leaves these shares of the target's variance and of its typical spread: enough for rounding.
_EXACT_VARIANCE = 1e-3
_EXACT_MEDIAN = 0.03
_NOTHING_LEFT = 1e-4  # of the variance, so that no further column is looked for
_ORDINARY_QUANTILE = 0.95  # rows further out do not add to the typical spread
_LEAST_LENGTH = 1e-7  # of what is left of a column that the chosen ones explain
_FEWEST_RAISED = 3  # rows, for a flag to prove anything
_FLAG_PRECISION = 0.98  # of a flag's rows are unusual, allowing for slips
_FLAGS_RECALL = 0.93  # of the unusual rows have some flag; the others may have a cause that is not recorded
_MOST_FLAGS = MOST_COLUMNS + 2
_MOST_LOOKUP_COLUMNS = 4  # more have too many combinations for the rows to fill
_LEFT_BY_LOOKUP = 0.03  # of the disagreements that chance would give
_LEFT_BY_COMPARISON = 0.01  # of the rarer class's rows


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
    flags = _causes(filled, y) or _lookup(filled[:_MOST_LOOKUP_ROWS], y[:_MOST_LOOKUP_ROWS])
    return sorted(flags or numbers[_comparison(x[:, numbers], y)].tolist())


def _sum(x: Array, y: Array) -> list[int]:
    """Columns of which the target is a weighted sum. On logarithms, that finds products and ratios."""
    gaps = ~np.isfinite(x) | ~np.isfinite(y)[:, None]
    fullest = np.argsort(gaps.sum(axis=0), kind="stable")
    lost = np.logical_or.accumulate(gaps[:, fullest], axis=1)
    usable = fullest[lost.sum(axis=0) <= min(len(y) / 2, len(y) - _FEWEST_ROWS)]
    if len(usable) < 2:
        return []
    rows = np.flatnonzero(~lost[:, len(usable) - 1])[:_MOST_ROWS]
    x = _standardised(x[rows][:, usable])
    y = _standardised(y[rows])

    distances = np.abs(y - np.median(y))
    typical = np.mean(distances.clip(max=np.quantile(distances, _ORDINARY_QUANTILE)))

    # Errors are judged by their median as well, or one extreme row that two columns share would pass.
    def is_exact(columns: list[int]) -> bool:
        errors = y - x[:, columns] @ np.linalg.lstsq(x[:, columns], y)[0]
        return bool(errors @ errors < _EXACT_VARIANCE and np.median(np.abs(errors)) < _EXACT_MEDIAN * typical)

    chosen: list[int] = []
    rest = x.copy()
    residual = y.copy()
    most_terms = min(2 * MOST_COLUMNS, len(usable), len(y) // _ROWS_PER_TERM)
    while residual @ residual >= _NOTHING_LEFT and len(chosen) < most_terms:
        lengths = np.sqrt(np.einsum("ij,ij->j", rest, rest)) + _LEAST_LENGTH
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
    is_flag = (support >= _FEWEST_RAISED) & (support <= len(y) / 2)
    certain = is_flag & (raised[unusual].sum(axis=0) >= _FLAG_PRECISION * support)
    found = np.flatnonzero(certain).tolist()
    marked = raised[:, certain].any(axis=1)
    needed = max(_FLAGS_RECALL * unusual.sum(), _FEWEST_CASES)
    if not 1 < len(found) <= _MOST_FLAGS or (marked & unusual).sum() < needed:
        return []
    # A rare flag in the same block of columns is one of the family, even if it is too rare to prove it.
    sibling = np.isin(resting, resting[certain]) & (support <= support[certain].min())
    for step in (1, -1):
        for column in found:
            if 0 <= column + step < len(sibling) and sibling[column + step] and column + step not in found:
                found.append(column + step)
    return list(found)


def _lookup(x: Array, y: Array) -> list[int]:
    """Columns of few values whose combination settles the class, added one by one while that helps."""
    ranked = np.sort(x, axis=0)
    levels = np.count_nonzero(ranked[1:] != ranked[:-1], axis=0) + 1
    candidates = np.flatnonzero(levels <= _MOST_LEVELS)[:_MOST_SEARCHED].tolist()
    codes = {column: np.searchsorted(np.unique(ranked[:, column]), x[:, column]) for column in candidates}
    cells = np.zeros(len(y), np.intp)
    left = by_chance = _disagreements(cells, y)
    chosen: list[int] = []
    while codes and len(chosen) < _MOST_LOOKUP_COLUMNS and left > _LEFT_BY_LOOKUP * by_chance:
        left, best = min((_disagreements(cells * _MOST_LEVELS + codes[j], y), j) for j in codes)
        cells = cells * _MOST_LEVELS + codes.pop(best)
        chosen.append(best)
    settles = left <= _LEFT_BY_LOOKUP * by_chance and by_chance >= _FEWEST_CASES
    # If it takes every column, that is a table with a rule to learn.
    return chosen if settles and 1 < len(chosen) < x.shape[1] else []


def _disagreements(cells: Array, y: Array) -> float:
    """How many rows would differ in class from another row of their cell. A row that is alone does."""
    classes = y.max() + 1
    counts = np.bincount(cells * classes + y, minlength=(cells.max() + 1) * classes).reshape(-1, classes)
    agreeing = (counts * (counts - 1)).sum(axis=1) / np.maximum(counts.sum(axis=1) - 1, 1)
    return float(len(y) - agreeing.sum())


def _comparison(x: Array, y: Array) -> list[int]:
    """Two numbers or dates such that the class says which is larger, as "late" does of delivered and due."""
    x = x[:_MOST_ROWS, :_MOST_SEARCHED].T.copy()
    y = y[:_MOST_ROWS]
    rarer = np.bincount(y, minlength=2).min()
    if y.max() != 1 or rarer < _FEWEST_CASES:
        return []
    for first, values in enumerate(x):
        wrong = np.count_nonzero((values > x) != (y == 1), axis=1)
        wrong = np.minimum(wrong, len(y) - wrong)
        if wrong.min() <= _LEFT_BY_COMPARISON * rarer:
            return [first, int(wrong.argmin())]
    return []
