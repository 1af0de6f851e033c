import re

import numpy as np
import pandas as pd
import pytest
from decision_tables import chance_of_leaving, churn, customers, plans, prices
from scipy.special import expit

from ensemble_core import InputError
from ensemble_core.analysis.payoff import Stakes, TrackRecord, track_record
from ensemble_core.stats.correction import Correction


def said(scored, pattern):
    return [float(text.replace(",", "")) for text in re.search(pattern, " ".join(scored.attrs["notes"])).groups()]


@pytest.mark.parametrize("method", ["linear", "tree"])
def test_exactly_that_many_are_marked_in_place_whatever_the_ties_and_the_cutoff(method):
    new = customers(200, 1)
    scored = churn().decide(cutoff=0.01).predict(new, method, top=30)
    assert list(scored.id) == list(new.id)
    assert list(scored)[-2:] == ["unusual", "rank"]
    assert sorted(scored["rank"]) == list(range(1, 201))
    assert (scored.prediction == "yes").equals(scored["rank"] <= 30)
    assert scored.sort_values("rank").probability_yes.is_monotonic_decreasing
    assert ("are tied" in " ".join(scored.attrs["notes"])) == (method == "tree")


def test_a_blank_line_comes_last_and_a_short_file_is_listed_whole():
    content = b"tenure,price,plan,noise\n,,,\n59,20,free,0\n58,20,free,0\n"
    assert list(churn().predict(content, "linear", top=1)["rank"]) == [3, 2, 1]
    assert "only 3 rows" in " ".join(churn().predict(content, top=9).attrs["notes"])


def test_the_expected_count_is_unbiased_and_its_interval_holds_for_a_method_that_is_too_sure():
    rng = np.random.default_rng(0)
    task = churn().study.task

    def draw(rows):
        odds = np.sort(rng.normal(-1, 1.5, rows))[::-1]
        return expit(3 * odds), rng.random(rows) < expit(odds)

    inside = []
    errors = []
    for _ in range(400):
        record = TrackRecord(task, 1, Correction(), np.arange(600), np.arange(600) % 5, *draw(600))
        said, happened = draw(1000)
        outlook = record.outlook(said, np.ones(1000), None)
        low, high = outlook.likely(150)
        inside.append(low <= happened[:150].sum() <= high)
        errors.append(outlook.found[150] - happened[:150].sum())
    assert 0.92 <= np.mean(inside) <= 0.99
    assert abs(np.mean(errors)) < 2


def test_the_notes_say_how_many_to_expect():
    new = customers(600, 1)
    scored = churn().predict(new, "tree", top=100)
    expected, low, high = said(scored, r"expect about (\d+) .* \(likely (\d+) to (\d+)\)")
    assert low < chance_of_leaving(new)[scored["rank"] <= 100].sum() < high < 100
    assert low < expected < high


def test_the_held_out_gain_is_a_plain_count():
    results = churn()
    held = results.held_out("linear")
    first = held.assign(worth=held.probability_yes * held.price).nlargest(100, "worth")
    record = track_record(results.study, results.study.method("linear"), results.study.task.positive)
    payoff = record.payoff(Stakes("price", cost=4, success=0.25))
    assert payoff.found[100] == (first.left == "yes").sum()
    assert payoff.gain[100] == pytest.approx(0.25 * first.price[first.left == "yes"].sum() - 400)
    assert record.payoff(Stakes(10, cost=0)).best == 600
    assert record.payoff(Stakes(10, cost=10)).best == 0


def test_without_a_length_the_list_holds_the_rows_that_pay_and_states_their_saving():
    new = customers(2000, 1)
    scored = churn().predict(new, "linear", value="price", cost=6, success=0.3)
    true_gains = chance_of_leaving(new) * new.price * 0.3 - 6
    listed = true_gains[scored.prediction == "yes"].sum()
    assert listed > 0.95 * true_gains.clip(lower=0).sum()
    assert said(scored, r"saves about ([\d,]+) after costs") == [pytest.approx(listed, rel=0.25)]


def test_a_list_can_find_one_of_many_classes_or_the_highest_numbers():
    new = customers(300, 1)
    scored = plans().predict(new, top=20, about="yearly")
    assert (scored.prediction == "yearly").equals(scored["rank"] <= 20)
    assert scored.sort_values("rank").probability_yearly.is_monotonic_decreasing
    scored = prices().predict(new, "linear", top=60)
    listed = scored.dropna(subset="rank").sort_values("rank")
    pd.testing.assert_index_equal(listed.index, scored.nlargest(60, "prediction").index)
    truth = (listed.price - 2 * listed.tenure).mean()
    assert said(scored, r"average about ([\d.]*\d)") == [pytest.approx(truth, abs=3)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"top": 0}, "whole number from 1"),
        ({"top": 2.5}, "whole number from 1"),
        ({"reasons": -1}, "whole number from 1"),
        ({"cost": 5}, "needs the value"),
        ({"value": 9, "cost": -1}, "from 0 up"),
        ({"value": float("nan")}, "from 0 up"),
        ({"value": 9, "success": 30}, "share from 0 to 1"),
        ({"value": "plan"}, "column of numbers"),
    ],
)
def test_figures_that_mean_nothing_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        churn().predict(customers(5, 1), **arguments)
