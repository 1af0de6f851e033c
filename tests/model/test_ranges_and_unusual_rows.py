from functools import cache

import made
import numpy as np
import pandas as pd
import pytest
from decision_tables import customers, prices, quick

from ensemble_core import InputError

NOISY = {
    "even": lambda rows: rows.c > 0,
    "a step": lambda rows: rows.c > 0.5,
    "a category": lambda rows: rows.kind == "r",
    "skewed": lambda rows: rows.a > 0.5,
}


def drawn(noise, rows, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.uniform(-1, 1, (rows, 4)).round(4), columns=list("abcd"))
    frame["kind"] = rng.choice(list("pqrs"), rows)
    mean, luck = 3 * frame.a + frame.b, rng.normal(size=rows)
    uneven = mean + luck * np.where(NOISY[noise](frame), 3, 0.4)
    return frame.assign(y={"even": mean + luck, "skewed": np.exp((mean + luck) / 2)}.get(noise, uneven))


@cache
def studied(noise):
    return quick(drawn(noise, 1500, 0), "y")


def covered(scored):
    return scored.y.between(scored.low, scored.high)


@pytest.mark.parametrize("method", ["linear", "tree"])
@pytest.mark.parametrize("noise", NOISY)
def test_ranges_cover_fresh_rows_also_where_the_noise_is(noise, method):
    scored = studied(noise).predict(drawn(noise, 4000, 1), method)
    assert 0.87 <= covered(scored).mean() <= 0.93
    assert covered(scored)[NOISY[noise](scored)].mean() >= 0.83
    assert scored.prediction.between(scored.low, scored.high).all()
    assert (scored.unusual != "").mean() < 0.01


def test_ranges_are_wider_where_the_method_misses_by_more():
    scored = studied("a step").predict(drawn("a step", 1000, 1), "linear")
    widths = (scored.high - scored.low).groupby(NOISY["a step"](scored)).median()
    assert widths.to_dict() == pytest.approx({False: 2 * 1.645 * 0.4, True: 2 * 1.645 * 3}, rel=0.25)


@pytest.mark.parametrize("coverage", [0.5, 0.8, 0.99])
def test_the_coverage_is_the_one_asked_for(coverage):
    scored = studied("even").predict(drawn("even", 4000, 1), "linear", coverage=coverage)
    assert list(scored)[-4:] == ["prediction", "low", "high", "unusual"]
    assert covered(scored).mean() == pytest.approx(coverage, abs=3 * np.sqrt(coverage * (1 - coverage) / 1000))


def test_ranges_cover_new_groups():
    def patients(count, seed):
        rng = np.random.default_rng(seed)
        own = pd.DataFrame(rng.normal(size=(count, 3)).round(3), columns=["a", "b", "effect"]).rename_axis("patient")
        visits = own.loc[own.index.repeat(4)].reset_index()
        visits["a"] += rng.normal(0, 0.01, len(visits))
        return visits.assign(y=visits.a + visits.pop("effect") + rng.normal(0, 0.1, len(visits)))

    scored = quick(patients(500, 0), "y", ["tree"], group="patient").predict(patients(1500, 1), "tree")
    assert 0.87 <= covered(scored).mean() <= 0.93


def test_an_amount_that_was_never_negative_gets_no_negative_low():
    scored = studied("skewed").predict(drawn("skewed", 1000, 1), "tree", coverage=0.99)
    assert scored.low.min() >= 0


def test_too_few_rows_for_the_coverage_are_admitted():
    scored = quick(drawn("even", 39, 0), "y", ["linear"]).predict(drawn("even", 5, 1), "linear", coverage=0.99)
    assert any("too few rows" in note and "95%" in note for note in scored.attrs["notes"])


@pytest.mark.parametrize("coverage", [0, 1, 90, np.nan])
def test_a_coverage_that_is_no_share_is_refused(coverage):
    with pytest.raises(InputError, match="between 0 and 1"):
        prices().predict(customers(5), coverage=coverage)


def test_a_row_gets_the_same_range_alone():
    rows = drawn("a step", 20, 1)
    together = studied("a step").predict(rows, "linear").iloc[[7]]
    pd.testing.assert_frame_equal(studied("a step").predict(rows.iloc[[7]], "linear"), together)


def test_a_mix_with_no_cement_is_marked():
    concrete = pd.read_csv(made.ROOT / "sample_data/concrete.csv")
    cement = concrete.columns[0]
    mixes = concrete.head(2).assign(**{cement: [0, 300]})
    scored = quick(concrete, concrete.columns[-1], ["linear"]).predict(mixes, "linear")
    assert list(scored.unusual) == [f"{cement} is below the studied 102 to 540", ""]


@pytest.mark.parametrize(
    ("changes", "remark"),
    [
        ({}, ""),
        ({"tenure": -1, "paid": -50}, "tenure is below the studied 0 to 59; paid is below"),
        ({"noise": 40}, "noise is above"),
        ({"plan": "weekly"}, "plan has a value that the study never saw"),
        ({"noise": None}, "noise has no value"),
        ({"paid": 2500}, "paid and tenure do not go together"),
        ({"joined": pd.Timestamp("2022-01-10")}, ""),
        ({"joined": pd.Timestamp("2031-01-01")}, "joined is after the studied 2020-01-01 to 2021-12-"),
        (dict.fromkeys(["tenure", "paid", "noise", "plan", "joined", "price"]), "no column"),
    ],
)
def test_what_lies_outside_the_studied_rows_is_named(changes, remark):
    row = {"tenure": 5, "paid": 250, "price": 50, "plan": "free", "noise": 0, "joined": pd.Timestamp("2020-05-05")}
    unusual = with_payments().predict(pd.DataFrame([row, row | changes]), "linear").unusual[1]
    assert unusual.startswith(remark) and bool(unusual) == bool(remark)


@cache
def with_payments():
    frame = customers()
    days = np.append(0, np.random.default_rng(0).integers(0, 730, len(frame) - 1))
    joined = pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")
    paid = frame.tenure * (50 + frame.noise)
    return quick(frame.assign(paid=paid, joined=joined), "left", ["linear"])
