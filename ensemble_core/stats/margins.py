"""How a vote is won or lost, on [member, row] arrays of classes."""

from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.metrics import ratio

TIE = 1e-12


@dataclass(frozen=True)
class VoteSplit:
    """The vote's error is member_error - good + bad (Brown and Kuncheva 2010)."""

    member_error: float
    good: float
    """Wrong members that are outvoted."""
    bad: float
    """Right members that are outvoted."""

    @property
    def vote_error(self) -> float:
        return self.member_error - self.good + self.bad


@dataclass(frozen=True)
class Strength:
    """Breiman's (2001) two numbers for a forest."""

    strength: float
    correlation: float

    @property
    def bound(self) -> float:
        """The vote errs no more than this. Undefined unless the strength is positive."""
        return self.correlation * (1 / self.strength**2 - 1) if self.strength > 0 else np.nan


def vote_totals(votes: Array, classes: int, weights: Array | None = None) -> Array:
    """[row, class]: how many members choose each class, or their weight."""
    rows = votes.shape[1]
    cells = votes + np.arange(rows) * classes
    each = None if weights is None else np.broadcast_to(weights.reshape(len(votes), -1), votes.shape).ravel()
    return np.bincount(cells.ravel(), each, rows * classes).reshape(rows, classes)


def vote_shares(votes: Array, weights: Array, classes: int) -> Array:
    """[row, class]: each class's share of the weight. There is a weight for each member, or for each vote."""
    return vote_totals(votes, classes, np.nan_to_num(ratio(weights, weights.sum(axis=0))))


def plurality(votes: Array, weights: Array, classes: int) -> Array:
    """A tie goes to the first class."""
    shares = vote_shares(votes, weights, classes)
    return np.asarray((shares >= shares.max(axis=1, keepdims=True) - TIE).argmax(axis=1))


def _against_rival(shares: Array, y: Array) -> tuple[Array, Array]:
    """Each row's margin, and the wrong class with the most votes."""
    rows = np.arange(len(y))
    rival = np.where(np.arange(shares.shape[1]) == y[:, None], -1, shares).argmax(axis=1)
    lead = shares[rows, y] - shares[rows, rival]
    return np.where(np.abs(lead) < TIE, 0, lead), rival


def margins(votes: Array, y: Array, weights: Array, classes: int) -> Array:
    """The true class's share of the vote less the largest other share (Schapire et al. 1998), from -1 to 1."""
    return _against_rival(vote_shares(votes, weights, classes), y)[0]


def good_and_bad(votes: Array, y: Array, weights: Array, classes: int) -> VoteSplit:
    """The members' error, and how much of it the vote mends and how much it adds."""
    wrong = np.average(votes != y, axis=0, weights=weights)
    won = plurality(votes, weights, classes) == y
    return VoteSplit(
        float(wrong.mean()), float(np.mean(np.where(won, wrong, 0.0))), float(np.mean(np.where(won, 0.0, 1 - wrong)))
    )


def strength_and_correlation(votes: Array, y: Array, classes: int) -> Strength:
    """The mean margin of an unweighted vote, and the mean correlation of the members' own margins."""
    lead, rival = _against_rival(vote_shares(votes, np.ones(len(votes)), classes), y)
    right = (votes == y).mean(axis=1)
    rivalled = (votes == rival).mean(axis=1)
    spread = np.sqrt(np.maximum(right + rivalled - (right - rivalled) ** 2, 0))
    return Strength(float(lead.mean()), float(ratio(lead.var(), spread.mean() ** 2)))
