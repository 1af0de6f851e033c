from dataclasses import replace

import made
import numpy as np
import pandas as pd
import pytest

from benchmarks import advice
from ensemble_core import compare
from ensemble_core.analysis.scores import score_of
from ensemble_core.analysis.verdict import verdict
from ensemble_core.engine.fits import Fit, FitResult

QUICK = {"scores_only": True, "workers": 0}


def simulated(study, accuracies, rng, shared):
    """The study, as if its methods had these true accuracies. `shared` of the rows are equally hard for all."""
    rows = len(study.task.y)
    common = rng.random(rows) < shared
    luck = np.where(common, rng.random(rows), rng.random((len(accuracies), rows)))
    right = [study.task.y == 0, *(luck < np.array(accuracies)[:, None])]
    results = {}
    for part in study.splits.outer():
        test, slices = study.splits.test(part), study.splits.slices(part)
        for method, hits in zip(study.methods, right, strict=True):
            without = (hits[test].sum() - np.bincount(slices, hits[test])) / (len(test) - np.bincount(slices))
            scores = np.full(len(study.metrics), hits[test].mean())
            jackknife = np.tile(without[:, None], len(study.metrics))
            outputs = np.eye(2)[np.where(hits, study.task.y, 1 - study.task.y)[test]]
            results[Fit(method, part)] = FitResult(
                1.0, rows - len(test), outputs, scores, jackknife, train_scores=scores
            )
    return replace(study, results=results)


def verdicts(accuracies, studies, shared=0.0):
    study = made.planned(made.noise(2000), ",".join(f"knn@neighbours={k + 1}" for k in range(len(accuracies))))
    rng = np.random.default_rng(0)
    return study, [verdict(simulated(study, accuracies, rng, shared), study.metric()) for _ in range(studies)]


@pytest.mark.parametrize("methods", [2, 6])
def test_equal_methods_seldom_give_a_sole_winner(methods):
    _, found = verdicts([0.8] * methods, 150)
    assert np.mean([not each.tied for each in found]) <= 0.05


def test_a_real_five_point_gap_is_found_three_times_in_four():
    study, found = verdicts([0.85, 0.80], 200)
    assert np.mean([each.best == study.methods[1] and not each.tied for each in found]) >= 0.75


def test_a_five_point_gap_between_real_methods_is_found():
    def study(seed):
        frame = made.noise(2000, seed)
        frame["y"] = frame["x0"] + frame["x1"] + np.random.default_rng(seed + 99).normal(size=2000) > 0
        return compare(frame, "y", "linear,knn@neighbours=3", scores_only=True, workers=0)

    studies = [study(seed) for seed in range(30)]
    assert 0.04 < np.mean([-done.leaderboard()["accuracy"].diff().iloc[1] for done in studies]) < 0.06
    assert np.mean([not done.verdict().tied for done in studies]) >= 0.75


def test_the_expected_score_is_not_flattered_by_picking_the_best_of_thirty():
    study, rng = verdicts([0.8] * 30, 0)[0], np.random.default_rng(1)
    worlds = [simulated(study, [0.8] * 30, rng, 0) for _ in range(15)]
    found = [verdict(world, study.metric()) for world in worlds]
    assert np.mean([score_of(w, v.best, study.metric()).mean for w, v in zip(worlds, found, strict=True)]) > 0.812
    assert np.mean([each.expected for each in found]) == pytest.approx(0.8, abs=0.006)


def test_a_simple_method_that_does_as_well_is_recommended_or_named_second():
    found = compare(made.table(2, 500), "y", "linear,tree,bagging:linear,stacking", members=5, workers=0).verdict()
    assert "linear" in (found.recommended.id, found.simpler and found.simpler.id)
    assert "tree" not in [method.id for method in found.tied]
    assert "More rows" in found.text


def test_a_simpler_method_is_named_with_its_cost_only_when_shown_to_be_about_as_good():
    def verdict_with(bend):
        frame = made.noise(3000)
        signal = frame["x0"] + bend * np.sign(frame["x1"] * frame["x2"])
        frame["y"] = signal + np.random.default_rng(1).normal(size=3000)
        return compare(frame, "y", "linear,gbdt,stacking:linear+gbdt", members=40, **QUICK).verdict()

    slight, strong = verdict_with(0.27), verdict_with(1.0)
    assert (slight.recommended.id, slight.simpler.id) == ("stacking:linear+gbdt", "linear")
    assert "choosing it costs about 0.0" in slight.text
    assert "linear" not in (strong.recommended.id, strong.simpler and strong.simpler.id)


def test_being_unsteady_neither_ties_a_method_with_the_best_nor_gets_it_recommended():
    study = made.planned(made.noise(2000), "random_forest,naive_bayes")
    world = simulated(study, [0.9, 0.9], np.random.default_rng(0), 0)
    collapsed = simulated(study, [0.9, 0.4], np.random.default_rng(0), 0)
    one_fold = study.outer_fits(study.method("naive_bayes"))[0]
    world = replace(world, results={**world.results, one_fold: collapsed.results[one_fold]})
    found = verdict(world, study.metric())
    assert (found.recommended.id, found.tied, found.simpler) == ("random_forest", (), None)
    assert "too close" not in found.text.lower()


def skewed_verdicts(target, seeds, shuffled=False):
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        frame = advice.table(advice.TARGETS[target], 200, rng)
        if shuffled:
            frame["y"] = rng.permutation(frame["y"])
        yield compare(frame, "y", "tree,linear,knn", **QUICK).verdict()


@pytest.mark.parametrize("target", ["lognormal, little noise", "zero-inflated", "2% outliers", "one mistyped"])
def test_plain_skill_is_found_and_noise_is_not_whatever_the_shape_of_the_target(target):
    assert all(found.beats_baseline for found in skewed_verdicts(target, 8))
    assert not any(found.beats_baseline for found in skewed_verdicts(target, 8, shuffled=True))


def test_a_target_with_one_extreme_row_is_ranked_by_mae_and_says_so():
    found = next(skewed_verdicts("2% outliers", 1))
    assert found.metric.name == "mae" and "few rows" in found.text
    assert next(skewed_verdicts("zero-inflated", 1)).metric.name == "rmse"


def priced(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(300, 3)), columns=list("abc")).assign(kind=rng.choice(list("uvw"), 300))
    return frame.assign(y=100 + 20 * frame["a"] + 5 * rng.normal(size=300)), rng.choice(300, 10, replace=False)


@pytest.mark.parametrize("seed", range(3))
def test_several_prices_typed_in_cents_hide_no_skill(seed):
    clean, mistyped = priced(seed)
    frame = clean.copy()
    frame.loc[mistyped, "y"] *= 100
    results = compare(frame, "y", "tree,linear", **QUICK)
    assert results.verdict().beats_baseline
    [notice] = [notice for notice in results.study.task.notices if notice.kind == "wild_target"]
    assert f"in 10 rows (rows {min(mistyped) + 1}, " in notice.message
    assert (results.predict(clean, "linear")["prediction"] - clean["y"]).abs().mean() < 7


@pytest.mark.parametrize("mark", [{"kind": "large"}, {"b": 1.9}])
def test_a_rare_kind_of_row_with_far_larger_targets_is_learned(mark):
    frame, large = priced(0)
    frame.loc[large, "y"] *= 100
    frame.loc[large, list(mark)] = list(mark.values())
    assert compare(frame, "y", "tree", **QUICK).predict(frame.loc[large], "tree")["prediction"].min() > 3000


def test_when_nothing_beats_guessing_the_columns_left_out_are_named_first():
    frame = made.noise(200).assign(ticket=[f"T-{number}" for number in range(200)])
    text = compare(frame, "y", "linear", drop=["x1"], **QUICK).verdict().text
    assert 0 < text.index("'x1' and 'ticket'") < text.index("say little")


def test_the_column_that_keeps_the_test_fair_is_named_and_the_user_is_not_sent_to_undo_it():
    cases = made.noise(60)
    frame = cases.loc[cases.index.repeat(4)].assign(kunde=[f"K{number // 4}" for number in range(240)])
    found = compare(frame.reset_index(drop=True), "y", "linear", **QUICK).verdict()
    assert not found.beats_baseline
    assert 0 < found.text.index("for a new 'kunde'") < found.text.index("say little")
    assert "Data page" not in found.text


def test_a_perfect_score_beats_guessing_and_keeps_an_interval():
    frame = made.noise(60).assign(y=["a", "b"] * 30)
    frame["x0"] += 20 * (frame["y"] == "a")
    done = compare(frame, "y", "tree", keep=["x0"], scores_only=True, workers=0)
    assert done.verdict().beats_baseline
    assert done.leaderboard().loc["tree", ["accuracy", "low"]].tolist() == pytest.approx([1, 0.025 ** (1 / 60)])


def test_an_open_leak_is_repeated_in_the_verdict():
    frame = made.noise(500)
    frame["refund"] = np.where(frame["y"] == "heads", np.arange(500) % 97 + 1, 0)
    assert "refund" in " ".join(compare(frame, "y", "tree", scores_only=True, workers=0).verdict().doubts)


def test_with_a_rare_class_the_verdict_points_to_the_cutoff():
    frame = made.noise(1500)
    frame["y"] = np.where(frame["x0"] + np.random.default_rng(5).normal(size=1500) > 1.2, "left", "stayed")
    assert "cut-off matters more" in compare(frame, "y", "linear,naive_bayes", workers=0).verdict().text
    assert "cut-off" not in compare(made.table(2), "y", "linear,naive_bayes", workers=0).verdict().text


def beats_guessing(frame, **choices):
    return compare(frame, "y", "tree,linear,knn", scores_only=True, workers=0, **choices).verdict().beats_baseline


def test_a_handicapped_baseline_does_not_make_noise_look_useful():
    uneven = made.noise(2000).assign(y=np.where(np.arange(2000) % 100 < 41, "a", "b"))
    assert not beats_guessing(uneven, balance=True)
    grouped = made.noise(240).assign(site=np.arange(240) // 40, y=np.arange(240) // 120)
    assert not beats_guessing(grouped, group="site", folds=6)


def test_repeating_the_latest_level_of_a_drifting_target_is_no_skill():
    def series(seed, effect):
        rng = np.random.default_rng(seed)
        frame = made.noise(300, seed).assign(day=pd.date_range("2020-01-01", periods=300))
        frame["x1"] = rng.normal(size=300).cumsum()
        return frame.assign(y=rng.normal(size=300).cumsum() + effect * frame["x0"])

    assert sum(beats_guessing(series(seed, 0), time="day") for seed in range(100, 120)) <= 1
    assert all(beats_guessing(series(seed, 6), time="day") for seed in range(100, 105))


def test_two_rows_of_a_class_seldom_prove_anything():
    wins = [beats_guessing(made.noise(200, seed).assign(y=np.arange(200) < 2)) for seed in range(30)]
    assert sum(wins) <= 3


def test_a_misleading_metric_does_not_recommend_guessing():
    frame = made.noise(3000)
    frame["y"] = 0.4 * frame["x0"] + np.random.default_rng(5).normal(size=3000) > 1.8
    done = compare(frame, "y", "tree,linear", scores_only=True, workers=0)
    assert [done.verdict(metric).recommended.id for metric in ("accuracy", "precision")] == ["linear", "linear"]


def test_methods_that_only_rank_better_than_chance_are_not_called_useless():
    frame = made.noise(900)
    score = 0.35 * frame["x0"] + np.random.default_rng(2).normal(size=900)
    done = compare(frame.assign(y=np.digitize(score, [0.13, 1.05])), "y", "linear", scores_only=True, workers=0)
    assert done.verdict().beats_baseline and done.verdict().recommended.id == "linear"
    assert "do rank the rows" in done.verdict().text
