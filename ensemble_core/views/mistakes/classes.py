"""What a method gets wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.held_out import held_out
from ensemble_core.analysis.mistakes import class_scores, confusion_of
from ensemble_core.arrays import Array
from ensemble_core.engine.fits import spaced
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import ratio
from ensemble_core.views import style
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import number, percent

OWN_ANSWERS = "These are the method's own answers, without the chosen cut-off."
_MOST_POINTS, _MOST_CLASSES, _MOST_WRITTEN = 2000, 40, 12
_LABEL = {"font": {"color": "#1d2733", "size": 13}, "bgcolor": "rgba(255,255,255,0.85)", "borderpad": 2}


def guide(x: Sequence[float], y: Sequence[float], name: str) -> go.Scatter:
    """A dotted line to compare with."""
    return go.Scatter(x=list(x), y=list(y), name=name, mode="lines", line=style.REFERENCE_LINE, hoverinfo="skip")


def confusion_chart(study: Study, method: Method) -> Chart:
    counts, classes = confusion_of(study, method), study.task.classes
    wrong = counts - np.diag(counts.diagonal())
    shown = np.sort(np.argsort(-wrong.sum(axis=0) - wrong.sum(axis=1), kind="stable")[:_MOST_CLASSES])
    shares, names = np.nan_to_num(ratio(counts, counts.sum(axis=1, keepdims=True))), [classes[k] for k in shown]
    heat = go.Heatmap(
        z=shares[np.ix_(shown, shown)].tolist(),
        zmin=0,
        zmax=1,
        colorscale=[(0, style.faint(style.SKY, 0.06)), (0.05, style.faint(style.SKY, 0.25)), (1, style.BLUE)],
        showscale=False,
        hovertext=[
            [f"Really {plain(classes[i])}, called {plain(classes[j])}: {counts[i, j]:,} rows" for j in shown]
            for i in shown
        ],
        hoverinfo="text",
        xgap=2,
        ygap=2,
    )
    written = [
        {"x": x, "y": y, "text": f"{counts[i, j]:,}", "showarrow": False} | _LABEL
        for y, i in enumerate(shown)
        for x, j in enumerate(shown)
        if len(shown) <= _MOST_WRITTEN and counts[i, j]
    ]
    across: dict[str, Any] = {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name, 18) for name in names],
        "showgrid": False,
    }
    across["tickangle"] = -90 if len(names) > 6 else None
    layout = style.named_rows(names)
    layout["height"] = max(layout["height"], 300)
    reading = f"{method.label} gets {counts.trace():,} of {counts.sum():,} held-out rows right"
    reading += f" ({percent(counts.trace() / counts.sum())})."
    if wrong.any():
        true, called = divmod(int(wrong.argmax()), len(classes))
        reading += (
            f" Its commonest mistake is to take “{classes[true]}” for “{classes[called]}”: {wrong.max():,} rows, or "
            f"{percent(shares[true, called])} of that class."
        )
    if len(shown) < len(classes):
        reading += f" The {len(shown)} classes with the most mistakes are drawn."
    table = pd.DataFrame(counts, columns=[f"called {name}" for name in classes])
    table.insert(0, "true class", classes)
    figure = style.figure([heat], "Predicted class", "True class", xaxis=across, annotations=written, **layout)
    return Chart("Which classes get mixed up?", reading, figure, table)


def classes_chart(study: Study, method: Method) -> Chart:
    table = class_scores(study, method)
    worst = table.sort_values("recall", kind="stable").head(_MOST_CLASSES)
    kinds = (("recall", "Found (recall)", style.BLUE), ("precision", "Right when called (precision)", style.ORANGE))
    bars = [
        go.Bar(
            x=worst[key],
            y=list(range(len(worst))),
            orientation="h",
            name=name,
            marker_color=tint,
            hovertemplate="%{x:.1%}",
        )
        for key, name, tint in kinds
    ]
    layout = style.named_rows(
        [f"{name} ({rows:,} rows)" for name, rows in zip(worst["class"], worst["rows"], strict=True)]
    )
    layout["height"] = max(layout["height"], 260)
    hardest = worst.iloc[0]
    reading = (
        f"{method.label} does worst on “{hardest['class']}”, and finds {percent(hardest['recall'])} of those rows. "
    )
    reading += (
        f"When it says “{hardest['class']}”, it is right {percent(hardest['precision'])} of the time."
        if pd.notna(hardest["precision"])
        else "It never gives that answer."
    )
    figure = style.figure(bars, "Share of rows", xaxis={"tickformat": ".0%", "range": [0, 1]}, **layout)
    return Chart("Which classes are hard to find?", reading, figure, table)


def _cloud(study: Study, method: Method, x: Array, y: Array) -> go.Scatter:
    shown = spaced(len(x), _MOST_POINTS)
    dots = {"color": style.colour(study, method), "size": 6, "opacity": 0.45}
    hover = "%{x:,.4~g}, %{y:,.4~g}<extra></extra>"
    return go.Scatter(x=x[shown], y=y[shown], mode="markers", marker=dots, hovertemplate=hover, showlegend=False)


def _numbers(study: Study, method: Method) -> tuple[Array, Array, pd.DataFrame, str]:
    held = held_out(study, method)
    actual, predicted = held.y, held.outputs[:, 0]
    columns = {"row": study.task.rows[held.rows] + 1, "actual": actual, "predicted": predicted}
    sampled = f" {_MOST_POINTS:,} of the {len(actual):,} rows are drawn." if len(actual) > _MOST_POINTS else ""
    return actual, predicted, pd.DataFrame(columns | {"miss": predicted - actual}), sampled


def actual_chart(study: Study, method: Method) -> Chart:
    actual, predicted, table, sampled = _numbers(study, method)
    ends, target = [actual.min(), actual.max()], study.task.options.target
    traces = [_cloud(study, method, actual, predicted), guide(ends, ends, "Exactly right")]
    half, most = np.quantile(np.abs(predicted - actual), [0.5, 0.9])
    reading = (
        f"{method.label} is within {number(half)} of the truth for half of the held-out rows, and within "
        f"{number(most)} for nine in ten.{sampled}"
    )
    figure = style.figure(traces, f"Actual {target}", "Predicted", 460)
    return Chart("How close are the predictions?", reading, figure, table)


def residuals_chart(study: Study, method: Method) -> Chart:
    actual, predicted, table, sampled = _numbers(study, method)
    misses = predicted - actual
    bands = np.array_split(np.argsort(predicted, kind="stable"), int(np.clip(len(misses) // 30, 2, 10)))
    trend = go.Scatter(
        x=[predicted[band].mean() for band in bands],
        y=[misses[band].mean() for band in bands],
        name="Average miss",
        mode="lines+markers",
        line={"color": style.GREY, "width": 3},
    )
    zero = guide([predicted.min(), predicted.max()], [0, 0], "Exactly right")
    low, high = (np.abs(misses[band]).mean() for band in (bands[0], bands[-1]))
    reading = (
        f"{method.label} typically misses by {number(low)} where it predicts lowest, and by {number(high)} where it "
        f"predicts highest. Where the solid line leaves zero, it is too high or too low on average.{sampled}"
    )
    traces = [_cloud(study, method, predicted, misses), zero, trend]
    figure = style.figure(traces, f"Predicted {study.task.options.target}", "Predicted minus actual", 460)
    return Chart("Do the misses follow a pattern?", reading, figure, table)
