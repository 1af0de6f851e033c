"""Numbers and lists as a sentence wants them."""

import itertools
import math
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

TINY = 1e-8
"""A smaller number is written with an exponent, since nobody would count its zeros."""
_HUGE = 1e15
_LARGE_UNITS = {1e12: "trillion", 1e9: "billion", 1e6: "million"}


class KeyFigure(NamedTuple):
    """A figure to print large, with a few words above it and below it."""

    label: str
    value: str
    remark: str = ""


def number(value: float, digits: int = 2) -> str:
    """Three decimals for a score, four digits for anything larger, and at least `digits` for anything smaller."""
    if math.isnan(value):
        return "n/a"
    size = abs(value)
    if size >= _HUGE or 0 < size < TINY:
        return f"{value:.2e}"
    for unit, name in _LARGE_UNITS.items():
        if size >= unit:
            return f"{value / unit:.4g} {name}"
    power = math.floor(math.log10(size or 1))
    decimals = max(3 - power, 0) if power > 0 else max(digits - 1 - power, 3)
    return f"{value:,.{decimals}f}"


def alike(values: Sequence[float]) -> list[str]:
    """For a column of figures: each with the decimals that `number` gives the largest."""
    size = max((abs(value) for value in values if math.isfinite(value)), default=0)
    largest = number(size)
    if not largest.replace(",", "").replace(".", "").isdigit():
        return ["0" if abs(value) < TINY * size else number(value) for value in values]
    decimals = len(largest.partition(".")[2])
    return [f"{value:z,.{decimals}f}" if math.isfinite(value) else number(value) for value in values]


def whole(total: float) -> str:
    """A count or a sum of money, without decimals unless it is small."""
    return f"{total + 0.0:,.0f}" if abs(total) >= 10 or float(total).is_integer() else f"{total:.2g}"


def in_full(value: float, digits: int = 12) -> str:
    """One of the user's own values, to so many significant digits at most, without an exponent unless it is huge."""
    rounded = float(f"{value:.{digits}g}") + 0.0
    return f"{rounded:.{max(digits, 12)}g}"


def percent(share: float) -> str:
    """Never rounded to none or all."""
    if math.isnan(share):
        return "n/a"
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{share:.1%}" if 0 < abs(share) < 0.1 or 0.99 < share < 1 else f"{share:.0%}"


def duration(seconds: float) -> str:
    """As in: 40 ms, 2.5 s, 12 min or 1.5 hours."""
    if round(seconds, 3) < 1:
        return f"{max(seconds * 1000, 1):.0f} ms"
    if seconds < 90:
        return f"{seconds:.2g} s" if seconds < 10 else f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def count(number: int, noun: str) -> str:
    """As in: 1 row, or 1,200 rows."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def quote(text: str) -> str:
    """In quotation marks, and cut short if it is long."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(names: Iterable[str], most: int = 5, total: int = 0) -> str:
    """As in: a, b and 7 more. `total` says how many there are, if not all are given."""
    words = list(names)
    if (rest := max(total, len(words)) - min(len(words), most)) > 0:
        words = [*words[:most], f"{rest:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(texts: Sequence[str], most: int = 5) -> str:
    """As in: 'a', 'b' and 7 more."""
    return listed(map(quote, texts[:most]), most, len(texts))


def places(numbers: Collection[int], noun: str) -> str:
    """As in: lines 4, 9 and 12."""
    return (
        f"{noun}{'' if len(numbers) == 1 else 's'} {listed(map(str, itertools.islice(numbers, 10)), 10, len(numbers))}"
    )


def unused_name(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if it is taken."""
    return next(
        each for each in itertools.chain([name], (f"{name} ({n})" for n in itertools.count(2))) if each not in taken
    )
