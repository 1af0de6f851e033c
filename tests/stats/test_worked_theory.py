"""The formulas, on examples small enough to work out on paper."""

from dataclasses import astuple
from itertools import combinations

import numpy as np
import pytest
from pytest import approx
from sklearn.metrics import cohen_kappa_score

from ensemble_core.analysis.bias_variance import variance_between
from ensemble_core.stats.condorcet import condorcet
from ensemble_core.stats.decompositions import domingos, wood_for_mean, wood_for_vote
from ensemble_core.stats.diversity import ambiguity, kuncheva_whitaker, label_agreement, over_pairs, pairwise
from ensemble_core.stats.margins import good_and_bad, margins, plurality, strength_and_correlation


def digits(text):
    return np.array([[int(digit) for digit in word] for word in text.split()])


Y = digits("00011122")[0]
VOTES = digits("00011021 00112000 01010121")
TRIALS = np.array([VOTES, digits("00011122 01011020 00110121"), digits("10011021 00012122 00021101")])
EQUAL, ONE_HOT = np.ones(3), np.eye(3)


def terms(found):
    return found.error, *astuple(found)


def random_votes(seed, classes=4, shape=(7,)):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=60)
    return np.where(rng.random((*shape, 60)) < 0.5, y, rng.integers(classes, size=(*shape, 60))), y


def test_a_three_way_tie_goes_to_the_first_class():
    assert plurality(VOTES, EQUAL, 3).tolist() == digits("00010021")[0].tolist()


def test_rounding_does_not_break_a_tie():
    votes, weights = np.array([[1], [1], [0]]), np.array([0.1, 0.2, 0.3])
    assert plurality(votes, weights, 2) == 0
    assert margins(votes, np.array([1]), weights, 2) == 0


def test_squared_loss_is_bias_plus_variance():
    found = wood_for_mean(VOTES[:, None, :, None], Y[:, None])
    assert terms(found) == approx((2 / 3, 13 / 36, 11 / 36, 0))


def test_corrected_variance_is_half_the_squared_gap_between_trials():
    corrected = wood_for_mean(VOTES[:, None, :, None], Y[:, None]).corrected(3)
    between = np.mean([variance_between(*pair) for pair in combinations(VOTES[:, :, None], 2)])
    assert (corrected.error, corrected.variance) == approx((2 / 3, between))


def test_correction_recovers_a_known_bias_and_variance_from_two_trials():
    outputs = np.random.default_rng(0).normal(0.5, 2, (2, 3, 40_000, 1))
    found = wood_for_mean(outputs, np.zeros((40_000, 1))).corrected(2)
    assert astuple(found) == approx((0.25, 4, 4 * 2 / 3), abs=0.05)


def test_domingos_terms():
    assert terms(domingos(VOTES, Y, 3)) == approx((5 / 12, 3 / 8, 1 / 8, 1 / 12))


def test_moving_between_wrong_classes_is_not_helpful_variance():
    assert terms(domingos(np.array([[1], [1], [2]]), np.array([0]), 3)) == approx((1, 1, 0, 0))


def test_kohavi_wolpert_terms_are_half_the_squared_ones_of_one_hot_labels():
    found = wood_for_mean(ONE_HOT[VOTES][:, None], ONE_HOT[Y])
    assert np.array(terms(found)) / 2 == approx([5 / 12, 17 / 72, 13 / 72, 0])
    assert np.array(terms(found.corrected(3))) / 2 == approx([5 / 12, 7 / 48, 13 / 48, 0])
    assert np.mean([variance_between(*pair) for pair in combinations(ONE_HOT[VOTES], 2)]) == approx(13 / 48)


def test_krogh_vedelsby_ambiguity():
    found = ambiguity(VOTES.astype(float), Y)
    assert (found["average_error"], found["member_error"], found["ambiguity"]) == approx((13 / 36, 2 / 3, 11 / 36))


def test_wood_terms_of_a_mean():
    assert terms(wood_for_mean(ONE_HOT[TRIALS], ONE_HOT[Y])) == approx((11 / 36, 41 / 108, 7 / 27, 1 / 3))
    assert terms(wood_for_mean(TRIALS[..., None], Y[:, None])) == approx((17 / 72, 59 / 216, 23 / 108, 1 / 4))


def test_wood_terms_of_a_vote():
    assert terms(wood_for_vote(TRIALS, Y, np.ones((3, 3)), 3)) == approx((5 / 24, 7 / 24, 1 / 36, 1 / 9))
    assert terms(wood_for_vote(TRIALS, Y, digits("311 122 113"), 3)) == approx((1 / 4, 3 / 10, 1 / 40, 3 / 40))


def test_a_member_without_weight_changes_no_wood_term():
    weights = digits("310 120 110")
    assert terms(wood_for_vote(TRIALS, Y, weights, 3)) == approx(
        terms(wood_for_vote(TRIALS[:, :2], Y, weights[:, :2], 3))
    )


@pytest.mark.parametrize("seed", range(5))
def test_wood_effects_are_net_variance_and_net_diversity(seed):
    votes, y = random_votes(seed, shape=(5, 6))
    found = wood_for_vote(votes, y, np.ones((5, 6)), 4)
    members = [domingos(votes[:, member], y, 4) for member in range(6)]
    trials = [good_and_bad(trial, y, np.ones(6), 4) for trial in votes]
    assert found.variance == approx(np.mean([each.harmful - each.helpful for each in members]))
    assert found.diversity == approx(np.mean([each.good - each.bad for each in trials]))


def test_the_ten_measures_of_kuncheva_and_whitaker():
    expected = {"q": 31 / 63, "correlation": 0.220984, "disagreement": 5 / 12, "double_fault": 5 / 24}
    expected |= {"entropy": 5 / 8, "kw_variance": 5 / 36, "kappa": 1 / 7, "difficulty": 5 / 48}
    expected |= {"generalised": 1 / 2, "coincident_failure": 2 / 3}
    assert kuncheva_whitaker(VOTES == Y) == approx(expected, abs=1e-6)


def test_measures_pair_by_pair():
    found = {name: over_pairs(matrix) for name, matrix in pairwise(VOTES == Y).items()}
    assert found["q"] == approx([1, 1 / 3, 1 / 7])
    assert found["correlation"] == approx([0.447214, 0.149071, 1 / 15], abs=1e-6)
    assert found["disagreement"] == approx([3 / 8, 3 / 8, 1 / 2])
    assert found["double_fault"] == approx([1 / 4, 1 / 8, 1 / 4])


@pytest.mark.parametrize("members", [2, 3, 8])
def test_six_measures_follow_from_accuracy_and_disagreement(members):
    votes, y = random_votes(members, shape=(members,))
    found, accuracy = kuncheva_whitaker(votes == y), np.mean(votes == y)
    differ, spread = found["disagreement"], accuracy * (1 - accuracy)
    assert found["kw_variance"] == approx(differ * (members - 1) / (2 * members))
    assert found["kappa"] == approx(1 - differ / (2 * spread))
    assert found["difficulty"] == approx(spread - found["kw_variance"])
    assert found["double_fault"] == approx(1 - accuracy - differ / 2)
    assert found["generalised"] == approx(accuracy * (1 - found["kappa"]))


def test_members_that_never_err_have_undefined_measures():
    found = kuncheva_whitaker(np.ones((3, 5), bool))
    assert {name for name, value in found.items() if np.isnan(value)} == {"q", "correlation", "kappa", "generalised"}
    assert found["coincident_failure"] == 0


def test_kappa_is_cohens_and_is_undefined_for_one_class():
    kappa = over_pairs(label_agreement(VOTES)[1])
    assert kappa == approx([5 / 37, 5 / 13, -1 / 5])
    assert kappa == approx([cohen_kappa_score(*pair) for pair in combinations(VOTES, 2)])
    assert np.isnan(label_agreement(np.zeros((2, 4), int))[1]).all()


def test_margins():
    assert margins(VOTES, Y, EQUAL, 3) == approx([1, 1 / 3, 1 / 3, 1, 0, -1 / 3, 1 / 3, -2 / 3])
    assert margins(VOTES, Y, np.array([3, 1, 1]), 3) == approx([1, 0.6, 0.6, 1, 0.4, -0.6, 0.6, -0.8])


def test_good_and_bad_diversity():
    found = good_and_bad(VOTES, Y, EQUAL, 3)
    assert (found.vote_error, *astuple(found)) == approx((3 / 8, 5 / 12, 1 / 8, 1 / 12))


def test_strength_correlation_and_bound():
    found = strength_and_correlation(VOTES, Y, 3)
    assert (*astuple(found), found.bound) == approx((1 / 4, 0.368575, 5.528620), abs=1e-6)


@pytest.mark.parametrize("seed", range(5))
def test_with_two_classes_strength_is_rescaled_accuracy_and_the_bound_holds(seed):
    votes, y = random_votes(seed, classes=2)
    found = strength_and_correlation(votes, y, 2)
    assert found.strength == approx(2 * np.mean(votes == y) - 1)
    assert np.mean((votes == y).mean(axis=0) < 0.5) <= found.bound


def test_the_bound_is_undefined_for_members_that_are_weak_or_flawless():
    assert np.isnan(strength_and_correlation((VOTES + 1) % 3, Y, 3).bound)
    assert np.isnan(strength_and_correlation(np.tile(Y, (3, 1)), Y, 3).bound)


@pytest.mark.parametrize(
    ("members", "accuracy", "expected"),
    [(3, 0.7, 0.784), (4, 0.7, 0.784), (5, 0.7, 0.83692), (21, 0.7, 0.973610), (3, 0.4, 0.352)],
)
def test_condorcet_reference(members, accuracy, expected):
    assert condorcet(members, accuracy) == approx(expected, abs=1e-6)
