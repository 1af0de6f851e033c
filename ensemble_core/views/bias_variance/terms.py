"""Bias and variance as a table and as stacked bars."""

from collections.abc import Sequence
from functools import partial

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance
from ensemble_core.engine.study import Study
from ensemble_core.views import marks, style

BIAS = "Bias + noise: missed whatever the rows"
VARIANCE = "Variance: luck of the rows"


def terms_table(found: Sequence[BiasVariance]) -> pd.DataFrame:
    rows = []
    for terms in found:
        row = {"method": terms.method.label, "training_rows": terms.rows}
        for name, term in (("error", terms.error), ("bias_and_noise", terms.bias), ("variance", terms.variance)):
            row |= {name: term.mean, f"{name}_low": term.low, f"{name}_high": term.high}
        rows.append(row)
    return pd.DataFrame(rows)


def stacked_terms(study: Study, found: Sequence[BiasVariance], upright: bool = False) -> list[go.Bar]:
    """A bar at 0, 1, 2... for each. Its parts' values are printed where they fit, and their intervals on hover."""
    place, length = ("x", "y") if upright else ("y", "x")
    text = partial(marks.error_text, study)
    halves = (
        (BIAS, [terms.bias for terms in found], style.SLATE),
        (VARIANCE, [terms.variance for terms in found], style.ORANGE),
    )
    return [
        go.Bar(
            {length: [value.mean for value in values], place: list(range(len(found)))},
            orientation="v" if upright else "h",
            name=name,
            marker={"color": colour, "line_width": 0},
            text=[text(value.mean) for value in values],
            hovertext=[f"{text(v.mean)} (likely {text(v.low)} to {text(v.high)})" for v in values],
            hoverinfo="text+name",
            **marks.INSIDE,
        )
        for name, values, colour in halves
    ]
