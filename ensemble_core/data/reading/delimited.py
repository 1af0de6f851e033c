"""Text with a separator between its values."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ensemble_core.data.reading.cells import PADDING, content
from ensemble_core.data.reading.grid import Grid, grid_of
from ensemble_core.data.reading.header import HEAD_ROWS, Expected
from ensemble_core.data.reading.layout import lay_out
from ensemble_core.data.reading.limits import check_shape
from ensemble_core.data.reading.numbers import is_number
from ensemble_core.data.reading.quotes import drop_stray_quotes
from ensemble_core.data.reading.sheet import Sheet, name_key
from ensemble_core.data.table import SEPARATORS, ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice
from ensemble_core.wording import places

_HEAD_BYTES = 2**19
_UNSPLIT = "\x1f"
"""Stands in as the separator of a file with one column."""
_DECLARED = re.compile(rb'"?sep=([^\n"])"?[ ,;\t]*\n', re.IGNORECASE)
_SPACES_AT_END = re.compile(rb"(?<! ) +$", re.MULTILINE)
_STRAY_SEPARATOR = re.compile(r"[\t;|]|,(?! )")


def read_delimited(text: bytes, options: ReadOptions, expected: Expected | None) -> Sheet:
    separator = options.separator
    first_line = 1
    if declared := _DECLARED.match(text):
        separator = separator or declared[1].decode()
        first_line = 2
        text = text[declared.end() :]
    head = _head(text, skip=max((options.header_row or 0) - first_line, 0))
    separator = _checked(separator) if separator else _find_separator(head, expected)
    if separator == " ":
        text = _SPACES_AT_END.sub(b"", text)  # they part nothing
        head = [line.rstrip() + "\n" for line in head]
    grid, strays = _split(text, head, separator or _UNSPLIT)
    grid = replace(grid, lines=grid.lines + first_line - 1)
    sheet, _ = lay_out(grid, replace(options, separator=separator), expected)
    if not strays:
        return sheet
    where = places([line + first_line - 1 for line in strays], "line")
    message = f'Ignored a quotation mark (") that opens a value and is not closed in its row ({where}).'
    return replace(sheet, notices=(*sheet.notices, Notice("quotes", message)))


def _checked(separator: str) -> str:
    separator = {"\\t": "\t", **{name: mark for mark, name in SEPARATORS.items()}}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\n\r\0':
        raise InputError(f"{separator!r} cannot be the separator. Give one character, such as , or ; or |.")
    return separator


def _head(text: bytes, skip: int) -> list[str]:
    """The first lines that hold something, from the header on if the user named it."""
    lines = []
    size = 0
    for line in islice(io.BytesIO(text), min(skip, len(text)), None):
        if not line.isspace():
            lines.append(line[:_HEAD_BYTES].decode(errors="ignore"))
            size += len(line)
        if len(lines) >= 2 * HEAD_ROWS or (size > _HEAD_BYTES and len(lines) >= 10):
            break
    return lines


def _preview(head: list[str], separator: str, skip_spaces: bool = True) -> list[list[str]]:
    text, _ = drop_stray_quotes("".join(head).encode(), separator)
    return _parse(text.decode(), separator, skip_spaces)


def _parse(text: str, separator: str, skip_spaces: bool = True) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # reported, with its line, when the whole file is split
        for row in csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=skip_spaces):
            rows.append(row)
    return rows


def _usual_width(rows: list[list[str]]) -> int:
    widths = Counter(len(row) for row in rows if len(row) > 1)
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _find_separator(head: list[str], expected: Expected | None) -> str | None:
    """The one that gives even rows of clean values.

    `csv.Sniffer` gives up on a short table under a title, and takes decimal commas for separators.
    """
    if expected and len(expected.needed) == 1 and head and name_key(head[0]) in expected.keys:
        return None
    previews = {mark: _preview(head, mark) for mark in SEPARATORS if any(mark in line for line in head)}
    previews = {mark: rows for mark, rows in previews.items() if sum(len(row) > 1 for row in rows) > len(rows) / 5}

    def merit(mark: str) -> tuple[bool, float]:
        rows = previews[mark]
        width = _usual_width(rows)
        even = sum(len(row) == width for row in rows) / len(rows)
        cells = [cell for row in rows[-20:] for cell in row[:50]]
        clean = sum(not _STRAY_SEPARATOR.search(cell) or is_number(cell) for cell in cells) / len(cells)
        return even == 1, even + clean / 2

    if previews:
        return max(previews, key=merit)
    return " " if _is_spaced(head) else None


def _is_spaced(head: list[str]) -> bool:
    """Whether spaces part every row under the first into the same three values or more, as R writes a table."""
    widths = {sum(map(bool, row)) for row in _preview(head, " ")[1:]}
    return len(widths) == 1 and widths.pop() > 2


def _split(text: bytes, head: list[str], separator: str) -> tuple[Grid, list[int]]:
    """Every row, and the lines on which a stray quotation mark was ignored."""
    rows = _preview(head, separator)
    usual = _usual_width(rows)
    width = max([usual, *map(len, rows[:HEAD_ROWS])])
    if width > usual + 1:  # the header may be that wide, and a stray line need not be
        width = max(usual, *(len(row) for row in rows[:HEAD_ROWS] if len(row) <= 2 * usual + HEAD_ROWS))
    line_count = _count_lines(text)
    if usual > 1 and not any(row[-1].strip() for row in rows if len(row) == usual):
        check_shape(line_count, usual - 1)
    else:
        check_shape(line_count, usual)

    # Arrow is many times quicker than the csv module, but sees no quotation mark that follows a space.
    padded = separator == " " or (
        any(f'{separator} "' in line for line in head) and rows != _preview(head, separator, False)
    )
    grid = None if padded else _split_with_arrow(text, separator, usual, width, line_count)
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :]
    if grid and len(grid.lines) == line_count and not drop_stray_quotes(last_line, separator)[1]:
        return grid, []  # each line is a row, so no quotation mark was left open
    text, strays = drop_stray_quotes(text, separator)
    if strays and not padded:
        grid = _split_with_arrow(text, separator, usual, width, line_count)
    return grid or _split_with_csv(text, separator, width), strays


def _count_lines(text: bytes) -> int:
    """Four times as quick as `bytes.count`, which would take a twentieth of the whole reading."""
    codes = np.frombuffer(text, np.uint8)
    pieces = np.array_split(codes, len(codes) // _HEAD_BYTES + 1)
    ends = sum(int(np.count_nonzero(piece == ord("\n"))) for piece in pieces)
    return ends if text.endswith(b"\n") else ends + 1


def _split_with_csv(text: bytes, separator: str, width: int) -> Grid:
    reader = csv.reader(io.StringIO(text.decode()), delimiter=separator, skipinitialspace=True)
    rows = []
    lines = [1]
    try:
        for row in reader:
            rows.append(row)
            lines.append(reader.line_num + 1)
    except csv.Error:
        raise InputError(f"Line {lines[-1]} holds a value too long for a table. Correct it, and try again.") from None
    return grid_of("text", rows, lines[:-1], width)


def _split_with_arrow(text: bytes, separator: str, usual: int, width: int, line_count: int) -> Grid | None:
    """Arrow splits the rows of the usual width, and hands over the others. None if a row is too long for it."""
    others: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        others[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(usual)]
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(text),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**20 + usual * 2**13),
            pyarrow.csv.ParseOptions(
                delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    blank = pa.repeat("", table.num_rows)
    columns = table.columns
    del table
    for position in range(usual):  # one at a time, so that each reuses the memory of those before
        columns[position] = columns[position].combine_chunks()
    columns += [blank] * (width + 1 - usual)
    size = len(blank) + len(others)
    fields = np.full(size, usual)
    if others:
        rows = [next(iter(_parse(row, separator)), [row.strip(PADDING)]) for row in others.values()]
        odd = grid_of("text", rows, list(others), width)
        order = np.argsort(np.append(np.delete(np.arange(size), odd.lines), odd.lines), kind="stable")
        for position, extra in enumerate(odd.columns):
            columns[position] = pa.concat_arrays([columns[position], extra]).take(order)
        fields[odd.lines] = odd.fields

    spans = np.ones(size, int)
    if size != line_count:
        for column in columns:
            if b"\n" in content(column):
                spans += pc.count_substring(column, "\n").to_numpy()
        spans[list(others)] = [row.count("\n") + 1 for row in others.values()]
    return Grid("text", columns, np.cumsum(spans) - spans + 1, fields)
