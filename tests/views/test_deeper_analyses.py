"""The deeper views on real studies, against the studies' own scores and tables with a known truth."""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ensemble_core import InputError, compare, load
from ensemble_core.analysis.bias_variance import bias_variance, by_rows, by_rows_fits, repeat_fits
from ensemble_core.analysis.boosting_rounds import heavy_rows, rounds, with_rounds
from ensemble_core.analysis.complexity import complexity_curve, complexity_fits, complexity_terms
from ensemble_core.analysis.label_noise import noise_curve, noise_fits
from ensemble_core.analysis.scores import score_of
from ensemble_core.views.bias_variance import by_members as trials
from ensemble_core.views.bias_variance.pieces import domingos_terms, has_wood_terms, plan_trials, trial_fits, wood_terms
from ensemble_core.views.diversity import votes as vote_quality
from ensemble_core.views.diversity.margins import (
    forest_strengths,
    held_out_margins,
    jury_curve,
    vote_split,
    with_a_vote,
)
from ensemble_core.views.learning_curves import boosting as boosting_rounds
from ensemble_core.views.learning_curves import complexity, label_noise

ROOT = Path(__file__).resolve().parents[2]
METHODS = ["tree", "knn", "bagging:tree", "adaboost:tree", "stacking"]
MISLABELLED = [17, 140, 301]


def table(classes, rows=420):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=["a", "b", "c"])
    signal = frame.a + frame.b + rng.normal(0, 0.5, rows)
    return frame.assign(y=pd.qcut(signal, classes, labels=False).map("kind {}".format) if classes else signal)


def run(frame, methods=METHODS, **options):
    return compare(frame, "y", methods, **{"members": 7, "folds": 3, "workers": 0} | options)


@pytest.fixture(scope="module")
def two():
    return run(table(2))


@pytest.fixture(scope="module")
def numbers():
    return run(table(0))


def mean_score(study, fits, name):
    return np.mean([study.results[fit].scores[study.metrics.index(study.metric(name))] for fit in fits])


def test_depth_trades_bias_for_variance_and_each_point_is_a_study_of_its_own(numbers):
    tree, mse = numbers.study.method("tree"), numbers.study.metric("mse")
    study = numbers.extend(complexity_fits(numbers.study, tree, "max_depth")).study
    points = {point.value: point for point in complexity_curve(study, tree, "max_depth", mse)}
    alone = run(table(0), ["tree@max_depth=3"], scores_only=True).leaderboard("mse")
    assert points[3].test.mean == approx(alone.loc["tree@max_depth=3", "mse"])
    assert points[30].train.mean == approx(0)
    terms = complexity_terms(study, tree, "max_depth")
    assert terms[1].bias.mean > terms[30].bias.mean
    assert terms[2].variance.mean < terms[30].variance.mean


def test_a_setting_without_a_grid_is_refused(two):
    with pytest.raises(InputError, match="neighbours"):
        complexity_fits(two.study, two.study.method("knn"), "max_depth")


def test_a_linear_models_variance_falls_with_rows_while_the_noise_stays():
    results = run(table(0, 3000), ["linear"], folds=5)
    linear = results.study.method("linear")
    few, *_, many = by_rows(results.extend(by_rows_fits(results.study, [linear])).study, linear)
    assert (few.rows, many.rows) == (150, 1200)
    assert few.variance.mean > 3 * many.variance.mean
    assert (few.bias.mean, many.bias.mean) == approx((0.25, 0.25), abs=0.02)


def test_more_repeats_narrow_the_interval_and_leave_the_scores():
    results = run(table(2), ["tree"])
    tree, more = results.study.method("tree"), results.extend(repeat_fits(results.study, 5))
    before, after = bias_variance(results.study, tree).variance, bias_variance(more.study, tree).variance
    assert after.high - after.low < before.high - before.low
    assert more.leaderboard().equals(results.leaderboard())


def test_trials_share_no_rows_with_each_other_or_the_test(two):
    study, planned = two.study, plan_trials(two.study)
    parts = [fit.part for fit in trial_fits(study, study.method("tree"), planned) if fit.part.fold == 0]
    rows = np.concatenate([study.splits.test(parts[0]), *map(study.splits.train, parts)])
    assert (len(parts), len(rows)) == (7, len(set(rows)))


def test_smaller_tables_get_fewer_trials_and_then_none():
    few, too_few = (run(table(2, rows), ["tree"], scores_only=True).study for rows in (210, 90))
    assert (plan_trials(few).count, plan_trials(too_few)) == (3, None)


@pytest.mark.parametrize("id", ["bagging:tree", "adaboost:tree"])
def test_both_decompositions_of_a_vote_sum_to_its_error(two, id):
    method, planned = two.study.method(id), plan_trials(two.study)
    fits = trial_fits(two.study, method, planned)
    study = two.extend(fits).study
    error, by_size = 1 - mean_score(study, fits, "accuracy"), wood_terms(study, method, planned)
    assert (by_size[7].error, domingos_terms(study, method, planned).error) == approx((error, error))
    assert by_size[1].diversity == approx(0)


def test_wood_terms_of_an_average_sum_to_its_error_and_leave_its_bias(numbers):
    method, planned = numbers.study.method("bagging:tree"), plan_trials(numbers.study)
    fits = trial_fits(numbers.study, method, planned)
    study = numbers.extend(fits).study
    found = wood_terms(study, method, planned)[7]
    assert found.error == approx(mean_score(study, fits, "mse"), rel=1e-5)
    assert found.bias == approx(bias_variance(study, method).bias.mean, abs=0.05)


def test_views_of_a_vote_leave_out_what_is_not_one(two, numbers):
    assert [m.id for m in with_a_vote(two.study)] == ["bagging:tree", "adaboost:tree"]
    assert [m.id for m in forest_strengths(two.study)] == ["bagging:tree"]
    assert [m.id for m in numbers.study.methods if has_wood_terms(numbers.study, m)] == ["bagging:tree"]
    assert with_a_vote(numbers.study) == []


@pytest.mark.parametrize("id", ["bagging:tree", "adaboost:tree"])
def test_every_view_of_a_vote_agrees_with_the_leaderboard(two, id):
    study, method = two.study, two.study.method(id)
    accuracy = score_of(study, method, study.metric("accuracy")).mean
    assert jury_curve(study, method)[-1].vote == approx(accuracy)
    assert 1 - vote_split(study, method).vote_error == approx(accuracy)
    assert np.mean(held_out_margins(study, method) > 0) == approx(accuracy)


def test_independent_voters_reach_condorcets_curve_and_real_ones_do_not(two):
    study, method, rng = two.study, two.study.method("bagging:tree"), np.random.default_rng(0)
    results = dict(study.results)
    for fit in study.outer_fits(method):
        y = study.task.y[study.splits.test(fit.part)]
        results[fit] = replace(results[fit], votes=np.where(rng.random((7, len(y))) < 0.75, y, 1 - y))
    ideal, real = jury_curve(replace(study, results=results), method)[-1], jury_curve(study, method)[-1]
    assert ideal.vote == approx(ideal.independent, abs=0.03)
    assert real.vote < real.independent - 0.05


def test_a_full_tree_copies_wrong_labels_at_their_rate():
    frame = table(2, 2000)
    results = run(frame.assign(a=frame.a + 3 * np.sign(frame.a), y=frame.a > 0), ["tree"], scores_only=True)
    tree = results.study.method("tree")
    curve = noise_curve(results.extend(noise_fits(results.study, tree)).study, tree, results.study.metric("accuracy"))
    assert {share: 1 - score.mean for share, score in curve.items()} == approx({p: p / 100 for p in curve}, abs=0.04)
    assert list(curve) == [0, 5, 10, 20, 30]


def test_rounds_start_even_and_follow_adaboosts_formula(two):
    (method,) = with_rounds(two.study)
    found = rounds(two.study, method)
    assert found.rows_in_play[0] == approx(1)
    assert found.rows_in_play[1] == approx(4 * found.errors[0] * (1 - found.errors[0]), abs=0.01)
    assert found.weights == approx(np.log(1 / found.errors - 1), abs=0.1)


def test_mislabelled_rows_soak_up_the_weight_and_are_named_as_in_the_table():
    frame = table(2)
    frame["y"] = np.where((frame.a > 0) ^ frame.index.isin(MISLABELLED), "up", "down")
    frame.loc[:4, "y"] = None
    study = run(frame, ["adaboost:stump"], members=20, scores_only=True).study
    listed = boosting_rounds.heavy_rows_chart(study, study.method("adaboost:stump")).table.head(3).sort_values("Row")
    assert (listed["Row"] - 1).tolist() == MISLABELLED
    assert listed["Target"].tolist() == frame.y[MISLABELLED].tolist()
    assert (listed["Target"] != listed["Predicted, held out"]).all()
    assert listed["a"].tolist() == approx(frame.a[MISLABELLED].tolist())


def test_balancing_the_classes_does_not_make_rare_rows_look_hard():
    frame = table(2)
    study = run(frame.assign(y=frame.a > 1.3), ["adaboost:stump"], members=1, balance=True, scores_only=True).study
    assert heavy_rows(study, study.method("adaboost:stump"), 20).growth == approx(1)


AWKWARD = {
    "many classes": (table(26), {}),
    "a class missing from folds": (table(2).assign(y=lambda f: f.y.where(f.index > 1, "rare")), {}),
    "pieces of one class": (table(2).assign(y=lambda f: f.index < 6), {}),
    "by time": (table(0, 600).assign(day=np.arange(600) // 2), {"time": "day"}),
    "by group, repeated": (table(3).assign(site=np.arange(420) % 60), {"group": "site", "repeats": 2}),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_every_deeper_chart_has_numbers_after_saving_and_reopening(case, tmp_path):
    frame, options = AWKWARD[case]
    results = run(frame, ["tree", "bagging:tree", "adaboost:stump"], members=3, **options)
    study, planned = results.study, plan_trials(results.study)
    _, tree, bagging, boosted = study.methods
    fits = complexity_fits(study, tree, "pruning") + by_rows_fits(study, [tree]) + noise_fits(study, tree)
    results.extend(fits + trial_fits(study, bagging, planned)).save(tmp_path / "study.zip")
    study, metric = load(tmp_path / "study.zip").study, study.metric()
    charts = [
        complexity.complexity_chart(study, tree, "pruning", metric),
        complexity.trade_off_chart(study, tree, "pruning"),
        trials.by_rows_chart(study, [tree]),
        trials.wood_chart(study, bagging, planned),
        label_noise.noise_chart(study, [tree], metric),
        boosting_rounds.rounds_chart(study, boosted),
    ]
    if study.task.classes:
        charts += [
            trials.domingos_chart(study, [bagging], planned),
            vote_quality.condorcet_chart(study, bagging),
            vote_quality.good_and_bad_chart(study),
            vote_quality.margins_chart(study, [bagging, boosted]),
        ]
    for chart in charts:
        assert len(chart.table) and chart.table.notna().all(axis=None), chart.title
        assert not re.search(r"\bnan\b|n/a", chart.reading)
    assert boosting_rounds.heavy_rows_chart(study, boosted).table["Weight"].is_monotonic_decreasing


def test_the_manuals_example_runs(monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/charts.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(ROOT)
    names = {}
    exec(example, names)
    assert names["chart"].table["max_depth"].tolist() == [1, 2, 3, 5, 8, 12, 30]
