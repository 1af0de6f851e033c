from itertools import combinations, permutations
from math import factorial

import numpy as np

from ensemble_core.stats.shapley import Walks


def game(x):
    x = np.nan_to_num(x, nan=-2)
    return np.column_stack([x[:, 0] * x[:, 1] * x[:, 2] + np.maximum(x[:, 3], x[:, 4]) ** 2, x[:, 1] * x[:, 4]])


def by_the_formula(start, end, players):
    count = players.max() + 1
    values = np.zeros((count, 2))
    for player in range(count):
        for size in range(count):
            for others in combinations(set(range(count)) - {player}, size):
                without, within = (
                    game(np.where(np.isin(players, s), end, start)[None]) for s in (others, (*others, player))
                )
                values[player] += (
                    factorial(size) * factorial(count - size - 1) / factorial(count) * (within - without)[0]
                )
    return values


def mean_credits(walks, end):
    ends = np.tile(end, (len(walks), 1))
    return walks.credits(game, ends, game(ends), np.arange(len(walks))).mean(axis=0)


def test_all_orders_give_shapleys_formula_with_blanks_equal_cells_and_joined_features():
    players = np.array([0, 1, 2, 2, 3])
    start = np.array([1.0, 2, np.nan, 4, 5])
    orders = np.array(list(permutations(range(4))))
    starts = np.tile(start, (len(orders), 1))
    walks = Walks(players, starts, game(starts), orders)
    for end in ([3.0, -1, 2, 7, np.nan], [1.0, 5, np.nan, 4, 0], [1.0, 2, np.nan, 4, 9], start):
        np.testing.assert_allclose(mean_credits(walks, end), by_the_formula(start, np.array(end), players), atol=1e-12)


def test_one_order_and_its_reverse_are_exact_for_pairs():
    start, end = np.random.default_rng(0).normal(size=(2, 5))
    walks = Walks.draw(start[None], game(start[None]), np.arange(5), np.random.default_rng(1))
    np.testing.assert_allclose(mean_credits(walks, end)[:, 1], by_the_formula(start, end, np.arange(5))[:, 1])
