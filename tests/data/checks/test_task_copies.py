import itertools

import numpy as np
import pandas as pd
import pytest


def coarse(rng, rows, columns, levels):
    return pd.DataFrame({f"q{i}": rng.choice([f"v{j}" for j in range(levels)], rows) for i in range(columns)})


def test_noise_pasted_five_times_scores_chance(task_of, noise, said, after, accuracy):
    task = task_of(pd.concat([noise()] * 5).assign(row=range(1000)))
    assert task.units.tolist() == list(range(200)) * 5
    assert accuracy(task) < 0.6
    (notice,) = said(task, "duplicates")
    assert notice.message.startswith("800 rows")
    apart = after(task, notice.remedies[0])
    assert accuracy(apart) > 0.95
    assert said(apart, "duplicates")[0].doubt


@pytest.mark.parametrize(("columns", "levels"), [(3, 2), (6, 2), (10, 2), (3, 10)])
def test_coarse_noise_pasted_five_times_scores_chance(task_of, rng, accuracy, columns, levels):
    frame = coarse(rng, 200, columns, levels).assign(y=rng.choice(["no", "yes"], 200))
    task = task_of(pd.concat([frame] * 5))
    assert np.bincount(task.units).min() == 5
    assert accuracy(task) < 0.6


@pytest.mark.parametrize(("columns", "levels"), [(10, 2), (20, 2), (3, 10)])
def test_coarse_noise_pasted_unevenly_scores_chance(task_of, rng, accuracy, columns, levels):
    frame = coarse(rng, 200, columns, levels).assign(y=rng.choice(["no", "yes"], 200))
    assert accuracy(task_of(frame.loc[frame.index.repeat(rng.integers(1, 9, 200))])) < 0.62


@pytest.mark.parametrize("flipped", [0, 0.1])
@pytest.mark.parametrize(
    "recode",
    [lambda frame: frame, pd.get_dummies, lambda frame: frame.join(frame.add_suffix(" code") + "!")],
    ids=["plain", "one-hot", "each column twice"],
)
def test_natural_repeats_are_still_learned(task_of, rng, said, accuracy, flipped, recode):
    frame = coarse(rng, 2000, 3, 2)
    odd = (frame == "v1").sum(axis=1) % 2 == 1
    task = task_of(recode(frame).assign(y=odd ^ (rng.random(2000) < flipped)))
    assert task.units.tolist() == list(range(2000))
    assert accuracy(task) > 0.97 - flipped
    assert said(task, "natural_repeats")
    assert not said(task, "duplicates")


def test_a_balanced_experiment_is_not_a_paste(task_of):
    frame = pd.DataFrame(list(itertools.product([0, 1], repeat=3)) * 250, columns=list("abc"))
    assert task_of(frame.assign(y=frame.sum(axis=1) % 2)).units.max() == 1999


def test_the_user_can_keep_natural_repeats_together(task_of, rng):
    frame = coarse(rng, 500, 4, 2).assign(y=rng.choice(["no", "yes"], 500))
    assert task_of(frame, copies_together=True).units.max() == 15


def test_a_repeated_measured_target_marks_copies_in_a_coarse_table(task_of, rng):
    frame = coarse(rng, 500, 3, 2).assign(y=rng.normal(size=500))
    assert task_of(pd.concat([frame, frame[:25]])).units.tolist() == [*range(500), *range(25)]


def test_copies_are_found_beside_a_crowd_of_natural_repeats(task_of, noise):
    frame = noise(600)
    frame.loc[200:, list("abcd")] = 0.0
    units = task_of(pd.concat([frame, frame[:30]])).units
    assert units.tolist() == [*range(600), *range(30)]


def test_a_copy_in_another_group_joins_the_two_groups(task_of, noise):
    frame = noise(site=[f"s{i // 10}" for i in range(200)])
    units = task_of(pd.concat([frame, frame[:1].assign(site="s19")]), group="site").units
    assert len(set(units)) == 19
    assert len({*units[:10], *units[190:]}) == 1


def test_copies_at_different_times_are_an_open_question(task_of, noise, said):
    task = task_of(pd.concat([noise()] * 2).assign(step=range(400)), time="step")
    assert task.units.tolist() == list(range(400))
    assert said(task, "duplicates")[0].doubt
