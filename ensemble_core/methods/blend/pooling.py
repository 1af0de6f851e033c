"""How the blend combines its members: a weighted mean of numbers, or of calibrated log probabilities.

The weights minimise the out-of-fold loss, and are drawn towards equal ones the fewer the rows.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.arrays import Array, Outputs, evenly_spaced
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.blend.blanks import BlankDoubt
from ensemble_core.methods.combiners.selection import error_overlap
from ensemble_core.methods.combining import FittedCombiner, OutOfFold
from ensemble_core.methods.fitting import best_sharpness, sharpen
from ensemble_core.methods.model import softmax
from ensemble_core.methods.path import LEAST_PROBABILITY
from ensemble_core.methods.spec import Method

_SHRINKAGE_ROWS = 30.0
"""With this many independent rows, giving one member all the weight must cut the loss to under a half."""
_LEAST_WEIGHT = 0.005
"""A member with less is left out, and need not be fitted again."""
_LEAST_SHARE_OF_VOTES = 0.003
"""A forest that casts no vote for a class has not ruled it out."""
_MOST_CELLS = 4_000_000
_FLAWLESS = 1e-12

Loss = Callable[[Array], tuple[float, Array]]
"""The loss of some weights, and its gradient."""


@dataclass(frozen=True, eq=False)
class Pooled(FittedCombiner):
    weights: Array
    """For each member. They sum to 1."""
    floors: Array
    """What is added to each member's probabilities."""
    member_sharpness: Array
    sharpness: float = 1.0
    blank_doubt: BlankDoubt | None = None

    @classmethod
    def from_facts(cls, facts: Mapping[str, Array]) -> Pooled:
        return cls(facts["blend_weights"], facts["floors"], facts["member_sharpness"], float(facts["sharpness"][0]))

    def facts(self) -> dict[str, Array]:
        return {
            "blend_weights": self.weights,
            "floors": self.floors,
            "member_sharpness": self.member_sharpness,
            "sharpness": np.array([self.sharpness]),
        }

    def apply(self, outputs: Array, x: Features | None = None) -> Outputs:
        total = np.zeros(outputs.shape[1:])
        for member in np.flatnonzero(self.weights).tolist():
            total += self.weights[member] * self.term(member, outputs[member])
        if outputs.shape[2] == 1:
            return total
        probabilities = softmax(self.sharpness * total)
        return self.blank_doubt.apply(probabilities, x) if self.blank_doubt and x is not None else probabilities

    def term(self, member: int, outputs: Outputs) -> Array:
        """A member's outputs on the scale on which they are averaged."""
        if outputs.shape[1] == 1:
            return outputs
        return np.asarray(
            np.log(sharpen(outputs, self.member_sharpness[member], self.floors[member]) + LEAST_PROBABILITY)
        )

    def without(self, member: int) -> Pooled:
        """The others in the same proportions, or alike if that member had all the weight."""
        others = np.arange(len(self.weights)) != member
        weights = np.where(others, self.weights if self.weights[others].any() else 1.0, 0.0)
        return replace(self, weights=weights / weights.sum())


def learn_pooling(method: Method, out_of_fold: OutOfFold, training: Training) -> Pooled:
    """From the members' out-of-fold outputs. Without any, the members count alike."""
    count = len(method.bases)
    floors = np.array([LEAST_PROBABILITY if base.spec.path else _LEAST_SHARE_OF_VOTES for base in method.bases])
    pooled = Pooled(np.full(count, 1 / count), floors, np.ones(count))
    used = evenly_spaced(len(out_of_fold.y), _MOST_CELLS // (count * (training.classes or 1)))
    outputs = out_of_fold.outputs[:, used]
    y = out_of_fold.y[used]
    weights = out_of_fold.weights[used]
    if not weights.any():
        return pooled
    units = len(np.unique(training.source.units[out_of_fold.rows[used]]))
    shares = weights / weights.sum()
    if not training.classes:
        return replace(pooled, weights=_best_weights(_squared_error(outputs, y, shares), count, units))
    member_sharpness = [
        1.0 if base.spec.path else best_sharpness(sharpen(found, 1.0, floor), y, weights)
        for base, found, floor in zip(method.bases, outputs, floors, strict=True)
    ]
    pooled = replace(pooled, member_sharpness=np.array(member_sharpness))
    logs = np.array([pooled.term(member, found) for member, found in enumerate(outputs)])
    pooled = replace(pooled, weights=_best_weights(_log_loss(logs, y, shares), count, units))
    sharpness = best_sharpness(pooled.apply(outputs), y, weights)
    return replace(pooled, sharpness=sharpness, blank_doubt=BlankDoubt.of(training))


def _squared_error(outputs: Array, y: Array, shares: Array) -> Loss:
    overlap = error_overlap(outputs, y[:, None], shares)
    overlap /= overlap.diagonal().min() or 1.0  # so that the target's unit does not matter
    return lambda weights: (float(weights @ overlap @ weights), 2 * overlap @ weights)


def _log_loss(logs: Array, y: Array, shares: Array) -> Loss:
    rows = np.arange(len(y))

    def loss(weights: Array) -> tuple[float, Array]:
        probabilities = softmax(np.tensordot(weights, logs, 1))
        value = float(-shares @ np.log(probabilities[rows, y]))
        probabilities[rows, y] -= 1
        return value, np.tensordot(logs, probabilities * shares[:, None], 2)

    return loss


def _best_weights(loss: Loss, count: int, units: int) -> Array:
    """It works on the logarithm of the loss, so that the shrinkage means the same on easy and hard tables."""
    from scipy.optimize import minimize

    shrinkage = _SHRINKAGE_ROWS / units

    def objective(weights: Array) -> tuple[float, Array]:
        value, gradient = loss(weights)
        value = max(value, _FLAWLESS)
        return np.log(value) + shrinkage * weights @ weights, gradient / value + 2 * shrinkage * weights

    sum_to_one = {"type": "eq", "fun": lambda weights: weights.sum() - 1, "jac": np.ones_like}
    start = np.full(count, 1 / count)
    found = minimize(objective, start, jac=True, method="SLSQP", bounds=[(0, 1)] * count, constraints=sum_to_one).x
    weights = np.where(found >= _LEAST_WEIGHT, found, 0.0)
    return np.asarray(weights / weights.sum()) if weights.any() else start
