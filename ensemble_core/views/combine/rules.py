"""Ways to combine the ticked members, side by side."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import overlap, score_of
from ensemble_core.arrays import Array
from ensemble_core.engine.study import Study
from ensemble_core.methods.combiners.families import GREEDY, STACKING
from ensemble_core.methods.combiners.rules import RULES, Rule, Terms
from ensemble_core.metrics import Metric, defined_mean
from ensemble_core.stats.inference import LEVEL, Estimate, Interval, estimate, holm
from ensemble_core.views import style
from ensemble_core.views.combine.combinations import Growth, Members, Trial, coverage
from ensemble_core.views.results.leaderboard import axis_title
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import listed, number, percent

_KINDS = {
    "labels": ("Counts votes", style.BLUE, "circle"),
    "ranks": ("Counts ranks", style.PINK, "triangle-up"),
    "probabilities": ("Blends the outputs", style.GREEN, "square"),
    "trained": ("Learns a blend", style.ORANGE, "diamond"),
}
_WEIGHT_MEANINGS = {
    STACKING.name: "A weight near zero or below it marks a member that adds nothing which the others do not say; "
    "it may still be good alone. Members that are much alike share their weight, or trade it from fold to fold.",
    GREEDY.name: "A weight is the member's share of the picks, so the weights add up to 1; 0 means never picked.",
    "weighted": "A weight grows with the member's own accuracy, and is 0 if that is no better than chance.",
    "weighted_mean": "The weights add up to 1, and a member with half the squared error gets twice the weight.",
}


def _against(study: Study, scores: Array, reference: Array) -> tuple[list[Interval], Array]:
    """Each row of [row, fold] scores with the interval of its gap to the reference, and whether that gap is real."""
    gaps = estimate(scores - reference, overlap(study))
    around = zip(defined_mean(scores, 1), gaps.error, gaps.freedom, strict=True)
    return [Estimate(*parts).interval() for parts in around], holm(gaps.p) < LEVEL


def _describe_single(study: Study, members: Members, metric: Metric, single: float) -> str:
    scores = {member: score_of(study, member, metric).mean for member in members}
    best = max(members, key=lambda member: np.nan_to_num(metric.sign * scores[member], nan=-np.inf))
    if number(scores[best]) == number(single):
        return f"The best single member, {best.label}, gets {number(single)}. "
    return (
        f"The best single member, picked without the rows that score it, gets {number(single)} "
        f"(with hindsight it is {best.label}, at {number(scores[best])}). "
    )


def rules_chart(study: Study, trials: tuple[Trial, ...], growth: Growth, oracle: float, metric: Metric) -> Chart | None:
    column = study.metrics.index(metric)
    defined = [trial for trial in trials if not np.isnan(trial.scores[:, column]).all()]
    if not defined:
        return None
    ranked = sorted(defined, key=lambda trial: -metric.sign * float(defined_mean(trial.scores[:, column])))
    scores, real = _against(study, np.array([trial.scores[:, column] for trial in ranked]), growth.scores[0])
    single, labels = float(defined_mean(growth.scores[0])), [trial.way.label for trial in ranked]
    kinds = [trial.way.basis if isinstance(trial.way, Rule) else "trained" for trial in ranked]
    traces = [
        go.Scatter(
            x=[scores[row].mean for row in rows],
            y=rows,
            mode="markers",
            name=name,
            marker={"color": tint, "symbol": symbol, "size": 11},
            error_x=style.whiskers([scores[row] for row in rows]),
            hovertext=[number(scores[row].mean) for row in rows],
            hoverinfo="text",
        )
        for kind, (name, tint, symbol) in _KINDS.items()
        if (rows := [row for row, own in enumerate(kinds) if own == kind])
    ]
    references = {"Best single member": (single, "dot"), "Oracle": (oracle, "solid")}
    traces += [
        go.Scatter(
            x=[x, x],
            y=[-0.6, len(ranked) - 0.4],
            marker={"opacity": 0},  # markers make the axis leave room around the line
            name=f"{name}: {number(x)}",
            line=style.REFERENCE_LINE | {"dash": dash},
            hoverinfo="name",
        )
        for name, (x, dash) in references.items()
    ]
    layout = style.named_rows(labels)
    figure = style.figure(traces, axis_title(metric), **layout | {"height": layout["height"] + 50})
    ahead = [
        label
        for label, s, sure in zip(labels, scores, real, strict=True)
        if sure and metric.sign * (s.mean - single) > 0
    ]
    reading = (
        f"{labels[0]} scores best, at {number(scores[0].mean)}. "
        + _describe_single(study, growth.members, metric, single)
        + (f"Ahead of it by more than luck: {listed(ahead)}. " if ahead else "No lead over it is beyond luck. ")
        + "Each whisker is the 95% interval of the gap to it. The oracle peeks at the answer and takes the best "
        "member for each row, so it shows how much the members know between them, and cannot be used."
    )
    if study.task.classes and metric.name in ("log_loss", "roc_auc"):
        reading += f" Votes and ranks give only coarse probabilities, which {metric.label} punishes."
    records = [
        {"combination": label, metric.name: s.mean, "gap": s.mean - single, "gap_low": s.low - single}
        | {"gap_high": s.high - single}
        for label, s in zip(labels, scores, strict=True)
    ] + [{"combination": name, metric.name: x} for name, (x, _) in references.items()]
    return Chart("Which way of combining does best?", reading, figure, pd.DataFrame(records))


def growth_chart(study: Study, growth: Growth, metric: Metric) -> Chart | None:
    means = defined_mean(growth.scores, 1)
    if np.isnan(means).any():
        return None
    scores, real = _against(study, growth.scores[:-1], growth.scores[-1])
    scores.append(Interval(*[float(means[-1])] * 3))
    sizes, best = list(range(1, len(means) + 1)), int(np.argmax(metric.sign * means))
    line = go.Scatter(
        x=sizes,
        y=means,
        mode="lines+markers",
        line={"color": style.BLUE, "width": 2.5},
        marker={"size": 9},
        error_y=style.whiskers(scores),
        hovertemplate="%{y:.4~g} with %{x}<extra></extra>",
    )
    everyone = {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": means[-1], "y1": means[-1]}
    figure = style.figure(
        [line],
        "Members averaged, best first",
        axis_title(metric),
        xaxis={"dtick": 1 + len(sizes) // 20},
        shapes=[everyone | {"line": style.REFERENCE_LINE}],
    )
    if best == len(means) - 1:
        reading = f"Not here: the average of all {len(means)} scores best, at {number(means[-1])}."
    else:
        fewer = f"the best {best + 1} together score" if best else "the best member alone scores"
        reading = (
            f"{'Yes' if real[best] else 'Perhaps'}: {fewer} {number(means[best])}, against {number(means[-1])} for all "
            f"{len(means)}. That gap {'is beyond' if real[best] else 'could be'} luck. A best size picked by eye "
            "is a little flattered; greedy selection, under Rules, makes the choice fairly."
        )
    usual = [growth.members[member].label for member in np.argsort(growth.places, kind="stable")]
    reading += (
        " Each whisker is the 95% interval of the gap to using them all. Every fold finds its own order, without the "
        f"rows that score it; on average it runs {listed(usual, 6)}."
    )
    table = pd.DataFrame(
        {"members": size, metric.name: s.mean, "gap_low": s.low - means[-1], "gap_high": s.high - means[-1]}
        | {"usually_added": label}
        for size, s, label in zip(sizes, scores, usual, strict=True)
    )
    return Chart("Could a few members beat all of them?", reading, figure, table)


def weights_chart(study: Study, trial: Trial) -> Chart | None:
    if not trial.weights.size:
        return None
    order = np.argsort(-trial.weights.mean(axis=0), kind="stable")
    weights, labels = trial.weights[:, order], [trial.method.bases[member].label for member in order]
    means, rows = weights.mean(axis=0), np.arange(len(order))
    shown = weights[: study.design.folds]
    traces = [
        go.Bar(x=means, y=rows, orientation="h", name="Mean", marker_color=style.SKY, hovertemplate="%{x:.3~g}"),
        go.Scatter(
            x=shown.ravel(),
            y=np.tile(rows, len(shown)),
            mode="markers",
            name="One fold",
            marker={"color": style.RED, "size": 6},
            hovertemplate="%{x:.3~g}",
        ),
    ]
    layout = style.named_rows(labels)
    figure = style.figure(traces, "Weight", **layout | {"height": layout["height"] + 50})
    reading = (
        f"{trial.way.label} gives most say to {labels[0]} ({number(means[0])}) and least to {labels[-1]} "
        f"({number(means[-1])}). {_WEIGHT_MEANINGS[trial.way.name]}"
    )
    table = pd.DataFrame({"member": labels, "weight": means, "lowest": weights.min(0), "highest": weights.max(0)})
    return Chart("How much say does each member get?", reading, figure, table)


def declining_chart(tally: Array, terms: Terms) -> Chart:
    members, rules = len(tally) - 1, [RULES["plurality"], *(rule for rule in RULES.values() if rule.needs)]
    found = {rule.label: coverage(tally, rule, terms) for rule in rules}
    ladder = [coverage(tally, RULES["threshold"], Terms(threshold=votes / members)) for votes in range(1, members + 1)]
    path = go.Scatter(
        x=[step.answered for step in ladder],
        y=[step.reliability for step in ladder],
        mode="lines",
        name="Every threshold",
        line=style.REFERENCE_LINE,
        hoverinfo="skip",
    )
    # Rules often land on one spot, so each is an outline of its own size.
    points = [
        go.Scatter(
            x=[spot.answered],
            y=[spot.reliability],
            mode="markers",
            name=plain(label),
            marker={"color": tint, "symbol": "circle-open", "size": 9 + 5 * place, "line": {"width": 2.5}},
            hovertemplate="Answers %{x:.1%}, right on %{y:.1%} of those",
        )
        for place, ((label, spot), tint) in enumerate(zip(found.items(), style.PALETTE, strict=False))
    ]
    shares = {"tickformat": ".1~%"}
    figure = style.figure(
        [*points, path], "Rows answered (coverage)", "Right among those (reliability)", xaxis=shares, yaxis=shares
    )
    always, agreed = found[RULES["plurality"].label], found[RULES["unanimous"].label]
    reading = f"Answering every row, the vote is right on {percent(always.reliability)}. " + (
        f"All {members} members agree on {percent(agreed.answered)} of the rows, and are then right on "
        f"{percent(agreed.reliability)}. The declined rows could go to a person."
        if agreed.answered
        else f"The {members} members never all agree."
    )
    table = pd.DataFrame(
        {"rule": label, "right": spot.right, "wrong": spot.wrong, "declined": max(round(1 - spot.answered, 12), 0)}
        | {"reliability": spot.reliability}
        for label, spot in found.items()
    )
    return Chart("What is gained by declining the doubtful rows?", reading, figure, table)
