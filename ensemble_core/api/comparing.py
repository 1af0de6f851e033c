"""Running a study from Python."""

import warnings
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, get_args

import numpy as np
import pandas as pd

from ensemble_core.api.results import Results
from ensemble_core.arrays import as_python
from ensemble_core.data.inputs import all_as_written, as_written, is_unnamed, opened
from ensemble_core.data.prepare import make_task
from ensemble_core.data.reading import read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.data.task import Task, TaskKind, TaskOptions
from ensemble_core.engine.plan import slow_warning
from ensemble_core.engine.running.budgeted import main_run
from ensemble_core.engine.running.pool import Pool
from ensemble_core.engine.running.workers import start_workers
from ensemble_core.engine.study import Design, new_study
from ensemble_core.engine.widening import check_budget
from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.spec import Value

Names = Hashable | Iterable[Hashable]


def compare(
    source: Any,
    target: Any,
    methods: Sequence[str] | str = "standard",
    *,
    task: str | None = None,
    metric: str | None = None,
    drop: Names = (),
    keep: Names = (),
    drop_classes: Names = (),
    positive: Hashable = None,
    balance: bool = False,
    log_target: bool = False,
    group: Hashable = None,
    time: Hashable = None,
    find_group: bool = True,
    find_time: bool = True,
    copies_together: bool | None = None,
    keep_synthetic: bool = False,
    sample_rows: int | None = None,
    members: int | None = None,
    settings: Mapping[str, Mapping[str, Value]] | None = None,
    folds: int = 5,
    repeats: int = 1,
    seed: int = 0,
    scores_only: bool = False,
    budget: float | None = None,
    reading: ReadOptions = ReadOptions(),
    workers: int | None = None,
    scheduler: str | None = None,
) -> Results:
    """Cross-validate methods on a table, and say which to use.

    Args:
        source: A pandas, polars or Arrow table, a 2-D NumPy array, a path, an open file or a file's bytes.
        target: The name of the column to predict (an array's are 0, 1, ...), or the values themselves.
        methods: Ids such as "bagging:tree", or one of "quick", "standard", "best" and "everything".
        task: "classification" or "regression". By default it follows from the target.
        metric: What to rank by, such as "f1" or "mae". By default, one that suits the table.
        drop: Columns to leave out.
        keep: Columns to use although a check left them out or doubts them.
        drop_classes: Classes whose rows are left out.
        positive: With two classes, the class of interest. By default, the rarer.
        balance: Weight the rows so that every class counts the same in training.
        log_target: Learn a number on a log scale. Predictions and scores stay in its own units.
        group: A column whose equal values stay in one fold.
        time: A column to order the folds by, so that only the past is learned from.
        find_group: Without `group` or `time`, make folds by a repeated identifier if the table has one.
        find_time: Without `group` or `time`, make folds by a date if rows that are close in time are alike.
        copies_together: Keep copied rows in one fold. By default this is worked out.
        keep_synthetic: Study rows that were made up by interpolating between others.
        sample_rows: Study a random sample of about this many rows.
        members: The size of every ensemble.
        settings: By method id, as in `{"tree": {"max_depth": 3}}`.
        folds: The number of cross-validation folds.
        repeats: How many times the rows are dealt into folds.
        seed: The same seed gives the same numbers.
        scores_only: Skip the fits for bias, variance and the learning curves.
        budget: With "best", the seconds to spend (120 by default). Ctrl-C ends it sooner, and keeps the study.
        reading: Corrections to how the file is read.
        workers: How many processes fit; by default one a core. With 0, fits run in this process.
        scheduler: The address of a Dask scheduler to fit on instead.

    Returns:
        The finished study. A method that fails does not end it: see `Results.failures`.

    Raises:
        InputError: The table or a choice cannot be used. The message says why.
    """
    given = opened(source, reading)
    data = given.source
    if isinstance(data, pd.DataFrame):
        data, target = _with_target(data, target, by_position=is_unnamed(source))
    elif not isinstance(target, Hashable):
        raise InputError("For a file, the target is the name of one of its columns.")
    options = TaskOptions(
        as_written(target),
        kind=_task_kind(task),
        drop=all_as_written(drop),
        keep=all_as_written(keep),
        drop_classes=all_as_written(drop_classes),
        positive=_optional(positive),
        balance=as_python(balance),
        log_target=as_python(log_target),
        group=_optional(group),
        time=_optional(time),
        find_group=as_python(find_group),
        find_time=as_python(find_time),
        copies_together=as_python(copies_together),
        keep_synthetic=as_python(keep_synthetic),
        sample_rows=as_python(sample_rows),
    )
    chosen = {id: dict(values) for id, values in (settings or {}).items()}
    with Pool(start_workers(workers, scheduler)) as pool:  # they load their libraries while the table is read
        table = read_table(data, given.reading, name=given.name)
        made = make_task(table, _with_own_positive(options, positive, table.frame))
        ids = expand(methods, regression=not made.classes)
        study = new_study(made, Design(ids, members, chosen, folds, repeats, seed, scores_only, budget))
        check_budget(study)
        study = replace(study, labels=own_labels(data, made)).decide(metric=metric)
        if warning := slow_warning(study, len(pool.workers)):
            warnings.warn(f"{warning} To study a sample of the rows, pass sample_rows.", stacklevel=2)
        return Results(pool.finish(main_run(study, len(pool.workers))), workers, scheduler)


def _task_kind(task: str | None) -> TaskKind | None:
    if task is None:
        return None
    kinds: tuple[TaskKind, ...] = get_args(TaskKind)
    for kind in kinds:
        if kind == str(task).strip().lower():
            return kind
    raise InputError(f"The task is 'classification' or 'regression', not {task!r}.")


def _optional(value: Hashable) -> str | None:
    return None if value is None else as_written(value)


def _with_own_positive(options: TaskOptions, positive: Hashable, frame: pd.DataFrame) -> TaskOptions:
    """As in Python itself, True and 1 are the same class, and so are False and 0."""
    if options.target not in frame or positive not in (0, 1):
        return options
    spellings = ("1", "true") if positive else ("0", "false")
    labels = map(as_written, frame[options.target].dropna().unique())
    return replace(options, positive=next((text for text in labels if text.lower() in spellings), options.positive))


def _with_target(frame: pd.DataFrame, target: Any, by_position: bool) -> tuple[pd.DataFrame, Hashable]:
    """The frame with the target among its columns, and the target's name."""
    if isinstance(target, Hashable):
        from_the_end = by_position and isinstance(target, int) and target < 0
        return frame, frame.shape[1] + target if from_the_end else target
    values = np.asarray(target)
    if values.shape not in ((len(frame),), (len(frame), 1)):
        raise InputError(f"The target is one column's name, or one value for each of the {len(frame):,} rows.")
    name = getattr(target, "name", None)
    name = "target" if name is None or name == "" else name
    column = pd.Series(values.ravel(), frame.index)
    reordered = isinstance(target, pd.Series) and not target.index.equals(frame.index)
    if reordered and target.index.isin(frame.index).all():
        raise InputError("The target has the table's index in another order. Put both in the same order.")
    if name in frame and not np.array_equal(frame[name].astype(str), column.astype(str)):
        raise InputError(f"The table already has another column named {name!r}. Rename it, or leave it out.")
    frame = frame.copy(deep=False)
    frame[name] = column
    return frame, name


def own_labels(source: object, task: Task) -> tuple[Any, ...]:
    """Each class as the data frame holds it, such as the number 1 for the class "1"."""
    if not (isinstance(source, pd.DataFrame) and task.classes):
        return ()
    index_names = [name for name in source.index.names if name is not None and name not in source.columns]
    frame = source.reset_index(index_names) if index_names else source  # as it was read
    if frame.shape[1] != task.table.frame.shape[1]:
        return ()
    column = frame.iloc[:, task.table.frame.columns.get_loc(task.options.target)]
    first_of_each = task.rows[np.unique(task.y, return_index=True)[1]]
    return tuple(column.iloc[task.table.lines[first_of_each] - 1].tolist())
