"""Whether two studies' folds pair up, and two studies whose folds do."""

from dataclasses import replace

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data import carrying
from ensemble_core.data.checks.likeness import linked
from ensemble_core.data.prepare import make_task
from ensemble_core.data.task import FILE_ORDER, Task
from ensemble_core.engine.study import Study, new_study
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice
from ensemble_core.wording import quote, quoted

_ROW_OPTIONS = ("group", "time", "find_group", "find_time", "copies_together", "sample_rows", "drop_classes")
_SHARED = Notice("shared_folds", "Rows that the study compared with this one keeps in one fold stay together here too.")


def ask_the_same(first: Study, second: Study) -> bool:
    """Whether their scores measure the same thing."""
    one, other = first.task, second.task
    same_name = one.options.target.casefold() == other.options.target.casefold()
    return _same_rows(one, other) or (same_name and one.kind == other.kind)


def why_unpaired(first: Study, second: Study) -> str:
    """Empty if each fold of their first repeats holds out the same rows in both."""
    if not ask_the_same(first, second):
        return "They predict different things."
    if not _same_rows(first.task, second.task):
        return "They were scored on different rows."
    repeats = range(min(first.design.repeats, second.design.repeats))
    same_folds = all(np.array_equal(first.splits.folds(n), second.splits.folds(n)) for n in repeats)
    if not same_folds or first.splits.ordered != second.splits.ordered:
        return "Their rows were dealt into different folds."
    return ""


def on_shared_folds(first: Study, second: Study) -> tuple[Study, Study]:
    """The two set-ups on the same rows and folds. One that changes has a new identity and no results yet.

    The stricter folds are taken, and rows that either study keeps together stay together, so that neither gains a leak.
    """
    if not ask_the_same(first, second):
        raise InputError("These studies predict different things, so no folds can make them comparable.")
    if not why_unpaired(first, second):
        return first, second
    if _strictness(second.task) > _strictness(first.task):
        follower, lead = _follow(first, second)
        return follower, lead
    follower, lead = _follow(second, first)
    return lead, follower


def _follow(follower: Study, lead: Study) -> tuple[Study, Study]:
    task = _on_rows_of(follower.task, lead.task)
    if not _same_rows(task, lead.task) or task.time != lead.task.time:
        raise InputError("These studies leave out different rows, so they cannot share their folds.")
    units = _joined(lead.task.units, task.units)
    if lead.task.time is not None or units.max() == lead.task.units.max():
        units = lead.task.units
    else:
        lead = _rerun(lead, _with_units(lead.task, units), lead)
    follower = _rerun(follower, _with_units(task, units), lead)
    if follower.key == lead.key and set(follower.methods) == set(lead.methods):
        raise InputError("They have the same set-up, so on the same rows and folds they would be the same study.")
    return follower, lead


def _on_rows_of(task: Task, lead: Task) -> Task:
    """The task's columns and ways of learning, with the lead's rows. Its own table serves if it has those rows."""
    own_table = task.table.frame[task.options.target].equals(lead.table.frame[lead.options.target])
    needed = {lead.group, lead.time} - {None, FILE_ORDER}
    table = task.table if own_table and needed <= set(task.table.frame) else lead.table
    if absent := [name for name in task.used if name not in table.frame]:
        raise InputError(f"{quote(table.name)} lacks {quoted(absent)}, so the two studies cannot share its rows.")
    options = replace(
        task.options,
        **{name: getattr(lead.options, name) for name in (*_ROW_OPTIONS, "keep_synthetic")},
        target=task.options.target if table is task.table else lead.options.target,
        kind=task.kind,
        drop=tuple(name for name in table.frame if name not in task.used),
    )
    options = replace(options, group=None if lead.time else lead.group, time=lead.time)
    options = replace(options, drop=tuple(name for name in options.drop if name != options.group))
    return make_task(table, carrying.options_for(options, table)[0])


def _rerun(study: Study, task: Task, lead: Study) -> Study:
    design = replace(study.design, folds=lead.design.folds, repeats=lead.design.repeats, seed=lead.design.seed)
    return replace(new_study(task, design, study), name=f"{study.title} (shared folds)")


def _with_units(task: Task, units: Array) -> Task:
    if np.array_equal(task.units, units):
        return task
    return replace(task, units=units, notices=(*task.notices, _SHARED))


def _same_rows(one: Task, other: Task) -> bool:
    return one.classes == other.classes and np.array_equal(one.y, other.y)


def _strictness(task: Task) -> tuple[bool, bool, float]:
    """By time before by group, and then by how many rows are kept together."""
    return task.time is not None, task.group is not None, len(task.units) / (task.units.max() + 1)


def _joined(units: Array, others: Array) -> Array:
    """The smallest units that split no unit of either."""
    offset = units.max() + 1
    clusters = linked(offset + others.max() + 1, units, offset + others)
    return np.unique(clusters[units], return_inverse=True)[1]
