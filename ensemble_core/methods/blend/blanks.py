"""Doubt about a row that is blank where the training rows hardly ever were.

Members fill such gaps with typical values, and are then as sure as if those had been measured.
"""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs
from ensemble_core.data.features import Features
from ensemble_core.data.training import Training

_GAPS_TO_LEARN_FROM = 10
"""With this many gaps in a column, the members have learned what a gap there means."""
_POWER = 2
"""On the share of a row's columns that are blank: the other columns mostly make up for one or two."""


@dataclass(frozen=True, eq=False)
class BlankDoubt:
    seldom_blank: Array
    """For each column of `Features.values`."""
    class_shares: Array

    @classmethod
    def of(cls, training: Training) -> BlankDoubt:
        gaps = np.isnan(training.x.values).sum(axis=0)
        counts = np.bincount(training.y, training.row_weights, training.classes)
        return cls(gaps < _GAPS_TO_LEARN_FROM, counts / counts.sum())

    def apply(self, probabilities: Outputs, x: Features) -> Outputs:
        """Moved towards the classes' shares, and all the way for a row with nothing in it."""
        blank_share = (np.isnan(x.values) & self.seldom_blank).mean(axis=1, keepdims=True)
        doubt = blank_share**_POWER
        return np.asarray((1 - doubt) * probabilities + doubt * self.class_shares)
