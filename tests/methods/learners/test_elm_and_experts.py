import numpy as np
import pytest
from learner_inputs import fit, predict, training
from scipy.optimize import approx_fprime
from sklearn.linear_model import LogisticRegression, Ridge

from ensemble_core.methods.ensembles.experts import EXPERTS, Objective, mixture_loss
from ensemble_core.methods.learners.elm import ELM, ridge


@pytest.mark.parametrize(("penalty", "expected"), [(0, [8 / 5, 1]), (1, [4 / 3, 1 / 2])])
def test_elm_output_weights_of_the_worked_example(penalty, expected):
    x = np.arange(3.0)
    hidden = np.column_stack([np.maximum(x, 0), np.maximum(1 - x, 0)])
    assert ridge([(hidden, x[:, None] + 1, np.ones(3))], penalty)[:, 0] == pytest.approx(expected)


def test_elm_is_a_weighted_ridge_on_its_hidden_layer_across_blocks_of_rows():
    rng = np.random.default_rng(0)
    raw, weights = rng.normal(size=(9000, 3)), rng.poisson(size=9000)
    y = 100 + np.sin(raw).sum(axis=1)
    rows = training(raw, y, weights=weights)
    model = fit(ELM, rows)
    hidden, centre = model.layer(rows.x.scaled), np.average(y, weights=weights)
    expected = Ridge(1.0, fit_intercept=False).fit(hidden, y - centre, weights).predict(hidden) + centre
    assert model.predict(rows.x)[:, 0] == pytest.approx(expected)
    assert np.var(expected - y) < 0.02 * np.var(y)


def test_mixture_loss_of_the_worked_example():
    loss, _, responsibility = mixture_loss(np.zeros((2, 1)), -((1 - np.array([[1.0], [3]])) ** 2) / 2)
    assert loss.item() == pytest.approx(0.566219, abs=1e-6)
    assert responsibility[:, 0] == pytest.approx([0.880797, 0.119203], abs=1e-6)


@pytest.mark.parametrize("regression", [False, True])
def test_the_gradient_is_the_slope_of_the_loss(regression):
    rng = np.random.default_rng(0)
    targets = rng.normal(size=(1, 30)) if regression else np.eye(3)[rng.integers(3, size=30)].T
    objective = Objective(rng.normal(size=(4, 30)), targets, rng.random(30), 2, 0.7, regression)
    point = rng.normal(size=2 * (1 + len(targets)) * 4 + 1)
    assert objective(point)[1] == pytest.approx(approx_fprime(point, lambda p: objective(p)[0]), abs=1e-5)


def test_one_expert_is_logistic_regression():
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=300)
    rows = training(rng.normal(size=(300, 3)) + np.eye(3)[y], y, weights=rng.poisson(size=300))
    expected = LogisticRegression().fit(rows.x.scaled, y, rows.weights).predict_proba(rows.x.scaled)
    assert fit(EXPERTS, rows, experts=1, penalty=1).predict(rows.x) == pytest.approx(expected, abs=0.01)


def test_two_experts_each_learn_one_arm_of_a_v():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, 600)
    rows = training(x, 50 + 10 * np.abs(x) + rng.normal(0, 0.3, 600))
    model = fit(EXPERTS, rows, experts=2)
    first, last = model.unfold(rows.encoder.encode(np.array([[-0.8], [0.8]])), {1, 2})
    arms = sorted(step.member[:, 0].tolist() for step in (first, last))
    assert arms == pytest.approx(np.array([[42, 58], [58, 42]]), abs=0.5)
    assert first.combined is None
    assert last.combined[:, 0] == pytest.approx([58, 58], abs=0.5)


def test_experts_learn_classes_that_no_line_separates():
    raw = np.random.default_rng(0).normal(size=(1000, 2))
    y = (raw.prod(axis=1) > 0).astype(int)
    rows = training(raw[:600], y[:600])
    assert np.mean(predict(fit(EXPERTS, rows), rows, raw[600:]).argmax(axis=1) == y[600:]) > 0.9
