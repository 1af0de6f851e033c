"""The charts of two studies side by side."""

from typing import Any

import plotly.graph_objects as go

from ensemble_core.analysis.studies.two import Match, TwoStudies
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.view import Chart
from ensemble_core.wording import number

_OFFSET = 0.17
"""Of a row's height, between its middle and each study's mark."""
_KEY_PIXELS = 42
_LOOKS: dict[str, dict[str, Any]] = {
    "A": {"color": style.SLATE, "symbol": "circle"},
    "B": {"color": style.ORANGE, "symbol": "diamond"},
}


def charts_of(found: TwoStudies) -> dict[str, Chart]:
    """The scores and, if the folds pair up, the gain. Empty if the scores do not measure the same thing."""
    if found.chosen is None:
        return {}
    matches = [found.chosen, *(match for match in found.shared if match != found.chosen)]
    names = [match.label for match in matches]
    if found.chosen not in found.shared:
        names[0] = "Each study's choice"
    charts = {"scores": _scores(found, names, matches)}
    if gains := [match.gain for match in matches if match.gain]:
        charts["gain"] = _gains(found, names, gains)
    return charts


def _scores(found: TwoStudies, names: list[str], matches: list[Match]) -> Chart:
    traces = [
        _points([match.first_score for match in matches], -_OFFSET, name="A", marker=_LOOKS["A"] | {"size": 10}),
        _points([match.second_score for match in matches], _OFFSET, name="B", marker=_LOOKS["B"] | {"size": 11}),
    ]
    figure = style.figure(traces, marks.metric_title(found.metric), **_rows(names))
    how = "Each mark is a score with its own likely range. Ranges can overlap although a paired gap is real."
    return Chart("How does each score?", "", "", how, figure, found.table, (), "")


def _gains(found: TwoStudies, names: list[str], gains: list[Interval]) -> Chart:
    leaders = ["B" if gain.low > 0 else "A" if gain.high < 0 else "" for gain in gains]
    look = {
        "color": [_LOOKS[leader]["color"] if leader else style.GREY for leader in leaders],
        "symbol": [_LOOKS[leader]["symbol"] if leader else "circle-open" for leader in leaders],
        "size": 12,
    }
    values = [f"{'+' if gain.mean > 0 else ''}{number(gain.mean)}" for gain in gains]
    ends = [max(gain.mean, gain.high) for gain in gains]
    span = marks.padded([0, *ends, *(gain.low for gain in gains)], after=marks.room_for(values))
    figure = style.figure(
        [_points(gains, 0, marker=look), marks.printed(ends, range(len(gains)), values)],
        f"← A is better · {found.metric.label} · B is better →",
        shapes=[style.vertical_line(0, "no difference")],
        **_rows(names, range=span),
    )
    how = (
        "Each mark is B's gain over A on the same folds, with its likely range. It is hollow where the range "
        "includes no difference. Among many methods, one range in twenty misses by luck."
    )
    return Chart("Which is better, fold by fold?", found.finding, "", how, figure, found.table, (), "")


def _rows(names: list[str], **xaxis: object) -> dict[str, Any]:
    """Alike in both charts, so that their rows line up."""
    rows = style.named_rows(names, 20 + 6 * len(names), xaxis=xaxis | {"side": "bottom"})
    return rows | {"margin": rows["margin"] | {"t": _KEY_PIXELS}}


def _points(intervals: list[Interval], offset: float, **look: object) -> go.Scatter:
    return go.Scatter(
        x=[interval.mean for interval in intervals],
        y=[row + offset for row in range(len(intervals))],
        mode="markers",
        error_x=style.whiskers(intervals),
        hovertext=[marks.interval_text(interval) for interval in intervals],
        hoverinfo="text",
        **look,
    )
