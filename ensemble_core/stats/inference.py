"""How sure a cross-validated figure is. Plain arrays in, whose last axis is the folds."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from ensemble_core.arrays import Array
from ensemble_core.metrics import defined_mean, ratio

LEVEL = 0.05
_USUAL_SPREADS = 3
"""Losses with a light tail stay within this many interquartile ranges above their median."""
_UNSEEN_TAIL = 10
"""How many times further the tail may reach than it does in the sample. Less does not cover a lognormal's RMSE."""


@dataclass(frozen=True)
class Interval:
    """A figure and its 95% interval."""

    mean: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Estimate:
    """Student's t around a mean: Nadeau and Bengio's test, and also Benavoli's posterior."""

    mean: Array
    error: Array
    freedom: Array

    def __getitem__(self, place: int | tuple[int, ...]) -> Estimate:
        return Estimate(self.mean[place], self.error[place], self.freedom[place])

    def interval(self, bounds: tuple[float, float] = (-np.inf, np.inf)) -> Interval:
        reach = special.stdtrit(self.freedom, 1 - LEVEL / 2) * self.error
        low, high = np.clip([self.mean - reach, self.mean + reach], *bounds)
        return Interval(float(self.mean), float(low), float(high))

    def below(self, value: float) -> Array:
        """The probability that the true mean is below a value."""
        spread = special.stdtr(self.freedom, ratio(value - self.mean, self.error))
        return np.where(self.error == 0, self.mean < value, spread)

    @property
    def p(self) -> Array:
        """Two-sided, against a mean of 0. Without any spread it is 1 if the mean is 0, and otherwise undefined."""
        p = 2 * special.stdtr(self.freedom, -np.abs(ratio(self.mean, self.error)))
        return np.asarray(np.where((self.error == 0) & (self.mean == 0), 1.0, p))


def _squares(values: Array) -> tuple[Array, Array]:
    """The sum of squared deviations along the last axis, and how many values are defined."""
    deviations = values - defined_mean(values, -1)[..., None]
    return np.nansum(deviations**2, axis=-1), np.sum(~np.isnan(values), axis=-1)


def estimate(scores: Array, overlap: float, jackknife: Array | None = None, repeats: int = 1) -> Estimate:
    """The mean over folds, with its error corrected for the overlap (held-out rows / training rows).

    Five folds say little about their own spread, so a test on them alone misses real gaps. A jackknife
    within each fold ([..., fold, slice]) measures the part of that spread which is due to the held-out
    rows. The two are pooled, unless the folds differ clearly more than their rows can explain.
    """
    squares, count = _squares(scores)
    freedom = np.maximum(count - 1, 0)
    variance = ratio(squares, freedom)
    if jackknife is not None:
        inner_squares, slices = _squares(jackknife)
        within = defined_mean(np.where(slices > 1, inner_squares * ratio(slices - 1, slices), np.nan), -1)
        inner_freedom = np.maximum(slices - 1, 0).sum(axis=-1) / repeats
        pooled = special.fdtrc(freedom, inner_freedom, ratio(variance, within)) > LEVEL
        variance = np.where(pooled, ratio(squares + inner_freedom * within, freedom + inner_freedom), variance)
        freedom = np.where(pooled, freedom + inner_freedom, freedom)
    return Estimate(defined_mean(scores, -1), np.sqrt((ratio(1, count) + overlap) * variance), freedom)


def upper_limit(losses: Array, error: float) -> float:
    """The 97.5% limit of a mean of losses whose largest may not have been seen yet.

    A sample that missed the rare large losses has both too small a mean and too small an `error`. So, as in Fay and
    Feuer's interval for rates, an unseen large one is supposed, and the limit comes from a gamma distribution.
    """
    lower, median, upper = np.quantile(losses, [0.25, 0.5, 0.75])
    tail = max(losses.max() - median - _USUAL_SPREADS * (upper - lower), 0)
    unseen = _UNSEEN_TAIL * tail / len(losses)
    mean = losses.mean() + unseen
    variance = error**2 + unseen**2
    if not variance > 0:
        return float(mean)
    return float(special.gammaincinv(mean**2 / variance, 1 - LEVEL / 2) * variance / mean)


def holm(p: Array) -> Array:
    """p-values adjusted for having made all these tests. Undefined ones stay so, and do not count."""
    order = np.argsort(p)[: np.count_nonzero(~np.isnan(p))]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted


def winners_luck(merits: Array, rounds: int = 1000) -> float:
    """How much the best of [method, piece of the data] is flattered by having been picked on the same data.

    Each round picks a winner on a resample of the pieces, and sees how it does on the others.
    """
    pieces = merits.shape[1]
    if pieces < 2:
        return 0.0
    counts = np.random.default_rng(0).multinomial(pieces, np.full(pieces, 1 / pieces), rounds)
    outside = ratio((counts == 0) @ merits.T, (counts == 0).sum(axis=1, keepdims=True))
    picked = outside[np.arange(rounds), (counts @ merits.T).argmax(axis=1)]
    return max(float(defined_mean(outside[:, merits.mean(axis=1).argmax()] - picked)), 0.0)
