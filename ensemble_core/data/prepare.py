"""From a table and the user's choices to a task, with the safe choice made wherever they made none."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks import classes, columns, folds, leaks, order, skew, synthetic
from ensemble_core.data.checks.common import named, noting, only_rows
from ensemble_core.data.sampling import sample_units
from ensemble_core.data.schema import coded, features_of, matrix
from ensemble_core.data.table import Table
from ensemble_core.data.target import MIN_ROWS, column_named, possible_kinds, suggest_target, target_values
from ensemble_core.data.task import FILE_ORDER, Task, TaskOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

__all__ = ["make_task", "possible_kinds", "suggest_target"]


def make_task(table: Table, options: TaskOptions) -> Task:
    """The rows and columns to study, their units, and a notice for every choice that a check made."""
    _check_choices(table, options)
    task = _unchecked_task(table, options)
    for check in _CHECKS:
        task = check(task)
    return task


def _unchecked_task(table: Table, options: TaskOptions) -> Task:
    """The rows that have a target and the columns that can be learned from, with each row a unit of its own."""
    kinds = possible_kinds(table, options.target)
    rows, notices = _rows_to_study(table, options)
    frame = table.frame if len(rows) == len(table.frame) else table.frame.iloc[rows]
    y, labels = target_values(frame[options.target], options.kind or kinds[0])

    excluded = {options.target, options.group, *options.drop}
    offered = {name: column for name, column in frame.items() if name not in excluded}
    kind_of = {column.name: column.kind for column in table.columns}
    reasons = columns.unusable(offered, kind_of)
    left_out = {name: why for name, why in reasons.items() if name not in options.keep or offered[name].isna().all()}
    usable = [name for name in offered if name not in left_out]
    features = [feature for name in usable for feature in features_of(offered[name], kind_of[name] == "text")]
    if not features:
        raise _nothing_to_learn_from(left_out, options)
    return Task(
        table,
        options,
        rows,
        x=matrix(frame, features)[0],
        y=y,
        features=tuple(features),
        classes=labels,
        positive=None,
        units=np.arange(len(rows)),
        metric=classes.suitable_metric(y, labels),
        notices=(*notices, *columns.left_out_notices(left_out, options)),
    )


def _check_choices(table: Table, options: TaskOptions) -> None:
    time = None if options.time == FILE_ORDER else options.time
    for name in (options.target, options.group, time, *options.drop, *options.keep):
        if name is not None:
            column_named(table, name)
    if options.group and options.time:
        raise InputError("Folds can be made by group or by time, but not by both. Choose one of the two.")
    if options.target in (options.group, options.time):
        raise InputError(f"{options.target!r} is the target, so the folds cannot be made by it. Choose another column.")
    if options.sample_rows is not None and options.sample_rows < MIN_ROWS:
        raise InputError(f"A sample needs at least {MIN_ROWS} rows. Ask for more, or use the whole table.")


def _rows_to_study(table: Table, options: TaskOptions) -> tuple[Array, list[Notice]]:
    target = table.frame[options.target]
    studied = np.ones(len(target), bool)
    notices = []

    def leave_out(unfit: Array, kind: str, column: str, why: str, *remedies: Remedy) -> None:
        if count := int(np.count_nonzero(studied & unfit)):
            message = f"{wording.count(count, 'row')} {why} {'is' if count == 1 else 'are'} left out."
            notices.append(Notice(kind, message, (column,), remedies))
            studied[unfit] = False

    leave_out(target.isna().to_numpy(), "missing_target", options.target, f"with no {options.target!r}")
    if options.drop_classes:
        codes, labels = coded(target)
        if unknown := [label for label in options.drop_classes if label not in labels]:
            raise InputError(f"{options.target!r} has no class {named(unknown)}. Its classes are {named(labels)}.")
        unwanted = np.isin(codes, [code for code, label in enumerate(labels) if label in options.drop_classes])
        undo = Remedy("Bring them back", {"drop_classes": ()})
        leave_out(unwanted, "dropped_classes", options.target, f"of {named(options.drop_classes)}", undo)
    if options.time and options.time in table.frame:
        undated = table.frame[options.time].isna().to_numpy()
        leave_out(undated, "missing_time", options.time, f"with no {options.time!r}", order.ignore_time())
        if studied.sum() < MIN_ROWS <= target.count():
            raise InputError(f"Too few rows have a value for {options.time!r}. Choose another time column.")
    return np.flatnonzero(studied), notices


def _nothing_to_learn_from(left_out: Mapping[str, str], options: TaskOptions) -> InputError:
    problem = f"No column is left to predict {options.target!r} from."
    if left_out:
        return InputError(
            f"{problem} Identifiers and columns that never vary are left out: here, "
            f"{named(list(left_out))}. Correct a column's kind, or add columns that describe each row."
        )
    if options.drop or options.group:
        return InputError(f"{problem} Put back at least one of the other columns.")
    return InputError(f"{problem} Add columns that describe each row, or check the file's separator.")


def _with_metric(task: Task) -> Task:
    positive = classes.positive_class(task.y, task.classes, task.options)
    return replace(task, positive=positive, metric=classes.suitable_metric(task.y, task.classes))


def _with_summary_notices(task: Task) -> Task:
    return noting(task, *columns.summary_notices(task.features, task.options))


def _with_class_notices(task: Task) -> Task:
    return noting(task, *classes.class_notices(task, "regression" in possible_kinds(task.table, task.options.target)))


def _sampled(task: Task) -> Task:
    size = task.options.sample_rows
    if size is None or size >= len(task.y):
        return task
    whole = np.arange(len(task.y)) if task.time else task.units
    rows = sample_units(whole, task.y, size, MIN_ROWS)
    if len(rows) == len(task.y):
        return task
    notice = Notice(
        "sample",
        f"The study uses a random sample of {len(rows):,} of the {len(task.y):,} rows. With all of them, "
        "the methods may score higher and rank differently.",
        remedies=(Remedy("Use every row", {"sample_rows": None}),),
    )
    return noting(only_rows(task, rows), notice)


_CHECKS: tuple[Callable[[Task], Task], ...] = (
    synthetic.leave_out_synthetic,
    _with_metric,
    folds.make_folds,
    leaks.leave_out_aliases,
    leaks.question_leaks,
    _with_summary_notices,
    _sampled,
    _with_class_notices,
    skew.name_wild_targets,
    skew.offer_log_scale,
)
"""In order. Each takes a task and returns it with its own changes and notices."""
