"""Open a file as the analyst has it, and say what was done to it.

Each format becomes a `Sheet` of named columns; text and workbooks pass through a `Grid` of all their rows,
from which `layout` cuts the table. `kinds` then decides what each column holds.
"""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from ensemble_core.data.reading.header import Expected
from ensemble_core.data.reading.kinds import to_table
from ensemble_core.data.reading.limits import MAX_BYTES, MAX_COLUMNS
from ensemble_core.data.reading.matching import known_names
from ensemble_core.data.reading.sources import Source, name_of, open_sheet
from ensemble_core.data.table import ReadOptions, Table
from ensemble_core.errors import InputError
from ensemble_core.wording import quote

__all__ = ["MAX_BYTES", "MAX_COLUMNS", "Source", "read_like", "read_table"]

_NO_CORRECTIONS = ReadOptions()


def read_table(source: Source, options: ReadOptions = _NO_CORRECTIONS, *, name: str = "") -> Table:
    """Read a file's bytes, the file at a path, or a data frame."""
    sheet = open_sheet(source, options)
    if len(sheet.names) < 2:
        advice = "Choose the separator that the file uses, or another" if sheet.format == "text" else "Choose another"
        raise InputError(
            f"The table has only one column, {quote(sheet.names[0])}, so there is nothing to predict from. "
            f"{advice} table."
        )
    return replace(to_table(sheet, name or name_of(source)), lines=sheet.lines)


def read_like(
    source: Source,
    known: Table,
    needed: Sequence[str],
    options: ReadOptions = _NO_CORRECTIONS,
    *,
    name: str = "",
) -> tuple[Table, pd.DataFrame]:
    """Read new rows for a model of `known`, which must have the `needed` columns.

    Returns the table, in which the columns of `known` have their names, kinds and labels from there, and the
    same rows as the file has them. Of `known.frame`, only the types and categories are used, not the rows.
    """
    expected = Expected(known, tuple(needed))
    options = replace(options, missing=tuple(dict.fromkeys((*known.reading.missing, *options.missing))))
    sheet = open_sheet(source, options, expected)
    names = known_names(sheet, expected)
    table = to_table(replace(sheet, names=names), name or name_of(source), known)
    unused = set(names) - set(needed)
    notices = tuple(n for n in table.notices if not (n.columns and unused.issuperset(n.columns)))

    own_names = names if sheet.reading.header_row == 0 else sheet.names
    whole_numbers = {pa.int64(): pd.Int64Dtype()}  # a gap must not turn 7 into 7.0
    own = pa.table(list(sheet.columns), names=own_names).to_pandas(types_mapper=whole_numbers.get)
    return replace(table, notices=notices), own
