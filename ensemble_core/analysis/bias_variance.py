"""Error split into variance and the rest, from pairs of models trained on disjoint rows."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.scores import over_folds
from ensemble_core.arrays import Outputs
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import MOST_REPEATS, Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers, losses
from ensemble_core.stats.inference import Interval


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


def fitted_repeats(study: Study, method: Method, share: int = 2) -> int:
    """How many dealings of the folds have the method fitted on two such shares of each."""
    repeats = 0
    while study.has(share_fits(study, method, share, 2, repeats + 1)):
        repeats += 1
    return repeats


def bias_variance(
    study: Study, method: Method, share: int = 2, most_repeats: int = MOST_REPEATS
) -> BiasVariance | None:
    """For models trained on one in `share` of each training fold, from as many repeats as have been fitted."""
    repeats = min(fitted_repeats(study, method, share), most_repeats)
    if not repeats:
        return None
    fits = share_fits(study, method, share, 2, repeats)
    errors = []
    variances = []
    for one, other in zip(fits[::2], fits[1::2], strict=True):
        y = study.task.y[study.splits.test(one.part)]
        first = study.results[one].outputs
        second = study.results[other].outputs
        errors.append((losses(y, first).mean() + losses(y, second).mean()) / 2)
        variances.append(variance_between(first, second))
    error = np.array(errors)
    variance = np.array(variances)
    rows = round(np.mean([study.results[fit].rows for fit in fits]))
    terms = (over_folds(study, term, (min(term.mean(), 0), np.inf)) for term in (error, error - variance, variance))
    return BiasVariance(method, rows, *terms)
