"""A search of a method's declared settings, inside the training rows."""

import itertools
import time
from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.errors import InputError
from ensemble_core.methods.fitting import fit_member, fit_method
from ensemble_core.methods.model import Model, Step
from ensemble_core.methods.spec import Method, Setting, Spec
from ensemble_core.metrics import METRICS, defined_mean, metrics_for, score

TUNING_FOLDS = 3
_MOST_GRID_POINTS = 100_000
"""Nested families multiply their grids."""


def tunable(method: Method) -> list[Setting]:
    """The settings that have values worth trying."""
    return [setting for setting in method.offered if setting.grid]


def candidates(method: Method, count: int, rng: np.random.Generator) -> list[Method]:
    """The method as it is, then other points of its grid in random order."""
    settings = tunable(method)
    grid = list(itertools.islice(itertools.product(*(s.grid for s in settings)), _MOST_GRID_POINTS))
    drawn = (dict(zip((s.name for s in settings), grid[i], strict=True)) for i in rng.permutation(len(grid))[:count])
    return list(dict.fromkeys([method, *(method.set(**values) for values in drawn)]))[:count]


@dataclass(frozen=True, eq=False)
class Tuned(Model):
    """The model of the settings that won the search."""

    model: Model
    winner: Method

    def predict(self, x: Features) -> Outputs:
        return self.model.predict(x)

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        return self.model.unfold(x, sizes)

    def facts(self) -> dict[str, Array]:
        """Out-of-bag outputs are left out: those rows helped to choose the settings."""
        return {"tuned": np.array([f"{s.label}: {self.winner.value(s.name)}" for s in tunable(self.winner)])}


def _fit(method: Method, training: Training) -> Model:
    started = time.monotonic()
    metric = METRICS[method["metric"]]
    usable = metrics_for(training.classes)
    if metric not in usable:
        raise InputError(f"{metric.label} does not apply to this target. Tune for another metric.")
    inner_folds = list(training.inner_folds(TUNING_FOLDS))
    fit = fit_method if metric.name == "log_loss" else fit_member
    positive = training.source.positive
    winner = method.base
    best = -np.inf
    for tried, candidate in enumerate(candidates(method.base, method["trials"], training.rng()), 1):
        scores = [score(training.y[rows], fit(candidate, inner).predict(x), positive) for inner, x, rows in inner_folds]
        merit = metric.sign * float(defined_mean(np.array([s[usable.index(metric)] for s in scores])))
        if merit > best:
            winner = candidate
            best = merit
        if 0 < method["seconds"] < (time.monotonic() - started) * (tried + 1) / tried:
            break
    return Tuned(fit_member(winner, training), winner)


TUNED = Spec(
    "tuned",
    "Tuned",
    "Tries other settings of a method inside each training fold, and uses the best.",
    _fit,
    (
        Setting("trials", "Trials", 12, "How many combinations of settings are tried.", 2, 200),
        Setting(
            "seconds",
            "Time limit",
            0.0,
            "Seconds allowed for the search in each fold. If it cuts a search short, "
            "a faster computer can give other numbers.",
            0,
            86400,
            zero="no limit",
        ),
        Setting("metric", "Metric", "accuracy", "What the search tries to improve.", choices=tuple(METRICS)),
    ),
    role="family",
    idea="single",
    curves=False,
)
