"""The extreme learning machine (Huang, Zhu and Siew, 2006): a random hidden layer and a ridge regression."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.learners.counting import blocks, softmax_over, weighted_rows
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Cost, Method, Setting, Spec

_SHARPNESS = 5.0
"""Scores lie near 0 and 1. Stretched, they give shares of a usual spread, which an ensemble can average."""


@dataclass(frozen=True, eq=False)
class Layer:
    """The random hidden layer."""

    weights: Array
    biases: Array

    def __call__(self, matrix: Array) -> Array:
        """The sigmoid, centred on zero."""
        return np.asarray(np.tanh(matrix @ self.weights + self.biases))


@dataclass(frozen=True, eq=False)
class Machine(Model):
    layer: Layer
    coefficients: Array
    centre: Array
    classes: int

    def predict(self, x: Features) -> Outputs:
        scores = np.tile(self.centre, (len(x), 1))
        for block in blocks(len(x), len(self.coefficients)):
            scores[block] += self.layer(x.scaled[block]) @ self.coefficients
        return softmax_over(self.centre > 0, _SHARPNESS * scores) if self.classes else scores


def ridge(parts: Iterable[tuple[Array, Array, Array]], penalty: float) -> Array:
    """Weighted ridge coefficients from (inputs, targets, weights), a block of rows at a time."""
    gram: Array = np.zeros(())
    moments: Array = np.zeros(())
    for inputs, targets, weights in parts:
        root = np.sqrt(weights)[:, None]
        inputs = inputs * root
        gram = gram + inputs.T @ inputs
        moments = moments + inputs.T @ (targets * root)
    return np.asarray(np.linalg.solve(gram + penalty * np.eye(len(gram)), moments))


def fit(method: Method, training: Training) -> Model:
    rows, weights = weighted_rows(training)
    matrix = training.x.scaled
    targets = training.targets[rows]
    units = method["units"]
    rng = training.rng()
    # Weights from -1 to 1, as in the paper, would saturate every unit on a wide table.
    reach = method["steepness"] * np.sqrt(3 / max(matrix.shape[1], 1))
    layer = Layer(rng.uniform(-reach, reach, (matrix.shape[1], units)), rng.uniform(-1, 1, units))
    centre = weights @ targets / weights.sum()
    parts = ((layer(matrix[rows[b]]), targets[b] - centre, weights[b]) for b in blocks(len(rows), units))
    return Machine(layer, ridge(parts, method["penalty"]), centre, training.classes)


ELM = Spec(
    "elm",
    "Extreme learning machine",
    "A neural network whose hidden layer is drawn at random and never trained, so it fits in one quick step.",
    fit,
    (
        Setting(
            "units",
            "Hidden units",
            200,
            "How many random mixtures of the columns it works from. More can follow finer patterns.",
            1,
            5000,
            grid=(5, 15, 50, 200, 600),
        ),
        Setting(
            "penalty",
            "Penalty",
            1.0,
            "Regularisation. Higher values give a smoother model that is less swayed by noise.",
            1e-6,
            1e6,
            grid=(100.0, 10.0, 1.0, 0.1, 0.01),
        ),
        Setting(
            "steepness",
            "Steepness",
            0.5,
            "How sharply each unit reacts to the columns. Low values give a nearly linear model.",
            0.01,
            100,
            grid=(0.125, 0.25, 0.5, 1.0, 2.0),
        ),
    ),
    gives_scores=True,
    cost=Cost(0.002, 3e-7),
)
