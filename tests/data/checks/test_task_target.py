import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_core.data.prepare import make_task, possible_kinds, suggest_target
from ensemble_core.data.reading import read_table
from ensemble_core.data.task import TaskOptions
from ensemble_core.errors import InputError


def test_numbered_classes_read_as_in_the_file_and_in_numeric_order(task_of, noise):
    task = task_of(noise(y=[10, 2, 5, 1] * 50))
    assert task.classes == ("1", "2", "5", "10")
    assert task.y[:4].tolist() == [3, 1, 2, 0]


def test_a_true_false_target_keeps_its_words(task_of, noise):
    task = task_of(noise(y=["TRUE", "FALSE"] * 100, flag=["TRUE", "TRUE", "FALSE", "FALSE"] * 50))
    assert task.class_counts == {"FALSE": 100, "TRUE": 100}
    assert task.classes[task.positive] == "TRUE"
    assert "flag" in task.used


def test_a_rating_is_offered_both_ways_and_a_count_is_a_number(noise, rng):
    table = read_table(
        noise(1000, rating=rng.integers(1, 6, 1000), sales=rng.poisson(1, 1000), calls=rng.poisson(2, 1000))
    )
    assert possible_kinds(table, "rating") == ("classification", "regression")
    assert possible_kinds(table, "sales")[0] == possible_kinds(table, "calls")[0] == "regression"
    assert possible_kinds(table, "a") == ("regression",)
    assert possible_kinds(table, "y") == ("classification",)
    task = make_task(table, TaskOptions("rating", kind="regression"))
    assert (task.metric, task.y.tolist()) == ("rmse", table.frame["rating"].tolist())


def test_the_suggested_target_is_named_like_one_or_else_the_last_that_could_be_one(noise):
    frame = noise(constant=1, row=range(200))
    assert suggest_target(read_table(frame.rename(columns={"y": "paid"}))) == "paid"
    assert suggest_target(read_table(frame[["y", "a", "b"]].rename(columns={"y": "Churn"}))) == "Churn"


def test_rows_with_no_target_are_left_out_and_counted(task_of, noise, said):
    frame = noise()
    assert not said(task_of(frame), "missing_target")
    frame.loc[197:, "y"] = None
    task = task_of(frame)
    assert task.rows.tolist() == list(range(197))
    assert said(task, "missing_target")[0].message.startswith("3 rows")


def test_a_rare_class_is_kept_and_named(task_of, noise, said, after):
    task = task_of(noise(41, y=["cat"] * 20 + ["dog"] * 20 + ["eel"]))
    assert task.class_counts == {"cat": 20, "dog": 20, "eel": 1}
    (notice,) = said(task, "rare_class")
    assert "'eel' (1 row)" in notice.message
    without = after(task, notice.remedies[0])
    assert without.class_counts == {"cat": 20, "dog": 20}
    assert not said(without, "rare_class")


@pytest.mark.parametrize(
    ("counts", "metric"),
    [
        ([140, 60], "roc_auc"),
        ([110, 90], "accuracy"),
        ([150, 30, 20], "balanced_accuracy"),
        ([90, 70, 40], "accuracy"),
    ],
)
def test_a_dominant_class_changes_the_metric(task_of, noise, said, counts, metric):
    task = task_of(noise(y=np.repeat(["p", "q", "r"][: len(counts)], counts)))
    assert task.metric == metric
    assert bool(said(task, "imbalance")) == (metric != "accuracy")


def test_the_rarer_class_is_positive_until_the_user_says_otherwise(task_of, noise, said, after):
    task = task_of(noise(y=["bad"] * 30 + ["good"] * 170))
    weigh, swap = said(task, "imbalance")[0].remedies
    assert (task.positive, after(task, swap).positive) == (0, 1)
    assert after(task, weigh).options.balance


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "Wieght"}, "Did you mean 'weight'"),
        ({"drop": ("zzz",)}, "no column named 'zzz'"),
        ({"target": "same"}, "only one value, '7'"),
        ({"target": "sparse"}, "only 4 rows"),
        ({"target": "code"}, "limit is 200 classes"),
        ({"target": "name"}, "like an identifier"),
        ({"target": "day"}, "holds dates"),
        ({"kind": "regression"}, "cannot be predicted as a number"),
        ({"positive": "maybe"}, "'no' and 'yes'"),
        ({"drop": ("a", "b", "c", "d", "weight", "sparse", "code", "day")}, "No column is left"),
        ({"group": "code", "time": "day"}, "not by both"),
        ({"group": "y"}, "is the target"),
        ({"group": "same"}, "fewer than two"),
        ({"time": "code"}, "no order in time"),
        ({"time": "same"}, "fewer than three"),
        ({"time": "sparse"}, "Too few rows"),
        ({"sample_rows": 3}, "at least 10 rows"),
    ],
)
def test_a_choice_that_cannot_work_is_refused_with_its_cause(task_of, noise, rng, options, words):
    frame = noise(
        1000,
        weight=rng.normal(size=1000),
        same=7,
        sparse=[1.5, 2.5, 3.5, 4.5] + [np.nan] * 996,
        code=[f"k{i % 250}" for i in range(1000)],
        name=[f"n{i}" for i in range(1000)],
        day=pd.date_range("2020", periods=1000),
    )
    with pytest.raises(InputError, match=words):
        task_of(frame, **options)


CELLS = st.sampled_from(
    [
        [0.0, 1.0],
        [np.nan, 1.0],
        [np.nan, 0.0, -2.5, 1e30, 3.0],
        list(range(40)),
        ["x", "y", None],
        [f"k{i}" for i in range(50)],
        [pd.NaT, *pd.date_range("2021", periods=9, freq="7h")],
        [np.nan],
    ]
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(CELLS, min_size=4, max_size=4),
    st.sampled_from([12, 40, 150]),
    st.sampled_from([1, 3]),
    st.sampled_from(
        [{}, {"group": "a"}, {"time": "a"}, {"kind": "regression"}, {"sample_rows": 15}, {"keep": ("a", "id")}]
    ),
)
def test_any_table_gives_a_consistent_task_or_our_own_error(pools, rows, pasted, options):
    rng = np.random.default_rng(rows)
    cells = [[pool[i] for i in rng.integers(len(pool), size=rows)] * pasted for pool in pools]
    try:
        table = read_table(pd.DataFrame(dict(zip(["a", "b", "id", "y"], cells, strict=True))))
        task = make_task(table, TaskOptions("y", **options))
    except InputError:
        return
    assert task.x.shape == (len(task.y), len(task.features))
    assert len(task.rows) == len(task.units) == len(task.y)
    assert np.bincount(task.units).all()
    assert all(task.class_counts.values())
    assert "y" not in task.used
