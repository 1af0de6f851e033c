import bz2
import gzip
import io
import lzma
import os
import zipfile

import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest

from ensemble_core.data.reading import limits, read_table, statistical
from ensemble_core.data.reading.parquet import unpacked_size
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

CSV = b"city,size\nOslo,1.5\nRome,2\nOslo,3\n"


def crash(*arguments):
    os._exit(1)


def zipped(files):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


def in_folder(data):
    return zipped({"shop/": "", "shop/sales.csv": data, "shop/README.txt": "Hello", "__MACOSX/._sales.csv": "\0"})


@pytest.mark.parametrize("pack", [gzip.compress, bz2.compress, lzma.compress, in_folder])
def test_a_packed_table_is_read_within_the_limit(pack):
    pd.testing.assert_frame_equal(read_table(pack(CSV)).frame, read_table(CSV).frame)
    with limits.tightened(2**22, 10**6), pytest.raises(InputError, match="limit of 1 MB"):
        read_table(pack(CSV + b" " * 2**20))
    with pytest.raises(InputError, match="damaged"):
        read_table(pack(CSV)[:-12])


@pytest.mark.parametrize(
    ("data", "what"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "a picture"),
        (b"\xff\xd8\xff\xe0\0\x10JFIF\0" + bytes(40), "a picture"),
        (b"%PDF-1.7\n1 0 obj\n", "a PDF"),
        (zipped({"study.json": "{}", "table.parquet": ""}), "a saved study"),
        (zipped({"word/document.xml": ""}), "a Word document"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "'a.csv' and 'b.csv'"),
        (b"<stata_dta>" + bytes(99), "Stata, SPSS or SAS file is damaged"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_table_is_called_what_it_is(data, what):
    with pytest.raises(InputError, match=what):
        read_table(data)


@pytest.mark.parametrize(("write", "format"), [(pyreadstat.write_dta, "Stata"), (pyreadstat.write_sav, "SPSS")])
def test_codes_become_their_value_labels(write, format, tmp_path):
    frame = pd.DataFrame({"region": [1.0, 2, 1, None], "rating": [1.0, 3, 5, 4]})
    labels = {"region": {1: "North", 2: "Süd"}, "rating": {1: "Bad", 5: "Good"}}
    write(frame, tmp_path / "survey", variable_value_labels=labels)
    table = read_table(tmp_path / "survey")
    assert table.frame["region"].tolist()[:3] == ["North", "Süd", "North"]
    assert (table.columns[0].missing, table.frame["rating"].tolist()) == (1, [1, 3, 5, 4])
    assert format in table.describe_reading()
    labelled = read_table(tmp_path / "survey", ReadOptions(**table.notices[0].remedies[0].changes))
    assert labelled.frame["rating"].tolist() == ["Bad", "3", "Good", "4"]


def test_a_file_that_crashes_its_library_is_refused(monkeypatch):
    monkeypatch.setattr(statistical, "_read", crash)
    with pytest.raises(InputError, match="damaged"):
        read_table(b"$FL2@(#)")


def test_a_sas_transport_file(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"city": ["Oslo", "Rome"], "size": [1.5, 2]}), tmp_path / "shops")
    assert read_table(tmp_path / "shops").frame.to_numpy().tolist() == [["Oslo", 1.5], ["Rome", 2]]


def test_arff_keeps_its_declared_categories_with_comments_and_spaces():
    table = read_table(
        b"A stray remark\n@relation r\n@attribute branch { 1, 2, 12 } % a code\n"
        b"@attribute size numeric\n@attribute note string\n"
        b"@data\n1 0.5 'a b' % first\n12,7,'5 % off'\n% between\n?\t2\tc\n2,1,5%\n"
    )
    assert [column.kind for column in table.columns[:2]] == ["category", "number"]
    assert set(table.frame["branch"].cat.categories) == {"1", "2", "12"}
    assert table.frame["note"].tolist() == ["a b", "5 % off", "c", "5%"]


def test_in_a_table_parted_by_spaces_one_at_the_end_of_a_line_is_no_value():
    table = read_table(b"a b y\n" + b"1 2 van \n3 4 bus\n" * 10)
    assert (table.frame.shape, table.notices) == ((20, 3), ())


@pytest.mark.parametrize("cell", ["Under £10k", "Don’t know"])
def test_a_windows_file_with_one_odd_letter(cell):
    text = "answer,size\n" + f"{cell},1.5\nAgree,2\n" * 20
    assert read_table(text.encode("cp1252")).frame["answer"][0] == cell
    assert read_table(text.encode()).notices == ()


def test_another_reading_of_a_file_that_is_not_unicode_is_one_click_away():
    data = "city,size\nŁódź,1\nGdańsk,2\n".encode("cp1250")
    (notice,) = read_table(data, ReadOptions(encoding="cp1252")).notices
    remedy = next(remedy for remedy in notice.remedies if "Łódź" in remedy.label)
    assert read_table(data, ReadOptions(**remedy.changes)).frame["city"].tolist() == ["Łódź", "Gdańsk"]


def parquet(column, **options):
    file = io.BytesIO()
    pyarrow.parquet.write_table(pa.table({"a": column, "b": column}), file, store_schema=False, **options)
    return file.getvalue()


def repeated(value, times):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, times), [value])


def test_a_small_parquet_file_of_gigabytes_is_refused_without_being_unpacked():
    data = parquet(repeated("x" * 100_000, 30_000))
    assert len(data) < 2**20
    pool = pa.proxy_memory_pool(before := pa.default_memory_pool())
    pa.set_memory_pool(pool)
    try:
        with pytest.raises(InputError, match="2 GB"):
            read_table(data)
    finally:
        pa.set_memory_pool(before)
    assert pool.max_memory() < 2**26


TEXT = repeated("x" * 1000, 1000)


@pytest.mark.parametrize(
    ("column", "options"),
    [
        (TEXT, {"row_group_size": 300}),
        (TEXT.cast(pa.string()), {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
        (TEXT.cast(pa.string()).cast(pa.binary(1000)), {}),
        (pa.ListArray.from_arrays([0, 400, 1000], TEXT), {}),
        (pa.StructArray.from_arrays([TEXT], ["inner"]), {}),
    ],
    ids=["dictionary", "differences", "fixed width", "list", "record"],
)
def test_a_parquet_file_is_measured_as_it_unpacks(column, options):
    assert unpacked_size(parquet(column, **options), 10**9) == pytest.approx(2 * 1000 * 1000, rel=0.02)
