"""Cut the table out of a grid: leave the titles, footers and blanks, and report the rows that do not fit."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import lengths
from ensemble_core.data.reading.grid import Grid
from ensemble_core.data.reading.header import Expected, Top, column_names, find_top
from ensemble_core.data.reading.limits import check_shape
from ensemble_core.data.reading.notes import find_notes, repeated_headers
from ensemble_core.data.reading.sheet import SHOWN_ROWS, Sheet, keep_remedy, name_columns
from ensemble_core.data.table import ReadOptions, line_noun
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, places, quote

_ROW_NAME = "row_name"
_QUOTE_IT = "A value that holds the separator needs quotation marks around it, and every column needs a name."
_CHECK_IT = "Check that the other values are in the right columns."


def lay_out(grid: Grid, options: ReadOptions, expected: Expected | None) -> tuple[Sheet, list[int]]:
    """The table in a grid, and the positions in the grid of its columns.

    In a file to score, which is one that is `expected`, every row under the header stays, so that the
    predictions line up with the user's own file.
    """
    top = find_top(grid, options, expected)
    body = _Body(grid, top, options)
    if not expected:
        body.leave_out_notes()
    filled = body.mask & (grid.filled > 0)
    if not filled.any():
        raise InputError("The file has column names but no rows under them. Choose a file with data in it.")
    usual = int(np.bincount(grid.fields[filled]).argmax())
    width = min(int(grid.fields[top.header].max()) if top.header else usual, len(grid.columns) - 1)
    header = column_names(grid, top.header)[:width]
    if top.header and _has_row_names(grid, filled, width, usual):
        header.insert(0, _ROW_NAME)
        width = usual
        body.notices.append(_describe_row_names(int(grid.lines[top.row]), confirmed=options.header_row is not None))
        options = replace(options, kinds={_ROW_NAME: "identifier", **options.kinds})
    body.check_long_rows(width, keep=expected is not None)

    rows = np.flatnonzero(body.mask)
    kept = _used_columns(grid, top, header, body.mask, expected)
    check_shape(len(rows), len(kept))
    notices = body.notices
    if len(kept) < width:
        notices.append(Notice("columns_left_out", f"Left out {count(width - len(kept), 'blank column')}."))
    notices += _describe_uneven_rows(grid, rows, kept[-1] + 1, max(width, usual))
    names, renamed = name_columns([header[place] for place in kept])

    columns = [grid.columns[place] for place in kept]
    if rows[-1] - rows[0] + 1 == len(rows):
        columns = [column.slice(rows[0], len(rows)) for column in columns]
    else:
        mask = pa.array(body.mask)
        columns = [column.filter(mask) for column in columns]
    shown = np.array(body.left_out, int)
    left_out = zip(grid.lines[shown].tolist(), grid.rows(shown), strict=True)
    sheet = Sheet(
        grid.format,
        names,
        tuple(columns),
        grid.lines[rows],
        replace(options, header_row=int(grid.lines[top.row]) if top.header else 0),
        tuple(notices + renamed if top.header else notices),
        left_out={line: tuple(cells[place] for place in kept) for line, cells in left_out},
        header=tuple(header[place] for place in kept),
    )
    return sheet, kept


class _Body:
    """The rows of data, as a mask over the grid, with an account of those that were left out."""

    def __init__(self, grid: Grid, top: Top, options: ReadOptions) -> None:
        self.grid = grid
        self.top = top
        self.options = options
        self.wanted = np.isin(grid.lines, options.keep_rows)
        self.wanted[top.header] = False
        self.mask = self.wanted.copy()
        self.mask[top.first_data_row : np.flatnonzero(grid.filled)[-1] + 1] = True
        self.left_out: list[int] = top.header[1:]
        self.notices = _describe_top(grid, top, options)

    def leave_out_notes(self) -> None:
        grid = self.grid
        if len(blank := self._remove(np.flatnonzero(self.mask & (grid.filled == 0)))):
            self._report(blank, count(len(blank), "blank row"))
        if len(repeats := self._remove(repeated_headers(grid, self.top, self.mask))):
            self._report(repeats, count(len(repeats), "repeated header"))
        if self.options.keep_notes:
            return
        if len(notes := self._remove(find_notes(grid, self.top, self.mask & (grid.filled > 0), repeats))):
            what = f"{count(len(notes), 'row')} of notes or totals, such as {_example(grid, notes)}"
            self._report(notes, what, keep_remedy(self.options, grid.lines[notes]))

    def check_long_rows(self, width: int, keep: bool) -> None:
        """Nothing says which of a long row's values belongs in which column."""
        grid = self.grid
        overflows = np.logical_or.reduce([lengths(column) > 0 for column in grid.trimmed[width:]])
        long = np.flatnonzero(self.mask & overflows)
        if len(long) > (self.mask & (grid.filled > 0)).sum() / 2:
            raise InputError(
                f"Line {grid.lines[self.top.row]} has {count(width, 'column')}, but most rows have more values than "
                f"that ({_where(grid, long)}). {_QUOTE_IT} Correct the file, or choose another separator or header row."
            )
        if not keep and len(long := self._remove(long)):
            message = (
                f"Left out {count(len(long), 'row')} with more values than the table's {count(width, 'column')} "
                f"({_where(grid, long)}). {_QUOTE_IT}"
            )
            self.notices.append(Notice("ragged_rows", message, doubt=True))

    def _remove(self, rows: Array) -> Array:
        """Returns those that the user did not ask to keep."""
        rows = rows[~self.wanted[rows]]
        self.mask[rows] = False
        self.left_out += rows[self.grid.filled[rows] > 0][-SHOWN_ROWS:].tolist()
        return rows

    def _report(self, rows: Array, what: str, *remedies: Remedy) -> None:
        message = f"Left out {what} ({_where(self.grid, rows)})."
        self.notices.append(Notice("rows_left_out", message, remedies=remedies))


def _where(grid: Grid, rows: Array) -> str:
    return places(grid.lines[rows], line_noun(grid.format))


def _example(grid: Grid, rows: Array) -> str:
    return quote(next(filter(None, grid.row(rows[0]))))


def _describe_top(grid: Grid, top: Top, options: ReadOptions) -> list[Notice]:
    notices = []
    noun = line_noun(grid.format)
    line = int(grid.lines[top.row])
    titles = np.flatnonzero(grid.filled[: top.row])
    if len(titles := titles[~np.isin(grid.lines[titles], options.keep_rows)]):
        what = f"{count(len(titles), noun)} above the table, such as {_example(grid, titles)}"
        first = int(grid.lines[titles[0]])
        remedy = Remedy(f"Use {noun} {first} as the header", {"header_row": first})
        notices.append(Notice("rows_left_out", f"Left out {what} ({_where(grid, titles)}).", remedies=(remedy,)))
    if len(further := np.array(top.header[1:], int)):
        message = f"Read {_example(grid, further)} ({_where(grid, further)}) as part of the header, and not as data."
        notices.append(Notice("rows_left_out", message, remedies=(keep_remedy(options, grid.lines[further]),)))
    if not top.header and options.header_row is None:
        message = (
            f"{noun.title()} {line} looks like data and not like column names, "
            "so the columns are called column_1, column_2 and so on."
        )
        remedy = Remedy(f"Use {noun} {line} as the header", {"header_row": line})
        notices.append(Notice("header", message, remedies=(remedy,), doubt=not top.sure))
    elif not top.sure:
        message = f"Took {noun} {line} for the column names, though it could be a row of data."
        notices.append(Notice("header", message, remedies=(Remedy("There is no header", {"header_row": 0}),)))
    return notices


def _has_row_names(grid: Grid, filled: Array, width: int, usual: int) -> bool:
    """R writes a name before each row, and none for that column in the header."""
    if usual != width + 1 or usual >= len(grid.columns) or (grid.fields[filled] != usual).any():
        return False
    names = grid.trimmed[0].filter(pa.array(filled))
    return bool(lengths(grid.trimmed[width])[filled].any()) and len(names.unique()) == len(names) > 1


def _describe_row_names(line: int, confirmed: bool) -> Notice:
    message = (
        f"The header is one name short, so the first column was taken for row names, as R writes them, and called "
        f"{quote(_ROW_NAME)}. Check that the names stand over the right columns."
    )
    remedies = () if confirmed else (Remedy("That is right", {"header_row": line}),)
    return Notice("header", message, remedies=remedies, doubt=not confirmed)


def _describe_uneven_rows(grid: Grid, rows: Array, fewest: int, most: int) -> list[Notice]:
    notices = []
    rows = rows[grid.filled[rows] > 0]
    if len(short := rows[grid.fields[rows] < fewest]):
        message = (
            f"Kept {count(len(short), 'row')} with too few values ({_where(grid, short)}), "
            f"and read the last columns there as missing. {_CHECK_IT}"
        )
        notices.append(Notice("ragged_rows", message, doubt=True))
    if len(long := rows[grid.fields[rows] > most]):
        message = (
            f"Kept {count(len(long), 'row')} with too many values ({_where(grid, long)}), "
            f"without the extra ones at the end. {_CHECK_IT}"
        )
        notices.append(Notice("ragged_rows", message, doubt=True))
    return notices


def _used_columns(grid: Grid, top: Top, header: list[str], body: Array, expected: Expected | None) -> list[int]:
    """All but the blank ones. Without a header, a blank column between others still counts as a position."""
    if not top.header and expected and len(header) <= len(expected.table.columns):
        return list(range(len(header)))
    used = [place for place, name in enumerate(header) if name.strip() or lengths(grid.trimmed[place])[body].any()]
    return used if top.header else list(range(used[0], used[-1] + 1))
