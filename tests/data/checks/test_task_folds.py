import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def visits(noise, rng):
    """Five similar rows for each of 200 people, whose target is a coin flip."""
    frame = noise().loc[np.arange(200).repeat(5)]
    frame[list("abcd")] += rng.normal(scale=0.01, size=(1000, 4))
    return frame


@pytest.mark.parametrize(("name", "label"), [("customer_id", int), ("Patient", "P{}".format), ("Kunde", "K{}".format)])
def test_a_repeated_identifier_makes_the_folds(task_of, visits, said, after, accuracy, name, label):
    task = task_of(visits.assign(**{name: [label(i) for i in visits.index]}))
    assert (task.group, task.used) == (name, tuple("abcd"))
    assert accuracy(task) < 0.6
    assert not said(task, "leak")
    undone = after(task, said(task, "suggest_group")[0].remedies[0])
    assert undone.group is None
    assert accuracy(undone) > 0.85
    assert said(undone, "suggest_group")[0].doubt


def test_dropping_the_identifier_does_not_undo_its_folds(task_of, visits):
    assert task_of(visits.assign(user_id=visits.index), drop=("user_id",)).units.max() == 199


def test_an_ordinary_category_is_no_group(task_of, noise, rng, accuracy):
    task = task_of(noise(600, shop=[f"s{i}" for i in rng.integers(40, size=600)]))
    assert (task.group, task.notices, task.used[-1]) == (None, (), "shop")
    assert accuracy(task) < 0.57


def test_a_numbered_shop_is_only_suggested(task_of, noise, rng, said, after):
    task = task_of(noise(600, shop_id=rng.integers(40, size=600)))
    assert task.group is None
    grouped = after(task, said(task, "suggest_group")[0].remedies[0])
    assert (grouped.units.max(), grouped.used) == (39, tuple("abcd"))


def test_rows_with_no_group_stand_alone(task_of, noise):
    task = task_of(noise(12, site=["a", "b"] * 5 + [None] * 2), group="site")
    assert task.units.tolist() == [0, 1] * 5 + [2, 3]


def test_a_date_suggests_time_order_and_later_rows_get_larger_units(task_of, noise, rng, said, after):
    offsets = rng.permutation(200) // 2
    frame = noise(sold=pd.Timestamp("2022") + pd.to_timedelta(offsets, "D"))
    frame.loc[0, "sold"] = pd.NaT
    task = task_of(frame)
    timed = after(task, said(task, "suggest_time")[0].remedies[0])
    assert timed.units.tolist() == offsets[1:].tolist()
    assert said(timed, "missing_time")[0].message.startswith("1 row")
    assert not said(timed, "suggest_time")


def test_a_date_of_birth_suggests_no_time_order(task_of, noise, rng):
    days = rng.integers(20_000, size=200)
    frame = noise(geboren=pd.Timestamp("1940") + pd.to_timedelta(days, "D"), y=days / 3000 + rng.normal(size=200))
    task = task_of(frame)
    assert (task.time, task.notices) == (None, ())


def test_a_sample_is_repeatable_and_keeps_rare_classes(task_of, noise, said):
    frame = noise(5000)
    frame.loc[[7, 4000], "y"] = "eel"
    task = task_of(frame, sample_rows=300)
    assert 300 <= len(task.y) <= 303
    assert task.class_counts["eel"] == 2
    assert task.x.tolist() == frame[list("abcd")].to_numpy()[task.rows].tolist()
    assert task.digest == task_of(frame, sample_rows=300).digest
    assert said(task, "sample")
    assert not said(task_of(frame, sample_rows=5000), "sample")


def test_a_sample_takes_whole_groups(task_of, visits):
    task = task_of(visits.assign(user_id=visits.index), sample_rows=200)
    assert np.bincount(task.units).tolist() == [5] * 40
