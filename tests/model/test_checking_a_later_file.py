import json

import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, customers, plans, prices, quick
from sklearn.metrics import roc_auc_score

from ensemble_core.analysis.learned_rows import learned_rows
from ensemble_core.analysis.shift import shifts
from ensemble_core.cli.main import main
from ensemble_core.model.new_rows import Schema, read_new


def read(results, frame):
    return read_new(Schema.of(results.study.task), frame).table.frame


def dearer(rows=500):
    """Prices are up by 40%, and other customers leave."""
    frame = customers(rows, 1)
    return frame.assign(price=1.4 * frame.price, left=frame.left.to_numpy()[::-1])


def amounts(rows, seed):
    frame = customers(rows, seed)
    rng = np.random.default_rng([seed, 1])
    towns = [f"town {town}" for town in rng.integers(0, 80, rows)]
    return frame.drop(columns="left").assign(town=towns, y=frame.tenure + 10 * rng.standard_t(4, rows))


def clinics(rows, seed):
    """Ten rows a clinic, which share most of what is measured."""
    rng = np.random.default_rng(seed)
    own = rng.normal(size=(rows // 10, 3)).repeat(10, axis=0) + rng.normal(0, 0.3, (rows, 3))
    clinic = [f"{seed}-{row // 10}" for row in range(rows)]
    return pd.DataFrame({"clinic": clinic, "a": own[:, 0], "b": own[:, 1], "y": own[:, 0] + own[:, 2] > 0})


@pytest.mark.parametrize(
    ("source", "target", "method", "options"),
    [(customers, "left", "tree", {}), (amounts, "y", "linear", {}), (clinics, "y", "linear", {"group": "clinic"})],
)
def test_a_file_from_the_same_source_raises_no_alarm_in_nine_trials_of_ten(source, target, method, options):
    alarms = []
    for seed in range(4):
        results = quick(source(400, seed), target, [method], **options)
        for trial, rows in enumerate([30, 100, 300, 2000] * 2):
            found = results.check(source(rows, 100 + 10 * seed + trial), method)
            alarms.append(found.held_up is False or bool(found.shifted))
            assert found.learned_rows == 0
    assert np.mean(alarms) <= 0.1


def test_a_changed_file_falls_short_and_its_shift_is_named():
    found = churn().check(dearer(), "linear", "roc_auc")
    scored = churn().predict(dearer(), "linear")
    assert found.score == pytest.approx(roc_auc_score(scored.left == "yes", scored.probability_yes), abs=1e-4)
    assert found.held_up is False and found.score < found.expected.low < found.expected.mean < found.expected.high
    assert [shift.column for shift in found.shifted] == ["price"]
    assert "is up" in found.shifted[0].message and "did not hold up" in found.text
    assert list(found.figures()) == ["score", "shift: price"]


def test_a_check_uses_the_kept_model_and_fits_nothing(monkeypatch):
    results = churn()
    scored = results.predict(dearer())
    monkeypatch.setattr("ensemble_core.methods.predictor.fit_method", None)
    found = results.check(dearer(), metric="roc_auc")
    assert found.score == pytest.approx(roc_auc_score(scored.left == "yes", scored.probability_yes), abs=1e-3)


def test_the_range_to_expect_is_that_of_the_binomial():
    results = quick(customers(5000), "left", ["linear"])
    expected = results.check(customers(200, 1), "linear", "accuracy").expected
    reach = 1.96 * np.sqrt(expected.mean * (1 - expected.mean) * (1 / 200 + 2 / 5000))
    assert (expected.high - expected.low) / 2 == pytest.approx(reach, rel=0.15)


def test_a_larger_error_falls_short_and_a_smaller_one_does_not():
    frame = customers(400, 1)
    exact = frame.assign(price=50 - 2 * frame.tenure)
    assert prices().check(exact, "linear").held_up is True
    assert prices().check(exact.assign(price=exact.price + 20), "linear").held_up is False


def test_shifts_come_most_first_with_or_without_the_target():
    frame = customers(600, 1)
    frame = frame.assign(
        noise=frame.noise.mask(frame.index < 90),
        plan=frame.plan.mask(frame.index % 5 < 2, "weekly"),
        tenure=frame.tenure + 50,
    )
    found = churn().check(frame.drop(columns="left"))
    assert (found.score, found.expected, found.held_up) == (None, None, None)
    assert [shift.column for shift in found.shifted] == ["tenure", "plan", "noise"]
    assert "blank in 15% of the rows" in found.shifted[2].message
    assert [shift.message for shift in churn().check(frame).shifted] == [shift.message for shift in found.shifted]


def test_a_shift_too_small_to_matter_is_not_named_however_many_the_rows():
    results = quick(customers(20_000), "left", ["linear"], folds=2)
    frame = customers(20_000, 1)
    task = results.study.task
    assert not shifts(task, read(results, frame.assign(price=frame.price + 0.7)), task.used)
    assert shifts(task, read(results, frame.assign(price=frame.price + 3)), task.used)


@pytest.mark.parametrize(
    "changed",
    [
        lambda old: old,
        lambda old: old.drop(columns="id"),
        lambda old: old.assign(id="another " + old.id),
        lambda old: old.assign(left=old.left.to_numpy()[::-1]),
        lambda old: old.assign(noise=old.noise * (1 + 1e-14)),
    ],
)
def test_rows_that_the_study_learned_from_are_counted_and_kept_out(changed):
    fresh = customers(200, 1)
    old = changed(customers().sample(150, random_state=0))
    found = churn().check(pd.concat([old, fresh[list(old)]]).sample(frac=1, random_state=0), "tree")
    assert (found.rows, found.learned_rows, found.scored_rows) == (350, 150, 200)
    assert found.score == pytest.approx(churn().check(fresh, "tree").score)


def test_the_studys_own_file_gets_no_score():
    found = churn().check(customers(), "tree")
    assert (found.learned_rows, found.score, found.held_up, found.shifted) == (600, None, None, ())


def test_rows_that_repeat_by_chance_are_scored():
    def survey(rows, seed):
        answers = np.random.default_rng(seed).choice(list("abc"), (rows, 4))
        return pd.DataFrame(answers, columns=["p", "q", "r", "y"])

    results = quick(survey(500, 0), "y", ["linear"])
    assert not learned_rows(results.study.task, read(results, survey(300, 1))).any()
    grown = pd.concat([survey(500, 0), survey(300, 1)])
    assert learned_rows(results.study.task, read(results, grown)).tolist() == [True] * 500 + [False] * 300


def test_rows_without_a_known_class_are_counted_and_not_scored():
    frame = customers(100, 1).assign(plan=["weekly"] * 5 + [None] * 7 + ["free", "yearly"] * 44)
    found = plans().check(frame)
    assert found.scored_rows == 88
    assert "7 rows with no “plan”" in found.text and "5 rows whose “plan” the study never saw: 'weekly'" in found.text


def test_a_score_that_is_undefined_is_null():
    found = churn().check(customers(100, 1).assign(left="no"), metric="roc_auc")
    assert json.loads(json.dumps(found.summary(), allow_nan=False))["held_up"] is None
    assert "undefined" in found.text


def test_the_command_gives_pythons_answers_for_every_method(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    churn().save("study.zip")
    dearer().to_csv("later.csv", index=False)
    command = ["check", "study.zip", "later.csv", "--method", "tree", "--workers", "0", "--all-methods"]
    assert main([*command, "--json"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed == churn().check("later.csv", "tree", all_methods=True).summary() | {"notes": printed["notes"]}
    assert (printed["rows"], printed["held_up"], printed["shifted"][0]["column"]) == (500, False, "price")
    assert set(printed["methods"]) == set(churn().leaderboard().index)
    assert printed["methods"]["voting"]["score"] == churn().check("later.csv", "voting").score
    assert main(command) == 0
    assert "did not hold up" in capsys.readouterr().out
