"""What an ensemble and its members make of two made-up columns."""

from collections.abc import Sequence
from typing import NamedTuple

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

_SHOWN_MEMBERS = 3
_REGIONS = [[0, style.faint(style.SKY, 0.12)], [1, style.faint(style.ORANGE, 0.3)]]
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
ROUND = Whole("Round", "learn_round", range(1, toys.ROUNDS + 1), 3)


class _Panel(NamedTuple):
    title: str
    boundary: Boundary
    sizes: Array | float = 5


def _maps(plane: Plane, panels: Sequence[_Panel]) -> go.Figure:
    """Two squares to a row."""
    rows = len(panels) // 2
    figure = style.figure([], height=30 + 330 * rows, showlegend=False)
    titles = [plain(panel.title, 26) for panel in panels]
    figure.set_subplots(rows, 2, subplot_titles=titles, horizontal_spacing=0.03, vertical_spacing=0.1)
    for place, panel in enumerate(panels):
        regions = go.Contour(
            x=SIDE,
            y=SIDE,
            z=panel.boundary.map,
            contours={"start": 0.5, "end": 0.5, "size": 1},
            colorscale=_REGIONS,
            line={"color": style.GREY, "width": 1.5, "smoothing": 0},
            showscale=False,
            hoverinfo="skip",
        )
        looks = {
            "color": [style.RED if label else style.BLUE for label in plane.labels],
            "symbol": ["diamond" if label else "circle" for label in plane.labels],
            "size": panel.sizes,
            "opacity": 0.9,
            "line": {"width": 0},
        }
        across, up = plane.points.T
        points = go.Scatter(x=across, y=up, mode="markers", marker=looks, hoverinfo="skip")
        row, column = divmod(place, 2)
        figure.add_traces([regions, points], row + 1, column + 1)
        square = {"visible": False, "range": [-1, 1], "constrain": "domain", "constraintoward": "top"}
        figure.update_yaxes(square, scaleanchor=figure.data[-1].xaxis, row=row + 1, col=column + 1)
    figure.update_xaxes(visible=False, range=[-1, 1], constrain="domain")
    return figure.update_annotations(font_size=13).update_layout(margin_t=45, dragmode=False)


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
        shown = [*list(self.members.items())[:_SHOWN_MEMBERS], (f"All {len(self.members)} together", self.whole)]
        return _maps(self.plane, [_Panel(f"{name}: {percent(each.accuracy)}", each) for name, each in shown])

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
            f"The stump of round {self.round} is wrong on {percent(now['weighted_error'])} of the weight, which earns "
            f"it a say of {now['say']:.2f}. The weighted vote so far gets {percent(now['vote_accuracy'])} of new "
            "points right."
        )

    def how_to_read(self) -> str:
        return (
            "Each round fits a stump, a tree of one question, attending most to the large dots. The dots that it "
            "misses grow next round."
        )

    def figure(self) -> go.Figure:
        plane = self.plane
        sizes = np.clip(6 * np.sqrt(plane.attention(self.round) * len(plane.points)), 2, 26)
        vote = _first(plane, self.round)
        panels = [
            _Panel(f"The stump of round {self.round}", plane.members[self.round - 1], sizes),
            _Panel(f"The vote so far: {percent(vote.accuracy)}", vote),
        ]
        return _maps(plane, panels)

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
