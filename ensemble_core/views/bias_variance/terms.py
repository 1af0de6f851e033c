"""Bias and variance as a table and as stacked bars."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance
from ensemble_core.views import style
from ensemble_core.wording import number

_CLEAR_OF_TEXT = 0.31
"""How far from the middle of a bar its whisker is drawn, so that it misses the number."""
STACKED: dict[str, Any] = {"barmode": "stack", "uniformtext": {"minsize": 10, "mode": "hide"}}


def terms_table(found: Sequence[BiasVariance]) -> pd.DataFrame:
    rows = []
    for terms in found:
        row = {"method": terms.method.label, "training_rows": terms.rows}
        for name, term in (("error", terms.error), ("bias_and_noise", terms.bias), ("variance", terms.variance)):
            row |= {name: term.mean, f"{name}_low": term.low, f"{name}_high": term.high}
        rows.append(row)
    return pd.DataFrame(rows)


def stacked_terms(found: Sequence[BiasVariance], upright: bool = False) -> list[go.Bar | go.Scatter]:
    """A bar at 0, 1, 2... for each, with the interval of the whole error."""
    place, length = ("x", "y") if upright else ("y", "x")
    halves = (
        ("Bias + noise", [terms.bias for terms in found], style.BLUE),
        ("Variance", [terms.variance for terms in found], style.ORANGE),
    )
    bars = [
        go.Bar(
            {length: [value.mean for value in values], place: list(range(len(found)))},
            orientation="v" if upright else "h",
            name=name,
            marker_color=colour,
            text=[number(value.mean) for value in values],
            textposition="inside",
            insidetextanchor="start",
            textangle=0,
            hovertext=[f"{name}: {number(v.mean)} ({number(v.low)} to {number(v.high)})" for v in values],
            hoverinfo="text",
        )
        for name, values, colour in halves
    ]
    intervals = go.Scatter(
        {length: [terms.error.mean for terms in found], place: [at + _CLEAR_OF_TEXT for at in range(len(found))]},
        mode="none",
        showlegend=False,
        hoverinfo="skip",
    )
    intervals[f"error_{length}"] = style.whiskers([terms.error for terms in found])
    return [*bars, intervals]
