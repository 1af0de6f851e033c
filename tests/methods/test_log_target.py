"""A skewed target is learned on a log scale, and answered and scored in its own units."""

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import InputError, compare
from ensemble_core.engine.study import rows_of
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.ids import resolve

BASES = {"family": ":tree", "combiner": ":tree+linear"}
EVERY = [
    name + BASES.get(spec.role, "")
    for name, spec in SPECS.items()
    if spec.regression and name != "tuned" and not spec.missing
]


def revenue(rows, seed=0, zeros=0.0):
    """The table, and each row's true expectation."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(rows, 2)).round(3), columns=["a", "b"])
    typical = np.exp(5 + frame["a"] + 0.5 * frame["b"])
    frame["y"] = (typical * rng.lognormal(0, 0.8, rows) * (rng.random(rows) >= zeros)).round(2)
    return frame, typical.to_numpy() * np.exp(0.8**2 / 2) * (1 - zeros)


def predictions(id, frame, new, log_target=True):
    training = rows_of(made.task_of(frame, log_target=log_target)).prepare(0)
    model = fit_method(resolve([id], {}, 8, True, "rmse")[-1], training)
    return model.predict(training.encode(new[["a", "b"]].to_numpy()))[:, 0]


@pytest.mark.parametrize("id", EVERY)
def test_every_methods_predictions_add_up_to_the_true_total(id):
    """Uncorrected, a smooth model's would come to exp(-0.32), or 73%."""
    new, expected = revenue(1000, 1)
    assert predictions(id, revenue(600)[0], new).sum() == pytest.approx(expected.sum(), rel=0.17)


@pytest.mark.parametrize("zeros", [0, 0.3])
def test_a_linear_model_comes_nearer_the_truth_and_never_below_zero(zeros):
    (frame, _), (new, expected) = revenue(1000, zeros=zeros), revenue(500, 1, zeros)
    logged, plain = (predictions("linear", frame, new, log_target) for log_target in (True, False))
    assert np.abs(logged - expected).mean() < 0.8 * np.abs(plain - expected).mean()
    assert logged.min() >= 0 > plain.min()


def test_a_study_is_scored_in_the_targets_units_against_the_same_guess():
    frame, methods = revenue(200)[0], "linear,bagging:tree,stacking"
    plain, logged = (
        compare(frame, "y", methods, members=8, folds=3, log_target=on, scores_only=True, workers=0)
        for on in (False, True)
    )
    assert plain.study.key != logged.study.key
    before, after = (results.leaderboard("mae")["mae"] for results in (plain, logged))
    assert after["baseline"] == before["baseline"]
    assert after["linear"] < 0.9 * before["linear"]
    study = logged.study
    misses = np.abs(study.outputs_by_row(study.method("linear"))[:, 0] - frame["y"])
    assert after["linear"] == pytest.approx(misses.mean(), rel=0.02)
    assert logged.predict(frame, "linear")["prediction"].mean() == pytest.approx(frame["y"].mean(), rel=0.15)
    assert "log_target=True" in logged.script()


def kinds(task):
    return {notice.kind: notice for notice in task.notices}


def test_the_log_scale_is_offered_where_it_helps_and_can_be_undone():
    frame = revenue(300)[0]
    changes = kinds(made.task_of(frame))["skewed_target"].remedies[0].changes
    taken = kinds(made.task_of(frame, **changes))
    assert "skewed_target" not in taken
    assert taken["log_target"].remedies[0].changes == {"log_target": False}


def test_it_is_not_offered_for_a_bell_curve_for_noise_or_for_a_straight_line():
    rng, frame = np.random.default_rng(0), revenue(300)[0]
    skewed = np.exp(frame["a"])
    for changed in (
        frame.assign(y=50 + 5 * frame["a"] + rng.normal(size=300)),
        frame.assign(y=rng.lognormal(0, 1, 300)),
        frame.assign(a=skewed, y=10 + 30 * skewed + rng.normal(0, 3, 300)),
    ):
        assert "skewed_target" not in kinds(made.task_of(changed))


@pytest.mark.parametrize(("classes", "message"), [(0, "negative number"), (2, "as a category")])
def test_it_is_refused_where_it_has_no_meaning(classes, message):
    with pytest.raises(InputError, match=message):
        made.task_of(made.table(classes, 60), log_target=True)
