"""A target with a long tail: which cells are tamed, and whether a log scale would help to learn it."""

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.checks.common import noting
from ensemble_core.data.log_scale import LogScale
from ensemble_core.data.table import line_noun
from ensemble_core.data.task import Task
from ensemble_core.data.training import Rows
from ensemble_core.data.wild import tame_target
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, number, percent, places

_LOPSIDED = 2.0
"""A skewed target reaches this many times further above its median than below it."""
_WORTH_OFFERING = 0.05
"""The least fall in a quick linear model's typical error."""
_FEWEST_ROWS = 30
_MOST_ROWS = 1_000
_MOST_COLUMNS = 30


def name_wild_targets(task: Task) -> Task:
    """The task, with a notice of the cells that fits will tame, unless the reader has already named far cells there."""
    target = task.options.target
    if task.classes or any(notice.kind == "far_cells" and target in notice.columns for notice in task.table.notices):
        return task
    is_number = np.array([feature.is_number for feature in task.features])
    wild = task.rows[tame_target(task.y, task.x, is_number) != task.y]
    if not len(wild):
        return task
    message = (
        f"Check for slips: {target!r} lies far outside its usual range in {count(len(wild), 'row')} "
        f"({places(task.table.lines[wild], line_noun(task.table.format))}). The methods learn as if it were at the "
        "end of that range. The scores use the true values."
    )
    return noting(task, Notice("wild_target", message, (target,)))


def offer_log_scale(task: Task) -> Task:
    """The task, with a notice if a log scale is in use or would help."""
    notice = _in_use(task) if task.options.log_target else _offer(task)
    return noting(task, notice) if notice else task


def _in_use(task: Task) -> Notice:
    target = task.options.target
    if task.classes:
        raise InputError(f"A log scale is for a number, and {target!r} is predicted as a category. Turn it off.")
    if task.y.min() < 0:
        raise InputError(
            f"{target!r} goes down to {number(task.y.min())}, and a negative number has no logarithm. "
            "Turn the log scale off."
        )
    message = f"{target!r} is learned on a log scale. Predictions and scores are in its own units."
    return Notice("log_target", message, (target,), (Remedy("Use its own scale", {"log_target": False}),))


def _offer(task: Task) -> Notice | None:
    if task.classes or len(task.y) < _FEWEST_ROWS or task.y.min() < 0:
        return None
    low, median, high = np.quantile(task.y, [0.05, 0.5, 0.95])
    if high - median <= _LOPSIDED * (median - low) or (gain := _gain(task)) < _WORTH_OFFERING:
        return None
    target = task.options.target
    return Notice(
        "skewed_target",
        f"{target!r} is skewed: half of it is at most {number(median)}, and it reaches {number(task.y.max())}. "
        f"On a log scale, a quick model's typical error was {percent(gain)} smaller.",
        (target,),
        (Remedy("Learn it on a log scale", {"log_target": True}),),
    )


def _gain(task: Task) -> float:
    """The share by which a log scale lowers the mean absolute error of a ridge regression, on held-out rows.

    It is 0 if the squared error rises instead, as it does where the target is a straight line of a skewed column.
    """
    columns = [place for place, feature in enumerate(task.features) if not feature.text][:_MOST_COLUMNS]
    if not columns:
        return 0.0
    sample = np.arange(0, len(task.y), 1 + len(task.y) // _MOST_ROWS)
    levels = np.array([len(task.features[place].levels) for place in columns])
    rows = Rows(task.x[sample][:, columns], levels, task.y[sample], 0, task.units[sample], False, False)
    plain_misses = []
    log_misses = []
    for training, held_out, positions in rows.prepare(0).inner_folds(3):
        seen = training.x.scaled
        unseen = held_out.scaled
        y = training.y
        plain_misses.append(np.maximum(_ridge(seen, y, unseen), 0) - rows.y[positions])
        scale = LogScale.of(y)
        factor = scale.correction(_ridge(seen, scale.apply(y), seen), y)
        log_misses.append(scale.undo(_ridge(seen, scale.apply(y), unseen), factor) - rows.y[positions])
    if not plain_misses:
        return 0.0
    plain = np.concatenate(plain_misses)
    logged = np.concatenate(log_misses)
    if np.linalg.norm(logged) >= np.linalg.norm(plain):
        return 0.0
    return float(1 - np.abs(logged).sum() / np.abs(plain).sum())


def _ridge(seen: Array, y: Array, unseen: Array) -> Array:
    """Predictions for `unseen`, by hand because scikit-learn is not loaded while a table is read."""
    centre = seen.mean(axis=0)
    seen = seen - centre
    weights = np.linalg.solve(seen.T @ seen + np.eye(seen.shape[1]), seen.T @ (y - y.mean()))
    return np.asarray((unseen - centre) @ weights + y.mean())
