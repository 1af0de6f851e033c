"""A number target on a standard scale, so that settings and the libraries' tolerances mean the same in any unit."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.training import Training


@dataclass(frozen=True)
class TargetScale:
    """The default changes nothing, and is the one for classes."""

    centre: float = 0.0
    spread: float = 1.0

    @classmethod
    def of(cls, training: Training, robust: bool = False) -> TargetScale:
        """The mean and standard deviation of the rows that count or, if `robust`, their median and quartile range."""
        if training.classes:
            return cls()
        y = training.y if training.weights is None else training.y[training.weights > 0]
        deviation = float(y.std()) or 1.0
        if not robust:
            return cls(float(y.mean()), deviation)
        quartile_range = np.quantile(y, 0.75, method="higher") - np.quantile(y, 0.25, method="lower")
        return cls(float(np.median(y)), float(quartile_range) or deviation)

    def apply(self, values: Array) -> Array:
        """From the target's units to the standard scale."""
        return values if self == TargetScale() else (values - self.centre) / self.spread

    def undo(self, values: Array) -> Array:
        """From the standard scale to the target's units."""
        return np.asarray(values * self.spread + self.centre)
