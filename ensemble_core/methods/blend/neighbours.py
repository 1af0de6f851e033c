"""Nearest neighbours in which the nearer count for more, and which find how many to ask."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training
from ensemble_core.methods.blend.inputs import at_most, in_blocks, sample_size, squashed
from ensemble_core.methods.model import Model
from ensemble_core.methods.path import Path
from ensemble_core.methods.spec import Method, Spec
from ensemble_core.methods.stopping import fit_stopped

_REMEMBERED_ROWS = (2_000, 15_000)
_AFFORDABLE_PAIRS = 1e9
"""Every row that is answered meets every remembered one, so a very long table has the fewest remembered."""
_MOST_NEIGHBOURS = 64
_NEAREST = 0.01
"""Added to each distance, so that an exact copy does not count infinitely."""
_DOUBT = 0.01
"""The share of probability that is spread over all classes, since a few neighbours cannot rule one out."""
_GRID = 2.0**20
"""As in `Features.scaled`: exact distances, so that ties fall the same way whatever else is predicted."""


def _most_rows(rows: float) -> int:
    return int(np.clip(_AFFORDABLE_PAIRS / max(rows, 1), *_REMEMBERED_ROWS))


def _points(x: Features) -> Array:
    return np.asarray(np.rint(squashed(x) * _GRID) / _GRID)


@dataclass(frozen=True, eq=False)
class Neighbours(Model):
    index: Any
    targets: Outputs
    weights: Array
    count: int

    def predict(self, x: Features) -> Outputs:
        return in_blocks(lambda block: self.average(*self.search(block)), x, self.count + self.targets.shape[1])

    def search(self, x: Features) -> tuple[Array, Array]:
        """[row, neighbour] distances and positions, the nearest first."""
        distances, rows = self.index.kneighbors(_points(x), min(self.count, len(self.targets)))
        return distances, rows

    def average(self, distances: Array, rows: Array) -> Outputs:
        rows = rows[:, : self.count]
        weights = self.weights[rows] / (distances[:, : self.count] + _NEAREST) ** 2
        weights /= weights.sum(axis=1, keepdims=True)
        mean = np.zeros((len(rows), self.targets.shape[1]))
        for weight, row in zip(weights.T, rows.T, strict=True):
            mean += weight[:, None] * self.targets[row]
        return mean if mean.shape[1] == 1 else (1 - _DOUBT) * mean + _DOUBT / mean.shape[1]


class _Counts(Path):
    """Each step halves the neighbours."""

    steps = 6
    patience = steps

    def __init__(self, method: Method, training: Training) -> None:
        from sklearn.neighbors import NearestNeighbors

        training = at_most(training, _most_rows(len(training)))
        index = NearestNeighbors(algorithm="brute").fit(_points(training.x))
        self._widest = Neighbours(index, training.targets, training.row_weights, _MOST_NEIGHBOURS)

    def model(self, step: float) -> Neighbours:
        return replace(self._widest, count=round(_MOST_NEIGHBOURS / 2**step))

    def outputs(self, x: Features) -> Iterator[Outputs]:
        found = self._widest.search(x)
        return (self.model(step).average(*found) for step in range(self.steps))


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    remembered = sample_size(rows, _most_rows(rows), columns)
    return 0.001 + rows * (3e-6 + 2e-7 * classes + remembered * (1e-9 + 3e-11 * columns))


WEIGHTED_KNN = Spec(
    "weighted_knn",
    "Weighted neighbours",
    "Nearest neighbours in which the nearer count for more. It finds how many to ask.",
    fit_stopped,
    seconds=_seconds,
    path=_Counts,
)
