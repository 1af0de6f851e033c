"""Which rows hold the column names, if any do."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np

from ensemble_core.data.reading.cells import is_marker
from ensemble_core.data.reading.dates import is_date
from ensemble_core.data.reading.grid import Grid
from ensemble_core.data.reading.numbers import is_number
from ensemble_core.data.reading.sheet import name_key
from ensemble_core.data.table import ReadOptions, Table, line_noun
from ensemble_core.errors import InputError

EMPTY = "The file is empty. Choose a file that holds a table."
HEAD_ROWS = 100
_HEAD_COLUMNS = 60
_MOST_HEADER_LINES = 3
"""Qualtrics writes three: short names, the questions, and its own codes."""
_COMPARED_ROWS = 40
_CELLS_PER_LABEL = 4
_FEWEST_TABLE_ROWS = 10
"""A shorter block above a blank row is taken for details about the table."""
_YEARS = range(1900, 2101)


@dataclass(frozen=True, eq=False)
class Expected:
    """What a new file should hold: the `needed` columns of a table that was read before."""

    table: Table
    needed: tuple[str, ...]

    @cached_property
    def keys(self) -> frozenset[str]:
        return frozenset(map(name_key, self.needed))

    def is_header(self, row: Iterable[str]) -> bool:
        return len(self.keys.intersection(map(name_key, row))) > len(self.keys) / 2


@dataclass(frozen=True)
class Top:
    """Where the table starts in its grid."""

    row: int
    header_lines: int
    sure: bool = True

    @property
    def first_data_row(self) -> int:
        return self.row + self.header_lines

    @property
    def header(self) -> list[int]:
        return list(range(self.row, self.first_data_row))


def is_word(cell: str) -> bool:
    """Whether the cell holds something, and that is no number, date or mark of a gap."""
    return bool(cell) and not (is_marker(cell) or is_number(cell) or is_date(cell))


def holds_values(cells: Sequence[str]) -> bool:
    """Whether these cells are mostly numbers or dates."""
    filled = {cell: times for cell, times in Counter(cells).items() if cell and not is_marker(cell)}
    words = sum(times for cell, times in filled.items() if not (is_number(cell) or is_date(cell)))
    return bool(filled) and words <= sum(filled.values()) / 2


def holds_labels(cells: Sequence[str]) -> bool:
    """Whether a few values recur among these cells, so that a new one would stand out."""
    return len(set(cells)) <= len(cells) / _CELLS_PER_LABEL


def find_top(grid: Grid, options: ReadOptions, expected: Expected | None) -> Top:
    """A header may go on for a line or two: with units, or with a survey's questions and their parts."""
    top = _find_names(grid, options.header_row, expected)
    if not top.header or options.keep_notes:
        return top

    def goes_on(row: int) -> bool:
        return row < len(grid.lines) and grid.lines[row] not in options.keep_rows and _is_unlike_data(grid, row)

    if options.header_row is None and _is_under_groups(grid, top.row) and goes_on(top.row):
        top = Top(top.row - 1, 2)
    while top.header_lines < _MOST_HEADER_LINES and goes_on(top.first_data_row):
        top = replace(top, header_lines=top.header_lines + 1)
    return top


def column_names(grid: Grid, header: list[int]) -> list[str]:
    """The header's first line. Where one name stands over several columns, the second line tells them apart."""
    names = [column[header[0]].as_py() if header else "" for column in grid.columns]
    if len(header) < 2:
        return names
    parts = grid.row(header[1])
    groups = grid.row(header[0])
    for place in range(1, len(groups)):
        if parts[place] and parts[place - 1] and not groups[place]:
            groups[place] = groups[place - 1]
    sizes = Counter(groups)
    return [
        name if group and sizes[group] == 1 else " - ".join(filter(None, (group, part)))
        for name, group, part in zip(names, groups, parts, strict=True)
    ]


def _is_under_groups(grid: Grid, row: int) -> bool:
    """Whether the row above has the very name of a column that this row leaves blank, or calls as it does another."""
    if row == 0 or grid.filled[row - 1] < 2 or any(cell.endswith(":") for cell in grid.row(row - 1)):
        return False
    parts = grid.row(row)
    times = Counter(parts)
    names = zip(grid.row(row - 1), parts, column_names(grid, [row - 1, row]), strict=True)
    return any(above == name.strip() != "" and (not part or times[part] > 1) for above, part, name in names)


def _is_unlike_data(grid: Grid, row: int) -> bool:
    """Whether a row has words over numbers and new words over labels, and nothing that the rows below have."""
    cells = [column[row].as_py() for column in grid.trimmed[:_HEAD_COLUMNS]]
    if any(cell and not (is_marker(cell) or is_word(cell)) for cell in cells):
        return False
    if set("".join(grid.row(row))) == {"-"}:
        return True  # a rule under the names, or units where there are none
    below = np.arange(len(grid.lines)) > row
    sample = grid.rows(np.flatnonzero(below & (grid.filled > 0))[:_COMPARED_ROWS], slice(_HEAD_COLUMNS))
    over_values = over_labels = over_text = 0
    for place, (cell, *others) in enumerate(zip(cells, *sample, strict=True)):
        column = list(filter(None, others))
        if not cell or is_marker(cell) or not column:
            continue
        if holds_values(column):
            over_values += 1
        elif set(column) == {cell} and len(column) < len(sample):
            continue  # a survey's tick box, which repeats its own name where it was ticked
        elif cell in column:
            return False
        elif not holds_labels(column):
            over_text += 1
        elif grid.recurring(place, np.array([row]), below):
            return False
        else:
            over_labels += 1
    # One odd word may be a slip in a row of data, unless it is all that the row has: a lone unit.
    return over_values + over_labels > 1 or (over_values == 1 and not over_text)


def _find_names(grid: Grid, header_row: int | None, expected: Expected | None) -> Top:
    used = np.flatnonzero(grid.filled)
    if not len(used):
        raise InputError(EMPTY)
    if header_row:
        if not len(found := used[grid.lines[used] == header_row]):
            noun = line_noun(grid.format)
            raise InputError(
                f"There is nothing on {noun} {header_row}, so it cannot be the header. "
                f"Choose the {noun} with the column names, or 0 if there is none."
            )
        return Top(int(found[0]), 1)

    head = used[:HEAD_ROWS]
    if expected and header_row is None:
        for row in head[: np.argmax(grid.filled[head]) + 10].tolist():
            if expected.is_header(grid.row(row)):
                return Top(row, 1)
    rows = grid.rows(head, slice(_HEAD_COLUMNS))
    last = len(grid.columns) - 2  # where a target tends to be; the one after it holds the excess
    if last >= _HEAD_COLUMNS:
        rows = [row + end for row, end in zip(rows, grid.rows(head, slice(last, last + 1)), strict=True)]
    after_gap = (np.diff(head, prepend=head[0]) > 1).tolist()
    first = _first_wide_row(rows, grid.fields[head].tolist(), after_gap)
    if header_row == 0 or (expected and expected.table.reading.header_row == 0):
        return Top(int(head[first]), 0)

    valued = [place for place, cells in enumerate(zip(*rows[first:][-30:], strict=True)) if holds_values(cells)]
    named = _words_over_values(rows, valued, after_gap)
    if named is not None:
        return Top(int(head[named]), 1)
    for_header, against = _votes(rows[first], rows[first + 1 :], valued)
    sure = min(for_header, against) * 3 < max(for_header, against)
    return Top(int(head[first]), int(for_header >= against), sure)


def _first_wide_row(rows: list[list[str]], fields: list[int], after_gap: list[bool]) -> int:
    """Skip titles: rows that start with a word and fill little of the table's width."""
    sizes = [sum(map(bool, row)) for row in rows]
    usual = sorted(sizes)[len(sizes) * 3 // 4]
    full = next(index for index, size in enumerate(sizes) if size >= usual)
    if after_gap[full] and all(map(is_word, filter(None, rows[full]))) and not rows[0][usual - 1]:
        return full  # a narrower block of details, set off by a blank row
    for index, row in enumerate(rows):
        opening = next(filter(None, row), "")
        narrow = sizes[index] <= usual / 2 or (opening.endswith(":") and sizes[index] < usual)
        if not narrow or (not is_word(opening) and fields[index] > 1):
            return index
    return 0


def _words_over_values(rows: list[list[str]], valued: list[int], after_gap: list[bool]) -> int | None:
    """The widest row with words where the rows below have numbers or dates, and only titles above it."""
    best = None
    widest = 0
    data_rows = 0
    for index, row in enumerate(rows[:-1]):
        size = sum(map(bool, row))
        if best is not None and rows[best] == row:
            break
        # A row of group names repeats itself; the names under it do not.
        regroups = best == index - 1 and len(set(rows[index - 1])) <= len(set(row)) / 2 + 1 < len(set(row))
        if size > widest or (size == widest and (regroups or (after_gap[index] and data_rows < _FEWEST_TABLE_ROWS))):
            cells = [row[place] for place in valued if row[place]]
            if size > 1 and sum(map(is_word, cells)) > len(cells) / 2:
                best = index
            elif best is not None and size > 2 * sum(map(bool, rows[best])):
                best = None if _names_numbers(row) or all(map(is_word, filter(None, row))) else best
        data_rows += size >= widest
        widest = max(widest, size)
    return best


def _names_numbers(row: list[str]) -> bool:
    """Whether a row counts upwards, as columns named after years or positions do."""
    numbers = [int(cell) for cell in row if re.fullmatch(r"[0-9]{1,4}", cell)]
    if any(not is_word(cell) and not cell.isdigit() for cell in row if cell) or len(numbers) < 2:
        return False
    if all(number in _YEARS for number in numbers):
        return all(earlier < later for earlier, later in pairwise(numbers))
    return len(numbers) > 2 and numbers[0] <= 1 and all(b == a + 1 for a, b in pairwise(numbers))


def _votes(row: list[str], below: list[list[str]], valued: list[int]) -> tuple[int, int]:
    """How many cells of a row are unlike their column, and how many are like it."""
    below = [other for other in below if other != row]
    counting = _names_numbers(row)
    unlike = like = 0
    for place, cell in enumerate(row):
        column = [other[place] for other in below if other[place]]
        if not cell or is_marker(cell):
            continue
        if not is_word(cell):
            if place in valued and (not counting or cell in column):
                like += 1
            else:
                unlike += 1
        elif place in valued:
            unlike += 2
        elif cell in column:
            like += 1
        elif holds_labels(column):
            unlike += 1
    return unlike, like
