"""Figures for a page that has no server behind it."""

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ensemble_core.views.style import CONFIG
from ensemble_core.views.view import Chart

_HALF_PAGE = 340


def library() -> str:
    return str(get_plotlyjs())


def on_white(chart: Chart) -> go.Figure:
    """The template is named, since importing Streamlit turns Plotly's default one black."""
    return go.Figure(chart.figure).update_layout(template="plotly_white")


def as_html(chart: Chart, id: str) -> str:
    figure = on_white(chart)
    if figure.layout.yaxis.tickvals is None:  # a chart of named rows needs all its height
        figure.layout.height = min(figure.layout.height, _HALF_PAGE)
    return str(figure.to_html(config=dict(CONFIG), include_plotlyjs=False, full_html=False, div_id=id))
