"""How large a Parquet file is once it is read, found without unpacking it.

The file's own figures count a repeated value once, so 1 MB of it can stand for gigabytes.
"""

from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_VALUE_BYTES = 8
_BATCH_BYTES = 2**27
_BATCH_ROWS = 2**16


def unpacked_size(data: bytes, most: int) -> int:
    """The bytes that the table takes in memory. Counting stops once they are more than `most`."""
    import pyarrow.parquet

    facts = pyarrow.parquet.read_metadata(pa.BufferReader(data))
    groups = [facts.row_group(group) for group in range(facts.num_row_groups)]
    size = 0
    texts = {}
    for place in range(facts.num_columns):
        column = facts.schema.column(place)
        chunks = [group.column(place) for group in groups]
        values = max(facts.num_rows, sum(chunk.num_values for chunk in chunks))
        size += values * max(column.length, _VALUE_BYTES)
        if column.physical_type == "BYTE_ARRAY":
            texts[place] = chunks
    stated = sum(group.total_byte_size for group in groups)
    for place, chunks in texts.items():
        if max(size, stated) > most:
            break
        for length in _text_lengths(data, facts, place, chunks):
            size += length
            if size > most:
                break
    return int(max(size, stated))


def _text_lengths(data: bytes, facts: Any, place: int, chunks: list[Any]) -> Iterator[int]:
    """The length of a column's text, a batch of rows at a time."""
    import pyarrow.parquet

    # Arrow can keep repeated values as a dictionary, unless each is stored as its difference from the one before.
    deltas = any(encoding.startswith("DELTA") for chunk in chunks for encoding in chunk.encodings)
    longest = max((chunk.total_uncompressed_size for chunk in chunks), default=0)
    rows = max(_BATCH_BYTES // (longest + 1), 1) if deltas else _BATCH_ROWS
    reader = pyarrow.parquet.ParquetFile(
        pa.BufferReader(data), metadata=facts, read_dictionary=None if deltas else [place]
    ).reader
    for group in range(facts.num_row_groups):
        for batch in reader.iter_batches(rows, [group], column_indices=[place], use_threads=False):
            yield _length(batch.column(0))


def _length(cells: Any) -> int:
    if pa.types.is_dictionary(cells.type):
        return int(pc.sum(pc.binary_length(cells.dictionary).take(cells.indices)).as_py() or 0)
    if pa.types.is_struct(cells.type):
        return sum(map(_length, cells.flatten()))
    return _length(cells.values) if pa.types.is_nested(cells.type) else int(cells.nbytes)
