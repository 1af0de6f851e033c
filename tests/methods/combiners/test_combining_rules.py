import numpy as np
import pytest
from scipy.stats import rankdata

from ensemble_core.methods.combiners.rules import (
    RULES,
    RuleSettings,
    count_votes,
    inverse_error_weights,
    log_odds_weights,
)
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.metrics import answers
from ensemble_core.views.combine.combinations import oracle_outputs
from ensemble_core.views.combine.declining import coverage, tally_votes


def digits(text):
    return np.array(list(text), int)


def out_of_fold_of(outputs, y, weights=None):
    return OutOfFold(outputs, y, np.ones(len(y)) if weights is None else weights, np.arange(len(y)))


Y = digits("00011122")
VOTES = np.eye(3)[[digits("00011021"), digits("00112000"), digits("01010121")]]
OUT_OF_FOLD = out_of_fold_of(VOTES, Y)
KITTLER = np.array([[0.7, 0.2, 0.1], [0, 0.25, 0.75], [0.6, 0.3, 0.1]])[:, None]


def decide(name, settings=RuleSettings(), out_of_fold=OUT_OF_FOLD):
    second, first = np.sort(count_votes(VOTES), axis=1)[:, -2:].T
    labels = answers(RULES[name].combine(VOTES, out_of_fold, settings)).astype(str)
    return "".join(np.where(RULES[name].accepts(first, second, 3, settings), labels, "R"))


@pytest.mark.parametrize(
    ("name", "settings", "expected"),
    [
        ("plurality", RuleSettings(), "00010021"),
        ("unanimous", RuleSettings(), "0RR1RRRR"),
        ("lead", RuleSettings(threshold=2 / 3), "0RR1RRRR"),
        ("lead", RuleSettings(threshold=1 / 3), "0001R021"),
        ("majority", RuleSettings(), "0001R021"),
        ("threshold", RuleSettings(threshold=2 / 3), "0001R021"),
        ("threshold", RuleSettings(threshold=0.1), "0001R021"),
        ("threshold", RuleSettings(threshold=0.7), "0RR1RRRR"),
        ("veto", RuleSettings(veto_class=1), "01111121"),
        ("veto", RuleSettings(veto_class=0, veto_votes=3), "01111121"),
        ("veto", RuleSettings(veto_class=1, veto_votes=2), "00010021"),
        ("bayesian", RuleSettings(), "00011021"),
        ("weighted", RuleSettings(), "00011021"),
    ],
)
def test_rules_on_labels_give_the_worked_answers(name, settings, expected):
    assert decide(name, settings) == expected


def test_coverage_and_reliability_of_the_absolute_majority():
    found = coverage(tally_votes(VOTES, Y), RULES["majority"], RuleSettings())
    assert (found.right, found.wrong, found.answered, found.reliability) == pytest.approx((5 / 8, 2 / 8, 7 / 8, 5 / 7))


def test_reliability_is_undefined_when_every_row_is_declined():
    assert np.isnan(coverage(tally_votes(VOTES[:, 4:], Y[4:]), RULES["unanimous"], RuleSettings()).reliability)


def test_bayesian_beliefs_are_xus_with_the_prior_counted_once():
    xu = np.array([[4 / 7, 2 / 7, 1 / 7], [1 / 6, 1 / 2, 1 / 3]])
    once = xu / (np.bincount(Y) + 3) ** 2
    beliefs = RULES["bayesian"].combine(VOTES, OUT_OF_FOLD, RuleSettings())[[5, 7]]
    assert beliefs == pytest.approx(once / once.sum(axis=1, keepdims=True))


def test_log_odds_weights():
    assert log_odds_weights(OUT_OF_FOLD) == pytest.approx(np.log([6, 6 / 5, 10 / 3]))


def test_a_flawless_member_has_a_finite_weight_and_a_hopeless_one_none():
    out_of_fold = out_of_fold_of(np.eye(3)[[Y, (Y + 1) % 3]], Y)
    assert log_odds_weights(out_of_fold) == pytest.approx([np.log(15 * 2), 0])


@pytest.mark.parametrize("name", ["weighted", "bayesian", "weighted_mean"])
def test_with_nothing_to_learn_from_every_member_has_an_equal_say(name):
    assert decide(name, out_of_fold=out_of_fold_of(VOTES[:, :0], Y[:0])) == "00010021"


def test_hopeless_members_fall_back_to_the_plain_vote():
    assert decide("weighted", out_of_fold=out_of_fold_of(np.eye(3)[[(Y + 1) % 3] * 3], Y)) == "00010021"


@pytest.mark.parametrize(
    ("name", "scores"),
    [
        ("mean", (1.3, 0.75, 0.95)),
        ("product", (0, 0.015, 0.0075)),
        ("minimum", (0, 0.2, 0.1)),
        ("maximum", (0.7, 0.3, 0.75)),
        ("median", (0.6, 0.25, 0.1)),
        ("borda", (4, 3, 2)),
    ],
)
def test_rules_on_probabilities_give_the_worked_scores(name, scores):
    assert RULES[name].combine(KITTLER, OUT_OF_FOLD, RuleSettings())[0] == pytest.approx(
        np.divide(scores, sum(scores)), abs=1e-9
    )


def test_borda_points_are_average_ranks():
    outputs = np.random.default_rng(0).integers(0, 4, (5, 40, 6)) / 10
    points = (rankdata(outputs, axis=2) - 1).sum(axis=0)
    assert RULES["borda"].combine(outputs, OUT_OF_FOLD, RuleSettings()) == pytest.approx(points / (5 * 15))


@pytest.mark.parametrize(("first", "second"), [("borda", "plurality"), ("minimum", "maximum")])
def test_rules_that_agree_for_two_classes(first, second):
    outputs = np.random.default_rng(0).dirichlet([1, 1], (5, 200))
    one, other = (answers(RULES[name].combine(outputs, OUT_OF_FOLD, RuleSettings())) for name in (first, second))
    assert np.array_equal(one, other)


@pytest.mark.parametrize("name", RULES)
def test_every_rule_gives_probabilities_even_when_members_flatly_contradict(name):
    combined = RULES[name].combine(VOTES, OUT_OF_FOLD, RuleSettings())
    assert combined.min() >= 0
    assert combined.sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize(("name", "expected"), [("mean", 3), ("median", 2), ("maximum", 6), ("weighted_mean", 2)])
def test_rules_on_numbers(name, expected):
    out_of_fold = out_of_fold_of(np.array([[1, -1], [-2, 2], [2, 2]], float)[:, :, None], np.zeros(2))
    assert inverse_error_weights(out_of_fold) == pytest.approx([4 / 6, 1 / 6, 1 / 6])
    assert RULES[name].combine(
        np.array([1.0, 2, 6])[:, None, None], out_of_fold, RuleSettings()
    ).item() == pytest.approx(expected)


def test_the_oracle_is_right_wherever_any_member_is():
    rng = np.random.default_rng(0)
    outputs, y = rng.dirichlet(np.ones(4), (3, 300)), rng.integers(0, 4, 300)
    assert np.array_equal(answers(oracle_outputs(outputs, y)) == y, (answers(outputs) == y).any(axis=0))


def test_the_oracle_takes_the_closest_number():
    outputs = np.array([[1.0, 5], [4, 0]])[:, :, None]
    assert oracle_outputs(outputs, np.array([2.0, 2])).ravel().tolist() == [1, 0]
