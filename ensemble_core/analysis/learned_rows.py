"""Which rows of a file a study has learned from, so that they can be kept out of a score."""

import numpy as np
import pandas as pd
from scipy import special

from ensemble_core.arrays import Array
from ensemble_core.data.task import Task

_RARE_REPEATS = 0.02
"""If fewer of the study's rows than this have a twin by chance, a row that matches one is taken to be that row."""
_BEYOND_CHANCE = 0.001
_STANDARD_ERRORS = 3


def learned_rows(task: Task, file: pd.DataFrame) -> Array:
    """Marks the rows that repeat a studied one: in all the columns that both have, or else in those used.

    The target plays no part, or of two rows that the model knows, only the one that it gets wrong would be scored.
    Where columns allow so few rows that new ones repeat old ones by chance, matches count only if they are too many.
    """
    studied, units = _studied(task)
    shared = [name for name in studied if name in file and name != task.options.target]
    learned = np.zeros(len(file), bool)
    for columns in dict.fromkeys((tuple(shared), tuple(name for name in shared if name in task.used))):
        old = _keys(studied[list(columns)])
        new = _keys(file[list(columns)])
        matches = np.isin(new, old) & ~learned
        by_chance = _twin_rate(old, units)
        sure = by_chance < _RARE_REPEATS and len(columns) == len(shared)
        if sure or _too_many(int(matches.sum()), int((~learned).sum()), by_chance, len(old)):
            learned |= matches
        elif not learned.any():
            learned = _whole_study(old, new)
    return learned


def is_sample(task: Task) -> bool:
    """Whether it has only a sample of the rows that a model could learn from."""
    return any(notice.kind == "sample" for notice in task.notices)


def _studied(task: Task) -> tuple[pd.DataFrame, Array]:
    """The rows that a model may have learned from, and their units. After a sample, those are all the table's."""
    frame = task.table.frame
    if not is_sample(task):
        return frame.iloc[task.rows], task.units
    labelled = frame[frame[task.options.target].notna()]
    return labelled, np.arange(len(labelled))


def _keys(frame: pd.DataFrame) -> Array:
    """A hash of each row. Numbers count to seven digits, since a spreadsheet may have rewritten the last ones."""
    keys = np.zeros(len(frame), np.uint64)
    for _, column in frame.items():
        if column.dtype.kind == "f":
            values = column.to_numpy()
            with np.errstate(over="ignore"):
                column = pd.Series(np.where(values % 1 == 0, values, values.astype(np.float32)) + 0.0).fillna(np.inf)
        elif column.dtype.kind == "M":
            column = column.dt.as_unit("us")
        keys = pd.util.hash_array(keys) ^ pd.util.hash_pandas_object(column, index=False).to_numpy()
    return keys


def _twin_rate(keys: Array, units: Array) -> float:
    """The share of rows that equal one of another unit. It estimates how often a new row equals an old one."""
    by_key = pd.Series(units).groupby(keys)
    return float((by_key.transform("min") != by_key.transform("max")).mean())


def _too_many(matches: int, rows: int, by_chance: float, studied: int) -> bool:
    error = np.sqrt(2 * by_chance * (1 - by_chance) / studied)  # twins come in pairs
    at_most = min(by_chance + _STANDARD_ERRORS * error, 1)
    return bool(matches and special.bdtrc(matches - 1, rows, at_most) < _BEYOND_CHANCE)


def _whole_study(old: Array, new: Array) -> Array:
    """Marks the study's rows if the file holds them all in one run, as an export that has grown does."""
    marked = np.zeros(len(new), bool)
    start, rest = divmod(new.tobytes().find(old.tobytes()), new.itemsize)
    if start >= 0 and not rest:
        marked[start : start + len(old)] = True
    return marked
