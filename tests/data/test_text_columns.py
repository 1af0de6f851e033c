"""Free text is learned from, inside each fit, from the study to new rows."""

import pickle

import made
import numpy as np
import pandas as pd
import pytest

from ensemble_core import ReadOptions, compare, load
from ensemble_core.data.text import Texts, tokens_read
from ensemble_core.engine.plan import forecast_work, plan
from ensemble_core.engine.study import rows_of

ENGLISH = (
    "the a parcel today we you it was and order came box shop my this very",
    "broken late refund rude missing",
    "lovely quick perfect thanks great",
    " ",
)
CHINESE = (
    "今天 包裹 我们 这个 商店 东西 订单 已经 还是 觉得 收到 一个",
    "损坏 太慢 退款 失望",
    "满意 很快 完美 谢谢",
    "",
)
QUICK = {"workers": 0, "folds": 3, "scores_only": True, "members": 10}


def reviews(rows=240, seed=0, language=ENGLISH):
    """Each message has six plain words and two that tell its class."""
    rng = np.random.default_rng(seed)
    *vocabularies, space = language
    plain, *telling = map(str.split, vocabularies)
    y = rng.integers(2, size=rows)
    messages = [space.join(rng.permutation([*rng.choice(plain, 6), *rng.choice(telling[k], 2)])) for k in y]
    return pd.DataFrame({"message": messages, "y": np.array(["bad", "good"])[y]})


def accuracy(frame, methods="linear", **choices):
    return compare(frame, "y", methods, **QUICK | choices).leaderboard("accuracy")["accuracy"].drop("baseline")


@pytest.mark.parametrize("language", [ENGLISH, CHINESE], ids=["English", "Chinese"])
def test_a_message_alone_is_enough(language):
    assert accuracy(reviews(language=language), "linear,knn,random_forest,stacking").min() > 0.95


def test_a_number_and_many_classes_are_learned_from_text_with_blanks():
    frame = reviews(300)
    stars = frame["message"].str.count("lovely|quick") - frame["message"].str.count("broken|late")
    frame.loc[::30, "message"] = None
    assert accuracy(frame.assign(y=np.sign(stars).map({-1: "low", 0: "fair", 1: "high"}))).min() > 0.8
    found = compare(frame.assign(y=stars), "y", "linear", task="regression", **QUICK)
    assert found.leaderboard("r2")["r2"]["linear"] > 0.7


@pytest.mark.parametrize("copies", [1, 3])
def test_coin_flips_are_not_learned_even_from_copies_of_a_message(copies):
    frame = reviews(300).assign(y=np.random.default_rng(1).choice(["bad", "good"], 300))
    assert accuracy(pd.concat([frame] * copies), "linear,tree").max() < 0.6


def test_a_training_rows_score_owes_nothing_to_its_own_target():
    task = made.task_of(reviews())
    flipped = rows_of(task).take(np.arange(240))
    flipped.y[5] = 1 - flipped.y[5]
    before, after = (rows.prepare(0).x.values[:, 0] for rows in (rows_of(task), flipped))
    assert after[5] == pytest.approx(before[5], abs=0.005)
    assert np.abs(after - before).max() > 0.05


def test_new_rows_a_saved_study_and_the_estimator_read_messages_never_seen(tmp_path):
    new = reviews(60, seed=1)
    compare(reviews(), "y", "linear", sample_rows=200, **QUICK).save(tmp_path / "study.zip")
    results = load(tmp_path / "study.zip", workers=0)
    found = results.predict(new[["message"]], "linear")
    assert (found["prediction"] == new["y"]).mean() > 0.95
    assert results.predict(new[["message"]][7:8], "linear").iloc[0, -1] == found.iloc[7, -1]
    estimator = results.estimator("linear")
    assert (estimator.predict(new) == found["prediction"]).all()
    assert (estimator.fit(reviews(seed=2), reviews(seed=2)["y"]).predict(new) == new["y"]).mean() > 0.95


def test_a_kept_model_holds_none_of_the_messages():
    frame = reviews()
    packed = pickle.dumps(compare(frame, "y", "linear", **QUICK).model("linear"))
    assert not any(message.encode() in packed for message in frame["message"])


@pytest.mark.parametrize("others", [{}, {"weight": np.random.default_rng(3).normal(size=240)}])
def test_a_text_is_one_column_of_the_drivers(others):
    found = compare(reviews().assign(**others), "y", "linear", **QUICK).importance("linear")
    assert found.index.tolist() == ["message", *others]
    assert found["importance"].iloc[0] > 0.3


def test_one_changed_word_makes_another_study():
    frame = reviews()
    changed = frame.assign(message=frame["message"].str.replace("parcel", "packet"))
    assert made.task_of(frame).digest != made.task_of(changed).digest


def test_texts_with_no_word_in_common_and_folds_with_no_text_are_harmless():
    frame = made.table(2, 60, messy=False).assign(note=None)
    frame.loc[:3, "note"] = ["alpha", "beta", "gamma", "delta"]
    found = compare(frame, "y", "linear", reading=ReadOptions(kinds={"note": "text"}), **QUICK)
    assert "note" in found.study.task.used
    assert found.leaderboard("accuracy")["accuracy"]["linear"] > 0.7
    training = rows_of(found.study.task).take(np.arange(10, 60)).prepare(0)
    assert np.isfinite(training.encode(found.study.task.x).scaled).all()


def test_the_words_read_are_bounded_and_the_forecast_counts_them():
    assert Texts(["word " * 100_000]).counts(tokens_read(100_000)).sum() < 200
    short = reviews(2000)
    studies = (made.planned(frame, "linear") for frame in (short, short.assign(message=short["message"] * 30)))
    quick, slow = (sum(forecast_work(study, plan(study)).values()) for study in studies)
    assert slow > 2 * quick
