import numpy as np
import pytest
from learner_inputs import fit, predict, training
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.stats import entropy
from sklearn.metrics import mutual_info_score

from ensemble_core.methods.learners.bayes_net import BAYES_NET, dependence
from ensemble_core.methods.learners.binning import learn_bins
from ensemble_core.methods.learners.counting import weighted_rows
from ensemble_core.stats.spanning import spanning_tree


def recursive_cuts(values, y):
    """Fayyad and Irani's method as they state it."""

    def spread(labels):
        return entropy(np.bincount(labels), base=2)

    def after(cut):
        return sum(side.mean() * spread(y[side]) for side in (values < cut, values > cut))

    distinct = np.unique(values)
    if len(distinct) < 2:
        return []
    cut = min((distinct[1:] + distinct[:-1]) / 2, key=after)
    low, high = values < cut, values > cut
    whole, left, right = (len(set(labels)) * spread(labels) for labels in (y, y[low], y[high]))
    price = np.log2(len(y) - 1) + np.log2(3 ** len(set(y)) - 2) - (whole - left - right)
    if spread(y) - after(cut) <= price / len(y):
        return []
    return [*recursive_cuts(values[low], y[low]), cut, *recursive_cuts(values[high], y[high])]


@pytest.mark.parametrize("seed", range(5))
def test_cuts_agree_with_the_recursive_method(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(4, size=300)
    raw = np.round(4 * y[:, None] + rng.normal(size=(300, 3)) * [1, 3, 6])
    bins = learn_bins(training(raw, y))
    assert bins.columns.tolist() == [0, 1, 2]
    for column, cuts in zip(raw.T, bins.cuts, strict=True):
        assert cuts[np.isfinite(cuts)].tolist() == recursive_cuts(column, y)


def test_noise_constant_and_empty_columns_are_left_out():
    noise, signal = np.random.default_rng(0).normal(size=(2, 500))
    raw = np.column_stack([noise, np.ones(500), np.full(500, np.nan), signal])
    assert learn_bins(training(raw, (signal > 0).astype(int))).columns.tolist() == [3]


def test_a_gap_can_be_all_that_a_column_says():
    y = np.arange(40) % 2
    rows = training(np.where(y, np.nan, 7.0), y)
    assert learn_bins(rows).codes(rows.x)[:, 0].tolist() == y.tolist()


def test_a_sample_of_rows_follows_their_weights():
    weights = np.r_[0, 300, np.ones(700)]
    rows, counts = weighted_rows(training(np.arange(702), np.arange(702) % 2, weights=weights), most=100)
    assert (rows[0], counts[0], counts.sum(), counts[1:].max()) == (1, 30, 100, 1)


def test_dependence_is_the_mutual_information_within_each_class():
    rng = np.random.default_rng(0)
    sizes, y, weights = np.array([2, 3, 5]), rng.integers(3, size=200), rng.integers(1, 4, 200)
    codes = rng.integers(sizes, size=(200, 3))
    found = dependence(codes, sizes, y, weights * 1.0)
    codes, y = codes.repeat(weights, axis=0), y.repeat(weights)
    for a, b in np.ndindex(3, 3):
        nats = sum(np.mean(y == c) * mutual_info_score(codes[y == c, a], codes[y == c, b]) for c in range(3))
        assert found[a, b] == pytest.approx(nats / np.log(2))


def test_the_tree_is_as_strong_as_scipys():
    strength = np.random.default_rng(0).random((12, 12))
    strength += strength.T
    links = strength[np.arange(1, 12), spanning_tree(-strength)[1:]]
    assert links.sum() == pytest.approx(-minimum_spanning_tree(-strength).sum())


def test_copies_of_a_column_are_not_counted_again():
    rng = np.random.default_rng(0)
    column = rng.integers(2, size=4000)
    y = np.where(rng.random(4000) < 0.75, column, 1 - column)
    rows = training(np.tile(column[:, None], 5), y, [2] * 5)
    assert predict(fit(BAYES_NET, rows), rows, [1] * 5)[0, 1] == pytest.approx(0.75, abs=0.02)


def test_two_numbers_that_matter_only_together_are_learned():
    raw = np.random.default_rng(0).normal(size=(1500, 2))
    y = (raw.prod(axis=1) > 0).astype(int)
    rows = training(raw[:1000], y[:1000])
    assert np.mean(predict(fit(BAYES_NET, rows), rows, raw[1000:]).argmax(axis=1) == y[1000:]) > 0.9
