"""Whether the methods held up on a later file, and how its columns have shifted."""

import numpy as np
import plotly.graph_objects as go

from ensemble_core.analysis.shift import Shift
from ensemble_core.methods.spec import Method
from ensemble_core.model.check import Check
from ensemble_core.views import marks, style
from ensemble_core.views.style import plain
from ensemble_core.wording import KeyFigure, count, listed, number, percent

_SHIFT_HEIGHT = 270
_AXIS_LETTERS = 60
"""About so many fit along the bottom of half a page."""


def figures(check: Check) -> dict[str, go.Figure]:
    """For use outside the dashboard."""
    found = {"score": score_figure(check)} if check.own else {}
    found |= {f"shift: {shift.column}": shift_figure(shift) for shift in check.shifted}
    return {name: figure.update_layout(template="plotly_white") for name, figure in found.items()}


def key_figures(check: Check) -> tuple[KeyFigure, ...]:
    names = listed((shift.column for shift in check.shifted), 2)
    shifted = KeyFigure("Columns that shifted", f"{len(check.shifted):,}" if names else "None", names)
    kept_out = f"{check.learned_rows:,} kept out: the study learned from them" if check.learned_rows else ""
    if check.own is None:
        return KeyFigure("New rows", f"{check.rows - check.learned_rows:,}", kept_out), shifted
    expected = check.own.expected
    return (
        KeyFigure(
            f"{check.metric.label} on this file", number(check.own.score), f"{number(expected.mean)} in the study"
        ),
        KeyFigure("To be expected", f"{number(expected.low)} to {number(expected.high)}", "in a file of this size"),
        KeyFigure("Rows scored", f"{check.scored_rows:,}", kept_out),
        shifted,
    )


def score_figure(check: Check) -> go.Figure:
    """For each method, the range to expect as a bar, and its score on the file as a mark."""
    methods = [each for each in check.methods if not np.isnan(each.score)]
    lows = [each.expected.low for each in methods]
    highs = [float(np.nan_to_num(each.expected.high, posinf=max(each.score, each.expected.mean))) for each in methods]
    traces = [
        marks.bars(
            np.subtract(highs, lows).tolist(),
            base=lows,
            name="To be expected",
            width=0.55,
            marker_color=style.faint(style.GREY, 0.35),
            hovertext=[f"{number(low)} to {number(high)}" for low, high in zip(lows, highs, strict=True)],
            hoverinfo="text",
        )
    ]
    for held_up, name, colour, symbol in (
        (True, "This file: held up", style.GREEN, "circle"),
        (False, "This file: fell short", style.RED, "x"),
    ):
        if places := [place for place, each in enumerate(methods) if each.held_up == held_up]:
            scores = [methods[place].score for place in places]
            traces.append(
                go.Scatter(
                    x=scores,
                    y=places,
                    name=name,
                    mode="markers+text",
                    text=[f" {number(score)}" for score in scores],
                    textposition="middle right",
                    marker={"color": colour, "symbol": symbol, "size": 14},
                    hoverinfo="skip",
                )
            )
    across = {"range": marks.padded([*lows, *highs, *(each.score for each in methods)], after=0.15)}
    rows = style.named_rows([each.method.label for each in methods], xaxis=across)
    return style.figure(traces, marks.metric_title(check.metric), **rows)


def shift_figure(shift: Shift) -> go.Figure:
    """The share of the rows in each band of values, then and now."""
    places = list(range(len(shift.shares)))
    sides = (("study", "The study", style.GREY), ("file", "This file", style.ORANGE))
    bars = [
        go.Bar(
            x=places,
            y=shift.shares[side].tolist(),
            name=name,
            marker_color=colour,
            hovertext=[f"{plain(band)}: {percent(share)}" for band, share in shift.shares[side].items()],
            hoverinfo="text",
        )
        for side, name, colour in sides
    ]
    letters = max(_AXIS_LETTERS // len(places), 6)
    across = {"tickvals": places, "ticktext": [plain(band, letters) for band in shift.shares.index], "tickangle": 0}
    return style.figure(bars, shift.column, "Rows", _SHIFT_HEIGHT, xaxis=across, yaxis={"tickformat": ".0%"})


def ranking(check: Check, baseline: Method) -> str:
    """A sentence on several methods. Guessing always holds up, so it is not counted."""
    scored = [each for each in check.methods if each.held_up is not None]
    held = [bool(each.held_up) for each in scored if each.method != baseline]
    return f"{sum(held)} of {count(len(held), 'method')} held up. On this file, {scored[0].method.label} scores best."
