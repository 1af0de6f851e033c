"""Rows that sum up other rows. They are found by their numbers, so their label and language do not matter.

Evidence is counted in bits: with 10 bits, an ordinary row would add up as well once in about a thousand tries.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array

_MOST_COLUMNS = 40
_ROUNDING = 0.005
"""A total may differ by this share from the sum of its parts, which were rounded one by one."""
_CHANCE_BITS = 4
"""Small counts add up by chance, and any one of many columns may: so much of a column's evidence is ignored."""
_WHOLE_BITS = 10
"""Enough if the totals account for every row above them."""
_PART_BITS = 25
"""Enough for totals of only some rows."""
_HOPELESS_BITS = -8
_TRAILING_ROWS = 4
"""How many rows may follow the last total, such as averages and counts."""
_ROWS_BETWEEN = 30
"""How many rows may lie between two groups, once there is no doubt that the table has subtotals."""
_GROUP_ROWS = (64, 5_000)
"""Small groups are looked for first, which keeps a long report quick. A total of all rows has no limit."""
_RISING_ROWS = 6
_MEAN_COLUMNS = 3
_MEAN_ROUNDING = 0.02
"""Of the mean distance from the mean. An ordinary cell is this close about once in 80 times."""


@dataclass(frozen=True)
class _Total:
    """The row `row` is the sum of the rows from `start` up to it."""

    row: int
    start: int
    bits: float
    summed: Array
    """Which columns add up."""


def find_totals(frame: pd.DataFrame) -> Array:
    """The positions of totals and subtotals, below or above their rows, and of a closing row of averages."""
    numeric = [name for name, dtype in frame.dtypes.items() if dtype == np.float64]
    columns = [frame[name].to_numpy() for name in numeric[-_MOST_COLUMNS:]]
    rows = np.arange(len(frame))
    totals: list[int] = []
    with np.errstate(all="ignore"):  # numbers near the largest float overflow, and then match nothing
        while columns and len(rows) > 2 and (found := _innermost(columns)):  # one level of totals at a time
            totals += rows[found].tolist()
            rows = np.delete(rows, found)
            columns = [np.delete(column, found) for column in columns]
    return np.array(sorted(totals), int)


def _innermost(columns: list[Array]) -> list[int]:
    sums = _Sums(columns)
    for row in range(sums.size - 1, 1, -1)[:_TRAILING_ROWS]:
        if found := _chain(sums, row) or ([row] if _is_average(columns, row) else []):
            return found
    upside_down = _Sums([column[::-1] for column in columns])
    last = sums.size - 1
    return [last - row for row in _chain(upside_down, last) or _chain(upside_down, last - 1)]


class _Sums:
    """Tells whether a row is the sum of some rows just above it."""

    def __init__(self, columns: list[Array]) -> None:
        self.columns = columns
        self.size = len(columns[0])

    def rows(self, start: int, stop: int) -> Array:
        return np.nan_to_num(np.column_stack([column[start:stop] for column in self.columns]))

    def total_at(self, row: int, of_all: bool, usual: Array | None = None) -> _Total | None:
        """The best reading of a row as a total.

        With `of_all`, its parts may be all the rows above, however many. `usual` marks the columns that the
        table's other totals sum, if it is known to have some.
        """
        cells = self.rows(row, row + 1)[0]
        if not cells.any():
            return None
        found = []
        for reach in _GROUP_ROWS:
            first = max(row - reach, 0)
            sums = np.cumsum(self.rows(first, row)[::-1], axis=0)[::-1]
            errors = np.abs(sums - cells)
            near = errors.min(axis=0) < _ROUNDING * np.abs(cells)
            starts = np.unique(errors.argmin(axis=0)[near])
            found += [self._weigh(row, first + start, errors[start], usual) for start in starts]
            if first == 0 or any(total and (usual is not None or total.bits > _WHOLE_BITS) for total in found):
                break
        if of_all and first > 0:
            sums = np.array([_sum(column[:row]) for column in self.columns])
            found.append(self._weigh(row, 0, np.abs(sums - cells), usual))
        return max(filter(None, found), key=lambda total: total.bits, default=None)

    def _weigh(self, row: int, start: int, errors: Array, usual: Array | None) -> _Total | None:
        cells = self.rows(row, row + 1)[0]
        adds_up = errors < _ROUNDING * np.abs(cells)
        bits = sum(_bits(self.columns[place], start, row, errors[place]) for place in np.flatnonzero(adds_up))
        if start > 0:
            bits -= np.log2(row - start) + 1  # any of the rows above might have been the first
        if usual is None:
            is_total = bits > 0 or adds_up[cells != 0].all()
        else:
            is_total = (adds_up & usual).sum() > (usual & (cells != 0)).sum() / 2
        return _Total(row, int(start), bits, adds_up) if is_total else None


def _sum(values: Array) -> float:
    quick = values.sum()
    return float(np.nansum(values) if np.isnan(quick) else quick)


def _bits(column: Array, start: int, row: int, error: float) -> float:
    """How unlikely it is that one cell is the sum of those above it by chance: how exactly, and how much larger."""
    total = column[row]
    parts = np.nan_to_num(column[max(start, row - _GROUP_ROWS[-1]) : row])
    if np.count_nonzero(parts) < 2 or _multiplies(column[max(row - _RISING_ROWS, 0) : row + 1]):
        return 0
    nearby = np.nan_to_num(column[max(row - _GROUP_ROWS[0], 0) : row + _GROUP_ROWS[0]])
    step = np.diff(np.unique(np.append(nearby, 0))).min()
    exactness = np.log2(abs(total) / max(error, step))
    size = np.log2(abs(total) / np.abs(parts).max())
    return max(float(exactness + 2 * size) - _CHANCE_BITS, 0)


def _multiplies(values: Array) -> bool:
    """In a series such as doses that double, every value is about the sum of those before it."""
    return len(values) > _RISING_ROWS and bool((values[1:] / values[:-1] > 1.5).all())


def _chain(sums: _Sums, last: int) -> list[int]:
    """Totals from the row `last` upwards: above each one's first part should be the total of the group before."""
    chain: list[_Total] = []
    proven = 0
    bits = best = 0.0
    usual = None
    total = sums.total_at(last, of_all=True)
    while total and bits > _HOPELESS_BITS:
        chain.append(total)
        bits += total.bits
        if total.start == 0 and bits >= _WHOLE_BITS:
            proven = len(chain)
        elif bits > max(best, _PART_BITS):
            best = bits
            proven = len(chain)
            usual = max(chain[-_ROWS_BETWEEN:], key=lambda link: link.bits).summed
        above = range(total.start - 1, 0, -1)[: _ROWS_BETWEEN if proven else _TRAILING_ROWS]
        total = next(filter(None, (sums.total_at(row, False, usual) for row in above)), None)
    return [total.row for total in chain[:proven]]


def _is_average(columns: list[Array], row: int) -> bool:
    """Whether a row has the mean of most columns. The centre of a designed experiment recurs, and is data."""
    filled = [column for column in columns if not np.isnan(column[row])]
    needed = max(_MEAN_COLUMNS, len(filled) // 2 + 1)
    for tried, column in enumerate(filled):
        if not 0 < needed <= len(filled) - tried:
            break
        mean = _sum(column[:row]) / np.count_nonzero(~np.isnan(column[:row]))
        spread = np.abs(column[max(row - _GROUP_ROWS[0], 0) : row] - mean)
        if abs(column[row] - mean) < _MEAN_ROUNDING * _sum(spread) / len(spread) and column[row] not in column[:row]:
            needed -= 1
    return needed == 0
