import csv
import io
from contextlib import suppress
from datetime import date

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ensemble_core.data.reading import read_like, read_table
from ensemble_core.errors import InputError

NAMES = ["size", "mass [kg]", "région", "code", "day"]


def is_no_code(number):
    return number != -9 and "99" not in str(number)


rows = st.lists(
    st.tuples(
        st.integers(-(10**8), 10**8).map(lambda cents: cents / 100).filter(is_no_code),
        st.none() | st.integers(0, 999).filter(is_no_code),
        st.sampled_from(["EU", "NA", "北京", "a, b", "x;y", 'say "hi"', "<5"]),
        st.sampled_from(["007", "012"]),
        st.dates(date(1990, 1, 1), date(2040, 1, 1)),
    ),
    min_size=3,
    max_size=12,
).map(lambda drawn: [*drawn, (0.25, 1, "EU", "007", date(2024, 1, 31))])


def seeded(examples):
    return settings(derandomize=True, deadline=None, database=None, max_examples=examples)


def values(table):
    frame = table.frame.assign(day=table.frame["day"].dt.date).astype(object)
    return list(frame.where(frame.notna(), None).itertuples(index=False, name=None))


@seeded(120)
@given(
    rows,
    st.sampled_from(",;\t|"),
    st.sampled_from(["{:.2f}", "{:,.2f}", "${:,.2f}", " {:.2f} "]),
    st.booleans(),
    st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d %b %Y"]),
    st.sampled_from(["", "?", "NA", "#N/A"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sets(st.sampled_from(["title", "footer", "blank", "repeat", "crlf"])),
)
def test_a_table_survives_any_spelling(drawn, separator, number, comma, day, blank, encoding, extras):
    marks = str.maketrans(".,", ",.") if comma else {}
    body = [
        [number.format(size).translate(marks), blank if mass is None else mass, *labels, when.strftime(day)]
        for size, mass, *labels, when in drawn
    ]
    above = [["Our report"], []] * ("title" in extras)
    between = [[""] * 5] * ("blank" in extras) + [NAMES] * ("repeat" in extras)
    below = [["Source: our shops"]] * ("footer" in extras)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=separator, lineterminator="\r\n" if "crlf" in extras else "\n")
    writer.writerows([*above, NAMES, *body[:2], *between, *body[2:], *below])
    table = read_table(file.getvalue().encode(encoding))
    assert list(table.frame) == NAMES
    assert values(table) == drawn


def to_excel(frame):
    file = io.BytesIO()
    frame.to_excel(file, index=False, engine="xlsxwriter")
    return file.getvalue()


def to_arff(frame):
    head = "".join(f"@attribute '{name}' string\n" for name in frame)
    body = frame.to_csv(index=False, header=False, quotechar="'", na_rep="?", lineterminator="\n")
    return f"@relation r\n{head}@data\n{body}".encode()


@pytest.mark.parametrize("write", [to_excel, to_arff, pd.DataFrame.to_parquet, pd.DataFrame.copy])
@seeded(10)
@given(rows)
def test_a_table_survives_any_format(write, drawn):
    assert values(read_table(write(pd.DataFrame(drawn, columns=NAMES)))) == drawn


@seeded(15)
@given(rows)
def test_a_row_reads_the_same_alone_as_in_its_file(drawn):
    frame = pd.DataFrame(drawn, columns=NAMES).astype({"day": "datetime64[us]"})
    spelling = {"index": False, "sep": ";", "decimal": ",", "date_format": "%d/%m/%Y"}
    known = read_table(frame.to_csv(**spelling).encode())
    assert values(read_like(frame[:1].to_csv(**spelling).encode(), known, NAMES)[0]) == drawn[:1]


starts = st.sampled_from([b"", b"", b"a,b\n", b"PK\x03\x04", b"PAR1\x15", b"@attribute a real\n@data\n"])
pieces = st.sampled_from([*',,,;;\t|\n\n\n\r"" .-%$(){}?\0é01a', "1,234", "1/2/2024", "NA", "Total", "1e999"])


@seeded(600)
@given(starts, st.binary(max_size=80) | st.lists(pieces, max_size=40).map(lambda p: "".join(p).encode()))
def test_any_bytes_give_a_table_or_our_own_error(start, rest):
    with suppress(InputError):
        table = read_table(start + rest)
        assert len(table.frame) > 0
        assert list(table.frame) == [column.name for column in table.columns]
