"""Scores, bias and variance as one setting of a method varies."""

from dataclasses import dataclass

from ensemble_core.analysis.bias_variance import BiasVariance, bias_variance
from ensemble_core.analysis.curves import training_score
from ensemble_core.analysis.scores import score_of
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import share_fits
from ensemble_core.engine.study import Study
from ensemble_core.errors import InputError
from ensemble_core.methods.ensembles.tuning import TUNED, tunable
from ensemble_core.methods.spec import Method, Setting, Value
from ensemble_core.metrics import Metric
from ensemble_core.stats.inference import Interval


@dataclass(frozen=True)
class ComplexityPoint:
    value: Value
    train: Interval
    test: Interval


def variable_settings(method: Method) -> dict[str, Setting]:
    """By name. A tuned method chooses its settings itself."""
    return {} if method.spec == TUNED else {setting.name: setting for setting in tunable(method)}


def variants(method: Method, setting: str) -> dict[Value, Method]:
    """The method at each value of the setting's grid, simplest first."""
    settings = variable_settings(method)
    if setting not in settings:
        known = ", ".join(settings) or "none"
        raise InputError(f"{method.id} has no setting {setting!r} to vary. Those that can be varied are: {known}.")
    return {value: method.set(**{setting: value}) for value in settings[setting].grid}


def complexity_fits(study: Study, method: Method, setting: str) -> list[Fit]:
    halves = 2 in study.splits.shares()
    return [
        fit
        for variant in variants(method, setting).values()
        for fit in study.outer_fits(variant) + share_fits(study, variant, 2, 2) * halves
    ]


def complexity_curve(study: Study, method: Method, setting: str, metric: Metric) -> list[ComplexityPoint]:
    """The points that are ready."""
    return [
        ComplexityPoint(value, training_score(study, variant, metric), score_of(study, variant, metric))
        for value, variant in variants(method, setting).items()
        if study.has(study.outer_fits(variant))
    ]


def complexity_terms(study: Study, method: Method, setting: str) -> dict[Value, BiasVariance]:
    """From one dealing of the folds, since the study's own setting may have been given more."""
    found = {
        value: bias_variance(study, variant, most_repeats=1) for value, variant in variants(method, setting).items()
    }
    return {value: parts for value, parts in found.items() if parts}
