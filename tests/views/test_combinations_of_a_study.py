from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import accuracy_score

import ensemble_core
from ensemble_core.engine.fits import Fit
from ensemble_core.methods.combiners.families import GREEDY, STACKING
from ensemble_core.methods.combiners.rules import RULES, RuleSettings
from ensemble_core.views.catalog import open_view
from ensemble_core.views.combine import combinations as combination
from ensemble_core.views.combine.out_of_fold import combiner_splits, inner_fits

LEARNERS = ("tree", "linear", "knn@neighbours=3")
CASES = {
    "two classes, balanced": (2, {"balance": True, "folds": 3, "repeats": 2}),
    "a class of two rows": (4, {"folds": 3}),
    "groups, two folds": (3, {"group": "site", "folds": 2}),
    "time": (2, {"time": "day", "folds": 3}),
    "numbers": (0, {"folds": 3}),
}


def run(case, methods):
    classes, options = CASES[case]
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(160, 3)), columns=list("abc"))
    frame["y"] = frame.a + frame.b * frame.c + rng.normal(0, 0.5, 160)
    if classes:
        frame["y"] = np.array(list("pqrs"))[np.digitize(frame.y, [0.6, -0.6][: classes - 1])]
    if classes == 4:
        frame.loc[:1, "y"] = "s"
    for name, values in (("site", np.arange(160) % 20), ("day", np.arange(160) // 2)):
        if name in options.values():
            frame[name] = values
    return ensemble_core.compare(frame, "y", methods, scores_only=True, workers=0, **options).study


@cache
def stacked(case):
    return run(case, [*LEARNERS, "stacking"])


def without_inner_folds(case):
    study = stacked(case)
    results = {fit: r for fit, r in study.results.items() if fit.is_outer and not fit.combines_stored}
    return replace(study, results=results)


def combinations_of(study):
    members, settings = combination.usual_members(study), RuleSettings(1, 2)
    methods = {rule: combination.as_method(study, members, rule, settings) for rule in combination.combiners(study)}
    return tuple(filter(None, (combination.try_out(study, rule, method) for rule, method in methods.items())))


@pytest.mark.parametrize("case", CASES)
def test_a_combination_scores_what_it_will_score_on_the_leaderboard(case):
    tried = combinations_of(stacked(case))
    assert len(tried) == (13 if CASES[case][0] else 6)
    added = run(case, [*LEARNERS, *(each.method.id for each in tried)])
    for each in tried:
        results = added.outer_results(added.method(each.method.id))
        np.testing.assert_allclose(each.scores, [result.scores for result in results], rtol=1e-9)
        if each.combiner in (GREEDY, STACKING):
            np.testing.assert_allclose(each.weights, [r.facts["blend_weights"] for r in results if r.facts])


@pytest.mark.parametrize("case", CASES)
@pytest.mark.parametrize("make", [stacked, without_inner_folds])
def test_the_labels_of_scored_rows_and_of_later_rows_cannot_reach_what_is_learned(case, make):
    study = make(case)
    members, task = combination.usual_members(study), study.task
    assert study.has(inner_fits(study, members)) == (make is stacked)
    for part in study.splits.outer():
        test, honest = study.splits.test(part), list(combiner_splits(study, members, part))
        assert sorted(np.concatenate([test[split.scored] for split in honest])) == test.tolist()
        assert len(honest[-1].out_of_fold.y) > 0
        for place, split in enumerate(honest):
            units = task.units[test[split.scored]]
            hidden = task.units >= units.min() if study.splits.ordered else np.isin(task.units, units)
            y = np.where(hidden, (task.y + 1) % (len(task.classes) or 7), task.y)
            spoiled = list(combiner_splits(replace(study, task=replace(task, y=y)), members, part))[place]
            for ours, theirs in zip(split.out_of_fold, spoiled.out_of_fold, strict=True):
                np.testing.assert_array_equal(ours, theirs)


def test_the_best_of_many_guessers_is_not_flattered():
    study, rng = without_inner_folds("two classes, balanced"), np.random.default_rng(0)
    members = tuple(study.method("tree").set(max_depth=depth) for depth in range(1, 41))
    parts, metric = study.splits.outer(2), study.metric("accuracy")
    results = {
        Fit(member, part): replace(result, outputs=rng.dirichlet([1, 1], len(result.outputs)))
        for part, result in zip(parts, study.outer_results(study.baseline), strict=True)
        for member in members
    }
    hindsight = [
        max(accuracy_score(study.task.y[study.splits.test(p)], results[Fit(m, p)].outputs.argmax(1)) for m in members)
        for p in parts
    ]
    assert np.mean(hindsight) > 0.62
    assert combination.best_first(replace(study, results=results), members, metric).scores[0].mean() < 0.57


@pytest.mark.parametrize("make", [stacked, without_inner_folds])
@pytest.mark.parametrize(("case", "name"), [("numbers", "rmse"), ("two classes, balanced", "accuracy")])
def test_best_first_starts_with_a_flawless_member_and_ends_with_the_mean_of_all(make, case, name):
    study = make(case)
    members, metric, task = combination.usual_members(study), study.metric(name), study.task
    truth = np.eye(2)[task.y] if task.classes else task.y[:, None]
    flawless = {
        fit: replace(result, outputs=truth[study.splits.test(fit.part)])
        for fit, result in study.results.items()
        if fit.method == members[1]
    }
    study = replace(study, results={**study.results, **flawless})
    growth = combination.best_first(study, members, metric)
    mean = combination.try_out(study, RULES["mean"], combination.as_method(study, members, RULES["mean"]))
    assert growth.places[1] == 1
    assert growth.scores[0] == pytest.approx(float(metric.higher_is_better))
    assert growth.scores[-1] == pytest.approx(mean.scores[:, study.metrics.index(metric)])


def test_a_stackers_bases_are_offered_and_the_stacker_is_recognised_in_any_order():
    study = run("numbers", ["linear", "stacking:knn+linear"])
    members = combination.usual_members(study)
    assert [member.id for member in members] == ["linear", "knn"]
    assert combination.as_method(study, members, STACKING).id == "stacking:knn+linear"


def test_a_combiner_can_itself_be_a_member():
    study = stacked("numbers")
    members = combination.candidates(study)[2:]
    method = combination.as_method(study, members, RULES["median"])
    assert (method.id, method.bases) == ("voting:(knn@neighbours=3)+stacking@rule=median", members)


@pytest.mark.parametrize("case", ["a class of two rows", "time", "numbers"])
@pytest.mark.parametrize("make", [stacked, without_inner_folds])
def test_the_charts_tabulate_the_scores_under_every_metric(case, make):
    study = make(case)
    tried = combinations_of(study)
    veto = {"veto_class": study.task.classes[1], "veto_votes": 2} if study.task.classes else {}

    def table(id, **options):
        return open_view(study, id, options).chart().table

    for column, metric in enumerate(study.metrics):
        scores = table("rules", metric=metric.name, **veto).set_index("combination")[metric.name]
        for each in tried:
            assert scores[each.combiner.label] == pytest.approx(np.nanmean(each.scores[:, column]))
        curve = table("how_many_members", metric=metric.name)[metric.name]
        assert curve.iloc[0] == pytest.approx(scores["Best single member"])
    assert table("weights", combiner="greedy").weight.sum() == pytest.approx(1)
    if study.task.classes:
        assert table("declining")[["right", "wrong", "declined"]].sum(axis=1).tolist() == pytest.approx([1] * 5)
