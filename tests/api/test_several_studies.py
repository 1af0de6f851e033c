"""The library, the same set-up on a new file, and two studies side by side."""

from dataclasses import replace
from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from ensemble_core import InputError, Library, benchmark, compare, load, on_shared_folds, same_setup, side_by_side
from ensemble_core.analysis.scores import advantages
from ensemble_core.analysis.studies.two import two_studies
from ensemble_core.stats.inference import Interval

ROWS = made.table(2, 200)
QUICK = {"scores_only": True, "workers": 0}


@cache
def study(classes=2, **options):
    return compare(made.table(classes, 200), "y", "linear,tree", **QUICK, **options)


def test_the_library_lists_opens_renames_and_deletes(tmp_path):
    library = Library(tmp_path, workers=0)
    assert library.list().empty
    first = library.add(study().decide(cutoff=0.3), "All columns")
    library.add(study(drop="noise"))
    library.add(study(seed=1))
    listed = library.list()
    assert list(listed["name"]) == ["y (2)", "y", "All columns"]
    assert listed.loc[first, ["target", "verdict"]].tolist() == ["y", study().verdict().headline]
    opened = library.open("All columns")
    pd.testing.assert_frame_equal(opened.leaderboard(), study().leaderboard())
    assert opened.decision.cutoff == 0.3
    library.rename("y", "No noise")
    with pytest.raises(InputError, match="has that name"):
        library.rename(first, "No noise")
    library.delete(first)
    with pytest.raises(InputError, match=r"It has: 'y \(2\)' and 'No noise'"):
        library.open("All columns")


def test_the_same_set_up_gives_what_choosing_it_again_would():
    choices = {"drop": "noise", "seed": 4, "folds": 3, "settings": {"tree": {"max_depth": 2}}} | QUICK
    old = compare(ROWS, "y", "linear,tree", **choices).decide("tree", "f1", cutoff=0.4)
    new = made.table(2, 150, seed=1)
    with pytest.warns(UserWarning, match="Left out 'later'"):
        again = same_setup(old, new.assign(later=new["y"]))
    direct = compare(new, "y", "linear,tree", **choices)
    assert again.leaderboard()["f1"].to_dict() == direct.leaderboard()["f1"].to_dict()
    assert again.decision == old.decision
    with pytest.raises(InputError, match="no column 'y'"):
        same_setup(old, new.drop(columns="y"))


@pytest.mark.parametrize("classes", [2, 0])
def test_leaving_out_the_column_that_matters_is_found_and_leaving_out_noise_is_not(classes):
    worse = side_by_side(study(classes), study(classes, drop="mass [kg]"))
    assert worse.paired and worse.text.startswith("A is better.")
    assert worse.differences.to_dict("index") == {"Columns only here": {"a": "mass [kg]", "b": "none"}}
    assert (worse.table["high"] < 0).all()
    drawn = worse.charts()["gain"].figure.data[0].x
    assert set(drawn) == set(worse.table["gain"])
    assert side_by_side(study(classes, drop="mass [kg]"), study(classes)).text.startswith("B is better.")
    alike = side_by_side(study(classes), study(classes, drop="noise")).table.loc["linear"]
    assert alike["low"] <= 0 <= alike["high"]


def test_the_paired_gain_is_that_of_two_methods_inside_one_study():
    shallow = compare(ROWS, "y", "tree", settings={"tree": {"max_depth": 1}}, **QUICK)
    found = side_by_side(study(), shallow, "log_loss")
    both = compare(ROWS, "y", "tree,tree@max_depth=1", **QUICK).study
    gain = advantages(both, both.methods[1:], both.metric("log_loss"))[1, 0].interval()
    assert found.table.loc["tree", ["gain", "low", "high"]].tolist() == pytest.approx([gain.mean, gain.low, gain.high])
    assert found.differences.loc["Decision tree: greatest depth"].tolist() == ["no limit", "1"]
    assert found.differences.loc["Methods only here"].tolist() == ["Linear model", "none"]


def test_the_interval_is_nadeau_and_bengios_where_only_the_folds_pair_up(monkeypatch):
    a, b = study(0), study(0, drop="age<30", repeats=2)
    slices = type(a.study.splits).slices
    monkeypatch.setattr(
        type(a.study.splits), "slices", lambda self, part: slices(self, part) + (self is b.study.splits)
    )
    found = side_by_side(a, b, "mse")
    gaps = np.subtract(*([r.scores[0] for r in s.outer_results(s.method("linear"))[:5]] for s in (a.study, b.study)))
    expected = stats.t.interval(0.95, 4, gaps.mean(), np.sqrt((1 / 5 + 1 / 4) * gaps.var(ddof=1)))
    assert found.table.loc["linear", ["low", "high"]].tolist() == pytest.approx(expected)
    assert "Only the repeats that both have" in found.text


def test_other_folds_give_no_difference_until_the_studies_are_run_on_shared_ones():
    a, b = study(), study(drop="mass [kg]", seed=3, folds=4)
    found = side_by_side(a, b)
    assert not found.paired and "different folds" in found.text and found.table["gain"].isna().all()
    assert list(found.charts()) == ["scores"]
    assert list(found.differences.index) == ["Columns only here", "Folds", "Seed"]
    same, again = on_shared_folds(a, b)
    assert same is a
    pd.testing.assert_frame_equal(side_by_side(a, again).table, side_by_side(a, study(drop="mass [kg]")).table)


@pytest.mark.parametrize("role", ["group", "time"])
def test_shared_folds_are_the_stricter_ones(role):
    frame = ROWS.assign(unit=np.random.default_rng(0).integers(40, size=200))
    loose = compare(frame, "y", "linear", drop=["unit", "noise"], find_group=False, **QUICK)
    strict = compare(frame, "y", "linear", **{role: "unit"}, **QUICK)
    again, same = on_shared_folds(loose, strict)
    assert same is strict and side_by_side(again, same).paired
    assert getattr(again.study.task, role) == "unit" and again.study.task.used == loose.study.task.used


def test_rows_that_either_study_keeps_together_stay_together_in_both():
    frame = ROWS.assign(shop=np.arange(200) // 2, van=(np.arange(200) // 4 * 4 + np.arange(200) % 2))
    pasted = frame.assign(**{name: frame[name].to_numpy()[frame["van"]] for name in ROWS}, serial=np.arange(200.0) % 7)
    by_shop = compare(pasted, "y", "knn", group="shop", drop="van", **QUICK)
    copies = compare(pasted, "y", "knn", drop=["shop", "van", "serial"], copies_together=True, **QUICK)
    pair = on_shared_folds(by_shop, copies)
    assert side_by_side(*pair).paired
    folds = pd.Series(pair[0].study.splits.folds(0))
    assert all(folds.groupby(frame[name]).nunique().max() == 1 for name in ("shop", "van"))


def test_studies_of_other_rows_share_the_first_ones_and_other_targets_are_never_compared():
    later = compare(made.table(2, 150, seed=1), "y", "linear,tree", drop="mass [kg]", **QUICK)
    assert "different rows" in side_by_side(study(), later).text
    assert side_by_side(*on_shared_folds(study(), later)).text.startswith("A is better.")
    with pytest.raises(InputError, match="same set-up"):
        on_shared_folds(study(), study(seed=1))
    other = side_by_side(study(), study(0))
    assert other.table.empty and other.text.startswith("Their scores cannot be compared.")
    with pytest.raises(InputError, match="different things"):
        on_shared_folds(study(), study(0))
    with pytest.raises(InputError, match="classes of interest differ"):
        side_by_side(study(positive="1"), study(positive="2"), "recall")


def test_the_luck_of_picking_from_more_methods_does_not_make_a_study_better():
    rows = made.table(2, 200)
    one = compare(rows, "y", "knn", **QUICK)
    many = compare(rows, "y", [f"knn@neighbours={count}" for count in range(5, 30, 2)], **QUICK)
    found = two_studies(one.study, many.study)
    luck = many.leaderboard().loc[many.verdict().recommended.id, found.metric.name] - many.verdict().expected
    assert found.luck == pytest.approx(luck) and luck > 0
    assert two_studies(many.study, one.study).luck == -found.luck
    for low, headline in ((luck / 2, "Neither is clearly better."), (2 * luck, "B is better.")):
        moved = replace(found, chosen=replace(found.chosen, gain=Interval(low + 0.1, low, low + 0.2)))
        assert moved.headline == headline and ("luck" in moved.text) == (low < luck)


def test_a_study_that_was_set_up_with_numpy_numbers_is_saved(tmp_path):
    whole = {"seed": np.int64(3), "members": np.int64(3), "folds": np.int32(2), "sample_rows": np.int64(90)}
    depth = {"tree": {"max_depth": np.int64(2)}}
    results = compare(ROWS, "y", "bagging:tree", settings=depth, balance=np.True_, **whole, **QUICK)
    results.save(tmp_path / "study.zip")
    assert load(tmp_path / "study.zip").study.design == results.study.design
    for wrong in ({"seed": None}, {"folds": 2.5}):
        with pytest.raises(InputError, match="Choose"):
            compare(ROWS, "y", "tree", **wrong, **QUICK)


def test_a_table_is_not_lost_to_a_combiner_that_has_too_few_methods_for_its_target():
    tables = {"classes": ROWS, "numbers": made.table(0, 80)}
    found = benchmark(tables, "y", "tree,naive_bayes,voting", folds=2, **QUICK)
    assert not found.failures and set(found["numbers"].leaderboard().index) == {"baseline", "tree"}
    assert "voting" in found["classes"].leaderboard().index


def test_an_earlier_comparison_among_the_tables_is_named_for_what_it_is(tmp_path):
    benchmark([ROWS], "y", "tree", folds=2, **QUICK).save(tmp_path / "all.zip")
    found = benchmark([ROWS, tmp_path / "all.zip"], "y", "tree", folds=2, **QUICK)
    assert "saved comparison" in found.failures["all.zip"]
