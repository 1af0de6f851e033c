"""Which rows must share a fold, and whether the folds go by time."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ensemble_core.data.checks import copies, groups, order
from ensemble_core.data.checks.common import column_of, noting
from ensemble_core.data.task import Task

_BRIEF = 0.05  # a unit that spans no more of the table's time is hardly ever cut by folds by time
_FEW_ROWS = 0.1  # with more of the rows in longer units, a case's past would give its future away


def make_folds(task: Task) -> Task:
    """The task with its units: by the user's choice, or else by what the table shows."""
    options = task.options
    if options.time:
        return copies.keep_copies_together(order.by_time(task, options.time))
    if options.group:
        grouped = replace(task, units=groups.group_units(column_of(task, options.group)), group=options.group)
        return copies.keep_near_copies_together(copies.keep_copies_together(grouped), [])

    keys = groups.find_keys(task)
    related = copies.keep_copies_together(groups.by_found_group(task, keys))
    related = copies.keep_near_copies_together(related, keys)
    orders = order.find_orders(related)
    date = next((found.name for found in orders if found.drift is order.Drift.CERTAIN), None)
    if date and options.find_time and _units_are_brief(related, date):
        return copies.keep_copies_together(order.by_time(replace(task, found_time=date), date))
    return noting(related, *groups.group_questions(related, keys), *order.time_questions(related, orders))


def _units_are_brief(task: Task, date: str) -> bool:
    """Whether folds by this date would keep nearly all related rows together as well."""
    if task.units.max() + 1 == len(task.units):
        return True
    ranks = pd.Series(column_of(task, date).rank(pct=True).to_numpy()).groupby(task.units)
    return bool(np.mean(ranks.transform("max") - ranks.transform("min") > _BRIEF) < _FEW_ROWS)
