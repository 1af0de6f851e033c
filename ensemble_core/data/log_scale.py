"""A target of zero or more, on a log scale."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array

_ZERO_QUANTILE = 0.1
"""Zero has no logarithm, so a small but typical amount is added to a target that has zeros."""
_HEADROOM = 1.5
"""No prediction is more than this many times the largest target: the exponential of a straight line runs away."""


@dataclass(frozen=True)
class LogScale:
    """log(y + shift), with a ceiling on the way back."""

    shift: float
    ceiling: float

    @classmethod
    def of(cls, y: Array) -> LogScale:
        positive = y[y > 0]
        if not len(positive):
            return cls(1.0, 1.0)
        shift = 0.0 if len(positive) == len(y) else float(np.quantile(positive, _ZERO_QUANTILE))
        return cls(shift, _HEADROOM * float(y.max()) + shift)

    def apply(self, values: Array) -> Array:
        return np.asarray(np.log(values + self.shift))

    def undo(self, logs: Array, factor: float = 1.0) -> Array:
        """Back in the target's units, and never below zero. See `correction` for `factor`."""
        return np.asarray(np.clip(factor * self._amounts(logs), self.shift, self.ceiling) - self.shift)

    def correction(self, logs: Array, y: Array) -> float:
        """The factor that makes these predictions add up to these targets.

        The exponential of a mean logarithm is below the mean, so uncorrected predictions would be too low.
        """
        return float((y + self.shift).sum() / self._amounts(logs).sum())

    def _amounts(self, logs: Array) -> Array:
        return np.asarray(np.exp(np.minimum(logs, np.log(self.ceiling))))
