"""Condorcet's jury theorem: how often a majority of equally accurate voters is right."""

from math import lgamma

import numpy as np

from ensemble_core.arrays import Array


def condorcet(members: int, accuracy: float) -> float:
    """For two classes and voters that err independently. A coin settles a tie."""
    return float(_majority_right(members, np.array([accuracy]))[0])


def _majority_right(members: int, accuracies: Array) -> Array:
    right = np.arange((members + 1) // 2, members + 1)
    ways = [lgamma(members + 1) - lgamma(count + 1) - lgamma(members - count + 1) for count in right]
    chance = np.clip(accuracies, 1e-300, 1 - 1e-16)[:, None]
    shares = np.exp(ways + right * np.log(chance) + (members - right) * np.log1p(-chance))
    return np.asarray(np.minimum(shares @ np.where(2 * right == members, 0.5, 1), 1))
