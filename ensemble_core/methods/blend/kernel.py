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
from ensemble_core.methods.blend.inputs import HalfRanks, at_most, blocks, in_blocks, squashed
from ensemble_core.methods.model import Model, softmax
from ensemble_core.methods.path import Path
from ensemble_core.methods.scaling import TargetScale
from ensemble_core.methods.spec import Method, Setting, Spec
from ensemble_core.methods.stopping import fit_stopped

_ROWS_PER_CENTRE = 15
"""With more rows than this for each centre, a sample does nearly as well."""
_CENTRES_PER_ROW = 0.3
_USUAL_CENTRES = (700, 1_800)
"""The time grows with their cube, so they are kept within this range unless the user says otherwise."""
_AFFORDABLE_PAIRS = 1e8
"""Of a row and a centre. Every row that is answered meets every centre, so a very long table gets fewer again."""
_FEWEST_CENTRES = 300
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


def _stretched(matrix: Array, stretch: Array) -> Array:
    return np.asarray(matrix @ stretch if stretch.ndim == 2 else matrix * stretch)


def _gradients(matrix: Array, targets: Array, stretch: Array) -> Iterator[Array]:
    """For each output, [row, column]: how steeply a rough fit in the stretched space changes along each column."""
    points = _stretched(matrix, stretch)
    points /= _typical_distance(points)
    distances = _distances(points, points)
    similarity = np.exp(-distances / 2)
    coefficients = _solve(similarity + _STRETCH_PENALTY * np.eye(len(points)), targets)
    slopes = similarity / np.where(distances > _JITTER, distances, np.inf)
    for column in coefficients.T[:_STRETCH_OUTPUTS]:
        gradient = (slopes @ column)[:, None] * points - slopes @ (column[:, None] * points)
        yield _stretched(gradient, stretch.T)


def _stretch(gradients: Iterator[Array], relevance: str) -> Array:
    """A factor for each column or, for directions, a matrix."""
    if relevance == "directions":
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
        return _stretched(self.ranks.apply(squashed(x)), self.stretch)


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


def _centre_count(method: Method, rows: float) -> int:
    wanted = method["centres"] or np.clip(_CENTRES_PER_ROW * rows, *_USUAL_CENTRES)
    affordable = max(_AFFORDABLE_PAIRS / max(rows, 1), _FEWEST_CENTRES)
    return int(min(wanted, affordable, rows))


class _Penalties(Path):
    """Exact while every row can be a centre; beyond that, the subset-of-regressors approximation."""

    steps = 7

    def __init__(self, method: Method, training: Training) -> None:
        count = _centre_count(method, len(training))
        training = at_most(training, _ROWS_PER_CENTRE * count)
        order = training.rng().permutation(len(training))
        weights = training.row_weights
        scale = TargetScale.of(training)
        targets = scale.apply(training.targets)
        mean = np.average(targets, axis=0, weights=weights)
        targets = targets - mean
        space = _learn_space(method, training, targets, order[:_STRETCH_ROWS])
        exact = len(training) <= count
        centres = space.place(training.x if exact else training.x.take(order[:count]))
        self._unfitted = KernelRidge(space, method["shape"], centres, mean, scale, np.empty(0))
        among_centres = _similarity(method["shape"], centres, centres)
        if exact:
            self._matrix = among_centres
            self._targets = targets
            self._roughness = np.diag(1 / weights)
        else:
            self._matrix, self._targets = self._normal_equations(training, targets)
            self._roughness = among_centres + _JITTER * len(training) / count * np.eye(count)

    def _normal_equations(self, training: Training, targets: Array) -> tuple[Array, Array]:
        count = len(self._unfitted.centres)
        matrix = np.zeros((count, count))
        right_side = np.zeros((count, targets.shape[1]))
        roots = np.sqrt(training.row_weights)[:, None]
        for rows in blocks(len(training), count):
            similarity = self._unfitted.similarity(training.x.take(rows)) * roots[rows]
            matrix += similarity.T @ similarity
            right_side += similarity.T @ (targets[rows] * roots[rows])
        return matrix, right_side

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
    matrix = squashed(training.x.take(sample))
    relevance = method["relevance"]
    ranks = HalfRanks.of(matrix, training.x.numbers) if relevance == "directions" else HalfRanks([])
    if relevance == "directions" and matrix.shape[1] > _MOST_COMBINED_COLUMNS:
        relevance = "columns"
    matrix = ranks.apply(matrix)
    informative = targets[sample, 1:] if training.classes == 2 else targets[sample]
    stretch = np.ones(matrix.shape[1])
    for _ in range(0 if relevance == "none" else method["passes"]):
        stretch = _stretch(_gradients(matrix, informative, stretch), relevance)
        stretch /= _typical_distance(_stretched(matrix, stretch))
    return _Space(ranks, stretch / (_typical_distance(_stretched(matrix, stretch)) * method["reach"]))


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    centres = _centre_count(method, rows)
    used = min(rows, _ROWS_PER_CENTRE * centres)
    pair = 1e-8 + 6e-11 * (columns + classes)
    one_pass = min(rows, _STRETCH_ROWS) ** 2 * (4e-8 + 6e-11 * columns * min(max(classes, 1), _STRETCH_OUTPUTS))
    stretch = 0 if method["relevance"] == "none" else method["passes"] * one_pass
    return float(0.003 + (used + rows / 2) * centres * pair + 2e-11 * (used + centres) * centres**2 + stretch)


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
        Setting("passes", "Passes", 1, "Each pass learns afresh what matters, and so narrows it further.", 1, 10),
        Setting("reach", "Reach", 1.0, "How far a row's influence extends. Further gives a flatter surface.", 0.05, 10),
        Setting(
            "centres",
            "Most centres",
            0,
            "The rows that the surface rests on. More is slower.",
            0,
            4000,
            zero="automatic",
        ),
    ),
    seconds=_seconds,
    path=_Penalties,
)
