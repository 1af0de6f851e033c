"""What the checks share: changes to a task, phrases, remedies, and the words in a column's name."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import quoted

MOST_NAMED = 8


def noting(task: Task, *notices: Notice) -> Task:
    """The task with these notices added."""
    return replace(task, notices=(*task.notices, *notices))


def only_rows(task: Task, rows: Array) -> Task:
    """The task with only the rows at these positions."""
    units = pd.factorize(task.units[rows], sort=True)[0]
    return replace(task, rows=task.rows[rows], x=task.x[rows], y=task.y[rows], units=units)


def without_columns(task: Task, names: Sequence[str]) -> Task:
    """The task without the features that come from these columns."""
    kept = [position for position, feature in enumerate(task.features) if feature.column not in names]
    if len(kept) == len(task.features):
        return task
    return replace(task, x=task.x.take(kept, axis=1), features=tuple(task.features[position] for position in kept))


def column_of(task: Task, name: str) -> pd.Series:
    """A column of the table, at the task's rows."""
    column = task.table.frame[name]
    return column if len(column) == len(task.rows) else column.iloc[task.rows]


def named(names: Sequence[str]) -> str:
    """The first few, quoted."""
    return quoted(names, MOST_NAMED)


def keeping(label: str, names: Sequence[str], options: TaskOptions) -> Remedy:
    """The remedy that uses these columns in spite of the checks."""
    return Remedy(label, {"keep": tuple(dict.fromkeys((*options.keep, *names)))})


def dropping(label: str, names: Sequence[str], options: TaskOptions) -> Remedy:
    """The remedy that leaves these columns out."""
    return Remedy(label, {"drop": tuple(dict.fromkeys((*options.drop, *names)))})


@lru_cache(maxsize=8192)
def words(name: str) -> tuple[str, ...]:
    """Both "customerID" and "Customer id 2" give customer, id."""
    return tuple(re.findall(r"[^\W\d_]+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()))
