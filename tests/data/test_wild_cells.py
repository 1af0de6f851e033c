"""One wild cell changes little, and honest extremes are followed."""

import numpy as np
import pytest
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from ensemble_core.data.training import Rows
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.ids import resolve

SMOOTH = ["linear", "knn", "svm", "neural_net@steps=30", "elm", "experts"]


def predictions(id, x, y, new):
    rows = Rows(x, np.zeros(x.shape[1], np.intp), y, 0, np.arange(len(y)), ordered=False, balance=False)
    training = rows.prepare(0)
    return fit_method(resolve([id], {}, 10, True, "rmse")[-1], training).predict(training.encode(new))[:, 0]


def rmse(predicted, y):
    return np.sqrt(np.mean((predicted - y) ** 2))


def sample(rows, seed, draw=lambda rng, rows: rng.normal(50, 10, rows)):
    rng = np.random.default_rng(seed)
    x = np.column_stack([draw(rng, rows), rng.normal(size=rows)])
    return x, 2 * x[:, 0] + 5 * x[:, 1] + rng.normal(0, 5, rows)


@pytest.mark.parametrize("id", SMOOTH)
@pytest.mark.parametrize("typo", [500, -99999, 1e300])
def test_a_wild_training_cell_costs_little(id, typo):
    (x, y), (new, truth) = sample(400, 0), sample(300, 1)
    clean = rmse(predictions(id, x, y, new), truth)
    x[7, 0] = typo
    assert rmse(predictions(id, x, y, new), truth) < 1.15 * clean


@pytest.mark.parametrize("id", SMOOTH)
def test_a_wild_new_cell_is_answered_like_the_largest_seen(id):
    x, y = sample(300, 0)
    wild, largest = predictions(id, x, y, np.array([[99999, 0], [x[:, 0].max(), 0]]))
    assert wild == pytest.approx(largest, rel=1e-3)


@pytest.mark.parametrize("id", ["baseline", "linear", "neural_net@steps=30", "gbdt", "stacking:linear+knn"])
def test_a_wild_target_costs_little(id):
    (x, y), (new, truth) = sample(300, 0), sample(300, 1)
    clean = rmse(predictions(id, x, y, new), truth)
    y[7] *= 1000
    assert rmse(predictions(id, x, y, new), truth) < 1.1 * clean


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, rows: rng.normal(size=rows),
        lambda rng, rows: rng.lognormal(0, 1.5, rows),
        lambda rng, rows: rng.exponential(10, rows) * (rng.random(rows) < 0.1),
        lambda rng, rows: np.append(rng.normal(50, 10, rows - 1), 5000),
    ],
    ids=["bell", "lognormal", "mostly zero", "a far cell that its target bears out"],
)
def test_an_honest_column_is_learned_as_by_plain_standardising(draw):
    (x, y), (new, _) = sample(300, 0, draw), sample(100, 1, draw)
    plain = make_pipeline(StandardScaler(), Ridge()).fit(x, y)
    np.testing.assert_allclose(predictions("linear", x, y, new), plain.predict(new), atol=1e-3, rtol=1e-4)


def test_a_drifting_column_is_followed_far_beyond_its_range():
    x, y = sample(300, 0, lambda rng, rows: np.arange(rows) + rng.normal(0, 5, rows))
    assert predictions("linear", x, y, np.array([[1500.0, 0]]))[0] == pytest.approx(3000, rel=0.02)
