import io
import zipfile
from dataclasses import replace

import made
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_core import InputError, compare
from ensemble_core.engine.storage.archive import open_study, pack_study
from ensemble_core.methods.catalog import PRESETS
from ensemble_core.methods.class_names import spell_class
from ensemble_core.methods.ids import resolve


def labels(text, settings=None, members=None, classes=("No", "Yes")):
    return [m.label for m in resolve(text.split(","), settings or {}, members, False, "accuracy", classes)[1:]]


@pytest.mark.parametrize(
    ("id", "settings", "label"),
    [
        ("tree", {"tree": {"max_depth": 3}}, "Decision tree (depth 3)"),
        ("tree", {"tree": {"max_depth": 0}}, "Decision tree"),
        ("bagging:tree", {"tree": {"max_depth": 3}}, "Bagging · Decision tree (depth 3)"),
        ("bagging:tree@max_depth=3@members=7", {}, "Bagging (7 members) · Decision tree (depth 3)"),
        ("bagging:knn", {}, "Bagging · Nearest neighbours"),
        ("voting", {"voting": {"rule": "hard"}}, "Voting (hard)"),
        ("voting@rule=veto@veto_class=2", {}, "Voting (veto, “Yes”)"),
        ("voting@rule=veto@veto_class=no", {}, "Voting (veto, “No”)"),
        ("knn@neighbours=1", {}, "Nearest neighbours (1 neighbour)"),
        ("tuned:tree@metric=roc_auc@seconds=6@trials=60", {}, "Tuned (for ROC AUC) · Decision tree"),
        ("blend@effort=light", {}, "Blend (light)"),
        ("stacking:knn+(tree@max_depth=2)", {}, "Stacking · knn + tree (depth 2)"),
        ("gbdt@members=9@max_leaves=4@min_leaf=2@loss=absolute", {}, "Gradient boosting (9 members, 4 leaves, 2 more)"),
    ],
)
def test_a_label_shows_what_was_changed(id, settings, label):
    assert labels(f"svm,linear,{id}", settings)[-1] == label


def test_the_size_of_every_ensemble_is_not_repeated_in_each_label():
    assert labels("gbdt,gbdt@members=9", members=20) == ["Gradient boosting", "Gradient boosting (9 members)"]


def test_labels_are_unique_and_a_new_method_changes_no_earlier_one():
    many = "tree+linear+knn+svm+naive_bayes+bayes_net+"
    ids = [
        *("tree", "tree@max_depth=0", "tuned:tree", "tuned:tree@metric=f1", "tuned:tree@metric=f1@seconds=5"),
        *(f"voting:{many}neural_net", f"voting:{many}random_forest"),
        *(f"gbdt@members=9@max_leaves=4@learning_rate=0.2@min_leaf={leaf}" for leaf in (2, 3)),
    ]
    found = labels(",".join(ids))
    assert len(set(found)) == len(ids)
    assert all(labels(",".join(ids[:count])) == found[:count] for count in range(1, len(ids)))
    assert "5 s" in found[4] and "random forest" in found[6] and "leaf 3" in found[8]


def test_the_labels_of_every_preset_fit_beside_a_chart():
    assert max(len(label) for ids in PRESETS.values() for label in labels(",".join(ids))) <= 48


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(st.lists(st.text("aAİß1 .,+@():='%<é", min_size=1, max_size=4), min_size=2, max_size=5, unique=True))
def test_an_id_can_name_any_class(classes):
    for number, name in enumerate(classes, 1):
        id = f"bagging:(voting:knn+tree@rule=veto@veto_class={spell_class(name, classes)})"
        assert "," not in id
        assert resolve([id], {}, None, False, "accuracy", classes)[-1].value("veto_class") == number


def test_a_veto_stays_with_its_class_when_another_is_left_out():
    id = "voting:knn+tree@rule=veto@veto_class='5'"
    for dropped in ((), ("1",)):
        study = compare(made.table(4), "y", id, drop_classes=dropped, folds=2, scores_only=True, workers=0).study
        veto = study.method(id)
        five = study.task.classes.index("5")
        named = [study.outputs_by_row(base).argmax(axis=1) == five for base in veto.bases]
        assert list(study.outputs_by_row(veto).argmax(axis=1) == five) == list(named[0] | named[1])
    with pytest.raises(InputError, match=r"no class 'maybe'\. Its classes are 'No' and 'Yes'"):
        labels("knn,tree,voting@rule=veto@veto_class=maybe")


def test_a_study_that_was_saved_with_one_label_twice_opens_with_two():
    study = made.planned(made.table(2, 40), "tuned:tree,tuned:tree@metric=f1")
    saved = pack_study(replace(study, methods=tuple(replace(m, title="Tuned") for m in study.methods)))
    assert zipfile.ZipFile(io.BytesIO(saved)).read("study.json").count(b'"Tuned"') == 3
    assert [m.label for m in open_study(saved).methods] == [m.label for m in study.methods]
