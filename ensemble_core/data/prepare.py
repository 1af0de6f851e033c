"""From a table and the user's choices to a task, with the safe choice made wherever they made none."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ensemble_core import wording
from ensemble_core.arrays import Array
from ensemble_core.data.checks import classes, columns, copies, folds, leaks
from ensemble_core.data.checks.common import named
from ensemble_core.data.checks.repeats import find_repeats
from ensemble_core.data.sampling import sample_units
from ensemble_core.data.schema import coded, features_of, matrix
from ensemble_core.data.table import Table
from ensemble_core.data.target import MIN_ROWS, column_named, possible_kinds, suggest_target, target_values
from ensemble_core.data.task import Feature, Task, TaskOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy

__all__ = ["make_task", "possible_kinds", "suggest_target"]


def make_task(table: Table, options: TaskOptions) -> Task:
    _check_choices(table, options)
    kinds = possible_kinds(table, options.target)
    rows, notices = _rows_to_study(table, options)
    frame = table.frame if len(rows) == len(table.frame) else table.frame.iloc[rows]
    y, labels = target_values(frame[options.target], options.kind or kinds[0])

    others = {name: column for name, column in frame.items() if name not in (options.target, options.group)}
    reasons = columns.unusable(others, {column.name: column.kind for column in table.columns})
    offered = [name for name in others if name not in options.drop]
    left_out = {
        name: reasons[name]
        for name in offered
        if name in reasons and (name not in options.keep or others[name].isna().all())
    }
    usable = [name for name in offered if name not in left_out]
    calls = folds.group_calls(others, reasons, y, options)
    group = options.group or _found_group(calls, usable, options)
    if options.time:  # the same case at a later time is what these folds are meant to test
        units = folds.time_units(frame[options.time])
    else:
        units = folds.group_units(frame[group]) if group else np.arange(len(rows))

    features = [feature for name in usable if name != group for feature in features_of(others[name])]
    if not features:
        raise _nothing_to_learn_from(left_out, options)
    x, features, aliases = _without_aliases(matrix(frame, features)[0], y, features, options)
    repeats = find_repeats(x, y, np.array([bool(feature.levels) for feature in features]))
    units, copy_notices = copies.keep_copies_together(units, repeats, options)

    positive, metric = classes.positive_class(y, labels, options), classes.suitable_metric(y, labels)
    task = Task(table, options, rows, x, y, tuple(features), labels, positive, units, metric, (), group)
    notices += [
        *leaks.leak_notices(task),
        *leaks.alias_notices(aliases, options),
        *columns.left_out_notices(left_out, options),
        *columns.many_levels_notices(features, options),
        *copy_notices,
        *folds.group_notices(calls, group, options),
        *folds.time_notices({name: others[name] for name in offered}, options),
    ]
    task = _sampled(replace(task, notices=tuple(notices)))
    return replace(task, notices=(*task.notices, *classes.class_notices(task, "regression" in kinds)))


def _check_choices(table: Table, options: TaskOptions) -> None:
    for name in (options.target, options.group, options.time, *options.drop, *options.keep):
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
    studied, notices = np.ones(len(target), bool), []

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
    if options.time:
        undated = table.frame[options.time].isna().to_numpy()
        undo = Remedy("Ignore the time order", {"time": None})
        leave_out(undated, "missing_time", options.time, f"with no {options.time!r}", undo)
        if studied.sum() < MIN_ROWS <= target.count():
            raise InputError(f"Too few rows have a value for {options.time!r}. Choose another time column.")
    return np.flatnonzero(studied), notices


def _found_group(calls: Mapping[str, folds.Call], usable: Sequence[str], options: TaskOptions) -> str | None:
    if options.time or not options.find_group:
        return None
    return next((name for name, call in calls.items() if call == "apply" and list(usable) != [name]), None)


def _nothing_to_learn_from(left_out: Mapping[str, str], options: TaskOptions) -> InputError:
    problem = f"No column is left to predict {options.target!r} from."
    if left_out:
        return InputError(
            f"{problem} Identifiers, free text and columns that never vary are left out: here, "
            f"{named(list(left_out))}. Correct a column's kind, or add columns that describe each row."
        )
    if options.drop or options.group:
        return InputError(f"{problem} Put back at least one of the other columns.")
    return InputError(f"{problem} Add columns that describe each row, or check the file's separator.")


def _without_aliases(
    x: Array, y: Array, features: list[Feature], options: TaskOptions
) -> tuple[Array, list[Feature], list[str]]:
    """Aliases stay, as open questions, if the table has nothing else."""
    aliases = [name for name in leaks.find_aliases(x, y, features) if name not in options.keep]
    kept = [position for position, feature in enumerate(features) if feature.column not in aliases]
    if not aliases or not kept:
        return x, features, []
    return x.take(kept, axis=1), [features[position] for position in kept], aliases


def _sampled(task: Task) -> Task:
    size = task.options.sample_rows
    if size is None or size >= len(task.y):
        return task
    whole = np.arange(len(task.y)) if task.options.time else task.units
    rows = sample_units(whole, task.y, size, MIN_ROWS)
    if len(rows) == len(task.y):
        return task
    notice = Notice(
        "sample",
        f"The study uses a random sample of {len(rows):,} of the {len(task.y):,} rows. With all of them, "
        "the methods may score higher and rank differently.",
        remedies=(Remedy("Use every row", {"sample_rows": None}),),
    )
    return replace(
        task,
        rows=task.rows[rows],
        x=task.x[rows],
        y=task.y[rows],
        units=pd.factorize(task.units[rows], sort=True)[0],
        notices=(*task.notices, notice),
    )
