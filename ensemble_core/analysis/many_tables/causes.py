"""Why ensembles win, table by table, in shares that tables of any units can be compared by."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.analysis.diversity import diversity
from ensemble_core.analysis.scores import bases_of, score_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import defined_mean

WRONG_PERCENT = 20
"""The most that Dietterich (2000) spoiled, and where his methods differed most."""


@dataclass(frozen=True)
class Cut:
    """An ensemble beside the learner that it is built on, as in Bauer and Kohavi (1999)."""

    ensemble: BiasVariance
    learner: BiasVariance

    @property
    def bias(self) -> float:
        return share_saved(self.learner.bias.mean, self.ensemble.bias.mean)

    @property
    def variance(self) -> float:
        return share_saved(self.learner.variance.mean, self.ensemble.variance.mean)


@dataclass(frozen=True)
class Teamwork:
    """How unlike an ensemble's members are, and what combining them gains."""

    method: Method
    diversity: float
    """1 less the mean correlation between two members' errors."""
    gain: float
    """The share of the average member's error that the ensemble saves."""


@dataclass(frozen=True)
class Spoiled:
    """A method's held-out score after learning from the true labels, and from partly wrong ones."""

    method: Method
    clean: float
    noisy: float
    lead_lost: float
    """The share that it loses of its lead over guessing; NaN if it had none."""


def share_saved(before: float, after: float) -> float:
    """NaN if there was nothing to save."""
    return 1 - after / before if before > 0 else np.nan


def built_on_one(study: Study) -> Iterator[tuple[Method, Method]]:
    """Each ensemble that is refitted on halves of the rows, with the study's learner that it is built on."""
    for method in study.scored:
        if method.spec.curves and method.spec.role != "combiner":
            yield from ((method, base) for base in bases_of(study, method)[:1] if base.spec.curves)


def cut_fits(study: Study) -> list[Fit]:
    """What `cuts` needs. There are none if the table has too few rows to halve."""
    if 2 not in study.splits.shares:
        return []
    methods = dict.fromkeys(method for pair in built_on_one(study) for method in pair)
    return [fit for method in methods for fit in share_fits(study, method, 2, 2)]


def cuts(study: Study) -> list[Cut]:
    """Both sides of a cut are measured on the same halves."""
    terms = {method: bias_variance(study, method, most_repeats=1) for pair in built_on_one(study) for method in pair}
    pairs = ((terms[ensemble], terms[learner]) for ensemble, learner in built_on_one(study))
    return [Cut(ensemble, learner) for ensemble, learner in pairs if ensemble and learner]


def teamwork(study: Study) -> list[Teamwork]:
    """For the ensembles whose members vote, where both figures are defined."""
    correlation = "correlation" if study.task.classes else "error_correlation"
    found = [
        Teamwork(each.method, 1 - each.measures[correlation], share_saved(each.member_error, each.ensemble_error))
        for method in study.scored
        if (each := diversity(study, method))
    ]
    return [each for each in found if np.isfinite(each.diversity + each.gain)]


def spoiled_fits(study: Study) -> dict[Method, list[Fit]]:
    """For each method that is quick enough to refit, its outer fits with wrong training labels."""
    parts = [part._replace(noise=WRONG_PERCENT) for part in study.splits.outer(study.design.repeats)]
    methods = [method for method in study.scored if method.spec.curves and method != study.baseline]
    return {method: [Fit(method, part) for part in parts] for method in methods}


def spoiled(study: Study) -> list[Spoiled]:
    """In the study's metric, for the methods whose `spoiled_fits` are done."""
    metric = study.chosen_metric
    column = study.metrics.index(metric)
    guessing = score_of(study, study.baseline, metric).mean
    found = []
    for method, fits in spoiled_fits(study).items():
        if study.has(fits):
            clean = score_of(study, method, metric).mean
            noisy = float(defined_mean(np.array([study.results[fit].scores[column] for fit in fits])))
            lost = share_saved(metric.sign * (clean - guessing), metric.sign * (noisy - guessing))
            found.append(Spoiled(method, clean, noisy, lost))
    return found
