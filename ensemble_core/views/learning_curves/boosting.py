"""AdaBoost round by round, and the rows that it attends to."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.boosting_rounds import heavy_rows, rounds
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.marks import line, panels
from ensemble_core.views.style import Chart
from ensemble_core.wording import number, percent

_ROUNDS_DRAWN = 400
_ROWS_LISTED = 50
ROWS_DRAWN = 12


def rounds_chart(study: Study, method: Method) -> Chart:
    found, tint = rounds(study, method), style.colour(study, method)
    count = len(found.errors)
    drawn = spaced(count, _ROUNDS_DRAWN)
    series = {
        "Member's error on the weighted rows": found.errors,
        "Member's say in the answer": found.weights,
        "Share of rows still in play": found.rows_in_play,
    }
    traces = {name: [line(name, (drawn + 1).tolist(), values[drawn].tolist(), tint)] for name, values in series.items()}
    axis = {"dtick": 1} if count < 10 else {}
    figure = panels(traces, "Round", 560, showlegend=False, xaxis=axis)
    reading = (
        f"The first member of {method.label} has an error of {number(found.errors[0])}, and the last "
        f"{number(found.errors[-1])}; the more a member errs, the less say it gets. By round {count:,} the weight is "
        f"as concentrated as if only {percent(found.rows_in_play[-1])} of the training rows counted. A very small "
        "share means that boosting is chasing a few rows. These are means over the folds, on training rows."
    ) + " The error is on a scale from 0 to 1, set by the member's largest miss." * (not study.task.classes)
    columns = {"member_error": found.errors, "member_weight": found.weights, "effective_share": found.rows_in_play}
    return Chart(
        "What happens in each round of boosting?",
        reading,
        figure,
        pd.DataFrame({"round": np.arange(count) + 1} | columns),
    )


def _targets(study: Study, values: Array) -> list[str | float | None]:
    classes = study.task.classes
    return [None if np.isnan(value) else classes[int(value)] if classes else float(value) for value in values]


def heavy_rows_chart(study: Study, method: Method) -> Chart:
    """Its table holds the rows themselves, after four columns of its own."""
    task, found = study.task, heavy_rows(study, method, _ROWS_LISTED)
    places, truth = task.rows[found.rows], task.y[found.rows]
    rounded = np.array([float(f"{answer:.6g}") for answer in found.answers])
    given, said = _targets(study, truth), _targets(study, rounded)
    names = [
        f"Row {place + 1:,}: {label if task.classes else number(value)}"
        for place, label, value in zip(places[:ROWS_DRAWN], given, truth, strict=False)
    ]
    bars = go.Bar(
        x=found.growth[:ROWS_DRAWN].tolist(),
        y=list(range(len(names))),
        orientation="h",
        marker_color=style.colour(study, method),
        hovertemplate="%{x:.1f} times<extra></extra>",
    )
    figure = style.figure([bars], "The row's weight, as a multiple of what it began with", **style.named_rows(names))
    reading = (
        f"The {len(places)} heaviest rows are {percent(len(places) / len(task.y))} of those studied, and take "
        f"{percent(found.share)} of the weight in {method.label}. Such rows often have a wrong target, though some "
        "are only unusual. Check them against their source; deleting rows for being hard would flatter every score."
    )
    own = pd.DataFrame({"Row": places + 1, "Weight": found.growth, "Target": given, "Predicted, held out": said})
    cells = task.table.frame.iloc[places].drop(columns=task.options.target).reset_index(drop=True)
    return Chart("Which rows soak up the weight?", reading, figure, pd.concat([own, cells], axis=1))
