import numpy as np
import pandas as pd
import pytest

from ensemble_core.data.schema import matrix
from ensemble_core.data.task import Feature
from ensemble_core.errors import InputError


def test_identifiers_are_left_out(task_of, noise, said, rng):
    columns = {
        "code": [f"C-{i:04}" for i in range(200)],
        "n": range(1, 201),
        "shuffled": rng.permutation(200) + 5000,
        "orderID": rng.choice(10**6, 200, replace=False),
    }
    task = task_of(noise(**columns))
    assert task.used == tuple("abcd")
    assert said(task, "identifier")[0].columns == tuple(columns)


def test_measurements_with_many_values_are_kept(task_of, noise, said, rng):
    incomes = rng.choice(10**6, 200, replace=False)
    task = task_of(noise(income=incomes, ranked=np.sort(incomes), paid=incomes + 1, hour=np.arange(200) % 24))
    assert len(task.used) == 8
    assert not task.notices


def test_constant_and_nearly_empty_columns_are_left_out_but_a_tick_box_is_not(task_of, noise, said):
    task = task_of(noise(one=1, word="x", two=[1.5, 2.5] + [np.nan] * 198, ticked=[1, np.nan] * 100))
    assert [notice.columns for notice in said(task, "constant")] == [("one", "word"), ("two",)]
    assert task.features[-1] == Feature("ticked", ("1",))


def test_free_text_is_one_feature_until_the_user_leaves_it_out(task_of, noise, said, after):
    task = task_of(noise(note=[f"a note about case {i}" for i in range(200)]), kinds={"note": "text"})
    assert task.features[-1] == Feature("note", text=True)
    without = after(task, said(task, "text")[0].remedies[0])
    assert "note" not in without.used
    assert not said(without, "text")


def test_thousands_of_levels_make_one_feature(task_of, noise, said, rng):
    task = task_of(noise(9000, postcode=[f"Z{i}" for i in rng.integers(2000, size=9000)]))
    assert task.x.shape == (9000, 5)
    assert [notice.kind for notice in task.notices] == ["many_levels"]


def test_awkward_names_and_labels_stay_as_they_are(task_of, noise):
    task = task_of(noise(**{"age<30": ["<5", "NA", "EU", "NA"] * 50, "mass [kg]": [1.5, 2.5] * 100}))
    assert task.used[-2:] == ("age<30", "mass [kg]")
    assert [task.features[4].levels[int(code)] for code in task.x[:3, 4]] == ["<5", "NA", "EU"]


def test_a_date_gives_the_parts_that_vary(task_of, noise):
    days = pd.date_range("1970-01-02", periods=200)
    task = task_of(noise(day=days))
    parts = {feature.part: value for feature, value in zip(task.features[4:], task.x[31, 4:], strict=True)}
    assert parts == {"days since 1970": 32, "month": 2, "day of month": 2, "weekday": 1}
    timed = task_of(noise(day=pd.date_range("2024-03-01", periods=200, freq="5min")))
    assert [feature.part for feature in timed.features[4:]] == ["days since 1970", "hour"]


def test_a_new_table_is_matched_by_name_and_label():
    features = [Feature("size"), Feature("colour", ("blue", "red")), Feature("grade", ("1", "2"))]
    new = pd.DataFrame(
        {
            "grade": [2.0, 1.0, 3.0, np.nan],
            "colour": pd.Categorical(["red", "amber", None, "amber"]),
            "size": ["1.5", "big", None, "2"],
        }
    )
    x, unseen = matrix(new, features)
    np.testing.assert_array_equal(x, [[1.5, 1, 1], [np.nan, np.nan, 0], [np.nan] * 3, [2, np.nan, np.nan]])
    assert unseen == {"size": 1, "colour": 2, "grade": 1}
    with pytest.raises(InputError, match="lacks 'size'"):
        matrix(new.drop(columns="size"), features)


def test_one_row_alone_is_coded_as_it_was_in_training(task_of, noise, rng):
    task = task_of(noise(day=pd.date_range("2020", periods=200), colour=rng.choice(list("rgb"), 200)))
    x, unseen = matrix(task.table.frame.iloc[[77]], task.features)
    assert (x.tolist(), unseen) == (task.x[[77]].tolist(), {})
