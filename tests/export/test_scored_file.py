"""The scored file is the user's file plus our columns."""

import csv
from datetime import date, datetime, time
from pathlib import Path

import openpyxl
import pytest
from decision_tables import customers, quick

from ensemble_core.cli.main import main

USED = ["tenure", "price", "plan", "noise"]
ROW = [5, 50.5, "free", 0.25]


@pytest.fixture
def predict(tmp_path, monkeypatch):
    """Studies a file with these labels, and scores the file of that name."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(name, out, labels=("0", "1")):
        frame = customers(150)
        frame.assign(left=frame.left.map(dict(zip(("no", "yes"), labels, strict=True)))).to_csv("old.csv", index=False)
        quick("old.csv", "left", ["linear"]).save("study.zip")
        assert main(["predict", "study.zip", name, "--method", "linear", "--out", out, "--workers", "0"]) == 0
        return lines(out) if out.endswith(".csv") else list(openpyxl.load_workbook(out).active.rows)

    return run


def lines(name):
    return list(csv.reader(Path(name).read_text("utf-8-sig").splitlines()))


def write(rows):
    with Path("new.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)


def test_every_row_and_every_name_stays_in_place(predict):
    rows = [
        ["", "note", "note", " Tenure ", *USED[1:]],
        ["Ann Lee", " a ", "NA", "5", "50.50", "FREE", "+0.25"],
        [""] * 7,
        ["Total", "b", "?", "7", "1e1", "free", "-0"],
        ["Mary Jones", "", "", "5", "", "", ""],
    ]
    write(rows)
    scored = predict("new.csv", "out.csv")
    assert [row[:7] for row in scored] == rows
    assert scored[0][7:] == ["prediction", "probability_0", "probability_1", "unusual"]
    assert [bool(row[-1]) for row in scored[1:]] == [False, True, True, True]


@pytest.mark.parametrize("labels", [("-1", "+1"), ("0.0", "1.0"), ("00", "01"), ("$5", "$10"), ("FALSE", "TRUE")])
def test_labels_come_back_as_they_were_written(predict, labels):
    customers(60, 1).to_csv("new.csv", index=False)
    assert {row[6] for row in predict("new.csv", "out.csv", labels)[1:]} == set(labels)


@pytest.mark.parametrize(
    ("written", "value", "shown"),
    [
        (["02134", "90210"], "02134", "General"),
        (["12345", "7"], 12345, "General"),
        (["4111111111111111111", "7"], "4111111111111111111", "General"),
        (["+4420", "+331"], "+4420", "General"),
        (["1.50", "2.25"], 1.5, "0.00"),
        (["1.5", "n/a", "2.25"], 1.5, "General"),
        (["$1,234.50", "-$2.00"], 1234.5, '"$"#,##0.00'),
        (["12.5%", "7.0%"], 0.125, "0.0%"),
        (["2024-03-01", ""], datetime(2024, 3, 1), "yyyy-mm-dd"),
        (["01/03/2024 14:30", "25/03/2024 09:00"], datetime(2024, 3, 1, 14, 30), r"dd\/mm\/yyyy hh:mm"),
        (["2024-03-01T10:00+02:00", "2024-03-02T10:00+02:00"], "2024-03-01T10:00+02:00", "General"),
        (["TRUE", "FALSE"], True, "General"),
        (["=1+1", "a"], "=1+1", "General"),
    ],
)
def test_a_text_files_cells_get_their_types_in_a_workbook(predict, written, value, shown):
    write([["own", *USED], *([cell, *ROW] for cell in written)])
    first = predict("new.csv", "out.xlsx")[1]
    assert (first[0].value, type(first[0].value), first[0].number_format) == (value, type(value), shown)
    assert [cell.value for cell in first[1:5]] == ROW
    assert first[5].value in (0, 1) and first[5].data_type == "n"


def test_a_workbooks_cells_keep_their_types_and_formats(predict):
    book = openpyxl.Workbook()
    book.active.append([None, "postcode", "code", "day", "at", "mixed", "paid", "share", *USED])
    book.active.append([None, 2134, "007", date(2024, 3, 1), time(9, 30), 3, True, 0.125, *ROW])
    book.active.append([])
    book.active.append([None, 90210, "12", date(2024, 3, 2), time(10, 0), "none", False, 1, *ROW])
    for row in (2, 4):
        for column, shown in (("B", "00000"), ("D", "d mmm yy"), ("H", "0.00%")):
            book.active[f"{column}{row}"].number_format = shown
    book.save("new.xlsx")

    def described(rows):
        return [[(cell.value, cell.value is not None and cell.number_format) for cell in row] for row in rows]

    given = openpyxl.load_workbook("new.xlsx").active.iter_rows(min_col=2)
    assert described(row[:11] for row in predict("new.xlsx", "out.xlsx")) == described(given)
    assert [row[:8] for row in predict("new.xlsx", "out.csv")[1:]] == [
        ["02134", "007", "2024-03-01", "09:30:00", "3", "TRUE", "0.125", "5"],
        [""] * 8,
        ["90210", "12", "2024-03-02", "10:00:00", "none", "FALSE", "1", "5"],
    ]


def test_the_cells_that_the_guard_touches_are_counted(predict, capsys):
    write([["@own", *USED], *([cell, *ROW] for cell in ("=A1", "-5", "+44 20", "-x", "safe"))])
    assert [row[0] for row in predict("new.csv", "out.csv")] == ["'@own", "'=A1", "-5", "+44 20", "'-x", "safe"]
    assert "before 3 cells" in capsys.readouterr().err
    predict("new.csv", "out.xlsx")
    assert "apostrophe" not in capsys.readouterr().err
