import pickle

import numpy as np
import openpyxl
import pandas as pd
import pytest
from decision_tables import churn, customers, plans, prices, quick
from sklearn.base import clone, is_classifier, is_regressor
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import PredefinedSplit, cross_val_score

from ensemble_core import Decision, InputError, load
from ensemble_core.cli.main import main

NEW = customers(50, 1)


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    churn().save("study.zip")
    NEW.to_csv("new.csv", index=False)
    return lambda *more, out="out.csv": main(["--workers", "0", "predict", "study.zip", "new.csv", "--out", out, *more])


@pytest.mark.parametrize("method", ["linear", "tree", "bagging:tree", "voting"])
@pytest.mark.parametrize("cutoff", [None, 0.2])
def test_the_command_python_and_the_estimator_agree(command, method, cutoff):
    assert command("--method", method, *(["--cutoff", str(cutoff)] if cutoff else [])) == 0
    written, model = pd.read_csv("out.csv", na_filter=False), churn().estimator(method, cutoff=cutoff)
    assert list(written) == [*NEW, "prediction", "probability_no", "probability_yes", "unusual"]
    pd.testing.assert_frame_equal(written, churn().predict(NEW, method, cutoff=cutoff), check_dtype=False)
    assert list(written.prediction) == list(model.predict(NEW))
    assert np.allclose(written.filter(like="probability"), model.predict_proba(NEW), atol=1e-6)
    if cutoff:
        assert (written.prediction == "yes").equals(written.probability_yes >= cutoff)


def test_predict_follows_the_decision_that_compare_saved_unless_told_otherwise(command):
    customers().to_csv("old.csv", index=False)
    study = ["compare", "old.csv", "--target=left", "--methods=linear,tree", "--scores-only", "--workers=0"]
    assert main([*study, "--use", "tree", "--cutoff", "0.2", "--metric", "f1", "--out", "study.zip"]) == 0
    assert load("study.zip").decision == Decision("tree", "f1", 0.2)
    for more, method, cutoff in (([], "tree", 0.2), (["--method=linear", "--no-cutoff"], "linear", None)):
        assert command(*more) == 0
        expected = churn().predict(NEW, method, cutoff=cutoff)
        pd.testing.assert_frame_equal(pd.read_csv("out.csv", na_filter=False), expected, check_dtype=False)
    assert main([*study, "--use", "knn"]) == 2


def test_the_files_own_cells_come_back_as_they_were_written(command, tmp_path):
    (tmp_path / "new.csv").write_text(
        "plan;code;prediction;price;noise;tenure\nyearly;007;old;41,50;-0,5;3\nfree;=A1;older;60,00;1,0;40\n"
    )
    assert command() == command(out="out.xlsx") == 0
    written = pd.read_csv("out.csv", dtype=str)
    assert list(written)[:7] == ["plan", "code", "prediction_in_file", "price", "noise", "tenure", "prediction"]
    assert written.iloc[:, :6].to_numpy().tolist() == [
        ["yearly", "007", "old", "41,50", "-0,5", "3"],
        ["free", "'=A1", "older", "60,00", "1,0", "40"],
    ]
    typed = pd.DataFrame({"plan": ["yearly", "free"], "price": [41.5, 60], "noise": [-0.5, 1], "tenure": [3, 40]})
    assert np.allclose(written.probability_yes.astype(float), churn().predict(typed).probability_yes)
    sheet = openpyxl.load_workbook("out.xlsx").active
    assert [(sheet[at].value, sheet[at].data_type) for at in ("B2", "B3", "F2")] == [
        ("007", "s"),
        ("=A1", "s"),
        (3, "n"),
    ]


@pytest.mark.parametrize(
    ("more", "out", "words"),
    [
        (["--cutoff", "30"], "out.csv", "from 0 to 1"),
        (["--cutoff", "nan"], "out.csv", "from 0 to 1"),
        (["--method", "svm"], "out.csv", "no method 'svm'"),
        ([], "new.csv", "overwritten"),
    ],
)
def test_the_command_refuses_plainly_and_writes_nothing(command, capsys, tmp_path, more, out, words):
    assert command(*more, out=out) == 2
    assert words in capsys.readouterr().err
    assert not (tmp_path / "out.csv").exists()


def test_a_data_frame_comes_back_whole_even_with_an_empty_row():
    frame = NEW.set_index("id").reindex([*NEW.id, "nobody"]).rename_axis(None)
    pd.testing.assert_frame_equal(churn().predict(frame)[list(frame)], frame)
    assert len(churn().estimator().predict(frame)) == len(frame)


def test_a_missing_column_is_named():
    with pytest.raises(InputError, match="tenure"):
        churn().predict(NEW.drop(columns="tenure"))


def test_a_cutoff_needs_two_classes():
    with pytest.raises(InputError, match="two classes"):
        plans().predict(NEW, cutoff=0.5)


def test_a_new_category_is_counted_and_treated_as_a_blank():
    strange, blank = (churn().predict(NEW.assign(plan=NEW.plan.mask(NEW.index < 3, to))) for to in ("weekly", None))
    assert any("3 in “plan”" in note for note in strange.attrs["notes"])
    assert strange.probability_yes.equals(blank.probability_yes)
    assert list(strange.plan[:3]) == ["weekly"] * 3


@pytest.mark.parametrize("method", ["tree", "voting"])
def test_a_row_gets_the_same_answer_alone_and_in_any_order(method):
    whole = churn().predict(NEW, method).probability_yes
    assert churn().predict(NEW.iloc[::-1, ::-1].assign(more=1), method).probability_yes.equals(whole[::-1])
    assert churn().predict(NEW.iloc[[7]].drop(columns=["id", "left"]), method).probability_yes.equals(whole[[7]])


@pytest.mark.parametrize("method", ["tree", "bagging:tree", "voting"])
def test_a_clone_learns_afresh_and_comes_to_the_same_model(method):
    model, frame = churn().estimator(method), customers()
    with pytest.raises(NotFittedError):
        clone(model).predict(NEW)
    again = pickle.loads(pickle.dumps(clone(model).fit(frame.drop(columns="left"), frame.left)))
    assert np.allclose(again.predict_proba(NEW), model.predict_proba(NEW))
    assert is_classifier(model)


def test_cross_val_score_on_the_studys_folds_gives_the_leaderboard():
    frame = customers()
    for results, y, scoring in ((churn(), frame.left, "accuracy"), (prices(), frame.price - 2 * frame.tenure, "r2")):
        model, folds = results.estimator("linear"), PredefinedSplit(results.study.splits.folds(0))
        scores = cross_val_score(model, frame.drop(columns=y.name or "price"), y, cv=folds, error_score="raise")
        assert scores.mean() == pytest.approx(results.leaderboard()[scoring]["linear"], abs=1e-6)
    assert is_regressor(model)
    assert np.allclose(model.predict(NEW), prices().predict(NEW, "linear").prediction)


@pytest.mark.parametrize("labels", [(2, 10), (False, True), ("10", "2"), ("b", "A")])
def test_the_estimator_answers_in_the_users_own_labels(labels):
    frame = customers(300)
    y = frame.pop("left").map(dict(zip(("no", "yes"), labels, strict=True)))
    fitted = quick(frame.assign(y=y), "y", ["linear"]).estimator("linear")
    for model in (fitted, clone(fitted).fit(frame, y)):
        assert list(model.classes_) == sorted(labels)
        assert model.score(frame, y) > 0.7
        assert np.array_equal(model.classes_[model.predict_proba(frame).argmax(1)], model.predict(frame))


def test_a_number_column_that_holds_only_other_words_is_refused():
    column = next(name for name in churn().study.task.used if NEW[name].dtype.kind in "fi")
    with pytest.raises(InputError, match=f"No cell of “{column}” can be read.*north"):
        churn().predict(NEW.assign(**{column: ["north", "south"] * 25}))
    blank = churn().predict(NEW.assign(**{column: np.nan}))
    unknown = churn().predict(NEW.assign(**{column: ["n/a", "pending", "inf", "-inf", ""] * 10}))
    assert list(unknown.probability_yes) == list(blank.probability_yes)
    assert any("No row has a value" in note for note in unknown.attrs["notes"])
