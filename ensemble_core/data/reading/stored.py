"""Data frames and Parquet files, whose columns come with names and types."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, from_strings, spell
from ensemble_core.data.reading.limits import check_shape, check_unpacked_size, most_unpacked_bytes
from ensemble_core.data.reading.parquet import unpacked_size
from ensemble_core.data.reading.sheet import Sheet, name_columns
from ensemble_core.data.table import Format, ReadOptions
from ensemble_core.errors import InputError


def read_frame(frame: pd.DataFrame, options: ReadOptions) -> Sheet:
    """An index with a name is data, and becomes a column."""
    check_shape(*frame.shape)
    if named := [name for name in frame.index.names if name is not None and name not in frame.columns]:
        frame = frame.reset_index(named)
    header = [
        " ".join(map(spell, name)).strip() if isinstance(name, tuple) else "" if pd.isna(name) else spell(name)
        for name in frame.columns
    ]
    return _sheet("frame", header, [_to_arrow(values) for _, values in frame.items()], options)


def _to_arrow(values: pd.Series) -> Cells:
    if not isinstance(values.dtype, pd.PeriodDtype | pd.IntervalDtype):
        try:
            cells = pa.array(values, from_pandas=True)
            if not isinstance(getattr(cells.type, "value_type", None), pa.BaseExtensionType):
                return cells
        except pa.ArrowException, OverflowError, TypeError, ValueError:
            pass  # values of several types, or of one that Arrow lacks, are read from their spelling
    gone = values.isna().to_numpy()
    return from_strings([None if missing else spell(v) for v, missing in zip(values, gone, strict=True)])


def read_parquet(data: bytes, options: ReadOptions) -> Sheet:
    import pyarrow.parquet

    try:
        file = pyarrow.parquet.ParquetFile(pa.BufferReader(data))
        check_shape(file.metadata.num_rows, len(file.schema_arrow))
        check_unpacked_size(unpacked_size(data, most_unpacked_bytes()))
        table = file.read()
        table.validate(full=True)
        names = table.column_names
    except pa.ArrowException, OSError, UnicodeError:
        raise InputError("The Parquet file is damaged or incomplete. Export it again.") from None
    kept = [place for place, name in enumerate(names) if not name.startswith("__index_level_")]
    return _sheet("parquet", [names[place] for place in kept], [_column(table, place) for place in kept], options)


def _column(table: pa.Table, place: int) -> Cells:
    """Only pandas can read its periods and intervals, which are stored as plain counts."""
    field = table.field(place)
    extension = getattr(field.type, "extension_name", "") or (field.metadata or {}).get(b"ARROW:extension:name", b"")
    if extension in ("pandas.period", "pandas.interval", b"pandas.period", b"pandas.interval"):
        return _to_arrow(table.select([place]).to_pandas().reset_index().iloc[:, -1])
    return table[place]


def _sheet(format: Format, header: Sequence[str], columns: Sequence[Cells], options: ReadOptions) -> Sheet:
    if not columns or not len(columns[0]):
        raise InputError("The table has no rows. Choose one with data in it.")
    names, notices = name_columns(header)
    whole = tuple(c.combine_chunks() if isinstance(c, pa.ChunkedArray) else c for c in columns)
    return Sheet(format, names, whole, np.arange(1, len(whole[0]) + 1), options, tuple(notices))


def as_numbers(cells: Cells, exact: bool) -> Array | None:
    """Stored numbers as floats. With `exact`, not whole numbers too long for a float: those are codes."""
    if pa.types.is_float32(cells.type) or pa.types.is_decimal(cells.type):
        cells = cells.cast(pa.string())  # so that 0.1 stays 0.1
    elif not (pa.types.is_floating(cells.type) or pa.types.is_integer(cells.type)):
        return None
    values = np.array(cells.cast(pa.float64(), safe=False).to_numpy(zero_copy_only=False))
    return None if exact and pa.types.is_integer(cells.type) and (np.abs(values) >= 2**53).any() else values


def as_dates(cells: Cells) -> Array | None:
    if not (pa.types.is_timestamp(cells.type) or pa.types.is_date(cells.type)):
        return None
    return np.array(cells.cast(pa.timestamp("us"), safe=False).to_numpy(zero_copy_only=False))


def as_text(cells: Cells) -> Cells:
    """Any column as it would be typed, with empty cells where it has no value."""
    if pa.types.is_dictionary(cells.type):
        cells = as_text(cells.dictionary).take(cells.indices)
    elif pa.types.is_boolean(cells.type):
        cells = pc.if_else(cells, "True", "False")
    elif pa.types.is_integer(cells.type) or pa.types.is_float32(cells.type) or cells.type == pa.large_string():
        cells = cells.cast(pa.string())
    elif cells.type != pa.string():
        values = cells.to_pylist()
        cells = from_strings(["" if value is None or value != value else spell(value) for value in values])
    return cells.fill_null("") if cells.null_count else cells
