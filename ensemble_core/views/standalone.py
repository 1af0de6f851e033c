"""Figures for a page that has no server behind it."""

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ensemble_core.views import pictures, style
from ensemble_core.views.view import Chart


def library() -> str:
    return f"{get_plotlyjs()}\n{pictures.SCRIPT}"


def on_white(chart: Chart) -> go.Figure:
    """The template is named, since importing Streamlit turns Plotly's default one black."""
    return go.Figure(chart.figure).update_layout(template="plotly_white")


def as_html(chart: Chart, id: str) -> str:
    drawn = on_white(chart).to_html(config=style.config(id), include_plotlyjs=False, full_html=False, div_id=id)
    return f'{drawn}<p class="on-screen">{pictures.buttons(chart, id, f"#{id}")}</p>'
