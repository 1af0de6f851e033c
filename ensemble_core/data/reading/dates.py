"""Dates and times in their usual spellings."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ensemble_core.arrays import Array
from ensemble_core.data.reading.cells import Cells, distinct, flags, offsets

_MONTH_NAMES = (
    "january januar janvier enero janv ene",
    "february februar février febrero févr",
    "march märz mars marzo mrz",
    "april avril abril",
    "may mai mayo",
    "june juni juin junio",
    "july juli juillet julio juil",
    "august août agosto",
    "september septembre septiembre sept",
    "october oktober octobre octubre",
    "november novembre noviembre",
    "december dezember décembre diciembre",
)
_MONTHS = {
    spelling: number
    for number, names in enumerate(_MONTH_NAMES, 1)
    for name in names.split()
    for spelling in (name, name[:3])
    if spelling != "jui"
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_DAY = r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?"
_NAME = r"(?P<m>[^\W\d]{3,10})\.?"
_YEAR = r"(?P<y>\d{4}|\d\d)"
_SPELLINGS = [
    re.compile(_WEEKDAY + spelling)
    for spelling in (
        r"(?P<y>\d{4})[-/.](?P<m>\d\d?)[-/.](?P<d>\d\d?)",
        r"(?P<y>\d{4})[年년] ?(?P<m>\d\d?)[月월](?: ?(?P<d>\d\d?)[日일])?",
        r"(?P<y>(?:19|20)\d\d)[-/](?P<m>\d\d)",
        r"(?P<m>\d\d)[-/](?P<y>(?:19|20)\d\d)",
        rf"(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/]{_YEAR}",
        r"(?P<a>\d\d?)\. ?(?P<b>\d\d?)\. ?(?P<y>\d{4})",
        r"(?P<a>\d\d)\.(?P<b>\d\d)\.(?P<y>\d\d)",  # 1.2.10 is a version
        rf"{_DAY}(?:[-/ ]| de )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
        rf"{_NAME}[-/ ]{_DAY}(?:[-/ ]|, ?){_YEAR}",
        rf"(?P<y>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}",
        rf"{_NAME}[-/ ](?P<y>\d{{4}})",
    )
]
_CLOCK_START = r",?[T ] ?[0-9]{1,2}:[0-9]{2}"
_CLOCK = re.compile(
    r",?[T ] ?(?P<h>[01]?\d|2[0-3]):(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d(?:[.,]\d+)?))? ?(?:(?P<half>[ap])\.?m\.?)?"
    r" ?(?:z|utc|gmt)?(?:(?P<sign>[-+])(?P<zh>\d\d):?(?P<zm>\d\d)?)?",
    re.IGNORECASE,
)
_DATE_NAME = re.compile(r"(?<![a-z])date|date$|datum|fecha|дата|日期|日付", re.IGNORECASE)
LAST_YEAR = 2049
"""The latest year that two digits can stand for."""
_LONG_AGO = 1980
"""A column that starts before this year holds births or the like, and no plans."""
_YEARS_AHEAD = 15
"""Few plans reach further."""
_EPOCH = date(1970, 1, 1).toordinal()
_DAY_COUNT_OF_EPOCH = 25_569
_EARLIEST_DAY_COUNT = 20_000
_RECENT_DAY_COUNTS = (40_000, 48_000)
"""A spreadsheet's counts of days for 1970, for 1954, and for 2009 to 2031."""
_EIGHT_DIGITS = 1e7
_NO_DATE = np.datetime64("NaT", "us")


@dataclass(frozen=True, eq=False)
class Dates:
    """Both readings of a column, NaT where a cell is no date. They differ only for cells like 01/02/2024."""

    day_first: Array
    month_first: Array
    zoned: int = 0
    """How many times were moved to UTC."""
    moved_back: int = 0
    """How many two-digit years were taken out of the future."""

    def read(self, day_first: bool) -> Array:
        chosen, other = (self.day_first, self.month_first) if day_first else (self.month_first, self.day_first)
        return np.where(np.isnat(chosen), other, chosen)

    @property
    def proof(self) -> tuple[int, int]:
        """How many cells can only be day first, and how many only month first."""
        no_day = np.isnat(self.day_first)
        no_month = np.isnat(self.month_first)
        return int((no_month & ~no_day).sum()), int((no_day & ~no_month).sum())

    @property
    def open_rows(self) -> Array:
        return np.flatnonzero((self.day_first < self.month_first) | (self.day_first > self.month_first))


def _day(year: int, month: int, day: int) -> float:
    try:
        return date(year, month, day).toordinal() - _EPOCH
    except ValueError:
        return float("nan")


def _days(text: str, last_year: int = LAST_YEAR) -> tuple[float, float]:
    """Days since 1970, read day first and month first."""
    for spelling in _SPELLINGS:
        if found := spelling.fullmatch(text.lower()):
            parts = found.groupdict()
            year = int(parts["y"])
            if len(parts["y"]) == 2:
                year = last_year - (last_year - year) % 100
            if "a" in parts:
                first, second = int(parts["a"]), int(parts["b"])
                return _day(year, second, first), _day(year, first, second)
            month = int(parts["m"]) if parts["m"].isdecimal() else _MONTHS.get(parts["m"], 0)
            day = _day(year, month, int(parts.get("d") or 1))
            return day, day
    return np.nan, np.nan


def _seconds(text: str) -> tuple[float, bool]:
    """Seconds since midnight in UTC, and whether a time zone moved them."""
    if not (clock := _CLOCK.fullmatch(text)):
        return np.nan if text else 0, False
    hour = int(clock["h"])
    if clock["half"]:
        hour = hour % 12 + (12 if clock["half"] in "pP" else 0)
    zone = (int(clock["zh"] or 0) * 60 + int(clock["zm"] or 0)) * (-1 if clock["sign"] == "-" else 1)
    return (hour * 60 + int(clock["m"]) - zone) * 60 + float((clock["s"] or "0").replace(",", ".")), zone != 0


def is_date(cell: str) -> bool:
    return 6 <= len(cell) <= 60 and not np.isnan(_days(re.split(_CLOCK_START, cell)[0])).all()


def _moments(days: Array, seconds: Array | float = 0.0) -> Array:
    known = np.isfinite(days + seconds)
    whole = np.where(known, days, 0).astype(np.int64) * 86_400_000_000
    micros = whole + np.rint(np.where(known, seconds, 0) * 1e6).astype(np.int64)
    return np.where(known, micros.view("datetime64[us]"), _NO_DATE)


def parse_dates(cells: Cells, last_year: int = LAST_YEAR) -> Dates:
    """A two-digit year is the latest one up to `last_year`."""
    with suppress(pa.ArrowInvalid):
        for part in (cells.drop_null()[:5], cells):  # a cast that fails is slow, so try a few cells first
            iso = part.cast(pa.timestamp("us")).to_numpy(zero_copy_only=False)
        iso = np.where(iso < np.datetime64("0001-01-01"), _NO_DATE, iso)
        return Dates(iso, iso)

    # A million moments have few different days and clock times, so cut each in two and read each half once.
    cells = cells.fill_null("")
    bounds = offsets(cells)
    cuts = pc.find_substring_regex(cells, _CLOCK_START).to_numpy()
    both = np.repeat(bounds, 2)[1:]
    both[1::2] = np.where(cuts < 0, bounds[1:], bounds[:-1] + cuts)
    halves = pa.StringArray.from_buffers(2 * len(cells), pa.py_buffer(both), cells.buffers()[2])
    day_texts, day_codes = distinct(halves[0::2])
    clock_texts, clock_codes = distinct(halves[1::2])
    days = np.array([_days(text, last_year) for text in day_texts.to_pylist()])[day_codes]
    seconds, zoned = np.array([_seconds(text) for text in clock_texts.to_pylist()])[clock_codes].T
    return Dates(_moments(days[:, 0], seconds), _moments(days[:, 1], seconds), int(zoned.sum()))


def settle_century(cells: Cells, dates: Dates, looks_back: bool | None) -> tuple[Dates, bool]:
    """The dates with no two-digit year in the future if they record the past, as births do; and whether they do.

    Due dates start about now, and may run on. `looks_back` is the answer, if it is known.
    """
    either = np.fmin(dates.day_first, dates.month_first)
    if np.isnat(either).all():
        return dates, bool(looks_back)
    first, last = np.array([np.nanmin(either), np.nanmax(either)]).astype("datetime64[Y]").astype(int) + 1970
    now = date.today().year
    if looks_back is None:
        looks_back = bool(first < _LONG_AGO or (first > now and last > now + _YEARS_AHEAD))
    if not looks_back or last <= now:
        return dates, looks_back
    past = parse_dates(cells, last_year=now)
    return replace(past, moved_back=int((past.read(True) < dates.read(True)).sum())), True


def guess_day_first(cells: Cells, dates: Dates, european: bool) -> bool:
    """The likelier order of a column in which every date can be read in two ways."""
    if flags(pc.match_substring_regex(cells[:100], r"^[0-9]+\.")).any():
        return True
    for day_first in (True, False):  # monthly figures fall on the first of each month
        days = dates.read(day_first).astype("datetime64[D]")
        days = days[~np.isnat(days)]
        if (days == days.astype("datetime64[M]")).all() and len(np.unique(days.astype("datetime64[Y]"))) > 1:
            return day_first
    return european


def could_be_dates(name: str, values: Array, span: tuple[float, float] | None) -> bool:
    """Whether numbers may be a spreadsheet's day counts or like 20240131, by their name or their narrow range."""
    if span is None or span[0] < _EARLIEST_DAY_COUNT:
        return False
    some = values[:1000][~np.isnan(values[:1000])]
    if not len(some) or np.isnat(dates_from_numbers(some)).any():
        return False
    recent_days = _RECENT_DAY_COUNTS[0] < some.min() and some.max() < _RECENT_DAY_COUNTS[1] and not (some % 1).any()
    recent = recent_days or some.min() > _EIGHT_DIGITS
    return bool(_DATE_NAME.search(name) or (recent and len(np.unique(some)) >= 5))


def dates_from_numbers(values: Array) -> Array:
    """Read 20240131 as that day, 2024 as its first day, and five digits as a spreadsheet's count of days."""
    numbers, codes = np.unique(values, return_inverse=True)
    days = np.where((numbers >= 10_000) & (numbers < 100_000), numbers - _DAY_COUNT_OF_EPOCH, np.nan)
    for place in np.flatnonzero((numbers >= _EIGHT_DIGITS) & (numbers < 3e7)):
        year, rest = divmod(int(numbers[place]), 10_000)
        days[place] = _day(year, *divmod(rest, 100))
    for place in np.flatnonzero((numbers >= 1000) & (numbers < 3000)):
        days[place] = _day(int(numbers[place]), 1, 1)
    return _moments(np.floor(days), np.round(days % 1 * 86_400))[codes]
