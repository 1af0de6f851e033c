"""Cut the table out of a grid: leave the titles, footers and blanks, and report the rows that do not fit."""

import re
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import among, is_marker, lengths
from ensemble_core.data.reading.grid import Grid
from ensemble_core.data.reading.header import HEAD_ROWS, Expected, Top, find_top, holds_values, is_word
from ensemble_core.data.reading.limits import check_shape
from ensemble_core.data.reading.sheet import Sheet, line_noun, name_columns
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice, Remedy
from ensemble_core.wording import count, places, quote

_FOOTER_ROWS = 30
_TOTAL = re.compile(
    r"(?:(?:grand |sub ?)?totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?|total g[ée]n[ée]ral"
    r"|totale|totaal|итого|всего|合计|总计|合計|總計|総計|합계) ?[:：]?",
    re.IGNORECASE,
)


def lay_out(grid: Grid, options: ReadOptions, expected: Expected | None) -> tuple[Sheet, list[int]]:
    """The table in a grid, and the positions in the grid of its columns."""
    top = find_top(grid, options.header_row, expected)
    body = grid.filled > 0
    body[: top.row + top.is_header] = False
    notices = _describe_top(grid, top, options)

    def leave_out(rows: Array, what: str, why: str = "", remedies: tuple[Remedy, ...] = ()) -> None:
        if len(rows):
            body[rows] = False
            message = f"Left out {count(len(rows), what)}{why} ({_where(grid, rows)})."
            notices.append(Notice("rows_left_out", message, remedies=remedies))

    blank = np.flatnonzero(grid.filled[: np.flatnonzero(grid.filled)[-1]] == 0)
    leave_out(blank[blank > top.row], "blank row")
    repeats = _repeats(grid, top.row, body) if top.is_header else np.array([], int)
    leave_out(repeats, "repeated header")
    if not options.keep_notes and len(notes := _notes(grid, top, body, repeats)):
        example = quote(next(filter(None, grid.row(notes[0]))))
        keep = Remedy("Keep these rows", {"keep_notes": True})
        leave_out(notes, "row", f" of notes, units or totals, such as {example}", (keep,))
    if not body.any():
        raise InputError("The file has column names but no rows under them. Choose a file with data in it.")

    usual = int(np.bincount(grid.fields[body]).argmax())
    width = min(int(grid.fields[top.row]) if top.is_header else usual, len(grid.columns) - 1)
    notices += _leave_out_long_rows(grid, top, body, width)
    rows = np.flatnonzero(body)
    header = [column[top.row].as_py() if top.is_header else "" for column in grid.columns[:width]]
    kept = _used_columns(grid, top, body, width, expected)
    check_shape(len(rows), len(kept))
    if len(kept) < width:
        notices.append(Notice("columns_left_out", f"Left out {count(width - len(kept), 'blank column')}."))
    notices += _describe_uneven_rows(grid, rows, kept[-1] + 1, max(width, usual))
    names, renamed = name_columns([header[place] for place in kept])

    unbroken = rows[-1] - rows[0] + 1 == len(rows)
    mask = None if unbroken else pa.array(body)
    columns = [grid.columns[place] for place in kept]
    sheet = Sheet(
        grid.format,
        names,
        tuple(column.slice(rows[0], len(rows)) if unbroken else column.filter(mask) for column in columns),
        grid.lines[rows],
        replace(options, header_row=int(grid.lines[top.row]) if top.is_header else 0),
        tuple(notices + renamed if top.is_header else notices),
    )
    return sheet, kept


def _where(grid: Grid, rows: Array) -> str:
    return places(grid.lines[rows], line_noun(grid.format))


def _describe_top(grid: Grid, top: Top, options: ReadOptions) -> list[Notice]:
    notices = []
    noun, line = line_noun(grid.format), int(grid.lines[top.row])
    if len(titles := np.flatnonzero(grid.filled[: top.row])):
        example = quote(next(filter(None, grid.row(titles[0]))))
        message = f"Left out {count(len(titles), noun)} above the table, such as {example} ({_where(grid, titles)})."
        first = int(grid.lines[titles[0]])
        remedy = Remedy(f"Use {noun} {first} as the header", {"header_row": first})
        notices.append(Notice("rows_left_out", message, remedies=(remedy,)))
    if not top.is_header and options.header_row is None:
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


def _repeats(grid: Grid, header: int, body: Array) -> Array:
    rows = np.flatnonzero(body & (grid.filled == grid.filled[header]))
    for column in grid.trimmed:
        if not len(rows):
            break
        rows = rows[among(column.take(rows), [column[header].as_py()])]
    return rows


def _notes(grid: Grid, top: Top, body: Array, repeats: Array) -> Array:
    """The rows that are not data: units under the header, titles between blocks, totals and footers."""
    rows = np.flatnonzero(body)
    width = int(grid.filled[top.row])
    if len(rows) < 2 or width < 2:
        return rows[:0]
    lead = next(place for place, cell in enumerate(grid.row(top.row)) if cell)
    some = grid.rows(rows[: HEAD_ROWS // 4], slice(lead, lead + HEAD_ROWS // 2))
    valued = [holds_values(cells) for cells in zip(*some, strict=True)]
    spaced = sum(" " in row[0] for row in some) > len(some) / 2
    notes = []

    units = [cell for cell, holds in zip(some[0], valued, strict=True) if holds and cell and not is_marker(cell)]
    if top.is_header and units and all(map(is_word, units)):
        labels = [place for place, holds in enumerate(valued) if not holds and some[0][place]]
        recurs = any(row[place] == some[0][place] for row in some[1:] for place in labels)
        if not recurs and (len(units) > 1 or not labels):
            notes.append(rows[0])

    # A title in mid-table stands alone on its row, and is unlike the rest of its column.
    column = grid.trimmed[lead]
    lone = rows[(grid.filled[rows] == 1) & (lengths(column)[rows] > 0)]
    lone = lone[~among(column.take(lone), _recurring(grid, lead, lone, body))]
    odd = (grid.fields[lone] == 1) | (valued[0] and width > 2) | np.isin(lone + 1, repeats)
    notes += [row for row, cell in zip(lone[odd], column.take(lone[odd]).to_pylist(), strict=True) if is_word(cell)]

    pending = []  # sparse last rows, which are a footer if a note or a blank row comes before them
    for row in rows[:0:-1][:_FOOTER_ROWS]:
        cells = grid.row(row)
        place, opening = next((place, cell) for place, cell in enumerate(cells) if cell)
        if not is_word(opening) or _recurring(grid, place, np.array([row]), body):
            break
        sparse = grid.filled[row] <= width / 2 or (opening.endswith(":") and grid.filled[row] < width)
        sparse |= valued[0] and " " in opening and grid.fields[row] < width  # a sentence with a comma in it
        total = _TOTAL.fullmatch(opening) and sum(map(is_word, cells)) == 1
        if not (total or sparse):
            break
        pending.append(row)
        unlike = (valued[0] and width > 2) or opening.endswith(":") or (" " in opening and not spaced)
        if total or not grid.filled[row - 1] or (place == lead and unlike):
            notes += pending
            pending = []
    return np.unique(np.array(notes, int))


def _recurring(grid: Grid, place: int, rows: Array, body: Array) -> set[str]:
    """The values that these rows have in a column, and that another row of data has there too."""
    if not len(rows):
        return set()
    column = grid.trimmed[place]
    others = body & among(column, set(column.take(rows).to_pylist()))
    others[rows] = False
    return set(column.filter(pa.array(others)).unique().to_pylist())


def _leave_out_long_rows(grid: Grid, top: Top, body: Array, width: int) -> list[Notice]:
    """Nothing says which of a long row's values belongs in which column."""
    overflows = np.logical_or.reduce([lengths(column) > 0 for column in grid.trimmed[width:]])
    long = np.flatnonzero(body & overflows)
    if not len(long):
        return []
    advice = "A value that holds the separator needs quotation marks around it, and every column needs a name."
    if len(long) > body.sum() / 2:
        raise InputError(
            f"Line {grid.lines[top.row]} has {count(width, 'column')}, but most rows have more values than that "
            f"({_where(grid, long)}). {advice} Correct the file, or choose another separator or header row."
        )
    body[long] = False
    message = (
        f"Left out {count(len(long), 'row')} with more values than the table's {count(width, 'column')} "
        f"({_where(grid, long)}). {advice}"
    )
    return [Notice("ragged_rows", message, doubt=True)]


def _describe_uneven_rows(grid: Grid, rows: Array, fewest: int, most: int) -> list[Notice]:
    notices = []
    advice = "Check that the other values are in the right columns."
    if len(short := rows[grid.fields[rows] < fewest]):
        message = (
            f"Kept {count(len(short), 'row')} with too few values ({_where(grid, short)}), "
            f"and read the last columns there as missing. {advice}"
        )
        notices.append(Notice("ragged_rows", message, doubt=True))
    if len(long := rows[grid.fields[rows] > most]):
        message = (
            f"Kept {count(len(long), 'row')} with too many values ({_where(grid, long)}), "
            f"because the extra ones at the end are empty. {advice}"
        )
        notices.append(Notice("ragged_rows", message, doubt=True))
    return notices


def _used_columns(grid: Grid, top: Top, body: Array, width: int, expected: Expected | None) -> list[int]:
    """All but the blank ones. Without a header, a blank column between others still counts as a position."""
    if not top.is_header and expected and width <= len(expected.table.columns):
        return list(range(width))
    used = [
        place
        for place, column in enumerate(grid.trimmed[:width])
        if (top.is_header and column[top.row].as_py()) or lengths(column)[body].any()
    ]
    return used if top.is_header else list(range(used[0], used[-1] + 1))
