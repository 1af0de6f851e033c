import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_digits, load_iris, load_wine


@pytest.mark.parametrize(
    ("target", "alias"),
    [
        ("y", lambda frame: frame.y.map({"no": "stayed", "yes": "left"})),
        ("y", lambda frame: (frame.y == "no").astype(int)),
        ("a", lambda frame: (frame.a * -85.3).round(1)),
        ("a", lambda frame: np.exp(frame.a)),
    ],
)
def test_the_target_under_another_name_is_left_out(task_of, noise, said, after, target, alias):
    task = task_of(noise().assign(twin=alias), target)
    (notice,) = said(task, "leak")
    assert (notice.columns, notice.doubt) == (("twin",), False)
    assert "twin" not in task.used
    kept = after(task, notice.remedies[0])
    assert "twin" in kept.used
    assert not said(kept, "leak")


@pytest.mark.parametrize(
    ("target", "leak"),
    [
        ("y", lambda frame: (frame.y == "yes") ^ (frame.index % 50 == 0)),
        ("y", lambda frame: frame.b.where(frame.y == "yes")),
        ("y", lambda frame: frame.b + 20 * (frame.y == "yes")),
        ("a", lambda frame: frame.a + frame.b.sample(frac=1, random_state=0).to_numpy() / 50),
        ("a", lambda frame: pd.cut(frame.a, [-9, -1, 1, 9], labels=["low", "usual", "high"])),
    ],
    ids=["nearly a copy", "filled in for one class", "a threshold", "a noisy copy", "bands"],
)
def test_a_column_that_gives_the_target_away_is_kept_and_questioned(task_of, noise, said, after, target, leak):
    task = task_of(noise(600).assign(later=leak), target)
    (notice,) = said(task, "leak")
    assert (notice.columns, notice.doubt) == (("later",), True)
    assert "later" in task.used
    dropped, settled = (after(task, remedy) for remedy in notice.remedies)
    assert "later" not in dropped.used
    assert "later" in settled.used
    assert not said(dropped, "leak") + said(settled, "leak")


def test_flags_for_the_causes_of_a_failure_leak_together(task_of, noise, rng, said):
    causes = {name: rng.random(10_000) < 0.008 for name in ("wear", "heat", "power", "strain")}
    failed = np.any(list(causes.values()), axis=0) | (rng.random(10_000) < 0.0005)
    flags = {**causes, "random": rng.random(10_000) < 0.002}
    (notice,) = said(task_of(noise(10_000, y=failed, **flags, night=rng.random(10_000) < 0.3)), "leak")
    assert (notice.columns, notice.doubt) == (tuple(flags), True)


@pytest.mark.parametrize(
    "formula",
    [
        lambda frame: frame.a + frame.c,
        lambda frame: (frame.a + 9) * (frame.c + 9),
        lambda frame: frame.a > frame.c,
    ],
    ids=["sum", "product", "comparison"],
)
def test_a_target_worked_out_from_two_columns_is_questioned(task_of, noise, said, formula):
    frame = noise().assign(y=formula)
    frame[["a", "c"]] += 9
    frame.loc[::20, "b"] = np.nan
    assert [notice.columns for notice in said(task_of(frame), "leak")] == [("a", "c")]


def test_two_labels_that_settle_the_class_are_questioned(task_of, noise, rng, said):
    first, second = rng.choice(list("pqr"), (2, 600))
    frame = noise(600, first=first, second=second, y=(first == "p") | (second == "q"))
    assert [notice.columns for notice in said(task_of(frame), "leak")] == [("first", "second")]


def test_a_strong_honest_signal_is_no_leak(task_of, noise, rng, said):
    frame = noise(1000).assign(y=lambda frame: frame.a + frame.b + rng.normal(scale=0.2, size=1000))
    assert not said(task_of(frame), "leak")
    assert not said(task_of(frame.assign(y=frame.y > 0)), "leak")


@pytest.mark.parametrize("load", [load_iris, load_wine, load_digits, load_diabetes])
def test_well_known_easy_tables_are_no_leaks(task_of, said, load):
    assert not said(task_of(load(as_frame=True).frame, "target"), "leak")


@pytest.mark.parametrize("rows", [20, 60])
def test_luck_in_a_wide_table_is_no_leak(task_of, rng, said, rows):
    frame = pd.DataFrame(rng.normal(size=(rows, 500))).add_prefix("gene ")
    assert not said(task_of(frame.assign(y=np.arange(rows) % 2)), "leak")
    assert not said(task_of(frame.assign(y=rng.normal(size=rows))), "leak")
