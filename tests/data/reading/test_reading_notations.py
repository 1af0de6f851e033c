import datetime
import io
import uuid

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from ensemble_core.data.reading import read_like, read_table

NAN = np.nan


def frame_of(cells):
    return pd.DataFrame({"x": cells, "n": range(len(cells))})


def read(cells):
    return read_table(frame_of(cells).to_csv(index=False).encode())


NOTATIONS = [
    ([" $ 1,200.00 ", " $ -   ", " $ (3.00)"], [1200, 0, -3]),
    ([" 1,200.00 ", " -   ", "-"], [1200, 0, NAN]),
    (["1.2 M", "850 K"], [1.2e6, 850e3]),
    (["12,50 €", "- €", "3,00 €"], [12.5, 0, 3]),
    (["850K", "1.06M", "12", "2.5B", "-3k"], [850e3, 1.06e6, 12, 2.5e9, -3e3]),
    (["£1.2m", "£850k", "£2bn", "£40"], [1.2e6, 850e3, 2e9, 40]),
    (["350万", "1.2亿", "80万", "95.5万", "7万", "9万", "11万"], [350e4, 1.2e8, 80e4, 95.5e4, 7e4, 9e4, 11e4]),
    *(
        ([form.format(n + 0.5) for n in range(6)], [n + 0.5 for n in range(6)])
        for form in ("★{}", "{}★", "~ {}", "{}‰", "Rs. {}", "{}平米", "{}㎡", '{}"', "{}m", "{} K", "₿{}")
    ),
    (["15:30", "08:15:36", "3:30 PM", "12:00 am", "下午2:45", "NA"], [15.5, 8.26, 15.5, 0, 14.75, NAN]),
    (["27:15:00", "-0:30:00", "2 days 03:00:00", "-1 day, 23:00:00"], [27.25, -0.5, 51, -1]),
    (["59:30", "1:02:15", "07:45"], [59.5, 62.25, 7.75]),
]


@pytest.mark.parametrize(("cells", "values"), NOTATIONS)
def test_a_notation_is_read_in_a_file_a_frame_and_a_single_new_row(cells, values):
    known = read(cells)
    np.testing.assert_array_equal(known.frame["x"], values)
    np.testing.assert_array_equal(read_table(frame_of(cells)).frame["x"], values)
    alone = [read_like(frame_of([cell]), known, ["x"])[0].frame["x"][0] for cell in cells]
    np.testing.assert_array_equal(alone, values)


@pytest.mark.parametrize(
    "cells",
    [
        ["1.1", "1.10", "1.2", "1.20"],
        ["3.3", "3.30", "3.12"],
        ["1.1", "1.10", "1.100"],
        [f"{major}.{minor}" for major in (2, 3) for minor in range(14)],
        ["1E2", "10E1", "3E4"],
        ["5K", "10K", "21K"],
        ["09:00", "14:00"],
        [f"{row}{seat}" for row in range(1, 20) for seat in "ABCK"],
        [f"#{n}" for n in range(20)],
        [f"<{n}" for n in range(20)],
        [f"Q{n}" for n in range(20)],
    ],
)
def test_lookalikes_stay_labels(cells):
    known = read(cells * 4)
    assert known.frame["x"].tolist() == cells * 4
    assert read_like(frame_of(cells[1:2]), known, ["x"])[0].frame["x"].tolist() == cells[1:2]


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "1.50", "2.5", "2.50"],
        ["1.1", "1.10", "1.0", "1.00"],
        [form.format(n / 10) for n in range(10, 40) for form in ("{:.1f}", "{:.2f}")],
        ["1e2", "100", "2e3"],
    ],
)
def test_a_measurement_in_two_spellings_stays_a_number(cells):
    assert read(cells * 4).frame["x"].tolist() == [float(cell) for cell in cells * 4]


def test_a_new_version_is_not_matched_to_a_known_one_of_equal_value():
    known = read(["1.1", "1.10", "1.3"] * 4)
    assert read_like(b"x\n1.30\n", known, ["x"])[0].frame["x"].tolist() == ["1.30"]


@pytest.mark.parametrize("gaps", [2, 30])
def test_a_placeholder_may_fill_most_of_a_column(gaps):
    table = read([cell for n in range(40) for cell in [*["not recorded"] * gaps, f"{n}.5"]])
    assert table.frame["x"].dropna().tolist() == [n + 0.5 for n in range(40)]
    assert f"missing in {40 * gaps:,} cells of 'x'" in table.notices[-1].message


def test_cells_of_only_spaces_are_counted_as_missing():
    assert [notice.message for notice in read(["1", " ", " 2", "  ", "?"]).notices] == [
        "Removed the spaces around values in 1 cell of 'x'.",
        "Read spaces with no value as missing in 2 cells of 'x'.",
        "Read '?' as missing in 1 cell of 'x'.",
        "In all, a value is missing in 3 cells of 'x'.",
    ]


def test_stored_times_and_durations_are_hours():
    stored = pd.DataFrame(
        {
            "at": [datetime.time(6, 45), datetime.time(18), datetime.time(0, 30)],
            "took": pd.to_timedelta(["90min", "2D", "-15min"]),
        }
    )
    book = io.BytesIO()
    with xlsxwriter.Workbook(book) as workbook:
        sheet = workbook.add_worksheet()
        sheet.write_row(0, 0, ["at", "took"])
        sheet.write_column(1, 0, stored["at"], workbook.add_format({"num_format": "hh:mm"}))
        sheet.write_column(1, 1, stored["took"], workbook.add_format({"num_format": "[h]:mm:ss"}))
    for source in (stored, stored.to_parquet(), stored.to_csv(index=False).encode(), book.getvalue()):
        assert read_table(source).frame.to_dict("list") == {"at": [6.75, 18, 0.5], "took": [1.5, 48, -0.25]}


def test_periods_uuids_and_dates_before_1900():
    keys = [uuid.UUID(int=7**n * 2**70) for n in range(12)]
    days = [datetime.date(1850 + 10 * n, 3, 1) for n in range(12)]
    stored = pd.DataFrame({"month": pd.period_range("2023-01", periods=12, freq="M"), "key": keys, "day": days})
    for source in (stored, stored.to_parquet()):
        frame = read_table(source).frame
        assert frame["month"].tolist() == list(pd.date_range("2023-01", periods=12, freq="MS"))
        assert frame["key"].tolist() == list(map(str, keys))
        assert frame["day"].dt.date.tolist() == days


def test_births_are_not_in_the_future_but_due_dates_may_be():
    now = datetime.date.today().year

    def years(cells, known=None):
        cells = [f"25/03/{year % 100:02}" for year in cells]
        table = read_like(frame_of(cells), known, ["x"])[0] if known else read(cells)
        return table.frame["x"].dt.year.tolist()

    births = list(range(now - 97, now - 20, 4))
    assert years(births) == births
    assert years([now - 95], known=read(["25/03/55", "25/03/85"])) == [now - 95]
    assert years([now - 2, now + 1, now + 5]) == [now - 2, now + 1, now + 5]


def test_a_rare_spelling_is_merged_even_if_another_label_has_two_common_ones():
    table = read(["east"] * 50 + ["East"] * 2 + ["West"] * 30 + ["west"] * 25)
    assert table.frame["x"].value_counts().to_dict() == {"east": 52, "West": 30, "west": 25}
    assert read_like(b"x\nEast\nwest\n", table, ["x"])[0].frame["x"].tolist() == ["east", "west"]


FIRST = ["Ann", "José", "Li", "Tom", "Eva", "Omar", "Kim", "Ida"]
LAST = ["Berg", "García", "Wu", "Hart", "Novak", "Khan", "Ford", "Roy"]
OPENINGS = ["great", "poor", "slow", "cheap", "fine", "late", "kind", "odd"]
ENDINGS = ["food", "staff", "service", "room", "price", "bed", "view", "bar"]
HAN = ("王李张刘陈杨黄赵", "伟芳娜敏静丽强磊")
PRAISE = (
    ["味道", "服务", "物流", "包装", "质量", "价格", "外观", "做工"],
    ["很好", "一般", "太差", "不错", "还行", "超棒", "失望", "满意"],
)


@pytest.mark.parametrize(
    ("form", "parts", "kind"),
    [
        ("{} {}", (FIRST, LAST), "identifier"),
        ("{1}, Mrs. {0} Mary (Jane {1})", (FIRST, LAST), "identifier"),
        ("{0} María {1} López", (FIRST, LAST), "identifier"),
        ("12 {} {} Road, Little Snoring, North Norfolk", (FIRST, LAST), "identifier"),
        ("7 rue de la {} {}, 75002 Paris", (FIRST, LAST), "identifier"),
        ("{}.{}@example.org", (OPENINGS, ENDINGS), "identifier"),
        ("AB 12 {}7 {}9 X4", (FIRST, LAST), "identifier"),
        ("{}小{}", HAN, "identifier"),
        ("北京市朝阳区{}{}路88号3单元", HAN, "identifier"),
        ("上海{}{}科技有限公司", HAN, "identifier"),
        ("Really {} {}!", (OPENINGS, ENDINGS), "text"),
        ("WE THOUGHT IT A {} {}", ([*map(str.upper, OPENINGS)], [*map(str.upper, ENDINGS)]), "text"),
        ("{}真的{}", PRAISE, "text"),
    ],
)
def test_text_is_told_from_identifiers(form, parts, kind):
    cells = [form.format(first, second) for first in parts[0] for second in parts[1]]
    assert read(cells).columns[0].kind == kind


def test_messages_that_recur_are_text_and_wordy_answers_are_categories():
    messages = [f"we had {first} {second} again today" for first in OPENINGS for second in ENDINGS]
    assert read(messages * 5).columns[0].kind == "text"
    assert read(messages[:9] * 30).columns[0].kind == "category"


def test_a_no_break_space_makes_no_new_label():
    assert read(["São Paulo", "São\xa0Paulo", "Rio"]).frame["x"].tolist() == ["São Paulo", "São Paulo", "Rio"]
