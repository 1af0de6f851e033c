"""Whether probabilities mean what they say, and a correction for those that do not."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.analysis.held_out import HeldOut, held_out
from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method
from ensemble_core.stats.correction import Correction

_MATERIAL = 0.005
"""The share of the squared error that a correction must save: for middling probabilities, about 3 points."""
_STANDARD_ERRORS = 1
"""One is enough, since a needless correction loses a little on the rows that it has not seen."""
_CERTAINTY = 1e-6
_BANDS = 10
_ROWS_FOR_ALL_BANDS = 500
"""With fewer than fifty rows to a band, its share is mostly luck."""
_MOST_CELLS = 150_000


@dataclass(frozen=True, eq=False)
class Calibration:
    held: HeldOut
    """The rows that were checked: a sample, if the table is large."""
    correction: Correction = Correction()
    corrected: Outputs | None = None
    """If a correction is needed: the probabilities of `held`, each corrected by the other folds alone."""


def calibrate(held: HeldOut) -> Calibration:
    """Corrects only if, on unseen rows, that clearly lowers the log loss and materially the squared error."""
    classes = held.outputs.shape[1]
    if classes == 1:
        return Calibration(held)
    if held.outputs.size > _MOST_CELLS:
        held = held.take(np.random.default_rng(0).choice(len(held.y), _MOST_CELLS // classes, replace=False))
    tries = {shared: _corrected_by_other_folds(held, shared) for shared in ((False, True) if classes > 2 else (False,))}
    shared = min(tries, key=lambda shared: _log_losses(held.y, tries[shared]).mean())
    saved = _log_losses(held.y, held.outputs) - _log_losses(held.y, tries[shared])
    clear = saved.mean() > _STANDARD_ERRORS * saved.std() / np.sqrt(len(saved))
    if not clear or _brier(held.y, tries[shared]) > (1 - _MATERIAL) * _brier(held.y, held.outputs):
        return Calibration(held)
    return Calibration(held, Correction.learn(held.y, held.outputs, shared), tries[shared])


def calibration(study: Study, method: Method) -> Calibration:
    """Whether the method's probabilities need correcting, and how, from its held-out rows."""
    return calibrate(held_out(study, method))


def _corrected_by_other_folds(held: HeldOut, shared: bool) -> Outputs:
    corrected = held.outputs.astype(float)
    for inside in (held.folds == fold for fold in np.unique(held.folds)):
        corrected[inside] = Correction.learn(held.y[~inside], held.outputs[~inside], shared)(held.outputs[inside])
    return corrected


def _brier(y: Array, outputs: Outputs) -> float:
    return float(np.mean((outputs - np.eye(outputs.shape[1])[y]) ** 2))


def _log_losses(y: Array, outputs: Outputs) -> Array:
    return np.asarray(-np.log(np.maximum(outputs[np.arange(len(y)), y].astype(float), _CERTAINTY)))


@dataclass(frozen=True, eq=False)
class Reliability:
    """Rows in bands of stated probability."""

    said: Array
    happened: Array
    rows: Array

    @property
    def gap(self) -> float:
        return float(np.average(np.abs(self.said - self.happened), weights=self.rows))


def reliability(y: Array, outputs: Outputs, positive: int | None) -> Reliability:
    """For the class of interest or, without one, for each row's likeliest class."""
    about = outputs.argmax(axis=1) if positive is None else np.full(len(y), positive)
    said = outputs[np.arange(len(y)), about].astype(float)
    bands = _BANDS if len(y) >= _ROWS_FOR_ALL_BANDS else _BANDS // 2
    band = np.minimum((said * bands).astype(np.intp), bands - 1)
    rows = np.bincount(band)
    means = (np.bincount(band, values)[rows > 0] / rows[rows > 0] for values in (said, y == about))
    return Reliability(next(means), next(means), rows[rows > 0])


def describe_correction(method: Method, correction: Correction) -> str:
    if not correction.curves:
        return f"The chances are given as {method.label} works them out. No adjustment was shown to make them truer."
    order = " Rows keep their order." if len(correction.curves) == 1 else ""
    return (
        f"The chances that {method.label} works out were too high or too low, so they are adjusted to match what "
        f"happened in your table.{order}"
    )
