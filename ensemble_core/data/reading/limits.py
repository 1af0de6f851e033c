"""The largest tables that are read. Each is checked before the work that it guards."""

from ensemble_core.errors import InputError

MAX_BYTES = 500 * 2**20
MAX_COLUMNS = 5_000
MAX_UNPACKED_BYTES = 2 * 2**30
MAX_CELLS = MAX_BYTES
"""As many as the largest text file can spell out. Only packed or very sparse files reach it."""


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"The file is larger than the limit of {MAX_BYTES >> 20} MB. "
            "Keep a sample of its rows, or fewer columns, and try again."
        )


def check_unpacked_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"The file unpacks to more than the limit of {MAX_UNPACKED_BYTES >> 30} GB. "
            "Save the part that you need as a CSV file, and open that."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise InputError(
            f"The table has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. "
            "Remove the columns that you do not need, and try again."
        )
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"The table spans {rows:,} rows and {columns:,} columns, and the limit is {MAX_CELLS:,} cells. "
            "Remove the rows and columns that you do not need, and try again."
        )
