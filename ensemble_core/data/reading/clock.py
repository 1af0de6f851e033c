"""Times of day and durations, as numbers: 15:30 is 15.5."""

import re

import numpy as np
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, distinct, matches
from ensemble_core.data.table import Notation

# Python and pandas write an hour less than nothing as "-1 day, 23:00:00".
_CLOCK = (
    r"(?i)^(?:(?P<days>-?[0-9]{1,6}) days?,? \+?)?(?P<minus>-?)(?P<before>上午|下午|午前|午後)? ?"
    r"(?P<first>[0-9]{1,6}):(?P<second>[0-5][0-9])(?::(?P<third>[0-5][0-9]))?(?:[.,](?P<fraction>[0-9]{1,9}))?"
    r"(?: ?(?P<after>[ap])\.?m\.?| ?h| uhr)?$"
)
_COMPILED = re.compile(_CLOCK)


def is_clock(cell: str) -> bool:
    return ":" in cell and bool(_COMPILED.match(cell))


def find_clock_unit(cells: Cells) -> Notation:
    """A stopwatch leaves out the hours: 1:23.45, or 59:30 beside 1:02:10."""
    spellings = cells.unique()
    has_seconds = matches(spellings, ":.*:").any()
    stopwatch = r"^(?:2[5-9]|[3-5][0-9]):[0-9]{2}$" if has_seconds else r"^[0-9]+:[0-9]{2}[.,][0-9]+$"
    return "minutes" if matches(spellings, stopwatch).any() else "hours"


def parse_clocks(cells: Cells, in_minutes: bool) -> Array:
    """Hours or minutes; NaN where a cell is missing, or is no time."""
    spellings, codes = distinct(cells)
    parts = pc.extract_regex(spellings, _CLOCK)

    def part(name: str) -> Cells:
        return pc.struct_field(parts, name)

    def number(digits: Cells, before: str = "0") -> Array:
        padded = pc.replace_substring_regex(digits, "^(-?)", rf"\1{before}", max_replacements=1)
        return np.array(padded.cast("float64").to_numpy(zero_copy_only=False))

    first = number(part("first"))
    half = pc.binary_join_element_wise(part("before"), part("after"), "")
    first = np.where(matches(half, "."), first % 12, first)
    first[matches(half, "[pP下後]")] += 12
    seconds = first * 3600 + number(part("second")) * 60 + number(part("third"))
    if in_minutes:
        seconds[~matches(part("third"), ".")] /= 60
    seconds += number(part("fraction"), before="0.")
    seconds[matches(part("minus"), "-")] *= -1
    seconds += number(part("days")) * 86_400
    return np.asarray(np.append(seconds / (60 if in_minutes else 3600), np.nan)[codes])
