from itertools import combinations

import numpy as np
import pytest
from learner_inputs import fit, predict, training
from scipy.stats import chi2_contingency

from ensemble_core.methods.learners.association import Baskets, Rules, covers, mine, select_by_coverage
from ensemble_core.methods.learners.cba import CBA, errors_by_length
from ensemble_core.methods.learners.cmar import CMAR, weighted_chi_square
from ensemble_core.methods.learners.cpar import CPAR, foil_gain
from ensemble_core.methods.spec import Method

EXAMPLE = ["ax+", "ax+", "ax+", "ay-", "ay+", "by-", "by-", "bx-"]


def example():
    raw = [["ab".index(row[0]), "xy".index(row[1])] for row in EXAMPLE]
    return training(raw, ["+-".index(row[2]) for row in EXAMPLE], [2, 2])


def written(rules, items):
    letters = ["", *(["ab", "xy"][c][v] for c, v in zip(items.bins.columns[items.columns], items.codes, strict=True))]
    return [
        "".join(letters[item] for item in itemset) + "+-"[label]
        for itemset, label in zip(rules.itemsets, rules.labels, strict=True)
    ]


def noisy(count=150):
    rng = np.random.default_rng(1)
    raw = rng.integers(3, size=(count, 4))
    y = np.where(rng.random(count) < 0.3, rng.integers(3, size=count), np.maximum(raw[:, 0], raw[:, 1]))
    return training(raw, y, [3] * 4, rng.integers(1, 4, count))


def test_cba_follows_the_worked_example():
    baskets = Baskets.of(example())
    ranked = mine(baskets, Method(CBA).set(confidence=0.6))
    # "by-" is absent because "b-" is as confident and more general.
    assert written(ranked, baskets.items) == ["b-", "ax+", "a+", "x+", "y-"]
    kept = select_by_coverage(ranked, baskets, 1)
    assert written(kept, baskets.items) == ["b-", "ax+", "a+"]
    assert errors_by_length(kept, covers(kept.itemsets, baskets.held), baskets)[0].tolist() == [1, 1, 1]

    model = fit(CBA, example(), confidence=0.6)
    assert len(model.itemsets) == 2
    assert model.predict(example().x).argmax(axis=1).tolist() == [0, 0, 0, 0, 0, 1, 1, 1]


def test_mining_finds_what_trying_every_itemset_finds():
    baskets = Baskets.of(noisy())
    expected = {}
    for label in range(3):
        confidences = {}
        for itemset in (s for size in (1, 2, 3) for s in combinations(range(1, 13), size)):
            weights = baskets.weights * baskets.held[list(itemset)].all(axis=0)
            right = weights[baskets.y == label].sum()
            if right >= max(0.05 * baskets.totals[label], 2):
                general = [c for s, c in confidences.items() if set(s) < set(itemset)]
                confidences[itemset] = right / weights.sum()
                if confidences[itemset] > max([0.51, *general]):
                    expected[itemset] = label, right, weights.sum()
    rules = mine(baskets, Method(CBA).set(conditions=3, support=0.05, confidence=0.51))
    found = zip(rules.itemsets, rules.labels, rules.right, rules.matched, strict=True)
    assert {tuple(itemset[itemset > 0]): tuple(rest) for itemset, *rest in found} == expected
    assert len(expected) > 30
    assert np.all(np.diff(rules.right / rules.matched) <= 1e-9)


@pytest.mark.parametrize("times", [1, 4])
def test_coverage_agrees_with_a_plain_walk(times):
    baskets = Baskets.of(noisy())
    rules = mine(baskets, Method(CMAR))
    covered, kept = np.zeros(len(baskets.y)), []
    for itemset, label in zip(rules.itemsets, rules.labels, strict=True):
        matches = baskets.held[itemset].all(axis=0)
        if np.any(matches & (covered < times) & (baskets.y == label)):
            covered += matches
            kept.append(itemset.tolist())
    assert select_by_coverage(rules, baskets, times).itemsets.tolist() == kept
    assert 0 < len(kept) < len(rules)


def test_weighted_chi_square_agrees_with_scipy():
    rule = Rules(np.zeros((1, 8)), np.array([0]), np.array([18.0]), np.array([30.0]))
    actual = chi2_contingency([[18, 12], [32, 438]], correction=False).statistic
    most = chi2_contingency([[30, 0], [20, 450]], correction=False).statistic
    assert weighted_chi_square(rule, np.array([50.0, 450])).item() == pytest.approx(actual**2 / most)


def test_cmar_keeps_no_rule_that_chance_explains():
    assert last_items(fit(CMAR, training([0] * 10 + [1] * 10, [0] * 6 + [1] * 10 + [0] * 4, [2]))) == []
    assert last_items(fit(CMAR, training([0] * 10 + [1] * 10, [0] * 9 + [1] * 10 + [0], [2]))) == [1, 2]


def last_items(model):
    return sorted(model.itemsets[:, -1].tolist())


def test_cmar_adds_up_the_strength_of_each_class():
    rows = noisy()
    model = fit(CMAR, rows)
    matches = model.items.held(rows.x)[model.itemsets].all(axis=1)
    scores = model.start + (matches.T * model.strength) @ np.eye(3)[model.labels]
    assert model.predict(rows.x) == pytest.approx(scores / scores.sum(axis=1, keepdims=True))


def test_foil_gain_follows_its_formula():
    gains = foil_gain(np.array([10.0, 6, 0]), np.array([30.0, 2, 5]))
    assert gains == pytest.approx([0, 6 * (np.log(6 / 8) - np.log(10 / 40)), 0])


def test_cpar_scores_a_class_by_its_best_matching_rules():
    rows = noisy()
    model = fit(CPAR, rows, best=2)
    matches = model.items.held(rows.x)[model.itemsets].all(axis=1)
    right = (matches & (rows.y == model.labels[:, None])) @ rows.weights
    accuracy = (right + 1) / (matches @ rows.weights + 3)
    for row, outputs in zip(matches.T, model.predict(rows.x), strict=True):
        scores = [np.mean(sorted(accuracy[row & (model.labels == c)])[-2:] or 0) for c in range(3)]
        assert np.log(outputs / outputs[0]) / 5 == pytest.approx(np.subtract(scores, scores[0]), abs=1e-3)


def planted():
    """Training rows, and new features with their classes, which two of 400 columns decide."""
    raw = np.random.default_rng(0).integers(3, size=(900, 400)).astype(float)
    y = ((raw[:, 170] == 0) & (raw[:, 399] == 2)).astype(int)
    rows = training(raw[:600], y[:600], [3] * 400)
    return rows, rows.encoder.encode(raw[600:]), y[600:]


@pytest.mark.parametrize("spec", [CBA, CPAR], ids=lambda spec: spec.name)
def test_a_planted_rule_is_learned_among_hundreds_of_columns(spec):
    rows, x, y = planted()
    assert np.mean(fit(spec, rows).predict(x).argmax(axis=1) == y) > 0.97


def test_a_planted_rule_is_cmars_strongest():
    rows, x, y = planted()
    model = fit(CMAR, rows)
    assert covers(model.itemsets, model.items.held(x))[model.strength.argmax()].tolist() == y.tolist()


@pytest.mark.parametrize("spec", [CBA, CMAR, CPAR], ids=lambda spec: spec.name)
def test_a_class_under_one_row_in_a_hundred_gets_its_rule(spec):
    y = (np.arange(2000) < 10).astype(int)
    rows = training(y, y, [2])
    assert predict(fit(spec, rows), rows, [0, 1]).argmax(axis=1).tolist() == [0, 1]
