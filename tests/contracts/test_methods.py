"""What every method must do, on two classes, many classes and numbers, and on tiny tables."""

import json
import pickle
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import mean_squared_error, zero_one_loss

from ensemble_core import compare
from ensemble_core.data.samples import SAMPLES
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.study import rows_of
from ensemble_core.methods.catalog import PRESETS, SPECS
from ensemble_core.methods.fitting import fit_method
from ensemble_core.methods.ids import resolve, serves

ONE_OF_EACH = [
    name + {"family": ":tree", "combiner": ":tree+linear+knn"}.get(spec.role, "") + "@trials=3" * (name == "tuned")
    for name, spec in SPECS.items()
    if not spec.missing
]
IDS = [
    *ONE_OF_EACH,
    *("bagging:knn", "adaboost:knn", "adaboost:stump", "restarts:elm", "bagging:adaboost:stump", "subspace:c45"),
    *("undersampled:adaboost:stump", "dynamic:svm"),
    *("selective:tree@selection=ordered", "bagging:voting:knn+tree", "stacking:knn+random_forest"),
    *("stacking:tree+linear@with_columns=true@meta=tree", "voting:tree+linear@rule=weighted_mean"),
]


def method_for(id, classes):
    return resolve([id], {}, 4, not classes, "accuracy" if classes else "rmse")[-1]


@cache
def results(classes):
    quick = {"members": 12, "learning_rate": 0.3}
    settings = {"gbdt": quick, "xgboost": quick, "neural_net": {"steps": 30}, "auto_net": {"stages": 1}}
    done = compare(made.table(classes, 200), "y", IDS, members=4, folds=3, settings=settings, workers=0)
    return done, json.loads(json.dumps(done.summary(), allow_nan=False))


def error_and_variance_of_halves(study, method):
    """By scikit-learn's losses, from the models that learned from each half of a fold's training rows."""
    errors, variances = [], []
    for part in study.splits.outer():
        halves = [study.results[Fit(method, part._replace(share=2, piece=piece))].outputs for piece in (0, 1)]
        loss = zero_one_loss if study.task.classes else mean_squared_error
        first, second = (half.argmax(axis=1) if study.task.classes else half[:, 0] for half in halves)
        y = study.task.y[study.splits.test(part)]
        errors += [loss(y, first), loss(y, second)]
        variances.append(loss(first, second) / 2)
    return np.mean(errors), np.mean(variances)


@pytest.mark.parametrize("id", IDS)
@pytest.mark.parametrize("classes", [2, 3, 0])
def test_it_learns_and_gives_every_chart_that_applies(classes, id):
    done, summary = results(classes)
    method = done.study.method(id)
    if not serves(method, not classes):
        assert "predicts classes" in summary["failed"][id]
        return
    assert method.id not in summary["failed"]
    found, outputs = summary["methods"][method.id], done.study.outputs_by_row(method)
    assert outputs.shape == (200, classes or 1)
    if classes:
        assert outputs.min() >= 0
        np.testing.assert_allclose(outputs.sum(axis=1), 1, atol=1e-5)
    if id != "baseline":
        assert found["scores"]["accuracy" if classes else "r2"]["mean"] > (1 / classes + 0.12 if classes else 0.2)
    if method.spec.curves and not method.spec.curves_on_request:
        error, variance = error_and_variance_of_halves(done.study, method)
        expected = {"error": error, "bias": error - variance, "variance": variance}
        assert {name: found["bias_variance"][name] for name in expected} == pytest.approx(expected, abs=1e-9)
        assert [point["rows"] for point in found["learning_curve"]] == pytest.approx([33, 67, 133], abs=1)
    if method.spec.name not in ("selective", "tuned"):
        assert (found["diversity"] is not None) == method.spec.voters
    if found["size_curve"]:
        assert found["size_curve"][-1]["test"] == pytest.approx(found["scores"][summary["metric"]]["mean"])


@pytest.mark.parametrize("id", IDS)
def test_it_copes_with_a_missing_class_an_empty_column_and_weights(id):
    task = made.task_of(made.table(3, 90), balance=True)
    rows = rows_of(task).take(np.flatnonzero(task.y != 1))
    rows.raw[:, 2] = np.nan
    training = rows.prepare(0)
    outputs = fit_method(method_for(id, 3), training).predict(training.encoder.encode(task.x))
    np.testing.assert_allclose(outputs.sum(axis=1), 1, atol=1e-5)
    assert set(outputs.argmax(axis=1)) <= {0, 2}


@pytest.mark.parametrize(("classes", "id"), [(k, id) for k in (2, 0) for id in IDS if serves(method_for(id, k), not k)])
def test_a_row_gets_the_same_answer_alone_after_a_refit_and_after_pickling(classes, id):
    method, task = method_for(id, classes), made.task_of(made.table(classes, 80))
    training = rows_of(task).prepare(0)
    together = fit_method(method, training).predict(training.encoder.encode(task.x))
    again = pickle.loads(pickle.dumps(fit_method(method, rows_of(task).prepare(0))))
    np.testing.assert_allclose(again.predict(training.encoder.encode(task.x[7:8])), together[7:8], atol=1e-5)


@cache
def few_rows(classes, rows):
    """That many training rows, and 200 fresh ones. Each of six columns tells of the target."""
    rng = np.random.default_rng(0)
    count = rows + 200
    if classes:
        y = np.arange(count) % classes
        centres = np.column_stack([rng.permutation(classes) for _ in range(6)])
        x, y = centres[y] + rng.normal(0, 0.1 * classes, (count, 6)), [f"class {code:02}" for code in y]
    else:
        y = rng.normal(size=count)
        x = y[:, None] + rng.normal(0, 0.3, (count, 6))
    task = made.task_of(pd.DataFrame(x).add_prefix("x").assign(y=y), keep=tuple(f"x{i}" for i in range(6)))
    training = rows_of(task).take(np.arange(rows)).prepare(0)
    return training, training.encoder.encode(task.x[rows:]), task.y[rows:]


def skill(id, classes, rows):
    """Accuracy or R² on the fresh rows."""
    training, x, y = few_rows(classes, rows)
    members = 30 if "gb" in id else 10
    method = resolve([id], {}, members, not classes, "accuracy" if classes else "rmse")[-1]
    outputs = fit_method(method, training).predict(x)
    return np.mean(outputs.argmax(axis=1) == y) if classes else 1 - np.mean((outputs[:, 0] - y) ** 2) / y.var()


LEARNING = [id for id in ONE_OF_EACH if id not in ("baseline", "stump")]
ROBUST = ["gbdt@loss=absolute", "xgboost@loss=absolute", "xgboost@loss=huber"]


@pytest.mark.parametrize("id", [id for id in LEARNING + ROBUST if serves(method_for(id, 0), True)])
def test_it_learns_a_number_from_twenty_rows(id):
    assert skill(id, 0, 20) > 0.6


@pytest.mark.parametrize("id", LEARNING)
@pytest.mark.parametrize(("classes", "rows", "least"), [(2, 12, 0.9), (4, 24, 0.6), (19, 152, 0.55)])
def test_it_learns_classes_of_a_few_rows_each(classes, rows, least, id):
    assert skill(id, classes, rows) > least


def test_a_forest_for_a_number_is_not_bagged_trees_unless_it_is_given_every_column():
    training, x, _ = few_rows(0, 20)
    bagged, forest, every_column = (
        fit_method(method_for(id, 0), training).predict(x)
        for id in ("bagging:tree", "random_forest", "random_forest@column_share=1")
    )
    assert (every_column == bagged).all()
    assert np.mean(forest != bagged) > 0.5


@pytest.mark.parametrize("spec", SPECS.values(), ids=list(SPECS))
def test_its_declaration_is_complete(spec):
    assert spec.summary.endswith(".")
    for setting in spec.settings:
        assert setting.help and setting.label
        assert all(setting.parse(value) == value for value in (setting.default, *setting.grid))


def test_every_preset_resolves():
    assert all(len(resolve(ids, {}, None, False, "accuracy")) == len(ids) + 1 for ids in PRESETS.values())


def test_every_method_beats_guessing_on_the_vehicle_sample():
    sample = next(sample for sample in SAMPLES if sample.name == "vehicle.csv")
    ids = ONE_OF_EACH
    board = compare(sample.path, sample.target, ids, members=10, folds=2, scores_only=True, workers=0).leaderboard()
    assert len(board) == len(ids)
    assert (board["accuracy"].drop("baseline") > board.loc["baseline", "accuracy"] + 0.1).all()
