"""A correction of probabilities, and the answers that follow from them."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ensemble_core.arrays import Array, Outputs
from ensemble_core.metrics import answers

DECIMALS = 6
_END_RISE = 0.1
"""In log odds. The curve still rises beyond its outermost steps, so that rows there keep their order too."""
_LOWEST = 1e-30
_HIGHEST = 1 - 1e-7
"""What a stored probability can tell apart from 0 and from 1."""


def _log_odds(probabilities: Array) -> Array:
    return np.asarray(special.logit(np.clip(probabilities.astype(float), _LOWEST, _HIGHEST)))


@dataclass(frozen=True, eq=False)
class CalibrationCurve:
    """A rising line from the log odds that a method says to those that came true."""

    said: Array
    true: Array

    @classmethod
    def learn(cls, said: Array, happened: Array) -> CalibrationCurve:
        """Centred isotonic regression: a line through the middle of each step, so that rows keep their order.

        Steps hold at least √n rows, and each end gets half a row against it, so that none promises certainty.
        """
        from scipy.optimize import isotonic_regression

        order = np.argsort(said)
        ranked = said[order]
        width = int(np.sqrt(len(said)))
        starts = np.unique(np.searchsorted(ranked, np.append(ranked[:-width:width], ranked[-width])))
        edges = np.append(starts, len(said))
        hits = np.add.reduceat(happened[order].astype(float), starts)
        rows = np.diff(edges).astype(float)
        hits[0] += 0.5
        np.add.at(rows, [0, -1], 0.5)
        steps = isotonic_regression(hits / rows, weights=rows)
        middles = (edges[steps.blocks[:-1]] + edges[steps.blocks[1:]]) // 2
        true = special.logit(steps.x[steps.blocks[:-1]])
        ends = _log_odds(np.array([0, 1]))
        return cls(
            np.r_[ends[0] - 1, ranked[middles], ends[1] + 1], np.r_[true[0] - _END_RISE, true, true[-1] + _END_RISE]
        )

    def __call__(self, said: Array) -> Array:
        return np.asarray(special.expit(np.interp(said, self.said, self.true)))


@dataclass(frozen=True, eq=False)
class Correction:
    """A curve for each class, or with two classes for the second alone. Without curves it changes nothing."""

    curves: tuple[CalibrationCurve, ...] = ()

    @classmethod
    def learn(cls, y: Array, outputs: Outputs, shared: bool) -> Correction:
        said = _log_odds(outputs)
        classes = outputs.shape[1]
        happened = y[:, None] == np.arange(classes)
        if shared:
            return cls((CalibrationCurve.learn(said.ravel(), happened.ravel()),) * classes)
        curved = [1] if classes == 2 else range(classes)
        return cls(tuple(CalibrationCurve.learn(said[:, k], happened[:, k]) for k in curved))

    def __call__(self, outputs: Outputs) -> Outputs:
        if not self.curves:
            return outputs
        if len(self.curves) == 1:
            second = self.curves[0](_log_odds(outputs[..., 1]))
            return np.stack([1 - second, second], axis=-1)
        shares = np.stack([curve(_log_odds(outputs[..., k])) for k, curve in enumerate(self.curves)], axis=-1)
        return np.asarray(shares / shares.sum(axis=-1, keepdims=True))


def stated(outputs: Outputs, correction: Correction) -> Outputs:
    """Probabilities as they are shown and exported. A cut-off is held against these very digits."""
    return np.asarray(np.round(correction(outputs).astype(float), DECIMALS))


def decide(outputs: Outputs, correction: Correction, positive: int | None, cutoff: float | None) -> Array:
    """The method's own answers or, with a cut-off, the class of interest wherever its probability reaches that."""
    if cutoff is None or positive is None:
        return answers(outputs)
    return np.where(stated(outputs, correction)[:, positive] >= cutoff, positive, 1 - positive)
