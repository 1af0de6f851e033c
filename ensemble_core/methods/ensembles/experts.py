"""A mixture of local experts (Jacobs, Jordan, Nowlan and Hinton, 1991): linear models under a linear gate."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.counting import softmax_over, tally, weighted_rows
from ensemble_core.methods.model import Ensemble, Model, Step, softmax
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Cost, Method, Setting, Sketch, Spec

_STEPS = 100
_FURTHEST_CENTRE = 2
"""Standard deviations. An expert that starts at an outlier would get no rows."""
_CENTRE_JITTER = 0.1
"""It parts experts that start at equal rows."""
_MOST_OUTPUTS = 10_000_000
"""Rows times experts times classes. A table with more is sampled."""


@dataclass(frozen=True, eq=False)
class Mixture(Ensemble):
    gate: Array
    """[expert, input]. The last input is the constant 1."""
    experts: Array
    """[expert, output, input]"""
    seen: Array | None
    """Which classes the training rows had; None for a number."""

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        """The gate shares each row among all the experts, so there is no mixture before the last."""
        total: Array = np.zeros(())
        trust = softmax(_linear(self.gate, x))
        for index, expert in enumerate(self.experts):
            scores = _linear(expert, x)
            outputs = scores if self.seen is None else softmax_over(self.seen, scores)
            total = total + trust[:, [index]] * outputs
            yield Step(index + 1, outputs, total if index + 1 == len(self.experts) else None)


def _linear(coefficients: Array, x: Features) -> Array:
    return np.asarray(x.scaled @ coefficients[:, :-1].T + coefficients[:, -1])


def _shares(scores: Array, axis: int) -> tuple[Array, Array]:
    """The softmax along an axis, and the log of what it divides by."""
    top = scores.max(axis=axis, keepdims=True)
    shares = np.exp(scores - top)
    total = shares.sum(axis=axis, keepdims=True)
    return shares / total, (top + np.log(total)).squeeze(axis)


def mixture_loss(gate_scores: Array, log_likelihood: Array) -> tuple[Array, Array, Array]:
    """From [expert, row] figures: each row's loss, the gate's shares, and each expert's responsibility."""
    trust, before = _shares(gate_scores, 0)
    responsibility, after = _shares(gate_scores + log_likelihood, 0)
    return before - after, trust, responsibility


@dataclass(frozen=True, eq=False)
class Objective:
    """The penalised loss and its gradient. The parameters are the gate, the experts and a log precision.

    A number's noise is learned: fixed at the target's spread, it would leave the experts nearly alike.
    """

    inputs: Array
    """[input, row]"""
    targets: Array
    """[output, row]: one-hot classes, or one standardised number."""
    weights: Array
    count: int
    penalty: float
    regression: bool

    def unpack(self, parameters: Array) -> tuple[Array, Array]:
        table = parameters[:-1].reshape(self.count, 1 + len(self.targets), len(self.inputs))
        return table[:, 0], table[:, 1:]

    def __call__(self, parameters: Array) -> tuple[float, Array]:
        table = parameters[:-1].reshape(-1, len(self.inputs))
        log_precision = parameters[-1]
        scores = (table @ self.inputs).reshape(self.count, 1 + len(self.targets), -1)
        outputs = scores[:, 1:]
        precision = np.exp(log_precision)
        if self.regression:
            slopes = precision * (outputs - self.targets)
            squares = (slopes * (outputs - self.targets))[:, 0]
            log_likelihood = (log_precision - squares) / 2
        else:
            chances, log_total = _shares(outputs, 1)
            slopes = chances - self.targets
            log_likelihood = np.einsum("eor,or->er", outputs, self.targets) - log_total
        losses, trust, responsibility = mixture_loss(scores[:, 0], log_likelihood)
        blame = responsibility * self.weights
        scores[:, 0] = trust * self.weights - blame
        scores[:, 1:] = slopes * blame[:, None]
        gradient = scores.reshape(len(table), -1) @ self.inputs.T
        gradient[:, :-1] += self.penalty * table[:, :-1]
        # One imagined row with an error of 1 keeps the precision finite on a perfect fit.
        loss = losses @ self.weights + (precision - log_precision) / 2
        by_precision = precision - 1 + (np.sum(blame * (squares - 1)) if self.regression else 0)
        loss += self.penalty * np.sum(table[:, :-1] ** 2) / 2
        return loss / self.weights.sum(), np.append(gradient, by_precision / 2) / self.weights.sum()


def _first_gate(matrix: Array, weights: Array, count: int, rng: np.random.Generator) -> Array:
    """Each expert starts with the rows nearest a random row of its own: equal experts would never part."""
    centres = matrix[rng.choice(len(matrix), count, p=weights / weights.sum())]
    centres = np.clip(centres, -_FURTHEST_CENTRE, _FURTHEST_CENTRE) + rng.normal(0, _CENTRE_JITTER, centres.shape)
    gate = np.column_stack([centres, -np.sum(centres**2, axis=1) / 2])
    return np.asarray(gate / np.sqrt(gate.shape[1]))


def fit(method: Method, training: Training) -> Model:
    from scipy.optimize import minimize

    count = method["experts"]
    classes = training.classes
    rows, weights = weighted_rows(training, _MOST_OUTPUTS // (count * max(classes, 1)))
    matrix = training.x.scaled[rows]
    y = training.y[rows]
    scale = TargetScale.of(training)
    if classes:
        seen = tally(y, weights, classes) > 0
        targets = (np.flatnonzero(seen)[:, None] == y).astype(float)
    else:
        targets = scale.apply(y[None])
    inputs = np.vstack([matrix.T, np.ones(len(rows))])
    objective = Objective(inputs, targets, weights, count, method["penalty"], not classes)
    start = np.zeros(count * (1 + len(targets)) * len(inputs) + 1)
    objective.unpack(start)[0][:] = _first_gate(matrix, weights, count, training.rng())
    options = {"maxiter": _STEPS, "ftol": 1e-6}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options=options)
    gate, experts = objective.unpack(found.x)
    if classes:
        padded = np.zeros((count, classes, len(inputs)))
        padded[:, seen] = experts
        return Mixture(gate, padded, seen)
    experts *= scale.spread
    experts[:, 0, -1] += scale.centre
    return Mixture(gate, experts, None)


EXPERTS = Spec(
    "experts",
    "Mixture of experts",
    "Several linear models each specialise in one kind of row, and a gate learns which to trust for each row.",
    fit,
    (
        Setting(
            "experts",
            "Experts",
            4,
            "How many linear models share the rows. One is a plain linear model.",
            1,
            64,
            grid=(1, 2, 3, 4, 6, 8, 12),
        ),
        Setting(
            "penalty",
            "Penalty",
            3.0,
            "Regularisation. Higher values give smoother experts and a gentler gate.",
            1e-4,
            1e4,
            grid=(30.0, 10.0, 3.0, 1.0, 0.3, 0.1),
        ),
    ),
    role="ensemble",
    idea="hybrid",
    sketch=Sketch("own rows", "Each knows one kind of row", "A gate picks"),
    voters=True,
    built_on="linear",
    cost=Cost(0.01, 1e-6, per_class=0.15),
)
