"""Shapley values by sampled permutations (Štrumbelj and Kononenko 2014), each also taken in reverse.

A *walk* starts at a background row and takes over the explained row's cells, one player at a time. A player is
credited with how far the answer moves at its turn, and its Shapley value is the mean of that over all walks.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array, Outputs

Predict = Callable[[Array], Outputs]


@dataclass(frozen=True, eq=False)
class Walks:
    players: Array
    """For each feature, the player that it belongs to. A player's features move together."""
    starts: Array
    """[walk, feature]"""
    answers: Outputs
    """At the starts."""
    orders: Array
    """[walk, turn]: whose turn it is."""

    @classmethod
    def draw(cls, background: Array, answers: Outputs, players: Array, rng: np.random.Generator) -> Walks:
        """Two from each background row, in opposite orders: that is exact where players interact only in pairs."""
        orders = rng.permuted(np.tile(np.arange(players.max() + 1), (len(background), 1)), axis=1)
        return cls(players, np.tile(background, (2, 1)), np.tile(answers, (2, 1)), np.vstack([orders, orders[:, ::-1]]))

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def turns(self) -> int:
        return int(self.orders.shape[1])

    def credits(self, predict: Predict, ends: Array, answers: Outputs, walks: Array) -> Array:
        """[end, player, output] along the walk given for each of the rows `ends`, whose `answers` are known.

        A turn that changes no cell is not predicted.
        """
        starts = self.starts[walks]
        orders = self.orders[walks]
        turn_of = np.argsort(orders, axis=1)[:, self.players]
        rows, features = np.nonzero((ends != starts) & ~(np.isnan(ends) & np.isnan(starts)))
        changes = np.zeros(orders.shape, bool)
        changes[rows, turn_of[rows, features]] = True
        rows, turns = np.nonzero(changes)
        is_first = np.diff(rows, prepend=-1) > 0
        on_the_way = np.diff(rows, append=len(ends)) == 0
        after = answers[rows]
        if on_the_way.any():
            walkers = rows[on_the_way]
            taken = turn_of[walkers] <= turns[on_the_way, None]
            after[on_the_way] = predict(np.where(taken, ends[walkers], starts[walkers]))
        before = np.roll(after, 1, axis=0)
        before[is_first] = self.answers[walks[rows[is_first]]]
        credits = np.zeros((*orders.shape, answers.shape[1]))
        credits[rows, orders[rows, turns]] = after - before
        return credits
