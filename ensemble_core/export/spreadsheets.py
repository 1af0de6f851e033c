"""Tables as files for a spreadsheet, in which text stays text."""

import datetime
import io
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import matches, spell
from ensemble_core.data.reading.number_formats import NumberFormat
from ensemble_core.errors import InputError

EXCEL_ROWS, _EXCEL_LETTERS, _EXCEL_DIGITS = 1_048_575, 32_767, 15
_FIRST_MONTH = (1900, 3)
"""Excel's calendar starts in 1900, and is a day out until that March."""
_CELLS_AT_ONCE = 2_000_000
_HARMLESS = "biufM"
"""The kinds of column that hold no text."""
_SPACES = r"[\s\v\x1c-\x1f\x85\p{Z}]*"  # Arrow's \s knows only some of ASCII
_FORMULA = rf"^(?:{_SPACES}[=+\-@]|[\t\r])"
_SIGNED_NUMBER = rf"^{_SPACES}[-+][$€£]?[\d., ]*(?:[eE][-+]?\d+)?{_SPACES}[%$€£]?$"


def _would_run(texts: pd.Series) -> Array:
    """Whatever a spreadsheet would take for a formula. Signed numbers are harmless."""
    cells = pa.array(texts)
    return matches(cells, _FORMULA) & ~matches(cells, _SIGNED_NUMBER)


def _defused(column: pd.Series) -> pd.Series:
    texts = column.astype("str")
    runs = _would_run(texts)
    return texts.mask(runs, "'" + texts) if runs.any() else texts


def guarded_cells(frame: pd.DataFrame) -> int:
    """How many cells and names `to_csv` puts an apostrophe before."""
    columns = [pd.Series(frame.columns), *(column for _, column in frame.items() if column.dtype.kind not in _HARMLESS)]
    return sum(int(_would_run(column.astype("str")).sum()) for column in columns)


def to_csv(frame: pd.DataFrame, separator: str = ",", decimal: str = ".") -> bytes:
    """UTF-8, with the mark that Excel needs only if there is more than ASCII: scripts trip over it."""
    columns = [column if column.dtype.kind in _HARMLESS else _defused(column) for _, column in frame.items()]
    header = list(_defused(pd.Series(frame.columns)))
    style = {"sep": separator, "decimal": decimal, "lineterminator": "\r\n"}
    rows = _CELLS_AT_ONCE // len(header) + 1  # pandas would write a wide table a few rows at a time
    text = str(pd.concat(columns, axis=1).to_csv(index=False, header=header, chunksize=rows, **style))
    return text.encode("ascii" if text.isascii() else "utf-8-sig")


def to_excel(sheets: Mapping[str, pd.DataFrame], formats: Mapping[str, Sequence[NumberFormat | None]] = {}) -> bytes:
    """`formats` says, by sheet, how each column shows its numbers and dates."""
    import xlsxwriter

    content = io.BytesIO()
    options = {"constant_memory": True, "remove_timezone": True, "default_date_format": "yyyy-mm-dd hh:mm"}
    with xlsxwriter.Workbook(content, options | {"nan_inf_to_errors": True}) as book:
        bold, wrapped = book.add_format({"bold": True}), book.add_format({"text_wrap": True, "valign": "top"})
        for name, frame in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.add_write_handler(str, _write_text)
            sheet.add_write_handler(int, _write_whole)
            sheet.freeze_panes(1, 0)
            for place, (title, column) in enumerate(frame.items()):
                width = max(map(len, [str(title), *(cell for cell in column.head(100) if isinstance(cell, str))]))
                sheet.set_column(place, place, min(max(width + 2, 16), 90), wrapped if width > 90 else None)
            sheet.write_row(0, 0, list(map(str, frame.columns)), bold)
            shown = formats.get(name) or [None] * frame.shape[1]
            looks = [book.add_format({"num_format": each}) if each else None for each in shown]
            for row, cells in enumerate(frame.head(EXCEL_ROWS + 1).itertuples(index=False), 1):
                if any(sheet.write(row, place, _cell(cell), looks[place]) for place, cell in enumerate(cells)):
                    raise InputError(
                        f"A sheet holds {EXCEL_ROWS:,} rows, and a cell {_EXCEL_LETTERS:,} letters. "
                        "This table has more: save it as CSV."
                    )
    return content.getvalue()


def _cell(value: Any) -> Any:
    """As text, whatever Excel has no kind of cell for: a period, a UUID, a date before its calendar starts."""
    if pd.api.types.is_scalar(value) and pd.isna(value):
        return None
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float | Decimal | datetime.time | datetime.timedelta):
        return value
    if isinstance(value, datetime.date):
        return value if (value.year, value.month) >= _FIRST_MONTH else spell(value)
    return str(value)


def _write_text(sheet: Any, row: int, column: int, text: str, *look: Any) -> Any:
    """Left to itself, XlsxWriter makes formulas and links of text, and takes <r>...</r> for its own markup."""
    if text.startswith("<r>") and text.endswith("</r>"):
        return sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
    return sheet.write_string(row, column, text, *look) if text else 0


def _write_whole(sheet: Any, row: int, column: int, value: int, *look: Any) -> Any:
    """Excel would round a long identifier."""
    return sheet.write_string(row, column, str(value), *look) if abs(value) >= 10**_EXCEL_DIGITS else None
