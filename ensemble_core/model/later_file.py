"""What can be said of a later file before any model has seen it: which rows count, and what has shifted."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.analysis.learned_rows import learned_rows
from ensemble_core.analysis.shift import Shift, shifts
from ensemble_core.arrays import Array
from ensemble_core.data.schema import matrix
from ensemble_core.data.task import Feature, Task
from ensemble_core.model.new_rows import NewRows
from ensemble_core.wording import count, quoted


@dataclass(frozen=True, eq=False)
class LaterFile:
    new: NewRows
    learned: int
    """How many of its rows the study learned from."""
    scored: Array
    """The positions of the other rows that have a known target."""
    y: Array
    """Their targets, as in `Task.y`."""
    groups: int | None
    """How many groups those rows belong to, if the study's folds were by group."""
    shifted: tuple[Shift, ...]
    notes: tuple[str, ...]


def later_file(task: Task, new: NewRows) -> LaterFile:
    """Rows that the study learned from, and blank ones, count neither for the score nor for the shifts."""
    frame = new.table.frame
    target = task.options.target
    filled = frame[list(task.used)].notna().any(axis=1).to_numpy()
    learned = learned_rows(task, frame)
    truths = _truths(task, frame)
    labelled = frame[target].notna().to_numpy() if target in frame else np.zeros(len(frame), bool)
    fresh = (filled | labelled) & ~learned
    scored = np.flatnonzero(fresh & ~np.isnan(truths))

    notes = []
    if learned.any():
        notes.append(f"The study learned from {learned.sum():,} of the file's {len(frame):,} rows. They are kept out.")
    if not labelled.any():
        notes.append(f"The file has no values for “{target}”, so there is no score.")
    elif unlabelled := int((fresh & ~labelled).sum()):
        notes.append(f"Not scored: {count(unlabelled, 'row')} with no “{target}”.")
    if (strange := fresh & labelled & np.isnan(truths)).any():
        labels = quoted(frame[target][strange].astype("str").unique().tolist(), 3)
        notes.append(f"Not scored: {count(strange.sum(), 'row')} whose “{target}” the study never saw: {labels}.")
    if len(scored):
        notes += [shift.message for shift in shifts(task, frame.iloc[scored], [target])]

    groups = None
    if task.group and task.group in frame and len(scored):
        own = frame[task.group].iloc[scored]
        groups = int(own.nunique() + own.isna().sum())
        if known := int(own.dropna().isin(task.table.frame[task.group].iloc[task.rows].unique()).sum()):
            notes.append(
                f"The study knew the “{task.group}” of {count(known, 'scored row')}, so the score may be better "
                "than it would be for new ones."
            )
    return LaterFile(
        new,
        learned=int(learned.sum()),
        scored=scored,
        y=truths[scored].astype(task.y.dtype),
        groups=groups,
        shifted=shifts(task, frame[fresh], task.used) if fresh.any() else (),
        notes=tuple(notes),
    )


def _truths(task: Task, frame: pd.DataFrame) -> Array:
    """Each row's number or the position of its class; NaN where it has none that the study knows."""
    if task.options.target not in frame:
        return np.full(len(frame), np.nan)
    return matrix(frame, [Feature(task.options.target, task.classes)])[0][:, 0]
