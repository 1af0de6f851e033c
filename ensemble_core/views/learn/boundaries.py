"""The ideas behind ensembles, on made-up data."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.stats.condorcet import condorcet, condorcet_limit
from ensemble_core.views import style
from ensemble_core.views.learn.toys import LINE, SIDE, Corrections, Opinion, Plane, Spread, truth
from ensemble_core.views.style import Chart, plain
from ensemble_core.wording import number, percent

MOST_VOTERS = 101
_SHOWN_MEMBERS = 3
_SHOWN_CURVES = 12
_REGIONS = [[0, style.faint(style.SKY, 0.12)], [1, style.faint(style.ORANGE, 0.3)]]


class _Panel(NamedTuple):
    title: str
    opinion: Opinion
    sizes: Array | float = 5


def _chance(share: float) -> str:
    """A vote of many comes close to certainty, but rounding must not promise it."""
    return "over 99.9%" if share > 0.999 else "under 0.1%" if share < 0.001 else f"{share:.1%}"


def condorcet_chart(members: int, accuracy: float, correlation: float) -> Chart:
    sizes = range(1, MOST_VOTERS + 1, 2)
    independent, related = ([condorcet(size, accuracy, level) for size in sizes] for level in (0, correlation))
    vote, hover = condorcet(members, accuracy, correlation), "%{y:.1%} with %{x}"
    lines = (
        ("Your members", related, {"color": style.BLUE, "width": 3}),
        ("If they were independent", independent, {"color": style.GREEN, "dash": "dash", "width": 1.5}),
        ("One member", [accuracy] * len(sizes), style.REFERENCE_LINE),
    )
    traces = [
        go.Scatter(x=list(sizes), y=y, mode="lines", name=n, line=how, hovertemplate=hover) for n, y, how in lines
    ]
    spot = {"color": style.BLUE, "size": 14}
    traces.append(go.Scatter(x=[members], y=[vote], marker=spot, name="", showlegend=False, hovertemplate=hover))
    figure = style.figure(traces, "Members", "The majority is right", yaxis={"tickformat": ".0%"})
    reading = f"One member is right on {percent(accuracy)} of the rows, and a vote of {members} on {_chance(vote)}. "
    if accuracy == 0.5:
        reading += "Members that only guess gain nothing by voting."
    elif correlation == 1:
        reading += "Members that always agree are one member, however many there are."
    elif accuracy < 0.5:
        reading += "Members that are worse than a coin make each other worse."
    elif correlation:
        reading += (
            "Because they tend to fail together, the vote levels off however many are added, at "
            f"{_chance(condorcet_limit(accuracy, correlation))}. That is why ensembles make their members differ."
        )
    else:
        reading += "Independent members approach certainty. Real ones learn from the same rows: raise the correlation."
    table = pd.DataFrame({"members": sizes, "majority_right": related, "if_independent": independent})
    return Chart("When is a vote better than one voter?", reading, figure, table)


def _maps(plane: Plane, panels: Sequence[_Panel]) -> go.Figure:
    """Two squares to a row."""
    rows = len(panels) // 2
    figure = style.figure([], height=30 + 330 * rows, showlegend=False)
    titles = [plain(panel.title, 26) for panel in panels]
    figure.set_subplots(rows, 2, subplot_titles=titles, horizontal_spacing=0.03, vertical_spacing=0.1)
    for place, (_, opinion, sizes) in enumerate(panels):
        regions = go.Contour(
            x=SIDE,
            y=SIDE,
            z=opinion.map,
            contours={"start": 0.5, "end": 0.5, "size": 1},
            colorscale=_REGIONS,
            line={"color": style.GREY, "width": 1.5, "smoothing": 0},
            showscale=False,
            hoverinfo="skip",
        )
        looks = {
            "color": [style.RED if label else style.BLUE for label in plane.labels],
            "symbol": ["diamond" if label else "circle" for label in plane.labels],
            "size": sizes,
            "opacity": 0.9,
            "line": {"width": 0},
        }
        across, up = plane.points.T
        points = go.Scatter(x=across, y=up, mode="markers", marker=looks, hoverinfo="skip")
        figure.add_traces([regions, points], place // 2 + 1, place % 2 + 1)
        square = {"visible": False, "range": [-1, 1], "constrain": "domain", "constraintoward": "top"}
        figure.update_yaxes(square, scaleanchor=figure.data[-1].xaxis, row=place // 2 + 1, col=place % 2 + 1)
    figure.update_xaxes(visible=False, range=[-1, 1], constrain="domain")
    return figure.update_annotations(font_size=13).update_layout(margin_t=45, dragmode=False)


def _ensemble(plane: Plane, size: int) -> Opinion:
    opinion = plane.together[size - 1]
    assert opinion
    return opinion


def boundaries_chart(plane: Plane) -> Chart:
    count = len(plane.members)
    names = [base.label for base in plane.method.bases] if plane.method.spec.role == "combiner" else []
    names = names or [f"Member {place}" for place in range(1, count + 1)]
    whole, alone = _ensemble(plane, count), [member.accuracy for member in plane.members]
    shown = [*zip(names[:_SHOWN_MEMBERS], plane.members, strict=False), (f"All {count} together", whole)]
    figure = _maps(plane, [_Panel(f"{name}: {percent(opinion.accuracy)}", opinion) for name, opinion in shown])
    reading = (
        f"Alone, the members get {np.mean(alone):.1%} of new points right on average, and the best of them "
        f"{max(alone):.1%}; together they get {whole.accuracy:.1%}. The dots are the {len(plane.points)} training "
        "points, and the shading is the class that each model would answer. New points are judged by the true shape."
    )
    table = pd.DataFrame({"model": [*names, "Together"], "accuracy": [*alone, whole.accuracy]})
    return Chart("What do the members see, and what does the ensemble see?", reading, figure, table)


def adaboost_chart(plane: Plane, round: int) -> Chart:
    sizes = np.clip(6 * np.sqrt(plane.attention(round) * len(plane.points)), 2, 26)
    whole, errors, says = _ensemble(plane, round), plane.facts["round_errors"], plane.facts["weights"]
    panels = [
        _Panel(f"The stump of round {round}", plane.members[round - 1], sizes),
        _Panel(f"The vote so far: {percent(whole.accuracy)}", whole),
    ]
    reading = (
        f"Each round fits a stump, a tree of one question, attending most to the large dots. This one is wrong on "
        f"{percent(errors[round - 1])} of the weight, which earns it a say of {says[round - 1]:.2f}; the dots that "
        f"it misses grow next round. The weighted vote so far gets {percent(whole.accuracy)} of new points right."
    )
    rounds = range(1, len(says) + 1)
    accuracy = [_ensemble(plane, size).accuracy for size in rounds]
    table = pd.DataFrame({"round": rounds, "weighted_error": errors, "say": says, "vote_accuracy": accuracy})
    return Chart("How do weak members add up to a strong one?", reading, _maps(plane, panels), table)


def _curve(y: Array, name: str, line: dict[str, Any], **more: Any) -> go.Scatter:
    return go.Scatter(x=LINE, y=y, mode="lines", name=name, line=line, hoverinfo="skip", **more)


def _around_truth(x: Array, y: Array, traces: Sequence[go.Scatter]) -> go.Figure:
    dots = {"color": style.GREY, "size": 5}
    sample = go.Scatter(x=x, y=y, mode="markers", name="One sample", marker=dots, hoverinfo="skip")
    true = _curve(truth(LINE), "The true curve", {"color": style.GREEN, "dash": "dash", "width": 2.5})
    reach = max(2.0, 1.05 * float(np.abs(y).max()))
    return style.figure([sample, *traces, true], "A column", "The target", yaxis={"range": [-reach, reach]})


def corrections_chart(found: Corrections, round: int) -> Chart:
    errors = found.errors
    traces = [
        _curve(found.curves[round - 1], "Before this round", {"color": style.ORANGE, "width": 1.5}),
        _curve(found.curves[round], "After it", {"color": style.BLUE, "width": 3}),
    ]
    reading = (
        "It starts from the average. Each round fits one step to what is still missed, and adds half of that step. "
        f"After round {round}, the squared distance from the true curve is {number(errors[round])}, from "
        f"{number(errors[0])} at the start. It is least at round {errors.argmin()}"
        + ("; later rounds mostly chase the noise." if errors.argmin() < len(errors) - 1 else ".")
    )
    table = pd.DataFrame({"round": range(len(errors)), "squared_distance": errors})
    return Chart("How do small corrections add up to a curve?", reading, _around_truth(found.x, found.y, traces), table)


def spread_chart(chosen: Spread, single: Spread) -> Chart:
    """`single` is one tree of the same size, to compare with."""
    thin = {"color": style.faint(style.SKY, 0.55), "width": 1}
    traces = [
        _curve(curve, "Fits to fresh samples", thin, legendgroup="fits", showlegend=not place)
        for place, curve in enumerate(chosen.curves[:_SHOWN_CURVES])
    ]
    traces.append(_curve(chosen.curves.mean(axis=0), "The average fit", {"color": style.RED, "width": 3}))
    parts = {"noise": chosen.noise, "bias": chosen.bias, "variance": chosen.variance}
    reading = (
        "Noise is the scatter of the dots around the true curve, which no model can remove. Bias is how far the "
        "average fit lies from that curve, and variance is how far the fits scatter around their average. "
        f"Here {max(parts, key=parts.__getitem__)} is the largest part of the error."
    )
    table = pd.DataFrame(
        {"method": s.method.label, "noise": s.noise, "bias_squared": s.bias, "variance": s.variance}
        | {"squared_error": s.noise + s.bias + s.variance}
        for s in dict.fromkeys((single, chosen))
    )
    return Chart("Where does the error come from?", reading, _around_truth(chosen.x, chosen.y, traces), table)
