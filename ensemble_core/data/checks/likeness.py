"""How much rows differ, in their target or in their columns: what the searches for related rows go by."""

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.task import Task

MOST_COMPARED = 32
"""Rows are compared on this many columns at most. Related rows are alike in any such handful."""
BEYOND_LUCK = 12
"""Pairs must agree where this many would differ by chance. For coin flips, that is luck once in 16 million."""


def comparable(values: Array, is_label: bool) -> Array:
    """Labels as integer codes, and numbers as ranks between 0 and 1, so that no far value decides anything."""
    if is_label:
        return np.asarray(pd.factorize(values)[0])
    return np.asarray(pd.Series(values).rank(pct=True, na_option="bottom"))


def comparable_target(task: Task, rows: Array) -> Array:
    """The target of these rows, as `comparable` gives it."""
    return comparable(task.y[rows], bool(task.classes))


def compared_features(task: Task) -> Array:
    """The positions of the features that rows are compared on. A date counts once, as a number."""
    first_parts = np.unique([feature.column for feature in task.features], return_index=True)[1]
    return np.sort(np.random.default_rng(0).permutation(first_parts)[:MOST_COMPARED])


def difference(values: Array, these: Array, those: Array) -> Array:
    """How much each pair of rows differs in `comparable` values: 0 if not at all, and 1 on average for strangers."""
    if values.dtype.kind == "f":
        differences = (values[these] - values[those]) ** 2
        by_chance = 2 * values.var()
    else:
        differences = values[these] != values[those]
        by_chance = 1 - np.sum((np.unique(values, return_counts=True)[1] / len(values)) ** 2)
    return np.asarray(differences / by_chance if by_chance > 0 else np.ones(differences.shape))


def standardised(numbers: Array) -> Array:
    """[row, column] with mean 0 and deviation 1, once far values are pulled in. Blanks become 0."""
    frame = pd.DataFrame(numbers)
    low, high = frame.quantile([0.002, 0.998], interpolation="nearest").to_numpy()
    values = np.clip(numbers, low, high) / np.fmax(np.fmax(np.abs(low), np.abs(high)), 1e-300)
    values = np.nan_to_num(values - pd.DataFrame(values).mean().to_numpy())
    return np.asarray(values / np.maximum(values.std(axis=0), 1e-12))


def squared_distances(these: Array, those: Array) -> Array:
    """[this, that] for two sets of points."""
    return np.asarray((these**2).sum(axis=1)[:, None] + (those**2).sum(axis=1) - 2 * these @ those.T)


def one_of_each(units: Array) -> Array:
    """One row of every unit, drawn at random, in the table's order."""
    if units.max() + 1 == len(units):
        return np.arange(len(units))
    shuffled = np.random.default_rng(0).permutation(len(units))
    chosen = np.empty(units.max() + 1, np.intp)
    chosen[units[shuffled]] = shuffled
    return np.sort(chosen)


def linked(count: int, these: Array, those: Array) -> Array:
    """A number for each of `count` things, shared by all that a chain of the given pairs connects."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(these), bool), (these, those)), shape=(count, count))
    return np.asarray(connected_components(links, directed=False)[1], np.intp)


def joined(units: Array, labels: Array) -> Array:
    """The units, once those that share a label are merged."""
    if units.max() + 1 == len(units):
        return np.asarray(pd.factorize(labels)[0])
    first = np.empty(labels.max() + 1, np.intp)
    first[labels[::-1]] = units[::-1]
    return np.asarray(linked(units.max() + 1, units, first[labels])[units])
