"""Figures for a page that has no server behind it."""

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

from ensemble_core.charts.style import CONFIG, Chart


def library() -> str:
    return str(get_plotlyjs())


def on_white(chart: Chart) -> go.Figure:
    """The template is named, since importing Streamlit turns Plotly's default one black."""
    return go.Figure(chart.figure).update_layout(template="plotly_white", font={"size": 12, "color": "#1d2733"})


def as_html(chart: Chart, id: str) -> str:
    return str(on_white(chart).to_html(config=dict(CONFIG), include_plotlyjs=False, full_html=False, div_id=id))
