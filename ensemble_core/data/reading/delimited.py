"""Text with a separator between its values."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ensemble_core.data.reading.cells import PADDING, content
from ensemble_core.data.reading.grid import Grid, grid_of
from ensemble_core.data.reading.header import HEAD_ROWS, Expected
from ensemble_core.data.reading.layout import lay_out
from ensemble_core.data.reading.limits import MAX_BYTES, check_shape
from ensemble_core.data.reading.numbers import is_number
from ensemble_core.data.reading.sheet import Sheet, name_key
from ensemble_core.data.table import SEPARATORS, ReadOptions
from ensemble_core.errors import InputError

_HEAD_BYTES = 2**19
_UNSPLIT = "\x1f"
"""Stands in as the separator of a file with one column."""
_DECLARED = re.compile(rb'"?sep=([^\n"])"?[ ,;\t]*\n', re.IGNORECASE)
_STRAY_SEPARATOR = re.compile(r"[\t;|]|,(?! )")


def to_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text in UTF-8 with one kind of line end, and the encoding that it was in."""
    plain = data.isascii()
    if not encoding:
        # The first accent may come late, so all of a file is examined unless it has none.
        reach = _HEAD_BYTES if plain else MAX_BYTES
        found = chardet.detect(data, prefer_superset=not plain, max_bytes=reach)["encoding"]
        encoding = "utf-8" if found is None or found == "ascii" else found
    try:
        text = data if plain and encoding == "utf-8" else data.decode(encoding).removeprefix("\ufeff").encode()
        return text.replace(b"\r\n", b"\n").replace(b"\r", b"\n") if b"\r" in text else text, encoding
    except LookupError:
        raise InputError(f"There is no text encoding called {encoding!r}. Try utf-8 or cp1252.") from None
    except ValueError:
        raise InputError(
            f"The file is not text in the encoding {encoding}, nor an Excel or Parquet file. "
            "Choose another encoding, or save the table as CSV or Excel."
        ) from None


def read_delimited(text: bytes, options: ReadOptions, expected: Expected | None) -> Sheet:
    separator, first_line = options.separator, 1
    if declared := _DECLARED.match(text):
        separator, first_line = separator or declared[1].decode(), 2
        text = text[declared.end() :]
    head = _head(text, skip=max((options.header_row or 0) - first_line, 0))
    separator = _checked(separator) if separator else _find_separator(head, expected)
    grid = _split(text, head, separator or _UNSPLIT)
    grid = replace(grid, lines=grid.lines + first_line - 1)
    return lay_out(grid, replace(options, separator=separator), expected)[0]


def _checked(separator: str) -> str:
    separator = {"\\t": "\t", **{name: mark for mark, name in SEPARATORS.items()}}.get(separator, separator)
    if len(separator) != 1 or not separator.isascii() or separator in '"\n\r\0':
        raise InputError(f"{separator!r} cannot be the separator. Give one character, such as , or ; or |.")
    return separator


def _head(text: bytes, skip: int) -> list[str]:
    """The first lines that hold something, from the header on if the user named it."""
    lines, size = [], 0
    for line in islice(io.BytesIO(text), min(skip, len(text)), None):
        if not line.isspace():
            lines.append(line[:_HEAD_BYTES].decode(errors="ignore"))
            size += len(line)
        if len(lines) >= 2 * HEAD_ROWS or (size > _HEAD_BYTES and len(lines) >= 10):
            break
    return lines


def _preview(head: list[str], separator: str, skip_spaces: bool = True) -> list[list[str]]:
    rows = []
    with suppress(csv.Error):  # reported, with its line, when the whole file is split
        for row in csv.reader(head, delimiter=separator, skipinitialspace=skip_spaces):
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

    return max(previews, key=merit, default=None)


def _split(text: bytes, head: list[str], separator: str) -> Grid:
    rows = _preview(head, separator)
    usual = _usual_width(rows)
    width = max((len(row) for row in rows[:HEAD_ROWS]), default=1)
    if width > usual + 1:  # the header may be that wide, and a stray line need not be
        width = max(usual, *(len(row) for row in rows[:HEAD_ROWS] if len(row) <= 2 * usual + HEAD_ROWS))
    line_count = text.count(b"\n") + (text[-1:] != b"\n")
    if usual > 1 and not any(row[-1].strip() for row in rows if len(row) == usual):
        check_shape(line_count, usual - 1)
    else:
        check_shape(line_count, usual)

    # Arrow is many times quicker than the csv module, but sees no quotation mark that follows a space.
    padded = separator == " " or (
        any(f'{separator} "' in line for line in head) and rows != _preview(head, separator, False)
    )
    if not padded:
        with suppress(pa.ArrowInvalid):  # a row longer than a block, which an open quotation mark makes
            return _split_with_arrow(text, separator, usual, width, line_count)
    records = list(_records(text, separator))
    return grid_of("text", [row for _, row in records], [line for line, _ in records], width)


def _records(text: bytes, separator: str, first_line: int = 1) -> Iterator[tuple[int, list[str]]]:
    """Each row with its line. A row may run over several lines only if its quotation marks are in order."""
    lines = io.StringIO(text.decode()).readlines()
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    start = 0
    try:
        for row in reader:
            if reader.line_num > start + 1 or (row and "\n" in row[-1]):
                own = lines[start : reader.line_num]
                next(csv.reader(own, delimiter=separator, skipinitialspace=True, strict=True))
            yield first_line + start, row
            start = reader.line_num
    except csv.Error:
        raise InputError(
            f'Line {first_line + start} opens a quotation mark (") that is not closed where its value ends, '
            "or holds a value too long for a table. Correct that line, and try again."
        ) from None


def _split_with_arrow(text: bytes, separator: str, usual: int, width: int, line_count: int) -> Grid:
    """Arrow splits the rows of the usual width, and hands over the others."""
    others: dict[int, str] = {}

    def set_aside(row: Any) -> str:
        others[row.number - 1] = row.text
        return "skip"

    names = [str(position) for position in range(usual)]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=2**20 + usual * 2**13),
        pyarrow.csv.ParseOptions(
            delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
        ),
        pyarrow.csv.ConvertOptions(check_utf8=False, column_types=dict.fromkeys(names, pa.string())),
    )
    blank = pa.repeat("", table.num_rows)
    columns = table.columns
    del table
    for position in range(usual):  # one at a time, so that each reuses the memory of those before
        columns[position] = columns[position].combine_chunks()
    columns += [blank] * (width + 1 - usual)
    size = len(blank) + len(others)
    fields = np.full(size, usual)
    if others:
        rows = [next(iter(_preview([row], separator)), [row.strip(PADDING)]) for row in others.values()]
        odd = grid_of("text", rows, list(others), width)
        order = np.argsort(np.append(np.delete(np.arange(size), odd.lines), odd.lines), kind="stable")
        for position, extra in enumerate(odd.columns):
            columns[position] = pa.concat_arrays([columns[position], extra]).take(order)
        fields[odd.lines] = odd.fields

    spans = np.ones(size, int)
    if size != line_count or b'"' in text[text.rfind(b"\n", 0, -1) + 1 :]:
        for column in columns:
            if b"\n" in content(column):
                spans += pc.count_substring(column, "\n").to_numpy()
        spans[list(others)] = [row.count("\n") + 1 for row in others.values()]
    lines = np.cumsum(spans) - spans + 1
    if (spans > 1).any():
        pieces = io.BytesIO(text).readlines()
        for line, span in zip(lines[spans > 1], spans[spans > 1], strict=True):
            list(_records(b"".join(pieces[line - 1 : line - 1 + span]), separator, line))
    return Grid("text", columns, lines, fields)
