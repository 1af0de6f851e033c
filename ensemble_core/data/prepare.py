"""From a table and the user's choices to a task."""

from dataclasses import replace

import numpy as np

from ensemble_core.data.checks import classes as class_checks
from ensemble_core.data.checks import columns as column_checks
from ensemble_core.data.schema import coded, features_of, matrix
from ensemble_core.data.table import Table
from ensemble_core.data.target import column_named, possible_kinds, suggest_target, target_values
from ensemble_core.data.task import Task, TaskOptions
from ensemble_core.errors import InputError

__all__ = ["make_task", "possible_kinds", "suggest_target"]


def make_task(table: Table, options: TaskOptions) -> Task:
    kinds = possible_kinds(table, options.target)
    rows = np.flatnonzero(table.frame[options.target].notna())
    frame = table.frame.iloc[rows]
    y, classes = target_values(frame[options.target], options.kind or kinds[0])
    aside = {options.target, options.group, *options.drop}
    columns = {name: frame[name] for name in frame if name not in aside}
    reasons = column_checks.unusable(columns, {column.name: column.kind for column in table.columns})
    reasons = {name: reason for name, reason in reasons.items() if name not in options.keep}
    features = tuple(f for name in columns if name not in reasons for f in features_of(columns[name]))
    if not features:
        raise InputError("No column is left to predict from. Add one, or use one that was left out.")
    by = options.group or options.time
    units = coded(column_named(table, by).iloc[rows])[0] if by else np.arange(len(rows))
    task = Task(
        table,
        options,
        rows,
        matrix(frame, features)[0],
        y,
        features,
        classes,
        class_checks.positive_class(y, classes, options),
        units,
        class_checks.suitable_metric(y, classes),
        tuple(column_checks.left_out_notices(reasons, options)),
        options.group,
    )
    return replace(task, notices=(*task.notices, *class_checks.class_notices(task, "regression" in kinds)))
