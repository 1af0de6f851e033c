"""Scores against rows, and against members."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.comparison import margin_of
from ensemble_core.analysis.curves import learning_curve, more_rows, size_curve
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.views import style
from ensemble_core.views.results.leaderboard import axis_title
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import listed, number

_MOST_BANDS = 5


def curve(
    study: Study, method: Method, x: Sequence[float], scores: Sequence[Interval], dashed: bool = False
) -> go.Scatter:
    """A method's held-out line or, dashed, its training line."""
    return go.Scatter(
        x=list(x),
        y=[score.mean for score in scores],
        mode="lines" if dashed else "lines+markers",
        name=plain(method.label, 34),
        legendgroup=method.id,
        showlegend=not dashed,
        line={
            "color": style.colour(study, method),
            "dash": "dash" if dashed else "solid",
            "width": 1.5 if dashed else 2.5,
        },
        marker=style.marker(study, method, 7),
        hovertemplate=f"{'Training' if dashed else 'Held-out'}: %{{y:.4~g}} at %{{x:,}}",
    )


def banded_curve(
    study: Study, method: Method, x: Sequence[float], scores: Sequence[Interval], among: int, dashed: bool = False
) -> list[go.Scatter]:
    """The line over its 95% interval, unless it is among so many that the bands would hide them."""
    band = style.band(x, scores, style.colour(study, method), method.id)
    return [band] * (among <= _MOST_BANDS) + [curve(study, method, x, scores, dashed)]


def log_axis(values: Sequence[float]) -> dict[str, Any]:
    """Ticks at those of the values that are far enough apart to read."""
    ticks: list[float] = []
    for value in sorted(set(values), reverse=True):
        if not ticks or value < ticks[-1] / 1.35:
            ticks.append(value)
    return {"type": "log", "tickvals": ticks, "tickformat": ","}


def rows_chart(study: Study, methods: Sequence[Method], metric: Metric) -> Chart | None:
    curves = {method: points for method in methods if len(points := learning_curve(study, method, metric)) > 1}
    curves = {method: points for method, points in curves.items() if not pd.isna(points[-1].test.mean)}
    if not curves:
        return None
    traces = []
    for method, points in curves.items():
        rows = [point.rows for point in points]
        for scores, dashed in (([p.test for p in points], False), ([p.train for p in points], True)):
            traces += banded_curve(study, method, rows, scores, len(curves), dashed)
    axis = log_axis([point.rows for points in curves.values() for point in points])
    figure = style.figure(traces, "Training rows", axis_title(metric), 460, xaxis=axis, **style.SIDE_LEGEND)
    outlooks: dict[str, list[str]] = {}
    for method in (method for method in curves if study.has(share_fits(study, method, 2, 2))):
        outlooks.setdefault(more_rows(study, method, metric), []).append(method.label)
    widest = max(curves, key=lambda method: abs(curves[method][-1].train.mean - curves[method][-1].test.mean))
    last = curves[widest][-1]
    reading = "".join(f"For {listed(names)}, more rows {outlook}. " for outlook, names in outlooks.items()) + (
        f"Solid lines are scores on held-out rows, dashed ones on the training rows themselves; a wide gap means "
        f"memorising. It is widest for {widest.label}: {number(last.train.mean)} against {number(last.test.mean)}."
    )
    table = pd.DataFrame(
        {
            "method": method.label,
            "rows": p.rows,
            "training": p.train.mean,
            "held_out": p.test.mean,
            "low": p.test.low,
            "high": p.test.high,
        }
        for method, points in curves.items()
        for p in points
    )
    return Chart("Would more rows help?", reading, figure, table)


def members_chart(study: Study, methods: Sequence[Method], metric: Metric) -> Chart | None:
    curves = {method: points for method in methods if (points := size_curve(study, method, metric))}
    curves = {method: points for method, points in curves.items() if not pd.isna(points[-1].test.mean)}
    if not curves:
        return None
    traces, enough, growing = [], [], []
    for method, points in curves.items():
        sizes, scores = [point.members for point in points], [point.test for point in points]
        traces += banded_curve(study, method, sizes, scores, len(curves))
        best = max(scores, key=lambda score: metric.sign * score.mean).mean
        needed = metric.sign * best - margin_of(metric, best)
        size = next((p.members for p in points if metric.sign * p.test.mean >= needed), sizes[-1])
        if size < sizes[-1]:
            enough.append(f"{method.label} by {size} of {sizes[-1]}")
        else:
            growing.append(method.label)
    axis = log_axis([point.members for points in curves.values() for point in points])
    figure = style.figure(
        traces, "Members, or boosting rounds", axis_title(metric), 460, xaxis=axis, **style.SIDE_LEGEND
    )
    reading = (
        "Held-out scores as members are added."
        + f" Near their best already: {listed(enough)}." * bool(enough)
        + f" Best at the right-hand end, so more members may help: {listed(growing)}." * bool(growing)
    )
    table = pd.DataFrame(
        {"method": method.label, "members": p.members, "held_out": p.test.mean, "low": p.test.low, "high": p.test.high}
        for method, points in curves.items()
        for p in points
    )
    return Chart("Would more members help?", reading, figure, table)
