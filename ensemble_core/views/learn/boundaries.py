"""What an ensemble and its members make of two made-up columns."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.views import style
from ensemble_core.views.learn import toys
from ensemble_core.views.learn.toys import SIDE, Boundary, Plane
from ensemble_core.views.options import OneOf, Share, Whole
from ensemble_core.views.style import plain
from ensemble_core.views.view import View
from ensemble_core.wording import percent

_PANEL_PIXELS = 420
_PANELS = ([0, 0.485], [0.515, 1])
PROJECTED = style.FONT | {"size": 16}
"""Type that can be read from the back of a room."""
_KEY = {"itemsizing": "constant", "itemwidth": 40, "xref": "paper", "yref": "paper", "y": 0}
_PEACH = "#ff9a4d"
_REGIONS = [[0, style.faint(style.BLUE, 0.1)], [1, style.faint(_PEACH, 0.32)]]
_ENSEMBLES = {
    "bagging:tree": "Bagged trees",
    "random_forest": "Random forest",
    "extra_trees": "Extra trees",
    "adaboost:stump": "AdaBoost of stumps",
    "voting:tree+linear+knn": "A vote of different learners",
    "stacking:tree+linear+knn": "Stacking of different learners",
}
_SHAPE: OneOf[str] = OneOf("True shape", "learn_shape", lambda _: {name.lower(): name for name in toys.SHAPES})
_WRONG_LABELS = Share("Wrong labels", "learn_wrong", range(0, 31, 5), 0.05)
ROUND = Whole("Round", "learn_round", range(1, toys.ROUNDS + 1), 3, plays=True)


class _Panel(NamedTuple):
    title: str
    boundary: Boundary
    sizes: Array | float = 8


def _maps(plane: Plane, shape: str, panels: Sequence[_Panel]) -> go.Figure:
    """Two squares, side by side."""
    traces = []
    titles = []
    axes = {}
    for panel, suffix, domain in zip(panels, ("", "2"), _PANELS, strict=True):
        for trace in _map(plane, shape, panel):
            traces.append(trace.update(xaxis=f"x{suffix}", yaxis=f"y{suffix}", hoverinfo="skip"))
            trace.update(showlegend=bool(trace.name) and not suffix)
        square = {"visible": False, "range": [-1, 1], "constrain": "domain"}
        axes[f"xaxis{suffix}"] = square | {"domain": domain, "anchor": f"y{suffix}"}
        axes[f"yaxis{suffix}"] = square | {
            "anchor": f"x{suffix}",
            "scaleanchor": f"x{suffix}",
            "constraintoward": "top",
        }
        text = f"<b>{plain(panel.title)}</b><br>{percent(panel.boundary.accuracy)} of new points right"
        above = {
            "xref": "paper",
            "x": sum(domain) / 2,
            "yref": "paper",
            "y": 1,
            "yanchor": "bottom",
            "xanchor": "center",
        }
        titles.append(above | {"text": text, "showarrow": False})
    margin = {"l": 0, "r": 0, "t": 46, "b": 40}
    height = _PANEL_PIXELS + margin["t"] + margin["b"]
    layout: dict[str, Any] = axes | {"legend": _KEY}
    return style.figure(
        traces, height=height, margin=margin, annotations=titles, font=PROJECTED, dragmode=False, **layout
    )


def _map(plane: Plane, shape: str, panel: _Panel) -> list[go.Contour | go.Scatter]:
    """What the model would answer, the true boundary, and the training points."""
    regions = go.Contour(
        x=SIDE.round(4),
        y=SIDE.round(4),
        z=panel.boundary.map.astype(float).round(3),
        contours={"start": 0.5, "end": 0.5, "size": 1},
        colorscale=_REGIONS,
        line={"color": style.GREY, "width": 1.5, "smoothing": 0},
        showscale=False,
    )
    across, up = toys.OUTLINES[shape]
    look = {"color": style.GREEN, "dash": "dash", "width": 3}
    traces = [regions, go.Scatter(x=across, y=up, mode="lines", name="True boundary", line=look)]
    sizes = np.broadcast_to(panel.sizes, len(plane.labels))
    for label, (name, colour, symbol) in enumerate(
        (("Class A", style.BLUE, "circle"), ("Class B", style.RED, "diamond"))
    ):
        own = plane.labels == label
        dots = {"color": colour, "symbol": symbol, "size": sizes[own].tolist(), "opacity": 0.9, "line": {"width": 0}}
        traces.append(
            go.Scatter(x=plane.points[own, 0], y=plane.points[own, 1], mode="markers", name=name, marker=dots)
        )
    return traces


def _first(plane: Plane, size: int) -> Boundary:
    """The ensemble of this many members."""
    boundary = plane.together[size - 1]
    assert boundary
    return boundary


class Boundaries(View):
    id = "learn_boundaries"
    tab = "Boundaries"
    question = "What do the members see, and what does the ensemble see?"
    method: OneOf[str] = OneOf(
        "Ensemble", "learn_ensemble", lambda _: {id: id for id in _ENSEMBLES}, label_of=_ENSEMBLES.__getitem__
    )
    member: OneOf[str] = OneOf("Member to show", "learn_member", lambda view: dict(enumerate(view.members, 1)))
    shape = _SHAPE
    wrong_labels = _WRONG_LABELS

    @property
    def plane(self) -> Plane:
        return toys.plane(self.method, self.shape, self.wrong_labels)

    @property
    def whole(self) -> Boundary:
        return _first(self.plane, len(self.plane.members))

    @property
    def members(self) -> dict[str, Boundary]:
        plane = self.plane
        if plane.method.spec.role == "combiner":
            return {base.label: member for base, member in zip(plane.method.bases, plane.members, strict=True)}
        return {f"Member {place}": member for place, member in enumerate(plane.members, 1)}

    def finding(self) -> str:
        alone = [member.accuracy for member in self.plane.members]
        return (
            f"Alone, the members get {np.mean(alone):.1%} of new points right on average, and the best of them "
            f"{max(alone):.1%}; together they get {self.whole.accuracy:.1%}."
        )

    def how_to_read(self) -> str:
        return (
            f"The dots are the {len(self.plane.points)} training points, and the shading is the class that each model "
            "would answer. New points are judged by the true shape."
        )

    def figure(self) -> go.Figure:
        panels = [
            _Panel(self.member, self.members[self.member]),
            _Panel(f"All {len(self.members)} together", self.whole),
        ]
        return _maps(self.plane, self.shape, panels)

    def table(self) -> pd.DataFrame:
        models = self.members | {"Together": self.whole}
        return pd.DataFrame({"model": name, "accuracy": model.accuracy} for name, model in models.items())


class AdaBoostRounds(View):
    id = "learn_adaboost"
    tab = "AdaBoost"
    question = "How do weak members add up to a strong one?"
    round = ROUND
    shape = _SHAPE
    wrong_labels = _WRONG_LABELS

    @property
    def plane(self) -> Plane:
        return toys.plane("adaboost:stump", self.shape, self.wrong_labels, toys.ROUNDS)

    def finding(self) -> str:
        now = self.table().iloc[self.round - 1]
        return (
            f"Counting large dots more, the stump of round {self.round} gets {percent(now['weighted_error'])} wrong, "
            f"so it gets {now['say']:.2f} votes. All the stumps so far get {percent(now['vote_accuracy'])} of new "
            "points right."
        )

    def how_to_read(self) -> str:
        return (
            "Each round fits a stump, a tree of one question, attending most to the large dots. The dots that it "
            "misses grow next round."
        )

    def figure(self) -> go.Figure:
        plane = self.plane
        sizes = np.clip(8 * np.sqrt(plane.attention(self.round) * len(plane.points)), 3, 30)
        vote = _first(plane, self.round)
        panels = [
            _Panel(f"The stump of round {self.round}", plane.members[self.round - 1], sizes),
            _Panel("The vote so far", vote),
        ]
        return _maps(plane, self.shape, panels)

    def table(self) -> pd.DataFrame:
        plane = self.plane
        rounds = range(1, len(plane.members) + 1)
        return pd.DataFrame(
            {
                "round": rounds,
                "weighted_error": plane.facts["round_errors"],
                "say": plane.facts["weights"],
                "vote_accuracy": [_first(plane, size).accuracy for size in rounds],
            }
        )
