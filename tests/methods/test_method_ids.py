import pytest

from ensemble_core.errors import InputError
from ensemble_core.methods.catalog import expand
from ensemble_core.methods.ids import resolve


def methods(text, settings=None, members=None, regression=False):
    return {m.id: m for m in resolve(text.split(","), settings or {}, members, regression, "accuracy")}


def test_a_setting_reaches_the_base_of_one_family_only():
    found = methods("tree,adaboost:tree,bagging:tree", {"adaboost:tree": {"max_depth": "3"}})
    assert [found[id].value("max_depth") for id in ("tree", "adaboost:tree", "bagging:tree")] == [0, 3, 0]


def test_a_learners_settings_hold_in_the_ensembles_built_on_it():
    found = methods("knn,tree,bagging:knn,voting", {"knn": {"neighbours": 9}})
    assert found["bagging:knn"].base == found["voting"].bases[0] == found["knn"]


def test_combiners_take_the_learners_that_serve_the_task_and_greedy_takes_all():
    found = methods("tree,linear,naive_bayes,gbdt,stacking,greedy", regression=True)
    assert [base.id for base in found["stacking"].bases] == ["tree", "linear"]
    assert [base.id for base in found["greedy"].bases] == ["tree", "linear", "gbdt"]


def test_a_combiner_asked_for_alone_names_the_learners_that_it_takes():
    assert methods("voting")["voting"].label == "Voting · tree + linear + knn"
    assert methods("tree,knn,voting")["voting"].label == "Voting"


def test_brackets_nest_combiners():
    outer = methods("stacking:(voting:knn+tree@rule=hard)+bagging:svm").popitem()[1]
    assert [base.spec.name for base in outer.bases] == ["voting", "bagging"]
    assert outer.base["rule"] == "hard"


def test_a_preset_leaves_out_what_needs_classes():
    assert set(expand("standard", False)) - set(expand("standard", True)) == {"naive_bayes"}


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        ("random_forrest", {}, "Did you mean random_forest"),
        ("bagging", {}, "as in bagging:tree"),
        ("gbdt:tree", {}, "takes no base"),
        ("knn,voting", {}, "only Nearest neighbours is chosen"),
        ("gbdt,stacking", {}, "two or more"),
        ("voting:tree", {}, "two or more"),
        ("knn", {"knn": {"k": 3}}, "Its settings are: neighbours"),
        ("knn", {"knn": {"neighbours": "2.5"}}, "whole number from 1"),
        ("knn", {"tree": {"max_depth": 3}}, "not in this study"),
        ("bagging:" * 9 + "tree", {}, "nested"),
    ],
)
def test_a_mistake_is_named(text, settings, message):
    with pytest.raises(InputError, match=message):
        methods(text, settings)
