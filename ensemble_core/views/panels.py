"""Small panels on shared axes, for series that would overlap in one plot."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ensemble_core.views import style
from ensemble_core.views.style import LINE_PIXELS, lines_in, plain

_COLUMNS = 2
"""Three would be strips on a phone."""
_COLUMN_GAP = 0.05
_TITLE_LETTERS = 25
_AXIS_LETTERS = 28
_PANEL_PIXELS = 185
_ONE_ROW_PIXELS = 300
_SLANTED_LINES = 4
"""The room under an axis whose labels are slanted."""


class Panel(NamedTuple):
    title: str
    traces: Sequence[go.Scatter]
    colour: str = style.INK
    """Of its title."""


def grid(
    panels: Sequence[Panel],
    x: str,
    y: str,
    xaxis: Mapping[str, Any] | None = None,
    yaxis: Mapping[str, Any] | None = None,
    columns: int = _COLUMNS,
    shared_y: bool = True,
    own_x: Sequence[Mapping[str, Any]] = (),
    **layout: Any,
) -> go.Figure:
    """The panels in rows, from the top left. Only the outer ones have ticks and titles on their axes.

    With `own_x`, each panel has an x axis of its own instead, with those settings.
    """
    columns = min(columns, len(panels))
    rows = -(-len(panels) // columns)
    titles = [plain(panel.title, _TITLE_LETTERS * _COLUMNS // columns) for panel in panels]
    gap = 16 + LINE_PIXELS * max(map(lines_in, titles))
    tall = _ONE_ROW_PIXELS if rows == 1 else _PANEL_PIXELS * min(columns, 1.5) / 1.5
    ticks = LINE_PIXELS * (max(map(_tick_lines, own_x), default=1) - 1)
    if own_x:
        gap += 24 + ticks
    elif len(panels) % columns:
        gap += 30  # the panel above the empty place needs ticks of its own
    plot = rows * (tall + gap) - gap
    wide = (1 + _COLUMN_GAP) / columns - _COLUMN_GAP

    traces = []
    notes = []
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        row, column = divmod(place, columns)
        suffix = str(place + 1) if place else ""
        left = column * (wide + _COLUMN_GAP)
        top = 1 - row * (tall + gap) / plot
        is_lowest = place + columns >= len(panels)
        across = style.axis(x if is_lowest else "", False, _AXIS_LETTERS * _COLUMNS // columns)
        across |= {"domain": [left, min(left + wide, 1)], "anchor": f"y{suffix}", "showticklabels": is_lowest}
        up = style.axis("" if column else y, True, _AXIS_LETTERS + 4)
        up |= {"domain": [max(top - tall / plot, 0), top], "anchor": f"x{suffix}", "showticklabels": not column}
        if place:
            across["matches"] = "x"
            up["matches"] = "y" if shared_y else None
        if own_x:
            across |= {"matches": None, "showticklabels": True, **own_x[place]}
        layout[f"xaxis{suffix}"] = across | dict(xaxis or {})
        layout[f"yaxis{suffix}"] = up | dict(yaxis or {})
        traces += [trace.update(xaxis=f"x{suffix}", yaxis=f"y{suffix}") for trace in panel.traces]
        corner = {"xref": "paper", "yref": "paper", "x": left, "y": top, "xanchor": "left", "yanchor": "bottom"}
        look = {"showarrow": False, "align": "left", "font": {"size": 14, "color": panel.colour}}
        notes.append(corner | look | {"text": f"<b>{title}</b>"})

    has_legend = layout.pop("showlegend", False)
    above = 8 + LINE_PIXELS * max(map(lines_in, titles[:columns])) + 38 * has_legend
    below = 38 + ticks + LINE_PIXELS * lines_in(plain(x, _AXIS_LETTERS * _COLUMNS // columns))
    return style.figure(
        traces,
        height=round(plot) + above + below,
        margin={"t": above, "b": below},
        annotations=notes,
        showlegend=has_legend,
        **({"plot_bgcolor": style.faint(style.GREY, 0.06)} | layout),
    )


def _tick_lines(axis: Mapping[str, Any]) -> int:
    return _SLANTED_LINES if axis.get("tickangle") else max(map(lines_in, axis.get("ticktext", ())), default=1)
