"""What a Python program may hand over as a table, as a column's name or as a class."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from ensemble_core.data.reading import Source
from ensemble_core.data.reading.cells import spell
from ensemble_core.data.reading.sheet import tidy_name
from ensemble_core.data.reading.sources import name_of
from ensemble_core.data.table import ReadOptions
from ensemble_core.errors import InputError


class Opened(NamedTuple):
    """What `read_table` needs."""

    source: Source
    reading: ReadOptions
    name: str = ""


def opened(source: Any, reading: ReadOptions) -> Opened:
    """A path, bytes, an open file, or anything that `as_frame` takes."""
    if isinstance(source, str | os.PathLike):
        return Opened(Path(source), reading)
    if isinstance(source, bytes | bytearray | memoryview):
        return Opened(bytes(source), reading)
    if isinstance(source, pd.DataFrame | pd.Series) or not hasattr(source, "read"):
        return Opened(as_frame(source), reading)
    try:
        content = source.read()
    except (OSError, ValueError) as error:
        raise InputError(f"The open file cannot be read ({error}). Give its path instead.") from error
    path = getattr(source, "name", "")
    name = name_of(path) if isinstance(path, str) else ""
    if isinstance(content, str):
        return Opened(content.encode(), replace(reading, encoding="utf-8"), name)
    return Opened(content, reading, name)


def as_frame(table: Any) -> pd.DataFrame:
    """A pandas, polars or Arrow table, one row as a Series, a 2-D array, or a list or dict that pandas takes."""
    if isinstance(table, pd.DataFrame):
        return table
    if isinstance(table, pd.Series):
        return table.to_frame().T.infer_objects()
    try:
        if hasattr(table, "__arrow_c_stream__"):
            frame: pd.DataFrame = pa.table(table).to_pandas()
            return frame
        if isinstance(table, np.ndarray | list | dict):
            return pd.DataFrame(table).infer_objects()
    except (TypeError, ValueError) as error:
        raise InputError(f"That is not a table of rows and columns: {error}") from error
    raise InputError(
        f"A {type(table).__name__} cannot be read as a table. Give a data frame, a dense array, a path or an open file."
    )


def is_unnamed(table: Any) -> bool:
    """Whether it is an array whose columns are known only by their positions."""
    return isinstance(table, np.ndarray) and table.dtype.names is None


def named_by_position(frame: pd.DataFrame, layouts: Sequence[Sequence[str]]) -> pd.DataFrame:
    """The frame under the first of these lists of names that has as many as it has columns."""
    for names in layouts:
        if len(names) == frame.shape[1]:
            return frame.set_axis(list(names), axis=1)
    raise InputError(
        f"The array has {frame.shape[1]} columns, and the model expects {len(layouts[0])}. "
        "Give one row for each case, or a data frame with the study's column names."
    )


def as_written(value: Any) -> str:
    """A column's name or a class as a table spells it: 1 and 1.0 are both "1"."""
    if isinstance(value, tuple):
        return tidy_name(" ".join(map(as_written, value)))
    return tidy_name(spell(value.item() if isinstance(value, np.generic) else value))


def all_as_written(values: Any) -> tuple[str, ...]:
    """One name or class, or several, or None."""
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(map(as_written, values if several else [values]))
