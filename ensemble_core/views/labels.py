"""Direct labels: names at the ends of lines and beside points, kept clear of each other at any width."""

from collections.abc import Sequence
from html import unescape
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ensemble_core.methods.spec import Method
from ensemble_core.views import marks, style
from ensemble_core.views.style import LINE_PIXELS, lines_in, plain

_END_LETTERS = 13
"""The longest line of a label at a line's end. A longer one would leave the plot under 55% of a phone's width."""
_END_PIXELS = 48
_END_SHARE = 0.1
_AROUND_PLOT = 96
"""The pixels of a figure's height that its margins take."""
_PHONE_PLOT = 275
"""Pixels. Labels that miss each other on a plot this narrow also do on a wider one."""
_PHONE_LETTER = 5.4
_MOST_NAMED = 12
"""Further points get a number and a line in a key."""
_POINT_LETTERS = 26
_KEY_LETTERS = 30
_POINT_RADIUS = 7
_RISES = (0, -12, 12, -26, 26, -42, 42, -60, 60, -80, 80)
"""How far above or below its point a label is tried, in pixels."""
_LINE_STEPS = 40
"""A line is kept clear at this many places, which are closer together than a label is high."""


def spread(wanted: Sequence[float], sizes: Sequence[float], low: float, high: float) -> list[float]:
    """Centres near those wanted and in their order, for labels of these sizes that must not overlap."""
    order = np.argsort(wanted, kind="stable")
    heights = np.array(sizes, float)[order]
    packed = np.cumsum(heights) - heights / 2
    # Labels are clear of each other when none is lifted less from its packed place than the one below it.
    lifts = np.array(wanted, float)[order] - packed
    pushed_up = np.maximum.accumulate(lifts)
    pushed_down = np.minimum.accumulate(lifts[::-1])[::-1]
    centres = packed + np.clip((pushed_up + pushed_down) / 2, low, high - heights.sum())
    return [float(centre) for centre in centres[np.argsort(order)]]


def lines(
    named: Sequence[go.Scatter], x: str, y: str, height: int = 420, behind: Sequence[go.Scatter] = (), **layout: Any
) -> go.Figure:
    """Each of the `named` lines with its name at its end. Only what is `behind` them can have a legend."""
    traces = [*behind, *(line.update(showlegend=False) for line in named)]
    has_legend = any(trace.name and trace.showlegend is not False for trace in behind)
    xaxis = layout.pop("xaxis", {})
    yaxis = layout.pop("yaxis", {})
    is_log = xaxis.get("type") == "log"
    across = [value for trace in traces for value in trace.x if value is not None]
    xaxis = {"range": marks.padded(np.log10(across) if is_log else across, 0.03, 0.04)} | xaxis
    from_zero = [0] if yaxis.get("rangemode") == "tozero" else []
    yaxis = {"range": marks.padded([*from_zero, *(value for trace in traces for value in trace.y)])} | yaxis

    ends = [(trace, end) for trace in named if (end := _last_point(trace))]
    texts = [plain(unescape(trace.name), _END_LETTERS) for trace, _ in ends]
    sizes = [LINE_PIXELS * lines_in(text) + 3 for text in texts]
    height = max(height, sum(sizes) + _AROUND_PLOT)
    low, high = yaxis["range"]
    pixel = (high - low) / (height - _AROUND_PLOT)
    levels = spread([up for _, (_, up) in ends], [size * pixel for size in sizes], low, high)

    right = 10 ** xaxis["range"][1] if is_log else xaxis["range"][1]
    leaders = marks.backdrop(([end[0], right], [end[1], level]) for (_, end), level in zip(ends, levels, strict=True))
    at_edge = {"xref": "x domain", "x": 1, "xanchor": "left", "align": "left", "showarrow": False}
    names = [
        at_edge | {"y": level, "text": text, "font": {"color": _as_text(trace.line.color)}}
        for (trace, _), text, level in zip(ends, texts, levels, strict=True)
    ]
    return style.figure(
        [leaders, *traces],
        x,
        y,
        height,
        xaxis=xaxis | {"domain": [0, 1 - _END_SHARE]},
        yaxis=yaxis,
        annotations=[*names, *layout.pop("annotations", ())],
        margin={"r": _END_PIXELS},
        showlegend=has_legend,
        legend=marks.FIXED_KEY,
        **layout,
    )


def _last_point(trace: go.Scatter) -> tuple[float, float] | None:
    return next(((x, y) for x, y in zip(trace.x[::-1], trace.y[::-1], strict=True) if np.isfinite(y)), None)


def _as_text(colour: str) -> str:
    """The pale and the dark ones are hard to read on one of the themes."""
    return style.INK if colour in (style.GREY, style.SLATE, style.ORANGE, style.SKY) else colour


class _Box(NamedTuple):
    """In pixels from the plot's top left."""

    left: float
    right: float
    top: float
    bottom: float

    def meets(self, other: "_Box") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


class _Sheet:
    """A phone's plot, on which labels take the first free place beside their points."""

    def __init__(self, points: Sequence[tuple[float, float]], height: float, left_first: bool) -> None:
        self._height = height
        self._sides = (-1, 1) if left_first else (1, -1)
        self._taken = [_Box(x - _POINT_RADIUS, x + _POINT_RADIUS, y - 5, y + 5) for x, y in points]
        self._on_lines: list[_Box] = []

    def add_line(self, corners: Sequence[tuple[float, float]]) -> None:
        for start, end in pairwise(corners):
            self._on_lines += [_Box(x, x, y, y) for x, y in np.linspace(start, end, _LINE_STEPS).tolist()]

    def place(self, point: tuple[float, float], text: str) -> dict[str, Any] | None:
        """An annotation's text and offset, or None if there is no room. It lies on a line only if it must."""
        return self._place(point, text, [*self._taken, *self._on_lines]) or self._place(point, text, self._taken)

    def _place(self, point: tuple[float, float], text: str, avoided: Sequence[_Box]) -> dict[str, Any] | None:
        x, y = point
        width = _PHONE_LETTER * max(style.text_width(unescape(line)) for line in text.split("<br>"))
        half = (LINE_PIXELS - 2) * lines_in(text) / 2
        for rise, side in product(_RISES, self._sides):
            near = x + side * (_POINT_RADIUS + 2)
            left, right = sorted((near, near + side * width))
            box = _Box(left, right, y + rise - half, y + rise + half)
            inside = box.left >= 0 and box.right <= _PHONE_PLOT + 12 and box.top >= -8 and box.bottom <= self._height
            if inside and not any(map(box.meets, avoided)):
                self._taken.append(box)
                anchor = "left" if side > 0 else "right"
                return {"text": text, "ax": near - x, "ay": rise, "xanchor": anchor, "align": anchor}
        return None


def points(
    methods: Sequence[Method],
    x: Sequence[float],
    y: Sequence[float],
    titles: tuple[str, str],
    height: int = 460,
    behind: Sequence[go.Scatter] = (),
    left_first: bool = False,
    **layout: Any,
) -> go.Figure:
    """A point for each method, the most important first. Those without room for a name are numbered in a key."""
    xaxis = layout.pop("xaxis", {})
    is_log = xaxis.get("type") == "log"
    across = np.log10(x).tolist() if is_log else list(x)
    xaxis = {"range": marks.padded(across, 0.1, 0.14), "showgrid": True} | xaxis
    yaxis = {"range": marks.padded(y, 0.1, 0.1)} | layout.pop("yaxis", {})
    height += 100 * (len(methods) > _MOST_NAMED)
    plot_height = height - _AROUND_PLOT

    def in_pixels(x: Sequence[float], y: Sequence[float]) -> list[tuple[float, float]]:
        left = np.interp(np.log10(x) if is_log else x, xaxis["range"], [0, _PHONE_PLOT])
        down = np.interp(y, yaxis["range"], [plot_height, 0])
        return list(zip(left.tolist(), down.tolist(), strict=True))

    spots = in_pixels(x, y)
    sheet = _Sheet(spots, plot_height, left_first)
    for line in behind:
        sheet.add_line(in_pixels(line.x, line.y))

    notes = []
    beside = []
    key: list[str] = []
    most_named = _MOST_NAMED if len(methods) <= _MOST_NAMED else _MOST_NAMED // 2
    for place, (method, spot) in enumerate(zip(methods, spots, strict=True)):
        tries = (sheet.place(spot, plain(method.label, letters)) for letters in (_POINT_LETTERS, _END_LETTERS))
        note = next(filter(None, tries), None) if place < most_named else None
        if note is None:
            numeral = str(len(key) + 1)
            key.append(f"<b>{numeral}</b>  {plain(method.label, _KEY_LETTERS).replace('<br>', '<br>      ')}")
            note = sheet.place(spot, numeral) or {"text": numeral, "ax": 10, "ay": 0}
        leader = {"arrowhead": 0, "arrowwidth": 0.8, "arrowcolor": style.GREY, "standoff": 6, "borderpad": 0}
        if note["ay"]:
            notes.append({"x": across[place], "y": y[place], "font": {"size": 12}} | leader | note)
        else:
            beside.append((x[place], y[place], note["text"], "middle right" if note["ax"] > 0 else "middle left"))
    # A label that needs no line to its point is drawn several times sooner as part of a trace.
    texts = marks.printed(*zip(*beside, strict=True)) if beside else marks.printed([], [], [])
    texts.update(marker_size=12, textfont_size=12)

    dots = go.Scatter(
        x=list(x),
        y=list(y),
        mode="markers",
        marker={"color": [style.colour(method) for method in methods], "size": 12, "opacity": 0.9},
        text=[plain(method.label, 60) for method in methods],
        hovertemplate="%{text}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
        showlegend=False,
    )
    columns, key_height = _key(key)
    made = style.figure(
        [*behind, dots, texts, *marks.family_key(methods)],
        *titles,
        height + key_height,
        xaxis=xaxis,
        yaxis=yaxis,
        legend=marks.FIXED_KEY,
        annotations=[*layout.pop("annotations", ()), *notes, *columns],
        **layout,
    )
    made.layout.margin.b += key_height
    return made


def _key(entries: Sequence[str]) -> tuple[list[dict[str, Any]], int]:
    """Two columns under the plot, and their height."""
    half = (len(entries) + 1) // 2
    texts = ["<br>".join(column) for column in (entries[:half], entries[half:]) if column]
    below = {"xref": "paper", "yref": "paper", "y": 0, "yanchor": "top", "yshift": -62, "showarrow": False}
    look = {"xanchor": "left", "align": "left", "font": {"size": 12}}
    columns = [
        below | look | {"x": x, "xshift": shift, "text": text}
        for text, (x, shift) in zip(texts, ((0, -62), (0.5, -20)), strict=False)
    ]
    return columns, max((16 * lines_in(text) + 12 for text in texts), default=0)
