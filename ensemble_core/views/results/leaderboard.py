"""The leaderboard, and the evidence behind it."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.comparison import compare_pairs
from ensemble_core.analysis.scores import leaderboard, leaderboard_table
from ensemble_core.engine.study import Study
from ensemble_core.metrics import Metric
from ensemble_core.views import style
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import duration, listed, number, percent


def axis_title(metric: Metric) -> str:
    return f"{metric.label} ({'higher' if metric.higher_is_better else 'lower'} is better)"


def leaderboard_chart(study: Study, metric: Metric) -> Chart:
    entries = leaderboard(study, metric)
    scores = [entry.score for entry in entries]
    points = go.Scatter(
        x=[score.mean for score in scores],
        y=list(range(len(entries))),
        mode="markers",
        marker=style.markers(study, [entry.method for entry in entries]),
        error_x=style.whiskers(scores),
        hovertext=[f"{number(s.mean)} ({number(s.low)} to {number(s.high)})" for s in scores],
        hoverinfo="text",
    )
    guess = [e.score.mean for e in entries if e.method == study.baseline and not np.isnan(e.score.mean)]
    figure = style.figure(
        [points],
        axis_title(metric),
        shapes=[style.vertical_line(x, "guessing") for x in guess],
        **style.named_rows([entry.method.label for entry in entries]),
    )
    reading = (
        f"{entries[0].method.label} scores best, at {number(scores[0].mean)}. Every method was scored on the same "
        f"{study.design.folds} sets of rows that it had not learned from (folds); each line is a 95% interval."
    )
    if time := study.task.time:
        reading += f" Each fold was predicted from rows with an earlier “{time}”, so the earliest are never scored."
    elif study.task.group:
        reading += f" Rows with the same “{study.task.group}” were kept in one fold."
    if study.task.positive is not None and metric.name in ("precision", "recall", "f1"):
        reading += f" {metric.label} is for the class “{study.task.classes[study.task.positive]}”."
    return Chart("Which method scores best?", reading, figure, leaderboard_table(study, metric).reset_index())


def gain_chart(study: Study, metric: Metric) -> Chart | None:
    rows = [(entry.method, entry.base, entry.gain) for entry in leaderboard(study, metric) if entry.gain and entry.base]
    if not rows:
        return None
    gains = [gain for _, _, gain in rows]
    bars = go.Bar(
        x=[gain.mean for gain in gains],
        y=list(range(len(rows))),
        orientation="h",
        marker_color=[style.colour(study, method) for method, _, _ in rows],
        error_x=style.whiskers(gains),
        hovertext=[f"{number(gain.mean)} over {plain(base.label)}" for _, base, gain in rows],
        hoverinfo="text",
    )
    names = [f"{method.label}, over {base.label}" for method, base, _ in rows]
    figure = style.figure([bars], f"Gain in {metric.label} (right is better)", **style.named_rows(names))
    clear = sum(gain.low > 0 for gain in gains)
    reading = (
        f"For {clear or 'none'} of the {len(rows)}, the whole 95% interval of the gain is above zero. "
        "Voting and stacking are held against the best of the learners that they combine."
    )
    table = pd.DataFrame([{"method": m.label, "base": b.label, **vars(gain)} for m, b, gain in rows])
    return Chart("Does each ensemble beat the learner it is built on?", reading, figure, table)


def odds_chart(study: Study, metric: Metric) -> Chart | None:
    pairs = compare_pairs(study, metric)
    if pairs is None or len(pairs.entries) < 2:
        return None
    best, *others = (entry.method.label for entry in pairs.entries)
    outcomes = {
        f"{best} is better": (pairs.better[0, 1:], style.BLUE),
        "Practically equal": (pairs.equal[0, 1:], style.GREY),
        "This method is better": (pairs.worse[0, 1:], style.ORANGE),
    }
    bars = [
        go.Bar(
            x=chances,
            y=list(range(len(others))),
            orientation="h",
            name=plain(name),
            marker_color=tint,
            hovertemplate="%{x:.0%}",
        )
        for name, (chances, tint) in outcomes.items()
    ]
    layout: dict[str, Any] = style.named_rows(others) | {
        "barmode": "stack",
        "xaxis": {"tickformat": ".0%", "range": [0, 1]},
    }
    reading = (
        f"A lead can be real and still too small to matter: here, less than {number(pairs.margin)}. The chance that "
        f"{best} leads the runner-up, {others[0]}, by more than that is {percent(pairs.better[0, 1])}, and that they "
        f"are practically equal, {percent(pairs.equal[0, 1])}."
    )
    table = pd.DataFrame({"method": others} | {name: chances for name, (chances, _) in outcomes.items()})
    return Chart("Is the leader ahead by enough to matter?", reading, style.figure(bars, "Chance", **layout), table)


def pairs_chart(study: Study, metric: Metric) -> Chart | None:
    pairs = compare_pairs(study, metric)
    if pairs is None or len(pairs.entries) < 2:
        return None
    names, count = [entry.method.label for entry in pairs.entries], len(pairs.entries)
    ahead = pairs.proven.astype(int) + pairs.likely
    standing = ahead - ahead.T
    words = ("Clearly worse", "Probably worse", "Too close to call", "Probably better", "Clearly better")
    shades = (
        style.RED,
        style.faint(style.ORANGE, 0.55),
        style.faint(style.GREY, 0.2),
        style.faint(style.SKY, 0.7),
        style.BLUE,
    )
    cells = [(i, j) for i in range(count) for j in range(count)]
    hover = [
        f"{plain(names[i])} against {plain(names[j])}<br>{words[standing[i, j] + 2]}: gap {number(pairs.gap[i, j])}, "
        f"corrected p = {number(pairs.adjusted_p[i, j])}"
        for i, j in cells
    ]
    heat = go.Heatmap(
        z=np.where(np.eye(count), np.nan, standing).tolist(),
        zmin=-2.5,
        zmax=2.5,
        colorscale=[(edge / 5, shade) for step, shade in enumerate(shades) for edge in (step, step + 1)],
        colorbar={"tickvals": [-2, -1, 0, 1, 2], "ticktext": words, "thickness": 14, "lenmode": "pixels", "len": 170},
        hovertext=np.reshape(hover, (count, count)).tolist(),
        hoverinfo="text",
        hoverongaps=False,
        xgap=2,
        ygap=2,
    )
    numbers = {"tickvals": list(range(count)), "ticktext": list(range(1, count + 1)), "showgrid": False}
    layout: dict[str, Any] = style.named_rows([f"{name}  {place}" for place, name in enumerate(names, 1)]) | {
        "xaxis": numbers
    }
    reading = (
        f"Read along a row: {names[0]} is clearly better than {pairs.proven[0].sum() or 'none'} of the "
        f"other {count - 1}. "
        "“Clearly” still holds after allowing for the many pairs tested (corrected t-tests with Holm's correction); "
        "“probably” holds only for the pair taken alone."
    )
    columns = {
        "gap": pairs.gap,
        "p": pairs.p,
        "holm_p": pairs.adjusted_p,
        "better": pairs.better,
        "equal": pairs.equal,
        "worse": pairs.worse,
    }
    table = pd.DataFrame(
        [
            {"method": names[i], "against": names[j]} | {k: v[i, j] for k, v in columns.items()}
            for i, j in cells
            if i < j
        ]
    )
    return Chart(
        "Which differences are more than luck?",
        reading,
        style.figure([heat], "…against method number", **layout),
        table,
    )


def speed_chart(study: Study, metric: Metric) -> Chart | None:
    entries = [e for e in leaderboard(study, metric) if e.method != study.baseline and not np.isnan(e.score.mean)]
    if not entries:
        return None
    seconds, scores = [entry.seconds for entry in entries], [entry.score.mean for entry in entries]
    points = style.method_points(study, [entry.method for entry in entries], seconds, scores)
    axis = {"type": "log", "dtick": "D2" if max(seconds) < 100 * min(seconds) else 1, "tickformat": "~g"}
    figure = style.figure(
        points, "Seconds to fit and predict one fold", axis_title(metric), xaxis=axis, **style.SIDE_LEGEND
    )
    unbeaten = [entry.method.label for place, entry in enumerate(entries) if entry.seconds <= min(seconds[: place + 1])]
    reading = (
        f"The best score takes {duration(seconds[0])} a fit, and the quickest method {duration(min(seconds))}. "
        f"Nothing is both quicker and better than {listed(unbeaten)}."
    )
    table = pd.DataFrame({"method": [entry.method.label for entry in entries], "seconds": seconds, metric.name: scores})
    return Chart("What does a better score cost in time?", reading, figure, table)
