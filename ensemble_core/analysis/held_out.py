"""A method's answers for the rows that it had not learned from."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method


@dataclass(frozen=True, eq=False)
class HeldOut:
    """From the first repeat, so that each row counts once. A study by time never holds out its earliest rows."""

    rows: Array
    """Positions in the task."""
    folds: Array
    y: Array
    outputs: Outputs

    def take(self, places: Array) -> HeldOut:
        return HeldOut(self.rows[places], self.folds[places], self.y[places], self.outputs[places])


def held_out(study: Study, method: Method) -> HeldOut:
    """The method's out-of-fold outputs, fold after fold."""
    fits = study.outer_fits(method)[: study.design.folds]
    rows = np.concatenate([study.splits.test(fit.part) for fit in fits])
    outputs = np.concatenate([study.results[fit].outputs for fit in fits])
    return HeldOut(rows, study.splits.folds(0)[rows], study.task.y[rows], outputs)
