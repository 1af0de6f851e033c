"""Scores as wrong labels are added."""

from collections.abc import Sequence

import pandas as pd

from ensemble_core.analysis.label_noise import PERCENTAGES, noise_curve
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.views import style
from ensemble_core.views.learning_curves.curves import banded_curve
from ensemble_core.views.results.leaderboard import axis_title
from ensemble_core.views.style import Chart
from ensemble_core.wording import number


def noise_chart(study: Study, methods: Sequence[Method], metric: Metric) -> Chart | None:
    worst = PERCENTAGES[-1]
    curves = {method: noise_curve(study, method, metric) for method in methods}
    curves = {m: c for m, c in curves.items() if worst in c and not pd.isna(c[worst].mean - c[0].mean)}
    if not curves:
        return None
    traces = [
        trace
        for method, curve in curves.items()
        for trace in banded_curve(study, method, list(curve), list(curve.values()), len(curves))
    ]
    spoiled = "changed to another class" if study.task.classes else "replaced by another row's number"
    axis = {"tickvals": [0, *PERCENTAGES], "ticksuffix": "%"}
    figure = style.figure(
        traces, "Training targets spoiled on purpose", axis_title(metric), 460, xaxis=axis, **style.SIDE_LEGEND
    )
    steadiest_first = sorted(curves, key=lambda m: metric.sign * (curves[m][0].mean - curves[m][worst].mean))
    moves = [
        f"{m.label} goes from {number(curves[m][0].mean)} to {number(curves[m][worst].mean)}" for m in steadiest_first
    ]
    finding = moves[0] if len(moves) == 1 else f"{moves[0]} and loses least, while {moves[-1]} and loses most"
    reading = (
        f"With {worst}% of the training targets {spoiled}, {finding}. The held-out rows keep their own targets. "
        "Small gaps may be luck."
    )
    table = pd.DataFrame(
        {"method": method.label, "percent_spoiled": percentage, "held_out": s.mean, "low": s.low, "high": s.high}
        for method, curve in curves.items()
        for percentage, s in curve.items()
    )
    return Chart("Which methods stand up to wrong labels?", reading, figure, table)
