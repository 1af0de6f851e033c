"""A method from its simplest setting to its most flexible."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from ensemble_core.analysis.comparison import margin_of
from ensemble_core.analysis.complexity import complexity_curve, complexity_terms, variable_settings
from ensemble_core.analysis.scores import score_of
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method, Value
from ensemble_core.metrics import Metric
from ensemble_core.views import style
from ensemble_core.views.bias_variance.error import STACKED, stacked_terms, terms_table
from ensemble_core.views.marks import error_title, line
from ensemble_core.views.results.leaderboard import axis_title
from ensemble_core.views.style import Chart
from ensemble_core.wording import number


def _shown(value: Value) -> str:
    return f"{value:,g}" if isinstance(value, float) else str(value)


def _grid_axis(label: str, values: Sequence[Value]) -> dict[str, Any]:
    """Plot the values at x = 0, 1, 2..."""
    return {
        "title": {"text": style.plain(f"{label} (simplest on the left)"), "standoff": 10},
        "tickvals": list(range(len(values))),
        "ticktext": list(map(_shown, values)),
        "range": [-0.5, len(values) - 0.5],
    }


def complexity_chart(study: Study, method: Method, setting: str, metric: Metric) -> Chart | None:
    points = [p for p in complexity_curve(study, method, setting, metric) if not pd.isna(p.test.mean)]
    if len(points) < 2:
        return None
    label, tint = variable_settings(method)[setting].label, style.colour(study, method)
    x, own = range(len(points)), score_of(study, method, metric).mean
    traces = [
        style.band(x, [p.test for p in points], tint, "held-out"),
        line("Held-out rows", x, [p.test.mean for p in points], tint),
        line("Training rows", x, [p.train.mean for p in points], tint, "dash").update(marker_symbol="circle-open"),
        line("Held-out, at your own setting", (-0.5, len(x) - 0.5), (own, own), style.GREY).update(
            mode="lines", line=style.REFERENCE_LINE
        ),
    ]
    figure = style.figure(traces, y=axis_title(metric), xaxis=_grid_axis(label, [p.value for p in points]))
    best = max(points, key=lambda p: metric.sign * p.test.mean)
    margin = margin_of(metric, best.test.mean)
    simplest = next(p for p in points if metric.sign * (best.test.mean - p.test.mean) <= margin)
    reading = (
        f"Of the values tried for {label.lower()}, {_shown(best.value)} suits {method.label} best: it scores "
        f"{number(best.test.mean)}, against {number(own)} at your own setting. "
        + (f"The simpler {_shown(simplest.value)} does about as well. " if simplest is not best else "")
        + "Where the training line improves and the held-out line does not, the model is memorising. The best of "
        "several tries is flattered by luck; Tune, on the Results page, gives a fair score."
    )
    table = pd.DataFrame(
        {setting: p.value, "training": p.train.mean, "held_out": p.test.mean, "low": p.test.low, "high": p.test.high}
        for p in points
    )
    return Chart("Would a simpler or a more flexible model do better?", reading, figure, table)


def trade_off_chart(study: Study, method: Method, setting: str) -> Chart | None:
    found = complexity_terms(study, method, setting)
    if len(found) < 2:
        return None
    label, values, terms = variable_settings(method)[setting].label, list(found), list(found.values())
    bars = stacked_terms(terms, upright=True)
    figure = style.figure(bars, y=error_title(study), height=380, xaxis=_grid_axis(label, values), **STACKED)
    first, last = terms[0], terms[-1]
    reading = (
        f"As {label.lower()} goes from {_shown(values[0])} to {_shown(values[-1])}, bias + noise goes from "
        f"{number(first.bias.mean)} to {number(last.bias.mean)}, and variance from {number(first.variance.mean)} to "
        f"{number(last.variance.mean)}. These models learned from half of the training rows ({first.rows:,}). "
        "Lines are 95% intervals."
    )
    table = terms_table(terms)
    table.insert(1, setting, values)
    return Chart("How does the setting trade bias for variance?", reading, figure, table)
