import pickle

import numpy as np
import pytest
from sklearn import ensemble
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor
from tree_inputs import adaboost, answers, bagging, extra_trees, forest, gbdt, prepared, problem, quality, xgboost
from xgboost import XGBClassifier

from ensemble_core.errors import InputError
from ensemble_core.methods import native
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.spec import Method

ORACLES = {
    bagging: (ensemble.BaggingRegressor(), ensemble.BaggingClassifier()),
    forest: (ensemble.RandomForestRegressor(max_features=1 / 3), ensemble.RandomForestClassifier()),
    extra_trees: (ensemble.ExtraTreesRegressor(), ensemble.ExtraTreesClassifier()),
    adaboost.set(max_depth=3): (
        ensemble.AdaBoostRegressor(DecisionTreeRegressor(max_depth=3)),
        ensemble.AdaBoostClassifier(DecisionTreeClassifier(max_depth=3)),
    ),
    gbdt: (ensemble.HistGradientBoostingRegressor(), ensemble.HistGradientBoostingClassifier()),
}
NESTED = [Method(bagging.spec, (adaboost.set(members=3),)), Method(adaboost.spec, (forest.set(members=3),))]
EVERY = [bagging, adaboost, forest, extra_trees, gbdt, xgboost, *NESTED]


@pytest.fixture(params=EVERY, ids=repr)
def method(request, libraries):
    if request.param == xgboost and native.load("xgboost") is None:
        return gbdt.set(members=6, min_leaf=1)
    return request.param.set(members=6)


@pytest.mark.parametrize("classes", [0, 2, 4])
@pytest.mark.parametrize("ours", ORACLES, ids=repr)
def test_scores_are_within_the_noise_of_scikit_learns(ours, classes, libraries):
    training, x, y = problem(classes, rows=800)
    size = "max_iter" if ours == gbdt else "n_estimators"
    oracle = ORACLES[ours][classes > 0].set_params(random_state=0, **{size: 40})
    expected = quality(oracle.fit(training.x.for_trees, training.y).predict(x.for_trees), y)
    found = quality(answers(fit_member(ours.set(members=40), training).predict(x)), y)
    assert found == pytest.approx(expected, abs=0.03)


@pytest.mark.parametrize("classes", [2, 4])
def test_shallow_leaves_keep_their_shares_of_the_classes(classes, libraries):
    training, x, _ = problem(classes, rows=800)
    oracle = ensemble.RandomForestClassifier(max_depth=2, max_features=None, random_state=0)
    expected = oracle.fit(training.x.for_trees, training.y).predict_proba(x.for_trees)
    model = fit_member(bagging.set(max_depth=2), training)
    assert np.abs(model.predict(x) - expected).mean() < 0.02
    np.testing.assert_allclose(list(model.unfold(x, ()))[-1].combined, model.predict(x))


@pytest.mark.parametrize("ours", [bagging, forest], ids=repr)
def test_rows_that_cannot_be_told_apart_get_their_share_of_each_class(ours, libraries):
    x, y = np.repeat([[0.0], [1.0]], 200, axis=0), np.repeat([0, 1, 2, 1], [140, 60, 160, 40])
    training = prepared(x, y, 3)
    outputs = fit_member(ours, training).predict(training.x.take([0, -1]))
    np.testing.assert_allclose(outputs, [[0.7, 0.3, 0], [0, 0.2, 0.8]], atol=0.02)


def test_xgboost_is_the_librarys_default_classifier():
    training, x, _ = problem(3)
    expected = XGBClassifier(n_estimators=20, n_jobs=1).fit(training.x.for_trees, training.y).predict_proba(x.for_trees)
    np.testing.assert_allclose(fit_member(xgboost.set(members=20), training).predict(x), expected, atol=1e-5)


@pytest.mark.parametrize("classes", [2, 4])
def test_gbdt_takes_steps_of_the_same_length_in_both_libraries(classes, without):
    training, x, _ = problem(classes)
    method = gbdt.set(members=3, max_leaves=2)
    quick = fit_member(method, training).predict(x)
    without("lightgbm")
    assert np.median(np.abs(quick - fit_member(method, training).predict(x))) < 0.002


@pytest.mark.parametrize("classes", [0, 3])
def test_a_prediction_is_the_last_step_and_depends_on_nothing_else(method, classes):
    training, x, _ = problem(classes, rows=120, held_out=40)
    model = fit_member(method, training)
    steps, outputs = list(model.unfold(x, {2})), model.predict(x)
    assert [step.size for step in steps if step.combined is not None] == [2, 6]
    assert all((step.member is not None) == method.spec.voters for step in steps)
    np.testing.assert_allclose(steps[-1].combined, outputs, atol=1e-9)
    np.testing.assert_allclose(steps[1].combined, fit_member(method.set(members=2), training).predict(x), atol=1e-9)
    np.testing.assert_allclose(model.predict(x.take([7])), outputs[[7]], atol=1e-12)
    np.testing.assert_array_equal(fit_member(method, training).predict(x), outputs)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(model)).predict(x), outputs)


@pytest.mark.parametrize("rows", [2, 3, 60])
@pytest.mark.parametrize("columns", [[0], [1, 2], [0, 1, 2]], ids=["useful", "useless", "both"])
@pytest.mark.parametrize("classes", [0, 5])
def test_absent_classes_and_useless_columns(method, rows, columns, classes):
    y = np.resize([3, 1], rows)
    x = np.column_stack([y, np.full(rows, np.nan), np.ones(rows)])[:, columns]
    training = prepared(x, y if classes else y.astype(float), classes)
    model = fit_member(method, training)
    outputs = model.predict(training.x)
    assert all(np.isfinite(fact).all() for fact in model.facts().values())
    if classes:
        np.testing.assert_allclose(outputs.sum(axis=1), 1)
        assert set(answers(outputs)) <= {1, 3}
    else:
        assert outputs.min() > 0.99 and outputs.max() < 3.01


@pytest.mark.parametrize("classes", [0, 3])
def test_rows_of_no_weight_teach_nothing(method, classes):
    training, x, _ = problem(classes, rows=120, held_out=40)
    ignored = np.arange(120) % 3 == 0
    training = training.member(training.rng(), np.where(ignored, 0, 1.5))
    spoiled = training.retarget(np.where(ignored, training.y[::-1], training.y), classes)
    np.testing.assert_allclose(fit_member(method, spoiled).predict(x), fit_member(method, training).predict(x))


@pytest.mark.parametrize("classes", [0, 2])
def test_out_of_bag_scores_are_those_of_new_rows(classes, libraries):
    training, x, y = problem(classes, rows=800)
    model = fit_member(forest.set(members=60), training)
    facts = model.facts()
    found = quality(answers(facts["oob_outputs"]), training.y[facts["oob_rows"]])
    assert len(facts["oob_rows"]) == 800
    assert found == pytest.approx(quality(answers(model.predict(x)), y), abs=0.04)


@pytest.mark.parametrize("classes", [0, 2])
def test_one_member_leaves_a_third_of_the_rows_out_and_knows_nothing_of_them(classes, libraries):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=1500)
    training = prepared(rng.random((1500, 3)), y if classes else y.astype(float), classes)
    facts = fit_member(bagging.set(members=1), training).facts()
    assert len(facts["oob_rows"]) / 1500 == pytest.approx(1 / np.e, abs=0.04)
    assert np.mean(answers(facts["oob_outputs"]).round() == y[facts["oob_rows"]]) == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(("booster", "loss"), [(gbdt, "absolute"), (xgboost, "absolute"), (xgboost, "huber")])
def test_a_robust_loss_shrugs_off_wild_targets(booster, loss):
    training, x, y = problem(0)
    training = training.retarget(training.y + 1000 * (np.arange(300) % 30 == 0), 0)
    assert quality(answers(fit_member(booster, training).predict(x)), y) < 0
    assert quality(answers(fit_member(booster.set(loss=loss), training).predict(x)), y) > 0.6


def test_xgboost_that_cannot_load_says_what_to_do(without):
    without("xgboost")
    with pytest.raises(InputError, match="brew install libomp"):
        fit_member(xgboost, problem(2)[0])


def test_a_library_that_breaks_while_loading_counts_as_missing(tmp_path, monkeypatch):
    (tmp_path / "half_installed.py").write_text("raise OSError('libomp.dylib not found')")
    monkeypatch.syspath_prepend(tmp_path)
    assert native.load("half_installed") is None
