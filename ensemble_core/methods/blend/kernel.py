"""Kernel ridge regression, with distances that can first be stretched along the directions that matter.

The stretch is the average gradient outer product of recursive feature machines (Radhakrishnan and others, 2024).
Classes are learned as 0/1 targets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.blend.inputs import HalfRanks, at_most, in_blocks, squashed
from ensemble_core.methods.model import Model, softmax
from ensemble_core.methods.path import Path
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Method, Setting, Spec
from ensemble_core.methods.stopping import fit_stopped

_ROWS_PER_CENTRE = 25
"""With more rows than this for each centre, a sample does nearly as well."""
_FIRST_PENALTY = 3.0
_PENALTY_RATIO = 0.2
_JITTER = 1e-5
"""Keeps the equations solvable when centres coincide."""
_SHARPNESS = 4.0
"""Turns fitted 0/1 targets into rough probabilities, which inner folds then calibrate."""
_STRETCH_ROWS = 600
_STRETCH_PENALTY = 0.1
_STRETCH_OUTPUTS = 30
_MOST_COMBINED_COLUMNS = 150
"""Directions among more columns than this cannot be told from a few hundred rows."""
_COLUMNS_SHARE = 0.3
"""How far directions are shrunk towards single columns."""


def _distances(rows: Array, others: Array) -> Array:
    from sklearn.metrics.pairwise import euclidean_distances

    return np.asarray(euclidean_distances(rows, others))


def _similarity(shape: str, rows: Array, others: Array) -> Array:
    """The Gaussian, Matérn 3/2 or Laplace kernel."""
    distances = _distances(rows, others)
    if shape == "smooth":
        return np.asarray(np.exp(-(distances**2)))
    if shape == "medium":
        distances /= 0.6
        return np.asarray((1 + distances) * np.exp(-distances))
    return np.asarray(np.exp(-distances / 2))


def _solve(matrix: Array, targets: Array) -> Array:
    from scipy.linalg import cho_factor, cho_solve

    return np.asarray(cho_solve(cho_factor(matrix, check_finite=False), targets, check_finite=False))


def _typical_distance(matrix: Array) -> float:
    return float(np.sqrt(2 * matrix.var(axis=0).sum())) or 1.0


def _stretch(matrix: Array, targets: Array, relevance: str) -> Array:
    """A factor for each column, or a matrix: how steeply a first, rough fit changes in each direction."""
    points = matrix / _typical_distance(matrix)
    distances = _distances(points, points)
    similarity = np.exp(-distances / 2)
    coefficients = _solve(similarity + _STRETCH_PENALTY * np.eye(len(points)), targets)
    slopes = similarity / np.where(distances > _JITTER, distances, np.inf)
    gradients = (
        (slopes @ column)[:, None] * points - slopes @ (column[:, None] * points)
        for column in coefficients.T[:_STRETCH_OUTPUTS]
    )
    if relevance == "directions" and points.shape[1] <= _MOST_COMBINED_COLUMNS:
        products = np.sum([gradient.T @ gradient for gradient in gradients], axis=0)
        shrunk = (1 - _COLUMNS_SHARE) * products + _COLUMNS_SHARE * np.diag(products.diagonal())
        values, vectors = np.linalg.eigh(shrunk)
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0)))
    steepness = np.sum([(gradient**2).sum(axis=0) for gradient in gradients], axis=0)
    return np.asarray(steepness ** (0.25 if relevance == "mild" else 0.5))


@dataclass(frozen=True, eq=False)
class _Space:
    """Where distances are measured."""

    ranks: HalfRanks
    stretch: Array

    def place(self, x: Features) -> Array:
        matrix = self.ranks.apply(squashed(x))
        return np.asarray(matrix @ self.stretch if self.stretch.ndim == 2 else matrix * self.stretch)


@dataclass(frozen=True, eq=False)
class KernelRidge(Model):
    space: _Space
    shape: str
    centres: Array
    mean: Array
    scale: TargetScale
    coefficients: Array

    def predict(self, x: Features) -> Outputs:
        return in_blocks(lambda block: self.outputs(self.similarity(block)), x, len(self.centres))

    def similarity(self, x: Features) -> Array:
        return _similarity(self.shape, self.space.place(x), self.centres)

    def outputs(self, similarity: Array) -> Outputs:
        fitted = similarity @ self.coefficients + self.mean
        return softmax(_SHARPNESS * fitted) if len(self.mean) > 1 else self.scale.undo(fitted)


class _Penalties(Path):
    """Exact while every row can be a centre; beyond that, the subset-of-regressors approximation."""

    steps = 7

    def __init__(self, method: Method, training: Training) -> None:
        training = at_most(training, _ROWS_PER_CENTRE * method["centres"])
        order, weights = training.rng().permutation(len(training)), training.row_weights
        scale = TargetScale.of(training)
        targets = scale.apply(training.targets)
        mean = np.average(targets, axis=0, weights=weights)
        targets = targets - mean
        space = _learn_space(method, training, targets, order[:_STRETCH_ROWS])
        exact = len(training) <= method["centres"]
        centres = space.place(training.x if exact else training.x.take(order[: method["centres"]]))
        self._unfitted = KernelRidge(space, method["shape"], centres, mean, scale, np.empty(0))
        among_centres = _similarity(method["shape"], centres, centres)
        if exact:
            self._matrix, self._roughness, self._targets = among_centres, np.diag(1 / weights), targets
            return
        roots = np.sqrt(weights)[:, None]
        similarity = in_blocks(self._unfitted.similarity, training.x, len(centres))
        similarity *= roots
        self._matrix, self._targets = similarity.T @ similarity, similarity.T @ (targets * roots)
        self._roughness = among_centres + _JITTER * len(training) / len(centres) * np.eye(len(centres))

    def model(self, step: float) -> KernelRidge:
        penalty = _FIRST_PENALTY * _PENALTY_RATIO**step
        return replace(self._unfitted, coefficients=_solve(self._matrix + penalty * self._roughness, self._targets))

    def outputs(self, x: Features) -> Iterator[Outputs]:
        similarity = in_blocks(self._unfitted.similarity, x, len(self._unfitted.centres))
        return (self.model(step).outputs(similarity) for step in range(self.steps))

    def losses(self, outputs: Outputs, y: Array) -> Array:
        """For classes too, the squared error that it minimises: its probabilities are not yet calibrated."""
        classes = outputs.shape[1]
        if classes == 1:
            return super().losses(outputs, y)
        fitted = np.log(outputs) / _SHARPNESS
        fitted += 1 / classes - fitted.mean(axis=1, keepdims=True)
        return np.asarray(((fitted - np.eye(classes)[y]) ** 2).sum(axis=1))


def _learn_space(method: Method, training: Training, targets: Array, sample: Array) -> _Space:
    """Two rows are typically 1 / `reach` apart in it. Directions mix columns, so those are evened out first."""
    matrix, relevance = squashed(training.x)[sample], method["relevance"]
    ranks = HalfRanks.of(matrix, training.x.numbers) if relevance == "directions" else HalfRanks([])
    space = _Space(ranks, np.ones(matrix.shape[1]))
    if relevance != "none":
        informative = targets[sample, 1:] if training.classes == 2 else targets[sample]
        space = _Space(ranks, _stretch(ranks.apply(matrix), informative, relevance))
    distance = _typical_distance(space.place(training.x.take(sample)))
    return _Space(ranks, space.stretch / (distance * method["reach"]))


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    centres = min(rows, method["centres"])
    used = min(rows, _ROWS_PER_CENTRE * centres)
    pair = 2e-8 + 1e-10 * (columns + classes)
    stretch = 0 if method["relevance"] == "none" else min(rows, _STRETCH_ROWS) ** 2 * (4e-8 + 1e-10 * columns * classes)
    return float(0.005 + (used + rows / 2) * centres * pair + 3e-11 * (used + centres) * centres**2 + stretch)


KERNEL_RIDGE = Spec(
    "kernel_ridge",
    "Kernel ridge",
    "Lays a smooth surface through the rows, after learning which directions matter. It finds its own penalty.",
    fit_stopped,
    (
        Setting(
            "shape",
            "Surface",
            "medium",
            "How sharply the surface may bend: the Gaussian, Matérn or Laplace kernel.",
            choices=("smooth", "medium", "rough"),
        ),
        Setting(
            "relevance",
            "Learn what matters",
            "directions",
            "Whether distance counts all columns alike, favours useful ones, or favours useful mixes of them.",
            choices=("none", "mild", "columns", "directions"),
        ),
        Setting("reach", "Reach", 1.0, "How far a row's influence extends. Further gives a flatter surface.", 0.05, 10),
        Setting(
            "centres", "Most centres", 800, "The surface rests on at most this many rows. More is slower.", 10, 4000
        ),
    ),
    seconds=_seconds,
    path=_Penalties,
)
