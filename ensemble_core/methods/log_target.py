"""A model that learned the logarithm of its target, and answers in the target's own units."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.log_scale import LogScale
from ensemble_core.data.training import Training
from ensemble_core.methods.model import Model, Step

CORRECTION_FOLDS = 3
ROWS_FOR_CORRECTION = 1_000
"""A skewed total is unsteady, so inner folds are fitted until this many rows have been held out."""


@dataclass(frozen=True, eq=False)
class BackTransformed(Model):
    model: Model
    scale: LogScale
    factor: float

    def predict(self, x: Features) -> Outputs:
        return self._undo(self.model.predict(x))

    def unfold(self, x: Features, sizes: Collection[int]) -> Iterator[Step]:
        for size, *outputs in self.model.unfold(x, sizes):
            yield Step(size, *(None if logs is None else self._undo(logs) for logs in outputs))

    def facts(self) -> dict[str, Array]:
        facts = self.model.facts()
        return facts | {"oob_outputs": self._undo(facts["oob_outputs"])} if "oob_outputs" in facts else facts

    def _undo(self, logs: Outputs) -> Outputs:
        return self.scale.undo(logs, self.factor)


def fit_on_log_scale(fit: Callable[[Training], Model], training: Training) -> BackTransformed:
    """The correction is measured on inner folds: on its own rows, a flexible model would seem to need none."""
    scale = LogScale.of(training.y)
    logged = training.retarget(scale.apply(training.y), 0)
    predictions = np.empty(0)
    rows = np.empty(0, np.intp)
    for train, test in reversed(logged.inner_splits(CORRECTION_FOLDS)):
        predictions = np.append(predictions, fit(logged.take(train)).predict(logged.x.take(test)))
        rows = np.append(rows, test)
        if len(rows) >= ROWS_FOR_CORRECTION:
            break
    factor = scale.correction(predictions, training.y[rows]) if len(rows) else 1.0
    return BackTransformed(fit(logged), scale, factor)
