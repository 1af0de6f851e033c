"""How an ensemble's members vote: against Condorcet's jury, who is outvoted, and by how much."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.views import style
from ensemble_core.views.diversity.margins import (
    forest_strengths,
    held_out_margins,
    jury_curve,
    vote_split,
    with_a_vote,
)
from ensemble_core.views.learning_curves.curves import log_axis
from ensemble_core.views.marks import ON_CLASSES, error_title, ledger, line
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import number, percent

_MARGINS = np.round(np.linspace(-1, 1, 101), 2)
_MARGIN_ROUNDING = 1e-9
_NARROW = 0.2
_CLEAR_GAP = 0.01


def condorcet_chart(study: Study, method: Method) -> Chart:
    points, many = jury_curve(study, method), len(study.task.classes) > 2
    sizes, tint, last = [point.members for point in points], style.colour(study, method), points[-1]
    majority = line("The real majority", sizes, [p.majority for p in points], tint, "dash")
    traces = [
        line("A majority, if mistakes were unrelated", sizes, [p.independent for p in points], style.GREY, "dash"),
        *[majority.update(marker_symbol="circle-open")] * many,
        line("The real vote", sizes, [p.vote for p in points], tint),
        line("A member alone", sizes, [p.alone for p in points], style.GREY, "dot").update(mode="lines"),
    ]
    axes: dict[str, Any] = {"xaxis": log_axis(sizes), "yaxis": {"tickformat": ".1~%"}}
    figure = style.figure(traces, "Members", "Share of rows given the right class", hovermode="x unified", **axes)
    reading = (
        f"A member of {method.label} is right on {last.alone:.1%} of rows. If the mistakes of its {last.members:,} "
        f"members were unrelated, most of them would be right on {last.independent:.1%} of rows (Condorcet's "
        f"theorem); their real vote is right on {last.vote:.1%}."
    )
    if last.independent - max(last.vote, last.majority) > _CLEAR_GAP:
        reading += " It falls short because they stumble on the same rows."
    if many:
        reading += f" A class can win without a majority; the real majority is right on {last.majority:.1%}."
    return Chart(
        "How near is the vote to one of independent members?", reading, figure, pd.DataFrame(map(asdict, points))
    )


def good_and_bad_chart(study: Study) -> Chart | None:
    found = sorted(((m.label, vote_split(study, m)) for m in with_a_vote(study)), key=lambda pair: pair[1].vote_error)
    if not found:
        return None
    names, splits = zip(*found, strict=True)
    parts = [
        ("A member's error", [s.member_error for s in splits], style.BLUE),
        ("Bad diversity", [s.bad for s in splits], style.ORANGE),
        ("Good diversity", [-s.good for s in splits], style.GREEN),
    ]
    figure = ledger(names, parts, ("The vote's error", [s.vote_error for s in splits]), error_title(study))
    name, best = max(found, key=lambda pair: pair[1].good - pair[1].bad)
    reading = (
        f"Disagreement is good where wrong members are outvoted, and bad where right ones are. The balance is best "
        f"for {name}: it takes {number(best.good)} off the members' error and adds {number(best.bad)}. {ON_CLASSES}"
    )
    table = pd.DataFrame({"method": name} | asdict(split) | {"vote_error": split.vote_error} for name, split in found)
    return Chart("Does the members' disagreement help or hurt?", reading, figure, table)


def margins_chart(study: Study, methods: Sequence[Method]) -> Chart | None:
    found = {method: held_out_margins(study, method) for method in methods}
    if not found:
        return None
    shares = {m: np.searchsorted(leads, _MARGINS + _MARGIN_ROUNDING) / len(leads) for m, leads in found.items()}
    traces = [
        go.Scatter(
            x=_MARGINS.tolist(),
            y=below.tolist(),
            mode="lines",
            name=plain(method.label, 34),
            line={"color": style.colour(study, method), "width": 2.5, "shape": "hv"},
            hovertemplate="%{y:.1%} of rows at %{x} or less",
        )
        for method, below in shares.items()
    ]
    figure = style.figure(
        traces,
        "Margin: from all votes for one wrong class (-1) to all for the right one (1)",
        "Rows with this margin or less",
        420,
        yaxis={"tickformat": ".0%"},
        shapes=[style.vertical_line(0, "Tie")],
        **style.SIDE_LEGEND,
    )
    best = min(found, key=lambda method: np.mean(found[method] <= 0))
    lost, narrow = (float(np.mean(found[best] <= limit)) for limit in (0, _NARROW + _MARGIN_ROUNDING))
    reading = (
        "A held-out row's margin is the true class's share of the vote less that of its strongest rival, so a curve "
        f"that stays low until far to the right is best. {best.label} loses or ties the fewest votes, on "
        f"{percent(lost)} of rows, and wins another {percent(narrow - lost)} narrowly, by {_NARROW} or less."
    )
    table = pd.concat(
        pd.DataFrame({"method": method.label, "margin": _MARGINS, "share_at_or_below": below})
        for method, below in shares.items()
    )
    return Chart("How clearly are the votes won?", reading, figure, table.reset_index(drop=True))


def strength_chart(study: Study) -> Chart | None:
    found = {method: each for method, each in forest_strengths(study).items() if not np.isnan(each.correlation)}
    if not found:
        return None
    correlations, strengths = [s.correlation for s in found.values()], [s.strength for s in found.values()]
    figure = style.figure(
        style.method_points(study, list(found), correlations, strengths),
        "Correlation between members (left is better)",
        "Strength (up is better)",
        380,
        xaxis={"range": [0, 1.03]},
        yaxis={"range": [min(0, min(strengths) - 0.05), 1.05]},
        **style.SIDE_LEGEND,
    )
    method = min(found, key=lambda method: np.nan_to_num(found[method].bound, nan=np.inf))
    best = found[method]
    bound = (
        f"Breiman's formula turns the two into a ceiling of {number(best.bound)} on the vote's error, the lowest "
        "here; the real error is usually far below it."
        if best.bound < 1
        else "Breiman's formula turns the two into a ceiling on the vote's error, but here it rules nothing out."
    )
    reading = (
        f"Strength is the mean margin, and correlation is how far members win and lose on the same rows. "
        f"{method.label} has strength {number(best.strength)} and correlation {number(best.correlation)}. {bound}"
    )
    table = pd.DataFrame({"method": m.label} | asdict(s) | {"error_bound": s.bound} for m, s in found.items())
    return Chart("Are a forest's members strong, and unrelated?", reading, figure, table)
