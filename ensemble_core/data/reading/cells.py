"""Whole-column operations on cells, which are Arrow arrays of text."""

import datetime
from collections.abc import Iterable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array

type Cells = Any
"""A `pyarrow.Array`, which has no type hints."""

PADDING = " \t\n\r\v\f\0\x1a\x85\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
NO_VALUE = frozenset({"?", "#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#NV"})
"""Missing in any column."""
NO_NUMBER = frozenset(
    {"na", "n/a", "n.a.", "n.a", "#na", "<na>", "nan", "-nan", "nat", "null", "(null)", "\\n", "none", "nil"}
    | {"missing", "unknown", "(blank)", "n.d.", "k.a.", ".", "..", "...", "-", "--", "---", "–", "—"}
)
"""In lower case. Missing among numbers and dates, but labels in a category: NA is also North America."""

_NULL = pa.scalar(None, pa.string())


def is_marker(cell: str) -> bool:
    """Whether the cell is a way of writing that there is no value."""
    return cell in NO_VALUE or cell.lower() in NO_NUMBER


def from_strings(strings: Iterable[str | None]) -> Cells:
    return pa.array(strings, pa.string())


def spell(value: object) -> str:
    """A stored value as its owner would type it: 3 and not 3.0, a day without its midnight."""
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e18:
        return str(int(value))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return str(value)


def offsets(cells: Cells) -> Array:
    """Where each cell starts in the array's buffer, and where the last one ends."""
    return np.frombuffer(cells.buffers()[1], np.int32, len(cells) + 1, 4 * cells.offset)


def lengths(cells: Cells) -> Array:
    """Each cell's length in bytes."""
    bounds = offsets(cells)
    return bounds[1:] - bounds[:-1]


def content(cells: Cells) -> bytes:
    """All cells end to end. A search of these bytes is far quicker than one of each cell."""
    _, starts, letters = cells.buffers()
    bounds = memoryview(starts).cast("B")[4 * cells.offset : 4 * (cells.offset + len(cells) + 1)].cast("i")
    return bytes(memoryview(letters)[bounds[0] : bounds[-1]])


def trim(cells: Cells) -> Cells:
    """Without padding; the same object if no cell can have any."""
    codes = np.frombuffer(content(cells), np.int8)  # signed, so that all beyond ASCII is below a space too
    return pc.utf8_trim(cells, PADDING) if codes.min(initial=127) <= ord(" ") else cells


def flags(mask: Cells) -> Array:
    """An Arrow mask as a NumPy one, False where it is missing."""
    return np.asarray((mask.fill_null(False) if mask.null_count else mask).to_numpy(zero_copy_only=False))


def matches(cells: Cells, pattern: str) -> Array:
    """Whether the regular expression is found in each cell."""
    return flags(pc.match_substring_regex(cells, pattern))


def among(cells: Cells, values: Iterable[str]) -> Array:
    """Whether each cell is one of the values."""
    return flags(pc.is_in(cells, from_strings(list(values))))


def without(cells: Cells, mask: Array) -> Cells:
    """The same cells, missing where `mask` is set."""
    return pc.if_else(pa.array(mask), _NULL, cells) if mask.any() else cells


def sample(cells: Cells, size: int = 16) -> list[str]:
    """Some different filled cells, from all over the column."""
    filled = cells.drop_null() if cells.null_count else cells
    return list(dict.fromkeys(filled[:: len(filled) // size + 1].to_pylist()))


def distinct(cells: Cells) -> tuple[Cells, Array]:
    """The different values in order of appearance, and each cell's position among them; -1 if missing."""
    encoded = cells.dictionary_encode()
    codes = encoded.indices
    return encoded.dictionary, (codes.fill_null(-1) if codes.null_count else codes).to_numpy()
