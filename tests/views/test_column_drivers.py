import re

import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, plans, quick

from ensemble_core import load
from ensemble_core.analysis.drivers import Driver, Effect, direction, drivers, reliance, worth_naming
from ensemble_core.methods.catalog import SPECS
from ensemble_core.methods.spec import Method
from ensemble_core.stats.inference import Interval


def test_importance_and_slope_match_a_linear_generator():
    """Shuffling a column with weight w and variance 1 adds 2w² to the squared error."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 3)), columns=["up", "down", "idle"])
    frame["y"] = 2 * frame.up - frame.down + rng.normal(size=3000)
    results = quick(frame, "y", ["linear"]).with_importance("linear")
    table = results.importance("linear", "mse")
    assert table.importance.to_dict() == pytest.approx({"up": 8, "down": 2, "idle": 0}, rel=0.12, abs=0.02)
    assert "rises" in table.direction["up"]
    assert "falls" in table.direction["down"]
    effect = drivers(results.study, results.study.method("linear"), results.study.metric())[0].effect
    assert np.polyfit(np.array(effect.values, float), effect.answers, 1)[0] == pytest.approx(2, abs=0.06)


def test_a_memorised_noise_column_does_not_look_important():
    table = churn().importance("tree")
    assert table.importance["noise"] < 0.02 < table.importance["tenure"]


@pytest.mark.parametrize("method", ["linear", "voting"])
def test_a_category_counts_as_one_column_and_names_its_highest_label(method):
    table = churn().importance(method)
    assert set(table.index) == {"tenure", "price", "plan", "noise"}
    assert re.match(r"The chance of “left: yes” is highest \(\d+%\) when “plan” is “monthly”", table.direction["plan"])


def test_with_many_classes_the_direction_is_for_the_class_that_moves_most():
    assert plans().importance("linear").direction["price"].startswith("The chance of “plan: yearly” rises")


def test_a_date_counts_as_one_column():
    rng = np.random.default_rng(0)
    days = rng.integers(0, 900, 400)
    dates = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    frame = pd.DataFrame({"when": dates, "other": rng.random(400), "y": days + rng.normal(0, 50, 400)})
    table = quick(frame, "y", ["linear"]).importance("linear")
    assert list(table.index) == ["when", "other"]
    assert "rises" in table.direction["when"]
    assert "to 2022-" in table.direction["when"]


def test_a_wide_table_is_narrowed_without_losing_its_drivers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 300)).round(2)).add_prefix("c")
    frame["y"] = 3 * np.sign(frame.c17) + 2 * np.sign(frame.c250) + rng.normal(0, 0.3, 400)
    table = quick(frame, "y", ["tree"], folds=3).importance("tree")
    assert list(table.index[:2]) == ["c17", "c250"]
    assert len(table) < 300


def test_a_column_that_only_corrects_another_is_marked():
    rng = np.random.default_rng(0)
    months, extra, noise = rng.normal(size=(3, 500))
    frame = pd.DataFrame({"months": months, "paid": months + extra / 2})
    said = quick(frame.assign(y=frame.paid - 3 * months + noise), "y", ["linear"]).importance("linear").direction
    assert "rises" in said["paid"]
    assert "the reverse" in said["paid"]
    assert "the reverse" not in said["months"]


def test_a_hump_is_not_called_a_rise():
    effect = Effect("visits", ("1", "2", "3"), True, np.array([0.1, 0.6, 0.3]), "yes")
    assert direction(effect).endswith("is highest (60%) when “visits” is 2, and lowest (10%) when it is 1.")


def test_drivers_survive_saving(tmp_path):
    results = churn().with_importance("linear")
    results.save(tmp_path / "study.zip")
    reopened = load(tmp_path / "study.zip").charts(method="linear")["drivers"].table
    pd.testing.assert_frame_equal(reopened.set_index("column"), results.importance("linear"))


def test_the_longest_bar_is_named_even_if_it_is_unsure():
    unsure = Driver("contract", Interval(0.06, -0.01, 0.13), None)
    clear = Driver("support", Interval(0.02, 0.01, 0.03), None)
    linear = Method(SPECS["linear"])
    assert "“contract” seems to matter most" in reliance(linear, [unsure, clear])
    assert reliance(linear, [clear, unsure]) == "Linear model relies most clearly on “support”."
    assert worth_naming([unsure, clear]) == [unsure, clear]
    assert worth_naming([clear, unsure]) == [clear]
    assert worth_naming([unsure]) == []
