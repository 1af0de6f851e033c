import io
import zipfile
from dataclasses import replace

import pandas as pd
import pytest
import xlsxwriter

from ensemble_core.data.reading import limits, read_table
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

HEADER = "city,size,sold\n"
ROWS = "Oslo,1.5,yes\nRome,2,no\nOslo,3.25,no\nRome,4,yes\nOslo,5,no\nRome,6,no\n"
CLEAN = HEADER + ROWS


def read(text, **options):
    return read_table(text.encode(), ReadOptions(**options))


def said(table):
    return " ".join(notice.message for notice in table.notices)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("Sales\n\n" + CLEAN, "'Sales' (line 1)"),
        ("Sales,,\n" + CLEAN, "'Sales' (line 1)"),
        ("Exported:,2024-01-31\nRows:,6\n\n" + CLEAN, "lines 1 and 2"),
        ("Place,Sale,Sale\n" + CLEAN, "line 1"),
        (HEADER + ",kg,\n" + ROWS, "'kg' (line 2)"),
        (HEADER + "----,----,----\n" + ROWS, "(line 2)"),
        (CLEAN + "Total,21.75,\n", "'Total' (line 8)"),
        (CLEAN + "\nSource: our shops,,\n", "line 9"),
        (CLEAN + "(6 rows affected)\n", "line 8"),
        (CLEAN.replace("Oslo,5", ",,\nOslo,5"), "1 blank row (line 6)"),
        (CLEAN.replace("Oslo,5", HEADER + "Oslo,5"), "1 repeated header (line 6)"),
        (CLEAN.replace("\n", ",\n"), "1 blank column"),
        ("sep=;\n" + CLEAN.replace(",", ";"), ""),
        (CLEAN.replace(",", ";").replace(".", ","), "decimal comma in 2 cells"),
        (CLEAN.replace(",", ", ").replace("yes", '"yes"'), ""),
        (CLEAN.replace("\n", "\r"), ""),
        (CLEAN + "Oslo,1,5,yes\n", "line 8"),
    ],
)
def test_an_untidy_file_gives_the_clean_table_and_says_why(text, told):
    table = read(text)
    pd.testing.assert_frame_equal(table.frame, read(CLEAN).frame)
    assert told in said(table)


def test_a_clean_file_needs_no_notice():
    table = read(CLEAN)
    assert table.frame["size"].tolist() == [1.5, 2, 3.25, 4, 5, 6]
    assert table.notices == ()
    assert table.describe_reading().startswith("Read 6 rows and 3 columns from text in the encoding utf-8")


def test_uneven_rows_are_reported_by_their_line_even_after_a_value_with_a_line_break():
    table = read(HEADER + '"New\nYork",7,no\nRome,8\n' + ROWS + "Rome,1,2,no\n")
    long, short = (notice for notice in table.notices if notice.doubt)
    assert "line 11" in long.message
    assert "line 4" in short.message
    assert table.frame["size"].tolist()[:2] == [7, 8]


def test_details_above_words_and_a_sentence_below_numbers_are_not_rows():
    assert read("Source,CRM\nOwner,Ann\n\na,b,y\n" + "p,r,u\nq,s,v\n" * 5).frame.shape == (10, 3)
    assert read("a,b,y\n" + "1,2,u\n3,4,v\n" * 5 + "Made in May, by the CRM\n").frame.shape == (10, 3)


def test_a_left_out_total_can_be_kept():
    table = read(CLEAN + "Total,21.75,\n")
    assert len(read(CLEAN + "Total,21.75,\n", **table.notices[0].remedies[0].changes).frame) == 7


def test_the_last_three_targets_may_be_blank():
    table = read(CLEAN + "Oslo,7,\nRome,8,\nParis,9,\n")
    assert (len(table.frame), table.columns[2].missing) == (9, 3)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (ROWS, ["column_1", "column_2", "column_3"]),
        ("a,b\nc,d\na,d\nc,b\na,b\nc,d\na,d\n", ["column_1", "column_2"]),
        ("land,2019,2020\nNO,5.5,7\nIT,6,8\nFR,3,9\n", ["land", "2019", "2020"]),
        ("x,x,,x_2\n1,2,3,4\n5,6,7,8\n", ["x", "x_3", "column_3", "x_2"]),
        ("mass [kg],age<30\n1,<5\n2,>5\n", ["mass [kg]", "age<30"]),
    ],
)
def test_column_names(text, names):
    assert list(read(text).frame) == names


def test_the_options_in_force_read_the_file_the_same_way_again():
    data = ("Bericht\n" + CLEAN.replace(",", ";").replace(".", ",")).encode("utf-16")
    table = read_table(data)
    assert (table.reading.separator, table.reading.decimal, table.reading.header_row) == (";", ",", 2)
    pd.testing.assert_frame_equal(read_table(data, table.reading).frame, table.frame)
    assert len(read_table(data, replace(table.reading, header_row=3)).frame) == 5


@pytest.mark.parametrize(
    ("encoding", "names", "cities"),
    [
        ("gbk", ["城市", "消费金额"], ["北京", "深圳", "上海"]),
        ("shift_jis", ["都市", "購入金額"], ["東京", "さいたま", "大阪"]),
        ("cp1251", ["город", "сумма"], ["Москва", "Пермь", "Казань"]),
        ("cp1252", ["Stadt", "Größe"], ["München", "Köln", "Düsseldorf"]),
    ],
)
def test_encodings(encoding, names, cities):
    text = ",".join(names) + "\n" + "".join(f"{city},{n}\n" for n, city in enumerate(cities * 5))
    frame = read_table(text.encode(encoding)).frame
    assert list(frame) == names
    assert frame[names[0]].tolist() == cities * 5


def test_a_workbook_opens_on_its_table_and_not_on_its_cover():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        book.add_worksheet("Cover").write(0, 0, "Sales")
        page = book.add_worksheet("Data")
        for row, values in enumerate([["code", "size", "sold"], ["007", 1.234, True], ["012", 2.345, False]]):
            page.write_row(row + 2, 1, values)
    table = read_table(file.getvalue(), ReadOptions(decimal=","))
    assert table.frame.to_numpy().tolist() == [["007", 1.234, "TRUE"], ["012", 2.345, "FALSE"]]
    assert (table.sheets, table.reading.sheet, table.reading.header_row) == (("Cover", "Data"), "Data", 3)
    with pytest.raises(InputError, match="'Cover' and 'Data'"):
        read_table(file.getvalue(), ReadOptions(sheet="Other"))


def test_arff_rows_may_be_quoted_or_sparse():
    table = read(
        "% about\n@RELATION r\n@attribute 'the size' numeric\n@attribute shop {a,'b, c'}\n"
        "@data\n1, 'b, c'\n?,\ta\n{1 'b, c'}\n{0 4}\n"
    )
    assert table.frame["the size"].fillna(-1).tolist() == [1, -1, 0, 4]
    assert table.frame["shop"].tolist() == ["b, c", "a", "b, c", "a"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        (HEADER, "no rows"),
        ("size\n1\n2\n", "only one column"),
        ("size,sold\n" + ROWS, "more values"),
        ('[{"a": 1, "b": 2}]', "JSON"),
        (("1," * 5000 + "1\n") * 3, "limit is 5,000"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def test_paths_that_hold_no_table(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(limits.MAX_BYTES + 1)
    for name, cause in [("", "folder"), ("none.csv", "no file"), ("big.csv", "500 MB")]:
        with pytest.raises(InputError, match=cause):
            read_table(tmp_path / name)


def test_a_workbook_is_measured_before_it_is_unpacked():
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("xl/worksheets/sheet1.xml", "")
        archive.infolist()[0].file_size = limits.MAX_UNPACKED_BYTES + 1
    with pytest.raises(InputError, match="2 GB"):
        read_table(file.getvalue())


def test_a_stray_cell_in_the_far_corner_of_a_sheet_is_refused():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        page = book.add_worksheet()
        page.write(0, 0, "size")
        page.write(1_000_000, 16_000, "x")
    with pytest.raises(InputError, match="100 million cells"):
        read_table(file.getvalue())


@pytest.mark.parametrize("separator", [",", "\t", ", "])
@pytest.mark.parametrize(
    "parts",
    [{1: '"wide', 9: 'pipe 12"'}, {0: '"wide'}, {11: '"wide'}, {3: '"', 4: '"'}, {2: '"wide', 6: '"tall"'}],
    ids=["paired by chance", "never closed", "in the last row", "ditto marks", "before a quoted value"],
)
def test_a_stray_quotation_mark_swallows_no_rows(parts, separator):
    rows = [["size", "part", "sold"], *([str(row), parts.get(row, "plain"), "yes"] for row in range(12))]
    table = read("\n".join(map(separator.join, rows)))
    assert table.frame["size"].tolist() == list(range(12))
    assert set(table.frame["sold"]) == {"yes"}
    assert f"{min(parts) + 2}" in said(table)


@pytest.mark.parametrize("note", ["12 Main St\nSalem, MA", "a\n\nb, c\nd, e", 'He said\n"no", twice'])
@pytest.mark.parametrize("order", [["size", "note"], ["note", "size"], ["size", "note", "sold"]])
def test_a_true_line_break_stays_in_its_value(note, order):
    frame = pd.DataFrame({"size": range(8), "note": note, "sold": "yes"})[order]
    assert read(frame.to_csv(index=False, lineterminator="\n")).frame["note"].tolist() == [note] * 8


ANSWERS = "".join(f"{100 + n},{n % 5},{n % 3},{'Bus' * (n % 2)},{'Yes' if n % 3 else 'No'}\n" for n in range(12))


@pytest.mark.parametrize(
    ("header", "names"),
    [
        (
            "Id,Price,Staff,Travel,Again?\n,Response,Response,Bus,Response\n",
            ["Id", "Price", "Staff", "Travel", "Again?"],
        ),
        (
            "Id,Rate us,,Travel,Again?\n,Price,Staff,Bus,Response\n",
            ["Id", "Rate us - Price", "Rate us - Staff", "Travel", "Again?"],
        ),
        ("Id,Q1,Q2,Q3,Q4\nNumber,Price?,Staff?,How?,Again?\n{a},{b},{c},{d},{e}\n", ["Id", "Q1", "Q2", "Q3", "Q4"]),
    ],
)
def test_a_survey_has_several_header_lines(header, names):
    table = read(header + ANSWERS)
    assert list(table.frame) == names
    assert table.frame["Id"].tolist() == list(range(100, 112))
    pd.testing.assert_frame_equal(read_table((header + ANSWERS).encode(), table.reading).frame, table.frame)


def test_a_table_may_start_below_more_notes_than_are_examined():
    with pytest.raises(InputError, match="header row"):
        read("One, two\n" + "a note\n" * 110 + HEADER + ROWS * 30)


def test_row_names_as_r_writes_them_are_an_identifier():
    table = read('"size" "sold"\n"1" 0.5 "no"\n"2" 1.5 "yes"\n"3" 2 "no"\n')
    assert [(column.name, column.kind) for column in table.columns[:2]] == [
        ("row_name", "identifier"),
        ("size", "number"),
    ]
    assert table.frame["size"].tolist() == [0.5, 1.5, 2]
