import inspect
import io
from dataclasses import fields

import made
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import troublemakers
from decision_tables import churn, customers, quick

import ensemble_core
from ensemble_core import Decision, InputError, Results, compare, load
from ensemble_core.data.task import TaskOptions
from ensemble_core.methods.catalog import SPECS

FRAME = made.table(2, 80, messy=False).astype({"y": int}).assign(y=lambda frame: frame.y - 1)


def small(source, target="y", **more):
    return quick(source, target, ["linear"], folds=2, **more)


def scores(results):
    return results.leaderboard().drop(columns="fit_seconds")


def test_every_task_option_is_a_documented_keyword():
    keywords = inspect.signature(compare).parameters
    assert {field.name for field in fields(TaskOptions)} - {"kind"} <= set(keywords)
    assert all(f"{name}: " in compare.__doc__ for name in keywords)
    assert {"compare", "load", "__version__"} <= set(dir(ensemble_core))


def test_method_comes_before_metric_everywhere():
    for _, function in inspect.getmembers(Results, inspect.isfunction):
        order = [name for name in inspect.signature(function).parameters if name in ("method", "metric", "cutoff")]
        assert order == sorted(order, key=("method", "metric", "cutoff").index)


@pytest.mark.parametrize("name", ["Benchmark", "Library", "Results", "SideBySide"])
def test_an_editor_can_show_every_methods_signature(name):
    for _, function in inspect.getmembers(getattr(ensemble_core, name), inspect.isfunction):
        assert inspect.signature(function).parameters


def test_the_metric_ranks_every_later_answer():
    results = small(FRAME, metric="log_loss")
    assert results.leaderboard().columns[1] == results.summary()["metric"] == "log_loss"
    with pytest.raises(InputError, match="The metric is one of"):
        small(FRAME, metric="mae")


def test_the_task_is_read_in_any_letter_case_and_never_guessed():
    assert small(FRAME, task="Classification").study.task.kind == "classification"
    with pytest.raises(InputError, match="not 'classify'"):
        small(FRAME, task="classify")


@pytest.mark.parametrize("dtype", [int, float, bool])
@pytest.mark.parametrize("positive", [0, 1, True, np.int64(0)])
def test_the_class_of_interest_is_given_as_the_table_holds_it(dtype, positive):
    assert small(FRAME.astype({"y": dtype}), positive=positive).study.task.positive == positive


def test_every_form_of_a_table_gives_the_same_scores(tmp_path):
    FRAME.to_csv(tmp_path / "table.csv", index=False)
    expected = scores(small(FRAME))
    with (tmp_path / "table.csv").open() as text, (tmp_path / "table.csv").open("rb") as binary:
        for given in (
            (text, "y"),
            (binary, "y"),
            (io.StringIO(FRAME.to_csv(index=False)), "y"),
            (pa.table(FRAME), "y"),
            (FRAME.set_axis(range(4), axis=1), 3),
            (FRAME.to_numpy(), -1),
            (FRAME.drop(columns="y"), FRAME.y),
            (FRAME.to_numpy()[:, :3], FRAME.y.to_numpy()),
        ):
            pd.testing.assert_frame_equal(scores(small(*given)), expected)


def test_numbered_columns_can_be_dropped_and_an_array_scored():
    numbered = FRAME.iloc[:, ::-1].set_axis(range(4), axis=1)
    results = small(numbered, 0, drop=1)
    assert results.study.task.used == ("2", "3")
    expected = results.predict(numbered).probability_1
    for array in (numbered.to_numpy(), numbered.to_numpy()[:, 1:], numbered.to_numpy()[:, 2:]):
        assert results.predict(array).probability_1.equals(expected)
    with pytest.raises(InputError, match="has 1 columns"):
        results.predict(np.ones((5, 1)))


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        (7, "y", "cannot be read as a table"),
        (FRAME, [0, 1], "one value for each of the 80 rows"),
        (FRAME.drop(columns="y"), FRAME.y[::-1], "another order"),
    ],
)
def test_what_is_no_table_or_target_is_refused(source, target, words):
    with pytest.raises(InputError, match=words):
        small(source, target)


@pytest.mark.parametrize("labels", [(0, 1), ("0", "1"), (False, True), (0.5, 2.0)])
def test_a_categorical_target_keeps_its_labels_with_a_named_index_and_after_loading(tmp_path, labels):
    frame = FRAME.assign(y=pd.Categorical.from_codes(FRAME.y, labels)).rename_axis("case")
    results = small(frame)
    results.save(tmp_path / "study.zip")
    for each in (results, load(tmp_path / "study.zip")):
        for answers in (each.predict(frame).prediction, each.estimator().predict(frame)):
            assert {type(label) for label in answers.tolist()} == {type(labels[0])}
            assert np.mean(np.asarray(answers) == np.asarray(frame.y)) > 0.8


def test_a_decision_is_followed_saved_and_withdrawn(tmp_path):
    new = customers(60, 1)
    decided = churn().decide("bagging:tree", cutoff=0.2)
    decided.save(tmp_path / "study.zip")
    expected = churn().predict(new, "bagging:tree", cutoff=0.2)
    assert not expected.equals(churn().predict(new))
    pd.testing.assert_frame_equal(load(tmp_path / "study.zip").predict(new), expected)
    assert decided.decide(cutoff=None).decision == Decision("bagging:tree")
    assert decided.verdict() == churn().verdict()


def test_a_failed_methods_traceback_can_be_had(monkeypatch):
    monkeypatch.setitem(SPECS, "raises", troublemakers.RAISES)
    results = quick(FRAME, "y", ["linear", "raises"], folds=2)
    assert "ZeroDivisionError" in results.failures["raises"]
    assert "return 1 / 0" in results.traceback("raises")
    assert results.traceback("linear") == ""
