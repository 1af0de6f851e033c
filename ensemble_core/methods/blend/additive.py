"""An additive model: a bent line for each number, summed by ridge or logistic regression."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import ColumnStats, Features
from ensemble_core.data.training import Training
from ensemble_core.methods.adapter import adapt
from ensemble_core.methods.blend.inputs import at_most, in_blocks, sample_size, squashed
from ensemble_core.methods.model import Model
from ensemble_core.methods.path import Path
from ensemble_core.methods.spec import Method, Setting, Spec
from ensemble_core.methods.stopping import fit_stopped

_MOST_ROWS = 50_000
_FIRST_PENALTY = 100.0
_PENALTY_RATIO = 0.25
_SLOPE_SCALE = 0.5
"""A column's overall slope is penalised about as much as each of its pieces."""


@dataclass(frozen=True, eq=False)
class _Ramps:
    """Beside the columns themselves, a ramp from 0 to 1 between each two quantiles of each number."""

    columns: Array
    starts: Array
    widths: Array

    @classmethod
    def of(cls, x: Features, pieces: int) -> _Ramps:
        knots = np.quantile(squashed(x)[:, : x.numbers], np.linspace(0, 1, pieces + 1), axis=0)
        widths = np.diff(knots, axis=0)
        usable = widths > 0
        piece, column = np.nonzero(usable & (usable.sum(axis=0) > 1))
        return cls(column, knots[piece, column], widths[piece, column])

    def expand(self, x: Features) -> Features:
        matrix = squashed(x)
        ramps = np.clip((matrix[:, self.columns] - self.starts) / self.widths, 0, 1) - 0.5
        matrix[:, : x.numbers] *= _SLOPE_SCALE
        values = np.hstack([matrix, ramps])
        return Features(values, ColumnStats.ready(values.shape[1]))


@dataclass(frozen=True, eq=False)
class Additive(Model):
    ramps: _Ramps
    linear: Model

    def predict(self, x: Features) -> Outputs:
        width = x.values.shape[1] + len(self.ramps.columns)
        return in_blocks(lambda block: self.linear.predict(self.ramps.expand(block)), x, width)


class _Penalties(Path):
    steps = 7

    def __init__(self, method: Method, training: Training) -> None:
        training = at_most(training, _MOST_ROWS, width=1 + method["pieces"])
        self._ramps = _Ramps.of(training.x, method["pieces"])
        self._training = training.with_features(self._ramps.expand(training.x))

    def model(self, step: float) -> Model:
        return Additive(self._ramps, self._fit(self._estimator(), step))

    def outputs(self, x: Features) -> Iterator[Outputs]:
        estimator = self._estimator()
        expanded = self._ramps.expand(x)
        return (self._fit(estimator, step).predict(expanded) for step in range(self.steps))

    def _estimator(self) -> Any:
        from sklearn.linear_model import LogisticRegression, Ridge

        return LogisticRegression(warm_start=True, tol=1e-3) if self._training.classes else Ridge()

    def _fit(self, estimator: Any, step: float) -> Model:
        estimator.alpha = _FIRST_PENALTY * _PENALTY_RATIO**step
        return adapt(estimator, self._training)


def _seconds(method: Method, rows: float, columns: int, classes: int) -> float:
    width = columns * (1 + method["pieces"])
    used = sample_size(rows, _MOST_ROWS, width)
    return float(0.005 + 2e-8 * rows * width + used * (3e-8 * width + (2e-6 + 1e-8 * width) * classes))


ADDITIVE = Spec(
    "additive",
    "Additive model",
    "Like the linear model, but each number's effect is a line that may bend. It finds its own penalty.",
    fit_stopped,
    (Setting("pieces", "Pieces", 4, "How many straight pieces each number's line has. 1 keeps it straight.", 1, 32),),
    seconds=_seconds,
    path=_Penalties,
)
