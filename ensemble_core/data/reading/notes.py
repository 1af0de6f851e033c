"""The rows under the header that are words about the table, and not data."""

import re
from dataclasses import dataclass

import numpy as np

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import among, lengths
from ensemble_core.data.reading.grid import Grid
from ensemble_core.data.reading.header import Top, holds_values, is_word

_FOOTER_ROWS = 30
_SAMPLE_ROWS = 25
_TOTAL = re.compile(
    r"(?:(?:grand |sub ?)?totals?|sum|average|mean|summe|gesamt(?:summe|ergebnis)?|total g[ée]n[ée]ral"
    r"|totale|totaal|итого|всего|合计|总计|合計|總計|総計|합계) ?[:：]?",
    re.IGNORECASE,
)
"""A last row that says so is no data, even if it no longer adds up. `totals` finds those that do."""


def repeated_headers(grid: Grid, top: Top, body: Array) -> Array:
    """The rows that say again what a line of the header says, as files that were joined do."""
    found = np.zeros(len(body), bool)
    for header in top.header:
        rows = np.flatnonzero(body & (grid.filled == grid.filled[header]))
        for column in grid.trimmed:
            if not len(rows):
                break
            rows = rows[among(column.take(rows), [column[header].as_py()])]
        found[rows] = True
    return np.flatnonzero(found)


def find_notes(grid: Grid, top: Top, body: Array, repeats: Array) -> Array:
    """The rows that are words about the table: titles between its blocks, and footers."""
    rows = np.flatnonzero(body)
    width = int(grid.filled[top.header or [top.row]].max())
    if len(rows) < 2 or width < 2:
        return rows[:0]
    place = next(place for place, cell in enumerate(grid.row(top.row)) if cell)
    cells = grid.trimmed[place].take(rows[:_SAMPLE_ROWS]).to_pylist()
    lead = _Lead(place, holds_values(cells), spaced=sum(" " in cell for cell in cells) > len(cells) / 2)
    return np.union1d(_titles(grid, body, lead, width, repeats), _footer(grid, body, lead, width)).astype(int)


@dataclass(frozen=True)
class _Lead:
    """The table's first column, in which a note starts."""

    place: int
    holds_values: bool
    spaced: bool
    """Most of its cells have several words."""


def _titles(grid: Grid, body: Array, lead: _Lead, width: int, repeats: Array) -> list[int]:
    """A title in mid-table stands alone on its row, and is unlike the rest of its column."""
    column = grid.trimmed[lead.place]
    lone = np.flatnonzero(body & (grid.filled == 1) & (lengths(column) > 0))
    lone = lone[~among(column.take(lone), grid.recurring(lead.place, lone, body))]
    odd = lone[(grid.fields[lone] == 1) | (lead.holds_values and width > 2) | np.isin(lone + 1, repeats)]
    return [row for row, cell in zip(odd, column.take(odd).to_pylist(), strict=True) if is_word(cell)]


def _footer(grid: Grid, body: Array, lead: _Lead, width: int) -> list[int]:
    """Sparse last rows are a footer if the first of them is worded as a note, or follows a blank row."""
    footer: list[int] = []
    pending = []
    for row in np.flatnonzero(body)[:0:-1][:_FOOTER_ROWS].tolist():
        cells = grid.row(row)
        place, opening = next((place, cell) for place, cell in enumerate(cells) if cell)
        if not is_word(opening) or grid.recurring(place, np.array([row]), body):
            break
        introduces = opening.endswith(":")
        sentence = lead.holds_values and " " in opening and grid.fields[row] < width  # one with a comma in it
        sparse = grid.filled[row] <= width / 2 or (introduces and grid.filled[row] < width) or sentence
        total = _TOTAL.fullmatch(opening) and sum(map(is_word, cells)) == 1
        if not (total or sparse):
            break
        pending.append(row)
        unlike = (lead.holds_values and width > 2) or introduces or (" " in opening and not lead.spaced)
        if total or not grid.filled[row - 1] or (place == lead.place and unlike):
            footer += pending
            pending = []
    return footer
