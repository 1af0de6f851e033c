"""Rows that were made up to fill in a rare class, each on the line between two real ones, as SMOTE makes them.

Such a row gives its parents away and they give it away, and the lines join the whole class, so no folds can part them.
"""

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
_BLOCK = 6000  # rows that are compared with each other at once
_AT_ONCE = 250
_MOST_PASSES = 8
_FEWEST_VALUES = 20  # a coarser column was rounded after the interpolation, or is a grid
_MADE_UP = 0.15  # the least share of a class on such lines; some other class must have under a quarter of its share
_FLATTEST = 0.01  # a direction with less of a column's variance holds little but rounding
_PEER = 0.7  # no class is filled in far beyond the size of the commonest real one
_CHANCE = 1e-4  # that two neighbours lie opposite each other by accident
# Radians off the straight line, to allow for rounding. A class is judged by the narrower angle, or a fifth of what
# chance allows, which accidents seldom meet; its rows are then judged by the wider.
_STRICT_ANGLE, _WIDEST_ANGLE = 0.04, 0.3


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
        share = _share(task, members[code], features, rng, strict=True)
        peers = (rows for other, rows in members.items() if other != code and len(rows) >= _PEER * len(members[code]))
        return share >= _MADE_UP and any(_share(task, rows, features, rng, strict=False) <= share / 4 for rows in peers)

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
        remains |= len(kept[code]) > _BLOCK and _share(task, kept[code], features, rng, strict=True) >= _MADE_UP
    message = f"{wording.count(int((~real).sum()), 'row')} {found} They are left out, as they give the real rows away."
    notices = [Notice("synthetic_rows", message, remedies=(Remedy("Bring them back", {"keep_synthetic": True}),))]
    if remains:
        message = f"More made-up rows of {labels} remain, so the scores are too good. Use the original table."
        notices.append(Notice("synthetic_rows", message, doubt=True))
    return noting(only_rows(task, np.flatnonzero(real)), *notices)


def _measurements(task: Task) -> list[int]:
    """The finely measured features. Whole numbers are passed over if there are enough others."""
    sample = task.x[:: 1 + len(task.y) // 1000]
    numbers = [j for j in compared_features(task) if task.features[j].is_number and not task.features[j].part]
    fine = [j for j in numbers if len(np.unique(sample[:, j])) >= _FEWEST_VALUES]
    fractions = [j for j in fine if (sample[:, j] % 1 > 0).any()]
    return fractions if len(fractions) >= 3 else fine


def _share(task: Task, rows: Array, features: list[int], rng: np.random.Generator, strict: bool) -> float:
    rows = rng.choice(rows, min(len(rows), _MOST_PROBED), replace=False)
    return float(_lie_between(task.x[rows][:, features], min(_PROBES, len(rows)), strict).mean())


def _real_rows(task: Task, rows: Array, features: list[int], rng: np.random.Generator) -> Array:
    """Each pass thins the class, which brings the parents of the remaining rows among their nearest neighbours."""
    for _ in range(_MOST_PASSES):
        blocks = np.array_split(rng.permutation(rows), 1 + len(rows) // _BLOCK)
        kept = np.concatenate([block[~_lie_between(task.x[block][:, features], len(block))] for block in blocks])
        if not _FEWEST_PARENTS <= len(kept) < len(rows):
            break
        rows = kept
    return rows


def _lie_between(x: Array, count: int, strict: bool = False) -> Array:
    """For the first `count` rows, whether two of their neighbours lie in opposite directions."""
    x = np.nan_to_num(x / np.maximum(np.nan_to_num(np.abs(x)).max(axis=0), 1e-300))
    x -= x.mean(axis=0)
    points = x / np.maximum(x.std(axis=0), 1e-12)
    # Angles are measured once the columns are uncorrelated, or rows along a trend would all seem in line.
    variances, axes = np.linalg.eigh(points.T @ points / len(points))
    real = variances > _FLATTEST
    if real.sum() < 2:  # a class along one line proves nothing, whether it is the suspect or the peer
        return np.full(count, not strict)
    between = np.zeros(count, bool)
    whitened = points @ (axes[:, real] / np.sqrt(variances[real]))
    angle = min(_WIDEST_ANGLE, _CHANCE ** (1 / (real.sum() - 1)))
    if strict:
        angle = min(angle / 5, _STRICT_ANGLE)
    neighbours = min(_NEIGHBOURS, len(x) - 1)
    for start in range(0, count, _AT_ONCE):
        rows = np.arange(start, min(start + _AT_ONCE, count))
        nearest = np.argpartition(squared_distances(points[rows], points), neighbours, axis=1)[:, : neighbours + 1]
        directions = whitened[nearest] - whitened[rows, None]
        # Rows that tie in half of their columns are steps on a grid.
        directions[(x[nearest] == x[rows, None]).mean(axis=2) >= 0.5] = 0
        directions /= np.maximum(np.linalg.norm(directions, axis=2, keepdims=True), 1e-300)
        between[rows] = (directions @ directions.transpose(0, 2, 1)).min(axis=(1, 2)) < -np.cos(angle)
    return between
