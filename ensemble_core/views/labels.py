"""Direct labels: names at the ends of lines and beside points, kept clear of each other at any width."""

from collections.abc import Sequence
from html import unescape
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ensemble_core.methods.spec import Method
from ensemble_core.views import crowds, marks, style
from ensemble_core.views.style import LINE_PIXELS, lines_in, plain
from ensemble_core.wording import count

_END_LETTERS = 13
"""The longest line of a label at a line's end. A longer one would leave the plot under 55% of a phone's width."""
_END_PIXELS = 48
_END_SHARE = 0.1
_AROUND_PLOT = 96
"""The pixels of a figure's height that its margins take."""
_PHONE_PLOT = 275
_SLIDE_PLOT = 1000
"""The pixels of the narrowest plot and of the widest."""
_LETTER_PIXELS = 5.6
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
    """Its sides are in pixels from an anchor, which lies a share of the way across, and from the plot's top."""

    anchor: float
    left: float
    right: float
    top: float
    bottom: float

    def meets(self, other: _Box) -> bool:
        """At some width from a phone's to a slide's."""
        if self.top >= other.bottom or other.top >= self.bottom:
            return False
        least, most = sorted((self.anchor - other.anchor) * width for width in (_PHONE_PLOT, _SLIDE_PLOT))
        return least + self.left < other.right and other.left < most + self.right

    def is_inside(self, height: float) -> bool:
        x = self.anchor * _PHONE_PLOT
        return x + self.left >= 0 and x + self.right <= _PHONE_PLOT + 12 and self.top >= -8 and self.bottom <= height


class _Sheet:
    """Labels take the first free place beside their points. A point is a share of the width, and pixels down."""

    def __init__(self, points: Sequence[tuple[float, float]], height: float, left_first: bool) -> None:
        self._height = height
        self._sides = (-1, 1) if left_first else (1, -1)
        self._taken = [_Box(x, -_POINT_RADIUS, _POINT_RADIUS, y - 5, y + 5) for x, y in points]
        self._on_lines: list[_Box] = []

    def add_line(self, corners: Sequence[tuple[float, float]]) -> None:
        for start, end in pairwise(corners):
            self._on_lines += [_Box(x, 0, 0, y, y) for x, y in np.linspace(start, end, _LINE_STEPS).tolist()]

    def place(self, point: tuple[float, float], text: str) -> dict[str, Any] | None:
        """An annotation's text and offset, or None if there is no room. It lies on a line only if it must."""
        return self._place(point, text, [*self._taken, *self._on_lines]) or self._place(point, text, self._taken)

    def _place(self, point: tuple[float, float], text: str, avoided: Sequence[_Box]) -> dict[str, Any] | None:
        x, y = point
        width = _LETTER_PIXELS * max(style.text_width(unescape(line)) for line in text.split("<br>"))
        half = (LINE_PIXELS - 2) * lines_in(text) / 2
        for rise, side in product(_RISES, self._sides):
            near = side * (_POINT_RADIUS + 2)
            left, right = sorted((near, near + side * width))
            box = _Box(x, left, right, y + rise - half, y + rise + half)
            if box.is_inside(self._height) and not any(map(box.meets, avoided)):
                self._taken.append(box)
                anchor = "left" if side > 0 else "right"
                return {"text": text, "ax": near, "ay": rise, "xanchor": anchor, "align": anchor}
        return None


def with_room(y: Sequence[float]) -> list[float]:
    """A range for points at these heights, and for labels above and below them."""
    return marks.padded(y, 0.18, 0.18)


def points(
    methods: Sequence[Method],
    x: Sequence[float],
    y: Sequence[float],
    titles: tuple[str, str],
    height: int = 500,
    behind: Sequence[go.Scatter] = (),
    named: Sequence[Method] | None = None,
    left_first: bool = False,
    **layout: Any,
) -> go.Figure:
    """A point for each method. The `named`, by default all, get a name or else a number in a key; others are faint."""
    named = methods if named is None else named
    is_crowded = len(named) > crowds.MOST_NAMES
    xaxis = layout.pop("xaxis", {})
    is_log = xaxis.get("type") == "log"
    across = np.log10(x).tolist() if is_log else list(x)
    xaxis = {"range": marks.padded(across, 0.1, 0.14), "showgrid": True} | xaxis
    yaxis = {"range": with_room(y)} | layout.pop("yaxis", {})
    height += 100 * is_crowded
    plot_height = height - _AROUND_PLOT

    def on_sheet(x: Sequence[float], y: Sequence[float]) -> list[tuple[float, float]]:
        left = np.interp(np.log10(x) if is_log else x, xaxis["range"], [0, 1])
        down = np.interp(y, yaxis["range"], [plot_height, 0])
        return list(zip(left.tolist(), down.tolist(), strict=True))

    spots = dict(zip(methods, on_sheet(x, y), strict=True))
    sheet = _Sheet([spots[method] for method in named], plot_height, left_first)
    faint = [method for method in methods if method not in named]
    for line in behind:
        sheet.add_line(on_sheet(line.x, line.y))

    notes = []
    beside = []
    key: list[str] = []
    most_named = crowds.MOST_NAMES // 2 if is_crowded else len(named)
    for rank, method in enumerate(named):
        place = methods.index(method)
        spot = spots[method]
        tries = (sheet.place(spot, plain(method.label, letters)) for letters in (_POINT_LETTERS, _END_LETTERS))
        note = next(filter(None, tries), None) if rank < most_named else None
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
        marker={
            "color": [style.colour(method) for method in methods],
            "size": [8 if method in faint else 12 for method in methods],
            "opacity": [0.3 if method in faint else 0.9 for method in methods],
            "line_width": 0,
        },
        text=[plain(method.label, 60) for method in methods],
        hovertemplate="%{text}<br>%{x:.4~g}, %{y:.4~g}<extra></extra>",
        showlegend=False,
    )
    others = marks.swatch(f"Faint: {count(len(faint), 'other')}", style.faint(style.GREY, 0.4)).update(marker_size=8)
    columns, key_height = _key(key)
    made = style.figure(
        [*behind, dots, texts, *marks.family_key(methods), *([others] if faint else [])],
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
