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
"""Small counts add up by chance, so this much of each column's evidence is ignored."""
_WHOLE_BITS = 10
"""Enough if the totals account for every row above them."""
_PART_BITS = 25
"""Enough for totals of only some rows."""
_HOPELESS_BITS = -8
_TRAILING_ROWS = 4
"""How many rows may follow the last total, such as averages and counts."""
_ROWS_BETWEEN = 30
"""How many rows may lie between two groups, once there is no doubt that the table has subtotals."""
_NEAR_ROWS = 64
_FAR_ROWS = 5_000
"""The most rows under one subtotal. A total of all rows has no limit."""
_RISING_ROWS = 6
_RISING_FACTOR = 1.5
_MEAN_COLUMNS = 3
_MEAN_TRIED = 5
"""A row of averages must have the mean in so many of so many columns."""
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
    last_rows = range(sums.size - 1, 1, -1)[:_TRAILING_ROWS]
    if found := max((_chain(sums, row) for row in last_rows), key=len):
        return found
    if found := [row for row in last_rows if _is_average(columns, row)]:
        return found
    upside_down = _Sums([column[::-1] for column in columns])
    last = sums.size - 1
    return [last - row for row in _chain(upside_down, last) or _chain(upside_down, last - 1)]


class _Sums:
    """Tells whether a row is the sum of some rows just above it."""

    def __init__(self, columns: list[Array]) -> None:
        self.columns = columns
        self.size = len(columns[0])

    def total_at(self, row: int, usual: Array | None = None) -> _Total | None:
        """The best reading of a row as a total. `usual` marks the columns that the table's other totals sum."""
        near = self._rows(row - _NEAR_ROWS, row + 1)
        found = self._groups(row, near, usual)
        # Only a row that stands out can sum more rows than these, which spares ordinary tables the search.
        stands_out = (np.abs(near[-1]) > np.abs(near[:-1]).max(axis=0)).any()
        if row > _NEAR_ROWS and stands_out and not any(total.bits > _WHOLE_BITS for total in found):
            found += self._groups(row, self._rows(row - _FAR_ROWS, row + 1), usual)
            if row > _FAR_ROWS and usual is None:
                errors = np.abs(near[-1] - [_sum(column[:row]) for column in self.columns])
                found += self._weigh(row, 0, near[-1], errors, usual)
        return max(found, key=lambda total: total.bits, default=None)

    def _rows(self, start: int, stop: int) -> Array:
        return _gaps_as_zero(np.array([column[max(start, 0) : stop] for column in self.columns]).T)

    def _groups(self, row: int, block: Array, usual: Array | None) -> list[_Total]:
        """For each column, the start from which a block's rows add up to its last one, if there is such a start."""
        cells = block[-1]
        errors = np.abs(np.cumsum(block[-2::-1], axis=0)[::-1] - cells)
        adds_up = errors < _ROUNDING * np.abs(cells)
        starts = set(errors.argmin(axis=0)[adds_up.any(axis=0)].tolist())
        first = row - len(errors)
        return [total for start in starts for total in self._weigh(row, first + start, cells, errors[start], usual)]

    def _weigh(self, row: int, start: int, cells: Array, errors: Array, usual: Array | None) -> list[_Total]:
        """This reading, if it is worth following."""
        adds_up = errors < _ROUNDING * np.abs(cells)
        bits = 0.0
        if row - start > 1:
            each = [_bits(self.columns[place], start, row, errors[place]) for place in np.flatnonzero(adds_up)]
            bits += np.unique(np.round(each, 3)).sum()  # columns in proportion say the same thing, and count once
        bits -= np.log2(np.count_nonzero(cells) / max(int(adds_up.sum()), 1) or 1)  # any column might have added up
        if start > 0:
            bits -= np.log2(row - start) + 1  # any of the rows above might have been the first
        if usual is None:
            is_total = bits > 0 or adds_up[cells != 0].all()
        else:
            is_total = (adds_up & usual).sum() > (usual & (cells != 0)).sum() / 2
        return [_Total(row, start, float(bits), adds_up)] if is_total else []


def _gaps_as_zero(values: Array) -> Array:
    return np.where(np.isnan(values), 0, values)


def _sum(values: Array) -> float:
    quick = values.sum()
    return float(np.nansum(values) if np.isnan(quick) else quick)


def _bits(column: Array, start: int, row: int, error: float) -> float:
    """How unlikely it is that one cell is the sum of those above it by chance: how exactly, and how much larger."""
    total = column[row]
    parts = _gaps_as_zero(column[max(start, row - _FAR_ROWS) : row])
    if np.count_nonzero(parts) < 2 or _multiplies(column[max(row - _RISING_ROWS, 0) : row + 1]):
        return 0
    nearby = _gaps_as_zero(column[max(row - _NEAR_ROWS, 0) : row + _NEAR_ROWS])
    step = np.diff(np.unique(np.append(nearby, 0))).min()
    largest = parts[np.abs(parts).argmax()]
    rest = min(abs(total), abs(total - largest))  # a mere repeat of one large amount proves nothing
    exactness = np.log2(rest / max(error, step))
    size = np.log2(abs(total / largest))
    return max(float(exactness + 2 * size) - _CHANCE_BITS, 0)


def _multiplies(values: Array) -> bool:
    """In a series such as doses that double, every value is about the sum of those before it."""
    return len(values) > _RISING_ROWS and bool((values[1:] / values[:-1] > _RISING_FACTOR).all())


def _chain(sums: _Sums, last: int) -> list[int]:
    """Totals from the row `last` upwards: above each one's first part should be the total of the group before."""
    chain: list[_Total] = []
    proven = 0
    bits = best = 0.0
    usual = None
    total = sums.total_at(last)
    while total and bits > _HOPELESS_BITS:
        if chain and not proven and not (total.summed & chain[-1].summed).any():
            break
        chain.append(total)
        bits += total.bits
        if total.start == 0 and bits >= _WHOLE_BITS:
            proven = len(chain)
        elif bits > max(best, _PART_BITS):
            best = bits
            proven = len(chain)
            usual = max(chain[-_ROWS_BETWEEN:], key=lambda link: link.bits).summed
        above = range(total.start - 1, 0, -1)[: _ROWS_BETWEEN if proven else _TRAILING_ROWS]
        total = next(filter(None, (sums.total_at(row, usual) for row in above)), None)
    return [total.row for total in chain[:proven]]


def _is_average(columns: list[Array], row: int) -> bool:
    """Whether a row has the mean of most columns. The centre of a designed experiment recurs, and is data."""
    filled = [column for column in columns if not np.isnan(column[row])][-_MEAN_TRIED:]
    needed = _MEAN_COLUMNS
    for tried, column in enumerate(filled):
        if not 0 < needed <= len(filled) - tried:
            break
        needed -= int(_is_mean(column[row], column[:row]))
    return needed == 0


def _is_mean(value: float, above: Array) -> bool:
    """To the last digit that is written, and far nearer than the other cells are."""
    mean = _sum(above) / (len(above) - np.count_nonzero(np.isnan(above)) or np.nan)
    distances = np.abs(above[-_NEAR_ROWS:] - mean)
    decimals = len(f"{value:.6f}".rstrip("0").partition(".")[2])
    tolerance = min(10.0**-decimals, _MEAN_ROUNDING * _sum(distances) / len(distances))
    return abs(value - mean) < tolerance and value not in above
