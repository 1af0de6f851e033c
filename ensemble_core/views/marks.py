"""Lines, bars and panels for the charts that split an error into parts."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from ensemble_core.engine.study import Study
from ensemble_core.views import style
from ensemble_core.views.style import plain

ON_CLASSES = "The vote counts the members' classes; a method that averages probabilities can differ from it."
_PANEL_GAP = 0.1
_PANEL_TITLE = {"xref": "paper", "yref": "paper", "x": 0, "yanchor": "bottom", "showarrow": False, "font": {"size": 14}}


def error_title(study: Study) -> str:
    return "Share of rows given the wrong class" if study.task.classes else "Mean squared error"


def line(name: str, x: Sequence[float], y: Sequence[float], tint: str, dash: str = "solid") -> go.Scatter:
    return go.Scatter(
        x=list(x),
        y=list(y),
        name=plain(name),
        mode="lines+markers" if len(x) < 20 else "lines",
        line={"color": tint, "dash": dash, "width": 2.5},
        hovertemplate="%{y:.4~g}",
    )


def panels(traces: Mapping[str, Sequence[go.Scatter]], x: str, height: int, **layout: Any) -> go.Figure:
    """A panel for each title, from the top down, over one x axis. Each starts at zero."""
    step, stacked, titles = (1 + _PANEL_GAP) / len(traces), [], []
    for place, (title, panel) in enumerate(reversed(list(traces.items()))):
        suffix, top = str(place + 1) if place else "", min((place + 1) * step - _PANEL_GAP, 1)
        titles.append(_PANEL_TITLE | {"text": plain(title), "y": top})
        stacked += [trace.update(yaxis=f"y{suffix}") for trace in panel]
        layout[f"yaxis{suffix}"] = style.axis() | {"domain": [place * step, top], "rangemode": "tozero"}
    return style.figure(stacked, x, height=height, annotations=titles, **layout)


def ledger(
    names: Sequence[str], parts: Sequence[tuple[str, Sequence[float], str]], total: tuple[str, Sequence[float]], x: str
) -> go.Figure:
    """For each name, signed parts as bars either side of zero, and a mark at their sum."""
    rows = list(range(len(names)))
    bars = [
        go.Bar(x=list(values), y=rows, orientation="h", name=name, marker_color=tint, hovertemplate="%{x:.3f}")
        for name, values, tint in parts
    ]
    look = {"symbol": "diamond", "size": 13, "color": "white", "line": {"color": "black", "width": 1.5}}
    mark = go.Scatter(x=list(total[1]), y=rows, mode="markers", name=total[0], marker=look, hovertemplate="%{x:.3f}")
    layout = style.named_rows(names)
    layout["height"] += 40
    return style.figure([*bars, mark], x, barmode="relative", **layout)
