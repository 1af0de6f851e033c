"""The columns that a method relies on."""

import textwrap

import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.drivers import Driver, direction, drivers, drivers_table
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.views import style
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import listed, number

_MOST_BARS = 15


def importance_chart(study: Study, method: Method, metric: Metric) -> Chart | None:
    if not (found := drivers(study, method, metric)):
        return None
    shown, columns = found[:_MOST_BARS], len(study.task.used)
    losses = [driver.loss for driver in shown]
    bars = go.Bar(
        x=[loss.mean for loss in losses],
        y=list(range(len(shown))),
        orientation="h",
        marker_color=style.colour(study, method),
        error_x=style.whiskers(losses),
        hovertext=[f"{number(loss.mean)} ({number(loss.low)} to {number(loss.high)})" for loss in losses],
        hoverinfo="text",
    )
    layout = style.named_rows([driver.column for driver in shown])
    figure = style.figure([bars], f"How much worse {metric.label} gets when the column is shuffled", **layout)
    clear = [f"“{driver.column}”" for driver in found if driver.loss.low > 0][:3]
    reading = (
        f"{method.label} relies most clearly on {listed(clear)}. "
        if clear
        else f"Shuffling no single column clearly hurts {method.label}. "
    ) + (
        "Lines are 95% intervals. Columns that say the same thing can hide or inflate each other, and relying on a "
        "column does not show that it is a cause."
    )
    if len(shown) < columns:
        reading += f" The top {len(shown)} of {columns:,} columns are drawn."
    if len(found) < columns:
        reading += f" Only the {len(found)} that move the answers most were measured one by one."
    return Chart("Which columns does the method rely on?", reading, figure, drivers_table(found))


def directions(found: list[Driver]) -> pd.DataFrame:
    """As text, for the leading columns that the method clearly relies on."""
    rows = [(driver.column, direction(driver.effect)) for driver in found if driver.effect and driver.loss.low > 0]
    return pd.DataFrame(rows, columns=["Column", "With everything else left as it is"])


def effect_chart(study: Study, method: Method, driver: Driver) -> Chart | None:
    if (effect := driver.effect) is None:
        return None
    places, tint = list(range(len(effect.values))), style.colour(study, method)
    shape = ",.4~g" if effect.about is None else ".0%"
    common = {"x": places, "y": effect.answers, "hovertemplate": f"%{{y:{shape}}}<extra></extra>", "marker_color": tint}
    trace = go.Scatter(mode="lines+markers", **common) if effect.ordered else go.Bar(**common)
    figure = style.figure(
        [trace],
        driver.column,
        "Average prediction"
        if effect.about is None
        else f"Average chance of “{textwrap.shorten(effect.about, 22, placeholder='…')}”",
        360,
        xaxis={"tickvals": places, "ticktext": [plain(value, 18) for value in effect.values], "showgrid": False},
        yaxis={"tickformat": shape},
    )
    reading = (
        f"{direction(effect)} Held-out rows were each given these values of “{driver.column}” in turn, with their "
        "other columns left as they are."
    )
    table = pd.DataFrame({"value": effect.values, "average_answer": effect.answers})
    return Chart("Which way does a column push the answer?", reading, figure, table)
