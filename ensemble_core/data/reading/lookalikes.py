"""Columns that could be read as numbers, but are labels."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, flags, lengths, matches

FEW_VALUES = 10
"""A column with no more different values than this loses nothing by being a category."""
_VALUES_BESIDE_ONE_SLIP = 4
_SLIPS_AMONG_LEVELS = 0.01
_SLIPS_AMONG_AMOUNTS = 0.1
"""Among a few numbers a word is more likely one more level, so it must be rarer there to count as a slip."""
_MOST_PLACEHOLDERS = 5
_PLACEHOLDER_SHARE = 0.5
"""A few words that recur, such as "pending", may fill this much of a column of amounts."""
_VERSION = re.compile(r"[0-9]+(?:\.(?:[0-9]|[1-4][0-9]|100))?")
"""The part after the point is a count: it has no leading zero, and is not one of the 50 to 99 that prices have."""
_TENS = (".10", ".20", ".30", ".40", ".100")
_WITH_E = re.compile(r"[0-9]+[eE][0-9]+")


def are_codes(text: Cells, some: list[str], values: Array) -> bool:
    """Whether reading these cells as `values` would lose a difference between them. `some` is a sample."""
    return _lose_digits(text, values) or _are_versions(text, some) or _merge_by_exponent(text, some, values)


def _lose_digits(text: Cells, values: Array) -> bool:
    """Whole numbers like 007, or a card number."""
    if _has_fractions(values[:100]):
        return False
    suspects = flags(pc.starts_with(text, "0")) & (lengths(text) > 1)
    suspects |= np.abs(values) >= 2**53
    if not suspects.any() or _has_fractions(values):
        return False
    return bool(matches(text.filter(pa.array(suspects)), "^[0-9]+(?:[eE][0-9]+)?$").any())


def _has_fractions(values: Array) -> bool:
    return bool((values > np.floor(values)).any())


def _are_versions(text: Cells, some: list[str]) -> bool:
    """1.1 and 1.10. A measurement that is padded at times also shows 1.50, 1.00 or 1.05."""
    if not all(map(_VERSION.fullmatch, some)) or not any("." in cell for cell in some):
        return False
    if not any(pc.any(pc.ends_with(text, ten)).as_py() for ten in _TENS):
        return False
    numbers = {cell for cell in text.drop_null().unique().to_pylist() if re.fullmatch(r"[-0-9.]*[0-9]", cell)}
    merge = any(cell.endswith(_TENS) and cell[:-1] in numbers for cell in numbers)
    counted_to_ten = len(numbers) <= FEW_VALUES or any(cell.endswith((".7", ".8", ".9")) for cell in numbers)
    return merge and counted_to_ten and all(map(_VERSION.fullmatch, numbers))


def _merge_by_exponent(text: Cells, some: list[str], values: Array) -> bool:
    """1E2 and 10E1: no program writes one number in both ways."""
    if not any(map(_WITH_E.fullmatch, some)):
        return False
    with_e = matches(text, f"^{_WITH_E.pattern}$")
    return len(pc.utf8_upper(text.filter(pa.array(with_e))).unique()) > len(np.unique(values[with_e]))


def are_levels(values: Array) -> bool:
    """Whether a few values recur, like the races 5K and 10K or the slots 09:00 and 14:00."""
    filled = values[~np.isnan(values)]
    return len(pd.unique(filled)) <= min(FEW_VALUES, len(filled) / 2)


def are_slips(values: Array, words: int, different: int) -> bool:
    """Whether some words among these values are slips or a placeholder, and not levels like the 3+ of 0, 1, 2, 3+."""
    if not words or not len(values):
        return len(values) > 0
    if words == 1 and len(values) >= _VALUES_BESIDE_ONE_SLIP:
        return True
    share = words / (words + len(values))
    if len(pd.unique(values[:: len(values) // 10_000 + 1])) <= FEW_VALUES:
        return share <= _SLIPS_AMONG_LEVELS
    return different == 1 or share <= (_PLACEHOLDER_SHARE if different <= _MOST_PLACEHOLDERS else _SLIPS_AMONG_AMOUNTS)
