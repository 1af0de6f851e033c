"""Rows that were made up to fill in a rare class, each on the line between two real ones, as SMOTE makes them.

Such a row gives its parents away and they give it away, and the lines join the whole class, so no folds can part them.
"""

from functools import partial

import numpy as np

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks.common import named, noting, only_rows
from ensemble_core.data.checks.likeness import compared_features, squared_distances
from ensemble_core.data.task import Task
from ensemble_core.notices import Notice, Remedy

_FEWEST_ROWS = 20  # of a class
_FEWEST_PARENTS = 3
_MOST_CLASSES = 20
_PROBES = 40  # rows of each class that are tested before all are
_MOST_PROBED = 30_000  # rows of a class among which the probes' parents are looked for
_NEIGHBOURS = 48
_FAR_NEIGHBOURS = 128  # SMOTE on unscaled columns joins rows that are close only in the widest
_MOST_LOOKED_AT_AGAIN = 1500  # rows; the cost grows with the square of the neighbours
_BLOCK = 6000  # rows that are compared with each other at once
_AT_ONCE = 100
_MOST_PASSES = 8
_FEWEST_VALUES = 20  # a coarser column was rounded after the interpolation, or is a grid
_MADE_UP = 0.15  # the least share of a class on such lines; some other class must have under a quarter of its share
_FLATTEST = 0.01  # a direction with less of a column's variance holds little but rounding
_PEER = 0.7  # no class is filled in far beyond the size of the commonest real one
_CHANCE = 1e-4  # that two neighbours lie opposite each other by accident
# Radians off the straight line, to allow for rounding. A class is judged by the narrower angle, or a fifth of what
# chance allows, which accidents seldom meet; its rows are then judged by the wider.
_STRICT_ANGLE = 0.04
_WIDEST_ANGLE = 0.3
_MOSTLY_MADE_UP = 0.6  # within rounding, a looser test that a quarter of a real class may meet
_FEWEST_ROUNDED_ROWS = 100
_ROUNDING = 0.75  # how far rounding moves a row, in last digits of every column; cutting them off averages 0.58
_ROUNDING_CHANCE = 1e-3  # however coarse the rounding, two neighbours' line may pass that close by accident no oftener
_NEAR_A_PARENT = 8  # times the rounding; a row that is further out can be seen to lie on its line
_CROWD_RANK = 4  # a parent seldom has so many rows left around it, so this neighbour shows how far apart real rows lie
_CROWD_CHANCE = 0.05
_ENOUGH_COLUMNS = 4  # in so many, hardly any rows are in line by accident


def leave_out_synthetic(task: Task) -> Task:
    """The task without interpolated rows, or with a doubt if the user keeps them."""
    features = _measurements(task) if 0 < len(task.classes) <= _MOST_CLASSES else []
    if len(features) < 2:
        return task
    rng = np.random.default_rng(0)
    members = {code: np.flatnonzero(task.y == code) for code in range(len(task.classes))}
    members = {code: rows for code, rows in members.items() if len(rows) >= _FEWEST_ROWS}

    def is_filled(code: int) -> bool:
        """Up to the size of a class that is not on lines. Where every class is, the table is a grid or a track."""
        own = members[code]
        peers = [rows for other, rows in members.items() if other != code and len(rows) >= _PEER * len(own)]
        share = _share(task, own, features, rng, strict=True)
        if share >= _MADE_UP:
            return any(_share(task, rows, features, rng, strict=False) <= share / 4 for rows in peers)
        if not peers or len(own) < _FEWEST_ROUNDED_ROWS or len(features) < _ENOUGH_COLUMNS:
            return False
        within_rounding = partial(_share, task, features=features, rng=rng, strict=False, rounded=True)
        share = within_rounding(own)
        return share >= _MOSTLY_MADE_UP and any(within_rounding(rows) <= share / 3 for rows in peers)

    kept = {code: _real_rows(task, members[code], features, rng) for code in filter(is_filled, members)}
    filled = [code for code, rows in kept.items() if len(rows) <= (1 - _MADE_UP) * len(members[code])]
    if not filled:
        return task

    labels = named([task.classes[code] for code in filled])
    found = f"of {labels} lie exactly between two others, so they seem to be made up by oversampling, such as SMOTE."
    doubt = f"Many rows {found} They give the real rows away, so the scores are too good. Use the original table."
    if task.options.keep_synthetic:
        remedy = Remedy("Leave those rows out", {"keep_synthetic": False})
        return noting(task, Notice("synthetic_rows", doubt, remedies=(remedy,), doubt=True))
    real = np.ones(len(task.y), bool)
    remains = False
    for code in filled:
        real[np.setdiff1d(members[code], kept[code])] = False
        remains |= bool(np.isnan(task.x[kept[code]][:, features]).any())  # rows with gaps cannot be judged
        remains |= len(kept[code]) > _BLOCK and _share(task, kept[code], features, rng, strict=True) >= _MADE_UP
    message = f"{wording.count(int((~real).sum()), 'row')} {found} They are left out, as they give the real rows away."
    notices = [Notice("synthetic_rows", message, remedies=(Remedy("Bring them back", {"keep_synthetic": True}),))]
    if remains:
        message = f"More made-up rows of {labels} may remain, and make the scores too good. Use the original table."
        notices.append(Notice("synthetic_rows", message, doubt=True))
    return noting(only_rows(task, np.flatnonzero(real)), *notices)


def _measurements(task: Task) -> list[int]:
    """The finely measured features. Whole numbers, and those with gaps, are passed over if there are enough others."""
    sample = task.x[:: 1 + len(task.y) // 1000]
    numbers = [j for j in compared_features(task) if task.features[j].is_number and not task.features[j].part]
    fine = [j for j in numbers if len(np.unique(sample[:, j])) >= _FEWEST_VALUES]
    complete = [j for j in fine if not np.isnan(sample[:, j]).any()]
    if len(complete) >= _ENOUGH_COLUMNS:
        fine = complete
    fractions = [j for j in fine if (sample[:, j] % 1 > 0).any()]
    return fractions if len(fractions) >= 3 else fine


def _share(
    task: Task, rows: Array, features: list[int], rng: np.random.Generator, strict: bool, rounded: bool = False
) -> float:
    x = task.x[rng.choice(rows, min(len(rows), _MOST_PROBED), replace=False)][:, features]
    return float(_lie_between(x, min(_PROBES, len(x)), strict, _last_digits(x) if rounded else None).mean())


def _real_rows(task: Task, rows: Array, features: list[int], rng: np.random.Generator) -> Array:
    """Each pass thins the class, which brings the parents of the remaining rows among their nearest neighbours."""
    last_digits = _last_digits(task.x[rows[:_BLOCK]][:, features])
    for _ in range(_MOST_PASSES):
        blocks = np.array_split(rng.permutation(rows), 1 + len(rows) // _BLOCK)
        kept = np.concatenate([block[~_lie_between(task.x[block][:, features], len(block))] for block in blocks])
        if not _FEWEST_PARENTS <= len(kept) < len(rows):
            break
        rows = kept
    if len(rows) > _MOST_LOOKED_AT_AGAIN:
        return rows
    # A row that was made close to its parent and then rounded is far off the line in angle, but not in distance.
    kept = rows[~_lie_between(task.x[rows][:, features], len(rows), False, last_digits, _FAR_NEIGHBOURS)]
    if len(kept) <= _CROWD_RANK:
        return rows
    return np.asarray(kept[~_crowd_an_earlier_row(task.x[kept][:, features], last_digits)])


def _crowd_an_earlier_row(x: Array, last_digits: Array) -> Array:
    """Rounding hides which of the rows around a parent is the parent, so the first stands for them all."""
    from scipy.spatial import KDTree

    x = np.nan_to_num(x)
    spread = np.maximum(x.std(axis=0), 1e-300)
    tree = KDTree(x / spread)
    apart = np.median(tree.query(x / spread, [1 + _CROWD_RANK])[0])
    by_accident = apart * (_CROWD_CHANCE / _CROWD_RANK) ** (1 / x.shape[1])
    reach = min(_NEAR_A_PARENT * np.linalg.norm(last_digits / spread), by_accident)
    return np.isin(np.arange(len(x)), tree.query_pairs(reach, output_type="ndarray").max(axis=1))


def _last_digits(x: Array) -> Array:
    """For each column, the smallest step between two of its values."""
    steps = np.diff(np.sort(x, axis=0), axis=0)
    return np.asarray(np.nan_to_num(np.where(steps > 0, steps, np.inf).min(axis=0), posinf=0))


def _lie_between(
    x: Array, count: int, strict: bool = False, last_digits: Array | None = None, most_neighbours: int = _NEIGHBOURS
) -> Array:
    """For the first `count` rows, whether two of their neighbours lie in opposite directions.

    With the columns' `last_digits`, it is enough that the line between the two passes within rounding.
    """
    largest = np.maximum(np.nan_to_num(np.abs(x)).max(axis=0), 1e-300)
    x = np.nan_to_num(x / largest)
    x -= x.mean(axis=0)
    spread = np.maximum(x.std(axis=0), 1e-12)
    points = x / spread
    # Angles are measured once the columns are uncorrelated, or rows along a trend would all seem in line.
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    real = variances > _FLATTEST
    if real.sum() < 2:  # a class along one line proves nothing, whether it is the suspect or the peer
        return np.full(count, not strict)
    between = np.zeros(count, bool)
    whitening = axes[:, real] / np.sqrt(variances[real])
    whitened = points @ whitening
    neighbours = min(most_neighbours, len(x) - 1)
    more_pairs = max(neighbours / _NEIGHBOURS, 1) ** 2
    angle = min(_WIDEST_ANGLE, (_CHANCE / more_pairs) ** (1 / (real.sum() - 1)))
    if strict:
        angle = min(angle / 5, _STRICT_ANGLE)
    for start in range(0, count, _AT_ONCE):
        rows = np.arange(start, min(start + _AT_ONCE, count))
        nearest = np.argpartition(squared_distances(points[rows], points), neighbours, axis=1)[:, : neighbours + 1]
        directions = whitened[nearest] - whitened[rows, None]
        # Rows that tie in half of their columns are steps on a grid.
        directions[(x[nearest] == x[rows, None]).mean(axis=2) >= 0.5] = 0
        lengths = np.maximum(np.linalg.norm(directions, axis=2, keepdims=True), 1e-300)
        directions /= lengths
        cosines = directions @ directions.transpose(0, 2, 1)
        between[rows] = cosines.min(axis=(1, 2)) < -np.cos(angle)
        if last_digits is not None:
            rounding = _ROUNDING * np.linalg.norm((last_digits / largest / spread)[:, None] * whitening)
            by_accident = np.median(lengths) * (_ROUNDING_CHANCE / more_pairs) ** (1 / (real.sum() - 1)) / 2
            between[rows] |= _distance_to_a_line(lengths, cosines) < min(rounding, by_accident)
    return between


def _distance_to_a_line(lengths: Array, cosines: Array) -> Array:
    """From each row to the closest line between two neighbours that lie on either side of it: a triangle's height."""
    others = lengths.transpose(0, 2, 1)
    bases = np.sqrt(np.maximum(lengths**2 + others**2 - 2 * lengths * others * cosines, 1e-300))
    heights = lengths * others * np.sqrt(np.maximum(1 - cosines**2, 0)) / bases
    return np.asarray(np.where(cosines < 0, heights, np.inf).min(axis=(1, 2)))
