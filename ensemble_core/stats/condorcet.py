"""Condorcet's jury theorem: how often a majority of equally accurate voters is right."""

import numpy as np
from scipy import special


def condorcet(members: int, accuracy: float, correlation: float = 0.0) -> float:
    """For two classes. A coin settles a tie.

    `correlation` is that between any two members' being right. It comes from rows that are easier or harder for
    all members alike: a row's chance of a right answer follows a beta distribution, so the votes are beta-binomial.
    """
    if correlation == 1 or accuracy in (0, 1):
        return float(accuracy)
    right = np.arange((members + 1) // 2, members + 1)
    wrong = members - right
    if correlation == 0:
        logs = right * np.log(accuracy) + wrong * np.log1p(-accuracy)
    else:
        easy, hard = _beta_shape(accuracy, correlation)
        logs = special.betaln(easy + right, hard + wrong) - special.betaln(easy, hard)
    ways = -np.log(members + 1) - special.betaln(right + 1, wrong + 1)
    return min(float(np.exp(ways + logs) @ np.where(right == wrong, 0.5, 1)), 1.0)


def condorcet_limit(accuracy: float, correlation: float) -> float:
    """With endless members, the vote is right on just those rows where a member is more often right than wrong."""
    if correlation == 1 or accuracy in (0, 1):
        return float(accuracy)
    if correlation == 0:
        return float(np.heaviside(accuracy - 0.5, 0.5))
    return float(special.betaincc(*_beta_shape(accuracy, correlation), 0.5))


def _beta_shape(accuracy: float, correlation: float) -> tuple[float, float]:
    total = 1 / correlation - 1
    return accuracy * total, (1 - accuracy) * total
