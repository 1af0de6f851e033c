"""Lines, bars, printed values and axes that the charts of several pages share."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.views import style
from ensemble_core.views.style import plain
from ensemble_core.wording import TINY, alike, number

SHARES: dict[str, Any] = {"tickformat": ".0%", "range": [-0.02, 1.02]}
"""An axis from none to all."""
WHOLE: dict[str, Any] = {"tickformat": ".0%", "range": [0, 1.06]}
"""An axis for bars that add up to all."""
STACKED: dict[str, Any] = {"barmode": "stack", "uniformtext": {"minsize": 10, "mode": "hide"}}
"""A layout that leaves out the values that do not fit their bars."""
INSIDE: dict[str, Any] = {"textposition": "inside", "insidetextanchor": "start", "textangle": 0}
SHARE_INSIDE = INSIDE | {"texttemplate": "%{x:.0%}", "hovertemplate": "%{x:.1%}"}
MOST_MARKERS = 20
"""More markers than this on one line run together."""
_TICK_RATIO = 1.8
"""On a logarithmic axis, the labels of values closer than this would touch."""
_LETTER_SHARE = 0.028
"""Of a phone's plot, the width of one printed digit."""


class Series(NamedTuple):
    name: str
    values: Sequence[float]
    colour: str


def metric_title(metric: Metric) -> str:
    return f"{metric.label} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def error_title(study: Study) -> str:
    return "Rows given the wrong class" if study.task.classes else "Mean squared error"


def error_text(study: Study, error: float) -> str:
    """An error or a part of one: a share of the rows, or a squared miss."""
    return f"{error:.1%}" if study.task.classes else number(error)


def error_axis(study: Study) -> dict[str, Any]:
    return {"tickformat": ".1~%"} if study.task.classes else {}


def log_axis(values: Sequence[float], ratio: float = _TICK_RATIO) -> dict[str, Any]:
    """Ticks at those of the values that are far enough apart to read."""
    ticks: list[float] = []
    for value in sorted(set(values), reverse=True):
        if not ticks or value < ticks[-1] / ratio:
            ticks.append(value)
    return {"type": "log", "tickvals": ticks, "tickformat": ",", "tickangle": 0}


def padded(values: Iterable[float], before: float = 0.06, after: float = 0.06) -> list[float]:
    """An axis's range for the values, with those shares of their span to spare."""
    finite = [float(value) for value in values if value is not None and np.isfinite(value)] or [0.0]
    low = min(finite)
    high = max(finite)
    span = high - low or abs(high) / 10 or 1
    return [low - before * span, high + after * span]


def score_axis(metric: Metric, reach: Sequence[float], most_ticks: int = 7) -> dict[str, Any]:
    """An axis with this range. Where that is widened for labels, it has no ticks at scores that cannot be had."""
    rough = (reach[1] - reach[0]) / most_ticks
    power = 10.0 ** math.floor(math.log10(rough))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= rough)
    lowest, highest = np.clip(reach, *metric.bounds) / step
    return {
        "range": list(reach),
        "tickvals": [step * tick for tick in range(math.ceil(lowest), math.floor(highest) + 1)],
        "exponentformat": "B" if step >= 1 else "none" if step >= TINY else "e",
    }


def line(name: str, x: Sequence[float], y: Sequence[float], colour: str, dash: str = "solid") -> go.Scatter:
    return go.Scatter(
        x=list(x),
        y=list(y),
        name=plain(name),
        mode="lines+markers" if len(x) < MOST_MARKERS and dash == "solid" else "lines",
        line={"color": colour, "dash": dash, "width": 2.5 if dash == "solid" else 2},
        hovertemplate="%{y:.4~g}",
    )


def method_line(method: Method, x: Sequence[float], y: Sequence[float]) -> go.Scatter:
    """In its family's colour, with markers of its own shape."""
    look = style.marker(method, 7) | {"maxdisplayed": 0 if len(x) < MOST_MARKERS else 8}
    return line(method.label, x, y, style.colour(method)).update(mode="lines+markers", marker=look)


def reference_line(x: Sequence[float], y: Sequence[float], name: str) -> go.Scatter:
    """A dotted line to compare with."""
    look = style.REFERENCE_LINE
    return go.Scatter(x=list(x), y=list(y), name=plain(name), mode="lines", line=look, hoverinfo="skip")


def told_apart(lines: Sequence[go.Scatter]) -> list[go.Scatter]:
    """Lines of one family share a colour, so each after the first is paler and thinner."""
    earlier: Counter[str] = Counter()
    for each in lines:
        if before := earlier[each.line.color]:
            each.update(opacity=max(0.75 - 0.2 * before, 0.3), line_width=1.75)
        earlier[each.line.color] += 1
    return list(lines)


def against_reference(
    traces: Sequence[go.Scatter],
    up: Sequence[float],
    name: str,
    titles: tuple[str, str],
    above: bool = False,
    **layout: Any,
) -> go.Figure:
    """Lines on two axes of shares, beside a named dotted line that runs from `up[0]` on the left to `up[1]`."""
    reference = reference_line([0, 1], up, name).update(showlegend=False)
    at, position = (0.95, "top left") if above else (0.55, "bottom right")
    label = printed([at], [up[0] + at * (up[1] - up[0])], [plain(name)], position)
    return style.figure([reference, label, *traces], *titles, 440, xaxis=SHARES, yaxis=SHARES, **layout)


def backdrop(lines: Iterable[tuple[Sequence[float], Sequence[float]]], **more: Any) -> go.Scatter:
    """Faint lines, each given as its x and its y. They are one trace, which is quicker to draw."""
    across: list[float | None] = []
    up: list[float | None] = []
    for x, y in lines:
        across += [*x, None]
        up += [*y, None]
    look = {"line": {"color": style.faint(style.GREY, 0.45), "width": 1}, "showlegend": False} | more
    return go.Scatter(x=across, y=up, mode="lines", hoverinfo="skip", **look)


def printed(
    x: Sequence[float], y: Sequence[float], texts: Sequence[str], position: str | Sequence[str] = "middle right"
) -> go.Scatter:
    """Words or numbers beside these points. Any that quote the user must have been through `plain`."""
    return go.Scatter(
        x=list(x),
        y=list(y),
        text=list(texts),
        textposition=position,
        mode="markers+text",
        marker={"size": 6, "opacity": 0},  # it keeps the text off the point
        cliponaxis=False,
        showlegend=False,
        hoverinfo="skip",
    )


def swatch(name: str, colour: str) -> go.Scatter:
    """An entry for a legend that says what a colour means."""
    return go.Scatter(x=[None], y=[None], mode="markers", name=plain(name), marker={"color": colour, "size": 11})


def family_key(methods: Iterable[Method]) -> list[go.Scatter]:
    return [swatch(*family) for family in style.families_of(methods)]


def range_key(name: str = style.LIKELY_RANGE) -> go.Scatter:
    """An entry for a legend that says what the whiskers are."""
    return go.Scatter(x=[None], y=[None], mode="lines", name=plain(name), line={"color": style.GREY})


FIXED_KEY = {"itemclick": False, "itemdoubleclick": False}
"""For a legend whose entries stand for no one trace."""


def bars(lengths: Sequence[float], **look: Any) -> go.Bar:
    """A bar for each of `style.named_rows`."""
    return go.Bar(x=list(lengths), y=list(range(len(lengths))), orientation="h", **({"marker_line_width": 0} | look))


def room_for(texts: Sequence[str]) -> float:
    """The share of an axis's span to add for these texts."""
    share = min(_LETTER_SHARE * (max(map(len, texts), default=0) + 1), 0.4)
    return share / (1 - share)


def valued_rows(
    traces: Sequence[Any],
    names: Sequence[str],
    x: str,
    values: Sequence[str],
    ends: Sequence[float],
    start: float = 0,
    xaxis: dict[str, Any] | None = None,
    aligned: bool = False,
    **layout: Any,
) -> go.Figure:
    """Named rows whose marks reach from `start` to their `ends`, each with its value printed after it.

    If `aligned`, the values stand in a column. After a whisker, one would be read as where that ends.
    """
    ends = [max(end, 0) if np.isfinite(end) else 0 for end in ends]
    across = {"range": padded([min(start, 0), *ends], 0.02 * (start < 0), room_for(values))} | (xaxis or {})
    rows = range(len(names))
    texts = value_column(across["range"], rows, values) if aligned else printed(ends, rows, values)
    layout = {"bargap": 0.3} | style.named_rows(names, 20 * any(trace.name for trace in traces), xaxis=across) | layout
    return style.figure([*traces, texts], x, **layout)


def value_column(reach: Sequence[float], rows: Sequence[float], values: Sequence[str]) -> go.Scatter:
    """Values down the right edge of an axis with this range."""
    return printed([reach[1]] * len(values), rows, values, "middle left")


def interval_bars(
    names: Sequence[str],
    intervals: Sequence[Interval],
    colours: Sequence[str],
    x: str,
    key: Sequence[go.Scatter] = (),
) -> go.Figure:
    """A bar for each name, with its 95% interval and its value. `key` says what the colours mean."""
    drawn = bars(
        [interval.mean for interval in intervals],
        marker_color=colours,
        error_x=style.whiskers(intervals, style.INK),
        hovertext=[interval_text(interval) for interval in intervals],
        hoverinfo="text",
    )
    values = alike([interval.mean for interval in intervals])
    ends = [np.fmax(interval.high, interval.mean) for interval in intervals]
    start = float(np.nanmin([0, *(np.fmin(interval.low, interval.mean) for interval in intervals)]))
    traces = [drawn, *key, range_key()]
    return valued_rows(traces, names, x, values, ends, start, aligned=True, showlegend=True, legend=FIXED_KEY)


def interval_text(interval: Interval) -> str:
    if np.isnan(interval.low):
        return number(interval.mean)
    return f"{number(interval.mean)} (likely {number(interval.low)} to {number(interval.high)})"


def signed_bars(study: Study, names: Sequence[str], terms: Sequence[Series], total: Series) -> go.Figure:
    """For each name, the terms of an error as bars either side of zero, and a mark at their sum."""
    hover = "%{x:.1%}"
    traces = [bars(term.values, name=term.name, marker_color=term.colour, hovertemplate=hover) for term in terms]
    mark = go.Scatter(
        x=list(total.values),
        y=list(range(len(names))),
        mode="markers",
        name=total.name,
        marker={"symbol": "diamond", "size": 13, "color": total.colour, "line": {"color": "black", "width": 1.5}},
        hovertemplate=hover,
    )
    lengths = np.array([term.values for term in terms])
    ends = lengths.clip(min=0).sum(axis=0).tolist()
    start = lengths.clip(max=0).sum(axis=0).min()
    values = [error_text(study, value) for value in total.values]
    title = error_title(study)
    return valued_rows([*traces, mark], names, title, values, ends, start, error_axis(study), True, barmode="relative")
