"""Error split into terms, from trials: refits on different training rows that answer the same test rows."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.stats.margins import good_and_bad, plurality


@dataclass(frozen=True)
class Domingos:
    """Domingos' (2000) terms of the 0-1 loss."""

    bias: float
    """The share of rows whose usual answer is wrong."""
    harmful: float
    """Unbiased variance: straying from a usual answer that is right."""
    helpful: float
    """Biased variance: straying from a wrong one to the truth. Straying to another wrong class gains nothing."""

    @property
    def error(self) -> float:
        return self.bias + self.harmful - self.helpful


@dataclass(frozen=True)
class Wood:
    """Wood et al.'s (2023) terms. Bias and variance describe the members, not the ensemble."""

    bias: float
    variance: float
    diversity: float

    @property
    def error(self) -> float:
        return self.bias + self.variance - self.diversity

    def corrected(self, trials: int) -> Wood:
        """For squared loss: the mean of a few trials still varies, and that part would pass for bias."""
        missed = self.variance / (trials - 1)
        return Wood(self.bias - missed, self.variance + missed, self.diversity)


def domingos(labels: Array, y: Array, classes: int) -> Domingos:
    """From [trial, row] classes. The usual answer is the trials' vote, so the terms are that vote's split."""
    split = good_and_bad(labels, y, np.ones(len(labels)), classes)
    return Domingos(split.vote_error, split.good, split.bad)


def wood_for_mean(outputs: Array, targets: Array) -> Wood:
    """From [trial, member, row, output] and [row, output], in squared loss summed over the outputs."""
    squares = (outputs.mean(axis=0) - targets) ** 2, outputs.var(axis=0), outputs.var(axis=1)
    return Wood(*(float(square.sum(axis=-1).mean()) for square in squares))


def wood_for_vote(votes: Array, y: Array, weights: Array, classes: int) -> Wood:
    """From [trial, member, row] classes and [trial, member] weights, in 0-1 loss.

    These are the paper's "effects": the variance and the diversity can be negative.
    """
    trials, members, rows = votes.shape
    say = weights / weights.sum(axis=1, keepdims=True)
    usual = plurality(votes.reshape(trials, -1), np.repeat(say, rows, axis=1), classes).reshape(members, rows)
    bias = float(say.mean(axis=0) @ (usual != y).mean(axis=1))
    alone = float(np.sum(say * (votes != y).mean(axis=2))) / trials
    together = float(np.mean([plurality(*trial, classes) != y for trial in zip(votes, say, strict=True)]))
    return Wood(bias, alone - bias, alone - together)
