"""Scores as a growing share of the training targets is spoiled. Held-out targets are never touched."""

from functools import cached_property

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from ensemble_core.analysis.scores import over_folds, score_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval
from ensemble_core.views import marks, style
from ensemble_core.views.learning_curves.curves import held_out_columns
from ensemble_core.views.options import METRIC
from ensemble_core.views.refits import contrasting_methods, not_refitted
from ensemble_core.views.view import UNDEFINED, LeftOut, Request, Unavailable, View
from ensemble_core.wording import number

_PERCENTAGES = (5, 10, 20, 30)
_WORST = _PERCENTAGES[-1]


def _noisy_fits(study: Study, method: Method, percentage: int) -> list[Fit]:
    return [Fit(method, part._replace(noise=percentage)) for part in study.splits.outer(study.design.repeats)]


def _noise_curve(study: Study, method: Method, metric: Metric) -> dict[int, Interval]:
    """The held-out score at each percentage. At 0 it is the leaderboard's."""
    column = study.metrics.index(metric)
    curve = {0: score_of(study, method, metric)}
    for percentage in _PERCENTAGES:
        scores = np.array([study.results[fit].scores[column] for fit in _noisy_fits(study, method, percentage)])
        curve[percentage] = over_folds(study, scores, metric.bounds)
    return curve


class WrongLabels(View):
    id = "wrong_labels"
    tab = "Wrong labels"
    question = "Which methods stand up to wrong labels?"
    expert = True
    metric = METRIC
    methods = contrasting_methods("noisy_methods")

    def fits(self) -> list[Fit]:
        return [
            fit
            for method in self.methods
            for percentage in _PERCENTAGES
            for fit in _noisy_fits(self.study, method, percentage)
        ]

    def request(self) -> Request:
        about = "See how each method scores when some of its training targets are made wrong on purpose."
        return Request("Fit with wrong labels", about)

    @cached_property
    def curves(self) -> dict[Method, dict[int, Interval]]:
        curves = {method: _noise_curve(self.study, method, self.metric) for method in self.methods}
        curves = {method: curve for method, curve in curves.items() if not pd.isna(curve[0].mean - curve[_WORST].mean)}
        if not curves:
            raise Unavailable(UNDEFINED)
        return curves

    def finding(self) -> str:
        ends = [(method, curve[0].mean, curve[_WORST].mean) for method, curve in self.curves.items()]
        ends.sort(key=lambda end: self.metric.sign * (end[1] - end[2]))
        moves = [f"{method.label} goes from {number(clean)} to {number(noisy)}" for method, clean, noisy in ends]
        moved = moves[0] if len(moves) == 1 else f"{moves[0]} and loses least, while {moves[-1]} and loses most"
        spoiled = "changed to another class" if self.study.task.classes else "replaced by another row's number"
        return f"With {_WORST}% of the training targets {spoiled}, {moved}."

    def how_to_read(self) -> str:
        return "The held-out rows keep their own targets. Small gaps may be luck."

    def left_out(self) -> LeftOut:
        undefined = [method for method in self.methods if method not in self.curves]
        return {**not_refitted(self), f"{self.metric.label} is undefined": undefined}

    def figure(self) -> go.Figure:
        traces = []
        for method, curve in self.curves.items():
            traces += marks.banded_curve(self.study, method, list(curve), list(curve.values()), len(self.curves))
        axis = {"tickvals": [0, *_PERCENTAGES], "ticksuffix": "%"}
        titles = ("Training targets spoiled on purpose", marks.metric_title(self.metric))
        return style.figure(traces, *titles, 460, xaxis=axis, **style.SIDE_LEGEND)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "percent_spoiled": percentage} | held_out_columns(score)
            for method, curve in self.curves.items()
            for percentage, score in curve.items()
        )
