"""Error split into variance and the rest, from pairs of models trained on disjoint rows."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.inference import Interval
from ensemble_core.analysis.scores import over_folds
from ensemble_core.arrays import Outputs
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers, losses


@dataclass(frozen=True)
class BiasVariance:
    """In 0-1 or squared loss. The means add up: error = bias + variance, where bias includes the noise."""

    method: Method
    rows: int
    error: Interval
    bias: Interval
    variance: Interval


def variance_between(first: Outputs, second: Outputs) -> float:
    """Half the loss of one model against another: Kohavi and Wolpert's variance, or the ordinary one.

    The two must be trained on disjoint rows. Bootstrap samples share rows, and so understate it.
    """
    return float(losses(answers(first), second).mean()) / 2


def bias_variance(study: Study, method: Method, share: int = 2) -> BiasVariance | None:
    """For models trained on one in `share` of each training fold, from as many repeats as have been fitted."""
    repeats = 0
    while study.has(share_fits(study, method, share, 2, repeats + 1)):
        repeats += 1
    if not repeats:
        return None
    fits, errors, variances = share_fits(study, method, share, 2, repeats), [], []
    for one, other in zip(fits[::2], fits[1::2], strict=True):
        y = study.task.y[study.splits.test(one.part)]
        first, second = study.results[one].outputs, study.results[other].outputs
        errors.append((losses(y, first).mean() + losses(y, second).mean()) / 2)
        variances.append(variance_between(first, second))
    error, variance = np.array(errors), np.array(variances)
    rows = round(np.mean([study.results[fit].rows for fit in fits]))
    parts = (over_folds(study, part, (min(part.mean(), 0), np.inf)) for part in (error, error - variance, variance))
    return BiasVariance(method, rows, *parts)


def decompositions(study: Study) -> list[BiasVariance]:
    """Of every method that has one, lowest error first."""
    found = (bias_variance(study, method) for method in study.scored)
    return sorted((parts for parts in found if parts), key=lambda parts: parts.error.mean)
