import made
import numpy as np
import pytest

from ensemble_core.analysis.bias_variance import bias_variance
from ensemble_core.analysis.curves import learning_curve
from ensemble_core.engine.plan import plan, share_fits


def folds_by_share(frame, **options):
    study = made.planned(frame, "linear", options)
    parts = [fit.part for fit in plan(study) if fit.method.id == "linear"]
    return [len({part.fold for part in parts if part.share == share}) for share in (1, 2, 4, 8, 16)]


def test_only_a_long_table_does_without_some_folds():
    assert folds_by_share(made.noise(2400)) == [5, 5, 5, 5, 5]
    assert folds_by_share(made.noise(7000)) == [5, 2, 2, 4, 5]
    assert folds_by_share(made.noise(40_000)) == [5, 2, 2, 2, 2]


def test_rows_that_tell_less_do_not_make_a_table_long():
    frame = made.noise(7000)
    assert folds_by_share(frame.assign(y=frame["x0"] > 2))[1] == 5
    assert folds_by_share(frame.assign(y=np.exp(2 * frame["x0"] + frame["x1"])))[1] == 5
    assert folds_by_share(frame.assign(site=np.arange(7000) // 10), group="site")[1] == 5
    assert folds_by_share(frame.assign(day=np.arange(7000)), time="day")[1] == 5


def long_study(seed):
    """One nearest neighbour, on coin flips, errs half the time, and half of that is variance."""
    study = made.planned(made.noise(7000, seed), "knn@neighbours=1")
    return made.finish(study, plan(study)), study.methods[1]


def test_figures_from_two_folds_are_tight_and_hold_the_truth():
    covered = []
    for seed in range(6):
        study, method = long_study(seed)
        found = bias_variance(study, method)
        curve = [point.test for point in learning_curve(study, method, study.metric())]
        assert len(curve) == 5
        truths = [(found.error, 0.5), (found.bias, 0.25), (found.variance, 0.25), *((test, 0.5) for test in curve)]
        covered += [interval.low <= truth <= interval.high for interval, truth in truths]
        assert np.median([interval.high - interval.mean for interval, _ in truths]) < 0.025
    assert np.mean(covered) >= 0.9


def test_the_other_folds_can_be_added_and_are_then_used():
    study, method = long_study(0)
    whole = made.finish(study, share_fits(study, method, 2, 2, repeats=1))
    halves = [whole.results[fit].scores[0] for fit in share_fits(study, method, 2, 2, repeats=1)]
    assert len(halves) == 10
    assert bias_variance(whole, method).error.mean == pytest.approx(1 - np.mean(halves))
    assert learning_curve(whole, method, study.metric())[-2].test.mean == pytest.approx(np.mean(halves))
