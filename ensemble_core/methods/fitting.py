"""The two ways in to a fit: a member as it is, and a whole method with honest probabilities."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Rows, Training
from ensemble_core.methods.log_target import fit_on_log_scale
from ensemble_core.methods.model import Constant, Model, Step, softmax
from ensemble_core.methods.spec import Method

_ROWS_FOR_CALIBRATION = 5_000
"""Plenty for one number."""
_CALIBRATION_FOLDS = 3
"""One of them is held out, and the other two make a model much like the whole one."""
_SMALLEST_OUTPUT = 1e-30
"""Zero has no logarithm."""
_SHARPNESS_RANGE = (1e-3, 1e4)
"""From all but flat to all but certain."""
_BISECTIONS = 14
"""Enough to find the temperature to a thousandth."""


def fit_member(method: Method, training: Training) -> Model:
    """The method's model as it comes, without calibration; a constant if all the targets are the same."""
    if training.weights is not None and not method.spec.takes_weights:
        training = replace(training.take(_resample(training)), weights=None)
    y = training.y if training.weights is None else training.y[training.weights > 0]
    if not len(y) or y.min() == y.max():
        return Constant(training.targets[np.argmax(training.row_weights)])
    return method.spec.fit(method, training)


def fit_method(method: Method, training: Training, spare: Rows | None = None) -> Model:
    """A model that answers with probabilities, or in the target's own units.

    Scores become probabilities on rows that the model has not seen: `spare` ones, or else an inner fold.
    """
    if training.source.log_target and method.spec.takes_log_target:
        return fit_on_log_scale(partial(fit_member, method), training)
    model = fit_member(method, training)
    if not (training.classes and gives_scores(method)):
        return model
    if spare is not None:
        spare = spare.take(np.arange(0, len(spare.y), 1 + len(spare.y) // _ROWS_FOR_CALIBRATION))
        weights = np.ones(len(spare.y)) if spare.balancing_weights is None else spare.balancing_weights
        return temper(model, model.predict(training.encode(spare.raw)), spare.y, weights)
    for train, test in training.inner_splits(_CALIBRATION_FOLDS)[-1:]:
        inner = training.take(train)
        outputs = fit_member(method, inner).predict(training.x.take(test))
        return temper(model, outputs, training.y[test], training.row_weights[test])
    return model


def gives_scores(method: Method) -> bool:
    """Whether its outputs need calibrating before they are probabilities."""
    return method.spec.gives_scores or (method.spec.role == "family" and gives_scores(method.base))


@dataclass(frozen=True, eq=False)
class Tempered(Model):
    """Temperature scaling: it sharpens or softens the outputs, and never changes the predicted class."""

    model: Model
    sharpness: float
    floor: float = 0.0

    def predict(self, x: Features) -> Outputs:
        return self._temper(self.model.predict(x))

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        for step in self.model.unfold(x, sizes):
            yield step if step.combined is None else step._replace(combined=self._temper(step.combined))

    def facts(self) -> dict[str, Array]:
        return self.model.facts()

    def _temper(self, outputs: Outputs) -> Outputs:
        return sharpen(outputs, self.sharpness, self.floor)


def temper(model: Model, outputs: Outputs, y: Array, weights: Array) -> Tempered:
    """The model with the temperature that suits these outputs, which are for rows that it did not learn from."""
    return Tempered(model, best_sharpness(outputs, y, weights))


def sharpen(outputs: Outputs, sharpness: float, floor: float = 0.0) -> Outputs:
    """Probabilities raised to a power, after `floor` is added to each."""
    return softmax(sharpness * _logs(outputs + floor))


def _logs(outputs: Outputs) -> Array:
    return np.asarray(np.log(np.maximum(outputs.astype(float), _SMALLEST_OUTPUT)))


def best_sharpness(outputs: Outputs, y: Array, weights: Array) -> float:
    """The factor on the log outputs with the lowest log loss, which is convex in it.

    As in Platt's method, the truth is softened by one row, so a flawless inner fold cannot promise certainty.
    """
    logs = _logs(outputs)
    classes = outputs.shape[1]
    truth = (np.eye(classes)[y] * len(y) + 1 / classes) / (len(y) + 1)
    low, high = np.log(_SHARPNESS_RANGE)
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        slope = weights @ ((softmax(np.exp(middle) * logs) - truth) * logs).sum(axis=1)
        if slope < 0:
            low = middle
        else:
            high = middle
    return float(np.exp((low + high) / 2))


def _resample(training: Training) -> Array:
    """Rows repeated in proportion to their weights. Whole-number weights are followed exactly."""
    weights = training.row_weights
    if np.array_equal(weights, np.round(weights)) and weights.any():
        return np.repeat(np.arange(len(weights)), weights.astype(np.intp))
    chances = weights / weights.sum() if weights.any() else None
    return np.sort(training.rng().choice(len(weights), len(weights), p=chances))
