"""A learner's models from the simplest to the most flexible, for `stopping` to choose among."""

from abc import ABC, abstractmethod
from collections.abc import Iterator

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.methods.model import Model

LEAST_PROBABILITY = 1e-6
"""So that one row of a class that was never seen cannot decide a log loss."""


class Path(ABC):
    """One set of training rows, fitted with more and more rounds or less and less penalty.

    A step means the same on any share of the rows. Its model must not depend on how far the path was walked.
    """

    steps: int
    patience = 1
    """How many steps without gain end the walk."""
    tolerance = 0.0
    """A gain of less than this share counts as none."""
    head_start = 0.0
    """How many steps further than on an inner fold to go with all the rows."""

    @abstractmethod
    def model(self, step: float) -> Model:
        """The model at a step, or between two."""

    def outputs(self, x: Features) -> Iterator[Outputs]:
        """Each step's outputs. A step is fitted only when it is asked for."""
        return (self.model(step).predict(x) for step in range(self.steps))

    def losses(self, outputs: Outputs, y: Array) -> Array:
        """Each row's log loss or squared error."""
        if outputs.shape[1] == 1:
            return np.asarray((outputs[:, 0] - y) ** 2)
        return np.asarray(-np.log(outputs[np.arange(len(y)), y] + LEAST_PROBABILITY))
