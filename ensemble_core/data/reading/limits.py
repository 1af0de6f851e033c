"""The largest tables that are read. Each is checked before the work that it guards."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import IO

from ensemble_core.errors import InputError

MAX_BYTES = 500 * 2**20
MAX_COLUMNS = 5_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_CELLS = MAX_BYTES
"""As many as the largest text file can spell out. Only packed or very sparse files reach it."""
_PIECE_BYTES = 2**22

_unpacked_bytes = ContextVar("unpacked_bytes", default=MAX_UNPACKED_BYTES)
_cells = ContextVar("cells", default=MAX_CELLS)


@contextmanager
def tightened(unpacked_bytes: int, cells: int) -> Iterator[None]:
    """Lower limits for whatever this thread reads meanwhile, as a small shared server needs."""
    before = _unpacked_bytes.set(min(unpacked_bytes, MAX_UNPACKED_BYTES)), _cells.set(min(cells, MAX_CELLS))
    try:
        yield
    finally:
        _unpacked_bytes.reset(before[0])
        _cells.reset(before[1])


def in_force() -> tuple[int, int]:
    """The arguments of `tightened` that give another process this thread's limits."""
    return _unpacked_bytes.get(), _cells.get()


def is_tightened() -> bool:
    return _cells.get() < MAX_CELLS


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES >> 20} MB. "
            "Keep a sample of its rows, or fewer columns, and try again."
        )


def most_unpacked_bytes() -> int:
    return _unpacked_bytes.get()


def most_rows(columns: int, row_bytes: int) -> int:
    """How many rows of this width the limits allow."""
    return min(_cells.get() // max(columns, 1), most_unpacked_bytes() // max(row_bytes, 1))


def check_unpacked_size(size: int, most: int | None = None) -> None:
    most = most or most_unpacked_bytes()
    if size > most:
        limit = f"{most >> 30} GB" if most >> 30 else f"{most >> 20} MB"
        raise InputError(
            f"The file unpacks to more than the limit of {limit}. "
            "Save the part that you need as a CSV file, and open that."
        )


def read_unpacked(file: IO[bytes]) -> bytes:
    """A packed file's content, whatever size it claims. Reading it as a table takes several times its bytes."""
    most = min(MAX_BYTES, most_unpacked_bytes() // 4)
    pieces = []
    while piece := file.read(_PIECE_BYTES):
        pieces.append(piece)
        check_unpacked_size((len(pieces) - 1) * _PIECE_BYTES + len(piece), most)
    return b"".join(pieces)


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Remove the columns that you do not need, and try again."
        )
    if rows * columns > _cells.get():
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is {_cells.get():,} cells. "
            "Remove the rows and columns that you do not need, and try again."
        )
