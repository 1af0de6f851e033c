import re

import made
import numpy as np
import pandas as pd
import pytest
from decision_tables import customers
from scipy.stats import gmean

from ensemble_core import compare
from ensemble_core.analysis.answer import answer

QUICK = {"workers": 0, "folds": 3, "members": 20, "scores_only": True}


def figures(results, metric=None):
    found = answer(results.study, results.study.metric(metric))
    return {figure.label: figure for figure in found.figures}


def test_the_gain_is_over_the_best_single_learner_and_not_the_ensembles_own_base():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.uniform(-2, 2, (400, 3)), columns=list("abc"))
    frame["y"] = frame.a * frame.b + frame.a + rng.normal(0, 0.3, 400)
    results = compare(frame, "y", "stump,linear,tree,extra_trees,bagging:stump", **QUICK)
    scores = results.leaderboard()
    assert scores.rmse[["stump", "linear", "tree"]].idxmin() == "tree"
    gain = figures(results)["Gain from ensembles"]
    assert gain.value == f"{1 - scores.rmse['extra_trees'] / scores.rmse['tree']:.0%} less error"
    assert "Decision tree" in gain.remark
    assert float(figures(results, "r2")["Gain from ensembles"].value) == pytest.approx(
        scores.r2["extra_trees"] - scores.r2["tree"], abs=0.0005
    )
    assert float(figures(results)["RMSE to expect"].value) == pytest.approx(results.verdict().expected, abs=0.0005)


def test_no_gain_is_claimed_where_a_single_learner_wins_or_there_is_no_ensemble():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=150), "b": rng.normal(size=150)})
    frame["y"] = frame.a + frame.b + rng.normal(0, 0.3, 150)
    found = figures(compare(frame, "y", "linear,bagging:stump", **QUICK))
    assert (found["Gain from ensembles"].value, found["Simpler alternative"].value) == ("None", "Not needed")
    assert figures(compare(frame, "y", "linear,tree", **QUICK))["Gain from ensembles"].value == "Not measured"


def test_on_noise_no_score_is_promised():
    results = compare(customers(200).assign(left=customers(200, 1).left), "left", "linear,tree", **QUICK)
    assert not [label for label in figures(results) if "expect" in label]


def test_a_doubt_is_cut_to_its_first_sentence():
    frame = made.table(2, 200)
    noise = np.random.default_rng(0).normal(0, 0.01, len(frame))
    frame["No. Of Calls"] = pd.factorize(frame.y)[0] + noise
    study = compare(frame, "y", "linear", **QUICK).study
    assert answer(study, study.metric()).doubts == ("'No. Of Calls' alone gives 'y' away almost perfectly.",)


def test_the_footnote_explains_just_those_figures_that_differ_from_the_leaderboards():
    seen = set()
    for seed in range(4):
        results = compare(customers(150, seed), "left", "linear,naive_bayes,voting:linear+naive_bayes", **QUICK)
        for metric in ("roc_auc", "accuracy"):
            found = answer(results.study, results.study.metric(metric))
            scores = results.leaderboard(metric)[metric]
            top, chosen = (f"{score:.3f}" for score in (scores.max(), scores[found.verdict.recommended.id]))
            expected = found.figures[0].value
            assert (f"is {top}. That" in found.footnote) == (chosen != top)
            assert (f"expect {expected} on new rows, not {chosen}." in found.footnote) == (expected != chosen)
            seen.add((chosen != top, expected != chosen))
    assert all(len(set(cases)) == 2 for cases in zip(*seen, strict=True))


def test_a_single_learner_that_outscores_the_recommended_ensemble_is_always_offered():
    unproven = 0
    for seed in range(8):
        results = compare(customers(120, seed), "left", "linear,naive_bayes,bagging:linear,random_forest", **QUICK)
        found = results.verdict("accuracy")
        scores = results.leaderboard("accuracy").set_index("label").accuracy
        if found.beats_baseline and found.recommended.spec.idea != "single" and not found.simpler:
            offered = figures(results, "accuracy")["Simpler alternative"].value
            ahead = scores[scores >= scores[found.recommended.label]].index.intersection(
                ["Linear model", "Naive Bayes"]
            )
            assert offered in ahead or not len(ahead)
            unproven += bool(len(ahead))
    assert unproven


def test_a_squared_or_logarithmic_score_is_put_back_in_plain_units():
    numbers = compare(made.table(0, 150), "y", "linear", **QUICK)
    misses = numbers.held_out().eval("prediction - y")
    said = answer(numbers.study, numbers.study.metric("mse")).gist
    assert float(re.search(r"about ([\d.]+),", said)[1]) == pytest.approx(np.sqrt(np.mean(misses**2)), rel=0.01)

    classes = compare(made.table(2, 150), "y", "linear", **QUICK)
    chances = [row[f"probability_{row.y}"] for _, row in classes.held_out().iterrows()]
    said = answer(classes.study, classes.study.metric("log_loss")).gist
    assert int(re.search(r"about (\d+)%", said)[1]) == pytest.approx(100 * gmean(chances), abs=1)
