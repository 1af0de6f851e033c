"""Numbers as people write them: 1.234,5 and $1,234.50 and (12) and 7% and 850K."""

import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, content, flags, matches, sample, without

_SYMBOLS = "$€£¥₹₩₽₺₪₫₱฿元円"
_CODES = "USD|EUR|GBP|JPY|CNY|RMB|CHF|CAD|AUD|INR|BRL|SEK|NOK|DKK|PLN|CZK|RUB|kr|zł|Kč|руб"
_CURRENCY = rf"(?:(?:US|CA|AU|NZ|HK|NT|[RACS])?[{_SYMBOLS}]|{_CODES})"
_CURRENCY_LETTERS = "".join(sorted(set(_SYMBOLS + _CODES + "NZHKT") - set("|")))
_SHORT_UNITS = "kg|mg|g|lbs?|oz|km|cm|mm|m|ft|ml|ms|s|min|h|kWh?|[KMGT]B|m²|m2|°[CF]?|℃"
_SYMBOL = r"""[^\w\s<>=≤≥#№+\-−–()\[\]{},.:;/?]"""
"""Any sign but those that make a number a range, a rank or a piece of a code."""
_UNIT_AFTER = re.compile(
    rf"(?P<number>.*\d)(?: ?(?P<sign>{_SHORT_UNITS}|{_SYMBOL}{{1,2}}|[\u4e00-\u9fff][\u4e00-\u9fff/㎡]{{0,4}})"
    r"| (?P<word>[^\W\d][\w/]{0,11}))"
)
_UNIT_BEFORE = re.compile(
    rf"(?:(?P<sign>{_SYMBOL}{{1,2}}|R[sp]\.?|RM|S?Fr\.|约) ?|(?P<word>R|ZAR|AED|MXN) )(?P<number>.+)"
)
_SCALES = {"[kK]|千|thousand": 3, "万|萬": 4, "MM?|mn?|Mio\\.?|million": 6, "亿|億": 8, "B|bn?|Mrd\\.?|billion": 9}
"""Each abbreviation's power of ten."""
_SURE_SCALE = (
    r"[0-9](?:[kK]| ?(?:[M千万萬亿億]|[mb]n|[mb]illion|Mio|Mrd)|\.[0-9]+ ?B)(?:[^\pL]|[元円]|$)"
    rf"|{_CURRENCY}.*[0-9] ?[mMbB]$"
)
"""By themselves, 12m may be metres, 12B a seat and 300 K a temperature."""
_ANY_SCALE = re.compile(rf"(?<=[0-9]) ?(?:{'|'.join(_SCALES)})(?![A-Za-z])")
_ACCOUNTING_ZERO = rf"{_CURRENCY} *-|- *{_CURRENCY}"
_LOOKALIKES = dict(
    zip("０１２３４５６７８９．，％－＋（）＄￥−–’\xa0\u202f\u2009", "0123456789.,%-+()$¥--'   ", strict=True)
)
_TO_PLAIN = str.maketrans(_LOOKALIKES)
_FIRST_CELLS = 8
"""Enough to see that a column is plain numbers."""
_LONGEST_WITH_UNIT = 50
_SHARE_WITH_UNIT = 0.8
_FEWEST_WITH_UNIT = 5
"""Fewer different values with one ending are more likely labels, such as 1 year and 2 year."""
_LONGEST_NUMBER = 400
"""Characters. The largest float has 309 digits."""
_OTHER_MARK = {".": ",", ",": "."}


def _pattern(decimal: str) -> str:
    group = re.escape(_OTHER_MARK[decimal])
    indian = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if decimal == "." else ""
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:(?:{group}[0-9]{{3}})+|(?:[ '][0-9]{{3}})+){indian})"
    mark = re.escape(decimal)
    digits = rf"(?:{whole}(?:{mark}[0-9]*)?|{mark}[0-9]+)(?:[eE][-+]?[0-9]{{1,3}})?"
    before, after = rf"(?:{_CURRENCY} *)?", rf"(?: ?(?:%|{_CURRENCY}))?"
    signed = rf"[-+] ?{before}{digits}{after}|{before}(?:[-+]?{digits}|{digits}-){after}"
    return rf"^(?:{signed}|{before}\({before}{digits}{after}\){after}|{_ACCOUNTING_ZERO})$"


_PATTERNS = {mark: _pattern(mark) for mark in _OTHER_MARK}
_COMPILED = {mark: re.compile(pattern) for mark, pattern in _PATTERNS.items()}


@dataclass(frozen=True, eq=False)
class Numbers:
    values: Array
    """NaN where a cell is missing or is no number."""
    changes: dict[str, int]
    """How many cells needed each step, by the step's description."""
    units: tuple[str, ...] = ()
    """The currencies, percent sign or unit found, the commonest first."""


def _marks(cell: str) -> list[str]:
    """The decimal marks under which a cell is a number."""
    plain = cell if cell.isascii() else cell.translate(_TO_PLAIN)
    return [mark for mark, pattern in _COMPILED.items() if len(cell) < _LONGEST_NUMBER and pattern.match(plain)]


def is_number(cell: str) -> bool:
    return bool(_COMPILED["."].match(cell[:_LONGEST_NUMBER]) or _marks(cell))


def is_amount(cell: str) -> bool:
    """Whether a cell is a number, perhaps abbreviated as in 850K."""
    return is_number(cell) or is_number(_ANY_SCALE.sub("", cell[:_LONGEST_NUMBER]))


def find_unit(cells: list[str]) -> str:
    """The unit or sign written beside most of these numbers, as in "12 kg" or "★4.5"."""
    short = [cell for cell in cells if len(cell) < _LONGEST_WITH_UNIT and not is_number(cell)]
    found = [_UNIT_AFTER.fullmatch(cell) or _UNIT_BEFORE.fullmatch(cell) for cell in short]
    units = Counter(match["sign"] or match["word"] for match in found if match and is_number(match["number"]))
    return next((unit for unit, times in units.most_common(1) if times > _SHARE_WITH_UNIT * len(cells)), "")


def find_notation(cells: Cells, some: list[str], forced: bool) -> tuple[str, bool] | None:
    """The numbers' unit, and whether they are abbreviated as in 850K. None if the sample `some` shows no numbers."""
    unit = ""
    first = some[:_FIRST_CELLS]
    if sum(map(is_number, first)) < len(first) / 2:
        unit = find_unit(some) if forced or len(some) >= _FEWEST_WITH_UNIT else ""
        if not (unit or forced) and sum(map(is_amount, some)) < len(some) / 3:
            return None
    if not has_scales(cells):
        return unit, False
    return "" if is_amount(f"1{unit}") else unit, True


def find_dash_zeros(untrimmed: Cells) -> Array:
    """Excel's accounting format, with no currency sign, writes 0 as a dash with room for two decimals after it."""
    if b" -   " not in content(untrimmed):
        return np.zeros(len(untrimmed), bool)
    return matches(untrimmed, "^ +-   $")


def has_scales(cells: Cells) -> bool:
    """Whether the column abbreviates its thousands or millions."""
    text = content(cells)
    has_letters = np.frombuffer(text, np.uint8).max(initial=0) > ord("9") and text.translate(None, b"0123456789-+eE.,")
    return bool(has_letters and matches(cells, _SURE_SCALE).any())


def expand_scales(cells: Cells) -> Cells:
    """1.2M as 1.2e6, which is exact where multiplying is not."""
    for scale, power in _SCALES.items():
        cells = pc.replace_substring_regex(cells, rf"([0-9]) ?(?:{scale})([^\pL]|[元円]|$)", rf"\1e{power}\2")
    return cells


def to_plain(cells: Cells, unit: str) -> Cells:
    """Without the unit, and with ordinary digits, signs and spaces."""
    if unit and unit != "%" and not re.fullmatch(_CURRENCY, unit):
        cells = pc.replace_substring_regex(cells, rf"^\Q{unit}\E ?| ?\Q{unit}\E$", "")
    if not (text := content(cells)).isascii():
        for odd, plain in _LOOKALIKES.items():
            if odd.encode() in text:
                cells = pc.replace_substring(cells, odd, plain)
    return cells


def find_decimal(cells: Cells, some: list[str]) -> tuple[str | None, str | None]:
    """The decimal mark that plain cells prove, or else a cell, like 1,234, that can be read in two ways."""
    text = content(cells)
    present = [mark for mark in _OTHER_MARK if mark.encode() in text]
    if not present:
        return None, None
    if len(present) == 1 and any(_marks(cell) == present for cell in some):
        return present[0], None
    point, comma = (matches(cells, pattern) for pattern in _PATTERNS.values())
    if (point != comma).any():
        return "." if point.sum() >= comma.sum() else ",", None
    open_cells = np.flatnonzero(point & matches(cells, "[0-9][.,][0-9]"))
    return None, cells[open_cells[0]].as_py() if len(open_cells) else None


def guess_decimal(cells: Cells, example: str, separator: str | None) -> str:
    """The likelier reading of a column whose marks all have three digits after them."""
    mark = "," if "," in example else "."
    if separator != ";":
        return "."
    return _OTHER_MARK[mark] if matches(cells, "^[0-9]{3}$").any() else mark


def parse_numbers(cells: Cells, decimal: str, percent: bool = False) -> Numbers:
    """Read plain cells. `decimal` settles those that can be read in two ways; the others speak for themselves.

    7% is 0.07, as in a spreadsheet. Among percentages, or if `percent` says so, a bare 7 is 7% too.
    """
    text = content(cells)
    # Arrow would also take "nan" and "inf", and a point where that groups thousands.
    if not percent and not any(odd in text for odd in (b"n", b"N", b"a", b"%", _OTHER_MARK[decimal].encode())):
        with suppress(pa.ArrowInvalid):
            commas = text.count(b",") if decimal == "," else 0
            plain = pc.replace_substring(cells, ",", ".") if commas else cells
            if len(plain) > 10_000:
                _cast(plain[:100])  # a cast that fails is slow, so try a few cells first
            values = _cast(plain)
            return Numbers(values, {"Read a decimal comma": commas})

    values = np.full(len(cells), np.nan)
    changes: Counter[str] = Counter()
    for mark in (decimal, _OTHER_MARK[decimal]):
        unread = np.isnan(values)
        if unread.sum() == cells.null_count:
            break
        fits = matches(cells, _PATTERNS[mark]) & unread
        if fits.any():
            values[fits] = _convert(cells.filter(pa.array(fits)), mark, changes)
    if not text.translate(None, b"0123456789-+eE.,() '"):
        units: tuple[str, ...] = ()
    else:
        units = _units(without(cells, np.isnan(values)))
    if percent or "%" in units:
        signed = flags(pc.match_substring(cells, "%"))
        if percent or signed.sum() > np.isfinite(values).sum() / 2:
            bare = ~signed & (np.abs(values) > 1)
            values[bare] /= 100
            changes["Took a number without a percent sign for a percentage too"] = int(bare.sum())
    return Numbers(values, changes, units)


def _cast(cells: Cells) -> Array:
    return np.asarray(cells.cast(pa.float64()).to_numpy(zero_copy_only=False))


def _convert(cells: Cells, decimal: str, changes: Counter[str]) -> Array:
    """Read cells that all fit the pattern for `decimal`, and count what that took."""
    text = content(cells)

    def find(clues: str, pattern: str) -> Array:
        """The cells that match a pattern, which none can if the column has none of the characters `clues`."""
        return matches(cells, pattern) if any(clue.encode() in text for clue in clues) else np.zeros(len(cells), bool)

    def tally(change: str, clues: str, pattern: str) -> Array:
        found = find(clues, pattern)
        changes[change] += int(found.sum())
        return found

    groups = _OTHER_MARK[decimal] + " '"
    tally("Removed thousands separators", groups, f"[0-9][{groups}][0-9]")
    tally("Read a decimal comma", "," if decimal == "," else "", ",")
    tally("Removed a currency sign", _CURRENCY_LETTERS, _CURRENCY)
    tally("Read brackets or a closing minus as negative", "(-", r"\(|[0-9.,]-(?:[^0-9]|$)")
    percent = tally("Read a percentage as a fraction (7% is 0.07)", "%", "%")
    zero = tally("Read a currency sign with a dash as 0", "-", "^[^0-9]*$")
    negative = find("(-", r"\(|(?:^|[^eE])-") & ~zero

    digits = pc.utf8_trim(cells, _CURRENCY_LETTERS + "%()+- ")
    if zero.any():
        digits = pc.if_else(pa.array(zero), "0", digits)
    for old, new in [*((group, "") for group in groups), (decimal, ".")]:
        if old != new and old.encode() in text:
            digits = pc.replace_substring(digits, old, new)
    if percent.any():  # moving the point is exact, where dividing by 100 is not
        shifts = percent & ~matches(digits, "[eE]")
        digits = pc.if_else(pa.array(shifts), pc.binary_join_element_wise(digits, "e-2", ""), digits)
        percent &= ~shifts
    return np.asarray(_cast(digits) * np.where(negative, -1, 1) / np.where(percent, 100, 1))


def _units(cells: Cells) -> tuple[str, ...]:
    """Each currency or percent sign in these numbers, the commonest first."""
    found: dict[str, int] = {}
    marked = cells.filter(pa.array(matches(cells, f"%|{_CURRENCY}")))
    while len(marked):
        unit = re.findall(f"%|{_CURRENCY}", sample(marked, 1)[0])[0]
        same = flags(pc.match_substring(marked, unit))
        found[unit] = int(same.sum())
        marked = marked.filter(pa.array(~same))
    return tuple(sorted(found, key=lambda unit: -found[unit]))
