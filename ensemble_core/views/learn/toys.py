"""Small made-up problems whose truth is known, fitted with the same methods as a study.

Everything here is seeded and takes no visitor's data, so it is cached for the whole process.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.features import Features
from ensemble_core.data.training import Rows
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.ids import resolve
from ensemble_core.methods.model import Model
from ensemble_core.methods.spec import Method
from ensemble_core.metrics import answers

ROUNDS = 60
MEMBERS = 30
SIDE = np.linspace(-1, 1, 61)
"""Where a map of the square is sampled, along each side."""
LINE = np.linspace(0, 1, 100)
SHAPES: dict[str, Callable[[Array, Array], Array]] = {
    "Circle": lambda across, up: across**2 + up**2 < 2 / np.pi,
    "Wave": lambda across, up: up > 0.5 * np.sin(np.pi * across),
    "Diagonal": lambda across, up: up > across,
}
OUTLINES: dict[str, tuple[Array, Array]] = {
    "Circle": (np.sqrt(2 / np.pi) * np.cos(np.pi * SIDE), np.sqrt(2 / np.pi) * np.sin(np.pi * SIDE)),
    "Wave": (SIDE, 0.5 * np.sin(np.pi * SIDE)),
    "Diagonal": (SIDE, SIDE),
}
"""The true boundary of each shape: across, and up."""

_TRAINING_POINTS = 150
_NEW_POINTS = 2_000
_CURVE_POINTS = 60
_SAMPLES = 20
_CACHED = 64


@dataclass(frozen=True, eq=False)
class Boundary:
    """What one model makes of the square."""

    map: Array
    """[up, across]: its output for the second class."""
    accuracy: float
    """On new points, against the true shape."""


@dataclass(frozen=True, eq=False)
class Plane:
    """An ensemble on two columns and two classes, member by member."""

    method: Method
    points: Array
    labels: Array
    members: list[Boundary]
    together: list[Boundary | None]
    """The ensemble after each member, where that has a meaning. The last always has."""
    wrong: Array
    """[member, point]: the training points that each member gets wrong."""
    facts: dict[str, Array]

    def attention(self, round: int) -> Array:
        """AdaBoost's share of the weight on each point as a round begins, counting from 1."""
        weights = np.exp(self.facts["weights"][: round - 1] @ self.wrong[: round - 1])
        return np.asarray(weights / weights.sum())


@dataclass(frozen=True, eq=False)
class Spread:
    """One method, fitted to many fresh samples of a known curve. The three terms add up to its squared error."""

    method: Method
    x: Array
    y: Array
    """The first sample."""
    curves: Array
    """[sample, place on LINE]"""
    noise: float

    @property
    def variance(self) -> float:
        return float(self.curves.var(axis=0, ddof=1).mean())

    @property
    def bias(self) -> float:
        """Squared, and without the wobble that is left in the mean of a few samples."""
        return max(float(np.mean((self.curves.mean(axis=0) - truth(LINE)) ** 2)) - self.variance / len(self.curves), 0)


@dataclass(frozen=True, eq=False)
class Corrections:
    """Gradient boosting of stumps, on one sample of the known curve."""

    x: Array
    y: Array
    curves: Array
    """[round, place on LINE]; round 0 is the starting guess."""

    @property
    def errors(self) -> Array:
        """Each round's mean squared distance from the true curve."""
        return np.asarray(((self.curves - truth(LINE)) ** 2).mean(axis=1))


def truth(x: Array) -> Array:
    return np.asarray(np.sin(2 * np.pi * x))


@lru_cache(_CACHED)
def plane(id: str, shape: str, wrong_labels: float, members: int = MEMBERS) -> Plane:
    rng = np.random.default_rng(0)
    method = _method(id, members)
    points = rng.uniform(-1, 1, (_TRAINING_POINTS, 2))
    new = rng.uniform(-1, 1, (_NEW_POINTS, 2))
    flipped = rng.permutation(len(points)) < round(wrong_labels * len(points))
    labels = (SHAPES[shape](*points.T) ^ flipped).astype(np.intp)
    right = SHAPES[shape](*new.T)
    square = np.stack(np.meshgrid(SIDE, SIDE), axis=-1).reshape(-1, 2)
    model, x = _fit(method, points, labels, 2, np.vstack([square, new, points]))

    def boundary(outputs: Array) -> Boundary:
        mapped, fresh, _ = np.split(outputs, [len(square), -len(points)])
        return Boundary(mapped[:, 1].reshape(len(SIDE), -1).astype(np.float32), float(np.mean(answers(fresh) == right)))

    steps = list(model.unfold(x, range(members + 1)))
    alone = np.array([step.member for step in steps])
    together = [None if step.combined is None else boundary(step.combined) for step in steps]
    wrong = answers(alone[:, -len(points) :]) != labels
    return Plane(method, points, labels, list(map(boundary, alone)), together, wrong, model.facts())


@lru_cache(_CACHED)
def spread(id: str, leaves: int, deviation: float) -> Spread:
    rng = np.random.default_rng(0)
    method = _method(id, MEMBERS).set(max_leaves=leaves, min_leaf=1)
    x = rng.random((_SAMPLES, _CURVE_POINTS))
    y = truth(x) + deviation * rng.standard_normal(x.shape)
    fits = (_fit(method, x[seed, :, None], y[seed], 0, LINE[:, None], seed) for seed in range(_SAMPLES))
    return Spread(method, x[0], y[0], np.array([model.predict(line)[:, 0] for model, line in fits]), deviation**2)


@lru_cache(1)
def corrections() -> Corrections:
    rng = np.random.default_rng(0)
    method = _method("gbdt", ROUNDS).set(max_leaves=2, min_leaf=1, learning_rate=0.5)
    x = rng.random(_CURVE_POINTS)
    y = truth(x) + 0.3 * rng.standard_normal(len(x))
    model, line = _fit(method, x[:, None], y, 0, LINE[:, None])
    sums = np.array([step.combined for step in model.unfold(line, range(ROUNDS + 1))])[:, :, 0]
    return Corrections(x, y, np.vstack([np.full(len(LINE), y.mean()), sums]))


def _method(id: str, members: int) -> Method:
    return resolve([id], {}, members, regression=False, metric="accuracy")[-1]


def _fit(method: Method, x: Array, y: Array, classes: int, asked: Array, seed: int = 0) -> tuple[Model, Features]:
    rows = Rows(x, np.zeros(x.shape[1], np.intp), y, classes, np.arange(len(y)), ordered=False, balance=False)
    training = rows.prepare(seed)
    return fit_member(method, training), training.encoder.encode(asked)
