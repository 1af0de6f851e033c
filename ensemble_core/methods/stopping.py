"""Early stopping: how far to go along a learner's `Path` is learned on inner folds of its training rows.

Each inner fold is answered at the step that suits it best. The learner then goes to the mean of those steps with all
its rows, and the inner folds' outputs calibrate it. A study keeps the inner fits, so combiners share them.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs, evenly_spaced
from ensemble_core.data.features import Features
from ensemble_core.data.log_scale import LogScale
from ensemble_core.data.splits import INNER_FOLDS
from ensemble_core.data.training import Training
from ensemble_core.methods.fitting import Tempered, best_sharpness, sharpen
from ensemble_core.methods.log_target import BackTransformed
from ensemble_core.methods.model import Constant, Model, normalise
from ensemble_core.methods.path import LEAST_PROBABILITY, Path
from ensemble_core.methods.spec import Method

ENOUGH_ROWS = 1_000
"""Held-out rows that settle a stopping point and a few weights. A long table needs fewer inner folds for them."""
_ENOUGH_RARE_ROWS = 300
"""Of those rows, how many must be outside the most common class."""
_MOST_WATCHED_ROWS = 8_000
"""Each step is judged on at most this many held-out rows."""
_STEP_WITHOUT_FOLDS = 2.0
"""A cautious place to stop when all the rows are one unit, so that none can be held out."""

InnerFold = tuple[Training, Features, Array]


class InnerOutputs(NamedTuple):
    """Outputs for training rows from fits that did not learn from them."""

    rows: Array
    outputs: Outputs
    steps: Array
    """The step at which each row was answered."""


def folds_wanted(strata: Array, folds: int) -> int:
    """How many of these training rows' inner folds hold out enough."""
    if not len(strata) or not folds:
        return 0
    share = ENOUGH_ROWS / len(strata)
    if rare := len(strata) - np.bincount(strata).max():
        share = max(share, _ENOUGH_RARE_ROWS / rare)
    return min(ceil(share * folds), folds)


def inner_folds(training: Training) -> list[InnerFold]:
    """As many inner folds as are wanted. By time, they are the latest."""
    splits = training.inner_splits(INNER_FOLDS)
    wanted = folds_wanted(training.source.strata, len(splits))
    return [training.inner_fold(*split) for split in islice(reversed(splits), wanted)]


def walk(method: Method, training: Training, x: Features, y: Array, folds: Array) -> tuple[Outputs, Array]:
    """Outputs for held-out rows, and each row's step. No fold's labels bear on the answers for another fold."""
    path = _path(method, training)
    if not training.classes:  # a wild target must not decide when to stop
        y = np.clip(y, training.y.min(), training.y.max())
    if scale := _log_scale(training):
        y = scale.apply(y)
    watched = evenly_spaced(len(y), _MOST_WATCHED_ROWS)
    weights = _weights(y, training)
    losses: dict[int, list[float]] = {fold: [] for fold in np.unique(folds).tolist()}
    outputs = np.empty((len(y), training.classes or 1))
    steps = np.zeros(len(y), np.uint8)
    walking = {fold: np.flatnonzero(folds[watched] == fold) for fold in losses}
    for step, found in enumerate(path.outputs(x if len(watched) == len(y) else x.take(watched))):
        weighted = path.losses(found, y[watched]) * weights[watched]
        for fold, rows in list(walking.items()):
            losses[fold].append(weighted[rows].sum())
            if np.argmin(losses[fold]) == step:
                outputs[watched[rows]] = found[rows]
                steps[folds == fold] = step
            if _has_stalled(losses[fold], path):
                del walking[fold]
        if not walking:
            break
    unwatched = np.delete(np.arange(len(y)), watched)
    for step in np.unique(steps[unwatched]).tolist():
        rows = unwatched[steps[unwatched] == step]
        outputs[rows] = path.model(step).predict(x.take(rows))
    return (scale.undo(outputs) if scale else outputs), steps


def _weights(y: Array, training: Training) -> Array:
    """Held-out rows count as training rows of their class do."""
    if not (training.classes and training.source.balance):
        return np.ones(len(y))
    return np.asarray(1 / np.maximum(np.bincount(training.y, minlength=training.classes), 1)[y])


def _has_stalled(losses: list[float], path: Path) -> bool:
    """The tolerance is a share of what is left or of what was gained, so that a faint signal is followed too."""
    earlier, latest = losses[: -path.patience], losses[-path.patience :]
    if not earlier:
        return False
    best = min(earlier)
    return min(latest) >= best - path.tolerance * min(best, earlier[0] - best)


def walk_folds(method: Method, training: Training, folds: Sequence[InnerFold]) -> InnerOutputs:
    """`walk` on each of the training rows' inner folds."""
    pieces = [
        InnerOutputs(rows, *walk(method, inner, x, training.y[rows], np.zeros(len(rows), int)))
        for inner, x, rows in folds
    ]
    return joined(pieces, training)


def joined(pieces: Sequence[InnerOutputs], training: Training) -> InnerOutputs:
    """The inner folds' answers as one."""
    nothing = InnerOutputs(np.empty(0, np.intp), np.empty((0, training.classes or 1)), np.empty(0))
    return InnerOutputs(*map(np.concatenate, zip(nothing, *pieces, strict=True)))


@dataclass(frozen=True)
class Stop:
    """What the inner folds taught."""

    step: float
    correction: float
    """The sharpness of its probabilities, or the factor on an amount that was learned on a log scale."""

    @classmethod
    def of(cls, found: InnerOutputs, training: Training) -> Stop:
        if not len(found.rows):
            return cls(_STEP_WITHOUT_FOLDS, 1.0)
        return cls(float(found.steps.mean()), _correction(found.outputs, found.rows, training))

    def fit(self, method: Method, training: Training) -> Model:
        """The method on all of these rows, stopped here and calibrated."""
        path = _path(method, training)
        model = path.model(self.step + path.head_start)
        if scale := _log_scale(training):
            return BackTransformed(model, scale, self.correction)
        return Tempered(model, self.correction, LEAST_PROBABILITY) if training.classes else model


def fit_stopped(method: Method, training: Training) -> Model:
    """The `fit` of every method that has a path."""
    return Stop.of(walk_folds(method, training, inner_folds(training)), training).fit(method, training)


def calibrated(outputs: Outputs, rows: Array, training: Training) -> Outputs:
    """Inner folds' outputs with the correction that the fit on all the rows gets, so that a combiner sees one scale."""
    correction = _correction(outputs, rows, training)
    if scale := _log_scale(training):
        return scale.undo(scale.apply(outputs), correction)
    return sharpen(outputs, correction, LEAST_PROBABILITY) if training.classes else outputs


def _correction(outputs: Outputs, rows: Array, training: Training) -> float:
    if scale := _log_scale(training):
        return scale.correction(scale.apply(outputs), training.y[rows])
    if not training.classes:
        return 1.0
    used = evenly_spaced(len(rows), _MOST_WATCHED_ROWS)
    floored = normalise(outputs[used] + LEAST_PROBABILITY)
    return best_sharpness(floored, training.y[rows[used]], training.row_weights[rows[used]])


def _log_scale(training: Training) -> LogScale | None:
    return LogScale.of(training.y) if training.source.log_target else None


@dataclass
class _Flat(Path):
    """For rows that all have the same target."""

    constant: Constant
    steps: int = 1

    def model(self, step: float) -> Model:
        return self.constant


def _path(method: Method, training: Training) -> Path:
    assert method.spec.path
    if scale := _log_scale(training):
        training = training.retarget(scale.apply(training.y), 0)
    if training.row_weights.any() and not training.row_weights.all():
        training = training.take(np.flatnonzero(training.row_weights))
    if training.y.min() == training.y.max():
        return _Flat(Constant(training.targets[0]))
    return method.spec.path(method, training)
