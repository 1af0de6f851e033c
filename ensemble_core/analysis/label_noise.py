"""Scores as a growing share of the training targets is spoiled. Held-out targets are never touched."""

import numpy as np

from ensemble_core.analysis.scores import over_folds, score_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval

PERCENTAGES = (5, 10, 20, 30)


def noise_fits(study: Study, method: Method, percentages: tuple[int, ...] = PERCENTAGES) -> list[Fit]:
    parts = study.splits.outer(study.design.repeats)
    return [Fit(method, part._replace(noise=percentage)) for percentage in percentages for part in parts]


def noise_curve(study: Study, method: Method, metric: Metric) -> dict[int, Interval]:
    """The held-out score at each percentage that is ready. At 0 it is the leaderboard's."""
    column, curve = study.metrics.index(metric), {0: score_of(study, method, metric)}
    for percentage in PERCENTAGES:
        if study.has(fits := noise_fits(study, method, (percentage,))):
            scores = np.array([study.results[fit].scores[column] for fit in fits])
            curve[percentage] = over_folds(study, scores, metric.bounds)
    return curve


def one_of_each_idea(methods: list[Method]) -> list[Method]:
    """The first of each way to build a model, such as in parallel or in series."""
    kinds = {(method.spec.idea, method.spec.voters): method for method in reversed(methods)}
    return [method for method in methods if method in kinds.values()]
