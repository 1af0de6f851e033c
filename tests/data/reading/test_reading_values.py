import io

import numpy as np
import pandas as pd
import pytest
from pydantic import TypeAdapter

from ensemble_core.data.reading import read_like, read_table
from ensemble_core.data.table import Column, ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice

NAN = np.nan


def read(cells, separator=",", **options):
    text = f"x{separator}n\n" + "".join(f'"{cell}"{separator}{n}\n' for n, cell in enumerate(cells))
    return read_table(text.encode(), ReadOptions(**options))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.234,5", "2,5", "1.000"], [1234.5, 2.5, 1000]),
        (["$1,234.50", "($12.00)", "-$3", "4-"], [1234.5, -12, -3, -4]),
        (["1\xa0234,5 €", "−2,5 €"], [1234.5, -2.5]),
        (["7%", "12.5 %", "-1%"], [0.07, 0.125, -0.01]),
        (["1e-3", " 2 ", "３"], [0.001, 2, 3]),
        (["1", "?", "NA", "#N/A", "", "inf", "2"], [1, NAN, NAN, NAN, NAN, NAN, 2]),
        (["1", "2", "ten", "4", "5"], [1, 2, NAN, 4, 5]),
        ([f"{n} kg" for n in range(6)], range(6)),
        (["", "", "3", "", "", "4", ""], [NAN, NAN, 3, NAN, NAN, 4, NAN]),
    ],
)
def test_numbers(cells, values):
    np.testing.assert_array_equal(read(cells).frame["x"], list(values))


@pytest.mark.parametrize(
    "cells",
    [
        ["EU", "NA", "APAC", "None"],
        ["007", "012", "120"],
        ["TRUE", "FALSE"],
        ["0", "1", "2", "3+"],
        ["<5", "5-10"],
        ["AA", "Aa", "aa"],
        ["12345678901234567890", "12345678901234567891"],
    ],
)
def test_labels_stay_as_typed(cells):
    table = read(cells * 10)
    assert table.columns[0].kind == "category"
    assert table.frame["x"].tolist() == cells * 10


@pytest.mark.parametrize(
    "cell",
    ["2024-01-31", "31/01/2024", "1/31/24", "31.01.2024", "31 Jan 2024", "January 31, 2024", "2024年1月31日"],
)
def test_dates(cell):
    assert read([cell, cell]).frame["x"][0] == pd.Timestamp(2024, 1, 31)


def test_times():
    moments = read(["1/31/2024 2:05 PM", "2024-01-31T15:05:00+01:00"]).frame["x"]
    assert moments.tolist() == [pd.Timestamp(2024, 1, 31, 14, 5)] * 2


@pytest.mark.parametrize(
    ("cells", "guess", "other"),
    [
        (["1,234", "2,500"], 1234, 1.234),
        (["01/02/2024", "03/04/2024"], pd.Timestamp(2024, 1, 2), pd.Timestamp(2024, 2, 1)),
        (["b", "B"] * 20, "b", "b"),
    ],
)
def test_an_open_question_is_asked_and_one_click_settles_it(cells, guess, other):
    table = read(cells)
    (question,) = (notice for notice in table.notices if notice.doubt)
    answered = read(cells, **question.remedies[0].changes)
    assert (table.frame["x"][0], answered.frame["x"][0]) == (guess, other)
    assert not any(notice.doubt for notice in answered.notices)


def test_one_column_settles_the_decimal_mark_of_another():
    assert read_table(b"a;b\n1.234;2,5\n2.500;3,5\n").frame["a"].tolist() == [1234, 2500]


def test_a_slip_of_case_is_merged_and_can_be_kept():
    cells = ["Red"] * 20 + ["red"] * 2 + ["Blue"] * 9
    table = read(cells)
    assert table.frame["x"].value_counts().to_dict() == {"Red": 22, "Blue": 9}
    assert read(cells, **table.notices[0].remedies[0].changes).frame["x"].tolist() == cells


def test_identifiers_and_free_text():
    assert read([f"C-{n}" for n in range(60)]).columns[0].kind == "identifier"
    assert read([f"the parcel came {n} days late" for n in range(60)]).columns[0].kind == "text"


def test_corrections():
    forced = read(["10", "2.5", "1"], kinds={"x": "category"})
    assert list(forced.frame["x"].cat.categories) == ["1", "2.5", "10"]
    assert read(["-999", "-999.0", "3"], missing=("-999",)).columns[0].missing == 2
    assert read(["45322", "20240131"], kinds={"x": "date"}).frame["x"].eq(pd.Timestamp(2024, 1, 31)).all()


def test_a_frame_is_typed_like_a_file_and_the_table_can_be_saved():
    frame = pd.DataFrame(
        {
            0: [True, False, True],
            "count": pd.array([1, None, 3], "Int64"),
            "mixed": [1, "2.5", None],
            "ratio": [0.5, np.inf, 1],
            "shop": pd.Categorical(["b", None, "a"]),
            "day": pd.date_range("2024-01-30", periods=3, tz="UTC"),
        }
    )
    table = read_table(frame)
    pd.testing.assert_frame_equal(table.frame, read_table(frame.to_csv(index=False).encode()).frame)
    pd.testing.assert_frame_equal(pd.read_parquet(io.BytesIO(table.frame.to_parquet())), table.frame)
    adapter = TypeAdapter(tuple[tuple[Column, ...], ReadOptions, tuple[Notice, ...]])
    facts = (table.columns, table.reading, table.notices)
    assert adapter.validate_json(adapter.dump_json(facts)) == facts


KNOWN = "code;price;day;paid;y\n007;1.234,5;31/01/2024;Yes;a\n012;2,5;01/02/2024;No;b\n"


@pytest.mark.parametrize(
    "new",
    [
        "code;price;day;paid\n007;1.234;01/02/2024;Yes\n",
        "Paid,extra,day,price,code\nyes,z,2024-02-01,1234.0,7.0\n",
    ],
)
def test_a_single_new_row_is_read_like_the_known_ones(new):
    needed = ["code", "price", "day", "paid"]
    table, (own, _) = read_like(new.encode(), read_table(KNOWN.encode()), needed)
    assert table.frame[needed].iloc[0].tolist() == ["007", 1234, pd.Timestamp(2024, 2, 1), "Yes"]
    assert [list(own), own.iloc[0].tolist()] == [line.replace(";", ",").split(",") for line in new.split()]


def test_new_rows_may_have_one_column_and_unseen_labels():
    known = read_table(KNOWN.encode())
    assert read_like(b"price\n1,5\n2,5\n", known, ["price"])[0].frame["price"].tolist() == [1.5, 2.5]
    assert read_like(b"paid\nMaybe\nNO\n", known, ["paid"])[0].frame["paid"].tolist() == ["Maybe", "No"]
    assert read_like("paid\nNo.\nＮｏ\n".encode(), known, ["paid"])[0].frame["paid"].tolist() == ["No", "No"]
    with pytest.raises(InputError, match="needs: 'day'"):
        read_like(b"price,paid\n1,No\n", known, ["price", "day"])


def test_new_rows_need_no_header_if_the_known_ones_had_none():
    known = read_table(b"1.5,a,red\n2.5,b,blue\n3.5,a,red\n")
    table, _ = read_like(b"7,red\n", known, ["column_1", "column_3"])
    assert table.frame.to_dict("records") == [{"column_1": 7, "column_3": "red"}]


def test_a_long_column_is_an_identifier_only_if_its_values_do_not_recur():
    frame = pd.DataFrame({"once": np.arange(60_000), "twice": np.arange(60_000) // 2}).astype("str") + "x"
    assert [column.kind for column in read_table(frame).columns] == ["identifier", "category"]


def test_day_numbers_are_offered_as_dates_and_salaries_are_not():
    days = [str(45322 + 9 * n) for n in range(6)]
    assert read(days, **read(days).notices[0].remedies[0].changes).frame["x"][0] == pd.Timestamp(2024, 1, 31)
    assert read([str(30_000 + 7_000 * n) for n in range(6)]).notices == ()
