"""Tell a file's format from its content, and open it."""

import re
from dataclasses import replace
from pathlib import Path

import pandas as pd

from ensemble_core.data.reading.arff import is_arff, read_arff
from ensemble_core.data.reading.delimited import read_delimited
from ensemble_core.data.reading.encodings import other_readings, to_utf8
from ensemble_core.data.reading.header import EMPTY, Expected
from ensemble_core.data.reading.limits import MAX_BYTES, check_size
from ensemble_core.data.reading.packed import ZIP, unpack
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.reading.statistical import is_statistical, read_statistical
from ensemble_core.data.reading.stored import read_frame, read_parquet
from ensemble_core.data.reading.workbook import read_workbook
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError

type Source = bytes | str | Path | pd.DataFrame

_WORKBOOKS = (ZIP, b"\xd0\xcf\x11\xe0")
_OTHER_FORMATS = {
    "JSON": re.compile(rb'\s*(?:\[\s*)?\{\s*"'),
    "HTML or XML": re.compile(rb"\s*<(?:\?xml|!doctype|html|table)", re.IGNORECASE),
    "a tar archive": re.compile(rb".{257}ustar[\0 ]", re.DOTALL),
}


def name_of(source: Source) -> str:
    """The file's name, with a question mark for each byte that is not UTF-8: no report or study could hold that."""
    return Path(source).name.encode(errors="replace").decode() if isinstance(source, str | Path) else ""


def open_sheet(source: Source, options: ReadOptions, expected: Expected | None = None) -> Sheet:
    """The table's named columns, whatever its format."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f"{options.decimal!r} cannot be the decimal mark. Use a point or a comma.")
    if isinstance(source, pd.DataFrame):
        return read_frame(source, options)
    data = _load(Path(source)) if isinstance(source, str | Path) else bytes(source)
    check_size(len(data))
    data = unpack(data)
    if data.startswith(_WORKBOOKS):
        return read_workbook(data, options, expected)
    if data.startswith(b"PAR1") and (data.endswith(b"PAR1") or data[4:5] == b"\x15"):
        return read_parquet(data, options)
    if is_statistical(data):
        return read_statistical(data, options)
    for other, start in _OTHER_FORMATS.items():
        if start.match(data):
            raise InputError(f"The file is {other}. Save its table as CSV or Excel, and open that.")
    data, encoding = to_utf8(data, options.encoding)
    if not data:
        raise InputError(EMPTY)
    options = replace(options, encoding=encoding)
    sheet = read_arff(data, options) if is_arff(data) else read_delimited(data, options, expected)
    return replace(sheet, notices=(*other_readings(data, encoding), *sheet.notices))


def _load(path: Path) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"{str(path)!r} is a folder. Choose a file inside it.")
        check_size(path.stat().st_size)
        with path.open("rb") as file:
            return file.read() if path.is_file() else file.read(MAX_BYTES + 1)  # a pipe has no size
    except FileNotFoundError:
        raise InputError(f"There is no file {str(path)!r}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(
            f"The file could not be opened: {error.strerror}. Check its name, and that you may read it."
        ) from None
