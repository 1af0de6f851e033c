import numpy as np
import pytest

from ensemble_core.stats.inference import estimate, holm, upper_limit


def test_the_corrected_test_on_a_worked_example():
    found = estimate(np.array([0.02, 0.01, 0.03, -0.01, 0.02, 0, 0.04, 0.01, 0.02, 0.01]), 1 / 9)
    assert (found.mean, found.error, found.p) == pytest.approx((0.015, 0.00658749, 0.048798), abs=1e-6)
    assert (found.below(-0.01), 1 - found.below(0.01)) == pytest.approx((0.002125, 0.766372), abs=1e-6)


def test_without_spread_or_folds_a_test_is_undefined():
    assert estimate(np.zeros(5), 0.25).p == 1
    assert np.isnan(estimate(np.ones(5), 0.25).p)
    assert np.isnan(estimate(np.ones(1), 0.25).error)


def test_holm_on_a_worked_example():
    np.testing.assert_allclose(holm(np.array([0.01, 0.04, np.nan, 0.03, 0.005])), [0.03, 0.06, np.nan, 0.06, 0.02])


def test_the_upper_limit_of_a_mean_of_heavy_tailed_losses_holds():
    losses = np.random.default_rng(0).lognormal(0, 2, (400, 40, 8)).mean(axis=2)
    errors = 1.5 * losses.std(axis=1, ddof=1) / np.sqrt(40)  # as corrected for five folds
    limits = np.array([upper_limit(sample, error) for sample, error in zip(losses, errors, strict=True)])
    assert np.mean(losses.mean(axis=1) + 2 * errors >= np.exp(2)) < 0.92
    assert np.mean(limits >= np.exp(2)) > 0.95
