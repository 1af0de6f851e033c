"""The theory views on real studies, against the studies' own scores and tables with a known truth."""

import re
from dataclasses import replace
from pathlib import Path

import made
import numpy as np
import pandas as pd
import pytest
from pytest import approx

from ensemble_core import InputError, compare, load
from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.views.bias_variance.by_members import wood_terms
from ensemble_core.views.bias_variance.helpful_variance import domingos_terms
from ensemble_core.views.bias_variance.pieces import piece_fits, plan_pieces
from ensemble_core.views.catalog import open_view
from ensemble_core.views.diversity.votes import vote_curve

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
    scores = numbers.view("complexity", method="tree", setting="max_depth", metric="mse").table.set_index("max_depth")
    alone = run(table(0), ["tree@max_depth=3"], scores_only=True).leaderboard("mse")
    assert scores.held_out[3] == approx(alone.loc["tree@max_depth=3", "mse"])
    assert scores.training[30] == approx(0)
    terms = numbers.view("trade_off", method="tree", setting="max_depth").table.set_index("max_depth")
    assert terms.bias_and_noise[1] > terms.bias_and_noise[30]
    assert terms.variance[2] < terms.variance[30]


def test_a_setting_without_a_grid_is_refused(two):
    with pytest.raises(InputError, match="neighbours"):
        two.view("complexity", method="knn", setting="max_depth")


def test_a_linear_models_variance_falls_with_rows_while_the_noise_stays():
    few, *_, many = run(table(0, 3000), ["linear"], folds=5).view("bias_variance_by_rows").table.itertuples()
    assert (few.training_rows, many.training_rows) == (150, 1200)
    assert few.variance > 3 * many.variance
    assert (few.bias_and_noise, many.bias_and_noise) == approx((0.25, 0.25), abs=0.02)


def test_more_repeats_narrow_the_interval():
    results = run(table(2), ["tree"])
    before, after = (results.view("bias_variance", repeats=repeats).table.iloc[0] for repeats in (1, 5))
    assert after.variance_high - after.variance_low < before.variance_high - before.variance_low


def test_pieces_share_no_rows_with_each_other_or_the_test(two):
    study, planned = two.study, plan_pieces(two.study)
    parts = [fit.part for fit in piece_fits(study, study.method("tree"), planned) if fit.part.fold == 0]
    rows = np.concatenate([study.splits.test(parts[0]), *map(study.splits.train, parts)])
    assert (len(parts), len(rows)) == (7, len(set(rows)))


def test_smaller_tables_get_fewer_pieces_and_then_none():
    few, too_few = (run(table(2, rows), ["tree"], scores_only=True).study for rows in (210, 90))
    assert (plan_pieces(few).count, plan_pieces(too_few)) == (3, None)


@pytest.mark.parametrize("id", ["bagging:tree", "adaboost:tree"])
def test_both_decompositions_of_a_vote_sum_to_its_error(two, id):
    method, planned = two.study.method(id), plan_pieces(two.study)
    fits = piece_fits(two.study, method, planned)
    study = made.finish(two.study, fits)
    error, by_size = 1 - mean_score(study, fits, "accuracy"), wood_terms(study, method, planned)
    assert (by_size[7].error, domingos_terms(study, method, planned).error) == approx((error, error))
    assert by_size[1].diversity == approx(0)


def test_wood_terms_of_an_average_sum_to_its_error_and_leave_its_bias(numbers):
    method, planned = numbers.study.method("bagging:tree"), plan_pieces(numbers.study)
    fits = piece_fits(numbers.study, method, planned)
    study = made.finish(numbers.study, fits)
    found = wood_terms(study, method, planned)[7]
    assert found.error == approx(mean_score(study, fits, "mse"), rel=1e-5)
    assert found.bias == approx(bias_variance(study, method).bias.mean, abs=0.05)


def test_views_of_a_vote_leave_out_what_is_not_one_and_say_so(two, numbers):
    bagging, boosted, stacking = (two.study.method(id).label for id in METHODS[2:])
    votes, forests = two.view("good_and_bad_diversity"), two.view("strength")
    assert set(votes.table.method) == {bagging, boosted}
    assert f"combined by learning: {stacking}." in votes.reading
    assert list(forests.table.method) == [bagging]
    assert f"never err: {boosted}." in forests.reading
    with pytest.raises(InputError, match="takes bagging:tree; not"):
        numbers.view("bias_variance_by_members", method="adaboost:tree")


@pytest.mark.parametrize("id", ["bagging:tree", "adaboost:tree"])
def test_every_view_of_a_vote_agrees_with_the_leaderboard(two, id):
    label, accuracy = two.leaderboard().loc[id, ["label", "accuracy"]]
    assert two.view("vote", method=id).table.vote.iloc[-1] == approx(accuracy)
    assert two.view("good_and_bad_diversity").table.set_index("method").vote_error[label] == approx(1 - accuracy)
    assert two.view("margins", methods=id).table.set_index("margin").share_at_or_below[0] == approx(1 - accuracy)


def test_independent_voters_reach_condorcets_curve_and_real_ones_do_not(two):
    study, method, rng = two.study, two.study.method("bagging:tree"), np.random.default_rng(0)
    results = dict(study.results)
    for fit in study.outer_fits(method):
        y = study.task.y[study.splits.test(fit.part)]
        results[fit] = replace(results[fit], votes=np.where(rng.random((7, len(y))) < 0.75, y, 1 - y))
    ideal, real = vote_curve(replace(study, results=results), method)[-1], vote_curve(study, method)[-1]
    assert ideal.vote == approx(ideal.independent, abs=0.03)
    assert real.vote < real.independent - 0.05


def test_a_full_tree_copies_wrong_labels_at_their_rate():
    frame = table(2, 2000)
    results = run(frame.assign(a=frame.a + 3 * np.sign(frame.a), y=frame.a > 0), ["tree"], scores_only=True)
    curve = results.view("wrong_labels", metric="accuracy").table
    assert list(curve.percent_spoiled) == [0, 5, 10, 20, 30]
    assert list(1 - curve.held_out) == approx(list(curve.percent_spoiled / 100), abs=0.04)


def test_rounds_start_even_and_follow_adaboosts_formula(two):
    rounds = two.view("boosting_rounds").table
    errors = rounds.member_error.to_numpy()
    assert rounds.effective_share[0] == approx(1)
    assert rounds.effective_share[1] == approx(4 * errors[0] * (1 - errors[0]), abs=0.01)
    assert rounds.member_weight.to_numpy() == approx(np.log(1 / errors - 1), abs=0.1)


def test_mislabelled_rows_soak_up_the_weight_and_are_named_as_in_the_table():
    frame = table(2)
    frame["y"] = np.where((frame.a > 0) ^ frame.index.isin(MISLABELLED), "up", "down")
    frame.loc[:4, "y"] = None
    results = run(frame, ["adaboost:stump"], members=20, scores_only=True)
    listed = results.view("heavy_rows").table.head(3).sort_values("Row")
    assert (listed["Row"] - 1).tolist() == MISLABELLED
    assert listed["Target"].tolist() == frame.y[MISLABELLED].tolist()
    assert (listed["Target"] != listed["Predicted when unseen"]).all()
    assert listed["a"].tolist() == approx(frame.a[MISLABELLED].tolist())


def test_balancing_the_classes_does_not_make_rare_rows_look_hard():
    frame = table(2)
    results = run(frame.assign(y=frame.a > 1.3), ["adaboost:stump"], members=1, balance=True, scores_only=True)
    assert results.view("heavy_rows").table["Weight"].to_numpy() == approx(1)


AWKWARD = {
    "many classes": (table(26), {}),
    "a class missing from folds": (table(2).assign(y=lambda f: f.y.where(f.index > 1, "rare")), {}),
    "pieces of one class": (table(2).assign(y=lambda f: f.index < 6), {}),
    "by group, repeated": (table(3).assign(site=np.arange(420) % 60), {"group": "site", "repeats": 2}),
}


@pytest.mark.parametrize("case", AWKWARD)
def test_on_awkward_tables_the_charts_have_numbers_after_saving_and_reopening(case, tmp_path):
    frame, options = AWKWARD[case]
    results = run(frame, ["tree", "bagging:tree", "adaboost:stump"], members=3, **options)
    pruning = {"method": "tree", "setting": "pruning"}
    views = {
        "complexity": pruning,
        "trade_off": pruning,
        "bias_variance_by_rows": {"methods": ["tree"]},
        "bias_variance_by_members": {"method": "bagging:tree"},
        "helpful_variance": {"methods": ["bagging:tree"]},
        "wrong_labels": {"methods": ["tree"]},
    } | {id: {} for id in ("boosting_rounds", "vote", "good_and_bad_diversity", "margins")}
    fits = [fit for id, chosen in views.items() for fit in open_view(results.study, id, chosen).missing_fits()]
    replace(results, study=made.finish(results.study, fits)).save(tmp_path / "study.zip")
    study = load(tmp_path / "study.zip").study
    for id, chosen in views.items():
        chart = open_view(study, id, chosen).chart()
        assert len(chart.table) and chart.table.notna().all(axis=None), id
        assert not re.search(r"\bnan\b|n/a", chart.reading)


def test_the_manuals_example_runs(monkeypatch):
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs/charts.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    monkeypatch.chdir(ROOT)
    names = {}
    exec(example, names)
    assert names["chart"].table["max_depth"].tolist() == [1, 2, 3, 5, 8, 12, 30]
