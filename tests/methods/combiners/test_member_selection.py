import numpy as np
import pytest

from ensemble_core.methods.combiners.selection import add_greedily, best_prefix, error_overlap, evolve_weights, gasen

MISSES = np.array([[1, 1, -1, 0], [-1, -2, 1, 1], [2, 2, 0, 1]], float)
OVERLAP = error_overlap(MISSES[:, :, None], np.zeros((4, 1)), np.ones(4))


def error(weights):
    return np.mean(np.average(MISSES, axis=0, weights=weights) ** 2)


def test_the_overlap_gives_the_brier_error_of_any_weighted_average():
    rng = np.random.default_rng(0)
    outputs, targets = rng.dirichlet(np.ones(3), (4, 30)), np.eye(3)[rng.integers(0, 3, 30)]
    weights, row_weights = rng.dirichlet(np.ones(4)), rng.random(30)
    direct = np.average(((np.tensordot(weights, outputs, 1) - targets) ** 2).sum(axis=1), weights=row_weights)
    assert weights @ error_overlap(outputs, targets, row_weights) @ weights == pytest.approx(direct)


@pytest.mark.parametrize("seed", range(3))
def test_gasen_finds_the_best_weights_and_keeps_the_two_members_that_beat_all_three(seed):
    weights = evolve_weights(OVERLAP, np.random.default_rng(seed))
    assert weights == pytest.approx([11 / 18, 7 / 18, 0], abs=0.01)
    assert error(weights) == pytest.approx(5 / 72, abs=1e-4)
    kept = gasen(OVERLAP, np.random.default_rng(seed))
    assert kept.tolist() == [0, 1]
    assert (error(np.bincount(kept, minlength=3)), OVERLAP.mean()) == pytest.approx((1 / 8, 1 / 4))


def test_gasen_keeps_a_lone_member():
    assert gasen(np.ones((1, 1)), np.random.default_rng(0)).tolist() == [0]


def test_caruanas_selection_picks_with_replacement():
    picks, errors = add_greedily(OVERLAP, 5, replacement=True)
    assert picks.tolist() == [0, 1, 0, 1, 0]
    assert errors == pytest.approx([3 / 4, 1 / 8, 1 / 12, 1 / 8, 7 / 100])
    assert best_prefix(OVERLAP, 4, replacement=True).tolist() == [0, 1, 0]


def test_ordered_aggregation_picks_without_replacement():
    picks, errors = add_greedily(OVERLAP, 3, replacement=False)
    assert picks.tolist() == [0, 1, 2]
    assert errors == pytest.approx([3 / 4, 1 / 8, 1 / 4])
    assert best_prefix(OVERLAP, 3, replacement=False).tolist() == [0, 1]


def test_ties_go_to_the_first_member_and_the_shortest_prefix():
    assert best_prefix(np.full((3, 3), 0.1), 20, replacement=True).tolist() == [0]
