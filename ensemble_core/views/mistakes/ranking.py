"""How well a method's probabilities rank the rows, whether they are true, and where to cut them."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.calibration import calibration, describe_correction, reliability
from ensemble_core.analysis.cutoff import Tally, in_rows, interest
from ensemble_core.analysis.mistakes import Ranking, ranking
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.mistakes.classes import guide
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import percent

_SHARES: dict[str, Any] = {"tickformat": ".0%", "range": [-0.02, 1.02]}


def _curve(study: Study, method: Method, x: Array, y: Array, chance: list[float], titles: tuple[str, str]) -> go.Figure:
    line = go.Scatter(
        x=x,
        y=y,
        name=plain(method.label),
        mode="lines" if len(x) > 20 else "lines+markers",
        line={"color": style.colour(study, method), "width": 2.5},
        hovertemplate="%{x:.1%}, %{y:.1%}<extra></extra>",
    )
    return style.figure([line, guide([0, 1], chance, "Guessing")], *titles, xaxis=_SHARES, yaxis=_SHARES)


def _table(found: Ranking) -> pd.DataFrame:
    rates = {"recall": found.recall, "precision": found.precision, "false_alarm_rate": found.false_alarms}
    return pd.DataFrame({"rows_taken": found.taken, "of_the_class": found.found} | rates)


def roc_chart(study: Study, method: Method, about: int) -> Chart | None:
    if (found := ranking(study, method, about)) is None:
        return None
    name, place = study.task.classes[about], np.searchsorted(found.recall, 0.8)
    titles = ("Other rows flagged by mistake", f"“{name}” rows found")
    reading = (
        f"To find {percent(found.recall[place])} of the “{name}” rows, {method.label} also flags "
        f"{percent(found.false_alarms[place])} of the others. A good ROC curve hugs the top left corner."
    )
    figure = _curve(study, method, found.false_alarms, found.recall, [0, 1], titles)
    return Chart("How many false alarms does finding more cost?", reading, figure, _table(found))


def precision_chart(study: Study, method: Method, about: int) -> Chart | None:
    if (found := ranking(study, method, about)) is None:
        return None
    name, place, usual = study.task.classes[about], np.searchsorted(found.recall, 0.5), found.precision[-1]
    titles = (f"“{name}” rows found (recall)", "Flags that are right (precision)")
    reading = (
        f"When {method.label} has found {percent(found.recall[place])} of the “{name}” rows, "
        f"{percent(found.precision[place])} of its flags are right. Flagging at random, {percent(usual)} would be."
    )
    figure = _curve(study, method, found.recall[1:], found.precision[1:], [usual, usual], titles)
    figure.data[0].line.shape = "vh"  # a straight line between two points would promise too much
    return Chart("How many of the flags are right?", reading, figure, _table(found))


def gains_chart(study: Study, method: Method, about: int) -> Chart | None:
    if (found := ranking(study, method, about)) is None:
        return None
    name, (tenth, third) = study.task.classes[about], np.interp([0.1, 0.3], found.share, found.recall)
    titles = ("Rows taken, the likeliest first", f"“{name}” rows reached")
    reading = (
        f"With the rows sorted by {method.label}, the top 10% hold {percent(tenth)} of all “{name}” rows "
        f"({tenth / 0.1:.1f} times what a random pick would), and the top 30% hold {percent(third)}."
    )
    figure = _curve(study, method, found.share, found.recall, [0, 1], titles)
    return Chart("How far down the list is it worth going?", reading, figure, _table(found))


def calibration_chart(study: Study, method: Method) -> Chart:
    found, positive = calibration(study, method), study.task.positive
    curves = {"The method's own": reliability(found.held.y, found.held.outputs, positive)}
    if found.rehearsed is not None:
        curves["Corrected"] = reliability(found.held.y, found.rehearsed, positive)
    lines = [
        go.Scatter(
            x=bands.said,
            y=bands.happened,
            name=name,
            mode="lines+markers",
            line={"color": tint, "width": 2},
            marker={"size": 5 + 13 * np.sqrt(bands.rows / bands.rows.max())},
            customdata=bands.rows,
            hovertemplate="Said %{x:.0%}, happened %{y:.0%} (%{customdata:,} rows)",
        )
        for (name, bands), tint in zip(curves.items(), (style.BLUE, style.ORANGE), strict=False)
    ]
    about = "the likeliest class" if positive is None else f"“{study.task.classes[positive]}”"
    own, *corrected = (f"{100 * bands.gap:.1f}" for bands in curves.values())
    reading = f"On average, the stated probability of {about} is {own} percentage points from what happened"
    reading += f", and {corrected[0]} after a correction that had not seen those rows. " if corrected else ". "
    reading += f"{describe_correction(method, found.correction)} Larger dots hold more rows."
    traces = [*lines, guide([0, 1], [0, 1], "Exactly right")]
    figure = style.figure(traces, f"Stated probability of {about}", "How often it was so", xaxis=_SHARES, yaxis=_SHARES)
    table = pd.concat(pd.DataFrame({"probabilities": name} | vars(bands)) for name, bands in curves.items())
    return Chart("Do the probabilities mean what they say?", reading, figure, table.reset_index(drop=True))


def cutoff_chart(study: Study, counts: Tally, cutoff: float) -> Chart:
    flagged, reached = counts.flagged.sum(axis=0), counts.reached.sum(axis=0)
    columns = {"reached": reached, "missed": counts.own.wanted - reached, "false_alarms": flagged - reached}
    name = plain(interest(study), 30)
    looks = ((f"“{name}” reached", style.BLUE), (f"“{name}” missed", style.PINK), ("False alarms", style.ORANGE))
    lines = [
        go.Scatter(x=counts.cutoffs, y=rows, name=label, mode="lines", line={"color": tint, "width": 2.5})
        for rows, (label, tint) in zip(columns.values(), looks, strict=True)
    ]
    top = min(max(2 * counts.own.wanted, columns["false_alarms"][counts.cutoffs.index(cutoff)]), counts.own.rows)
    figure = style.figure(
        lines,
        f"Cut-off: flag a row from this probability of “{interest(study)}”",
        "Rows",
        380,
        shapes=[style.vertical_line(cutoff)],
        hovermode="x unified",
        yaxis={"range": [0, 1.05 * top], "tickformat": ","},
    )
    reading = (
        f"At a cut-off of {cutoff:g}, you {in_rows(study, counts.at(cutoff))}. "
        "A lower cut-off reaches more, and raises more false alarms."
    )
    table = pd.DataFrame({"cutoff": counts.cutoffs, "flagged": flagged} | columns)
    return Chart("Which rows should be flagged?", reading, figure, table)


def cutoff_choices(study: Study, counts: Tally, chosen: float | None) -> pd.DataFrame:
    """A few cut-offs to choose from, as text."""
    cutoffs = {counts.reaching(share) for share in (0.25, 0.5, 0.75, 0.9)} | ({chosen} if chosen is not None else set())
    outcomes = {f"{c:g}{' (chosen)' * (c == chosen)}": counts.at(c) for c in sorted(cutoffs, reverse=True)}
    rows = [
        (
            name,
            f"{found.flagged:,} ({percent(found.flagged / found.rows)})",
            f"{found.reached:,} ({percent(found.reached / max(found.wanted, 1))})",
            f"{found.flagged - found.reached:,}",
            percent(found.reached / found.flagged if found.flagged else np.nan),
        )
        for name, found in (outcomes | {"None: the method's own class": counts.own}).items()
    ]
    header = ["Cut-off", "Rows flagged", f"“{interest(study)}” reached", "False alarms", "Flags that are right"]
    return pd.DataFrame(rows, columns=header)
