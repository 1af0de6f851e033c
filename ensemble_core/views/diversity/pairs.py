"""How good and how different an ensemble's members are."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.diversity import ballots, diversities, member_pairs
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean
from ensemble_core.stats.diversity import CLASS_MEASURES, NUMBER_MEASURES, Measure, over_pairs
from ensemble_core.views import style
from ensemble_core.views.marks import error_title
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import listed, number, percent

_MEMBERS_IN_HEAT_MAP = 30
_MEMBERS_IN_CLOUD = 16


def teamwork_chart(study: Study) -> Chart | None:
    found = sorted(diversities(study), key=lambda each: each.ensemble_error)
    if not found:
        return None
    alone, together = [each.member_error for each in found], [each.ensemble_error for each in found]
    rows = list(range(len(found)))
    links = go.Scatter(
        x=[x for pair in zip(alone, together, strict=True) for x in (*pair, None)],
        y=[y for row in rows for y in (row, row, None)],
        mode="lines",
        line={"color": style.faint(style.GREY, 0.5), "width": 3},
        showlegend=False,
        hoverinfo="skip",
    )
    ends = [
        go.Scatter(x=x, y=rows, mode="markers", name=name, marker=look | {"size": 13}, hovertemplate="%{x:.4~g}")
        for name, x, look in (
            ("The ensemble", together, {"color": style.BLUE}),
            ("Its average member, alone", alone, {"color": style.ORANGE, "symbol": "diamond"}),
        )
    ]
    names = [each.method.label for each in found]
    figure = style.figure([links, *ends], f"{error_title(study)} (left is better)", **style.named_rows(names))
    most = max(found, key=lambda each: each.member_error - each.ensemble_error)
    reading = (
        f"The gap is what the members gain by making different mistakes. It is widest for {most.method.label}: "
        f"its members' error is {number(most.member_error)} alone and {number(most.ensemble_error)} together."
    )
    table = pd.DataFrame({"method": names, "member_error": alone, "ensemble_error": together})
    return Chart("Is the ensemble better than its members?", reading, figure, table)


def heat_map(study: Study, method: Method) -> Chart:
    pairs = member_pairs(study, method, _MEMBERS_IN_HEAT_MAP)
    count, classes = len(pairs.names), bool(study.task.classes)
    ticks = {"tickvals": list(range(count)), "ticktext": [plain(name, 18) for name in pairs.names], "showgrid": False}
    lowest = min(float(np.nanmin(over_pairs(pairs.likeness), initial=1)), 0.9)
    heat = go.Heatmap(
        z=np.where(np.eye(count), np.nan, pairs.likeness).round(4).tolist(),
        zmin=lowest,
        zmax=1,
        colorscale="Cividis",
        colorbar={
            "title": {"text": "Agree" if classes else "Correlation"},
            "tickformat": ".0%" if classes else ".2f",
            "thickness": 14,
        },
        texttemplate=("%{z:.0%}" if classes else "%{z:.2f}") if count <= 10 else None,
        hovertemplate="%{z:.3f}<extra></extra>",
        hoverongaps=False,
        xgap=1,
        ygap=1,
    )
    title = "" if method.spec.role == "combiner" else "Member"
    figure = style.figure([heat], title, title, 500, xaxis=ticks, yaxis=ticks | {"autorange": "reversed"})
    mean = float(defined_mean(over_pairs(pairs.likeness)))
    finding = (
        f"give the same class on {percent(mean)} of rows"
        if classes
        else f"have errors that correlate at {number(mean)}"
    )
    reading = (
        f"On average, two members of {method.label} {finding}. Dark pairs differ most, and add most to each other. "
        f"Shown: {count} members on {pairs.rows:,} held-out rows."
    )
    table = pd.DataFrame(pairs.likeness, pd.Index(pairs.names, name="member"), pairs.names).reset_index()
    return Chart("Which members make the same mistakes?", reading, figure, table)


def kappa_error_chart(study: Study, methods: tuple[Method, ...]) -> Chart | None:
    """For numbers, the correlation of errors stands in for kappa."""
    teams: dict[object, list[Method]] = {}
    for method in methods:  # combiners of the same methods would hide each other's dots
        teams.setdefault(method.bases if method.spec.role == "combiner" else method, []).append(method)
    clouds, frames, errors = [], [], {}
    for method, *others in teams.values():
        label = listed(each.label for each in (method, *others))
        pairs = member_pairs(study, method, _MEMBERS_IN_CLOUD)
        errors[label] = np.mean([ballot.member_errors.mean() for ballot in ballots(study, method)])
        x = over_pairs(pairs.likeness if pairs.kappa is None else pairs.kappa)
        y = over_pairs((pairs.errors[:, None] + pairs.errors) / 2)
        look = style.marker(study, method, 8 if len(x) > 30 else 12) | {"opacity": 0.55 if len(x) > 30 else 1}
        name = plain(label, 34)
        clouds.append(
            go.Scatter(
                x=x.astype(np.float32), y=y, mode="markers", name=name, marker=look, hovertemplate="%{x:.2f}, %{y:.3~g}"
            )
        )
        frames.append(pd.DataFrame({"method": label, "agreement": x, "error": y}))
    if not frames:
        return None
    table = pd.concat(frames, ignore_index=True)
    means, measure = table.groupby("method").mean(), "kappa" if study.task.classes else "correlation of errors"
    legend = {"showlegend": True, "legend": {"itemsizing": "constant"}}
    figure = style.figure(
        clouds, f"How alike the two members are ({measure})", "The pair's average error", 480, **legend
    )
    reading = (
        "Each dot is a pair of members; the bottom left, different and accurate, is best. Likeness is 1 for members "
        "that always agree, and 0 for ones that agree only by chance."
    )
    if means["agreement"].notna().any():
        reading += (
            f" The members of {means['agreement'].idxmin()} are the least alike ({measure} "
            f"{number(means['agreement'].min())}). Over all the folds, those of "
            f"{min(errors, key=errors.__getitem__)} err least."
        )
    return Chart("Are the members both good and different?", reading, figure, table)


def ambiguity_chart(study: Study) -> Chart | None:
    found = sorted(diversities(study), key=lambda each: each.measures.get("average_error", 0))
    if study.task.classes or not found:
        return None
    parts = {
        "average_error": ("Error of the members' plain average", style.BLUE),
        "ambiguity": ("Removed by averaging (ambiguity)", style.GREEN),
    }
    bars = [
        go.Bar(
            x=[each.measures[key] for each in found],
            y=list(range(len(found))),
            orientation="h",
            name=name,
            marker_color=tint,
            hovertemplate="%{x:.4~g}",
        )
        for key, (name, tint) in parts.items()
    ]
    names = [each.method.label for each in found]
    figure = style.figure(bars, "Mean squared error of a member alone", barmode="stack", **style.named_rows(names))
    most = max(found, key=lambda each: each.measures["ambiguity"])
    reading = (
        f"A whole bar is the error of an average member; averaging removes exactly as much as the members disagree. "
        f"For {most.method.label}, that is {number(most.measures['ambiguity'])} "
        f"of {number(most.measures['member_error'])}."
    )
    table = pd.DataFrame({"method": each.method.label} | each.measures for each in found)
    return Chart("How much error does averaging remove?", reading, figure, table)


def measures_table(study: Study) -> pd.DataFrame:
    return pd.DataFrame(
        {"Ensemble": each.method.label} | {measure.label: each.measures[measure.name] for measure in measures_of(study)}
        for each in diversities(study)
    )


def measures_of(study: Study) -> tuple[Measure, ...]:
    return CLASS_MEASURES if study.task.classes else NUMBER_MEASURES
