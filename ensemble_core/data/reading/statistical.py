"""The files of Stata, SPSS and SAS, with their value labels."""

import io
import re
from dataclasses import replace
from typing import Any

import pandas as pd

from ensemble_core.data.reading.cells import spell
from ensemble_core.data.reading.limits import check_shape, check_unpacked_size, in_force, most_rows, tightened
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.reading.stored import read_frame
from ensemble_core.data.table import Format, ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import listed, quote

_READERS: dict[bytes, tuple[Format, str]] = {
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01": ("stata", "read_dta"),
    rb"\$FL[23]@": ("spss", "read_sav"),
    rb"\0{12}\xc2\xea\x81\x60": ("sas", "read_sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": ("sas", "read_xport"),
}
"""By how a file starts: its format, and pyreadstat's function for it."""
_PATIENCE_SECONDS = 60
_SLOWEST_BYTES_A_SECOND = 10**6
_Labels = dict[str, dict[Any, str]]


def is_statistical(data: bytes) -> bool:
    """Whether it starts as a Stata, SPSS or SAS file does."""
    return any(re.match(start, data) for start in _READERS)


def read_statistical(data: bytes, options: ReadOptions) -> Sheet:
    """A damaged file can crash the C library that reads these, so that runs in a process of its own."""
    from joblib.externals import loky

    format, function = next(reader for start, reader in _READERS.items() if re.match(start, data))
    process = loky.ProcessPoolExecutor(1)
    try:
        reading = process.submit(_read, data, function, options.encoding, in_force())
        frame, labels = reading.result(_PATIENCE_SECONDS + len(data) / _SLOWEST_BYTES_A_SECOND)
    except InputError:
        raise
    except Exception:  # the library's own errors, a crash, or no answer
        raise InputError(
            "This Stata, SPSS or SAS file is damaged, or in another encoding than it says. "
            "Choose its encoding, or export the table as CSV."
        ) from None
    finally:
        process.shutdown(kill_workers=True)
    notices = _apply_labels(frame, labels, options)
    sheet = read_frame(frame, options)
    return replace(sheet, format=format, notices=(*sheet.notices, *notices))


def _read(data: bytes, function: str, encoding: str | None, limits: tuple[int, int]) -> tuple[pd.DataFrame, _Labels]:
    import pyreadstat

    read = getattr(pyreadstat, function)
    with tightened(*limits):
        _, facts = read(io.BytesIO(data), metadataonly=True, encoding=encoding)
        widths = facts.variable_storage_width.values()
        row_bytes = sum(max(width, 8) for width in widths)
        _check_size(facts.number_rows or 0, len(widths), row_bytes)
        limit = most_rows(len(widths), row_bytes) + 1  # some files do not say how many rows they have
        frame, facts = read(io.BytesIO(data), row_limit=limit, encoding=encoding)
        _check_size(len(frame), len(widths), row_bytes)
    return frame, facts.variable_value_labels


def _check_size(rows: int, columns: int, row_bytes: int) -> None:
    check_shape(rows, columns)
    check_unpacked_size(rows * row_bytes)


def _apply_labels(frame: pd.DataFrame, labels: _Labels, options: ReadOptions) -> list[Notice]:
    """Codes become their labels. Numbers of which only some have one, as the ends of a scale do, stay numbers."""
    notices = []
    for name, meanings in labels.items():
        codes = frame[name].dropna().unique()
        labelled = [code for code in codes if code in meanings]
        kind = options.kinds.get(name)
        if not labelled or kind == "number":
            continue
        if len(labelled) == len(codes) or kind == "category" or frame[name].dtype.kind != "f":
            frame[name] = frame[name].map({code: meanings.get(code, spell(code)) for code in codes}).astype("category")
            continue
        shown = listed(f"{spell(code)} is {quote(meanings[code])}" for code in sorted(labelled))
        message = f"Kept {quote(name)} as numbers, because only some of its values have labels: {shown}."
        remedy = Remedy("Read it as a category", {"kinds": {**options.kinds, name: "category"}})
        notices.append(Notice("value_labels", message, (name,), (remedy,)))
    return notices
