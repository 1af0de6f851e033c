"""What all charts share."""

import html
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.inference import Interval
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method

# Okabe and Ito's colours, then some of Paul Tol's: told apart with colour blindness, on light and dark pages.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, "#999933", "#aa4499", "#44aa99", "#7b68c8", "#cc6677")
GREY = "#8a939c"
REFERENCE_LINE = {"color": GREY, "dash": "dot", "width": 1.5}
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x")
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 2, "filename": "chart"},
}


@dataclass(frozen=True, eq=False)
class Chart:
    """`title` and `reading` are plain text."""

    title: str
    """The question that it answers."""
    reading: str
    """A sentence or two on what it shows for this table."""
    figure: go.Figure
    table: pd.DataFrame


def plain(text: str, width: int = 0) -> str:
    """Text that Plotly shows as typed, broken into lines if a width is given."""
    lines = textwrap.wrap(text, width, max_lines=3, placeholder="…") if width else [text]
    return "<br>".join(html.escape(line, quote=False).replace("%", "&#37;").replace("$", "&#36;") for line in lines)


def colour(study: Study, method: Method) -> str:
    return GREY if method == study.baseline else PALETTE[(study.methods.index(method) - 1) % len(PALETTE)]


def marker(study: Study, method: Method, size: int = 10) -> dict[str, Any]:
    """Shapes cycle at another pace than colours, so that colour is never the only difference."""
    symbol = _SYMBOLS[max(study.methods.index(method) - 1, 0) % len(_SYMBOLS)]
    return {"color": colour(study, method), "symbol": symbol, "size": size}


def markers(study: Study, methods: Sequence[Method], size: int = 11) -> dict[str, Any]:
    each = [marker(study, method) for method in methods]
    return {"color": [m["color"] for m in each], "symbol": [m["symbol"] for m in each], "size": size}


def faint(hex_colour: str, opacity: float = 0.13) -> str:
    return f"rgba({','.join(str(int(hex_colour[i : i + 2], 16)) for i in (1, 3, 5))},{opacity})"


def figure(traces: Sequence[Any], x: str = "", y: str = "", height: int = 420, **layout: Any) -> go.Figure:
    """`x` and `y` are the axes' plain titles. No template: the page or the report supplies the theme."""
    axes = {
        name: {"title": {"text": plain(title), "standoff": 16}, "automargin": True, "zeroline": False}
        | layout.pop(name, {})
        for name, title in (("xaxis", x), ("yaxis", y))
    }
    usual = {
        "template": {},
        "height": height,
        "margin": {"l": 80 if y else 10, "r": 20, "t": 30, "b": 10},
        "legend": {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0, "traceorder": "normal"},
        "hoverlabel": {"namelength": -1},
    }
    return go.Figure(list(traces), usual | axes | layout)


def named_rows(names: Sequence[str]) -> dict[str, Any]:
    """The layout of a chart with one line for each name, from the top down. Plot them at y = 0, 1, 2..."""
    ticks = [plain(name, 44) for name in names]
    axis = {
        "tickvals": list(range(len(names))),
        "ticktext": ticks,
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
    }
    lines = max((tick.count("<br>") for tick in ticks), default=0)
    return {"yaxis": axis, "height": 110 + (28 + 9 * lines) * len(names)}


def whiskers(intervals: Sequence[Interval], tint: str = GREY) -> dict[str, Any]:
    return {
        "array": [interval.high - interval.mean for interval in intervals],
        "arrayminus": [interval.mean - interval.low for interval in intervals],
        "color": tint,
        "thickness": 1.5,
        "width": 3,
    }


def band(x: Sequence[float], intervals: Sequence[Interval], tint: str, group: str) -> go.Scatter:
    return go.Scatter(
        x=[*x, *x[::-1]],
        y=[*(interval.high for interval in intervals), *(interval.low for interval in intervals[::-1])],
        mode="none",
        fill="toself",
        fillcolor=faint(tint),
        hoverinfo="skip",
        showlegend=False,
        legendgroup=group,
    )


def vertical_line(x: float, label: str = "") -> dict[str, Any]:
    """For a layout's `shapes`."""
    text = {"text": plain(label), "textposition": "end", "textangle": 0, "font": {"color": GREY}}
    text |= {"xanchor": "left", "yanchor": "bottom"}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": REFERENCE_LINE, "label": text}


def method_points(study: Study, methods: Sequence[Method], x: Sequence[float], y: Sequence[float]) -> list[go.Scatter]:
    """A point for each method, named in the legend, where names cannot cover each other."""
    return [
        go.Scatter(
            x=[left],
            y=[up],
            mode="markers",
            name=plain(method.label, 34),
            marker=marker(study, method, 13),
            hovertemplate="%{x:.4~g}, %{y:.4~g}",
        )
        for method, left, up in zip(methods, x, y, strict=True)
    ]


SIDE_LEGEND: dict[str, Any] = {"showlegend": True, "legend": {"orientation": "v"}}
