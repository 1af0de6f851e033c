"""A small figure as plain HTML, which fits any width and takes the page's text colour.

Plotly would take as long over the three on the Results page as the browser does over all the rest. This draws what
`compact` uses: stacked bars from left to right, lines, bands, dots, labels, ticks and a legend.
"""

import base64
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from html import escape, unescape
from typing import Any

import numpy as np
import plotly.graph_objects as go

from ensemble_core.wording import TINY

Trace = dict[str, Any]

_TITLE_PIXELS = 12
"""From the figure's lower edge to the middle of the axis title."""
_LETTER_WIDTH = 2.4
"""Per cent of the width. A bar that is narrower than its figure goes without it."""


@dataclass(frozen=True)
class Scale:
    start: float
    end: float
    is_log: bool = False

    def __call__(self, value: float) -> float:
        """Per cent of the way along the axis."""
        place = math.log10(value) if self.is_log else value
        return round(100 * (place - self.start) / (self.end - self.start or 1), 2)


def as_html(figure: go.Figure, description: str) -> str:
    """`description` is for those who cannot see it."""
    drawn = figure.to_plotly_json()
    traces, layout = drawn["data"], drawn["layout"]
    across = _across(layout["xaxis"], traces)
    up = Scale(*layout["yaxis"]["range"])
    scatters = [trace for trace in traces if trace["type"] == "scatter"]
    marks = (
        *_axes(layout, across, up),
        *_bars([trace for trace in traces if trace["type"] == "bar"], across, up, 1 - layout.get("bargap", 0)),
        _lines(scatters, across, up),
        *(mark for trace in scatters for mark in _points(trace, across, up)),
    )
    inset = " ".join(f"{layout['margin'][side]}px" for side in "trbl")
    legend = _legend(traces) if layout.get("showlegend") else ""
    return (
        f'<figure class="lab-still" style="height:{layout["height"]}px" aria-label="{escape(description)}">'
        f'{legend}<div style="inset:{inset}">{"".join(marks)}</div></figure>'
    )


def _across(axis: dict[str, Any], traces: list[Trace]) -> Scale:
    if axis.get("range"):
        start, end = axis["range"]
        return Scale(start, end, is_log=axis.get("type") == "log")
    stacks = zip(*(trace["x"] for trace in traces if trace["type"] == "bar"), strict=True)
    return Scale(0, max(sum(max(length, 0) for length in stack) for stack in stacks))


def _axes(layout: dict[str, Any], across: Scale, up: Scale) -> Iterator[str]:
    foot = _TITLE_PIXELS - layout["margin"]["b"]
    yield f'<span class="lab-across" style="bottom:{foot}px">{_text(layout["xaxis"]["title"]["text"])}</span>'
    if layout["yaxis"].get("visible") is False:
        return
    for tick in layout["xaxis"].get("tickvals", ()):
        yield f'<span class="bottom center" style="left:{across(tick)}%;bottom:0">{tick_text(tick)}</span>'
    for tick in (tick for tick in layout["yaxis"].get("tickvals", ()) if 0 <= up(tick) <= 100):
        yield f'<hr style="bottom:{up(tick)}%">'
        yield f'<span class="middle left" style="left:0;bottom:{up(tick)}%">{tick_text(tick)}</span>'
    yield f'<span class="lab-up">{_text(layout["yaxis"]["title"]["text"])}</span>'


def tick_text(value: float, digits: int = 3) -> str:
    """As in 0.75, 800 and 12.5k: the margin has room for no more."""
    for size, suffix in ((1e12, "T"), (1e9, "B"), (1e6, "M"), (1e3, "k")):
        if abs(value) >= size:
            return f"{value / size:.{digits}g}{suffix}"
    if 0 < abs(value) < TINY:
        return f"{value:.{digits}g}"
    return str(np.format_float_positional(value, digits + 1, fractional=False, trim="-"))


def _bars(traces: list[Trace], across: Scale, up: Scale, thickness: float) -> Iterator[str]:
    ends: dict[float, float] = defaultdict(float)
    for trace in traces:
        colour = trace["marker"]["color"]
        for length, row, text in zip(trace["x"], trace["y"], trace["text"], strict=True):
            width = across(max(length, 0))
            bottom, top = sorted((up(row - thickness / 2), up(row + thickness / 2)))
            place = f"left:{ends[row]}%;width:{width}%;bottom:{bottom}%;top:{100 - top}%"
            label = _text(text) if width >= _LETTER_WIDTH * (len(text) + 1) else ""
            yield f'<b style="{place};background:{colour};color:{_ink_on(colour)}" title="{_text(text)}">{label}</b>'
            ends[row] += width


def _ink_on(colour: str) -> str:
    return "black" if sum(bytes.fromhex(colour[1:])) > 3 * 128 else "white"


def _lines(traces: list[Trace], across: Scale, up: Scale) -> str:
    """One picture, stretched over the plot. A missing value breaks its line."""
    paths = []
    for trace in (trace for trace in traces if trace.get("fill") or "lines" in trace["mode"]):
        steps = []
        for x, y in zip(trace["x"], trace["y"], strict=True):
            steps.append(f"{across(x)},{100 - up(y)}" if _is_known(x, y) else "M")
        path = " ".join(f"M{piece}" for piece in " ".join(steps).split("M") if piece.strip())
        if trace.get("fill"):
            paths.append(f'<path d="{path}" fill="{trace["fillcolor"]}"/>')
        else:
            line = trace["line"]
            dashes = "none" if line.get("dash", "solid") == "solid" else "6 5"
            look = f'stroke="{line["color"]}" stroke-width="{line["width"]}" stroke-dasharray="{dashes}"'
            paths.append(f'<path d="{path}" fill="none" {look} vector-effect="non-scaling-stroke"/>')
    if not paths:
        return ""
    frame = 'xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" preserveAspectRatio="none"'
    svg = f"<svg {frame}>{''.join(paths)}</svg>"
    return f'<img alt="" src="data:image/svg+xml;base64,{base64.b64encode(svg.encode()).decode()}">'


def _points(trace: Trace, across: Scale, up: Scale) -> Iterator[str]:
    """Its dots and its labels."""
    marker = trace.get("marker", {})
    has_dots = "markers" in trace["mode"] and marker.get("opacity") != 0
    gap = marker["size"] // 2 if has_dots else 0
    for number, (x, y) in enumerate(zip(trace["x"], trace["y"], strict=True)):
        if not _is_known(x, y):
            continue
        place = f"left:{across(x)}%;bottom:{up(y)}%"
        if has_dots:
            yield _dot(marker, number, place)
        if "text" in trace["mode"]:
            side = _each(trace["textposition"], number)
            yield f'<span class="{side}" style="{place};--gap:{gap}px">{_text(trace["text"][number])}</span>'


def _dot(marker: dict[str, Any], number: int, place: str = "") -> str:
    look = "lab-open" if "open" in marker.get("symbol", "") else ""
    colour = _each(marker["color"], number)
    return f'<i class="{look}" style="color:{colour};--size:{marker.get("size", 12)}px;{place}"></i>'


def _legend(traces: list[Trace]) -> str:
    named = (trace for trace in traces if trace.get("name") and trace.get("showlegend") is not False)
    return f"<figcaption>{''.join(_dot(trace['marker'], 0) + _text(trace['name']) for trace in named)}</figcaption>"


def _each(value: Any, number: int) -> Any:
    """Plotly takes one value for all points, or one for each."""
    return value if isinstance(value, str) else value[number]


def _is_known(*values: float | None) -> bool:
    return all(value is not None and math.isfinite(value) for value in values)


def _text(text: str) -> str:
    """Of Plotly's markup, only bold type is kept."""
    return "".join(part if part in ("<b>", "</b>") else escape(unescape(part)) for part in re.split("(</?b>)", text))
