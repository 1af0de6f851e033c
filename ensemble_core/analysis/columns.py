"""Rows of the user's table: beside our own columns, and as text."""

from typing import Any

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import spell
from ensemble_core.data.task import Task

_CELL_LETTERS = 60
"""A longer cell would push the other columns off the screen."""
_CELL_DIGITS = 8
"""More than people type, and fewer than a formula leaves behind."""


def side_by_side(ours: pd.DataFrame, theirs: pd.DataFrame, ours_first: bool = False) -> pd.DataFrame:
    """Where names clash, the user's column gets a suffix: a script that asks for ours must not get an older one."""
    names = list(theirs.columns)
    taken = {*ours.columns, *theirs.columns}
    for place in np.flatnonzero(theirs.columns.isin(ours.columns)):
        while names[place] in taken:
            names[place] += "_in_file"
        taken.add(names[place])
    theirs = theirs.set_axis(names, axis=1)
    return pd.concat([ours, theirs] if ours_first else [theirs, ours], axis=1)


def cells_of(task: Task, rows: Array) -> pd.DataFrame:
    """Every column of the table but the target, for these positions in the task."""
    cells = task.table.frame.iloc[task.rows[rows]].drop(columns=task.options.target).reset_index(drop=True)
    return cells.astype(dict.fromkeys(cells.select_dtypes("category"), "str"))


def rounded(value: float, digits: int) -> float:
    """To so many significant digits, but a large amount keeps its cents."""
    return round(value, 2) if abs(value) >= 10 ** (digits - 2) else float(f"{value:.{digits}g}")


def cell_text(cell: Any) -> str:
    """A cell of the user's table, for a grid."""
    if pd.isna(cell):
        return ""
    text = spell(rounded(cell, _CELL_DIGITS) if isinstance(cell, float) else cell)
    return text if len(text) <= _CELL_LETTERS else text[:_CELL_LETTERS] + "…"


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Each cell as `cell_text` writes it."""
    return pd.DataFrame([list(map(cell_text, row)) for row in table.to_numpy(object)], columns=table.columns)
