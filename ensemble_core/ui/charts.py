"""A finished chart on a page: its words, its figure, its downloads and its tables."""

from html import escape
from typing import Any

import pandas as pd
import streamlit as st

from ensemble_core.engine.study import Study
from ensemble_core.ui import widgets
from ensemble_core.ui.text import grid, note
from ensemble_core.views import pictures, style
from ensemble_core.views.view import Chart, View

_MOST_WRAPPED_COLUMNS = 12
"""A wider table scrolls sideways, since wrapping would leave a word or two a line."""


def show_chart(view: View) -> None:
    """All of it. Raises Unavailable if the view has nothing to show."""
    show_finding(view.chart())
    if view.is_table:
        show_tables(view)
    show_figure(view)
    if not view.is_table:
        show_tables(view)


def show_finding(chart: Chart) -> None:
    st.html(f'<h2 class="lab-heading">{escape(chart.title)}</h2><p class="lab-finding">{escape(chart.finding)}</p>')


def show_figure(view: View) -> None:
    """The figure, the methods that it leaves out, the tip on how to read it, and its downloads."""
    draw(view.chart(), view.id, view.is_table)


def draw(chart: Chart, id: str, is_table: bool = False) -> None:
    """As `show_figure`, for a chart that is no view of one study."""
    if is_table:
        show_tools(chart, id)
    else:
        plot(chart.figure, id)
        show_tools(chart, id, pictures.buttons(chart, id, f".st-key-chart_{id}"))


def plot(figure: Any, id: str) -> None:
    st.plotly_chart(figure, theme=None, config=style.config(id), key=f"chart_{id}", height=figure.layout.height)


def show_tools(chart: Chart, id: str, buttons: str = "") -> None:
    """What stands under a figure. `buttons` is the HTML of those that save it as a picture."""
    tip = f'<details class="lab-tip"><summary>How to read this</summary><p>{escape(chart.how_to_read)}</p></details>'
    with st.container(horizontal=True, wrap=False):
        st.html(f'<div class="lab-tools">{tip if chart.how_to_read else ""}{buttons}</div>')
        widgets.download(chart.table, id)
    if chart.left_out:
        note(chart.left_out)


def show_tables(view: View) -> None:
    """What is printed with the figure."""
    chart = view.chart()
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
