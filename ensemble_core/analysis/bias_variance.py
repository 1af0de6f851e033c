"""Error split into variance and the rest, from pairs of models trained on disjoint rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.scores import over_folds
from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.splits import SLICES, Part
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import fitted_repeats, share_fits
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


def variance_between(first: Outputs, second: Outputs) -> Array:
    """By row, half the loss of one model against another: Kohavi and Wolpert's variance, or the ordinary one.

    The two must be trained on disjoint rows. Bootstrap samples share rows, and so understate it.
    """
    return losses(answers(first), second) / 2


def bias_variance(
    study: Study, method: Method, share: int = 2, most_repeats: int = MOST_REPEATS
) -> BiasVariance | None:
    """For models trained on one in `share` of each training fold, from as many folds as have been fitted."""
    repeats = fitted_repeats(study, method, share)
    if repeats is None:
        return None
    fits = share_fits(study, method, share, 2, min(repeats, most_repeats))
    intervals = _intervals(study, _terms_by_fold(study, fits))
    return BiasVariance(method, round(np.mean([study.results[fit].rows for fit in fits])), *intervals)


def errs_clearly_less(study: Study, method: Method, other: Method) -> bool:
    """On halves of the training rows, fold by fold. Both must have been fitted on them."""
    repeats = min(fitted_repeats(study, each, 2) or 0 for each in (method, other))
    own, others = (_terms_by_fold(study, share_fits(study, each, 2, 2, repeats)) for each in (method, other))
    saved, _, _ = _intervals(study, {part: others[part] - own[part] for part in own})
    return saved.low > 0


def _terms_by_fold(study: Study, fits: Sequence[Fit]) -> dict[Part, Array]:
    """The fits are two to a fold."""
    return {one.part: _terms_by_row(study, one, other) for one, other in zip(fits[::2], fits[1::2], strict=True)}


def _intervals(study: Study, by_row: Mapping[Part, Array]) -> list[Interval]:
    """Of each term's mean."""
    by_fold = np.column_stack([terms.mean(axis=1) for terms in by_row.values()])
    jackknives: Sequence[Array | None] = [None] * len(by_fold)
    if len(by_row) < study.design.folds:
        sliced = [_means_without_each_slice(terms, study.splits.slices(part)) for part, terms in by_row.items()]
        jackknives = list(np.stack(sliced, axis=1))
    return [
        over_folds(study, term, (min(term.mean(), 0), np.inf), jackknife)
        for term, jackknife in zip(by_fold, jackknives, strict=True)
    ]


def _terms_by_row(study: Study, one: Fit, other: Fit) -> Array:
    """[(error, bias, variance), held-out row], for the models of two disjoint shares."""
    y = study.task.y[study.splits.test(one.part)]
    first = study.results[one].outputs
    second = study.results[other].outputs
    error = np.mean([losses(y, first), losses(y, second)], axis=0)
    variance = variance_between(first, second)
    return np.array([error, error - variance, variance])


def _means_without_each_slice(terms: Array, slices: Array) -> Array:
    """[term, slice]"""
    return np.column_stack([terms[:, slices != place].mean(axis=1) for place in range(SLICES)])
