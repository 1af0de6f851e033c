"""Trees and their ensembles, fitted to noisy samples of a known curve."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.arrays import Array
from ensemble_core.views import style
from ensemble_core.views.learn import toys
from ensemble_core.views.learn.boundaries import PROJECTED, ROUND
from ensemble_core.views.learn.toys import LINE, Spread, truth
from ensemble_core.views.options import OneOf, Share
from ensemble_core.views.view import View
from ensemble_core.wording import number

_SHOWN_CURVES = 12
_ONE_TREE = "tree"
_METHODS = {_ONE_TREE: "One tree", "bagging:tree": "Bagged trees", "gbdt@learning_rate=0.3": "Boosted trees"}
_LEAVES = (2, 4, 8, 16, 32)


def _curve(y: Array, name: str, line: dict[str, Any], **more: Any) -> go.Scatter:
    return go.Scatter(x=LINE, y=y, mode="lines", name=name, line=line, hoverinfo="skip", **more)


def _around_truth(x: Array, y: Array, traces: Sequence[go.Scatter]) -> go.Figure:
    dots = {"color": style.GREY, "size": 8}
    sample = go.Scatter(x=x, y=y, mode="markers", name="One sample", marker=dots, hoverinfo="skip")
    true = _curve(truth(LINE), "The true curve", {"color": style.GREEN, "dash": "dash", "width": 3})
    reach = max(1.6, 1.05 * float(np.abs(y).max()))
    return style.figure(
        [sample, *traces, true], "A column", "The target", 480, yaxis={"range": [-reach, reach]}, font=PROJECTED
    )


class GradientRounds(View):
    id = "learn_gradient_boosting"
    tab = "Gradient boosting"
    question = "How do small corrections add up to a curve?"
    round = ROUND

    def finding(self) -> str:
        errors = toys.corrections().errors
        later = "; later rounds mostly chase the noise" if errors.argmin() < len(errors) - 1 else ""
        return (
            f"After round {self.round}, the squared distance from the true curve is {number(errors[self.round])}, from "
            f"{number(errors[0])} at the start. It is least at round {errors.argmin()}{later}."
        )

    def how_to_read(self) -> str:
        return (
            "It starts from the average. Each round fits one step to what is still missed, and adds half of that step."
        )

    def figure(self) -> go.Figure:
        found = toys.corrections()
        traces = [
            _curve(
                found.curves[self.round - 1], "Before this round", {"color": style.faint(style.RED, 0.35), "width": 2.5}
            ),
            _curve(found.curves[self.round], "After it", {"color": style.RED, "width": 4}),
        ]
        return _around_truth(found.x, found.y, traces)

    def table(self) -> pd.DataFrame:
        errors = toys.corrections().errors
        return pd.DataFrame({"round": range(len(errors)), "squared_distance": errors})


class NoiseBiasVariance(View):
    id = "learn_bias_variance"
    tab = "Noise, bias and variance"
    question = "Where does the error come from?"
    method: OneOf[str] = OneOf(
        "Method", "learn_fitter", lambda _: {id: id for id in _METHODS}, label_of=_METHODS.__getitem__
    )
    leaves: OneOf[int] = OneOf("Leaves of each tree", "leaves", lambda _: {n: n for n in _LEAVES}, usual=lambda _: 8)
    noise = Share(
        "Noise",
        "learn_noise",
        range(0, 81, 20),
        0.4,
        help="The typical distance of a dot from the true curve, as a share of the curve's peak.",
    )

    @property
    def spread(self) -> Spread:
        return toys.spread(self.method, self.leaves, self.noise)

    def finding(self) -> str:
        terms = {"noise": self.spread.noise, "bias": self.spread.bias, "variance": self.spread.variance}
        return f"Here {max(terms, key=terms.__getitem__)} is the largest part of the error."

    def how_to_read(self) -> str:
        return (
            "Noise is the scatter of the dots around the true curve, which no model can remove. Bias is how far the "
            "average fit lies from that curve, and variance is how far the fits scatter around their average."
        )

    def figure(self) -> go.Figure:
        spread = self.spread
        thin = {"color": style.faint(style.SKY, 0.55), "width": 1}
        traces = [
            _curve(curve, "Fits to fresh samples", thin, legendgroup="fits", showlegend=not place)
            for place, curve in enumerate(spread.curves[:_SHOWN_CURVES])
        ]
        traces.append(_curve(spread.curves.mean(axis=0), "The average fit", {"color": style.BLUE, "width": 4}))
        return _around_truth(spread.x, spread.y, traces)

    def table(self) -> pd.DataFrame:
        """Beside one tree of the same size."""
        spreads = (toys.spread(id, self.leaves, self.noise) for id in dict.fromkeys((_ONE_TREE, self.method)))
        rows = [(s.method.label, s.noise, s.bias, s.variance, s.noise + s.bias + s.variance) for s in spreads]
        return pd.DataFrame(rows, columns=["method", "noise", "bias_squared", "variance", "squared_error"])

    def text_tables(self) -> tuple[pd.DataFrame, ...]:
        texts = self.table().set_index("method").map(number).reset_index()
        return (texts.set_axis(["Method", "Noise", "+ Bias (squared)", "+ Variance", "= Squared error"], axis=1),)

    def footnote(self) -> str:
        return (
            "Try bagging on large trees, which lowers their variance, and boosting on small ones, which lowers their "
            "bias. Gradient boosting treats close points as one, so even its large trees are fairly steady."
        )
