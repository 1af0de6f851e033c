"""What the readings say, on studies whose truth is known."""

import re
from dataclasses import replace
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, customers, prices, quick

from ensemble_core.analysis.scores import fold_scores
from ensemble_core.engine.running.pool import Pool
from ensemble_core.views.mistakes import residuals
from ensemble_core.views.options import METRIC


@cache
def forest():
    return quick(customers(200), "left", ["tree", "bagging:tree"], members=20, folds=3)


@cache
def with_tuned():
    methods = ["tree", "bagging:stump", "gbdt", "tuned:tree@trials=2"]
    return quick(customers(200), "left", methods, folds=2, scores_only=False)


def with_size_curve(results, score_at):
    """The bagged trees' size curve becomes `score_at(share of the members)` in every fold and metric."""
    study = results.study
    changed = {}
    for fit in study.outer_fits(study.method("bagging:tree")):
        result = study.results[fit]
        curve = np.array([score_at(size / result.sizes[-1]) for size in result.sizes])
        changed[fit] = replace(result, size_scores=np.broadcast_to(curve[:, None], result.size_scores.shape))
    return replace(results, study=replace(study, results={**study.results, **changed}))


@pytest.mark.parametrize(
    ("scores", "outlook"),
    [((0.8, 0.815, 0.82), "would probably help"), ((0.818, 0.819, 0.82), "would probably not help much")],
)
def test_the_verdict_and_the_size_curve_say_the_same_of_more_members(scores, outlook):
    results = with_size_curve(forest(), lambda share: np.interp(share, [0.5, 0.7, 1], scores))
    assert results.view("size_curves", metric="accuracy").finding.endswith(f"more members {outlook}.")
    assert f"More members {outlook}" in results.verdict("accuracy").text


def test_a_vote_of_named_methods_is_not_told_to_grow():
    assert "cannot simply be given more" in churn().view("size_curves", methods="voting").finding


@pytest.mark.parametrize("id", ["bias_variance", "bias_variance_map", "learning_curves", "wrong_labels"])
def test_a_view_that_leaves_out_a_tuned_method_names_it(id):
    label = with_tuned().study.method("tuned:tree@trials=2").label
    chart = with_tuned().view(id)
    assert label not in set(chart.table.method)
    assert f"Left out, since refitting would take too long: {label}." in chart.reading


def test_diversity_names_the_boosting_that_it_leaves_out():
    assert f"answers of their own: {with_tuned().study.method('gbdt').label}." in with_tuned().view("diversity").reading


def test_gains_name_an_ensemble_whose_base_is_missing():
    label = with_tuned().study.method("bagging:stump").label
    assert f"no base learner to compare with: {label}." in with_tuned().view("ensemble_gains").reading


@pytest.mark.parametrize(("results", "metric", "best"), [(churn, "accuracy", "idxmax"), (prices, "mae", "idxmin")])
def test_the_leaderboard_names_the_best_whichever_way_the_metric_runs(results, metric, best):
    scores = results().leaderboard().set_index("label")[metric]
    assert results().view("leaderboard", metric=metric).finding.startswith(f"{getattr(scores, best)()} scores best")


def test_a_full_tree_is_said_to_memorise_and_to_vary_most():
    results = quick(customers(300), "left", ["tree", "linear"], folds=3)
    assert "widest for Decision tree: 1.000 against" in results.view("learning_curves").reading
    assert "Decision tree has the most variance" in results.view("bias_variance").finding


def test_more_rows_help_only_a_method_that_is_still_learning():
    x = np.random.default_rng(0).uniform(0, 1, (900, 2))
    frame = pd.DataFrame({"a": x[:, 0], "b": x[:, 1], "y": np.sin(12 * x[:, 0]) * np.sin(12 * x[:, 1])})
    finding = quick(frame, "y", ["knn", "linear"]).view("learning_curves").finding
    assert "For Nearest neighbours, more rows would probably help." in finding
    assert "For Linear model, more rows would probably not help much." in finding


def test_drivers_name_the_planted_cause_and_its_direction():
    assert "relies most clearly on “tenure”" in churn().view("drivers", method="linear").finding
    assert re.match(r"The chance of .*yes.* falls", churn().view("column_effect", method="linear").finding)
    assert " rises " in churn().view("column_effect", method="linear", column="price").finding


def test_a_views_fits_are_run_once(monkeypatch):
    first = forest().view("drivers")
    monkeypatch.setattr(Pool, "finish", None)
    assert forest().view("drivers").reading == first.reading
    assert forest().view("column_effect", metric="f1").title != first.title


def test_with_a_cutoff_every_count_is_that_of_the_cutoff(tmp_path):
    results = churn().decide("linear", cutoff=0.275, costs=(2, 7))
    at_cutoff = results.view("cutoff").table.set_index("cutoff").loc[0.275]
    assert at_cutoff.flagged > churn().view("confusion", method="linear").table["called yes"].sum()

    results.to_excel(tmp_path / "tables.xlsx")
    sheets = pd.read_excel(tmp_path / "tables.xlsx", None, engine="openpyxl")
    for confusion, classes in (
        (results.view("confusion").table, results.view("classes").table),
        (results.charts()["confusion"].table, results.charts()["classes"].table),
        (sheets["confusion"].rename(columns=str.lower), sheets["classes"].rename(columns=str.lower)),
    ):
        called = confusion.set_index("true class")["called yes"]
        assert (called["yes"], called["no"]) == (at_cutoff.reached, at_cutoff.false_alarms)
        assert classes.set_index("class").precision["yes"] == pytest.approx(at_cutoff.reached / at_cutoff.flagged)
    words = " ".join(sheets["verdict"].iloc[:, 0])
    assert "the chosen cut-off of 0.275" in words
    assert re.search(r"a false alarm costs 2 and a missed .* 7", words)

    results.report(tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text("utf-8")
    assert "At a cut-off of 0.275, Linear model gets" in report
    assert "At a cut-off of 0.275, Linear model does worst" in report


def test_the_view_in_the_architecture_manual_works():
    manual = (made.ROOT / "docs/architecture.md").read_text("utf-8")
    names = vars(residuals) | {"Array": np.ndarray, "METRIC": METRIC, "fold_scores": fold_scores}
    exec(re.search(r"(?s)```python\n(class FoldScores.*?)```", manual)[1], names)
    chart = names["FoldScores"](churn().study, {"method": "tree", "metric": "f1"}).chart()
    assert chart.table.score.mean() == pytest.approx(churn().leaderboard().f1["tree"])
