"""One table inside a .zip, .gz, .bz2 or .xz file."""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from pathlib import PurePosixPath
from typing import Any

from ensemble_core.data.reading.limits import read_unpacked
from ensemble_core.errors import InputError
from ensemble_core.wording import count, quoted

ZIP = b"PK\x03\x04"
_STREAMS: dict[bytes, Any] = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
_TABLES = ".csv .tsv .tab .data .xlsx .xlsm .xls .ods .parquet .arff .dta .sav .zsav .sas7bdat .xpt"
_NO_TABLES = {
    "study.json": "a saved study. Reopen it as a study, or choose the table that it was made from.",
    "word/document.xml": "a Word document. Copy its table to a new Excel or CSV file, and open that.",
    "ppt/presentation.xml": "a PowerPoint presentation. Copy its table to a new Excel or CSV file, and open that.",
    "Index/Document.iwa": "an Apple Numbers or Pages document. Export its table as CSV or Excel, and open that.",
}
"""Zip files that are known by one of their parts."""


def unpack(data: bytes) -> bytes:
    """The file that is packed in this one. Any other, a workbook too, is returned as it is."""
    try:
        if data.startswith(ZIP):
            return _unzip(data)
        for start, open_stream in _STREAMS.items():
            if re.match(start, data):
                with open_stream(io.BytesIO(data)) as file:
                    return read_unpacked(file)
    except InputError:
        raise
    except zipfile.BadZipFile, zlib.error, lzma.LZMAError, OSError, EOFError, RuntimeError, ValueError:
        raise InputError(
            "The file is a damaged workbook or archive, or has a password. Save or unpack the table again."
        ) from None
    return data


def _unzip(data: bytes) -> bytes:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = archive.namelist()
        if any(name.startswith("xl/") or name == "content.xml" for name in names):
            return data
        for part, what in _NO_TABLES.items():
            if part in names:
                raise InputError(f"The file is {what}")
        with archive.open(_only_table(names)) as file:
            return read_unpacked(file)


def _only_table(names: list[str]) -> str:
    """A read-me may lie beside it, and so may the hidden files that a Mac adds."""
    files = [name for name in names if not (name.endswith("/") or PurePosixPath(name).name.startswith("."))]
    tables = [name for name in files if PurePosixPath(name).suffix.lower() in _TABLES.split()] or files
    if len(tables) != 1:
        listing = f": {quoted(tables)}" if tables else ""
        raise InputError(f"The archive holds {count(len(tables), 'file')}{listing}. Unpack it, and open one table.")
    return tables[0]
