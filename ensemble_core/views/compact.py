"""Figures for a view made small. They keep to the few kinds of mark that `still` can draw without Plotly."""

from collections.abc import Sequence
from typing import Any

import plotly.graph_objects as go

from ensemble_core.views import marks, style

MOST_ROWS = 3
_HEIGHT = 210
_NAME_LETTERS = 48
_FONT = style.FONT | {"size": 12}
_BAR_WIDTH = 0.42
_NAME_RISE = 0.42


def rows(
    traces: Sequence[Any], names: Sequence[str], reach: Sequence[float] | None = None, title: str = "", **layout: Any
) -> go.Figure:
    """Marks at y = 0, 1, 2..., each row under its name. Without a `reach`, the axis starts at zero."""
    one_line = [style.plain(name, _NAME_LETTERS).replace("<br>", "…<br>").partition("<br>")[0] for name in names]
    left = reach[0] if reach else 0
    titles = marks.printed([left] * len(names), [row - _NAME_RISE for row in range(len(names))], one_line)
    return style.figure(
        [*traces, titles.update(mode="text")],
        title,
        height=_HEIGHT,
        xaxis={"showticklabels": False, "range": reach, "rangemode": "nonnegative"},
        yaxis={"visible": False, "range": [MOST_ROWS - 0.6, -0.7]},
        margin={"l": 2, "r": 2, "t": 32, "b": 18},
        bargap=1 - _BAR_WIDTH,
        font=_FONT,
        **layout,
    )


def plot(traces: Sequence[Any], x: str, y: str, xaxis: dict[str, Any], yaxis: dict[str, Any]) -> go.Figure:
    fixed = {"automargin": False}
    return style.figure(
        traces,
        x,
        y,
        _HEIGHT,
        xaxis=xaxis | fixed,
        yaxis=yaxis | fixed,
        margin={"l": 56, "r": 8, "t": 4, "b": 46},
        font=_FONT,
        showlegend=False,
    )
