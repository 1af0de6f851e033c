"""Rotation forest, dynamic selection, balanced bagging and CatBoost, against their libraries.

DESlib and imbalanced-learn come with the `dev` extra, and CatBoost with its own.
"""

import made
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from sklearn.utils.validation import validate_data

from ensemble_core import compare
from ensemble_core.data.features import ColumnStats, Features
from ensemble_core.engine.study import rows_of
from ensemble_core.methods import native, spec
from ensemble_core.methods.catalog import PRESETS, SPECS
from ensemble_core.methods.combiners import selective
from ensemble_core.methods.ensembles.rotation import Rotation
from ensemble_core.methods.ensembles.undersampled import balanced_sample
from ensemble_core.methods.fitting import fit_member
from ensemble_core.methods.ids import resolve


def halves(frame, **options):
    """The first half to learn from, and the features and targets of the second."""
    task = made.task_of(frame, **options)
    middle = len(task.y) // 2
    training = rows_of(task).take(np.arange(middle)).prepare(0)
    return training, training.encode(task.x[middle:]), task.y[middle:]


def fitted(id, training):
    return fit_member(resolve([id], {}, None, not training.classes, "accuracy")[-1], training)


def rare(rows, seed=0):
    frame = made.table(0, rows, seed, messy=False)
    risk = frame["y"] + np.random.default_rng(seed + 100).normal(0, 1.5, rows)
    return frame.assign(y=np.where(risk > 4.2, "rare", "common"))


def test_a_rotation_keeps_every_distance_and_lines_up_with_the_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(800, 6)) + 3 * rng.normal(size=(800, 1))).assign(y=rng.normal(size=800))
    training, x, _ = halves(frame)
    rotated = Rotation.learn(training, 3, rng).apply(x).values
    np.testing.assert_allclose(rotated @ rotated.T, x.scaled @ x.scaled.T, atol=1e-9)
    assert np.abs(np.corrcoef(rotated[:, :3].T) - np.eye(3)).max() < 0.25  # the columns themselves have 0.9


def test_rotation_forest_scores_as_aeons_does_on_the_vehicles():
    """aeon 1.7's RotationForestClassifier, with 30 trees on these folds, scores 0.773 and 0.790 with two seeds."""
    path = made.ROOT / "sample_data" / "vehicle.csv"
    target = pd.read_csv(path).columns[-1]
    board = compare(path, target, "rotation_forest,bagging:tree", members=30, scores_only=True, workers=0).leaderboard()
    assert board.loc["rotation_forest", "accuracy"] == pytest.approx(0.78, abs=0.02)
    assert board.loc["rotation_forest", "accuracy"] > board.loc["bagging:tree", "accuracy"] + 0.015


class AsEstimator(BaseEstimator):
    def __init__(self, member):
        self.member = member
        self.classes_ = np.arange(3)

    def fit(self, x, y):
        raise AssertionError("It is fitted already.")

    def predict_proba(self, x):
        return self.member.predict(Features(x.copy(), ColumnStats.ready(x.shape[1])))

    def predict(self, x):
        return self.predict_proba(x).argmax(axis=1)


def test_dynamic_selection_gives_deslibs_answers_for_the_same_members(monkeypatch):
    knora = pytest.importorskip("deslib.des.knora_u").KNORAU
    monkeypatch.setattr(knora, "_validate_data", validate_data, raising=False)  # gone from scikit-learn's estimators
    training, x, _ = halves(made.table(3, 600, messy=False))
    training = training.with_features(Features(training.x.scaled, ColumnStats.ready(3)))
    x = Features(x.scaled, ColumnStats.ready(3))
    ours = fitted("dynamic:tree@members=15", training)
    aside = training.take(training.inner_splits()[-1][1])
    theirs = knora(list(map(AsEstimator, ours.members)), k=7).fit(aside.x.scaled, aside.y)
    np.testing.assert_allclose(ours.predict(x), theirs.predict_proba(x.scaled), atol=1e-9)
    plain = np.mean([member.predict(x) for member in ours.members], axis=0)
    assert np.abs(ours.predict(x) - plain).max() > 0.05


@pytest.mark.parametrize("role", ["group", "time"])
def test_members_are_judged_on_other_groups_and_on_later_rows(role, monkeypatch):
    frame = made.table(2, 400).assign(unit=np.random.default_rng(1).integers(60, size=400))
    training, _, _ = halves(frame, **{role: "unit"})
    learned = []
    fitter = selective.member_fitter

    def spying(base):
        return lambda rows: learned.append(rows.source.units) or fitter(base)(rows)

    monkeypatch.setattr(selective, "member_fitter", spying)
    model = fitted("dynamic:tree@members=3", training)
    judging = training.source.units[~np.isin(training.source.units, learned)]
    assert len(judging) == model.hits.shape[1] > 20
    assert role == "group" or np.max(learned) < judging.min()


def test_a_balanced_sample_has_every_rare_row_and_as_many_others():
    training, _, _ = halves(rare(1200))
    rows = balanced_sample(training, np.random.default_rng(0))
    assert len(set(rows)) == len(rows) == 2 * training.y.sum()
    assert training.y[rows].sum() == training.y.sum()


@pytest.mark.parametrize(
    ("id", "theirs"),
    [
        ("undersampled:tree@members=20", "BalancedBaggingClassifier"),
        ("undersampled:(adaboost:stump@members=30)@members=5", "EasyEnsembleClassifier"),
    ],
)
def test_balanced_bagging_scores_as_imbalanced_learn_does(id, theirs):
    reference = getattr(pytest.importorskip("imblearn.ensemble"), theirs)
    training, x, y = halves(rare(5000))
    reference = reference(n_estimators=20 if "Bagging" in theirs else 5, random_state=0)
    expected = reference.fit(training.x.scaled, training.y).predict_proba(x.scaled)
    found = fitted(id, training).predict(x)
    balanced = [balanced_accuracy_score(y, outputs.argmax(axis=1)) for outputs in (found, expected)]
    assert balanced[0] == pytest.approx(balanced[1], abs=0.025)
    assert roc_auc_score(y, found[:, 1]) == pytest.approx(roc_auc_score(y, expected[:, 1]), abs=0.02)


@pytest.mark.parametrize("id", ["undersampled:tree", "undersampled:adaboost:stump"])
def test_balanced_bagging_finds_more_rare_rows_and_states_true_probabilities(id):
    done = compare(rare(1500), "y", [id, "bagging:tree"], members=8, folds=3, scores_only=True, workers=0)
    recall = done.leaderboard()["recall"]
    assert recall[id] > recall["bagging:tree"] + 0.25
    new = rare(4000, seed=1)
    scored = done.predict(new, id)
    share = np.mean(new["y"] == "rare")
    assert np.mean(scored["prediction"] == "rare") > 2 * share
    assert scored["probability_rare"].mean() == pytest.approx(share, abs=0.02)


@pytest.mark.parametrize("classes", [2, 3, 0])
def test_catboost_gives_its_librarys_answers(classes, tmp_path, monkeypatch):
    catboost = pytest.importorskip("catboost")
    monkeypatch.chdir(tmp_path)
    training, x, _ = halves(made.table(classes, 300))
    found = fitted("catboost@members=30", training).predict(x)
    assert list(tmp_path.iterdir()) == []
    kind = catboost.CatBoostClassifier if classes else catboost.CatBoostRegressor
    theirs = kind(iterations=30, random_seed=training.random_state, thread_count=1, verbose=False)
    theirs.fit(training.x.for_trees, training.y)
    expected = theirs.predict_proba(x.for_trees) if classes else theirs.predict(x.for_trees)[:, None]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_without_catboost_only_that_method_fails_and_says_how_to_get_it(monkeypatch):
    assert ("catboost" in PRESETS["Everything"]) == (not SPECS["catboost"].missing)
    load = native.load
    monkeypatch.setattr(native, "load", lambda name: None if name == "catboost" else load(name))
    monkeypatch.setattr(spec, "find_spec", lambda name: None)
    done = compare(made.table(2, 60), "y", "tree,catboost", folds=2, scores_only=True, workers=0)
    assert "pip install catboost" in done.failures["catboost"]
    assert set(done.leaderboard().index) == {"baseline", "tree"}
