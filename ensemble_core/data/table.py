"""A file's contents as typed columns, and how they were read."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from ensemble_core.arrays import Array
from ensemble_core.notices import Notice
from ensemble_core.wording import count, listed

Kind = Literal["number", "category", "date", "text", "identifier"]
Notation = Literal["plain", "scaled", "hours", "minutes"]
"""How numbers are written: in full, abbreviated as in 850K, or like 1:30 for one and a half hours or minutes."""
Format = Literal["text", "excel", "parquet", "arff", "stata", "spss", "sas", "frame"]

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
"""Those that are found without help, and their names. A comma comes last because values hold it most often."""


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
    keep_notes: bool = False
    """Keep the rows that look like units, totals or footers."""
    drop_rows: tuple[int, ...] = ()
    """Rows to leave out, by their line in the file (or their row in the sheet), counted from 1."""
    keep_rows: tuple[int, ...] = ()
    """Rows to keep, whatever they look like. They are counted in the same way."""
    missing_codes: dict[str, tuple[float, ...]] = field(default_factory=dict)
    """By column: the numbers that stand for a missing value. An empty tuple keeps them all as numbers."""


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    decimal: str | None = None
    """This field and those after it say how the column was written, so that new rows are read alike."""
    day_first: bool | None = None
    unit: str = ""
    keeps_case: bool = False
    notation: Notation = "plain"
    looks_back: bool = False
    """Whether its dates record the past, so that a two-digit year is never in the future."""
    missing_codes: tuple[float, ...] = ()
    span: tuple[float, float] | None = None
    """The least and the greatest number."""
    spellings: tuple[tuple[float, str], ...] = ()
    """Of a few different numbers, which could be classes: how those were written that are not plain, as +1 or 1.0."""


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
    format: Format = "frame"
    lines: Array = field(default_factory=lambda: np.empty(0, int))
    """The line in the file of each row of `frame`. Empty for a reopened study, which has no file."""
    left_out: dict[int, tuple[str, ...]] = field(default_factory=dict)
    """The cells of rows that are in the file and not in `frame`, by line. Of very many, only some."""

    def describe_reading(self) -> str:
        """One sentence on how the file was read."""
        reading = self.reading
        rows, columns = self.frame.shape
        size = f"{count(rows, 'row')} and {count(columns, 'column')}"
        origin = {
            "text": f"text in the encoding {reading.encoding}",
            "excel": f"the sheet {reading.sheet!r} of a workbook",
            "parquet": "a Parquet file",
            "arff": f"an ARFF file in the encoding {reading.encoding}",
            "stata": "a Stata file",
            "spss": "an SPSS file",
            "sas": "a SAS file",
            "frame": "a data frame",
        }[self.format]
        details = []
        if self.format == "text":
            if reading.separator:
                names = SEPARATORS | {" ": "space"}
                details.append(f"a {names.get(reading.separator, repr(reading.separator))} between values")
            details.append(f"a decimal {'comma' if reading.decimal == ',' else 'point'}")
        if self.format in ("text", "excel"):
            place = "on line" if self.format == "text" else "in row"
            details.append(f"the header {place} {reading.header_row}" if reading.header_row else "no header")
        how = listed(details)
        return f"Read {size} from {origin}{f', with {how}' if how else ''}."


def line_noun(format: Format) -> str:
    """What a user of this format calls the place of a row."""
    return "line" if format in ("text", "arff") else "row"
