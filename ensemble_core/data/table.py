"""A file's contents as typed columns, and how they were read."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ensemble_core.notices import Notice

Kind = Literal["number", "category", "date", "text", "identifier"]


@dataclass(frozen=True)
class ReadOptions:
    """The user's corrections. `None` means "work it out"."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    """The header's line, counted from 1; 0 says that there is none."""
    sheet: str | None = None
    day_first: bool | None = None
    missing: tuple[str, ...] = ()
    kinds: dict[str, Kind] = field(default_factory=dict)
    merge_case: dict[str, bool] = field(default_factory=dict)
    """By column: whether labels that differ only in letter case are the same label."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int


@dataclass(frozen=True, eq=False)
class Table:
    """In `frame`, numbers are float64, categories are Categoricals of str, dates are datetime64, the rest str."""

    name: str
    frame: pd.DataFrame
    columns: tuple[Column, ...]
    reading: ReadOptions
    """The options in force, with what was worked out filled in."""
    notices: tuple[Notice, ...] = ()
    sheets: tuple[str, ...] = ()
