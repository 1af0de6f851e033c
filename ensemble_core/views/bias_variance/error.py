"""Each method's error, split into bias and variance."""

from typing import Any

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.bias_variance import BiasVariance, decompositions
from ensemble_core.analysis.scores import bases_of
from ensemble_core.engine.study import Study
from ensemble_core.views import style
from ensemble_core.views.marks import error_title
from ensemble_core.views.style import Chart
from ensemble_core.wording import number, percent

_CLEAR_OF_TEXT = 0.31
STACKED: dict[str, Any] = {"barmode": "stack", "uniformtext": {"minsize": 10, "mode": "hide"}}


def terms_table(found: list[BiasVariance]) -> pd.DataFrame:
    return pd.DataFrame(
        {"method": parts.method.label, "training_rows": parts.rows}
        | {
            f"{name}_{end}".removesuffix("_mean"): value
            for name, interval in (("error", parts.error), ("bias_and_noise", parts.bias), ("variance", parts.variance))
            for end, value in vars(interval).items()
        }
        for parts in found
    )


def stacked_terms(found: list[BiasVariance], upright: bool = False) -> list[go.Bar | go.Scatter]:
    """A bar at 0, 1, 2... for each, with the interval of the whole error."""
    place, length = "xy" if upright else "yx"
    halves = (
        ("Bias + noise", [p.bias for p in found], style.BLUE),
        ("Variance", [p.variance for p in found], style.ORANGE),
    )
    bars = [
        go.Bar(
            {length: [part.mean for part in parts], place: list(range(len(found)))},
            orientation="v" if upright else "h",
            name=name,
            marker_color=tint,
            text=[number(part.mean) for part in parts],
            textposition="inside",
            insidetextanchor="start",
            textangle=0,
            hovertext=[f"{name}: {number(p.mean)} ({number(p.low)} to {number(p.high)})" for p in parts],
            hoverinfo="text",
        )
        for name, parts, tint in halves
    ]
    intervals = go.Scatter(
        {length: [parts.error.mean for parts in found], place: [at + _CLEAR_OF_TEXT for at in range(len(found))]},
        mode="none",
        showlegend=False,
        hoverinfo="skip",
    )
    intervals[f"error_{length}"] = style.whiskers([parts.error for parts in found])
    return [*bars, intervals]


def bars_chart(study: Study) -> Chart | None:
    found = decompositions(study)
    if not found:
        return None
    layout = style.named_rows([parts.method.label for parts in found]) | STACKED
    best, shaky = found[0], max(found, key=lambda parts: parts.variance.mean)
    share = percent(best.variance.mean / best.error.mean) if best.error.mean else "none"
    reading = (
        f"{best.method.label} has the lowest {'error' if study.task.classes else 'squared error'}, "
        f"{number(best.error.mean)}, of which {share} is variance; "
        f"{shaky.method.label} has the most variance, {number(shaky.variance.mean)}. These models learned from half of "
        f"the training rows ({best.rows:,}), so they usually err more than on the leaderboard. Lines are 95% intervals."
    )
    figure = style.figure(stacked_terms(found), error_title(study), **layout)
    return Chart("Where does each method's error come from?", reading, figure, terms_table(found))


def map_chart(study: Study) -> Chart | None:
    found = {parts.method: parts for parts in decompositions(study) if parts.method != study.baseline}
    if not found:
        return None
    moves = []
    for method, parts in found.items():
        if bases := [found[base] for base in bases_of(study, method) if base in found]:
            moves.append((min(bases, key=lambda base: base.error.mean), parts))
    arrows = [
        {
            **{"ax": start.variance.mean, "ay": start.bias.mean, "x": end.variance.mean, "y": end.bias.mean},
            **{"axref": "x", "ayref": "y", "arrowhead": 2, "arrowwidth": 1.5, "standoff": 8, "startstandoff": 8},
            **{"arrowcolor": style.colour(study, end.method), "opacity": 0.7, "text": ""},
        }
        for start, end in moves
    ]
    variances, biases = [p.variance.mean for p in found.values()], [p.bias.mean for p in found.values()]
    figure = style.figure(
        style.method_points(study, list(found), variances, biases),
        "Variance (left is better)",
        "Bias + noise (down is better)",
        480,
        annotations=arrows,
        **style.SIDE_LEGEND,
    )
    reading = "An arrow leads from a learner to an ensemble built on it; this study has no such pair."
    if moves:
        start, end = max(moves, key=lambda move: move[0].error.mean - move[1].error.mean)
        reading = (
            "An arrow leads from a learner to an ensemble built on it. "
            f"From {start.method.label} to {end.method.label}, "
            f"variance goes from {number(start.variance.mean)} to {number(end.variance.mean)}, and bias + noise from "
            f"{number(start.bias.mean)} to {number(end.bias.mean)}."
        )
    return Chart(
        "What does each ensemble change about its learner?", reading, figure, terms_table(list(found.values()))
    )
