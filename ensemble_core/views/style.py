"""What all charts share: colours, text, axes and the figure itself.

The server is not told how wide a page is, so one layout serves from a phone to a slide. Room for labels is a few
pixels and a share of the width, and labels are broken into lines that fit it on a phone.
"""

import html
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.ensembles.tuning import TUNED
from ensemble_core.methods.learners.standard import BASELINE
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval

# The families' hues are after Okabe and Ito's, at a lightness that can be read as text on light and dark pages.
BLUE = "#2a7fc9"
RED = "#d9601a"
GREEN = "#0f9670"
PURPLE = "#a064d0"
PINK = "#d1568f"
# For the parts of a whole, such as bias and variance, which belong to no family.
SLATE = "#64748b"
ORANGE = "#eaa92b"
SKY = "#56b4e9"
GREY = "#8a939c"
INK = "rgb(59, 69, 81)"
"""For text on white paper. Written as a browser writes it, so that a page's style sheet can find and recolour it."""
CLEAR = "rgba(0,0,0,0)"
REFERENCE_LINE = {"color": GREY, "dash": "dot", "width": 1.5}
FONT = {"family": '"Source Sans", "Segoe UI", Helvetica, Arial, sans-serif', "size": 13, "color": INK}
LIKELY_RANGE = "Likely range (95%)"
LIKELY_GAP = "Likely range of the gap (95%)"
LINE_PIXELS = 17
"""The height of a line of text."""

_SYMBOLS = ("circle", "diamond", "square", "triangle-up", "cross", "triangle-down", "x", "star")
_LEGEND = {"orientation": "h", "xref": "container", "x": 0, "yref": "container", "y": 1, "yanchor": "top"}
_TITLE_LETTERS = 46
"""An axis title's longest line."""
_NAME_LETTERS = 25
"""A row name's longest line. A longer one would leave the plot under 55% of a phone's width."""
_NAME_PIXELS = 104
_NAME_SHARE = 0.12
_TALL = 560
"""Pixels. The foot of a taller chart is off a laptop's screen, so its axis goes on top."""


class Family(NamedTuple):
    label: str
    colour: str


GUESSING = Family("Guessing", GREY)
FAMILIES = {
    "single": Family("Single learner", GREEN),
    "parallel": Family("Bagging and forests", BLUE),
    "serial": Family("Boosting", RED),
    "mixed": Family("Mixed learners", PURPLE),
    "hybrid": Family("Hybrid", PINK),
}
"""By the `idea` that a method's spec declares."""


def family(method: Method) -> Family:
    if method.spec == TUNED:
        return family(method.base)
    return GUESSING if method.spec == BASELINE else FAMILIES[method.spec.idea]


def families_of(methods: Iterable[Method]) -> list[Family]:
    """Those that a key to the methods' colours lists."""
    present = set(map(family, methods))
    return [each for each in FAMILIES.values() if each in present]


def best_of_families(best_first: Sequence[Method]) -> list[Method]:
    """The first of each family, in their order."""
    best = {family(method): method for method in reversed(best_first)}
    return [method for method in best_first if method in best.values()]


def colour(method: Method) -> str:
    """That of its family, in every study."""
    return family(method).colour


def marker(method: Method, size: int = 10) -> dict[str, Any]:
    """The shape tells the methods of one family apart, and is also the same in every study."""
    kin = [name for name, spec in SPECS.items() if spec.idea == method.spec.idea and spec != BASELINE]
    place = kin.index(method.spec.name) if method.spec.name in kin else 0
    return {"color": colour(method), "symbol": _SYMBOLS[place % len(_SYMBOLS)], "size": size}


def faint(hex_colour: str, opacity: float = 0.13) -> str:
    return f"rgba({','.join(str(int(hex_colour[i : i + 2], 16)) for i in (1, 3, 5))},{opacity})"


def plain(text: str, width: int = 0) -> str:
    """Text that Plotly shows as typed. Given a width in letters of ordinary prose, it is broken into lines."""
    lines = _lines(text, width) if width else [text]
    return "<br>".join(html.escape(line, quote=False).replace("%", "&#37;").replace("$", "&#36;") for line in lines)


def _lines(text: str, width: int) -> list[str]:
    letters = max(round(width * len(text) / max(text_width(text), 1)), 4)
    family, dot, base = text.partition(" · ")
    if dot and max(len(family) + 2, len(base)) <= letters < len(text):
        return [f"{family} ·", base]
    words = [word for word in text.split("_") if word]
    if " " not in text and len(text) > letters and "_".join(words) == text:  # a column's name, such as total_day_calls
        return [line.replace(" ", "_") for line in _wrapped(" ".join(words), letters)]
    return _wrapped(text, letters)


def _wrapped(text: str, letters: int) -> list[str]:
    return textwrap.wrap(text, letters, max_lines=3, placeholder="…")


def text_width(text: str) -> float:
    """In letters of ordinary prose. Capitals are wider, and Chinese twice as wide."""
    if any(unicodedata.east_asian_width(letter) == "W" for letter in text):
        return 2.2 * len(text)
    return 1.3 * len(text) if sum(map(str.isupper, text)) > max(len(text) / 3, 4) else len(text)


def lines_in(label: str) -> int:
    """Of what `plain` gave."""
    return label.count("<br>") + 1


def config(name: str) -> dict[str, Any]:
    """Plotly's settings for a chart whose picture is saved under this name."""
    return {
        "displaylogo": False,
        "showSendToCloud": False,
        "modeBarButtonsToRemove": ["select2d", "lasso2d", "autoScale2d", "zoomIn2d", "zoomOut2d", "zoom2d", "pan2d"],
        "toImageButtonOptions": {"format": "png", "scale": 2, "filename": name},
    }


def axis(title: str = "", grid: bool = True, letters: int = _TITLE_LETTERS) -> dict[str, Any]:
    return {
        "title": {"text": plain(title, letters), "standoff": 8, "font": {"size": 14}},
        "automargin": True,
        "zeroline": False,
        "ticks": "",
        "separatethousands": True,
        "minexponent": 5,  # or 8,000 is followed by 10k, and 0.0005 is 500µ
        "showgrid": grid,
        "gridcolor": faint(GREY, 0.2),
        "ticklabelstandoff": 4,
        "ticklabeloverflow": "allow",  # or each label drawn has all the others measured again
    }


def figure(traces: Sequence[Any], x: str = "", y: str = "", height: int = 420, **layout: Any) -> go.Figure:
    """`x` and `y` are the axes' plain titles. `xaxis`, `yaxis`, `legend` and `margin` add to the usual ones.

    Streamlit hands each figure to Plotly twice. The second drawing is skipped only if the figure has a
    `datarevision`, and neither a template nor a NumPy array.
    """
    xaxis = axis(x, grid=False) | layout.pop("xaxis", {})
    yaxis = axis(y) | layout.pop("yaxis", {})
    named = sum(bool(trace.name) and trace.showlegend is not False for trace in traces)
    has_legend = layout.pop("showlegend", named > 1)
    legend = _LEGEND | layout.pop("legend", {})
    usual = {
        "template": {},
        "datarevision": 0,
        "height": height,
        "margin": _margin(xaxis, yaxis, has_legend and legend["yref"] == "container") | layout.pop("margin", {}),
        "font": FONT,
        "plot_bgcolor": CLEAR,
        "showlegend": has_legend,
        "legend": {"traceorder": "normal", "bgcolor": CLEAR} | legend,
        "hoverlabel": {"namelength": -1, "bgcolor": "white", "bordercolor": GREY, "font": {"color": "black"}},
        "modebar": {"bgcolor": CLEAR, "color": faint(GREY, 0.7), "activecolor": GREY},
    }
    made = go.Figure([_as_sent(trace) for trace in traces], usual | {"xaxis": xaxis, "yaxis": yaxis} | layout)
    made.layout.template = None
    return made


def _as_sent(trace: Any) -> dict[str, Any]:
    """With lists for arrays. One without a name stays out of the legend."""
    fields = {key: v.tolist() if isinstance(v, np.ndarray) else v for key, v in trace.to_plotly_json().items()}
    return fields if trace.name or trace.type == "table" else fields | {"showlegend": False}


def _margin(xaxis: dict[str, Any], yaxis: dict[str, Any], has_legend: bool) -> dict[str, int]:
    """Room for the usual labels. Plotly adds what is lacking, but must draw again."""
    title = xaxis["title"]["text"]
    for_axis = 30 + (8 + LINE_PIXELS * lines_in(title) if title else 0)
    for_legend = 34 if has_legend else 0
    on_top = xaxis.get("side") == "top"
    return {
        "l": 66 if yaxis["title"]["text"] else 44,
        "r": 16,
        "t": for_legend + for_axis if on_top else max(for_legend + 8, 24),
        "b": 8 if on_top else for_axis,
    }


def table_figure(texts: pd.DataFrame) -> go.Figure:
    """A table of text, for a view that has nothing to draw."""
    header = {"values": [plain(name) for name in texts.columns], "align": "left"}
    cells = {"values": [[plain(cell) for cell in column] for _, column in texts.items()], "align": "left"}
    return figure([go.Table(header=header, cells=cells)], height=140 + 30 * len(texts))


def row_name(name: str) -> str:
    return plain(name, _NAME_LETTERS)


def named_rows(
    names: Sequence[str], more_height: int = 0, least_height: int = 0, xaxis: dict[str, Any] | None = None
) -> dict[str, Any]:
    """The layout of a chart with one line for each name, from the top down. Plot them at y = 0, 1, 2..."""
    ticks = [row_name(name) for name in names]
    lines = max(map(lines_in, ticks), default=1)
    # Few rows get more air. A name of three lines may borrow from its neighbours.
    pixels = max(min(360 // max(len(names), 1), 52), 24, LINE_PIXELS * min(lines, 2) + 6 * (lines > 2))
    height = max(100 + pixels * len(names) + more_height, least_height)
    return rows_at(range(len(names)), ticks, height, xaxis)


def rows_at(
    places: Sequence[float], ticks: Sequence[str], height: int, xaxis: dict[str, Any] | None = None
) -> dict[str, Any]:
    """As `named_rows`, for rows of unequal heights whose names have been through `row_name`."""
    yaxis = {
        "tickvals": list(places),
        "ticktext": list(ticks),
        "range": [max(places, default=0) + 0.6, -0.6],
        "showgrid": False,
        "automargin": False,
        "fixedrange": True,
        "ticklabelstandoff": 6,
    }
    across = {"domain": [_NAME_SHARE, 1], "showgrid": True, "side": "top" if height > _TALL else "bottom"}
    across |= {"automargin": "height", "ticklabeloverflow": "hide past div"}  # a last label must not narrow the plot
    return {"xaxis": across | (xaxis or {}), "yaxis": yaxis, "height": height, "margin": {"l": _NAME_PIXELS, "r": 8}}


def whiskers(intervals: Sequence[Interval], tint: str = GREY) -> dict[str, Any]:
    return {
        "array": [interval.high - interval.mean for interval in intervals],
        "arrayminus": [interval.mean - interval.low for interval in intervals],
        "color": tint,
        "thickness": 1.5,
        "width": 3,
    }


def band(x: Sequence[float], intervals: Sequence[Interval], tint: str, name: str = "") -> go.Scatter:
    """Named, it has an entry in the legend."""
    return go.Scatter(
        name=plain(name),
        x=[*x, *x[::-1]],
        y=[*(interval.high for interval in intervals), *(interval.low for interval in intervals[::-1])],
        mode="none",
        fill="toself",
        fillcolor=faint(tint, 0.16),
        hoverinfo="skip",
    )


def vertical_line(x: float, label: str = "") -> dict[str, Any]:
    """For a layout's `shapes`. Plotly cuts this label off at the plot's sides, which it does not a `line_label`."""
    text = {"text": plain(label), "textposition": "end", "textangle": 0, "xanchor": "center", "yanchor": "bottom"}
    place = {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1}
    return place | {"line": REFERENCE_LINE, "label": text}


def line_label(x: float, label: str, below: bool = False) -> dict[str, Any]:
    """For a layout's `annotations`: the name of a vertical line, above the plot or below it."""
    end = {"y": 0, "yanchor": "top"} if below else {"y": 1, "yanchor": "bottom"}
    return {"x": x, "yref": "paper", "xanchor": "center", "text": plain(label), "showarrow": False} | end
