"""Whether held-out predictions move with the truth, by more than luck.

A test on scores has little power when a few rows decide them. These tests ask only whether, within a fold, a
higher prediction goes with a higher target, so no row counts for much more than another.
"""

import numpy as np
import pandas as pd
from scipy import special

from ensemble_core.arrays import Array, Outputs
from ensemble_core.metrics import ratio
from ensemble_core.stats.inference import estimate

_SHARED_ROWS_INFLATION = 2.0
"""Two rows in different folds each train the other's model, so their term can enter the sum twice."""


def agreement(y: Array, outputs: Outputs) -> Array:
    """Each row's share of the covariance between prediction and truth, within one fold.

    Numbers are replaced by their ranks, as in Spearman's correlation.
    """
    if outputs.shape[1] == 1:
        truth = pd.DataFrame(y).rank(pct=True).to_numpy()
        predicted = pd.DataFrame(outputs).rank(pct=True).to_numpy()
    else:
        truth = np.eye(outputs.shape[1])[y]
        predicted = outputs.astype(float)
    # Subtracting the first row makes a constant prediction exactly 0, whatever the rounding of its mean.
    predicted = predicted - predicted[0]
    return np.asarray(((truth - truth.mean(axis=0)) * (predicted - predicted.mean(axis=0))).sum(axis=1))


def p_over_units(agreements: Array, units: Array) -> float:
    """One-sided, for shuffled folds. The sum is scaled by its own terms, so a handful of units proves nothing."""
    by_unit = np.bincount(units, agreements)
    z = ratio(by_unit.sum(), np.sqrt(_SHARED_ROWS_INFLATION * np.sum(by_unit**2)))
    return float(np.nan_to_num(special.ndtr(-z), nan=1.0))


def p_over_periods(agreements: Array) -> float:
    """One-sided, from each period's mean. Unrelated series drift together within a period, but not in every one."""
    return float(np.nan_to_num(estimate(agreements, overlap=0).below(0), nan=1.0)) if agreements.any() else 1.0
