import json

import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, customers, plans, prices, quick
from sklearn.metrics import recall_score, roc_auc_score

from ensemble_core.analysis.bands import Bands
from ensemble_core.analysis.segments import weak_segments
from ensemble_core.cli.main import main
from ensemble_core.metrics import METRICS
from ensemble_core.stats.resampling import score_range


def branches(rows, seed, planted=False):
    """Where it is `planted`, the classes are swapped in two of eight branches. Ten more columns mean nothing."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.integers(0, 6, (rows, 10))).add_prefix("other")
    frame["branch"] = rng.choice(list("ABCDEFGH"), rows)
    frame["x"] = rng.normal(size=rows)
    swapped = frame.branch.isin(["C", "F"]) & planted
    return frame.assign(y=(frame.x + rng.normal(0, 0.5, rows) > 0) ^ swapped)


def study_of(frame):
    return quick(frame, "y", ["linear"], drop=[name for name in frame if name not in ("x", "y")])


def test_a_weak_segment_is_found_in_a_column_that_was_not_used():
    chart = study_of(branches(1500, 0, planted=True)).view("weak_segments", method="linear")
    assert chart.table[["column", "groups", "clear"]].values.tolist()[0] == ["branch", "C; F", True]
    assert sorted(chart.table.groups[chart.table["column"] == "x"]) == ["0.33 or more", "under -0.19"]
    assert chart.finding.startswith("Where “branch” is “C” or “F”")


def test_luck_is_seldom_taken_for_a_weak_segment():
    alarms = 0
    for seed in range(20):
        study = study_of(branches(500, seed)).study
        found = weak_segments(study, study.method("linear"), None)
        alarms += any(segment.clear and segment.column != "x" for segment in found.weakest)
    assert found.segments == 10 * 6 + 8 + 5
    assert alarms <= 1


def test_larger_misses_in_a_number_are_found():
    frame = branches(800, 0)
    luck = np.random.default_rng(1).normal(size=800) * np.where(frame.branch == "B", 4, 1)
    weakest = study_of(frame.assign(y=5 * frame.x + luck)).view("weak_segments", method="linear").table.iloc[0]
    assert (weakest["column"], weakest["groups"], weakest["clear"]) == ("branch", "B", True)
    assert weakest.average_miss / weakest.average_miss_elsewhere == pytest.approx(4, rel=0.25)


@pytest.mark.parametrize("cutoff", [None, 0.2])
def test_each_groups_figures_are_those_of_the_held_out_predictions(cutoff):
    results = churn().decide("linear", cutoff=cutoff)
    rows = results.held_out()
    areas = results.view("segments", column="plan", metric="roc_auc").table.set_index("group")
    recalls = results.view("segments", column="plan", metric="recall").table.set_index("group")
    for plan, own in rows.groupby("plan", observed=True):
        group, left = areas.loc[plan], own.left == "yes"
        assert group.roc_auc == pytest.approx(roc_auc_score(left, own.probability_yes), abs=1e-3)
        assert recalls.recall[plan] == pytest.approx(recall_score(left, own.prediction == "yes"))
        assert group.low < group.roc_auc < group.high
        assert (group.rows, group.of_interest) == (len(own), left.sum())
        assert (group.misses, group.false_alarms) == (sum(own.mistake == "miss"), sum(own.mistake == "false alarm"))


@pytest.mark.parametrize("results", [churn, plans, prices])
def test_any_column_parts_all_the_rows(results):
    for column in ("id", "tenure", "left"):
        assert results().view("segments", column=column).table.rows.sum() == 600


def test_held_out_predictions_stand_beside_their_rows_and_give_the_leaderboards_score():
    frame = customers(200).assign(price=lambda rows: rows.price.mask(rows.index == 3))
    results = quick(frame, "price", ["tree"])
    rows = results.held_out("tree")
    assert list(rows.id) == list(frame.id) and list(rows.tenure) == list(frame.tenure)
    assert rows.prediction.isna().tolist() == [row == 3 for row in range(200)]
    by_fold = (rows.prediction - frame.price).abs().groupby(rows.fold).mean()
    assert by_fold.mean() == pytest.approx(results.leaderboard().mae["tree"])


def test_no_mistake_in_a_few_rows_proves_little():
    y = np.arange(20) % 2
    score = score_range(METRICS["accuracy"], y, np.eye(2)[y], 1, np.arange(20))
    assert score.mean == score.high == 1 and 0.7 < score.low < 0.88  # Wilson's is 0.84


@pytest.mark.parametrize(
    ("values", "names"),
    [
        (np.arange(100.0), ["under 25", "25 to under 50", "50 to under 75", "75 or more"]),
        ([0.0] * 90 + list(range(5, 15)), ["under 5", "5 or more"]),
        ([2.0, 1.0, np.nan], ["1", "2", "(blank)"]),
        (["a"] * 3 + list("bcdefghijkl"), ["a", "(other)"]),
        (pd.date_range("2020-01-01", "2020-04-30"), ["before 2020-01-31", "2020-01-31 to before 2020-03-01"]),
    ],
)
def test_a_column_is_cut_into_named_bands(values, names):
    column = pd.Series(values)
    bands = Bands.of(column, ranges=4, most_labels=8)
    assert [name for name, rows in zip(bands.names, bands.counts(column), strict=True) if rows][: len(names)] == names


def test_the_command_prints_the_groups_and_writes_the_rows(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    churn().save("study.zip")
    assert main(["segments", "study.zip", "--by", "plan", "--json", "--out", "rows.csv"]) == 0
    groups = pd.DataFrame(json.loads(capsys.readouterr().out)["groups"])
    pd.testing.assert_frame_equal(groups, churn().view("segments", column="plan").table)
    assert (pd.read_csv("rows.csv").mistake == "miss").sum() == groups.misses.sum()
    assert main(["segments", "study.zip"]) == 0
    assert "False alarms" in capsys.readouterr().out
    assert main(["segments", "study.zip", "--by", "nothing"]) == 2
