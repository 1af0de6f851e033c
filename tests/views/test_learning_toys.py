import numpy as np
import pytest
from scipy import stats

from ensemble_core.stats.condorcet import condorcet, condorcet_limit
from ensemble_core.views.learn import toys
from ensemble_core.views.learn.boundaries import Boundaries
from ensemble_core.views.learn.voting import WhyVote


@pytest.mark.parametrize(
    ("members", "accuracy", "expected"),
    [(3, 0.7, 0.784), (4, 0.7, 0.784), (5, 0.7, 0.83692), (21, 0.7, 0.97361), (3, 0.4, 0.352), (2, 0, 0), (9, 1, 1)],
)
def test_condorcets_worked_examples(members, accuracy, expected):
    assert condorcet(members, accuracy) == pytest.approx(expected, abs=1e-6)


def test_correlated_voters_match_a_simulation_with_that_correlation():
    rng = np.random.default_rng(0)
    right = rng.random((11, 100_000)) < rng.beta(2.8, 1.2, 100_000)
    assert (right.mean(), np.corrcoef(right[:2])[0, 1]) == pytest.approx((0.7, 0.2), abs=0.01)
    assert condorcet(11, 0.7, 0.2) == pytest.approx(np.mean(right.sum(axis=0) > 5), abs=0.005)
    assert condorcet(11, 0.7, 0.2) == pytest.approx(stats.betabinom.sf(5, 11, 2.8, 1.2))


@pytest.mark.parametrize("correlation", [0, 0.05, 0.6, 1])
@pytest.mark.parametrize("accuracy", [0.3, 0.5, 0.8])
def test_a_vote_runs_from_one_members_accuracy_to_its_limit(accuracy, correlation):
    assert condorcet(1, accuracy, correlation) == pytest.approx(accuracy)
    assert condorcet(20_001, accuracy, correlation) == pytest.approx(condorcet_limit(accuracy, correlation), abs=1e-3)


def test_the_reading_never_rounds_up_to_certainty():
    assert "over 99.9%" in WhyVote(None, {"members": 101, "accuracy": 0.9, "correlation": 0}).chart().reading


@pytest.mark.parametrize("shape", toys.SHAPES)
def test_bagging_beats_its_average_member_and_its_map_shows_the_true_shape(shape):
    plane = toys.plane("bagging:tree", shape, 0.1)
    assert np.sum(plane.labels != toys.SHAPES[shape](*plane.points.T)) == 15
    *alone, together = Boundaries(None, {"shape": shape.lower(), "wrong_labels": 0.1}).chart().table.accuracy
    assert together > np.mean(alone) + 0.02
    true_map = toys.SHAPES[shape](toys.SIDE[None, :], toys.SIDE[:, None])
    assert np.mean((plane.together[-1].map > 0.5) == true_map) == pytest.approx(together, abs=0.04)


@pytest.mark.parametrize("shape", toys.SHAPES)
@pytest.mark.parametrize("wrong_labels", [0, 0.3])
def test_the_dots_are_sized_by_the_weights_that_adaboost_used(shape, wrong_labels):
    plane = toys.plane("adaboost:stump", shape, wrong_labels, toys.ROUNDS)
    shares = np.array([plane.attention(round) for round in range(1, toys.ROUNDS + 1)])
    assert (shares * plane.wrong).sum(axis=1) == pytest.approx(plane.facts["round_errors"])
    assert (shares[1:] * plane.wrong[:-1]).sum(axis=1) == pytest.approx(0.5)


def test_each_gradient_round_adds_one_step_and_they_approach_the_curve():
    found = toys.corrections()
    assert max(len(np.unique(step.round(6))) for step in np.diff(found.curves, axis=0)) == 2
    assert found.errors.min() < found.errors[0] / 10


def test_noise_bias_and_variance_add_up_to_the_error_on_fresh_targets():
    found = toys.spread("tree", 4, 0.4)
    fresh = toys.truth(toys.LINE) + np.random.default_rng(1).normal(0, 0.4, (200, *found.curves.shape))
    assert found.noise + found.bias + found.variance == pytest.approx(np.mean((found.curves - fresh) ** 2), rel=0.01)


def test_bagging_lowers_the_variance_of_large_trees_and_boosting_the_bias_of_small_ones():
    assert toys.spread("bagging:tree", 32, 0.4).variance < 0.7 * toys.spread("tree", 32, 0.4).variance
    assert toys.spread("gbdt@learning_rate=0.3", 2, 0.4).bias < 0.5 * toys.spread("tree", 2, 0.4).bias
