"""Whether probabilities mean what they say, and a correction for those that do not."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ensemble_core.analysis.held_out import HeldOut, held_out
from ensemble_core.arrays import Array, Outputs
from ensemble_core.engine.study import Study
from ensemble_core.methods.spec import Method

_LOWEST, _HIGHEST = 1e-30, 1 - 1e-7
"""What a stored probability can tell apart from 0 and from 1."""
_MATERIAL = 0.005
"""The share of the squared error that a correction must save: for middling probabilities, about 3 points."""
_STANDARD_ERRORS = 1
"""One is enough, since a needless correction loses a little on the rows that it has not seen."""
_CERTAINTY = 1e-6
_MOST_CELLS = 150_000


def _log_odds(probabilities: Array) -> Array:
    return np.asarray(special.logit(np.clip(probabilities.astype(float), _LOWEST, _HIGHEST)))


@dataclass(frozen=True, eq=False)
class Curve:
    """A rising line from the log odds that a method says to those that came true."""

    said: Array
    true: Array

    @classmethod
    def learn(cls, said: Array, happened: Array) -> "Curve":
        """Centred isotonic regression: a line through the middle of each step, so that rows keep their order.

        Steps hold at least √n rows, and each end gets half a row against it, so that none promises certainty.
        """
        from scipy.optimize import isotonic_regression

        order = np.argsort(said)
        ranked, width = said[order], int(np.sqrt(len(said)))
        starts = np.unique(np.searchsorted(ranked, np.append(ranked[:-width:width], ranked[-width])))
        edges = np.append(starts, len(said))
        hits, rows = np.add.reduceat(happened[order].astype(float), starts), np.diff(edges).astype(float)
        hits[0] += 0.5
        np.add.at(rows, [0, -1], 0.5)
        steps = isotonic_regression(hits / rows, weights=rows)
        middles = (edges[steps.blocks[:-1]] + edges[steps.blocks[1:]]) // 2
        true, ends = special.logit(steps.x[steps.blocks[:-1]]), _log_odds(np.array([0, 1]))
        return cls(np.r_[ends[0] - 1, ranked[middles], ends[1] + 1], np.r_[true[0] - 0.1, true, true[-1] + 0.1])

    def __call__(self, said: Array) -> Array:
        return np.asarray(special.expit(np.interp(said, self.said, self.true)))


@dataclass(frozen=True, eq=False)
class Correction:
    """A curve for each class, or with two classes for the second alone. Without curves it changes nothing."""

    curves: tuple[Curve, ...] = ()

    @classmethod
    def learn(cls, y: Array, outputs: Outputs, shared: bool) -> "Correction":
        said, classes = _log_odds(outputs), outputs.shape[1]
        happened = y[:, None] == np.arange(classes)
        if shared:
            return cls((Curve.learn(said.ravel(), happened.ravel()),) * classes)
        return cls(tuple(Curve.learn(said[:, k], happened[:, k]) for k in range(classes == 2, classes)))

    def __call__(self, outputs: Outputs) -> Outputs:
        if not self.curves:
            return outputs
        if len(self.curves) == 1:
            second = self.curves[0](_log_odds(outputs[..., 1]))
            return np.stack([1 - second, second], axis=-1)
        shares = np.stack([curve(_log_odds(outputs[..., k])) for k, curve in enumerate(self.curves)], axis=-1)
        return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Calibration:
    held: HeldOut
    """The rows that were checked: a sample, if the table is large."""
    correction: Correction = Correction()
    rehearsed: Outputs | None = None
    """If a correction is needed: the probabilities of `held`, each corrected by the other folds alone."""


def calibrate(held: HeldOut) -> Calibration:
    """Corrects only if, on unseen rows, that clearly lowers the log loss and materially the squared error."""
    classes = held.outputs.shape[1]
    if classes == 1:
        return Calibration(held)
    if held.outputs.size > _MOST_CELLS:
        held = held.take(np.random.default_rng(0).choice(len(held.y), _MOST_CELLS // classes, replace=False))
    tries = {shared: _rehearse(held, shared) for shared in ((False, True) if classes > 2 else (False,))}
    shared = min(tries, key=lambda shared: _surprise(held.y, tries[shared]).mean())
    saved = _surprise(held.y, held.outputs) - _surprise(held.y, tries[shared])
    clear = saved.mean() > _STANDARD_ERRORS * saved.std() / np.sqrt(len(saved))
    if not clear or _brier(held.y, tries[shared]) > (1 - _MATERIAL) * _brier(held.y, held.outputs):
        return Calibration(held)
    return Calibration(held, Correction.learn(held.y, held.outputs, shared), tries[shared])


def calibration(study: Study, method: Method) -> Calibration:
    return calibrate(held_out(study, method))


def _rehearse(held: HeldOut, shared: bool) -> Outputs:
    corrected = held.outputs.astype(float)
    for inside in (held.folds == fold for fold in np.unique(held.folds)):
        corrected[inside] = Correction.learn(held.y[~inside], held.outputs[~inside], shared)(held.outputs[inside])
    return corrected


def _brier(y: Array, outputs: Outputs) -> float:
    return float(np.mean((outputs - np.eye(outputs.shape[1])[y]) ** 2))


def _surprise(y: Array, outputs: Outputs) -> Array:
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
    said, bands = outputs[np.arange(len(y)), about].astype(float), 10 if len(y) >= 500 else 5
    band = np.minimum((said * bands).astype(np.intp), bands - 1)
    rows = np.bincount(band)
    means = (np.bincount(band, values)[rows > 0] / rows[rows > 0] for values in (said, y == about))
    return Reliability(next(means), next(means), rows[rows > 0])


def describe_correction(method: Method, correction: Correction) -> str:
    if not correction.curves:
        return f"The probabilities are those of {method.label} itself: correcting them did not clearly help."
    order = " Rows keep their order." if len(correction.curves) == 1 else ""
    return (
        f"The probabilities of {method.label} were too far from what really happened, so they are corrected by a "
        f"curve learned from held-out rows.{order}"
    )
