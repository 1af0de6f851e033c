"""Lines, bars, axes and panels that the charts of several pages share."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import plotly.graph_objects as go

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.views import style
from ensemble_core.views.style import plain

SHARES: dict[str, Any] = {"tickformat": ".0%", "range": [-0.02, 1.02]}
"""An axis from none to all."""
_PANEL_GAP = 0.1
_PANEL_TITLE = {"xref": "paper", "yref": "paper", "x": 0, "yanchor": "bottom", "showarrow": False, "font": {"size": 14}}
_MOST_BANDS = 5
"""More bands than this would hide the lines."""
MOST_MARKERS = 20
"""More markers than this on one line run together."""
_TICK_RATIO = 1.35
"""On a logarithmic axis, the labels of values closer than this would touch."""


class Series(NamedTuple):
    name: str
    values: Sequence[float]
    colour: str


def metric_title(metric: Metric) -> str:
    return f"{metric.label} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def error_title(study: Study) -> str:
    return "Share of rows given the wrong class" if study.task.classes else "Mean squared error"


def log_axis(values: Sequence[float]) -> dict[str, Any]:
    """Ticks at those of the values that are far enough apart to read."""
    ticks: list[float] = []
    for value in sorted(set(values), reverse=True):
        if not ticks or value < ticks[-1] / _TICK_RATIO:
            ticks.append(value)
    return {"type": "log", "tickvals": ticks, "tickformat": ","}


def line(name: str, x: Sequence[float], y: Sequence[float], colour: str, dash: str = "solid") -> go.Scatter:
    return go.Scatter(
        x=list(x),
        y=list(y),
        name=plain(name),
        mode="lines+markers" if len(x) < MOST_MARKERS else "lines",
        line={"color": colour, "dash": dash, "width": 2.5},
        hovertemplate="%{y:.4~g}",
    )


def reference_line(x: Sequence[float], y: Sequence[float], name: str) -> go.Scatter:
    """A dotted line to compare with."""
    return go.Scatter(x=list(x), y=list(y), name=name, mode="lines", line=style.REFERENCE_LINE, hoverinfo="skip")


def bars(lengths: Sequence[float], **look: Any) -> go.Bar:
    """A bar for each of `style.named_rows`."""
    return go.Bar(x=list(lengths), y=list(range(len(lengths))), orientation="h", **look)


def banded_curve(
    study: Study, method: Method, x: Sequence[float], scores: Sequence[Interval], among: int, dashed: bool = False
) -> list[go.Scatter]:
    """A method's held-out line or, dashed, its training line; over its 95% interval if it is among few."""
    colour = style.colour(study, method)
    curve = go.Scatter(
        x=list(x),
        y=[score.mean for score in scores],
        mode="lines" if dashed else "lines+markers",
        name=plain(method.label, 34),
        legendgroup=method.id,
        showlegend=not dashed,
        line={"color": colour, "dash": "dash" if dashed else "solid", "width": 1.5 if dashed else 2.5},
        marker=style.marker(study, method, 7),
        hovertemplate=f"{'Training' if dashed else 'Held-out'}: %{{y:.4~g}} at %{{x:,}}",
    )
    return [style.band(x, scores, colour, method.id), curve] if among <= _MOST_BANDS else [curve]


def panels(traces: Mapping[str, Sequence[go.Scatter]], x: str, height: int, **layout: Any) -> go.Figure:
    """A panel for each title, from the top down, over one x axis. Each starts at zero."""
    step = (1 + _PANEL_GAP) / len(traces)
    stacked = []
    titles = []
    for place, (title, panel) in enumerate(reversed(list(traces.items()))):
        suffix = str(place + 1) if place else ""
        top = min((place + 1) * step - _PANEL_GAP, 1)
        titles.append(_PANEL_TITLE | {"text": plain(title), "y": top})
        stacked += [trace.update(yaxis=f"y{suffix}") for trace in panel]
        layout[f"yaxis{suffix}"] = style.axis() | {"domain": [place * step, top], "rangemode": "tozero"}
    return style.figure(stacked, x, height=height, annotations=titles, **layout)


def signed_bars(names: Sequence[str], terms: Sequence[Series], total: Series, x: str) -> go.Figure:
    """For each name, its terms as bars either side of zero, and a mark at their sum."""
    hover = "%{x:.3f}"
    traces = [bars(term.values, name=term.name, marker_color=term.colour, hovertemplate=hover) for term in terms]
    mark = go.Scatter(
        x=list(total.values),
        y=list(range(len(names))),
        mode="markers",
        name=total.name,
        marker={"symbol": "diamond", "size": 13, "color": total.colour, "line": {"color": "black", "width": 1.5}},
        hovertemplate=hover,
    )
    return style.figure([*traces, mark], x, barmode="relative", **style.named_rows(names, more_height=40))
