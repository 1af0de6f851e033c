"""What a combiner learns from, and what it becomes."""

from abc import ABC, abstractmethod
from typing import NamedTuple

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features


class OutOfFold(NamedTuple):
    """What a rule may learn from: the members' outputs on rows that they did not train on."""

    outputs: Array
    y: Array
    weights: Array
    rows: Array

    @property
    def targets(self) -> Outputs:
        width = self.outputs.shape[2]
        return np.eye(width)[self.y] if width > 1 else self.y[:, None]


class FittedCombiner(ABC):
    @abstractmethod
    def apply(self, outputs: Array, x: Features) -> Outputs:
        """Combine [member, row, output]."""

    def partial(self, outputs: Array, x: Features) -> Outputs | None:
        """Combine the first few members, if that has a meaning."""
        return None

    def facts(self) -> dict[str, Array]:
        return {}
