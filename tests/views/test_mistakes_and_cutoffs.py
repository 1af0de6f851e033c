import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, customers, plans, prices, quick
from sklearn import metrics

from ensemble_core.analysis.cutoff import CUTOFFS, Outcome, Tally, count_flags, tally
from ensemble_core.engine.decision import Costs
from ensemble_core.stats.correction import Correction, decide
from ensemble_core.views.mistakes.ranking import rank


def test_confusion_and_class_scores_are_scikit_learns():
    study = plans().study
    method = study.method("tree")
    y, called = study.task.y, study.outputs_by_row(method).argmax(1)
    assert np.array_equal(
        plans().view("confusion", method="tree").table.iloc[:, 1:], metrics.confusion_matrix(y, called)
    )
    expected = np.transpose(metrics.precision_recall_fscore_support(y, called, average=None))
    assert np.allclose(plans().view("classes", method="tree").table[["precision", "recall", "f1", "rows"]], expected)


def test_the_ranking_curves_are_scikit_learns_with_ties():
    rng = np.random.default_rng(0)
    scores = rng.random(300).round(1)
    y = rng.random(300) < scores
    found = rank(y, scores)
    assert np.allclose([found.false_alarms, found.recall], metrics.roc_curve(y, scores, drop_intermediate=False)[:2])
    assert np.allclose(found.precision[:0:-1], metrics.precision_recall_curve(y, scores)[0][:-1])


def test_a_thinned_curve_keeps_its_area_for_a_rare_class():
    rng = np.random.default_rng(0)
    y = rng.random(100_000) < 0.002
    scores = rng.normal(size=len(y)) + 3 * y
    found = rank(y, scores)
    assert len(found.taken) <= 501
    assert np.trapezoid(found.recall, found.false_alarms) == pytest.approx(metrics.roc_auc_score(y, scores), abs=0.001)


def made_tally(chances, wanted, folds):
    flagged, reached = (count_flags(chances, folds, among, CUTOFFS) for among in (np.ones_like(wanted), wanted))
    return Tally(CUTOFFS, flagged, reached, Outcome(0, 0, wanted.sum(), len(wanted)), Correction())


def test_a_worked_cutoff():
    counts = made_tally(np.array([0.1, 0.3, 0.3, 0.8]), np.array([False, True, False, True]), np.array([0, 1, 0, 1]))
    assert counts.at(0.3) == Outcome(flagged=3, reached=2, wanted=2, rows=4)
    assert counts.at(0.31).cost(Costs(false_alarm=1, miss=7)) == 7
    assert counts.reaching(0.9) == 0.3


def test_the_cheapest_cutoff_for_true_probabilities_is_the_cost_ratio():
    rng = np.random.default_rng(0)
    chances = rng.random(200_000)
    counts = made_tally(chances, rng.random(len(chances)) < chances, np.arange(len(chances)) % 5)
    assert counts.cheapest(Costs(1, 4))[0] == pytest.approx(1 / 5, abs=0.02)


def test_on_noise_the_cheapest_cutoff_promises_no_saving():
    rng, flattered, fair = np.random.default_rng(0), [], []
    for _ in range(200):
        counts = made_tally(rng.random(100), rng.random(100) < 0.5, np.arange(100) % 5)
        cutoff, outcome = counts.cheapest(Costs(1, 1))
        flattered.append(counts.at(cutoff).cost(Costs(1, 1)))
        fair.append(outcome.cost(Costs(1, 1)))
    assert np.mean(flattered) < 45
    assert np.mean(fair) == pytest.approx(50, abs=1.5)


@pytest.mark.parametrize("id", ["linear", "tree", "bagging:tree"])
def test_the_slider_counts_what_the_prediction_rule_flags(id):
    study = churn().study
    method, positive = study.method(id), study.task.positive
    counts = tally(study, method, 0.333)
    for cutoff in (0.2, 0.333, 0.6):
        flagged = decide(study.outputs_by_row(method), counts.correction, positive, cutoff) == positive
        assert counts.at(cutoff).flagged == flagged.sum()
        assert counts.at(cutoff).reached == (flagged & (study.task.y == positive)).sum()


@pytest.mark.parametrize("regression", [False, True])
def test_a_wrong_entry_is_the_hardest_row_and_is_numbered_as_in_the_table(regression):
    x = np.linspace(-3, 3, 200)
    y = x + np.sin(40 * x) if regression else 1.0 * (x + np.sin(40 * x) > 0)
    y[0], y[190] = np.nan, -20 if regression else 0
    frame = pd.DataFrame({"x": x.round(3), "Row": np.cos(x * 50), "y": y})
    worst = quick(frame, "y", ["linear", "knn"]).view("hard_rows").table.iloc[0]
    assert (worst["Row"], worst["Missed by"], worst["x"]) == (191, 2, frame.x[190])
    assert worst["Row_in_file"] == pytest.approx(frame.Row[190])


def test_by_time_the_earliest_rows_are_not_counted():
    results = quick(customers().assign(day=np.arange(600) // 3), "left", time="day")
    held_out = (results.study.splits.folds(0) >= 0).sum()
    assert held_out < 600
    assert tally(results.study, results.study.method("linear")).own.rows == held_out
    assert results.view("classes").table.rows.sum() == held_out
    assert results.view("calibration").table.groupby("probabilities").rows.sum().eq(held_out).all()


def test_a_class_that_is_never_called_has_no_precision():
    chart = churn().view("classes", method="baseline")
    assert chart.table.precision.isna().sum() == 1
    assert "never" in chart.reading


def test_the_residuals_are_those_that_the_leaderboard_scored():
    table = prices().view("residuals", method="linear").table
    assert (table.miss**2).mean() == pytest.approx(prices().leaderboard().mse["linear"])
