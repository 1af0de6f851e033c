import json
import re
from functools import cache

import numpy as np
import pandas as pd
import pytest
from decision_tables import churn, customers, plans, prices, quick
from sklearn.linear_model import LinearRegression

from ensemble_core import InputError


def test_a_linear_models_reasons_are_its_exact_shapley_values():
    results = prices()
    table = results.study.task.table.frame
    columns = pd.get_dummies(table[list(results.study.task.used)]).astype(float)
    line = LinearRegression().fit(columns, results.predict(table, "linear").prediction)
    terms = (columns - columns.mean()) * line.coef_
    exact = terms.T.groupby(lambda name: name.partition("_")[0]).sum().T
    scored = results.predict(table.head(6), "linear", reasons=2)
    for row in range(6):
        case = results.what_if(method="linear", row=row + 1)
        np.testing.assert_allclose(case.reasons.push, exact.loc[row, case.reasons.index], atol=1e-4)
        name, push = re.fullmatch(r"(\w+) = .* \((.*)\)", scored.reason_1[row]).groups()
        assert name == exact.loc[row].abs().idxmax()
        assert float(push) == pytest.approx(exact.loc[row, name], rel=0.01)


@cache
def faults():
    """A machine fails if it runs hot at the north site, or if its log speaks of smoke."""
    rng = np.random.default_rng(0)
    rows = 900
    frame = pd.DataFrame(rng.normal(size=(rows, 4)).round(2), columns=["heat", "a", "b", "c"])
    frame["site"] = rng.choice(["north", "south", "east"], rows)
    frame["built"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")
    words = rng.choice(
        ["the", "belt", "was", "fine", "loud", "slow", "after", "a", "long", "shift", "and", "we", "checked", "oil"],
        (rows, 9),
    )
    words[rng.random(rows) < 0.1, 4] = "smoke"
    frame["log"] = [" ".join(row) for row in words]
    frame["failed"] = np.where(((frame.heat > 0.5) & (frame.site == "north")) | (words[:, 4] == "smoke"), "yes", "no")
    return frame, quick(frame, "failed", ["gbdt"], members=40, folds=2, find_time=False)


def test_planted_causes_come_first_and_a_text_or_a_date_is_one_column():
    frame, results = faults()
    smoke = frame.log.str.contains("smoke")
    hot = (frame.heat > 0.7) & (frame.site == "north")
    scored = results.predict(frame[smoke ^ hot], reasons=9)
    names = scored.filter(like="reason_").map(lambda reason: reason.split()[0])
    assert all(sorted(row) == sorted(frame.columns[:-1]) for row in names.to_numpy())
    assert (names.reason_1[smoke] == "log").all()
    assert all(set(row[:2]) == {"heat", "site"} for row in names[hot[names.index]].to_numpy())
    assert scored.reason_1.str.fullmatch(r".* \(\+\d+ points for failed: yes\)").all()
    assert "only 7 columns" in " ".join(scored.attrs["notes"])


def test_a_rows_reasons_do_not_depend_on_the_file_and_are_those_of_its_case():
    frame, results = faults()
    together = results.predict(frame.head(45), reasons=3).filter(like="reason_")
    alone = results.predict(frame.iloc[[33]], reasons=3).filter(like="reason_")
    pd.testing.assert_frame_equal(alone, together.iloc[[33]])
    case = results.what_if(row=34)
    assert [reason.split()[0] for reason in alone.iloc[0]] == list(case.reasons.index[:3])
    assert case.reasons.push.sum() == pytest.approx(case.probabilities["yes"] - case.summary()["average"], abs=1e-5)


def test_a_wide_table_is_narrowed_to_the_columns_that_matter():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 150)).round(2)).add_prefix("x")
    frame["y"] = 9 * frame.x131 + rng.normal(size=400)
    scored = quick(frame, "y", ["linear"], folds=2).predict(frame[frame.x131.abs() > 1].head(10), reasons=1)
    assert scored.reason_1.str.startswith("x131 = ").all()
    assert "64 columns" in " ".join(scored.attrs["notes"])


def test_reasons_quote_the_file_and_a_blank_line_has_none():
    scored = churn().predict(b"tenure,price,plan,noise\n03,$95.50,,0\n,,,\n59,50,free,0\n", "linear", reasons=4)
    assert list(scored)[-5:] == ["unusual", "reason_1", "reason_2", "reason_3", "reason_4"]
    assert {reason.partition(" (")[0] for reason in scored.iloc[0, -4:]} >= {
        "tenure = 03",
        "price = $95.50",
        "plan is blank",
    }
    assert list(scored.iloc[1, -4:]) == [""] * 4
    assert scored.reason_1[2].startswith("tenure = 59 (-")


def test_with_many_classes_reasons_speak_of_the_rows_own_class_or_of_the_one_named():
    rows = customers(20, 1)
    scored = plans().predict(rows, reasons=1)
    assert all(reason.endswith(f"plan: {own})") for reason, own in zip(scored.reason_1, scored.prediction, strict=True))
    assert plans().predict(rows, reasons=1, about="free").reason_1.str.endswith("plan: free)").all()


@pytest.mark.parametrize("results", [churn, prices, lambda: faults()[1]])
def test_a_case_and_every_point_of_its_curves_are_what_a_file_would_get(results):
    results = results()
    table = results.study.task.table.frame
    case = results.what_if(row=5)
    tried = pd.DataFrame([table.iloc[4].to_dict() | {point.column: point.value} for point in case.curves.itertuples()])
    scored = results.predict(tried)
    own = results.predict(table.iloc[[4]]).iloc[0]
    assert set(case.curves.column) == set(results.study.task.used) - {"log"}
    if case.range:
        assert (case.prediction, *case.range) == pytest.approx((own.prediction, own.low, own.high))
        np.testing.assert_allclose(case.curves[["answer", "low", "high"]], scored[["prediction", "low", "high"]])
    else:
        assert (case.prediction, case.probabilities["yes"]) == (own.prediction, own.probability_yes)
        np.testing.assert_allclose(case.curves.answer, scored.probability_yes)
    json.dumps(case.summary(), allow_nan=False)


def test_a_case_starts_from_a_typical_row_and_says_when_it_leaves_the_study():
    frame = customers()
    typical = churn().what_if().summary()["values"]
    assert typical["plan"] == frame.plan.mode()[0]
    assert typical["price"] == pytest.approx(frame.price.median(), abs=0.1)
    case = churn().what_if({"tenure": "500", "plan": None}, "linear")
    assert "tenure is above" in case.unusual
    assert case.reasons.value["plan"] == ""
    assert case.curves[case.curves.column == "tenure"].value.max() == 500


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"values": {"tenur": 3}}, "Did you mean 'tenure'"),
        ({"values": {"tenure": "long"}}, "takes a number"),
        ({"values": {"plan": "weekly"}}, "one of 'free', 'monthly' and 'yearly'"),
        ({"row": 601}, "from 1 to 600"),
        ({"about": "maybe"}, "no class 'maybe'"),
    ],
)
def test_a_case_that_cannot_be_read_is_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        churn().what_if(**arguments)
