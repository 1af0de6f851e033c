"""Any view of the catalog on a page: its tabs, its controls, the step that runs its fits, and its chart."""

from collections.abc import Collection, Sequence
from functools import partial
from typing import TypeVar

import pandas as pd
import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.server.workspace import Workspace
from ensemble_core.ui import controls, state, widgets
from ensemble_core.ui.text import callout, grid, heading, note, say
from ensemble_core.views.catalog import PAGES
from ensemble_core.views.style import CONFIG
from ensemble_core.views.view import NeedsMethod, Unavailable, View

Kind = TypeVar("Kind", bound=View)
_MOST_WRAPPED_COLUMNS = 12
"""A wider table scrolls sideways, since wrapping would leave a word or two a line."""


def pick_tab(page: str, study: Study | None, *more: str) -> str:
    """The tabs of the page's views that suit the target, and then `more`, which the page fills itself."""
    tabs = dict.fromkeys(view.tab for view in _views_of(page, study))
    return widgets.pick_view(page, [*tabs, *more])


def show_tab(page: str, tab: str, study: Study | None, drawn: Collection[str] = ()) -> list[View]:
    """The tab's views, up to the first that has no chart yet. Returns those that have one.

    `drawn` names the options whose controls the page has placed itself.
    """
    shown = []
    for kind in (kind for kind in _views_of(page, study) if kind.tab == tab):
        view = as_chosen(kind, state.workspace(), study)
        if not _show(view, drawn):
            break
        drawn = {*drawn, *view.options()}
        shown.append(view)
    return shown


def as_chosen(kind: type[Kind], space: Workspace, study: Study | None) -> Kind:
    """The view with the options that this visitor has picked."""
    given = {name: space.kept.get(option.key) for name, option in kind.options().items() if not option.decides}
    return kind(study, given, partial(space.remember, study.undecided) if study else None, lenient=True)


def _views_of(page: str, study: Study | None) -> Sequence[type[View]]:
    return [view for view in PAGES[page] if study is None or view.suits(study.task)]


def _show(view: View, drawn: Collection[str]) -> bool:
    """Whether it has a chart."""
    try:
        controls.draw_all(view, drawn)
        missing = view.missing_fits()
    except Unavailable as reason:
        _explain(reason)
        return False
    if missing and not view.draws_early:
        heading(view.question, view.request().about)
        widgets.on_request(view.study, missing, view.request().button)
        return False
    busy = state.workspace().busy
    charted = True
    try:
        _show_chart(view)
    except Unavailable as reason:
        _explain(Unavailable("This chart will appear when its fits are done.") if missing and busy else reason)
        charted = False
    if missing and not busy:
        widgets.on_request(view.study, missing, view.request().button)
    return charted


def _explain(reason: Unavailable) -> None:
    callout(str(reason))
    if isinstance(reason, NeedsMethod) and not state.workspace().busy:
        widgets.link("methods", "Add a method")


def _show_chart(view: View) -> None:
    chart = view.chart()
    heading(chart.title)
    if not view.is_table:
        height = chart.figure.layout.height
        st.plotly_chart(chart.figure, theme=None, config=CONFIG, key=f"chart_{view.id}", height=height)
    say(chart.reading)
    widgets.download(chart.table, view.id)
    for table in (table for table in chart.text_tables if len(table)):
        rows = _marking_stale(table, view.study) if table.index.name == "method" else table
        grid(list(rows), rows.to_numpy().tolist(), wrap=rows.shape[1] <= _MOST_WRAPPED_COLUMNS)
    if chart.footnote:
        note(chart.footnote)


def _marking_stale(table: pd.DataFrame, study: Study) -> pd.DataFrame:
    """For a table whose index is method ids, and whose first column names them."""
    stale = table.index.isin([method.id for method in widgets.stale_methods(study)])
    names = table.iloc[:, 0]
    return table.assign(**{str(names.name): names.mask(stale, names + " (out of date)")})
