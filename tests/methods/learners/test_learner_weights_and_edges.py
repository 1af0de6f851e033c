import numpy as np
import pytest
from learner_inputs import fit, predict, training

from ensemble_core.methods.ensembles.experts import EXPERTS
from ensemble_core.methods.learners.bayes_net import BAYES_NET
from ensemble_core.methods.learners.cba import CBA
from ensemble_core.methods.learners.cmar import CMAR
from ensemble_core.methods.learners.cpar import CPAR
from ensemble_core.methods.learners.elm import ELM
from ensemble_core.methods.learners.quinlan import C45, ID3

COUNTING = [BAYES_NET, ID3, C45, CBA, CMAR, CPAR]
each_learner = pytest.mark.parametrize("spec", [*COUNTING, ELM, EXPERTS], ids=lambda spec: spec.name)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
LEVELS = [0, 0, 0, 4, 3]


def mixed(rng, count=300):
    raw = rng.integers([9, 9, 9, 4, 3], size=(count, 5)).astype(float)
    y = np.digitize(raw[:, 0] + raw[:, 1] + 2 * raw[:, 3] + rng.normal(size=count), [9, 13])
    return np.where(rng.random(raw.shape) < 0.1, np.nan, raw), y


def assert_shares(outputs, seen):
    assert outputs.sum(axis=1) == pytest.approx(1)
    assert np.all((outputs > 0) == seen)


@pytest.mark.parametrize("spec", COUNTING, ids=lambda spec: spec.name)
def test_whole_weights_act_like_repeated_rows(spec):
    rng = np.random.default_rng(0)
    (raw, y), counts = mixed(rng), rng.poisson(size=300)
    weighted = training(raw, y, LEVELS, counts)
    repeated = training(raw.repeat(counts, axis=0), y.repeat(counts), LEVELS)
    expected = predict(fit(spec, repeated), repeated, raw)
    assert predict(fit(spec, weighted), weighted, raw) == pytest.approx(expected, abs=1e-6)


@each_learner
def test_very_uneven_weights_and_an_absent_class(spec):
    rng = np.random.default_rng(0)
    (raw, y), weights = mixed(rng), np.exp(rng.normal(0, 12, 300))
    rows = training(raw, y + (y > 0), LEVELS, weights / weights.mean())
    assert_shares(fit(spec, rows).predict(rows.x), [True, False, True, True])


@each_learner
@pytest.mark.parametrize(
    ("raw", "levels"),
    [([0, 1], [0]), ([0, 1], [3]), ([5, 5], [0]), ([0, 0], [3]), ([np.nan] * 2, [0]), ([np.nan] * 2, [3])],
)
def test_two_rows_of_one_column(spec, raw, levels):
    rows = training(raw, [0, 1], levels)
    assert_shares(predict(fit(spec, rows), rows, [0, 1, 2, np.nan]), True)


@each_learner
def test_a_row_is_predicted_alike_alone_and_in_company(spec):
    raw, y = mixed(np.random.default_rng(0))
    rows = training(raw, y, LEVELS)
    model = fit(spec, rows)
    alone = np.vstack([predict(model, rows, row) for row in raw[:30]])
    assert predict(model, rows, np.tile(raw, (70, 1)))[-300:-270] == pytest.approx(alone)
