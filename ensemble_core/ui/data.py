"""The Data page's forms: what to predict, and from what."""

from collections.abc import Callable, Sequence
from typing import Any, get_args

import streamlit as st

from ensemble_core.data.prepare import possible_kinds
from ensemble_core.data.table import Kind, Table
from ensemble_core.data.task import TaskOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import state
from ensemble_core.ui.reading import asks
from ensemble_core.ui.text import callout, literal, say
from ensemble_core.ui.widgets import panel
from ensemble_core.wording import count, percent

_MOST_NOTICES = 12
_KINDS = {"classification": "A category", "regression": "A number"}


def _parts(space: Workspace) -> tuple[Table, TaskOptions]:
    assert space.setup.table and space.setup.options
    return space.setup.table, space.setup.options


def target_form(space: Workspace) -> None:
    (table, options), task = _parts(space), space.setup.task

    def retarget(name: str) -> None:
        drop = tuple(other for other in options.drop if other != name)
        space.choose(target=name, kind=None, positive=None, keep=(), drop=drop, drop_classes=(), log_target=False)

    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        st.selectbox(
            "Column to predict", list(table.frame), width=260, **state.bound("target", options.target, retarget)
        )
        try:
            kinds = possible_kinds(table, options.target)
        except InputError:
            return
        shown = state.bound(
            "kind",
            options.kind if options.kind in kinds else kinds[0],
            lambda kind: space.choose(kind=kind, log_target=False),
        )
        if len(kinds) > 1:
            st.segmented_control("It is", kinds, format_func=_KINDS.__getitem__, required=True, **shown)
        if task and task.positive is not None:
            shown = state.bound("positive", task.classes[task.positive], lambda label: space.choose(positive=label))
            explained = "The outcome that you want to find, such as the customers who leave."
            st.selectbox("Class of interest", task.classes, help=explained, width=220, **shown)
    if task:
        say(f"{count(len(task.y), 'row')}, predicted from {count(len(task.used), 'column')}. {_gaps(table)}")


def _gaps(table: Table) -> str:
    missing = sum(column.missing for column in table.columns)
    if not missing:
        return "No cell is missing."
    return f"Missing: {count(missing, 'cell')}, or {percent(missing / table.frame.size)} of the table."


def consequences(space: Workspace) -> None:
    """What the last change undid, and why there is nothing to study."""
    if space.setup.remarks:
        callout(*space.setup.remarks, tone="warning")
    if space.setup.problem:
        callout(space.setup.problem, tone="error")


def notices(space: Workspace) -> None:
    (table, _), task = _parts(space), space.setup.task
    found: list[tuple[Notice, Callable[..., None] | None]] = [
        (notice, space.choose) for notice in (task.notices if task else ())
    ]
    found += [(notice, space.reread if space.setup.content else None) for notice in table.notices if asks(notice)]
    found.sort(key=lambda pair: not pair[0].doubt)
    _list(found[:_MOST_NOTICES])
    if rest := found[_MOST_NOTICES:]:
        panel(f"More changes and checks ({len(rest):,})", "notices", lambda: _list(rest[:100], _MOST_NOTICES))


def _list(found: Sequence[tuple[Notice, Callable[..., None] | None]], first: int = 0) -> None:
    for number, (notice, change) in enumerate(found, first):
        _notice(number, notice, change)


def _notice(number: int, notice: Notice, change: Callable[..., None] | None) -> None:
    words, buttons = st.columns([3, 1], vertical_alignment="center")
    with words:
        callout(notice.message, tone="warning" if notice.doubt else "info")
    if change is None:
        return
    with buttons:
        for place, remedy in enumerate(notice.remedies):
            act = state.action(change, **remedy.changes)
            st.button(literal(remedy.label), f"remedy_{number}_{place}", on_click=act, width="stretch", wrap=True)


def left_out_form(space: Workspace) -> None:
    table, options = _parts(space)

    def leave_out(names: list[str]) -> None:
        space.choose(drop=tuple(names), keep=tuple(name for name in options.keep if name not in names))

    st.multiselect(
        "Leave out any column that you will not know yet when you predict. It would make every score too good.",
        [name for name in table.frame if name != options.target],
        placeholder="Choose columns to leave out",
        select_all=False,
        **state.bound("drop", list(options.drop), leave_out),
    )


def columns_form(space: Workspace) -> None:
    (table, options), task = _parts(space), space.setup.task
    columns = [column for column in table.columns if column.name != options.target]
    used = set(task.used) if task else {column.name for column in columns} - set(options.drop)

    def edit(changes: dict[int, dict[str, Any]]) -> None:
        for row, change in changes.items():
            name = columns[row].name
            if "Kind" in change:
                space.reread(kinds=space.setup.reading.kinds | {name: change["Kind"]})
            if "Use" in change:
                drop, keep = (
                    tuple(other for other in names if other != name) for names in (options.drop, options.keep)
                )
                space.choose(drop=drop if change["Use"] else (*drop, name), keep=keep)
                if change["Use"] and name not in (space.setup.task.used if space.setup.task else ()):
                    space.choose(keep=(*keep, name))

    st.data_editor(
        {
            "Use": [column.name in used for column in columns],
            "Column": [column.name for column in columns],
            "Kind": [column.kind for column in columns],
            "Missing cells": [column.missing for column in columns],
        },
        column_config={"Kind": st.column_config.SelectboxColumn(options=get_args(Kind), required=True)},
        disabled=["Column", "Missing cells", *([] if space.setup.content else ["Kind"])],
        hide_index=True,
        **state.editing("columns", edit),
    )
