"""Nothing is scored on rows that it learned from, and the figures agree with independent routes."""

from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference
from sklearn.compose import make_column_transformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import PredefinedSplit, cross_val_predict, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from ensemble_core import compare
from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.data.splits import INNER_FOLDS, Part, hold_out
from ensemble_core.data.training import Training
from ensemble_core.engine.fits import Fit
from ensemble_core.engine.plan import plan, share_fits
from ensemble_core.engine.study import rows_of
from ensemble_core.methods.fitting import fit_method
from ensemble_core.metrics import score

LEARNING_TWICE = (
    "tree,knn,svm,adaboost:tree,selective:tree,two_phase,tuned:knn@trials=3,stacking,greedy,voting@rule=bayesian,blend,"
    "rotation_forest,dynamic:tree,undersampled:adaboost:stump"
)


@pytest.mark.parametrize("options", [{}, {"group": "shop"}, {"time": "day"}], ids=["plain", "group", "time"])
def test_held_out_labels_cannot_reach_their_own_predictions(options):
    rng = np.random.default_rng(0)
    frame = made.table(2, 200).assign(shop=rng.integers(45, size=200).astype(str), day=rng.integers(60, size=200))
    study = made.planned(frame.assign(shop="s" + frame["shop"]), LEARNING_TWICE, options, members=4, folds=3)
    fits = [fit for fit in plan(study) if fit.part.fold == 1 and fit.part.share <= 2]
    folds = study.splits.folds(0)
    hidden = folds >= 1 if "time" in options else folds == 1
    flipped = replace(study, task=replace(study.task, y=np.where(hidden, 1 - study.task.y, study.task.y)))
    before, after = made.finish(study, fits), made.finish(flipped, fits)
    assert not before.failed
    for fit in fits:
        np.testing.assert_array_equal(before.results[fit].outputs, after.results[fit].outputs, err_msg=str(fit))


@pytest.mark.parametrize("options", [{"group": "unit"}, {"time": "unit"}], ids=["group", "time"])
def test_no_part_splits_a_group_or_looks_ahead(options):
    frame = made.table(2, 600).assign(unit=np.random.default_rng(1).integers(90, size=600))
    study = made.planned(frame, "stacking", options)
    unit = frame["unit"].to_numpy()
    parts = {need.part for fit in plan(study) for need in (fit, *fit.needs(study.splits))}
    assert len(parts) > 50
    for part in parts:
        train, test = unit[study.splits.train(part)], unit[study.splits.test(part)]
        assert not set(train) & set(test)
        assert "group" in options or train.max() < test.min()


def test_pure_noise_scores_chance_and_the_verdict_says_so():
    frame = made.noise(400).assign(shop=[f"shop {n}" for n in np.random.default_rng(3).integers(40, size=400)])
    many = [f"knn@neighbours={k}" for k in range(1, 12)] + [f"tree@max_depth={d}" for d in range(1, 12)]
    few = "linear,naive_bayes,random_forest,xgboost,adaboost:tree,selective:tree,stacking:tree+knn,greedy:tree+knn"
    done = compare(frame, "y", many + few.split(","), members=8, scores_only=True, workers=0)
    assert len(done.leaderboard()) == 31
    assert (done.leaderboard()["accuracy"] - 0.5).abs().max() < 0.085
    for metric in ("accuracy", "f1", "roc_auc"):
        assert not done.verdict(metric).beats_baseline
        assert done.verdict(metric).text.startswith("Nothing beats guessing")


def test_pasted_noise_scores_chance_and_a_coarse_table_is_learned():
    pasted = compare(
        pd.concat([made.noise(200)] * 5), "y", "knn,random_forest", members=10, scores_only=True, workers=0
    )
    assert pasted.leaderboard()["accuracy"].max() < 0.62
    assert pasted.leaderboard()["out_of_bag"].isna().all()
    flags = np.random.default_rng(0).random((2000, 4)) < [0.5, 0.5, 0.5, 0.1]
    coarse = pd.DataFrame(np.where(flags[:, :3], "yes", "no")).assign(y=np.logical_xor.reduce(flags, axis=1))
    assert compare(coarse, "y", "tree", scores_only=True, workers=0).leaderboard().loc["tree", "accuracy"] > 0.85


def test_a_category_with_thousands_of_levels_is_learned_without_exploding():
    rng = np.random.default_rng(0)
    level = rng.integers(1500, size=9000)
    frame = pd.DataFrame({"town": [f"t{n}" for n in level], "y": rng.normal(size=1500)[level] + rng.normal(size=9000)})
    study = made.planned(frame, "linear", {"find_group": False, "keep": ("town",)}, scores_only=True)
    assert rows_of(study.task).prepare(0).x.scaled.shape == (9000, 1)
    r2 = np.mean([result.scores[-1] for result in made.finish(study).outer_results(study.method("linear"))])
    assert 0.3 < r2 < 0.5  # the noise caps it at 0.5


def test_rare_classes_and_sorted_files_give_whole_studies():
    frame = made.noise(41).assign(y=["cat"] * 20 + ["dog"] * 20 + ["eel"])
    summary = compare(frame, "y", members=3, workers=0).summary()
    assert not summary["failed"] and summary["classes"] == {"cat": 20, "dog": 20, "eel": 1}
    curve = compare(made.table(3, 700).sort_values("y"), "y", "linear", workers=0).summary()["methods"]["linear"]
    assert len(curve["learning_curve"]) == 5
    assert min(point["test"] for point in curve["learning_curve"]) > 0.55


def test_one_huge_value_does_not_blind_a_tree():
    frame = made.table(2, 300, messy=False)
    frame.loc[:14, "mass [kg]"] = 1e39
    assert compare(frame, "y", "tree", scores_only=True, workers=0).leaderboard().loc["tree", "accuracy"] > 0.72


@pytest.mark.parametrize(("classes", "positive"), [(2, 0), (2, 1), (4, None)])
def test_class_metrics_are_scikit_learns(classes, positive):
    rng = np.random.default_rng(0)
    y, outputs = rng.integers(classes, size=300), rng.multinomial(20, np.full(classes, 1 / classes), 300) + 1.0
    outputs /= outputs.sum(axis=1, keepdims=True)
    labels = outputs.argmax(axis=1)
    how = {"average": "macro"} if positive is None else {"pos_label": positive}
    expected = [
        reference.accuracy_score(y, labels),
        reference.balanced_accuracy_score(y, labels),
        *reference.precision_recall_fscore_support(y, labels, **{"average": "binary"} | how)[:3],
        reference.roc_auc_score(y, outputs if classes > 2 else outputs[:, 1], multi_class="ovr"),
        reference.log_loss(y, outputs),
    ]
    np.testing.assert_allclose(score(y, outputs, positive), expected)


def test_number_metrics_are_scikit_learns():
    y, guess = np.random.default_rng(0).normal(size=(2, 50))
    names = ("mean_squared_error", "root_mean_squared_error", "mean_absolute_error", "r2_score")
    np.testing.assert_allclose(score(y, guess[:, None], None), [getattr(reference, name)(y, guess) for name in names])


def prepared(estimator):
    numbers = make_pipeline(SimpleImputer(strategy="median"), StandardScaler())
    columns = make_column_transformer(
        (numbers, ["mass [kg]", "age<30", "noise"]), (OneHotEncoder(drop="if_binary"), ["region", "member"])
    )
    return make_pipeline(columns, estimator)


def test_scores_agree_with_scikit_learn_on_the_same_folds():
    for classes, id, estimator, scoring, name in (
        (3, "linear", LogisticRegression(max_iter=500, tol=1e-8), "neg_log_loss", "log_loss"),
        (3, "knn", KNeighborsClassifier(), "accuracy", "accuracy"),
        (0, "linear", Ridge(), "neg_root_mean_squared_error", "rmse"),
    ):
        frame = made.table(classes).fillna(0.5)
        done = compare(frame, "y", id, scores_only=True, workers=0)
        folds = PredefinedSplit(done.study.splits.folds(0))
        theirs = cross_val_score(prepared(estimator), frame, frame["y"], cv=folds, scoring=scoring)
        assert done.leaderboard(name).loc[id, name] == pytest.approx(abs(theirs.mean()), abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
def test_stacking_and_voting_agree_with_scikit_learn(classes):
    frame = made.table(classes, messy=False)
    study = compare(frame, "y", "linear,knn,naive_bayes,stacking,voting", scores_only=True, workers=0).study
    x, y, folds = frame.drop(columns="y").to_numpy(), study.task.y, study.splits.folds(0)
    learners = (LogisticRegression(max_iter=500, tol=1e-8), KNeighborsClassifier(), GaussianNB())
    bases = [(str(n), make_pipeline(StandardScaler(), learner)) for n, learner in enumerate(learners)]
    voted = cross_val_predict(
        VotingClassifier(bases, voting="soft"), x, y, cv=PredefinedSplit(folds), method="predict_proba"
    )
    np.testing.assert_allclose(study.outputs_by_row(study.method("voting")), voted, atol=1e-3)
    for fold in range(5):
        train = folds != fold
        stack = StackingClassifier(bases, learners[0], cv=PredefinedSplit(folds[train])).fit(x[train], y[train])
        ours = study.outputs_by_row(study.method("stacking"))[~train]
        np.testing.assert_allclose(ours, stack.predict_proba(x[~train]), atol=3e-3)
    assert sum(fit.method == study.method("knn") for fit in study.results) == 15


@pytest.mark.parametrize("id", ["stacking@with_columns=true", "greedy", "voting@rule=weighted"])
def test_a_combiner_from_stored_fits_equals_one_fitted_afresh(id, monkeypatch):
    study = made.finish(made.planned(made.table(3), f"tree,svm,{id}", scores_only=True))
    part, rows = Part(0, 2), rows_of(study.task)
    training = rows.take(study.splits.train(part)).prepare(0)
    folds, usual = study.splits.inner_folds(part), Training.inner_splits
    given = [hold_out(folds, fold, False) for fold in np.unique(folds)]
    monkeypatch.setattr(
        Training, "inner_splits", lambda self, count: given if count == INNER_FOLDS else usual(self, count)
    )
    fresh = fit_method(study.method(id), training).predict(training.encoder.encode(rows.raw[study.splits.test(part)]))
    np.testing.assert_allclose(study.results[Fit(study.method(id), part)].outputs, fresh, atol=1e-3)


@pytest.mark.parametrize(
    ("id", "classes", "estimator"),
    [
        ("tree", 2, DecisionTreeClassifier()),
        ("knn@neighbours=1", 2, KNeighborsClassifier(1)),
        ("tree", 0, DecisionTreeRegressor()),
        ("knn", 0, KNeighborsRegressor()),
    ],
)
def test_variance_is_within_15_percent_of_the_truth(id, classes, estimator):
    def draw(rows, seed):
        frame = made.table(0, rows, seed, messy=False)
        return frame.assign(y=(frame["y"] > 0).astype(int)) if classes else frame

    study = made.planned(draw(3000, 0), id)
    found = bias_variance(made.finish(study, share_fits(study, study.method(id), 2, 2, 2)), study.method(id))
    test = draw(2000, 1).drop(columns="y")
    worlds = (draw(found.rows, seed) for seed in range(2, 32))
    answers = np.array([estimator.fit(world.drop(columns="y"), world["y"]).predict(test) for world in worlds])
    # For 0/1 labels, Kohavi and Wolpert's variance is the ordinary one.
    assert found.variance.mean == pytest.approx(answers.var(axis=0, ddof=1).mean(), rel=0.15)


def test_levels_that_cycle_through_the_file_are_still_learned_by_the_final_model():
    rng, state = np.random.default_rng(0), np.arange(1000) % 50
    effect = rng.normal(size=50)[state]
    frame = pd.DataFrame({"state": [f"s{n}" for n in state], "y": effect + rng.normal(0, 0.1, 1000)})
    predicted = compare(frame, "y", "linear", scores_only=True, workers=0).predict(frame[:50])["prediction"]
    assert reference.r2_score(effect[:50], predicted) > 0.9


def test_scores_become_confident_probabilities_for_many_clear_classes():
    rng, y = np.random.default_rng(0), np.arange(1040) % 26
    frame = pd.DataFrame(rng.normal(0, 10, (26, 8))[y] + rng.normal(size=(1040, 8))).assign(y=[f"c{n}" for n in y])
    study = compare(frame, "y", "svm", folds=2, scores_only=True, workers=0).study
    assert study.outputs_by_row(study.method("svm")).max(axis=1).mean() > 0.85
