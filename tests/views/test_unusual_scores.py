"""What the leaderboard and the bias chart say and draw when a table is unusual."""

import html
from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import compare
from ensemble_core.views import pictures
from ensemble_core.views.results.leaderboard import Leaderboard

QUICK = {"workers": 0, "folds": 3, "members": 10}


def on_a_line(noise, scale=1.0):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(300, 2)), columns=["a", "b"])
    return frame.assign(y=scale * (frame.a + frame.b + rng.normal(0, noise, len(frame))))


def printed(figure):
    return [text for trace in figure.data for text in trace.text or ()]


@pytest.mark.parametrize(("metric", "mark"), [("rmse", "Off the scale →"), ("r2", "← Off the scale")])
def test_a_far_score_is_printed_but_leaves_the_axis_to_the_others(metric, mark):
    results = compare(on_a_line(0.2), "y", "linear,bagging:linear", scores_only=True, **QUICK)
    scores = results.leaderboard(metric)
    figure = results.view("leaderboard", metric=metric).figure
    left, right = figure.layout.xaxis.range
    assert not left < scores[metric]["baseline"] < right
    assert left < scores.drop("baseline").low.min() < scores.drop("baseline").high.max() < right
    assert printed(figure).count(mark) == 1
    assert float(printed(figure)[-1]) == pytest.approx(scores[metric]["baseline"], abs=0.0005)


def test_the_best_single_learner_stays_on_the_axis_however_far_behind():
    results = compare(on_a_line(0.05), "y", "stump,bagging:linear,subspace:linear,gbdt", scores_only=True, **QUICK)
    assert results.view("leaderboard").figure.layout.xaxis.range[1] > results.leaderboard().high["stump"]


@pytest.mark.parametrize("scale", [0.05, 1e-5])
def test_small_errors_are_printed_to_three_digits_without_an_exponent(scale):
    results = compare(on_a_line(1, scale), "y", "linear,knn", scores_only=True, **QUICK)
    texts = results.view("leaderboard").text_tables[0].RMSE
    assert not texts.str.contains("e").any()
    assert texts.astype(float).tolist() == [float(f"{score:.3g}") for score in results.leaderboard().rmse]


def test_on_noise_neither_the_leaderboard_nor_the_bias_chart_claims_a_gain():
    results = compare(on_a_line(1000), "y", "linear,bagging:linear,voting:linear+stump", **QUICK)
    assert "No method beats guessing" in results.view("leaderboard").finding
    finding = results.view("bias_variance_map").finding
    assert "could be luck" in finding or "errs no less" in finding


def test_a_plain_gain_in_variance_is_not_put_down_to_luck():
    finding = compare(on_a_line(1), "y", "tree,bagging:tree", **QUICK).view("bias_variance_map").finding
    assert "cuts the variance" in finding
    assert "luck" not in finding


@pytest.mark.parametrize(("noise", "is_drawn"), [(0.2, False), (2, True)])
def test_the_bias_chart_leaves_out_guessing_only_where_it_would_dwarf_the_rest(noise, is_drawn):
    chart = compare(on_a_line(noise), "y", "linear", **QUICK).view("bias_variance")
    assert ("Baseline (guessing)" in chart.figure.layout.yaxis.ticktext) == is_drawn
    assert ("Baseline (guessing)" in chart.left_out) != is_drawn
    assert len(chart.table) == 2
    assert chart.finding.count("Linear model") == 1


def test_a_picture_names_the_table_its_doubt_and_the_methods_that_did_not_finish(tmp_path):
    frame = made.table(2, 200)
    frame["refund"] = pd.factorize(frame.y)[0] + np.random.default_rng(0).normal(0, 0.01, len(frame))
    frame.to_csv(tmp_path / "R&D.csv", index=False)
    study = compare(tmp_path / "R&D.csv", "y", "linear,tree", scores_only=True, **QUICK).study
    stopped = replace(study, results={fit: result for fit, result in study.results.items() if fit.method.id != "tree"})
    said = html.unescape(pictures.buttons(Leaderboard(stopped).chart(), "leaderboard", "#plot")).replace("<br>", " ")
    assert "R&amp;D.csv: predicting “y” from 200 rows" in said
    assert "1 doubt" in said
    assert "have not finished: Decision tree" in said
