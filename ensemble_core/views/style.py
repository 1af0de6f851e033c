"""What all charts share."""

import html
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval

# Okabe and Ito's colours, then some of Paul Tol's: told apart with colour blindness, on light and dark pages.
BLUE, ORANGE, GREEN, RED, PINK, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
PALETTE = (BLUE, ORANGE, GREEN, RED, PINK, SKY, "#999933", "#aa4499", "#44aa99", "#7b68c8", "#cc6677")
GREY = "#8a939c"
INK = "rgb(59, 69, 81)"
"""For text on white paper. Written as a browser writes it, so that a page's style sheet can find and recolour it."""
_CLEAR = "rgba(0,0,0,0)"
_LEGEND = {"traceorder": "normal", "valign": "top", "bgcolor": _CLEAR}
_LETTER_PIXELS = 5.8
REFERENCE_LINE = {"color": GREY, "dash": "dot", "width": 1.5}
_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x")
CONFIG = {
    "displaylogo": False,
    "showSendToCloud": False,
    "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d"],
    "toImageButtonOptions": {"format": "png", "scale": 2, "filename": "chart"},
}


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


def axis(title: str = "", grid: bool = True) -> dict[str, Any]:
    return {
        "title": {"text": plain(title), "standoff": 16},
        "automargin": True,
        "zeroline": False,
        "showgrid": grid,
        "gridcolor": faint(GREY, 0.22),
        "ticklabelstandoff": 6,
        "ticklabeloverflow": "allow",  # or each label drawn has all the others measured again
    }


def figure(traces: Sequence[Any], x: str = "", y: str = "", height: int = 420, **layout: Any) -> go.Figure:
    """`x` and `y` are the axes' plain titles.

    Streamlit hands each figure to Plotly twice. The second drawing is skipped only if the figure has a
    `datarevision`, and neither a template nor a NumPy array.
    """
    xaxis = axis(x, grid=False) | layout.pop("xaxis", {})
    yaxis = axis(y) | layout.pop("yaxis", {})
    legend = _LEGEND | layout.pop("legend", {"orientation": "h", "y": 1.02, "yanchor": "bottom", "x": 0})
    names = [trace.name for trace in traces if trace.name and trace.showlegend is not False]
    usual = {
        "template": {},
        "datarevision": 0,
        "height": height,
        "margin": _margin(xaxis, yaxis, names, beside=legend.get("orientation") != "h"),
        "font": {"family": '"Source Sans", sans-serif', "size": 12, "color": INK},
        "plot_bgcolor": _CLEAR,
        "legend": legend,
        "hoverlabel": {"namelength": -1, "bgcolor": "white", "bordercolor": GREY, "font": {"color": "black"}},
        "modebar": {"bgcolor": _CLEAR, "color": faint(GREY, 0.7), "activecolor": GREY},
    }
    made = go.Figure([_with_lists(trace) for trace in traces], usual | {"xaxis": xaxis, "yaxis": yaxis} | layout)
    made.layout.template = None
    return made


def _with_lists(trace: Any) -> dict[str, Any]:
    return {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in trace.to_plotly_json().items()}


def _margin(xaxis: dict[str, Any], yaxis: dict[str, Any], names: Sequence[str], beside: bool) -> dict[str, int]:
    """Room for the usual labels, and for a legend of `names`. Plotly adds what is lacking, but must draw again."""
    return {
        "l": 42 + _width(yaxis.get("ticktext", ["0.0"])) + (24 if yaxis["title"]["text"] else 0),
        "r": 66 + _width(names) if beside else 28,
        "t": 50 if len(names) > 1 and not beside else 30,
        "b": 70 if xaxis["title"]["text"] else 30,
    }


def _width(labels: Sequence[str]) -> int:
    return round(_LETTER_PIXELS * max((len(line) for label in labels for line in label.split("<br>")), default=0))


def table_figure(texts: pd.DataFrame) -> go.Figure:
    """A table of text, for a view that has nothing to draw."""
    header = {"values": [plain(name) for name in texts.columns], "align": "left"}
    cells = {"values": [[plain(cell) for cell in column] for _, column in texts.items()], "align": "left"}
    return figure([go.Table(header=header, cells=cells)], height=140 + 30 * len(texts))


def named_rows(names: Sequence[str], more_height: int = 0, least_height: int = 0) -> dict[str, Any]:
    """The layout of a chart with one line for each name, from the top down. Plot them at y = 0, 1, 2..."""
    ticks = [plain(name, 44) for name in names]
    yaxis = {
        "tickvals": list(range(len(names))),
        "ticktext": ticks,
        "range": [len(names) - 0.4, -0.6],
        "showgrid": False,
    }
    lines = max((tick.count("<br>") for tick in ticks), default=0)
    return {"yaxis": yaxis, "height": max(110 + (28 + 9 * lines) * len(names) + more_height, least_height)}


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
