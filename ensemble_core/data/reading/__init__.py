"""Open a file as the analyst has it, and say what was done to it.

Each format becomes a `Sheet` of named columns; text and workbooks pass through a `Grid` of all their rows,
from which `layout` cuts the table. `kinds` then decides what each column holds, and `totals` finds the rows
that only add up others.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemble_core.arrays import Array
from ensemble_core.data.reading.header import Expected
from ensemble_core.data.reading.kinds import to_table
from ensemble_core.data.reading.limits import MAX_BYTES, MAX_COLUMNS
from ensemble_core.data.reading.matching import known_names
from ensemble_core.data.reading.number_formats import NumberFormat
from ensemble_core.data.reading.sheet import SHOWN_ROWS, Sheet, keep_remedy
from ensemble_core.data.reading.sources import Source, name_of, open_sheet
from ensemble_core.data.reading.stored import as_text
from ensemble_core.data.reading.totals import find_totals
from ensemble_core.data.table import ReadOptions, Table, line_noun
from ensemble_core.errors import InputError
from ensemble_core.notices import Notice
from ensemble_core.wording import count, places, quote

__all__ = ["MAX_BYTES", "MAX_COLUMNS", "Source", "read_like", "read_table"]

_NO_CORRECTIONS = ReadOptions()


class Original(NamedTuple):
    """Rows as their file has them."""

    cells: pd.DataFrame
    formats: dict[int, NumberFormat]
    """By column, how a workbook shows them."""


def read_table(source: Source, options: ReadOptions = _NO_CORRECTIONS, *, name: str = "") -> Table:
    """Read a file's bytes, the file at a path, or a data frame."""
    sheet = open_sheet(source, options)
    if len(sheet.names) < 2:
        advice = "Choose the separator that the file uses, or another" if sheet.format == "text" else "Choose another"
        raise InputError(
            f"The table has only one column, {quote(sheet.names[0])}, so there is nothing to predict from. "
            f"{advice} table."
        )
    table = to_table(sheet, name or name_of(source))
    rest = _without_dropped(sheet if options.keep_notes else _without_totals(sheet, table))
    if rest is not sheet:
        table = to_table(rest, table.name)  # a row that is gone may have decided the kind of a column
    return replace(table, lines=rest.lines, left_out=rest.left_out)


def read_like(
    source: Source,
    known: Table,
    needed: Sequence[str],
    options: ReadOptions = _NO_CORRECTIONS,
    *,
    name: str = "",
) -> tuple[Table, Original]:
    """Read new rows for a model of `known`, which must have the `needed` columns.

    Returns the table, in which the columns of `known` have their names, kinds and labels from there, and the
    same rows as the file has them, blank ones too.
    Of `known.frame`, only the types and categories are used, not the rows.
    """
    expected = Expected(known, tuple(needed))
    options = replace(options, missing=tuple(dict.fromkeys((*known.reading.missing, *options.missing))))
    sheet = _without_dropped(open_sheet(source, options, expected))
    names = known_names(sheet, expected)
    table = to_table(replace(sheet, names=names), name or name_of(source), known)
    unused = set(names) - set(needed)
    notices = tuple(n for n in table.notices if not (n.columns and unused.issuperset(n.columns)))

    own_names = names if sheet.reading.header_row == 0 else sheet.header or sheet.names
    whole_numbers = {pa.int64(): pd.Int64Dtype()}  # a gap must not turn 7 into 7.0
    cells = pa.table(list(sheet.columns), names=sheet.names).to_pandas(types_mapper=whole_numbers.get)
    for place, values in sheet.values.items():
        cells.isetitem(place, pd.Series(values, dtype=object))
    own = Original(cells.set_axis(list(own_names), axis=1), sheet.formats)
    return replace(table, notices=notices, lines=sheet.lines, left_out=sheet.left_out), own


def _without_totals(sheet: Sheet, table: Table) -> Sheet:
    totals = find_totals(table.frame)
    totals = totals[~np.isin(sheet.lines[totals], sheet.reading.keep_rows)]
    return _without(sheet, totals, "with the totals or averages of other rows", can_keep=True) if len(totals) else sheet


def _without_dropped(sheet: Sheet) -> Sheet:
    """Without the rows that the user chose to leave out."""
    options = sheet.reading
    noun = line_noun(sheet.format)
    last = max([sheet.lines[-1], *sheet.left_out])
    if absent := [line for line in options.drop_rows if not 1 <= line <= last]:
        raise InputError(f"There is no {noun} {absent[0]} to leave out. The table ends at {noun} {last}.")
    if both := sorted(set(options.drop_rows) & set(options.keep_rows)):
        raise InputError(f"You asked both to keep and to leave out {places(both, noun)}. Choose one.")
    rows = np.flatnonzero(np.isin(sheet.lines, options.drop_rows))
    if len(rows) == len(sheet.lines):
        raise InputError("That would leave out every row. Keep some.")
    return _without(sheet, rows, "as you asked") if len(rows) else sheet


def _without(sheet: Sheet, rows: Array, why: str, can_keep: bool = False) -> Sheet:
    lines = sheet.lines[rows]
    message = f"Left out {count(len(rows), 'row')} {why} ({places(lines, line_noun(sheet.format))})."
    notice = Notice("rows_left_out", message, remedies=(keep_remedy(sheet.reading, lines),) if can_keep else ())
    shown = rows[-SHOWN_ROWS:]
    cells = zip(*(as_text(column.take(shown)).to_pylist() for column in sheet.columns), strict=True)
    others = np.delete(np.arange(len(sheet.lines)), rows)
    return replace(
        sheet,
        columns=tuple(column.take(others) for column in sheet.columns),
        lines=sheet.lines[others],
        values={place: values[others] for place, values in sheet.values.items()},
        notices=(*sheet.notices, notice),
        left_out=sheet.left_out | dict(zip(sheet.lines[shown].tolist(), cells, strict=True)),
    )
