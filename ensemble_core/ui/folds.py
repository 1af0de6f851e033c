"""The Data page's form for how the rows are split into folds, sampled, weighted and scaled."""

import streamlit as st

from ensemble_core.data.task import FILE_ORDER
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.widgets import optional_choice


def folds_form(space: Workspace) -> None:
    """A choice of group or time, even an empty one, replaces what the checks found."""
    table, options, task = space.setup.table, space.setup.options, space.setup.task
    assert table and options
    others = [column for column in table.columns if column.name != options.target]
    left, right = st.columns(2)
    with left:
        optional_choice(
            "Keep rows together by",
            "group",
            [column.name for column in others],
            task.group if task else options.group,
            lambda group: space.choose(group=group, time=None, find_group=False),
            help="With several rows for each customer or patient, choose the column that names them.",
            placeholder="No groups",
        )
    with right:
        optional_choice(
            "Train on the past only, by",
            "time",
            [*(column.name for column in others if column.kind in ("date", "number")), FILE_ORDER],
            task.time if task else options.time,
            lambda time: space.choose(time=time, group=None, find_time=False),
            help="Each fold is then predicted from earlier rows only, as it would be in real use.",
            placeholder="No time order",
        )
    shown = state.bound("sample_rows", options.sample_rows, lambda rows: space.choose(sample_rows=rows))
    left.number_input("Study a random sample of this many rows", 50, None, None, 1000, placeholder="All rows", **shown)
    if task and task.classes:
        shown = state.bound("balance", options.balance, lambda balance: space.choose(balance=balance))
        right.toggle("Weight the classes equally", help="Finds more of a rare class, with more false alarms.", **shown)
    if options.log_target or (task and not task.classes and task.y.min() >= 0):
        shown = state.bound("log_target", options.log_target, lambda on: space.choose(log_target=on))
        explained = "For a skewed amount, such as revenue. Predictions and scores stay in its own units."
        right.toggle("Learn the target on a log scale", help=explained, **shown)
