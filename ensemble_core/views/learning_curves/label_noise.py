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
from ensemble_core.views.learning_curves.curves import held_out_columns, score_lines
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
        return Request("Try wrong labels", about)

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
        moves = [f"from {number(clean)} to {number(noisy)}" for _, clean, noisy in ends]
        start = f"With {_WORST}% of the answers to learn from made wrong, {ends[0][0].label}"
        if len(ends) == 1:
            return f"{start} goes {moves[0]}."
        return f"{start} holds up best ({moves[0]}). {ends[-1][0].label} suffers most ({moves[-1]})."

    def how_to_read(self) -> str:
        spoiled = "changed to another class" if self.study.task.classes else "replaced by another row's number"
        return (
            f"Some targets of the training rows were {spoiled}; the rows that are scored keep theirs. The flatter a "
            "line, the less that method minds. Small gaps may be luck: the shading is one method's likely range (95%)."
        )

    def left_out(self) -> LeftOut:
        undefined = [method for method in self.methods if method not in self.curves]
        return {**not_refitted(self), f"{self.metric.label} is undefined": undefined}

    def figure(self) -> go.Figure:
        across = {"tickvals": [0, *_PERCENTAGES], "ticksuffix": "%"}
        return score_lines(self.curves, "Training rows given a wrong answer", self.metric, across)

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(
            {"method": method.label, "percent_spoiled": percentage} | held_out_columns(score)
            for method, curve in self.curves.items()
            for percentage, score in curve.items()
        )
