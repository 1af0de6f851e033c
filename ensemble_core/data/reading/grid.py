"""Every row of a file as text, titles and footers included."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import PADDING, Cells, among, from_strings, lengths, trim
from ensemble_core.data.reading.limits import check_shape
from ensemble_core.data.table import Format


@dataclass(frozen=True, eq=False)
class Grid:
    """Short rows are padded with empty cells. All that a long row has too many is in the last column."""

    format: Format
    columns: Sequence[Cells]
    lines: Array
    """The line on which each row starts, counted from 1."""
    fields: Array
    """How many values each row had, empty ones included."""

    @cached_property
    def trimmed(self) -> list[Cells]:
        return [trim(column) for column in self.columns]

    @cached_property
    def filled(self) -> Array:
        """How many cells of each row hold something."""
        total = np.zeros(len(self.lines), np.int16)
        for column in self.trimmed:
            total += lengths(column) > 0
        return total

    def row(self, index: int) -> list[str]:
        return [column[index].as_py() for column in self.trimmed]

    def rows(self, indices: Array, columns: slice = slice(None)) -> list[list[str]]:
        chosen = pa.array(indices, pa.int64())
        picked = [column.take(chosen).to_pylist() for column in self.trimmed[columns]]
        return [list(row) for row in zip(*picked, strict=True)]

    def recurring(self, place: int, rows: Array, within: Array) -> set[str]:
        """The values that these rows have in a column, and that another row of the mask `within` has there too."""
        if not len(rows):
            return set()
        column = self.trimmed[place]
        others = within & among(column, set(column.take(rows).to_pylist()))
        others[rows] = False
        return set(column.filter(pa.array(others)).unique().to_pylist())


def grid_of(format: Format, rows: Sequence[Sequence[str]], lines: Sequence[int], width: int) -> Grid:
    """A grid with `width` columns, and one more for the excess."""
    check_shape(len(rows), width - 1)  # the last may be the empty one after a closing separator
    padded = [row if len(row) >= width else [*row, *[""] * (width - len(row))] for row in rows]
    columns = [from_strings([row[position] for row in padded]) for position in range(width)]
    excess = from_strings(["".join(row[width:]).strip(PADDING) for row in rows])
    return Grid(format, [*columns, excess], np.array(lines, int), np.array([len(row) for row in rows], int))
