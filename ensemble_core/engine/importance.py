"""How much a fitted model relies on each column, measured on held-out rows."""

from ensemble_core.arrays import Array
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import Problem
from ensemble_core.methods.model import Model


def measure_importance(model: Model, training: Training, problem: Problem, test: Array) -> dict[str, Array]:
    raise NotImplementedError
