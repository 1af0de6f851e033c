"""Excel workbooks."""

import io
import re
import zipfile
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from ensemble_core.data.reading.cells import Cells, spell
from ensemble_core.data.reading.grid import grid_of
from ensemble_core.data.reading.header import Expected
from ensemble_core.data.reading.layout import lay_out
from ensemble_core.data.reading.limits import check_shape, check_unpacked_size, is_tightened
from ensemble_core.data.reading.number_formats import column_formats, column_number
from ensemble_core.data.reading.sheet import Sheet
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, quote, quoted

_FILLED_CELL = re.compile(rb'<(?:\w{1,9}:)?c [^<>]{0,80}?r="([A-Z]{1,3})(\d{1,9})"[^<>]{0,200}(?<!/)>')


def read_workbook(data: bytes, options: ReadOptions, expected: Expected | None) -> Sheet:
    try:
        if data.startswith(b"PK"):
            _check_archive(data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [tab for tab in book.sheets_metadata if tab.typ == SheetTypeEnum.WorkSheet]
        names = tuple(tab.name for tab in tabs)
        visible = [tab.name for tab in tabs if tab.visible == SheetVisibleEnum.Visible]
        page, notices = _choose(book, names, visible, options.sheet, expected)
        check_shape(page.height, page.width)
        top, left = page.start or (0, 0)
        values = page.to_python()
        notices += _fill_merged(values, page.merged_cell_ranges or [], top, left)
    except InputError, KeyboardInterrupt, SystemExit, MemoryError:
        raise
    except PasswordError:
        raise InputError("The workbook has a password. Save a copy without one, and open that.") from None
    except BaseException as error:  # a damaged file can make the Rust reader panic, which is no Exception
        if "Cell limit" in str(error):
            raise InputError(
                "A sheet spans more than the limit of 100 million cells, perhaps because of one stray cell far "
                "from the table. Copy the table alone to a new file, and open that."
            ) from None
        raise InputError(
            "The file is a damaged workbook, or a document of another kind. "
            "Copy the table alone to a new Excel or CSV file."
        ) from None

    rows = [[_spell(value, options.decimal) for value in row] for row in values]
    grid = grid_of("excel", rows, range(top + 1, top + len(rows) + 1), page.width)
    sheet, kept = lay_out(grid, replace(options, sheet=page.name), expected)
    body = [values[line - top - 1] for line in sheet.lines]
    columns = [_stored([row[place] for row in body], text) for place, text in zip(kept, sheet.columns, strict=True)]
    sheet = replace(sheet, columns=tuple(columns), notices=(*notices, *sheet.notices), sheets=names)
    if not expected:
        return sheet
    texts = [column for column, cells in enumerate(columns) if cells.type == pa.string()]
    formats = column_formats(data, page.name)
    return replace(
        sheet,
        values={column: np.array([row[kept[column]] for row in body], object) for column in texts},
        formats={column: formats[left + place] for column, place in enumerate(kept) if left + place in formats},
    )


def sheet_choice(name: str | None) -> dict[str, Any]:
    """The changes to the options that read another sheet, to which the rows chosen on this one do not apply."""
    return {"sheet": name, "drop_rows": (), "keep_rows": ()}


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_unpacked_size(sum(entry.file_size for entry in archive.infolist()))
        if archive.testzip():  # also fails a part that is larger than it claims
            raise zipfile.BadZipFile
        for name in archive.namelist() if is_tightened() else ():
            check_shape(*_extent(archive.read(name)))


def _extent(sheet: bytes) -> tuple[int, int]:
    """The rows and columns that filled cells span. Calamine sets memory aside for all of them, filled or not."""
    rows = 0
    columns = set()
    for cell in _FILLED_CELL.finditer(sheet):
        rows = max(rows, int(cell[2]))
        columns.add(cell[1])
    return rows, max(map(column_number, columns), default=0)


def _choose(
    book: CalamineWorkbook,
    names: tuple[str, ...],
    visible: list[str],
    choice: str | None,
    expected: Expected | None,
) -> tuple[CalamineSheet, list[Notice]]:
    """The first sheet that is not a mere cover for a much larger one."""
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    if choice is not None:
        if choice not in names:
            raise InputError(f"The workbook has no sheet {quote(choice)}. Choose from {quoted(names, 30)}.")
        return load(choice), []
    pages = [page for page in map(load, visible or names) if page.height]
    if not pages:
        raise InputError("The workbook is empty. Choose a file that holds a table.")
    largest = max(page.height * page.width for page in pages)
    page = next(page for page in pages if page.height * page.width >= largest / 4)
    if expected and not _has_columns(page, expected):
        page = next((other for other in pages if _has_columns(other, expected)), page)
    if not (others := [other.name for other in pages if other is not page]):
        return page, []
    message = f"Read the sheet {quote(page.name)}. The workbook also has something on {quoted(others)}."
    remedies = tuple(Remedy(f"Read {quote(other)}", sheet_choice(other)) for other in others[:3])
    return page, [Notice("sheet", message, remedies=remedies)]


def _has_columns(page: CalamineSheet, expected: Expected) -> bool:
    return any(expected.is_header(map(spell, row)) for row in page.to_python(nrows=20))


def _fill_merged(values: list[list[Any]], ranges: list[Any], top: int, left: int) -> list[Notice]:
    """A cell merged down a column is shown on all its rows, but stored only on the first."""
    filled = 0
    for (first, column), (last, last_column) in ranges:
        if column == last_column and first >= top and 0 <= column - left < len(values[0]):
            for row in values[first - top + 1 : last - top + 1]:
                row[column - left] = values[first - top][column - left]
                filled += 1
    message = f"Repeated the value of merged cells on each of their rows, in {count(filled, 'cell')}."
    return [Notice("reading", message)] if filled else []


def _spell(value: object, decimal: str | None) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return spell(value).replace(".", decimal) if decimal and isinstance(value, float) else spell(value)


def _stored(values: list[Any], text: Cells) -> Cells:
    """A column of true numbers as such, since no decimal mark applies to them; any other as its text."""
    if not all(type(value) in (int, float) or value == "" for value in values):
        return text
    numbers = pa.array([None if value == "" else float(value) for value in values], pa.float64())
    try:
        return numbers.cast(pa.int64())
    except pa.ArrowInvalid:
        return numbers
