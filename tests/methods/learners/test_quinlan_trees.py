import numpy as np
import pytest
from learner_inputs import fit, predict, training
from scipy.stats import binom, entropy

from ensemble_core.methods.learners.gains import Level, category_tests, number_tests
from ensemble_core.methods.learners.quinlan import C45, ID3, pessimistic_errors

# Quinlan's weather: outlook (sunny, overcast, rain), temperature, humidity, wind, and whether to play.
WEATHER = np.array(
    [
        [int(digit) for digit in day]
        for day in "00000 00010 10001 21001 22101 22110 12111 01000 02101 21101 01111 11011 10101 21010".split()  # noqa: SIM905
    ]
)


def weather():
    return training(WEATHER[:, :4], WEATHER[:, 4], [3, 3, 2, 2])


def level_of(nodes, y, weights):
    return Level(nodes, y, weights, np.bincount(nodes, weights), y.max() + 1)


def gain_and_split_info(branches, y, weights):
    """Straight from the definition, for one test at one node."""
    known = ~np.isnan(branches)
    counts = [np.bincount(y[branches == b], weights[branches == b]) for b in np.unique(branches[known])]
    before = weights[known].sum() * entropy(np.bincount(y[known], weights[known]), base=2)
    after = sum(c.sum() * entropy(c, base=2) for c in counts)
    sizes = [*(c.sum() for c in counts), weights[~known].sum()]
    return (before - after) / weights.sum(), entropy(sizes, base=2)


def test_gain_ratio_of_the_worked_example():
    tests = category_tests(level_of(np.zeros(14, int), WEATHER[:, 4], np.ones(14)), WEATHER.T[:1] * 1.0, 2)
    assert tests.gain.item() == pytest.approx(0.246750, abs=1e-6)
    assert tests.split_info.item() == pytest.approx(1.577406, abs=1e-6)
    assert (tests.gain / tests.split_info).item() == pytest.approx(0.156428, abs=1e-6)


@pytest.mark.parametrize("classes", [2, 5, 60])
def test_a_whole_level_agrees_with_the_definition_node_by_node(classes):
    rng = np.random.default_rng(classes)
    nodes, y, weights = rng.integers(3, size=200), rng.integers(classes, size=200), rng.exponential(size=200)
    values = np.where(rng.random((4, 200)) < 0.15, np.nan, rng.integers(12, size=(4, 200)))
    level = level_of(nodes, y, weights)
    categories = category_tests(level, values, 2)
    numbers = number_tests(level, values, values.argsort().argsort(), 2)
    for column, node in np.ndindex(4, 3):
        v, labels, w = values[column, nodes == node], y[nodes == node], weights[nodes == node]
        found = categories.gain[column, node], categories.split_info[column, node]
        assert found == pytest.approx(gain_and_split_info(v, labels, w))

        distinct = np.unique(v[~np.isnan(v)])
        needed = max(2, w[~np.isnan(v)].sum() / (10 * level.classes))
        (gain, split_info), cut = max(
            (gain_and_split_info(np.where(np.isnan(v), v, v > cut), labels, w), cut)
            for cut in (distinct[1:] + distinct[:-1]) / 2
            if min(w[v <= cut].sum(), w[v > cut].sum()) >= needed
        )
        expected = gain - np.log2(len(distinct) - 1) / w.sum(), split_info, cut
        assert [figure[column, node] for figure in numbers] == pytest.approx(expected)


@pytest.mark.parametrize("spec", [ID3, C45], ids=lambda spec: spec.name)
def test_the_weather_tree_is_quinlans(spec):
    rows = weather()
    model = fit(spec, rows)
    days = np.array(list(np.ndindex(3, 3, 2, 2)))
    outlook, _, humidity, wind = days.T
    plays = np.choose(outlook, [humidity == 1, True, wind == 0])
    assert predict(model, rows, days).argmax(axis=1).tolist() == plays.tolist()
    assert [len(tier.counts) for tier in model.tiers] == [1, 3, 4]


def test_id3_falls_for_a_column_of_many_levels_and_c45_does_not():
    rng = np.random.default_rng(0)
    y = np.arange(60) % 2
    useful = np.where(np.arange(60) < 4, 1 - y, y)
    rows = training(np.column_stack([np.arange(60) % 30, useful, rng.integers(2, size=60)]), y, [30, 2, 2])
    id3 = fit(ID3, rows)
    assert id3.bins.columns[id3.tiers[0].columns[0]] == 0
    assert fit(C45, rows).tiers[0].columns[0] == 1


def test_a_missing_value_takes_every_branch_in_proportion():
    rows = weather()
    model = fit(C45, rows)
    each = predict(model, rows, [[outlook, 0, 0, 0] for outlook in range(3)])
    assert predict(model, rows, [np.nan, 0, 0, 0])[0] == pytest.approx(np.array([5, 4, 5]) / 14 @ each)


def test_training_rows_with_gaps_keep_their_whole_weight():
    rng = np.random.default_rng(0)
    raw = rng.normal(size=(600, 4))
    y = (raw.sum(axis=1) > 0).astype(int)
    tiers = fit(C45, training(np.where(rng.random(raw.shape) < 0.4, np.nan, raw), y), prune=False).tiers
    assert len(tiers) > 3
    assert sum(tier.counts[tier.columns < 0].sum(axis=0) for tier in tiers) == pytest.approx(np.bincount(y))


def test_a_level_unseen_in_training_stops_at_its_node():
    rows = training([0] * 6 + [1] * 3, [0] * 6 + [1] * 3, [3])
    assert predict(fit(C45, rows), rows, [2])[0] == pytest.approx([2 / 3, 1 / 3])


def test_pessimistic_errors_are_the_binomial_upper_limit():
    counts = np.array([[6.0, 0], [9, 0], [0, 1], [15, 1]])
    rates = pessimistic_errors(counts, 0.25) / counts.sum(axis=1)
    assert rates[:3] == pytest.approx([0.206, 0.143, 0.750], abs=5e-4)
    assert binom.cdf(1, 16, rates[3]) == pytest.approx(0.25)


def test_pruning_drops_a_split_that_saves_one_row_of_sixteen():
    rows = training([0] * 6 + [1] * 9 + [2], [0] * 15 + [1], [3])
    assert predict(fit(C45, rows, prune=False), rows, [2]).argmax() == 1
    assert predict(fit(C45, rows), rows, [2]).argmax() == 0


def test_a_threshold_separates_neighbouring_floats():
    low = np.nextafter(1.0, 2)
    values = [low] * 5 + [np.nextafter(low, 2)] * 5
    rows = training(values, [0] * 5 + [1] * 5)
    assert predict(fit(C45, rows), rows, values).argmax(axis=1).tolist() == rows.y.tolist()


@pytest.mark.filterwarnings("error")
def test_an_empty_category_and_huge_numbers_do_no_harm():
    y = np.arange(10) % 2
    rows = training(np.column_stack([np.full(10, np.nan), y * 1e20]), y, [3, 0])
    assert fit(C45, rows).predict(rows.x).argmax(axis=1).tolist() == y.tolist()


def test_depth_is_limited():
    assert len(fit(ID3, weather(), max_depth=1).tiers) == 2
