"""The blend against known generators, and its stored fits against fresh ones."""

from dataclasses import replace
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import compare
from ensemble_core.analysis.verdict import verdict
from ensemble_core.data.size import TableSize
from ensemble_core.data.splits import Part, hold_out
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import Fit, Job
from ensemble_core.engine.plan import outstanding, plan
from ensemble_core.engine.running.models import model_for
from ensemble_core.engine.running.prepared import prepared_rows
from ensemble_core.engine.study import rows_of
from ensemble_core.methods import native
from ensemble_core.methods.blend.boosting import Effort
from ensemble_core.methods.blend.pooling import learn_pooling
from ensemble_core.methods.blend.portfolio import PORTFOLIO, WHOLE_PORTFOLIO
from ensemble_core.methods.combining import OutOfFold
from ensemble_core.methods.cost import forecast
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.ids import resolve
from ensemble_core.methods.stopping import folds_wanted

LIGHT = "blend@effort=light"


def method_for(id):
    return resolve([id], {}, None, False, "accuracy")[-1]


def wavy(rows, seed):
    """A smooth part, a step and a category, so that no one kind of learner is right. The noise has deviation 0.3."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-2, 2, (rows, 4)).round(3), columns=list("abcd"))
    frame["kind"] = rng.choice(["x", "y", "z"], rows)
    signal = 2 * np.sin(frame.a + frame.b) + 2 * (frame.c > 0.5) + (frame.kind == "y")
    return frame.assign(y=signal + rng.normal(0, 0.3, rows))


@cache
def studied():
    return compare(wavy(400, 0), "y", "linear,gbdt,blend", scores_only=True, workers=0)


def test_it_beats_its_members_is_recommended_and_does_as_well_on_fresh_rows():
    results = studied()
    claimed = results.leaderboard().loc["blend", "rmse"]
    assert results.verdict().recommended.id == "blend"
    assert claimed < results.view("blend_gains").table["alone"].min()
    fresh = wavy(2000, 1)
    real = np.sqrt(np.mean((results.predict(fresh)["prediction"] - fresh.y) ** 2))
    assert 0.3 < real < 1.05 * claimed < 0.55


def test_the_views_give_the_weights_and_what_is_lost_without_a_member():
    results = studied()
    study = results.study
    blend = study.method("blend")
    weights = results.view("blend").table
    assert weights["weight"].sum() == pytest.approx(1)
    leader = [base.label for base in blend.bases].index(weights["member"][0])
    losses = []
    for fit in study.outer_fits(blend):
        y = study.task.y[study.splits.test(fit.part)]
        answers = np.hstack([study.results[Fit(base, fit.part)].outputs for base in blend.bases])
        shares = study.results[fit].facts["blend_weights"]
        others = np.average(np.delete(answers, leader, 1), 1, np.delete(shares, leader))
        losses.append(np.sqrt(np.mean((others - y) ** 2)) - np.sqrt(np.mean((answers @ shares - y) ** 2)))
    assert results.view("blend_gains").table["adds"][0] == pytest.approx(np.mean(losses))
    assert np.mean(losses) > 0


@pytest.mark.parametrize(("lead", "recommended"), [(0.004, "blend"), (0.05, "gbdt")])
def test_another_method_is_recommended_only_for_a_lead_beyond_luck(lead, recommended):
    study = studied().study
    results = dict(study.results)
    for fit, luck in zip(study.outer_fits(study.method("blend")), (0.03, -0.03, 0.02, -0.02, 0), strict=True):
        own = results[fit]
        ahead = replace(own, scores=own.scores - lead - luck, jackknife=own.jackknife - lead - luck)
        results[fit._replace(method=study.method("gbdt"))] = ahead
    found = verdict(replace(study, results=results), study.metric("rmse"))
    assert (found.best.id, found.recommended.id) == ("gbdt", recommended)


def test_its_drivers_are_measured_on_the_model_that_was_scored():
    study = studied().study
    fit = study.outer_fits(study.method("blend"))[0]
    probe = fit._replace(probe="importance")
    job = Job(probe, {need: study.results[need] for need in probe.needs(study.splits)})
    rows = prepared_rows(study.problem(), fit.part)
    outputs = model_for(study.problem(), job, rows).predict(rows.x)
    np.testing.assert_allclose(outputs[: len(rows.test)], study.results[fit].outputs, atol=1e-3)


def test_its_curves_wait_for_a_request_and_then_add_up():
    results = compare(made.table(2, 120), "y", ["tree", LIGHT], folds=3, workers=0)
    assert results.summary()["methods"][LIGHT]["bias_variance"] is None
    assert results.summary()["methods"][LIGHT]["diversity"] is not None
    assert "Blend (light)" in set(results.view("bias_variance").table["method"])


@pytest.mark.parametrize("classes", [0, 3])
def test_from_stored_fits_it_equals_one_fitted_afresh(classes, monkeypatch):
    study = made.finish(made.planned(made.table(classes, 150), LIGHT, folds=3, scores_only=True))
    part = Part(0, 1)
    rows = rows_of(study.task)
    folds = study.splits.inner_folds(part)
    monkeypatch.setattr(Training, "inner_splits", lambda *_: [hold_out(folds, fold, False) for fold in (0, 2)])
    training = rows.take(study.splits.train(part)).prepare(0)
    fresh = fit_method(study.method(LIGHT), training).predict(training.encode(rows.raw[study.splits.test(part)]))
    np.testing.assert_allclose(study.results[Fit(study.method(LIGHT), part)].outputs, fresh, atol=2e-3)


def test_held_out_numbers_cannot_reach_their_own_predictions_on_a_log_scale_either():
    frame = made.table(0, 150)
    study = made.planned(frame.assign(y=np.exp(frame.y / 3)), LIGHT, {"log_target": True}, folds=3)
    fits = [Fit(study.method(LIGHT), Part(0, fold=1, share=share)) for share in (1, 2)]
    spoiled = np.where(study.splits.folds(0) == 1, study.task.y[::-1] * 3, study.task.y)
    before = made.finish(study, fits)
    after = made.finish(replace(study, task=replace(study.task, y=spoiled)), fits)
    for fit in fits:
        np.testing.assert_array_equal(before.results[fit].outputs, after.results[fit].outputs)


def test_a_row_that_is_blank_where_training_never_was_is_not_answered_with_certainty():
    """The medians that fill the gaps lie deep inside the middle class, and only the last column often has gaps."""
    rng = np.random.default_rng(0)
    y = np.repeat([0, 1, 2], [40, 50, 30])
    frame = pd.DataFrame(y[:, None] + rng.normal(0, 0.15, (120, 4)), columns=list("abcd"))
    frame["d"] = frame["d"].mask(rng.random(120) < 0.3)
    task = made.task_of(frame.assign(y=[f"kind {code}" for code in y]), keep=tuple("abcd"))
    training = rows_of(task).prepare(0)
    rows = np.array([[1, 1, 1, np.nan], [np.nan, 1, 1, 1], [np.nan] * 4])
    usual_gap, one_gap, nothing = fit_method(method_for(LIGHT), training).predict(training.encode(rows))
    assert usual_gap[1] > 0.98 and one_gap[1] > 0.9
    assert nothing.max() < 0.7 and nothing.min() > 0.1


def test_the_weights_are_those_of_least_squares_given_enough_rows():
    """Independent errors of variance 1 and 4 are best mixed 4 to 1."""
    rng = np.random.default_rng(0)
    training = rows_of(made.task_of(made.table(0, 5000, messy=False))).prepare(0)
    outputs = training.y[:, None] + rng.normal(size=(2, 5000, 1)) * np.reshape([1, 2], (2, 1, 1))
    out_of_fold = OutOfFold(outputs, training.y, training.row_weights, np.arange(5000))
    assert learn_pooling(method_for("blend:tree+knn"), out_of_fold, training).weights == pytest.approx(
        [0.8, 0.2], abs=0.02
    )


def test_boosting_stops_at_once_on_noise_and_goes_on_for_a_signal():
    def rounds(frame):
        training = rows_of(made.task_of(frame)).prepare(0)
        return fit_method(method_for("auto_boost"), training).rounds

    frame = wavy(400, 0)
    assert rounds(frame.assign(y=np.random.default_rng(1).normal(size=400))) < 20
    assert rounds(frame) > 100


def test_it_works_without_lightgbm(monkeypatch):
    load = native.load
    monkeypatch.setattr(native, "load", lambda name: None if name == "lightgbm" else load(name))
    results = compare(wavy(300, 0), "y", LIGHT, folds=2, scores_only=True, workers=0)
    alone = results.view("blend_gains").table.set_index("member")["alone"]
    assert results.leaderboard().loc[LIGHT, "rmse"] < alone["Quick boosting"] < 0.6 * wavy(300, 0).y.std()


def test_a_long_table_needs_fewer_inner_fits_unless_a_class_is_rare():
    assert folds_wanted(np.zeros(500, int), 4) == 4
    assert folds_wanted(np.arange(50_000) % 2, 4) == 1
    assert folds_wanted((np.arange(50_000) < 100).astype(int), 4) == 4
    study = made.planned(made.table(0, 6000, messy=False), "blend", scores_only=True)
    assert sum(fit.method.spec.name == "additive" for fit in outstanding(study, plan(study))) == 5 + 3


def test_its_work_grows_no_faster_than_a_large_table():
    blend = method_for("blend")
    assert forecast(blend, TableSize(1e6, 20, 0, 2)) < 10 * forecast(blend, TableSize(1e5, 20, 0, 2))
    assert forecast(blend, TableSize(2000, 2000, 0, 2)) < 10 * forecast(blend, TableSize(2000, 200, 0, 2))
    usual, many_classes = (Effort.of(blend.base, 1e5, 50, classes) for classes in (2, 26))
    assert many_classes.rounds(many_classes.steps) < usual.rounds(usual.steps) / 4


def test_the_portfolios_members_all_differ():
    members = method_for(WHOLE_PORTFOLIO).bases
    assert len(set(members)) == len({member.label for member in members}) == len(PORTFOLIO)
