"""Keeping copied rows in one fold, whether the copies are exact or near."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks import both_ways
from ensemble_core.data.checks.common import noting
from ensemble_core.data.checks.groups import FEWEST_TO_ASK, LONG_HISTORY, SMALL_GROUP, Key, outnumber_classes
from ensemble_core.data.checks.likeness import joined
from ensemble_core.data.checks.near_copies import NearCopies, find_near_copies
from ensemble_core.data.checks.order import ignore_time
from ensemble_core.data.checks.repeats import Repeats, find_repeats
from ensemble_core.data.schema import DATE_PARTS
from ensemble_core.data.task import Task
from ensemble_core.notices import Notice, Remedy

_WORTH_SAYING = 0.1  # the share of the rows that must repeat naturally for a notice
_MANY_CASES = 50  # fewer large clusters could as well be the kinds of thing that new rows will also belong to
_NEARLY_ALL = 0.9
_FEWER_UNITS = 0.75  # values that coincide by chance join fewer than a quarter of the units
_TOGETHER = Remedy("Keep repeated rows together", {"copies_together": True})
_APART = Remedy("Treat them as separate cases", {"copies_together": False})


def keep_copies_together(task: Task) -> Task:
    """The task with each row and its exact copies in one unit."""
    repeats = find_repeats(task.x, task.y, np.array([not feature.is_number for feature in task.features]))
    if not repeats.count:
        return task
    chosen = task.options.copies_together
    count = repeats.count if chosen else repeats.copied or repeats.count
    found = (
        f"{wording.count(count, 'row')} {'repeats' if count == 1 else 'repeat'} an earlier row in every column used."
    )
    copies = repeats.cells if chosen else repeats.copies
    if copies is None:
        return _with_natural_repeats(task, repeats, found)
    return _together(task, copies, "duplicates", found)


def _with_natural_repeats(task: Task, repeats: Repeats, found: str) -> Task:
    """Rows pasted unevenly into a coarse table look just like natural repeats."""
    if repeats.cells is None or repeats.count < _WORTH_SAYING * len(task.y) or task.time:
        return task
    could_be_cases = repeats.cells.max() >= FEWEST_TO_ASK and len(task.y) <= LONG_HISTORY * repeats.cells.max()
    if could_be_cases and (question := _question(task, repeats.cells, "natural_repeats", found)):
        return noting(task, question)
    message = f"{found} These columns allow so few different rows that this is natural, so each counts."
    return noting(task, Notice("natural_repeats", message, remedies=(_TOGETHER,)))


def keep_near_copies_together(task: Task, keys: list[Key]) -> Task:
    """The task with rows that describe one case in one unit. One measurement among `keys` can be enough to tell."""
    near = find_near_copies(task) or _marked_by_a_measurement(task, keys)
    if near is None:
        return task
    clusters = near.clusters
    sizes = np.bincount(clusters)
    sizes = sizes[sizes > 1]
    # Where a column names the clusters, the question is whether that column is a group.
    named = any(key.is_label and key.name != task.group and _coincide(key.units, clusters) for key in keys)
    if named or not len(sizes) or not outnumber_classes(len(sizes), task):
        return task
    found = f"{sizes.sum():,} rows form {len(sizes):,} sets of near copies, with similar targets."
    if task.options.copies_together or (near.certain and _are_cases(task, clusters, sizes)):
        return _together(task, clusters, "near_copies", found)
    question = _question(task, clusters, "near_copies", found)
    return noting(task, question) if question else task


def _coincide(first: Array, second: Array) -> bool:
    return bool(joined(first, second).max() >= _NEARLY_ALL * max(first.max(), second.max()))


def _are_cases(task: Task, clusters: Array, sizes: Array) -> bool:
    """The clusters are small and many, or have one row for each date. `sizes` leaves out rows that stand alone."""
    is_scattered = len(sizes) >= FEWEST_TO_ASK or sizes.sum() < len(clusters) / 2
    if is_scattered and sizes.mean() <= (LONG_HISTORY if len(sizes) >= _MANY_CASES else SMALL_GROUP):
        return True
    for j in (j for j, feature in enumerate(task.features) if feature.part == next(iter(DATE_PARTS))):
        codes, dates = pd.factorize(task.x[:, j], use_na_sentinel=False)
        filled = len(pd.unique(clusters * len(dates) + codes))
        if len(dates) <= 2 * sizes.mean() and filled >= _NEARLY_ALL * len(clusters):
            return True
    return False


def _marked_by_a_measurement(task: Task, keys: list[Key]) -> NearCopies | None:
    """Sets of rows with the same target and the same value of one column, if they are not already units."""
    for key in keys:
        marks_cases = not key.is_label and key.same_target and key.is_group
        if marks_cases and joined(task.units, key.units).max() < _FEWER_UNITS * task.units.max():
            return NearCopies(key.units, certain=True)
    return None


def _question(task: Task, clusters: Array, kind: str, found: str) -> Notice | None:
    figures = both_ways.on_new_groups(task, clusters) if task.options.copies_together is None else None
    if figures is None:
        return None
    message = (
        f"{found} Each counts as a separate case. {figures.sentence('rows that repeat none of them')} "
        "The second figure holds if they are copies or describe the same case. Do they?"
    )
    return Notice(kind, message, remedies=(_TOGETHER, _APART), doubt=True)


def _together(task: Task, copies: Array, kind: str, found: str) -> Task:
    units = joined(task.units, copies)
    split = units.max() < task.units.max()
    if split and (task.time or task.options.copies_together is False):
        message = f"{found} A method may be tested on a copy of a row it has seen, and score by memory."
        return noting(task, Notice(kind, message, remedies=(ignore_time() if task.time else _TOGETHER,), doubt=True))
    message = f"{found} Copies are kept together, so that no method is tested on a row it has seen."
    if not split:
        return noting(task, Notice(kind, message))
    return noting(replace(task, units=units), Notice(kind, message, remedies=(_APART,)))
