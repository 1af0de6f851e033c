"""Tables whose targets are coin flips must score as coin flips do, however their rows are related."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsRegressor

from benchmarks import folds

CHANCE = 0.6
"""Coin flips on 200 cases score under this."""
RIGHT = {name: right.split(" or ") for right, names in folds.RIGHT.items() for name in names}


@pytest.mark.parametrize("name", [name for name in RIGHT if name != "uneven_coarse"])
def test_generated_tables_get_the_right_folds(name):
    assert {folds.outcome(*folds.generated(name, seed)) for seed in (0, 1)} <= set(RIGHT[name])


@pytest.mark.parametrize("seed", [0, 2, 4, 6])
def test_uneven_repeats_of_coarse_noise_score_chance_or_raise_a_doubt(accuracy, seed):
    task, _ = folds.generated("uneven_coarse", seed)
    assert accuracy(task) < CHANCE or any(notice.doubt for notice in task.notices)


def jittered(cases, rng):
    frame = cases.loc[cases.index.repeat(3)]
    return frame.assign(**{name: frame[name] + rng.normal(scale=0.01, size=len(frame)) for name in "abcd"})


def rounded(cases, rng):
    return pd.concat([cases, cases.round(1), cases.round(2)])


def stacked_exports(cases, rng):
    return pd.concat([cases.assign(quelle=source) for source in ("alt", "neu", "crm")])


def monthly_snapshots(cases, rng):
    tenure = rng.integers(1, 90, len(cases))
    return pd.concat([cases.assign(monate=tenure + month) for month in range(6)])


@pytest.mark.parametrize("repeat", [jittered, rounded, stacked_exports, monthly_snapshots])
def test_near_copies_score_chance_until_the_user_parts_them(task_of, noise, rng, said, after, accuracy, repeat):
    task = task_of(repeat(noise(), rng).sample(frac=1, random_state=0))
    assert accuracy(task) < CHANCE
    parted = after(task, said(task, "near_copies")[0].remedies[0])
    assert accuracy(parted) > 0.8
    assert said(parted, "near_copies")[0].doubt


def test_the_customer_makes_the_folds_and_not_the_larger_area(task_of, noise, rng, accuracy):
    customers = np.arange(200).repeat(5)
    flips = rng.choice(["no", "yes"], 200)[customers]
    task = task_of(noise(1000, customer_id=customers + 5000, area_id=rng.integers(60, size=1000), y=flips))
    assert task.group == "customer_id"
    assert accuracy(task) < CHANCE


def test_a_strong_category_is_learned_from_and_both_figures_are_given(task_of, noise, rng, said):
    types = rng.integers(40, size=600)
    prices = 10 * rng.normal(size=40)[types] + rng.normal(size=600)
    task = task_of(noise(600, model=[f"M{number}" for number in types], y=prices))
    assert task.group is None and "model" in task.used
    [question] = said(task, "suggest_group")
    assert question.doubt
    assert "for rows like these; for a new 'model', no better than guessing" in question.message


def test_rows_made_up_between_others_are_left_out(task_of, noise, rng, said, after):
    rare = rng.normal(size=(40, 4))
    second_nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 2]
    parents = rng.integers(40, size=360)
    made_up = rare[parents] + rng.random((360, 1)) * (rare[second_nearest[parents]] - rare[parents])
    filled = pd.DataFrame(np.vstack([rare, made_up]), columns=list("abcd")).assign(y="yes")
    task = task_of(pd.concat([noise(400, y="no"), filled]))
    assert task.class_counts["no"] == 400 and 36 <= task.class_counts["yes"] <= 50
    kept = after(task, said(task, "synthetic_rows")[0].remedies[0])
    assert len(kept.y) == 800 and said(kept, "synthetic_rows")[0].doubt


@pytest.fixture
def walks(rng):
    """Series that have nothing to do with each other, though shuffled folds say that they do."""
    frame = pd.DataFrame(rng.normal(size=(600, 6)).cumsum(axis=0), columns=list("abcdey"))
    shuffled = frame.sample(frac=1, random_state=0)
    assert cross_val_score(KNeighborsRegressor(), shuffled[list("abcde")], shuffled["y"]).mean() > 0.8
    return frame


def test_drifting_series_with_a_date_are_folded_by_time(task_of, walks, said, after):
    task = task_of(walks.assign(tag=pd.date_range("2020", periods=600)).sample(frac=1, random_state=0))
    assert task.time == "tag"
    undone = after(task, said(task, "time_order")[0].remedies[0])
    assert undone.time is None
    assert "for later rows" in said(undone, "suggest_time")[0].message


def test_drifting_series_without_a_date_give_both_figures(task_of, walks, said, after):
    task = task_of(walks)
    [question] = said(task, "suggest_time")
    assert question.doubt and "for later rows, no better than guessing" in question.message
    assert after(task, question.remedies[0]).units.tolist() == list(range(600))


@pytest.mark.parametrize("labels", [False, True])
def test_a_file_sorted_by_its_target_is_no_time_series(task_of, noise, rng, labels):
    frame = noise(500)
    score = frame["a"] + frame["b"] + rng.normal(scale=0.5, size=500)
    task = task_of(frame.assign(y=np.where(score > 0, "yes", "no") if labels else score).sort_values("y"))
    assert (task.time, task.notices) == (None, ())


def test_a_near_copy_with_a_blank_cell_stays_with_the_others(task_of, noise, rng):
    frame = jittered(noise(), rng)
    frame.loc[rng.random(len(frame)) < 0.05, "a"] = np.nan
    units = task_of(frame.reset_index(drop=True)).units
    assert pd.Series(units).groupby(frame.index).nunique().eq(1).mean() > 0.98


@pytest.mark.parametrize(("digits", "scales"), [(0, 25), (1, 2.5), (2, [1, 10, 100, 1, 5, 20])])
def test_made_up_rows_are_found_after_rounding(task_of, rng, digits, scales):
    real = (rng.normal(size=(550, 6)) * scales).round(digits)
    rare = real[500:]
    nearest = np.argsort(((rare[:, None] - rare) ** 2).sum(axis=2), axis=1)[:, 1:6]
    parents = rng.integers(50, size=450)
    others = nearest[parents, rng.integers(5, size=450)]
    made_up = rare[parents] + rng.random((450, 1)) * (rare[others] - rare[parents])
    frame = pd.DataFrame(np.vstack([real, made_up.round(digits)]), columns=list("abcdef"))
    counts = task_of(frame.assign(y=np.repeat(["no", "yes"], 500))).class_counts
    assert counts["no"] == 500 and 35 <= counts["yes"] <= 60


@pytest.mark.parametrize(("undated", "folded"), [(0.15, True), (0.5, False)])
def test_a_date_with_gaps_still_shows_drift(task_of, walks, rng, said, undated, folded):
    dates = pd.Series(pd.date_range("2020", periods=600)).mask(rng.random(600) < undated)
    task = task_of(walks.assign(tag=dates).sample(frac=1, random_state=0))
    assert (task.time == "tag") == folded
    assert folded or said(task, "suggest_time")[0].doubt


@pytest.mark.parametrize("unit", [1, 1000])
def test_drift_along_unix_times_gives_both_figures(task_of, walks, rng, said, unit):
    times = (1_600_000_000 + rng.integers(100, 9000, 600).cumsum()) * unit
    [question] = said(task_of(walks.assign(ts=times).sample(frac=1, random_state=0)), "suggest_time")
    assert question.doubt and question.columns == ("ts",)
