import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_inputs import adaboost, answers, prepared, problem, quality, tree

from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.ensembles.adaboost import ADABOOST, Boosted
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.model import Constant
from ensemble_core.methods.spec import Method


@pytest.mark.parametrize("rows", [300, 1500])
@pytest.mark.parametrize(("classes", "rate"), [(2, 1.0), (4, 0.5)])
def test_every_round_is_scikit_learns(classes, rate, rows, libraries):
    training, _, _ = problem(classes, rows)
    oracle = AdaBoostClassifier(DecisionTreeClassifier(max_depth=2), n_estimators=10, learning_rate=rate)
    oracle.set_params(random_state=0).fit(training.x.for_trees, training.y)
    model = fit_member(adaboost.set(members=10, max_depth=2, learning_rate=rate), training)
    np.testing.assert_allclose(model.facts()["round_errors"], oracle.estimator_errors_)
    np.testing.assert_allclose(model.facts()["weights"], oracle.estimator_weights_)
    assert np.array_equal(answers(model.predict(training.x)), oracle.predict(training.x.for_trees))


def test_one_wrong_row_in_eight_takes_half_of_the_weight():
    training = prepared(np.arange(8.0)[:, None], np.array([0, 0, 0, 0, 1, 1, 1, 0]), 2)
    facts = fit_member(adaboost.set(members=2, max_depth=1), training).facts()
    assert facts["weights"][0] == pytest.approx(np.log(7))
    assert facts["effective_rows"] == pytest.approx([8, 1 / (1 / 4 + 7 / 14**2)])
    assert facts["row_weights"] == pytest.approx([(1 + 8 / 14) / 2] * 7 + [(1 + 4) / 2])


def test_numbers_are_combined_by_their_weighted_median():
    members = [Constant(np.array([value])) for value in (9.0, 1.0, 5.0)]
    x = problem(0)[1]
    assert set(Boosted(members, np.array([1, 1, 1]), 0, {}).predict(x).ravel()) == {5}
    assert set(Boosted(members, np.array([3, 1, 1]), 0, {}).predict(x).ravel()) == {9}


def test_flawless_members_still_make_an_ensemble(libraries):
    training, x, y = problem(3)
    model = fit_member(adaboost.set(members=30, max_depth=50), training)
    assert model.facts()["round_errors"][0] == 0 and len(model.members) == 30
    assert quality(answers(model.predict(x)), y) > quality(answers(fit_member(tree, training).predict(x)), y) + 0.04


def test_unlimited_trees_grow_with_the_number_of_classes():
    def depth(classes):
        return fit_member(adaboost.set(members=1), problem(classes, rows=1000)[0]).members[0].nodes.depth

    assert 3 == depth(2) < depth(4) < depth(11)


def test_a_learner_without_weights_is_boosted_by_resampling():
    training, x, y = problem(2)
    model = fit_member(Method(ADABOOST, (Method(SPECS["knn"]),)).set(members=5), training)
    assert len({step.member.tobytes() for step in model.unfold(x, ())}) == 5
    assert quality(answers(model.predict(x)), y) > 0.7


def test_a_few_far_targets_do_not_take_over_the_rounds():
    ours, theirs = [], []
    for seed in range(8):  # on one table, a tie broken the other way can halve the usual miss or double it
        x = np.random.default_rng(seed).normal(size=(170, 4))
        y = np.exp(1.5 * x[:, 0] + x[:, 1])
        training = prepared(x, y, 0)
        found = fit_member(adaboost, training).predict(training.x)[:, 0]
        expected = AdaBoostRegressor(DecisionTreeRegressor(), n_estimators=100, random_state=0).fit(x, y).predict(x)
        assert found.max() == pytest.approx(y.max())
        ours.append(np.median(np.abs(found - y)))
        theirs.append(np.median(np.abs(expected - y)))
    assert np.mean(ours) < 2 * np.mean(theirs)
