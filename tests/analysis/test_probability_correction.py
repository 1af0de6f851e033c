import numpy as np
import pytest
from decision_tables import chance_of_leaving, customers, quick
from scipy.special import expit, softmax
from sklearn.calibration import calibration_curve

from ensemble_core.analysis.calibration import calibrate, reliability
from ensemble_core.analysis.held_out import HeldOut


def two(chances):
    return np.column_stack([1 - chances, chances])


def held(y, outputs):
    return HeldOut(np.arange(len(y)), np.arange(len(y)) % 5, y, outputs.astype(np.float32))


def drawn(rows, seed):
    rng = np.random.default_rng(seed)
    odds = rng.normal(-1, 1.5, rows)
    return odds, (rng.random(rows) < expit(odds)).astype(int)


@pytest.mark.parametrize("rows", [60, 500, 5000])
def test_true_probabilities_are_left_alone(rows):
    corrected = [
        calibrate(held(y, two(expit(odds)))).correction.curves for odds, y in (drawn(rows, s) for s in range(40))
    ]
    assert sum(map(bool, corrected)) <= 1


@pytest.mark.parametrize(("slope", "shift"), [(4, 0), (0.2, 0), (1, 1.2)], ids=["too sure", "too flat", "weighted"])
def test_distorted_probabilities_return_to_the_truth_and_keep_their_order(slope, shift):
    odds, y = drawn(4000, 0)
    correction = calibrate(held(y, two(expit(slope * odds + shift)))).correction
    fresh = np.sort(drawn(2000, 1)[0])
    said = expit(slope * fresh + shift)
    mended = correction(two(said))[:, 1]
    assert np.abs(mended - expit(fresh)).mean() < 0.025 < 0.1 < np.abs(said - expit(fresh)).mean()
    assert (np.diff(mended[said < 0.999]) > 0).all()
    assert 0 < mended[0] < mended[-1] < 1


def test_a_hard_answer_becomes_the_rate_at_which_it_is_right():
    said = np.repeat([0.0, 1.0], [800, 200])
    y = np.r_[np.arange(800) < 80, np.arange(200) < 140].astype(int)
    assert calibrate(held(y, two(said))).correction(two(np.array([0.0, 1.0])))[:, 1] == pytest.approx(
        [0.1, 0.7], abs=0.005
    )


@pytest.mark.parametrize(("classes", "power", "tilt"), [(26, 3, 0), (3, 1, 1.5)])
def test_many_classes_are_corrected_too(classes, power, tilt):
    rng = np.random.default_rng(0)
    scores = rng.normal(0, 2, (3000, classes))
    truth, said = softmax(scores, 1), softmax(power * scores + tilt * np.arange(classes), 1)
    y = (rng.random((3000, 1)) > truth.cumsum(1)).sum(1)
    mended = calibrate(held(y, said)).correction(said)
    assert mended.sum(1) == pytest.approx(1)
    assert np.abs(mended - truth).mean() < 0.4 * np.abs(said - truth).mean()


def test_a_folds_own_labels_cannot_reach_its_corrected_probabilities():
    odds, y = drawn(2000, 0)
    first = np.arange(2000) % 5 == 0
    one, other = (calibrate(held(labels, two(expit(5 * odds)))).corrected for labels in (y, np.where(first, 0, y)))
    assert np.array_equal(one[first], other[first])
    assert not np.allclose(one[~first], other[~first])


def test_the_bands_are_scikit_learns():
    odds, y = drawn(1000, 0)
    bands = reliability(y, two(expit(odds)), 1)
    assert np.allclose([bands.happened, bands.said], calibration_curve(y, expit(odds), n_bins=10, strategy="uniform"))


@pytest.mark.parametrize(
    ("method", "balance"),
    [("linear", False), ("linear", True), ("tree", False), ("adaboost:stump", False), ("svm", False)],
)
def test_exported_probabilities_come_true_on_new_rows(method, balance):
    results, new = quick(customers(1500), "left", [method], members=20, balance=balance), customers(4000, 1)
    said, truth = results.predict(new, method).probability_yes.to_numpy(), chance_of_leaving(new)
    for band in (said < 0.25, said >= 0.25):
        assert said[band].mean() == pytest.approx(truth[band].mean(), abs=0.05)
